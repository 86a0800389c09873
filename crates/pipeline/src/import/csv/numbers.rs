//! Numbers as the spreadsheets of any country write them.
//!
//! Most spellings have one meaning. `1,234` and `1.234` are ambiguous, so they are read only if the
//! other numbers in the file show which mark is its decimal one.

use std::borrow::Cow;
use std::str::FromStr;

use assetc_runtime::world::Value;

use crate::import::text::Problem;

/// Marks that can only separate thousands.
const THOUSANDS_MARKS: [char; 4] = ['\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
    /// The file has both marks, or no number that shows which it has.
    Unknown,
}

impl DecimalMark {
    /// The mark to assume for a file with this separator.
    pub fn usual_with(separator: u8) -> Self {
        if separator == b';' { Self::Comma } else { Self::Point }
    }
}

/// The marks that some cell has used in a way that can only be decimal.
#[derive(Clone, Copy, Default)]
struct MarksSeen {
    point: bool,
    comma: bool,
}

impl MarksSeen {
    fn merge(&mut self, other: Self) {
        self.point |= other.point;
        self.comma |= other.comma;
    }

    /// Notes the point in a number that Rust can parse as it stands.
    #[inline]
    fn note_point_in(&mut self, number: &str) {
        if !self.point {
            self.point = number.bytes().any(|byte| byte == b'.');
        }
    }

    fn decimal_mark(self) -> DecimalMark {
        match (self.point, self.comma) {
            (true, false) => DecimalMark::Point,
            (false, true) => DecimalMark::Comma,
            _ => DecimalMark::Unknown,
        }
    }
}

/// What a file's cells show about its decimal mark.
#[derive(Default)]
pub struct Evidence {
    in_numeric_columns: MarksSeen,
    /// These count for less, as a property may be text that only looks like a number.
    in_untyped_columns: MarksSeen,
    /// Whether any cell would be read differently with another mark.
    mark_matters: bool,
}

impl Evidence {
    pub fn merge(&mut self, other: Self) {
        self.in_numeric_columns.merge(other.in_numeric_columns);
        self.in_untyped_columns.merge(other.in_untyped_columns);
        self.mark_matters |= other.mark_matters;
    }

    /// The mark to read the file again with, if the `assumed` one was wrong and that matters.
    pub fn corrected_mark(&self, assumed: DecimalMark, separator: u8) -> Option<DecimalMark> {
        let numeric = self.in_numeric_columns;
        let mark = if numeric.point || numeric.comma {
            numeric.decimal_mark()
        } else if separator == b',' {
            DecimalMark::Point
        } else {
            self.in_untyped_columns.decimal_mark()
        };
        if self.mark_matters && mark != assumed { Some(mark) } else { None }
    }
}

/// Parses the numbers in one segment of a file. Its methods take a column's name and a cell's text.
pub struct NumberParser {
    mark: DecimalMark,
    pub evidence: Evidence,
    /// A warning about the last cell, for the caller to take.
    pub warning: Option<Problem>,
}

impl NumberParser {
    pub fn new(mark: DecimalMark) -> Self {
        Self { mark, evidence: Evidence::default(), warning: None }
    }

    /// Parses a cell that must be a number. Returns None if it is not one.
    #[inline]
    pub fn float(&mut self, name: &str, text: &str) -> Result<Option<f64>, Problem> {
        let text = &*with_ascii_minus(text);
        if let Some(number) = parse_finite(text) {
            if !is_ambiguous(text) {
                self.evidence.in_numeric_columns.note_point_in(text);
                return Ok(Some(number));
            }
            if self.mark == DecimalMark::Point {
                self.evidence.mark_matters = true;
                return Ok(Some(number));
            }
        }
        Ok(parse_finite(&self.normalise(name, text)?))
    }

    /// Parses a cell that must be a whole number. Returns None if it is not one.
    pub fn integer<T: FromStr>(&mut self, name: &str, text: &str) -> Result<Option<T>, Problem> {
        let text = &*with_ascii_minus(text);
        if let Ok(number) = text.parse() {
            return Ok(Some(number));
        }
        if is_ambiguous(text) {
            return Err(ambiguity_error(name, text));
        }
        let normalised = self.normalise(name, text)?;
        let (digits, fraction) = normalised.split_once('.').unwrap_or((&normalised, ""));
        if fraction.bytes().any(|digit| digit != b'0') {
            return Ok(None);
        }
        Ok(digits.parse().ok())
    }

