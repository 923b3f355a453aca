//! Small worlds made in code, and pictures of them.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use transom_assets::{Assets, Memory};
use transom_codecs::dse::{self, Dse};
use transom_core::model::{Mesh, Part, Vertex};
use transom_core::{Bounds, Overlay, Texture, Transform};
use transom_geometry::Camera;
use transom_level::{Brush, Entity, Kind, Level, Object, Placement};
use transom_world::{Frame, ViewSettings, World};

use super::{GREY, SETUP, draw, write};

pub type File = (&'static str, Vec<u8>);

pub fn assets_with(files: impl IntoIterator<Item = File>) -> Assets {
    let own = Memory::from_iter(files.into_iter().map(|(path, bytes)| (path.into(), bytes)));
    Assets::new(vec![Arc::new(own), transom_starter::built_in()])
}

pub fn level_of(objects: impl IntoIterator<Item = Kind>) -> Level {
    Level::from_objects(objects.into_iter().map(|kind| Object::new("", kind)))
}

pub fn world_with(files: impl IntoIterator<Item = File>, objects: impl IntoIterator<Item = Kind>) -> World {
    let assets = assets_with(files);
    World::new(&transom_bake::bake(&level_of(objects), &SETUP.environment.schemas, &assets), &assets, &SETUP.registry)
}

pub fn model(path: &str, position: [f64; 3]) -> Placement {
    Placement::new(&path.into(), Transform::at(position.into()))
}

pub fn block(min: [f64; 3], max: [f64; 3], material: &str) -> Kind {
    Kind::Brush(Brush::cuboid(min.into(), max.into(), &material.into()))
}

pub fn floor() -> Kind {
    block([-6.0, -1.0, -6.0], [6.0, 0.0, 6.0], GREY)
}

pub fn entity(class: &str, position: [f64; 3], rotation: [f64; 3]) -> Entity {
    Entity::new(class, Transform { position: position.into(), rotation: rotation.into(), scale: DVec3::ONE })
}

pub fn sun() -> Kind {
    Kind::Entity(entity("sun", [0.0, 9.0, 0.0], [-45.0, 60.0, 0.0]))
}

/// The fields of a `.material`, without their braces.
pub fn material(fields: &str) -> Vec<u8> {
    format!(r#"{{"format": "transom-material", "format_version": 1, {fields}}}"#).into()
}

pub fn setup(fields: &str) -> Vec<u8> {
    format!(r#"{{"format": "transom-model-setup", "format_version": 1, {fields}}}"#).into()
}

/// A DSE with a mesh for each level of detail, all in one material.
pub fn still_model(material: &str, levels: impl IntoIterator<Item = Mesh>) -> Vec<u8> {
    let lods = levels.into_iter().map(|mesh| vec![Part::new(mesh, 0)]).collect();
    dse::write(&Dse { skins: vec![vec![material.into()]], lods, ..Dse::default() }).unwrap()
}

pub fn boxes(all: impl IntoIterator<Item = [[f32; 3]; 2]>) -> Mesh {
    let mut whole = Mesh::default();
    for [min, max] in all {
        let (one, first) = (Mesh::cuboid(Bounds { min: min.into(), max: max.into() }), whole.vertices.len() as u32);
        whole.indices.extend(one.indices.iter().map(|index| index + first));
        whole.vertices.extend(one.vertices);
    }
    whole
}

/// Rolling ground about the origin, of `side` squares a side.
pub fn hills(metres: f32, side: u32) -> Mesh {
    let vertex = |index: u32| {
        let at = (Vec2::new((index % (side + 1)) as f32, (index / (side + 1)) as f32) / side as f32 - 0.5) * metres;
        let normal = Vec3::new(-0.3 * (at.x * 0.3).cos(), 1.0, 0.0).normalize();
        Vertex::new(Vec3::new(at.x, (at.x * 0.3).sin(), at.y), normal, at / 4.0)
    };
    let corners = (0..side * side).map(|square| square + square / side);
    Mesh {
        vertices: (0..(side + 1).pow(2)).map(vertex).collect(),
        indices: corners.flat_map(|at| [at, at + side + 1, at + 1, at + 1, at + side + 1, at + side + 2]).collect(),
        second_uvs: Vec::new(),
        influences: Vec::new(),
        tangents: Vec::new(),
    }
}

pub fn viewing(eye: [f32; 3], target: [f32; 3]) -> ViewSettings {
    ViewSettings::new(Camera::looking_at(eye.into(), target.into()), 1.0)
}

pub fn frame(world: &World, eye: [f32; 3], target: [f32; 3]) -> Frame {
    world.frame(&viewing(eye, target))
}

pub fn picture(frame: &Frame) -> Texture {
    draw(frame, &Overlay::default()).0
}

/// The colour with which a picture shows a point of the world.
pub fn color_at(frame: &Frame, picture: &Texture, point: [f32; 3]) -> [u8; 3] {
    let clip = frame.main.to_clip_from(Vec3::ZERO).project_point3(point.into());
    let [x, y] = [(1.0 + clip.x) * picture.width as f32, (1.0 - clip.y) * picture.height as f32]
        .map(|coordinate| coordinate as u32 / 2);
    let [red, green, blue, _] = picture.texels[(y * picture.width + x) as usize];
    [red, green, blue]
}

/// How many texels differ by more than adapters do.
pub fn differences(one: &Texture, other: &Texture) -> usize {
    one.texels
        .iter()
        .zip(&other.texels)
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 12))
        .count()
}

/// Compares with `tests/data/pictures/NAME.png`, which `UPDATE_PICTURES=1` writes. Look at it before committing it.
#[track_caller]
pub fn assert_looks_like(name: &str, picture: &Texture) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tests/data/pictures/{name}.png"));
    if std::env::var_os("UPDATE_PICTURES").is_some() {
        write(&file, picture.to_png());
    }
    let different = differences(picture, &Texture::read(&std::fs::read(file).unwrap(), "png").unwrap());
    if different > picture.texels.len() / 100 {
        let actual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        write(&actual, picture.to_png());
        panic!("{different} texels differ from the reference: see {}", actual.display());
    }
}
