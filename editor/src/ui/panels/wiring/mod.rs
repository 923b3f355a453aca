//! The level's wires as a graph, which is edited by dragging and pulses in Play.

mod graph;

use std::collections::{BTreeSet, HashMap};

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, Pos2, Rect, Response, Scene, Sense, Stroke, StrokeKind, TextStyle, Ui, vec2};
use lucide_icons::Icon;
use transom_core::Id;
use transom_document::query::{self, Endpoint, WireEdge};
use transom_document::{EditError, ops};
use transom_level::{Target, Wire};

use self::graph::{Graph, Node, ROW, TITLE};
use super::Panel;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, object_icon};
use crate::ui::{camera, theme};

/// In seconds.
const PULSE: f64 = 0.8;
const MARGIN: f32 = 14.0;
const READABLE_ZOOM: f32 = 0.85;
const MAX_SELECTED: usize = 32;
const HINT: &str = "Select entities to add them. Drag from an output to wire it.";

#[derive(Default)]
pub(super) struct WiringPanel {
    /// With the document's revision and the selected entities that it is of.
    graph: Option<(Graph, u64, BTreeSet<Id>)>,
    /// The part that is in view. None is the first corner, at a size that can be read.
    view: Option<Rect>,
}

/// A wire that is being dragged from an output.
struct NewWire {
    from: Id,
    output: String,
}

/// For each sender, output and receiver, how far its last signal has come, from 0 to 1.
type Pulses<'a> = HashMap<(Id, &'a str, Option<Id>), f32>;

impl Panel for WiringPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let document = ctx.document();
        let selected = document.selection().iter().copied().take(MAX_SELECTED);
        let selected = BTreeSet::from_iter(selected.filter(|id| document.indexes().entity(*id).is_some()));
        let added = selected.iter().find(|id| self.graph.as_ref().is_none_or(|(.., old)| !old.contains(id))).copied();
        self.graph.take_if(|(_, revision, own)| *revision != document.revision() || *own != selected);
        let (graph, ..) =
            self.graph.get_or_insert_with(|| (Graph::new(document, &selected), document.revision(), selected));
        if graph.nodes.is_empty() {
            return widgets::empty_state(ui, Icon::Workflow, "Select entities, and wire them here.");
        }
        widgets::line(ui, |ui| {
            if widgets::small_button(ui, Icon::Focus, "Show the whole graph", false).clicked() {
                self.view = Some(graph.bounds.expand(MARGIN));
            }
            widgets::paint_text(
                ui,
                ui.available_rect_before_wrap(),
                Align2::LEFT_CENTER,
                HINT,
                TextStyle::Small,
                theme::FAINT,
            );
        });
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 4.0, theme::CHROME);
        let (whole, room) = (graph.bounds.expand(MARGIN), ui.available_size_before_wrap());
        let zoom = (room / whole.size()).min_elem().clamp(READABLE_ZOOM, 1.2);
        let (mut view, pulses) = (self.view.unwrap_or(Rect::from_min_size(whole.min, room / zoom)), pulses(ctx));
        if let Some(added) = added.map(|id| graph.nodes[&Endpoint::Entity(id)].rect.expand(MARGIN))
            && !view.contains_rect(added)
        {
            view = view
                .translate((added.max - view.max).max(egui::Vec2::ZERO) + (added.min - view.min).min(egui::Vec2::ZERO));
            self.view = Some(view);
        }
        let shown = Scene::new().zoom_range(0.05..=1.2).show(ui, &mut view, |ui| {
            for (end, own) in graph.nodes.iter().filter(|(_, own)| ui.clip_rect().intersects(own.rect)) {
                node(ctx, ui, end, own);
            }
            graph.edges.iter().enumerate().for_each(|(index, own)| edge(ctx, ui, graph, (index, own), &pulses));
        });
        if shown.response.changed() {
            self.view = Some(view);
        }
    }

    fn works_in_play(&self) -> bool {
        true
    }
}

fn pulses(ctx: &EditorContext) -> Pulses<'_> {
    let world = ctx.session().world();
    let recent = world.events().iter().rev().take_while(|event| world.time() - event.time < PULSE);
    let pulses = recent.filter_map(|event| {
        let share = ((world.time() - event.time) / PULSE) as f32;
        Some(((event.from.object?, event.output.as_str(), event.to.object), share))
    });
    pulses.collect()
}

fn curve(from: Pos2, to: Pos2, stroke: Stroke) -> CubicBezierShape {
    let bend = vec2(((to.x - from.x).abs() / 2.0).max(40.0), 0.0);
    CubicBezierShape::from_points_stroke([from, from + bend, to - bend, to], false, Color32::TRANSPARENT, stroke)
}

