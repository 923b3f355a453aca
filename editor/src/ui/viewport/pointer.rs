//! What the mouse does in the viewport: it moves the camera, or feeds the tools.

use egui::{DragAndDrop, Event, MouseWheelUnit, PointerButton, Pos2};
use glam::{Vec2, Vec3};
use transom_document::tools::Pointer;
use transom_document::{Facing, Placeable};

use super::hud;
use crate::ui::{App, errand};

/// A press of the right button that moves less than this is a click.
const CLICK_SLACK: f32 = 4.0;
const MAX_MENU_OBJECTS: usize = 8;
const DOUBLE_CLICK_SECONDS: f64 = 0.35;

pub(super) enum Navigation {
    Look {
        from: Pos2,
    },
    Orbit {
        pivot: Vec3,
    },
    Pan {
        anchor: Vec3,
    },
    /// Pans an orthographic view.
    Slide {
        from: Pos2,
    },
}

impl App {
    /// True if no widget is to see the event.
    pub(in crate::ui) fn pointer_event(&mut self, event: &Event) -> bool {
        match *event {
            Event::MouseMoved(motion) => {
                self.viewport.has_raw_motion = true;
                self.viewport.motion[0] += Vec2::new(motion.x, motion.y);
            }
            Event::PointerMoved(position) => self.pointer_moved(position),
            Event::PointerGone => {
                self.viewport.hovered = false;
                self.tools.pointer_left();
            }
            Event::PointerButton { button, pressed: true, .. } if self.is_steering() => {
                self.viewport.playing.pressed.shoot = if button == PointerButton::Secondary { 2 } else { 1 };
            }
            _ if self.is_in_player() => {}
            Event::ModifiersChanged(_) => self.pointer_stayed(),
            Event::PointerButton { pos, button, pressed, modifiers } => {
                self.keyboard.modifiers = modifiers;
                self.pointer_moved(pos);
                if pressed { self.button_pressed(button) } else { self.button_released(button) }
            }
            Event::MouseWheel { unit, delta, modifiers, .. }
                if self.viewport.hovered || self.viewport.is_navigating() =>
            {
                self.wheel(if unit == MouseWheelUnit::Point { delta.y / 50.0 } else { delta.y }, modifiers.command);
                return true;
            }
            _ => {}
        }
        false
    }

    /// Cancels whatever the mouse is doing.
    pub(in crate::ui) fn let_go(&mut self) {
        self.tools.cancel(&mut self.level.session.document);
        self.viewport.navigation = None;
        if std::mem::take(&mut self.viewport.is_dropping) {
            DragAndDrop::clear_payload(&self.context);
            self.context.stop_dragging();
        }
    }

    /// Something other than the pointer has changed what it means.
    pub(in crate::ui) fn pointer_stayed(&mut self) {
        if self.viewport.hovered || self.tools.is_busy() {
            let pointer = self.pointer();
            let result = self.tools.moved(&mut self.level.session.document, &pointer);
            self.report(result);
        } else {
            self.tools.pointer_left();
        }
    }

    fn pointer_moved(&mut self, position: Pos2) {
        let drag = position - std::mem::replace(&mut self.viewport.cursor, position);
        let is_held = self.tools.is_busy() && !self.viewport.is_dropping || self.viewport.is_navigating();
        let is_under =
            |facing: &Facing| self.viewport.is_shown(*facing) && self.viewport.rect_of(*facing).contains(position);
        if let Some(facing) =
            Facing::ALL.into_iter().find(is_under).filter(|_| !is_held && !self.keyboard.popup_is_open)
        {
            self.viewport.active = facing;
        }
        let (drag, view, is_covered) = (Vec2::new(drag.x, drag.y), self.view(), hud::covers(self, position));
        let (is_in_player, panel) = (self.is_in_player(), &mut self.viewport);
        panel.motion[1] += drag;
        // The panel's very edge belongs to the divider beside it.
        let inside = panel.rect().shrink(3.0).contains(position) && !is_covered;
        let top = self.context.layer_id_at(position).filter(|top| *top != errand::card_layer());
        let on_top = panel.layer.is_some_and(|layer| top.is_none_or(|top| top == layer));
        panel.hovered = inside && on_top && self.dialog.is_none() && !self.on_start_screen;
        match panel.navigation {
            _ if is_in_player => return,
            Some(Navigation::Look { from }) => {
                panel.right_button_was_used |= from.distance(position) >= CLICK_SLACK;
                self.level.viewpoint.look(if panel.right_button_was_used { drag } else { Vec2::ZERO });
            }
            Some(Navigation::Orbit { pivot }) => self.level.viewpoint.orbit(pivot, drag),
            Some(Navigation::Pan { anchor }) => self.level.viewpoint.pan(anchor, drag, view.size),
            Some(Navigation::Slide { from }) => {
                panel.right_button_was_used |= from.distance(position) >= CLICK_SLACK;
                self.level.flat_views.pan(&view.camera, if panel.right_button_was_used { drag } else { Vec2::ZERO });
            }
            None => self.follow_drop(),
        }
        self.pointer_stayed();
    }

    /// Shows what is being dragged from a panel in the level, for as long as it is over the viewport.
    fn follow_drop(&mut self) {
        let document = &mut self.level.session.document;
        match (self.viewport.is_dropping, self.viewport.hovered, DragAndDrop::payload::<Placeable>(&self.context)) {
            (false, true, Some(placeable)) => {
                self.viewport.is_dropping = true;
                let result = self.tools.begin_drop(document, &placeable);
                self.take_keyboard();
                self.report(result);
            }
            (true, false, _) => {
                self.viewport.is_dropping = false;
                self.tools.cancel(document);
            }
            _ => {}
        }
    }

