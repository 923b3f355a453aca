//! Quake's targets and the connections of Source and SkyXEngine, as wires and as links.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use transom_core::{ClassSchema, Id, Problem, ProblemKind, PropertyKind, Schemas, Severity, Value};
use transom_geometry::SpatialIndex;
use transom_level::{Level, MAX_DELAY, Names, Object, Target, Wire};

use super::Converted;
use super::classes::DOOR_KEYS;
use crate::map::keys::Keys;
use crate::map::names::MULTI_MANAGER;
use crate::map::own_classes::connection_fields;
use crate::map_keys;

/// Wildcards, shared names and doors that touch multiply.
const MAX_WIRES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    /// Half-Life too.
    Quake,
    Source,
    SkyX,
}

/// Their names in lower case, and ours: the first that the class has.
const OUTPUTS: [(&str, &str); 21] = [
    ("ontrigger onmapspawn onnewgame onmultinewmap", "triggered started enter"),
    ("onstarttouch onstarttouchall ontouchstart onplayergeton", "enter"),
    ("onendtouch ontouchend onplayergetoff", "leave"),
    ("onendtouchall ontouchendall", "all_left"),
    ("ontimer", "elapsed"),
    ("ontrue", "true"),
    ("onfalse", "false"),
    ("onhitmax onpass", "reached"),
    ("outvalue", "changed"),
    ("onpressed onin onpushdown", "pressed"),
    ("onout onpushup", "released"),
    ("onopen", "opening"),
    ("onfullyopen onopened", "opened"),
    ("onclose", "closing"),
    ("onfullyclosed onclosed", "closed"),
    ("onbreak onbroken", "broken"),
    ("onblockedopening onblockedclosing", "blocked"),
    ("onplayerdeath", "player_died"),
    ("onchangedfrommax", "fell_below"),
    ("onendfollow", "finished"),
    ("onhurtplayer onhurt", "enter"),
];

/// The same for inputs, where those that ours are named like need no line.
const INPUTS: [(&str, &str); 11] = [
    ("cancelpending", "cancel"),
    ("turnon unlock start startforward resume in_start", "enable play"),
    ("turnoff lock stop", "disable stop"),
    ("toggle", "switch"),
    ("pressin pushdown", "press"),
    ("pressout pushup", "release"),
    ("kill killhierarchy", "remove"),
    ("setvalue setvaluetest", "set"),
    ("toggletest", "toggle"),
    ("changelevel", "go"),
    ("setspeed", "set_speed"),
];

/// The keys that name what one of our properties does.
const LINKS: [(&str, &str); 4] = [
    ("destination", "target destination"),
    ("path", "target start"),
    ("next", "target next"),
    (ClassSchema::FOLLOWS, "parentname parent"),
];

/// A wire in a map's own words. An empty output or input is Quake's "fires" and "use".
struct Connection {
    output: String,
    target: String,
    input: String,
    value: String,
    delay: f64,
    limit: u32,
}

impl Connection {
    fn new(output: &str, [target, input, value, delay, limit]: [&str; 5]) -> Self {
        let number = |text: &str| {
            text.trim()
                .split('-')
                .next()
                .and_then(|number| number.parse().ok())
                .filter(|number: &f64| number.is_finite())
        };
        Self {
            output: output.to_lowercase(),
            target: target.trim().into(),
            input: input.trim().to_lowercase(),
            value: Some(value.trim()).filter(|value| *value != "<none>").unwrap_or_default().into(),
            delay: number(delay).unwrap_or(0.0).clamp(0.0, MAX_DELAY),
            limit: number(limit).unwrap_or(0.0) as u32,
        }
    }
}

