use egui::{Key, Modifiers};
use glam::Vec3;
use lucide_icons::Icon;
use tracing::info;
use transom_document::{Document, EditError, ops, query};

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT, leak, submenu};
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;
use crate::ui::{prompts, widgets};

pub(super) fn menu() -> Menu {
    let hollow = |ctx: &mut EditorContext| {
        ctx.level.session.document.transact(|tx| ops::hollow_selected(tx, ctx.tools.options.snapping.grid))
    };
    let groups = vec![
        vec![
            Command::fallible("brush.subtract", "Subtract", Icon::SquaresSubtract, |ctx| {
                ctx.document_mut().transact(ops::subtract_selected)
            })
            .key(CTRL, Key::K)
            .on_brushes(),
            Command::fallible("brush.hollow", "Hollow", Icon::SquareSquare, hollow)
                .key(CTRL_SHIFT, Key::K)
                .on_brushes(),
            Command::fallible("brush.merge", "Merge", Icon::SquaresUnite, |ctx| {
                ctx.document_mut().transact(ops::merge_selected)
            })
            .key(CTRL, Key::J)
            .enabled(has_surfaces),
        ],
        super::shaping::commands(),
        vec![
            Command::new("brush.tie_to_entity", "Tie to entity…", Icon::Link2, |ctx| ctx.open_dialog(prompts::tie()))
                .key(CTRL, Key::T)
                .on_brushes(),
            Command::fallible("brush.make_indoors", "Fit a light volume", Icon::SquareDashed, |ctx| {
                ctx.document_mut().transact(|tx| ops::enclose_selected(tx, "light_volume"))
            })
            .on_selection(),
            Command::fallible("brush.fit_occluders", "Fit occluders", Icon::BrickWall, |ctx| {
                let count = ctx.document_mut().transact(ops::fit_occluders)?;
                info!("Fitted {} inside the walls", widgets::counted(count, "nodraw brush", "nodraw brushes"));
                Ok(())
            })
            .enabled(|ctx| query::selection_summary(ctx.document()).has_models),
            Command::fallible("brush.untie_from_entity", "Untie from entity", Icon::Link2Off, |ctx| {
                ctx.document_mut().transact(ops::untie_selected)
            })
            .key(CTRL_SHIFT, Key::T)
            .on_brushes(),
        ],
        vec![
            Command::fallible(
                "brush.paint_with_current_material",
                "Paint with current material",
                Icon::PaintBucket,
                paint_selection,
            )
            .enabled(has_surfaces),
            Command::fallible(
                "brush.flip_portalability",
                "Flip portalability",
                Icon::RectangleVertical,
                flip_portalability,
            )
            .view_key(PLAIN, Key::P)
            .enabled(|ctx| has_faces(ctx) || !ctx.document().selection().is_empty()),
            on_faces("brush.fit_texture", "Fit texture", Icon::Maximize, |ctx| {
                ctx.document_mut().transact(ops::fit_texture)
            })
            .view_key(PLAIN, Key::Home),
            on_faces("brush.reset_texture", "Reset texture", Icon::RotateCcw, |ctx| {
                ctx.document_mut().transact(ops::reset_texture)
            })
            .view_key(SHIFT, Key::Home),
            on_faces("brush.fit_trim", "Fit trim", Icon::Rows3, |ctx| ctx.document_mut().transact(ops::fit_trims)),
        ],
        [
            submenu("Slide texture", slides()),
            submenu("Turn texture", turns()),
            submenu("Flip texture", flips()),
            submenu("Justify texture", justifications()),
        ]
        .into_iter()
        .flatten()
        .collect(),
    ];
    Menu { title: "Brush", groups }
}

/// With the current material.
pub fn paint_selection(ctx: &mut EditorContext) -> Result<(), EditError> {
    ctx.level.session.document.edit("Paint", |tx| ops::paint_selected(tx, &ctx.tools.options.material))
}

