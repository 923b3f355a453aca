//! Checking a level and starting Play, with many wires that each go to a pattern of their own.

use divan::Bencher;
use transom::{Session, Setup};
use transom_core::Transform;
use transom_document::Document;
use transom_level::{Entity, Kind, Level, Object, Target, Wire};

const PATTERNS: [&str; 4] = ["Lamp_N_*", "*_N_top", "*_N_*", "L*_N_t*p"];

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

#[divan::bench(consts = [1000, 10_000], args = PATTERNS, sample_count = 7)]
fn open_and_play<const WIRES: usize>(bencher: Bencher, pattern: &str) {
    let (setup, level) = (Setup::new(&[]), level(WIRES, pattern));
    bencher.bench_local(|| {
        let document = Document::new(level.clone(), "no project".as_ref(), &setup.environment);
        assert!(
            document.problems().iter().all(|problem| problem.kind.name() != "dead-wire"),
            "a pattern finds nothing"
        );
        let mut session = Session::new(document, &setup.registry, Default::default());
        session.play(None);
        session
    });
}

fn main() {
    divan::main();
}
