//! What the mouse does in the viewport: it moves the camera, or feeds the tools.

use egui::{DragAndDrop, Event, MouseWheelUnit, PointerButton, Pos2};
use glam::{Vec2, Vec3};
use transom_core::Id;
use transom_document::tools::Pointer;
use transom_document::{Facing, Placeable, ops, query};

use super::{ViewportPanel, hud};
use crate::ui::context::{EditorContext, Navigation, job_card_layer, report};
use crate::ui::{camera, placing};

/// A press of the right button that moves less than this is a click.
const CLICK_SLACK: f32 = 4.0;
const MAX_MENU_OBJECTS: usize = 8;

impl ViewportPanel {
    /// True if no widget is to see the event.
    pub fn handle_event(&mut self, ctx: &mut EditorContext, event: &Event) -> bool {
        match *event {
            Event::MouseMoved(motion) => {
                self.has_raw_motion = true;
                let reports = if self.grabs_cursor && ctx.viewport.is_on_x11 { 2.0 } else { 1.0 };
                self.motion[0] += Vec2::new(motion.x, motion.y) / reports;
            }
            Event::PointerMoved(position) => self.pointer_moved(ctx, position),
            Event::PointerGone => {
                ctx.viewport.hovered = false;
                ctx.tools.pointer_left();
            }
            Event::PointerButton { button, pressed: true, .. } if ctx.is_steering() => {
                ctx.viewport.playing.pressed.shoot = if button == PointerButton::Secondary { 2 } else { 1 };
            }
            _ if ctx.is_in_player() => {}
            Event::ModifiersChanged(_) => refresh_pointer(ctx),
            Event::PointerButton { pos, button, pressed, modifiers } => {
                ctx.keyboard.modifiers = modifiers;
                self.pointer_moved(ctx, pos);
                if pressed { self.button_pressed(ctx, button) } else { self.button_released(ctx, button) }
            }
            Event::MouseWheel { unit, delta, modifiers, .. }
                if ctx.viewport.hovered || ctx.viewport.is_navigating() =>
            {
                self.wheel(
                    ctx,
                    if unit == MouseWheelUnit::Point { delta.y / 50.0 } else { delta.y },
                    modifiers.command,
                );
                return true;
            }
            _ => {}
        }
        false
    }

    fn pointer_moved(&mut self, ctx: &mut EditorContext, position: Pos2) {
        let drag = position - std::mem::replace(&mut ctx.viewport.cursor, position);
        let is_held = ctx.tools.is_busy() && !ctx.viewport.is_dropping || ctx.viewport.is_navigating();
        let is_under =
            |facing: &Facing| ctx.viewport.is_shown(*facing) && ctx.viewport.rect_of(*facing).contains(position);
        if !is_held
            && !ctx.keyboard.popup_is_open
            && let Some(facing) = Facing::ALL.into_iter().find(is_under)
        {
            ctx.viewport.active = facing;
        }
        let (drag, view, is_covered) = (Vec2::new(drag.x, drag.y), ctx.view(), hud::covers(self, ctx, position));
        let is_in_player = ctx.is_in_player();
        self.motion[1] += drag;
        // The panel's very edge belongs to the divider beside it.
        let inside = ctx.viewport.rect().shrink(3.0).contains(position) && !is_covered;
        let top = ctx.egui.layer_id_at(position).filter(|top| *top != job_card_layer());
        let on_top = self.layer.is_some_and(|layer| top.is_none_or(|top| top == layer));
        ctx.viewport.hovered = inside && on_top && !ctx.has_dialog() && !ctx.on_start_screen;
        match ctx.viewport.navigation {
            _ if is_in_player => return,
            Some(Navigation::Look { from }) => {
                self.right_button_was_used |= from.distance(position) >= CLICK_SLACK;
                ctx.level.viewpoint.look(if self.right_button_was_used { drag } else { Vec2::ZERO });
            }
            Some(Navigation::Orbit { pivot }) => ctx.level.viewpoint.orbit(pivot, drag),
            Some(Navigation::Pan { anchor }) => ctx.level.viewpoint.pan(anchor, drag, view.size),
            Some(Navigation::Slide { from }) => {
                self.right_button_was_used |= from.distance(position) >= CLICK_SLACK;
                ctx.level.flat_views.pan(&view.camera, if self.right_button_was_used { drag } else { Vec2::ZERO });
            }
            None => follow_drop(ctx),
        }
        refresh_pointer(ctx);
    }

