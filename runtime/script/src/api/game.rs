//! The functions of `game`, and `math.random`.

use std::sync::PoisonError;

use glam::Vec3;
use transom_core::PropertyKind;
use transom_world::api::{Entity, EntityInfo, Hit, Pose, Spawn};

use super::arguments::entity_in;
use super::{Arguments, Call, Function, upright, yaw_of};
use crate::data::{Data, Key};

pub static FUNCTIONS: &[Function] = &[
    Function {
        owner: "game",
        name: "time",
        parameters: "",
        result: "number",
        help: "In seconds since the game began.",
        steps: 2,
        run: |call, _| Ok(call.context.time().into()),
    },
    Function {
        owner: "game",
        name: "get",
        parameters: "name: string",
        result: "any",
        help: "A copy of one of the game's values.",
        steps: 5,
        run: |call, arguments| Ok(call.values.lock().unwrap_or_else(PoisonError::into_inner).get(&arguments.text()?)),
    },
    Function {
        owner: "game",
        name: "set",
        parameters: "name: string, value: any",
        result: "",
        help: "Keeps a value for all scripts and all levels, such as a score.",
        steps: 5,
        run: set,
    },
    Function {
        owner: "game",
        name: "find",
        parameters: "name: string",
        result: "{ Entity }",
        help: "By name, in any letter case. A `*` stands for any text. It finds stored entities too.",
        steps: 200,
        run: |call, arguments| Ok(Data::list(call.context.find(&arguments.text()?))),
    },
    Function {
        owner: "game",
        name: "find_class",
        parameters: "class: string",
        result: "{ Entity }",
        help: "Those of a class that are in play.",
        steps: 10,
        run: |call, arguments| {
            let class = arguments.text()?;
            find_all(call, |entity| entity.class() == class)
        },
    },
    Function {
        owner: "game",
        name: "find_near",
        parameters: "position: vector, radius: number",
        result: "{ Entity }",
        help: "Those in play whose origins are that near, but not the player.",
        steps: 10,
        run: |call, arguments| {
            let (center, radius) = (Vec3::from(arguments.vector()?), arguments.number()? as f32);
            find_all(call, |entity| center.distance(entity.position().into()) <= radius)
        },
    },
    Function {
        owner: "game",
        name: "name",
        parameters: "entity: Entity",
        result: "string?",
        help: "Nil for one that is gone, as with the next seven.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.name().into()),
    },
    Function {
        owner: "game",
        name: "class",
        parameters: "entity: Entity",
        result: "string?",
        help: "Such as `sliding_door`.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.class().into()),
    },
    Function {
        owner: "game",
        name: "position",
        parameters: "entity: Entity",
        result: "vector?",
        help: "Of its origin. The player's is at the feet.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.position().into()),
    },
    Function {
        owner: "game",
        name: "yaw",
        parameters: "entity: Entity",
        result: "number?",
        help: "In degrees to the left from facing -Z.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| f64::from(yaw_of(entity.pose())).into()),
    },
    Function {
        owner: "game",
        name: "is_enabled",
        parameters: "entity: Entity",
        result: "boolean?",
        help: "False once it has been sent `disable`, or if it starts so.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.is_enabled().into()),
    },
    Function {
        owner: "game",
        name: "is_present",
        parameters: "entity: Entity",
        result: "boolean?",
        help: "False while it is in a storage box or dissolving.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.is_present().into()),
    },
    Function {
        owner: "game",
        name: "is_open",
        parameters: "entity: Entity",
        result: "boolean?",
        help: "Whether a door is out of the way.",
        steps: 5,
        run: |call, arguments| read(call, arguments, |entity| entity.is_open().into()),
    },
    Function {
        owner: "game",
        name: "property",
        parameters: "entity: Entity, name: string",
        result: "any",
        help: "One of its properties.",
        steps: 10,
        run: property,
    },
    Function {
        owner: "game",
        name: "has_input",
        parameters: "entity: Entity, input: string",
        result: "boolean",
        help: "Whether its class takes that input. False if it is gone.",
        steps: 10,
        run: |call, arguments| {
            let (entity, input) = (arguments.entity(call.context)?, arguments.text()?);
            Ok(call.context.get(entity).is_some_and(|entity| entity.schema().input(&input).is_some()).into())
        },
    },
    Function {
        owner: "game",
        name: "send",
        parameters: "entity: Entity, input: string, value: Signal?",
        result: "boolean",
        help: "Sends an input, which is how to open doors, fade lights and arm the player. False if it is gone or stored.",
        steps: 100,
        run: send,
    },
    Function {
        owner: "game",
        name: "spawn",
        parameters: "class: string, position: vector, yaw: number?, properties: { [string]: any }?",
        result: "Entity",
        help: "Makes an entity of one of the project's Luau classes, or of any that the class lists in `spawns`.",
        steps: 1000,
        run: spawn,
    },
    Function {
        owner: "game",
        name: "copy",
        parameters: "entity: Entity, position: vector, yaw: number?",
        result: "Entity",
        help: "Copies any entity, or a model in a storage box, with its wires and all that follows it.",
        steps: 1000,
        run: |call, arguments| {
            let (entity, pose) = entity_and_pose(call, arguments)?;
            call.context.spawn_copy(entity, pose).map(Into::into).map_err(|error| error.to_string())
        },
    },
    Function {
        owner: "game",
        name: "remove",
        parameters: "entity: Entity",
        result: "",
        help: "Takes any entity but the player out of the level.",
        steps: 200,
        run: |call, arguments| {
            call.context.remove_entity(arguments.entity(call.context)?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "game",
        name: "dissolve",
        parameters: "entity: Entity",
        result: "",
        help: "It shrinks away, touching nothing, and is then removed.",
        steps: 200,
        run: |call, arguments| {
            call.context.dissolve(arguments.entity(call.context)?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "game",
        name: "teleport",
        parameters: "entity: Entity, position: vector, yaw: number?",
        result: "boolean",
        help: "Also takes it out of storage. False if it is gone, or there is no room for the player.",
        steps: 200,
        run: |call, arguments| {
            let (entity, pose) = entity_and_pose(call, arguments)?;
            Ok(call.context.teleport(entity, pose).into())
        },
    },
    Function {
        owner: "game",
        name: "push",
        parameters: "entity: Entity, change: vector",
        result: "vector?",
        help: "Adds to the velocity of the player or a prop, in metres a second, and gives the new one.",
        steps: 20,
        run: push,
    },
    Function {
        owner: "game",
        name: "hurt",
        parameters: "entity: Entity, amount: number",
        result: "boolean",
        help: "Harms the player, a breakable, or any class with the input `hurt`. False for all else.",
        steps: 100,
        run: |call, arguments| {
            let (entity, amount) = (arguments.entity(call.context)?, arguments.number()?);
            Ok(call.context.hurt(entity, amount as f32).into())
        },
    },
    Function {
        owner: "game",
        name: "cast_ray",
        parameters: "origin: vector, direction: vector, reach: number",
        result: "Hit?",
        help: "The first thing that would stop the player. A hit on a brush, a model or terrain has no `entity`.",
        steps: 100,
        run: cast_ray,
    },
    Function {
        owner: "game",
        name: "trace_ray",
        parameters: "origin: vector, direction: vector, reach: number, ignored: Entity?",
        result: "Trace",
        help: "A ray as light goes: through portals, to the first solid thing but the ignored one. It meets the player too.",
        steps: 200,
        run: trace_ray,
    },
    Function {
        owner: "game",
        name: "find_path",
        parameters: "from: vector, to: vector",
        result: "{ vector }?",
        help: "The shortest way on the AI grid, or nil if there is none.",
        steps: 20_000,
        run: |call, arguments| {
            Ok(call.context.path_between(arguments.vector()?, arguments.vector()?).map(Data::list).into())
        },
    },
    Function {
        owner: "game",
        name: "finish",
        parameters: "",
        result: "",
        help: "Finishes the level, as a goal does.",
        steps: 5,
        run: |call, _| {
            call.context.finish_level();
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "math",
        name: "random",
        parameters: "low: number?, high: number?",
        result: "number",
        help: "As Luau's own, from a sequence that is the entity's and the same in every run.",
        steps: 2,
        run: random,
    },
];

fn set(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (name, value) = (arguments.text()?, arguments.data()?);
    call.spend(value.steps())?;
    call.values.lock().unwrap_or_else(PoisonError::into_inner).set(name, value).map(Into::into)
}

fn find_all(call: &Call, is_wanted: impl Fn(&EntityInfo) -> bool) -> Result<Data, String> {
    let all = Vec::from_iter(call.context.entities());
    call.spend(all.len() as u64 * 2)?;
    let is_found =
        |entity: &Entity| call.context.get(*entity).is_some_and(|info| info.is_present() && is_wanted(&info));
    Ok(Data::list(all.into_iter().filter(is_found)))
}

fn read(call: &Call, arguments: &mut Arguments, of: impl FnOnce(&EntityInfo) -> Data) -> Result<Data, String> {
    Ok(call.context.get(arguments.entity(call.context)?).as_ref().map(of).into())
}

fn property(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (entity, name) = (arguments.entity(call.context)?, arguments.text()?);
    let Some(entity) = call.context.get(entity) else { return Ok(Data::Nil) };
    let schema =
        entity.schema().property(&name).ok_or_else(|| format!("{} has no property \"{name}\"", entity.class()))?;
    Ok(super::property(&entity, schema))
}

fn send(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (to, input, value) = (arguments.entity(call.context)?, arguments.text()?, arguments.signal_value()?);
    // A misspelt input is the script's mistake, but a receiver may be gone at any time.
    if let Some(receiver) = call.context.get(to).filter(|receiver| receiver.schema().input(&input).is_none()) {
        return Err(format!("{} has no input \"{input}\"", receiver.class()));
    }
    Ok(call.context.send(to, &input, &value).is_ok().into())
}

/// A pack is sure to hold only what the defaults of these classes name.
fn spawn(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (class, position) = (arguments.text()?, arguments.vector()?);
    let schema = call.context.class(&class).ok_or_else(|| format!("there is no class \"{class}\""))?;
    if !schema.is_projects_script() && !call.spawns.contains(&class) {
        return Err(format!("add \"{class}\" to the class's list `spawns`, so that packs hold what it needs"));
    }
    let mut spawn = Spawn::new(&class, position).yaw(arguments.optional(Arguments::number)?.unwrap_or(0.0) as f32);
    let properties = arguments.data()?;
    if !matches!(properties, Data::Nil | Data::Table(_)) {
        return Err(format!("argument 4 must be a table of properties, not {properties}"));
    }
    for (key, value) in properties.entries() {
        let found = if let Key::Name(name) = key { schema.property(name) } else { None };
        let property = found.ok_or_else(|| format!("{class} has no property \"{key}\""))?;
        let (name, wrong) = (&property.name, || format!("\"{key}\" must be {}", property.expectation()));
        spawn = match (&property.kind, value) {
            (PropertyKind::Asset(_) | PropertyKind::Script { .. }, _) => {
                return Err(format!("\"{name}\" names an asset. Set it on a stored entity, and use game.copy"));
            }
            (PropertyKind::Object(_) | PropertyKind::Stored(_), Data::Text(id)) => {
                spawn.link(name, entity_in(id, call.context).ok_or_else(wrong)?)
            }
            (_, Data::Flag(flag)) => spawn.flag(name, *flag),
            (_, Data::Number(number)) => spawn.number(name, *number),
            (_, Data::Text(text)) => spawn.text(name, text),
            (_, Data::Vector(color)) => spawn.color(name, *color),
            _ => return Err(wrong()),
        };
    }
    call.spend(properties.steps())?;
    call.context.spawn(spawn).map(Into::into).map_err(|error| error.to_string())
}

/// With no yaw, the entity keeps its rotation.
fn entity_and_pose(call: &Call, arguments: &mut Arguments) -> Result<(Entity, Pose), String> {
    let (entity, position) = (arguments.entity(call.context)?, arguments.vector()?);
    let pose = match (arguments.optional(Arguments::number)?, call.context.get(entity)) {
        (None, Some(known)) => Pose { position, ..known.pose() },
        (yaw, _) => upright(position, yaw.unwrap_or(0.0) as f32),
    };
    Ok((entity, pose))
}

fn push(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (entity, change, mut pushed) = (arguments.entity(call.context)?, Vec3::from(arguments.vector()?), None);
    call.context.change_velocity(entity, |velocity| *pushed.insert((Vec3::from(velocity) + change).into()));
    Ok(pushed.into())
}

fn cast_ray(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let hit = call.context.cast_ray(arguments.vector()?, arguments.vector()?, arguments.number()? as f32);
    Ok(hit.map(describe_hit).into())
}

fn trace_ray(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (origin, direction, reach) = (arguments.vector()?, arguments.vector()?, arguments.number()? as f32);
    let ignored = arguments.optional(|arguments| arguments.entity(call.context))?;
    let trace = call.context.trace_ray(origin, direction, reach, ignored);
    let (hit, points) = (trace.hit.map(describe_hit), Data::list(trace.segments.concat()));
    Ok(Data::record([("hit", hit.into()), ("direction", trace.direction.into()), ("points", points)]))
}

fn describe_hit(Hit { entity, distance, point, normal, .. }: Hit) -> Data {
    let distance = f64::from(distance).into();
    Data::record([
        ("entity", entity.into()),
        ("distance", distance),
        ("point", point.into()),
        ("normal", normal.into()),
    ])
}

fn random(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let range = match (arguments.optional(Arguments::number)?, arguments.optional(Arguments::number)?) {
        (None, _) => None,
        (Some(high), None) => Some(1..=high as i64),
        (Some(low), Some(high)) => Some(low as i64..=high as i64),
    };
    let mut generator = fastrand::Rng::with_seed(call.state.seed);
    let number = match range {
        Some(range) if range.is_empty() => return Err("the interval is empty".into()),
        Some(range) => generator.i64(range) as f64,
        None => generator.f64(),
    };
    call.state.seed = generator.get_seed();
    Ok(number.into())
}
