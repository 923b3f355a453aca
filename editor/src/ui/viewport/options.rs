//! The bar above the picture: what the tool in hand can be set to, and the choice of views.

use egui::{Align, DragValue, Layout, Margin, Ui};
use lucide_icons::Icon;
use transom_document::tools::{Grips, Primitive, Tool};
use transom_document::{Facing, ops, query};
use transom_level::shape::Form;

use crate::ui::command_id::CommandId;
use crate::ui::commands::{text_button, tool_button};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::theme;
use crate::ui::widgets::{self, divider};

const ON_SELECTION: [&[CommandId]; 3] = [
    &[CommandId::SUBTRACT, CommandId::HOLLOW, CommandId::MERGE, CommandId::ARRAY_ALONG_A_LINE],
    &[CommandId::TURN_90, CommandId::MIRROR_ALONG_X, CommandId::DROP_TO_FLOOR, CommandId::REPEAT_LAST],
    &[CommandId::GROUP, CommandId::MAKE_PREFAB, CommandId::HIDE, CommandId::ISOLATE, CommandId::SHOW_ALL],
];

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui) {
    egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 2)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 6.0;
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 26.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                ui.set_min_height(26.0);
                tool_button(ctx, ui, CommandId::MAXIMISE);
                tool_button(ctx, ui, CommandId::FOUR_VIEWS);
                for facing in Facing::ALL.into_iter().rev() {
                    text_button(ctx, ui, CommandId::of_view(facing), facing.name());
                }
                if !ctx.is_in_player() {
                    icon_filter(ctx, ui);
                    cut_away(ctx, ui);
                }
                let room = ui.available_rect_before_wrap();
                let mut rest =
                    ui.new_child(egui::UiBuilder::new().max_rect(room).layout(Layout::left_to_right(Align::Center)));
                rest.shrink_clip_rect(room);
                egui::ScrollArea::horizontal().show(&mut rest, |ui| of_tool(ctx, ui));
            },
        );
    });
}

fn cut_away(ctx: &EditorContext, ui: &mut Ui) {
    if let Some(height) = ctx.document().indexes().visibility.cut_height() {
        let units = ctx.units();
        let mut shown = f64::from(height) * units.per_metre();
        let field = DragValue::new(&mut shown).speed(0.05 * units.per_metre()).max_decimals(2);
        let field = ui.add(field.suffix(format!(" {}", units.symbol()))).accessible_name("Cut-away height");
        if field.on_hover_text("What lies wholly above this height is hidden.").changed() && shown.is_finite() {
            ctx.update(move |ctx| ops::set_cut_height(ctx.document_mut(), Some((shown / units.per_metre()) as f32)));
        }
    }
    tool_button(ctx, ui, CommandId::CUT_AWAY);
}

fn icon_filter(ctx: &EditorContext, ui: &mut Ui) {
    let (kinds, visibility) = (query::icon_kinds(ctx.document()), &ctx.document().indexes().visibility);
    let is_filtering = kinds.keys().any(|kind| !visibility.shows_icons_of(kind));
    let button = widgets::icon_button(ui, Icon::ListFilter, "Filter icons", is_filtering).on_hover_text("Filter icons");
    let tick_boxes = |ui: &mut Ui| {
        ui.weak("Show the icons of");
        for (kind, count) in kinds {
            let (kind, mut is_shown) = (kind.to_owned(), visibility.shows_icons_of(kind));
            if ui.checkbox(&mut is_shown, format!("{kind} ({})", widgets::grouped(count))).changed() {
                ctx.update(move |ctx| ops::show_icons_of(ctx.document_mut(), &kind, is_shown));
            }
        }
    };
    (egui::Popup::menu(&button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside))
        .show(|ui| egui::ScrollArea::vertical().max_height(400.0).show(ui, tick_boxes));
}

