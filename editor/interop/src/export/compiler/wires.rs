//! Wires and links as `target`, `killtarget` and `targetname`, with relays where one key cannot say them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use transom_core::{Id, Value};
use transom_level::{Entity, Target, Wire};

use super::classes;
use super::entities::{Node, Origin};
use super::notes::Notes;
use super::own::Naming;
use super::source::Source;
use crate::game::Engine;
use crate::map::keys::Keys;
use crate::map_keys;

/// Each key that fires what it names, and whether it removes that instead.
const FIRING_KEYS: [(&str, bool); 3] = [("target", false), ("target2", false), ("killtarget", true)];
/// Wires to patterns multiply, and no game holds nearly as many entities.
const MAX_RELAYS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Firing {
    target: Id,
    kills: bool,
    milliseconds: u64,
}

type Nodes<'a> = BTreeMap<Id, Node<'a>>;

struct Wiring<'a, 'b> {
    source: &'a Source<'a>,
    engine: Engine,
    nodes: &'a mut Nodes<'b>,
    notes: &'a mut Notes,
    /// Of each name, the entities that have it.
    named: HashMap<String, Vec<Id>>,
    /// For each stem of a new name, the number to try next.
    numbers: HashMap<String, usize>,
}

/// Sets the names and the targets of the nodes. Gives the relays, each with the entity that fires it.
pub(super) fn connect(source: &Source, engine: Engine, nodes: &mut Nodes, notes: &mut Notes) -> Vec<(Id, Keys)> {
    let mut named = HashMap::<String, Vec<Id>>::new();
    for (id, node) in nodes.iter().filter(|(_, node)| !node.name.is_empty()) {
        named.entry(node.name.clone()).or_default().push(*id);
    }
    let mut wiring = Wiring { source, engine, nodes, notes, named, numbers: HashMap::new() };
    let entities = Vec::from_iter(source.entities().filter(|(id, _)| wiring.nodes.contains_key(id)));
    let plans = Vec::from_iter(entities.iter().filter_map(|(id, entity)| Some((*id, wiring.firings(*id, entity)?))));
    let links = wiring.nodes.iter().filter_map(|(id, node)| Some((*id, node.counterpart.link?)));
    let links = Vec::from_iter(links.filter(|(_, to)| wiring.nodes.contains_key(to)));
    let fired = plans.iter().flat_map(|(_, firings)| firings).map(|firing| firing.target);
    let spelt = entities.iter().flat_map(|(id, entity)| wiring.named_by(*id, entity));
    wiring.give_names(&fired.chain(spelt).chain(links.iter().map(|(_, to)| *to)).collect());

    for (from, to) in links {
        let name = wiring.nodes[&to].name.clone();
        wiring.keys(from).set("target", name);
    }
    let mut relays = Vec::new();
    for (from, firings) in plans {
        wiring.write(from, &firings, &mut relays);
    }
    relays
}

/// The names that keys fire, each with whether it is removed, and the delay.
fn fired_by(keys: &Keys) -> Vec<(&str, bool, f64)> {
    if keys.class() == "multi_manager" {
        let targets =
            keys.0.keys().filter(|key| !["classname", "origin", "spawnflags", "wait", "angle"].contains(&key.as_str()));
        return targets.map(|key| (key.split('#').next().unwrap_or(key), false, keys.number(key, 0.0))).collect();
    }
    let targets = FIRING_KEYS.into_iter().filter(|(key, _)| !keys.text(key).is_empty());
    targets.map(|(key, kills)| (keys.text(key), kills, keys.number("delay", 0.0))).collect()
}

fn milliseconds(seconds: f64) -> u64 {
    (seconds * 1e3).round() as u64
}

impl Wiring<'_, '_> {
    fn keys(&mut self, id: Id) -> &mut Keys {
        &mut self.nodes.get_mut(&id).expect("only nodes are wired").counterpart.keys
    }

