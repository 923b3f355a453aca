use transom_core::model::setup::{LodSource, Setup};
use transom_core::{Properties, Transform};
use transom_document::{Transaction, ops};
use transom_level::{Instance, Placement};

use super::*;

const LEVELS: [&str; 4] = ["p/a.level.json", "p/b.level.json", "p/deep/c.level.json", "p/other/d.level.json"];

/// Level a names only a model, in its settings. Levels b and c use every file, and d has its own of the same names.
fn project() -> Folder {
    let folder = Folder::new();
    for project in ["p", "p/other"] {
        folder.write(&format!("{project}/art/brick.png"), built_in(GREY));
        folder.write(&format!("{project}/{WALL}"), material_with("art/brick.png"));
    }
    folder.write("p/art/beside.material", material_with("brick.png"));
    folder.write("p/art/box.dse", built_in(CRATE));
    folder.write("p/art/far.dse", built_in(CRATE));
    let mut setup = Setup { materials: [("any".into(), WALL.into())].into(), ..Setup::default() };
    setup.lods = Some(vec![transom_core::model::setup::Lod::new(9.0, LodSource::Model("art/far.dse".into()))]);
    folder.write("p/art/box.dse.setup", setup.write());
    folder.write("p/fx.aur", blob_script([1, 0, 0]).replace("starter/sprites/glow.png", "\"art/brick.png\""));
    let class = r#"{"name": "sign", "properties": [{"name": "face", "type": "material", "default": "art/brick.png"}]}"#;
    folder.write("p/classes.json", classes_file(class));

    let mut yard = Yard::new();
    for material in [WALL, "ART/Brick.png", "brick", "art/beside.material"] {
        yard.brush([0.0; 3], [1.0; 3], material);
    }
    yard.push("", Kind::Model(scenes::model("art/box.dse", [3.0, 0.0, 0.0])));
    yard.add("", at("emitter", [0.0, 2.0, 0.0]).with("script", "fx.aur"));
    yard.add("", at("sign", [0.0, 3.0, 0.0]));
    let mut level = yard.level();
    folder.write(LEVELS[1], transom_level::write(&level));
    folder.write("p/all.prefab", transom_level::write(&level));
    std::sync::Arc::make_mut(&mut level.settings).asset_roots.push("..".into());
    folder.write(LEVELS[2], transom_level::write(&level));
    let mut yard = Yard::new();
    yard.brush([0.0; 3], [1.0; 3], WALL);
    yard.brush([2.0; 3], [3.0; 3], "art/brick.png");
    folder.write(LEVELS[3], transom_level::write(&yard.level()));
    folder.write(LEVELS[0], transom_level::write(&level_with(&Yard::new(), &[("player_model", "art/box.dse".into())])));
    folder
}

#[test]
fn a_rename_is_followed_in_every_file_and_undo_gives_back_every_byte() {
    let folder = project();
    let (before, others) = (files_under(folder.0.path()), files_under(&folder.path("p/other")));
    let mut document = folder.open(LEVELS[0]);
    let renames = [("art/brick.png", "stone"), (WALL, "side"), ("art/far.dse", "low"), ("art/box.dse", "chest")];
    for (from, name) in renames {
        document.transact(|tx| ops::rename_asset(tx, &from.into(), name)).unwrap();
        assert!(!document.file().is_changed_on_disk());
        for level in &LEVELS[1..] {
            let other = folder.open(level);
            assert!(lacks_nothing(&other), "{from} in {level}: {:?}", other.problems());
        }
    }
    for level in [document.level(), &folder.level(LEVELS[0])] {
        assert_eq!(level.settings.properties["player_model"], "art/chest.dse");
    }
    assert!(["p/all.prefab", "p/classes.json"].iter().all(|file| !folder.text(file).to_lowercase().contains("brick")));
    assert!(folder.text("p/art/chest.dse.setup").contains("art/side.material"));
    assert!(folder.text("p/art/beside.material").contains("\"stone.png\""));
    assert!(files_under(&folder.path("p/other")) == others);
    while document.undo().unwrap() {}
    assert!(files_under(folder.0.path()) == before && !document.file().is_changed_on_disk());
}

#[test]
fn undoing_a_rename_keeps_what_was_saved_in_another_level_since() {
    let folder = project();
    let mut document = folder.open(LEVELS[0]);
    document.transact(|tx| ops::rename_asset(tx, &WALL.into(), "side")).unwrap();
    folder.write(
        LEVELS[1],
        folder.text(LEVELS[1]).replace("\"kind\": \"model\"", "\"name\": \"Theirs\", \"kind\": \"model\""),
    );
    document.undo().unwrap();
    assert!(folder.text(LEVELS[1]).contains("Theirs") && lacks_nothing(&folder.open(LEVELS[1])));
}

