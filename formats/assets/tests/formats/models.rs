use glam::Vec3;
use transom_codecs::dse::{self, Dependency, Dse};
use transom_core::{AssetKind, Model, Opacity};

use crate::fixtures::*;

fn positions(model: &Model, clip: Option<usize>, seconds: f64) -> Vec<Vec3> {
    model.positions(&model.pose(clip, seconds)).map(|position| (position * 1000.0).round() / 1000.0).collect()
}

fn facing(model: &Model) -> Vec<Vec3> {
    let (positions, triangles) = model.triangles(&model.pose(None, 0.0));
    triangles
        .iter()
        .map(|corners| corners.map(|index| positions[index as usize]))
        .map(|[a, b, c]| (b - a).cross(c - a).normalize())
        .collect()
}

/// A stored vertex with the longest layout, at a left-handed position.
fn long_vertex(position: [f32; 3]) -> Vec<u8> {
    [floats(&position), floats(&[0.0, 0.0, 0.0, 0.0, -1.0]), vec![0; 44]].concat()
}

#[test]
fn a_written_dse_reads_back_and_poses() {
    let read = dse::read(&dse::write(&arm()).unwrap()).unwrap();
    assert_eq!((&read.bones, &read.skins, &read.lods[0][0].mesh), (&arm().bones, &arm().skins, &arm().lods[0][0].mesh));
    let model = assets([("arm.dse", dse::write(&arm()).unwrap())]).model(&"ARM.dse".into());
    assert_eq!(positions(&model, None, 0.0)[2], Vec3::new(0.0, 1.0, -2.0));
    assert_eq!(positions(&model, model.find_clip("BEND"), 0.5)[2], Vec3::new(-1.0, 1.0, -1.0));
    assert_eq!(
        positions(&model, Some(0), 0.75)[2],
        Vec3::new(-0.707, 1.0, -1.707),
        "the last frame blends into the first"
    );
}

#[test]
fn a_stored_dse_is_left_handed_and_its_quaternions_turn_the_other_way() {
    let bytes = dse::write(&arm()).unwrap();
    let has = |needle: Vec<u8>| bytes.windows(needle.len()).any(|window| window == needle);
    assert!(has(floats(&[0.0, 1.0, 2.0])), "Z is mirrored");
    assert!(has(words(&[0, 2, 1])), "triangles are reversed");
    let quarter = glam::Quat::from_rotation_y(90f32.to_radians());
    assert!(has(floats(&[quarter.x, quarter.y, -quarter.z, quarter.w])));
}

#[test]
fn version_6_is_read_as_static() {
    let vertices = [[0.0, 0.0, 1.0], [0.0, 1.0, 1.0], [1.0, 0.0, 1.0]].map(long_vertex).concat();
    let file = [
        b"DSmodel\0".to_vec(),
        words(&[6, 1, 1, 1, 32, 0]),
        b"old/dev_wall\0".to_vec(),
        words(&[1, 0, 3, 3]),
        vertices,
        words(&[0, 1, 2]),
    ];
    let assets = assets([("old.dse", file.concat()), ("textures/dev/dev_wall.dds", red_dxt1())]);
    let model = assets.model(&"old.dse".into());
    assert_eq!(messages(&assets, AssetKind::Model, "old.dse"), "");
    assert_eq!((positions(&model, None, 0.0)[0], facing(&model)), (Vec3::NEG_Z, vec![Vec3::Z]));
    assert!(!model.parts[0].mesh.is_skinned());
}

#[test]
fn garbage_offsets_of_empty_blocks_and_short_animation_headers_are_read() {
    let mut file = arm();
    (file.animations[0].activity, file.hitboxes, file.hulls) = Default::default();
    let mut bytes = dse::write(&file).unwrap();
    for offset in [88 + 56, 88 + 80, 88 + 88] {
        bytes[offset..offset + 8].fill(0xcd);
    }
    bytes[13] &= !0x80;
    let animation = u32::from_le_bytes(bytes[72..76].try_into().unwrap()) as usize;
    bytes.drain(animation + 49..animation + 52);
    assert_eq!(dse::read(&bytes).unwrap().animations[0].frames.len(), 2);
}

#[test]
fn an_included_animation_file_drives_bones_by_name_and_cycles_are_refused() {
    let mut motion = Dse { skins: Vec::new(), lods: Vec::new(), ..arm() };
    motion.bones[1].name = "HAND".into();
    (motion.animations[0].name, motion.animations[0].frames_per_second) = (String::new(), 0);
    let including = |path: &str| {
        dse::write(&Dse {
            animations: Vec::new(),
            dependencies: vec![Dependency { path: path.into(), with_mesh: true }],
            ..arm()
        })
    };
    let assets = assets([
        ("wave.dse", dse::write(&motion).unwrap()),
        ("body.dse", including("wave.dse").unwrap()),
        ("twice.dse", including("body.dse").unwrap()),
        ("loop.dse", including("loop.dse").unwrap()),
    ]);
    let model = assets.model(&"body.dse".into());
    assert_eq!((model.skeleton.bones.len(), model.clips[0].name.as_str()), (2, "wave"));
    assert_eq!(positions(&model, Some(0), 1.0 / 30.0)[2], Vec3::new(-1.0, 1.0, -1.0));
    assert_eq!(positions(&assets.model(&"twice.dse".into()), Some(0), 1.0 / 30.0)[5], Vec3::new(-1.0, 1.0, -1.0));
    assert!(messages(&assets, AssetKind::Model, "loop.dse").contains("circle"));
}

