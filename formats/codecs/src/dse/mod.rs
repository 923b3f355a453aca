//! SkyXEngine's DSE models.
//!
//! The file is left-handed, with clockwise front faces and quaternions that turn the opposite way from glam's.
//! A [`Dse`] is already in Transom's axes: the reader and the writer mirror Z at the border.

mod assemble;
mod convert;
mod read;
mod write;

use glam::{Quat, Vec3};
pub use read::read;
pub use write::{WriteError, write};

use transom_core::model::{Bone, Hitbox, LocalPose, Part};

const MAGIC: &[u8; 8] = b"DSmodel\0";
const VERSION: u32 = 7;
const NAME_BYTES: usize = 32;
const POSE_BYTES: usize = 36;

mod flag {
    pub const FINISHED: u32 = 0x1;
    pub const RAW_MESH: u32 = 0x8;
    pub const STATIC: u32 = 0x100;
    pub const TANGENTS: u32 = 0x2000;
    pub const LONG_DEPENDENCIES: u32 = 0x4000;
    pub const LONG_ANIMATION_HEADERS: u32 = 0x8000;
    pub const UNIT_NORMALS: u32 = 0x10000;
}

#[derive(Clone, Debug, Default)]
pub struct Dse {
    /// Alternative sets of material names, all of one length.
    pub skins: Vec<Vec<String>>,
    /// The most detailed first. A vertex's joints are indices of `bones`.
    pub lods: Vec<Vec<Part>>,
    pub bones: Vec<Bone>,
    pub animations: Vec<Animation>,
    pub dependencies: Vec<Dependency>,
    /// The points of each convex shape that it collides as.
    pub hulls: Vec<Vec<Vec3>>,
    pub hitboxes: Vec<Hitbox>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    pub name: String,
    pub looped: bool,
    pub frames_per_second: i32,
    /// Empty for none.
    pub activity: String,
    pub weight: u32,
    /// For each frame, the pose of every bone.
    pub frames: Vec<Vec<LocalPose>>,
}

/// Another DSE file whose skeleton and animations join this one's.
#[derive(Clone, Debug, PartialEq)]
pub struct Dependency {
    /// From an asset root.
    pub path: String,
    pub with_mesh: bool,
}

pub fn mirror(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.y, -vector.z)
}

/// Conjugating and mirroring Z together come to this, in both directions.
pub fn mirror_rotation(rotation: Quat) -> Quat {
    Quat::from_xyzw(rotation.x, rotation.y, -rotation.z, rotation.w)
}

/// A turn about X or Y goes the other way in a mirror across Z.
fn mirror_angles(angles: Vec3) -> Vec3 {
    -mirror(angles)
}
