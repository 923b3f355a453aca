//! Going back in a run, and on from there.

use transom::Session;
use transom_level::replay::{Input, Replay};
use transom_starter::Template;
use transom_world::TICK;

use super::live_edits::{playing, set, shift};
use super::*;
use crate::support::pilot::{FORWARD, Pilot};

fn seek(session: &mut Session, tick: u64) {
    assert!(session.play_in_progress_mut().unwrap().seek(tick, u64::MAX));
}

fn hold(session: &mut Session, input: Input, ticks: u32) {
    (0..ticks).for_each(|_| session.advance(TICK, &input));
}

#[test]
fn any_moment_is_as_it_was_and_the_recorded_input_plays_on_to_the_same_end() {
    for name in ["chamber", "salvage"] {
        let template = Template::named(name).unwrap();
        let (mut session, replay) =
            (session(template.level()), Replay::read(template.solution.unwrap().as_bytes()).unwrap());
        session.play(None);
        let moment = |session: &Session| (session.world().state_hash(), session.world().events().len());
        let mut moments = vec![moment(&session)];
        for input in replay.ticks() {
            session.advance(TICK, &input);
            moments.push(moment(&session));
        }
        let mut random = fastrand::Rng::with_seed(5);
        for tick in (0..12).map(|_| random.usize(..moments.len())).chain([0, moments.len() - 200]) {
            seek(&mut session, tick as u64);
            assert_eq!(moment(&session), moments[tick], "{name} at tick {tick}");
        }
        // The player's input does not count until it takes over.
        hold(&mut session, Input { jump: true, ..FORWARD }, 199);
        assert_eq!(Some(&moment(&session)), moments.last());
        assert_eq!(session.world().recording(), Ok(&replay));
    }
}

#[test]
fn after_taking_over_the_recording_is_that_of_the_new_run() {
    let yard = Yard::new();
    let mut session = playing(&yard);
    hold(&mut session, FORWARD, 200);
    seek(&mut session, 100);
    session.play_in_progress_mut().unwrap().take_over();
    hold(&mut session, Input { walk: glam::Vec2::X, ..FORWARD }, 50);
    assert_eq!(session.play_in_progress().unwrap().timeline.range(), 0..=150);
    let mut again = yard.play();
    session.world().recording().unwrap().ticks().for_each(|input| again.step(&input));
    assert!(again.me().feet.x > 1.0 && again.state_hash() == session.world().state_hash());
}

#[test]
fn an_edit_holds_at_every_moment_and_changes_what_the_recorded_input_leads_to() {
    let mut yard = Yard::new();
    let wall = yard.brush([-3.0, 0.0, 3.0], [3.0, 3.0, 4.0], GREY);
    let (trigger, counter) =
        (yard.add("", boxed("trigger", [-2.0, 0.0, -1.0], [2.0, 2.0, 0.0])), yard.add("", at("counter", [0.0; 3])));
    yard.wire(trigger, "enter", counter, "add");
    let mut session = playing(&yard);
    hold(&mut session, FORWARD, 256);
    assert!(session.world().me().feet.z > 4.0);

    // Made at the end, these count in the past too.
    shift(&mut session, wall, [10.0, 0.0, 0.0]);
    set(&mut session, counter, "start", 40.0);
    seek(&mut session, 30);
    assert_eq!(now(session.world(), counter).state, "count 40");
    hold(&mut session, Input::default(), 226);
    assert!(session.world().me().feet.z < -1.0 && now(session.world(), counter).state == "count 41");
    // The future that has been played is the one that is kept.
    let hash = session.world().state_hash();
    seek(&mut session, 10);
    seek(&mut session, 256);
    assert_eq!(session.world().state_hash(), hash);
}