#[test]
fn an_included_clip_that_is_named_like_an_activity_is_a_clip_of_its_own() {
    let mut motion = Dse { skins: Vec::new(), lods: Vec::new(), ..arm() };
    motion.animations[0].name = "ACT_BEND".into();
    let body = Dse { dependencies: vec![Dependency { path: "motion.dse".into(), with_mesh: false }], ..arm() };
    let assets = assets([("motion.dse", dse::write(&motion).unwrap()), ("body.dse", dse::write(&body).unwrap())]);
    let model = assets.model(&"body.dse".into());
    assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| clip.name.as_str())), ["bend", "ACT_BEND"]);
}

#[test]
fn a_dse_material_is_found_by_its_file_then_its_texture_then_its_stem() {
    let color = |extra: [(&str, Vec<u8>); 2]| {
        let [first, second] = extra;
        let model =
            assets([("models/arm.dse", dse::write(&arm()).unwrap()), first, second]).model(&"models/arm.dse".into());
        (model.skins[0][0].texture.as_ref().unwrap().texels[0], model.skins[0][0].opacity)
    };
    let material =
        ("materials/dev/dev_skin.mtl", "[other]\r\nshader = Transparent\r\ntex.txBase = fx_glow.png|from_srgb".into());
    assert_eq!(color([material, ("textures/fx/fx_glow.png", png([1; 4]))]), ([1; 4], Opacity::Blended));
    assert_eq!(color([("Textures/Dev/DEV_SKIN.dds", red_dxt1()), ("a/dev_skin.png", png([2; 4]))]).0, [255, 0, 0, 255]);
    assert_eq!(color([("a/dev_skin.png", png([2; 4])), ("models/dev_skin.png", png([3; 4]))]).0, [3; 4]);
    assert_eq!(color([("textures/dev/dev_null.dds", red_dxt1()), ("other.png", png([4; 4]))]).0, [255, 0, 0, 255]);
}

#[test]
fn gltf_nodes_are_applied_mirrored_and_animated() {
    let assets = assets([("m/still.glb", glb(false)), ("m/moving.glb", glb(true)), ("m/my skin.png", png([5; 4]))]);
    for name in ["m/still.glb", "m/moving.glb"] {
        let model = assets.model(&name.into());
        assert_eq!(messages(&assets, AssetKind::Model, name), "");
        assert_eq!((model.stored_triangles, facing(&model)), (1, vec![Vec3::Z; 2]));
        assert_eq!((model.bounds(None).min.x, model.skins[0][0].opacity), (-3.0, Opacity::Cutout(0.5)));
    }
    let moving = assets.model(&"m/moving.glb".into());
    assert_eq!(positions(&moving, moving.find_clip("lift"), 0.25)[0], Vec3::Y);
    assert!(moving.bounds(Some(0)).max.y >= 5.0);
}

#[test]
fn an_obj_index_that_is_out_of_range_is_refused_with_its_line() {
    let with = |corner: &str| {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 {corner}\n");
        messages(&assets([("a.obj", text.into_bytes())]), AssetKind::Model, "a.obj")
    };
    assert_eq!(with("-1/-1/-1"), "");
    for corner in ["-4/1/1", "3/-10/1", "3/1/-10", "3/1/9223372036854775807"] {
        assert!(with(corner).contains("line 6: the index"), "{corner}: {}", with(corner));
    }
}

#[test]
fn obj_takes_its_library_and_finds_a_texture_named_by_another_machines_path() {
    let assets = assets([("quad.obj", OBJ.into()), ("quad.mtl", OBJ_LIBRARY.into()), ("red.png", png([6; 4]))]);
    let model = assets.model(&"quad.obj".into());
    assert_eq!((model.stored_triangles, facing(&model)), (2, vec![Vec3::Z; 2]));
    assert_eq!(
        (model.skins[0][0].texture.as_ref().unwrap().texels[0], model.skins[0][0].opacity),
        ([6; 4], Opacity::Blended)
    );
    assert_eq!(model.parts[0].mesh.vertices[0].uv, glam::Vec2::Y);
}

#[test]
fn a_missing_or_garbled_model_is_a_placeholder_and_a_named_error() {
    let assets =
        assets([("bad.dse", b"DSmodel\0\x09\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0".to_vec()), ("bare.glb", glb(false))]);
    assert!(std::sync::Arc::ptr_eq(&assets.model(&"bad.dse".into()), &Model::placeholder()));
    assert_eq!(
        messages(&assets, AssetKind::Model, "bad.dse"),
        "error: bad.dse, byte 8: DSE version 9 is unknown; 6 and 7 are read\n"
    );
    assert_eq!(
        messages(&assets, AssetKind::Model, "gone.obj"),
        "error: gone.obj: this model is in none of the asset roots\n"
    );
    assert!(
        messages(&assets, AssetKind::Model, "bare.glb")
            .starts_with("warning: my skin.png: this texture, named by bare.glb,")
    );
}
