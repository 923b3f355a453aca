//! `.green`: the foliage of a SkyXEngine 0.x level.

use glam::Vec3;
use transom_core::bytes::Reader;
use transom_core::{AssetPath, ReadError, model};

use crate::dse::mirror;

pub struct Green {
    pub name: String,
    pub is_grass: bool,
    /// By band, from a root.
    pub models: Vec<AssetPath>,
    pub plants: Vec<Plant>,
}

pub struct Plant {
    pub root: Vec3,
    pub scale: f32,
    pub yaw: f32,
}

pub fn read_green(bytes: &[u8]) -> Result<Vec<Green>, ReadError> {
    let mut reader = Reader::new(bytes);
    if reader.take(8)? != b"sxgreens" || reader.u32()? != 1 {
        return Err(ReadError::new("not a .green file of version 1"));
    }
    let count = reader.u32()?;
    reader.list(count.into(), 56, "kinds of plant", kind)
}

fn string(reader: &mut Reader) -> Result<String, ReadError> {
    let length = reader.u32()?;
    // As the names in the same engine's DSE files are.
    Ok(encoding_rs::WINDOWS_1251.decode(reader.take(length as usize)?).0.trim_end_matches('\0').into())
}

fn kind(reader: &mut Reader) -> Result<Green, ReadError> {
    let (is_grass, name) = (reader.i32()? == 0, string(reader)?);
    let _mask_and_collision = (string(reader)?, string(reader)?);
    let models = (0..if is_grass { 1 } else { 3 }).map(|_| Ok(AssetPath::new(&format!("meshes/{}", string(reader)?))));
    let models = models.collect::<Result<_, ReadError>>()?;
    let (_bounds, count) = (reader.take(24)?, reader.u32()?);
    let plants = reader.list(count.into(), 32, "plants", |reader| {
        let (root, scale, yaw) = (mirror(reader.vec3()?), reader.f32()?, reader.f32()?);
        reader.take(12)?;
        let plant = Plant { root, scale, yaw: -yaw };
        let is_usable = model::is_sane(root) && (scale + yaw).is_finite();
        is_usable.then_some(plant).ok_or_else(|| reader.error("a plant has a number that is not usable"))
    })?;
    let (quadtree_bytes, _nodes) = (reader.u32()?, reader.u32()?);
    reader.take(quadtree_bytes as usize)?;
    Ok(Green { name, is_grass, models, plants })
}
