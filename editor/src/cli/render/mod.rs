mod frames;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use cpu_time::ThreadTime;
use glam::Vec3;
use serde_json::json;
use transom_core::{Bounds, Grid, LightView, MAX_COORDINATE, Overlay, Tint, write_file};
use transom_document::Units;
use transom_geometry::Camera;
use transom_overlays::{CellColors, Marks};
use transom_render::{Canvas, Gpu, Renderer};
use transom_world::{Quality, ViewSettings, World};

use self::frames::Timings;
use super::scene::Loaded;
use super::{Outcome, Report, print_problems, seconds};
use crate::Setup;
use crate::profile::Profile;
use crate::session::Purpose;

const MAX_SIDE: u32 = 4096;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layer {
    Grid,
    /// Triggers, and every other face that the game does not draw
    Triggers,
    /// Those faces, and storage boxes with what is in them
    Nodraw,
    /// Wires, and where movers go
    Wires,
    Hulls,
    /// Where sliceables are joined to one another and to the level
    Joints,
    /// The AI grid
    Ai,
    /// Air volumes and their leaks
    Pressure,
    /// What burns, freezes or carries current
    States,
    Segments,
    Lods,
    /// Cells in four colours, their openings, and any leak
    Pvs,
    /// How many triangles may be seen from each cell
    Heat,
    /// The light alone, on white
    Light,
    /// The bounced light alone, on white
    Bounce,
    /// The texels of lightmaps
    Texels,
    /// Light probes and reflection probes
    Probes,
}

fn quality(text: &str) -> Result<Quality, &'static str> {
    Quality::ALL.into_iter().find(|quality| quality.name() == text).ok_or("it must be low, medium or high")
}

#[derive(Args)]
pub(super) struct Render {
    /// A level, a pack, a map, a model or a particle script
    scene: PathBuf,
    /// The picture to write. An .hdr has the linear light, before exposure, bloom and tone mapping
    #[arg(short, long, value_name = "PNG", value_parser = super::ending_in(&["png", "hdr"]), required_unless_present = "frames")]
    output: Option<PathBuf>,
    /// Draw this many more frames, a tick apart, and report what they cost. The picture is the last
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    /// Where the camera is (default: the player start, else a view of everything)
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    #[arg(long, value_name = "WxH", value_parser = super::size_within::<MAX_SIDE>, default_value = "1280x720")]
    size: [u32; 2],
    /// Let clips and particles run this long first
    #[arg(long, value_name = "S", value_parser = seconds)]
    time: Option<f32>,
    /// Play the level for that time, with the player at the start
    #[arg(long)]
    play: bool,
    /// Play it with this input: for --time, or else to its end
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// What to draw over the level
    #[arg(long, value_delimiter = ',')]
    overlay: Vec<Layer>,
    /// low, medium or high (default: low on a software adapter, else high)
    #[arg(long, value_parser = quality)]
    quality: Option<Quality>,
    /// Submit everything, whether or not it is in view
    #[arg(long)]
    no_cull: bool,
    /// Draw only what a camera here would, which looks at the same target
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    cull_from: Option<Vec3>,
    /// The clip that a lone model plays (default: its first)
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let within = |number: &f32| f64::from(number.abs()) <= MAX_COORDINATE;
    let numbers: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok().filter(within)).collect();
    numbers
        .and_then(|numbers| <[f32; 3]>::try_from(numbers).ok())
        .map(Vec3::from)
        .ok_or("it must be three numbers of metres, as in 0,1.5,-4")
}

impl Render {
    pub fn run(self, setup: &Setup) -> Outcome {
        let scene = Loaded::open(&self.scene, self.clip.as_deref(), setup)?;
        let is_played = self.play || self.replay.is_some();
        let read = [&self.scene].into_iter().chain(&self.replay);
        let files = read.fold(scene.files(is_played), |files, file| files.with_file(file));
        self.output.iter().try_for_each(|output| files.check(output))?;
        let inputs = super::scene::inputs(self.replay.as_deref(), self.time)?;
        print_problems(&scene.problems(setup));
        let (gpu, shows) = (Gpu::headless()?, |layer| self.overlay.contains(&layer));
        let mut world = scene.world(setup, Purpose::Picture, shows(Layer::Triggers) || shows(Layer::Nodraw));
        print_problems(&Vec::from_iter(world.baked().lighting.iter().flat_map(|lighting| lighting.problems())));
        if is_played {
            world = world.into_play(None)
        } else if !shows(Layer::Nodraw) {
            world.hide_stored()
        }
        for input in &inputs {
            scene.step(&mut world, input);
        }
        let is_hdr = self.output.iter().flat_map(|path| path.extension()).any(|own| own.eq_ignore_ascii_case("hdr"));
        let (canvas, mut renderer) = gpu.catching(|| (Canvas::new(&gpu, self.size, true), Renderer::new(&gpu)))?;
        if let Ok(home) = crate::setup::home() {
            renderer.set_block_cache(std::sync::Arc::new(transom_bake::BlockFolder(crate::setup::cache_folder(&home))));
        }
        let draw = |world: &World, renderer: &mut Renderer| {
            let (viewing, start) = (self.viewing(world, &gpu), Instant::now());
            let mut frame = world.frame(&viewing);
            let (culling, overlay) = (start.elapsed(), self.overlay(world, &viewing));
            if is_hdr {
                frame.sky.exposure = 1.0;
            }
            let stats = gpu.catching(|| renderer.draw(&frame, &overlay, &canvas.target, &canvas.view));
            stats.map(|stats| (frame, stats, culling))
        };
        // The first uploads the level, and is not timed.
        let ((mut frame, mut stats, _), mut timings) = (draw(&world, &mut renderer)?, Timings::default());
        renderer.is_timed = true;
        for _ in 0..self.frames.unwrap_or(0) {
            gpu.wait()?;
            let culling;
            let start = ThreadTime::now();
            scene.step(&mut world, &Default::default());
            (frame, stats, culling) = draw(&world, &mut renderer)?;
            let taken = start.elapsed();
            gpu.wait()?;
            timings.push(taken, Profile::of(&world, &frame, culling, &stats, &mut renderer, &canvas.target));
        }
        let encode = || match is_hdr {
            true => canvas.read_light(&gpu).map(|light| transom_core::texture::to_hdr(self.size[0], &light)),
            false => canvas.read(&gpu).map(|picture| picture.to_png()),
        };
        if let Some(output) = &self.output {
            write_file(output, &gpu.catching(encode)??)?;
        }
        let [near, middle, far, grass] = frame.main.plant_counts;
        let mut json = json!({
            "draw_calls": stats.draw_calls,
            "triangles": stats.triangles,
            "views": frame.views().count(),
            "portal_depth": frame.views().map(|view| view.stencil_level).max(),
            "particles": stats.particles,
            "foliage": { "near": near, "middle": middle, "far": far, "grass": grass },
        });
        json.as_object_mut().into_iter().for_each(|keys| keys.extend(timings.json()));
        let wrote = self.output.iter().map(|output| format!("Wrote {}", output.display()));
        Ok(Report::new(json, Vec::from_iter(wrote.chain(timings.lines(&world))).join("\n")))
    }

