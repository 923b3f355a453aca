//! Looking into visibility: where culling is done from, and the key to the cells' colours.

use egui::{Color32, Rect, RichText, Ui, vec2};
use lucide_icons::Icon;
use transom_core::{Id, Shading};
use transom_document::Facing;
use transom_world::ViewSettings;

use super::ViewportPanel;
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;
use crate::ui::{camera, commands, theme, widgets};

/// As the 3D view is drawn.
pub fn viewing_in_3d(ctx: &mut EditorContext) -> ViewSettings {
    let (camera, size, world) = (camera::in_3d(ctx), ctx.view_of(Facing::Perspective).size, ctx.level.session.world());
    let (culling, visibility) = (&mut ctx.level.culling, world.baked().visibility.as_ref());
    let is_inside = visibility.is_none_or(|visibility| visibility.cell_at(camera.position).is_some());
    if is_inside && visibility.is_some() {
        culling.last_inside = Some(camera);
    }
    let stand_in = (culling.as_in_game && !is_inside).then(|| culling.last_inside.or(world.player_camera()));
    ViewSettings {
        culled_from: culling.frozen.or(stand_in.flatten()),
        occlusion: ctx.viewport.shows.shading != Shading::Wireframe
            && (ctx.session().is_playing() || ctx.document().indexes().visibility.unseen().is_empty()),
        quality: ctx.quality(),
        ..ViewSettings::new(camera, size.x / size.y)
    }
}

/// The one object that is selected.
pub fn asked_about(ctx: &EditorContext) -> Option<Id> {
    let selection = ctx.document().selection();
    if selection.len() == 1 { selection.first().copied() } else { None }
}

/// Says what the colours mean, and that the picture is not what this camera would see.
pub(super) fn key(panel: &mut ViewportPanel, ctx: &mut EditorContext, ui: &mut Ui, within: Rect) {
    let (is_frozen, mut lines) = (ctx.level.culling.frozen.is_some(), std::mem::take(&mut panel.cell_key));
    if !lines.is_empty() && !ctx.session().is_playing() {
        lines.extend(
            (!ctx.document().indexes().visibility.unseen().is_empty())
                .then(|| (None, "While anything is hidden, walls cull nothing".into())),
        );
        lines.extend(asked_about(ctx).is_none().then(|| (None, "Click an object to see why it is drawn".into())));
    }
    panel.cell_key_rect = (is_frozen || !lines.is_empty()).then(|| {
        let mut ui = ui.new_child(
            egui::UiBuilder::new().max_rect(Rect::from_min_size(within.min + vec2(8.0, 60.0), vec2(380.0, 300.0))),
        );
        ui.spacing_mut().item_spacing = vec2(6.0, 3.0);
        ui.spacing_mut().interact_size.y = 16.0;
        let frame = egui::Frame::new().fill(theme::SCRIM).corner_radius(5.0).inner_margin(8.0);
        frame.show(&mut ui, |ui| key_contents(ctx, ui, lines)).response.rect
    });
}

fn key_contents(ctx: &mut EditorContext, ui: &mut Ui, lines: Vec<(Option<[u8; 3]>, String)>) {
    let (has_lines, is_folded) = (!lines.is_empty(), ctx.level.culling.is_key_folded);
    for (color, text) in if is_folded { Vec::new() } else { lines } {
        ui.horizontal_wrapped(|ui| {
            if let Some([r, g, b]) = color {
                let (place, _) = ui.allocate_exact_size(vec2(11.0, 11.0), egui::Sense::hover());
                ui.painter().rect_filled(place, 2.0, Color32::from_rgb(r, g, b));
            }
            ui.add(egui::Label::new(RichText::new(text).color(theme::TEXT)).selectable(false));
        });
    }
    let text = if ctx.level.culling.frozen.is_some() { "Thaw culling" } else { "Freeze culling here" };
    let (chevron, fold) =
        if is_folded { (Icon::ChevronDown, "Show the key") } else { (Icon::ChevronUp, "Fold the key") };
    ui.horizontal(|ui| {
        if widgets::named(ui.button((widgets::icon(Icon::Snowflake), text)), text).clicked() {
            commands::run(ctx, CommandId::FREEZE_CULLING);
        }
        if has_lines && widgets::named(ui.button(widgets::icon(chevron)), fold).on_hover_text(fold).clicked() {
            ctx.level.culling.is_key_folded = !is_folded;
        }
    });
}
