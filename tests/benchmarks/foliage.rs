//! Opening, walking in and painting a wood of 2 by 2 km, with a million trees and ten tufts a square metre.

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use glam::{DVec3, IVec2, Vec2, Vec3};
use timing::{Spread, on_thread};
use transom::{Session, Setup};
use transom_core::model::Mesh;
use transom_core::{Bounds, Id, Overlay, Transform};
use transom_document::{Dab, Document, Sculpt, ops};
use transom_geometry::Camera;
use transom_level::foliage::{Cover, Footing, chance, span};
use transom_level::spline::Purpose;
use transom_level::{Entity, Foliage, Kind, Level, Object, Spline, Terrain};
use transom_render::{Canvas, Gpu, Renderer};
use transom_world::{Frame, Piece, Quality, ViewSettings};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SPECIES: [Id; 4] = [Id(3), Id(4), Id(5), Id(6)];

fn wood(chunks: u32) -> Level {
    let (mut terrain, half) = (Terrain::flat(chunks, 1.0), chunks as i32 * 32);
    terrain.change_all(|_, at, sample| sample.set_height((at.x * 0.01).sin() * 20.0 + (at.y * 0.023).cos() * 9.0));
    let mut species = ["pine", "oak", "birch", "grass"].map(|name| {
        let (kind, density) = if name == "grass" { (name, 10.0) } else { ("tree", 0.08) };
        let model = format!("starter/plants/{name}.dse");
        let properties =
            [("model", model.into()), ("kind", kind.into()), ("density", density.into()), ("spacing", 1.0.into())];
        Foliage { properties: properties.map(|(key, value)| (key.to_owned(), value)).into(), ..Foliage::default() }
    });
    let tree = species[0].species();
    for cell in span([-half, half - 1].map(IVec2::splat)) {
        species[3].set_cover(cell, Cover { footing: Footing::TERRAIN, share: 255 });
        if cell % 2 == IVec2::ZERO {
            let ([x, z, scale, yaw], [pick, ..]) = (chance(1, cell), chance(2, cell));
            let at = cell.as_vec2() + Vec2::new(x, z) * 1.9;
            species[(pick * 3.0) as usize].add(tree.sapling(at, Footing::TERRAIN, Vec3::Y, [scale, yaw]));
        }
    }
    let sun = Entity::new("sun", Transform { rotation: [-45.0, 60.0, 0.0].into(), ..Transform::default() });
    let kinds = [Kind::Terrain(terrain), Kind::Entity(sun)].into_iter().chain(species.map(Kind::Foliage));
    Level::from_objects(kinds.map(|kind| Object::new("", kind)))
}

fn report(what: &str, times: Vec<Duration>) {
    println!("  {what}: {}", Spread::of(times));
}

/// At 5 m/s and 60 frames a second, turning slowly, with the sun's three cascades.
fn frame(session: &Session, step: u32) -> Frame {
    let at = Vec2::new(step as f32 / 12.0 - 100.0, 3.0);
    let ground = session
        .document
        .indexes()
        .landscape
        .terrains()
        .find_map(|(_, terrain)| terrain.surface(at))
        .map_or(0.0, |surface| surface.0);
    let camera = Camera::new(Vec3::new(at.x, ground + 1.7, at.y), step as f32 * 0.004, 0.0);
    session.world().frame(&ViewSettings { quality: Quality::High, ..ViewSettings::new(camera, 16.0 / 9.0) })
}

fn open(chunks: u32, view_distance: f64) -> Result<Session> {
    let mut level = wood(chunks);
    Arc::make_mut(&mut level.settings).properties.insert("last_band".into(), view_distance.into());
    let (file, setup) = (transom_level::write(&std::mem::take(&mut level)), Setup::new(&[]));
    let start = ThreadTime::now();
    let document = Document::new(
        transom_level::read(&file).map_err(|error| error.in_file("the wood"))?,
        "no project".as_ref(),
        &setup.environment,
    );
    let session = Session::new(document, &setup.registry, Default::default());
    std::hint::black_box((session.document.problems(), frame(&session, 0)));
    let trees: usize = session.document.indexes().landscape.species().map(|(_, foliage)| foliage.stem_count()).sum();
    println!(
        "{} m, {trees} trees seen to {view_distance} m, {} MB: opened in {:.2?}",
        chunks * 64,
        file.len() >> 20,
        start.elapsed()
    );
    Ok(session)
}

