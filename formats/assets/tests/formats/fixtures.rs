//! Small valid files of every kind.

#[path = "artists_files.rs"]
pub mod artists_files;
#[path = "game_files.rs"]
pub mod game_files;

use std::io::Cursor;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};
use serde_json::json;
use transom_assets::{Assets, Memory};
use transom_codecs::dse::{self, Animation, Dse};
use transom_codecs::sprite;
use transom_core::model::{Bone, Influence, LocalPose, Mesh, Part, Vertex};
use transom_core::*;
use transom_level::{Brush, Entity, Kind, Level, Object, Placement, heightmap};
use transom_scene::pack::Pack;
use transom_scene::{Batch, BatchKey, Region, Scene, SceneKind, SceneObject};

pub const SCRIPT: &str = "particles 20\nmaintype source\n{\nname source\nspraytype dot\nsprayrate 10\n}\n{\nname \
                          dot\nsprite \"sprites/dot.png\"\nlifetime 1..2\nstartsize 4\n}\n";
pub const OBJ: &str =
    "mtllib quad.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/2 4/2\n";
pub const OBJ_LIBRARY: &str = "newmtl red\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 1 1 C:\\art\\Red.PNG\n";

pub fn assets<const N: usize>(files: [(&str, Vec<u8>); N]) -> Assets {
    Assets::new(vec![Arc::new(files.into_iter().map(|(path, bytes)| (path.into(), bytes)).collect::<Memory<_>>())])
}

pub fn messages(assets: &Assets, kind: AssetKind, path: &str) -> String {
    let report = assets.report(&AssetRef::new(kind, &path.into()));
    report.problems.iter().map(|problem| format!("{problem}\n")).collect()
}

pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn png(color: [u8; 4]) -> Vec<u8> {
    Texture::from_fn(2, 2, |_, _| color).to_png()
}

pub fn encoded(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 8, [200, 100, 50].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// 4 by 4 pixels. `format` is the pixel format's flags, four-character code, bit count and four masks.
pub fn dds(format: [u32; 7], data: &[u8]) -> Vec<u8> {
    [
        b"DDS ".to_vec(),
        words(&[124, 0x1007, 4, 4]),
        vec![0; 56],
        words(&[32]),
        words(&format),
        words(&[0x1000, 0, 0, 0, 0]),
        data.to_vec(),
    ]
    .concat()
}

pub fn red_dxt1() -> Vec<u8> {
    dds([4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0], &[0x00, 0xf8, 0, 0, 0, 0, 0, 0])
}

fn cube_dds() -> Vec<u8> {
    let mut cube = dds([0x40, 0, 24, 0xff0000, 0xff00, 0xff, 0], &[7; 6 * 48]);
    // The second word of capabilities: a cube map with all six faces.
    cube.splice(112..116, words(&[0xfe00]));
    cube
}

/// Version 2, with colour i being (i, 0, 7): a single image of indices 1 and 255, then a group of two.
pub fn half_life_sprite(format: u32) -> Vec<u8> {
    let image = [words(&[0, 0, 2, 1]), vec![1, 255]].concat();
    let palette: Vec<u8> = (0..=255).flat_map(|index| [index, 0, 7]).collect();
    let header = [b"IDSP".to_vec(), words(&[2, 2, format, 0, 2, 1, 2, 0, 0]), vec![0, 1], palette].concat();
    [header, words(&[0]), image.clone(), words(&[1, 2]), floats(&[0.1, 0.3]), image.clone(), image].concat()
}

/// One triangle, whose tip follows a second bone that the clip "bend" turns a quarter about Y.
pub fn arm() -> Dse {
    let vertices =
        [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, -2.0)].map(|position| Vertex::new(position, Vec3::Y, Vec2::ZERO));
    let mesh =
        Mesh { influences: [0, 0, 1].map(Influence::rigid).to_vec(), ..Mesh::new(vertices.to_vec(), vec![0, 1, 2]) };
    let pose = |translation, angle: f32| LocalPose::rigid(translation, Quat::from_rotation_y(angle.to_radians()));
    let frame = |angle| vec![pose(Vec3::ZERO, 0.0), pose(Vec3::new(0.0, 1.0, -1.0), angle)];
    let bone = |(index, name): (usize, &str)| Bone {
        name: name.into(),
        parent: index.checked_sub(1),
        rest: frame(0.0)[index],
    };
    Dse {
        skins: vec![vec!["dev_skin".into()]],
        lods: vec![vec![Part::new(mesh, 0)]],
        bones: ["плечо", "hand"].into_iter().enumerate().map(bone).collect(),
        animations: vec![Animation {
            name: "bend".into(),
            looped: true,
            activity: "ACT_BEND".into(),
            weight: 3,
            frames_per_second: 2,
            frames: vec![frame(0.0), frame(90.0)],
        }],
        dependencies: Vec::new(),
        hulls: vec![Bounds::around(Vec3::Z, 1.0).corners().to_vec()],
        hitboxes: vec![model::Hitbox {
            name: "hand".into(),
            kind: 0,
            body_part: 4,
            size: Vec3::ONE,
            center: Vec3::Z,
            angles: Vec3::new(0.1, 0.2, 0.3),
            bone: Some(1),
        }],
    }
}

