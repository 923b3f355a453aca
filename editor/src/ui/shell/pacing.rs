//! Spreads the events of a slow frame over several.
//!
//! egui takes a frame's events as one moment: it finds only the widget under the last position, sees no drag that
//! begins and ends in one frame, and gives a clicked field the keyboard a frame later.

use std::collections::VecDeque;

use egui::{Context, Event, RawInput};

#[derive(Default)]
pub(super) struct Pacer {
    /// No widget is there to take an event, or earlier ones are still waiting.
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
    /// Of a key or a modifier.
    Lifted,
}

impl Kind {
    fn of(event: &Event) -> Option<Self> {
        match event {
            Event::PointerMoved(_) => Some(Self::Move),
            Event::PointerButton { pressed, .. } => Some(if *pressed { Self::Press } else { Self::Release }),
            Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_) => Some(Self::Typed),
            Event::Key { pressed: false, .. } | Event::ModifiersChanged(_) => Some(Self::Lifted),
            _ => None,
        }
    }

    /// A click stays together with the move that led to it, and so does a double click.
    fn needs_a_frame_after(self, earlier: &[Self]) -> bool {
        match self {
            Self::Move | Self::Typed => earlier.contains(&Self::Press) || earlier.contains(&Self::Release),
            Self::Press => earlier.contains(&Self::Typed),
            // A widget asks for the modifiers of its click after all events have been handed out.
            Self::Lifted => earlier.contains(&Self::Release),
            Self::Release => earlier.contains(&Self::Move) && !earlier.contains(&Self::Press),
        }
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
            if kind.is_some_and(|kind| kind.needs_a_frame_after(&kinds)) {
                self.queue.push_front(event);
                break;
            }
            kinds.extend(kind.filter(|kind| !kinds.contains(kind)));
            events.push(event);
        }
        self.rests =
            kinds.contains(&Kind::Release) && self.queue.iter().any(|event| Kind::of(event) == Some(Kind::Typed));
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
