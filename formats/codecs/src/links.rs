//! The paths that a file gives relative to its own folder, read without loading what they name.

use std::sync::Arc;

use serde_json::Value;
use transom_core::model::Links;
use transom_core::{AssetPath, Dialect, ReadError, Texture, material};

use crate::{aurora, obj};

/// Reads a file by its path from the same folder.
type Neighbours<'a> = &'a dyn Fn(&str) -> Option<Arc<[u8]>>;

/// Nothing, of a file that is damaged.
pub fn relative_paths(bytes: &[u8], extension: &str, neighbours: Neighbours) -> Vec<AssetPath> {
    match extension {
        "gltf" | "glb" => {
            let root = gltf_json(bytes).unwrap_or_default();
            let entries = ["buffers", "images"].into_iter().filter_map(|list| root[list].as_array()).flatten();
            let uris = entries.filter_map(|entry| entry["uri"].as_str()).filter(|uri| !uri.starts_with("data:"));
            uris.map(|uri| AssetPath::new(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())).collect()
        }
        "obj" => {
            let ObjLinks { libraries, textures, .. } = ObjLinks::of(bytes, neighbours);
            [libraries, textures].concat()
        }
        "aur" => {
            let types = aurora::read(bytes, Dialect::Spirit).into_iter().flat_map(|script| script.types);
            types.filter_map(|kind| kind.sprite).collect()
        }
        material::EXTENSION => {
            let properties = material::read(bytes).unwrap_or_default();
            material::SCHEMA.references(&properties).map(|(_, asset)| asset.path).collect()
        }
        _ => Vec::new(),
    }
}

/// The JSON of a glTF file, and what follows that in a GLB.
pub fn split_gltf(bytes: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Some((bytes, None));
    }
    let length = u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?);
    let (json, rest) = bytes.get(20..)?.split_at_checked(length as usize)?;
    Some((json, Some(rest)))
}

pub fn gltf_json(bytes: &[u8]) -> Option<Value> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(split_gltf(bytes)?.0).0).ok()
}

pub struct ObjLinks<'a> {
    neighbours: Neighbours<'a>,
    pub libraries: Vec<AssetPath>,
    textures: Vec<AssetPath>,
}

impl<'a> ObjLinks<'a> {
    pub fn of(bytes: &[u8], neighbours: Neighbours<'a>) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let libraries = text.split(['\n', '\r']).filter(|line| line.trim_start().starts_with("mtllib"));
        // One triangle stands in for the geometry, which may be vast and names nothing.
        let outline = Vec::from_iter(libraries.chain(["v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"])).join("\n");
        let mut links = Self { neighbours, libraries: Vec::new(), textures: Vec::new() };
        obj::read(outline.as_bytes(), &mut links).ok();
        links
    }
}

impl Links for ObjLinks<'_> {
    fn file(&mut self, relative: &str) -> Result<Arc<[u8]>, ReadError> {
        self.libraries.push(relative.into());
        (self.neighbours)(relative).ok_or_else(|| ReadError::new("missing"))
    }

    fn texture(&mut self, relative: &str) -> Arc<Texture> {
        self.textures.push(relative.into());
        Texture::placeholder()
    }

    fn warn(&mut self, _: ReadError) {}
}
