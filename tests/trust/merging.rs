use glam::{DVec3, Vec2, Vec3};
use transom_level::foliage::{Cover, Footing};
use transom_level::{Group, Kind, Motion, Object, Target, Wire};

use super::*;

fn change(level: &mut Level, name: &str, change: impl FnOnce(&mut Object)) {
    let is_it = |object: &Object| object.name == name || object.name.is_empty() && object.kind_name() == name;
    let (id, mut object) =
        level.objects.iter().find(|entry| is_it(entry.1)).map(|(id, object)| (*id, Object::clone(object))).unwrap();
    change(&mut object);
    level.objects.insert_mut(id, object.into());
}

/// One designer's day in the forest: each side works on other things, but on the same objects and in the same chunks.
fn work(level: &mut Level, side: u8) {
    let at = Vec2::new(4.0 + 12.0 * f32::from(side), 8.0);
    level
        .objects
        .insert_mut(Id(900 + u64::from(side)), Object::new("New", Kind::Entity(super::at("relay", [0.0; 3]))).into());
    change(level, "Block", |object| match side {
        0 => *object = Motion::Move(DVec3::X).applied_to(object, true),
        _ => object.brush_mut().unwrap().faces[2].material = "starter/materials/brick.png".into(),
    });
    change(level, "Ranger", |object| {
        let entity = object.entity_mut().unwrap();
        entity.properties.insert(["speed", "reach"][usize::from(side)].into(), 9.into());
        entity.wires.push(Wire::new(["arrived", "stuck"][usize::from(side)], Target::Player, "heal"));
    });
    change(level, "terrain", |object| {
        let Kind::Terrain(terrain) = &mut object.kind else { unreachable!() };
        terrain.change([at - 3.0, at + 3.0], |_, _, sample| sample.set_height(30.0 + f32::from(side)));
    });
    for species in ["Pine", "Grass"] {
        change(level, species, |object| {
            let Kind::Foliage(foliage) = &mut object.kind else { unreachable!() };
            foliage.remove([at; 2], |sapling| sapling.at.distance(at) < 5.0);
            foliage.add(foliage.species().sapling(at, Footing::TERRAIN, Vec3::Y, [0.5; 2]));
            foliage.set_cover(at.as_ivec2(), Cover { footing: Footing::TERRAIN, share: 7 });
        });
    }
    let settings = &mut std::sync::Arc::make_mut(&mut level.settings).properties;
    settings
        .entry("painted_out".into())
        .or_insert(Value::Array(Vec::new()))
        .as_array_mut()
        .unwrap()
        .push(vec![at.x, 0.0, at.y].into());
}

fn merge(sides: [&Level; 3]) -> (Option<i32>, Vec<String>, Level) {
    let folder = tempfile::tempdir().unwrap();
    ["base", "ours", "theirs"]
        .iter()
        .zip(sides)
        .for_each(|(name, level)| write(&folder.path().join(name), transom_level::write(level)));
    let (status, report) = json(folder.path(), "merge base ours theirs");
    let conflicts = report["conflicts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|conflict| format!("{}: {}", conflict["name"], conflict["field"]).replace('"', ""));
    (status, conflicts.collect(), read_level(&folder.path().join("ours")))
}

fn base() -> Level {
    let mut base = template("forest");
    base.objects.insert_mut(Id(800), Object::new("Block", scenes::block([0.0; 3], [1.0; 3], GREY)).into());
    base
}

#[test]
fn two_branches_that_add_move_and_paint_different_things_merge_into_both_days_work() {
    let [base, mut ours, mut theirs, mut both] = [(); 4].map(|()| base());
    work(&mut ours, 0);
    work(&mut theirs, 1);
    (0..2).for_each(|side| work(&mut both, side));
    let (status, conflicts, merged) = merge([&base, &ours, &theirs]);
    assert_eq!((status, conflicts), (Some(0), vec![]));
    assert!(merged == both);
    assert!(merge([&base, &ours, &ours]).2 == ours && merge([&base, &base, &theirs]).2 == theirs);
}

#[test]
fn a_true_conflict_keeps_ours_is_listed_and_fails() {
    let [mut base, mut ours, mut theirs] = [(); 3].map(|()| base());
    for (side, level) in [(0.0, &mut base), (1.0, &mut ours), (2.0, &mut theirs)] {
        [801, 802].into_iter().for_each(|id| {
            level.objects.insert_mut(Id(id), Object::new(&id.to_string(), Kind::Group(Group::default())).into())
        });
        change(level, "Block", |object| *object = Motion::Move(DVec3::X * side).applied_to(object, true));
        change(level, "Ranger", |object| object.transform_mut().unwrap().position.y = side);
    }
    change(&mut ours, "801", |object| object.parent = Some(Id(802)));
    change(&mut theirs, "802", |object| object.parent = Some(Id(801)));
    change(&mut ours, "Crate", |object| object.transform_mut().unwrap().scale *= 2.0);
    theirs.objects = theirs
        .objects
        .iter()
        .filter(|entry| entry.1.name != "Crate")
        .map(|(id, object)| (*id, object.clone()))
        .collect();
    let (status, conflicts, merged) = merge([&base, &ours, &theirs]);
    assert_eq!(
        conflicts,
        ["Crate: one side deleted it, and the other changed it", "Ranger: position", "Block: faces", "802: parent"]
    );
    assert!(status == Some(1) && merged.objects == ours.objects && merged.settings == ours.settings);
    assert_eq!(Vec::from_iter(merged.unknown.keys()), ["merge_conflicts"]);
}

#[test]
fn new_adds_to_the_attributes_once_and_conflict_markers_are_named() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join(".gitattributes"), "*.png binary");
    ["empty", "room"].iter().for_each(|name| drop(json(folder.path(), &format!("new . --template {name}"))));
    let attributes = std::fs::read_to_string(folder.path().join(".gitattributes")).unwrap();
    assert!(attributes.starts_with("*.png binary\n") && attributes.matches("*.level.json merge=transom").count() == 1);
    let text = std::fs::read_to_string(folder.path().join("empty.level.json")).unwrap();
    write(
        &folder.path().join("a.level.json"),
        text.replace("  \"objects", "<<<<<<< HEAD\n=======\n>>>>>>> main\n  \"objects"),
    );
    let message = json(folder.path(), "check a.level.json").1["problems"][0]["message"].to_string();
    assert!(message.contains("a.level.json, line 4") && message.contains("git's conflict markers"), "{message}");
}
