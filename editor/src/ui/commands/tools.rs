use std::mem::discriminant;

use egui::Key;
use lucide_icons::Icon;
use transom_document::tools::{GridMode, Grips, Keep, Painting, Planting, Primitive, Tool};
use transom_document::{Sculpt, query};
use transom_level::shape::Form;
use transom_level::spline::Purpose;

use super::{CTRL, Command, Menu, PLAIN, SHIFT, submenu};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::widgets::form_icon;

pub(super) fn menu() -> Menu {
    let choose = |id, label, icon, tool| {
        Command::new(id, label, icon, move |ctx| choose_tool(ctx, tool))
            .checked(move |ctx| ctx.tools.options.tool == tool)
    };
    let tool = |id, label, icon, key, tool| choose(id, label, icon, tool).key(PLAIN, key);
    let shifted = |id, label, icon, key, tool| choose(id, label, icon, tool).key(SHIFT, key);

    let groups = vec![
        vec![
            tool("tools.select", "Select", Icon::MousePointer2, Key::Q, Tool::Select),
            tool("tools.move", "Move", Icon::Move, Key::W, Tool::Move),
            tool("tools.rotate", "Rotate", Icon::Rotate3d, Key::E, Tool::Rotate),
            tool("tools.scale", "Scale", Icon::Scaling, Key::R, Tool::Scale),
            tool("tools.draw_brush", "Draw brush", Icon::Box, Key::B, Tool::Brush),
            tool("tools.clip_brushes", "Clip brushes", Icon::Slice, Key::C, Tool::Clip),
            tool("tools.edit_vertices", "Edit vertices", Icon::VectorSquare, Key::V, Tool::Vertex),
            shifted("tools.bevel", "Bevel and inset", Icon::Squircle, Key::B, Tool::Bevel),
            shifted("tools.edit_splines", "Edit splines", Icon::Spline, Key::C, Tool::Spline),
            shifted("tools.paint_blend", "Paint a blend", Icon::Blend, Key::V, Tool::Blend),
            tool("tools.paint_faces", "Paint faces", Icon::PaintRoller, Key::T, Tool::Texture),
            tool("tools.measure", "Measure", Icon::Ruler, Key::M, Tool::Measure),
            tool("tools.place_pivot", "Place pivot", Icon::Locate, Key::O, Tool::Pivot),
            tool("tools.connect_entities", "Connect entities", Icon::Cable, Key::K, Tool::Connect),
            shifted("tools.sculpt_terrain", "Sculpt terrain", Icon::MountainSnow, Key::T, Tool::Terrain),
            shifted("tools.paint_foliage", "Paint foliage", Icon::Trees, Key::F, Tool::Foliage),
            choose("tools.place_the_sight_marker", "Place the sight marker", Icon::Telescope, Tool::Sight),
            shifted("tools.ai_grid", "AI grid", Icon::Route, Key::G, Tool::Grid),
        ],
        [
            submenu("Brush shape", shapes()),
            submenu("Clipping", clipping()),
            submenu("Handles", grips()),
            submenu("Bevelling", bevels()),
            submenu("Spline", splines()),
            submenu("Terrain", sculpts()),
            submenu("Foliage", plantings()),
            submenu("Round brush", sizes()),
            submenu("AI grid mode", grid_modes()),
        ]
        .into_iter()
        .flatten()
        .collect(),
        vec![
            toggle!("tools.snap_to_grid", "Snap to grid", Icon::Magnet, tools.options.snapping.on)
                .view_key(PLAIN, Key::G),
            Command::new("tools.finer_grid", "Finer grid", Icon::Minus, |ctx| {
                ctx.tools.options.snapping.scale_grid(0.5)
            })
            .view_key(PLAIN, Key::OpenBracket),
            Command::new("tools.coarser_grid", "Coarser grid", Icon::Plus, |ctx| {
                ctx.tools.options.snapping.scale_grid(2.0)
            })
            .view_key(PLAIN, Key::CloseBracket),
            toggle!("tools.local_axes", "Local axes", Icon::Axis3d, tools.options.local).view_key(PLAIN, Key::L),
            Command::new("tools.texture_lock", "Texture lock", Icon::LockKeyhole, |ctx| {
                ctx.document_mut().texture_lock ^= true
            })
            .view_key(SHIFT, Key::L)
            .checked(|ctx| ctx.document().texture_lock),
        ],
    ];
    Menu { title: "Tools", groups }
}

