pub mod driver;
pub mod edits;
pub mod map_text;
pub mod monkey;
pub mod pilot;
pub mod scenes;
#[cfg(target_os = "linux")]
pub mod screen;
pub mod solids;
pub mod yard;

use std::path::Path;
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use transom::export::{Exporter, Format};
use transom::{Session, Setup};
use transom_core::{Overlay, Texture};
use transom_document::Document;
use transom_level::Level;
use transom_render::{Canvas, Gpu, Renderer, Stats};
use transom_starter::Template;
use transom_world::Frame;

pub const CRATE: &str = "starter/models/crate.dse";
pub const FIGURE: &str = "starter/models/figure.dse";
pub const GREY: &str = "starter/materials/measure_grey.png";

pub static SETUP: LazyLock<Setup> = LazyLock::new(|| Setup::new(&[]));

pub fn template(name: &str) -> Level {
    Template::named(name).unwrap().level()
}

/// Untitled, with only the built-in assets.
pub fn session(level: Level) -> Session {
    session_in(level, "no project".as_ref())
}

pub fn session_in(level: Level, project: &Path) -> Session {
    Session::new(Document::new(level, project, &SETUP.environment), &SETUP.registry, Default::default())
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    transom_core::write_file(path, contents.as_ref()).unwrap();
}

pub fn built_in(path: &str) -> Vec<u8> {
    transom_starter::built_in().read(&path.into()).unwrap().to_vec()
}

/// A script whose large particles have one colour and stay where they are.
pub fn blob_script([red, green, blue]: [u8; 3]) -> String {
    format!(
        "particles 9 maintype source\n{{ name source spraytype blob sprayrate 60 }}\n{{ name blob sprite \
         starter/sprites/glow.png rendermode solid lifetime 0.1 startsize 60\nstartred {red} endred {red} startgreen \
         {green} endgreen {green} startblue {blue} endblue {blue} }}\n"
    )
}

/// How many texels are nearly a pure colour, given with components of 0 and 1.
pub fn count_color(picture: &Texture, color: [u8; 3]) -> usize {
    picture
        .texels
        .iter()
        .filter(|texel| (0..3).all(|channel| texel[channel].abs_diff(color[channel] * 255) < 40))
        .count()
}

fn drawn(frame: &Frame, overlay: &Overlay) -> (Canvas, Gpu, Stats) {
    static RENDERER: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Renderer::new(&Gpu::headless().unwrap()).into());
    let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
    let canvas = Canvas::new(renderer.gpu(), [160, 160], false);
    let stats = renderer.draw(frame, overlay, &canvas.target, &canvas.view);
    (canvas, renderer.gpu().clone(), stats)
}

pub fn draw(frame: &Frame, overlay: &Overlay) -> (Texture, Stats) {
    let (canvas, gpu, stats) = drawn(frame, overlay);
    (canvas.read(&gpu).unwrap(), stats)
}

/// The same picture in linear light.
pub fn draw_light(frame: &Frame, overlay: &Overlay) -> Vec<[f32; 3]> {
    let (canvas, gpu, _) = drawn(frame, overlay);
    canvas.read_light(&gpu).unwrap()
}

pub fn transom(folder: &Path, arguments: &str) -> Output {
    program(folder, arguments).output().unwrap()
}

pub fn program(folder: &Path, arguments: &str) -> Command {
    // Without the variable, Mesa complains on standard error.
    let mut command = Command::new(env!("CARGO_BIN_EXE_transom"));
    command.env("XDG_RUNTIME_DIR", folder).env("TRANSOM_HOME", folder.join(".home"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// For what another thread or process does. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// As a game gets it, with only the built-in assets.
pub fn pack_of(level: &Level) -> transom_runtime::Pack {
    transom_runtime::Pack::from_bytes(&exported(&session(level.clone()).document, Format::Pack)).unwrap()
}

pub fn exported(document: &Document, format: Format) -> Vec<u8> {
    Exporter::new(&[document], format).unwrap().run(&Default::default()).unwrap().bytes
}

pub fn glb_json(bytes: &[u8]) -> serde_json::Value {
    serde_json::from_slice(&bytes[20..][..u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize]).unwrap()
}
