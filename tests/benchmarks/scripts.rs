//! CPU time of a tick with scripted entities, the time from saving a script to its running, and to stopping a harmful one.

#[path = "../scripting/harmful.rs"]
mod harmful;
#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use timing::{Spread, on_process};
use transom::{Session, Setup, Watcher};
use transom_core::{Id, Transform, write_file};
use transom_document::Document;
use transom_level::replay::Input;
use transom_level::{Brush, Entity, Kind, Level, Object};

const TICKS: u32 = 128;
const RUNS: usize = 7;
const SAVES: usize = 20;
const MOVER: &str = "return { name = 'mover', state = { angle = 0 }, tick = function(self, seconds)
    self.state.angle += seconds * SPEED
    self:place(self:position() + vector.create(math.sin(self.state.angle), 0, 0) * seconds, self.state.angle)
end }";
const IDLER: &str =
    "return { name = 'idler', state = { count = 0 }, receive = function(self) self.state.count += 1 end }";
/// The same entity with no script.
const INERT: &str = r#"{"format": "transom-classes", "format_version": 1, "classes": [{"name": "inert"}]}"#;

fn playing(project: &Path, class: &str, count: usize) -> Session {
    let place = |index: usize| Transform::at([(index % 100) as f64, 1.0, (index / 100) as f64].into());
    let entities = (0..count).map(|index| Kind::Entity(Entity::new(class, place(index))));
    let floor =
        Brush::cuboid([0.0, -1.0, 0.0].into(), [100.0, 0.0, 100.0].into(), &"starter/materials/brick.png".into());
    let level = Level::from_objects(entities.chain([Kind::Brush(floor)]).map(|kind| Object::new("", kind)));
    let setup = Setup::new(&[]);
    let mut session =
        Session::new(Document::new(level, project, &setup.environment), &setup.registry, Default::default());
    session.play(None);
    session
}

fn milliseconds_a_tick(mut session: Session) -> Result<f64, Box<dyn Error>> {
    let run = |_| on_process(|| (0..TICKS).for_each(|_| session.world_mut().step(&Input::default()))).0;
    let median = Spread::of((0..RUNS).map(run)).median().as_secs_f64() * 1e3 / f64::from(TICKS);
    session.script_errors().next().map_or(Ok(median), |error| Err(error.message.as_str().into()))
}

/// By the wall clock, with the watcher's wait for quiet. `edit` gives a script that sets `version` as it ticks.
fn saves(project: &Path, what: &str, edit: impl Fn(&str, usize) -> String) -> Result<(), Box<dyn Error>> {
    let mut session = playing(project, "mover", 1000);
    let (watcher, mut times) = (Watcher::new(vec![project.to_owned()], || ()), Vec::new());
    for version in 0..SAVES {
        std::thread::sleep(Duration::from_millis(200));
        watcher.take_changed();
        let source = edit(&MOVER.replace("SPEED", &format!("1 self.state.version = {version}")), version);
        let start = Instant::now();
        write_file(&project.join("scripts/mover.luau"), source.as_bytes())?;
        while !watcher.take_changed() {
            std::thread::sleep(Duration::from_millis(1));
        }
        session.document.reload_assets();
        session.sync();
        session.world_mut().step(&Input::default());
        times.push(start.elapsed());
        if !session.world().inspect(Id(1))[0].state.ends_with(&format!("version = {version}}}")) {
            return Err("the saved script does not run".into());
        }
    }
    println!("{what}, to its first tick in 1000 entities: {}", Spread::of(times));
    Ok(())
}

/// By the wall clock.
fn slowest_stop(project: &Path) -> Result<Duration, Box<dyn Error>> {
    let mut slowest = Duration::ZERO;
    for (code, _) in harmful::HARMFUL {
        let source = format!("return {{ name = 'bad', tick = function() {code} end }}");
        write_file(&project.join("scripts/bad.luau"), source.as_bytes())?;
        let (mut session, start) = (playing(project, "bad", 1), Instant::now());
        session.world_mut().step(&Input::default());
        slowest = slowest.max(start.elapsed());
        session.script_errors().next().ok_or(format!("{code} was not stopped"))?;
    }
    Ok(slowest)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let project = folder.path();
    let mover = MOVER.replace("SPEED", "1");
    for (file, text) in [("scripts/mover.luau", &*mover), ("scripts/idler.luau", IDLER), ("classes.json", INERT)] {
        write_file(&project.join(file), text.as_bytes())?;
    }
    for (class, count) in [("mover", 1000), ("idler", 10_000)] {
        let scripted = milliseconds_a_tick(playing(project, class, count))?;
        let inert = milliseconds_a_tick(playing(project, "inert", count))?;
        println!("{count} of {class}: {scripted:.3} ms a tick, and {inert:.3} ms with no script");
    }
    println!("The slowest harmful script is stopped after {:.0?}", slowest_stop(tempfile::tempdir()?.path())?);
    saves(project, "From saving new code", |source, _| source.into())?;
    saves(project, "From saving a new schema", |source, version| {
        source.replace("state = {", &format!("inputs = {{ 'input_{version}' }}, state = {{"))
    })
}