fn shapes() -> [Command; 8] {
    let shape = |id, label, form| (id, label, form_icon(form), Primitive::Shape(form));
    let shapes = [
        ("tools.draw_box", "Draw box", Icon::Box, Primitive::Box),
        ("tools.draw_wedge", "Draw wedge", Icon::TriangleRight, Primitive::Wedge),
        shape("tools.draw_cylinder", "Draw cylinder", Form::Cylinder),
        shape("tools.draw_cone", "Draw cone", Form::Cone),
        shape("tools.draw_dome", "Draw dome", Form::Dome),
        shape("tools.draw_arch", "Draw arch", Form::Arch),
        shape("tools.draw_stairs", "Draw stairs", Form::Stairs),
        shape("tools.draw_spiral_stairs", "Draw spiral stairs", Form::SpiralStairs),
    ];
    shapes.map(|(id, label, icon, primitive)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Brush);
            ctx.tools.options.primitive = primitive;
        };
        Command::new(id, label, icon, choose).checked(move |ctx| ctx.tools.options.primitive == primitive)
    })
}

fn clipping() -> [Command; 5] {
    let is_clipping = |ctx: &EditorContext| ctx.tools.options.tool == Tool::Clip;
    let keep = |id, label, icon, keep| {
        Command::new(id, label, icon, move |ctx| ctx.tools.options.keep = keep)
            .enabled(is_clipping)
            .checked(move |ctx| ctx.tools.options.keep == keep)
    };
    [
        Command::fallible("tools.cut_along_the_plane", "Cut along the plane", Icon::Scissors, |ctx| {
            ctx.tools.cut(&mut ctx.level.session.document)
        })
        .key(PLAIN, Key::Enter)
        .enabled(|ctx| ctx.tools.can_cut()),
        Command::new("tools.cycle_the_kept_side", "Cycle the kept side", Icon::RefreshCw, |ctx| {
            ctx.tools.options.keep = ctx.tools.options.keep.next()
        })
        .key(CTRL, Key::Enter)
        .enabled(is_clipping),
        keep("tools.keep_back", "Keep back", Icon::PanelLeft, Keep::Back),
        keep("tools.keep_front", "Keep front", Icon::PanelRight, Keep::Front),
        keep("tools.keep_both", "Keep both", Icon::Columns2, Keep::Both),
    ]
}

fn grips() -> [Command; 3] {
    let all = [
        ("tools.vertex_handles", "Vertex handles", Icon::CircleDot, Key::Num1, Grips::Vertices),
        ("tools.edge_handles", "Edge handles", Icon::Slash, Key::Num2, Grips::Edges),
        ("tools.face_handles", "Face handles", Icon::Square, Key::Num3, Grips::Faces),
    ];
    all.map(|(id, label, icon, key, grips)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Vertex);
            ctx.tools.options.grips = grips;
        };
        let command = Command::new(id, label, icon, choose)
            .view_key(PLAIN, key)
            .checked(move |ctx| ctx.tools.options.grips == grips);
        command.enabled(|ctx| ctx.tools.options.tool == Tool::Vertex)
    })
}

fn bevels() -> [Command; 3] {
    let all = [
        ("tools.bevel_edges", "Bevel edges", Icon::Slash, Grips::Edges),
        ("tools.bevel_corners", "Bevel corners", Icon::CircleDot, Grips::Vertices),
        ("tools.inset_faces", "Inset faces", Icon::SquareSquare, Grips::Faces),
    ];
    all.map(|(id, label, icon, grips)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Bevel);
            ctx.tools.options.bevel_grips = grips;
        };
        Command::new(id, label, icon, choose).checked(move |ctx| ctx.tools.options.bevel_grips == grips)
    })
}

/// Each begins a new one.
fn splines() -> [Command; 5] {
    let all = [
        ("tools.draw_sweep", "Draw a sweep", Icon::Spline, Purpose::Sweep),
        ("tools.draw_models", "Draw a row of models", Icon::Fence, Purpose::Models),
        ("tools.draw_road", "Draw a road", Icon::Milestone, Purpose::Road),
        ("tools.draw_river", "Draw a river", Icon::Waves, Purpose::River),
        ("tools.draw_path", "Draw a path", Icon::Route, Purpose::Path),
    ];
    all.map(|(id, label, icon, purpose)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Spline);
            ctx.tools.options.purpose = purpose;
            ctx.document_mut().select([]);
        };
        Command::new(id, label, icon, choose).checked(move |ctx| {
            query::selected_spline(ctx.document()).map_or(ctx.tools.options.purpose, |(_, own)| own.purpose) == purpose
        })
    })
}

