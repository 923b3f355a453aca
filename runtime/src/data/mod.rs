//! A level as plain data, for an engine that draws and simulates by itself. It needs no GPU.
//!
//! ```
//! use transom_runtime::{Pack, data::Level};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/yard.tpack");
//! let level = Level::read(&Pack::open(path)?, None)?;
//! let triangles = level.instances.iter().map(|instance| level.meshes[instance.mesh].triangles.len());
//! assert!(triangles.sum::<usize>() > 0 && level.entities.iter().any(|entity| entity.name == "Door"));
//! # Ok::<(), transom_runtime::Error>(())
//! ```
//!
//! Everything is as it stands when the level starts. Indices refer to the lists of the same [`Level`].

mod reading;

use std::collections::BTreeMap;
use std::sync::Arc;

/// A property's value, as JSON has it.
pub use transom_core::Value;
use transom_scene::Visibility;

/// From a thing's own axes to the world's, column by column.
pub type Matrix = [[f32; 4]; 4];

/// One level of a pack.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Level {
    /// As [`Pack::level_names`](crate::Pack::level_names) has it.
    pub name: String,
    /// Gravity, the sky's colours and the like.
    pub settings: BTreeMap<String, Value>,
    /// All that is drawn: brushes, terrain, trees, and models in their rest pose.
    pub instances: Vec<Instance>,
    /// What instances show.
    pub meshes: Vec<Mesh>,
    /// What instances wear.
    pub materials: Vec<Material>,
    /// The maps of materials.
    pub images: Vec<Image>,
    /// None if its lighting is flat.
    pub lightmap: Option<Lightmap>,
    /// All that can be touched.
    pub colliders: Vec<Collider>,
    /// What colliders are made of.
    pub shapes: Vec<Shape>,
    /// Lamps, doors, triggers and all the rest.
    pub entities: Vec<Entity>,
    /// None if it has no walls that hide anything.
    pub pvs: Option<Pvs>,
}

/// A mesh in a material, somewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// An index.
    pub mesh: usize,
    /// An index.
    pub material: usize,
    /// It may mirror.
    pub transform: Matrix,
    /// The index of the entity that it moves with.
    pub entity: Option<usize>,
}

/// Each list has an entry for each vertex, unless it says otherwise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// As in glTF. Empty if its file has none.
    pub tangents: Vec<[f32; 4]>,
    /// From an image's top left corner.
    pub uvs: Vec<[f32; 2]>,
    /// For maps that ask for them. Empty if it has none.
    pub second_uvs: Vec<[f32; 2]>,
    /// Empty for models, which are lit by the lamps among the entities.
    pub lightmap_uvs: Vec<[f32; 2]>,
    /// Linear. They multiply the material's.
    pub colors: Vec<[u8; 4]>,
    /// Three vertices each, counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

/// Metal and roughness, as in glTF. Colours are linear, and each multiplies its map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its path, or the name that its model gives it.
    pub name: String,
    /// With alpha.
    pub color: [f32; 4],
    /// From 0 to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metal: f32,
    /// The light that it gives off.
    pub glow: [f32; 3],
    /// In sRGB.
    pub color_map: Option<Map>,
    /// In tangent space, with green pointing up the image.
    pub normal_map: Option<Map>,
    /// What its slopes are multiplied by.
    pub normal_strength: f32,
    /// Roughness in green, and metal in blue.
    pub surface_map: Option<Map>,
    /// In sRGB.
    pub glow_map: Option<Map>,
    /// Red is how much of the ambient light reaches it.
    pub occlusion_map: Option<Map>,
    /// How strongly that counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// What has less alpha than this is not drawn.
    pub cutoff: Option<f32>,
    /// It is translucent by its alpha.
    pub is_blended: bool,
    /// Its back faces are drawn too.
    pub is_two_sided: bool,
    /// It shows its colour whatever the light.
    pub is_unlit: bool,
}

/// An image, and how it lies on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// An index.
    pub image: usize,
    /// In place of a mesh's first.
    pub uses_second_uvs: bool,
    /// What U and V are multiplied by, and then what is added.
    pub transform: [[f32; 2]; 3],
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// From near by, its texels are squares.
    pub is_nearest: bool,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its edge.
    Clamp,
    /// The image, mirrored.
    Mirror,
}

