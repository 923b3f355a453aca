//! The workbench for particle scripts: a preview, statistics, and the script as text and as a form.

mod code;
mod form;
mod stage;
mod statistics;

use std::sync::Arc;

use egui::{Color32, Ui};
use lucide_icons::Icon;
use transom_codecs::aurora::{self, Advice, CLASSIC, Effect, Layout, Part};
use transom_core::{AssetKind, AssetPath, Dialect, Id, ReadError};
use transom_document::{Document, ops, query};

use super::{Panel, drafts, fields};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::theme;
use crate::ui::widgets::{self, Row};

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
    fn choose(&mut self, path: &AssetPath) {
        let (dialect, is_classic) =
            self.subject.as_ref().map_or((Dialect::Spirit, false), |subject| (subject.dialect, subject.is_classic));
        self.stage.is_paused &= self.subject.as_ref().is_some_and(|subject| subject.path == *path);
        self.subject = Some(Subject { path: path.clone(), dialect, is_classic });
    }

    fn go_to_line(&mut self, line: u32) {
        self.shows_text = true;
        self.code.go_to_line(line);
    }
}

/// None for an object that plays no script.
fn script_of(document: &Document, id: Id) -> Option<Subject> {
    let (entity, class) = document.indexes().entity(id).zip(document.indexes().class_of(id))?;
    let is_classic = entity.properties.get(CLASSIC).is_some_and(|value| *value == true);
    class.references(&entity.properties).find_map(|(_, asset)| match asset.kind {
        AssetKind::Effect(dialect) => Some(Subject { path: asset.path, dialect, is_classic }),
        _ => None,
    })
}

fn change_script(ctx: &EditorContext, studied: &Studied, label: &str, text: String) {
    let (path, shown) = (studied.subject.path.clone(), studied.text.clone());
    ctx.edit_field(label, move |tx| ops::change_script(tx, &path, &shown, text));
}

fn study(ctx: &EditorContext, subject: Subject, text: String, before: Option<&Studied>) -> Studied {
    let aurora::Study { script, layout, mut advice } = aurora::study(&text, subject.dialect);
    let error = script.as_ref().map_or_else(|error| Some(error.clone()), |script| script.damage.clone());
    if subject.is_classic {
        let extensions = script.iter().flat_map(|script| &script.extensions);
        advice.extend(extensions.map(|extension| Advice::new(line_of(extension), &extension.cause)));
    }
    let assets = ctx.document().assets();
    for setting in
        layout.settings.iter().filter(|setting| error.is_none() && setting.key == "sprite" && !setting.value.is_empty())
    {
        let path = AssetPath::new(&text[setting.value.clone()]);
        if assets.sprite_for(&subject.path, &path).is_none() {
            let missing = Advice::new(setting.line, format!("the sprite {path} is in none of the asset roots"));
            advice.push(missing.fixed("Use a glow", [setting.changed(&text, form::PLAIN_SPRITE)]));
        }
    }
    advice.sort_by_key(|advice| advice.line);
    let link = |script| {
        Effect::link(script, |path| {
            assets.sprite_for(&subject.path, path).unwrap_or_else(transom_codecs::sprite::Sprite::placeholder)
        })
    };
    let before = before.filter(|old| old.subject.path == subject.path).and_then(|old| old.effect.clone());
    // The level has followed every save, and this panel only those made while it showed.
    let asset = transom_core::AssetRef::new(AssetKind::Effect(subject.dialect), &subject.path);
    let follows_level =
        ctx.document().indexes().usage.used_assets().contains_key(&asset) && assets.report(&asset).failure.is_some();
    let before = before.map(|own| if follows_level { assets.effect(&subject.path, subject.dialect) } else { own });
    let effect =
        script.ok().filter(|script| script.damage.is_none() || before.is_none()).map(link).map(Arc::new).or(before);
    Studied { subject, text, layout, error, advice, effect }
}

fn line_of(error: &ReadError) -> u32 {
    error.line().unwrap_or(1)
}

fn refresh(
    panel: &mut ParticlesPanel,
    ctx: &EditorContext,
    subject: Subject,
) -> Result<Arc<Studied>, transom_core::FileError> {
    let revision = ctx.document().revision();
    if let Some(known) =
        panel.studied.clone().filter(|known| known.subject == subject && panel.revision == Some(revision))
    {
        return Ok(known);
    }
    let text = query::script_text(ctx.document(), &subject.path)?;
    let studied = Arc::new(study(ctx, subject, text, panel.studied.as_deref()));
    (panel.revision, panel.studied) = (Some(revision), Some(studied.clone()));
    Ok(studied)
}

