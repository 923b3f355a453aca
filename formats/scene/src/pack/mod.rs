//! Level packs: a zip of baked scenes and the asset files that they use. `docs/formats.md` has the layout.

mod scene;

use std::collections::BTreeMap;
use std::io::{BufReader, Cursor, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::files::{MAX_FILE_BYTES, plain_cause};
use transom_core::texture::BlockCache;
use transom_core::{AssetPath, FileError, ReadError, json};
use xxhash_rust::xxh3::xxh3_64;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use crate::{Lighting, Scene};

pub const EXTENSION: &str = "tpack";
pub const FORMAT_VERSION: u32 = 3;
const FORMAT: &str = "transom-pack";
const MANIFEST: &str = "manifest.json";
const ASSETS: &str = "assets/";
/// What the names of blocks begin and end with.
const BLOCKS: [&str; 2] = ["textures/", ".dds.gz"];
/// Of all entries together, before compression.
const MAX_CONTENTS: u64 = 8 << 30;
const MAX_MANIFEST: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pack {
    /// By name; a game starts with the first. Never empty in a pack that was read.
    pub levels: Vec<(String, Scene)>,
    pub files: BTreeMap<AssetPath, Arc<[u8]>>,
    pub blocks: PackedBlocks,
}

/// The files of large maps, block-compressed, by their keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackedBlocks(pub BTreeMap<u128, Arc<[u8]>>);

impl BlockCache for PackedBlocks {
    fn get(&self, key: u128) -> Option<Vec<u8>> {
        self.0.get(&key).map(|file| file.to_vec())
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    format_version: u32,
    levels: Vec<LevelEntry>,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct LevelEntry {
    name: String,
    scene: String,
    geometry: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    light: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    size: u64,
    xxh3: String,
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

impl Pack {
    /// The bytes that each entry of a written pack takes in it.
    pub fn sizes(bytes: &[u8]) -> Vec<(String, u64)> {
        let Ok(mut zip) = ZipArchive::new(Cursor::new(bytes)) else { return Vec::new() };
        let count = zip.len();
        let size = |index| {
            zip.by_index_raw(index)
                .ok()
                .and_then(|entry| Some((entry.name().ok()?.to_string(), entry.compressed_size())))
        };
        (0..count).filter_map(size).collect()
    }

    /// Refuses files that no pack could hold.
    pub fn check_size(total: u64) -> Result<(), ReadError> {
        match total > MAX_CONTENTS {
            true => Err(ReadError::new("its entries add up to more than the limit of 8 GiB")),
            false => Ok(()),
        }
    }

    /// Of a pack that is known to be within the limits.
    pub fn write(&self) -> Vec<u8> {
        self.try_write().expect("the pack is within the limits")
    }

    /// The same pack always gives the same bytes. One that could not be read again is refused.
    pub fn try_write(&self) -> Result<Vec<u8>, ReadError> {
        let mut contents: Vec<(String, Arc<[u8]>)> = Vec::new();
        let mut levels = Vec::new();
        for (index, (name, baked)) in self.levels.iter().enumerate() {
            let [scene, geometry] = ["scene.json", "geometry.bin"].map(|file| format!("levels/{index}/{file}"));
            let (scene_bytes, geometry_bytes) = scene::write(baked);
            contents.extend([(scene.clone(), scene_bytes.into()), (geometry.clone(), geometry_bytes.into())]);
            let light = baked.lighting.as_ref().map(|lighting| {
                let entry = format!("levels/{index}/light.bin");
                contents.push((entry.clone(), lighting.write().into()));
                entry
            });
            levels.push(LevelEntry { name: name.clone(), scene, geometry, light });
        }
        contents.extend(self.files.iter().map(|(path, bytes)| (format!("{ASSETS}{path}"), bytes.clone())));
        contents.extend(
            self.blocks.0.iter().map(|(key, file)| (format!("{}{key:032x}{}", BLOCKS[0], BLOCKS[1]), file.clone())),
        );
        if let Some((name, _)) = contents.iter().find(|(_, bytes)| bytes.len() as u64 > MAX_FILE_BYTES) {
            return Err(in_entry(name)(ReadError::new("larger than the limit of 2 GiB")));
        }
        Self::check_size(contents.iter().map(|(_, bytes)| bytes.len() as u64).sum())?;
        let entries = contents.iter().map(|(name, bytes)| Entry {
            name: name.clone(),
            size: bytes.len() as u64,
            xxh3: checksum(bytes),
        });
        let manifest =
            Manifest { format: FORMAT.into(), format_version: FORMAT_VERSION, levels, entries: entries.collect() };
        contents.insert(0, (MANIFEST.into(), json::write(&manifest).into()));

        let zip = || -> zip::result::ZipResult<Vec<u8>> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, bytes) in &contents {
                let method =
                    if name.starts_with(BLOCKS[0]) { CompressionMethod::Stored } else { CompressionMethod::Deflated };
                let options = SimpleFileOptions::default().compression_method(method);
                zip.start_file(name, options.last_modified_time(DateTime::DEFAULT))?;
                zip.write_all(bytes)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        zip().map_err(ReadError::new)
    }

    /// Entry by entry, so the limit on the size of one file does not apply.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let open = || {
            // Opening a pipe would never end.
            if !std::fs::metadata(path)?.is_file() {
                return Err(std::io::Error::other("not a file"));
            }
            std::fs::File::open(path)
        };
        let file = open().map_err(|error| FileError::new(path.display(), plain_cause(&error)))?;
        Self::read_from(BufReader::new(file)).map_err(|error| error.in_file(path.display()))
    }

    /// The format version of one that opens.
    pub fn version_of(path: &Path) -> Option<u64> {
        let mut zip = ZipArchive::new(std::fs::File::open(path).ok()?).ok()?;
        json::version_of(&read_entry(&mut zip, MANIFEST, MAX_MANIFEST).ok()?)
    }

    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        Self::read_from(Cursor::new(bytes))
    }

    fn read_from(source: impl Read + Seek) -> Result<Self, ReadError> {
        let mut zip = ZipArchive::new(source)
            .map_err(|_| ReadError::new("not a level pack, or one that is cut off; `transom export` makes one"))?;
        let manifest = read_entry(&mut zip, MANIFEST, MAX_MANIFEST)?;
        let manifest: Manifest = json::read_versioned(&manifest, FORMAT, FORMAT_VERSION).map_err(in_entry(MANIFEST))?;

        let total = manifest.entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
        Self::check_size(total).map_err(in_entry(MANIFEST))?;
        let mut contents = BTreeMap::new();
        for Entry { name, size, xxh3 } in &manifest.entries {
            if contents.contains_key(name.as_str()) {
                return Err(in_entry(name)(ReadError::new("listed twice")));
            }
            let bytes = read_entry(&mut zip, name, MAX_FILE_BYTES.min(*size))?;
            if bytes.len() as u64 != *size || checksum(&bytes) != *xxh3 {
                return Err(in_entry(name)(ReadError::new("damaged: its checksum does not match")));
            }
            contents.insert(name.as_str(), bytes);
        }

        let mut pack = Self::default();
        for LevelEntry { name, scene, geometry, light } in &manifest.levels {
            let mut take =
                |name: &str| contents.remove(name).ok_or_else(|| in_entry(name)(ReadError::new("not in the manifest")));
            let mut baked = scene::read(&take(scene)?, &take(geometry)?).map_err(in_entry(scene))?;
            if let Some(light) = light {
                baked.lighting = Some(Lighting::read(&take(light)?).map_err(in_entry(light))?.into());
            }
            if manifest.format_version == 1 {
                // It has nothing to show in the hand, and does not hold the default models.
                for key in ["gun_model", "cutter_model"] {
                    Arc::make_mut(&mut baked.settings).entry(key.into()).or_insert("".into());
                }
            }
            pack.levels.push((name.clone(), baked));
        }
        if pack.levels.is_empty() {
            return Err(ReadError::new("the pack holds no level"));
        }
        for (name, bytes) in contents {
            let key = name
                .strip_prefix(BLOCKS[0])
                .and_then(|rest| u128::from_str_radix(rest.strip_suffix(BLOCKS[1])?, 16).ok());
            if let Some(key) = key {
                pack.blocks.0.insert(key, bytes.into());
                continue;
            }
            let Some(path) = name.strip_prefix(ASSETS).map(AssetPath::new) else { continue };
            if !path.stays_inside() {
                return Err(in_entry(name)(ReadError::new("its name leads outside the pack")));
            }
            pack.files.insert(path, bytes.into());
        }
        Ok(pack)
    }
}

fn in_entry(name: &str) -> impl Fn(ReadError) -> ReadError {
    move |error| ReadError::new(error.in_file(format!("entry {name}")))
}

/// Grows as data arrives and stops just past `limit`, so no declared size is trusted.
fn read_entry(zip: &mut ZipArchive<impl Read + Seek>, name: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
    let mut read = || -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        zip.by_name(name)?.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|cause| in_entry(name)(ReadError::new(format!("damaged; export the pack again ({cause})"))))
}
