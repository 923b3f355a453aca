//! Bakes of the potentially visible set: from nothing on one thread and on two, at scale, and after edits to e1m1.

#[path = "../support/timing.rs"]
mod timing;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use glam::{DVec3, Vec3};
use timing::{Spread, on_wall};
use transom::{Session, Setup};
use transom_bake::BakeMode;
use transom_core::{Id, Transform};
use transom_document::storage::import_map;
use transom_document::{Document, Motion, ops};
use transom_interop::ImportRequest;
use transom_level::{Brush, Entity, Kind, Level, Object};
use transom_scene::Visibility;
use transom_scene::lighting::{LIGHTING, LightModel};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn from_nothing(document: &Document, threads: usize) -> Outcome<Duration> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (level, schemas, assets) = (document.level(), document.schemas(), document.assets());
    let once = |_| on_wall(|| pool.install(|| drop(transom_bake::visibility(level, schemas, assets)))).0;
    Ok(Spread::of((0..5).map(once)).median())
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
    println!("after an edit, the safe answer and the leak verdict: {}", Spread::of(safe));
    println!("the refined answer: {}; a whole bake {whole:.1?}", Spread::of(refined));
    println!("the refined answer, where the edit left it sealed: {}", Spread::of(sealed));
    Ok(())
}

/// Against one tile, with the same random pairs of points asked in each.
fn tiled(one: &Document, setup: &Setup) -> Outcome<()> {
    let bounds = one.shapes().level_bounds().ok_or("the map is empty")?;
    let (count, mut random) = (one.level().objects.size() as u64, fastrand::Rng::with_seed(1));
    let offset = |tile: u64| DVec3::new((tile % 6) as f64, 0.0, (tile / 6) as f64) * 128.0;
    let bake = |tiles: u64| {
        let copies = (0..tiles).flat_map(|tile| {
            one.level().objects.values().map(move |object| {
                let parent = object.parent.map(|id| Id(id.0 + tile * count));
                Motion::Move(offset(tile)).applied_to(object, true).under(parent)
            })
        });
        let level = Level { settings: one.level().settings.clone(), ..Level::from_objects(copies) };
        let document = Document::new(level, one.file().project(), &setup.environment);
        let start = ProcessTime::now();
        let visibility = transom_bake::visibility(document.level(), document.schemas(), document.assets());
        visibility.map(|visibility| (visibility, start.elapsed().as_secs_f64())).ok_or("it has no PVS")
    };
    let ((single, single_time), (all, all_time)) = (bake(1)?, bake(30)?);
    let points = std::iter::repeat_with(|| bounds.min + bounds.size() * Vec3::from([(); 3].map(|()| random.f32())));
    let points = Vec::from_iter(points.filter(|point| single.cell_at(*point).is_some()).take(4000));
    let visible = |visibility: &Visibility, tile: u64| {
        let moved = |point: Vec3| point + offset(tile).as_vec3();
        points.as_chunks().0.iter().filter(|[from, to]| visibility.may_see(moved(*from), moved(*to))).count()
    };
    println!(
        "e1m1 tiled 30 times: {} cells, {:.1} times one tile's {single_time:.2} s of CPU; of 2,000 pairs at most {} visible in a tile, against {}",
        all.count(),
        all_time / single_time,
        (0..30).map(|tile| visible(&all, tile)).max().unwrap_or(0),
        visible(&single, 0)
    );
    Ok(())
}

fn rubble(setup: &Setup) -> Outcome<()> {
    let (mut random, material) = (fastrand::Rng::with_seed(3), "starter/materials/brick.png".into());
    let cuboid = |min: DVec3, max: DVec3| Object::new("", Kind::Brush(Brush::cuboid(min, max, &material)));
    let size = DVec3::new(40.0, 4.0, 40.0);
    let walls =
        DVec3::AXES.into_iter().flat_map(|axis| [cuboid(-axis, size - size * axis), cuboid(size * axis, size + axis)]);
    let cubes = (0..500).map(|_| {
        let pivot = DVec3::new(3.0 + random.f64() * 34.0, 1.5, 3.0 + random.f64() * 34.0);
        let axis = DVec3::new(random.f64(), random.f64(), random.f64()).normalize();
        Motion::Turn { pivot, axis, degrees: random.f64() * 180.0 }.applied_to(&cuboid(pivot - 0.5, pivot + 0.5), true)
    });
    let start = Object::new("", Kind::Entity(Entity::new("player_start", Transform::at(DVec3::ONE))));
    let document =
        Document::new(Level::from_objects(walls.chain(cubes).chain([start])), "".as_ref(), &setup.environment);
    println!("a room with 500 tilted cubes: {:.1?}", from_nothing(&document, 0)?);
    Ok(())
}

fn main() -> Outcome<()> {
    let maps = PathBuf::from(std::env::var_os("TRANSOM_MAPS").ok_or("TRANSOM_MAPS must name the folder of maps")?);
    let setup = Setup::new(&[]);
    let open = |name: &str| {
        import_map(&ImportRequest::new(&maps.join(format!("{name}.map")), &maps, &setup.environment))
            .map(|imported| imported.0)
    };
    for name in ["dm4", "e1m1", "e2m2", "lq_e0m1", "lq_e1m1", "lq_e3m4", "lqdm13"] {
        let document = open(name)?;
        let (one, two) = (from_nothing(&document, 1)?, from_nothing(&document, 2)?);
        println!("{name}: {one:.1?} on one thread, {two:.1?} on two: {:.2} times", one.div_duration_f64(two));
    }
    tiled(&open("e1m1")?, &setup)?;
    rubble(&setup)?;
    // Light is baked at the same time, unless it is flat.
    for model in [LightModel::Quake, LightModel::Flat] {
        let mut document = open("e1m1")?;
        document.edit("Lighting", |tx| tx.set_setting(LIGHTING.name(), model.name()))?;
        println!("{} lighting:", model.name());
        edits(document, &setup)?;
    }
    Ok(())
}
