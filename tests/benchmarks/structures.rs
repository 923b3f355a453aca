//! CPU time to joint a wall of parts, and what an explosion among 200 of them adds to a tick.

use cpu_time::ThreadTime;
use glam::DVec3;
use transom::Setup;
use transom_core::{Id, Transform};
use transom_document::Document;
use transom_level::replay::Input;
use transom_level::{Brush, Entity, Kind, Level, Object};
use transom_world::World;

const EXPLOSION: Id = Id(2);

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ThreadTime::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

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
        let (time, world) = milliseconds(|| world.into_play(None));
        let strips = world.parts().map(|part| part.joints.len()).sum::<usize>();
        println!("{count} parts, {strips} ends of strips: Play begins in {time:.0} ms");
    }
    let run = |_| {
        let mut world = pile(200, &setup).into_play(None);
        let tick = |world: &mut World| milliseconds(|| world.step(&Input::default())).0;
        let idle = (0..64).map(|_| tick(&mut world)).fold(f64::MAX, f64::min);
        world.send(EXPLOSION, "explode", "");
        let ticks = Vec::from_iter((0..320).map(|_| tick(&mut world) - idle));
        let worst = (0..ticks.len()).max_by(|a, b| ticks[*a].total_cmp(&ticks[*b])).unwrap_or(0);
        let mean = ticks.iter().sum::<f64>() / ticks.len() as f64;
        println!(
            "explosion: {} pieces; adds {mean:.2} ms a tick over 5 s, at most {:.2} ms (tick {worst})",
            world.parts().count(),
            ticks[worst]
        );
    };
    (0..3).for_each(run);
}
