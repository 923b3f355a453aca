//! Transom's lights in the keys of the games' compilers.

use glam::{DVec3, Vec3};
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::component::{BRIGHTNESS, COLOR};
use transom_core::{Component, Falloff, Lamp, Pattern};
use transom_scene::lighting::{AMBIENT, HORIZON_COLOR, LightModel, MIN_LIGHT, SKY_COLOR};

use super::classes::switching;
use super::keys::{spaced, yaw_and_pitch};
use super::own::{Counterpart, Own};
use super::source::Source;
use crate::game::Engine;
use crate::map::MapFormat;
use crate::map::keys::Keys;
use crate::map_keys;

/// The light at which Quake shows a texture as it is.
const QUAKE_WHITE: f64 = 256.0;
/// In metres, the distance at which an inverse falloff gives a light's own strength: Quake's, and the later games'.
const QUAKE_UNIT: f64 = 128.0 / UNITS_PER_METRE;
const VALVE_UNIT: f64 = 100.0 / UNITS_PER_METRE;
const GAMMA: f32 = 2.2;
/// Quake's lights add up as displayed values, and count half even at a slant, so the same lights give more.
const DISPLAYED_SHARE: f32 = 0.75;
/// The same for the sky, which lights every surface outdoors beside the sun.
const SKY_SHARE: f32 = 0.5;

const STRENGTH_KEYS: &[&str] = &[
    "light",
    "_light",
    "_color",
    "wait",
    "delay",
    "_falloff",
    "_constant_attn",
    "_linear_attn",
    "_quadratic_attn",
    "_fifty_percent_distance",
    "_zero_percent_distance",
];
const QUAKE_GROUPS: &[&[&str]] = &[STRENGTH_KEYS, &["mangle", "target"], &["angle", "_softangle"]];
const VALVE_GROUPS: &[&[&str]] =
    &[STRENGTH_KEYS, &["angle", "angles", "pitch", "target"], &["_cone", "_cone2", "_inner_cone"]];
const WORLD_GROUPS: &[&[&str]] = &[
    &["_sunlight", "_sunlight_color"],
    &["_sunlight_mangle", "_sun_mangle"],
    &["_sunlight2", "_sunlight2_color"],
    &["_minlight", "light"],
];

fn is_quake_lit(source: &Source) -> bool {
    LightModel::of(&source.settings) == LightModel::Quake
}

/// A level's light as Quake's compilers count it.
fn displayed(light: Vec3, source: &Source) -> Vec3 {
    let exposure = source.settings.number("exposure");
    if is_quake_lit(source) { light } else { (light * exposure).powf(1.0 / GAMMA) * DISPLAYED_SHARE }
}

fn linear(light: Vec3, source: &Source) -> Vec3 {
    if is_quake_lit(source) { light.powf(GAMMA) } else { light }
}

/// Its colour, whose largest channel is 1, and its strength.
fn split(light: Vec3) -> (DVec3, f64) {
    let strength = f64::from(light.max_element());
    (if strength > 0.0 { light.as_dvec3() / strength } else { DVec3::ONE }, strength)
}

fn with_color(keys: Keys, key: &str, color: DVec3) -> Keys {
    if color.min_element() > 0.999 { keys } else { keys.with(key, spaced(color.to_array())) }
}

/// Valve's colour and strength in one key.
fn valve_light(light: Vec3) -> String {
    let (color, strength) = split(light);
    let color = color.as_vec3().map(transom_core::texture::linear_to_srgb).as_dvec3();
    spaced((color * 255.0).round().extend(strength * 255.0).to_array())
}

fn valve_aim(keys: Keys, direction: DVec3) -> Keys {
    let [yaw, pitch] = yaw_and_pitch(direction);
    keys.with("angles", spaced([pitch, yaw, 0.0])).with_number("pitch", pitch)
}