    /// What the camera turns about and moves toward: the surface under the pointer, or a point some way out.
    fn anchor(&self) -> Vec3 {
        let (pointer, document) = (self.aim(), self.document());
        let ray = pointer.viewport.ray(pointer.pixel);
        let reach = document.level_bounds().map_or(12.0, |bounds| bounds.center().distance(ray.origin).max(4.0));
        let ground = ray.on_plane(Vec3::ZERO, Vec3::Y).filter(|point| point.distance(ray.origin) < reach * 2.0);
        document.cast(&ray, pointer.viewport.time, |_| true).map(|hit| hit.point).or(ground).unwrap_or(ray.at(reach))
    }

    pub(super) fn orbit_pivot(&self) -> Vec3 {
        let in_view = |point: &Vec3| self.on_screen(*point).is_some_and(|at| self.viewport.rect().contains(at));
        self.document()
            .selection_bounds()
            .map(|bounds| bounds.center())
            .filter(in_view)
            .unwrap_or_else(|| self.anchor())
    }

    /// A field that keeps the focus would swallow the keys meant for the viewport.
    fn take_keyboard(&mut self) {
        self.context.memory_mut(|memory| memory.stop_text_input());
        self.keyboard.is_typing = false;
    }

    fn button_pressed(&mut self, button: PointerButton) {
        if button == PointerButton::Secondary && self.tools.is_busy() {
            self.viewport.right_button_was_used = true;
            return self.let_go();
        }
        if !self.viewport.hovered
            || self.viewport.is_navigating()
            || self.keyboard.popup_is_open && button == PointerButton::Primary
        {
            return;
        }
        self.take_keyboard();
        let (modifiers, pointer) = (self.keyboard.modifiers, self.pointer());
        let navigation = match button {
            PointerButton::Primary if self.session().is_playing() => {
                let hit = self.document().under(&pointer.viewport, pointer.pixel).next();
                return self.document_mut().select_units(hit.map(|hit| hit.id));
            }
            PointerButton::Primary => {
                let (now, cursor) = (self.context.time(), self.viewport.cursor);
                let earlier = self.viewport.last_press.replace((now, cursor));
                self.viewport.is_second_click = earlier
                    .is_some_and(|(time, at)| now - time < DOUBLE_CLICK_SECONDS && at.distance(cursor) < CLICK_SLACK)
                    && !self.viewport.is_second_click;
                let result = self.tools.press(&mut self.level.session.document, &pointer);
                self.report(result);
                return;
            }
            PointerButton::Middle | PointerButton::Secondary if pointer.viewport.is_flat() => {
                Navigation::Slide { from: self.viewport.cursor }
            }
            PointerButton::Middle if modifiers.shift => Navigation::Pan { anchor: self.anchor() },
            PointerButton::Secondary if modifiers.command => Navigation::Pan { anchor: self.anchor() },
            PointerButton::Secondary if !modifiers.alt => Navigation::Look { from: self.viewport.cursor },
            PointerButton::Middle | PointerButton::Secondary => Navigation::Orbit { pivot: self.orbit_pivot() },
            _ => return,
        };
        self.viewport.right_button_was_used = button != PointerButton::Secondary
            || !matches!(navigation, Navigation::Look { .. } | Navigation::Slide { .. });
        self.viewport.navigation = Some(navigation);
        self.viewport.last_time = self.viewport.last_time.max(self.context.time() - 0.02);
    }

    fn button_released(&mut self, button: PointerButton) {
        let pointer = self.pointer();
        let document = &mut self.level.session.document;
        if button == PointerButton::Primary {
            // A drop anywhere else is for the widget there.
            if std::mem::take(&mut self.viewport.is_dropping) {
                DragAndDrop::clear_payload(&self.context);
            }
            let stayed =
                self.viewport.last_press.is_some_and(|(_, at)| at.distance(self.viewport.cursor) < CLICK_SLACK);
            let is_double = self.tools.is_busy() && self.viewport.is_second_click && stayed;
            let mut result = self.tools.release(document, &pointer);
            if is_double {
                result = result.and_then(|()| self.tools.double_click(document, &pointer));
            }
            self.report(result);
        } else if self.viewport.navigation.take().is_some() && !self.viewport.right_button_was_used {
            let mut units = document.units_under(&pointer.viewport, pointer.pixel);
            units.truncate(MAX_MENU_OBJECTS);
            if !units.iter().any(|id| document.is_affected(*id)) {
                document.select(units.first().copied());
            }
            self.viewport.under_menu = units;
        }
    }

    fn wheel(&mut self, notches: f32, steps_selection: bool) {
        if let Some(Navigation::Look { .. }) = self.viewport.navigation {
            self.viewport.right_button_was_used = true;
            self.level.viewpoint.change_speed(notches);
        } else if steps_selection && !self.tools.is_busy() {
            let pointer = self.pointer();
            self.document_mut().step_selection(&pointer.viewport, pointer.pixel, notches > 0.0);
        } else if self.view().is_flat() {
            let Pointer { viewport, pixel, .. } = self.pointer();
            self.level.flat_views.zoom(&viewport.camera, pixel - viewport.size / 2.0, notches);
            self.pointer_stayed();
        } else {
            let target = self.anchor();
            self.level.viewpoint.dolly(target, notches);
            self.pointer_stayed();
        }
    }
}
