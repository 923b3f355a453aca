//! The container, buffers and accessors of a glTF file.
//!
//! The `gltf` crate's own accessors index without checking, so only its JSON types are used.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use glam::Vec4;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Root, buffer};
use serde::Deserialize;
use serde_json::Value;
use transom_core::bytes::Reader;
use transom_core::model::{Links, MAX_VERTICES};
use transom_core::{ReadError, text};

use super::extensions::{self, extension, index, items};
use super::{Result, meshopt};

const MAX_UNPACKED_BYTES: usize = 1 << 30;

pub(super) struct Data {
    pub root: Root,
    /// The same as it was read, for its extensions.
    pub json: Value,
    buffers: Vec<Arc<[u8]>>,
    /// What its compressed views hold, by their indices.
    unpacked: HashMap<usize, Vec<u8>>,
    /// How many more elements may be read. Accessors can be shared without end, so the file's size is no bound.
    budget: Cell<usize>,
}

/// Where a `uri` leads.
pub(super) enum Uri<'a> {
    Embedded(Vec<u8>),
    File(Cow<'a, str>),
}

impl<'a> Uri<'a> {
    pub fn parse(uri: &'a str) -> Result<Self> {
        let Some(data) = uri.strip_prefix("data:") else {
            return Ok(Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy()));
        };
        let encoded = data.split_once("base64,").map_or(data, |(_, encoded)| encoded);
        let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
        decoded.map(Self::Embedded).map_err(|_| ReadError::new("embedded data is not valid base64"))
    }
}

pub(super) fn valid<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(ReadError::new(format!("an unknown {what}"))),
    }
}

impl Data {
    pub fn read(bytes: &[u8], links: &mut dyn Links) -> Result<Self> {
        let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(Reader::new(bytes))? } else { (bytes, None) };
        let mut json: Value = serde_json::from_str(&text::decode_strict(json)?)?;
        extensions::check(&json, links)?;
        fill_in(&mut json);
        let root = Root::deserialize(&json).map_err(ReadError::new)?;
        let buffers = root.buffers.iter().zip(items(&json["buffers"])).map(|(buffer, json)| {
            match buffer.uri.as_deref().map(Uri::parse).transpose()? {
                // It is for readers that cannot unpack the views.
                _ if compression(json)["fallback"] == true => Ok(Arc::default()),
                Some(Uri::Embedded(bytes)) => Ok(bytes.into()),
                Some(Uri::File(path)) => links.file(&path),
                None => binary.map(Arc::from).ok_or_else(|| ReadError::new("the binary chunk is missing")),
            }
        });
        let (buffers, mut room) = (buffers.collect::<Result<Vec<Arc<[u8]>>>>()?, MAX_UNPACKED_BYTES);
        let mut unpacked = HashMap::new();
        for (at, view) in
            items(&json["bufferViews"]).iter().map(compression).enumerate().filter(|(_, view)| view.is_object())
        {
            let [buffer, start, length] =
                ["buffer", "byteOffset", "byteLength"].map(|key| index(&view[key]).unwrap_or(0));
            let bytes = part_of(&buffers, [buffer, start, length], at)?;
            let in_view = |error: ReadError| ReadError::new(format!("buffer view {at}: {}", error.cause));
            unpacked.insert(at, meshopt::decode(view, bytes, &mut room).map_err(in_view)?);
        }
        Ok(Self { root, json, buffers, unpacked, budget: Cell::new(MAX_VERTICES * 8) })
    }

    /// Takes some elements from the budget.
    pub fn spend(&self, count: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(count);
        left.map(|left| self.budget.set(left))
            .ok_or_else(|| ReadError::new("more vertices than the limit of 30 million"))
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let what = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
        self.root.get(index).ok_or_else(|| ReadError::new(format!("{what} {} does not exist", index.value())))
    }

    pub fn view(&self, index: Index<buffer::View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let place =
            [view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0) as usize, view.byte_length.0 as usize];
        self.unpacked
            .get(&index.value())
            .map_or_else(|| part_of(&self.buffers, place, index.value()), |bytes| Ok(bytes))
    }

    pub fn layout(&self, index: Index<Accessor>) -> Result<Layout> {
        let accessor = self.get(index)?;
        let GenericComponentType(component) = valid(&accessor.component_type, "component type")?;
        Ok(Layout {
            component,
            width: valid(&accessor.type_, "accessor type")?.multiplicity(),
            normalized: accessor.normalized,
        })
    }

    /// Elements of up to four components, padded with (0, 0, 0, 1).
    pub fn vectors(&self, index: Index<Accessor>) -> Result<Vec<Vec4>> {
        let (numbers, width) = self.numbers(index)?;
        let pad = |element: &[f64]| std::array::from_fn(|i| element.get(i).map_or(Vec4::W[i], |number| *number as f32));
        Ok(numbers.chunks_exact(width).map(pad).map(Vec4::from_array).collect())
    }

    /// All components in order, and how many make an element.
    pub fn numbers(&self, index: Index<Accessor>) -> Result<(Vec<f64>, usize)> {
        let (accessor, layout @ Layout { width, .. }) = (self.get(index)?, self.layout(index)?);
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        // One without a buffer view takes no room in the file, so it pays more.
        self.spend(count.saturating_mul(if accessor.buffer_view.is_some() { 1 } else { 16 * width }))?;
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.run(view, accessor.byte_offset.map_or(0, |offset| offset.0), count, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let IndexComponentType(component) = valid(&sparse.indices.component_type, "component type")?;
            let count = (sparse.count.0 as usize).min(count);
            let index_layout = Layout { component, width: 1, normalized: false };
            let places = self.run(sparse.indices.buffer_view, sparse.indices.byte_offset.0, count, index_layout)?;
            let values = self.run(sparse.values.buffer_view, sparse.values.byte_offset.0, count, layout)?;
            for (place, value) in places.iter().zip(values.chunks_exact(width)) {
                let element = numbers.chunks_exact_mut(width).nth(*place as usize);
                element.ok_or_else(|| ReadError::new("a sparse index is out of range"))?.copy_from_slice(value);
            }
        }
        Ok((numbers, width))
    }

    fn run(&self, view: Index<buffer::View>, offset: u64, count: usize, layout: Layout) -> Result<Vec<f64>> {
        let size = layout.component.size();
        let element = size * layout.width;
        let stride = self.get(view)?.byte_stride.map_or(element, |stride| stride.0.clamp(element, 252));
        let needed = count.checked_sub(1).map_or(0, |last| last * stride + element);
        let bytes = self.view(view)?.get(offset as usize..).and_then(|bytes| bytes.get(..needed));
        let bytes =
            bytes.ok_or_else(|| ReadError::new(format!("an accessor runs past buffer view {}", view.value())))?;
        Ok(bytes
            .chunks(stride)
            .flat_map(|chunk| chunk[..element].chunks_exact(size))
            .map(|component| layout.number(component))
            .collect())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    component: ComponentType,
    pub width: usize,
    normalized: bool,
}