pub(super) fn lamp(own: &Own) -> Option<Counterpart> {
    own.read.borrow_mut().extend(["color", "brightness", "range", "falloff", "radius", "pattern", "shadows"]);
    let (values, direction) = (own.class.resolve(&own.entity.properties), own.axis(DVec3::NEG_Z));
    let lamp = Lamp::of(own.class, &values, Vec3::ZERO, direction.as_vec3())?;
    let cone = lamp.cone.map(|_| [own.number("cone") * (1.0 - own.number("softness")), own.number("cone")]);
    let inverse_square =
        || linear(lamp.light, own.source) * lamp.gain_for(Falloff::InverseSquare) / (VALVE_UNIT * VALVE_UNIT) as f32;
    let keys = match (own.engine, cone) {
        (Engine::HalfLife | Engine::Source, None) => {
            Keys::of_class("light").with("_light", valve_light(inverse_square()))
        }
        (Engine::HalfLife | Engine::Source, Some([inner, outer])) => {
            let names = if own.engine == Engine::Source { ["_inner_cone", "_cone"] } else { ["_cone", "_cone2"] };
            let keys = Keys::of_class("light_spot").with("_light", valve_light(inverse_square()));
            valve_aim(keys, direction).with_number(names[0], inner / 2.0).with_number(names[1], outer / 2.0)
        }
        (Engine::Quake3, _) => {
            let (color, strength) = split(inverse_square());
            with_color(Keys::of_class("light"), "_color", color).with_number("light", strength * 255.0)
        }
        (_, None) => quake_lamp(&lamp, own.source),
        (_, Some([inner, outer])) => {
            let [yaw, pitch] = yaw_and_pitch(direction);
            let keys = quake_lamp(&lamp, own.source).with("mangle", spaced([yaw, pitch, 0.0]));
            keys.with_number("angle", outer).with_unless("_softangle", inner, outer)
        }
    };
    let groups = if own.is_valve() { VALVE_GROUPS } else { QUAKE_GROUPS };
    let light = |keys| Counterpart { groups, ..Counterpart::point(keys, own.position()) };
    if own.engine == Engine::Quake3 {
        return Some(if cone.is_some() { light(keys).losing("a spot light shines every way") } else { light(keys) });
    }
    let style = (0..).map_while(Pattern::of_style).position(|pattern| pattern == lamp.pattern).unwrap_or(0);
    let is_on = own.flag("on");
    let keys = keys.with_unless("style", style as f64, 0.0).with_flag(1, !is_on);
    Some(light(keys).waiting(!is_on).signals(&[], &switching(is_on)))
}

fn quake_lamp(lamp: &Lamp, source: &Source) -> Keys {
    let world = source.world();
    let of_world = |key: &str, default: f64| world.positive(key).unwrap_or(default);
    let (white, reach) = (QUAKE_WHITE / of_world("_range", 0.5) / 2.0, of_world("_dist", 1.0));
    // A smooth falloff in linear light is close to a straight one in displayed values.
    let (light, falloff) = match lamp.falloff {
        _ if !is_quake_lit(source) => (displayed(lamp.light * lamp.gain_for(Falloff::Smooth), source), Falloff::Linear),
        Falloff::Smooth => (lamp.light * lamp.gain_for(Falloff::Linear), Falloff::Linear),
        falloff => (lamp.light, falloff),
    };
    let ((color, strength), radius) = (split(light), f64::from(lamp.radius));
    let (delay, light, wait) = match falloff {
        Falloff::Linear | Falloff::Smooth => {
            let light = (strength * white).round();
            (0.0, light, light / (f64::from(lamp.range) * UNITS_PER_METRE))
        }
        Falloff::Inverse => (1.0, strength * white / QUAKE_UNIT, 1.0),
        Falloff::InverseSquare if radius > 0.0 => (5.0, strength * white / (radius * radius), QUAKE_UNIT / radius),
        Falloff::InverseSquare => (2.0, strength * white / (QUAKE_UNIT * QUAKE_UNIT), 1.0),
        Falloff::None => (3.0, strength * white, 1.0),
    };
    // The compilers take 0 for their default of 300.
    let keys = with_color(Keys::of_class("light"), "_color", color).with_number("light", light.max(1.0));
    keys.with_unless("delay", delay, 0.0).with_unless("wait", (wait / reach).max(0.001), 1.0)
}

