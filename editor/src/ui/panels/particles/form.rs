//! The script as a form. Each change replaces one value in the text, or adds or removes one line.

use egui::{Sense, Stroke, Ui, vec2};
use lucide_icons::Icon;
use tracing::error;
use transom_codecs::aurora::keys::{self, Key, Origin, Scope, Takes};
use transom_codecs::aurora::{self, Edit, Layout, Part, Range, Setting};
use transom_core::{AssetKind, Dialect};

use super::{Studied, change_script};
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number};
use crate::ui::panels::links::{Pick, picker};
use crate::ui::{theme, widgets};

pub(super) const PLAIN_SPRITE: &str = "starter/sprites/glow.png";
const CHANNELS: [&str; 3] = ["red", "green", "blue"];

/// The label of an undo step, and the text after it.
type Change = Option<(String, String)>;

struct Form<'a> {
    ctx: &'a EditorContext,
    studied: &'a Studied,
    change: Change,
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, studied: &Studied) {
    let mut form = Form { ctx, studied, change: None };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.set_width(ui.available_width() - 10.0);
        form.part(ui, Part::Script);
        for (index, block) in studied.layout.blocks.iter().enumerate() {
            let title =
                egui::RichText::new(if block.name.is_empty() { "(no name)" } else { &block.name }).color(theme::ACCENT);
            egui::CollapsingHeader::new(title).id_salt(index).default_open(index < 8).show_unindented(ui, |ui| {
                form.part(ui, Part::Type(index));
                for part in (0..block.sprays).map(|spray| Part::Spray(index, spray)) {
                    if studied.layout.settings.iter().any(|setting| setting.part == part) {
                        widgets::heading(ui, "Spray");
                        form.part(ui, part);
                    }
                }
            });
        }
        if widgets::button(ui, Icon::Plus, "Add a type")
            .on_hover_text("Then name it in a spray or an overlay.")
            .clicked()
        {
            let is_free =
                |name: &String| studied.layout.blocks.iter().all(|block| !block.name.eq_ignore_ascii_case(name));
            let name = (1..).map(|number| format!("type{number}")).find(is_free).unwrap_or_default();
            let settings = [("sprite", PLAIN_SPRITE), ("lifetime", "1"), ("startsize", "6"), ("endalpha", "0")];
            form.make("Add a type", &Layout::add_block(&studied.text, &name, &settings));
        }
    });
    if let Some((label, text)) = form.change.filter(|(_, text)| *text != studied.text) {
        change_script(ctx, studied, &label, text);
    }
}