fn connections(keys: &Keys, family: Family) -> Vec<Connection> {
    let texts = keys.pairs();
    match family {
        Family::Quake if keys.class() == MULTI_MANAGER => {
            let targets = texts
                .filter(|(key, value)| value.parse::<f64>().is_ok() && !["spawnflags", "wait", "angle"].contains(key));
            targets
                .map(|(key, delay)| Connection::new("", [key.split('#').next().unwrap_or(key), "", "", delay, ""]))
                .collect()
        }
        Family::Quake => {
            let targets = [("target", ""), ("target2", ""), ("target3", ""), ("target4", ""), ("killtarget", "kill")]
                .into_iter()
                .filter(|(key, _)| !keys.text(key).is_empty());
            targets
                .map(|(key, input)| Connection::new("", [keys.text(key), input, "", keys.text("delay"), ""]))
                .collect()
        }
        Family::Source => {
            let parse = |pair: &Value| {
                Some(Connection::new(
                    pair[0].as_str()?,
                    connection_fields(pair[1].as_str()?)?.each_ref().map(String::as_str),
                ))
            };
            keys.0
                .get(map_keys::CONNECTIONS)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(parse)
                .collect()
        }
        Family::SkyX => {
            let all = texts
                .filter(|(key, _)| key.starts_with("On"))
                .flat_map(|(key, list)| list.split(',').map(move |connection| (key, connection)));
            let parse = |(output, text): (&str, &str)| {
                let mut fields = text.split(':');
                let [target, input, delay, value, limit] = [(); 5].map(|()| fields.next().unwrap_or_default());
                let mut connection = Connection::new(output, [target, input, value, delay, limit]);
                connection.delay = (connection.delay + keys.number("delay", 0.0)).clamp(0.0, MAX_DELAY);
                connection
            };
            all.filter(|(_, text)| text.contains(':')).map(parse).collect()
        }
    }
}

/// Whichever family the keys are of.
pub(super) fn targets(keys: &Keys) -> Vec<String> {
    let all = [Family::Quake, Family::Source, Family::SkyX].into_iter().flat_map(|family| connections(keys, family));
    all.map(|connection| connection.target).collect()
}

fn translate(name: &str, table: &[(&str, &str)], has: impl Fn(&str) -> bool) -> Option<String> {
    let ours = table
        .iter()
        .filter(|(theirs, _)| theirs.split(' ').any(|word| word == name))
        .flat_map(|(_, ours)| ours.split(' '));
    std::iter::once(name).chain(ours).find(|candidate| has(candidate)).map(str::to_owned)
}

struct Entities<'a> {
    all: &'a BTreeMap<Id, Converted>,
    level: &'a Level,
    schemas: &'a Schemas,
    names: Names,
}

