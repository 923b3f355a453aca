//! What the game shows over the picture: the HUD, captions, the crosshair and the cutter's blade.

use glam::{Vec2, Vec3};
use transom_core::screen::Hud;
use transom_core::{Depth, Overlay, Presentation, Word};
use transom_geometry::Camera;

use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::destruction::cutter::{self, Aim, HALF_WIDTH, REACH};
use crate::sim::destruction::cutting::moved;
use crate::sim::destruction::elements::Element;
use crate::sim::destruction::{self};
use crate::sim::portals::fitting::PlacementError;
use crate::sim::portals::gun::{self, Gun};
use crate::sim::{Simulation, prompt, voices};

const GLOW: [u8; 4] = [255, 170, 40, 255];

/// Fills in the HUD, the captions and the font.
pub(crate) fn draw(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    presentation: Presentation,
    overlay: &mut Overlay,
) {
    let (state, health) = (&sim.player_state, [sim.player.health, scene.settings.player_health]);
    let mut hud =
        Hud { messages: notices(entities, sim, presentation), accent: presentation.accent(), ..Hud::default() };
    hud.messages.extend(outcome(sim).map(|word| presentation.word(word).to_owned()));
    if sim.is_playing && !is_in_cutscene(sim) {
        hud.health = presentation.shows_health(health[0] < health[1]).then_some(health);
        hud.items = state.items.iter().map(|(name, count)| (name.clone(), *count)).collect();
        hud.objectives = state.objectives.iter().map(|objective| (objective.text.clone(), objective.is_done)).collect();
        hud.prompt = prompt::current(scene, entities, sim).map(|text| presentation.reworded(&text).to_owned());
        hud.use_key = "E".into();
    }
    overlay.hud = hud;
    overlay.captions.extend(voices::captions(scene, entities, sim));
    overlay.font = presentation.font().and_then(|path| scene.assets.font(&path));
}

/// The same as lines of text, for a terminal or a screen reader: captions, messages, and how the player is doing.
pub(crate) fn messages(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Vec<String> {
    let (presentation, health) = (Presentation(&scene.setting_values), sim.player.health);
    let mut lines = voices::captions(scene, entities, sim);
    lines.extend(notices(entities, sim, presentation));
    if sim.is_playing && sim.died_at.is_none() && health < scene.settings.player_health {
        lines.push(format!("{} {}", presentation.word(Word::Health), health.ceil()));
    }
    lines.extend(outcome(sim).map(|word| presentation.word(word).to_owned()));
    lines
}

/// What the level, its scripts and the player's tools have to say now.
pub fn notices(entities: &Entities, sim: &Simulation, presentation: Presentation) -> Vec<String> {
    let miss = gun::last_miss(entities, sim).and_then(|(fit, ..)| fit.error).map(|error| match error {
        PlacementError::NotPortalable => Word::NotPortalable,
        PlacementError::TooSmall => Word::TooSmall,
        PlacementError::Obstructed => Word::Obstructed,
        PlacementError::OtherPortal => Word::OtherPortal,
        PlacementError::Fizzled => Word::Fizzled,
    });
    let states = sim.destruction.elements_of(PLAYER).into_iter().map(|element| match element {
        Element::Burning => Word::Burning,
        Element::Freezing => Word::Freezing,
        Element::Electrified => Word::Electrified,
    });
    let tellers = entities.active().filter(|(_, entity)| sim.is_playing && entity.enabled);
    let timed = sim.player_state.messages.iter().filter(|message| message.until > entities.clock.time());
    let say = |word| presentation.word(word).to_owned();
    (miss.map(say).into_iter())
        .chain(tellers.filter_map(|(_, entity)| entity.message.clone()))
        .chain(timed.map(|message| message.text.clone()))
        .chain(states.map(say))
        .collect()
}

fn outcome(sim: &Simulation) -> impl Iterator<Item = Word> {
    sim.died_at.map(|_| Word::YouDied).into_iter().chain(sim.finished.then_some(Word::LevelFinished))
}

/// None while the player lives.
pub fn seconds_dead(entities: &Entities, sim: &Simulation) -> Option<f64> {
    sim.died_at.map(|time| entities.clock.time() - time)
}

pub fn is_in_cutscene(sim: &Simulation) -> bool {
    sim.cutscene.is_some()
}

/// A dot, and for each colour of the gun an arc, which is bold while that portal is there.
pub(crate) fn draw_sights(entities: &Entities, sim: &Simulation, camera: &Camera, overlay: &mut Overlay) {
    let size = (camera.field_of_view / 2.0).tan() * 0.04;
    let at = |offset: Vec2| camera.position + camera.orientation * (offset * size).extend(-1.0);
    if !sim.is_playing || sim.cutscene.is_some() {
        return;
    }
    for (radius, color) in [(0.3, [0, 0, 0, 170]), (0.18, [255; 4])] {
        overlay.polygon(&Overlay::circle(at(Vec2::ZERO), camera.forward(), radius * size, 10), color, Depth::OnTop);
    }
    if sim.holds_cutter() {
        return draw_blade(entities, sim, camera, overlay);
    }
    for index in 0..sim.gun.colours.into() {
        let [r, g, b] = Gun::COLORS[index].map(|channel: f64| (channel * 255.0) as u8);
        let width = if entities.get(Gun::PORTALS[index]).is_some() { 4.0 } else { 1.5 };
        let arc: Vec<Vec3> =
            (0..=10).map(|step| at(Vec2::from_angle(1.9 + step as f32 * 0.25) * [1.0, -1.0][index])).collect();
        arc.windows(2).for_each(|ends| overlay.line(ends[0], ends[1], [r, g, b, 230], width, Depth::OnTop));
    }
}

/// The blade, and the line that it would cut along on each part.
fn draw_blade(entities: &Entities, sim: &Simulation, eyes: &Camera, overlay: &mut Overlay) {
    let (aim, blade) = (cutter::aim_cutter(entities, sim, eyes), sim.cutter.blade(eyes));
    let distance = aim.as_ref().map_or(REACH, |aim| aim.point.distance(eyes.position));
    let (middle, half) = (eyes.position + eyes.forward() * distance, blade * HALF_WIDTH.min(distance));
    overlay.line(middle - half, middle + half, [255, 255, 255, 170], 1.5, Depth::OnTop);
    let Some(Aim { plane, parts, .. }) = aim else { return };
    for part in parts.iter().filter_map(|id| sim.destruction.parts.get(id)).filter(|part| part.source_solid.can_be_cut)
    {
        let motion = destruction::motion_of(entities, part);
        for ends in part.shell.section(&moved(&plane, &motion.inverse())) {
            let [from, to] = ends.map(|end| motion.transform_point(end.as_vec3()));
            overlay.line(from, to, GLOW, 3.0, Depth::OnTop);
        }
    }
}
