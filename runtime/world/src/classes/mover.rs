//! What goes back and forth between two ends: doors, lifts and wall buttons.
//!
//! It uses nothing but the public entity API. `transom-runtime` has a test that builds this file as a game's own class.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::api::{Behaviour, Context, Entity, Error, Moved, Pose, Property, SavedState};

pub const DIRECTION: Property<String> = Property::new("direction");
pub const DISTANCE: Property<f32> = Property::new("distance");
pub const HINGE: Property<String> = Property::new("hinge");
pub const ANGLE_OPEN: Property<f32> = Property::new("angle_open");
pub const SPEED: Property<f32> = Property::new("speed");
pub const MOVED_BY: Property<String> = Property::new("moved_by");
pub const WAIT: Property<f32> = Property::new("wait");
pub const STARTS_THERE: Property<bool> = Property::new("starts_there");
pub const BUILT_THERE: Property<bool> = Property::new("built_there");
pub const WHEN_BLOCKED: Property<String> = Property::new("when_blocked");
pub const SOUND: Property<String> = Property::new("sound");

/// How near the player opens a door, and touches a button, in metres along each axis.
const NEAR: [f32; 3] = [1.9, 0.25, 1.9];
const TOUCH: [f32; 3] = [0.06; 3];
/// To the player, each second.
const CRUSH_DAMAGE: f32 = 150.0;