fn sculpts() -> [Command; 9] {
    let all = [
        ("tools.raise_terrain", "Raise terrain", Icon::ArrowUpFromLine, Sculpt::Raise),
        ("tools.lower_terrain", "Lower terrain", Icon::ArrowDownToLine, Sculpt::Lower),
        ("tools.smooth_terrain", "Smooth terrain", Icon::Waves, Sculpt::Smooth),
        ("tools.flatten_terrain", "Flatten terrain", Icon::Minus, Sculpt::Flatten),
        ("tools.roughen_terrain", "Roughen terrain", Icon::Activity, Sculpt::Noise),
        ("tools.erode_terrain", "Erode terrain", Icon::CloudRain, Sculpt::Erode),
        ("tools.make_a_ramp", "Make a ramp", Icon::TriangleRight, Sculpt::Ramp),
        ("tools.paint_terrain", "Paint terrain", Icon::Paintbrush, Sculpt::Layer(1)),
        ("tools.cut_a_hole_in_terrain", "Cut a hole in terrain", Icon::CircleDashed, Sculpt::CutHole),
    ];
    all.map(|(id, label, icon, sculpt)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Terrain);
            ctx.tools.options.painting.sculpt = sculpt;
        };
        Command::new(id, label, icon, choose)
            .checked(move |ctx| discriminant(&ctx.tools.options.painting.sculpt) == discriminant(&sculpt))
    })
}

fn plantings() -> [Command; 4] {
    let all = [
        ("tools.plant_foliage", "Plant foliage", Icon::Sprout, Planting::Plant),
        ("tools.erase_foliage", "Erase foliage", Icon::Eraser, Planting::Erase),
        ("tools.thin_foliage", "Thin foliage", Icon::Scissors, Planting::Thin),
        ("tools.place_and_move_single_trees", "Place and move single trees", Icon::TreePine, Planting::Single),
    ];
    all.map(|(id, label, icon, planting)| {
        let choose = move |ctx: &mut EditorContext| {
            choose_tool(ctx, Tool::Foliage);
            ctx.tools.options.painting.planting = planting;
        };
        Command::new(id, label, icon, choose).checked(move |ctx| ctx.tools.options.painting.planting == planting)
    })
}

fn grid_modes() -> [Command; 3] {
    let all = [
        ("tools.find_a_path", "Find a path", Icon::Route, GridMode::Path),
        ("tools.paint_cells_in", "Paint cells in", Icon::SquarePlus, GridMode::PaintIn),
        ("tools.paint_cells_out", "Paint cells out", Icon::SquareMinus, GridMode::PaintOut),
    ];
    all.map(|(id, label, icon, mode)| {
        let choose = move |ctx: &mut EditorContext| {
            if ctx.tools.options.tool != Tool::Grid {
                choose_tool(ctx, Tool::Grid);
            }
            ctx.tools.options.grid_mode = mode;
        };
        Command::new(id, label, icon, choose).checked(move |ctx| ctx.tools.options.grid_mode == mode)
    })
}

fn sizes() -> [Command; 4] {
    let all = [
        ("tools.smaller_brush", "Smaller brush", Icon::Minus, PLAIN, Key::Minus, 0.8, 0.0),
        ("tools.larger_brush", "Larger brush", Icon::Plus, PLAIN, Key::Equals, 1.25, 0.0),
        ("tools.weaker_brush", "Weaker brush", Icon::Minus, SHIFT, Key::Minus, 1.0, -0.1),
        ("tools.stronger_brush", "Stronger brush", Icon::Plus, SHIFT, Key::Equals, 1.0, 0.1),
    ];
    all.map(|(id, label, icon, modifiers, key, factor, step)| {
        let change = move |ctx: &mut EditorContext| {
            let (tool, painting) = (ctx.tools.options.tool, &mut ctx.tools.options.painting);
            let radius = painting.radius_mut(tool);
            *radius = ((*radius * factor * 10.0).round() / 10.0).clamp(Painting::RADII[0], Painting::RADII[1]);
            let amount = painting.amount_mut(tool);
            *amount = (*amount + step).clamp(0.01, 1.0);
        };
        Command::new(id, label, icon, change)
            .view_key(modifiers, key)
            .enabled(|ctx| ctx.tools.options.tool.is_round_brush())
    })
}

fn choose_tool(ctx: &mut EditorContext, tool: Tool) {
    ctx.tools.choose(tool);
    match tool {
        Tool::Sight => ctx.reveal(PanelId::Sight),
        Tool::Texture => ctx.show_in(PanelId::Assets, PanelMessage::ShowMaterials),
        _ if tool.is_round_brush() => ctx.reveal(PanelId::Inspector),
        _ => {}
    }
}
