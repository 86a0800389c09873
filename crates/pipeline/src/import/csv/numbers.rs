//! Numbers as the spreadsheets of any country write them.
//!
//! Most spellings have one meaning. `1,234` and `1.234` have two, so they are read only if the
//! other numbers of the whole file show that mark to be its decimal one.

use std::borrow::Cow;

use assetc_runtime::world::Value;

use crate::import::text::{Complaint, complaint};

/// Marks that can only set off thousands.
const THOUSANDS: [char; 4] = ['\u{a0}', '\u{202f}', '\'', '’'];

/// A file's decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
    Unknown,
}

impl DecimalMark {
    pub fn usual_with(separator: u8) -> Self {
        if separator == b';' { Self::Comma } else { Self::Point }
    }
}

/// Which decimal marks a file's cells show beyond doubt: a point, and a comma.
#[derive(Default)]
pub struct Evidence {
    in_numbers: [bool; 2],
    /// These count for less, as a property may be text that only looks like a number.
    in_properties: [bool; 2],
    /// Whether any cell would read otherwise with another mark.
    matters: bool,
}

impl Evidence {
    pub fn merge(&mut self, other: Self) {
        for mark in 0..2 {
            self.in_numbers[mark] |= other.in_numbers[mark];
            self.in_properties[mark] |= other.in_properties[mark];
        }
        self.matters |= other.matters;
    }

    /// The file's mark, if to assume this one was a mistake.
    pub fn overrules(&self, assumed: DecimalMark, separator: u8) -> Option<DecimalMark> {
        let shown = match self.in_numbers {
            [false, false] if separator == b',' => [true, false],
            [false, false] => self.in_properties,
            shown => shown,
        };
        let decimal = match shown {
            [true, false] => DecimalMark::Point,
            [false, true] => DecimalMark::Comma,
            _ => DecimalMark::Unknown,
        };
        (self.matters && decimal != assumed).then_some(decimal)
    }
}

/// Reads the numbers of a stretch.
pub struct Numbers {
    decimal: DecimalMark,
    pub evidence: Evidence,
    /// What the caller should warn of, about the last cell.
    pub doubt: Option<Complaint>,
}

impl Numbers {
    pub fn new(decimal: DecimalMark) -> Self {
        Self { decimal, evidence: Evidence::default(), doubt: None }
    }

    /// The cell of a column that must hold numbers.
    #[inline]
    pub fn float(&mut self, name: &str, text: &str) -> Result<Option<f64>, Complaint> {
        let text = &*with_plain_minus(text);
        match finite(text) {
            Some(number) if self.decimal == DecimalMark::Point || !may_be_thousands(text) => {
                note_point(text, &mut self.evidence.in_numbers, &mut self.evidence.matters);
                Ok(Some(number))
            }
            _ => Ok(finite(&self.plain(name, text)?)),
        }
    }

    /// The cell of a column that must hold whole numbers.
    pub fn whole<T: std::str::FromStr>(
        &mut self,
        name: &str,
        text: &str,
    ) -> Result<Option<T>, Complaint> {
        let text = &*with_plain_minus(text);
        if let Ok(number) = text.parse() {
            return Ok(Some(number));
        }
        if may_be_thousands(text) {
            return Err(two_meanings(name, text));
        }
        let plain = self.plain(name, text)?;
        let (digits, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        Ok(digits.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0')))
    }

    /// The type that a cell's spelling shows. What a number would not keep, such as `007`, is text.
    pub fn infer<'a>(&mut self, name: &str, text: &'a str) -> Result<Value<'a>, Complaint> {
        let as_text = Value::Text(text.into());
        if let Cow::Owned(plain) = with_plain_minus(text) {
            return Ok(match self.infer(name, &plain)? {
                Value::Int(number) => Value::Int(number),
                Value::Float(number) => Value::Float(number),
                _ => as_text,
            });
        }
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if !matches!(digits, [b'0'] | [b'0', b'.' | b',', ..] | [b'.', ..] | [b'1'..=b'9', ..]) {
            return Ok(as_text);
        }
        if let Some(number) = typed(text)
            && (self.decimal == DecimalMark::Point || !may_be_thousands(text))
        {
            note_point(text, &mut self.evidence.in_properties, &mut self.evidence.matters);
            return Ok(number);
        }
        let plain = match readings(text) {
            [None, None] => return Ok(as_text),
            [Some(a), Some(b)] if a == b => return Ok(typed(&a).unwrap_or(as_text)),
            readings => readings,
        };
        self.evidence.matters = true;
        self.evidence.in_properties[1] |= plain[0].is_none() && text.contains(',');
        let hint = || format!("name the column `{name}:float`, `{name}:int` or `{name}:text`");
        match (self.decimal, plain) {
            (DecimalMark::Comma, [Some(_), Some(_)]) if text.contains('.') => {
                Err(two_meanings(name, text))
            }
            (DecimalMark::Comma, [_, Some(plain)]) => Ok(typed(&plain).unwrap_or(as_text)),
            (DecimalMark::Point, [None, _]) => Ok(as_text),
            (DecimalMark::Point, [Some(plain), _]) if !text.contains(',') => {
                Ok(typed(&plain).unwrap_or(as_text))
            }
            // `255,128,100` is as likely a list as a number.
            (DecimalMark::Point, _) => {
                let message = format!(
                    "`{name}` is `{text}`, which is read as text, but may be a number with a thousands mark"
                );
                self.doubt =
                    Some((message, format!("remove the marks, or name the column `{name}:text`")));
                Ok(as_text)
            }
            (_, [Some(_), Some(_)]) => Err(two_meanings(name, text)),
            _ => {
                let message = format!(
                    "`{name}` is `{text}`, which may be a number or text, as the file has no one decimal mark"
                );
                Err((message, hint()))
            }
        }
    }