/// It is decoded when asked for, so that a level's images need not all be in memory at once.
#[derive(Clone, Debug)]
pub struct Image(Arc<transom_core::Texture>);

impl Image {
    /// Its width and its height.
    pub fn size(&self) -> [u32; 2] {
        self.0.full_size().into()
    }

    /// Red, green, blue and straight alpha, top row first.
    pub fn texels(&self) -> Vec<[u8; 4]> {
        self.0.full().into_owned().texels
    }

    /// As a PNG or a JPEG, with its media type.
    pub fn encoded(&self) -> (Vec<u8>, &'static str) {
        self.0.encoded()
    }
}

/// All the light on brushes and terrain, bounced and direct. Filter it bilinearly, with no mipmaps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lightmap {
    /// Its width and its height.
    pub size: [u32; 2],
    /// Top row first. A surface's linear colour is multiplied by these.
    pub texels: Vec<[f32; 3]>,
}

/// A shape, somewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// An index.
    pub shape: usize,
    /// It may scale.
    pub transform: Matrix,
    /// What touching it does.
    pub kind: ColliderKind,
    /// The index of the entity that it belongs to.
    pub entity: Option<usize>,
}

/// How a collider takes part in physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColliderKind {
    /// It never moves.
    Static,
    /// Its entity may move it, as a door does.
    Kinematic,
    /// It falls and is pushed, as a prop is.
    Dynamic,
    /// It notices what enters it.
    Trigger,
    /// It is swum in.
    Water,
}

/// A convex hull or a triangle mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// In metres.
    pub points: Vec<[f32; 3]>,
    /// With none, it is the convex hull of the points.
    pub triangles: Vec<[u32; 3]>,
}

/// The manual's reference lists the built-in classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity {
    /// As properties and wires give it.
    pub id: String,
    /// Often empty.
    pub name: String,
    /// Such as `point_light`.
    pub class: String,
    /// It looks along its -Z.
    pub transform: Matrix,
    /// All that its class has.
    pub properties: BTreeMap<String, Value>,
    /// What it sends when it fires.
    pub wires: Vec<Wire>,
    /// It lies in a storage box, and has no instance or collider.
    pub is_stored: bool,
}

/// When its entity fires `output`, it sends `input` to `to`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wire {
    /// Of the sender.
    pub output: String,
    /// Who receives it.
    pub to: Target,
    /// Of the receiver.
    pub input: String,
    /// Empty passes on the output's own.
    pub value: String,
    /// In seconds.
    pub delay: f64,
    /// How often it may fire; 0 for no limit.
    pub limit: u32,
}

/// Whom a wire reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The entity with this id.
    Id(String),
    /// Every entity of this name, in any letter case. A `*` stands for any text.
    Name(String),
    /// The sender.
    Itself,
    /// Whoever set off the chain of events.
    Activator,
    /// The player.
    Player,
}

/// The potentially visible set: space as convex cells, and which may see which.
#[derive(Clone, Debug)]
pub struct Pvs(Arc<Visibility>);

impl Pvs {
    /// Cells are numbered from 0 up to this.
    pub fn cell_count(&self) -> usize {
        self.0.count()
    }

    /// None in a wall and outside a sealed level, from where anything may be seen.
    pub fn cell_at(&self, point: [f32; 3]) -> Option<usize> {
        self.0.cell_at(point.into())
    }

    /// Those that a box, given by its least and its greatest corner, may touch.
    pub fn cells_touching(&self, min: [f32; 3], max: [f32; 3]) -> Vec<usize> {
        let links = self.0.touched(transom_core::Bounds { min: min.into(), max: max.into() });
        std::collections::BTreeSet::from_iter(links.into_iter().filter_map(|link| link.cell())).into_iter().collect()
    }

    /// The least and the greatest corner of a cell.
    pub fn bounds(&self, cell: usize) -> Option<[[f32; 3]; 2]> {
        self.0.cells.bounds.get(cell).map(|bounds| [bounds.min.into(), bounds.max.into()])
    }

    /// False only if nothing in one can be seen from anywhere in the other.
    pub fn may_see(&self, from: usize, to: usize) -> bool {
        from.max(to) >= self.cell_count() || self.0.sees(from, to)
    }
}
