//! Merging loses nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use glam::DVec3;
use serde_json::{Value, json};
use transom_core::Id;
use transom_level::{Level, Motion, Target, Wire};

use crate::support::yard::*;
use crate::support::*;

fn base() -> Value {
    let mut yard = Yard::new();
    for name in ["A", "B"] {
        let relay = yard.add(name, at("relay", [0.0; 3]));
        for input in ["enable", "disable"] {
            yard.wire(relay, "triggered", Id(3), input);
        }
    }
    let mut file: Value = serde_json::from_slice(&transom_level::write(&yard.level())).unwrap();
    file["settings"] = json!({"asset_roots": ["a", "b"]});
    file
}

fn level_in(file: &Value) -> Level {
    transom_level::read(file.to_string().as_bytes()).unwrap()
}

fn edit(file: &mut Value, random: &mut fastrand::Rng) {
    let (number, key) = (json!(f64::from(random.u8(1..4))), ["x", "y"][random.usize(..2)]);
    let (object, index) = (random.usize(..4), random.usize(..2));
    let mut set = |path: String, key: &str, value: Value| {
        if let Some(Value::Object(fields)) = file.pointer_mut(&path) {
            fields.insert(key.into(), value);
        }
    };
    match random.u8(..12) {
        0 => set(format!("/objects/{object}"), "name", number.to_string().into()),
        1 => set(format!("/objects/{object}"), key, json!({"deep": {key: number}})),
        2 => set(format!("/objects/{object}/wires/{index}"), "delay", number),
        3 => set(format!("/objects/{object}/wires/{index}"), key, number),
        4 => set(format!("/objects/0/faces/{index}/u"), key, number),
        5 => set(format!("/objects/0/faces/{index}"), "material", format!("{number}.png").into()),
        6 if index == 0 => set("/settings".into(), key, number),
        6 => set(String::new(), "top", json!({key: number})),
        action => {
            let (path, new) = match random.u8(..4) {
                0 => ("/settings/asset_roots".into(), key.into()),
                1 => ("/objects".into(), json!({"id": Id(random.u64(9..)), "kind": "group"})),
                _ => (format!("/objects/{object}/wires"), json!(Wire::new(key, Target::Player, "heal"))),
            };
            match (file.pointer_mut(&path), action) {
                (Some(Value::Array(list)), 7 | 8) => list.insert(random.usize(..=list.len()), new),
                (Some(Value::Array(list)), 9 | 10) if !list.is_empty() => drop(list.remove(random.usize(..list.len()))),
                (Some(Value::Array(list)), _) => list.reverse(),
                _ => {}
            }
        }
    }
}

/// Every value by its object and its path. Each element of a list of wires or of roots is a path of its own.
fn facts(level: &Level) -> BTreeMap<(Option<Id>, String), Value> {
    fn add(value: &Value, object: Option<Id>, path: String, into: &mut BTreeMap<(Option<Id>, String), Value>) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| add(field, object, format!("{path}.{key}"), into))
            }
            Value::Array(faces) if path == ".faces" => {
                (0..).zip(faces).for_each(|(index, face)| add(face, object, format!("{path}.{index}"), into))
            }
            Value::Array(list) if path == ".wires" || path == ".asset_roots" => {
                for (index, element) in list.iter().enumerate() {
                    let earlier = list[..index].iter().filter(|other| *other == element).count();
                    into.insert((object, format!("{path}.{element}{earlier}")), Value::Null);
                }
            }
            _ => drop(into.insert((object, path), value.clone())),
        }
    }
    let mut facts = BTreeMap::new();
    add(&json!(level.settings), None, String::new(), &mut facts);
    add(&json!(level.unknown), None, String::new(), &mut facts);
    level.objects.iter().for_each(|(id, object)| add(&json!(object), Some(*id), String::new(), &mut facts));
    facts
}

#[test]
fn every_change_of_either_side_is_in_the_result_or_in_a_conflict() {
    let (random, mut clean) = (&mut fastrand::Rng::with_seed(3), 0);
    for round in 0..1000 {
        let sides = [0, 3, 3].map(|edits| {
            let mut file = base();
            (0..edits).for_each(|_| edit(&mut file, random));
            level_in(&file)
        });
        let (merged, conflicts) = transom_level::merge(sides.each_ref());
        let ([base, ours, theirs], merged) =
            (sides.each_ref().map(facts), facts(&transom_level::read(&transom_level::write(&merged)).unwrap()));
        for side in [&ours, &theirs] {
            for place @ (object, path) in side.keys().chain(base.keys()) {
                let is_listed = conflicts.iter().any(|conflict| {
                    conflict.object == *object
                        && (path[1..].starts_with(&conflict.field) || conflict.field.contains(' '))
                });
                let is_changed = side.get(place) != base.get(place);
                assert!(!is_changed || merged.get(place) == side.get(place) || is_listed, "{round}: {place:?}");
            }
        }
        assert!(merged.iter().all(|(place, value)| [&ours, &theirs].iter().any(|side| side.get(place) == Some(value))));
        clean += usize::from(conflicts.is_empty());
    }
    assert!((500..1000).contains(&clean), "{clean}");
}

