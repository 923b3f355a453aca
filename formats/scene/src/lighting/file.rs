//! Baked light as bytes, for packs and the cache: each array is its length and then its items.

use bytemuck::Pod;
use transom_core::ReadError;
use transom_core::bytes::Reader;

use super::{
    Chart, Entry, Lighting, MASK_SCALE, MAX_CHARTS_LISTED, MAX_LAMPS_LISTED, MAX_LAYERS, NONE, Node, Probes,
    REFLECTION_SIDES, Received, Span,
};

/// A brush's side has no more, even after it is cut.
const MAX_EDGES: u32 = 1024;

fn put<T: Pod>(items: &[T]) -> Vec<u8> {
    [&(items.len() as u64).to_le_bytes(), bytemuck::cast_slice(items)].concat()
}

fn take<T: Pod>(reader: &mut Reader) -> Result<Vec<T>, ReadError> {
    let count = reader.u64()?;
    let count = reader.fits(count, size_of::<T>(), "items")?;
    Ok(bytemuck::pod_collect_to_vec(reader.take(count * size_of::<T>())?))
}

impl Lighting {
    pub fn write(&self) -> Vec<u8> {
        let arrays = [
            put(&[self.summary]),
            put(&self.lamps),
            put(&self.layers),
            put(&self.charts),
            put(&self.tree),
            put(&self.members),
            put(&self.edges),
            put(&self.entries),
            put(&self.texels),
            put(&self.masks),
            put(&self.probes.all),
            put(&self.probes.walls),
            put(self.probes.within.as_slice()),
            put(&self.reflections),
            put(&self.models),
            put(&self.dark_rooms),
        ];
        arrays.concat()
    }

    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let reader = &mut Reader::new(bytes);
        let lighting = Self {
            summary: take(reader)?.pop().unwrap_or_default(),
            lamps: take(reader)?,
            layers: take(reader)?,
            charts: take(reader)?,
            tree: take(reader)?,
            members: take(reader)?,
            edges: take(reader)?,
            entries: take(reader)?,
            texels: take(reader)?,
            masks: take(reader)?,
            probes: Probes { all: take(reader)?, walls: take(reader)?, within: take(reader)?.pop() },
            reflections: take(reader)?,
            models: take(reader)?,
            dark_rooms: take(reader)?,
        };
        if lighting.is_sound() {
            Ok(lighting)
        } else {
            Err(ReadError::new("the parts of its light do not fit together"))
        }
    }

    /// Whether every index is in range, and every loop of the shader short.
    fn is_sound(&self) -> bool {
        let fits = |first: u32, count: u64, length: usize| u64::from(first) + count <= length as u64;
        let entries = |span: Span, most: usize, is_sound: &dyn Fn(&Entry) -> bool| {
            span.count as usize <= most && self.entries.get(span.range()).is_some_and(|all| all.iter().all(is_sound))
        };
        let received = |light: &Received, texels: u64, mask_bytes: u64| {
            let layer = |layer: &Entry| {
                (layer.index as usize) < self.layers.len() && fits(layer.first, texels, self.texels.len())
            };
            let lamp = |lamp: &Entry| {
                (lamp.index == NONE || (lamp.index as usize) < self.lamps.len())
                    && (lamp.first == NONE || fits(lamp.first, mask_bytes, self.masks.len()))
            };
            entries(light.layers, MAX_LAYERS, &layer)
                && entries(light.lamps, MAX_LAMPS_LISTED + 1, &lamp)
                && (light.reflection == NONE || (light.reflection as usize) < self.reflections.len())
        };
        let chart = |Chart { axis, edges, cells, light, .. }: &Chart| {
            let corners = |scale: u32| (cells.as_u64vec2() * u64::from(scale) + 1).element_product();
            *axis < 3
                && cells.max_element() <= u16::MAX.into()
                && edges.count <= MAX_EDGES
                && self.edges.get(edges.range()).is_some()
                && received(light, corners(1), corners(MASK_SCALE))
        };
        let node = |(index, &Node { axis, links, .. }): (usize, &Node)| match axis {
            NONE => links[1] as usize <= MAX_CHARTS_LISTED && fits(links[0], links[1].into(), self.members.len()),
            _ => axis < 3 && links.iter().all(|link| (index + 1..self.tree.len()).contains(&(*link as usize))),
        };
        let reflection_texels = REFLECTION_SIDES.iter().map(|side| u64::from(side * side)).sum();
        self.layers.len() <= MAX_LAYERS
            && self.masks.len().is_multiple_of(4)
            && (self.tree.is_empty() || self.tree.len() >= 6)
            && self.lamps.iter().all(|lamp| (lamp.layer as usize) < self.layers.len())
            && self.charts.iter().all(chart)
            && self.tree.iter().enumerate().all(node)
            && self.members.iter().all(|member| (*member as usize) < self.charts.len())
            && self.reflections.iter().all(|own| fits(own.first_texel, reflection_texels, self.texels.len()))
            && self.probes.all.iter().all(|probe| {
                probe.axis < 3
                    && probe.walls.count <= MAX_EDGES
                    && self.probes.walls.get(probe.walls.range()).is_some()
                    && received(&probe.light, 6, 0)
            })
    }
}