impl Panel for ParticlesPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let Some(subject) = self.subject.clone() else {
            widgets::empty_state(ui, Icon::Sparkles, "Select an emitter in the level, or an effect in Assets.");
            ui.vertical_centered(|ui| text_button(ctx, ui, CommandId::NEW_PARTICLE_SCRIPT, "New script"));
            return;
        };
        let studied = refresh(self, ctx, subject.clone());
        ui.horizontal(|ui| header(self, ctx, ui, subject));
        let studied = match studied {
            Ok(studied) => studied,
            Err(error) => return widgets::empty_state(ui, Icon::CircleX, &error.to_string()),
        };
        drafts::conflict(ctx, ui, &studied.subject.path);
        let whole = ui.available_rect_before_wrap();
        let (left, right) = whole.split_left_right_at_x(whole.right() - (whole.width() * 0.52).clamp(200.0, 520.0));
        let (picture, numbers) = left.split_top_bottom_at_y(left.bottom() - (left.height() * 0.36).min(190.0));
        let room = self.advice_height.min(right.height() * 0.45);
        let (script, notes) = right.with_min_x(right.left() + 10.0).split_top_bottom_at_y(right.bottom() - room);
        let mut within = |rect, name: &str, add: &mut dyn FnMut(&mut Ui)| {
            let mut own = ui.new_child(egui::UiBuilder::new().max_rect(rect).id_salt(name));
            own.shrink_clip_rect(rect.expand(1.0));
            add(&mut own);
        };
        within(picture, "stage", &mut |ui| stage::show(&mut self.stage, ctx, ui, &studied));
        within(numbers, "statistics", &mut |ui| statistics::show(self, ctx, ui, &studied));
        within(notes, "advice", &mut |ui| advice(self, ctx, ui, &studied));
        let shows_text = self.shows_text;
        within(script, studied.subject.path.as_str(), &mut |ui| {
            if shows_text { code::show(&mut self.code, ctx, ui, &studied) } else { form::show(ctx, ui, &studied) }
        });
    }

    fn receive(&mut self, ctx: &EditorContext, message: &PanelMessage) {
        match message {
            PanelMessage::ChooseScript(path) => self.choose(path),
            PanelMessage::GoToScriptLine(line) => self.go_to_line(*line),
            PanelMessage::Inspect(id) => self.subject = script_of(ctx.document(), *id).or(self.subject.take()),
            _ => {}
        }
    }
}

fn header(panel: &mut ParticlesPanel, ctx: &EditorContext, ui: &mut Ui, mut subject: Subject) {
    let field =
        |ui: &mut Ui| fields::asset(ctx, ui, "Edited script", AssetKind::Effect(subject.dialect), Some(&subject.path));
    subject.path = ui.allocate_ui(egui::vec2(190.0, theme::ROW_HEIGHT), field).inner.unwrap_or(subject.path);
    for (dialect, name) in [(Dialect::Spirit, "Spirit"), (Dialect::Xash, "Xash")] {
        ui.selectable_value(&mut subject.dialect, dialect, name)
            .on_hover_text("The dialect of this preview. Each emitter has its own.");
    }
    ui.checkbox(&mut subject.is_classic, "Classic").on_hover_text("Warns of extensions, which the games do not know.");
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.selectable_value(&mut panel.shows_text, true, "Text");
        ui.selectable_value(&mut panel.shows_text, false, "Form");
        drafts::buttons(ctx, ui, &subject.path, "The emitters in the level then follow.");
    });
    panel.subject = Some(subject);
}

fn advice(panel: &mut ParticlesPanel, ctx: &EditorContext, ui: &mut Ui, studied: &Studied) {
    let error = studied.error.as_ref().map(|error| Advice::new(line_of(error), &error.cause));
    let errors = error.iter().map(|error| (error, Icon::CircleX, theme::ERROR));
    let all = errors.chain(studied.advice.iter().map(|warning| (warning, Icon::TriangleAlert, theme::WARNING)));
    let list = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, (advice, symbol, tint)) in all.enumerate() {
            ui.push_id(index, |ui| {
                widgets::line(ui, |ui| advice_line(panel, ctx, ui, studied, advice, (symbol, tint)))
            });
        }
    });
    if std::mem::replace(&mut panel.advice_height, list.content_size.y) != list.content_size.y {
        ui.request_repaint();
    }
}

fn advice_line(
    panel: &mut ParticlesPanel,
    ctx: &EditorContext,
    ui: &mut Ui,
    studied: &Studied,
    advice: &Advice,
    (symbol, tint): (Icon, Color32),
) {
    let Advice { line, message, fix } = advice;
    if let Some(fix) = fix.as_ref().filter(|fix| ui.button(&fix.label).clicked()) {
        change_script(ctx, studied, &fix.label, fix.applied_to(&studied.text));
    }
    if (Row { tint, wraps: true, ..Row::new(symbol, &format!("Line {line}: {message}")) }).show(ui).clicked() {
        panel.go_to_line(*line);
    }
}

impl Studied {
    fn with(&self, part: Part, key: &str, value: &str) -> String {
        self.layout.set(&self.text, part, key, value).applied_to(&self.text)
    }
}
