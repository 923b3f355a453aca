//! What only a world in Play does.

mod act;
mod cameras;
mod carrying;
mod copies;
mod crowding;
mod hosting;
mod life;
mod moving;
mod pushing;
mod riding;
mod sensing;
mod signals;
mod travel;
mod voices;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rapier3d::prelude::{QueryFilter, QueryPipeline};
use transom_formats::aurora::Dialect;
use transom_formats::replay::{Input, Replay};
use transom_formats::{Id, Problem, Severity};
use transom_geometry::Camera;

pub(crate) use self::act::Act;
use self::carrying::Held;
pub use self::hosting::Described;
pub(crate) use self::sensing::Sensing;
use self::signals::Signals;
pub use self::signals::{Event, Party};
pub use self::voices::Heard;
use self::voices::Voices;
use crate::actors::{Looks, PLAYER};
use crate::matter::{Cutter, Element, Matter};
use crate::physics::{AS_PLAYER, Physics};
use crate::player::Medium;
use crate::{Player, Start, World};

/// What falls this far below everything is gone: the player starts again, and a prop is removed.
const ABYSS: f32 = 60.0;
const MAX_FAULTS: usize = 100;

/// A world that is being edited has one too, which stays empty.
pub(crate) struct Play {
    pub is_on: bool,
    pub physics: Physics,
    pub player: Player,
    /// Where the player starts again.
    pub start: Start,
    /// Turning and key presses that came in between ticks.
    pub pending: Input,
    pub signals: Signals,
    pub voices: Voices,
    pub held: Option<Held>,
    pub gun: crate::portals::Gun,
    pub cutter: Cutter,
    pub matter: Matter,
    /// The entity that the game is seen from, in place of the player.
    pub cutscene: Option<Id>,
    pub third_person: bool,
    pub died_at: Option<f64>,
    pub finished: bool,
    pub next_level: Option<String>,
    /// Or why no replay could repeat this run.
    pub recording: Result<Replay, &'static str>,
    pub faults: Vec<Problem>,
    /// How many copies have been made, and how many of them are there now.
    copies: (u64, usize),
}

impl Play {
    pub fn new(gravity: f32) -> Self {
        Self {
            is_on: false,
            physics: Physics::new(gravity),
            player: Player::default(),
            start: Start::default(),
            pending: Input::default(),
            signals: Signals::default(),
            voices: Voices::default(),
            held: None,
            gun: Default::default(),
            cutter: Cutter::default(),
            matter: Matter::default(),
            cutscene: None,
            third_person: false,
            died_at: None,
            finished: false,
            next_level: None,
            recording: Ok(Replay::default()),
            faults: Vec::new(),
            copies: (0, 0),
        }
    }

    pub fn spoil_recording(&mut self, reason: &'static str) {
        if self.recording.is_ok() {
            self.recording = Err(reason);
        }
    }

    /// Each is noted once.
    pub fn fault(&mut self, kind: &'static str, object: Option<Id>, message: String) {
        let problem = Problem { object, ..Problem::new(Severity::Warning, kind, message) };
        if self.faults.len() > MAX_FAULTS || self.faults.contains(&problem) {
            return;
        }
        self.faults.push(if self.faults.len() < MAX_FAULTS {
            problem
        } else {
            Problem::new(Severity::Warning, "faults-cut", format!("Only the first {MAX_FAULTS} faults are listed"))
        });
    }
}

impl Physics {
    pub fn for_player(&self) -> QueryPipeline<'_> {
        self.world.query_pipeline_with_filter(QueryFilter::default().groups(AS_PLAYER))
    }
}