fn title<'a>(ctx: &'a EditorContext, end: &'a Endpoint) -> &'a str {
    match end {
        Endpoint::Entity(id) => ctx.document().indexes().label_of(*id),
        Endpoint::Player => "The player",
        Endpoint::Activator => "The activator",
        Endpoint::Missing(name) => name,
    }
}

fn node(ctx: &EditorContext, ui: &Ui, end: &Endpoint, node: &Node) {
    let (document, rect) = (ctx.document(), node.rect);
    let id = if let Endpoint::Entity(id) = end { Some(*id) } else { None };
    let icon = match end {
        Endpoint::Entity(id) => document.object(*id).map_or(Icon::Diamond, |object| object_icon(object, document)),
        Endpoint::Player => Icon::PersonStanding,
        Endpoint::Activator => Icon::Pointer,
        Endpoint::Missing(_) => Icon::CircleQuestionMark,
    };
    let title = title(ctx, end);
    let response = named(ui.interact(rect, ui.scope_id().with(end), Sense::click()), &format!("{title} node"));
    let is_marked = id.is_some_and(|id| document.is_affected(id)) || response.dnd_hover_payload::<NewWire>().is_some();
    let rim = Stroke::new(1.0, if is_marked { theme::ACCENT } else { theme::HOVER });
    ui.painter().rect(rect, 5.0, theme::RAISED, rim, StrokeKind::Inside);
    widgets::paint_icon(ui, rect.min + vec2(14.0, TITLE / 2.0 + 1.0), icon, 13.0, theme::ACCENT);
    let room = Rect::from_min_max(rect.min + vec2(26.0, 2.0), rect.right_top() + vec2(-4.0, TITLE));
    widgets::paint_text(ui, room, Align2::LEFT_CENTER, title, TextStyle::Body, Color32::WHITE);
    let label = |port: Pos2, name: &str, align: Align2| {
        let row = Rect::from_center_size(Pos2::new(rect.center().x, port.y), vec2(rect.width() - 18.0, ROW));
        ui.painter().circle_filled(port, 3.5, theme::GO);
        widgets::paint_text(ui, row, align, name, TextStyle::Small, theme::TEXT).union(Rect::from_pos(port)).expand(3.0)
    };
    let inputs =
        Vec::from_iter(node.inputs.iter().map(|name| (label(node.input(name), name, Align2::LEFT_CENTER), name)));
    if let Some(new) = response.dnd_release_payload::<NewWire>() {
        let pointer = pointer_in_scene(ui).unwrap_or(rect.min);
        let input = inputs.into_iter().find(|(place, _)| place.contains(pointer)).map(|(_, name)| name.clone());
        let to = end.clone();
        ctx.queue(move |ctx| add_wire(ctx, &new, &to, input));
    }
    for name in &node.outputs {
        let place = label(node.output(name), name, Align2::RIGHT_CENTER);
        let Some(from) = id.filter(|_| ctx.can_edit()) else { continue };
        let port =
            ui.interact(place, response.id.with(name), Sense::drag()).on_hover_cursor(egui::CursorIcon::Crosshair);
        let port = named(port, &format!("{title}: {name}"));
        port.dnd_set_drag_payload(NewWire { from, output: name.clone() });
        if let Some(pointer) = pointer_in_scene(ui).filter(|_| port.dragged()) {
            ui.painter().add(curve(node.output(name), pointer, Stroke::new(2.0, theme::ACCENT)));
        }
    }
    if let Some(id) = id.filter(|_| response.clicked()) {
        let (adds, frames) = (ctx.keyboard.modifiers.command, response.double_clicked());
        ctx.update(move |ctx| {
            match query::holder_of(ctx.document(), id) {
                Some(own) if adds => ops::toggle_selected(ctx.document_mut(), own),
                own => ctx.document_mut().select(own),
            }
            if frames {
                camera::frame_selection(ctx);
            }
        });
    }
}

/// egui tells screen readers where a widget is in the scene, and not in the window.
fn named(response: Response, name: &str) -> Response {
    let response = widgets::named(response, name);
    let Rect { min, max } =
        response.ctx.layer_transform_to_global(response.layer_id).unwrap_or_default() * response.rect;
    let bounds = egui::accesskit::Rect::new(min.x.into(), min.y.into(), max.x.into(), max.y.into());
    response.ctx.accesskit_node_builder(response.id, |node| node.set_bounds(bounds));
    response
}

fn pointer_in_scene(ui: &Ui) -> Option<Pos2> {
    Some(ui.layer_transform_from_global(ui.layer_id()).unwrap_or_default() * ui.pointer_interact_pos()?)
}

