//! The bar above the picture: what the tool in hand can be set to, and the choice of views.

use egui::{Align, DragValue, Layout, Margin, Ui};
use transom_document::Facing;
use transom_document::tools::{Primitive, Tool};

use crate::ui::chrome::{text_button, tool_button};
use crate::ui::widgets::{self, divider};
use crate::ui::{App, theme};

const ON_SELECTION: [&[&str]; 3] = [
    &["Subtract", "Hollow", "Merge"],
    &["Turn 90°", "Mirror along X", "Drop to floor", "Repeat last"],
    &["Group", "Make prefab…", "Hide", "Isolate", "Show all"],
];

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 2)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 6.0;
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 26.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                tool_button(app, ui, "Four views");
                Facing::ALL.iter().rev().for_each(|it| text_button(app, ui, &format!("{} view", it.name()), it.name()));
                let room = ui.available_rect_before_wrap();
                let mut rest =
                    ui.new_child(egui::UiBuilder::new().max_rect(room).layout(Layout::left_to_right(Align::Center)));
                rest.shrink_clip_rect(room);
                of_tool(app, &mut rest);
            },
        );
    });
}

fn of_tool(app: &mut App, ui: &mut Ui) {
    if app.session().is_playing() {
        let switches = [
            ("Simulate", "Editor's camera"),
            ("Pause", "Pause"),
            ("Step one tick", "Step"),
            ("Noclip", "Noclip"),
            ("Third person", "Third person"),
        ];
        return switches.into_iter().for_each(|(name, text)| text_button(app, ui, name, text));
    }
    let tool = app.tools.options.tool;
    let mut choices = |ui: &mut Ui, choices: &[(&str, &str)]| {
        for (name, text) in choices {
            text_button(app, ui, name, text);
        }
    };
    match tool {
        Tool::Brush => {
            let shapes = [
                ("Draw box", "Box"),
                ("Draw wedge", "Wedge"),
                ("Draw cylinder", "Cylinder"),
                ("Draw arch", "Arch"),
                ("Draw stairs", "Stairs"),
            ];
            choices(ui, &shapes);
            divider(ui);
            of_shape(app, ui);
        }
        Tool::Clip => {
            ui.weak("Keep ");
            choices(ui, &[("Keep back", "Back"), ("Keep front", "Front"), ("Keep both", "Both")]);
            divider(ui);
            choices(ui, &[("Cut along the plane", "Cut")]);
        }
        Tool::Vertex => {
            choices(ui, &[("Vertex handles", "Vertices"), ("Edge handles", "Edges"), ("Face handles", "Faces")])
        }
        Tool::Texture => material(app, ui),
        Tool::Terrain => {
            let modes = [
                ("Raise terrain", "Raise"),
                ("Lower terrain", "Lower"),
                ("Smooth terrain", "Smooth"),
                ("Flatten terrain", "Flatten"),
                ("Roughen terrain", "Noise"),
                ("Paint terrain", "Paint"),
                ("Cut a hole in terrain", "Hole"),
            ];
            choices(ui, &modes)
        }
        Tool::Foliage => choices(
            ui,
            &[
                ("Plant foliage", "Plant"),
                ("Erase foliage", "Erase"),
                ("Thin foliage", "Thin"),
                ("Place and move single trees", "Single trees"),
            ],
        ),
        Tool::Grid => {
            choices(ui, &[("Find a path", "Path"), ("Paint cells in", "Paint in"), ("Paint cells out", "Paint out")])
        }
        Tool::Pivot => choices(ui, &[("Reset pivot", "Reset pivot")]),
        Tool::Select | Tool::Move | Tool::Rotate | Tool::Scale | Tool::Measure | Tool::Connect | Tool::Sight => {
            for (index, group) in ON_SELECTION.into_iter().enumerate() {
                if index > 0 {
                    divider(ui);
                }
                for name in group {
                    tool_button(app, ui, name);
                }
            }
        }
    }
}

fn of_shape(app: &mut App, ui: &mut Ui) {
    fn field(ui: &mut Ui, name: &str, value: DragValue) {
        ui.weak(format!("{name} "));
        ui.add(value).accessible_name(name);
        ui.add_space(6.0);
    }
    let options = &mut app.tools.options;
    let metres = |value| DragValue::new(value).range(0.02..=64.0).speed(0.01).suffix(" m");
    match options.primitive {
        Primitive::Box | Primitive::Wedge => material(app, ui),
        Primitive::Cylinder => field(ui, "Sides", DragValue::new(&mut options.cylinder_sides).range(3..=64).speed(0.1)),
        Primitive::Arch => {
            field(ui, "Segments", DragValue::new(&mut options.arch_segments).range(2..=32).speed(0.1));
            field(ui, "Thickness", metres(&mut options.arch_thickness));
        }
        Primitive::Stairs => field(ui, "Step", metres(&mut options.step_height)),
    }
}

fn material(app: &mut App, ui: &mut Ui) {
    let path = app.tools.options.material.clone();
    let swatch =
        app.thumbnail(&path).map(|texture| egui::Image::new((texture, egui::Vec2::splat(18.0))).corner_radius(3));
    let button = egui::Button::opt_image_and_text(swatch, Some(path.stem().into())).frame(false);
    if widgets::named(ui.add(button), "Current material")
        .on_hover_text("The current material. Choose another in Assets.")
        .clicked()
    {
        app.show_materials();
    }
}
