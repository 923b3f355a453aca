//! Keeps the folders of an author's machine out of what is shipped.
//!
//! An absolute path is cut down to its file's name, which is all that a loader goes by in any case.

use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use transom_codecs::links::{gltf_json, split_gltf};
use transom_core::{AssetPath, ClassSchema, Properties, PropertyKind, Schemas, Unknown, Value};
use transom_scene::{Scene, SceneKind, SceneObject};

use crate::Assets;

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

fn is_absolute(text: &[u8]) -> bool {
    match text {
        [b'~', b'/', ..] | [b'\\', b'\\', ..] => true,
        [drive, b':', separator, ..] => drive.is_ascii_alphabetic() && is_separator(separator),
        [b'/', first, ..] => first.is_ascii_alphabetic(),
        _ => text.starts_with(b"file:/"),
    }
}

/// What tells a map's editor or compiler where the author keeps things.
fn is_tool_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["wad", "_wad"].contains(&key.as_str()) || key.starts_with("_tb_")
}

/// Works on the paths in one file, or in a level.
struct Scrubber<'a> {
    assets: &'a Assets,
    file: AssetPath,
}

impl Scrubber<'_> {
    /// Games write `/sound/a.wav` for a path under a root, and such a one stays.
    fn is_asset(&self, path: &[u8]) -> bool {
        let path = String::from_utf8_lossy(path);
        let path = path.trim_end();
        [path.into(), self.file.sibling(path)].iter().any(|path| self.assets.find(path).is_some())
    }

    /// A path begins a word, and runs to its closing quote or else to one of `ends`.
    fn text(&self, text: &[u8], ends: &[u8]) -> Vec<u8> {
        let (mut kept, mut rest) = (Vec::with_capacity(text.len()), text);
        while !rest.is_empty() {
            let before = kept.last().copied().unwrap_or(b' ');
            let mut length = 1;
            if (before.is_ascii_whitespace() || b"\"';=>\0".contains(&before)) && is_absolute(rest) {
                let ends: &[u8] = if before == b'"' { b"\"\r\n" } else { ends };
                length = rest.iter().position(|byte| ends.contains(byte)).unwrap_or(rest.len());
                let path = &rest[..length];
                // A lone slash before a word is no folder.
                if let Some(last @ 1..) = path.iter().rposition(is_separator)
                    && !self.is_asset(path)
                {
                    (rest, length) = (&rest[last + 1..], length - last - 1);
                }
            }
            kept.extend(&rest[..length]);
            rest = &rest[length..];
        }
        kept
    }

    fn string(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.text(text.as_bytes(), b";\"\r\n")).into()
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => {
                fields.retain(|key, _| !is_tool_key(key));
                fields.values_mut().for_each(|field| self.value(field));
            }
            _ => {}
        }
    }

    /// The text of a class's own properties is the game's, and stays as it was typed.
    fn properties(&self, properties: &mut Properties, class: Option<&ClassSchema>) {
        properties.retain(|key, value| {
            let kind = class.and_then(|class| class.property(key)).map(|property| &property.kind);
            if matches!(kind, None | Some(PropertyKind::Asset(_) | PropertyKind::Script { .. })) {
                self.value(value);
            }
            kind.is_some() || !is_tool_key(key)
        });
    }

    fn unknown(&self, fields: &mut Unknown) {
        fields.values_mut().for_each(|field| self.value(field));
    }

    /// One that leads out of the roots is never found, so its name loses nothing.
    fn path(&self, path: &mut AssetPath) {
        if !path.stays_inside() {
            *path = path.file_name().into();
        }
    }

    fn object(&self, object: &mut SceneObject, schemas: &Schemas) {
        object.surface.iter_mut().for_each(|material| self.path(material));
        match &mut object.kind {
            SceneKind::Entity(entity) => {
                self.properties(&mut entity.properties, schemas.class(&entity.class));
                self.unknown(&mut entity.unknown);
            }
            SceneKind::Model(placement) => self.unknown(&mut placement.unknown),
            SceneKind::Terrain(terrain) => {
                terrain.layers.iter_mut().for_each(|material| self.path(material));
                self.unknown(&mut terrain.unknown);
            }
            SceneKind::Foliage(foliage, _) => {
                self.properties(&mut foliage.properties, Some(&transom_level::species::SCHEMA));
                self.unknown(&mut foliage.unknown);
            }
            SceneKind::Collider(_) | SceneKind::Water(_) => {}
        }
    }

    /// Names stay as they are, since setups and levels refer to them.
    fn gltf_part(&self, part: &mut Value) {
        match part {
            Value::Array(items) => items.iter_mut().for_each(|item| self.gltf_part(item)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    match (key.as_str(), field) {
                        ("extras", extras) => self.value(extras),
                        ("uri", Value::String(uri)) if !uri.starts_with("data:") => {
                            let path = percent_decode_str(uri).decode_utf8_lossy().into_owned();
                            let name = self.string(&path);
                            if name != path {
                                *uri = utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string();
                            }
                        }
                        (_, other) => self.gltf_part(other),
                    }
                }
            }
            _ => {}
        }
    }

    /// None if nothing changes.
    fn gltf(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let original = gltf_json(bytes)?;
        let mut root = original.clone();
        self.gltf_part(&mut root);
        let images = root.get_mut("images").and_then(Value::as_array_mut).into_iter().flatten();
        images.filter_map(|image| image.get_mut("name")).for_each(|name| self.value(name));
        if root == original {
            return None;
        }
        let mut json = root.to_string().into_bytes();
        let Some(rest) = split_gltf(bytes)?.1 else { return Some(json) };
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, length] = [20 + json.len() + rest.len(), json.len()].map(|size| (size as u32).to_le_bytes());
        Some([&bytes[..8], &total, &length, b"JSON", &json, rest].concat())
    }

    /// None if nothing changes.
    fn material(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let original: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok()?;
        let mut root = original.clone();
        self.value(&mut root);
        (root != original).then(|| root.to_string().into())
    }

    /// Without the text chunks that hold a path. None if it is no whole PNG.
    fn png(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
        let (mut kept, mut rest) = (SIGNATURE.to_vec(), bytes.strip_prefix(SIGNATURE)?);
        loop {
            let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
            let (chunk, after) = rest.split_at_checked(length.checked_add(12)?)?;
            let (kind, data) = (&chunk[4..8], &chunk[8..][..length]);
            if !matches!(kind, b"tEXt" | b"iTXt") || self.text(data, b"<\r\n") == data {
                kept.extend(chunk);
            }
            if kind == b"IEND" {
                return Some(kept);
            }
            rest = after;
        }
    }

    /// A binary one holds offsets, so its paths keep their lengths, and their folders are struck out.
    fn fbx(&self, bytes: &[u8]) -> Vec<u8> {
        if !bytes.starts_with(b"Kaydara FBX Binary") {
            return self.text(bytes, b"\r\n");
        }
        let mut kept = bytes.to_vec();
        for (at, header) in bytes.windows(5).enumerate() {
            let &[b'S', low, high @ 0..8, 0, 0] = header else { continue };
            let Some(text) = bytes.get(at + 5..at + 5 + usize::from(u16::from_le_bytes([low, high]))) else { continue };
            if let Some(last) =
                text.iter().rposition(is_separator).filter(|_| is_absolute(text) && !self.is_asset(text))
            {
                kept[at + 5..][..last].fill(b'_');
            }
        }
        kept
    }

    fn obj_or_library(&self, bytes: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(bytes.len());
        for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
            if ["v", "f ", "usemtl", "newmtl"].iter().any(|word| line.trim_ascii_start().starts_with(word.as_bytes())) {
                kept.extend(line);
            } else {
                kept.extend(self.text(line, b"\r\n"));
            }
        }
        kept
    }
}