/// With no input, it gets the receiver's usual one.
fn add_wire(ctx: &mut EditorContext, new: &NewWire, to: &Endpoint, input: Option<String>) -> Result<(), EditError> {
    let (document, from) = (ctx.document(), new.from);
    let (target, usual) = match to {
        &Endpoint::Entity(id) if id == from => return Ok(()),
        &Endpoint::Entity(id) if document.is_map() => {
            return ctx.document_mut().transact(|tx| ops::connect(tx, from, id));
        }
        Endpoint::Entity(id) => (Target::Id(*id), ops::usual_input(document, *id)),
        Endpoint::Player => (Target::Player, document.schemas().player.inputs.first()),
        Endpoint::Activator => (Target::Activator, document.schemas().player.inputs.first()),
        Endpoint::Missing(_) => return Ok(()),
    };
    let input = input.or(usual.map(|signal| signal.name.clone())).ok_or(EditError::Invalid("that takes no input"))?;
    let (wire, index) =
        (Wire::new(&new.output, target, &input), document.indexes().entity(from).map_or(0, |own| own.wires.len()));
    ctx.document_mut().edit("Add wire", |tx| ops::change_wires(tx, from, |wires| wires.push(wire.clone())))?;
    open_wire(ctx, from, index);
    Ok(())
}

fn open_wire(ctx: &mut EditorContext, from: Id, index: usize) {
    ops::select_holder(ctx.document_mut(), from);
    ctx.show_in(PanelId::Inspector, PanelMessage::OpenWire(from, index));
}

fn edge(ctx: &EditorContext, ui: &Ui, graph: &Graph, (index, edge): (usize, &WireEdge), pulses: &Pulses) {
    let (from, to) =
        (graph.nodes[&Endpoint::Entity(edge.from)].output(&edge.output), graph.nodes[&edge.to].input(&edge.input));
    if !ui.clip_rect().intersects(Rect::from_two_pos(from, to).expand(40.0)) {
        return;
    }
    let receiver = if let Endpoint::Entity(id) = edge.to { Some(id) } else { None };
    let pulse = pulses.get(&(edge.from, edge.output.as_str(), receiver)).copied();
    let path = curve(from, to, Stroke::NONE);
    // Nearer its receiver, since more wires share an output than an input.
    let middle = path.sample(0.62);
    let handle = ui.interact(
        Rect::from_center_size(middle, vec2(13.0, 13.0)),
        ui.scope_id().with(("wire", index)),
        Sense::click(),
    );
    let color = match () {
        _ if pulse.is_some() => Color32::WHITE,
        _ if handle.hovered() || handle.context_menu_opened() => theme::ACCENT,
        _ if edge.is_faulty => theme::ERROR,
        _ => theme::GO.gamma_multiply(0.8),
    };
    ui.painter().add(curve(from, to, Stroke::new(if pulse.is_some() { 2.5 } else { 1.5 }, color)));
    ui.painter().circle(middle, 3.5, theme::CHROME, Stroke::new(1.5, color));
    if let Some(share) = pulse {
        ui.painter().circle_filled(path.sample(share), 5.0, theme::ACCENT);
    }
    if edge.delay > 0.0 {
        let font = TextStyle::Small.resolve(ui.style());
        ui.painter().text(
            middle - vec2(0.0, 5.0),
            Align2::CENTER_BOTTOM,
            format!("{} s", edge.delay),
            font,
            theme::TEXT,
        );
    }
    if let Some(wire) = edge.wire {
        let (sender, receiver) = (ctx.document().indexes().label_of(edge.from), title(ctx, &edge.to));
        let name = format!("{sender}: {} → {receiver}: {}", edge.output, edge.input);
        let handle = named(handle, &format!("{name}{}", if pulse.is_some() { ", firing" } else { "" }));
        edit_wire(ctx, &handle, &name, edge.from, wire);
    }
}

fn edit_wire(ctx: &EditorContext, handle: &Response, name: &str, from: Id, index: usize) {
    if handle.clone().on_hover_text(format!("{name}\nClick to edit it. Right-click to remove it.")).clicked() {
        ctx.update(move |ctx| open_wire(ctx, from, index));
    }
    handle.context_menu(|ui| {
        ui.weak(name);
        let own = index.checked_sub(ops::inherited_wire_count(ctx.document(), from)).filter(|_| ctx.can_edit());
        let button = ui.add_enabled_ui(own.is_some(), |ui| widgets::button(ui, Icon::X, "Remove wire")).inner;
        if let Some(own) = own.filter(|_| button.clicked()) {
            ctx.edit_field("Remove wire", move |tx| ops::change_wires(tx, from, |wires| drop(wires.remove(own))));
        }
    });
}