fn sunlight(own: &Own) -> Vec3 {
    own.read.borrow_mut().extend([COLOR.name(), BRIGHTNESS.name(), "shadows"]);
    let values = own.class.resolve(&own.entity.properties);
    values.color(COLOR.name()) * values.get(BRIGHTNESS)
}

/// Half-Life's. A sun may stand anywhere in Transom, but there it must be inside.
pub(super) fn sun(own: &Own) -> Counterpart {
    let keys = Keys::of_class("light_environment").with("_light", valve_light(linear(sunlight(own), own.source)));
    let is_imported = own.entity.properties.contains_key(map_keys::IMPORTED);
    let position = own.source.inside().filter(|_| !is_imported).unwrap_or(own.position());
    Counterpart { groups: VALVE_GROUPS, ..Counterpart::point(valve_aim(keys, own.axis(DVec3::NEG_Z)), position) }
}

/// A sun that was imported from a light with ericw-tools' `_sun`.
pub(super) fn sun_entity(own: &Own) -> Counterpart {
    let ((color, strength), [yaw, pitch]) =
        (split(displayed(sunlight(own), own.source)), yaw_and_pitch(own.axis(DVec3::NEG_Z)));
    let keys = with_color(Keys::of_class("light"), "_color", color).with_number("light", strength * QUAKE_WHITE);
    let keys = keys.with("mangle", spaced([yaw, pitch, 0.0]));
    Counterpart { groups: QUAKE_GROUPS, ..Counterpart::point(keys, own.position()) }
}

/// Gives the world ericw-tools' keys for the sun and the sky, or for what has changed of them since an import.
pub(super) fn light_world(world: &mut Keys, source: &Source, baseline: Option<&Source>, has_sun_class: bool) {
    let is_map = MapFormat::of(&source.settings.0).is_some();
    let keys = |source: &Source| {
        let mut keys = if is_map { Keys::default() } else { world_ambient(source) };
        keys.0.extend(if has_sun_class { Keys::default() } else { world_sun(source) }.0);
        keys
    };
    let before = baseline.filter(|_| source.settings.0.contains_key(map_keys::WORLD)).map(keys).unwrap_or_default();
    world.apply_difference(&before, &keys(source), WORLD_GROUPS);
}

/// The world's keys for the brightest sun that has no entity of its own.
fn world_sun(source: &Source) -> Keys {
    let suns = source.having(Component::Sun).filter(|(_, sun, _)| !sun.properties.contains_key(map_keys::IMPORTED));
    let suns = suns.map(|(id, entity, class)| {
        let own = Own { id, entity, class, source, engine: Engine::Quake, read: Default::default() };
        (split(displayed(sunlight(&own), source)), yaw_and_pitch(own.axis(DVec3::NEG_Z)))
    });
    suns.max_by(|one, other| one.0.1.total_cmp(&other.0.1)).map_or_else(
        Keys::default,
        |((color, strength), [yaw, pitch])| {
            let keys = Keys::default().with_number("_sunlight", (strength * QUAKE_WHITE).round());
            with_color(keys, "_sunlight_color", color).with("_sunlight_mangle", spaced([yaw, pitch, 0.0]))
        },
    )
}

/// The world's keys for the sky's light and the least light.
fn world_ambient(source: &Source) -> Keys {
    let settings = &source.settings;
    let least = Vec3::splat(settings.get(MIN_LIGHT));
    let sky = settings.color(SKY_COLOR.name()).midpoint(settings.color(HORIZON_COLOR.name()));
    // As the import has it, the default sky gives about 0.45.
    let sky = if is_quake_lit(source) { Vec3::splat(0.45) } else { sky * SKY_SHARE } * settings.get(AMBIENT);
    let ((color, strength), (_, least)) = (split(displayed(sky, source)), split(displayed(least, source)));
    let keys = Keys::default().with_unless("_sunlight2", (strength * QUAKE_WHITE).round(), 0.0);
    with_color(keys, "_sunlight2_color", color).with_unless("_minlight", (least * QUAKE_WHITE).round(), 0.0)
}