    /// Those that an entity which keeps its class leads to. The writer spells its wires and links out by their names.
    fn named_by(&self, from: Id, entity: &Entity) -> Vec<Id> {
        let wired = entity.wires.iter().filter_map(|wire| if let Target::Id(id) = wire.to { Some(id) } else { None });
        let is_shared = matches!(self.nodes[&from].origin, Origin::Shared);
        wired.chain(entity.links().map(|(_, id)| id)).filter(|_| is_shared).collect()
    }

    /// All that an entity must fire. None if its keys say that already.
    fn firings(&mut self, from: Id, entity: &Entity) -> Option<BTreeSet<Firing>> {
        let old = if let Origin::Imported(old) = self.nodes[&from].origin { &old.wires[..] } else { &[] };
        let (mut by_keys, source) = (BTreeSet::new(), self.source);
        if entity.wires == old || matches!(self.nodes[&from].origin, Origin::Shared) {
            return None;
        }
        for (name, kills, delay) in fired_by(&self.nodes[&from].counterpart.keys) {
            let targets = self.named.get(name).into_iter().flatten();
            by_keys.extend(targets.map(|&target| Firing { target, kills, milliseconds: milliseconds(delay) }));
        }
        let firings_of = |wire: &Wire| {
            let (kills, milliseconds) = (wire.input == "remove", milliseconds(wire.delay));
            source.reached(from, &wire.to).into_iter().map(move |target| Firing { target, kills, milliseconds })
        };
        let mut firings = by_keys.clone();
        for gone in old.iter().filter(|wire| !entity.wires.contains(wire)).flat_map(firings_of) {
            firings.remove(&gone);
            self.drop_connections(from, gone.target);
        }
        for wire in entity.wires.iter().filter(|wire| !old.contains(wire)) {
            let reached = Vec::from_iter(firings_of(wire));
            let said = Vec::from_iter(reached.iter().filter(|firing| self.can_say(from, wire, firing)));
            let (output, input, engine) = (&wire.output, &wire.input, self.engine.label());
            if said.is_empty() || said.len() < reached.len() {
                self.notes.add(
                    format!("A wire from {output} to {input} has no counterpart in {engine}, and is left out"),
                    [from],
                );
            } else if wire.limit > 0 || !wire.value.is_empty() {
                self.notes.add(format!("A wire's limit and value have no counterpart in {engine}"), [from]);
            }
            firings.extend(said);
        }
        (firings != by_keys).then_some(firings)
    }

    fn can_say(&self, from: Id, wire: &Wire, firing: &Firing) -> bool {
        let takes = |target: &Node| match target.origin {
            _ if firing.kills => self.engine != Engine::Quake3,
            Origin::Game => true,
            _ => target.counterpart.inputs.contains(&wire.input),
        };
        self.nodes[&from].counterpart.outputs.contains(&wire.output)
            && self.nodes.get(&firing.target).is_some_and(takes)
    }

    /// Those of Source's outputs that go to an entity.
    fn drop_connections(&mut self, from: Id, to: Id) {
        let name = self.source.objects[&to].name.to_lowercase();
        let goes_there = |pair: &Value| {
            pair[1]
                .as_str()
                .and_then(|text| text.split(['\x1b', ',']).next())
                .is_some_and(|to| to.to_lowercase() == name)
        };
        if let Some(Value::Array(pairs)) = self.keys(from).0.get_mut(map_keys::CONNECTIONS) {
            pairs.retain(|pair| !goes_there(pair));
        }
    }

    fn new_name(&mut self, stem: &str) -> String {
        let number = self.numbers.entry(stem.into()).or_insert(1);
        while self.named.contains_key(&format!("{stem}_{number}")) {
            *number += 1;
        }
        let name = format!("{stem}_{number}");
        self.named.insert(name.clone(), Vec::new());
        name
    }

