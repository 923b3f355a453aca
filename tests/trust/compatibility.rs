//! What version 1 has stored and offered. The files in `tests/data/version1` are never changed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use transom_document::storage;
use transom_scene::pack::Pack;

use super::*;

const KINDS: [&str; 8] = ["brush", "entity", "foliage", "group", "mesh", "model", "prefab", "terrain"];
const CLASSES: usize = 59;
const OBJECTS: usize = 72;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/version1").join(name)
}

#[test]
fn the_level_opens_whole() {
    let document = storage::open(&stored("everything.level.json"), &SETUP.environment).unwrap();
    let objects = || document.level().objects.values();
    assert_eq!(
        (objects().count(), Vec::from_iter(BTreeSet::from_iter(objects().map(|object| object.kind_name())))),
        (OBJECTS, KINDS.into())
    );
    assert_eq!(BTreeSet::from_iter(document.indexes().entities().map(|entity| &entity.1.name)).len(), CLASSES);
    for entity in objects().filter_map(|object| object.entity()) {
        let class = document.schemas().class(&entity.class).unwrap();
        assert!(
            entity.unknown.is_empty()
                && entity.properties.iter().all(|(key, value)| class.property(key).unwrap().accepts(value))
        );
    }
    assert!(
        document.level().settings.properties.iter().all(|(key, value)| document
            .schemas()
            .settings
            .property(key)
            .unwrap()
            .accepts(value))
    );
    let is_loss = |kind: &str| {
        ["missing-", "broken", "unknown", "bad-", "invalid"].iter().any(|prefix| kind.starts_with(prefix))
            && kind != "missing-level"
    };
    assert_eq!(Vec::from_iter(document.problems().into_iter().filter(|problem| is_loss(problem.kind.name()))), []);
    let [before, after] =
        [std::fs::read(stored("everything.level.json")).unwrap(), transom_level::write(document.level())];
    assert!(
        serde_json::from_slice::<Value>(&before).unwrap() == serde_json::from_slice::<Value>(&after).unwrap(),
        "saving loses nothing"
    );
}

#[test]
fn the_pack_opens_whole_and_plays() {
    let pack = Pack::read(&std::fs::read(stored("everything.tpack")).unwrap()).unwrap();
    let scene = &pack.levels[0].1;
    assert!(scene.visibility.is_some() && scene.grid.is_some() && !scene.regions.is_empty());
    assert_eq!(BTreeSet::from_iter(scene.objects.values().map(|object| object.kind_name())).len(), 6);
    assert!(["gun_model", "cutter_model"].iter().all(|key| scene.settings[*key] == ""), "most such packs lack those");
    assert_eq!(json(&stored(""), "check everything.tpack"), (Some(0), serde_json::json!({ "problems": [] })));
    let mut game = transom_runtime::Game::new(&transom_runtime::Pack::open(stored("everything.tpack")).unwrap());
    assert_eq!(
        BTreeSet::from_iter(
            game.entities().map(|id| game.get(id).unwrap().class().to_owned()).filter(|class| class != "piece")
        )
        .len(),
        CLASSES
    );
    game.advance(0.5, &Default::default());
    assert!(game.find_path(game.player_position(), [3.0, 0.0, 10.0]).is_some() && game.particle_count() > 0);
}

/// Wording may change and more may come, but each command and flag of version 1 stays.
#[test]
fn the_command_line_offers_all_that_it_did() {
    let flags = |help: &str| {
        BTreeSet::from_iter(
            help.split_whitespace().filter(|word| word.starts_with('-') || word.starts_with('<')).map(str::to_owned),
        )
    };
    let snapshot = std::fs::read_to_string(stored("help.txt")).unwrap();
    for (command, help) in snapshot.split("$ transom ").skip(1).map(|section| section.split_once('\n').unwrap()) {
        let now = String::from_utf8(transom(&stored(""), command.trim()).stdout).unwrap();
        assert!(!flags(help).is_empty() && flags(&now).is_superset(&flags(help)), "{command}: {now}");
    }
}
