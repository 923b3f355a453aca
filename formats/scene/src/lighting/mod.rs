//! Baked light: lightmaps, probes and reflections, as flat arrays that go to packs and the GPU as they are.
//!
//! Nothing here refers to a mesh. A surface finds its chart by where it is, so geometry never waits for light.

mod file;
mod probes;
mod rgb9e5;
mod sampling;
mod settings;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3};
use transom_core::{Bounds, Id, Lamp, Problem, ProblemKind, Severity};

pub use self::probes::{Probe, ProbeLight, Probes, cube_light};
pub use self::rgb9e5::Rgb9e5;
pub(crate) use self::sampling::across;
pub use self::settings::{
    ADAPTATION, AMBIENT, BOUNCE, GROUND_COLOR, HORIZON_COLOR, LIGHTING, LightModel, MIN_LIGHT, SKY_COLOR, TEXEL_SIZE,
};

/// The first holds all that no game can switch.
pub const MAX_LAYERS: usize = 64;
/// Of one chart or probe, the sun aside.
pub const MAX_LAMPS_LISTED: usize = 64;
/// Of one leaf of the tree.
pub const MAX_CHARTS_LISTED: usize = 64;
/// A shadow mask has this many samples along a texel.
pub const MASK_SCALE: u32 = 4;

/// How much of a lamp a mask's sample sees. It holds the distance from the shadow's edge, from one sample's width inside
/// the shadow to as far outside, which stays straight when it is interpolated. As `baked_shadow` in `baked.wgsl`.
pub fn mask_share(sample: u8) -> f32 {
    let share = ((f32::from(sample) / 255.0 - 0.2) / 0.6).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The sides of a reflection's octahedral maps: the sharp one, the blurred one, and the share of sky in that.
pub const REFLECTION_SIDES: [u32; 3] = [64, 16, 16];
/// Stands for no mask, no reflection, or as a lamp, for the sun.
pub const NONE: u32 = u32::MAX;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Span {
    pub first: u32,
    pub count: u32,
}

impl Span {
    pub fn push<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let first = list.len();
        list.extend(items);
        Self { first: first as u32, count: (list.len() - first) as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

/// A layer and its first texel, or a lamp and the first byte of its mask.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Entry {
    pub index: u32,
    pub first: u32,
}

/// What charts and probes both say of their light.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Received {
    /// One of the constants below.
    pub state: u32,
    pub layers: Span,
    /// Those that reach it. The shader adds their direct light.
    pub lamps: Span,
    pub reflection: u32,
    /// The share of its rays that reach the sky.
    pub openness: f32,
}

impl Received {
    /// On the outside of a sealed level, where nothing is baked.
    pub const OUTSIDE: u32 = 0;
    pub const LIT: u32 = 1;
    /// In a room with no light at all.
    pub const DARK: u32 = 2;
}

/// The lightmap of a convex piece of a face, or of a tile of a mesh. It is projected along a world axis.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Chart {
    pub normal: Vec3,
    pub distance: f32,
    /// How far a mesh lies from that plane at most.
    pub thickness: f32,
    /// Its U and V are the two axes after this.
    pub axis: u32,
    pub origin: Vec2,
    pub edges: Span,
    /// In metres.
    pub texel: f32,
    /// Light is stored at their corners.
    pub cells: UVec2,
    pub light: Received,
}

/// A node of the k-d tree that finds charts. The first six are the roots, by [`facing_of`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Node {
    /// [`NONE`] for a leaf.
    pub axis: u32,
    pub split: f32,
    /// The nodes below and above the split, or a leaf's first member and their count.
    pub links: [u32; 2],
}

/// +X, -X, +Y, -Y, +Z or -Z. The axes are weighted, so that a face at 45 degrees is no tie.
pub fn facing_of(normal: Vec3) -> usize {
    let axis = (normal.abs() * Vec3::new(1.0, 1.013, 0.991)).max_position();
    axis * 2 + usize::from(normal[axis] < 0.0)
}

/// A lamp as it was when it was baked.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct BakedLamp {
    pub id: u64,
    pub position: Vec3,
    /// Its range times its direction.
    pub reach: Vec3,
    /// The cosine at which its cone ends.
    pub cone: f32,
    pub layer: u32,
}

