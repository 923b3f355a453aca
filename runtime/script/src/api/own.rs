//! The methods of `self`.

use glam::{Quat, Vec3};
use transom_core::{AssetKind, Dialect, PropertyKind};
use transom_world::api::{Context, Pose, Senses};

use super::{Arguments, Call, Function};
use crate::data::Data;
use crate::state::Timer;

const MAX_EFFECT_SECONDS: f64 = 10.0;

pub static FUNCTIONS: &[Function] = &[
    Function {
        owner: "self",
        name: "fire",
        parameters: "output: string, value: Signal?",
        result: "",
        help: "Sets off the wires from one of its outputs.",
        steps: 50,
        run: fire,
    },
    Function {
        owner: "self",
        name: "after",
        parameters: "seconds: number, callback: string, value: any?",
        result: "",
        help: "Calls a function of the class later, by its name and with the value.",
        steps: 10,
        run: after,
    },
    Function {
        owner: "self",
        name: "cancel",
        parameters: "callback: string",
        result: "",
        help: "Drops its timers for that function.",
        steps: 10,
        run: |call, arguments| {
            let callback = arguments.text()?;
            call.state.timers.retain(|timer| timer.callback != callback);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_ticking",
        parameters: "ticking: boolean",
        result: "",
        help: "Turns its `tick` off or on again. Timers and events go on.",
        steps: 2,
        run: |call, arguments| {
            call.state.is_resting = !arguments.flag()?;
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_enabled",
        parameters: "enabled: boolean",
        result: "",
        help: "As the inputs `enable` and `disable` do, but it receives neither.",
        steps: 10,
        run: |call, arguments| {
            call.context.set_enabled(arguments.flag()?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_sensor",
        parameters: "min: vector, max: vector",
        result: "",
        help: "Makes a box in its own axes, in metres, its volume, whatever its body is. It senses the player and props.",
        steps: 50,
        run: |call, arguments| {
            call.context.set_sensor(arguments.vector()?, arguments.vector()?);
            call.context.set_senses(Senses::PLAYER_AND_PROPS);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "activator",
        parameters: "",
        result: "Entity?",
        help: "Who set off this chain of events.",
        steps: 5,
        run: |call, _| Ok(call.context.activator().into()),
    },
    Function {
        owner: "self",
        name: "visitors",
        parameters: "",
        result: "{ Entity }",
        help: "The player and the props that are in its volume.",
        steps: 10,
        run: |call, _| Ok(Data::list(call.context.visitors())),
    },
    Function {
        owner: "self",
        name: "position",
        parameters: "",
        result: "vector",
        help: "Where it is now.",
        steps: 5,
        run: |call, _| Ok(call.own()?.position().into()),
    },
    Function {
        owner: "self",
        name: "to_world",
        parameters: "point: vector",
        result: "vector",
        help: "Where a point of its model is now, as that is scaled, turned and moved.",
        steps: 5,
        run: to_world,
    },
    Function {
        owner: "self",
        name: "place",
        parameters: "position: vector, yaw: number?",
        result: "",
        help: "Puts it somewhere, upright. With no yaw it keeps its own.",
        steps: 20,
        run: place,
    },
    Function {
        owner: "self",
        name: "move_to",
        parameters: "offset: vector, yaw: number?",
        result: "Entity?",
        help: "Moves its body to an offset in its own axes, carrying and pushing as a door does. Gives what blocks it.",
        steps: 50,
        run: move_to,
    },
    Function {
        owner: "self",
        name: "set_door",
        parameters: "is_open: boolean",
        result: "",
        help: "Tells the AI grid whether a class with the component `door` is out of the way.",
        steps: 5,
        run: |call, arguments| {
            call.context.set_door(arguments.flag()?, false);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_checkpoint",
        parameters: "",
        result: "",
        help: "After dying, the player starts where it is now.",
        steps: 5,
        run: |call, _| {
            call.context.set_checkpoint();
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "remove",
        parameters: "",
        result: "",
        help: "Takes it out of the level. What it has fired still arrives.",
        steps: 200,
        run: |call, _| {
            call.context.remove();
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_message",
        parameters: "text: string?",
        result: "",
        help: "Shows a line at the foot of the picture while it is enabled, or takes that away.",
        steps: 10,
        run: |call, arguments| {
            call.context.set_message(arguments.optional(Arguments::text)?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_prompt",
        parameters: "text: string?",
        result: "",
        help: "What the HUD says that the use key does to it. With a `used` callback it starts as \"Use\".",
        steps: 10,
        run: |call, arguments| {
            call.context.set_prompt(arguments.optional(Arguments::text)?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_beam",
        parameters: "property: string, points: { vector }?",
        result: "",
        help: "Stretches the model that a property names between each two points, such as those of a `Trace`, until the next call.",
        steps: 20,
        run: set_beam,
    },
    Function {
        owner: "self",
        name: "set_hidden",
        parameters: "hidden: boolean",
        result: "",
        help: "Hides or shows its model.",
        steps: 5,
        run: |call, arguments| {
            call.context.set_hidden(arguments.flag()?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "set_skin",
        parameters: "skin: number",
        result: "",
        help: "Chooses its model's set of materials, from 0.",
        steps: 5,
        run: |call, arguments| {
            call.context.set_skin(arguments.number()? as u32);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "play_clip",
        parameters: "clip: string",
        result: "",
        help: "Fades its model to a clip. One that plays already goes on.",
        steps: 20,
        run: |call, arguments| {
            call.context.play_clip(&arguments.text()?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "play_sound",
        parameters: "property: string",
        result: "",
        help: "Plays the sound that one of its properties names.",
        steps: 200,
        run: |call, arguments| {
            let path = asset(call, &arguments.text()?, AssetKind::Sound, "sound")?;
            call.context.play_sound(&path);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "self",
        name: "play_effect",
        parameters: "property: string, position: vector?, direction: vector?, seconds: number?",
        result: "",
        help: "Plays the particles that one of its properties names: one burst, or for up to 10 seconds.",
        steps: 25_000,
        run: play_effect,
    },
];

fn fire(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (output, value) = (arguments.text()?, arguments.signal_value()?);
    if call.context.own().is_some_and(|own| own.schema().output(&output).is_none()) {
        return Err(format!("the class has no output \"{output}\""));
    }
    call.context.fire(&output, &value);
    Ok(Data::Nil)
}

fn after(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (seconds, callback, value) = (arguments.number()?, arguments.text()?, arguments.data()?);
    if !call.callbacks.contains_key(&callback) {
        return Err(format!("the class has no function \"{callback}\""));
    }
    call.spend(value.steps())?;
    // Never within this tick, or a timer that sets itself would not let the tick end.
    let ticks = ((seconds / f64::from(Context::TICK)).ceil() as u64).max(1);
    call.state.add_timer(Timer { due: call.context.ticks().saturating_add(ticks), callback, value }).map(Into::into)
}

fn place(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let position = arguments.vector()?;
    let yaw = match arguments.optional(Arguments::number)? {
        Some(yaw) => yaw as f32,
        None => super::yaw_of(call.own()?.pose()),
    };
    call.context.place(position, yaw).map(Into::into).map_err(|error| error.to_string())
}

fn move_to(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (position, yaw) = (arguments.vector()?, arguments.optional(Arguments::number)?.unwrap_or(0.0));
    Ok(call.context.move_to(super::upright(position, yaw as f32)).blocker.into())
}

fn to_world(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let own = call.own()?;
    let moved = |point: Vec3, pose: Pose| Quat::from_array(pose.rotation) * point + Vec3::from(pose.position);
    let scaled = Vec3::from(arguments.vector()?) * Vec3::from(own.scale());
    Ok(moved(moved(scaled, own.offset()), own.pose()).to_array().into())
}

fn set_beam(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let (path, list) = (asset(call, &arguments.text()?, AssetKind::Model, "model")?, arguments.data()?);
    call.spend(list.steps())?;
    let point = |(_, point): &(_, Data)| if let Data::Vector(point) = point { Some(*point) } else { None };
    let points: Option<Vec<_>> = list.entries().iter().map(point).collect();
    match points.as_deref().map(<[_]>::as_chunks) {
        Some((segments, [])) if matches!(list, Data::Nil | Data::Table(_)) => call.context.set_beam(&path, segments),
        _ => return Err("argument 2 must be a list of vectors, two for each segment".into()),
    }
    Ok(Data::Nil)
}

fn play_effect(call: &mut Call, arguments: &mut Arguments) -> Result<Data, String> {
    let path = asset(call, &arguments.text()?, AssetKind::Effect(Dialect::Spirit), "script")?;
    let position = arguments.optional(Arguments::vector)?.unwrap_or(call.own()?.position());
    let direction = arguments.optional(Arguments::vector)?.unwrap_or([0.0, 1.0, 0.0]);
    let seconds = arguments.optional(Arguments::number)?.unwrap_or(0.0).min(MAX_EFFECT_SECONDS);
    call.context.play_effect(&path, position, direction, seconds as f32);
    Ok(Data::Nil)
}

/// Only what a property names is packed, so a path in the code would play in the editor and not in the game.
fn asset(call: &Call, property: &str, kind: AssetKind, kind_name: &str) -> Result<String, String> {
    let own = call.own()?;
    let is_of_kind = own.schema().property(property).is_some_and(|found| found.kind == PropertyKind::Asset(kind));
    let path = own.text(property).filter(|_| is_of_kind).map(Into::into);
    path.ok_or_else(|| format!("the class has no property \"{property}\" of the type \"{kind_name}\""))
}
