//! Bakes of the potentially visible set: from nothing on one thread and on two, and after edits to e1m1.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec3;
use transom::{Session, Setup};
use transom_bake::BakeMode;
use transom_document::{Document, Motion, ops};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn from_nothing(document: &Document, threads: usize) -> Outcome<f64> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (level, schemas, assets) = (document.level(), document.schemas(), document.assets());
    let once = |_| {
        let start = Instant::now();
        pool.install(|| transom_bake::visibility(level, schemas, assets));
        start.elapsed()
    };
    Ok(median((0..5).map(once).collect()))
}

/// Each moves a structural brush by a quarter of a metre, and is undone before the next.
fn edits(document: Document, setup: &Setup) -> Outcome<()> {
    let whole = from_nothing(&document, 0)?;
    let is_structure = |id: &_| {
        document.tree().owner(*id).is_none()
            && document
                .object(*id)
                .and_then(|object| object.brush())
                .is_some_and(|brush| brush.content() == Default::default())
    };
    let brushes = Vec::from_iter(document.level().objects.keys().copied().filter(is_structure));
    let (mut session, mut random) =
        (Session::new(document, &setup.registry, BakeMode::Background { cache: None }), fastrand::Rng::with_seed(8));
    let (mut safe, mut refined, mut sealed) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..20 {
        session.settle();
        let (id, by) = (
            brushes[random.usize(..brushes.len())],
            DVec3::AXES[random.usize(..3)] * if random.bool() { 0.25 } else { -0.25 },
        );
        let start = Instant::now();
        session.document.edit("Move", |tx| ops::apply_motion(tx, [id], Motion::Move(by)))?;
        for (times, must_be_refined) in [(&mut safe, false), (&mut refined, true)] {
            while (session.sync(), session.world().baked().visibility.as_ref())
                .1
                .is_none_or(|visibility| must_be_refined && !visibility.is_refined)
            {
                std::thread::sleep(Duration::from_micros(500));
            }
            times.push(start.elapsed());
        }
        sealed.extend(session.leak().is_none().then(|| start.elapsed()));
        session.document.undo()?;
    }
    let (count, worst) = (sealed.len(), refined.iter().max().copied().unwrap_or_default());
    println!(
        "20 edits: safe answer and leak verdict {:.1} ms, refined {:.1} ms, worst {worst:.0?}; whole bake {whole:.0} \
         ms",
        median(safe),
        median(refined)
    );
    println!("the {count} that left it sealed: refined {:.1} ms", median(sealed));
    Ok(())
}

fn main() -> Outcome<()> {
    let maps = PathBuf::from(std::env::var_os("TRANSOM_MAPS").ok_or("TRANSOM_MAPS must name the folder of maps")?);
    let setup = Setup::new(&[]);
    let open = |name: &str| {
        transom_document::storage::import_map(&maps.join(format!("{name}.map")), &[], &maps, &setup.environment)
            .map(|imported| imported.0)
    };
    for name in ["dm4", "e1m1", "e2m2", "lq_e0m1", "lq_e1m1", "lq_e3m4", "lqdm13"] {
        let document = open(name)?;
        let (one, two) = (from_nothing(&document, 1)?, from_nothing(&document, 2)?);
        println!("{name}: {one:.0} ms on one thread, {two:.0} ms on two: {:.2} times", one / two);
    }
    edits(open("e1m1")?, &setup)
}
