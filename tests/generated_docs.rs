//! Files in `docs/` that come from the code. `UPDATE_DOCS=1` rewrites them.

use std::path::Path;

use transom_core::ClassSchema;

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
    check("level.schema.json", &format!("{:#}\n", transom_level::json_schema()));
}

#[test]
fn the_list_of_keys_is_current() {
    check("keys.md", &transom::ui::key_reference());
}

#[test]
fn the_script_api_is_current() {
    let head = "# Script API\n\nGenerated from the bindings. [Scripting](scripting.md) is the manual. Space is metres with Y up, and a yaw is in \
                degrees to the left from facing -Z.\nA `Signal` is text, a number or a flag, and a `Hit` has `entity`, \
                `distance`, `point` and `normal`. A `Trace` has `hit`, `points`, two for each straight \
                piece, and the last `direction`. Large values and levels cost more steps than those listed.\n";
    check("script-api.md", &format!("{head}\n{}", transom_script::api_reference()));
    check(transom_script::DEFINITIONS_FILE, &transom_script::definitions());
}

fn table(class: &ClassSchema) -> String {
    let rows = class.properties.iter().map(|property| {
        format!(
            "| `{}` | {} | {} | `{}` | {} |\n",
            property.name,
            property.label,
            property.expectation(),
            property.default,
            property.help
        )
    });
    let rows: String = rows.collect();
    let list = |title: &str, signals: &[transom_core::Signal]| {
        let items: String = signals.iter().map(|signal| format!("- `{}`: {}\n", signal.name, signal.help)).collect();
        if items.is_empty() { items } else { format!("\n{title}:\n\n{items}") }
    };
    let properties = if rows.is_empty() {
        rows
    } else {
        format!("\n| Key | Label | Value | Default | Meaning |\n|---|---|---|---|---|\n{rows}")
    };
    properties + &list("Inputs", &class.inputs) + &list("Outputs", &class.outputs)
}

#[test]
fn the_reference_is_current() {
    let schemas = &SETUP.environment.schemas;
    let classes = schemas
        .classes
        .iter()
        .chain([&schemas.player])
        .map(|class| format!("\n## {} (`{}`)\n\n{}\n{}", class.label, class.name, class.help, table(class)));
    let shapes = transom_level::shape::Form::ALL.map(|form| ("Shape", form.schema()));
    let splines = transom_level::spline::Purpose::ALL.map(|purpose| ("Spline", purpose.schema()));
    let arrays = transom_level::array::Layout::ALL.map(|layout| ("Array", layout.schema()));
    let generated = shapes.into_iter().chain(splines).chain(arrays);
    let generated: String =
        generated.map(|(kind, own)| format!("\n## {kind} `{}`\n\n{}\n{}", own.name, own.help, table(own))).collect();
    let head = "# Entity classes, level settings, materials, species, shapes and scripts\n\nGenerated from the classes' schemas.\n";
    check(
        "reference.md",
        &format!(
            "{head}{}\n## Level settings\n{}\n## Material file\n{}\n## Species of foliage\n{}{generated}\n## Keys of particle \
             scripts\n\n| Key | Of | Read by | Meaning |\n|---|---|---|---|\n{}",
            classes.collect::<String>(),
            table(&schemas.settings),
            table(&transom_core::material::SCHEMA),
            table(&transom_level::species::SCHEMA),
            String::from_iter(
                transom_codecs::aurora::keys::all()
                    .map(|key| format!("| `{}` | {:?} | {:?} | {} |\n", key.name, key.scope, key.origin, key.help))
            )
        ),
    );
}

#[test]
fn every_class_has_an_icon_and_help_and_its_files() {
    let assets = crate::support::scenes::assets_with([]);
    for class in &SETUP.environment.schemas.classes {
        assert!(lucide_icons::Icon::try_from(class.icon.as_str()).is_ok(), "{}", class.icon);
        assert!(
            !class.help.is_empty() && class.properties.iter().all(|property| !property.help.is_empty()),
            "{}",
            class.name
        );
        let stored = Default::default();
        class.references(&stored).for_each(|(_, asset)| assert_eq!(assets.report(&asset).problems, [].into()));
        let is_paired = |all: &[transom_core::Signal]| {
            all.iter().flat_map(|signal| &signal.opposite).all(|name| all.iter().any(|signal| signal.name == *name))
        };
        assert!(is_paired(&class.inputs) && is_paired(&class.outputs), "{}", class.name);
    }
}
