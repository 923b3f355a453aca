//! A model in Transom's axes, whatever file it came from.

mod baked;
mod clip;
mod collider;
mod far;
mod include;
mod mesh;
mod morph;
mod nodes;
mod part;
pub mod setup;
mod skeleton;
mod uvs;

use std::sync::{Arc, LazyLock, OnceLock};

pub use baked::{BakedLod, BakedModel, Subset};
pub use clip::{Channel, Clip, Interpolation, Target};
pub use collider::Collider;
pub use far::FarLods;
use glam::{Affine3A, Vec3};
pub use mesh::{Influence, Mesh, Vertex};
pub use mesh::{is_sane, unroll_strip};
pub use morph::MorphDelta;
pub use nodes::{CameraNode, LightKind, LightNode};
pub use part::Part;
pub use setup::Setup;
pub use skeleton::{Bone, Hitbox, Joint, LocalPose, Skeleton};

use crate::{Bounds, Material, ReadError, Texture};

pub const EXTENSIONS: [&str; 9] = ["dse", "glb", "gltf", "obj", "fbx", "mdl", "md2", "md3", "bsp"];
/// A file can name one mesh many times over, so its size alone does not bound this.
pub const MAX_VERTICES: usize = 30_000_000;

/// How a model reader reaches the files that its file names, by paths relative to it.
pub trait Links {
    fn file(&mut self, relative: &str) -> Result<Arc<[u8]>, ReadError>;
    /// Gives the placeholder, and reports why, if it cannot be had.
    fn texture(&mut self, relative: &str) -> Arc<Texture>;
    fn warn(&mut self, warning: ReadError);
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub parts: Vec<Part>,
    /// What takes the place of `parts` from further and further away.
    pub lods: Vec<Vec<Part>>,
    /// Alternative sets of materials, all of one length.
    pub skins: Vec<Vec<Arc<Material>>>,
    /// One for each material of a skin.
    pub material_names: Vec<String>,
    /// What it collides as, if that is not left to baking or to its triangles.
    pub shapes: Vec<Collider>,
    pub hitboxes: Vec<Hitbox>,
    pub setup: Arc<Setup>,
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    /// Each vertex's [`Influence`] says which are its own.
    pub morphs: Arc<Vec<MorphDelta>>,
    pub lights: Vec<LightNode>,
    pub cameras: Vec<CameraNode>,
    /// As the file stores them: a mesh that it shows twice counts once.
    pub stored_triangles: usize,
    /// By clip, and then for the rest pose.
    pub bounds: OnceLock<Vec<Bounds>>,
}