/// A class's names for going to the near end and to the far one: the input, and the outputs on leaving and arriving.
pub struct Words(pub [[&'static str; 3]; 2]);

pub const DOOR: Words = Words([["close", "closing", "closed"], ["open", "opening", "opened"]]);
pub const LIFT: Words = Words([["lower", "lowering", "lowered"], ["raise", "raising", "raised"]]);
pub const BUTTON: Words = Words([["release", "", "released"], ["press", "", "pressed"]]);

/// Fires `blocked` once for each blockage, and crushes if it is meant to.
pub fn handle_blocker(context: &mut Context, blocker: Option<Entity>, was_blocked: &mut bool) {
    if let Some(blocker) = blocker {
        if !*was_blocked {
            context.fire_for(blocker, "blocked");
        }
        if context.property(WHEN_BLOCKED) == "crush" {
            crush(context, blocker, CRUSH_DAMAGE * Context::TICK);
        }
    }
    *was_blocked = blocker.is_some();
}

/// Hurts the player, and dissolves anything else.
pub fn crush(context: &mut Context, victim: Entity, damage: f32) {
    if victim == Entity::PLAYER { context.hurt_player(damage) } else { context.dissolve(victim) }
}

#[derive(Serialize, Deserialize)]
enum Way {
    Slide(Vec3),
    Turn { hinge: Vec3, radians: f32 },
}

#[derive(Serialize, Deserialize)]
pub struct Mover {
    way: Way,
    #[serde(skip, default = "door_words")]
    words: &'static Words,
    /// From 0 at the near end to 1 at the far one, as is the next.
    progress: f32,
    built_at: f32,
    /// The progress of a tick.
    step: f32,
    wants_far_end: bool,
    rests_at_far_end: bool,
    /// Whether it looks out for the player, or has to return by itself.
    watches: bool,
    return_at: Option<f64>,
    is_blocked: bool,
    activator: Option<Entity>,
}

fn door_words() -> &'static Words {
    &DOOR
}

impl Mover {
    pub fn sliding(words: &'static Words) -> Self {
        Self {
            way: Way::Slide(Vec3::ZERO),
            words,
            progress: 0.0,
            built_at: 0.0,
            step: 0.0,
            wants_far_end: false,
            rests_at_far_end: false,
            watches: false,
            return_at: None,
            is_blocked: false,
            activator: None,
        }
    }

    pub fn hinged(words: &'static Words) -> Self {
        Self { way: Way::Turn { hinge: Vec3::ZERO, radians: 0.0 }, ..Self::sliding(words) }
    }

    /// Its way as its properties have it, and the length of that in metres or degrees.
    fn measure(&self, context: &Context) -> Option<(Way, f32)> {
        let own = context.own()?;
        let ([min, max], side) = (own.bounds().map(Vec3::from), own.scale()[0].signum());
        // A mirror image is the original flipped left for right, and so turns the other way.
        let (size, mirrored) = (max - min, |vector: Vec3| vector.with_x(vector.x * side));
        if let Way::Turn { .. } = self.way {
            let leftward = mirrored(if size.x >= size.z { -Vec3::X } else { -Vec3::Z }) * size / 2.0;
            let hinge = match context.property(HINGE).as_str() {
                "left" => min.midpoint(max) + leftward,
                "right" => min.midpoint(max) - leftward,
                _ => Vec3::ZERO,
            };
            let angle = context.property(ANGLE_OPEN) * side;
            return Some((Way::Turn { hinge, radians: angle.to_radians() }, angle.abs()));
        }
        let direction = match context.property(DIRECTION).as_str() {
            "up" => Vec3::Y,
            "down" => Vec3::NEG_Y,
            "left" => Vec3::NEG_X,
            "right" => Vec3::X,
            "forward" => Vec3::NEG_Z,
            _ => Vec3::Z,
        };
        let own_size = size.dot(direction.abs()) * 0.96;
        let distance = Some(context.property(DISTANCE)).filter(|distance| *distance > 0.0).unwrap_or(own_size);
        Some((Way::Slide(mirrored(direction) * distance), distance))
    }

    fn set_progress(&mut self, context: &mut Context, progress: f32) {
        self.progress = progress;
        context.set_door(progress == 1.0, context.property(MOVED_BY) != "wires");
    }

    fn offset(&self, progress: f32) -> Pose {
        match self.way {
            Way::Slide(whole) => Pose::at((whole * (progress - self.built_at)).into()),
            Way::Turn { hinge, radians } => {
                let turn = Quat::from_rotation_y(radians * progress);
                Pose { position: (hinge - turn * hinge).into(), rotation: turn.into() }
            }
        }
    }

    fn is_under_way(&self) -> bool {
        self.progress != f32::from(self.wants_far_end)
    }

    fn head_for(&mut self, context: &mut Context, far_end: bool) {
        if self.wants_far_end != far_end {
            (self.wants_far_end, self.return_at, self.activator) = (far_end, None, context.activator());
            context.fire(self.words.0[usize::from(far_end)][1], "");
            context.play_sound(&context.property(SOUND));
            self.update_prompt(context);
        }
    }

    /// The end that the use key sends it to, if it takes that key.
    fn end_when_used(&self, context: &Context) -> Option<bool> {
        let returns_by_itself = context.property(WAIT) > 0.0 || self.watches;
        let far_end = if returns_by_itself { !self.rests_at_far_end } else { !self.wants_far_end };
        matches!(context.property(MOVED_BY).as_str(), "use" | "touch").then_some(far_end)
    }

    fn update_prompt(&self, context: &mut Context) {
        let end = self.end_when_used(context).filter(|far_end| *far_end != self.wants_far_end);
        let input = end.map(|far_end| self.words.0[usize::from(far_end)][0]);
        context.set_prompt(input.map(|input| input[..1].to_uppercase() + &input[1..]));
    }

    fn is_called(&self, context: &Context) -> bool {
        let resting = self.offset(self.rests_at_far_end.into());
        match context.property(MOVED_BY).as_str() {
            "near" => context.is_player_within(resting, NEAR),
            "touch" => context.is_player_within(self.offset(self.progress), TOUCH),
            "ride" => context.is_ridden(),
            _ => false,
        }
    }

    fn advance(&mut self, context: &mut Context) {
        let next = (self.progress + if self.wants_far_end { self.step } else { -self.step }).clamp(0.0, 1.0);
        let Moved { blocker, share, .. } = context.move_to(self.offset(next));
        handle_blocker(context, blocker, &mut self.is_blocked);
        self.set_progress(
            context,
            if blocker.is_none() { next } else { self.progress + (next - self.progress) * share },
        );
        if blocker.is_some() && context.property(WHEN_BLOCKED) == "reverse" {
            self.head_for(context, !self.wants_far_end);
        }
        if !self.is_under_way() {
            let far_end = self.wants_far_end;
            context.set_skin(far_end.into());
            context.fire(self.words.0[usize::from(far_end)][2], "");
            self.wait(context);
        }
    }

    fn wait(&mut self, context: &Context) {
        let wait = context.property(WAIT);
        let is_away = self.wants_far_end != self.rests_at_far_end && !self.is_under_way();
        self.return_at = (is_away && wait > 0.0).then(|| context.time() + f64::from(wait));
    }
}

impl Behaviour for Mover {
    fn spawned(&mut self, context: &mut Context) {
        let Some((way, length)) = self.measure(context) else { return };
        (self.way, self.step) = (way, context.property(SPEED) * Context::TICK / length.max(1e-3));
        self.rests_at_far_end = context.property(STARTS_THERE);
        self.wants_far_end = self.rests_at_far_end;
        self.built_at = context.property(BUILT_THERE).into();
        self.watches = !matches!(context.property(MOVED_BY).as_str(), "wires" | "use");
        self.set_progress(context, self.rests_at_far_end.into());
        context.set_stops(&[0.0, 1.0].map(|end| self.offset(end)));
    }

    fn begin(&mut self, context: &mut Context) {
        context.set_skin(self.wants_far_end.into());
        context.jump_to(self.offset(self.progress));
        self.update_prompt(context);
    }

    fn reloaded(&mut self, context: &mut Context) {
        context.jump_to(self.offset(self.progress));
        self.update_prompt(context);
    }

    fn save(&self) -> Result<SavedState, Error> {
        SavedState::of(self)
    }

    fn load(&mut self, state: &SavedState) -> Result<(), Error> {
        state.read().map(|read| *self = Self { words: self.words, ..read })
    }

    fn is_awake(&self) -> bool {
        self.watches || self.is_under_way() || self.return_at.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        if self.watches && context.is_enabled() && self.is_called(context) {
            context.set_activator(Some(Entity::PLAYER));
            self.head_for(context, !self.rests_at_far_end);
            self.wait(context);
        }
        context.set_activator(self.activator);
        if self.return_at.is_some_and(|time| context.time() >= time) {
            self.head_for(context, self.rests_at_far_end);
        }
        if self.is_under_way() {
            self.advance(context);
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let named = self.words.0.iter().position(|[name, ..]| *name == input).map(|end| end == 1);
        if let Some(far_end) = named.or((input == "toggle").then_some(!self.wants_far_end))
            && context.is_enabled()
        {
            self.head_for(context, far_end);
            self.wait(context);
        }
    }

    fn used(&mut self, context: &mut Context) {
        if let Some(far_end) = self.end_when_used(context).filter(|_| context.is_enabled()) {
            self.head_for(context, far_end);
        }
    }

    fn state(&self) -> String {
        let [_, going, there] = self.words.0[usize::from(self.wants_far_end)];
        if self.is_blocked {
            "blocked"
        } else if self.is_under_way() {
            going
        } else {
            there
        }
        .into()
    }
}
