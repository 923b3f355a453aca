//! Other games' archives, palettes and shader scripts.

use std::io::Cursor;

use glam::Vec3;
use transom_assets::{Assets, path_of_frame, source_at};
use transom_codecs::archive::Archive;
use transom_core::{AssetKind, AssetRef, Role};

use crate::fixtures::game_files::*;
use crate::fixtures::{assets, messages, pk3, png};

fn texel(assets: &Assets, material: &str) -> [u8; 4] {
    assets.material(&material.into()).texture.as_ref().unwrap().texels[0]
}

#[test]
fn an_archive_is_a_root_from_which_no_path_leads_out() {
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 4] =
        [("Maps\\Start.txt", b"start"), ("../up.txt", b"up"), ("a/../../up.txt", b"up"), ("C:/drive.txt", b"drive")];
    for (name, bytes) in [("a.PAK", pak(&files)), ("a.pk3", pk3(&files))] {
        let file = folder.path().join(name);
        std::fs::write(&file, bytes).unwrap();
        let assets = Assets::new(vec![source_at(&file, None)]);
        assert_eq!(assets.list().to_vec(), ["Maps/Start.txt".into()]);
        assert_eq!(*assets.read(&"maps/start.txt".into()).unwrap(), *b"start");
        let errors = Vec::from_iter(assets.root_errors().iter().map(ToString::to_string));
        assert!(
            errors.len() == 3 && errors.iter().all(|error| error.contains(&format!("{name}, byte "))),
            "{errors:?}"
        );
    }
}

#[test]
fn a_damaged_entry_is_named_with_its_offset_and_the_rest_still_loads() {
    let mut bytes = pak(&[("bad.txt", b"1234"), ("good.txt", b"5678")]);
    bytes[20 + 60..][..4].copy_from_slice(&9999u32.to_le_bytes());
    let mut archive = Archive::open(Cursor::new(bytes)).unwrap();
    let error = archive.errors[0].clone().in_file("a.pak").to_string();
    assert_eq!(error, "a.pak, byte 20: \"bad.txt\" is left out: it lies beyond the end of the archive");
    assert_eq!(archive.read(&"good.txt".into()), Some(Ok(b"5678".into())));
}

#[test]
fn a_zip_never_gives_more_than_it_promises_nor_promises_more_than_the_limit() {
    let honest = pk3(&[("zeros.txt", &[0; 1 << 20])]);
    let directory = honest.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    let promising = |size: u32| {
        let mut bytes = honest.clone();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        Archive::open(Cursor::new(bytes)).unwrap()
    };
    assert!(promising(10).read(&"zeros.txt".into()).unwrap().is_err());
    let vast = promising(1 << 30);
    assert!(vast.paths().count() == 0 && vast.errors[0].cause.contains("256 MiB"));
}

#[test]
fn paletted_art_takes_the_colours_of_its_game() {
    let quake_2 = assets([("textures/e1/wall.wal", wal()), ("pics/colormap.pcx", pcx())]);
    assert_eq!(texel(&quake_2, "e1/wall"), [5, 6, 7, 255]);
    let alone = assets([("textures/e1/wall.wal", wal())]);
    assert!(messages(&alone, AssetKind::Material, "e1/wall").contains("needs the game's palette, pics/colormap.pcx"));

    let model = assets([("a.mdl", quake()), ("gfx/palette.lmp", [9, 8, 7].repeat(256))]).model(&"a.mdl".into());
    assert_eq!(model.skins[0][0].texture.as_ref().unwrap().texels[0], [9, 8, 7, 255]);
}

#[test]
fn a_quake_3_shader_gives_its_face_an_image_and_a_role() {
    let script = "textures/base/lamp_5k { qer_editorimage textures/base/lamp.tga { map textures/base/glow } }\n\
                  textures/base/pool { surfaceparm water { map $lightmap } { map textures/base/glow.tga } }";
    let images = [png([1, 0, 0, 255]), png([0, 2, 0, 255])];
    let [lamp, glow] = images;
    let assets = assets([
        ("scripts/base.shader", script.into()),
        ("textures/base/lamp.png", lamp),
        ("textures/base/glow.png", glow),
    ]);
    let shown = ["base/LAMP_5k", "textures/base/lamp_5k.tga", "base/pool"].map(|name| texel(&assets, name));
    assert_eq!(shown, [[1, 0, 0, 255], [1, 0, 0, 255], [0, 2, 0, 255]]);
    assert_eq!(
        ["base/pool", "base/lamp_5k"].map(|name| assets.role_of_surface(&name.into())),
        [Some(Role::Water), None]
    );
    let report = assets.report(&AssetRef::new(AssetKind::Material, &"base/pool".into()));
    assert_eq!(
        Vec::from_iter(report.files().map(|file| file.as_str())),
        ["scripts/base.shader", "textures/base/glow.png"]
    );
}

#[test]
fn a_model_is_shown_in_a_later_frame_and_a_sprite_as_a_model() {
    let assets = assets([("a.mdl", quake_with_raised_frame()), ("dot.png", png([1, 2, 3, 255]))]);
    let top = |frame| assets.model(&path_of_frame(&"a.mdl".into(), frame)).bounds(None).max.y;
    assert_eq!([0, 1, 2].map(top), [0.0, 1.0, 0.0], "a frame that it lacks is its first");
    assert_eq!(assets.model(&"dot.png".into()).bounds(None).size(), Vec3::splat(2.0 / 32.0));
}

#[test]
fn a_damaged_texture_in_a_wad_is_named_with_its_offset() {
    let mut bytes = wad_of("wall", None);
    bytes[36..40].copy_from_slice(&9999u32.to_le_bytes());
    let wad = transom_codecs::wad::read_with(&bytes, &[[0; 4]; 256]).unwrap();
    let error = wad.damage.unwrap().in_file("a.wad").to_string();
    assert!(error.starts_with("a.wad, byte 432: \"wall\" is left out"), "{error}");
}
