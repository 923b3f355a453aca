use std::hash::Hasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use transom_formats::replay::Input;
use transom_formats::{
    AssetKind, AssetRef, Assets, Bounds, Id, Patch, Region, RegionId, Scene, SceneKind, SceneObject, Visibility,
};
use xxhash_rust::xxh3::Xxh3;

use crate::actors::{Actor, Actors};
use crate::class::Registry;
use crate::effects::Effects;
use crate::fixtures::Fixtures;
use crate::foliage::Stands;
use crate::play::{Play, Sensing};
use crate::props::Props;
use crate::regions::Regions;
use crate::settings::Settings;
use crate::terrains::Terrains;

/// The length of a step, in seconds.
pub const TICK: f32 = 1.0 / 64.0;
/// After a longer stall than this many ticks the world slows down instead of catching up.
const MAX_TICKS_A_FRAME: f32 = 32.0;
/// And after stepping this many particles, since catching up would only cause the next stall.
const MAX_PARTICLE_STEPS_A_FRAME: usize = 250_000;

/// A running scene. Without a player it is the editor's view, in which only clips and particles move.
pub struct World {
    pub(crate) scene: Scene,
    pub(crate) assets: Assets,
    pub(crate) registry: Registry,
    pub(crate) settings: Settings,
    pub(crate) props: Props,
    pub(crate) regions: Regions,
    pub(crate) fixtures: Fixtures,
    pub(crate) terrains: Terrains,
    pub(crate) stands: Stands,
    pub(crate) actors: Actors,
    pub(crate) sensing: Sensing,
    pub(crate) effects: Effects,
    pub(crate) navigation: crate::navigation::Navigation,
    /// The last that was refined, so that lights do not flicker while an edit is baked.
    pub(crate) lit_by: Option<Arc<Visibility>>,
    /// By cell, the triangles that may be seen from it.
    pub(crate) heat: OnceLock<Vec<usize>>,
    /// While editing, the parts and joints that Play would begin with.
    pub(crate) planned: OnceLock<Arc<crate::matter::Matter>>,
    /// The ends of the open pairs of portals.
    pub(crate) gates: Vec<crate::portals::Gate>,
    pub(crate) play: Play,
    pub(crate) ticks: u64,
    /// Seconds that have passed and not yet been stepped.
    pub(crate) owed: f32,
    pub(crate) levels_entered: u32,
    pub(crate) serial: u64,
}

impl World {
    pub fn new(scene: &Scene, assets: &Assets, registry: &Registry) -> Self {
        Self::at_tick(0, scene, assets, registry)
    }

