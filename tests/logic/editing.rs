//! Wiring in the document: copies, prefabs and problems.

use transom_document::{Document, Snapping, ops, storage_boxes};

use super::*;

fn targets(document: &Document, id: Id) -> Vec<Id> {
    document
        .indexes()
        .entity(id)
        .unwrap()
        .wires
        .iter()
        .flat_map(|wire| document.indexes().links.receivers(id, wire))
        .collect()
}

fn kinds(document: &Document) -> Vec<&'static str> {
    document.problems().iter().map(|problem| problem.kind.name()).collect()
}

#[test]
fn duplicates_and_prefab_instances_have_their_own_wiring_and_take_wires_from_outside() {
    let (folder, mut yard) = (tempfile::tempdir().unwrap(), Yard::new());
    let [button, door, lamp, auto] =
        [("floor_button", 0.0), ("sliding_door", 3.0), ("point_light", 6.0), ("auto", 9.0)]
            .map(|(class, x)| yard.add(class, at(class, [x, 0.0, 0.0])));
    let mut session = session_in(yard.level(), folder.path());
    let document = &mut session.document;
    [(button, door), (door, lamp), (auto, door)]
        .into_iter()
        .for_each(|(from, to)| document.transact(|tx| ops::connect(tx, from, to)).unwrap());
    document.select([button, door]);
    document.transact(|tx| ops::duplicate_selected(tx, DVec3::Z * 3.0)).unwrap();
    let copy = |class: &str| document.selected().find(|(_, object)| object.entity().unwrap().class == class).unwrap().0;
    assert_eq!(
        [targets(document, copy("floor_button")), targets(document, copy("sliding_door"))],
        [[copy("sliding_door"); 2], [lamp; 2]]
    );
    document.undo().unwrap();

    document.select([button, door]);
    let path = document.transact(|tx| ops::make_prefab(tx, "gate", Snapping::FINE)).unwrap();
    let first = *document.selection().first().unwrap();
    let fresh = ops::instantiate(document, &transom_document::Placeable::Asset(path)).unwrap();
    let second = document
        .edit("Add", |tx| tx.add([transom_document::Motion::Move(DVec3::NEG_Z * 9.0).applied_to(&fresh, true)]))
        .unwrap()[0];
    ops::open_group(document, second).unwrap();
    document.edit("Change", |tx| ops::set_property(tx, second.member(button), "threshold", 9.0.into())).unwrap();
    ops::close_group(document).unwrap();
    for instance in [first, second] {
        assert_eq!(targets(document, instance.member(button)), [instance.member(door); 2]);
    }
    assert!(targets(document, first.member(door)) == [lamp; 2] && targets(document, second.member(door)).is_empty());
    document.transact(|tx| ops::connect(tx, second.member(door), lamp)).unwrap();
    assert!(
        targets(document, auto) == [first.member(door)]
            && document.indexes().links.drivers(lamp).len() == 4
            && kinds(document).is_empty()
    );

    session.sync();
    session.play(None);
    session.world_mut().run_for(1.0);
    assert_eq!([first, second].map(|instance| now(session.world(), instance.member(door)).state), ["opened", "closed"]);
}

#[test]
fn each_fault_of_logic_is_reported_on_its_object_and_its_fix_mends_it() {
    type Spoil = fn(&mut Yard) -> Id;
    fn wired(yard: &mut Yard, wire: Wire) -> Id {
        yard.add("", at("goal", [0.0; 3]).wired(wire))
    }
    let cases: [(&str, Spoil); 10] = [
        ("dead-wire", |yard| wired(yard, Wire::new("enter", Target::Id(Id(99)), "open"))),
        ("dead-wire", |yard| wired(yard, Wire::new("enter", Target::Name("no*".into()), "open"))),
        ("unknown-input", |yard| wired(yard, Wire::new("enter", Target::Itself, "open"))),
        ("unknown-output", |yard| wired(yard, Wire::new("sing", Target::Player, "hurt"))),
        ("dead-link", |yard| yard.add("", at("point_light", [0.0; 3]).with("follows", Id(99).to_value()))),
        ("stored-unused", |yard| yard.store("", "prop")),
        ("no-template", |yard| yard.add("", at("launcher", [0.0; 3]))),
        ("inside-wall", |yard| yard.add("", at("point_light", [0.0, -0.25, 0.0]))),
        ("wire-loop", |yard| {
            yard.add("", at("relay", [0.0; 3]).wired(Wire::new("triggered", Target::Itself, "trigger")))
        }),
        ("unused-spawner", |yard| {
            let cube = yard.store("", "prop");
            yard.add("", at("spawner", [0.0; 3]).with("template", cube.to_value()))
        }),
    ];
    for (kind, spoil) in cases {
        let mut yard = Yard::new();
        let (id, mut document) = (spoil(&mut yard), session(yard.level()).document);
        let problem = document.problems().remove(0);
        assert_eq!((kinds(&document), problem.object), (vec![kind], Some(id)));
        document.transact(|tx| ops::fix_problem(tx, &problem, DVec3::ZERO)).unwrap();
        assert!(kinds(&document).is_empty(), "{kind}: {:?}", document.problems());
        document.undo().unwrap();
        assert_eq!(*document.level(), yard.level());
    }
    let mut yard = Yard::new();
    wired(&mut yard, Wire { value: "a lot".into(), ..Wire::new("enter", Target::Player, "hurt") });
    assert_eq!(kinds(&session(yard.level()).document), ["bad-value"]);
    let mut document = session(level_of(
        [at("trigger", [0.0; 3]), at("change_level", [0.0; 3]).with("level", "../x")].map(Kind::Entity),
    ))
    .document;
    assert_eq!(kinds(&document), ["no-player-start", "no-effect", "missing-level"]);
    document.transact(|tx| ops::fix_problem(tx, &tx.problems()[0], DVec3::ZERO)).unwrap();
    assert_eq!(kinds(&document).len(), 2);
}

