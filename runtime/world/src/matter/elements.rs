//! Fire, cold and current: who has them, and how they spread. `docs/cutting.md` has the same table in words.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{Pose, SharedShape};
use transom_formats::{Bounds, Id};

use super::PartId;
use crate::actors::PLAYER;
use crate::class::Visitor;
use crate::{TICK, World};

/// For each element. What finds its queue full does not spread.
const MAX_WAITING: usize = 4096;
const MAX_SPREADS_A_TICK: usize = 96;
/// With more effects running, a state shows none.
const MAX_EFFECTS: usize = 96;
/// The player never quite touches anything, and so reaches this much further.
const PLAYER_REACH: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Element {
    Burning,
    Freezing,
    Electrified,
}

pub(crate) struct Rule {
    /// The input that brings it, and the outputs on its coming and going.
    pub signals: [&'static str; 3],
    /// What is said of who has it.
    pub word: &'static str,
    pub tint: [u8; 3],
    /// The level setting that names its script.
    effect: &'static str,
    /// In metres.
    reach: f32,
    /// In seconds: until it is passed on, and until it ends.
    delay: f32,
    lasts: f32,
    /// It is passed on again and again, and uses its bearer up. The others come in pulses, which each pass once.
    feeds_itself: bool,
    ends: Option<Element>,
    /// To the player, each second.
    damage: f32,
}

const RULES: [Rule; 3] = [
    Rule {
        signals: ["ignite", "ignited", "went_out"],
        word: "Burning",
        tint: [255, 110, 30],
        effect: "burning_effect",
        reach: 0.3,
        delay: 0.75,
        lasts: 8.0,
        feeds_itself: true,
        ends: Some(Element::Freezing),
        damage: 5.0,
    },
    Rule {
        signals: ["freeze", "frozen", "thawed"],
        word: "Freezing",
        tint: [130, 220, 255],
        effect: "freezing_effect",
        reach: 0.1,
        delay: 0.5,
        lasts: 6.0,
        feeds_itself: false,
        ends: Some(Element::Burning),
        damage: 2.0,
    },
    Rule {
        signals: ["electrify", "electrified", "discharged"],
        word: "Electrified",
        tint: [250, 240, 80],
        effect: "current_effect",
        reach: 0.012,
        delay: TICK,
        lasts: 0.75,
        feeds_itself: false,
        ends: None,
        damage: 25.0,
    },
];

impl Element {
    pub(crate) const ALL: [Self; 3] = [Self::Burning, Self::Freezing, Self::Electrified];

    pub(crate) fn rule(self) -> &'static Rule {
        &RULES[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    Part(PartId),
    /// A prop, or the player.
    Actor(Id),
}

#[derive(Clone, Copy)]
struct State {
    /// In ticks, as is the next.
    until: u64,
    /// When its source sent it.
    pulse: u64,
    /// The entity whose outputs tell of it.
    owner: Id,
}

#[derive(Default)]
pub(super) struct States {
    all: BTreeMap<(Thing, Element), State>,
    /// By owner.
    counts: BTreeMap<(Id, Element), usize>,
    burnt: BTreeSet<Id>,
    /// Rings of who passes an element on, and in which tick. Each has one delay, and so stays in order.
    waiting: [VecDeque<(u64, Thing)>; 3],
}

impl States {
    pub fn has(&self, thing: Thing, element: Element) -> bool {
        self.all.contains_key(&(thing, element))
    }

    pub fn of(&self, thing: Thing) -> impl Iterator<Item = Element> {
        Element::ALL.into_iter().filter(move |element| self.has(thing, *element))
    }

    pub fn all(&self) -> impl Iterator<Item = (Thing, Element)> {
        self.all.keys().copied()
    }

    fn enqueue(&mut self, thing: Thing, element: Element, now: u64) {
        let waiting = &mut self.waiting[element as usize];
        waiting.extend((waiting.len() < MAX_WAITING).then_some((now + ticks(element.rule().delay), thing)));
    }
}

fn ticks(seconds: f32) -> u64 {
    (seconds / TICK).round() as u64
}

impl World {
    /// Those of a prop or of the player.
    pub fn elements_of(&self, id: Id) -> Vec<Element> {
        self.play.matter.states.of(Thing::Actor(id)).collect()
    }

