//! Takes the manual's pictures of the window. With names as arguments, it takes only those.
#![allow(clippy::unwrap_used)]

#[path = "../../tests/support/driver.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod driver;

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use egui::vec2;
use glam::DVec3;
use image::codecs::jpeg::JpegEncoder;
use transom::Setup;
use transom_document::{Motion, ops};
use transom_geometry::Camera;

use self::driver::Driver;

static SETUP: LazyLock<Setup> = LazyLock::new(|| Setup::new(&[]));

type Outcome = Result<(), Box<dyn Error>>;

struct Picture {
    name: &'static str,
    template: &'static str,
    /// The eye and the target.
    camera: [[f32; 3]; 2],
    /// An object's label.
    selected: &'static str,
    commands: &'static [&'static str],
}

const fn picture(
    name: &'static str,
    template: &'static str,
    camera: [[f32; 3]; 2],
    selected: &'static str,
    commands: &'static [&'static str],
) -> Picture {
    Picture { name, template, camera, selected, commands }
}

const LAB: [[f32; 3]; 2] = [[-5.0, 2.2, -0.5], [1.5, 2.4, -11.0]];
const YARD: [[f32; 3]; 2] = [[4.5, 3.5, 7.0], [-1.0, 1.2, -1.0]];
const WORKS: [[f32; 3]; 2] = [[4.5, 4.6, 7.0], [-1.0, 1.2, -3.0]];
const ABOVE_FACILITY: [[f32; 3]; 2] = [[12.0, 24.0, 16.0], [-3.0, 0.0, -4.0]];

const PICTURES: &[Picture] = &[
    picture("showcase", "Showcase", [[17.0, 9.0, -10.0], [30.0, 8.0, -34.0]], "Weighing plate", &[]),
    picture("views", "Works", WORKS, "", &["Four views"]),
    picture("cut-away", "Facility", ABOVE_FACILITY, "Lobby ceiling", &["Cut away roofs", "Unlit", "Layers"]),
    picture("profiler", "Room", YARD, "", &["Profiler"]),
    picture("chamber", "Chamber", [[4.0, 9.5, 12.0], [11.0, 4.0, -4.0]], "Button", &[]),
    picture("portals", "Chamber", [[0.9, 7.5, 12.6], [-0.1, 7.1, 9.0]], "Blue portal", &[]),
    picture("brushes", "Valley", [[-3.0, 3.4, 17.0], [3.0, 4.0, 0.0]], "Arches", &[]),
    picture("splines", "Valley", [[-10.0, 20.0, 50.0], [-23.0, 4.0, 22.0]], "West road", &["Edit splines"]),
    picture("wiring", "Facility", LAB, "Controls", &["Wiring"]),
    picture("scripting", "Facility", [[3.5, 2.0, -18.5], [0.0, 2.5, -25.0]], "Reactor", &[]),
    picture("playing", "Works", WORKS, "", &["Simulate"]),
    picture("cutting", "Salvage", [[5.0, 4.6, 4.5], [1.5, 2.8, -3.0]], "Hull", &["Show joints"]),
    picture("ai-grid", "Facility", [[-6.5, 3.5, 10.5], [-14.0, 0.0, 5.0]], "Guard", &["Show the AI grid"]),
    picture("visibility", "Facility", [[2.0, 3.0, 10.5], [-3.0, 0.5, 2.0]], "", &["Show the PVS"]),
    picture("models", "Room", YARD, "Figure", &["Model"]),
    picture("materials", "Room", YARD, "North wall", &["Material"]),
    picture("particles", "Room", YARD, "Fire", &["Particles"]),
    picture("assets", "Room", YARD, "Bench", &[]),
    picture("shipping", "Facility", LAB, "", &["Maximise the viewport", "Play from the start"]),
];

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/pictures").join(name)
}