impl Form<'_> {
    fn make(&mut self, label: &str, edit: &Edit) {
        self.change = Some((label.into(), edit.applied_to(&self.studied.text)));
    }

    fn part(&mut self, ui: &mut Ui, part: Part) {
        let layout = &self.studied.layout;
        ui.push_id(part, |ui| {
            for key in keys::at_level(part != Part::Script) {
                let all = layout.settings.iter().filter(|setting| setting.part == part && setting.key == key.name);
                let counting =
                    all.filter(|setting| key.name == "addemitter" || layout.find(part, key.name) == Some(setting));
                for (index, setting) in counting.enumerate() {
                    ui.push_id(index, |ui| self.setting(ui, &key, setting));
                }
                if matches!(part, Part::Type(_))
                    && let Some(end) = key.name.strip_suffix("blue")
                {
                    self.color(ui, part, end);
                }
            }
            self.adder(ui, part);
        });
    }

    /// Tells apart the fields of one key in several blocks.
    fn name_of(&self, part: Part, key: &str) -> String {
        part.block().map_or(key.into(), |block| format!("{key} of {}", self.studied.layout.blocks[block].name))
    }

    fn type_names(&self) -> Vec<String> {
        self.studied.layout.blocks.iter().filter(|block| block.kind.is_some()).map(|block| block.name.clone()).collect()
    }

    fn setting(&mut self, ui: &mut Ui, key: &Key, setting: &Setting) {
        let (text, name) = (&self.studied.text, self.name_of(setting.part, key.name));
        let value = &text[setting.value.clone()];
        let pairs = |words: Vec<String>| Vec::from_iter(words.into_iter().map(|word| (word.clone(), word)));
        let edited = fields::row(ui, key.name, key.help, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let field = |ui: &mut Ui| match key.takes {
                Takes::Number(..) if value.eq_ignore_ascii_case("auto") => {
                    ui.button("auto").on_hover_text("Click for a number.").clicked().then(|| key.usual.into())
                }
                Takes::Range(..) | Takes::Number(..) => numbers(ui, &name, key, value, self.studied.subject.dialect),
                Takes::Choice(words) => {
                    fields::choice(ui, &name, Some(value), &pairs(words.iter().map(|word| (*word).into()).collect()))
                }
                Takes::TypeName => fields::choice(ui, &name, Some(value), &pairs(self.type_names())),
                Takes::Sprite => fields::asset(self.ctx, ui, &name, AssetKind::Sprite, Some(&value.into()))
                    .map(|path| path.to_string()),
                Takes::Name => fields::entered_text(ui, &name, value, "")
                    .filter(|entered| !entered.is_empty() && !entered.contains('"')),
            };
            let edited =
                ui.allocate_ui(vec2(ui.available_width() - theme::ROW_HEIGHT - 2.0, theme::ROW_HEIGHT), field).inner;
            let is_needed = matches!(key.name, "name" | "maintype");
            if !is_needed && widgets::small_button(ui, Icon::X, &format!("Remove {name}"), false).clicked() {
                // The keys of an added spray would otherwise pass to the one before it.
                let gone = self
                    .studied
                    .layout
                    .settings
                    .iter()
                    .filter(|other| *other == setting || key.name == "addspray" && other.part == setting.part);
                let rest = gone
                    .rev()
                    .fold(text.clone(), |text, other| Edit::removing(other.whole.clone(), &text).applied_to(&text));
                self.change = Some((format!("Remove {}", key.name), rest));
            }
            edited
        });
        let is_anothers = |name: &str| {
            let mut others =
                self.studied.layout.blocks.iter().enumerate().filter(|(at, _)| Some(*at) != setting.part.block());
            key.takes == Takes::Name && others.any(|(_, block)| block.name.eq_ignore_ascii_case(name))
        };
        if let Some(taken) = edited.as_ref().filter(|name| is_anothers(name)) {
            error!("Another type is named {taken}");
        } else if let Some(edited) = edited {
            // A type's new name goes to all that named it.
            let follows = |other: &&Setting| {
                key.takes == Takes::Name
                    && text[other.value.clone()].eq_ignore_ascii_case(value)
                    && keys::find(other.key, other.part != Part::Script).is_some_and(|key| key.takes == Takes::TypeName)
            };
            let edits = self
                .studied
                .layout
                .settings
                .iter()
                .filter(follows)
                .chain([setting])
                .map(|setting| setting.changed(text, &edited));
            let fix = aurora::Fix { label: format!("Change {}", key.name), edits: edits.collect() };
            self.change = Some((fix.label.clone(), fix.applied_to(text)));
        }
    }

    fn color(&mut self, ui: &mut Ui, part: Part, end: &str) {
        let Studied { layout, text, subject, .. } = self.studied;
        if layout.find(part, "sprite").is_none() {
            return;
        }
        let given = CHANNELS.map(|channel| {
            layout
                .find(part, &format!("{end}{channel}"))
                .map(|setting| aurora::range(&text[setting.value.clone()], subject.dialect).0)
        });
        let before = given.map(|range| (range.map_or(1.0, |range| range.at(0.5)) * 255.0).round() as u8);
        let (mut after, label) = (before, format!("{end} colour"));
        fields::row(ui, &label, "Sets red, green and blue together.", |ui| {
            ui.spacing_mut().interact_size.x = ui.available_width() - theme::ROW_HEIGHT - 2.0;
            ui.color_edit_button_srgb(&mut after).accessible_name(self.name_of(part, &label))
        });
        let changed = (0..3).filter(|channel| after[*channel] != before[*channel]);
        let text = changed.fold(None, |edited: Option<String>, channel| {
            let (text, value) =
                (edited.unwrap_or_else(|| text.clone()), (f32::from(after[channel]) / 2.55).round() / 100.0);
            let edit = aurora::study(&text, subject.dialect).layout.set(
                &text,
                part,
                &format!("{end}{}", CHANNELS[channel]),
                &value.to_string(),
            );
            Some(edit.applied_to(&text))
        });
        self.change = text.map(|text| (format!("Change {label}"), text)).or(self.change.take());
    }

    fn adder(&mut self, ui: &mut Ui, part: Part) {
        let Studied { layout, text, subject, .. } = self.studied;
        let place = |key: &Key| match (key.scope, part) {
            (Scope::Script, Part::Script) | (Scope::Type, Part::Type(_)) => Some(part),
            (Scope::Spray, Part::Type(block)) if key.name == "spraytype" => Some(Part::Spray(block, 0)),
            (Scope::Spray, Part::Spray(block, _)) if key.name == "addspray" => {
                Some(Part::Spray(block, layout.blocks[block].sprays - 1))
            }
            (Scope::Spray, Part::Spray(_, spray)) if key.name != "spraytype" || spray == 0 => Some(part),
            _ => None,
        };
        let offer = |key: Key| {
            let is_known = match key.origin {
                Origin::Classic => true,
                Origin::Xash => subject.dialect == Dialect::Xash,
                Origin::Extension => !subject.is_classic,
            };
            let part = place(&key)
                .filter(|part| is_known && (key.name.starts_with("add") || layout.find(*part, key.name).is_none()))?;
            Some(Pick {
                note: key.help.into(),
                ..Pick::new(
                    (part, key),
                    if key.origin == Origin::Extension { Icon::Sparkle } else { Icon::Dot },
                    key.name,
                )
            })
        };
        let name = self.name_of(part, if matches!(part, Part::Spray(..)) { "Add a spray key" } else { "Add a key" });
        let chosen = fields::row(ui, "", "", |ui| {
            ui.set_max_width(110.0);
            picker(ui, &name, Pick::new((), Icon::Plus, "Add a key"), || keys::all().filter_map(offer).collect())
        });
        if let Some((part, key)) = chosen {
            let last = self.type_names().pop().unwrap_or_default();
            let value = match key.takes {
                Takes::TypeName => &last,
                Takes::Sprite => PLAIN_SPRITE,
                _ => key.usual,
            };
            self.make(&format!("Add {}", key.name), &layout.add(text, part, key.name, value));
        }
    }
}

