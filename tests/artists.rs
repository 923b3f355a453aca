//! Models and textures look as their makers meant them, from near and from afar.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use transom_codecs::links::{gltf_json, split_gltf};
use transom_core::model::{Mesh, Vertex};
use transom_core::texture::{Blocks, MapUse, Mapping, Sampler, Wrap};
use transom_core::{Material, Model, Opacity, Overlay, Texture, Transform};
use transom_level::{Kind, Placement};
use transom_world::World;

use crate::support::scenes::*;
use crate::support::*;

/// From -1 to 1, facing +Z.
fn quad(repeats: Vec2) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.push_polygon(
        [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]
            .map(|uv| Vertex::new(Vec3::new(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0), Vec3::Z, uv * repeats)),
    );
    mesh
}

fn showing(meshes: impl IntoIterator<Item = Mesh>, shown: Material, others: impl IntoIterator<Item = Kind>) -> World {
    let shown = Arc::new(shown);
    let file =
        transom_codecs::gltf::write(&Model::from_meshes(meshes.into_iter().map(|mesh| (mesh.into(), shown.clone()))));
    let files = [("a.glb", file), ("black.material", material(r#""color": [0, 0, 0], "unlit": true"#))];
    let backdrop = block([-9.0, -9.0, -2.0], [9.0, 9.0, -1.0], "black.material");
    world_with(files, [Kind::Model(model("a.glb", [0.0; 3])), backdrop].into_iter().chain(others))
}

fn unlit(texture: Texture, opacity: Opacity) -> Material {
    Material { unlit: true, opacity, ..Material::textured(texture.into()) }
}

/// Of the middle of the quad.
fn mean_light(world: &World) -> f32 {
    let light = draw_light(&frame(world, [0.0, 0.0, 2.0], [0.0; 3]), &Overlay::default());
    (60..100).flat_map(|y| (60..100).map(move |x| y * 160 + x)).map(|at| light[at][1]).sum::<f32>() / 1600.0
}

#[test]
fn a_fine_pattern_gives_the_same_light_from_afar_whatever_its_clear_texels_hold() {
    let bars = |gap: [u8; 4]| Texture::from_fn(64, 64, |x, _| if x % 4 == 0 { [255; 4] } else { gap });
    let cases = [
        ([0, 0, 0, 255], Opacity::Opaque),
        ([0; 4], Opacity::Blended),
        ([255, 255, 255, 0], Opacity::Blended),
        ([0; 4], Opacity::Cutout(0.5)),
    ];
    for ((gap, opacity), repeats) in cases.into_iter().flat_map(|case| [(case, 16.0), (case, 200.0)]) {
        let light = mean_light(&showing([quad(Vec2::splat(repeats))], unlit(bars(gap), opacity), []));
        assert!((light - 0.25).abs() < 0.03, "{light} for {gap:?}, {opacity:?}, {repeats}");
    }
}

#[test]
fn a_clamped_nearest_map_has_no_stripes_and_a_glow_map_takes_its_own_uvs() {
    let red_and_blue = Texture::from_fn(2, 1, |x, _| if x == 0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let mut clamped = unlit(red_and_blue.clone(), Opacity::Opaque);
    clamped.mappings[0].sampler = Sampler { wrap: [Wrap::Clamp; 2], is_nearest: true };
    let shown = picture(&frame(&showing([quad(Vec2::splat(3.0))], clamped, []), [0.0, 0.0, 2.0], [0.0; 3]));
    let [red, blue, black] = [[1, 0, 0], [0, 0, 1], [0, 0, 0]].map(|color| count_color(&shown, color));
    assert!(
        (blue / red == 4 || blue / red == 5) && red + blue + black > shown.texels.len() * 96 / 100,
        "{red} {blue} {black}"
    );

    let mut glowing = Material {
        color: glam::Vec4::W,
        glow: Vec3::ONE,
        glow_map: Some(red_and_blue.into()),
        metal: 1.0,
        ..Material::default()
    };
    glowing.mappings[3] = Mapping { uses_second_uvs: true, ..Mapping::default() };
    glowing.texture = Some(Texture::placeholder());
    let mesh = Mesh { second_uvs: vec![Vec2::splat(0.75); 4], ..quad(Vec2::ONE) };
    let light = draw_light(&frame(&showing([mesh], glowing, []), [0.0, 0.0, 2.0], [0.0; 3]), &Overlay::default());
    assert!([60, 100].iter().all(|x| light[80 * 160 + x][0] < 0.1 && light[80 * 160 + x][2] > 0.9));
}

#[test]
fn a_normal_map_leans_as_far_however_its_uvs_are_stretched() {
    let lit = |repeats: Vec2| {
        let leaning = Texture::from_fn(1, 1, |_, _| [200, 128, 230, 255]);
        let lamp = Kind::Entity(entity("sun", [0.0, 5.0, 5.0], [0.0, 60.0, 0.0]));
        mean_light(&showing(
            [quad(repeats)],
            Material { normal_map: Some(leaning.into()), ..Material::default() },
            [lamp],
        ))
    };
    let [even, stretched] = [Vec2::ONE, Vec2::new(1.0, 8.0)].map(lit);
    assert!((even / stretched - 1.0).abs() < 0.01, "{even} {stretched}");
}

/// A .gltf of one white quad, after a change to its JSON.
pub fn quad_file(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let white = Material { unlit: true, two_sided: true, ..Material::default() };
    let glb = transom_codecs::gltf::write(&Model::from_meshes([(quad(Vec2::ONE).into(), white.into())]));
    let (mut json, binary) = (gltf_json(&glb).unwrap(), split_gltf(&glb).unwrap().1.unwrap());
    change(&mut json);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let lengths = [20 + text.len() + binary.len(), text.len()].map(|length| (length as u32).to_le_bytes());
    [&glb[..8], &lengths.concat(), b"JSON", &text, binary].concat()
}

#[test]
fn three_thousand_nodes_of_one_mesh_are_instances_that_look_as_the_nodes_do() {
    let file = quad_file(|json| {
        let node = |at: i32| json!({ "mesh": 0, "translation": [at % 60 * 4 - 118, at / 60 * 4 - 98, 0], "scale": [1 - at % 2 * 2, 1, 1] });
        (json["nodes"], json["scenes"][0]["nodes"]) = ((0..3000).map(node).collect(), (0..3000).collect());
    });
    let instanced = assets_with([("a.glb", file.clone())]).model(&"a.glb".into());
    assert_eq!(Vec::from_iter(instanced.parts.iter().map(|part| part.mesh.vertices.len())), [4, 4]);
    let [(one, stats), (other, _)] = [file, transom_codecs::gltf::write(&instanced)].map(|file| {
        draw(
            &frame(&world_with([("a.glb", file)], [Kind::Model(model("a.glb", [0.0; 3]))]), [3.0, 9.0, 40.0], [0.0; 3]),
            &Overlay::default(),
        )
    });
    assert!(stats.draw_calls <= 20 && stats.triangles >= 6000, "{stats:?}");
    assert!(
        count_color(&one, [1; 3]) > 4000
            && one.texels.iter().zip(&other.texels).filter(|(one, other)| one != other).count() < 20
    );
}

#[test]
fn a_morph_target_is_drawn_where_its_clip_has_it() {
    let file = quad_file(|json| {
        // A normal's last two numbers are 0 and 1, which serve as both times and weights.
        let normals = json["accessors"][1]["bufferView"].clone();
        let keys =
            json!({ "bufferView": normals, "byteOffset": 4, "componentType": 5126, "count": 2, "type": "SCALAR" });
        let at = json["accessors"].as_array().unwrap().len();
        json["accessors"].as_array_mut().unwrap().push(keys);
        json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
        json["animations"] =
            json!([{ "name": "grow", "samplers": [{ "input": at, "output": at }], "channels": [channel] }]);
    });
    let mut world =
        world_with([("a.glb", file)], [Kind::Model(Placement { clip: "grow".into(), ..model("a.glb", [0.0; 3]) })]);
    let white = |world: &World| count_color(&picture(&frame(world, [0.0, 0.0, 5.0], [0.0; 3])), [1; 3]) as f32;
    let at_first = white(&world);
    world.run_for(0.5);
    assert!((white(&world) / at_first - 2.25).abs() < 0.25, "{at_first} {}", white(&world));
}

#[test]
fn a_files_own_tangents_decide_which_way_its_normal_map_leans() {
    let lit = |tangents: Vec<Vec4>| {
        let leaning = Material {
            normal_map: Some(Texture::from_fn(1, 1, |_, _| [200, 128, 230, 255]).into()),
            ..Material::default()
        };
        mean_light(&showing(
            [Mesh { tangents, ..quad(Vec2::ONE) }],
            leaning,
            [Kind::Entity(entity("sun", [0.0, 5.0, 5.0], [0.0, 60.0, 0.0]))],
        ))
    };
    let [derived, same, opposite] =
        [Vec::new(), vec![Vec4::X.with_w(1.0); 4], vec![Vec4::NEG_X.with_w(1.0); 4]].map(lit);
    assert!((derived / same - 1.0).abs() < 0.01 && opposite < same * 0.7, "{derived} {same} {opposite}");
}

#[test]
fn panes_that_cross_are_each_in_front_on_their_own_side() {
    let glass = |color: &str| {
        material(&format!(r#""color": {color}, "alpha": 0.9, "opacity": "blend", "unlit": true, "two_sided": true"#))
    };
    let files =
        [("a.glb", quad_file(|_| {})), ("red.material", glass("[1, 0, 0]")), ("blue.material", glass("[0, 0, 1]"))];
    let pane = |worn: &str, yaw: f64| {
        let transform = Transform { rotation: [0.0, yaw, 0.0].into(), ..Transform::default() };
        Kind::Model(Placement { material: Some(worn.into()), transform, ..model("a.glb", [0.0; 3]) })
    };
    let world = world_with(files, [pane("red.material", 45.0), pane("blue.material", -45.0)]);
    for side in [1.0, -1.0] {
        let light = draw_light(&frame(&world, [0.0, 0.0, 3.0 * side], [0.0; 3]), &Overlay::default());
        let [left, right] = [78, 81].map(|x| light[80 * 160 + x]);
        assert!(left[0] > 0.85 && left[2] < 0.15 && right[2] > 0.85 && right[0] < 0.15, "{left:?} {right:?}");
    }
}

#[test]
fn a_large_texture_is_block_compressed_in_a_pack_which_draws_it_as_the_level_does() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write(&folder.join("big.png"), Texture::from_fn(1024, 512, |x, _| [255, (x / 512 * 255) as u8, 0, 255]).to_png());
    write(&folder.join("big.material"), material(r#""color_map": "big.png", "unlit": true"#));
    write(
        &folder.join("a.level.json"),
        transom_level::write(&level_of([block([0.0; 3], [8.0, 8.0, 1.0], "big.material")])),
    );
    assert!(transom(folder, "export a.level.json -o a.tpack").status.success());
    let pack = transom_scene::pack::Pack::open(&folder.join("a.tpack")).unwrap();
    let map = transom_assets::Assets::of_pack(&pack).material(&"big.material".into()).texture.clone().unwrap();
    assert_eq!(Vec::from_iter(pack.blocks.0.keys().copied()), [Blocks::key(&map, MapUse::Color)]);
    let cached = || {
        std::fs::read_dir(folder.join(".home/cache"))
            .unwrap()
            .flatten()
            .filter(|file| file.path().extension().unwrap() == "blocks")
    };
    assert_eq!(cached().count(), 1);

    let render = |scene: &str| {
        assert!(
            transom(folder, &format!("render {scene} -o a.png --size 64x64 --eye 4,4,5 --target 4,4,0"))
                .status
                .success()
        );
        Texture::read(&std::fs::read(folder.join("a.png")).unwrap(), "png").unwrap()
    };
    let whole = render("a.level.json");
    assert!(count_color(&whole, [1, 0, 0]) > 1800 && count_color(&whole, [1, 1, 0]) > 1800);
    cached().for_each(|file| write(&file.path(), "damaged"));
    assert!(render("a.level.json") == whole && render("a.tpack") == whole);
}

#[test]
fn a_decal_shows_on_glass_with_the_sky_or_a_wall_behind() {
    let files = || {
        [
            ("glass.material", material(r#""color": [0, 1, 0], "alpha": 0.5, "opacity": "blend", "unlit": true"#)),
            ("paint.material", material(r#""color": [1, 0, 0], "unlit": true"#)),
        ]
    };
    for wall in [None, Some(block([-9.0, -9.0, -3.0], [9.0, 9.0, -2.0], GREY))] {
        // The pane's middle is nearer than the decal.
        let pane = block([-4.0, -2.0, -0.125], [10.0, 2.0, 0.0], "glass.material");
        let decal = Kind::Entity(entity("decal", [0.0; 3], [0.0; 3]).with("material", "paint.material"));
        let world = world_with(files(), [pane, decal].into_iter().chain(wall));
        let [red, green, _, _] = picture(&frame(&world, [3.0, 0.0, 3.0], [0.0; 3])).at(80, 80);
        assert!(red > 200 && green < 40, "{red} {green}");
    }
}

#[test]
fn a_generated_lod_keeps_the_border_between_its_materials() {
    let whole = hills(16.0, 33);
    let half = |is_left: bool| {
        let own = whole.triangles().filter(|[first, ..]| (first % 33 < 16) == is_left);
        (Arc::new(whole.subset(&Vec::from_iter(own.flatten())).unwrap()), Arc::new(Material::default()))
    };
    let file = transom_codecs::gltf::write(&Model::from_meshes([half(true), half(false)]));
    let assets = assets_with([("a.glb", file), ("a.glb.setup", setup(r#""lods": [{"from": 9, "generated": 0.1}]"#))]);
    let model = assets.model(&"a.glb".into());
    let scene = transom_bake::bake(
        &level_of([Kind::Model(scenes::model("a.glb", [0.0; 3]))]),
        &SETUP.environment.schemas,
        &assets,
    );
    let lod = &scene.models[&"a.glb".into()].lods[1];
    let places = |part: usize, indices: &[u32]| {
        let vertices = &model.parts[part].mesh.vertices;
        std::collections::BTreeSet::from_iter(
            indices.iter().map(|index| vertices[*index as usize].position.to_array().map(f32::to_bits)),
        )
    };
    let border = &places(0, &model.parts[0].mesh.indices) & &places(1, &model.parts[1].mesh.indices);
    for subset in &lod.pieces[0] {
        assert!(border.len() > 16 && border.is_subset(&places(subset.part as usize, &subset.indices)));
        assert!(subset.indices.len() < whole.indices.len() / 8);
    }
}

#[test]
fn a_lone_models_setup_finds_the_files_beside_it_under_a_folder_called_models() {
    let folder = tempfile::tempdir().unwrap();
    let own = folder.path().join("models/lava");
    write(&own.join("a.glb"), quad_file(|json| json["materials"][0]["name"] = "rock".into()));
    write(&own.join("a.glb.setup"), setup(r#""materials": {"rock": "lava.material"}"#));
    write(&own.join("lava.material"), material(r#""glow": 8"#));
    assert_eq!(String::from_utf8_lossy(&transom(&own, "convert a.glb b.glb").stderr), "");
    let written = gltf_json(&std::fs::read(own.join("b.glb")).unwrap()).unwrap();
    assert_eq!(written["materials"][0]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 8.0);
}

#[test]
fn an_occlusion_map_dims_the_ambient_light_by_its_strength() {
    let lit = |occlusion_strength: f32| {
        let occlusion_map = Some(Texture::from_fn(1, 1, |_, _| [51, 255, 255, 255]).into());
        mean_light(&showing(
            [quad(Vec2::ONE)],
            Material { occlusion_map, occlusion_strength, ..Material::default() },
            [],
        ))
    };
    let [open, half, whole] = [0.0, 0.5, 1.0].map(lit);
    assert!((half / open - 0.6).abs() < 0.02 && (whole / open - 0.2).abs() < 0.02, "{open} {half} {whole}");
}
