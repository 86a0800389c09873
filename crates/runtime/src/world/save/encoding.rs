//! The numbers and strings that a save's records are made of.

use super::Error;
use crate::world::{Rect, Result};

/// No edit gives a number near this, and below it no bounding box overflows.
const MAX_NUMBER: f64 = 1e100;

#[derive(Default)]
pub struct Output(pub Vec<u8>);

impl Output {
    pub fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    pub fn signed(&mut self, value: i64) {
        self.varint(zigzag(value));
    }

    pub fn u32(&mut self, value: u32) {
        self.0.extend(value.to_le_bytes());
    }

    pub fn u64(&mut self, value: u64) {
        self.0.extend(value.to_le_bytes());
    }

    /// Whole numbers, which most coordinates are, take a few bytes.
    pub fn number(&mut self, value: f64) {
        let whole = value as i64;
        if value.abs() <= 1e15 && (whole as f64).to_bits() == value.to_bits() {
            self.varint(zigzag(whole) << 1);
        } else {
            self.varint(1);
            self.u64(value.to_bits());
        }
    }

    pub fn numbers<const N: usize>(&mut self, values: [f64; N]) {
        for value in values {
            self.number(value);
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Writes a varint whose bits, from the lowest, are these flags.
    pub fn flags<const N: usize>(&mut self, flags: [bool; N]) {
        self.varint(flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag)));
    }
}

fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

fn from_zigzag(bits: u64) -> i64 {
    (bits >> 1) as i64 ^ -((bits & 1) as i64)
}

/// Reads values from the front of a record.
pub struct Input<'a>(pub &'a [u8]);

pub fn malformed() -> crate::world::Error {
    Error::damaged("a record cannot be decoded")
}

impl<'a> Input<'a> {
    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64> {
        if let [byte @ 0..0x80, rest @ ..] = self.0 {
            self.0 = rest;
            return Ok((*byte).into());
        }
        self.long_varint()
    }

    fn long_varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first().ok_or_else(malformed)?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(malformed())
    }

    /// Reads a varint that must fit a smaller type.
    #[inline(always)]
    pub fn small<T: TryFrom<u64>>(&mut self) -> Result<T> {
        T::try_from(self.varint()?).map_err(|_| malformed())
    }

    pub fn signed(&mut self) -> Result<i64> {
        Ok(from_zigzag(self.varint()?))
    }

    /// Reads a signed varint that is no further from 0 than `limit`.
    pub fn signed_within(&mut self, limit: i64) -> Result<i64> {
        let value = self.signed()?;
        if (-limit..=limit).contains(&value) { Ok(value) } else { Err(malformed()) }
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn number(&mut self) -> Result<f64> {
        let value = match self.varint()? {
            1 => f64::from_bits(self.u64()?),
            bits => from_zigzag(bits >> 1) as f64,
        };
        check_range(value)
    }

    pub fn pair(&mut self) -> Result<[f64; 2]> {
        Ok([self.number()?, self.number()?])
    }

    pub fn rect(&mut self) -> Result<Rect> {
        Ok(Rect::new(self.number()?, self.number()?, self.number()?, self.number()?))
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length: usize = self.small()?;
        self.0.split_off(..length).ok_or_else(malformed)
    }

    pub fn text(&mut self) -> Result<String> {
        String::from_utf8(self.bytes()?.to_vec()).map_err(|_| malformed())
    }

    pub fn flags<const N: usize>(&mut self) -> Result<[bool; N]> {
        let bits = self.varint()?;
        Ok(std::array::from_fn(|bit| bits >> bit & 1 == 1))
    }

    /// Reads a count, and then that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.varint()?).map(|_| item(self)).collect()
    }

    /// Reads a value if a flag says that it is there.
    pub fn when<T>(
        &mut self,
        is_present: bool,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if is_present { read(self).map(Some) } else { Ok(None) }
    }
}

pub fn check_range(number: f64) -> Result<f64> {
    if number.abs() < MAX_NUMBER {
        Ok(number)
    } else {
        Err(Error::damaged("a number is out of range"))
    }
}