impl Model {
    /// The chequered box that stands in for a missing or broken model.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let bounds = Bounds { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.0, 0.5) };
            Model::from_meshes([(Mesh::cuboid(bounds).into(), Material::placeholder())]).into()
        });
        SHARED.clone()
    }

    /// A static model with a material for each mesh.
    pub fn from_meshes(meshes: impl IntoIterator<Item = (Arc<Mesh>, Arc<Material>)>) -> Self {
        let mut model = Self { skins: vec![Vec::new()], ..Self::default() };
        for (mesh, material) in meshes {
            model.stored_triangles += mesh.triangle_count();
            model.parts.push(Part::new(mesh, model.parts.len()));
            model.skins[0].push(material);
        }
        model
    }

    /// A skin that does not exist gives the first.
    pub fn material(&self, part: &Part, skin: u32) -> &Arc<Material> {
        &self.skins.get(skin as usize).unwrap_or(&self.skins[0])[part.material]
    }

    /// By its name or, failing that, the first of an activity of that name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        let exact = self.clips.iter().position(|clip| clip.name == name);
        let folded = || self.clips.iter().position(|clip| clip.name.to_lowercase() == name.to_lowercase());
        exact.or_else(folded).or_else(|| self.activity(name).next())
    }

    /// The clips of an activity.
    pub fn activity(&self, name: &str) -> impl Iterator<Item = usize> + Clone {
        (0..self.clips.len())
            .filter(move |clip| !name.is_empty() && self.clips[*clip].activity.eq_ignore_ascii_case(name))
    }

    pub fn is_skinned(&self) -> bool {
        self.parts.iter().any(|part| part.mesh.is_skinned())
    }

    /// 0 is the model itself.
    pub fn lod(&self, level: usize) -> Option<&Vec<Part>> {
        level.checked_sub(1).map_or(Some(&self.parts), |lower| self.lods.get(lower))
    }

    /// Takes on another's materials, and gives the index of the first.
    pub fn add_materials_of(&mut self, other: &Self) -> usize {
        if self.skins.is_empty() {
            self.skins.push(Vec::new());
        }
        let first = self.skins[0].len();
        for (index, skin) in self.skins.iter_mut().enumerate() {
            skin.extend(other.skins.get(index).or(other.skins.first()).into_iter().flatten().cloned());
        }
        self.material_names.extend(other.material_names.iter().cloned());
        first
    }

    /// The skinning matrices after a clip has played for `seconds`, or of the rest pose. Empty for a static model.
    pub fn pose(&self, clip: Option<usize>, seconds: f64) -> Vec<Affine3A> {
        self.skeleton.pose(clip.and_then(|clip| self.clips.get(clip)).map(|clip| (clip, clip.time_after(seconds))))
    }

    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(Part::triangle_count).sum()
    }

    /// Of each part, once for each of its instances.
    pub fn positions<'a>(&'a self, pose: &'a [Affine3A]) -> impl Iterator<Item = Vec3> + 'a {
        let copies = self.parts.iter().flat_map(|part| part.transforms().iter().map(|place| (&part.mesh, place)));
        copies.flat_map(|(mesh, place)| mesh.morphed_positions(pose, &self.morphs).map(|at| place.transform_point3(at)))
    }

    /// All parts as one list of positions and triangles.
    pub fn triangles(&self, pose: &[Affine3A]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let (mut first, mut triangles) = (0, Vec::new());
        for mesh in self.parts.iter().flat_map(|part| part.transforms().iter().map(|_| &part.mesh)) {
            triangles.extend(mesh.triangles().map(|corners| corners.map(|corner| corner + first)));
            first += mesh.vertices.len() as u32;
        }
        (self.positions(pose).collect(), triangles)
    }

    /// Holds the model throughout a clip; tight for the rest pose. Empty if there is no mesh.
    pub fn bounds(&self, clip: Option<usize>) -> Bounds {
        let all = self.bounds.get_or_init(|| {
            let joints = self.joint_bounds();
            let mut all: Vec<_> = self.clips.iter().map(|clip| self.clip_bounds(clip, &joints)).collect();
            all.push(Bounds::of(self.positions(&self.pose(None, 0.0))));
            all
        });
        all[clip.unwrap_or(usize::MAX).min(all.len() - 1)]
    }

    /// For each joint, the box of the vertices that it moves.
    fn joint_bounds(&self) -> Vec<Bounds> {
        let (mut bounds, weights) = (vec![Bounds::EMPTY; self.skeleton.joints.len()], self.morph_weight_ranges());
        for (vertex, influence) in
            self.parts.iter().flat_map(|part| part.mesh.vertices.iter().zip(&part.mesh.influences))
        {
            let mut reach = Bounds::around(vertex.position, 0.0);
            for delta in influence.deltas(&self.morphs) {
                let [one, other] = weights[delta.joint as usize].map(|weight| delta.position * weight);
                reach = Bounds { min: reach.min + one.min(other), max: reach.max + one.max(other) };
            }
            for (joint, _) in influence.used() {
                bounds[joint] = bounds[joint].union(reach);
            }
        }
        bounds
    }

    fn clip_bounds(&self, clip: &Clip, joints: &[Bounds]) -> Bounds {
        let samples = (clip.frames * 2).clamp(2, 256);
        let rigid = self.parts.iter().filter(|part| !part.mesh.is_skinned());
        let mut bounds = rigid.map(Part::bounds).fold(Bounds::EMPTY, Bounds::union);
        for sample in 0..=samples {
            let pose = self.skeleton.pose(Some((clip, clip.duration * sample as f32 / samples as f32)));
            bounds = joints.iter().zip(&pose).fold(bounds, |all, (joint, matrix)| all.union(joint.transformed(matrix)));
        }
        // Between samples a limb swings a little further.
        bounds.valid().map_or(Bounds::EMPTY, |bounds| bounds.grown(bounds.radius() * 0.03))
    }

    /// Establishes what the methods above and the renderer rely on. Every reader's result goes through it.
    pub fn checked(mut self) -> Result<Self, ReadError> {
        self.bounds = OnceLock::new();
        self.material_names.resize(self.skins.first().map_or(0, Vec::len), String::new());
        for (index, name) in self.material_names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("material {}", index + 1);
        }
        if !self.shapes.iter().flat_map(|shape| &shape.points).copied().all(mesh::is_sane) {
            return Err(ReadError::new("a collision shape has a point that is not a usable number"));
        }
        for part in self.parts.iter().chain(self.lods.iter().flatten()) {
            if self.skins.is_empty() || self.skins.iter().any(|skin| part.material >= skin.len()) {
                return Err(ReadError::new(format!("a mesh uses material {}, which does not exist", part.material)));
            }
            part.mesh.check(self.skeleton.joints.len())?;
        }
        self.check_morphs()?;
        self.clips.iter().try_for_each(|clip| clip.check(self.skeleton.bones.len()))?;
        if !self.positions(&self.pose(None, 0.0)).all(mesh::is_sane) {
            return Err(ReadError::new("the skeleton puts a vertex at a position that is not a usable number"));
        }
        Ok(self)
    }
}