    /// Its owner, if it is of a kind to have an element.
    fn bearer(&self, thing: Thing, element: Element) -> Option<Id> {
        let matter = &self.play.matter;
        let (owner, natures, is_burnt) = match thing {
            Thing::Actor(PLAYER) => (PLAYER, [self.is_player_about(); 3], false),
            Thing::Part(id) => {
                matter.parts.get(&id).map(|it| (it.stock.module, it.stock.surface.natures, it.is_burnt))?
            }
            Thing::Actor(id) => {
                let actor = self.actors.get(id).filter(|it| it.loose().is_some_and(|it| it.kind == Visitor::Prop))?;
                let material = crate::physics::material(&actor.source, actor.looks.models[0].as_deref(), &self.assets)?;
                (id, material.natures, matter.states.burnt.contains(&id))
            }
        };
        (natures[element as usize] && !(is_burnt && element.rule().feeds_itself)).then_some(owner)
    }

    /// Whether a pulse would change anything.
    fn is_open_to(&self, thing: Thing, element: Element, pulse: u64) -> bool {
        let (states, rule) = (&self.play.matter.states, element.rule());
        let is_new = states.all.get(&(thing, element)).is_none_or(|it| !rule.feeds_itself && it.pulse < pulse);
        is_new && self.bearer(thing, element).is_some() || rule.ends.is_some_and(|other| states.has(thing, other))
    }

    pub(crate) fn expose(&mut self, thing: Thing, element: Element) {
        self.reach(thing, element, self.ticks);
    }

    /// A prop, or all parts of a module.
    pub(crate) fn expose_entity(&mut self, id: Id, element: Element) {
        self.assemble_waiting();
        let parts = self.play.matter.parts_of(id).into_iter().map(Thing::Part);
        parts.chain([Thing::Actor(id)]).for_each(|thing| self.expose(thing, element));
    }

    fn reach(&mut self, thing: Thing, element: Element, pulse: u64) {
        let rule = element.rule();
        if !self.is_open_to(thing, element, pulse) {
            return;
        }
        // The two use each other up.
        if let Some(other) = rule.ends.filter(|other| self.play.matter.states.has(thing, *other)) {
            return self.end_state(thing, other);
        }
        if let Some(owner) = self.bearer(thing, element) {
            self.begin_state(thing, element, State { until: self.ticks + ticks(rule.lasts), pulse, owner });
        }
    }

    fn begin_state(&mut self, thing: Thing, element: Element, state: State) {
        let states = &mut self.play.matter.states;
        states.enqueue(thing, element, self.ticks);
        if states.all.insert((thing, element), state).is_some() {
            return;
        }
        let count = states.counts.entry((state.owner, element)).or_default();
        *count += 1;
        if *count == 1 {
            self.fire(state.owner, element.rule().signals[1], "", None);
            if element == Element::Burning {
                self.light_fuse(state.owner);
            }
        }
        self.show_state(thing, element);
    }

    fn end_state(&mut self, thing: Thing, element: Element) {
        let states = &mut self.play.matter.states;
        let Some(State { owner, .. }) = states.all.remove(&(thing, element)) else { return };
        let count = states.counts.remove(&(owner, element)).unwrap_or(1) - 1;
        states.counts.extend((count > 0).then_some(((owner, element), count)));
        if count == 0 {
            self.fire(owner, element.rule().signals[2], "", None);
        }
    }

    pub(crate) fn end_states(&mut self, thing: Thing) {
        for element in Element::ALL {
            self.end_state(thing, element);
        }
    }

    /// From a part that has been cut.
    pub(super) fn pass_on_states(&mut self, old: PartId, pieces: &[PartId]) {
        for element in Element::ALL {
            if let Some(state) = self.play.matter.states.all.get(&(Thing::Part(old), element)).copied() {
                for piece in pieces {
                    self.begin_state(Thing::Part(*piece), element, state);
                }
            }
        }
        self.end_states(Thing::Part(old));
    }

