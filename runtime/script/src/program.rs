//! One version of a class, loaded into a VM.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::{Function, IntoLua, Lua, Table, Value};
use transom_core::class_script::{EXTENSION, FOLDER, ScriptError, Sources, home_of};
use transom_core::{AssetPath, ReadError};

use crate::api::{self, Call};
use crate::budget::{Budget, MemoryUse, Overrun};
use crate::data::Data;
use crate::errors;
use crate::sandbox::{self, Output, Sandbox};
use crate::state::MAX_STATE_BYTES;

pub struct Program {
    /// What the script has returned.
    pub class: Table,
    /// Its functions as they were then.
    pub callbacks: BTreeMap<String, Function>,
    pub default_state: Data,
    vm: Vm,
}

struct Vm {
    path: AssetPath,
    sandbox: Sandbox,
    budget: Arc<Budget>,
    memory: MemoryUse,
}

pub struct Failure {
    pub error: ScriptError,
    pub overrun: Option<Overrun>,
}

/// An entity's `self`, which lives in the VM.
pub struct Receiver(Table);

impl Vm {
    fn error(&self, cause: impl std::fmt::Display) -> ScriptError {
        ScriptError { file: self.path.clone(), error: ReadError::new(cause) }
    }

    /// `enter` calls a function of `sandbox.luau`, which gives true and a result, or false and an error.
    fn call(&self, tick: u64, enter: impl FnOnce(&Lua) -> mlua::Result<(bool, Value)>) -> Result<Value, Failure> {
        let lua = &self.sandbox.lua;
        let outcome = self.budget.call(tick, || {
            let outcome = enter(lua).and_then(|(is_ok, value)| match value {
                result if is_ok => Ok(result),
                error if errors::is_out_of_memory(&error) => Err(mlua::Error::MemoryError(String::new())),
                _ => Err(mlua::Error::runtime("it has failed")),
            });
            if outcome.as_ref().is_err_and(errors::is_memory_error) {
                self.budget.note_out_of_memory();
            }
            outcome
        });
        // The limit counts garbage, so the class's other entities would fail too.
        if outcome.as_ref().is_err_and(|overrun| *overrun == Overrun::Memory) {
            lua.gc_collect().ok();
        }
        self.memory.set(lua.used_memory());
        match outcome {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(cause)) => {
                Err(Failure { error: self.sandbox.take_error().unwrap_or_else(|| self.error(cause)), overrun: None })
            }
            Err(overrun) => {
                let mut error = self.sandbox.take_error().unwrap_or_else(|| self.error(""));
                error.error.cause = overrun.to_string();
                Err(Failure { error, overrun: Some(overrun) })
            }
        }
    }

    /// Runs the script's top level, and those of the modules that it requires.
    fn load(&self, tick: u64, sources: Sources) -> Result<Value, Failure> {
        let mut opened = BTreeSet::new();
        // With no name, the script itself.
        let mut open = |lua: &Lua, name: Option<String>| -> Result<(AssetPath, Option<Function>), String> {
            let file = name.map_or_else(|| Ok(self.path.clone()), |name| module_path(lua, &name))?;
            if opened.contains(&file) {
                return Ok((file, None));
            }
            let source = sources(&file).map_err(|cause| format!("cannot read {file}: {cause}"))?;
            let chunk = sandbox::compile(lua, file.as_str(), &source).map_err(|error| match error {
                mlua::Error::SyntaxError { message, .. } if message.starts_with(file.as_str()) => message,
                // The compiler does not know the chunk's name.
                mlua::Error::SyntaxError { message, .. } => format!("{file}:{}", message.trim_start_matches(':')),
                other => other.to_string(),
            })?;
            opened.insert(file.clone());
            Ok((file, Some(chunk)))
        };
        self.call(tick, |lua| {
            lua.scope(|scope| {
                self.sandbox.load.call(scope.create_function_mut(|lua, name: Option<mlua::LuaString>| {
                    Ok(match open(lua, name.map(|name| errors::shortened(&name.as_bytes()))) {
                        Ok((file, chunk)) => (Some(file.to_string()), chunk, None),
                        Err(problem) => (None, None, Some(problem)),
                    })
                })?)
            })
        })
    }
}

