//! Shows modal questions one at a time, and has the parts that they are made of.

mod form;

use egui::{Align, Id, Layout, Margin, Modal, Ui};
use tracing::error;
use transom_document::EditError;

pub use self::form::{Form, answer, prompt};
use crate::ui::context::{Dialog, DialogState, EditorContext, Failure};
use crate::ui::widgets::{self, primary_button};

pub fn show(ctx: &EditorContext) {
    let Some(mut dialog) = ctx.dialogs.borrow_mut().pop_front() else { return };
    let (context, id) = (&ctx.egui, Id::unique(("dialog", dialog.title)));
    let margin = Margin::same(if dialog.title.is_empty() { 8 } else { 18 });
    let frame = egui::Frame::window(&context.global_style()).inner_margin(margin);
    let area = Modal::default_area(id)
        .anchor(egui::Align2::CENTER_TOP, egui::vec2(0.0, context.content_rect().height() * 0.15));
    let shown = Modal::new(id).area(area).frame(frame).show(context, |ui| {
        ui.set_width(dialog.width);
        if !dialog.title.is_empty() {
            ui.heading(dialog.title);
            ui.add_space(6.0);
        }
        (dialog.body)(ctx, ui)
    });
    let escaped = context.input(|input| input.key_pressed(egui::Key::Escape));
    let dismissed = escaped || dialog.title.is_empty() && shown.backdrop_response.clicked();
    if shown.inner == DialogState::Open && !dismissed {
        ctx.dialogs.borrow_mut().push_front(dialog);
    } else {
        context.request_repaint();
    }
}

/// A row of buttons, the first of which is the main one and answers to Enter. Gives the index of the one chosen.
pub fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(12.0);
    let mut chosen = ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter)).then_some(0);
    ui.allocate_ui_with_layout(egui::vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = egui::vec2(12.0, 5.0);
        for (index, label) in labels.iter().enumerate() {
            if if index == 0 { primary_button(ui, label) } else { ui.button(*label) }.clicked() {
                chosen = Some(index);
            }
        }
    });
    chosen
}

/// The first few of a list, a line each.
pub fn some_lines(ui: &mut Ui, lines: &[String]) {
    const MOST: usize = 8;
    for line in lines.iter().take(MOST) {
        ui.weak(line);
    }
    if lines.len() > MOST {
        ui.weak(format!("and {} more", lines.len() - MOST));
    }
}

pub fn closed_if(done: bool) -> DialogState {
    if done { DialogState::Closed } else { DialogState::Open }
}

/// A text field that has the focus, with `selected` characters marked when it first gets it.
pub fn focused_field(
    ui: &mut Ui,
    text: &mut String,
    name: &str,
    width: f32,
    selected: std::ops::Range<usize>,
) -> egui::Response {
    let response = ui.add(egui::TextEdit::singleline(text).margin(Margin::symmetric(6, 5)).desired_width(width));
    if ui.memory(|memory| memory.focused().is_none()) {
        widgets::focus_and_select(&response, selected);
    }
    response.accessible_name(name)
}

pub fn alert(title: &'static str, message: String) -> Dialog {
    Dialog::new(title, 460.0, move |_, ui| {
        ui.label(&message);
        closed_if(buttons(ui, &["OK"]).is_some())
    })
}

/// For work whose failure must not be missed. See [`EditorContext::catch`].
pub fn alert_on_failure(ctx: &mut EditorContext, title: &'static str, result: Result<(), EditError>) {
    ctx.catch(result, move |ctx, failure| alert_failure(ctx, title, failure));
}

pub fn alert_failure(ctx: &EditorContext, title: &'static str, failure: Failure) {
    if let Failure::Refused(refusal) = failure {
        error!("{refusal}");
        ctx.open_dialog(alert(title, refusal.to_string()));
    }
}