    /// In the world.
    pub(super) fn shapes_of(&self, thing: Thing) -> Vec<(Pose, SharedShape)> {
        match thing {
            Thing::Actor(PLAYER) => {
                let (pose, hull) = self.play.player.hull(&self.settings);
                vec![(pose, SharedShape::new(rapier3d::prelude::Cuboid::new(hull.half_extents + PLAYER_REACH)))]
            }
            Thing::Actor(id) => {
                Vec::from_iter(self.actors.get(id).and_then(|it| Some((it.pose, it.solids(&self.props)[0].clone()?))))
            }
            Thing::Part(id) => {
                let hulls = self.play.matter.parts.get(&id).into_iter().flat_map(|it| it.hulls(&self.motion_of(it)));
                hulls.map(|(pose, hull)| (pose, hull.clone())).collect()
            }
        }
    }

    /// Those that may lie in a box of the world.
    pub(super) fn things_near(&self, reach: Bounds) -> Vec<Thing> {
        let mut things = Vec::new();
        for id in self.actors_near(reach) {
            things.extend(self.parts_near(id, reach).map(|(part, _)| Thing::Part(part)));
            things.extend((!self.play.matter.bodies.contains_key(&id)).then_some(Thing::Actor(id)));
        }
        things
    }

    /// To all that is within the element's reach of some shapes.
    pub(crate) fn spread(&mut self, from: &[(Pose, SharedShape)], element: Element, pulse: u64) {
        let reach = element.rule().reach;
        let is_touched = |thing: &Thing| {
            let is_near = |(pose, shape): &(Pose, SharedShape)| {
                from.iter().any(|(own, it)| contact(own, &**it, pose, &**shape, reach).is_ok_and(|it| it.is_some()))
            };
            self.is_open_to(*thing, element, pulse) && self.shapes_of(*thing).iter().any(is_near)
        };
        let near = self.things_near(bounds_of(from).grown(reach + PLAYER_REACH));
        for it in Vec::from_iter(near.into_iter().filter(is_touched)) {
            self.reach(it, element, pulse);
        }
    }

    /// A short effect at a few places on it, so that it trails what moves.
    fn show_state(&mut self, thing: Thing, element: Element) {
        if thing == Thing::Actor(PLAYER) || self.effects.fired_count() >= MAX_EFFECTS {
            return;
        }
        let (shapes, mut random) =
            (self.shapes_of(thing), fastrand::Rng::with_seed(self.ticks ^ (self.effects.fired_count() as u64) << 32));
        let bounds = bounds_of(&shapes);
        for _ in 0..(bounds.size().length().ceil() as usize).min(4) {
            let Some((pose, shape)) = random.choice(&shapes) else { return };
            let near = bounds.min + bounds.size() * Vec3::from([(); 3].map(|()| random.f32()));
            let point = shape.project_point(pose, near, false).point;
            self.fire_setting_effect(element.rule().effect, point, Vec3::X, element.rule().delay.max(0.1));
        }
    }

    pub(super) fn step_elements(&mut self) {
        let now = self.ticks;
        let ended = self.play.matter.states.all.iter().filter(|(_, state)| state.until <= now);
        for (thing, element) in Vec::from_iter(ended.map(|(key, _)| *key)) {
            self.end_state(thing, element);
            if element.rule().feeds_itself {
                self.char(thing);
            }
        }
        for element in Element::ALL {
            for _ in 0..MAX_SPREADS_A_TICK {
                let states = &mut self.play.matter.states;
                let Some((_, thing)) = states.waiting[element as usize].pop_front_if(|(due, _)| *due <= now) else {
                    break;
                };
                let Some(State { pulse, .. }) = states.all.get(&(thing, element)).copied() else { continue };
                if element.rule().feeds_itself {
                    states.enqueue(thing, element, now);
                }
                self.show_state(thing, element);
                self.spread(&self.shapes_of(thing), element, pulse);
            }
        }
        for element in self.elements_of(PLAYER) {
            self.hurt(element.rule().damage * TICK);
        }
    }

    fn char(&mut self, thing: Thing) {
        let matter = &mut self.play.matter;
        match thing {
            Thing::Actor(id) => matter.states.burnt.extend([id]),
            Thing::Part(id) => {
                if let Some(part) = matter.parts.get_mut(&id) {
                    part.is_burnt = true;
                    matter.stale.insert(part.body);
                }
            }
        }
    }
}

pub(super) fn bounds_of(shapes: &[(Pose, SharedShape)]) -> Bounds {
    Bounds::of(shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose)).flat_map(|it| [it.mins, it.maxs]))
}