#[test]
fn a_wire_that_one_side_deletes_and_the_other_edits_is_a_conflict_and_unknown_fields_are_kept() {
    let [base, mut ours, mut theirs] = [(); 3].map(|()| base());
    ours["objects"][3]["wires"].as_array_mut().unwrap().remove(0);
    theirs["objects"][3]["wires"][0]["delay"] = 3.0.into();
    theirs["objects"][2]["wires"][0]["x_w"] = 1.into();
    theirs["objects"][0]["faces"][0]["u"]["x_u"] = 1.into();
    theirs["settings"]["asset_roots"] = json!(["first", "b", "a"]);
    ours["settings"]["asset_roots"] = json!(["a", "b", "last"]);
    let (merged, conflicts) = transom_level::merge([&base, &ours, &theirs].map(level_in).each_ref());
    assert_eq!(Vec::from_iter(conflicts.iter().map(|conflict| (&*conflict.name, &*conflict.field))), [("B", "wires")]);
    let mut expected = theirs;
    expected["objects"][3] = ours["objects"][3].take();
    expected["settings"]["asset_roots"] = json!(["first", "b", "a", "last"]);
    assert_eq!(serde_json::from_slice::<Value>(&transom_level::write(&merged)).unwrap(), expected);
}

#[test]
fn paint_follows_a_turned_brush_and_never_lands_on_another_face() {
    let base = level_in(&base());
    let changed = |change: &dyn Fn(&mut transom_level::Object)| {
        let mut object = transom_level::Object::clone(base.get(Id(1)).unwrap());
        change(&mut object);
        Level { objects: base.objects.insert(Id(1), object.into()), ..base.clone() }
    };
    let painted = changed(&|object| object.brush_mut().unwrap().faces[0].material = "red.png".into());
    let turn = Motion::Turn { pivot: DVec3::ZERO, axis: DVec3::Y, degrees: 90.0 };
    let turned = changed(&|object| *object = turn.applied_to(object, true));
    assert_eq!(transom_level::merge([&base, &turned, &painted]).1, []);
    let reordered = changed(&|object| object.brush_mut().unwrap().faces.swap(0, 2));
    assert_eq!(transom_level::merge([&base, &reordered, &painted]).1[0].field, "faces");
}

/// Whether it succeeds.
fn git(folder: &Path, arguments: &str) -> bool {
    let driver = format!("merge.transom.driver='{}' merge %O %A %B", env!("CARGO_BIN_EXE_transom"));
    let settings =
        ["user.name=test", "user.email=test@example.invalid", &driver].into_iter().flat_map(|setting| ["-c", setting]);
    let mut command = Command::new("git");
    command.env("GIT_CONFIG_GLOBAL", folder.join("none")).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(folder);
    command.args(settings).args(arguments.split(' ')).output().unwrap().status.success()
}

#[test]
fn git_finds_the_conflict_in_a_criss_cross_history_and_none_once_it_is_settled() {
    for rewrites in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let (folder, file) = (folder.path(), folder.path().join("a.level.json"));
        let run = |commands: &str| commands.split("; ").for_each(|command| assert!(git(folder, command), "{command}"));
        let read = || serde_json::from_slice::<Value>(&std::fs::read(&file).unwrap()).unwrap();
        let commit = |mut level: Value, object: usize, name: &str| {
            level["objects"][object]["name"] = name.into();
            write(&file, transom_level::write(&level_in(&level)));
            run("add -A; commit -m edit");
        };
        write(&folder.join(".gitattributes"), "*.level.json merge=transom\n");
        run("init -b a");
        commit(base(), 2, "base");
        run("branch b");
        for branch in ["a", "b"] {
            run(&format!("checkout {branch}"));
            commit(base(), 2, branch);
            run(&format!("tag first-{branch}"));
        }
        // Each pulls the other's first commit, and keeps its own.
        for (branch, other) in [("b", "a"), ("a", "b")] {
            run(&format!("checkout {branch}"));
            assert!(!git(folder, &format!("merge first-{other}")));
            commit(if rewrites { base() } else { read() }, 2, branch);
        }
        assert!(!git(folder, "merge --no-edit b") && read()["objects"][2]["name"] == "a");
        run("add -A; commit -m settled; checkout -B b");
        commit(read(), 2, "later");
        run("checkout a");
        commit(read(), 3, "other");
        run("merge --no-edit b");
        assert_eq!([2, 3].map(|object| read()["objects"][object]["name"].clone()), ["later", "other"]);
    }
}
