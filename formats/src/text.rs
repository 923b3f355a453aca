use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1251};

/// Text as editors save it: by its byte-order mark, else UTF-8, else Windows-1251.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = characters(bytes);
    if ends_lines_with_returns(&text) { text.replace('\r', "\n").into() } else { text }
}

/// As the classic Mac OS did.
fn ends_lines_with_returns(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}

fn characters(bytes: &[u8]) -> Cow<'_, str> {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        return encoding.decode_without_bom_handling(&bytes[mark..]).0;
    }
    std::str::from_utf8(bytes).map_or_else(|_| WINDOWS_1251.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// With the line ends and in the encoding that [`decode`] finds in `original`, or in UTF-8 if that one lacks a letter.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let returned = ends_lines_with_returns(&characters(original)).then(|| text.replace('\n', "\r"));
    let text = returned.as_deref().unwrap_or(text);
    let marked = || ['\u{feff}'].into_iter().chain(text.chars()).collect::<String>();
    match Encoding::for_bom(original).map(|(encoding, _)| encoding) {
        Some(it) if it == UTF_16LE => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(it) if it == UTF_16BE => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Some(_) => marked().into(),
        None => match WINDOWS_1251.encode(text) {
            (bytes, _, false) if std::str::from_utf8(original).is_err() => bytes.into(),
            _ => text.into(),
        },
    }
}
