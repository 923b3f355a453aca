//! Bytes to text and back. Text is UTF-8 unless a byte-order mark says otherwise.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use crate::ReadError;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A byte that is not UTF-8 is held as this private-use code point plus its value, like Python's `surrogateescape`.
const ESCAPES: u32 = 0x10_ff00;

/// For formats that must be Unicode, as Transom's own are.
pub fn decode_strict(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(with_line_feeds(text));
    }
    let mut before = String::with_capacity(text.len());
    let _stops_at_the_fault = UTF_8.new_decoder().decode_to_string_without_replacement(bytes, &mut before, true);
    let line = with_line_feeds(before.into()).matches('\n').count() as u32 + 1;
    let cause = format!(
        "a byte here is not {}: retype that letter in a text editor, or convert the whole file to UTF-8",
        encoding.name()
    );
    Err(ReadError::at_line(line, cause))
}

/// For games' files, which may hold any bytes. [`encode`] gives back those that are not UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if encoding != UTF_8 || !is_malformed && (text.is_ascii() || !text.contains(is_escape)) {
        return with_line_feeds(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).utf8_chunks() {
        for letter in chunk.valid().chars() {
            if is_escape(letter) {
                text.extend(letter.to_string().bytes().filter_map(escape));
            } else {
                text.push(letter);
            }
        }
        text.extend(chunk.invalid().iter().copied().filter_map(escape));
    }
    with_line_feeds(text.into())
}

pub fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        if is_escape(letter) {
            bytes.push((u32::from(letter) - ESCAPES) as u8);
        } else {
            bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    bytes
}

/// As [`encode`], with the line ends and the UTF-8 byte-order mark of `original`.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let mark = if original.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { &[] };
    let body = if ends_lines_with_returns(original) { encode(&text.replace('\n', "\r")) } else { encode(text) };
    [mark, &body].concat()
}

fn escape(byte: u8) -> Option<char> {
    char::from_u32(ESCAPES + u32::from(byte))
}

fn is_escape(letter: char) -> bool {
    u32::from(letter) >= ESCAPES + 0x80
}

/// As the classic Mac OS did.
fn ends_lines_with_returns(bytes: &[u8]) -> bool {
    !bytes.contains(&b'\n') && bytes.contains(&b'\r')
}

fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if ends_lines_with_returns(text.as_bytes()) { text.replace('\r', "\n").into() } else { text }
}