impl Entities<'_> {
    fn object(&self, id: Id) -> &Object {
        &self.all[&id].object
    }

    fn keys(&self, id: Id) -> &Keys {
        &self.all[&id].keys
    }

    fn class(&self, id: Id) -> Option<&ClassSchema> {
        self.schemas.class(&self.object(id).entity()?.class)
    }

    /// For `instance:inner;Name`, the entities of that name within an instance, and what comes after.
    fn through<'b>(&self, id: Id, name: &'b str) -> (Vec<Id>, &'b str) {
        let Some((inner, name)) = name.strip_prefix("instance:").and_then(|rest| rest.split_once(';')) else {
            return (vec![id], name);
        };
        let parents = |id: Id| std::iter::successors(Some(id), |id| self.level.get(*id)?.parent).take(64);
        let named = [inner.to_owned(), format!("*-{inner}"), format!("{inner}-*")]
            .into_iter()
            .flat_map(|pattern| self.names.matching(&pattern));
        (named.filter(|named| parents(*named).any(|parent| parent == id)).collect(), name)
    }

    fn output(&self, id: Id, name: &str) -> Option<String> {
        let class = self.class(id)?;
        let fires = if self.keys(id).has_flag(1) { "closing" } else { "opening" };
        let usual = || class.output(fires).or(class.outputs.first()).map(|output| output.name.clone());
        if name.is_empty() { usual() } else { translate(name, &OUTPUTS, |output| class.output(output).is_some()) }
    }

    fn inputs(&self, id: Id, name: &str) -> Vec<String> {
        let Some(class) = self.class(id) else { return Vec::new() };
        let keys = self.keys(id);
        let used = match () {
            _ if class.input("open").is_some() && keys.has_flag(32) => "toggle",
            _ if class.input("open").is_some() && keys.has_flag(1) && keys.class() != "func_door_secret" => "close",
            _ if class.has(transom_core::Component::Switch(transom_core::component::ON))
                || class.name == self.schemas.built_in_name("rotator") =>
            {
                "switch"
            }
            _ => class.inputs.first().map_or("", |input| &input.name),
        };
        let name = if matches!(name, "" | "use") && used != "remove" { used } else { name };
        let input = translate(name, &INPUTS, |input| class.input(input).is_some());
        let test = (input.is_some() && matches!(name, "setvaluetest" | "toggletest")).then(|| "test".into());
        input.into_iter().chain(test).collect()
    }

    fn wires(&self, from: Id, connection: &Connection) -> Vec<(Id, Wire)> {
        let (senders, output) = self.through(from, &connection.output);
        let reach = |id: Id| {
            let (ids, input) = self.through(id, &connection.input);
            ids.into_iter()
                .flat_map(move |id| self.inputs(id, input).into_iter().map(move |input| (Target::Id(id), input)))
        };
        let ends: Vec<_> = match connection.target.to_lowercase().as_str() {
            "!self" => reach(from).map(|(_, input)| (Target::Itself, input)).collect(),
            "!activator" if connection.input == "kill" => vec![(Target::Activator, "remove".into())],
            name => self.names.matching(name).into_iter().flat_map(reach).collect(),
        };
        let Connection { value, delay, limit, .. } = connection;
        let outputs = senders.into_iter().filter_map(|id| Some((id, self.output(id, output)?)));
        let wire = |output: &str, (to, input): &(Target, String)| Wire {
            value: value.clone(),
            delay: *delay,
            limit: *limit,
            ..Wire::new(output, to.clone(), input)
        };
        outputs.flat_map(|(id, output)| ends.iter().map(move |end| (id, wire(&output, end)))).collect()
    }

    fn links(&self, id: Id) -> Vec<(&'static str, Id)> {
        let link = |(property, sources): (&'static str, &str)| {
            let PropertyKind::Object(classes) = &self.class(id)?.property(property)?.kind else { return None };
            let names = sources.split(' ').filter_map(|key| self.keys(id).text(key).split(',').next());
            let suits = |named: &Id| {
                self.class(*named).is_some_and(|class| classes.is_empty() || classes.contains(&class.name))
            };
            Some((property, names.flat_map(|name| self.names.matching(name)).find(suits)?))
        };
        LINKS.into_iter().filter_map(link).collect()
    }

    fn of_class(&self, class: &str) -> impl Iterator<Item = Id> {
        self.all.iter().filter(move |(_, converted)| converted.keys.class() == class).map(|(id, _)| *id)
    }

    /// In Quake, doors that touch move as one.
    fn linked_doors(&self) -> Vec<(Id, Id)> {
        let doors = self.of_class("func_door").filter(|id| !self.keys(*id).has_flag(4));
        let doors = Vec::from_iter(doors.filter_map(|id| Some((id, self.all[&id].bounds?.grown(0.01)))));
        let mut index = SpatialIndex::default();
        doors.iter().for_each(|(id, bounds)| index.set(*id, Some((*bounds).into())));
        let touching = |(one, bounds): &(Id, transom_core::Bounds)| {
            let others = BTreeSet::from_iter(index.overlapping((*bounds).into()).filter(|other| other != one));
            others.into_iter().map(|other| (*one, other)).collect::<Vec<_>>()
        };
        doors.iter().flat_map(touching).take(MAX_WIRES / 10).collect()
    }
}

