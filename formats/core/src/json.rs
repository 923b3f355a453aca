//! What Transom's own JSON files share: a version check, and a layout that diffs well.

use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use crate::{ReadError, text};

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    format_version: Option<u64>,
}

/// Of a file that [`read_versioned`] takes.
pub fn version_of(bytes: &[u8]) -> Option<u64> {
    serde_json::from_str::<Header>(&text::decode_strict(bytes).ok()?).ok()?.format_version
}

/// Reads a file that starts with `"format"` and `"format_version"`. The version is checked before the
/// contents, so that a newer file is refused for being newer and not for whatever it added.
pub fn read_versioned<T: DeserializeOwned>(bytes: &[u8], format: &str, newest: u32) -> Result<T, ReadError> {
    let text = text::decode_strict(bytes)?;
    if text.trim().is_empty() {
        return Err(ReadError::new("the file is empty"));
    }
    let explained =
        |error: serde_json::Error| match (1..).zip(text.lines()).find(|(_, line)| line.starts_with("<<<<<<<")) {
            Some((line, _)) => ReadError::at_line(
                line,
                "it has git's conflict markers: take one side with git checkout --ours or --theirs, or merge again \
                 with transom merge",
            ),
            None => error.into(),
        };
    // As we write it, which saves a pass over a large file.
    let head = |version: u32| format!("{{\n  \"format\": \"{format}\",\n  \"format_version\": {version},");
    if (1..=newest).any(|version| text.starts_with(&head(version))) {
        return serde_json::from_str(&text).map_err(explained);
    }
    let header: Header = serde_json::from_str(&text).map_err(explained)?;
    if header.format.as_deref() != Some(format) {
        return Err(ReadError::new(format!("not a {format} file: it lacks \"format\": \"{format}\"")));
    }
    match header.format_version {
        None | Some(0) => Err(ReadError::new("\"format_version\" is missing")),
        Some(version) if version > u64::from(newest) => Err(ReadError::new(format!(
            "saved in format version {version} by a newer Transom; this one reads up to version {newest}"
        ))),
        Some(_) => Ok(serde_json::from_str(&text)?),
    }
}

/// Gives a line to each top-level key and to each element of a list of records or of chunks; the rest stays inline.
pub fn stream(value: &impl Serialize, to: &mut dyn Write) -> io::Result<()> {
    let mut buffered = io::BufWriter::with_capacity(1 << 18, to);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut buffered, Layout::default()))?;
    buffered.write_all(b"\n")?;
    buffered.flush()
}

pub fn write(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream(value, &mut bytes).expect("our types have string keys and infallible serialisers");
    bytes
}

pub fn write_versioned(contents: &impl Serialize, format: &str, format_version: u32) -> Vec<u8> {
    #[derive(Serialize)]
    struct File<'a, T> {
        format: &'a str,
        format_version: u32,
        #[serde(flatten)]
        contents: &'a T,
    }
    write(&File { format, format_version, contents })
}

#[derive(Default)]
struct Layout {
    /// How many objects and lists are open.
    nesting: usize,
    /// For each open list, whether its elements have lines of their own.
    lists: Vec<bool>,
    /// The first element of a list comes next. If it is an object, the list is tall.
    is_first: bool,
    is_in_key: bool,
    is_key_chunks: bool,
}

impl Layout {
    fn new_line<W: ?Sized + Write>(&self, to: &mut W) -> io::Result<()> {
        to.write_all(b"\n")?;
        (0..=self.lists.len()).try_for_each(|_| to.write_all(b"  "))
    }
}

impl Formatter for Layout {
    fn begin_array<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.lists.push(std::mem::take(&mut self.is_key_chunks));
        (self.nesting, self.is_first) = (self.nesting + 1, false);
        to.write_all(b"[")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        let is_tall = self.lists.last() == Some(&true);
        self.is_first = first && !is_tall;
        to.write_all(if first { b"" } else { b"," })?;
        if is_tall { self.new_line(to) } else { Ok(()) }
    }

    fn end_array<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        (self.nesting, self.is_first) = (self.nesting - 1, false);
        if self.lists.pop() == Some(true) {
            self.new_line(to)?;
        }
        to.write_all(b"]")
    }

    fn end_array_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.is_first = false;
        Ok(())
    }

    fn begin_object<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        if let Some(is_tall) = self.lists.last_mut()
            && std::mem::take(&mut self.is_first)
        {
            *is_tall = true;
            self.new_line(to)?;
        }
        self.nesting += 1;
        to.write_all(b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.is_in_key = true;
        to.write_all(match (self.nesting, first) {
            (1, true) => b"\n  ",
            (1, false) => b",\n  ",
            (_, true) => b"",
            (_, false) => b", ",
        })
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, to: &mut W, fragment: &str) -> io::Result<()> {
        self.is_key_chunks = self.is_in_key && fragment == "chunks";
        to.write_all(fragment.as_bytes())
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.is_in_key = false;
        to.write_all(b": ")
    }

    fn end_object<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        (self.nesting, self.is_key_chunks) = (self.nesting - 1, false);
        to.write_all(if self.nesting == 0 { b"\n}" } else { b"}" })
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Fields that this version does not know, kept so that saving loses nothing.
pub type Unknown = std::collections::BTreeMap<String, serde_json::Value>;

/// For a field that is true unless a file says otherwise.
pub fn yes() -> bool {
    true
}
