//! Saving, moving and renaming, with the references that must survive them.

use std::path::{Path, PathBuf};

use transom_document::{Document, Placeable, ops, storage};
use transom_interop::LoneAsset;

use crate::support::*;

const SCRIPT: &str = "maintype a { name a sprite \"sprites/dot.png\" } // mine";

struct Project {
    folder: tempfile::TempDir,
    document: Document,
}

impl Project {
    /// Untitled, with an emitter whose script and sprite are its own.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut document = Document::new(template("empty"), &folder.path().join("scratch"), &SETUP.environment);
        document
            .transact(|tx| ops::create_asset(tx, &"sprites/dot.png".into(), &built_in("starter/sprites/glow.png")))
            .unwrap();
        let script = document.transact(|tx| ops::create_asset(tx, &"fx/mine.aur".into(), SCRIPT.as_bytes())).unwrap();
        document.edit("Place", |tx| tx.add([ops::instantiate(tx, &Placeable::Asset(script))?])).unwrap();
        Self { folder, document }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&mut self, name: &str) -> Result<(), String> {
        let path = self.path(name);
        storage::save_as(&mut self.document, &path).map_err(|error| error.to_string())
    }
}

fn problems_of(level: &Path) -> Vec<String> {
    storage::open(level, &SETUP.environment).unwrap().problems().into_iter().map(|problem| problem.message).collect()
}

#[test]
fn a_first_save_and_a_save_elsewhere_keep_every_reference_through_undo_and_a_move() {
    let mut project = Project::new();
    project
        .document
        .edit("Setting", |tx| {
            tx.change_settings(|settings| drop(settings.properties.insert("gravity".into(), 3.into())))
        })
        .unwrap();
    project.save("all/Мои уровни/a.level.json").unwrap();
    std::fs::remove_dir_all(project.path("scratch")).unwrap();
    project.save("all/other/deep/b.level.json").unwrap();
    assert!(project.document.undo().unwrap());
    assert_eq!(project.document.problems(), []);
    std::fs::rename(project.path("all"), project.path("moved")).unwrap();
    assert_eq!(problems_of(&project.path("moved/Мои уровни/a.level.json")), [""; 0]);
    assert_eq!(problems_of(&project.path("moved/other/deep/b.level.json")), [""; 0]);
}

#[test]
fn a_save_that_would_change_what_a_reference_means_is_refused() {
    let mut project = Project::new();
    write(&project.path("taken/fx/mine.aur"), "theirs");
    assert!(project.save("taken/a.level.json").unwrap_err().contains("mine.aur"));
    assert_eq!(std::fs::read(project.path("taken/fx/mine.aur")).unwrap(), b"theirs");
    assert!(project.document.is_unsaved() && project.document.file().path().is_none());
}

#[test]
fn a_failed_save_leaves_the_old_file_whole_and_the_level_unsaved() {
    let mut project = Project::new();
    project.save("a.level.json").unwrap();
    let (path, old) = (project.path("a.level.json"), std::fs::read(project.path("a.level.json")).unwrap());
    let writable = std::fs::metadata(&path).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(&path, read_only).unwrap();
    project.document.transact(ops::delete_selected).unwrap();
    assert!(project.save("a.level.json").unwrap_err().ends_with("a.level.json: cannot write: the file is read-only"));
    assert!(project.document.is_unsaved() && std::fs::read(&path).unwrap() == old);
    std::fs::set_permissions(&path, writable).unwrap();
}

#[test]
fn a_level_with_a_lost_or_garbled_asset_opens_and_saves_with_the_reference_intact() {
    let mut project = Project::new();
    project.save("p/a.level.json").unwrap();
    let (level, script) = (project.path("p/a.level.json"), project.path("p/fx/mine.aur"));
    let saved = std::fs::read(&level).unwrap();
    write(&script, [0xff, 0x13, 0x37]);
    assert_eq!(problems_of(&level), ["fx/mine.aur, line 1: the script has no \"maintype\""]);
    std::fs::remove_file(script).unwrap();
    assert_eq!(problems_of(&level), ["fx/mine.aur: this script is in none of the asset roots"]);
    storage::save_as(&mut storage::open(&level, &SETUP.environment).unwrap(), &level).unwrap();
    assert_eq!(std::fs::read(&level).unwrap(), saved);
}

#[test]
fn references_follow_a_rename_and_undo_takes_all_of_it_back() {
    let mut project = Project::new();
    let before = project.document.level().clone();
    assert_eq!(
        project.document.transact(|tx| ops::rename_asset(tx, &"fx/mine.aur".into(), "ours")),
        Ok("fx/ours.aur".into())
    );
    project.document.transact(|tx| ops::rename_asset(tx, &"sprites/dot.png".into(), "spot.png")).unwrap();
    project.save("p/a.level.json").unwrap();
    assert_eq!(std::fs::read_to_string(project.path("p/fx/ours.aur")).unwrap(), SCRIPT.replace("dot", "spot"));
    assert_eq!(problems_of(&project.path("p/a.level.json")), [""; 0]);
    (0..2).for_each(|_| assert!(project.document.undo().unwrap()));
    assert_eq!((project.document.level(), project.document.problems()), (&before, Vec::new()));
    assert_eq!(std::fs::read_to_string(project.path("p/fx/mine.aur")).unwrap(), SCRIPT);
    assert_eq!(problems_of(&project.path("p/a.level.json")), [""; 0], "the saved level follows without being saved");

    write(&project.path("p/fx/ours.aur"), "someone else's");
    assert!(project.document.redo().unwrap_err().to_string().contains("exists already"));
    assert_eq!(project.document.level(), &before);
    for name in ["", "a/b", "ours", "mine"] {
        assert!(project.document.transact(|tx| ops::rename_asset(tx, &"fx/mine.aur".into(), name)).is_err(), "{name}");
    }
}

#[test]
fn a_file_from_outside_is_copied_with_what_it_uses_and_replaces_nothing() {
    let mut project = Project::new();
    write(&project.path("game/aurora/mine.aur"), SCRIPT.replace("dot", "far"));
    write(&project.path("game/sprites/far.png"), built_in("starter/sprites/spark.png"));
    write(&project.path("game/sprites/unused.png"), built_in("starter/sprites/spark.png"));
    write(&project.path("loose/box.dse"), built_in(CRATE));
    write(&project.path("loose/starter_palette.png"), built_in(GREY));
    let mut copy = |name: &str| {
        let lone = LoneAsset::new(&project.folder.path().join(name), &SETUP.environment).unwrap();
        project.document.transact(|tx| ops::copy_in(tx, &lone)).unwrap().to_string()
    };
    assert_eq!(
        [copy("game/aurora/mine.aur"), copy("game/aurora/mine.aur"), copy("loose/box.dse")],
        ["aurora/mine.aur", "aurora/mine.aur", "models/box/box.dse"]
    );
    write(&project.folder.path().join("game/aurora/mine.aur"), SCRIPT);
    assert_eq!(copy("game/aurora/mine.aur"), "aurora/mine_2.aur");
    let exists = ["sprites/far.png", "models/box/starter_palette.png", "sprites/unused.png"]
        .map(|file| project.path("scratch").join(file).exists());
    assert_eq!(exists, [true, true, false]);
}