    fn button_pressed(&mut self, ctx: &mut EditorContext, button: PointerButton) {
        if button == PointerButton::Secondary && ctx.tools.is_busy() {
            self.right_button_was_used = true;
            return ctx.cancel_gesture();
        }
        if !ctx.viewport.hovered
            || ctx.viewport.is_navigating()
            || ctx.keyboard.popup_is_open && button == PointerButton::Primary
        {
            return;
        }
        take_keyboard(ctx);
        let (modifiers, pointer) = (ctx.keyboard.modifiers, placing::pointer(ctx));
        let navigation = match button {
            PointerButton::Primary if !ctx.can_edit() => return,
            PointerButton::Primary if let Some(id) = moved_entity_under(ctx, &pointer) => {
                return ops::select_holder(ctx.document_mut(), id);
            }
            PointerButton::Primary => {
                let (now, cursor) = (ctx.egui.time(), ctx.viewport.cursor);
                let earlier = self.last_press.replace((now, cursor));
                let delay = ctx.egui.options(|options| options.input_options.max_double_click_delay);
                self.is_second_click = earlier
                    .is_some_and(|(time, at)| now - time < delay && at.distance(cursor) < CLICK_SLACK)
                    && !self.is_second_click;
                let result = ctx.tools.press(&mut ctx.level.session.document, &pointer);
                report(result);
                return;
            }
            PointerButton::Middle | PointerButton::Secondary if pointer.viewport.is_flat() => {
                Navigation::Slide { from: ctx.viewport.cursor }
            }
            PointerButton::Middle if modifiers.shift => Navigation::Pan { anchor: anchor(ctx) },
            PointerButton::Secondary if modifiers.command => Navigation::Pan { anchor: anchor(ctx) },
            PointerButton::Secondary if !modifiers.alt => Navigation::Look { from: ctx.viewport.cursor },
            PointerButton::Middle | PointerButton::Secondary => Navigation::Orbit { pivot: orbit_pivot(ctx) },
            _ => return,
        };
        self.right_button_was_used = button != PointerButton::Secondary
            || !matches!(navigation, Navigation::Look { .. } | Navigation::Slide { .. });
        ctx.viewport.navigation = Some(navigation);
        self.last_time = self.last_time.max(ctx.egui.time() - 0.02);
    }

    fn button_released(&mut self, ctx: &mut EditorContext, button: PointerButton) {
        let pointer = placing::pointer(ctx);
        let document = &mut ctx.level.session.document;
        if button == PointerButton::Primary {
            // A drop anywhere else is for the widget there.
            if std::mem::take(&mut ctx.viewport.is_dropping) {
                DragAndDrop::clear_payload(&ctx.egui);
            }
            let stayed = self.last_press.is_some_and(|(_, at)| at.distance(ctx.viewport.cursor) < CLICK_SLACK);
            let is_double = ctx.tools.is_busy() && self.is_second_click && stayed;
            let mut result = ctx.tools.release(document, &pointer);
            if is_double {
                result = result.and_then(|()| ctx.tools.double_click(document, &pointer));
            }
            report(result);
        } else if ctx.viewport.navigation.take().is_some() && !self.right_button_was_used {
            let mut units = query::units_under(document, &pointer.viewport, pointer.pixel);
            units.truncate(MAX_MENU_OBJECTS);
            if !units.iter().any(|id| document.is_affected(*id)) {
                document.select(units.first().copied());
            }
            self.under_menu = units;
        }
    }

