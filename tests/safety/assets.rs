//! Edits to assets, and work that must survive quitting.

mod copying;
mod leaving;
mod prefabs;
mod renaming;
mod watching;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use transom_core::{AssetPath, Id};
use transom_document::{Document, ops, query, storage};
use transom_level::{Kind, Level, Object};

use crate::support::yard::*;
use crate::support::*;

const WALL: &str = "art/wall.material";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        write(&self.path(name), contents);
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn level(&self, name: &str) -> Level {
        transom_level::read(self.text(name).as_bytes()).unwrap()
    }

    fn open(&self, name: &str) -> Document {
        storage::open(&self.path(name), &SETUP.environment).unwrap()
    }

    fn save_and_open(&self, name: &str, level: &Level) -> Document {
        self.write(name, transom_level::write(level));
        self.open(name)
    }
}

/// With what each holds.
fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = |path: PathBuf| match path.is_dir() {
        true => files_under(&path),
        false => BTreeMap::from([(path.clone(), std::fs::read(path).unwrap())]),
    };
    paths.flat_map(files).collect()
}

/// Laid out as Transom would not.
fn material_with(image: &str) -> String {
    format!(r#"{{"format":"transom-material","format_version":1,"color_map":"{image}"}}"#)
}

fn classes_file(classes: &str) -> String {
    format!(r#"{{"format": "transom-classes", "format_version": 1, "classes": [{classes}]}}"#)
}

fn set_roughness(document: &mut Document, roughness: f64) {
    let change =
        |properties: &mut transom_core::Properties| drop(properties.insert("roughness".into(), roughness.into()));
    ops::change_material(&mut document.transaction(), &WALL.into(), change).unwrap();
}

fn lacks_nothing(document: &Document) -> bool {
    document.problems().iter().all(|problem| problem.file.is_none())
}

#[test]
fn a_material_that_changes_on_disk_during_an_edit_survives_undo_redo_and_cancelling() {
    let endings: [fn(&mut Document); 3] = [
        |document| document.cancel(),
        |document| {
            assert!(document.undo().unwrap_err().to_string().contains("wall.material") && document.redo().unwrap())
        },
        |document| {
            set_roughness(document, 0.3);
            assert!(document.undo().unwrap_err().to_string().contains("wall.material"));
        },
    ];
    for end in endings {
        let folder = Folder::new();
        folder.write(WALL, material_with(GREY));
        let mut document = folder.save_and_open("a.level.json", &Level::default());
        document.begin("Drag");
        set_roughness(&mut document, 0.2);
        folder.write(WALL, material_with("theirs.png"));
        end(&mut document);
        assert_eq!(folder.text(WALL), material_with("theirs.png"));
    }
}

#[test]
fn a_form_edit_of_a_script_that_has_changed_unseen_becomes_a_draft_in_conflict() {
    let (folder, script, shown) = (Folder::new(), AssetPath::new("a.aur"), blob_script([1, 0, 0]));
    folder.write("a.aur", blob_script([0, 1, 0]));
    let mut document = folder.save_and_open("a.level.json", &Level::default());
    ops::change_script(&mut document.transaction(), &script, &shown, blob_script([0, 0, 1])).unwrap();
    assert!(query::has_draft_conflict(&document, &script) && ops::save_drafts(&mut document).is_err());
    assert_eq!(folder.text("a.aur"), blob_script([0, 1, 0]));
}

#[test]
fn added_classes_join_those_of_the_project() {
    let folder = Folder::new();
    let own = classes_file(r#"{"name": "coin"}, {"name": "key", "label": "Old"}"#);
    folder.write("p/classes.json", &own);
    folder.write("more.json", classes_file(r#"{"name": "key", "label": "New"}, {"name": "chest"}"#));
    let mut document = folder.save_and_open("p/a.level.json", &Level::default());
    assert_eq!(document.transact(|tx| ops::add_classes(tx, &folder.path("more.json"))), Ok([1, 1]));
    let classes = document.assets().classes();
    let added = classes.iter().filter(|class| !class.is_of_kit);
    assert_eq!(Vec::from_iter(added.map(|class| &*class.label)), ["Coin", "New", "Chest"]);
    document.undo().unwrap();
    assert_eq!(folder.text("p/classes.json"), own);

    folder.write("p/classes.json", "<<<<<<< ours");
    assert!(
        document
            .transact(|tx| ops::add_classes(tx, &folder.path("more.json")))
            .unwrap_err()
            .to_string()
            .contains("classes.json")
    );
    assert_eq!(folder.text("p/classes.json"), "<<<<<<< ours");
}

#[test]
fn a_write_clears_what_a_killed_one_left_and_nothing_else() {
    let folder = Folder::new();
    let kept = [".a.level.json.backup", ".a.level.json.Copy02", ".a.level.json.250131", ".b.level.json.x7KqP2"];
    for name in kept.into_iter().chain([".a.level.json.x7KqP2", ".a.level.json.In9Use"]) {
        std::fs::write(folder.path(name), "half").unwrap();
    }
    let in_use = std::fs::File::open(folder.path(".a.level.json.In9Use")).unwrap();
    in_use.lock().unwrap();
    folder.write("a.level.json", "whole");
    assert!(!folder.path(".a.level.json.x7KqP2").exists());
    assert_eq!(files_under(folder.0.path()).len(), kept.len() + 2);
}

#[test]
fn the_model_cache_drops_what_was_used_longest_ago() {
    let folder = Folder::new();
    folder.write("crate.dse", built_in(CRATE));
    let cache = folder.path(".cache");
    std::fs::create_dir(&cache).unwrap();
    for (name, age) in [("old.model", 2000), ("recent.model", 1000)] {
        let file = std::fs::File::create(cache.join(name)).unwrap();
        file.set_len(600 << 20).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
    }
    let level = Level::from_objects([Object::new("", Kind::Model(scenes::model("crate.dse", [0.0; 3])))]);
    let mut document = folder.save_and_open("a.level.json", &level);
    let decompose = |setup: &mut transom_core::model::Setup| {
        setup.physics = transom_core::model::setup::Physics::Decomposition;
    };
    ops::change_setup(&mut document.transaction(), &"crate.dse".into(), decompose).unwrap();
    let mode = transom_bake::BakeMode::Background { cache: Some(cache.clone()) };
    let mut session = transom::Session::new(document, &SETUP.registry, mode);
    wait_until("the shapes are built", || (session.sync(), !session.is_baking()).1);
    assert!(!cache.join("old.model").exists() && cache.join("recent.model").exists());
    assert_eq!(std::fs::read_dir(cache).unwrap().count(), 2);
}