    pub(crate) fn at_tick(ticks: u64, scene: &Scene, assets: &Assets, registry: &Registry) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let mut world = Self {
            scene: scene.clone(),
            assets: assets.clone(),
            registry: registry.clone().with(assets.classes().iter().map(|it| (it.clone(), None))),
            settings: Settings::new(&registry.schemas().settings.resolve(&scene.settings)),
            props: Props::default(),
            regions: Regions::default(),
            fixtures: Fixtures::default(),
            terrains: Terrains::default(),
            stands: Stands::default(),
            actors: Actors::default(),
            sensing: Sensing::default(),
            effects: Effects::default(),
            navigation: Default::default(),
            lit_by: scene.visibility.clone(),
            heat: OnceLock::new(),
            planned: OnceLock::new(),
            gates: Vec::new(),
            play: Play::new(0.0),
            levels_entered: 0,
            ticks,
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            owed: 0.0,
        };
        for (id, object) in &scene.objects {
            world.set_object(*id, Some(object));
        }
        for (id, region) in &scene.regions {
            world.regions.set(*id, Some(region), assets);
        }
        world.refresh_gates();
        world
    }

    /// Tells it from every other world of this process, in which the same ids mean other things.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Costs what the patch holds, not what the level does; only a reloaded asset looks at every object.
    pub fn apply(&mut self, patch: &Patch) {
        if !patch.objects.is_empty() || !patch.models.is_empty() || patch.settings.is_some() {
            self.play.spoil_recording("models were still being baked, or the level changed");
        }
        let had_baking: Vec<_> =
            patch.models.iter().map(|(path, _)| path).filter(|path| self.scene.models.contains_key(*path)).collect();
        self.scene.apply(patch);
        self.heat.take();
        self.planned.take();
        if let Some(news) = patch.visibility.as_ref().filter(|_| !patch.is_refining) {
            self.lit_by.clone_from(news);
        }
        if let Some(settings) = &patch.settings {
            self.settings = Settings::new(&self.registry.schemas().settings.resolve(settings));
            self.play.physics.world.gravity = Vec3::NEG_Y * self.settings.gravity;
            self.navigation.flood_again();
        }
        for (id, object) in &patch.objects {
            self.set_object(*id, object.as_ref());
        }
        for (id, region) in &patch.regions {
            self.set_region(*id, region.as_ref());
        }
        let mut changed = patch.assets.clone();
        changed.extend(
            patch
                .models
                .iter()
                .filter(|(path, baked)| baked.is_some() || had_baking.contains(&path))
                .map(|(path, _)| AssetRef::new(AssetKind::Model, path)),
        );
        if !changed.is_empty() {
            for (id, region) in
                self.scene.regions.iter().filter(|(_, it)| it.references().any(|asset| changed.contains(&asset)))
            {
                self.regions.set(*id, Some(region), &self.assets);
            }
            let schemas = self.registry.schemas().clone();
            for (id, object) in &self.scene.objects.clone() {
                let is_stored =
                    self.play.is_on && matches!(object.kind, SceneKind::Model(_)) && self.props.get(*id).is_none();
                if !is_stored && object.references(&schemas).iter().any(|asset| changed.contains(asset)) {
                    self.set_object(*id, Some(object));
                }
            }
        }
        self.refresh_gates();
    }

    fn set_object(&mut self, id: Id, object: Option<&Arc<SceneObject>>) {
        let (before, now) = (self.props.index.get(id), self.time());
        self.props.set(id, object, &self.scene, &self.assets, now);
        let kind = object.map(|object| &object.kind);
        let terrain = if let Some(SceneKind::Terrain(terrain)) = kind { Some(terrain) } else { None };
        match self.terrains.set(id, terrain, &self.assets) {
            Some(changed) => {
                self.disturb([changed.valid().map(Into::into), None]);
                if let Some(it) = changed.valid() {
                    self.stands.disturb(it, Some(&self.terrains));
                }
            }
            None => self.disturb([before, self.props.index.get(id)]),
        }
        let foliage =
            if let Some(SceneKind::Foliage(foliage, far)) = kind { Some((foliage, far.as_ref())) } else { None };
        if foliage.is_some() || object.is_none() {
            self.navigation.flood_again();
        }
        self.stands.set(id, foliage, &self.assets, &self.terrains);
        if self.play.is_on {
            self.play.physics.sync(id, &self.props, &self.assets);
        }
        self.set_actor(id, object);
    }

    /// In Play, a reloaded asset must not start its entity again.
    fn set_actor(&mut self, id: Id, object: Option<&Arc<SceneObject>>) {
        let class = object.and_then(|object| self.registry.class(&object.entity()?.class)).cloned();
        if self.play.is_on {
            let has_same_source = |actor: &Actor| object.is_some_and(|object| Arc::ptr_eq(object, &actor.source));
            let is_scenery = |it: &dyn crate::class::Behaviour| it.fixture().is_some() || it.emission().is_some();
            let Some(actor) = self.actors.get(id) else { return };
            if has_same_source(actor) && !actor.behaviour.as_deref().is_some_and(is_scenery) {
                return self.reload_looks(id);
            }
        }
        let mut old = self.actors.remove(id);
        if old.is_none() && class.is_none() {
            return;
        }
        if let Some(old) = &mut old {
            self.play.physics.remove_bodies(old);
        }
        let state = old.as_ref().filter(|_| self.play.is_on).map(|old| (old.enabled, old.stored));
        if let Some(mut actor) = object.zip(class).and_then(|(object, class)| self.make_actor(id, object, &class, old))
        {
            (actor.enabled, actor.stored) = state.unwrap_or((actor.enabled, false));
            self.actors.insert(id, actor);
        }
        self.file_on_grid(id);
        let emission = self.actors.get(id).and_then(|it| it.behaviour.as_ref()?.emission());
        // One that has run its course starts again, so that the edit shows.
        if !emission.is_some_and(|it| self.effects.is_running(id, it))
            || !self.play.is_on && !self.effects.is_moving_for(id)
        {
            self.effects.end(id);
        }
        if state.is_some_and(|(_, stored)| !stored) {
            self.embody(id);
        }
        self.refresh_actor(id);
    }

    fn set_region(&mut self, id: RegionId, region: Option<&Arc<Region>>) {
        let before = self.regions.index.get(id);
        self.regions.set(id, region, &self.assets);
        self.disturb([before, self.regions.index.get(id)]);
    }

    /// The surfaces in these places have changed, so the decals there must be cut anew, and the grass grown.
    fn disturb(&mut self, places: [Option<[Vec3; 2]>; 2]) {
        for place in places.into_iter().flatten().map(|[min, max]| Bounds { min, max }) {
            self.fixtures.decals(|[min, max]| place.touches(Bounds { min, max })).for_each(|(_, decal)| decal.forget());
            self.stands.disturb(place, None);
            self.navigation.disturb(place);
        }
    }

    /// Stops a figure at a time within its clip, or with None lets it go on.
    pub fn hold_pose(&mut self, id: Id, time: Option<f32>) {
        if let Some(animator) = self.props.animator_mut(id) {
            animator.hold(time);
        }
    }

    /// Lets real time pass, in as many ticks as fit. The input's turn is the whole for these seconds.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        let (held, pending) = (sanitized(input), self.play.pending);
        let mut next = Input {
            turn: held.turn + pending.turn,
            jump: held.jump || pending.jump,
            interact: held.interact || pending.interact,
            shoot: held.shoot.max(pending.shoot),
            swap: held.swap || pending.swap,
            ..held
        };
        self.play.pending = next;
        if seconds > 0.0 {
            self.owed = (self.owed + seconds).min(MAX_TICKS_A_FRAME * TICK);
        }
        let mut particle_steps = 0;
        while self.owed >= TICK && self.play.next_level.is_none() {
            self.owed -= TICK;
            self.step(&next);
            (next, self.play.pending) =
                (Input { turn: Vec2::ZERO, interact: false, shoot: 0, swap: false, ..held }, Input::default());
            particle_steps += self.effects.count();
            if particle_steps > MAX_PARTICLE_STEPS_A_FRAME {
                self.owed %= TICK;
            }
        }
    }

    /// Steps for this long with no input.
    pub fn run_for(&mut self, seconds: f32) {
        (0..(seconds / TICK).round() as u64).for_each(|_| self.step(&Input::default()));
    }

    pub fn step(&mut self, input: &Input) {
        self.ticks += 1;
        let now = self.time();
        self.props.step(now);
        self.step_effects();
        for (_, actor) in self.actors.iter_mut().filter(|(_, actor)| !actor.stored) {
            actor.previous = actor.poses();
            if let Some((animator, model)) = actor.looks.animated_mut() {
                animator.step(model, now);
            }
            if let Some(behaviour) = &mut actor.behaviour {
                behaviour.stepped();
            }
        }
        if self.play.is_on {
            self.play_tick(&sanitized(input))
        } else {
            self.move_followers();
            self.refresh_gates();
        }
    }

    /// In seconds, at the last tick.
    pub fn time(&self) -> f64 {
        self.ticks as f64 * f64::from(TICK)
    }

    /// How far the picture lies between the last two ticks. A world that is only ever stepped shows the last.
    pub(crate) fn blend(&self) -> f32 {
        if self.owed > 0.0 { (self.owed / TICK).min(1.0) } else { 1.0 }
    }

    pub(crate) fn shown_time(&self) -> f64 {
        self.time() - f64::from((1.0 - self.blend()) * TICK)
    }

    /// Whether time passing would change the picture.
    pub fn is_moving(&self) -> bool {
        let drifts = self.fixtures.clouds().is_some_and(|clouds| clouds.drift != Vec2::ZERO);
        let plays_clip = |actor: &Actor| {
            let animated = actor.looks.animated();
            animated.is_some_and(|(animator, model)| animator.is_moving(model, self.time()))
        };
        self.play.is_on
            || drifts
            || self.props.any_moving(self.time())
            || self.actors.behaviours().any(|(id, actor, it)| {
                plays_clip(actor) || it.emission().is_some_and(|it| it.has_jumped || !self.effects.is_running(id, it))
            })
            || self.effects.is_moving()
    }

    /// Around all brushes, models and terrain, or with none, around the trees.
    pub fn bounds(&self) -> Option<Bounds> {
        [self.props.index.extent(), self.regions.index.extent()]
            .into_iter()
            .flatten()
            .map(|[min, max]| Bounds { min, max })
            .reduce(Bounds::union)
            .or_else(|| self.stands.bounds())
    }

    /// The same scene and inputs give the same hash, on one build.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.write_u64(self.ticks);
        if let Some(player) = self.player() {
            let numbers = [
                player.feet.extend(player.yaw),
                player.velocity.extend(player.pitch),
                glam::Vec4::splat(player.health),
            ];
            numbers.iter().flat_map(|it| it.to_array()).for_each(|number| hasher.write_u32(number.to_bits()));
            hasher.write(&[player.grounded.into(), player.crouched.into(), self.play.finished.into()]);
            hasher.write_usize(self.play.signals.waiting_count());
        }
        for (id, actor, behaviour) in self.actors.behaviours() {
            let pose = actor.poses()[0];
            hasher.write_u64(id.0 ^ u64::from(actor.enabled));
            pose.translation
                .to_array()
                .into_iter()
                .chain(pose.rotation.to_array())
                .for_each(|it| hasher.write_u32(it.to_bits()));
            hasher.write(behaviour.state().as_bytes());
        }
        self.effects.hash(&mut hasher);
        self.hash_matter(&mut hasher);
        hasher.finish()
    }
}

fn sanitized(input: &Input) -> Input {
    let usable = |value: Vec2| if value.abs().cmplt(Vec2::splat(1e6)).all() { value } else { Vec2::ZERO };
    Input { walk: usable(input.walk), turn: usable(input.turn), ..*input }
}
