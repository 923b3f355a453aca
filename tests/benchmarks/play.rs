//! CPU time from F5 to the first tick, and for a tick among 5,000 idle triggers with 200 props that never rest.

#[path = "../support/pilot.rs"]
#[expect(dead_code)]
mod pilot;
#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;

use glam::DVec3;
use timing::{Spread, on_process};
use transom::{Session, Setup};
use transom_core::{Id, Transform};
use transom_document::Document;
use transom_document::storage::import_map;
use transom_interop::ImportRequest;
use transom_level::replay::Input;
use transom_level::{Brush, Entity, Kind, Level, Object, Target, Wire};
use transom_world::TICK;

use crate::pilot::Pilot;

fn start(name: &str, document: Document, setup: &Setup) -> Session {
    let mut session = Session::new(document, &setup.registry, Default::default());
    let mut press = || {
        session.stop();
        let (time, ()) = on_process(|| {
            session.play(None);
            session.advance(TICK, &Input::default());
        });
        time
    };
    let times = [(); 5].map(|()| press());
    println!("{name}: F5 to the first tick {:.1?} at first; {}", times[0], Spread::of(times));
    session
}

/// The props are thrown to and fro among the triggers, which sense only the player.
fn crowd() -> Level {
    let floor = Brush::cuboid(DVec3::new(-200.0, -1.0, -200.0), DVec3::new(200.0, 0.0, 200.0), &"plaster".into());
    let at = |index: u32, side: u32, apart: f64, y: f64| {
        Transform::at(
            (DVec3::new((index % side).into(), 0.0, (index / side).into()) - f64::from(side) / 2.0).with_y(y / apart)
                * apart,
        )
    };
    let trigger =
        |index| Entity::new("trigger", at(index, 71, 2.0, 0.5)).wired(Wire::new("enter", Target::Itself, "disable"));
    let prop = |index| Entity::new("prop", at(index, 15, 1.5, 1.0 + f64::from(index % 7) * 0.3)).with("bounce", 1.0);
    let entities = (0..200)
        .map(prop)
        .chain((0..5000).map(trigger))
        .chain([Entity::new("player_start", Transform::at(DVec3::X * 150.0))]);
    Level::from_objects(entities.map(Kind::Entity).chain([Kind::Brush(floor)]).map(|kind| Object::new("", kind)))
}

/// Walks through the first doors, presses the button in the next room, and rides its lift down.
fn first_rooms(session: &mut Session) {
    let world = session.world_mut();
    for [x, y] in [[480.0, 0.0], [480.0, 576.0], [320.0, 576.0], [100.0, 576.0], [-48.0, 576.0]] {
        world.walk_to(x / 32.0, y / -32.0);
    }
    world.run_for(2.5);
    world.events().iter().for_each(|event| println!("  {event}"));
    println!("  the player has gone down {:.0} units", world.me().feet.y * -32.0);
}

fn main() -> Result<(), Box<dyn Error>> {
    let (setup, project) = (Setup::new(&[]), Path::new("no project"));
    for template in transom_starter::TEMPLATES {
        let folder = tempfile::tempdir()?;
        let level = template.create_in(folder.path())?;
        start(template.name, Document::new(level, folder.path(), &setup.environment), &setup);
    }
    let maps = std::env::var("TRANSOM_MAPS").map_err(|_| "TRANSOM_MAPS must name the folder of maps")?;
    let listing = transom_assets::Source::list(&transom_assets::Folder(maps.clone().into()));
    let e1m1 =
        listing.iter().find(|path| path.file_name().eq_ignore_ascii_case("e1m1.map")).ok_or("e1m1.map is not there")?;
    let (document, _) =
        import_map(&ImportRequest::new(&Path::new(&maps).join(e1m1.as_str()), project, &setup.environment))?;
    let mut session = start("e1m1", document, &setup);
    first_rooms(&mut session);

    let mut session =
        start("5,000 triggers and 200 props", Document::new(crowd(), project, &setup.environment), &setup);
    let (mut times, mut moving) = (Vec::new(), 0);
    for tick in 0..600 {
        let speed = ["3", "-3"][tick / 16 % 2];
        if tick % 16 == 0 {
            (1..=200).for_each(|id| session.world_mut().send(Id(id), "launch", speed));
        }
        times.push(on_process(|| session.advance(TICK, &Input::default())).0);
        moving += (1..=200)
            .flat_map(|id| session.world().inspect(Id(id)))
            .filter(|prop| prop.velocity != glam::Vec3::ZERO)
            .count();
    }
    println!("a tick with {} props moving: {}", moving / 600, Spread::of(times));
    Ok(())
}
