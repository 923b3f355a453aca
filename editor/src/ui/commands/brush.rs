use egui::{Key, Modifiers};
use glam::Vec3;
use lucide_icons::Icon;
use transom_document::{Document, Refusal};

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT, name, submenu};
use crate::ui::{App, dialogs, widgets};

pub(super) fn menu() -> Menu {
    let hollow = |app: &mut App| {
        app.level.session.document.hollow_selected(app.tools.options.snapping.grid)?;
        app.log.info("Hollowed. To keep the sky's light out of a room, use Brush > Make indoors");
        Ok(())
    };
    let groups = vec![
        vec![
            Command::fallible("Subtract", Icon::SquaresSubtract, |app| app.document_mut().subtract_selected())
                .key(CTRL, Key::K)
                .on_brushes(),
            Command::fallible("Hollow", Icon::SquareSquare, hollow).key(CTRL_SHIFT, Key::K).on_brushes(),
            Command::fallible("Merge", Icon::SquaresUnite, |app| app.document_mut().merge_selected())
                .key(CTRL, Key::J)
                .enabled(has_faces),
        ],
        vec![
            Command::new("Tie to entity…", Icon::Link2, |app| app.dialog = Some(dialogs::tie()))
                .key(CTRL, Key::T)
                .on_brushes(),
            Command::fallible("Make indoors", Icon::SquareDashed, |app| {
                app.document_mut().enclose_selected("light_volume")
            })
            .on_selection(),
            Command::fallible("Fit occluders", Icon::BrickWall, |app| {
                let count = app.document_mut().fit_occluders()?;
                app.log.info(format!(
                    "Fitted {} inside the walls",
                    widgets::counted(count, "nodraw brush", "nodraw brushes")
                ));
                Ok(())
            })
            .enabled(|app| app.document().survey().has_models),
            Command::fallible("Untie from entity", Icon::Link2Off, |app| app.document_mut().untie_selected())
                .key(CTRL_SHIFT, Key::T)
                .on_brushes(),
        ],
        vec![
            Command::fallible("Paint with current material", Icon::PaintBucket, |app| app.paint_selection())
                .enabled(has_faces),
            Command::fallible("Flip portalability", Icon::RectangleVertical, flip_portalability)
                .view_key(PLAIN, Key::P)
                .enabled(|app| has_faces(app) || !app.document().selection().is_empty()),
            on_faces("Fit texture", Icon::Maximize, |app| app.document_mut().fit_texture()).view_key(PLAIN, Key::Home),
            on_faces("Reset texture", Icon::RotateCcw, |app| app.document_mut().reset_texture())
                .view_key(SHIFT, Key::Home),
        ],
        [submenu("Slide texture", slides()), submenu("Turn texture", turns()), submenu("Flip texture", flips())]
            .into_iter()
            .flatten()
            .collect(),
    ];
    Menu { title: "Brush", groups }
}

fn flip_portalability(app: &mut App) -> Result<(), Refusal> {
    let all: Vec<bool> = app.document().portalabilities().collect();
    let wanted = (!all.is_empty()).then(|| all.contains(&false)).ok_or("Select faces, brushes or models")?;
    app.tools.options.show_portalable = true;
    app.log.info(format!(
        "Made it {}. Shift+P hides the tint and the ghost",
        if wanted { "portalable" } else { "not portalable" }
    ));
    app.document_mut().set_portalable(wanted)
}

fn has_faces(app: &App) -> bool {
    !app.document().selected_faces().is_empty() || app.document().has_selected_brushes()
}

fn on_faces(
    name: &'static str,
    icon: Icon,
    action: impl Fn(&mut App) -> Result<(), Refusal> + Send + Sync + 'static,
) -> Command {
    Command { is_for_faces: true, ..Command::fallible(name, icon, action).enabled(has_faces).repeating() }
}

fn slides() -> impl Iterator<Item = Command> {
    let directions = [
        ("left", Icon::ArrowLeft, Key::ArrowLeft, Vec3::NEG_X),
        ("right", Icon::ArrowRight, Key::ArrowRight, Vec3::X),
        ("up", Icon::ArrowUp, Key::ArrowUp, Vec3::Y),
        ("down", Icon::ArrowDown, Key::ArrowDown, Vec3::NEG_Y),
    ];
    let amounts: [(&str, Modifiers, Option<f64>); 3] =
        [("", PLAIN, Some(1.0)), (" two steps", SHIFT, Some(2.0)), (" one texel", CTRL, None)];
    amounts.into_iter().flat_map(move |(amount, modifiers, steps)| {
        directions.map(|(word, icon, key, direction)| {
            let action = move |app: &mut App| {
                let (direction, grid) = (app.view().camera.orientation * direction, app.tools.options.snapping.grid);
                app.document_mut().slide_texture(direction.as_dvec3(), steps.map(|steps| steps * grid))
            };
            on_faces(name(format!("Slide texture {word}{amount}")), icon, action).view_key(modifiers, key)
        })
    })
}

fn turns() -> impl Iterator<Item = Command> {
    [(15.0, PLAIN), (90.0, SHIFT)].into_iter().flat_map(|(degrees, modifiers)| {
        [("left", Icon::RotateCcw, Key::PageUp, degrees), ("right", Icon::RotateCw, Key::PageDown, -degrees)].map(
            |(word, icon, key, signed)| {
                let turn = move |document: &mut Document| {
                    document.edit_faces("Turn texture", |face, view| face.turn_texture(view.center, signed))
                };
                on_faces(name(format!("Turn texture {degrees}° {word}")), icon, move |app| turn(app.document_mut()))
                    .view_key(modifiers, key)
            },
        )
    })
}

fn flips() -> [Command; 2] {
    [(0, "Flip texture across", Icon::FlipHorizontal2), (1, "Flip texture upside down", Icon::FlipVertical2)].map(
        |(flipped, name, icon)| {
            on_faces(name, icon, move |app| {
                app.document_mut().edit_faces("Flip texture", |face, view| {
                    face.remap(view.center, |axis, uv| uv.scale *= if axis == flipped { -1.0 } else { 1.0 })
                })
            })
        },
    )
}
