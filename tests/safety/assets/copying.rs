use glam::DVec3;
use transom_core::{AssetKind, AssetRef};
use transom_document::ops;
use transom_interop::LoneAsset;

use super::*;

const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
"textures": [{"source": 0}], "images": [{"uri": "maps/skin.png"}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [9, 9, 9]}],
"bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "scene.bin", "byteLength": 36}]}"#;
const IMAGES: [&str; 2] = [GREY, "starter/sprites/spark.png"];

/// A triangle of some height. Its `scene.gltf` is always the same.
fn write_scene(folder: &Folder, place: &str, height: f32, image: &str) {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0];
    folder.write(&format!("{place}/scene.gltf"), GLTF);
    folder.write(&format!("{place}/scene.bin"), corners.map(f32::to_le_bytes).concat());
    folder.write(&format!("{place}/maps/skin.png"), built_in(image));
}

/// What each file of an asset holds, in no particular order.
fn contents(document: &Document, kind: AssetKind, path: &AssetPath) -> std::collections::BTreeSet<Vec<u8>> {
    let report = document.assets().report(&AssetRef::new(kind, path));
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    report.files().map(|file| document.assets().read(file).unwrap().to_vec()).collect()
}

#[test]
fn models_whose_files_have_the_same_names_each_keep_their_own() {
    for place in ["downloads", "game/models"] {
        let folder = Folder::new();
        let mut document = folder.save_and_open("p/a.level.json", &Level::default());
        let mut copies = Vec::new();
        for (height, image) in [(1.0, IMAGES[0]), (2.0, IMAGES[0]), (2.0, IMAGES[1]), (2.0, IMAGES[0])] {
            write_scene(&folder, place, height, image);
            let lone = LoneAsset::new(&folder.path(&format!("{place}/scene.gltf")), &SETUP.environment).unwrap();
            copies.push((document.transact(|tx| ops::copy_in(tx, &lone)).unwrap(), files_under(&folder.path(place))));
        }
        for (path, originals) in &copies {
            assert!(contents(&document, AssetKind::Model, path) == originals.values().cloned().collect(), "{path}");
        }
        assert_eq!([&copies[1].0, &copies[3].0].map(AssetPath::as_str), ["models/scene_2/scene.gltf"; 2]);
        while document.undo().unwrap() {}
        assert_eq!(files_under(&folder.path("p")).len(), 1);
    }
}

#[test]
fn a_copied_script_keeps_its_own_sprite() {
    let folder = Folder::new();
    folder.write("p/sprites/dot.png", built_in(IMAGES[0]));
    folder.write("game/sprites/dot.png", built_in(IMAGES[1]));
    folder.write("game/aurora/a.aur", blob_script([1, 0, 0]).replace("starter/sprites/glow", "sprites/dot"));
    let mut document = folder.save_and_open("p/a.level.json", &Level::default());
    let lone = LoneAsset::new(&folder.path("game/aurora/a.aur"), &SETUP.environment).unwrap();
    let script = document.transact(|tx| ops::copy_in(tx, &lone)).unwrap();
    assert!(contents(&document, lone.asset.kind, &script).contains(&built_in(IMAGES[1])));
    assert!(std::fs::read(folder.path("p/sprites/dot.png")).unwrap() == built_in(IMAGES[0]));
}

