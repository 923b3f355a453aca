//! Spreads the events of a slow frame over several.
//!
//! egui takes a frame's events as one moment: it finds only the widget under the last position, sees no drag that
//! begins and ends in one frame, and gives all its text to one field, whatever Tab or Enter came between.

use std::collections::VecDeque;

use egui::{Context, Event, Key, RawInput};

/// A popup is measured in the frame that opens it, and its field takes the keyboard in the next.
const FRAMES_TO_FOCUS: u8 = 1;

#[derive(Default)]
pub(super) struct Pacer {
    /// No widget is there to take an event, or earlier ones are still waiting.
    pub is_holding: bool,
    queue: VecDeque<Event>,
    /// What may have moved the keyboard, and for how many more frames that counts as part of the frame.
    settling: Option<(Kind, u8)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Move,
    Press,
    Release,
    Typed,
    /// A key that may move the keyboard, or open or close a dialog.
    Shortcut,
    /// Of a key or a modifier.
    Lifted,
}

impl Kind {
    fn of(event: &Event) -> Option<Self> {
        match event {
            Event::PointerMoved(_) => Some(Self::Move),
            Event::PointerButton { pressed, .. } => Some(if *pressed { Self::Press } else { Self::Release }),
            Event::Key { pressed: true, key, modifiers, .. }
                if modifiers.command || matches!(key, Key::Tab | Key::Enter | Key::Escape | Key::F2) =>
            {
                Some(Self::Shortcut)
            }
            Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut => {
                Some(Self::Typed)
            }
            Event::Key { pressed: false, .. } | Event::ModifiersChanged(_) => Some(Self::Lifted),
            _ => None,
        }
    }

    /// Whether it must wait until the keyboard has gone where `earlier` sent it.
    fn awaits_focus(self, earlier: Self) -> bool {
        matches!(
            (earlier, self),
            (Self::Release | Self::Shortcut, Self::Typed | Self::Shortcut) | (Self::Shortcut, Self::Press)
        )
    }

    /// A click stays together with the move that led to it, and so does a double click.
    fn needs_a_frame_after(self, earlier: &[Self]) -> bool {
        let has = |kind| earlier.contains(&kind);
        earlier.iter().any(|kind| self.awaits_focus(*kind))
            || match self {
                Self::Move | Self::Typed => has(Self::Press) || has(Self::Release),
                Self::Shortcut => has(Self::Press) || has(Self::Typed),
                Self::Press => has(Self::Typed),
                // A widget asks for the modifiers of its click after all events have been handed out.
                Self::Lifted => has(Self::Release),
                Self::Release => has(Self::Move) && !has(Self::Press),
            }
    }
}

impl Pacer {
    fn next_frame(&mut self) -> Vec<Event> {
        if self.is_holding {
            return Vec::new();
        }
        let settling = self.settling.take().filter(|(_, frames)| *frames > 0);
        self.settling = settling.map(|(kind, frames)| (kind, frames - 1));
        let (mut events, mut kinds) = (Vec::new(), Vec::new());
        while let Some(event) = self.queue.pop_front() {
            // The repeats of a held key stay together, or they would go on long after its release.
            if let Some(kind) = Kind::of(&event).filter(|_| events.last() != Some(&event)) {
                if kind.needs_a_frame_after(&kinds) || settling.is_some_and(|(earlier, _)| kind.awaits_focus(earlier)) {
                    self.queue.push_front(event);
                    break;
                }
                if matches!(kind, Kind::Release | Kind::Shortcut) {
                    self.settling = Some((kind, FRAMES_TO_FOCUS));
                }
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
            events.push(event);
        }
        events
    }

    /// The player's clicks and keys move no focus, and must not wait for it.
    pub fn stop_settling(&mut self) {
        self.settling = None;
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