/// A slider with a knob for each end, and the numbers. An end that is left alone keeps its spelling.
fn numbers(ui: &mut Ui, name: &str, key: &Key, value: &str, dialect: Dialect) -> Option<String> {
    let (Takes::Range(least, most) | Takes::Number(least, most)) = key.takes else { return None };
    let (Range(first, second), mut ends) =
        (aurora::range(value, dialect).0, Vec::from_iter(value.splitn(2, "..").map(str::to_owned)));
    let (values, before, can_range) =
        (&[first, second][..ends.len()], ends.clone(), matches!(key.takes, Takes::Range(..)));
    let step = if can_range { 10f32.powf(((most - least) / 100.0).log10().floor()) } else { 1.0 };
    let room = ui.available_width() - 2.0 * 50.0 - theme::ROW_HEIGHT - 2.0;
    if let Some((end, to)) = (room > 30.0).then(|| slider(ui, name, room, values, least..=most)).flatten() {
        ends[end] = transom_document::tools::short(((to / step).round() * step).into());
    }
    for (end, value) in values.iter().enumerate() {
        let (name, width) =
            (if end == 0 { name.into() } else { format!("Other end of {name}") }, 100.0 / values.len() as f32 - 2.0);
        let field = Number { name: &name, unit: "", speed: step.into(), range: -1e9..=1e9 };
        ends[end] = field
            .show(ui, width, value.to_string().parse().ok())
            .map_or(ends[end].clone(), transom_document::tools::short);
    }
    if can_range
        && widgets::small_button(ui, Icon::MoveHorizontal, &format!("Make {name} a range"), values.len() == 2).clicked()
    {
        ends.resize(3 - ends.len(), ends[0].clone());
    }
    // Three dots in a row would be read otherwise.
    (ends != before).then(|| Vec::from_iter(ends.iter().map(|end| end.trim_end_matches('.'))).join(".."))
}

/// Gives the knob that is dragged, and where to.
fn slider(
    ui: &mut Ui,
    name: &str,
    width: f32,
    values: &[f32],
    range: std::ops::RangeInclusive<f32>,
) -> Option<(usize, f32)> {
    let (rect, response) = ui.allocate_exact_size(vec2(width, theme::ROW_HEIGHT), Sense::click_and_drag());
    let (response, track) = (widgets::named(response, &format!("Slider for {name}")), rect.shrink(6.0));
    let knobs = Vec::from_iter(values.iter().map(|value| egui::remap_clamp(*value, range.clone(), track.x_range())));
    ui.painter().hline(track.x_range(), rect.center().y, Stroke::new(3.0, theme::RAISED));
    let (from, to) = (knobs[0], knobs[knobs.len() - 1]);
    ui.painter().hline(
        from.min(to)..=from.max(to),
        rect.center().y,
        Stroke::new(3.0, theme::ACCENT.gamma_multiply(0.6)),
    );
    let color = if response.hovered() || response.dragged() { theme::ACCENT } else { theme::FAINT };
    ui.painter().extend(knobs.iter().map(|x| egui::Shape::circle_filled(egui::pos2(*x, rect.center().y), 5.0, color)));
    let pointer = response.interact_pointer_pos()?.x;
    let nearest =
        usize::from(knobs.len() == 2 && ((pointer - to).abs() < (pointer - from).abs() || from == to && pointer > to));
    let is_new = ui.input(|input| input.pointer.any_pressed());
    let held =
        ui.data(|data| data.get_temp(response.id)).filter(|knob| !is_new && *knob < knobs.len()).unwrap_or(nearest);
    ui.data_mut(|data| data.insert_temp(response.id, held));
    Some((held, egui::remap_clamp(pointer, track.x_range(), range)))
}
