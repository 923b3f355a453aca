//! The built-in classes. A new one is a file here and a line in the list.

pub(crate) mod breakable;
pub(crate) mod custom;
pub(crate) mod player;
pub(crate) mod sliceable;

mod air;
mod animated;
mod camera;
mod catcher;
mod clouds;
mod decal;
mod elements;
mod emitter;
mod fizzler;
mod floor_button;
mod ladder;
mod light;
mod light_volume;
mod logic;
mod mover;
mod pickup;
mod player_start;
mod portal;
mod prop;
mod rotator;
mod salvage;
mod skybox;
mod sound;
mod spawner;
mod storage_box;
mod sun;
mod train;
mod trigger;
mod walker;

use glam::DVec3;
use transom_formats::{AssetKind, Body, ClassSchema, Outline, Placing, PropertySchema, Transform};

use crate::class::Class;

/// By the palette's headings.
pub(crate) fn all() -> Vec<(&'static str, Vec<Class>)> {
    let kit = vec![
        mover::sliding_door(),
        floor_button::class(),
        mover::wall_button(),
        prop::class(),
        spawner::dropper(),
        fizzler::class(),
        spawner::launcher(),
        catcher::class(),
        prop::energy_ball(),
    ];
    let triggers = vec![
        trigger::plain(),
        trigger::goal(),
        trigger::hurt(),
        trigger::push(),
        trigger::teleport(),
        trigger::destination(),
        trigger::remove(),
        trigger::change_level(),
    ];
    let movers = vec![
        mover::turning_door(),
        mover::lift(),
        train::class(),
        train::point(),
        rotator::class(),
        ladder::class(),
        breakable::class(),
        animated::class(),
    ];
    vec![
        ("Basics", vec![player_start::class(), emitter::class(), emitter::zone(), decal::class()]),
        (
            "Light and sky",
            vec![sun::class(), light::point(), light::spot(), light_volume::class(), skybox::class(), clouds::class()],
        ),
        ("Kit", kit),
        ("Portals", vec![portal::class(), pickup::gun(), portal::mirror(), portal::monitor()]),
        (
            "Cutting",
            vec![
                sliceable::class(),
                pickup::cutter(),
                salvage::class(),
                air::class(),
                air::valve(),
                elements::source(),
                sliceable::explosion(),
            ],
        ),
        ("Triggers", triggers),
        ("Movers", movers),
        (
            "Logic",
            vec![logic::relay(), logic::auto(), logic::timer(), logic::counter(), logic::branch(), logic::gate()],
        ),
        ("AI", vec![walker::seed(), walker::class()]),
        ("Storage", vec![storage_box::class(), spawner::plain()]),
        ("Sound and camera", vec![sound::class(), sound::voice_line(), camera::class()]),
    ]
}

fn from_kit(folder: &str, name: &str, extension: &str) -> String {
    if name.is_empty() { String::new() } else { format!("starter/{folder}/{name}.{extension}") }
}

/// Each of these takes the name of a starter file, or "" for none.
fn model(file: &str) -> PropertySchema {
    PropertySchema::asset("model", "Model", AssetKind::Model, &from_kit("kit", file, "dse"))
        .help("How it looks, beside any brushes that are tied to it.")
}

fn frame(file: &str) -> PropertySchema {
    PropertySchema::asset("frame", "Frame", AssetKind::Model, &from_kit("kit", file, "dse"))
        .help("A model that stays put around it.")
}

fn sound(name: &str, label: &str, file: &str, help: &str) -> PropertySchema {
    PropertySchema::asset(name, label, AssetKind::Sound, &from_kit("sounds", file, "wav")).help(help)
}

fn enabled(help: &str) -> PropertySchema {
    PropertySchema::flag("enabled", "Enabled", true).help(help)
}

fn seconds(name: &str, label: &str, default: f64) -> PropertySchema {
    PropertySchema::number(name, label, default, 0.0..=86_400.0, "s")
}

/// An input's value, if it is a number.
fn number_in(value: &str) -> Option<f32> {
    value.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

fn volume(base: ClassSchema, tint: [u8; 3], size: [f64; 3]) -> ClassSchema {
    let transform = Transform { scale: DVec3::from(size), ..Transform::default() };
    ClassSchema {
        help: format!("{} It is its box, or any brushes that are tied to it.", base.help),
        body: Body::Volume(tint),
        outline: Outline::Box,
        placing: Placing { transform, clearance: size[1] / 2.0, ..Placing::default() },
        ..base
    }
}
