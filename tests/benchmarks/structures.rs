//! CPU time to joint a wall of parts, and what an explosion among 200 of them adds to a tick.

#[path = "../support/timing.rs"]
mod timing;

use glam::DVec3;
use timing::{Spread, on_thread};
use transom::Setup;
use transom_core::{Id, Transform};
use transom_document::Document;
use transom_level::replay::Input;
use transom_level::{Brush, Entity, Kind, Level, Object};
use transom_world::World;

const EXPLOSION: Id = Id(2);

/// Half-metre blocks on a floor, 10 wide and 4 high, each course shifted by half, and each a sliceable of its own.
fn pile(count: u32, setup: &Setup) -> World {
    let brush = |min: DVec3, max: DVec3| {
        Object::new("", Kind::Brush(Brush::cuboid(min, max, &"starter/materials/steel.material".into())))
    };
    let entity = |class: &str, at: DVec3| Entity::new(class, Transform::at(at));
    let mut objects = vec![
        brush(DVec3::new(-150.0, -1.0, -150.0), DVec3::new(150.0, 0.0, 150.0)),
        Object::new("", Kind::Entity(entity("explosion", DVec3::new(2.5, 1.0, 1.25)).with("blast", 4.0))),
        Object::new("", Kind::Entity(entity("player_start", DVec3::Z * -40.0))),
    ];
    for cell in (0..count).map(|index| glam::uvec3(index % 10, index / 10 % 4, index / 40).as_dvec3()) {
        let min = (cell + DVec3::X * (cell.y % 2.0) / 2.0) / 2.0;
        objects.push(Object::new(
            "",
            Kind::Entity(entity("sliceable", min).with("model", "").with("inside", "starter/materials/foam.material")),
        ));
        objects.push(brush(min, min + 0.5).under(Some(Id(objects.len() as u64))));
    }
    let document = Document::new(Level::from_objects(objects), "no project".as_ref(), &setup.environment);
    let scene = transom_bake::bake(document.level(), document.schemas(), document.assets()).shipped();
    World::new(&scene, document.assets(), &setup.registry)
}

fn main() {
    let setup = Setup::new(&[]);
    for count in [500, 2000, 8000] {
        let world = pile(count, &setup);
        let (time, world) = on_thread(|| world.into_play(None));
        let strips = world.parts().map(|part| part.joints.len()).sum::<usize>();
        println!("{count} parts, {strips} ends of strips: Play begins in {time:.0?}");
    }
    let run = |_| {
        let mut world = pile(200, &setup).into_play(None);
        let tick = |world: &mut World| on_thread(|| world.step(&Input::default())).0;
        let idle = (0..64).map(|_| tick(&mut world)).min().unwrap_or_default();
        world.send(EXPLOSION, "explode", "");
        let added = Spread::of((0..320).map(|_| tick(&mut world).saturating_sub(idle)));
        let (pieces, mean, worst) = (world.parts().count(), added.mean(), added.worst());
        println!("explosion: {pieces} pieces; adds {mean:.2?} a tick over 5 s, at most {worst:.2?}");
    };
    (0..3).for_each(run);
}
