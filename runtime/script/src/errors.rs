//! Finds the file and the line of an error.

use std::fmt;

use mlua::{Function, Lua, Value};
use transom_core::class_script::{EXTENSION, ScriptError, home_of};
use transom_core::{AssetPath, ReadError};

/// The chunk name of `sandbox.luau`, whose lines mean nothing to a designer.
pub const SANDBOX: &str = "sandbox";
/// Luau's own words, which are all that tells its failed allocation from another error.
const OUT_OF_MEMORY: &str = "not enough memory";
const MAX_MESSAGE_BYTES: usize = 1000;
/// Between a script and what fails are only the sandbox's wrappers.
const MAX_LEVELS: usize = 8;

/// The innermost place in a script that is running.
pub fn running_line(lua: &Lua) -> Option<(AssetPath, u32)> {
    (0..MAX_LEVELS).find_map(|level| {
        lua.inspect_stack(level, |frame| Some((script_of(&frame.source().source?)?, frame.current_line()? as u32)))?
    })
}

pub fn is_out_of_memory(error: &Value) -> bool {
    match error {
        Value::String(text) => *text == OUT_OF_MEMORY,
        Value::Error(error) => is_memory_error(error),
        _ => false,
    }
}

pub fn is_memory_error(error: &mlua::Error) -> bool {
    match error {
        mlua::Error::CallbackError { cause, .. } => is_memory_error(cause),
        other => matches!(other, mlua::Error::MemoryError(_)),
    }
}

/// At most a line's worth, whatever the script has made.
pub fn shortened(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_MESSAGE_BYTES)]);
    text.replace(char::is_control, " ") + if bytes.len() > MAX_MESSAGE_BYTES { "…" } else { "" }
}

/// Called while the stack of the error is still there. `script` is blamed if no line can be found.
pub fn locate(lua: &Lua, error: &Value, script: &AssetPath) -> ScriptError {
    let refusal = refusal_in(error);
    let message = match error {
        Value::Error(_) if refusal.is_some() => shortened(refusal.unwrap_or_default().as_bytes()),
        Value::String(text) => shortened(&text.as_bytes()),
        Value::Error(error) => error.to_string().lines().next().unwrap_or_default().into(),
        other => format!("it raised a {} as an error", other.type_name()),
    };
    let (place, cause) = match split_place(&message) {
        Some((SANDBOX, _, cause)) => (running_line(lua), cause),
        Some((file, line, cause)) => (Some((file.into(), line)), cause),
        None => (running_line(lua), message.as_str()),
    };
    let cause = cause.replace("stack overflow", "stack overflow. Does a function call itself without end?");
    match place {
        Some((file, line)) => ScriptError { file, error: ReadError::at_line(line, cause) },
        None => ScriptError { file: script.clone(), error: ReadError::new(cause) },
    }
}

/// An error that has no line gets the first of the function that was called.
pub fn or_at(function: &Function, error: ScriptError) -> ScriptError {
    let info = function.info();
    match (error.error.place, info.source.as_deref().and_then(script_of), info.line_defined) {
        (None, Some(file), Some(line)) => {
            ScriptError { file, error: ReadError::at_line(line as u32, error.error.cause) }
        }
        _ => error,
    }
}

fn script_of(chunk_name: &str) -> Option<AssetPath> {
    chunk_name.strip_prefix('=').filter(|name| home_of(name).is_some()).map(Into::into)
}

/// Luau begins most messages with `file:line: `.
fn split_place(message: &str) -> Option<(&str, u32, &str)> {
    let (file, rest) = message.split_once(':')?;
    let (line, cause) = rest.split_once(": ")?;
    let is_ours = file == SANDBOX || home_of(file).is_some() && AssetPath::new(file).extension() == EXTENSION;
    is_ours.then_some((file, line.parse().ok()?, cause))
}

/// A script's own mistake, which unlike an overrun it may catch.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Refusal {}

/// The text of an error that is a [`Refusal`].
pub fn refusal_in(error: &Value) -> Option<String> {
    let mut error = error.as_error()?;
    while let mlua::Error::CallbackError { cause, .. } = error {
        error = cause;
    }
    Some(error.downcast_ref::<Refusal>()?.0.clone())
}