fn walk(session: &Session) {
    let (mut times, mut calls) = (Vec::new(), 0);
    for step in 1..2400 {
        let (time, frame) = on_thread(|| frame(session, step));
        times.push(time);
        calls = frame
            .views()
            .map(|view| view.plants.iter().map(|planted| planted.copies.piece.parts.len()).sum())
            .fold(calls, usize::max);
    }
    report(&format!("four views, terrain included, with at most {calls} foliage draw calls in one"), times);
}

/// The renderer's share is what a frame costs with its plants, less what it costs without. Every part is one
/// triangle here, or a software adapter would take minutes; the calls and the instances are the same.
fn submit(session: &Session) -> Result<()> {
    let gpu = Gpu::headless()?;
    let speck = Arc::new(Mesh { indices: vec![0; 3], ..Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.1)) });
    let (mut renderer, canvas, mut times) = (Renderer::new(&gpu), Canvas::new(&gpu, [32, 18], false), Vec::new());
    for step in 0..12 {
        let mut frame = frame(session, step);
        for planted in frame
            .shadows
            .iter_mut()
            .map(|shadow| &mut shadow.view)
            .chain([&mut frame.main])
            .flat_map(|view| &mut view.plants)
        {
            let Piece { model, parts, bounds, source } = &*planted.copies.piece;
            let parts = parts.iter().map(|part| part.with_mesh(speck.clone())).collect();
            planted.copies.piece =
                Arc::new(Piece { model: model.clone(), parts, bounds: *bounds, source: source.clone() });
        }
        let mut cost = |frame: &Frame| {
            let (elapsed, _) = on_thread(|| renderer.draw(frame, &Overlay::default(), &canvas.target, &canvas.view));
            canvas.read(&gpu).map(|_| elapsed)
        };
        let with = cost(&frame)?;
        frame
            .shadows
            .iter_mut()
            .map(|shadow| &mut shadow.view)
            .chain([&mut frame.main])
            .for_each(|view| view.plants.clear());
        times.extend((step > 1).then_some(with.saturating_sub(cost(&frame)?)));
    }
    report("recording and submitting the foliage", times);
    Ok(())
}

fn paint(session: &mut Session) -> Result<()> {
    for (row, what) in ["erasing", "planting", "raising the ground"].into_iter().enumerate() {
        let mut times = Vec::new();
        for step in 0..100 {
            let dab = Dab { center: Vec3::new(step as f32 * 4.0 - 100.0, 30.0, 3.0), radius: 16.0, strength: 1.0 };
            frame(session, step * 48);
            let start = ThreadTime::now();
            match row {
                0 => ops::thin(&mut session.document.transaction(), &SPECIES, dab, 1.0)?,
                1 => ops::plant(&mut session.document.transaction(), &SPECIES, dab)?,
                _ => ops::sculpt(&mut session.document.transaction(), Id(1), Sculpt::Raise, dab, 0.0)?,
            }
            session.sync();
            std::hint::black_box((session.document.problems(), frame(session, step * 48)));
            times.push(start.elapsed());
        }
        session.document.commit();
        report(&format!("a dab of 16 m radius and its views, {what}"), times);
    }
    Ok(())
}

/// One of its eleven points goes aside, half a metre a step.
fn drag_road(session: &mut Session) -> Result<()> {
    let points = (0..=10).map(|index| DVec3::new(f64::from(index) * 100.0 - 600.0, 0.0, f64::from(index % 2) * 20.0));
    let road = Object::new("", Kind::Spline(Spline::new(Purpose::Road, points)));
    let id = session.document.edit("Add", |tx| tx.add([road]))?[0];
    session.document.transact(|tx| ops::lay_on_ground(tx, id))?;
    session.sync();
    let mut times = Vec::new();
    for _ in 0..100 {
        frame(session, 0);
        let start = ThreadTime::now();
        ops::change_spline(&mut session.document.transaction(), id, |road| road.points[5].position.z += 0.5)?;
        session.sync();
        std::hint::black_box((session.document.problems(), frame(session, 0)));
        times.push(start.elapsed());
    }
    report("a step of dragging a point of a 1 km road, and its views", times);
    Ok(session.document.transact(ops::delete_selected)?)
}

fn main() -> Result<()> {
    let mut session = open(32, 2000.0)?;
    walk(&session);
    drag_road(&mut session)?;
    paint(&mut session)?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    println!(
        "  {}",
        status.lines().find(|line| line.starts_with("VmHWM")).unwrap_or("this system does not tell peak memory")
    );
    [16, 32].into_iter().try_for_each(|chunks| open(chunks, 300.0).map(|session| walk(&session)))?;
    submit(&session)?;
    session.document.select(SPECIES);
    session.document.transact(ops::delete_selected)?;
    session.sync();
    println!("2048 m with no foliage");
    walk(&session);
    Ok(())
}