#[test]
fn a_paste_into_another_project_brings_its_assets_and_classes_and_replaces_none() {
    let folder = Folder::new();
    for (project, height, image) in [("from", 1.0, IMAGES[0]), ("to", 2.0, IMAGES[1])] {
        write_scene(&folder, &format!("{project}/models/scene"), height, image);
        folder.write(&format!("{project}/art/brick.png"), built_in(image));
        folder.write(&format!("{project}/{WALL}"), material_with("art/brick.png"));
    }
    folder.write("from/art/unused.png", built_in(GREY));
    folder.write("from/classes.json", classes_file(r#"{"name": "coin"}, {"name": "unused"}"#));
    folder.write("from/fx.aur", blob_script([1, 0, 0]));
    let inner = [at("emitter", [0.0; 3]).with("script", "fx.aur"), at("coin", [0.0; 3])];
    folder.write(
        "from/a.prefab",
        transom_level::write(&Level::from_objects(inner.map(|entity| Object::new("", Kind::Entity(entity))))),
    );
    let mut yard = Yard::new();
    yard.brush([0.0; 3], [1.0; 3], WALL);
    yard.push("", Kind::Model(scenes::model("models/scene/scene.gltf", [3.0, 0.0, 0.0])));
    yard.push("", Kind::Prefab(transom_level::Instance::new(&"a.prefab".into(), Default::default())));
    let mut from = folder.save_and_open("from/a.level.json", &yard.level());
    ops::select_all(&mut from);
    let text = ops::copy_selected(&from);

    let mut to = folder.save_and_open("to/a.level.json", &Level::default());
    let before = files_under(&folder.path("to"));
    to.transact(|tx| ops::paste(tx, &text, |_| DVec3::ZERO)).unwrap();
    assert!(lacks_nothing(&to) && to.schemas().class("coin").is_some() && to.schemas().class("unused").is_none());
    let used = |document: &Document, kind| {
        document
            .indexes()
            .usage
            .used_assets()
            .keys()
            .find(|asset| asset.kind == kind && asset.path != GREY.into())
            .unwrap()
            .path
            .clone()
    };
    let [ours, theirs] =
        [&to, &from].map(|document| contents(document, AssetKind::Model, &used(document, AssetKind::Model)));
    assert!(
        ours == theirs
            && contents(&to, AssetKind::Material, &used(&to, AssetKind::Material)).contains(&built_in(IMAGES[0]))
    );
    let after = files_under(&folder.path("to"));
    assert!(before.iter().all(|(file, bytes)| after[file] == *bytes));
    assert!(!folder.path("to/art/unused.png").exists() && !folder.path("to/starter").exists());

    to.transact(|tx| ops::paste(tx, &text, |_| DVec3::X)).unwrap();
    assert!(files_under(&folder.path("to")) == after, "a second paste uses the same copies");
    while to.undo().unwrap() {}
    assert!(files_under(&folder.path("to")) == before);
}

#[test]
fn a_paste_copies_nothing_that_both_projects_have_and_changes_no_model_that_is_there() {
    let folder = Folder::new();
    for project in ["from", "to"] {
        folder.write(&format!("{project}/art/brick.png"), built_in(GREY));
        folder.write(&format!("{project}/{WALL}"), material_with("brick.png"));
    }
    write_scene(&folder, "library/set", 1.0, GREY);
    let mut yard = Yard::new();
    yard.brush([0.0; 3], [1.0; 3], WALL);
    yard.push("", Kind::Model(scenes::model("set/scene.gltf", [0.0; 3])));
    let [mut from, mut to] = [("from", yard.level()), ("to", Level::default())].map(|(project, mut level)| {
        std::sync::Arc::make_mut(&mut level.settings).asset_roots.push("../library".into());
        folder.save_and_open(&format!("{project}/a.level.json"), &level)
    });
    ops::select_all(&mut from);
    let before = files_under(folder.0.path());
    to.transact(|tx| ops::paste(tx, &ops::copy_selected(&from), |_| DVec3::ZERO)).unwrap();
    assert!(files_under(folder.0.path()) == before);

    ops::change_setup(&mut from.transaction(), &"set/scene.gltf".into(), |setup| setup.scale = Some(2.0)).unwrap();
    to.transact(|tx| ops::paste(tx, &ops::copy_selected(&from), |_| DVec3::ZERO)).unwrap();
    let scales =
        ["set/scene.gltf", "models/scene_2/scene.gltf"].map(|path| to.assets().model(&path.into()).setup.scale);
    assert!(scales == [None, Some(2.0)] && lacks_nothing(&to));
}

#[test]
fn a_paste_brings_no_file_that_is_not_an_asset() {
    let folder = Folder::new();
    folder.write("from/notes.txt", "private");
    let mut yard = Yard::new();
    yard.push("", Kind::Model(scenes::model("notes.txt", [0.0; 3])));
    let mut from = folder.save_and_open("from/a.level.json", &yard.level());
    ops::select_all(&mut from);
    let mut to = folder.save_and_open("to/a.level.json", &Level::default());
    to.transact(|tx| ops::paste(tx, &ops::copy_selected(&from), |_| DVec3::ZERO)).unwrap();
    assert_eq!(files_under(&folder.path("to")).len(), 1);
}
