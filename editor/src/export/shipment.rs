//! A game that runs by itself: the player under the game's name, its pack and the licences, in a folder or a zip.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use transom_core::files::plain_cause;
use transom_core::{FileError, Presentation, json, read_file, stream_file, write_file};
use transom_jobs::Progress;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::{Exporter, Made, commit};

/// `transom-play` looks for this beside itself.
const PACK: &str = transom_runtime::Pack::SHIPPED_NAME;
const LICENSES: &str = "LICENSES.txt";
/// It marks a shipment as one, and so as replaceable.
const MANIFEST: &str = "shipment.json";
const FORMAT: &str = "transom-shipment";
const FORMAT_VERSION: u32 = 1;
const PLAYER: &str = "transom-play";

#[derive(Serialize, Deserialize)]
struct Manifest {
    files: BTreeSet<String>,
}

impl Manifest {
    fn read(bytes: &[u8]) -> Option<Self> {
        let manifest: Self = json::read_versioned(bytes, FORMAT, FORMAT_VERSION).ok()?;
        manifest.files.iter().all(|name| Path::new(name).file_name() == Some(name.as_ref())).then_some(manifest)
    }

    fn write(&self) -> Vec<u8> {
        json::write_versioned(self, FORMAT, FORMAT_VERSION)
    }
}

/// The player that was installed with this program, or where it should be.
pub(crate) fn default_player() -> PathBuf {
    let own = std::env::current_exe().and_then(|own| own.canonicalize()).unwrap_or_default();
    own.with_file_name(format!("{PLAYER}{}", std::env::consts::EXE_SUFFIX))
}

pub(crate) fn is_zip_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
}

/// A shipment that is ready to be made, on any thread.
pub(crate) struct Shipment {
    exporter: Exporter,
    player: PathBuf,
    /// The game's, as a file's.
    name: String,
    output: PathBuf,
}

pub(crate) struct Shipped {
    pub pack: Made,
    /// Each with its size before compression. The first is the program.
    pub files: Vec<(String, u64)>,
    /// Of the folder's files, or of the zip.
    pub bytes: u64,
}

enum Contents<'a> {
    Program(&'a Path),
    Bytes(&'a [u8]),
}

impl Contents<'_> {
    fn copy_to(&self, to: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Program(path) => io::copy(&mut File::open(path)?, to).map(drop),
            Self::Bytes(bytes) => to.write_all(bytes),
        }
    }

    fn size(&self) -> u64 {
        match self {
            Self::Program(path) => size_of_file(path),
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }
}

fn size_of_file(path: &Path) -> u64 {
    std::fs::metadata(path).map_or(0, |file| file.len())
}

/// Refuses what is no program for Linux, Windows or macOS.
pub(crate) fn check_player(player: &Path) -> Result<(), FileError> {
    if !player.is_file() {
        let cause = "the player program is missing. It is installed beside transom, and `cargo build --bins` makes it";
        return Err(FileError::new(player.display(), cause));
    }
    let mut start = Vec::new();
    let read = File::open(player).and_then(|file| file.take(4).read_to_end(&mut start));
    read.map_err(|error| FileError::new(player.display(), plain_cause(&error)))?;
    let marks: [&[u8]; 4] = [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    match marks.iter().any(|mark| start.starts_with(mark)) {
        true => Ok(()),
        false => Err(FileError::new(player.display(), "not a program, so it cannot be the game's player")),
    }
}

/// Refuses an output that holds anything but an earlier shipment. Of a folder, gives that shipment's files.
pub(crate) fn check_output(output: &Path) -> Result<BTreeSet<String>, FileError> {
    let refusal = |what| FileError::new(output.display(), format!("not written, since {what}; choose another name"));
    if !output.exists() {
        return Ok(BTreeSet::new());
    }
    if is_zip_name(output) {
        let is_shipment = output.is_file() && holds_only_a_shipment(output).unwrap_or(false);
        return is_shipment
            .then(BTreeSet::new)
            .ok_or_else(|| refusal("it is there already, and is not just a shipped game"));
    }
    let mut entries = std::fs::read_dir(output).map_err(|_| refusal("it is no folder that can be read"))?;
    match read_file(&output.join(MANIFEST)).ok().and_then(|bytes| Manifest::read(&bytes)) {
        Some(manifest) => Ok(manifest.files),
        None if entries.next().is_none() => Ok(BTreeSet::new()),
        None => Err(refusal("the folder holds files, and is no shipped game")),
    }
}

fn holds_only_a_shipment(path: &Path) -> Option<bool> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let count = zip.len();
    let name_of = |index| Some(zip.by_index_raw(index).ok()?.name().ok()?.to_string());
    let names: BTreeSet<String> = (0..count).map(name_of).collect::<Option<_>>()?;
    let folder = names.iter().find_map(|name| name.strip_suffix(MANIFEST))?;
    let mut bytes = Vec::new();
    zip.by_name(&format!("{folder}{MANIFEST}")).ok()?.take(1 << 16).read_to_end(&mut bytes).ok()?;
    Some(names == Manifest::read(&bytes)?.files.iter().map(|file| format!("{folder}{file}")).collect())
}

