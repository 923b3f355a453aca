//! The built-in door's behaviour, built as a game's own class from nothing but the public API.

use transom_runtime as api;
use transom_runtime::{Class, Classes, Error, Game, Input, Pack, Spawn};

#[allow(dead_code)]
#[path = "../world/src/classes/mover.rs"]
mod mover;

use mover::{DIRECTION, DISTANCE, DOOR, MOVED_BY, Mover, SPEED};

#[test]
fn a_game_s_own_door_moves_as_the_built_in_one_whose_name_it_takes() -> Result<(), Error> {
    let door = Class::new("sliding_door", "", || Mover::sliding(&DOOR))
        .solid()
        .door()
        .model("starter/kit/door.dse")
        .choice(DIRECTION.name(), &["up"], "")
        .choice(MOVED_BY.name(), &["wires"], "")
        .number(DISTANCE.name(), 0.0, 0.0..=9.0, "")
        .number(SPEED.name(), 4.0, 0.1..=9.0, "")
        .flag("is_mine", true, "")
        .input("open", "");
    let mut classes = Classes::default();
    classes.add(door)?;
    let mut game = Game::start(&Pack::from_bytes(include_bytes!("../examples/yard.tpack"))?, None, &classes)?;
    let mut doors = Vec::new();
    for (class, x) in [("sliding_door", 50.0), ("transom:sliding_door", 60.0)] {
        let door = game.spawn(Spawn::new(class, [x, 0.0, 0.0]).number(DISTANCE.name(), 2.0))?;
        game.send(door, "open", "")?;
        doors.push(door);
    }
    for (height, is_open) in [(1.0, false), (2.0, true)] {
        game.advance(0.25, &Input::default());
        let states = doors.iter().filter_map(|door| game.get(*door));
        let states = Vec::from_iter(states.map(|door| (door.flag("is_mine"), door.position()[1], door.is_open())));
        assert_eq!(states, [(Some(true), height, is_open), (None, height, is_open)]);
    }
    Ok(())
}
