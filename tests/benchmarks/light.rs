//! Bounced light on real maps: from nothing on one thread and on two, while e1m1 is edited, and at ten times its size.

#[path = "../support/timing.rs"]
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use glam::DVec3;
use timing::{Spread, on_wall};
use transom::{Session, Setup};
use transom_bake::BakeMode;
use transom_core::Id;
use transom_document::storage::import_map;
use transom_document::{Document, Motion, ops};
use transom_interop::ImportRequest;
use transom_level::{Level, Object};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn open(map: &Path, setup: &Setup) -> Outcome<Document> {
    Ok(import_map(&ImportRequest::new(map, map, &setup.environment))?.0)
}

fn from_nothing(document: &Document, threads: usize) -> Outcome<Duration> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (level, schemas, assets) = (document.level(), document.schemas(), document.assets());
    let once = |_| on_wall(|| pool.install(|| drop(transom_bake::lighting(level, schemas, assets)))).0;
    Ok(Spread::of((0..5).map(once)).median())
}

/// Until the world has other light, asking as often as the window does. None if the edit changed none.
fn until_new_light(session: &mut Session, start: Instant) -> Option<Duration> {
    let before = session.lighting().map(std::sync::Arc::as_ptr);
    loop {
        session.sync();
        if session.lighting().map(std::sync::Arc::as_ptr) != before {
            return Some(start.elapsed());
        } else if !session.is_baking() {
            return None;
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}

fn edits(map: &Path, setup: &Setup) -> Outcome<()> {
    let start = Instant::now();
    let mut session = Session::new(open(map, setup)?, &setup.registry, BakeMode::Background { cache: None });
    println!("from opening to the first light: {:.1?}", until_new_light(&mut session, start).ok_or("it has none")?);
    let ids = |test: &dyn Fn(Id, &Object) -> bool| {
        Vec::from_iter(session.document.level().objects.iter().filter(|(id, own)| test(**id, own)).map(|(id, _)| *id))
    };
    let lamps = ids(&|_, object| object.entity().is_some_and(|entity| entity.class == "point_light"));
    let brushes = ids(&|id, object| {
        object.brush().is_some_and(|brush| brush.content() == Default::default())
            && session.document.tree().owner(id).is_none()
    });
    let mut random = fastrand::Rng::with_seed(22);
    for (what, ids, moves) in
        [("a brighter lamp", &lamps, false), ("a moved lamp", &lamps, true), ("a moved brush", &brushes, true)]
    {
        let mut times = Vec::new();
        for _ in 0..20 {
            session.settle_light();
            let (id, by, start) =
                (ids[random.usize(..ids.len())], DVec3::AXES[random.usize(..3)] * 0.25, Instant::now());
            session.document.edit(what, |tx| match moves {
                true => ops::apply_motion(tx, [id], Motion::Move(by)),
                false => ops::set_property(tx, id, "brightness", 3.into()),
            })?;
            times.extend(until_new_light(&mut session, start));
            session.document.undo()?;
        }
        println!("{what}: {}", Spread::of(times));
    }
    Ok(())
}

/// In a process of its own, for its peak memory.
fn copies(map: &Path, count: u32, setup: &Setup) -> Outcome<()> {
    let document = open(map, setup)?;
    let is_plain = |(id, object): &(&Id, &std::sync::Arc<Object>)| {
        document.tree().owner(**id).is_none() && object.group().is_none() && !document.tree().has_children(**id)
    };
    let copy = |index: u32| {
        let motion = Motion::Move(DVec3::new(f64::from(index % 4), 0.0, f64::from(index / 4)) * 160.0);
        document
            .level()
            .objects
            .iter()
            .filter(is_plain)
            .map(move |(_, object)| motion.applied_to(object, true).under(None))
    };
    let level = Level { settings: document.level().settings.clone(), ..Level::from_objects((0..count).flat_map(copy)) };
    let start = ProcessTime::now();
    let texels =
        transom_bake::lighting(&level, document.schemas(), document.assets()).0.ok_or("it is flat")?.texel_count();
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak memory is reported")?;
    println!("{count} of e1m1: {texels} texels, {:.2?} of CPU, a peak of {}", start.elapsed(), peak.trim());
    Ok(())
}

fn main() -> Outcome<()> {
    let maps = PathBuf::from(std::env::var_os("TRANSOM_MAPS").ok_or("TRANSOM_MAPS must name the folder of maps")?);
    let (setup, e1m1) = (Setup::new(&[]), maps.join("e1m1.map"));
    if let Some(count) = std::env::args().find_map(|argument| argument.strip_prefix("--copies=")?.parse().ok()) {
        return copies(&e1m1, count, &setup);
    }
    for name in ["dm4", "e1m1", "lq_e0m1", "lq_e1m1"] {
        let document = open(&maps.join(format!("{name}.map")), &setup)?;
        let (one, two) = (from_nothing(&document, 1)?, from_nothing(&document, 2)?);
        println!("{name}: {one:.1?} on one thread, {two:.1?} on two, {:.2} times as fast", one.div_duration_f64(two));
    }
    edits(&e1m1, &setup)?;
    for count in [1, 10] {
        if !Command::new(std::env::current_exe()?).arg(format!("--copies={count}")).status()?.success() {
            return Err("a run failed".into());
        }
    }
    Ok(())
}