    /// A number as Rust spells it. Anything else is left as it is.
    fn plain<'a>(&mut self, name: &str, text: &'a str) -> Result<Cow<'a, str>, Complaint> {
        let [with_point, with_comma] = readings(text);
        self.evidence.in_numbers[0] |= with_point.is_some() && with_comma.is_none();
        self.evidence.in_numbers[1] |= with_comma.is_some() && with_point.is_none();
        match (with_point, with_comma) {
            (Some(with_point), Some(with_comma)) if with_point != with_comma => {
                self.evidence.matters = true;
                match self.decimal == DecimalMark::Comma && text.contains(',') {
                    true => Ok(with_comma.into()),
                    false => Err(two_meanings(name, text)),
                }
            }
            (a, b) => Ok(a.or(b).map_or(text.into(), Cow::from)),
        }
    }
}

/// Swedish, Norwegian and Finnish spreadsheets write U+2212.
fn with_plain_minus(text: &str) -> Cow<'_, str> {
    text.strip_prefix('−').map_or(text.into(), |rest| format!("-{rest}").into())
}

pub fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn typed(plain: &str) -> Option<Value<'static>> {
    match plain.contains('.') {
        true => finite(plain).map(Value::Float),
        false => plain.parse().ok().map(Value::Int),
    }
}

#[inline]
fn note_point(number: &str, shown: &mut [bool; 2], matters: &mut bool) {
    if may_be_thousands(number) {
        *matters = true;
    } else if !shown[0] {
        shown[0] = number.bytes().any(|byte| byte == b'.');
    }
}

#[inline]
fn may_be_thousands(text: &str) -> bool {
    let [whole @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = text.as_bytes() else {
        return false;
    };
    let ([b'-' | b'+', digits @ ..] | digits) = whole;
    matches!(digits, [b'1'..=b'9', rest @ ..] if rest.len() < 3)
}

/// The plain spelling of a number, if a point is its decimal mark, and if a comma is.
fn readings(text: &str) -> [Option<String>; 2] {
    // Dates and the like are turned away before anything is allocated.
    if !text.contains([',', '.']) && !text.contains(THOUSANDS) {
        return [None, None];
    }
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (sign, rest) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let (digits, exponent) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
    [('.', ','), (',', '.')].map(|(decimal, other)| {
        let (whole, fraction) = digits.split_once(decimal).unzip();
        let marks = |c: char| c == other || THOUSANDS.contains(&c);
        let groups: Vec<_> = whole.unwrap_or(digits).split(marks).collect();
        let (first, later) = groups.split_first()?;
        let can_lead = first.len() <= 3 && !first.starts_with('0') && exponent.is_empty();
        let is_grouped = later.is_empty() || can_lead && later.iter().all(|group| group.len() == 3);
        let is_number = is_grouped && groups.iter().copied().chain(fraction).all(are_digits);
        let (point, fraction) = fraction.map_or(("", ""), |fraction| (".", fraction));
        let plain = is_number.then(|| [sign, &groups.concat(), point, fraction, exponent].concat());
        plain.filter(|plain| finite(plain).is_some())
    })
}

fn two_meanings(name: &str, text: &str) -> Complaint {
    let whole = text.replace(['.', ','], "");
    complaint(
        format!("`{name}` is `{text}`, which may have a thousands mark or a decimal one"),
        format!("write `{whole}` or `{text}0`, or save the numbers without thousands marks"),
    )
}
