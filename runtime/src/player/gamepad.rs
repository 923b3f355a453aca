//! Reads gamepads through gilrs. The one that was used last is the player's.

use gilrs::{Axis, GamepadId, Gilrs};
use glam::Vec2;

use super::controls::{Button, Pad};

const BUTTONS: [(gilrs::Button, Button); 11] = [
    (gilrs::Button::South, Button::South),
    (gilrs::Button::East, Button::East),
    (gilrs::Button::West, Button::West),
    (gilrs::Button::North, Button::North),
    (gilrs::Button::LeftTrigger2, Button::LeftTrigger),
    (gilrs::Button::RightTrigger2, Button::RightTrigger),
    (gilrs::Button::Start, Button::Start),
    (gilrs::Button::DPadUp, Button::Up),
    (gilrs::Button::DPadDown, Button::Down),
    (gilrs::Button::DPadLeft, Button::Left),
    (gilrs::Button::DPadRight, Button::Right),
];

/// None where the system offers no gamepads.
pub(super) struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn open() -> Self {
        Self(Gilrs::new().ok())
    }

    /// A pad after each of its events, so that a tap between two frames is not lost.
    pub fn poll(&mut self) -> Vec<Pad> {
        let Some(gilrs) = &mut self.0 else { return Vec::new() };
        std::iter::from_fn(|| gilrs.next_event().map(|event| state_of(gilrs, event.id))).collect()
    }
}

/// One that was unplugged holds nothing.
fn state_of(gilrs: &Gilrs, id: GamepadId) -> Pad {
    let Some(pad) = gilrs.connected_gamepad(id) else { return Pad::default() };
    let sticks = [[Axis::LeftStickX, Axis::LeftStickY], [Axis::RightStickX, Axis::RightStickY]];
    Pad {
        buttons: BUTTONS.into_iter().filter(|(theirs, _)| pad.is_pressed(*theirs)).map(|(_, ours)| ours).collect(),
        sticks: sticks.map(|axes| Vec2::from(axes.map(|axis| pad.value(axis)))),
    }
}