fn wait_until(_what: &str, mut is_done: impl FnMut() -> bool) {
    while !is_done() {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
}

fn wait_for_bakes(editor: &mut Driver) {
    editor.settle();
    editor.wait_until("it is baked", |editor| !editor.app().session().is_baking());
    editor.settle();
}

fn staged(picture: &Picture, size: egui::Vec2) -> Driver {
    let mut editor = Driver::with(picture.template);
    // Each step would otherwise draw the level again.
    editor.command("Animate while editing");
    editor.harness.set_size(size);
    editor.app_mut().set_camera(&Camera::looking_at(picture.camera[0].into(), picture.camera[1].into()));
    let document = editor.app_mut().document_mut();
    let is_it = |id: &&transom_core::Id| document.indexes().label_of(**id) == picture.selected;
    let selected = document.level().objects.keys().find(is_it).copied();
    assert!(selected.is_some() || picture.selected.is_empty(), "there is no {}", picture.selected);
    document.select(selected);
    wait_for_bakes(&mut editor);
    editor.command("High quality");
    picture.commands.iter().for_each(|command| editor.command(command));
    match picture.name {
        "scripting" => editor.click("Edit its class"),
        "materials" => {
            editor.fill("Find asset", "brick");
            editor.click("rough_brick.material");
        }
        _ => {}
    }
    editor.send(egui::Event::PointerGone);
    editor
}

fn still(picture: &Picture) -> Outcome {
    let mut editor = staged(picture, vec2(1360.0, 800.0));
    if !editor.app().is_in_player() {
        editor.command("Animate while editing");
    }
    for _ in 0..3 {
        // Or the Profiler would show the wait for earlier frames.
        editor.app().device().poll(wgpu::PollType::wait_indefinitely())?;
        editor.harness.step();
    }
    let pixels = image::DynamicImage::from(editor.harness.render()?).into_rgb8();
    let file = File::create(file(&format!("{}.jpg", picture.name)))?;
    Ok(JpegEncoder::new_with_quality(std::io::BufWriter::new(file), 85).encode_image(&pixels)?)
}

/// A lamp goes round the store, and each frame waits for its light.
fn moving_lamp() -> Outcome {
    const FRAMES: u32 = 16;
    const UNCHANGED: u8 = 255;
    let camera = [[-6.2, 2.3, 7.6], [-13.0, 1.3, 6.2]];
    let mut editor = staged(&picture("", "Facility", camera, "Key light", &[]), vec2(1100.0, 620.0));
    let place = |frame: u32| {
        let angle = f64::from(frame) / f64::from(FRAMES) * std::f64::consts::TAU;
        DVec3::new(-9.75 + angle.cos() * 0.9, 1.25, 7.0 + angle.sin() * 1.1)
    };
    let lamp = *editor.document().selection().first().unwrap();
    let values = [("brightness", 3.0.into()), ("range", 9.0.into()), ("shadows", true.into())];
    for (key, value) in values.into_iter().chain([("color", vec![0.25, 0.6, 1.0].into())]) {
        editor.app_mut().document_mut().edit("Change", |tx| ops::set_property(tx, lamp, key, value))?;
    }
    let mut frames = Vec::new();
    for frame in 0..FRAMES {
        let step = Motion::Move(place(frame) - editor.transform().position);
        editor.app_mut().document_mut().transact(|tx| ops::move_selected(tx, "Move", step))?;
        wait_for_bakes(&mut editor);
        frames.push(editor.harness.render()?);
    }
    let palette = color_quant::NeuQuant::new(10, UNCHANGED.into(), frames[0].as_raw());
    let (width, height) = (frames[0].width() as u16, frames[0].height() as u16);
    let mut gif = gif::Encoder::new(File::create(file("editing.gif"))?, width, height, &palette.color_map_rgb())?;
    gif.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = vec![UNCHANGED; frames[0].len() / 4];
    for frame in frames {
        let changed = frame.pixels().zip(&mut shown).map(|(pixel, old)| {
            let new = palette.index_of(&pixel.0) as u8;
            if std::mem::replace(old, new) == new { UNCHANGED } else { new }
        });
        let frame = gif::Frame::from_indexed_pixels(width, height, Vec::from_iter(changed), Some(UNCHANGED));
        gif.write_frame(&gif::Frame { delay: 14, dispose: gif::DisposalMethod::Keep, ..frame })?;
    }
    Ok(())
}

fn main() -> Outcome {
    let is_wanted = |name: &str| std::env::args().len() == 1 || std::env::args().any(|wanted| wanted == name);
    std::fs::create_dir_all(file(""))?;
    PICTURES.iter().filter(|picture| is_wanted(picture.name)).try_for_each(still)?;
    if is_wanted("editing") { moving_lamp() } else { Ok(()) }
}
