//! Files in `docs/` that come from the code. `UPDATE_DOCS=1` rewrites them.

use std::path::Path;

use transom_formats::ClassSchema;

use crate::support::{SETUP, write};

fn check(name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        write(&path, expected);
    }
    let found = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(found == expected, "docs/{name} is out of date; run the tests with UPDATE_DOCS=1");
}

#[test]
fn the_level_schema_is_current() {
    check("level.schema.json", &format!("{:#}\n", transom_formats::level::json_schema()));
}

fn table(class: &ClassSchema) -> String {
    let rows = class.properties.iter().map(|it| {
        format!("| `{}` | {} | {} | `{}` | {} |\n", it.name, it.label, it.expectation(), it.default, it.help)
    });
    let rows: String = rows.collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Key | Label | Value | Default | Meaning |\n|---|---|---|---|---|\n{rows}")
    }
}

#[test]
fn the_reference_is_current() {
    let schemas = &SETUP.environment.schemas;
    let classes = schemas
        .classes
        .iter()
        .map(|class| format!("\n## {} (`{}`)\n\n{}\n{}", class.label, class.name, class.help, table(class)));
    let head = "# Entity classes, level settings, materials and species\n\nGenerated from the classes' schemas.\n";
    check(
        "reference.md",
        &format!(
            "{head}{}\n## Level settings\n{}\n## Material file\n{}\n## Species of foliage\n{}",
            classes.collect::<String>(),
            table(&schemas.settings),
            table(&transom_formats::material::SCHEMA),
            table(&transom_formats::level::species::SCHEMA)
        ),
    );
}
