//! Importing, drawing, editing, saving and walking real maps. `TRANSOM_MAPS` names a folder that holds `lq_e3m4.map`
//! and `lq_e1m1.map` (LibreQuake), and `e1m1.map` (Quake).

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use cpu_time::ThreadTime;
use glam::{DVec3, Vec2, Vec3};
use timing::Spread;
use transom::{Session, Setup};
use transom_core::{Id, Overlay};
use transom_document::storage::{self, import_map};
use transom_document::tools::{Pointer, Tool, Tools};
use transom_document::{Document, Motion, Viewport, ops, query};
use transom_geometry::{Camera, Ray};
use transom_interop::ImportRequest;
use transom_level::Level;
use transom_level::replay::Input;
use transom_render::{Canvas, Gpu, Renderer};
use transom_world::ViewSettings;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: Vec2 = Vec2::new(1280.0, 720.0);

struct Bench {
    setup: Setup,
    renderer: Renderer,
    canvas: Canvas,
}

impl Bench {
    fn import(&self, file: &Path) -> Result<Document> {
        Ok(import_map(&ImportRequest::new(file, file, &self.setup.environment))?.0)
    }

    /// Builds the frame and records and submits its draw calls. What the GPU then does is on other threads.
    fn draw(&mut self, session: &Session, camera: Camera, overlay: &Overlay) {
        let frame = session.world().frame(&ViewSettings::new(camera, SIZE.x / SIZE.y));
        self.renderer.draw(&frame, overlay, &self.canvas.target, &self.canvas.view);
    }

    fn import_and_draw(&mut self, file: &Path) -> Result<()> {
        let start = ThreadTime::now();
        let document = self.import(file)?;
        let (imported, problems) = (start.elapsed(), document.problems().len());
        let session = Session::new(document, &self.setup.registry, Default::default());
        let (baked, bounds) = (start.elapsed(), session.world().bounds().ok_or("the map is empty")?);
        self.draw(&session, Camera::framing(bounds.center(), bounds.radius(), Vec3::NEG_ONE, 1.0), &Overlay::default());
        let brushes = session.document.level().objects.values().filter(|object| object.brush().is_some()).count();
        println!(
            "{brushes} brushes, {problems} problems: imported at {imported:.0?}, baked at {baked:.0?}, all drawn \
             at {:.0?}",
            start.elapsed()
        );
        Ok(())
    }

    /// Edits a copy in place. The save is timed by the clock on the wall, since it waits for the disk.
    fn edit_and_save(&self, file: &Path) -> Result<()> {
        let (folder, bytes) = (tempfile::tempdir()?, std::fs::read(file)?);
        let copy = folder.path().join("copy.map");
        std::fs::write(&copy, &bytes)?;
        let document = storage::open_map(&ImportRequest::new(&copy, folder.path(), &self.setup.environment), bytes)?.0;
        let mut session = Session::new(document, &self.setup.registry, Default::default());
        let objects = session.document.level().objects.clone();
        let (brushes, entities): (Vec<_>, Vec<_>) = objects.iter().partition(|(_, object)| object.brush().is_some());
        for (name, all) in [("a brush", brushes), ("an entity", entities)] {
            let mut times = [Vec::new(), Vec::new()];
            for (id, _) in all.iter().step_by(all.len() / 20) {
                let start = ThreadTime::now();
                session.document.edit("Move", |tx| ops::apply_motion(tx, [**id], Motion::Move(DVec3::Y)))?;
                session.sync();
                std::hint::black_box(session.document.problems());
                times[0].push(start.elapsed());
                let start = Instant::now();
                storage::save_as(&mut session.document, &copy)?;
                times[1].push(start.elapsed());
            }
            let [edit, save] = times.map(Spread::of);
            println!("moving {name} in place: {edit}; saving then: {save}");
        }
        Ok(())
    }

    fn tiled(&self, file: &Path) -> Result<Session> {
        let one = self.import(file)?;
        let size = one.shapes().level_bounds().ok_or("the map is empty")?.size().as_dvec3().ceil();
        let count = one.level().objects.size() as u64;
        let copies = (0..16).flat_map(|tile| {
            let motion = Motion::Move(size * DVec3::new((tile % 4) as f64, 0.0, (tile / 4) as f64));
            let objects = one.level().objects.values();
            objects.map(move |object| {
                motion.applied_to(object, true).under(object.parent.map(|id| Id(id.0 + tile * count)))
            })
        });
        let level = Level { settings: one.level().settings.clone(), ..Level::from_objects(copies) };
        Ok(Session::new(Document::new(level, file, &self.setup.environment), &self.setup.registry, Default::default()))
    }