impl Layout {
    fn number(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u32::from(*byte));
        self.scaled(match self.component {
            ComponentType::F32 => f32::from_bits(bits).into(),
            ComponentType::I8 => f64::from(bits as i8),
            ComponentType::I16 => f64::from(bits as i16),
            _ => f64::from(bits),
        })
    }

    /// What a stored number stands for.
    pub fn scaled(self, number: f64) -> f64 {
        let largest = match self.component {
            ComponentType::F32 => return number,
            ComponentType::I8 => 127.0,
            ComponentType::I16 => 32767.0,
            ComponentType::U8 => 255.0,
            ComponentType::U16 => 65535.0,
            ComponentType::U32 => f64::from(u32::MAX),
        };
        if self.normalized { (number / largest).max(-1.0) } else { number }
    }
}

/// Meshoptimizer's extension of a buffer or a view, or null.
fn compression(object: &Value) -> &Value {
    let [newer, older] = extensions::MESHOPT.map(|name| extension(object, name));
    if newer.is_object() { newer } else { older }
}

fn part_of(buffers: &[Arc<[u8]>], [buffer, start, length]: [usize; 3], view: usize) -> Result<&[u8]> {
    let bytes = buffers.get(buffer).and_then(|buffer| buffer.get(start..)?.get(..length));
    bytes.ok_or_else(|| ReadError::new(format!("buffer view {view} runs past its buffer: is it cut off?")))
}

/// The `gltf` crate insists on a scene's nodes and a channel's node, which glTF does not.
fn fill_in(json: &mut Value) {
    for scene in
        json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let animations = json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
    for channels in animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
}

fn split_glb(mut reader: Reader<'_>) -> Result<(&[u8], Option<&[u8]>)> {
    let (_magic, version, _length) = (reader.u32()?, reader.u32()?, reader.u32()?);
    if version != 2 {
        return Err(ReadError::at_offset(4, format!("glTF version {version}; only 2 is read")));
    }
    let (mut json, mut binary) = (None, None);
    while reader.remaining() >= 8 && binary.is_none() {
        let (length, kind) = (reader.u32()?, reader.array()?);
        let chunk = reader.take(reader.fits(length.into(), 1, "bytes of a chunk")?)?;
        match &kind {
            b"JSON" => json = Some(chunk),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
    }
    Ok((json.ok_or_else(|| reader.error("the JSON chunk is missing"))?, binary))
}
