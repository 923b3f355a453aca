//! Models, images and sounds come in as their makers meant them, and go out the same.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use transom_codecs::links::gltf_json;
use transom_codecs::sound::Sound;
use transom_core::model::{LightKind, LightNode};
use transom_core::texture::Wrap;
use transom_core::{AssetKind, Model, Opacity, Texture};

use crate::fixtures::artists_files::*;
use crate::fixtures::*;

fn read(gltf: &Gltf) -> (Arc<Model>, String) {
    let assets = assets([("a.gltf", gltf.bytes())]);
    (assets.model(&"a.gltf".into()), messages(&assets, AssetKind::Model, "a.gltf"))
}

#[track_caller]
fn clean(gltf: &Gltf) -> Arc<Model> {
    let (model, messages) = read(gltf);
    assert_eq!(messages, "");
    model
}

fn through_glb(model: &Model) -> (Arc<Model>, Value) {
    let bytes = transom_codecs::gltf::write(model);
    (assets([("a.glb", bytes.clone())]).model(&"a.glb".into()), gltf_json(&bytes).unwrap())
}

fn area(model: &Model) -> f32 {
    let (points, triangles) = model.triangles(&model.pose(None, 0.0));
    let corners = triangles.iter().map(|corners| corners.map(|corner| points[corner as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).map(|area| if area < 0.0 { 100.0 } else { area }).sum()
}

#[test]
fn compressed_meshes_are_the_plain_one() {
    for gltf in [with_meshopt(), with_draco()] {
        let model = clean(&gltf);
        assert_eq!((area(&model), model.bounds(None).max), (1.0, Vec3::new(1.0, 1.0, 0.0)));
        assert_eq!(area(&assets([("a.glb", glb_of(gltf))]).model(&"a.glb".into())), 1.0);
    }
}

#[test]
fn an_unknown_extension_stops_the_load_if_it_is_required_and_else_warns() {
    let mut gltf = Gltf::quad();
    gltf.push("scenes", json!({ "name": "empty" }));
    gltf.push("extensionsUsed", "KHR_materials_sheen".into());
    assert_eq!(read(&gltf).1, "warning: a.gltf: it is shown without KHR_materials_sheen\n");
    gltf.require("EXT_new");
    assert_eq!(read(&gltf).1, "error: a.gltf: it requires EXT_new, which Transom does not read\n");
}

#[test]
fn each_map_keeps_its_sampler_uvs_and_transform_through_an_export() {
    let mut gltf = Gltf::quad();
    gltf.attribute("TEXCOORD_3", "VEC2", &[0.75; 8]);
    let [mut color, mut bumps, mut glow] = [[255; 4], [128, 128, 255, 255], [9; 4]].map(|color| gltf.texture(color));
    gltf.0["textures"][0]["sampler"] =
        gltf.push("samplers", json!({ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 })).into();
    color["extensions"] = json!({ "KHR_texture_transform": { "scale": [3, 2] } });
    bumps["extensions"] = json!({ "KHR_texture_transform": { "offset": [0.5, 0] } });
    glow["texCoord"] = 3.into();
    gltf.0["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": color }, "normalTexture": bumps, "emissiveTexture": glow,
        "emissiveFactor": [1, 0.25, 0], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 8 } },
    });
    let model = clean(&gltf);
    for model in [through_glb(&model).0, model] {
        let (material, mesh) = (&model.skins[0][0], &model.parts[0].mesh);
        let at = |map: usize| mesh.uvs_in(&material.mappings[map]).nth(1).unwrap();
        assert_eq!([at(0), at(1)], [Vec2::new(3.0, 2.0), Vec2::new(1.5, 1.0)]);
        assert_eq!((mesh.vertices[1].uv, material.glow), (at(0), Vec3::new(8.0, 2.0, 0.0)));
        let sampler = material.mappings[0].sampler;
        assert_eq!((sampler.wrap, sampler.is_nearest), ([Wrap::Clamp, Wrap::Mirror], true));
    }
    assert_eq!(clean(&gltf).parts[0].mesh.second_uvs, [Vec2::splat(0.75); 4]);
    assert_eq!(through_glb(&clean(&gltf)).1["materials"][0]["emissiveTexture"]["texCoord"], 2);
}