fn flip_portalability(ctx: &mut EditorContext) -> Result<(), EditError> {
    let all: Vec<bool> = query::portalabilities(ctx.document()).collect();
    let wanted = (!all.is_empty()).then(|| all.contains(&false)).ok_or(EditError::NothingToMarkPortalable)?;
    ctx.tools.options.show_portalable = true;
    info!("Made it {}. Shift+P hides the tint and the ghost", if wanted { "portalable" } else { "not portalable" });
    ctx.document_mut().transact(|tx| ops::set_portalable(tx, wanted))
}

fn has_faces(ctx: &EditorContext) -> bool {
    !ctx.document().selected_faces().is_empty() || query::has_selected_brushes(ctx.document())
}

fn has_surfaces(ctx: &EditorContext) -> bool {
    has_faces(ctx) || query::has_selected_brushes_or_shapes(ctx.document())
}

fn on_faces(
    id: &'static str,
    label: &'static str,
    icon: Icon,
    action: impl Fn(&mut EditorContext) -> Result<(), EditError> + Send + Sync + 'static,
) -> Command {
    Command { is_for_faces: true, ..Command::fallible(id, label, icon, action).enabled(has_faces).repeating() }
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
            let action = move |ctx: &mut EditorContext| {
                let (direction, grid) = (ctx.view().camera.orientation * direction, ctx.tools.options.snapping.grid);
                ctx.document_mut()
                    .transact(|tx| ops::slide_texture(tx, direction.as_dvec3(), steps.map(|steps| steps * grid)))
            };
            on_faces(
                leak(format!("brush.slide_texture_{word}{}", amount.replace(' ', "_"))),
                leak(format!("Slide texture {word}{amount}")),
                icon,
                action,
            )
            .view_key(modifiers, key)
        })
    })
}

fn turns() -> impl Iterator<Item = Command> {
    [(15.0, PLAIN), (90.0, SHIFT)].into_iter().flat_map(|(degrees, modifiers)| {
        [("left", Icon::RotateCcw, Key::PageUp, degrees), ("right", Icon::RotateCw, Key::PageDown, -degrees)].map(
            |(word, icon, key, signed)| {
                let turn = move |document: &mut Document| {
                    document.transact(|tx| {
                        ops::edit_faces(tx, "Turn texture", |face, view| face.turn_texture(view.center, signed))
                    })
                };
                on_faces(
                    leak(format!("brush.turn_texture_{degrees}_{word}")),
                    leak(format!("Turn texture {degrees}° {word}")),
                    icon,
                    move |ctx| turn(ctx.document_mut()),
                )
                .view_key(modifiers, key)
            },
        )
    })
}

fn flips() -> [Command; 2] {
    [
        (0, "brush.flip_texture_across", "Flip texture across", Icon::FlipHorizontal2),
        (1, "brush.flip_texture_upside_down", "Flip texture upside down", Icon::FlipVertical2),
    ]
    .map(|(flipped, id, label, icon)| {
        on_faces(id, label, icon, move |ctx| {
            ctx.document_mut().transact(|tx| {
                ops::edit_faces(tx, "Flip texture", |face, view| {
                    face.remap(view.center, |axis, uv| uv.scale *= if axis == flipped { -1.0 } else { 1.0 })
                })
            })
        })
    })
}

fn justifications() -> [Command; 6] {
    let all = [
        (CommandId::JUSTIFY_LEFT, "Justify left", Icon::AlignStartVertical, 0, 0.0),
        (CommandId::JUSTIFY_CENTRE, "Justify centre", Icon::AlignCenterVertical, 0, 0.5),
        (CommandId::JUSTIFY_RIGHT, "Justify right", Icon::AlignEndVertical, 0, 1.0),
        (CommandId::JUSTIFY_TOP, "Justify top", Icon::AlignStartHorizontal, 1, 0.0),
        (CommandId::JUSTIFY_MIDDLE, "Justify middle", Icon::AlignCenterHorizontal, 1, 0.5),
        (CommandId::JUSTIFY_BOTTOM, "Justify bottom", Icon::AlignEndHorizontal, 1, 1.0),
    ];
    all.map(|(id, label, icon, axis, share)| {
        on_faces(id.0, label, icon, move |ctx| ctx.document_mut().transact(|tx| ops::justify_texture(tx, axis, share)))
    })
}
