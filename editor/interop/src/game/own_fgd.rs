//! Transom's and a project's own classes as an FGD, for other editors.

use std::fmt::Write;

use transom_codecs::map::UNITS_PER_METRE;
use transom_core::{
    AssetKind, Body, ClassSchema, Component, Parameter, Properties, PropertyKind, PropertySchema, Schemas, Value,
};

const BASE: &str = "TransomEntity";

/// An FGD's strings have no escapes.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "'").replace(char::is_control, " ").trim_end_matches('\\'))
}

/// Whether it is one word of an FGD.
fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
}

pub struct OwnFgd {
    pub text: String,
    pub classes: usize,
    /// The classes whose names an FGD cannot hold.
    pub left_out: Vec<String>,
}

/// A class that takes brushes is a solid class. Values are as a level stores them, and so lengths are in metres.
pub fn own_fgd(schemas: &Schemas) -> OwnFgd {
    let (classes, left_out): (Vec<_>, Vec<_>) = schemas.classes.iter().partition(|class| is_word(&class.name));
    let mut text = format!(
        "// Transom's entity classes. A metre is {UNITS_PER_METRE} units.\n\n\
         @BaseClass = {BASE} [ targetname(target_source) : \"Name\" : \"\" : \"What wires and other entities call it.\" ]\n"
    );
    for class in &classes {
        write_class(&mut text, class).ok();
    }
    OwnFgd { text, classes: classes.len(), left_out: left_out.into_iter().map(|class| class.name.clone()).collect() }
}

fn write_class(text: &mut String, class: &ClassSchema) -> std::fmt::Result {
    let is_lamp = [Component::PointLight, Component::SpotLight, Component::Sun].into_iter().any(|own| class.has(own));
    let [red, green, blue] = match class.body {
        Body::Volume(tint) => tint,
        _ if is_lamp => [255, 225, 110],
        _ => [150, 170, 230],
    };
    let is_solid = class.body.owns_brushes();
    let size = match () {
        _ if is_solid => "",
        _ if class.has(Component::PlayerStart) => " size(-16 -16 0, 16 16 56)",
        _ => " size(-8 -8 -8, 8 8 8)",
    };
    let (kind, help) = (if is_solid { "Solid" } else { "Point" }, quoted(&format!("{}. {}", class.label, class.help)));
    writeln!(text, "\n@{kind}Class base({BASE}){size} color({red} {green} {blue}) = {} : {help}\n[", class.name)?;
    for property in class.properties.iter().filter(|property| is_word(&property.name)) {
        write_key(text, property)?;
    }
    for (direction, signals) in [("input", &class.inputs), ("output", &class.outputs)] {
        for signal in signals.iter().filter(|signal| is_word(&signal.name)) {
            let parameter = match signal.takes {
                Parameter::Number => "float",
                Parameter::Color => "color255",
                Parameter::Text | Parameter::Pattern => "string",
            };
            writeln!(text, "\t{direction} {}({parameter}) : {}", signal.name, quoted(&signal.help))?;
        }
    }
    writeln!(text, "]")
}

fn write_key(text: &mut String, property: &PropertySchema) -> std::fmt::Result {
    let no_or_yes = [("0", "No"), ("1", "Yes")].map(|(value, label)| (value.to_owned(), label.to_owned()));
    let (value_type, choices): (_, &[_]) = match &property.kind {
        // Painted by a tool, and of no use as text.
        PropertyKind::Points => return Ok(()),
        PropertyKind::Flag => ("choices", &no_or_yes),
        PropertyKind::Choice(choices) => ("choices", choices),
        PropertyKind::Number { .. } => ("float", &[]),
        PropertyKind::Color => ("color1", &[]),
        PropertyKind::Object(_) | PropertyKind::Stored(_) => ("target_destination", &[]),
        PropertyKind::Asset(AssetKind::Model) => ("studio", &[]),
        PropertyKind::Asset(AssetKind::Sound) => ("sound", &[]),
        _ => ("string", &[]),
    };
    let is_flag = property.kind == PropertyKind::Flag;
    let default = match property.value(&Properties::new()).into_owned() {
        Value::Bool(flag) => u8::from(flag).to_string(),
        Value::Null => quoted(""),
        Value::String(default) => quoted(&default),
        Value::Array(numbers) => quoted(&Vec::from_iter(numbers.iter().map(Value::to_string)).join(" ")),
        number => quoted(&number.to_string()),
    };
    let label = match &property.kind {
        PropertyKind::Number { unit, .. } if !unit.is_empty() => format!("{} ({unit})", property.label),
        _ => property.label.clone(),
    };
    write!(text, "\t{}({value_type}) : {} : {default} : {}", property.name, quoted(&label), quoted(&property.help))?;
    if !choices.is_empty() {
        writeln!(text, " =\n\t[")?;
        for (value, label) in choices {
            writeln!(text, "\t\t{} : {}", if is_flag { value.clone() } else { quoted(value) }, quoted(label))?;
        }
        write!(text, "\t]")?;
    }
    writeln!(text)
}
