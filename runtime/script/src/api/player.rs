//! The functions of `game` for the player and the HUD.

use glam::{Quat, Vec3};

use super::{Arguments, Function};
use crate::data::Data;

const MESSAGE_SECONDS: f64 = 4.0;

pub static FUNCTIONS: &[Function] = &[
    Function {
        owner: "game",
        name: "health",
        parameters: "",
        result: "number",
        help: "The player's. It is 0 while that is dead.",
        steps: 2,
        run: |call, _| Ok(f64::from(call.context.player_health()).into()),
    },
    Function {
        owner: "game",
        name: "full_health",
        parameters: "",
        result: "number",
        help: "What the player starts with.",
        steps: 2,
        run: |call, _| Ok(f64::from(call.context.full_health()).into()),
    },
    Function {
        owner: "game",
        name: "hurt_player",
        parameters: "amount: number",
        result: "",
        help: "A negative amount heals.",
        steps: 20,
        run: |call, arguments| {
            call.context.hurt_player(arguments.number()? as f32);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "game",
        name: "eyes",
        parameters: "",
        result: "vector",
        help: "Where the player's eyes are.",
        steps: 10,
        run: |call, _| Ok(call.context.player_eyes().position.into()),
    },
    Function {
        owner: "game",
        name: "aim",
        parameters: "",
        result: "vector",
        help: "The direction in which the player looks.",
        steps: 10,
        run: |call, _| Ok((Quat::from_array(call.context.player_eyes().rotation) * Vec3::NEG_Z).to_array().into()),
    },
    Function {
        owner: "game",
        name: "item_count",
        parameters: "item: string",
        result: "number",
        help: "How many the player has. Items go along from level to level.",
        steps: 5,
        run: |call, arguments| Ok(f64::from(call.context.item_count(&arguments.text()?)).into()),
    },
    Function {
        owner: "game",
        name: "give_item",
        parameters: "item: string, count: number?",
        result: "",
        help: "Gives the player one or more. The HUD lists them by this name.",
        steps: 10,
        run: |call, arguments| {
            let (item, count) = (arguments.text()?, arguments.optional(Arguments::count)?);
            call.context.give_item(&item, count.unwrap_or(1)).map(Into::into).map_err(|error| error.to_string())
        },
    },
    Function {
        owner: "game",
        name: "take_item",
        parameters: "item: string, count: number?",
        result: "boolean",
        help: "False, and takes none, if the player has too few.",
        steps: 10,
        run: |call, arguments| {
            let (item, count) = (arguments.text()?, arguments.optional(Arguments::count)?);
            Ok(call.context.take_item(&item, count.unwrap_or(1)).into())
        },
    },
    Function {
        owner: "game",
        name: "set_objective",
        parameters: "text: string, is_done: boolean?",
        result: "",
        help: "Adds an objective to the HUD, or ticks off the one with this text.",
        steps: 20,
        run: |call, arguments| {
            let (text, is_done) = (arguments.text()?, arguments.optional(Arguments::flag)?);
            call.context.set_objective(&text, is_done == Some(true)).map(Into::into).map_err(|error| error.to_string())
        },
    },
    Function {
        owner: "game",
        name: "remove_objective",
        parameters: "text: string",
        result: "",
        help: "Takes it off the HUD.",
        steps: 20,
        run: |call, arguments| {
            call.context.remove_objective(&arguments.text()?);
            Ok(Data::Nil)
        },
    },
    Function {
        owner: "game",
        name: "show_message",
        parameters: "text: string, seconds: number?",
        result: "",
        help: "Shows a line in the HUD for a while, by default 4 seconds.",
        steps: 20,
        run: |call, arguments| {
            let (text, seconds) = (arguments.text()?, arguments.optional(Arguments::number)?);
            call.context
                .show_message(&text, seconds.unwrap_or(MESSAGE_SECONDS) as f32)
                .map(Into::into)
                .map_err(|error| error.to_string())
        },
    },
];
