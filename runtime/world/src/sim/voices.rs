//! What is sounding, and its captions. The world only keeps the list: a mixer plays it, if there is one.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_assets::Assets;
use transom_codecs::sound::Sound;
use transom_core::Id;
use transom_geometry::Camera;

use super::{Simulation, cameras};
use crate::entities::Entities;
use crate::scene::StaticScene;

const MAX_VOICES: usize = 64;
/// How far doors, buttons and the like are heard, in metres.
const EFFECT_RANGE: f32 = 30.0;
/// What is left of a sound behind a wall. Some of it always finds a way round.
const MUFFLED: f32 = 0.15;
/// How far aside a sound looks for a way round an edge, in metres.
const SPREAD: f32 = 1.0;
/// How long a caption stays, at the least: in seconds, and for each letter.
const READING: [f64; 2] = [1.5, 0.05];

/// A sound to start.
pub(crate) struct Cue<'a> {
    pub path: &'a str,
    pub caption: &'a str,
    pub volume: f32,
    /// 0 is heard everywhere.
    pub range: f32,
    pub looped: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Voice {
    serial: u64,
    source: Id,
    /// Where its source was when it began.
    position: Vec3,
    path: String,
    /// None if the file is missing: its caption shows all the same.
    #[serde(skip)]
    sound: Option<Arc<Sound>>,
    volume: f32,
    /// 0 is heard everywhere.
    range: f32,
    caption: String,
    start: f64,
    /// Infinite for a loop.
    end: f64,
}

/// A sound as a listener hears it.
#[derive(Clone)]
pub struct AudibleSound {
    /// Tells it from other playings of the same sound.
    pub serial: u64,
    pub sound: Arc<Sound>,
    /// Left and right.
    pub gains: [f32; 2],
    pub looped: bool,
    /// How long it has been playing, in seconds.
    pub age: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Voices {
    all: Vec<Voice>,
    pub played: u64,
    /// The voice line that began last.
    pub speaker: Option<Id>,
}

fn sound_at(path: &str, assets: &Assets) -> Option<Arc<Sound>> {
    if path.is_empty() { None } else { assets.sound(&path.into()) }
}

impl Voices {
    /// After they have been read from a saved game, which has only their paths.
    pub(crate) fn with_sounds(mut self, assets: &Assets) -> Self {
        self.all.iter_mut().for_each(|voice| voice.sound = sound_at(&voice.path, assets));
        self
    }

    pub fn forget_ended(&mut self, now: f64) {
        self.all.retain(|voice| voice.end > now);
    }

    pub fn stop(&mut self, source: Id) {
        self.all.retain(|voice| voice.source != source);
    }

    pub fn stop_loops(&mut self, source: Id) {
        self.all.retain(|voice| voice.source != source || voice.end.is_finite());
    }

    pub fn is_playing(&self, source: Id) -> bool {
        self.all.iter().any(|voice| voice.source == source)
    }