#[test]
fn storing_is_one_step_and_followers_move_with_what_they_follow() {
    let mut yard = Yard::new();
    let cube = yard.add("", at("prop", [0.0; 3]));
    let lamp = yard.add("", at("point_light", [0.0, 1.0, 0.0]).with("follows", cube.to_value()));
    let mut document = session(yard.level()).document;
    document.select([cube]);
    document.transact(ops::store_selected).unwrap();
    assert!(
        storage_boxes::is_stored(document.indexes(), cube)
            && storage_boxes::is_stored(document.indexes(), lamp)
            && document.history().steps().1 == 1
    );
    assert!(document.indexes().center_of(cube).unwrap().x > 22.0);
    document.select([Id(1)]);
    assert!(document.transact(ops::store_selected).is_err());
}

#[test]
fn a_projects_class_is_not_taken_for_a_built_in_one_by_its_name_or_its_properties() {
    let (folder, mut yard) = (tempfile::tempdir().unwrap(), Yard::new());
    let links = ["destination", "camera", "linked"].map(|name| serde_json::json!({"name": name, "type": "entity"}));
    let classes = serde_json::json!({"format": "transom-classes", "format_version": 1, "classes": [
        {"name": "drone", "properties": links}, {"name": "prop"},
        {"name": "camera", "outputs": [{"name": "saw"}]},
    ]});
    std::fs::write(folder.path().join("classes.json"), classes.to_string()).unwrap();
    let [drone, _, _, camera, monitor] =
        [("drone", 0.0), ("prop", 3.0), ("prop", 3.0), ("camera", 6.0), ("monitor", 9.0)]
            .map(|(class, x)| yard.add("", at(class, [x, 1.0, 0.0])));
    let [one, other] = [0.0, 3.0].map(|x| yard.add("", at("portal", [x, 1.0, 5.0])));
    let mut session = session_in(yard.level(), folder.path());
    let document = &mut session.document;
    let having = |document: &Document, kind: &str| {
        Vec::from_iter(
            document.problems().iter().filter(|problem| problem.kind.name() == kind).map(|problem| problem.object),
        )
    };
    assert_eq!(having(document, "no-effect"), [Some(monitor)]);
    assert_eq!(having(document, "coincident-props"), []);
    assert!(matches!(ops::plan_connection(document, camera, monitor), Ok(ops::Connection::Wires(..))));

    document.edit("Link", |tx| ops::set_property(tx, drone, "linked", one.to_value())).unwrap();
    assert_eq!(having(document, "unlinked-portal"), [Some(one), Some(other)]);
    document.transact(|tx| ops::connect(tx, one, other)).unwrap();
    assert_eq!(document.indexes().entity(drone).unwrap().link("linked"), Some(one));
    assert_eq!([having(document, "unlinked-portal"), having(document, "portal-partners")], [[], []]);

    let built_in = at("transom:prop", [0.0, 1.0, -4.0]);
    let twins = [0, 1].map(|_| transom_level::Object::new("", transom_level::Kind::Entity(built_in.clone())));
    let added = document.edit("Add", |tx| tx.add(twins)).unwrap();
    assert_eq!(having(document, "coincident-props"), [added.iter().min().copied()]);
}