fn of_tool(ctx: &EditorContext, ui: &mut Ui) {
    if ctx.is_in_player() || !ctx.can_edit() || ctx.session().is_playing() && ctx.tools.options.tool.picks() {
        let switches = [
            (CommandId::SIMULATE, "Simulate"),
            (CommandId::NOCLIP, "Noclip"),
            (CommandId::THIRD_PERSON, "Third person"),
            (CommandId::SAVED_GAMES, "Saved games…"),
        ];
        return switches.into_iter().for_each(|(id, text)| text_button(ctx, ui, id, text));
    }
    let tool = ctx.tools.options.tool;
    let choices = |ui: &mut Ui, choices: &[(CommandId, &str)]| {
        for (id, text) in choices {
            text_button(ctx, ui, *id, text);
        }
    };
    match tool {
        Tool::Brush => {
            let shapes = [
                CommandId::DRAW_BOX,
                CommandId::DRAW_WEDGE,
                CommandId::DRAW_CYLINDER,
                CommandId::DRAW_CONE,
                CommandId::DRAW_DOME,
                CommandId::DRAW_ARCH,
                CommandId::DRAW_STAIRS,
                CommandId::DRAW_SPIRAL_STAIRS,
            ];
            shapes.into_iter().for_each(|id| tool_button(ctx, ui, id));
            divider(ui);
            of_shape(ctx, ui);
        }
        Tool::Clip => {
            ui.weak("Keep ");
            choices(
                ui,
                &[(CommandId::KEEP_BACK, "Back"), (CommandId::KEEP_FRONT, "Front"), (CommandId::KEEP_BOTH, "Both")],
            );
            divider(ui);
            choices(ui, &[(CommandId::CUT_ALONG_THE_PLANE, "Cut")]);
        }
        Tool::Vertex => choices(
            ui,
            &[
                (CommandId::VERTEX_HANDLES, "Vertices"),
                (CommandId::EDGE_HANDLES, "Edges"),
                (CommandId::FACE_HANDLES, "Faces"),
            ],
        ),
        Tool::Bevel => {
            choices(
                ui,
                &[
                    (CommandId::BEVEL_EDGES, "Edges"),
                    (CommandId::BEVEL_CORNERS, "Corners"),
                    (CommandId::INSET_FACES, "Inset"),
                ],
            );
            let mut segments = ctx.tools.options.bevel_segments;
            if ctx.tools.options.bevel_grips != Grips::Faces {
                divider(ui);
                field(ui, "Segments", DragValue::new(&mut segments).range(1..=12).speed(0.1));
            }
            if segments != ctx.tools.options.bevel_segments {
                ctx.update(move |ctx| ctx.tools.options.bevel_segments = segments);
            }
        }
        Tool::Spline => {
            ui.weak("New ");
            let purposes = [
                (CommandId::DRAW_SWEEP, "Sweep"),
                (CommandId::DRAW_MODELS, "Models"),
                (CommandId::DRAW_ROAD, "Road"),
                (CommandId::DRAW_RIVER, "River"),
                (CommandId::DRAW_PATH, "Path"),
            ];
            choices(ui, &purposes)
        }
        Tool::Blend => {
            drop(ui.weak(format!("Painting {} over faces and meshes", ctx.tools.options.painting.blend.stem())))
        }
        Tool::Texture => material(ctx, ui),
        Tool::Terrain => {
            let modes = [
                (CommandId::RAISE_TERRAIN, "Raise"),
                (CommandId::LOWER_TERRAIN, "Lower"),
                (CommandId::SMOOTH_TERRAIN, "Smooth"),
                (CommandId::FLATTEN_TERRAIN, "Flatten"),
                (CommandId::ROUGHEN_TERRAIN, "Noise"),
                (CommandId::ERODE_TERRAIN, "Erode"),
                (CommandId::MAKE_A_RAMP, "Ramp"),
                (CommandId::PAINT_TERRAIN, "Paint"),
                (CommandId::CUT_A_HOLE_IN_TERRAIN, "Hole"),
            ];
            choices(ui, &modes)
        }
        Tool::Foliage => choices(
            ui,
            &[
                (CommandId::PLANT_FOLIAGE, "Plant"),
                (CommandId::ERASE_FOLIAGE, "Erase"),
                (CommandId::THIN_FOLIAGE, "Thin"),
                (CommandId::PLACE_AND_MOVE_SINGLE_TREES, "Single trees"),
            ],
        ),
        Tool::Grid => choices(
            ui,
            &[
                (CommandId::FIND_A_PATH, "Path"),
                (CommandId::PAINT_CELLS_IN, "Paint in"),
                (CommandId::PAINT_CELLS_OUT, "Paint out"),
            ],
        ),
        Tool::Pivot => choices(ui, &[(CommandId::RESET_PIVOT, "Reset pivot")]),
        Tool::Select | Tool::Move | Tool::Rotate | Tool::Scale | Tool::Measure | Tool::Connect | Tool::Sight => {
            for (index, group) in ON_SELECTION.into_iter().enumerate() {
                if index > 0 {
                    divider(ui);
                }
                for id in group {
                    tool_button(ctx, ui, *id);
                }
            }
        }
    }
}

fn field(ui: &mut Ui, name: &str, value: DragValue) {
    ui.weak(format!("{name} "));
    ui.add(value).accessible_name(name);
    ui.add_space(6.0);
}

fn of_shape(ctx: &EditorContext, ui: &mut Ui) {
    let mut options = ctx.tools.options.clone();
    let (units, suffix) = (ctx.units(), format!(" {}", ctx.units().symbol()));
    let metres = |value| {
        (DragValue::new(value).range(0.02..=64.0).speed(0.01).max_decimals(6).suffix(&suffix))
            .custom_formatter(move |metres, _| transom_document::tools::short(metres * units.per_metre()))
            .custom_parser(move |text| Some(text.trim().parse::<f64>().ok()? / units.per_metre()))
    };
    match options.primitive {
        Primitive::Box | Primitive::Wedge => material(ctx, ui),
        Primitive::Shape(Form::Cylinder | Form::Cone | Form::Dome) => {
            field(ui, "Sides", DragValue::new(&mut options.sides).range(3..=64).speed(0.1))
        }
        Primitive::Shape(Form::Arch) => {
            field(ui, "Segments", DragValue::new(&mut options.arch_segments).range(2..=32).speed(0.1));
            field(ui, "Thickness", metres(&mut options.arch_thickness));
        }
        Primitive::Shape(Form::Stairs | Form::SpiralStairs) => field(ui, "Step", metres(&mut options.step_height)),
    }
    if options != ctx.tools.options {
        ctx.update(|ctx| ctx.tools.options = options);
    }
}

fn material(ctx: &EditorContext, ui: &mut Ui) {
    let path = ctx.tools.options.material.clone();
    let swatch =
        ctx.thumbnail(&path).map(|texture| egui::Image::new((texture, egui::Vec2::splat(18.0))).corner_radius(3));
    let button = egui::Button::opt_image_and_text(swatch, Some(path.stem().into())).frame(false);
    if widgets::named(ui.add(button), "Current material")
        .on_hover_text("The current material. Choose another in Assets.")
        .clicked()
    {
        ctx.show_in(PanelId::Assets, PanelMessage::ShowMaterials);
    }
}