/// One triangle shown by two nodes, the second mirrored; an animation lifts the first.
pub fn glb(animated: bool) -> Vec<u8> {
    let binary = floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
    let accessor = |offset, count, kind| {
        json!({
            "bufferView": 0,
            "byteOffset": offset,
            "componentType": 5126,
            "count": count,
            "type": kind,
        })
    };
    let mut json = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "mesh": 0, "translation": [-2, 0, 0], "scale": [-1, 1, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "alphaMode": "MASK" }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "my%20skin.png" }],
        "buffers": [{ "byteLength": binary.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": binary.len() }],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
    });
    if animated {
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        json["animations"] =
            json!([{ "name": "lift", "channels": [channel], "samplers": [{ "input": 1, "output": 2 }] }]);
    }
    let chunk = |kind: &[u8; 4], bytes: &[u8]| [&words(&[bytes.len() as u32]), kind.as_slice(), bytes].concat();
    let chunks = [chunk(b"JSON", json.to_string().as_bytes()), chunk(b"BIN\0", &binary)].concat();
    [b"glTF".to_vec(), words(&[2, chunks.len() as u32 + 12]), chunks].concat()
}

/// One texture of 16 by 16, `{Grate`, whose first texel has index 255 and the rest index 1.
pub fn wad(half_life: bool) -> Vec<u8> {
    let name = *b"{Grate\0junk\0\0\0\0\0";
    let palette =
        if half_life { [vec![0, 1], (0..=255).flat_map(|index| [index, 2, 3]).collect()].concat() } else { Vec::new() };
    let texture = [name.to_vec(), words(&[16, 16, 40, 296, 360, 376]), vec![255], vec![1; 339], palette].concat();
    let (size, kind) = (texture.len() as u32, if half_life { 0x43 } else { 0x44 });
    let magic = if half_life { b"WAD3" } else { b"WAD2" };
    [magic.to_vec(), words(&[1, 12 + size]), texture, words(&[12, size, size, kind]), name.to_vec()].concat()
}

pub fn pk3(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn small_level() -> Level {
    Level::from_objects([
        Object::new("Floor", Kind::Brush(Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"grey.png".into()))),
        Object::new("", Kind::Model(Placement::new(&"arm.dse".into(), Transform::at(DVec3::X)))),
        Object::new("Солнце", Kind::Entity(Entity::new("sun", Transform::default()).with("brightness", 2))),
    ])
}

pub fn small_pack() -> Pack {
    let mesh = Arc::new(Mesh::cuboid(Bounds::around(Vec3::ZERO, 1.0)));
    let kind = SceneKind::Collider(Collider { points: mesh.positions(&[]).collect(), triangles: Vec::new() });
    let key = BatchKey::new("grey.png".into(), Role::Solid);
    let mut scene = Scene::default();
    scene.objects.insert_mut(Id(1), Arc::new(SceneObject::new("Floor", kind)));
    scene.regions.insert_mut(
        transom_scene::RegionId::Cube([0; 3]),
        Arc::new(Region { batches: vec![Batch { key, mesh, ranges: vec![(Id(1), 0..36)] }] }),
    );
    Pack {
        levels: vec![("first".into(), scene)],
        files: [("grey.png".into(), png([9; 4]).into())].into(),
        ..Pack::default()
    }
}

fn landscape() -> Level {
    let mut grass = transom_level::Foliage::default();
    grass.add(grass.species().sapling(Vec2::ONE, transom_level::foliage::Footing::TERRAIN, Vec3::Y, [0.5; 2]));
    grass.set_cover(
        [1, 2].into(),
        transom_level::foliage::Cover { footing: transom_level::foliage::Footing::at(1.0), share: 9 },
    );
    Level::from_objects(
        [transom_level::Kind::Terrain(transom_level::Terrain::flat(1, 1.0)), transom_level::Kind::Foliage(grass)]
            .map(|kind| transom_level::Object::new("", kind)),
    )
}

