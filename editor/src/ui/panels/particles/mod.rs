//! The workbench for particle scripts: a preview, statistics, and the script as text and as a form.

mod code;
mod form;
mod stage;
mod statistics;

use std::sync::Arc;

use egui::{Color32, RichText, Ui};
use lucide_icons::Icon;
use transom_formats::aurora::{self, Advice, CLASSIC, Dialect, Effect, Layout, Part};
use transom_formats::{AssetKind, AssetPath, Id, ReadError};

use super::{Panel, fields};
use crate::ui::widgets::{self, Row};
use crate::ui::{App, chrome, theme};

#[derive(Clone, PartialEq)]
struct Subject {
    path: AssetPath,
    dialect: Dialect,
    is_classic: bool,
}

/// What a text has been found to be.
struct Studied {
    subject: Subject,
    text: String,
    layout: Layout,
    error: Option<ReadError>,
    advice: Vec<Advice>,
    /// The last that would run.
    effect: Option<Arc<Effect>>,
}

#[derive(Default)]
pub(super) struct ParticlesPanel {
    subject: Option<Subject>,
    studied: Option<Arc<Studied>>,
    /// The document's revision when the text was last read.
    revision: Option<u64>,
    shows_text: bool,
    stage: stage::Stage,
    code: code::Code,
    need: statistics::Measure,
    /// What the warnings took when they were last shown.
    advice_height: f32,
}

impl ParticlesPanel {
    pub fn choose(&mut self, path: &AssetPath) {
        let (dialect, is_classic) =
            self.subject.as_ref().map_or((Dialect::Spirit, false), |it| (it.dialect, it.is_classic));
        self.stage.is_paused &= self.subject.as_ref().is_some_and(|it| it.path == *path);
        self.subject = Some(Subject { path: path.clone(), dialect, is_classic });
    }

    pub fn go_to_line(&mut self, line: u32) {
        self.shows_text = true;
        self.code.go_to_line(line);
    }
}

impl App {
    /// Does nothing for an object that plays no script.
    pub(super) fn choose_script_of(&mut self, id: Id) {
        let Some((entity, class)) = self.document().entity(id).zip(self.document().class_of(id)) else { return };
        let is_classic = entity.properties.get(CLASSIC).is_some_and(|it| *it == true);
        let subject = class.references(&entity.properties).find_map(|(_, asset)| match asset.kind {
            AssetKind::Effect(dialect) => Some(Subject { path: asset.path, dialect, is_classic }),
            _ => None,
        });
        self.level.panels.particles.subject = subject.or(self.level.panels.particles.subject.take());
    }

    pub(in crate::ui) fn edit_script(&mut self, path: &AssetPath) {
        self.level.panels.particles.choose(path);
        self.reveal(Panel::Particles);
    }

    fn change_script(&mut self, studied: &Studied, label: &str, text: String) {
        let (path, shown) = (studied.subject.path.clone(), studied.text.clone());
        self.edit_field(label, move |document| document.change_script(&path, &shown, text));
    }
}

fn study(app: &App, subject: Subject, text: String, before: Option<&Studied>) -> Studied {
    let aurora::Study { script, layout, mut advice } = aurora::study(&text, subject.dialect);
    let error = script.as_ref().map_or_else(|error| Some(error.clone()), |script| script.damage.clone());
    let extensions = script.iter().flat_map(|it| &it.extensions).filter(|_| subject.is_classic);
    advice.extend(extensions.map(|it| Advice::new(line_of(it), &it.cause)));
    let assets = app.document().assets();
    for setting in layout.settings.iter().filter(|it| error.is_none() && it.key == "sprite" && !it.value.is_empty()) {
        let path = AssetPath::new(&text[setting.value.clone()]);
        if assets.sprite_for(&subject.path, &path).is_none() {
            let missing = Advice::new(setting.line, format!("the sprite {path} is in none of the asset roots"));
            advice.push(missing.fixed("Use a glow", [setting.changed(&text, form::PLAIN_SPRITE)]));
        }
    }
    advice.sort_by_key(|it| it.line);
    let link = |script| {
        Effect::link(script, |path| {
            assets.sprite_for(&subject.path, path).unwrap_or_else(transom_formats::sprite::Sprite::placeholder)
        })
    };
    let before = before.filter(|it| it.subject.path == subject.path).and_then(|it| it.effect.clone());
    // The level has followed every save, and this panel only those made while it showed.
    let asset = transom_formats::AssetRef::new(AssetKind::Effect(subject.dialect), &subject.path);
    let follows_level = app.document().used_assets().contains_key(&asset) && assets.report(&asset).failure.is_some();
    let before = before.map(|own| if follows_level { assets.effect(&subject.path, subject.dialect) } else { own });
    let effect = script.ok().filter(|it| it.damage.is_none() || before.is_none()).map(link).map(Arc::new).or(before);
    Studied { subject, text, layout, error, advice, effect }
}

fn line_of(error: &ReadError) -> u32 {
    error.line().unwrap_or(1)
}

