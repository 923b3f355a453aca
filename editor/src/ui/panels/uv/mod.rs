//! The selected faces over their texture, and a material's trims.

mod canvas;
mod faces;
mod trims;

use egui::{PointerButton, Sense, Ui};
use glam::DVec2;
use transom_core::{AssetPath, material};
use transom_document::{FaceId, ops, query};

use self::canvas::{Backdrop, View};
use self::faces::{Drag, Outlines};
use super::Panel;
use super::fields::{Number, shared};
use crate::ui::command_id::CommandId;
use crate::ui::commands::{text_button, tool_button};
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, divider};

const FACES_HINT: &str = "Drag: slide  ·  A handle: scale, evenly with Shift  ·  Ctrl and a side's handle: shear";
const TRIMS_HINT: &str = "Drag: mark a rectangle, or from side to side a strip  ·  Click: remove one";

#[derive(Default)]
pub(super) struct UvPanel {
    /// With what it was framed for.
    view: Option<(View, Subject)>,
    backdrop: Backdrop,
    marks_trims: bool,
    drag: Option<Drag>,
    /// Where a trim's drag began.
    marked_from: Option<DVec2>,
}

#[derive(PartialEq)]
struct Subject {
    material: AssetPath,
    faces: Vec<FaceId>,
}

impl Panel for UvPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let (document, selected) = (ctx.document(), &query::selection_summary(ctx.document()).faces);
        let material_of = |id: &FaceId| document.indexes().face(*id).map(|face| &face.material);
        let path = selected.first().and_then(material_of).unwrap_or(&ctx.tools.options.material);
        let material = document.assets().material(path);
        self.bar(ctx, ui, path);
        let shown = selected.iter().filter(|id| !self.marks_trims && material_of(id) == Some(path));
        let subject = Subject { material: path.clone(), faces: shown.copied().collect() };
        ui.weak(match () {
            () if self.marks_trims => TRIMS_HINT,
            () if selected.is_empty() => "Shift+click a face to see it here.",
            () => FACES_HINT,
        });

        let response = widgets::named(ui.allocate_response(ui.available_size(), Sense::click_and_drag()), "UV view");
        let outlines = (!subject.faces.is_empty()).then(|| Outlines::of(document, subject.faces.iter().copied()));
        let extent = outlines.as_ref().map_or([DVec2::ZERO, material.image_size()], Outlines::extent);
        // A command may have moved them a long way.
        let is_lost =
            |view: &View| self.drag.is_none() && !response.hovered() && !view.rect.intersects(view.rect_of(extent));
        self.view
            .take_if(|(view, framed)| *framed != subject || view.rect.size() != response.rect.size() || is_lost(view));
        let (view, _) = self.view.get_or_insert_with(|| (View::framing(response.rect, extent), subject));
        view.rect = response.rect;
        view.navigate(ui, &response);
        let (view, painter) = (*view, ui.painter_at(response.rect));
        self.backdrop.paint(&painter, view, &material);

        let pressed =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started_by(PointerButton::Primary));
        if let Some(outlines) = &outlines {
            outlines.paint(ui, &painter, view);
            self.drag = pressed.map(|at| Drag::start(outlines, view, at)).or(self.drag.take());
            let snaps_to = ctx.tools.options.snapping.on.then_some(&*material);
            self.drag.iter().for_each(|drag| drag.follow(ctx, &response, view, snaps_to));
        } else if self.marks_trims {
            self.marked_from = pressed.map(|at| view.to_texel(at)).or(self.marked_from);
            trims::mark(ctx, (&painter, &response), view, (path, &material), self.marked_from);
        }
        if !response.dragged() {
            (self.drag, self.marked_from) = (None, None);
        }
    }
}

impl UvPanel {
    fn bar(&mut self, ctx: &EditorContext, ui: &mut Ui, path: &AssetPath) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            CommandId::JUSTIFY.into_iter().for_each(|id| tool_button(ctx, ui, id));
            divider(ui);
            text_button(ctx, ui, CommandId::FIT_TEXTURE, "Fit");
            text_button(ctx, ui, CommandId::RESET_TEXTURE, "Reset");
            text_button(ctx, ui, CommandId::FIT_TRIM, "Fit trim");
            let can_mark = path.extension() == material::EXTENSION;
            let button = ui.add_enabled(can_mark, egui::Button::new("Mark trims").selected(self.marks_trims));
            let button = button.on_disabled_hover_text("Only a .material has trims. Make one in the Material panel.");
            self.marks_trims = can_mark && self.marks_trims != button.clicked();
            density(ctx, ui);
        });
    }
}

fn density(ctx: &EditorContext, ui: &mut Ui) {
    let document = ctx.document();
    let faces = query::selection_summary(document).faces.iter().filter_map(|id| document.indexes().face(*id));
    let all = faces.map(|face| {
        let pixels = document.assets().material(&face.material).pixels_per_texel();
        (pixels / (face.u.texel_size() * face.v.texel_size()).abs().sqrt() * 10.0).round() / 10.0
    });
    let mut all = all.peekable();
    if all.peek().is_some() {
        let field = Number { name: "Texel density", unit: "px/m", speed: 1.0, range: 1.0..=16384.0 };
        ui.weak(" Density").on_hover_text("Texel density: one number gives it to all the selected faces.");
        if let Some(density) = field.show(ui, 90.0, shared(all)) {
            ctx.edit_field("Set texel density", move |tx| ops::set_density(tx, density));
        }
    }
}
