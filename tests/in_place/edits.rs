//! An entity is its keys, and a map takes only the edits that its file can hold.

use glam::DVec3;
use proptest::prelude::*;
use serde_json::{Value, json};
use transom_document::{EditError, Motion, ops};
use transom_level::{Kind, Level, Object, Target};

use super::*;
use crate::support::SETUP;
use crate::support::edits::edits;

fn played(document: &Document, id: Id) -> transom_level::Entity {
    document.playable().get(id).unwrap().entity().unwrap().clone()
}

#[test]
fn a_turn_a_key_and_a_connection_are_played_at_once_and_saved_as_keys() {
    let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse());
    let mut document = open(&folder.path().join("a.map"), &text);
    let (gate, button, light) =
        (named(&document, "gate"), of_class(&document, "func_button"), of_class(&document, "light"));
    let turn = Motion::Turn { pivot: DVec3::ZERO, axis: DVec3::Y, degrees: 90.0 };
    document.edit("Turn", |tx| ops::apply_motion(tx, [gate], turn)).unwrap();
    document
        .edit("Speed", |tx| {
            tx.change([gate], |door| drop(door.properties_mut().unwrap().insert("speed".into(), "64".into())))
        })
        .unwrap();
    document.transact(|tx| ops::connect(tx, button, light)).unwrap();

    let door = played(&document, gate);
    assert_eq!((door.class.as_str(), &door.properties["speed"]), ("sliding_door", &json!(2.0)));
    assert!((door.transform.orientation() * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_X, 1e-9));
    assert_eq!(
        Vec::from_iter(played(&document, button).wires.into_iter().map(|wire| wire.to)),
        [light, gate].map(Target::Id)
    );
    let [_, mut come] = changed_lines(&text, &saved(&mut document));
    come.retain(|line| line.starts_with('"'));
    come.sort();
    assert_eq!(come, ["\"angle\" \"180\"", "\"speed\" \"64\"", "\"targetname\" \"gate\""]);
}

#[test]
fn what_a_map_cannot_hold_is_refused_and_a_level_saved_from_it_can() {
    let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse());
    let mut document = open(&folder.path().join("a.map"), &text);
    let gate = named(&document, "gate");
    document.select([Id(1)]);
    let refusals = [
        document.transact(|tx| ops::add_terrain(tx, 1)).map(drop),
        document.transact(|tx| ops::set_portalable(tx, true)),
        document.edit("Rename", |tx| tx.change([Id(1)], |floor| floor.name = "Floor".into())),
        document.edit("Rename", |tx| tx.change([gate], |door| door.name = "a \"gate\"".into())),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(EditError::Unsupported(_)))), "{refusals:?}");
    assert!(!document.is_unsaved());

    let level = folder.path().join("a.level.json");
    storage::save_as(&mut document, &level).unwrap();
    assert_eq!(
        storage::open(&level, &SETUP.environment).unwrap().indexes().entity(gate).unwrap().class,
        "sliding_door"
    );
    document.transact(|tx| ops::add_terrain(tx, 1)).unwrap();
    assert!(storage::save_as(&mut document, &folder.path().join("a.map")).is_err());
    assert_eq!(std::fs::read_to_string(folder.path().join("a.map")).unwrap(), text);
}

#[test]
fn detail_and_roles_become_a_func_detail_and_tool_textures() {
    let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse());
    let mut document = open(&folder.path().join("a.map"), &text);
    let set_detail = |document: &mut Document, detail| {
        document
            .edit("Detail", |tx| tx.change([Id(1), Id(2)], |object| object.brush_mut().unwrap().detail = detail))
            .unwrap()
    };
    set_detail(&mut document, true);
    assert_eq!(
        changed_lines(&text, &saved(&mut document))[1].iter().filter(|line| line.contains("func_detail")).count(),
        1
    );
    set_detail(&mut document, false);
    assert!(saved(&mut document) == text.as_bytes());
    document
        .edit("Role", |tx| ops::change_faces(tx, vec![(Id(1), 1)], |face, _| face.role = transom_core::Role::Nodraw))
        .unwrap();
    assert!(changed_lines(&text, &saved(&mut document))[1][0].contains(") skip "));
}

#[test]
fn an_edit_inside_a_linked_group_reaches_its_copy_and_a_move_updates_its_matrix() {
    let group = |id: i32, matrix: &str, [low, high]: [[i32; 3]; 2], lamp: &str| {
        let keys = format!(
            "classname=func_group, _tb_type=_tb_group, _tb_name=g{id}, _tb_id={id}, _tb_linked_group_id={{a}}{matrix}"
        );
        entity(&keys, &brush(low, high, "wall")) + &entity(&format!("classname=light, _tb_group={id}, {lamp}"), "")
    };
    let text = entity("classname=worldspawn", "")
        + &group(1, "", [[0, 0, 0], [32, 16, 16]], "origin=8 0 64")
        + &group(
            2,
            ", _tb_transformation=0 -1 0 320 1 0 0 0 0 0 1 0 0 0 0 1",
            [[304, 0, 0], [320, 32, 16]],
            "origin=320 8 64, light=50, _tb_protected_properties=light",
        );
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&folder.path().join("a.map"), &text);
    let (lamp, copy) = (of_class(&document, "light"), named(&document, "g2"));
    document.edit("Move", |tx| ops::apply_motion(tx, [lamp], Motion::Move(DVec3::X))).unwrap();
    assert_eq!(changed_lines(&text, &saved(&mut document))[1], ["\"origin\" \"40 0 64\"", "\"origin\" \"320 40 64\""]);
    document.edit("Move", |tx| ops::apply_motion(tx, [copy], Motion::Move(DVec3::Y))).unwrap();
    assert!(String::from_utf8(saved(&mut document)).unwrap().contains("\"0 -1 0 320 1 0 0 0 0 0 1 32 0 0 0 1\""));
    document.select([lamp]);
    document.transact(ops::delete_selected).unwrap();
    assert!(!String::from_utf8(saved(&mut document)).unwrap().contains("\"light\""));
}

