//! Colours, fonts and spacing.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Stroke, TextStyle, vec2,
};

/// Behind and between the panels.
pub const CHROME: Color32 = Color32::from_rgb(0x14, 0x16, 0x1a);
pub const PANEL: Color32 = Color32::from_rgb(0x1e, 0x21, 0x27);
pub const RAISED: Color32 = Color32::from_rgb(0x2b, 0x2f, 0x38);
pub const HOVER: Color32 = Color32::from_rgb(0x37, 0x3c, 0x48);
pub const TEXT: Color32 = Color32::from_rgb(0xd9, 0xdd, 0xe4);
pub const FAINT: Color32 = Color32::from_rgb(0x8f, 0x97, 0xa6);
/// The colour of the selection in the viewport too.
pub const ACCENT: Color32 = Color32::from_rgb(0xff, 0xab, 0x29);
pub const SELECTED: Color32 = Color32::from_rgb(0x4a, 0x3b, 0x22);
pub const GO: Color32 = Color32::from_rgb(0x6f, 0xd0, 0x7f);
pub const WARNING: Color32 = Color32::from_rgb(0xf0, 0xc9, 0x5a);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x74, 0x6e);
/// Behind text that lies over the viewport.
pub const SCRIM: Color32 = Color32::from_rgba_premultiplied(0x10, 0x12, 0x16, 0xdc);

pub const ROW_HEIGHT: f32 = 22.0;

/// A family of its own, because the text font has private glyphs at the same code points.
pub fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert("inter".into(), Arc::new(FontData::from_static(damascene_fonts_inter::INTER_VARIABLE)));
    fonts.font_data.insert("lucide".into(), Arc::new(FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "inter".into());
    fonts.families.insert(icon_font(0.0).family, vec!["lucide".into(), "inter".into()]);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Body, 12.5), (TextStyle::Button, 12.5), (TextStyle::Small, 11.0), (TextStyle::Heading, 16.0)];
        style.text_styles.extend(sizes.map(|(text_style, size)| (text_style, FontId::proportional(size))));
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.menu_margin = Margin::same(5);
        style.animation_time = 0.08;
        // A list that shrinks while scrolled to its end would spring back and coast on.
        style.spacing.scroll.kinetic.rubber_band = false;
        style.visuals = visuals();
    });
}

fn visuals() -> egui::Visuals {
    let mut visuals = egui::Visuals::dark();
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, CHROME);
    (visuals.warn_fg_color, visuals.error_fg_color, visuals.hyperlink_color) = (WARNING, ERROR, ACCENT);
    visuals.weak_text_color = Some(FAINT);
    visuals.window_stroke = Stroke::new(1.0, HOVER);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.selection = egui::style::Selection { bg_fill: SELECTED, stroke: Stroke::new(1.0, ACCENT) };
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, PANEL, TEXT),
        (&mut widgets.inactive, RAISED, TEXT),
        (&mut widgets.open, HOVER, TEXT),
        (&mut widgets.hovered, HOVER, Color32::WHITE),
        (&mut widgets.active, SELECTED, Color32::WHITE),
    ];
    for (state, fill, text) in states {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text);
        (state.bg_stroke, state.corner_radius, state.expansion) = (Stroke::NONE, CornerRadius::same(4), 0.0);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
    visuals
}

pub fn dock(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    dock.main_surface_border_stroke = Stroke::NONE;
    (dock.separator.width, dock.separator.extra) = (3.0, 110.0);
    (dock.separator.color_idle, dock.separator.color_hovered, dock.separator.color_dragged) = (CHROME, HOVER, ACCENT);
    (dock.tab_bar.bg_fill, dock.tab_bar.hline_color, dock.tab_bar.height) = (CHROME, PANEL, 26.0);
    (dock.tab.tab_body.bg_fill, dock.tab.tab_body.stroke, dock.tab.tab_body.inner_margin) =
        (PANEL, Stroke::NONE, Margin::same(8));
    dock.overlay.selection_color = ACCENT.gamma_multiply(0.25);
    let tab = &mut dock.tab;
    let shown = [
        &mut tab.active,
        &mut tab.focused,
        &mut tab.hovered,
        &mut tab.active_with_kb_focus,
        &mut tab.focused_with_kb_focus,
    ];
    let hidden = [&mut tab.inactive, &mut tab.inactive_with_kb_focus];
    for (state, fill, text) in
        shown.map(|tab| (tab, PANEL, TEXT)).into_iter().chain(hidden.map(|tab| (tab, CHROME, FAINT)))
    {
        (state.bg_fill, state.outline_color, state.text_color) = (fill, fill, text);
        state.corner_radius = CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 };
    }
    dock
}

/// Both run from 0 to 1 across the square.
fn in_mark(x: f32, y: f32) -> bool {
    MARK.iter().any(|[left, top, right, bottom]| (*left..*right).contains(&x) && (*top..*bottom).contains(&y))
}

/// The mark, a T under the three panes of a transom: left, top, right and bottom of each piece.
pub const MARK: [[f32; 4]; 5] = [
    [0.125, 0.0625, 0.34375, 0.28125],
    [0.390625, 0.0625, 0.609375, 0.28125],
    [0.65625, 0.0625, 0.875, 0.28125],
    [0.125, 0.34375, 0.875, 0.484375],
    [0.390625, 0.484375, 0.609375, 0.9375],
];

pub fn window_icon() -> egui::IconData {
    let texel = |x, y| if in_mark(x as f32 / 64.0, y as f32 / 64.0) { ACCENT } else { Color32::TRANSPARENT }.to_array();
    egui::IconData {
        rgba: transom_core::Texture::from_fn(64, 64, texel).texels.into_flattened(),
        width: 64,
        height: 64,
    }
}
