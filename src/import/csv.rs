//! Placement files: one object to a row.

use csv::{ByteRecord, StringRecord};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{look_alike, nearest, suggest};
use crate::world::write::{Batch, Placement};
use crate::world::{Shape, Value};

/// The faults of one file that are listed before the rest are only counted.
pub const MOST_FAULTS: usize = 1000;

/// Something wrong on a line. It holds no file name, so that it can be cached by content.
#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub line: u32,
    /// The cell at fault, if one is.
    pub cell: Option<usize>,
    pub message: String,
    pub hint: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Id,
    Sprite,
    Name,
    Layer,
    X,
    Y,
    Rotation,
    Scale,
    ScaleX,
    ScaleY,
    Width,
    Height,
    FlipX,
    FlipY,
    Shape,
    Points,
    Property(Option<Type>),
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Bool,
    Int,
    Float,
    Text,
}

const ROLES: [(&str, Role); 16] = [
    ("id", Role::Id),
    ("sprite", Role::Sprite),
    ("name", Role::Name),
    ("layer", Role::Layer),
    ("x", Role::X),
    ("y", Role::Y),
    ("rotation", Role::Rotation),
    ("scale", Role::Scale),
    ("scale_x", Role::ScaleX),
    ("scale_y", Role::ScaleY),
    ("width", Role::Width),
    ("height", Role::Height),
    ("flip_x", Role::FlipX),
    ("flip_y", Role::FlipY),
    ("shape", Role::Shape),
    ("points", Role::Points),
];

const TYPES: [(&str, Type); 5] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("float", Type::Float),
    ("text", Type::Text),
    ("string", Type::Text),
];

struct Column {
    name: String,
    role: Role,
}

/// A message and a hint.
type Complaint = (String, String);

/// Reads every good row, with its line as its origin, and says what is wrong with the others.
pub fn read(bytes: &[u8]) -> (Batch, Vec<Fault>) {
    let (mut batch, mut faults, mut unlisted) = (Batch::default(), Vec::new(), 0);
    let mut rows = Rows::new(bytes);
    let columns = match header(bytes, &mut rows) {
        Ok(columns) => columns,
        Err(fault) => return (batch, vec![fault]),
    };
    while let Some(row) = rows.next() {
        match row.and_then(|(line, record)| add(&mut batch, &columns, line, record)) {
            Ok(()) => {}
            Err(fault) if faults.len() < MOST_FAULTS => faults.push(fault),
            Err(_) => unlisted += 1,
        }
    }
    if let Some(last) = faults.last_mut().filter(|_| unlisted > 0) {
        last.message += &format!(" ({unlisted} later rows have faults too)");
    }
    (batch, faults)
}

/// Where cell number `cell` lies in a line.
pub fn cell_span(line: &str, cell: usize) -> Option<std::ops::Range<usize>> {
    let mut quoted = false;
    let mut cells = line.split(|c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    });
    let start = cells.by_ref().take(cell).map(|cell| cell.len() + 1).sum();
    Some(start..start + cells.next()?.len())
}

/// The lines of a file, however they end.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ending = line_ending(bytes);
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).split(move |&byte| byte == ending)
}

fn line_ending(bytes: &[u8]) -> u8 {
    if bytes.contains(&b'\n') { b'\n' } else { b'\r' }
}

/// The rows that have anything in them, each with the line that it starts on.
struct Rows<'a> {
    bytes: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: Option<StringRecord>,
    ending: u8,
    /// A byte, and the line that it is on. The reader's own count is wrong after a blank line.
    counted: (usize, u32),
}

impl<'a> Rows<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
        Self { bytes, reader, record: None, ending: line_ending(bytes), counted: (0, 1) }
    }

    fn next(&mut self) -> Option<Result<(u32, &StringRecord), Fault>> {
        let mut record =
            self.record.take().map_or_else(ByteRecord::new, StringRecord::into_byte_record);
        let start = loop {
            let start = self.reader.position().byte() as usize;
            if !self.reader.read_byte_record(&mut record).ok()? {
                return None;
            }
            if !record.as_slice().trim_ascii().is_empty() {
                break start
                    + self.bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            }
        };
        let passed = self.bytes[self.counted.0..start].iter().filter(|&&byte| byte == self.ending);
        let line = self.counted.1.saturating_add(passed.count() as u32);
        self.counted = (start, line);

        // An open quote would swallow the rows after it without a word.
        let text = &self.bytes[start..self.reader.position().byte() as usize];
        let could_swallow =
            record.as_slice().contains(&self.ending) || start + text.len() == self.bytes.len();
        if could_swallow && !quotes_close(text) {
            let hint = "close it at the end of the cell; within a quoted cell, write a quote twice";
            return Some(Err(fault(
                line,
                None,
                complaint("a quote opens here and never closes", hint),
            )));
        }
        Some(match StringRecord::from_byte_record(record) {
            Ok(record) => Ok((line, self.record.insert(record))),
            Err(_) => Err(fault(line, None, not_utf8())),
        })
    }
}

