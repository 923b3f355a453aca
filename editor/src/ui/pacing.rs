//! Spreads the events of a slow frame over several.
//!
//! egui takes a frame's events as one moment: it finds only the widget under the last position, sees no drag that
//! begins and ends in one frame, and gives a clicked field the keyboard a frame later.

use std::collections::VecDeque;

use egui::{Context, Event, RawInput};

#[derive(Default)]
pub(super) struct Pacer {
    /// No widget is there to take an event.
    pub is_holding: bool,
    queue: VecDeque<Event>,
    /// Keys follow a click that has only just been handed out.
    rests: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Move,
    Press,
    Release,
    Typed,
}

impl Kind {
    fn of(event: &Event) -> Option<Self> {
        match event {
            Event::PointerMoved(_) => Some(Self::Move),
            Event::PointerButton { pressed, .. } => Some(if *pressed { Self::Press } else { Self::Release }),
            Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_) => Some(Self::Typed),
            _ => None,
        }
    }

    /// The presses and releases of a double click stay together.
    fn needs_a_frame_after(self, earlier: Self) -> bool {
        use Kind::*;
        matches!((earlier, self), (Press | Release, Move | Typed) | (Move, Release) | (Typed, Press))
    }
}

impl Pacer {
    fn next_frame(&mut self) -> Vec<Event> {
        if self.is_holding || std::mem::take(&mut self.rests) {
            return Vec::new();
        }
        let (mut events, mut kinds) = (Vec::new(), Vec::new());
        while let Some(event) = self.queue.pop_front() {
            let kind = Kind::of(&event);
            if kind.is_some_and(|kind| kinds.iter().any(|earlier| kind.needs_a_frame_after(*earlier))) {
                self.queue.push_front(event);
                break;
            }
            kinds.extend(kind.filter(|kind| !kinds.contains(kind)));
            events.push(event);
        }
        self.rests = kinds.contains(&Kind::Release) && self.queue.iter().any(|it| Kind::of(it) == Some(Kind::Typed));
        events
    }

    pub fn is_behind(&self) -> bool {
        !self.queue.is_empty()
    }
}

impl egui::Plugin for Pacer {
    fn debug_name(&self) -> &'static str {
        "Pacer"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.queue.extend(input.events.drain(..));
        input.events = self.next_frame();
    }
}