/// Each with the name that makes `Assets` read it, or the ending of its own reader.
pub fn every_kind() -> Vec<(&'static str, Vec<u8>)> {
    const SETUP: &str = r#"{"format": "transom-model-setup", "format_version": 1,
        "lods": [{"from": 9, "generated": 0.5}], "physics": "box"}"#;
    vec![
        ("a.dse", dse::write(&arm()).unwrap()),
        ("a.glb", glb(true)),
        ("meshopt.glb", artists_files::glb_of(artists_files::with_meshopt())),
        ("draco.glb", artists_files::glb_of(artists_files::with_draco())),
        ("morphs.glb", artists_files::glb_of(artists_files::with_morphs())),
        ("a.fbx", artists_files::FBX.into()),
        ("a.webp", encoded(image::ImageFormat::WebP)),
        ("a.ktx2", artists_files::ktx2([1, 2, 3, 4])),
        ("a.obj", OBJ.into()),
        ("a.mdl", game_files::quake()),
        ("b.mdl", game_files::half_life()),
        ("a.md2", game_files::md2()),
        ("a.md3", game_files::md3()),
        ("a.bsp", game_files::bsp()),
        ("a.pcx", game_files::pcx()),
        ("a.fgd", "@include \"a.fgd\"\n@PointClass size(8 8 8) = a : \"A\" + \"b\" [ input b(void) c(flags) = [ 1 : \"D\" : 0 ] ]".into()),
        ("b.fgd", "@BaseClass model(\"a\" 1 k = 2) = b [] @PointClass base(b, a) model({{ k & 2 -> { path: k + 'b', scale: [k, 2] } }}) = a []".into()),
        ("a.def", "/*QUAKED a (0 .5 1) (-8 -8 -8) (8 8 8) OFF x ON\n{ base(\"a\"); model(\"a.mdl\"); }\n\"k\" help\n*/".into()),
        ("a.ent", r#"<c><list name="l"><item name="A" value="0"/></list><point name="a" box="0 0 0 1 1 1">A<l key="k"/><flag bit="2">B</flag></point></c>"#.into()),
        ("a.cfg", r#"{ name: "A", entities: { scale: [k, -1 << 2] }, tags: { brushface: [{ match: "material", pattern: "\**?" }] } } // end"#.into()),
        ("a.shader", "textures/a/b { qer_editorimage a.tga /* c */ surfaceparm sky { animMap 2 b.tga } }".into()),
        ("a.wal", game_files::wal()),
        ("a.pak", game_files::pak(&[("a/b.txt", b"one"), ("c.txt", b"two")])),
        ("a.pk3", pk3(&[("a/b.txt", &[7; 99]), ("c.txt", b"two")])),
        ("a.aur", SCRIPT.into()),
        ("a.spr", half_life_sprite(3)),
        ("a.wav", transom_codecs::sound::Sound::new(8000, 2, vec![7; 16]).to_wav()),
        ("b.spr", sprite::Sprite::placeholder().write()),
        ("a.png", png([1, 2, 3, 4])),
        ("a.jpg", encoded(image::ImageFormat::Jpeg)),
        ("a.tga", encoded(image::ImageFormat::Tga)),
        ("a.dds", red_dxt1()),
        ("b.dds", dds([0x40, 0, 24, 0xff0000, 0xff00, 0xff, 0], &[7; 48])),
        ("cube.sky", cube_dds()),
        ("panorama.sky", Texture::from_fn(8, 4, |x, y| [x as u8, y as u8, 0, 255]).to_png()),
        ("raw.heights", Vec::from_iter(0..18)),
        ("png.heights", heightmap::Heightmap::of(&transom_level::Terrain::flat(1, 1.0)).0.to_png()),
        ("materials/a.mtl", "[a]\r\nshader = Transparent ; glass\r\ntex.txBase = a.dds|from_srgb\r\n".into()),
        ("a.material", r#"{"format": "transom-material", "format_version": 1, "metal": 1, "opacity": "blend"}"#.into()),
        ("a.setup", SETUP.into()),
        ("mtrlgeom/a.wgsl", "fn surface(s: Surface, given: Given) -> Surface { return s; }".into()),
        ("a.json", transom_level::write(&small_level())),
        ("a.tpack", small_pack().write()),
        ("a.prefab", transom_level::write(&small_level())),
        ("a.map", include_bytes!("../../../../tests/data/dialects.map").into()),
        ("a.vmf", include_bytes!("../../../../tests/data/hammer.vmf").into()),
        ("a.wad", wad(true)),
        ("a.green", include_bytes!("../../../../tests/data/tufts.green").into()),
        ("b.json", transom_level::write(&landscape())),
        ("b.wad", wad(false)),
        ("a.lvl", "[level]\ntype = indoor ; note\n[ent_0]\norigin = 1 2 3\n".into()),
        ("classes.json", include_bytes!("../../../../runtime/examples/classes.json").into()),
        (
            "a.replay",
            r#"{"format": "transom-replay", "format_version": 1, "inputs": [{"ticks": 9, "walk": [0, 1]}]}"#.into(),
        ),
    ]
}
