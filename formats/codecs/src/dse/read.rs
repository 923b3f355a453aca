use glam::{Vec2, Vec3};
use transom_core::bytes::Reader;
use transom_core::model::{Bone, Hitbox, Influence, LocalPose, Mesh, Part, Vertex, unroll_strip};
use transom_core::{Bounds, ReadError};

use super::{
    Animation, Dependency, Dse, MAGIC, NAME_BYTES, POSE_BYTES, VERSION, flag, mirror, mirror_angles, mirror_rotation,
};

type Result<T> = std::result::Result<T, ReadError>;

/// A counted block. The offset of an empty one may be garbage, and is never followed.
#[derive(Clone, Copy, Default)]
struct Block {
    count: u64,
    offset: u64,
}

impl Block {
    fn padded(reader: &mut Reader) -> Result<Self> {
        let count = reader.u32()?;
        reader.take(4)?;
        Self::at(count.into(), reader)
    }

    fn at(count: u64, reader: &mut Reader) -> Result<Self> {
        let offset = reader.u64()?;
        Ok(Self { count: if offset == 0 { 0 } else { count }, offset })
    }

    fn list<T>(
        self,
        file: &Reader,
        size: usize,
        what: &str,
        read: impl FnMut(&mut Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        file.seek(self.offset, what)?.list(self.count, size, what, read)
    }

    /// For blocks that nothing uses yet: a file cut off inside one is still a damaged file.
    fn skip(self, file: &Reader, size: usize, what: &str) -> Result<()> {
        self.list(file, size, what, |reader| reader.take(size).map(drop)).map(drop)
    }
}

#[derive(Default)]
struct SecondHeader {
    controllers: Block,
    dependencies: Block,
    bones: Block,
    activities: Block,
    physics: u64,
    strips: bool,
    hitboxes: Block,
}

#[derive(Clone, Copy)]
struct Layout {
    skinned: bool,
    tangents: bool,
    strips: bool,
}

pub fn read(bytes: &[u8]) -> Result<Dse> {
    let mut file = Reader::new(bytes);
    if file.array().ok() != Some(*MAGIC) {
        return Err(ReadError::at_offset(0, "not a DSE model: it does not start with DSmodel"));
    }
    let (version, flags) = (file.u32()?, file.u32()?);
    let (skin_count, material_count) = (file.u32()?, file.u32()?);
    if version == 6 {
        return read_version_6(Block::at(material_count.into(), &mut file)?, &file, flags);
    }
    if version != VERSION {
        return Err(ReadError::at_offset(8, format!("DSE version {version} is unknown; 6 and 7 are read")));
    }
    let materials = Block::at(u64::from(skin_count) * u64::from(material_count), &mut file)?;
    let lods = Block::padded(&mut file)?;
    let _duplicate_bones = Block::padded(&mut file)?;
    let animations = Block::padded(&mut file)?;
    let second = match file.u64()? {
        0 => SecondHeader::default(),
        offset => read_second_header(file.seek(offset, "second header")?)?,
    };

    let is_static = flags & flag::STATIC != 0;
    let layout =
        Layout { skinned: !is_static, tangents: flags & flag::TANGENTS != 0, strips: is_static && second.strips };
    let names = materials.list(&file, NAME_BYTES, "materials", |reader| name(reader, NAME_BYTES))?;
    let bones = second.bones.list(&file, POSE_BYTES + NAME_BYTES, "bones", read_bone)?;
    let activities = second.activities.list(&file, NAME_BYTES, "activities", |reader| name(reader, NAME_BYTES))?;
    let dse = Dse {
        skins: names.chunks(material_count.max(1) as usize).map(<[String]>::to_vec).collect(),
        lods: lods.list(&file, 4, "levels of detail", |reader| read_lod(reader, layout))?,
        animations: animations
            .list(&file, 49, "animations", |reader| read_animation(reader, flags, bones.len(), &activities))?,
        hitboxes: second.hitboxes.list(&file, 112, "hitboxes", read_hitbox)?,
        hulls: if second.physics == 0 {
            Vec::new()
        } else {
            read_physics(file.seek(second.physics, "physics")?, bytes.len())?
        },
        dependencies: if is_static { Vec::new() } else { read_dependencies(second.dependencies, &file, flags)? },
        bones,
    };
    second.controllers.skip(&file, 340, "controllers")?;

    Ok(dse)
}

fn read_second_header(mut reader: Reader) -> Result<SecondHeader> {
    Ok(SecondHeader {
        controllers: Block::padded(&mut reader)?,
        dependencies: Block::padded(&mut reader)?,
        bones: Block::padded(&mut reader)?,
        activities: Block::padded(&mut reader)?,
        physics: reader.u64()?,
        strips: reader.u32()? == 1,
        hitboxes: Block::at(reader.u32()?.into(), &mut reader)?,
    })
}

/// Static geometry only: zero-terminated material names, then one level of detail in the longest vertex layout.
fn read_version_6(materials: Block, file: &Reader, flags: u32) -> Result<Dse> {
    let mut reader = file.seek(materials.offset, "materials")?;
    let names = reader.list(materials.count, 1, "materials", |reader| {
        let bytes =
            std::iter::from_fn(|| Some(reader.u8()).filter(|byte| *byte != Ok(0))).collect::<Result<Vec<u8>>>()?;
        Ok(decode_name(&bytes))
    })?;
    let mut lods = Vec::new();
    if flags & (flag::FINISHED | flag::RAW_MESH) != 0 {
        let mut parts = read_lod(&mut reader, Layout { skinned: true, tangents: true, strips: false })?;
        for part in &mut parts {
            std::sync::Arc::make_mut(&mut part.mesh).influences.clear();
        }
        lods.push(parts);
    }
    Ok(Dse { skins: vec![names], lods, ..Dse::default() })
}

fn decode_name(field: &[u8]) -> String {
    let text = field.split(|byte| *byte == 0).next().unwrap_or(field);
    encoding_rs::WINDOWS_1251.decode_without_bom_handling(text).0.into_owned()
}

fn name(reader: &mut Reader, bytes: usize) -> Result<String> {
    reader.take(bytes).map(decode_name)
}

fn read_lod(reader: &mut Reader, layout: Layout) -> Result<Vec<Part>> {
    let count = reader.u32()?;
    reader.list(count.into(), 12, "subsets", |reader| read_subset(reader, layout))
}

fn read_subset(reader: &mut Reader, layout: Layout) -> Result<Part> {
    let start = *reader;
    let (material, vertex_count, index_count) = (reader.u32()?, reader.u32()?, reader.u32()?);
    let size = 32 + usize::from(layout.tangents) * 24 + usize::from(layout.skinned) * 20;
    let mut influences = Vec::new();
    let vertices = reader.list(vertex_count.into(), size, "vertices", |reader| {
        let (position, uv, normal) = (mirror(reader.vec3()?), reader.vec2()?, mirror(reader.vec3()?));
        reader.take(usize::from(layout.tangents) * 24)?;
        if layout.skinned {
            influences
                .push(Influence::new(reader.array::<4>()?.map(u16::from).into_iter().zip(reader.quat()?.to_array())));
        }
        Ok(Vertex::new(position, normal.normalize_or(Vec3::Y), if uv.is_finite() { uv } else { Vec2::ZERO }))
    })?;
    let indices = reader.list(index_count.into(), 4, "indices", Reader::u32)?;
    let mut mesh =
        Mesh { influences, ..Mesh::new(vertices, if layout.strips { unroll_strip(&indices) } else { indices }) };
    mesh.check_indices().map_err(|error| start.error(error.cause))?;
    mesh.flip_winding();
    Ok(Part::new(mesh, material as usize))
}

/// Gives the parent's index too.
fn read_pose(reader: &mut Reader) -> Result<(i32, LocalPose)> {
    let (_own_index, parent) = (reader.i32()?, reader.i32()?);
    let (rotation, translation) = (mirror_rotation(reader.quat()?), mirror(reader.vec3()?));
    match glam::Vec4::from(rotation).try_normalize() {
        Some(unit) if translation.is_finite() => {
            Ok((parent, LocalPose::rigid(translation, glam::Quat::from_vec4(unit))))
        }
        _ => Err(reader.error("a bone's rotation or position is not a usable number")),
    }
}

fn read_bone(reader: &mut Reader) -> Result<Bone> {
    let (parent, rest) = read_pose(reader)?;
    if parent < -1 {
        return Err(reader.error(format!("a bone has the parent {parent}")));
    }
    Ok(Bone { name: name(reader, NAME_BYTES)?, parent: usize::try_from(parent).ok(), rest })
}

fn read_animation(reader: &mut Reader, flags: u32, bones: usize, activities: &[String]) -> Result<Animation> {
    let name = name(reader, NAME_BYTES)?;
    let looped = reader.array::<4>()?[0] != 0;
    let (frames_per_second, activity, frame_count) = (reader.i32()?, reader.u32()?, reader.u32()?);
    let weight = if flags & flag::LONG_ANIMATION_HEADERS != 0 { reader.u32()? } else { reader.u8()?.into() };
    let activity = activities.get((activity as usize).wrapping_sub(1)).cloned().unwrap_or_default();
    // Without bones there is nothing to animate, and nothing would bound the count.
    let frame_count = if bones == 0 { 0 } else { frame_count };
    let frames = reader.list(frame_count.into(), bones * POSE_BYTES, "animation frames", |reader| {
        (0..bones).map(|_| Ok(read_pose(reader)?.1)).collect()
    })?;
    Ok(Animation { name, looped, frames_per_second, activity, weight, frames })
}

fn read_dependencies(block: Block, file: &Reader, flags: u32) -> Result<Vec<Dependency>> {
    const IMPORTS_MESH: u32 = 1;
    const HIDDEN: u32 = 2;
    if flags & flag::LONG_DEPENDENCIES == 0 {
        let read = |reader: &mut Reader| Ok(Dependency { path: name(reader, NAME_BYTES)?, with_mesh: true });
        return block.list(file, NAME_BYTES, "included files", read);
    }
    block.list(file, 220, "included files", |reader| {
        let (_junk, imports, part_flags) = (reader.u32()?, reader.u32()?, reader.u32()?);
        let _attachment_and_names = reader.take(80)?;
        Ok(Dependency { path: name(reader, 128)?, with_mesh: imports & IMPORTS_MESH != 0 && part_flags & HIDDEN == 0 })
    })
}

/// Boxes and spheres become hulls. The engine passes over cylinders and capsules, and so does this.
fn read_physics(mut reader: Reader, mut budget: usize) -> Result<Vec<Vec<Vec3>>> {
    let _mass = reader.f32()?;
    let shapes = Block::at(reader.u32()?.into(), &mut reader)?;
    let read_shape = |reader: &mut Reader| {
        let (kind, size, position, rotation) =
            (reader.u32()?, reader.vec3()?, mirror(reader.vec3()?), mirror_rotation(reader.quat()?));
        let (_names, offset) = (reader.take(68)?, reader.u64()?);
        let lattice = (0..27).map(|at| Vec3::new((at % 3) as f32, (at / 3 % 3) as f32, (at / 9) as f32) - 1.0);
        let points: Vec<Vec3> = match kind {
            0 => Bounds { min: -size, max: size }.corners().to_vec(),
            3 => lattice.filter_map(Vec3::try_normalize).map(|direction| direction * size.x).collect(),
            4 if offset != 0 => {
                let mut hull = reader.seek(offset, "collision hull")?;
                let count = hull.u32()?;
                // Shapes may share their points, so the file's size is what bounds them all.
                budget = budget
                    .checked_sub(count as usize)
                    .ok_or_else(|| hull.error("the hulls are larger than the file: is it cut off?"))?;
                hull.list(count.into(), 12, "hull points", |reader| reader.vec3().map(mirror))?
            }
            _ => Vec::new(),
        };
        let rotation = glam::Quat::from_vec4(glam::Vec4::from(rotation).normalize_or(glam::Vec4::W));
        Ok(points.into_iter().map(|point| position + rotation * point).collect::<Vec<_>>())
    };
    let mut hulls = shapes.list(&reader, 120, "collision shapes", read_shape)?;
    hulls.retain(|points| !points.is_empty());
    Ok(hulls)
}

fn read_hitbox(reader: &mut Reader) -> Result<Hitbox> {
    let (kind, body_part, size) = (reader.u32()?, reader.u32()?, reader.vec3()?);
    let (center, angles, _bone_name) =
        (mirror(reader.vec3()?), mirror_angles(reader.vec3()?), reader.take(NAME_BYTES)?);
    let bone = usize::try_from(reader.i32()?).ok();
    Ok(Hitbox { kind, body_part, size, center, angles, bone, name: name(reader, NAME_BYTES)? })
}
