use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1251};

/// Text as editors save it: by its byte-order mark, else UTF-8, else Windows-1251.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        return encoding.decode_without_bom_handling(&bytes[mark..]).0;
    }
    std::str::from_utf8(bytes).map_or_else(|_| WINDOWS_1251.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
