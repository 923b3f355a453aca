//! Checking a level and starting Play, with many wires that each go to a pattern of their own.

use cpu_time::ProcessTime;
use transom::{Session, Setup};
use transom_core::Transform;
use transom_document::Document;
use transom_level::{Entity, Kind, Level, Object, Target, Wire};

const WIRES: usize = 1000;
const RUNS: usize = 7;

/// Each relay has a wire that finds one lamp, by `pattern` with its number in place of `N`.
fn level(wires: usize, pattern: &str) -> Level {
    Level::from_objects((0..wires).flat_map(|index| {
        let entity = |class| Entity::new(class, Transform::at([index as f64, 0.0, 0.0].into()));
        let wire = Wire::new("triggered", Target::Name(pattern.replace('N', &index.to_string())), "enable");
        [
            Object::new(&format!("Relay {index}"), Kind::Entity(entity("relay").wired(wire))),
            Object::new(&format!("Lamp_{index}_top"), Kind::Entity(entity("point_light"))),
        ]
    }))
}

fn milliseconds(level: &Level, setup: &Setup) -> Result<f64, Box<dyn std::error::Error>> {
    let start = ProcessTime::now();
    let document = Document::new(level.clone(), "no project".as_ref(), &setup.environment);
    if document.problems().iter().any(|problem| problem.kind.name() == "dead-wire") {
        return Err("a pattern finds nothing".into());
    }
    let mut session = Session::new(document, &setup.registry, Default::default());
    session.play(None);
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let setup = Setup::new(&[]);
    for pattern in ["Lamp_N_*", "*_N_top", "*_N_*", "L*_N_t*p"] {
        let (levels, mut least) = ([WIRES, WIRES * 10].map(|wires| level(wires, pattern)), [f64::MAX; 2]);
        for size in [0, 1].repeat(RUNS) {
            least[size] = least[size].min(milliseconds(&levels[size], &setup)?);
        }
        let [few, many] = least;
        println!("{pattern}: {WIRES} wires {few:.1} ms, ten times as many {many:.1} ms, ratio {:.1}", many / few);
    }
    Ok(())
}