    /// Whether a voice line is being said.
    pub fn is_speaking(&self) -> bool {
        self.speaker.is_some_and(|speaker| self.is_playing(speaker))
    }
}

pub(super) fn play_sound(scene: &StaticScene, entities: &Entities, sim: &mut Simulation, source: Id, path: &str) {
    if !path.is_empty() {
        start_voice(
            scene,
            entities,
            sim,
            source,
            Cue { path, caption: "", volume: 1.0, range: EFFECT_RANGE, looped: false },
        );
    }
}

/// When there are too many, the oldest that would end by itself gives way.
pub(super) fn start_voice(
    scene: &StaticScene,
    entities: &Entities,
    sim: &mut Simulation,
    source: Id,
    Cue { path, caption, volume, range, looped }: Cue,
) {
    let (Some(entity), start, voices) = (entities.get(source), entities.clock.time(), &mut sim.voices) else {
        return;
    };
    let sound = sound_at(path, &scene.assets);
    let reading = if caption.is_empty() { 0.0 } else { READING[0] + READING[1] * caption.chars().count() as f64 };
    let end =
        if looped { f64::INFINITY } else { start + sound.as_ref().map_or(0.0, |sound| sound.seconds()).max(reading) };
    if voices.all.len() >= MAX_VOICES
        && let Some(oldest) = voices.all.iter().position(|voice| voice.end.is_finite())
    {
        voices.all.remove(oldest);
    }
    voices.played += 1;
    let (serial, position) = (voices.played, entity.center());
    voices.all.push(Voice {
        serial,
        source,
        position,
        path: path.into(),
        sound,
        volume,
        range,
        caption: caption.into(),
        start,
        end,
    });
}

/// How much of a sound gets from a place to another: all with nothing between, and less as walls close in.
fn openness(sim: &Simulation, source: Id, [from, to]: [Vec3; 2], clearance: f32) -> f32 {
    let (direction, distance) = (to - from).normalize_and_length();
    // What makes a sound may well be set into a wall.
    let (end, (side, up)) =
        (from + direction * (distance - clearance).max(0.0), direction.normalize_or(Vec3::X).any_orthonormal_pair());
    let is_open = |aside: &Vec3| {
        let middle = from.midpoint(end) + *aside * SPREAD;
        !sim.physics.is_wall_between(from, middle, source) && !sim.physics.is_wall_between(middle, end, source)
    };
    if is_open(&Vec3::ZERO) {
        return 1.0;
    }
    MUFFLED + (1.0 - MUFFLED) * [side, -side, up, -up].into_iter().filter(is_open).count() as f32 / 5.0
}

/// By the loudest way, which may lead through a portal.
fn gains(entities: &Entities, sim: &Simulation, voice: &Voice, listener: &Camera) -> [f32; 2] {
    if voice.range == 0.0 {
        return [voice.volume; 2];
    }
    let (source, ears) = (entities.get(voice.source), listener.position);
    let place = source.map_or(voice.position, |entity| entity.center());
    let clearance = source.map_or(0.0, |entity| entity.bounds.radius()).clamp(0.3, 2.0);
    let loudness = |distance: f32, openness: &dyn Fn() -> f32| {
        if distance < voice.range { voice.volume * (1.0 - distance / voice.range).powi(2) * openness() } else { 0.0 }
    };
    let direct = (loudness(ears.distance(place), &|| openness(sim, voice.source, [ears, place], clearance)), place);
    let through = sim.portals.iter().map(|portal| {
        let [entry, exit] = portal.poses.map(|pose| pose.transform_point(Vec3::Z * 0.1));
        let both =
            || openness(sim, voice.source, [ears, entry], 0.0) * openness(sim, voice.source, [exit, place], clearance);
        (loudness(ears.distance(entry) + exit.distance(place), &both), entry)
    });
    let (loudness, seems_at) = through.fold(direct, |best, way| if way.0 > best.0 { way } else { best });
    // What is very near is in both ears.
    let side = (seems_at - ears).dot(listener.right()) / seems_at.distance(ears).max(1.0) * 0.8;
    [1.0 - side, 1.0 + side].map(|share| loudness * (share / 2.0).sqrt())
}

pub(crate) fn heard(entities: &Entities, sim: &Simulation, listener: &Camera) -> Vec<AudibleSound> {
    let hear = |voice: &Voice| {
        let gains = Some(gains(entities, sim, voice, listener)).filter(|gains| *gains != [0.0; 2])?;
        let (looped, age) = (voice.end.is_infinite(), entities.clock.time() - voice.start);
        Some(AudibleSound { serial: voice.serial, sound: voice.sound.clone()?, gains, looped, age })
    };
    sim.voices.all.iter().filter_map(hear).collect()
}

/// Of what the player can hear.
pub(crate) fn captions(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Vec<String> {
    let Some(listener) = cameras::player_camera(scene, entities, sim) else { return Vec::new() };
    let is_heard = |voice: &&Voice| voice.range == 0.0 || gains(entities, sim, voice, &listener) != [0.0; 2];
    let all = sim.voices.all.iter().filter(|voice| !voice.caption.is_empty());
    all.filter(is_heard).map(|voice| voice.caption.clone()).collect()
}

/// Plays the sound that a level setting names, once.
pub(super) fn play_setting_sound(
    scene: &StaticScene,
    entities: &Entities,
    sim: &mut Simulation,
    source: Id,
    setting: &str,
) {
    play_sound(scene, entities, sim, source, scene.setting_values.text(setting));
}
