use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use transom_formats::level::Entity;
use transom_formats::replay::Input;
use transom_formats::{
    AssetKind, AssetRef, Assets, Bounds, Id, Patch, Region, RegionId, Scene, SceneKind, SceneObject,
};
use transom_geometry::Camera;
use xxhash_rust::xxh3::Xxh3;

use crate::class::{Behaviour, Registry, Spawn};
use crate::fixtures::Fixtures;
use crate::foliage::Stands;
use crate::physics::Physics;
use crate::props::Props;
use crate::regions::Regions;
use crate::settings::Settings;
use crate::terrains::Terrains;
use crate::{Player, Start};

/// The length of a step, in seconds.
pub const TICK: f32 = 1.0 / 64.0;
/// After a longer stall than this many ticks the world slows down instead of catching up.
const MAX_TICKS_A_FRAME: f32 = 32.0;
/// A player who falls this far below everything starts again.
const ABYSS: f32 = 60.0;

struct Spawned {
    class: String,
    behaviour: Box<dyn Behaviour>,
}

struct Play {
    physics: Physics,
    player: Player,
    start: Start,
    /// Turning and jumping that came in between ticks.
    pending: Input,
}

/// A running scene. Without a player it is the editor's view, in which only clips and particles move.
pub struct World {
    scene: Scene,
    assets: Assets,
    registry: Registry,
    pub(crate) settings: Settings,
    pub(crate) props: Props,
    pub(crate) regions: Regions,
    pub(crate) fixtures: Fixtures,
    pub(crate) terrains: Terrains,
    pub(crate) stands: Stands,
    entities: BTreeMap<Id, Spawned>,
    play: Option<Play>,
    ticks: u64,
    /// Seconds that have passed and not yet been stepped.
    owed: f32,
}

impl World {
    pub fn new(scene: &Scene, assets: &Assets, registry: &Registry) -> Self {
        let mut world = Self {
            scene: scene.clone(),
            assets: assets.clone(),
            registry: registry.clone(),
            settings: Settings::new(&registry.schemas().settings.resolve(&scene.settings)),
            props: Props::default(),
            regions: Regions::default(),
            fixtures: Fixtures::default(),
            terrains: Terrains::default(),
            stands: Stands::default(),
            entities: BTreeMap::new(),
            play: None,
            ticks: 0,
            owed: 0.0,
        };
        scene.objects.iter().for_each(|(id, object)| world.set_object(*id, Some(object)));
        scene.regions.iter().for_each(|(id, region)| world.regions.set(*id, Some(region), assets));
        world
    }

    /// Adds physics and a player: with eyes at a camera if one is given, else at the player start.
    pub fn into_play(mut self, from: Option<&Camera>) -> Self {
        let mut physics = Physics::new(self.settings.gravity);
        self.scene.objects.keys().for_each(|id| physics.sync(*id, &self.props));
        // Queries see no collider before a step.
        physics.world.step();
        let on_top = || {
            let feet = self.bounds().map_or(Vec3::ZERO, |bounds| bounds.center().with_y(bounds.max.y));
            Start { feet, yaw: 0.0, pitch: 0.0 }
        };
        let start =
            from.map(|camera| Start::under(camera, &self.settings)).or_else(|| self.start()).unwrap_or_else(on_top);
        let start = Start { feet: self.unburied(start.feet), ..start };
        let player = Player::new(start, &physics.world, &self.settings);
        self.play = Some(Play { physics, player, start, pending: Input::default() });
        self
    }

    /// A place that terrain has risen over is put on top of it, unless it has a floor of its own, as in a cave.
    fn unburied(&self, feet: Vec3) -> Vec3 {
        let over = self
            .terrains
            .surface(Vec2::new(feet.x, feet.z))
            .map(|(height, _)| height)
            .filter(|height| *height > feet.y);
        let down = transom_geometry::Ray { origin: feet + Vec3::Y * 0.1, direction: Vec3::NEG_Y };
        over.filter(|_| self.props.cast(&down, ABYSS).is_none()).map_or(feet, |height| feet.with_y(height))
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Costs what the patch holds, not what the level does; only a reloaded asset looks at every object.
    pub fn apply(&mut self, patch: &Patch) {
        let had_baking: Vec<_> =
            patch.models.iter().map(|(path, _)| path).filter(|path| self.scene.models.contains_key(*path)).collect();
        self.scene.apply(patch);
        if let Some(settings) = &patch.settings {
            self.settings = Settings::new(&self.registry.schemas().settings.resolve(settings));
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
                if object.references(&schemas).iter().any(|asset| changed.contains(asset)) {
                    self.set_object(*id, Some(object));
                }
            }
        }
    }