/// What one entity gets from all the others.
#[derive(Clone, Default, PartialEq)]
struct Connections {
    wires: Vec<Wire>,
    properties: Vec<(&'static str, Value)>,
}

#[derive(Default)]
pub(crate) struct Wiring {
    by_entity: HashMap<Id, Connections>,
    wire_count: usize,
    /// The connections that came to nothing.
    lost: usize,
}

impl Wiring {
    pub fn of(all: &BTreeMap<Id, Converted>, level: &Level, family: Family, schemas: &Schemas) -> Self {
        let (mut map, mut wiring) = (Entities { all, level, schemas, names: Names::default() }, Self::default());
        all.iter().for_each(|(id, converted)| map.names.set(&converted.object.name, *id, true));
        for (&id, Converted { keys, .. }) in all {
            // There `target` says where to go or to shine, and not what to fire.
            let aims = |class: &ClassSchema| {
                class.outputs.is_empty() || LINKS[..3].iter().any(|(key, _)| class.property(key).is_some())
            };
            if family != Family::Quake || map.class(id).is_some_and(|class| !aims(class)) {
                for connection in connections(keys, family) {
                    let made = if wiring.wire_count < MAX_WIRES { map.wires(id, &connection) } else { Vec::new() };
                    wiring.lost += usize::from(made.is_empty());
                    made.into_iter().for_each(|(sender, wire)| wiring.add_wire(sender, wire));
                }
            }
            map.links(id).into_iter().for_each(|(property, to)| wiring.set(id, property, to.to_value()));
        }
        if family == Family::Quake {
            wiring.add_doors(&map);
        }
        wiring
    }

    fn add_wire(&mut self, sender: Id, wire: Wire) {
        self.wire_count += 1;
        self.by_entity.entry(sender).or_default().wires.push(wire);
    }

    fn set(&mut self, id: Id, property: &'static str, value: Value) {
        self.by_entity.entry(id).or_default().properties.push((property, value));
    }

    /// Doors that touch open one another, and stay locked until a key that any of them needs is taken.
    fn add_doors(&mut self, map: &Entities) {
        let linked = map.linked_doors();
        for &(one, other) in &linked {
            let (output, input) = (map.output(one, ""), map.inputs(other, "").pop().filter(|input| input != "toggle"));
            let name = &map.object(one).name;
            if let Some((output, input)) =
                output.zip(input).filter(|_| *name != map.object(other).name || name.is_empty())
            {
                self.add_wire(one, Wire::new(&output, Target::Id(other), &input));
            }
            if !name.is_empty() {
                self.set(other, "moved_by", "wires".into());
            }
        }
        // The same flags mean other things in the games that have no such keys.
        for (class, flag, ..) in DOOR_KEYS.into_iter().filter(|(class, ..)| map.of_class(class).next().is_some()) {
            let needs_it = |id: &Id| map.keys(*id).has_flag(flag);
            let partners = linked.iter().filter(|(one, _)| needs_it(one)).map(|(_, other)| *other);
            let keys = Vec::from_iter(map.of_class(class));
            for door in BTreeSet::from_iter(map.of_class("func_door").filter(needs_it).chain(partners)) {
                self.set(door, "enabled", false.into());
                self.set(door, "moved_by", "near".into());
                self.set(door, "wait", 0.0.into());
                for key in keys.iter().take(MAX_WIRES.saturating_sub(self.wire_count)) {
                    self.add_wire(*key, Wire::new("taken", Target::Id(door), "enable"));
                }
            }
        }
    }

    /// The entities that get something else from the other.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Id> {
        let ids = self.by_entity.keys().chain(other.by_entity.keys());
        ids.filter(|id| self.by_entity.get(id) != other.by_entity.get(id)).copied()
    }

    pub fn applied(&self, id: Id, object: &Object, schemas: &Schemas) -> Object {
        let mut object = object.clone();
        if let Some((entity, Connections { wires, properties })) = object.entity_mut().zip(self.by_entity.get(&id)) {
            entity.wires.extend_from_slice(wires);
            for (key, value) in properties {
                let property = schemas.class(&entity.class).and_then(|class| class.property(key));
                property.into_iter().for_each(|property| property.store(&mut entity.properties, value.clone()));
            }
        }
        object
    }

    pub fn problem(&self) -> Option<Problem> {
        let message =
            format!("Connections that do nothing in Play, since a class or an input is unknown: {}", self.lost);
        (self.lost > 0).then(|| Problem::new(Severity::Warning, ProblemKind::ImportConnections, message))
    }
}