#[test]
fn a_level_keeps_the_list_of_skipped_brushes_until_it_is_dismissed() {
    let folder = tempfile::tempdir().unwrap();
    let text = crate::maps::MAP.replace("( 256 256 0 ) STONE", "( 256 256 -16 ) STONE").replacen(" 0 ) ", " -16 ) ", 2);
    let mut document = open(&folder.path().join("a.map"), text);
    let skipped = |document: &Document| {
        Vec::from_iter(document.problems().into_iter().filter(|problem| problem.kind.name() == "import-skipped"))
    };
    let (level, at_first) = (folder.path().join("a.level.json"), skipped(&document));
    storage::save_as(&mut document, &level).unwrap();
    let mut again = storage::open(&level, &SETUP.environment).unwrap();
    assert_eq!((at_first.len(), skipped(&document), skipped(&again)), (1, at_first.clone(), at_first.clone()));
    again.transact(|tx| ops::fix_problem(tx, &at_first[0], DVec3::ZERO)).unwrap();
    assert_eq!(skipped(&again), []);
}

/// With no ids, and with textures by where their texels are, since a format may spell the same alignment otherwise.
fn described(level: &Level, object: &Object) -> Value {
    let name_of = |id: Id| level.get(id).map_or("", |object| &object.name);
    let own = match &object.kind {
        Kind::Brush(brush) => {
            let faces = brush.faces.iter().map(|face| {
                json!([face.points, face.points.map(|point| face.texel_at(point)), face.material, face.role])
            });
            json!([brush.detail, brush.solid, Vec::from_iter(faces)])
        }
        Kind::Entity(entity) => {
            let mut keys = entity.properties.clone();
            keys.extend(entity.links().map(|(key, id)| (key.into(), name_of(id).into())));
            keys.retain(|_, value| !value.is_null() && *value != "");
            let texts = keys
                .iter()
                .map(|(key, value)| format!("{key}={}", value.as_str().map_or(value.to_string(), String::from)));
            let wires = entity.wires.iter().map(|wire| match &wire.to {
                Target::Id(id) => format!("{} {} {}", wire.output, name_of(*id), wire.input),
                Target::Name(name) => format!("{} {name} {}", wire.output, wire.input),
                other => format!("{} {other:?} {}", wire.output, wire.input),
            });
            let axes = [DVec3::X, DVec3::Y].map(|axis| entity.transform.orientation() * axis);
            let wires = std::collections::BTreeSet::from_iter(wires);
            json!([entity.class, entity.transform.position, entity.transform.scale, axes, Vec::from_iter(texts), wires])
        }
        other => json!(other),
    };
    json!([object.name, own, object.parent.map(|parent| described(level, level.get(parent).unwrap()))])
}

fn is_near(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => (one.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 5e-3,
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_near(one, other))
        }
        _ => one == other,
    }
}

proptest! {
    #![proptest_config(crate::invariants::config(150))]

    #[test]
    fn edits_then_save_then_reopen_give_the_same_level_and_its_translation_keeps_up(edits in edits(), is_valve: bool) {
        let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse());
        let file = folder.path().join("a.map");
        let mut document = open(&file, &text);
        if is_valve {
            document.transact(ops::convert_to_valve).unwrap();
        }
        for edit in &edits {
            edit.apply(&mut document);
            document.take_changes();
        }
        let (level, again) = (document.level().clone(), open(&file, saved(&mut document)));
        prop_assert_eq!(document.playable(), transom_interop::map::translated(&level, &SETUP.environment, document.assets()).0);
        prop_assert_eq!(&level.settings, &again.level().settings);
        let mut reopened = Vec::from_iter(again.level().objects.values().map(|object| described(again.level(), object)));
        for object in level.objects.values().map(|object| described(&level, object)) {
            let found = reopened.iter().position(|other| is_near(&object, other));
            prop_assert!(found.is_some(), "{object}\nis not among {}", json!(reopened.iter().filter(|other| other[1][0] == object[1][0]).collect::<Vec<_>>()));
            reopened.remove(found.unwrap());
        }
        prop_assert!(reopened.is_empty(), "{reopened:?}");
        document.go_to_step(0).unwrap();
        prop_assert!(saved(&mut document) == text.as_bytes());
    }
}
