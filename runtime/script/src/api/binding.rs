//! The API's functions in a VM. They are made once, and find the running callback through its thread.

use std::fmt;

use mlua::{IntoLua, Lua, Table, Value};
use scoped_tls_hkt::scoped_thread_local;

use super::{Arguments, Call, Function};
use crate::errors::{self, Refusal};

scoped_thread_local!(static mut RUNNING: for<'a> &'a mut (dyn Callback + 'a));

/// Hides the lifetimes of a [`Call`].
trait Callback {
    /// `receiver` is what a method was called on.
    fn run(
        &mut self,
        lua: &Lua,
        function: &Function,
        receiver: Option<&Value>,
        values: [Value; 4],
    ) -> mlua::Result<Value>;
}

/// With the caller's file and line before it, as Luau's own errors have.
fn refusal(lua: &Lua, cause: fmt::Arguments) -> mlua::Error {
    let place = errors::running_line(lua).map(|(file, line)| format!("{file}:{line}: "));
    mlua::Error::external(Refusal(format!("{}{cause}", place.unwrap_or_default())))
}

fn misplaced(lua: &Lua, Function { owner, name, .. }: &Function) -> mlua::Error {
    match *owner {
        "self" => refusal(lua, format_args!("call it as self:{name}(…), on the self of the running callback")),
        _ => refusal(lua, format_args!("{owner}.{name} works only within a callback")),
    }
}

impl Callback for (&mut Call<'_, '_>, &Table) {
    fn run(
        &mut self,
        lua: &Lua,
        function: &Function,
        receiver: Option<&Value>,
        values: [Value; 4],
    ) -> mlua::Result<Value> {
        let (call, own) = self;
        if receiver.is_some_and(|receiver| receiver.to_pointer() != own.to_pointer()) {
            return Err(misplaced(lua, function));
        }
        call.budget.spend(function.steps).map_err(mlua::Error::external)?;
        let result = (function.run)(call, &mut Arguments::new(values));
        let result = result.map_err(|cause| refusal(lua, format_args!("{}: {cause}", function.name)))?;
        call.budget.spend(result.steps()).map_err(mlua::Error::external)?;
        (&result).into_lua(lua)
    }
}

/// The API acts on `call` while `enter` runs. `own` is that callback's `self`.
pub fn lend<T>(call: &mut Call, own: &Table, enter: impl FnOnce() -> T) -> T {
    RUNNING.set(&mut (call, own), enter)
}

pub fn bind(lua: &Lua, function: &'static Function) -> mlua::Result<mlua::Function> {
    let run = move |lua: &Lua, receiver: Option<&Value>, values| match RUNNING.is_set() {
        true => RUNNING.with(|callback| callback.run(lua, function, receiver, values)),
        false => Err(misplaced(lua, function)),
    };
    match function.owner {
        "self" => {
            lua.create_function(move |lua, (own, a, b, c, d): (Value, _, _, _, _)| run(lua, Some(&own), [a, b, c, d]))
        }
        _ => lua.create_function(move |lua, (a, b, c, d)| run(lua, None, [a, b, c, d])),
    }
}
