//! What can be asked of a world as a whole. Each passes the parts to the system that knows.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use transom_core::{Bounds, Id, Overlay, Presentation, Problem};
use transom_geometry::{Camera, Ray};
use transom_level::replay::Replay;
use transom_scene::grid::WalkGrid;

use super::World;
use crate::entities::components::Emitter;
use crate::entities::instance::EntityInstance;
use crate::entities::signals::Event;
use crate::sim::destruction::{self, PartState};
use crate::sim::inspection::{self, Inspected};
use crate::sim::navigation::paths::{self, Doors, Waypoint};
use crate::sim::navigation::{self};
use crate::sim::player::{Player, Start};
use crate::sim::portals::fitting::{self, Fit};
use crate::sim::voices::{self, AudibleSound};
use crate::sim::{cameras, carrying, effects};
use crate::views::scan::{self, Scan, Scanning, Wall};
use crate::views::{self, Frame, ViewSettings, hud};

impl World {
    /// Whether time should pass, whatever is in view. Figures count only by [`Frame::shows_motion`].
    pub fn is_moving(&self) -> bool {
        let drifts = self.entities.scene_components.clouds().is_some_and(|clouds| clouds.drift != Vec2::ZERO);
        let now = self.entities.clock.time();
        let is_busy = |(id, entity): (Id, &EntityInstance)| {
            let is_starting = |emitter: &Emitter| emitter.has_jumped || !self.sim.effects.is_running(id, emitter);
            let plays_clip =
                entity.appearance.animated().is_some_and(|(animator, model)| animator.is_moving(model, now));
            !entity.stored && (plays_clip || entity.emitter.as_deref().is_some_and(is_starting))
        };
        self.sim.is_playing
            || drifts
            || self.entities.scene_components.any_flickers()
            || self.sim.effects.is_moving()
            || !self.entities.followers.is_empty() && self.scene.objects.any_moving(now)
            || self.entities.changed().filter_map(|id| Some((id, self.entities.get(id)?))).any(is_busy)
    }

    /// In seconds, at the last tick.
    pub fn time(&self) -> f64 {
        self.entities.clock.time()
    }

    pub fn player(&self) -> Option<&Player> {
        self.sim.is_playing.then_some(&self.sim.player)
    }

    /// Whether the goal has been reached.
    pub fn is_finished(&self) -> bool {
        self.sim.finished
    }

    pub fn faults(&self) -> &[Problem] {
        self.entities.faults.all()
    }

    /// Oldest first. Only the latest are kept.
    pub fn events(&self) -> &VecDeque<Event> {
        &self.entities.signals.events
    }

    /// The player's input so far, or why a replay of it would not repeat this run.
    pub fn recording(&self) -> Result<&Replay, &'static str> {
        self.sim.recording.as_ref().map_err(|reason| *reason)
    }

    /// A `*` stands for any text.
    pub fn named(&self, pattern: &str) -> Vec<Id> {
        self.entities.names.matching(pattern)
    }

    /// Of all emitters, without overlays. Those that sleep are woken to be counted.
    pub fn particle_count(&self) -> usize {
        effects::particle_count(&self.scene, &self.entities, &self.sim)
    }

    /// Of the player, from its feet.
    pub fn eye_height(&self) -> f32 {
        Start::default().camera(&self.scene.settings).position.y
    }

    /// Around all brushes, models and terrain, or with none, around the trees.
    pub fn bounds(&self) -> Option<Bounds> {
        self.scene.bounds()
    }

    /// The same scene and inputs give the same hash, on one build.
    pub fn state_hash(&self) -> u64 {
        inspection::state_hash(&self.entities, &self.sim)
    }

    /// An entity of the level and the copies of it, as they are now.
    pub fn inspect(&self, original: Id) -> Vec<Inspected> {
        inspection::inspect(&self.entities, &self.sim, original)
    }

    /// The masses of the bodies that physics moves freely.
    pub fn loose_masses(&self) -> impl Iterator<Item = f32> {
        inspection::loose_masses(&self.entities)
    }

    /// The entity of the level that the player holds, or holds a copy of.
    pub fn held(&self) -> Option<Id> {
        carrying::held(&self.entities, &self.sim)
    }

    /// In Play, in the order of their making.
    pub fn parts(&self) -> impl Iterator<Item = PartState> {
        destruction::parts(&self.entities, &self.sim.physics, &self.sim.destruction)
    }

    /// In kilopascals. None for what is no air volume.
    pub fn pressure_in(&self, id: Id) -> Option<f32> {
        self.sim.destruction.pressure_in(id)
    }

    pub fn holds_cutter(&self) -> bool {
        self.sim.holds_cutter()
    }

    /// What the game is seen from, or where the player would start.
    pub fn player_camera(&self) -> Option<Camera> {
        cameras::player_camera(&self.scene, &self.entities, &self.sim)
    }

    pub fn heard(&self, listener: &Camera) -> Vec<AudibleSound> {
        voices::heard(&self.entities, &self.sim, listener)
    }

    /// Of what the player can hear.
    pub fn captions(&self) -> Vec<String> {
        voices::captions(&self.scene, &self.entities, &self.sim)
    }

    /// Fills in the HUD, the captions and the font. With no presentation, it goes by this level's own.
    pub fn draw_hud(&self, presentation: Option<Presentation>, overlay: &mut Overlay) {
        let presentation = presentation.unwrap_or(Presentation(&self.scene.setting_values));
        hud::draw(&self.scene, &self.entities, &self.sim, presentation, overlay)
    }

    /// The HUD as lines of text: captions, messages, and how the player is doing.
    pub fn messages(&self) -> Vec<String> {
        hud::messages(&self.scene, &self.entities, &self.sim)
    }

    pub fn frame(&self, view_settings: &ViewSettings) -> Frame {
        views::frame(&self.scene, &self.entities, &self.sim, view_settings)
    }

    /// The skinning matrices of a model that has clips, as it shows now.
    pub fn pose_of(&self, id: Id) -> Option<Vec<Affine3A>> {
        views::pose_of(&self.scene, &self.entities, id)
    }

    /// A dot, and for each colour of the gun an arc, which is bold while that portal is there.
    pub fn draw_sights(&self, camera: &Camera, overlay: &mut Overlay) {
        hud::draw_sights(&self.entities, &self.sim, camera, overlay)
    }

    pub fn scan(&self, scanning: Scanning) -> Scan {
        scan::scan(&self.scene, &self.entities, &self.sim, scanning)
    }

    /// What collides within a box, at the height of its bottom.
    pub fn section(&self, reach: Bounds) -> Vec<Wall> {
        scan::section(&self.scene, &self.entities, reach)
    }

    /// None if the ray hits nothing. `replaced` gives the size, and is no obstacle. A designer's portal may lie on `any_surface`.
    pub fn fit_portal(&self, ray: &Ray, replaced: Option<Id>, any_surface: bool) -> Option<Fit> {
        fitting::fit_portal(&self.scene, &self.entities, ray, replaced, any_surface)
    }

    pub fn walk_grid(&self) -> Option<&Arc<WalkGrid>> {
        navigation::walk_grid(&self.scene, &self.entities, &self.sim)
    }

    /// From the cell under one point to that under another, both included.
    pub fn find_path(&self, from: Vec3, to: Vec3, doors: Doors) -> Option<Vec<Waypoint>> {
        paths::find_path(&self.scene, &self.entities, &self.sim, from, to, doors)
    }

    /// The patrol points that a walker cannot get to, even with every door open.
    pub fn grid_problems(&self) -> Vec<Problem> {
        paths::grid_problems(&self.scene, &self.entities, &self.sim)
    }
}