/// As Luau's own tools read it: from the file that asks, and with no ending.
fn module_path(lua: &Lua, name: &str) -> Result<AssetPath, String> {
    let from = errors::running_line(lua).filter(|_| name.starts_with("./") || name.starts_with("../"));
    let home = from.as_ref().and_then(|(from, _)| home_of(from.as_str())).unwrap_or(FOLDER);
    let file = from.map(|(from, _)| from.sibling(&format!("{name}.{EXTENSION}")));
    file.filter(|file| home_of(file.as_str()) == Some(home)).ok_or_else(|| {
        format!("cannot require \"{name}\": the path must begin with ./ or ../, and stay within {home}/")
    })
}

impl Program {
    pub fn load(
        path: &AssetPath,
        sources: Sources,
        budget: &Arc<Budget>,
        tick: u64,
        output: Output,
    ) -> Result<Self, ScriptError> {
        let fault = |cause: String| ScriptError { file: path.clone(), error: ReadError::new(cause) };
        let sandbox = Sandbox::new(path, budget, output).map_err(|error| fault(error.to_string()))?;
        let vm = Vm { path: path.clone(), sandbox, budget: budget.clone(), memory: MemoryUse::new(budget) };
        let Value::Table(class) = vm.load(tick, sources).map_err(|failure| failure.error)? else {
            return Err(fault(format!("it must return a class. A module belongs in a folder, such as {FOLDER}/lib/")));
        };
        let default_state = match class.raw_get("state").map_err(|error| fault(error.to_string()))? {
            Value::Nil => Data::Table(Vec::new()),
            state => read_state(&state, "state").map_err(fault)?,
        };
        let callbacks = class.pairs::<Value, Value>().flatten().filter_map(|(name, value)| {
            Some((name.as_string()?.to_str().ok()?.to_owned(), value.as_function()?.clone()))
        });
        Ok(Self { callbacks: callbacks.collect(), class, default_state, vm })
    }

    pub fn receiver(&self, id: &Data, properties: &Data) -> Result<Receiver, Failure> {
        let Sandbox { lua, of_self, .. } = &self.vm.sandbox;
        let make = || -> mlua::Result<Table> {
            let properties = properties.into_lua(lua)?;
            properties.as_table().iter().for_each(|table| table.set_readonly(true));
            let own = lua.create_table_from([("id", id.into_lua(lua)?), ("properties", properties)])?;
            own.set_metatable(Some(of_self.clone()))?;
            own.set_readonly(true);
            Ok(own)
        };
        let out_of_memory = |_| Failure { error: self.vm.error(Overrun::Memory), overrun: Some(Overrun::Memory) };
        make().map(Receiver).map_err(out_of_memory)
    }

    /// The entity's table changes only if the callback ends well.
    pub fn call(&self, callback: &Function, to: &Receiver, values: &[Data; 2], call: &mut Call) -> Result<(), Failure> {
        let mut kept = Ok(Data::Nil);
        let outcome = self.vm.call(call.context.ticks(), |lua| {
            // Once for each way.
            self.vm.budget.spend(call.state.table.steps() * 2).map_err(mlua::Error::external)?;
            let state = (&call.state.table).into_lua(lua)?;
            let enter = || self.vm.sandbox.run.call((callback, &to.0, state, &values[0], &values[1]));
            let (is_ok, result) = api::binding::lend(call, &to.0, enter)?;
            if is_ok {
                kept = read_state(&result, "self.state");
            }
            Ok((is_ok, result))
        });
        let unfit = |cause| Failure { error: self.vm.error(cause), overrun: None };
        let placed = |failure: Failure| Failure { error: errors::or_at(callback, failure.error), ..failure };
        call.state.table = outcome.and_then(|_| kept.map_err(unfit)).map_err(placed)?;
        Ok(())
    }
}

fn read_state(state: &Value, name: &str) -> Result<Data, String> {
    if !state.is_table() {
        return Err(format!("{name} must be a table, not a {}", state.type_name()));
    }
    Data::read(state, MAX_STATE_BYTES).map_err(|unfit| unfit.describe(name))
}