/// Exporters write where a model's source and its textures lay.
pub fn file_without_own_paths(file: &AssetPath, bytes: Arc<[u8]>, assets: &Assets) -> Arc<[u8]> {
    let scrubber = Scrubber { assets, file: file.clone() };
    let scrubbed = match file.extension().as_str() {
        "gltf" | "glb" => scrubber.gltf(&bytes),
        "obj" | "mtl" => Some(scrubber.obj_or_library(&bytes)),
        "fbx" => Some(scrubber.fbx(&bytes)),
        "png" => scrubber.png(&bytes),
        "aur" => Some(scrubber.text(&bytes, b" \t\r\n}")),
        transom_core::material::EXTENSION => scrubber.material(&bytes),
        _ => None,
    };
    scrubbed.map_or(bytes, Arc::from)
}

/// An imported map's keys are where most are found.
pub fn scene_without_own_paths(mut scene: Scene, schemas: &Schemas, assets: &Assets) -> Scene {
    let scrubber = Scrubber { assets, file: AssetPath::default() };
    scrubber.properties(Arc::make_mut(&mut scene.settings), Some(&schemas.settings));
    for (id, object) in &scene.objects.clone() {
        if !matches!(object.kind, SceneKind::Collider(_) | SceneKind::Water(_)) || object.surface.is_some() {
            let mut object = SceneObject::clone(object);
            scrubber.object(&mut object, schemas);
            scene.objects.insert_mut(*id, object.into());
        }
    }
    for (id, region) in &scene.regions.clone() {
        let mut region = transom_scene::Region::clone(region);
        region.batches.iter_mut().for_each(|batch| scrubber.path(&mut batch.key.material));
        scene.regions.insert_mut(*id, region.into());
    }
    scene
}
