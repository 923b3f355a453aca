//! Quake's `.pak` and Quake 3's `.pk3`, which is a zip. Only the directory is read until a file is asked for.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use transom_core::bytes::Reader;
use transom_core::{AssetPath, Place, ReadError, text};
use zip::ZipArchive;

pub const EXTENSIONS: [&str; 2] = ["pak", "pk3"];
const MAX_ENTRIES: u64 = 200_000;
/// Of one file, unpacked.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// Beyond this many, the faults of one archive go unsaid.
const MAX_ERRORS: usize = 10;
const PAK_ENTRY_BYTES: u64 = 64;

#[derive(Clone, Copy)]
struct Entry {
    /// In a pak its offset, and in a zip its index.
    place: u64,
    size: u64,
}

enum Storage<R> {
    Pak(R),
    Zip(ZipArchive<R>),
}

pub struct Archive<R> {
    storage: Storage<R>,
    entries: BTreeMap<AssetPath, Entry>,
    /// About the entries that were left out.
    pub errors: Vec<ReadError>,
}

fn at(offset: u64, cause: impl std::fmt::Display) -> ReadError {
    ReadError { place: Some(Place::Offset(offset)), cause: cause.to_string() }
}

fn read_at(file: &mut (impl Read + Seek), offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl<R: Read + Seek> Archive<R> {
    /// Goes by content.
    pub fn open(mut file: R) -> Result<Self, ReadError> {
        let length = file.seek(SeekFrom::End(0)).map_err(ReadError::new)?;
        let header = read_at(&mut file, 0, 12).map_err(ReadError::new)?;
        match header.first_chunk() {
            Some(b"PACK") => Self::open_pak(file, &header, length),
            Some([b'P', b'K', ..]) => Self::open_zip(file, length),
            _ => Err(at(0, "not a .pak or a .pk3: it starts with neither PACK nor PK")),
        }
    }

    fn open_pak(mut file: R, header: &[u8], length: u64) -> Result<Self, ReadError> {
        let mut header = Reader::new(header).seek(4, "header")?;
        let (start, size) = (u64::from(header.u32()?), u64::from(header.u32()?));
        if size / PAK_ENTRY_BYTES > MAX_ENTRIES {
            return Err(at(8, format!("it lists more than the limit of {MAX_ENTRIES} files")));
        } else if size % PAK_ENTRY_BYTES != 0 {
            return Err(at(8, "its directory is damaged, or is Daikatana's, which cannot be read"));
        }
        let directory = read_at(&mut file, start, size).map_err(|error| at(start, error))?;
        let mut archive = Self { storage: Storage::Pak(file), entries: BTreeMap::new(), errors: Vec::new() };
        if (directory.len() as u64) < size {
            archive.errors.push(at(length, "the file ends before its directory does: is it cut off?"));
        }
        for (index, record) in (0..).zip(directory.chunks_exact(PAK_ENTRY_BYTES as usize)) {
            let (mut record, offset) = (Reader::new(record), start + index * PAK_ENTRY_BYTES);
            let name = text::decode(record.take(56)?.split(|byte| *byte == 0).next().unwrap_or_default());
            let entry = Entry { place: record.u32()?.into(), size: record.u32()?.into() };
            match entry.place + entry.size <= length {
                true => archive.add(&name, entry, offset),
                false => archive.leave_out(&name, offset, "it lies beyond the end of the archive"),
            }
        }
        Ok(archive)
    }

    fn open_zip(file: R, length: u64) -> Result<Self, ReadError> {
        let mut zip = ZipArchive::new(file).map_err(|error| at(length, format!("{error}: is it cut off?")))?;
        let start = zip.central_directory_start();
        if zip.len() as u64 > MAX_ENTRIES {
            return Err(at(start, format!("it lists more than the limit of {MAX_ENTRIES} files")));
        }
        let listed = Vec::from_iter((0..zip.len()).map(|index| {
            let file = zip.by_index_raw(index).map_err(|error| at(start, format!("file {}: {error}", index + 1)))?;
            let entry = Entry { place: index as u64, size: file.size() };
            Ok((text::decode(file.name_raw()).into_owned(), entry, file.header_start()))
        }));
        let mut archive = Self { storage: Storage::Zip(zip), entries: BTreeMap::new(), errors: Vec::new() };
        for file in listed {
            match file {
                Ok((name, ..)) if name.ends_with(['/', '\\']) => {}
                Ok((name, entry, offset)) => archive.add(&name, entry, offset),
                Err(error) => archive.note(error),
            }
        }
        Ok(archive)
    }

    /// Of two with one path, the games find the first.
    fn add(&mut self, name: &str, entry: Entry, offset: u64) {
        let path = AssetPath::new(name);
        if !path.stays_inside() {
            self.leave_out(name, offset, "its path leads out of the archive");
        } else if entry.size > MAX_FILE_BYTES {
            self.leave_out(name, offset, "it is larger than the limit of 256 MiB");
        } else {
            self.entries.entry(path).or_insert(entry);
        }
    }

    fn leave_out(&mut self, name: &str, offset: u64, cause: &str) {
        self.note(at(offset, format!("\"{name:.80}\" is left out: {cause}")));
    }

    fn note(&mut self, error: ReadError) {
        self.errors.extend((self.errors.len() < MAX_ERRORS).then_some(error));
    }

    pub fn paths(&self) -> impl Iterator<Item = &AssetPath> {
        self.entries.keys()
    }

    /// It never gives more than the directory has promised.
    pub fn read(&mut self, path: &AssetPath) -> Option<Result<Vec<u8>, ReadError>> {
        let Entry { place, size } = *self.entries.get(path)?;
        let (offset, bytes) = match &mut self.storage {
            Storage::Pak(file) => (place, read_at(file, place, size)),
            Storage::Zip(zip) => {
                let offset = zip.by_index_raw(place as usize).map_or(0, |file| file.header_start());
                let (mut bytes, file) = (Vec::new(), zip.by_index(place as usize).map_err(io::Error::other));
                (offset, file.and_then(|file| file.take(size + 1).read_to_end(&mut bytes)).map(|_| bytes))
            }
        };
        Some(match bytes {
            Ok(bytes) if bytes.len() as u64 == size => Ok(bytes),
            Ok(_) => Err(at(offset, "the file is not of the size that the directory gives")),
            Err(error) => Err(at(offset, error)),
        })
    }
}