#[test]
fn glass_glossiness_and_variants_become_materials() {
    let mut gltf = Gltf::quad();
    let glossy = |diffuse: Value, specular: Value| {
        let factors = json!({ "diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.75 });
        json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": factors } })
    };
    gltf.0["materials"] = json!([
        glossy(json!([0.96, 0, 0, 1]), json!([0.04, 0.04, 0.04])),
        glossy(json!([0, 0, 0, 1]), json!([1, 0.5, 0.25])),
        { "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } },
    ]);
    gltf.0["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "gold" }, { "name": "glass" }] } });
    let mappings = json!([{ "material": 1, "variants": [0] }, { "material": 2, "variants": [1] }]);
    gltf.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
    let model = clean(&gltf);
    let [paint, gold, glass] = [0, 1, 2].map(|skin| model.material(&model.parts[0], skin));
    assert!(
        paint.color.abs_diff_eq([0.96, 0.0, 0.0, 1.0].into(), 1e-3) && paint.metal < 1e-3 && paint.roughness == 0.25
    );
    assert!(gold.color.abs_diff_eq([1.0, 0.5, 0.25, 1.0].into(), 1e-3) && gold.metal > 0.999, "{gold:?}");
    assert!(glass.opacity == Opacity::Blended && glass.color.w < 0.25);
}

#[test]
fn instances_and_morph_weights_place_the_vertices() {
    let mut gltf = Gltf::quad();
    let (shift, places) = (gltf.vectors("VEC3", &QUAD), gltf.vectors("VEC3", &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]));
    gltf.primitive()["targets"] = json!([{ "POSITION": shift }]);
    gltf.0["meshes"][0]["weights"] = json!([1]);
    gltf.0["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    assert_eq!((clean(&gltf).bounds(None).max, area(&clean(&gltf))), (Vec3::new(10.0, 2.0, 0.0), 8.0));
}

#[test]
fn a_fifth_weight_counts_and_an_attachment_follows_its_bone_with_no_clip_of_its_own() {
    let mut gltf = Gltf::quad();
    for (set, joints, weights) in [(0, [0, 1, 2, 3], [0.21; 4]), (1, [4, 0, 0, 0], [0.16, 0.0, 0.0, 0.0])] {
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] =
            gltf.accessor(&joints.repeat(4), 5121, "VEC4", 4).into();
        gltf.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.repeat(4));
    }
    gltf.0["nodes"] = json!([{ "mesh": 0, "skin": 0 }, {}, {}, {}, {}, { "translation": [0, 0.5, 0], "children": [6] }, { "mesh": 0 }]);
    (gltf.0["skins"], gltf.0["scenes"]) =
        (json!([{ "joints": [1, 2, 3, 4, 5] }]), json!([{ "nodes": [0, 1, 2, 3, 4, 5] }]));
    let model = clean(&gltf);
    assert!(model.parts.iter().all(|part| part.mesh.is_skinned()));
    for model in [through_glb(&model).0, model] {
        assert!((model.bounds(None).min.y - 0.08).abs() < 1e-6);
    }
}

#[test]
fn a_concave_obj_face_keeps_its_notch_either_way_round() {
    let points = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    for first in 0..8 {
        let face = Vec::from_iter((0..8).map(|corner| ((first + corner) % 8 + 1).to_string())).join(" ");
        assert_eq!(area(&assets([("a.obj", format!("{points}f {face}\n").into())]).model(&"a.obj".into())), 7.0);
    }
}

#[test]
fn mtl_maps_take_options_spaces_and_quotes() {
    let ramp = Texture::from_fn(8, 1, |x, _| [x as u8 * 30, x as u8 * 30, x as u8 * 30, 255]).to_png();
    let library = "newmtl red\nmap_Kd -s 4 4 1 -clamp on wood tile.png\nmap_Ke \"wood tile.png\"\nmap_d mask.png\nbump -bm 2 ramp.png\n";
    let files = [
        ("tile.png", png([255, 0, 0, 255])),
        ("wood tile.png", png([0, 255, 0, 255])),
        ("mask.png", png([70, 70, 70, 255])),
    ];
    let [tile, wood, mask] = files;
    let assets = assets([("a.obj", OBJ.into()), ("quad.mtl", library.into()), ("ramp.png", ramp), tile, wood, mask]);
    let model = assets.model(&"a.obj".into());
    let (material, mesh) = (&model.skins[0][0], &model.parts[0].mesh);
    assert_eq!(messages(&assets, AssetKind::Model, "a.obj"), "");
    assert_eq!((material.texture.as_ref().unwrap().texels[0], material.glow), ([0, 255, 0, 70], Vec3::ONE));
    assert_eq!(mesh.vertices.iter().map(|vertex| vertex.uv.x).fold(0.0, f32::max), 4.0);
    assert_eq!(mesh.uvs_in(&material.mappings[3]).map(|uv| uv.x).fold(0.0, f32::max), 1.0);
    let [x, y, z, _] = material.normal_map.as_ref().unwrap().at(3, 0);
    assert!(x < 100 && y == 128 && z > 200 && material.normal_strength == 2.0, "it leans away from what is higher");
}

#[test]
fn an_fbx_has_its_units_axes_skin_clip_and_texture_and_ships_without_its_authors_folder() {
    let assets = assets([("a.fbx", FBX.into()), ("art/canvas.png", png([1, 2, 3, 255]))]);
    let model = assets.model(&"a.fbx".into());
    assert_eq!(messages(&assets, AssetKind::Model, "a.fbx"), "");
    assert!(model.bounds(None).max.abs_diff_eq(Vec3::new(1.0, 2.0, 0.0), 1e-5), "{:?}", model.bounds(None));
    let posed =
        Vec::from_iter(model.positions(&model.pose(model.find_clip("Lift"), 0.5)).map(|point| (point.y * 1e3).round()));
    assert_eq!(posed, [0.0, 0.0, 2500.0]);
    assert_eq!(model.material(&model.parts[0], 0).texture.as_ref().unwrap().texels[0], [1, 2, 3, 255]);

    let binary = [&b"Kaydara FBX Binary  \0S\x12\0\0\0"[..], b"/home/someone/a.ma"].concat();
    for bytes in [FBX.as_bytes(), &binary] {
        let shipped = transom_assets::packing::file_without_own_paths(&"a.fbx".into(), bytes.into(), &assets);
        assert!(
            !String::from_utf8_lossy(&shipped).contains("someone") && (bytes != binary || shipped.len() == bytes.len())
        );
    }
}

#[test]
fn webp_basis_and_two_channel_normals_are_decoded() {
    let mut gltf = Gltf::quad();
    let images =
        [("EXT_texture_webp", encoded(image::ImageFormat::WebP)), ("KHR_texture_basisu", ktx2([200, 100, 50, 255]))];
    for (extension, bytes) in images {
        gltf.0["images"] = json!([{ "uri": data_uri(&bytes) }]);
        gltf.0["textures"] = json!([{ "extensions": { extension: { "source": 0 } } }]);
        gltf.0["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
        gltf.require(extension);
        assert_eq!(clean(&gltf).skins[0][0].glow_map.as_ref().unwrap().texels[0], [200, 100, 50, 255]);
    }
    let block = [191, 191, 0, 0, 0, 0, 0, 0, 128, 128, 0, 0, 0, 0, 0, 0];
    let normals = Texture::read(&dds([4, u32::from_le_bytes(*b"ATI2"), 0, 0, 0, 0, 0], &block), "dds").unwrap();
    assert_eq!(normals.texels[0], [191, 128, 238, 255]);
}

#[test]
fn a_large_image_keeps_its_file_and_not_its_texels_and_goes_out_bare() {
    let wide = Texture::from_fn(4096, 8, |x, _| [x as u8, 0, 0, 255]);
    let kept = Texture::read_asset(&wide.to_png(), "png").unwrap();
    assert_eq!((kept.width, kept.full_size().x, kept.full().texels == wide.texels), (512, 4096, true));
    assert_eq!(kept.encoded(), (wide.to_png(), "image/png"));

    let jpeg = encoded(image::ImageFormat::Jpeg);
    let noted = [&jpeg[..2], b"\xff\xfe\0\x0f/home/someone", &jpeg[2..], b"/home/someone"].concat();
    assert_eq!(Texture::read_asset(&noted, "jpg").unwrap().encoded(), (jpeg, "image/jpeg"));
}

#[test]
fn a_wav_has_all_its_samples_whatever_its_header_claims() {
    let sound = Sound::new(8000, 1, Vec::from_iter(0..4000));
    for claimed in [0x7fff_f000, u32::MAX, 8002] {
        let mut bytes = sound.to_wav();
        bytes.splice(40..44, claimed.to_le_bytes());
        assert_eq!(Sound::read(&bytes).as_ref(), Ok(&sound));
    }
}

#[test]
fn a_clip_moves_morph_targets_from_their_rest_weights_and_an_export_keeps_them() {
    let model = clean(&with_morphs());
    for model in [through_glb(&model).0, model] {
        let top = |clip, seconds| model.positions(&model.pose(clip, seconds)).fold(Vec3::MIN, Vec3::max).truncate();
        let tops = [top(None, 0.0), top(Some(0), 0.0), top(Some(0), 0.75)].map(|top| (top * 1e3).round() / 1e3);
        assert_eq!(tops, [Vec2::splat(1.5), Vec2::ONE, Vec2::new(1.75, 4.75)]);
        assert!(model.bounds(Some(0)).max.y >= 6.0);
    }
}

#[test]
fn tangents_turn_with_their_node_and_a_mirror_flips_their_sign() {
    let mut gltf = Gltf::quad();
    gltf.attribute("TANGENT", "VEC4", &[1.0, 0.0, 0.0, 1.0].repeat(4));
    gltf.0["nodes"][0]["scale"] = json!([-2, 1, 1]);
    let model = clean(&gltf);
    for model in [through_glb(&model).0, model] {
        assert_eq!(model.parts[0].mesh.tangents, [glam::vec4(-1.0, 0.0, 0.0, -1.0); 4]);
    }
}

#[test]
fn lights_and_cameras_are_read_where_their_nodes_are() {
    let mut gltf = Gltf::quad();
    let spot =
        json!({ "type": "spot", "intensity": LightNode::LUX * 3.0, "range": 7, "spot": { "outerConeAngle": 0.5 } });
    gltf.0["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    gltf.require("KHR_lights_punctual");
    gltf.push("cameras", json!({ "type": "perspective", "perspective": { "yfov": 0.75, "znear": 0.1 } }));
    gltf.0["nodes"][0] = json!({ "mesh": 0, "translation": [0, 2, 0], "children": [1] });
    let light = json!({ "KHR_lights_punctual": { "light": 0 } });
    gltf.push("nodes", json!({ "name": "Eye", "translation": [1, 0, 0], "camera": 0, "extensions": light }));
    let Model { lights, cameras, .. } = &*clean(&gltf);
    let ([light], [camera]) = (&lights[..], &cameras[..]) else { panic!("{lights:?} {cameras:?}") };
    assert_eq!((light.kind, light.range, light.brightness.round()), (LightKind::Spot([0.0, 0.5]), Some(7.0), 3.0));
    assert_eq!(
        (camera.name.as_str(), camera.position, camera.field_of_view),
        ("Eye", Vec3::new(1.0, 2.0, 0.0), Some(0.75))
    );
}