#[test]
fn a_rename_that_cannot_be_followed_everywhere_changes_nothing() {
    type Obstacle = (&'static str, fn(&Folder));
    let obstacles: [Obstacle; 3] = [
        ("shard.obj", |folder| {
            folder.write("p/art/shard.obj", "mtllib s.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nusemtl m\nf 1 2 3\n");
            folder.write("p/art/s.mtl", "newmtl m\nmap_Kd brick.png\n");
        }),
        ("e.level.json", |folder| folder.write("p/e.level.json", "<<<<<<< ours\n\"art/brick.png\"")),
        ("read-only", |folder| {
            let mut permissions = std::fs::metadata(folder.path("p/fx.aur")).unwrap().permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(folder.path("p/fx.aur"), permissions).unwrap();
        }),
    ];
    for (cause, obstruct) in obstacles {
        let folder = project();
        obstruct(&folder);
        let (before, mut document) = (files_under(folder.0.path()), folder.open(LEVELS[0]));
        let refusal = document.transact(|tx| ops::rename_asset(tx, &"art/brick.png".into(), "stone")).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
        assert!(
            files_under(folder.0.path()) == before && !document.is_unsaved() && !document.file().is_changed_on_disk()
        );
    }
}

#[test]
fn a_draft_follows_the_renaming_of_its_script_and_of_its_sprite() {
    let folder = project();
    let mut document = folder.open(LEVELS[1]);
    ops::set_draft(&mut document, &"fx.aur".into(), folder.text("p/fx.aur") + "// mine");
    document.transact(|tx| ops::rename_asset(tx, &"fx.aur".into(), "smoke")).unwrap();
    document.transact(|tx| ops::rename_asset(tx, &"art/brick.png".into(), "stone")).unwrap();
    ops::save_drafts(&mut document).unwrap();
    let saved = folder.text("p/smoke.aur");
    assert!(saved.contains("art/stone.png") && saved.ends_with("// mine") && !folder.path("p/fx.aur").exists());
}

#[test]
fn a_clip_is_renamed_for_props_walkers_wires_overrides_prefabs_and_other_levels() {
    let folder = Folder::new();
    folder.write("hero.dse", built_in(FIGURE));
    let level_playing = |clip: &str| {
        let mut yard = Yard::new();
        for (model, clip) in [("hero.dse", clip), (FIGURE, "walk")] {
            yard.push("", Kind::Model(Placement { clip: clip.into(), ..scenes::model(model, [0.0; 3]) }));
            let prop = yard.add("", at("animated_prop", [0.0; 3]).with("model", model).with("clip", clip));
            let walker = at("walker", [0.0; 3]).with("model", model);
            let walker = yard.add("", if clip == "walk" { walker } else { walker.with("walk_clip", clip) });
            yard.wire(walker, "arrived", prop, "play").value = clip.into();
        }
        yard
    };
    let files = |clip: &str| {
        let (mut yard, mut instance) =
            (level_playing(clip), Instance::new(&"cast.prefab".into(), Transform::default()));
        instance.overrides.insert(Id(5), Properties::from([("clip".into(), clip.into())]));
        yard.push("", Kind::Prefab(instance));
        [("a.level.json", yard.level()), ("b.level.json", yard.level()), ("cast.prefab", level_playing(clip).level())]
    };
    files("walk").iter().for_each(|(name, level)| folder.write(name, transom_level::write(level)));
    let (before, mut document, hero) = (files_under(folder.0.path()), folder.open("a.level.json"), "hero.dse".into());
    let rename = |tx: &mut Transaction| {
        ops::change_setup(tx, &hero, |setup| {
            setup.clips.entry("walk".into()).or_default().name = Some("stroll".into())
        })?;
        ops::follow_clip_name(tx, &hero, "walk", "stroll")
    };
    document.edit("Rename clip", rename).unwrap();
    for (name, level) in files("stroll") {
        assert_eq!(folder.text(name), String::from_utf8(transom_level::write(&level)).unwrap());
    }
    assert!(*document.level() == folder.level("a.level.json") && !document.file().is_changed_on_disk());
    document.undo().unwrap();
    assert!(files_under(folder.0.path()) == before);
}