    fn wheel(&mut self, ctx: &mut EditorContext, notches: f32, steps_selection: bool) {
        if let Some(Navigation::Look { .. }) = ctx.viewport.navigation {
            self.right_button_was_used = true;
            ctx.level.viewpoint.change_speed(notches);
        } else if steps_selection && !ctx.tools.is_busy() {
            let pointer = placing::pointer(ctx);
            ops::step_selection(ctx.document_mut(), &pointer.viewport, pointer.pixel, notches > 0.0);
        } else if ctx.view().is_flat() {
            let Pointer { viewport, pixel, .. } = placing::pointer(ctx);
            ctx.level.flat_views.zoom(&viewport.camera, pixel - viewport.size / 2.0, notches);
            refresh_pointer(ctx);
        } else {
            let target = anchor(ctx);
            ctx.level.viewpoint.dolly(target, notches);
            refresh_pointer(ctx);
        }
    }
}

/// In Play, an entity that is not where the level has it, and so not where the tools look for it.
fn moved_entity_under(ctx: &EditorContext, pointer: &Pointer) -> Option<Id> {
    let (world, ray) = (&ctx.session().play_in_progress()?.world, pointer.viewport.ray(pointer.pixel));
    let (id, _) = world.sim.physics.cast(ray.origin, ray.direction, f32::MAX)?;
    let entity = world.entities.get(id).filter(|_| ctx.tools.options.tool.picks())?;
    let has_moved = entity.poses()[0].translation.distance(entity.rest.translation) > 0.1;
    (has_moved && !ctx.document().is_affected(entity.original)).then_some(entity.original)
}

/// Something other than the pointer has changed what it means.
pub fn refresh_pointer(ctx: &mut EditorContext) {
    if ctx.viewport.hovered || ctx.tools.is_busy() {
        let pointer = placing::pointer(ctx);
        let result = ctx.tools.moved(&mut ctx.level.session.document, &pointer);
        report(result);
    } else {
        ctx.tools.pointer_left();
    }
}

/// Shows what is being dragged from a panel in the level, for as long as it is over the viewport.
fn follow_drop(ctx: &mut EditorContext) {
    let (can_edit, document) = (ctx.can_edit(), &mut ctx.level.session.document);
    match (ctx.viewport.is_dropping, ctx.viewport.hovered, DragAndDrop::payload::<Placeable>(&ctx.egui)) {
        (false, true, Some(placeable)) if can_edit => {
            ctx.viewport.is_dropping = true;
            let result = ctx.tools.begin_drop(document, &placeable);
            take_keyboard(ctx);
            report(result);
        }
        (true, false, _) => {
            ctx.viewport.is_dropping = false;
            ctx.tools.cancel(document);
        }
        _ => {}
    }
}

/// What the camera turns about and moves toward: the surface under the pointer, or a point some way out.
fn anchor(ctx: &EditorContext) -> Vec3 {
    let (pointer, document) = (placing::aim(ctx), ctx.document());
    let ray = pointer.viewport.ray(pointer.pixel);
    let reach = document.shapes().level_bounds().map_or(12.0, |bounds| bounds.center().distance(ray.origin).max(4.0));
    let ground = ray.on_plane(Vec3::ZERO, Vec3::Y).filter(|point| point.distance(ray.origin) < reach * 2.0);
    query::cast(document, &ray, pointer.viewport.time, |_| true)
        .map(|hit| hit.point)
        .or(ground)
        .unwrap_or(ray.at(reach))
}

pub fn orbit_pivot(ctx: &EditorContext) -> Vec3 {
    let in_view = |point: &Vec3| {
        camera::project(ctx, ctx.viewport.active, *point).is_some_and(|at| ctx.viewport.rect().contains(at))
    };
    query::selection_bounds(ctx.document()).map(|bounds| bounds.center()).filter(in_view).unwrap_or_else(|| anchor(ctx))
}

/// A field that keeps the focus would swallow the keys meant for the viewport.
fn take_keyboard(ctx: &mut EditorContext) {
    ctx.egui.memory_mut(|memory| memory.stop_text_input());
    ctx.keyboard.is_typing = false;
}