    fn give_names(&mut self, targets: &BTreeSet<Id>) {
        let in_keys = self.nodes.values().flat_map(|node| fired_by(&node.counterpart.keys));
        let in_keys: HashSet<String> = in_keys.map(|(name, ..)| name.into()).collect();
        for id in Vec::from_iter(self.nodes.keys().copied()) {
            let (node, is_target) = (&self.nodes[&id], targets.contains(&id));
            let (is_own, naming) = (matches!(node.origin, Origin::Converted | Origin::Shared), node.counterpart.naming);
            // Keys that are not written here go by this name.
            let is_pinned = in_keys.contains(&node.name) || !is_own && naming == Naming::Free;
            let is_shared = self.named.get(&node.name).is_some_and(|ids| ids.len() > 1);
            let name = match naming {
                _ if is_pinned && !node.name.is_empty() => continue,
                Naming::OnlyAsTarget if !is_target => String::new(),
                Naming::Free if !is_target => continue,
                _ if node.name.is_empty() => {
                    self.new_name(&self.source.entity(id).map_or_else(String::new, |entity| entity.class.clone()))
                }
                _ if is_shared => self.new_name(&node.name.clone()),
                _ => node.name.clone(),
            };
            let Some(node) = self.nodes.get_mut(&id) else { continue };
            let (engine, is_light) = (self.engine.label(), node.counterpart.keys.class().starts_with("light"));
            if naming == Naming::OnlyAsTarget && is_target && !is_light {
                self.notes.add(
                    format!("In {engine}, what a wire leads to waits for that, and does not start by itself"),
                    [id],
                );
            } else if !is_own && name.is_empty() && !node.name.is_empty() {
                self.notes.add(format!("In {engine} a name would make it wait to be fired, so it goes without"), [id]);
            }
            if let Some(ids) = self.named.get_mut(&node.name).filter(|_| name != node.name) {
                ids.retain(|other| *other != id);
            }
            node.name = name;
        }
    }

    fn write(&mut self, from: Id, firings: &BTreeSet<Firing>, relays: &mut Vec<(Id, Keys)>) {
        let name_of = |firing: &Firing| self.nodes[&firing.target].name.clone();
        let groups =
            BTreeSet::from_iter(firings.iter().map(|firing| (name_of(firing), firing.kills, firing.milliseconds)));
        let reaches_others = groups.iter().any(|&(ref name, kills, milliseconds)| {
            self.named
                .get(name)
                .into_iter()
                .flatten()
                .any(|&target| !firings.contains(&Firing { target, kills, milliseconds }))
        });
        if reaches_others {
            self.notes.add("A wire goes to one of several with the same name, and the game fires them all", [from]);
        }
        let engine = self.engine;
        let fire = |keys: Keys, (name, kills, milliseconds): &(String, bool, u64)| {
            let keys = keys.with(if *kills { "killtarget" } else { "target" }, name);
            keys.with_unless("delay", *milliseconds as f64 / 1e3, 0.0)
        };
        let mut keys = std::mem::take(self.keys(from));
        if keys.class() == "multi_manager" {
            keys = classes::relay(engine);
        }
        FIRING_KEYS.into_iter().map(|(key, _)| key).chain(["delay"]).for_each(|key| keys.remove(key));
        // In Quake a `killtarget` keeps the `target` beside it from firing, and Quake 3 has a class for delays.
        let keys = match Vec::from_iter(&groups)[..] {
            [] => keys,
            [only] if only.2 == 0 || engine != Engine::Quake3 => fire(keys, only),
            _ if relays.len() + groups.len() > MAX_RELAYS => {
                self.notes.add(format!("Wires would need over {MAX_RELAYS} relays, so these are left out"), [from]);
                keys
            }
            _ => {
                let name = self.new_name("relay");
                relays.extend(groups.iter().map(|group| {
                    let is_delay = engine == Engine::Quake3 && group.2 > 0;
                    let relay = if is_delay { Keys::of_class("target_delay") } else { classes::relay(engine) };
                    (from, fire(relay, group).with("targetname", &name))
                }));
                keys.with("target", name)
            }
        };
        *self.keys(from) = keys;
    }
}