    fn viewing(&self, world: &World, gpu: &Gpu) -> ViewSettings {
        let aspect = self.size[0] as f32 / self.size[1] as f32;
        let quality = self.quality.unwrap_or(gpu.default_quality());
        let culled_from = self.cull_from.map(|eye| self.camera(Some(eye), world, aspect));
        ViewSettings {
            culling: !self.no_cull,
            culled_from,
            quality,
            ..ViewSettings::new(self.camera(self.eye, world, aspect), aspect)
        }
    }

    fn overlay(&self, world: &World, viewing: &ViewSettings) -> Overlay {
        let shows = |layer| self.overlay.contains(&layer);
        let light_views = [
            (Layer::Light, LightView::LightOnly),
            (Layer::Bounce, LightView::BounceOnly),
            (Layer::Texels, LightView::Texels),
        ];
        let tints = [(Layer::Segments, Tint::Segments), (Layer::Lods, Tint::Lods)];
        let tint = tints.into_iter().find(|(layer, _)| shows(*layer)).map_or(Tint::None, |(_, tint)| tint);
        let mut overlay = Overlay {
            grid: shows(Layer::Grid).then_some(Grid { step: 0.25, on_faces: true, is_z_up: false }),
            tint,
            light_view: light_views
                .into_iter()
                .find(|(layer, _)| shows(*layer))
                .map_or(LightView::Full, |(_, view)| view),
            ..Overlay::default()
        };
        world.draw_hud(None, &mut overlay);
        let marks = Marks {
            triggers: shows(Layer::Triggers),
            storage: shows(Layer::Nodraw),
            wires: shows(Layer::Wires),
            joints: shows(Layer::Joints),
            pressure: shows(Layer::Pressure),
            states: shows(Layer::States),
        };
        transom_overlays::draw_marks(world, viewing, marks, &[], &mut overlay);
        if shows(Layer::Lods) {
            transom_overlays::draw_bands(world, viewing.camera.position, &mut overlay);
        }
        if shows(Layer::Probes) {
            transom_overlays::draw_probes(world, viewing.camera.position, &mut overlay);
        }
        if shows(Layer::Ai) {
            let summary = transom_overlays::draw_grid(
                world,
                viewing,
                &[],
                &|metres| Units::Metres.rough_length(metres),
                &mut overlay,
            );
            overlay.captions.push(summary);
        }
        if shows(Layer::Hulls) {
            transom_overlays::draw_hulls(world, viewing, &mut overlay);
        }
        if let Some((_, colors)) =
            [(Layer::Heat, CellColors::Heat), (Layer::Pvs, CellColors::Sight)].into_iter().find(|layer| shows(layer.0))
        {
            let counts = transom_overlays::draw_cells(world, viewing, colors, None, &mut overlay);
            overlay.captions.extend(counts.key.into_iter().take(1).map(|(_, line)| line));
            transom_overlays::draw_leak(world, &mut overlay);
        }
        overlay
    }

    fn camera(&self, eye: Option<Vec3>, world: &World, aspect: f32) -> Camera {
        let bounds = world.bounds().unwrap_or(Bounds::around(Vec3::ZERO, 4.0));
        let overview = || Camera::framing(bounds.center(), bounds.radius(), Vec3::new(-0.6, -0.6, -1.0), aspect);
        let default = world.player_camera().unwrap_or_else(overview);
        match (eye, self.target) {
            (None, None) => default,
            (eye, target) => Camera::looking_at(eye.unwrap_or(default.position), target.unwrap_or(bounds.center())),
        }
    }
}