    /// Parses a cell of an untyped column. What a number would not keep, such as `007`, is text.
    pub fn infer<'a>(&mut self, name: &str, text: &'a str) -> Result<Value<'a>, Problem> {
        let number = self.infer_number(name, &with_ascii_minus(text))?;
        Ok(number.unwrap_or_else(|| Value::Text(text.into())))
    }

    /// Returns None for a cell that is text.
    fn infer_number(&mut self, name: &str, text: &str) -> Result<Option<Value<'static>>, Problem> {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if !matches!(digits, [b'0'] | [b'0', b'.' | b',', ..] | [b'.', ..] | [b'1'..=b'9', ..]) {
            return Ok(None);
        }
        if let Some(number) = int_or_float(text) {
            if !is_ambiguous(text) {
                self.evidence.in_untyped_columns.note_point_in(text);
                return Ok(Some(number));
            }
            if self.mark == DecimalMark::Point {
                self.evidence.mark_matters = true;
                return Ok(Some(number));
            }
        }

        let (with_point, with_comma) = interpretations(text);
        if with_point == with_comma {
            return Ok(with_point.as_deref().and_then(int_or_float));
        }
        self.evidence.mark_matters = true;
        if with_point.is_none() && text.contains(',') {
            self.evidence.in_untyped_columns.comma = true;
        }
        match (self.mark, with_point, with_comma) {
            (DecimalMark::Point, None, _) => Ok(None),
            (DecimalMark::Point, Some(number), _) if !text.contains(',') => {
                Ok(int_or_float(&number))
            }
            // `255,128,100` is as likely a list as a number.
            (DecimalMark::Point, Some(_), _) => {
                let message = format!(
                    "`{name}` is `{text}`, which is read as text, but may be a number with a thousands mark"
                );
                let hint = format!("remove the marks, or name the column `{name}:text`");
                self.warning = Some(Problem::new(message, hint));
                Ok(None)
            }
            (DecimalMark::Comma, Some(_), Some(_)) if text.contains('.') => {
                Err(ambiguity_error(name, text))
            }
            (DecimalMark::Comma, _, Some(number)) => Ok(int_or_float(&number)),
            (DecimalMark::Unknown, Some(_), Some(_)) => Err(ambiguity_error(name, text)),
            _ => {
                let message = format!(
                    "`{name}` is `{text}`, which may be a number or text, as the file has no one decimal mark"
                );
                let hint = format!("name the column `{name}:float`, `{name}:int` or `{name}:text`");
                Err(Problem::new(message, hint))
            }
        }
    }

    /// Rewrites a number so that Rust can parse it. Anything else is left as it is.
    fn normalise<'a>(&mut self, name: &str, text: &'a str) -> Result<Cow<'a, str>, Problem> {
        match interpretations(text) {
            (None, None) => Ok(text.into()),
            (Some(with_point), None) => {
                self.evidence.in_numeric_columns.point = true;
                Ok(with_point.into())
            }
            (None, Some(with_comma)) => {
                self.evidence.in_numeric_columns.comma = true;
                Ok(with_comma.into())
            }
            (Some(with_point), Some(with_comma)) if with_point == with_comma => {
                Ok(with_point.into())
            }
            (Some(_), Some(with_comma)) => {
                self.evidence.mark_matters = true;
                if self.mark == DecimalMark::Comma && text.contains(',') {
                    Ok(with_comma.into())
                } else {
                    Err(ambiguity_error(name, text))
                }
            }
        }
    }
}

/// Swedish, Norwegian and Finnish spreadsheets write U+2212.
fn with_ascii_minus(text: &str) -> Cow<'_, str> {
    match text.strip_prefix('−') {
        Some(rest) => format!("-{rest}").into(),
        None => text.into(),
    }
}

pub fn parse_finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn int_or_float(text: &str) -> Option<Value<'static>> {
    if text.contains('.') {
        parse_finite(text).map(Value::Float)
    } else {
        text.parse().ok().map(Value::Int)
    }
}

/// Whether a number's one mark could be either a decimal or a thousands mark, as in `12,345`.
#[inline]
fn is_ambiguous(text: &str) -> bool {
    let [whole @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = text.as_bytes() else {
        return false;
    };
    let digits = match whole {
        [b'-' | b'+', digits @ ..] => digits,
        digits => digits,
    };
    digits.len() <= 3 && matches!(digits.first(), Some(b'1'..=b'9'))
}

/// A number in Rust's syntax: first if the decimal mark is a point, and then if it is a comma.
fn interpretations(text: &str) -> (Option<String>, Option<String>) {
    // Dates and the like are turned away before anything is allocated.
    if !text.contains([',', '.']) && !text.contains(THOUSANDS_MARKS) {
        return (None, None);
    }
    (interpret(text, '.', ','), interpret(text, ',', '.'))
}

/// Rewrites a number in Rust's syntax, if it is valid with these marks.
fn interpret(text: &str, decimal_mark: char, thousands_mark: char) -> Option<String> {
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, point, fraction) = match mantissa.split_once(decimal_mark) {
        Some((whole, fraction)) if is_digits(fraction) => (whole, ".", fraction),
        Some(_) => return None,
        None => (mantissa, "", ""),
    };

    let groups: Vec<_> =
        whole.split(|c| c == thousands_mark || THOUSANDS_MARKS.contains(&c)).collect();
    if !groups.iter().all(|group| is_digits(group)) {
        return None;
    }
    let (first, later) = groups.split_first()?;
    let are_thousands = first.len() <= 3
        && !first.starts_with('0')
        && later.iter().all(|group| group.len() == 3)
        && exponent.is_empty();
    if !later.is_empty() && !are_thousands {
        return None;
    }
    let number = [sign, &groups.concat(), point, fraction, exponent].concat();
    parse_finite(&number)?;
    Some(number)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn ambiguity_error(name: &str, text: &str) -> Problem {
    let whole = text.replace(['.', ','], "");
    Problem::new(
        format!("`{name}` is `{text}`, which may have a thousands mark or a decimal one"),
        format!("write `{whole}` or `{text}0`, or save the numbers without thousands marks"),
    )
}
