//! Editing the level while it is played.

use transom::Session;
use transom_document::ops;
use transom_level::{Motion, Object};

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

pub fn playing(yard: &Yard) -> Session {
    let mut session = session(yard.level());
    session.play(None);
    session
}

pub fn set(session: &mut Session, id: Id, property: &str, value: impl Into<transom_core::Value>) {
    let value = value.into();
    let change =
        |object: &mut Object| drop(object.entity_mut().unwrap().properties.insert(property.into(), value.clone()));
    session.document.transact(|tx| tx.change([id], change)).unwrap();
    session.sync();
}

pub fn shift(session: &mut Session, id: Id, by: [f64; 3]) {
    session.document.transact(|tx| ops::apply_motion(tx, [id], Motion::Move(by.into()))).unwrap();
    session.sync();
}

#[test]
fn a_door_that_is_opening_goes_on_from_there_at_its_new_speed() {
    let mut yard = Yard::new();
    let door = yard.add(
        "",
        at("sliding_door", [0.0; 3])
            .with("direction", "up")
            .with("distance", 4.0)
            .with("speed", 1.0)
            .with("moved_by", "wires"),
    );
    let mut session = playing(&yard);
    session.world_mut().send(door, "open", "");
    session.world_mut().run_for(1.0);
    set(&mut session, door, "speed", 2.0);
    assert_eq!(now(session.world(), door).position.y, 1.0);
    session.world_mut().run_for(1.0);
    assert_eq!(now(session.world(), door).position.y, 3.0);
    set(&mut session, door, "distance", 8.0);
    assert_eq!(now(session.world(), door).position.y, 6.0);
}

#[test]
fn a_property_leaves_what_the_run_has_done_and_a_move_puts_the_thing_there() {
    let mut yard = Yard::new();
    let (prop, counter) = (yard.add("", at("prop", [0.0, 9.0, 0.0])), yard.add("", at("counter", [0.0; 3])));
    let lamp = yard.add("", at("point_light", [0.0, 2.0, 0.0]));
    let mut session = playing(&yard);
    session.world_mut().send(counter, "add", "3");
    session.world_mut().send(lamp, "disable", "");
    session.world_mut().run_for(0.5);
    let falling = now(session.world(), prop);
    set(&mut session, prop, "mass", 50.0);
    set(&mut session, counter, "goal", 9.0);
    set(&mut session, lamp, "brightness", 7.0);
    assert!(falling.velocity.y < -3.0 && now(session.world(), prop) == falling);
    assert_eq!(Vec::from_iter(session.world().loose_masses()), [50.0]);
    assert!(now(session.world(), counter).state == "count 3" && !now(session.world(), lamp).enabled);
    shift(&mut session, prop, [5.0, 0.0, 0.0]);
    assert_eq!(now(session.world(), prop).position, [5.0, 9.0, 0.0].into());
}

#[test]
fn what_is_added_begins_what_is_deleted_goes_and_what_the_run_removed_stays_away() {
    let mut yard = Yard::new();
    let [deleted, removed] = [2.0, 4.0].map(|x| yard.add("", at("prop", [x, 0.0, 0.0])));
    let (stored, ship) = (yard.store("", "prop"), yard.add("", at("sliceable", [-6.0, 0.0, 0.0]).with("pieces", 2.0)));
    let mut session = playing(&yard);
    session.world_mut().remove(removed);
    set(&mut session, removed, "mass", 3.0);
    session.document.select([deleted]);
    session.document.transact(ops::delete_selected).unwrap();
    let objects = [Kind::Entity(at("prop", [-2.0, 3.0, 0.0])), block([-3.0, 0.0, 5.0], [3.0, 3.0, 6.0], GREY)];
    let added = session.document.transact(|tx| tx.add(objects.map(|kind| Object::new("", kind)))).unwrap()[0];
    shift(&mut session, stored, [-22.0, 2.0, 0.0]);
    set(&mut session, ship, "pieces", 5.0);
    session.world_mut().hold(FORWARD, 2.0);
    let world = session.world();
    assert!(world.inspect(deleted).is_empty() && world.inspect(removed).is_empty() && world.me().feet.z > 6.0);
    assert!([added, stored].iter().all(|id| now(world, *id).position.y < 0.5 && !now(world, *id).stored));
    assert_eq!(world.parts().count(), 5);
    assert!(world.recording().is_err());
}