    fn set_object(&mut self, id: Id, object: Option<&Arc<SceneObject>>) {
        let (before, now) = (self.props.index.get(id), self.time());
        self.props.set(id, &self.scene, &self.assets, now);
        let kind = object.map(|object| &object.kind);
        let terrain = if let Some(SceneKind::Terrain(terrain)) = kind { Some(terrain) } else { None };
        match self.terrains.set(id, terrain, &self.assets) {
            Some(changed) => {
                self.disturb([changed.valid().map(Into::into), None]);
                changed.valid().into_iter().for_each(|it| self.stands.disturb(it, Some(&self.terrains)));
            }
            None => self.disturb([before, self.props.index.get(id)]),
        }
        let foliage =
            if let Some(SceneKind::Foliage(foliage, far)) = kind { Some((foliage, far.as_ref())) } else { None };
        self.stands.set(id, foliage, &self.assets, &self.terrains);
        if let Some(play) = &mut self.play {
            play.physics.sync(id, &self.props);
        }
        let old = self.entities.remove(&id);
        if let Some(SceneKind::Entity(entity)) = object.map(|object| &object.kind)
            && let Some(spawned) = self.spawn(id, entity, old)
        {
            self.entities.insert(id, spawned);
        }
        self.fixtures.set(id, self.entities.get(&id).and_then(|entity| entity.behaviour.fixture()));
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
        }
    }

    /// Stops a figure at a time within its clip, or with None lets it go on.
    pub fn hold_pose(&mut self, id: Id, time: Option<f32>) {
        self.props.animator_mut(id).into_iter().for_each(|animator| animator.hold(time));
    }

    /// None for a class that nobody has registered.
    fn spawn(&self, id: Id, entity: &Entity, old: Option<Spawned>) -> Option<Spawned> {
        let class = self.registry.class(&entity.class)?;
        let spawn = Spawn {
            position: entity.transform.position.as_vec3(),
            orientation: entity.transform.orientation().as_quat(),
            scale: entity.transform.scale.as_vec3(),
            properties: class.schema.resolve(&entity.properties),
            assets: &self.assets,
            seed: id.0,
        };
        let kept =
            old.filter(|old| old.class == entity.class).and_then(|mut old| old.behaviour.follow(&spawn).then_some(old));
        kept.or_else(|| Some(Spawned { class: entity.class.clone(), behaviour: (class.spawn)(&spawn) }))
    }

    /// Lets real time pass, in as many ticks as fit. The input's turn is the whole for these seconds.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        let mut input = sanitized(input);
        if let Some(Play { pending, .. }) = &self.play {
            input.turn += pending.turn;
            input.jump |= pending.jump;
        }
        if seconds > 0.0 {
            self.owed = (self.owed + seconds).min(MAX_TICKS_A_FRAME * TICK);
        }
        while self.owed >= TICK {
            self.owed -= TICK;
            self.step(&input);
            input = Input { turn: Vec2::ZERO, jump: false, ..input };
        }
        if let Some(play) = &mut self.play {
            play.pending = input;
        }
    }

    /// Steps for this long with no input.
    pub fn run_for(&mut self, seconds: f32) {
        (0..(seconds / TICK).round() as u64).for_each(|_| self.step(&Input::default()));
    }

    pub fn step(&mut self, input: &Input) {
        self.ticks += 1;
        self.props.step(self.time());
        let lowest = self.bounds().map_or(0.0, |bounds| bounds.min.y);
        if let Some(Play { physics, player, start, .. }) = &mut self.play {
            physics.follow(player.feet, |around, reach| self.stands.trunks(around, reach, &self.terrains));
            physics.world.step();
            player.step(&sanitized(input), &physics.world, &self.settings);
            if player.feet.y < lowest.min(start.feet.y) - ABYSS {
                *player = Player::new(*start, &physics.world, &self.settings);
            }
        }
        self.entities.values_mut().for_each(|entity| entity.behaviour.step(&self.props));
    }

    /// In seconds, at the last tick.
    pub fn time(&self) -> f64 {
        self.ticks as f64 * f64::from(TICK)
    }

    /// How far the picture lies between the last two ticks. A world that is only ever stepped shows the last.
    pub(crate) fn blend(&self) -> f32 {
        if self.owed > 0.0 { self.owed / TICK } else { 1.0 }
    }

    pub(crate) fn shown_time(&self) -> f64 {
        self.time() - f64::from((1.0 - self.blend()) * TICK)
    }

    /// Whether time passing would change the picture.
    pub fn is_moving(&self) -> bool {
        let drifts = self.fixtures.clouds().is_some_and(|clouds| clouds.drift != Vec2::ZERO);
        self.play.is_some()
            || drifts
            || self.props.any_moving(self.time())
            || self.behaviours().any(Behaviour::is_moving)
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = (Id, &(dyn Behaviour + 'static))> {
        self.entities.iter().map(|(id, entity)| (*id, &*entity.behaviour))
    }

    pub(crate) fn behaviours(&self) -> impl Iterator<Item = &(dyn Behaviour + 'static)> {
        self.entities().map(|(_, behaviour)| behaviour)
    }

    pub fn player(&self) -> Option<&Player> {
        self.play.as_ref().map(|play| &play.player)
    }

    fn start(&self) -> Option<Start> {
        self.behaviours().find_map(Behaviour::start)
    }

    /// The player's eyes, or where they would start.
    pub fn player_camera(&self) -> Option<Camera> {
        match &self.play {
            Some(play) => Some(play.player.camera(self.blend(), play.pending.turn, &self.settings)),
            None => self.start().map(|start| start.camera(&self.settings)),
        }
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

    /// The masses of the bodies that physics moves freely.
    pub fn loose_masses(&self) -> impl Iterator<Item = f32> {
        let bodies = self.play.iter().flat_map(|play| play.physics.world.bodies.iter());
        bodies.filter(|(_, body)| body.is_dynamic()).map(|(_, body)| body.mass())
    }

    /// The same scene and inputs give the same hash, on one build.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.write_u64(self.ticks);
        if let Some(player) = self.player() {
            let numbers = [player.feet.extend(player.yaw), player.velocity.extend(player.pitch)];
            numbers.iter().flat_map(|it| it.to_array()).for_each(|number| hasher.write_u32(number.to_bits()));
            hasher.write(&[player.grounded.into(), player.crouched.into()]);
        }
        self.behaviours().for_each(|behaviour| behaviour.hash_state(&mut hasher));
        hasher.finish()
    }
}

fn sanitized(input: &Input) -> Input {
    let usable = |value: Vec2| if value.abs().cmplt(Vec2::splat(1e6)).all() { value } else { Vec2::ZERO };
    Input { walk: usable(input.walk), turn: usable(input.turn), ..*input }
}
