//! Coming back to a level.

use transom_world::saving;

use super::*;
use crate::support::pilot::Pilot;

#[test]
fn a_level_is_as_it_was_left_and_is_entered_at_the_start_that_is_named() {
    let (folder, mut hub, mut side) = (tempfile::tempdir().unwrap(), Yard::new(), Yard::new());
    let exit = |level: &str, start: &str| {
        boxed("change_level", [18.0, 0.0, 18.0], [19.0, 1.0, 19.0]).with("level", level).with("start", start)
    };
    let (auto, counter) = (hub.add("", at("auto", [0.0; 3])), hub.add("", at("counter", [0.0; 3])));
    hub.wire(auto, "started", counter, "add");
    let (carried, fallen) = (hub.add("", at("prop", [0.0, 0.0, 8.0])), hub.add("", at("prop", [5.0, 4.0, 0.0])));
    hub.add("Back door", at("player_start", [-9.0, 0.0, -9.0]).with("checkpoint", true));
    let (out, again) = (hub.add("", exit("side", "Nowhere")), hub.add("", exit("hub", "")));
    let back = side.add("", exit("hub", "back door"));
    write(&folder.path().join("hub.level.json"), transom_level::write(&hub.level()));
    write(&folder.path().join("side.level.json"), transom_level::write(&side.level()));
    let document = transom_document::storage::open(&folder.path().join("hub.level.json"), &SETUP.environment).unwrap();
    let mut session = transom::Session::new(document, &SETUP.registry, Default::default());
    let go = |session: &mut transom::Session, by: Id| {
        session.world_mut().send(by, "go", "");
        session.advance(0.1, &Default::default());
    };
    session.play(None);
    session.world_mut().run_for(1.5);
    session.world_mut().use_at([0.0, 0.4, 8.0]);
    session.world_mut().send(counter, "add", "5");
    go(&mut session, out);
    assert_eq!(session.world().faults()[0].message, "The level \"side\" has no player start named \"Nowhere\"");

    // A saved game holds the levels that have been left.
    let loaded = session.saved_world_builder(saving::save(session.world()).unwrap())().unwrap();
    session.begin_play(loaded);
    go(&mut session, back);
    session.advance(0.25, &Default::default());
    let world = session.world();
    assert!(world.sim.level == "hub" && world.me().feet.distance([-9.0, 0.0, -9.0].into()) < 0.1);
    assert!(now(world, counter).state == "count 6" && now(world, fallen).position.y < 0.5);
    assert!(world.inspect(carried).is_empty() && world.held().is_some() && world.loose_masses().count() == 2);

    go(&mut session, again);
    session.advance(0.1, &Default::default());
    assert_eq!(now(session.world(), counter).state, "count 1");
}