impl World {
    /// Adds physics and a player: with eyes at a camera if one is given, else at the player start.
    pub fn into_play(mut self, from: Option<&Camera>) -> Self {
        // Now, while all is as the level has it, and as a pack has it.
        self.walk_grid();
        self.hide_stored();
        self.play = Play { is_on: true, ..Play::new(self.settings.gravity) };
        self.leave_out_coincident_props();
        self.scene.objects.keys().for_each(|id| self.play.physics.sync(*id, &self.props, &self.assets));
        let present: Vec<Id> = self.actors.behaviours().map(|(id, ..)| id).collect();
        for id in &present {
            self.embody(*id);
        }
        self.play.physics.catch_up();
        let on_top = || {
            let feet = self.bounds().map_or(Vec3::ZERO, |bounds| bounds.center().with_y(bounds.max.y));
            Start { feet, ..Start::default() }
        };
        let start =
            from.map(|camera| Start::under(camera, &self.settings)).or_else(|| self.start()).unwrap_or_else(on_top);
        self.play.start = Start { feet: self.unburied(start.feet), ..start };
        self.add_player();
        self.play.gun.colours = self.settings.portal_gun;
        self.play.cutter.grant(self.settings.cutting.has_cutter);
        if from.is_some() {
            self.play.spoil_recording("it did not begin at the player start");
        }
        for id in present {
            self.act(id, None, |behaviour, act| behaviour.begin(act));
        }
        if !self.play.matter.waiting.is_empty() {
            self.assemble_waiting();
            self.play.physics.catch_up();
        }
        self.refresh_gates();
        self
    }

    /// A place that terrain has risen over is put on top of it, unless it has a floor of its own, as in a cave.
    fn unburied(&self, feet: Vec3) -> Vec3 {
        let surface = self.terrains.surface(Vec2::new(feet.x, feet.z)).map(|(height, _)| height);
        let down = transom_geometry::Ray { origin: feet + Vec3::Y * 0.1, direction: Vec3::NEG_Y };
        let over = surface.filter(|height| *height > feet.y && self.props.cast(&down, ABYSS).is_none());
        over.map_or(feet, |height| feet.with_y(height))
    }

    pub(crate) fn embody(&mut self, id: Id) {
        if let Some(actor) = self.actors.get_mut(id) {
            self.play.physics.add_bodies(id, actor, &self.props, &self.assets);
        }
    }

    pub(crate) fn play_tick(&mut self, input: &Input) {
        if let Ok(replay) = &mut self.play.recording {
            replay.push(*input);
        }
        let is_free = self.play.died_at.is_none() && self.play.cutscene.is_none();
        let input = if is_free { *input } else { Input::default() };
        let is_frozen = self.elements_of(PLAYER).contains(&Element::Freezing);
        let input = Input { walk: input.walk * if is_frozen { 0.5 } else { 1.0 }, ..input };
        self.play.player.begin_tick(input.turn);
        self.deliver();
        let awake: Vec<Id> = self.actors.behaviours().filter(|(.., it)| it.is_awake()).map(|(id, ..)| id).collect();
        for id in awake {
            self.act(id, None, |behaviour, act| behaviour.tick(act));
        }
        self.move_followers();
        self.play.cutter.is_in_hand ^= input.swap;
        if self.holds_cutter() {
            self.use_cutter(input.shoot)
        } else {
            self.shoot(input.shoot)
        }
        self.step_matter();
        self.open_portals();
        if input.interact {
            self.interact();
        }
        self.steer_held();
        self.float_props();
        let proxies = self.straddle();

        let Play { physics, player, .. } = &mut self.play;
        physics.follow(player.feet, |around, reach| self.stands.trunks(around, reach, &self.terrains));
        // Where the prop that it rides is about to lift it, or sweeps would stop that prop at its feet.
        let ridden = player.ground.and_then(|ground| physics.world.bodies.get(ground.body?));
        let rise = ridden.filter(|body| body.is_dynamic()).map_or(0.0, |body| body.linvel().y.max(0.0) * crate::TICK);
        let (pose, hull) = player.hull(&self.settings);
        physics.place_player((pose.append_translation(Vec3::Y * rise), hull), !player.noclip, player.grounded);
        physics.step();
        self.recall_proxies(proxies);
        self.follow_bodies();
        self.pass_props();
        self.follow_matter();
        self.ride_prop();
        self.step_player(&input, self.medium());
        self.push_props();
        self.follow_player();
        self.move_followers();
        self.spread_through_matter();
        self.sense();
        self.deliver();
        self.clear_away();
    }

    fn medium(&self) -> Medium {
        let (feet, height) = (self.play.player.feet, self.settings.player_height);
        let is_ladder = |id| self.actors.get(id).and_then(|it| it.behaviour.as_ref()).is_some_and(|it| it.is_ladder());
        Medium {
            in_portal: false,
            at_ladder: self.sensing.around(PLAYER).any(is_ladder),
            wet: [0.25, 0.65].map(|share| self.props.is_water_at(feet + Vec3::Y * height * share)),
        }
    }

