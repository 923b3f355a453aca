//! The API, written out for luau-lsp and for the manual.

use crate::api::{self, Function};

/// In a project's folder, beside its scripts' and not in it.
pub const DEFINITIONS_FILE: &str = "transom.d.luau";

const HEAD: &str = "\
-- Transom's API, for luau-lsp. The editor writes this file anew with each new script.

--- An entity's id. It can be compared, kept in state and used as a key.
export type Entity = string
--- What a wire carries. It arrives as text.
export type Signal = string | number | boolean
export type Hit = { entity: Entity?, distance: number, point: vector, normal: vector }
--- `points` has the two ends of each straight piece, and `direction` is that of the last.
export type Trace = { hit: Hit?, direction: vector, points: { vector } }
";

fn fields(owner: &str) -> String {
    let field = |Function { name, parameters, result, help, .. }: &Function| {
        let receiver = if owner == "self" { "self: Self" } else { "" };
        let comma = if receiver.is_empty() || parameters.is_empty() { "" } else { ", " };
        let result = if result.is_empty() { "()" } else { result };
        format!("\t--- {help}\n\t{name}: ({receiver}{comma}{parameters}) -> {result},\n")
    };
    api::functions().filter(|function| function.owner == owner).map(field).collect()
}

pub fn definitions() -> String {
    let data = "\tid: Entity,\n\tproperties: { [string]: any },\n\tstate: { [any]: any },\n";
    let own_functions = "\t--- The class's own functions.\n\t[string]: any,\n";
    let (own, game) = (fields("self"), fields("game"));
    format!(
        "{HEAD}\nexport type Self = {{\n{data}{own}{own_functions}}}\n\ndeclare game: {{\n\tplayer: Entity,\n{game}}}\n"
    )
}

/// A table in Markdown.
pub fn api_reference() -> String {
    let row = |Function { owner, name, parameters, result, help, steps, .. }: &Function| {
        let mark = if *owner == "self" { ':' } else { '.' };
        let result = if result.is_empty() { String::new() } else { format!("`{result}`") };
        format!("| `{owner}{mark}{name}({parameters})` | {result} | {help} | {steps} |\n")
    };
    format!(
        "| Function | Gives | Meaning | Steps |\n|---|---|---|---|\n{}",
        String::from_iter(api::functions().map(row))
    )
}
