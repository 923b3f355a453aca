//! Fire, cold and current: who has them, and how they spread. `docs/cutting.md` has the same table in words.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{Pose, SharedShape};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Id};

use super::{Destruction, PartId, blasts, bodies};
use crate::clock::TICK;
use crate::entities::components::BodyCategory;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::physics::{Physics, material};
use crate::sim::player::Player;
use crate::sim::{Simulation, destruction, effects, life};

/// For each element. What finds its queue full does not spread.
const MAX_WAITING: usize = 4096;
const MAX_SPREADS_A_TICK: usize = 96;
/// With more effects running, a state shows none.
const MAX_EFFECTS: usize = 96;
/// The player never quite touches anything, and so reaches this much further.
const PLAYER_REACH: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Element {
    Burning,
    Freezing,
    Electrified,
}

pub struct Rule {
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

    pub fn rule(self) -> &'static Rule {
        &RULES[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Thing {
    Part(PartId),
    /// A prop, or the player.
    Entity(Id),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct State {
    /// In ticks, as is the next.
    until: u64,
    /// When its source sent it.
    pulse: u64,
    /// The entity whose outputs tell of it.
    owner: Id,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct States {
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

impl Destruction {
    /// Those of a prop or of the player.
    pub fn elements_of(&self, id: Id) -> Vec<Element> {
        self.states.of(Thing::Entity(id)).collect()
    }

    fn scorch(&mut self, thing: Thing) {
        match thing {
            Thing::Entity(id) => self.states.burnt.extend([id]),
            Thing::Part(id) => {
                if let Some(part) = self.parts.get_mut(&id) {
                    part.is_burnt = true;
                    self.stale.insert(part.body);
                }
            }
        }
    }
}

/// Its owner, if it is of a kind to have an element.
fn bearer(scene: &StaticScene, entities: &Entities, sim: &Simulation, thing: Thing, element: Element) -> Option<Id> {
    let destruction = &sim.destruction;
    let (owner, natures, is_burnt) = match thing {
        Thing::Entity(PLAYER) => (PLAYER, [sim.is_player_about(); 3], false),
        Thing::Part(id) => destruction
            .parts
            .get(&id)
            .map(|part| (part.source_solid.module, part.source_solid.surface.natures, part.is_burnt))?,
        Thing::Entity(id) => {
            let entity =
                entities.get(id).filter(|entity| entity.loose().is_some_and(|body| body.kind == BodyCategory::Prop))?;
            let material = material(&entity.source, entity.appearance.models[0].as_deref(), &scene.assets)?;
            (id, material.natures, destruction.states.burnt.contains(&id))
        }
    };
    (natures[element as usize] && !(is_burnt && element.rule().feeds_itself)).then_some(owner)
}

/// Whether a pulse would change anything.
fn is_open_to(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    thing: Thing,
    element: Element,
    pulse: u64,
) -> bool {
    let (states, rule) = (&sim.destruction.states, element.rule());
    let is_new = states.all.get(&(thing, element)).is_none_or(|state| !rule.feeds_itself && state.pulse < pulse);
    is_new && bearer(scene, entities, sim, thing, element).is_some()
        || rule.ends.is_some_and(|other| states.has(thing, other))
}

pub(super) fn expose(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    thing: Thing,
    element: Element,
) {
    apply_element(scene, entities, sim, thing, element, entities.clock.ticks);
}

/// A prop, or all parts of a module.
pub(crate) fn expose_entity(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    element: Element,
) {
    bodies::assemble_waiting(scene, entities, sim);
    let parts = sim.destruction.parts_of(id).into_iter().map(Thing::Part);
    parts.chain([Thing::Entity(id)]).for_each(|thing| expose(scene, entities, sim, thing, element));
}

fn apply_element(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    thing: Thing,
    element: Element,
    pulse: u64,
) {
    let rule = element.rule();
    if !is_open_to(scene, entities, sim, thing, element, pulse) {
        return;
    }
    // The two use each other up.
    if let Some(other) = rule.ends.filter(|other| sim.destruction.states.has(thing, *other)) {
        return end_state(entities, &mut sim.destruction, thing, other);
    }
    if let Some(owner) = bearer(scene, entities, sim, thing, element) {
        let state = State { until: entities.clock.ticks + ticks(rule.lasts), pulse, owner };
        begin_state(scene, entities, sim, thing, element, state);
    }
}

fn begin_state(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    thing: Thing,
    element: Element,
    state: State,
) {
    let states = &mut sim.destruction.states;
    states.enqueue(thing, element, entities.clock.ticks);
    if states.all.insert((thing, element), state).is_some() {
        return;
    }
    let count = states.counts.entry((state.owner, element)).or_default();
    *count += 1;
    if *count == 1 {
        entities.fire(state.owner, element.rule().signals[1], "", None);
        if element == Element::Burning {
            blasts::light_fuse(entities, &mut sim.destruction, state.owner);
        }
    }
    show_state(scene, entities, sim, thing, element);
}

fn end_state(entities: &mut Entities, destruction: &mut Destruction, thing: Thing, element: Element) {
    let states = &mut destruction.states;
    let Some(State { owner, .. }) = states.all.remove(&(thing, element)) else { return };
    let count = states.counts.remove(&(owner, element)).unwrap_or(1).saturating_sub(1);
    states.counts.extend((count > 0).then_some(((owner, element), count)));
    if count == 0 {
        entities.fire(owner, element.rule().signals[2], "", None);
    }
}

pub(crate) fn end_states(entities: &mut Entities, destruction: &mut Destruction, thing: Thing) {
    for element in Element::ALL {
        end_state(entities, destruction, thing, element);
    }
}

/// From a part that has been cut.
pub(super) fn pass_on_states(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    old: PartId,
    pieces: &[PartId],
) {
    for element in Element::ALL {
        if let Some(state) = sim.destruction.states.all.get(&(Thing::Part(old), element)).copied() {
            for piece in pieces {
                begin_state(scene, entities, sim, Thing::Part(*piece), element, state);
            }
        }
    }
    end_states(entities, &mut sim.destruction, Thing::Part(old));
}

/// In the world.
pub fn shapes_of(
    scene: &StaticScene,
    entities: &Entities,
    destruction: &Destruction,
    player: &Player,
    thing: Thing,
) -> Vec<(Pose, SharedShape)> {
    match thing {
        Thing::Entity(PLAYER) => {
            let (pose, hull) = player.hull(&scene.settings);
            vec![(pose, SharedShape::new(rapier3d::prelude::Cuboid::new(hull.half_extents + PLAYER_REACH)))]
        }
        Thing::Entity(id) => Vec::from_iter(
            entities.get(id).and_then(|entity| Some((entity.pose, entity.solids(&scene.objects)[0].clone()?))),
        ),
        Thing::Part(id) => {
            let hulls = destruction
                .parts
                .get(&id)
                .into_iter()
                .flat_map(|part| part.hulls(&destruction::motion_of(entities, part)));
            hulls.map(|(pose, hull)| (pose, hull.clone())).collect()
        }
    }
}

/// Those that may lie in a box of the world.
pub(super) fn things_near(
    entities: &Entities,
    physics: &Physics,
    destruction: &Destruction,
    reach: Bounds,
) -> Vec<Thing> {
    let mut things = Vec::new();
    for id in bodies::entities_near(entities, physics, reach) {
        things.extend(bodies::parts_near(entities, destruction, id, reach).map(|(part, _)| Thing::Part(part)));
        things.extend((!destruction.bodies.contains_key(&id)).then_some(Thing::Entity(id)));
    }
    things
}

/// To all that is within the element's reach of some shapes.
pub(crate) fn spread(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    from: &[(Pose, SharedShape)],
    element: Element,
    pulse: u64,
) {
    let reach = element.rule().reach;
    let is_touched = |thing: &Thing| {
        let is_near = |(pose, shape): &(Pose, SharedShape)| {
            from.iter()
                .any(|(own, source)| contact(own, &**source, pose, &**shape, reach).is_ok_and(|found| found.is_some()))
        };
        is_open_to(scene, entities, sim, *thing, element, pulse)
            && shapes_of(scene, entities, &sim.destruction, &sim.player, *thing).iter().any(is_near)
    };
    let near = things_near(entities, &sim.physics, &sim.destruction, bounds_of(from).grown(reach + PLAYER_REACH));
    for thing in Vec::from_iter(near.into_iter().filter(is_touched)) {
        apply_element(scene, entities, sim, thing, element, pulse);
    }
}

/// A short effect at a few places on it, so that it trails what moves.
fn show_state(scene: &StaticScene, entities: &Entities, sim: &mut Simulation, thing: Thing, element: Element) {
    if thing == Thing::Entity(PLAYER) || sim.effects.fired_count() >= MAX_EFFECTS {
        return;
    }
    let (shapes, mut random) = (
        shapes_of(scene, entities, &sim.destruction, &sim.player, thing),
        fastrand::Rng::with_seed(entities.clock.ticks ^ (sim.effects.fired_count() as u64) << 32),
    );
    let bounds = bounds_of(&shapes);
    for _ in 0..(bounds.size().length().ceil() as usize).min(4) {
        let Some((pose, shape)) = random.choice(&shapes) else { return };
        let near = bounds.min + bounds.size() * Vec3::from([(); 3].map(|()| random.f32()));
        let point = shape.project_point(pose, near, false).point;
        effects::fire_setting_effect(
            scene,
            entities,
            sim,
            element.rule().effect,
            point,
            Vec3::X,
            element.rule().delay.max(0.1),
        );
    }
}

pub(super) fn step_elements(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let now = entities.clock.ticks;
    let ended = sim.destruction.states.all.iter().filter(|(_, state)| state.until <= now);
    for (thing, element) in Vec::from_iter(ended.map(|(key, _)| *key)) {
        end_state(entities, &mut sim.destruction, thing, element);
        if element.rule().feeds_itself {
            sim.destruction.scorch(thing);
        }
    }
    for element in Element::ALL {
        for _ in 0..MAX_SPREADS_A_TICK {
            let states = &mut sim.destruction.states;
            let Some((_, thing)) = states.waiting[element as usize].pop_front_if(|(due, _)| *due <= now) else {
                break;
            };
            let Some(State { pulse, .. }) = states.all.get(&(thing, element)).copied() else { continue };
            if element.rule().feeds_itself {
                states.enqueue(thing, element, now);
            }
            show_state(scene, entities, sim, thing, element);
            spread(
                scene,
                entities,
                sim,
                &shapes_of(scene, entities, &sim.destruction, &sim.player, thing),
                element,
                pulse,
            );
        }
    }
    for element in sim.destruction.elements_of(PLAYER) {
        life::hurt(scene, entities, sim, element.rule().damage * TICK);
    }
}

pub(super) fn bounds_of(shapes: &[(Pose, SharedShape)]) -> Bounds {
    Bounds::of(shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose)).flat_map(|aabb| [aabb.mins, aabb.maxs]))
}
