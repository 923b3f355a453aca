//! What particles, decals and sounds make of doors, props, walls and portals.

use glam::Vec3;
use transom_world::Source;

use super::*;

#[test]
fn particles_stop_at_a_door_while_editing_and_at_a_prop_in_play() {
    const RAIN: &str = "particles 400 maintype source\n{ name source spraytype drop sprayrate 30 }\n{ name drop sprite \
                        starter/sprites/glow.png startsize 4 lifetime 5 gravity -400 bounce 0.01 bouncefriction 1 }\n";
    let lowest = |class: &str, plays: bool| {
        let mut yard = Yard::new();
        yard.add("", at("emitter", [0.0, 4.0, 0.0]).with("script", "rain.aur"));
        yard.add("", at(class, [0.0; 3]));
        let assets = assets_with([("rain.aur", RAIN.into())]);
        let scene = transom_bake::bake(&yard.level(), &SETUP.environment.schemas, &assets).shipped();
        let world = World::new(&scene, &assets, &SETUP.registry);
        let mut world = if plays { world.into_play(None) } else { world };
        world.run_for(2.0);
        let batches = frame(&world, [0.0, 2.0, 9.0], [0.0, 2.0, 0.0]).main.particles;
        batches[0].quads.iter().map(|(_, quad)| quad.position.y).fold(f32::MAX, f32::min)
    };
    let [floor, prop] = ["relay", "prop"].map(|class| lowest(class, true));
    let door = [false, true].map(|plays| lowest("sliding_door", plays));
    assert!(floor < 0.1 && prop > 0.4 && door.iter().all(|height| *height > 2.0), "{floor} {prop} {door:?}");
}

#[test]
fn a_decal_lies_on_a_door_and_goes_up_with_it() {
    let mut yard = Yard::new();
    let door = yard.add("", at("sliding_door", [0.0; 3]).with("direction", "up").with("distance", 2.0));
    let decal = yard.add("", at("decal", [0.0, 1.2, 0.1]));
    let mut world = yard.play();
    let height = |world: &World| {
        let all = frame(world, [0.0, 2.0, 9.0], [0.0, 2.0, 0.0]).main.copies;
        let own = all.iter().filter(|copies| copies.piece.source == Source::Decal).flat_map(|copies| copies.places());
        own.filter(|place| place.id == decal).find_map(|place| place.bounds.valid()).unwrap().center().y
    };
    assert!((height(&world) - 1.2).abs() < 0.05);
    world.send(door, "open", "");
    world.run_for(3.0);
    assert!((height(&world) - 3.2).abs() < 0.05);
}

#[test]
fn a_wall_muffles_a_sound_and_a_portal_carries_it() {
    let loudness = |build: fn(&mut Yard) -> [f64; 3]| {
        let mut yard = Yard::new();
        let place = build(&mut yard);
        let sound = yard.add("", at("sound", place).with("sound", "starter/sounds/hiss.wav").with("range", 24.0));
        let mut world = yard.play();
        world.send(sound, "play", "");
        world.run_for(0.1);
        let heard = world.heard(&world.player_camera().unwrap());
        heard.first().map_or(0.0, |sound| Vec3::new(sound.gains[0], sound.gains[1], 0.0).length())
    };
    let open = loudness(|_| [0.0, 1.0, -2.0]);
    let walled = loudness(|yard| {
        yard.partition(false);
        [0.0, 1.0, -2.0]
    });
    assert!(open > 0.1 && (0.1..0.2).contains(&(walled / open)), "{walled} of {open}");
    let through = loudness(|yard| {
        yard.portals();
        [27.0, 1.0, 0.0]
    });
    assert!(loudness(|_| [27.0, 1.0, 0.0]) == 0.0 && through > 0.01, "{through}");
}
