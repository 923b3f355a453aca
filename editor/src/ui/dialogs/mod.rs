//! Modal questions. One is open at a time.

pub(super) mod export;

mod assets;
mod form;
mod import;
mod keys;
mod objects;
mod palette;
mod path;
mod saving;

use egui::{Align, Id, Layout, Margin, Modal, Ui};

pub(super) use self::assets::{offer_copy, relink, rename};
pub(super) use self::import::import_report;
pub(super) use self::keys::key_sheet;
pub(super) use self::objects::{make_prefab, rename_layer, replace, tie};
pub(super) use self::palette::palette;
pub(super) use self::path::{Purpose, has_ending, path};
pub(super) use self::saving::{overwrite, prefab_conflict, recover, restore, unsaved};
use super::App;
use super::widgets::{self, primary_button};

#[derive(PartialEq)]
enum State {
    Open,
    Closed,
}

type Body = Box<dyn FnMut(&mut App, &mut Ui) -> State + Send>;

pub(super) struct Dialog {
    title: &'static str,
    width: f32,
    body: Body,
    /// What is to be asked once this has been answered.
    next: Option<Box<Dialog>>,
}

impl Dialog {
    fn new(title: &'static str, width: f32, body: impl FnMut(&mut App, &mut Ui) -> State + Send + 'static) -> Self {
        Self { title, width, body: Box::new(body), next: None }
    }

    /// Opens now, or after those that are waiting.
    pub(super) fn enqueue(self, queue: &mut Option<Dialog>) {
        let Some(mut last) = queue.as_mut() else { return *queue = Some(self) };
        while let Some(ref mut next) = last.next {
            last = next;
        }
        last.next = Some(Box::new(self));
    }
}

pub(super) fn show(app: &mut App) {
    let Some(mut dialog) = app.dialog.take() else { return };
    let (context, id) = (app.context.clone(), Id::unique(("dialog", dialog.title)));
    let frame = egui::Frame::window(&context.global_style()).inner_margin(Margin::same(if dialog.title.is_empty() {
        8
    } else {
        18
    }));
    let area = Modal::default_area(id)
        .anchor(egui::Align2::CENTER_TOP, egui::vec2(0.0, context.content_rect().height() * 0.15));
    let shown = Modal::new(id).area(area).frame(frame).show(&context, |ui| {
        ui.set_width(dialog.width);
        if !dialog.title.is_empty() {
            ui.heading(dialog.title);
            ui.add_space(6.0);
        }
        (dialog.body)(app, ui)
    });
    let escaped = context.input(|input| input.key_pressed(egui::Key::Escape));
    let dismissed = escaped || dialog.title.is_empty() && shown.backdrop_response.clicked();
    let following = if shown.inner == State::Open && !dismissed {
        Some(dialog)
    } else {
        context.request_repaint();
        dialog.next.map(|next| *next)
    };
    if let Some(dialog) = following {
        dialog.enqueue(&mut app.dialog);
    }
}

/// A row of buttons, the first of which is the main one and answers to Enter. Gives the index of the one chosen.
fn buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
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
fn some_lines(ui: &mut Ui, lines: &[String]) {
    const MOST: usize = 8;
    for line in lines.iter().take(MOST) {
        ui.weak(line);
    }
    if lines.len() > MOST {
        ui.weak(format!("and {} more", lines.len() - MOST));
    }
}

fn closed_if(done: bool) -> State {
    if done { State::Closed } else { State::Open }
}

/// A text field that has the focus, with `selected` characters marked when it first gets it.
fn focused_field(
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

pub(super) fn alert(title: &'static str, message: String) -> Dialog {
    Dialog::new(title, 460.0, move |_, ui| {
        ui.label(&message);
        closed_if(buttons(ui, &["OK"]).is_some())
    })
}
