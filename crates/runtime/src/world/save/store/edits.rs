//! The edits that a transaction has yet to apply, in one buffer.

#[derive(Default)]
pub struct Edits {
    bytes: Vec<u8>,
    items: Vec<Item>,
}

struct Item {
    /// The key's first 16 bytes, which nearly always decide its order.
    head: u128,
    start: usize,
    key_length: u32,
    /// It is `None` if the key is to be deleted.
    record_length: Option<u32>,
}

/// A key, and its new record or `None` to delete it.
pub type Edit<'a> = (&'a [u8], Option<&'a [u8]>);

impl Edits {
    pub fn push(&mut self, key: &[u8], record: Option<&[u8]>) {
        let mut head = [0; 16];
        let length = key.len().min(head.len());
        head[..length].copy_from_slice(&key[..length]);
        self.items.push(Item {
            head: u128::from_be_bytes(head),
            start: self.bytes.len(),
            key_length: key.len() as u32,
            record_length: record.map(|record| record.len() as u32),
        });
        self.bytes.extend_from_slice(key);
        self.bytes.extend_from_slice(record.unwrap_or_default());
    }

    /// Returns the edits in the order of their keys. Of those with one key, the last wins.
    pub fn sorted(&mut self) -> Vec<Edit<'_>> {
        let key = |item: &Item| &self.bytes[item.start..][..item.key_length as usize];
        self.items.sort_by(|a, b| a.head.cmp(&b.head).then_with(|| key(a).cmp(key(b))));
        let groups = self.items.chunk_by(|a, b| a.head == b.head && key(a) == key(b));
        let edit = |group: &[Item]| {
            let last = &group[group.len() - 1];
            let rest = &self.bytes[last.start + last.key_length as usize..];
            (key(last), last.record_length.map(|length| &rest[..length as usize]))
        };
        groups.map(edit).collect()
    }
}