impl BakedLamp {
    pub fn new(id: Id, lamp: &Lamp, layer: u32) -> Self {
        let reach = lamp.cone.map_or(Vec3::X, |_| lamp.direction) * lamp.range;
        Self { id: id.0, position: lamp.position, reach, cone: lamp.cone_cosines()[0], layer }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Layer {
    /// Its lamps were baked white. This is the sum of their brightnesses.
    pub brightness: f32,
    /// 1 if they start on. Reflections show them so.
    pub at_start: f32,
}

/// The surroundings of a point, projected onto a box.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Reflection {
    pub position: Vec3,
    pub bounds: Bounds,
    pub first_texel: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct DarkRoom {
    pub bounds: Bounds,
    /// Where a lamp would go.
    pub spot: Vec3,
    /// How many entities stand in it.
    pub occupants: u32,
}

/// What holds for a whole bake.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Summary {
    /// 1 if the sun is in the lists of lamps.
    pub has_sun: u32,
    /// The largest texel in metres, if the level needed far larger ones than it asks for. Else 0.
    pub coarsened_to: f32,
    /// How many charts had to leave lamps out.
    pub crowded_charts: u32,
    /// How many faces it has, if they are too many to bake. Else 0.
    pub refused_faces: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    pub summary: Summary,
    /// In id order.
    pub lamps: Vec<BakedLamp>,
    pub layers: Vec<Layer>,
    pub charts: Vec<Chart>,
    /// Empty if there are no charts.
    pub tree: Vec<Node>,
    pub members: Vec<u32>,
    /// Of charts: dot(edge, (u, v, 1)) is how far a point lies outside, with U and V in metres from the origin.
    pub edges: Vec<Vec3>,
    pub entries: Vec<Entry>,
    pub texels: Vec<Rgb9e5>,
    /// A multiple of four long.
    pub masks: Vec<u8>,
    pub probes: Probes,
    pub reflections: Vec<Reflection>,
    /// The ids of the models that have charts, in order.
    pub models: Vec<u64>,
    pub dark_rooms: Vec<DarkRoom>,
}

impl Lighting {
    /// None for a lamp that was not baked, or has moved since.
    pub fn index_of(&self, id: Id, lamp: &Lamp) -> Option<u32> {
        let index = self.lamps.binary_search_by_key(&id.0, |baked| baked.id).ok()?;
        let (baked, now) = (self.lamps[index], BakedLamp::new(id, lamp, 0));
        let is_same = baked.position.abs_diff_eq(now.position, 1e-3)
            && baked.reach.abs_diff_eq(now.reach, 1e-3 * lamp.range)
            && (baked.cone - now.cone).abs() < 1e-4;
        is_same.then_some(index as u32)
    }

    /// Of each layer, from the light that each of its lamps gives now.
    pub fn strengths(&self, light_of: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
        let mut strengths = Vec::from_iter((0..self.layers.len()).map(|layer| Vec3::splat((layer == 0).into())));
        for (index, own) in self.lamps.iter().enumerate().filter(|(_, own)| own.layer > 0) {
            strengths[own.layer as usize] += light_of(index) / self.layers[own.layer as usize].brightness;
        }
        strengths
    }

    /// Of the charts that are lit.
    pub fn texel_count(&self) -> usize {
        let lit = self.charts.iter().filter(|chart| chart.light.state != Received::OUTSIDE);
        lit.map(|chart| (chart.cells + 1).element_product() as usize).sum()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let Summary { coarsened_to, crowded_charts, refused_faces, .. } = self.summary;
        let limits = [
            (coarsened_to > 0.0).then(|| {
                format!("The level is too large for its texel size, so texels are up to {coarsened_to} m wide")
            }),
            (crowded_charts > 0).then(|| {
                format!(
                    "Over {MAX_LAMPS_LISTED} lamps reach some faces, so the faintest are left out. Shorten their ranges"
                )
            }),
            (refused_faces > 0).then(|| format!("{refused_faces} faces are too many to bake, so light is flat")),
        ];
        let warning = |kind, message| Problem::new(Severity::Warning, kind, message);
        let dark = self.dark_rooms.iter().filter(|room| room.occupants > 0).map(|room| Problem {
            spot: Some(room.spot.as_ivec3().to_array()),
            ..warning(
                ProblemKind::DarkRoom,
                "A room is black: no lamp reaches it, and its walls shut out the sky".into(),
            )
        });
        dark.chain(limits.into_iter().flatten().map(|message| warning(ProblemKind::LightLimit, message))).collect()
    }
}
