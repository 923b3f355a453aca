//! A first look at the plain state of a saved game that may be forged: that it fits in memory, and that no number in it
//! is one that arithmetic would choke on. What the numbers mean is checked by whatever they belong to.

use ciborium_ll::{Decoder, Header};
use transom_core::ReadError;

const MAX_VALUES: usize = 1 << 25;
const MAX_DEPTH: usize = 256;
/// Products of two stay finite in `f32`, and counts that go on from here never overflow.
const MAX_NUMBER: f64 = 1e15;
/// Times that may be "never".
const MAY_BE_INFINITE: [&[u8]; 3] = [b"touched_at", b"firings", b"end"];
/// Hashes and seeds; what a schema checks; and the state of classes, which is theirs to judge.
const MAY_BE_ANYTHING: [&[u8]; 7] = [b"serial", b"random", b"seed", b"walls", b"entity", b"behaviour", b"scripts"];

struct Reader<'a> {
    rest: &'a [u8],
    values: usize,
}

pub(crate) fn check(state: &[u8]) -> Result<(), ReadError> {
    Reader { rest: state, values: 0 }.value(b"", true, 0).map(drop)
}

impl<'a> Reader<'a> {
    /// Passes over one value, which belongs to the field `name`. Gives it if it is text.
    fn value(&mut self, name: &'a [u8], is_checked: bool, depth: usize) -> Result<Option<&'a [u8]>, ReadError> {
        let malformed = || ReadError::new("it is cut off or malformed");
        let mut decoder = Decoder::from(self.rest);
        let header = decoder.pull().map_err(|_| malformed())?;
        (self.rest, self.values) = (&self.rest[decoder.offset()..], self.values + 1);
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            return Err(ReadError::new(format!("it has over {MAX_VALUES} values, or nests over {MAX_DEPTH} deep")));
        }
        let is_checked = is_checked && !MAY_BE_ANYTHING.contains(&name);
        let is_usable = match header {
            Header::Positive(size) | Header::Negative(size) => size as f64 <= MAX_NUMBER,
            Header::Float(number) => {
                number.abs() <= MAX_NUMBER || number.is_infinite() && MAY_BE_INFINITE.contains(&name)
            }
            Header::Simple(_) => true,
            Header::Text(Some(length)) | Header::Bytes(Some(length)) => {
                return self.rest.split_off(..length).map(Some).ok_or_else(malformed);
            }
            // A tag may make a large number of some bytes.
            Header::Tag(_) => self.value(name, is_checked, depth + 1).map(|_| false)?,
            Header::Array(length) => self.each(length, |reader| reader.value(name, is_checked, depth + 1).map(drop))?,
            Header::Map(length) => self.each(length, |reader| {
                let field = reader.value(name, is_checked, depth + 1)?;
                reader.value(field.unwrap_or(name), is_checked, depth + 1).map(drop)
            })?,
            Header::Text(None) | Header::Bytes(None) | Header::Break => return Err(malformed()),
        };
        if is_checked && !is_usable {
            let name = String::from_utf8_lossy(&name[..name.len().min(40)]);
            return Err(ReadError::new(format!("{name:?} has a number that is not usable")));
        }
        Ok(None)
    }

    /// Of a list or a map, which with no length ends at a break.
    fn each(
        &mut self,
        length: Option<usize>,
        mut read: impl FnMut(&mut Self) -> Result<(), ReadError>,
    ) -> Result<bool, ReadError> {
        const BREAK: u8 = 0xff;
        for _ in 0..length.unwrap_or(usize::MAX) {
            if let (None, [BREAK, rest @ ..]) = (length, self.rest) {
                self.rest = rest;
                break;
            }
            read(self)?;
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_values_and_deep_nesting_are_refused() {
        let flood = [&[0x9f][..], &vec![0xf6; MAX_VALUES], &[0xff]].concat();
        assert!(check(&flood).is_err() && check(&[0x81; 100_000]).is_err());
        assert_eq!(check(&[0x9f, 0xf6, 0xff]), Ok(()));
    }
}
