//! The changes whose objects a patch has removed. They are kept in case those come back.

use super::change::{Change, Head};
use super::encoding::{Input, Output};
use super::keys::{SectionId, Table};
use super::matching::Fingerprint;
use super::store::{Transaction, Tree};
use crate::world::Result;

pub struct Orphan {
    pub id: u64,
    /// A save of format 1 knew only the id.
    pub print: Option<Fingerprint>,
    pub change: Change,
}

impl Orphan {
    pub fn read_all(tree: &impl Tree, section: SectionId) -> Result<Vec<Self>> {
        let mut orphans = Vec::new();
        tree.scan(&section.table(Table::Orphans), |_, record| {
            let mut input = Input(record);
            let id = input.u64()?;
            let [has_print] = input.flags()?;
            let print = input.when(has_print, |input| Fingerprint::read(input, 0))?;
            orphans.push(Self { id, print, change: Change::read(input.0)?.0 });
            Ok(())
        })?;
        Ok(orphans)
    }

    pub fn write(&self, transaction: &mut Transaction<'_>, section: SectionId, number: u64) {
        let mut out = Output::default();
        out.u64(self.id);
        out.flags([self.print.is_some()]);
        if let Some(print) = &self.print {
            print.write(&mut out);
        }
        self.change.write(Head { position: self.change.position, reach: 0 }, &mut out);
        transaction.put(&section.key(Table::Orphans, number), &out.0);
    }
}
