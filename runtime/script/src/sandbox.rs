//! A VM that reaches no file, clock or network, and keeps to a budget.

use std::sync::{Arc, Mutex, PoisonError};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};
use transom_core::AssetPath;
use transom_core::class_script::ScriptError;
use transom_world::api::Entity;

use crate::budget::{Budget, CLASS_MEMORY};
use crate::data::Data;
use crate::{api, errors};

/// Of a table that `print` shows.
const MAX_PRINTED_BYTES: usize = 8 << 10;

pub struct Sandbox {
    pub lua: Lua,
    /// The two functions of `sandbox.luau`.
    pub load: Function,
    pub run: Function,
    /// The metatable of each `self`.
    pub of_self: Table,
    error: Arc<Mutex<Option<ScriptError>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Logged,
    Dropped,
}

impl Sandbox {
    pub fn new(script: &AssetPath, budget: &Arc<Budget>, output: Output) -> mlua::Result<Self> {
        let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT | StdLib::VECTOR;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        // A fast call would skip the replacements of these.
        lua.set_compiler(Compiler::new().set_disabled_builtins(["setmetatable", "tostring"]));
        let error = Arc::<Mutex<Option<ScriptError>>>::default();

        let (methods, game) = (lua.create_table()?, lua.create_table_from([("player", &Data::from(Entity::PLAYER))])?);
        lua.globals().set("game", game)?;
        for function in api::functions() {
            let owner = if function.owner == "self" { methods.clone() } else { lua.globals().get(function.owner)? };
            owner.set(function.name, api::binding::bind(&lua, function)?)?;
        }
        let charge = lua.create_function({
            let budget = budget.clone();
            move |_, steps: f64| budget.spend(steps as u64).map_err(mlua::Error::external)
        })?;
        let log = lua.create_function({
            let budget = budget.clone();
            move |lua, values: Variadic<Value>| {
                if output == Output::Logged {
                    print(lua, &budget, &values);
                }
                Ok(())
            }
        })?;
        let note_error = lua.create_function({
            let (noted, script) = (error.clone(), script.clone());
            move |lua, error: Value| {
                *noted.lock().unwrap_or_else(PoisonError::into_inner) = Some(errors::locate(lua, &error, &script));
                Ok(error)
            }
        })?;
        let refusal_in = lua.create_function(|_, error: Value| Ok(errors::refusal_in(&error)))?;
        // Any other error from Rust is one of the budget.
        let is_fatal =
            lua.create_function(|_, error: Value| Ok(error.is_error() || errors::is_out_of_memory(&error)))?;
        let (load, run, of_self) = compile(&lua, errors::SANDBOX, include_str!("sandbox.luau"))?
            .call((methods, charge, log, note_error, refusal_in, is_fatal))?;

        lua.sandbox(true)?;
        // That leaves these two open to writing.
        lua.globals().set_readonly(true);
        lua.type_metatable::<mlua::Vector>().iter().for_each(|metatable: &Table| metatable.set_readonly(true));
        lua.set_memory_limit(CLASS_MEMORY)?;
        let budget = budget.clone();
        lua.set_interrupt(move |_| budget.spend(1).map(|()| VmState::Continue).map_err(mlua::Error::external));
        Ok(Self { lua, load, run, of_self, error })
    }

    /// The one that ended the last call, if it could be noted.
    pub fn take_error(&self) -> Option<ScriptError> {
        self.error.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Never as bytecode, which Luau does not check.
pub fn compile(lua: &Lua, name: &str, source: &str) -> mlua::Result<Function> {
    lua.load(source).set_name(format!("={name}")).set_mode(ChunkMode::Text).into_function()
}

fn print(lua: &Lua, budget: &Budget, values: &[Value]) {
    let Some(lines_left) = budget.take_line() else { return };
    let word = |value: &Value| match value {
        Value::String(text) => errors::shortened(&text.as_bytes()),
        _ => Data::read(value, MAX_PRINTED_BYTES).map_or_else(|_| value.type_name().into(), |data| data.to_string()),
    };
    let text = errors::shortened(Vec::from_iter(values.iter().take(32).map(word)).join(" ").as_bytes());
    let place = errors::running_line(lua).map(|(file, line)| format!("{}:{line}: ", file.file_name()));
    let note = if lines_left == 0 { " (further lines of this tick are left out)" } else { "" };
    tracing::info!("{}{text}{note}", place.unwrap_or_default());
}
