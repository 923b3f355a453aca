//! Internal to Transom: entity classes in Luau. `docs/scripting.md` is the manual.
//!
//! Each class has a VM of its own, which holds its code. What its entities remember is plain Rust data, which a callback
//! gets as fresh tables. So a reload only swaps the VM, and nothing depends on a table's history.

mod api;
mod behaviour;
mod budget;
mod data;
mod declaration;
mod definitions;
mod errors;
mod host;
mod program;
mod sandbox;
mod state;

pub use behaviour::start_host;
pub use declaration::{assets_of, example_class, read_class};
pub use definitions::{DEFINITIONS_FILE, api_reference, definitions};