/// Whether each cell of a row that starts with a quote also ends with one.
fn quotes_close(mut row: &[u8]) -> bool {
    loop {
        let is_quoted = row.starts_with(b"\"");
        // Two quotes in a row close the text and open it again.
        while let Some(text) = row.strip_prefix(b"\"") {
            let Some(end) = text.iter().position(|&byte| byte == b'"') else { return false };
            row = &text[end + 1..];
        }
        let end = row.iter().position(|&byte| byte == b',').unwrap_or(row.len());
        if is_quoted && !row[..end].trim_ascii().is_empty() {
            return false;
        }
        let Some(rest) = row.get(end + 1..) else { return true };
        row = rest;
    }
}

/// A cell's text. The reader leaves the quotes on one that has a space before them.
fn cell_text(cell: &str) -> &str {
    let quoted = cell.trim().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    quoted.filter(|_| cell.starts_with(' ')).unwrap_or(cell).trim()
}

fn header(bytes: &[u8], rows: &mut Rows<'_>) -> Result<Vec<Column>, Fault> {
    if let Err(pointer) = super::refuse_lfs_pointer(bytes) {
        return Err(fault(1, None, (pointer.message, pointer.hint.unwrap_or_default())));
    }
    if bytes.iter().take(64).any(|&byte| byte == 0) {
        return Err(fault(1, None, not_utf8()));
    }
    if bytes.trim_ascii_start().starts_with(b"<") || bytes.trim_ascii_start().starts_with(b"{") {
        return Err(fault(
            1,
            None,
            complaint(
                "this is XML or JSON, and placements must be CSV",
                "export the objects as CSV",
            ),
        ));
    }
    let Some((line, record)) = rows.next().transpose()? else {
        return Err(fault(
            1,
            None,
            complaint("this file is empty", "start it with the header `sprite,x,y`"),
        ));
    };
    let mut columns: Vec<Column> = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    for (cell, title) in record.iter().enumerate() {
        let column = column(cell_text(title));
        if !column.name.is_empty() && !seen.insert(column.name.clone()) {
            let message = format!("there are two columns named `{}`", column.name);
            return Err(fault(line, Some(cell), complaint(message, "rename or remove one")));
        }
        columns.push(column);
    }
    let has = |role| columns.iter().any(|column| column.role == role);
    let missing = [
        ("sprite", has(Role::Sprite) || has(Role::Width) || has(Role::Shape)),
        ("x", has(Role::X)),
        ("y", has(Role::Y)),
    ];
    let Some((name, _)) = missing.into_iter().find(|(_, present)| !present) else {
        return Ok(columns);
    };
    let others = columns.iter().filter(|column| matches!(column.role, Role::Property(_)));
    if let Some(separator) = record.as_slice().chars().find(|c| [';', '\t', '|'].contains(c)) {
        let message = format!("the cells are separated by {separator:?}, where they need commas");
        return Err(fault(line, None, complaint(message, "save the file as comma-separated CSV")));
    }
    let hint = match nearest(name, others.map(|column| &*column.name)) {
        Some(misspelt) => format!("if `{misspelt}` is that column, rename it"),
        None => {
            "the first row must name the columns, such as `sprite,x,y`; remove any title above them"
                .to_owned()
        }
    };
    Err(fault(line, None, complaint(format!("there is no `{name}` column"), hint)))
}

fn column(title: &str) -> Column {
    let typed = title.rsplit_once(':').and_then(|(name, suffix)| {
        let (_, kind) = TYPES.iter().find(|(word, _)| suffix.trim().eq_ignore_ascii_case(word))?;
        Some((name.trim(), Some(*kind)))
    });
    let (name, kind) = typed.unwrap_or((title, None));
    let letters = |name: &str| name.to_ascii_lowercase().replace([' ', '-', '_'], "");
    // With a type, `shape` and `points` are properties in every row.
    let is_it = |(own, role): &&(&str, Role)| {
        letters(own) == letters(name)
            && !(kind.is_some() && matches!(role, Role::Shape | Role::Points))
    };
    match ROLES.iter().find(is_it).filter(|_| !name.starts_with(['_', '-'])) {
        Some(&(name, role)) => Column { name: name.to_owned(), role },
        None => Column { name: name.nfc().collect(), role: Role::Property(kind) },
    }
}