    /// Removes what has faded, fallen out of the level or been heard to its end.
    fn clear_away(&mut self) {
        let (now, floor) = (self.time(), self.bounds().map_or(0.0, |it| it.min.y).min(self.play.start.feet.y) - ABYSS);
        let is_gone = |id: &Id| {
            self.actors.get(*id).filter(|actor| !actor.stored).is_some_and(|actor| {
                actor.looks.fading_since.is_some_and(|since| now - since >= Looks::FADE)
                    || actor.loose().is_some() && actor.pose.translation.y < floor
            })
        };
        let gone: Vec<Id> = self.actors.drawn.iter().copied().filter(is_gone).collect();
        for id in gone {
            self.remove(id);
        }
        self.play.voices.forget_ended(now);
        let has_fallen = self.play.player.feet.y < floor && !self.play.player.noclip;
        if has_fallen || self.play.died_at.is_some_and(|time| now - time >= life::DEATH_SECONDS) {
            self.respawn();
        }
    }

    pub fn player(&self) -> Option<&Player> {
        self.play.is_on.then_some(&self.play.player)
    }

    /// Plays the sound that a level setting names, once.
    pub(crate) fn play_setting_sound(&mut self, source: Id, setting: &str) {
        self.play_effect(source, &self.setting_text(setting));
    }

    /// As [`Self::fire_effect`], with the script that a level setting names.
    pub(crate) fn fire_setting_effect(&mut self, setting: &str, position: Vec3, direction: Vec3, seconds: f32) {
        if let Some(path) = Some(self.setting_text(setting)).filter(|path| !path.is_empty()) {
            self.fire_effect(&self.assets.effect(&path.into(), Dialect::Spirit), position, direction, seconds);
        }
    }

    fn setting_text(&self, setting: &str) -> String {
        let property = self.registry.schemas().settings.property(setting);
        property.and_then(|property| property.as_text(&self.scene.settings)).unwrap_or_default().into()
    }

    fn start(&self) -> Option<Start> {
        self.actors
            .behaviours()
            .find(|(.., behaviour)| behaviour.is_start())
            .map(|(_, actor, _)| Start::at(&actor.pose))
    }

    pub fn set_noclip(&mut self, on: bool) {
        self.play.player.noclip = on;
        self.play.spoil_recording("noclip was used");
    }

    /// Whether the goal has been reached.
    pub fn is_finished(&self) -> bool {
        self.play.finished
    }

    /// What has gone wrong in this run, such as a loop of wires.
    pub fn faults(&self) -> &[Problem] {
        &self.play.faults
    }

    /// The player's input so far, or why a replay of it would not repeat this run.
    pub fn recording(&self) -> Result<&Replay, &'static str> {
        self.play.recording.as_ref().map_err(|reason| *reason)
    }

    /// The masses of the bodies that physics moves freely.
    pub fn loose_masses(&self) -> impl Iterator<Item = f32> {
        let loose = self.actors.loose.iter().filter_map(|id| self.actors.get(*id));
        loose.filter(|actor| actor.bodies[0].is_some()).filter_map(|actor| Some(actor.loose()?.mass))
    }

    /// An entity of the level and the copies of it, as they are now.
    pub fn inspect(&self, original: Id) -> Vec<Inspected> {
        let all = self.actors.iter().filter(|(_, actor)| actor.original == original);
        let inspect = |(id, actor): (Id, &crate::actors::Actor)| Inspected {
            id,
            class: Arc::from(actor.class.schema.name.as_str()),
            position: actor.poses()[0].translation,
            center: actor.center(),
            velocity: self.play.physics.body(actor).map_or(Vec3::ZERO, |body| body.linvel()),
            enabled: actor.enabled,
            stored: actor.stored,
            state: self.matter_state(id).or(actor.behaviour.as_ref().map(|it| it.state())).unwrap_or_default(),
        };
        all.map(inspect).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inspected {
    pub id: Id,
    pub class: Arc<str>,
    pub position: Vec3,
    pub center: Vec3,
    pub velocity: Vec3,
    pub enabled: bool,
    pub stored: bool,
    pub state: String,
}