impl Shipment {
    pub fn new(exporter: Exporter, player: &Path, output: &Path) -> Result<Self, FileError> {
        check_player(player)?;
        check_output(output)?;
        let first = &exporter.levels[0];
        let name = Presentation(&Presentation::resolve(&first.level.settings.properties)).file_name(&first.name);
        Ok(Self { exporter, player: player.to_owned(), name, output: output.to_owned() })
    }

    pub fn write(&self, progress: &Progress) -> Result<Shipped, FileError> {
        let pack = self.exporter.run(progress)?;
        progress.begin_stage("Writing the game", 0.9).map_err(|error| FileError::new(self.output.display(), error))?;
        let is_for_windows = self.player.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("exe"));
        let program = format!("{}{}", self.name, if is_for_windows { ".exe" } else { "" });
        let manifest = Manifest { files: [&program, PACK, LICENSES, MANIFEST].map(str::to_owned).into() }.write();
        let licenses = licenses();
        let files = [
            (program.as_str(), Contents::Program(&self.player)),
            (PACK, Contents::Bytes(&pack.bytes)),
            (LICENSES, Contents::Bytes(licenses.as_bytes())),
            (MANIFEST, Contents::Bytes(&manifest)),
        ];
        let sizes = Vec::from_iter(files.iter().map(|(name, contents)| ((*name).to_owned(), contents.size())));
        let bytes = if is_zip_name(&self.output) {
            self.write_zip(&files, progress)?;
            size_of_file(&self.output)
        } else {
            self.write_folder(&files, progress)?;
            sizes.iter().map(|(_, size)| size).sum()
        };
        Ok(Shipped { pack, files: sizes, bytes })
    }

    fn write_zip(&self, files: &[(&str, Contents)], progress: &Progress) -> Result<(), FileError> {
        let archive = || -> zip::result::ZipResult<Vec<u8>> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, contents) in files {
                let options = SimpleFileOptions::default()
                    .compression_method(if *name == PACK {
                        CompressionMethod::Stored
                    } else {
                        CompressionMethod::Deflated
                    })
                    .last_modified_time(DateTime::DEFAULT)
                    .large_file(contents.size() >= 1 << 31)
                    .unix_permissions(if matches!(contents, Contents::Program(_)) { 0o755 } else { 0o644 });
                zip.start_file(format!("{}/{name}", self.name), options)?;
                contents.copy_to(&mut zip)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        let bytes = archive().map_err(|error| FileError::new(self.output.display(), error))?;
        // Baking took a while.
        check_output(&self.output)?;
        commit(progress, &self.output)?;
        write_file(&self.output, &bytes)
    }

    /// Files that were added to an earlier shipment stay.
    fn write_folder(&self, files: &[(&str, Contents)], progress: &Progress) -> Result<(), FileError> {
        let (earlier, inputs) = (check_output(&self.output)?, self.exporter.inputs());
        let names = BTreeSet::from_iter(files.iter().map(|(name, _)| (*name).to_owned()));
        for name in names.union(&earlier) {
            let path = self.output.join(name);
            inputs.check(&path)?;
            if path.symlink_metadata().is_ok_and(|found| !found.is_file() || !self.is_among(&earlier, &path)) {
                let cause = "it is no file of the game that was shipped here, so nothing was written; move it away";
                return Err(FileError::new(path.display(), cause));
            }
        }
        commit(progress, &self.output)?;
        // First, so that whatever a failure leaves behind is still known as a shipment's.
        write_file(&self.output.join(MANIFEST), &Manifest { files: &names | &earlier }.write())?;
        for (name, contents) in files.iter().filter(|(name, _)| *name != MANIFEST) {
            let path = self.output.join(name);
            stream_file(&path, |file| contents.copy_to(file))?;
            if let Contents::Program(_) = contents {
                make_executable(&path).map_err(|error| FileError::new(path.display(), plain_cause(&error)))?;
            }
        }
        for old in earlier.iter().map(|name| self.output.join(name)) {
            if old.exists() && !self.is_among(&names, &old) {
                std::fs::remove_file(&old).map_err(|error| FileError::new(old.display(), plain_cause(&error)))?;
            }
        }
        write_file(&self.output.join(MANIFEST), &Manifest { files: names }.write())
    }

    /// Not by name alone, since a file system may ignore letter case.
    fn is_among(&self, names: &BTreeSet<String>, file: &Path) -> bool {
        names.iter().any(|name| same_file::is_same_file(self.output.join(name), file).unwrap_or(false))
    }
}

#[cfg(unix)]
fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

fn licenses() -> String {
    format!(
        "This game is played by Transom, which is under the MIT licence or the Apache License 2.0, at your choice.\n\
         So is Transom's starter content. The game's own levels and assets are under their makers' terms.\n\n\
         The program holds the Inter font (damascene-fonts-inter) and Luau (luau0-src), and is built from the libraries\n\
         below. Each is listed with its licence and the address of its source, and their notices follow the list. One that\n\
         offers the Apache License 2.0 is used under it, and that is printed at the end, after the MIT licence.\n\n\
         {}\n\n{}\n\n{}",
        include_str!("libraries.txt"),
        include_str!("../../../LICENSE-MIT"),
        include_str!("../../../LICENSE-APACHE"),
    )
}