fn add(
    batch: &mut Batch,
    columns: &[Column],
    line: u32,
    record: &StringRecord,
) -> Result<(), Fault> {
    let sprite = columns.iter().zip(record).find(|(column, _)| column.role == Role::Sprite);
    let sprite = super::canonical(sprite.map_or("", |(_, text)| cell_text(text)));
    let mut placement =
        Placement { sprite: &sprite, x: f64::NAN, y: f64::NAN, ..Placement::default() };
    for (cell, text) in
        record.iter().map(cell_text).enumerate().filter(|(_, text)| !text.is_empty())
    {
        let stray = || {
            let hint = "name the column, or put quotes around a cell that holds a comma";
            Err(complaint(format!("`{text}` has no column's name above it"), hint))
        };
        let column = columns.get(cell).filter(|column| !column.name.is_empty());
        let outcome = column.map_or_else(stray, |column| set(&mut placement, column, text));
        outcome.map_err(|complaint| fault(line, Some(cell), complaint))?;
    }
    let cell_of = |key: &str| columns.iter().position(|column| column.name == key);
    if let Some((key, _)) =
        [("x", placement.x), ("y", placement.y)].into_iter().find(|(_, n)| n.is_nan())
    {
        return Err(fault(
            line,
            cell_of(key),
            complaint(format!("`{key}` is empty"), "give a number"),
        ));
    }
    batch
        .push(placement, line)
        .map_err(|refusal| fault(line, cell_of(refusal.key), (refusal.message, refusal.hint)))
}

fn set<'a>(
    placement: &mut Placement<'a>,
    column: &'a Column,
    text: &'a str,
) -> Result<(), Complaint> {
    let name = &*column.name;
    let not = |what: &str, hint: &str| {
        complaint(
            format!("`{name}` is `{text}`, which is not {what}"),
            look_alike(text).unwrap_or(hint.to_owned()),
        )
    };
    let number = || finite(text).ok_or_else(|| not("a finite number", "write it like `-12.5`"));
    let truth =
        || truth(text).ok_or_else(|| not("true or false", "write `true`, `false`, `1` or `0`"));
    match column.role {
        Role::Sprite => {}
        Role::Id => {
            placement.id = Some(
                text.strip_suffix(".0")
                    .unwrap_or(text)
                    .parse()
                    .map_err(|_| not("an id", "give a whole number, 0 or more"))?,
            )
        }
        Role::Name => placement.details.name = text,
        Role::Layer => placement.layer = text,
        Role::X => placement.x = number()?,
        Role::Y => placement.y = number()?,
        Role::Rotation => placement.rotation = Some(number()?),
        Role::Scale => placement.scale = Some(number()?),
        Role::ScaleX => placement.scale_x = Some(number()?),
        Role::ScaleY => placement.scale_y = Some(number()?),
        Role::Width => placement.width = Some(number()?),
        Role::Height => placement.height = Some(number()?),
        Role::FlipX => placement.flip[0] = truth()?,
        Role::FlipY => placement.flip[1] = truth()?,
        Role::Shape if placement.sprite.is_empty() => {
            let shape =
                Shape::ALL.into_iter().find(|shape| text.eq_ignore_ascii_case(shape.name()));
            placement.shape = Some(
                shape.ok_or_else(|| not("a shape", &suggest(text, Shape::ALL.map(Shape::name))))?,
            );
        }
        Role::Points if placement.sprite.is_empty() => {
            let hint = "write pairs of numbers, like `0 0 10 0 5 8`";
            placement.details.points = points(text).ok_or_else(|| not("a list of points", hint))?;
        }
        // A sprite has no shape or points of its own, so there these are properties like any other.
        Role::Shape | Role::Points | Role::Property(None) => {
            placement.details.properties.push((name, infer(text)))
        }
        Role::Property(Some(kind)) => {
            let value = match kind {
                Type::Bool => Value::Bool(truth()?),
                Type::Int => Value::Int(
                    text.parse()
                        .map_err(|_| not("a whole number", "or make the column `:float`"))?,
                ),
                Type::Float => Value::Float(number()?),
                Type::Text => Value::Text(text.into()),
            };
            placement.details.properties.push((name, value));
        }
    }
    Ok(())
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn truth(text: &str) -> Option<bool> {
    let is = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    is(["true", "yes", "1"]).then_some(true).or(is(["false", "no", "0"]).then_some(false))
}

fn points(text: &str) -> Option<Vec<[f64; 2]>> {
    let words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(finite).collect::<Option<_>>()?;
    let (pairs, rest) = numbers.as_chunks();
    rest.is_empty().then(|| pairs.to_vec())
}

/// The type that a cell's own spelling shows. What a number would not keep, such as `007`, is text.
fn infer(text: &str) -> Value<'_> {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let numeric = matches!(digits, [b'0'] | [b'0', b'.', ..] | [b'.', ..] | [b'1'..=b'9', ..]);
    let value = match text.contains('.') {
        true if numeric => finite(text).map(Value::Float),
        false if numeric => text.parse().ok().map(Value::Int),
        _ => [false, true].into_iter().zip(["false", "true"]).find_map(|(truth, word)| {
            text.eq_ignore_ascii_case(word).then_some(Value::Bool(truth))
        }),
    };
    value.unwrap_or(Value::Text(text.into()))
}

fn not_utf8() -> Complaint {
    complaint("this is not UTF-8 text", "save the file as CSV in UTF-8")
}

fn complaint(message: impl Into<String>, hint: impl Into<String>) -> Complaint {
    (message.into(), hint.into())
}

fn fault(line: u32, cell: Option<usize>, (message, hint): Complaint) -> Fault {
    Fault { line, cell, message, hint }
}