    /// Drags brushes all over the level with the pointer, each from inside the level where it can be seen.
    fn drag(&mut self, file: &Path) -> Result<()> {
        let (mut session, mut tools, mut times) = (self.tiled(file)?, Tools::default(), [Vec::new(), Vec::new()]);
        let brushes: Vec<Id> = session
            .document
            .level()
            .objects
            .keys()
            .copied()
            .filter(|id| session.document.shapes().solid(*id).is_some())
            .collect();
        tools.choose(Tool::Select);
        for id in brushes.iter().step_by(397) {
            let center = session.document.shapes().bounds_of([*id]).ok_or("a brush has no bounds")?.center();
            let viewport = Viewport::new(Camera::looking_at(center + Vec3::new(2.0, 2.5, 3.0), center), SIZE, 0.0);
            let pointer = |step: u8| Pointer {
                viewport,
                pixel: SIZE / 2.0 + Vec2::X * f32::from(step) * 45.0,
                ctrl: false,
                shift: false,
                to_corner: false,
                fit: None,
            };
            let Some(hit) = query::hits_under(&session.document, &viewport, SIZE / 2.0).find(|hit| hit.face.is_some())
            else {
                continue;
            };
            session.document.select([hit.id]);
            self.draw(&session, viewport.camera, &Overlay::default());
            tools.press(&mut session.document, &pointer(0))?;
            for step in 1..10 {
                self.canvas.read(self.renderer.gpu())?;
                let start = ThreadTime::now();
                tools.moved(&mut session.document, &pointer(step))?;
                let has_moved = !session.sync().is_empty();
                std::hint::black_box(session.document.problems());
                let overlay =
                    tools.overlay(&session.document, &viewport, &query::markers(&session.document, &viewport));
                times[0].extend(has_moved.then(|| start.elapsed()));
                self.draw(&session, viewport.camera, &overlay);
                times[1].extend(has_moved.then(|| start.elapsed()));
            }
            tools.cancel(&mut session.document);
            session.sync();
        }
        for (name, times) in ["to the patched world and overlay", "to the submitted picture"].into_iter().zip(times) {
            println!("a step among {} brushes, {name}: {}", brushes.len(), Spread::of(times));
        }
        Ok(())
    }

    /// Runs at every step that the player has room for, straight and at a slant, and then about at random.
    fn walk(&self, file: &Path) -> Result<()> {
        let mut session = Session::new(self.import(file)?, &self.setup.registry, Default::default());
        let (steps, mut random) = (steps(&session.document), fastrand::Rng::with_seed(1));
        let lowest = session.world().bounds().ok_or("the map is empty")?.min.y;
        let (mut tried, mut snagged, mut fallen) = (0, 0, 0);
        for ((below, above), slant) in steps.into_iter().flat_map(|step| [0.0, 0.3].map(|slant| (step, slant))) {
            let yaw = Camera::angles_of(above - below).0 + slant;
            let mut stands = |feet: Vec3| {
                session.play(Some(&Camera::new(feet + Vec3::Y * 1.62, yaw, 0.0)));
                session.world_mut().run_for(0.1);
                session.world().player().is_some_and(|player| player.feet.distance(feet) < 0.04)
            };
            let aside = glam::Quat::from_rotation_y(slant) * (above - below) + below;
            if !(stands(above) && stands(aside) && stands(below)) {
                continue;
            }
            let mut run = |input: Input| {
                session.world_mut().step(&input);
                session.world().player().map_or(f32::MIN, |player| player.feet.y)
            };
            tried += 1;
            if !(0..12).any(|_| run(Input { walk: Vec2::Y, ..Input::default() }) > above.y) {
                snagged += 1;
                println!("snagged from {below} to {above}");
            }
            let mut wander = |_| {
                run(Input {
                    walk: Vec2::Y,
                    turn: Vec2::X * (random.f32() - 0.5) * 30.0,
                    jump: random.u8(..40) == 0,
                    ..Input::default()
                })
            };
            fallen += usize::from((0..640).any(|tick| wander(tick) < lowest));
        }
        println!("{tried} runs at a step: {snagged} snagged; after 10 s more at random, {fallen} had left the level");
        Ok(())
    }
}

/// Where the feet stand before and on each step that can be reached from under a roof.
fn steps(document: &Document) -> Vec<(Vec3, Vec3)> {
    let brushes = document
        .level()
        .objects
        .iter()
        .filter(|(_, object)| object.brush().is_some_and(|brush| brush.collides() && !brush.is_volume()));
    let solids = brushes.filter_map(|(id, _)| document.shapes().solid(*id));
    let edges = solids.flat_map(|solid| {
        solid.seams().filter_map(|([from, to], faces)| {
            let [top, riser] = if solid.planes[faces[0]].normal.y == 1.0 { faces } else { [faces[1], faces[0]] }
                .map(|face| solid.planes[face].normal);
            (top.y == 1.0 && riser.y == 0.0).then(|| (from.midpoint(to).as_vec3(), riser.as_vec3()))
        })
    });
    let step = |(edge, outward): (Vec3, Vec3)| {
        let origin = edge + outward * 0.75 + Vec3::Y * 0.01;
        let [floor, roof] =
            [Vec3::NEG_Y, Vec3::Y].map(|direction| query::cast(document, &Ray { origin, direction }, 0.0, |_| true));
        let below = floor.zip(roof)?.0.point;
        (0.05..=0.5625).contains(&(edge.y - below.y)).then_some((below, edge + outward * 0.3))
    };
    edges.filter_map(step).collect()
}

fn main() -> Result<()> {
    let folder = std::env::var_os("TRANSOM_MAPS")
        .ok_or("set TRANSOM_MAPS to a folder that holds lq_e3m4.map, lq_e1m1.map and e1m1.map")?;
    let (folder, gpu) = (Path::new(&folder), Gpu::headless()?);
    // Small, since a software adapter's pixels are no part of what is measured.
    let mut bench =
        Bench { setup: Setup::new(&[]), renderer: Renderer::new(&gpu), canvas: Canvas::new(&gpu, [64, 36], false) };
    bench.import_and_draw(&folder.join("lq_e3m4.map"))?;
    bench.edit_and_save(&folder.join("lq_e1m1.map"))?;
    bench.drag(&folder.join("e1m1.map"))?;
    bench.walk(&folder.join("e1m1.map"))
}