fn refresh(app: &mut App, subject: Subject) -> Result<Arc<Studied>, transom_formats::FileError> {
    let (revision, panel) = (app.document().revision(), &app.level.panels.particles);
    if let Some(known) = panel.studied.clone().filter(|it| it.subject == subject && panel.revision == Some(revision)) {
        return Ok(known);
    }
    let text = app.document().script_text(&subject.path)?;
    let studied = Arc::new(study(app, subject, text, panel.studied.as_deref()));
    (app.level.panels.particles.revision, app.level.panels.particles.studied) = (Some(revision), Some(studied.clone()));
    Ok(studied)
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let Some(subject) = app.level.panels.particles.subject.clone() else {
        widgets::empty_state(ui, Icon::Sparkles, "Select an emitter in the level, or an effect in Assets.");
        ui.vertical_centered(|ui| chrome::text_button(app, ui, "New particle script", "New script"));
        return;
    };
    let studied = refresh(app, subject.clone());
    ui.horizontal(|ui| header(app, ui, subject));
    let studied = match studied {
        Ok(studied) => studied,
        Err(error) => return widgets::empty_state(ui, Icon::CircleX, &error.to_string()),
    };
    conflict(app, ui, &studied.subject.path);
    let whole = ui.available_rect_before_wrap();
    let (left, right) = whole.split_left_right_at_x(whole.right() - (whole.width() * 0.52).clamp(200.0, 520.0));
    let (picture, numbers) = left.split_top_bottom_at_y(left.bottom() - (left.height() * 0.36).min(190.0));
    let room = app.level.panels.particles.advice_height.min(right.height() * 0.45);
    let (script, notes) = right.with_min_x(right.left() + 10.0).split_top_bottom_at_y(right.bottom() - room);
    let mut within = |rect, name: &str, add: &mut dyn FnMut(&mut Ui)| {
        let mut own = ui.new_child(egui::UiBuilder::new().max_rect(rect).id_salt(name));
        own.shrink_clip_rect(rect.expand(1.0));
        add(&mut own);
    };
    within(picture, "stage", &mut |ui| stage::show(app, ui, &studied));
    within(numbers, "statistics", &mut |ui| statistics::show(app, ui, &studied));
    within(notes, "advice", &mut |ui| advice(app, ui, &studied));
    let shows_text = app.level.panels.particles.shows_text;
    within(script, studied.subject.path.as_str(), &mut |ui| {
        if shows_text { code::show(app, ui, &studied) } else { form::show(app, ui, &studied) }
    });
}

fn header(app: &mut App, ui: &mut Ui, mut subject: Subject) {
    let field =
        |ui: &mut Ui| fields::asset(app, ui, "Edited script", AssetKind::Effect(subject.dialect), Some(&subject.path));
    subject.path = ui.allocate_ui(egui::vec2(190.0, theme::ROW_HEIGHT), field).inner.unwrap_or(subject.path);
    for (dialect, name) in [(Dialect::Spirit, "Spirit"), (Dialect::Xash, "Xash")] {
        ui.selectable_value(&mut subject.dialect, dialect, name)
            .on_hover_text("The dialect of this preview. Each emitter has its own.");
    }
    ui.checkbox(&mut subject.is_classic, "Classic").on_hover_text("Warns of extensions, which the games do not know.");
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.selectable_value(&mut app.level.panels.particles.shows_text, true, "Text");
        ui.selectable_value(&mut app.level.panels.particles.shows_text, false, "Form");
        if app.document().drafts().contains_key(&subject.path) && !app.document().has_conflict(&subject.path) {
            if widgets::primary_button(ui, "Save script")
                .on_hover_text("The emitters in the level then follow.")
                .clicked()
            {
                save_script(app, subject.path.clone());
            }
            if ui.button("Revert").on_hover_text("Drops what you have typed.").clicked() {
                app.document_mut().drop_draft(&subject.path);
            }
        }
    });
    app.level.panels.particles.subject = Some(subject);
}

fn save_script(app: &mut App, path: AssetPath) {
    app.errand("Save the script", move |app| app.document_mut().save_draft(&path));
}

fn conflict(app: &mut App, ui: &mut Ui, path: &AssetPath) {
    if !app.document().has_conflict(path) {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(
            RichText::new(format!("{} was changed outside Transom, and you have unsaved edits.", path.file_name()))
                .color(theme::WARNING),
        );
        if ui.button("Save mine over it").on_hover_text("Undo brings the other back.").clicked() {
            save_script(app, path.clone());
        }
        if ui.button("Drop mine and load it").clicked() {
            app.document_mut().drop_draft(path);
        }
    });
}

fn advice(app: &mut App, ui: &mut Ui, studied: &Studied) {
    let error = studied.error.as_ref().map(|it| Advice::new(line_of(it), &it.cause));
    let errors = error.iter().map(|it| (it, Icon::CircleX, theme::ERROR));
    let all = errors.chain(studied.advice.iter().map(|it| (it, Icon::TriangleAlert, theme::WARNING)));
    let list = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, (advice, symbol, tint)) in all.enumerate() {
            ui.push_id(index, |ui| widgets::line(ui, |ui| advice_line(app, ui, studied, advice, (symbol, tint))));
        }
    });
    if std::mem::replace(&mut app.level.panels.particles.advice_height, list.content_size.y) != list.content_size.y {
        ui.request_repaint();
    }
}

fn advice_line(app: &mut App, ui: &mut Ui, studied: &Studied, advice: &Advice, (symbol, tint): (Icon, Color32)) {
    let Advice { line, message, fix } = advice;
    if let Some(fix) = fix.as_ref().filter(|fix| ui.button(&fix.label).clicked()) {
        app.change_script(studied, &fix.label, fix.applied_to(&studied.text));
    }
    if (Row { tint, wraps: true, ..Row::new(symbol, &format!("Line {line}: {message}")) }).show(ui).clicked() {
        app.level.panels.particles.go_to_line(*line);
    }
}

impl Studied {
    fn with(&self, part: Part, key: &str, value: &str) -> String {
        self.layout.set(&self.text, part, key, value).applied_to(&self.text)
    }
}
