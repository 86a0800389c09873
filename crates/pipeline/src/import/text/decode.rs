//! The one place where bytes become text: in the encoding that a byte order mark says, or else in
//! the one that the caller gives. Nothing is guessed, and nothing invalid is replaced.

use std::borrow::Cow;
use std::io;
use std::io::{BufRead, Read};

use encoding_rs::{Decoder, DecoderResult};
pub use encoding_rs::{Encoding, UTF_8};

const BUFFER_SIZE: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
#[error("this line is not {encoding} text")]
pub struct InvalidText {
    pub line: u32,
    encoding: &'static str,
}

/// The encoding that a label such as `latin1` or `Shift_JIS` stands for.
pub fn encoding_named(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// Decodes a whole file. UTF-8 is not copied.
pub fn decode<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Result<Cow<'a, str>, InvalidText> {
    let (text, _, has_errors) = encoding.decode(bytes);
    if has_errors && let Err(error) = io::copy(&mut Decoded::new(bytes, encoding), &mut io::sink())
    {
        return Err(error.downcast().expect("memory can always be read"));
    }
    Ok(text)
}

/// Reads text as valid UTF-8. An [`InvalidText`] comes as the cause of an I/O error.
pub struct Decoded<R> {
    input: R,
    decoder: Decoder,
    text: String,
    /// How much of `text` has been read.
    position: usize,
    line_feeds: usize,
    /// Carriage returns end the lines of a file that has no line feeds.
    carriage_returns: usize,
    is_finished: bool,
}

impl<R: BufRead> Decoded<R> {
    pub fn new(input: R, encoding: &'static Encoding) -> Self {
        Self {
            input,
            decoder: encoding.new_decoder(),
            text: String::with_capacity(BUFFER_SIZE),
            position: 0,
            line_feeds: 0,
            carriage_returns: 0,
            is_finished: false,
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.input.fill_buf()?;
        let is_last = bytes.is_empty();
        self.text.clear();
        self.position = 0;
        let (result, used) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut self.text, is_last);
        self.input.consume(used);

        self.line_feeds += memchr::memchr_iter(b'\n', self.text.as_bytes()).count();
        if self.line_feeds == 0 {
            self.carriage_returns += memchr::memchr_iter(b'\r', self.text.as_bytes()).count();
        }
        if let DecoderResult::Malformed(..) = result {
            self.is_finished = true;
            let lines = if self.line_feeds > 0 { self.line_feeds } else { self.carriage_returns };
            let line = u32::try_from(lines + 1).unwrap_or(u32::MAX);
            let invalid = InvalidText { line, encoding: self.decoder.encoding().name() };
            return Err(io::Error::new(io::ErrorKind::InvalidData, invalid));
        }
        self.is_finished = is_last;
        Ok(())
    }
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.position == self.text.len() && !self.is_finished {
            self.decode_more()?;
        }
        let count = (&self.text.as_bytes()[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_its_bytes_arrive() {
        let text = "Дом, Zoë, 家, 🏠\n".repeat(5000);
        let marked = format!("\u{feff}{text}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
            for capacity in [1, 3, 1 << 20] {
                let input = io::BufReader::with_capacity(capacity, bytes);
                assert_eq!(io::read_to_string(Decoded::new(input, UTF_8)).unwrap(), text);
            }
        }
    }

    #[test]
    fn invalid_text_is_found_on_its_line() {
        let long = [&b"a\r\n".repeat(100_000)[..], b"\xEB"].concat();
        for (bytes, label, expected) in [
            (&b"a\nZo\xEB\n"[..], "utf-8", (2, "UTF-8")),
            (b"a\rb\r\xC3", "utf-8", (3, "UTF-8")),
            (&long, "utf-8", (100_001, "UTF-8")),
            (b"\xFF\xFE\n\0\0\xD8a\0", "latin1", (2, "UTF-16LE")),
            (b"\x89\xC6\n\x89\n", "sjis", (2, "Shift_JIS")),
        ] {
            let invalid = decode(bytes, encoding_named(label).unwrap()).unwrap_err();
            assert_eq!((invalid.line, invalid.encoding), expected);
        }
    }
}
