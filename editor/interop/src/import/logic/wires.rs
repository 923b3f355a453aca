//! Quake's targets and the connections of Source and SkyXEngine, as wires and as links.

use std::collections::HashMap;

use glam::DVec3;
use transom_core::{Bounds, ClassSchema, Id, PropertyKind, Schemas, Value};
use transom_level::{MAX_DELAY, Names, Object, Target, Wire};

use super::{Family, Keys, id_at};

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
    let texts = keys.0.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
    match family {
        Family::Quake if keys.class() == "multi_manager" => {
            let targets = texts
                .filter(|(key, value)| value.parse::<f64>().is_ok() && !["spawnflags", "wait", "angle"].contains(key));
            targets
                .map(|(key, delay)| Connection::new("", [key.split('#').next().unwrap_or(key), "", "", delay, ""]))
                .collect()
        }
        Family::Quake => {
            let targets = [("target", ""), ("target2", ""), ("killtarget", "kill")]
                .into_iter()
                .filter(|(key, _)| !keys.text(key).is_empty());
            targets
                .map(|(key, input)| Connection::new("", [keys.text(key), input, "", keys.text("delay"), ""]))
                .collect()
        }
        Family::Source => {
            let parse = |pair: &Value| {
                let text = pair[1].as_str()?;
                let fields: Vec<_> = text.split(if text.contains('\x1b') { '\x1b' } else { ',' }).collect();
                let [target, input, value @ .., delay, limit] = &fields[..] else { return None };
                Some(Connection::new(pair[0].as_str()?, [target, input, &value.join(","), delay, limit]))
            };
            keys.0.get("connections").and_then(Value::as_array).into_iter().flatten().filter_map(parse).collect()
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

struct Map<'a> {
    objects: &'a [Object],
    keys: Vec<Keys>,
    schemas: &'a Schemas,
    names: Names,
}

impl Map<'_> {
    fn object(&self, id: Id) -> &Object {
        &self.objects[id.0 as usize - 1]
    }

    fn class(&self, id: Id) -> Option<&ClassSchema> {
        self.schemas.class(&self.object(id).entity()?.class)
    }

    /// For `instance:inner;Name`, the entities of that name within an instance, and what comes after.
    fn through<'b>(&self, id: Id, name: &'b str) -> (Vec<Id>, &'b str) {
        let Some((inner, name)) = name.strip_prefix("instance:").and_then(|rest| rest.split_once(';')) else {
            return (vec![id], name);
        };
        let parents = |id: Id| std::iter::successors(Some(id), |id| self.object(*id).parent).take(64);
        let named = [inner.to_owned(), format!("*-{inner}"), format!("{inner}-*")]
            .into_iter()
            .flat_map(|pattern| self.names.matching(&pattern));
        (named.filter(|named| parents(*named).any(|parent| parent == id)).collect(), name)
    }

    fn output(&self, id: Id, name: &str) -> Option<String> {
        let class = self.class(id)?;
        let fires = if self.keys[id.0 as usize - 1].has_flag(1) { "closing" } else { "opening" };
        let usual = || class.output(fires).or(class.outputs.first()).map(|output| output.name.clone());
        if name.is_empty() { usual() } else { translate(name, &OUTPUTS, |output| class.output(output).is_some()) }
    }

    fn inputs(&self, id: Id, name: &str) -> Vec<String> {
        let Some(class) = self.class(id) else { return Vec::new() };
        let keys = &self.keys[id.0 as usize - 1];
        let used = match () {
            _ if class.input("open").is_some() && keys.has_flag(32) => "toggle",
            _ if class.input("open").is_some() && keys.has_flag(1) && keys.class() != "func_door_secret" => "close",
            _ if class.has(transom_core::Component::Switch(transom_core::component::ON)) || class.name == "rotator" => {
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
            let names = sources.split(' ').filter_map(|key| self.keys[id.0 as usize - 1].text(key).split(',').next());
            let suits = |named: &Id| {
                self.class(*named).is_some_and(|class| classes.is_empty() || classes.contains(&class.name))
            };
            Some((property, names.flat_map(|name| self.names.matching(name)).find(suits)?))
        };
        LINKS.into_iter().filter_map(link).collect()
    }

    /// In Quake, doors that touch move as one.
    fn linked_doors(&self, corners: &HashMap<Id, Vec<DVec3>>) -> Vec<(Id, Id)> {
        let doors = (0..self.keys.len())
            .filter(|index| self.keys[*index].class() == "func_door" && !self.keys[*index].has_flag(4))
            .map(id_at);
        let doors: Vec<_> = doors
            .filter_map(|id| {
                Some((id, Bounds::of(corners.get(&id)?.iter().map(|corner| corner.as_vec3())).grown(0.01)))
            })
            .collect();
        let pairs = doors.iter().flat_map(|one| doors.iter().map(move |other| (one, other)));
        pairs
            .filter(|(one, other)| one.0 != other.0 && one.1.touches(other.1))
            .map(|(one, other)| (one.0, other.0))
            .take(20_000)
            .collect()
    }
}

/// Gives the number of connections that came to nothing.
pub(super) fn connect(
    objects: &mut [Object],
    family: Family,
    schemas: &Schemas,
    corners: &HashMap<Id, Vec<DVec3>>,
) -> usize {
    /// Wildcards and shared names multiply.
    const MAX_WIRES: usize = 200_000;
    let mut map = Map { objects, keys: objects.iter().map(Keys::of).collect(), schemas, names: Names::default() };
    objects.iter().enumerate().for_each(|(index, object)| map.names.set(&object.name, id_at(index), true));
    let (mut wires, mut links, mut lost) = (Vec::new(), Vec::new(), 0);
    for (id, keys) in map.keys.iter().enumerate().map(|(index, keys)| (id_at(index), keys)) {
        let own = map.links(id);
        // There `target` says where to go or to shine, and not what to fire.
        let aims = |class: &ClassSchema| {
            class.outputs.is_empty() || LINKS[..3].iter().any(|(key, _)| class.property(key).is_some())
        };
        if family != Family::Quake || map.class(id).is_some_and(|class| !aims(class)) {
            for connection in connections(keys, family) {
                let made = if wires.len() < MAX_WIRES { map.wires(id, &connection) } else { Vec::new() };
                lost += usize::from(made.is_empty());
                wires.extend(made);
            }
        }
        links.extend(own.into_iter().map(|(property, to)| (id, property, to.to_value())));
    }
    for (one, other) in if family == Family::Quake { map.linked_doors(corners) } else { Vec::new() } {
        let (output, input) = (map.output(one, ""), map.inputs(other, "").pop().filter(|input| input != "toggle"));
        if map.object(one).name != map.object(other).name || map.object(one).name.is_empty() {
            wires.extend(output.zip(input).map(|(output, input)| (one, Wire::new(&output, Target::Id(other), &input))));
        }
        links.extend((!map.object(one).name.is_empty()).then(|| (other, "moved_by", "wires".into())));
    }
    for (id, wire) in wires {
        if let Some(entity) = objects[id.0 as usize - 1].entity_mut() {
            entity.wires.push(wire.clone());
        }
    }
    for (id, key, value) in links {
        let Some(entity) = objects[id.0 as usize - 1].entity_mut() else { continue };
        if let Some(property) = schemas.class(&entity.class).and_then(|class| class.property(key)) {
            property.store(&mut entity.properties, value.clone());
        }
    }
    lost
}
