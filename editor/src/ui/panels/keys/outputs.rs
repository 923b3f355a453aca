//! Source's outputs: when this happens, send that input to those entities.

use std::collections::BTreeSet;

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::{Properties, Value};
use transom_document::Document;
use transom_interop::game::{Definition, Key};
use transom_interop::map_keys::CONNECTIONS;

use super::values::entity_names;
use super::{KeyChange, KeyEdit};
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::theme;
use crate::ui::widgets::{self, Row, heading};

/// Later games part the fields with this, so that they can hold commas.
const ESCAPE: &str = "\x1b";
const SPECIAL_TARGETS: [&str; 4] = ["!self", "!activator", "!caller", "!player"];

#[derive(Clone, PartialEq)]
struct Connection {
    output: String,
    /// Target, input, value, delay and times.
    fields: [String; 5],
    has_escapes: bool,
}

impl Connection {
    fn read(pair: &Value) -> Self {
        let [output, text] = [0, 1].map(|index| pair[index].as_str().unwrap_or_default());
        let has_escapes = text.contains(ESCAPE);
        let parts = Vec::from_iter(text.split(if has_escapes { ESCAPE } else { "," }));
        let fields = match &parts[..] {
            [target, input, value @ .., delay, times] => {
                [*target, input, &value.join(","), delay, times].map(Into::into)
            }
            few => std::array::from_fn(|index| few.get(index).copied().unwrap_or_default().into()),
        };
        Self { output: output.into(), fields, has_escapes }
    }

    fn to_value(&self) -> Value {
        Value::from([self.output.clone(), self.fields.join(if self.has_escapes { ESCAPE } else { "," })])
    }
}

/// The usual classes have outputs for Source's sake, which no other map can use.
pub(super) fn are_offered(class: Option<&Definition>, all: &[&Properties]) -> bool {
    all.iter().any(|keys| keys.get(CONNECTIONS).is_some_and(Value::is_array))
        || class.is_some_and(|class| !class.outputs().is_empty())
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, class: Option<&Definition>, keys: &Properties) -> Option<KeyEdit> {
    let stored = keys.get(CONNECTIONS).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let (mut edited, outputs) = (stored.to_vec(), class.map(Definition::outputs).unwrap_or_default());
    let memory = ui.scope_id().with("open output");
    let mut open: Option<usize> = ui.data(|data| data.get_temp(memory)).flatten();
    heading(ui, "Outputs");
    for (index, connection) in stored.iter().map(Connection::read).enumerate() {
        let ([target, input, _, delay, _], is_open) = (&connection.fields, open == Some(index));
        let text = format!("{} → {target}: {input}", connection.output);
        let note =
            if delay.parse().is_ok_and(|seconds: f64| seconds > 0.0) { format!("{delay} s") } else { String::new() };
        let (is_removed, is_clicked) = widgets::line(ui, |ui| {
            let remove = widgets::small_button(ui, Icon::X, &format!("Remove output {}", index + 1), false);
            (
                remove.clicked(),
                Row { selected: is_open, note: &note, wraps: true, ..Row::new(Icon::Zap, &text) }.show(ui).clicked(),
            )
        });
        if is_removed {
            edited.remove(index);
            open = None;
        } else if is_clicked {
            open = (!is_open).then_some(index);
        } else if is_open
            && let Some(changed) = ui.push_id(index, |ui| form(ctx.document(), ui, class, &connection)).inner
        {
            edited[index] = changed.to_value();
        }
    }
    if widgets::button(ui, Icon::Plus, "Add an output").clicked() {
        let output = outputs.first().map_or("", |output| &output.name).into();
        let has_escapes = stored.iter().any(|pair| Connection::read(pair).has_escapes);
        open = Some(edited.len());
        edited.push(Connection { output, fields: ["", "", "", "0", "-1"].map(Into::into), has_escapes }.to_value());
    }
    ui.data_mut(|data| data.insert_temp(memory, open));
    let change = if edited.is_empty() { KeyChange::Remove } else { KeyChange::Set(edited.clone().into()) };
    (edited != stored).then(|| (CONNECTIONS.into(), change))
}

/// Those of the entities that a target means: by a name, which may end in `*`, or by a class.
fn inputs_of<'a>(document: &'a Document, sender: Option<&'a Definition>, target: &str) -> Vec<&'a Key> {
    let (indexes, definitions) = (document.indexes(), &document.indexes().game.definitions.classes);
    let named = indexes.links.names.matching(target).into_iter().filter_map(|id| indexes.entity(id));
    let classes = BTreeSet::from_iter(named.map(|entity| entity.class.as_str()).chain([target]));
    let classes = classes.into_iter().filter_map(|class| definitions.class(class));
    let (all, mut seen) = (classes.chain(sender.filter(|_| target == "!self")), BTreeSet::new());
    all.flat_map(Definition::inputs).filter(|input| seen.insert(&input.name)).collect()
}

fn form(document: &Document, ui: &mut Ui, class: Option<&Definition>, before: &Connection) -> Option<Connection> {
    let mut connection = before.clone();
    let Connection { output, fields: [target, input, value, delay, times], has_escapes } = &mut connection;
    let (outputs, inputs) = (class.map(Definition::outputs).unwrap_or_default(), inputs_of(document, class, target));
    let names = |signals: &[&Key]| Vec::from_iter(signals.iter().map(|signal| signal.name.clone()));
    let help_of = |signals: &[&Key], name: &str| {
        signals.iter().find(|signal| signal.name.eq_ignore_ascii_case(name)).map(|signal| signal.help.clone())
    };
    let (output_help, input_help) = (help_of(&outputs, output), help_of(&inputs, input));
    let targets = [entity_names(document), SPECIAL_TARGETS.map(Into::into).into()].concat();
    let frame = egui::Frame::new().fill(theme::RAISED.gamma_multiply(0.5)).corner_radius(4).inner_margin(6);
    frame.show(ui, |ui| {
        let mut text = |[label, name, help]: [&str; 3], text: &mut String, suggestions: &[String]| {
            if let Some(typed) = row(ui, label, help, |ui| fields::text(ui, name, Some(text), "", suggestions)) {
                // Only the value can hold the commas that part the fields.
                *text = if *has_escapes || label == "Value" { typed } else { typed.replace(',', "") };
            }
        };
        text(["When", "Output", output_help.as_deref().unwrap_or_default()], output, &names(&outputs));
        text(["To", "Target", "A name, which may end in *, or a class."], target, &targets);
        text(["Send", "Input", input_help.as_deref().unwrap_or_default()], input, &names(&inputs));
        text(["Value", "Output value", "Empty passes on the output's own."], value, &[]);
        let field = Number { name: "Delay", unit: "s", speed: 0.02, range: 0.0..=1e6 };
        if let Some(seconds) =
            row(ui, "Delay", "", |ui| field.show(ui, ui.available_width(), Some(delay.parse().unwrap_or(0.0))))
        {
            *delay = seconds.to_string();
        }
        if let Some(is_once) = row(ui, "Only once", "", |ui| fields::flag(ui, "Only once", Some(times == "1"))) {
            *times = if is_once { "1" } else { "-1" }.into();
        }
        let lacks_input = input_help.is_none() && !inputs.is_empty() && !input.is_empty();
        let note = if lacks_input { Some("The target has no input of this name.".into()) } else { input_help };
        let color = if lacks_input { theme::WARNING } else { theme::FAINT };
        note.map(|note| ui.label(RichText::new(note).small().color(color)));
    });
    Some(connection).filter(|connection| connection != before)
}
