//! Keys, mouse and gamepad: what each is bound to, and the input that they add up to.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use serde::{Deserialize, Serialize};
use transom_core::{Presentation, Word};

use crate::Input;

const DEGREES_PER_COUNT: f32 = 0.12;
/// With a stick at its limit.
const DEGREES_PER_SECOND: f32 = 180.0;
/// The share of a stick's travel that does nothing.
const DEAD_ZONE: f32 = 0.15;
const MOUSE: &str = "Mouse";
/// They do this unless they are bound to something else.
const SECOND_KEYS: [(&str, Action); 5] = [
    ("ArrowUp", Action::Forward),
    ("ArrowDown", Action::Backward),
    ("ArrowLeft", Action::Left),
    ("ArrowRight", Action::Right),
    ("ControlRight", Action::Crouch),
];

pub(super) enum Event {
    Key {
        key: Key,
        is_down: bool,
        is_repeat: bool,
    },
    /// In pixels of the picture.
    Pointer(Vec2),
    /// In the mouse's own counts, to the right and down.
    Look(Vec2),
    #[cfg_attr(not(any(test, feature = "gamepad")), expect(dead_code))]
    Pad(Pad),
    FocusLost,
}

/// All that a gamepad holds now.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Pad {
    pub buttons: BTreeSet<Button>,
    /// The left and the right, each to the right and up.
    pub sticks: [Vec2; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "gamepad"), allow(dead_code))]
pub(super) enum Button {
    South,
    East,
    West,
    North,
    LeftTrigger,
    RightTrigger,
    Start,
    Up,
    Down,
    Left,
    Right,
}

impl Button {
    fn action(self) -> Option<Action> {
        match self {
            Self::South => Some(Action::Jump),
            Self::East => Some(Action::Crouch),
            Self::West => Some(Action::Use),
            Self::North => Some(Action::ChangeTool),
            Self::RightTrigger => Some(Action::Fire),
            Self::LeftTrigger => Some(Action::SecondFire),
            _ => None,
        }
    }
}

impl Pad {
    /// With the left stick standing in for the direction buttons, as it does in menus.
    fn all_buttons(&self) -> BTreeSet<Button> {
        let Vec2 { x, y } = self.sticks[0];
        let direction = match () {
            _ if x.abs().max(y.abs()) < 0.6 => None,
            _ if y.abs() >= x.abs() => Some(if y > 0.0 { Button::Up } else { Button::Down }),
            _ => Some(if x > 0.0 { Button::Right } else { Button::Left }),
        };
        self.buttons.iter().copied().chain(direction).collect()
    }

    fn stick(&self, index: usize) -> Vec2 {
        let (direction, length) = self.sticks[index].normalize_and_length();
        direction * ((length - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Forward,
    Backward,
    Left,
    Right,
    Jump,
    Crouch,
    Use,
    Fire,
    SecondFire,
    ChangeTool,
    QuickSave,
    QuickLoad,
}

/// In the order of [`Action`], each with its name and its first key.
pub(super) const ACTIONS: [(Action, Word, &str); 12] = [
    (Action::Forward, Word::Forward, "KeyW"),
    (Action::Backward, Word::Backward, "KeyS"),
    (Action::Left, Word::Left, "KeyA"),
    (Action::Right, Word::Right, "KeyD"),
    (Action::Jump, Word::Jump, "Space"),
    (Action::Crouch, Word::Crouch, "ControlLeft"),
    (Action::Use, Word::Use, "KeyE"),
    (Action::Fire, Word::Fire, "Mouse1"),
    (Action::SecondFire, Word::SecondFire, "Mouse2"),
    (Action::ChangeTool, Word::ChangeTool, "KeyQ"),
    (Action::QuickSave, Word::QuickSave, "F5"),
    (Action::QuickLoad, Word::QuickLoad, "F9"),
];

/// A key or a mouse button.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Key {
    /// Its place on the keyboard, as the W3C names it; or `Mouse` and a number.
    pub code: String,
    /// What the player's layout has there, if it is a letter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub letter: Option<String>,
}

impl Key {
    pub fn new(code: &str) -> Self {
        Self { code: code.into(), letter: None }
    }

    pub fn mouse(number: u16) -> Self {
        Self::new(&format!("{MOUSE}{number}"))
    }

    pub fn name(&self, presentation: Presentation) -> String {
        let code = self.code.as_str();
        let code = ["Key", "Digit"].iter().find_map(|prefix| code.strip_prefix(prefix)).unwrap_or(code);
        let sided = ["Left", "Right"].iter().find_map(|side| Some((side, code.strip_suffix(side)?)));
        match (&self.letter, code.strip_prefix(MOUSE), code.strip_prefix("Arrow"), sided) {
            (Some(letter), ..) if !code.starts_with("Numpad") => letter.clone(),
            (_, Some(number), ..) => format!("{} {number}", presentation.word(Word::MouseButton)),
            (_, _, Some(way), _) => {
                way.replace("Up", "↑").replace("Down", "↓").replace("Left", "←").replace("Right", "→")
            }
            (.., Some((side, key))) => format!("{side} {}", key.replace("Control", "Ctrl")),
            _ => code.into(),
        }
    }
}

/// The keys that the player has changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Bindings(BTreeMap<Action, Key>);

impl Bindings {
    pub fn key(&self, action: Action) -> Key {
        self.0.get(&action).cloned().unwrap_or_else(|| Key::new(ACTIONS[action as usize].2))
    }

    fn bound_to(&self, code: &str) -> Option<Action> {
        ACTIONS.iter().map(|(action, ..)| *action).find(|action| self.key(*action).code == code)
    }

    pub fn action(&self, code: &str) -> Option<Action> {
        self.bound_to(code)
            .or_else(|| SECOND_KEYS.iter().find(|(second, _)| *second == code).map(|(_, action)| *action))
    }

    /// The action that had the key gets this one's old key, so that none is left without.
    pub fn bind(&mut self, action: Action, key: Key) {
        if let Some(other) = self.bound_to(&key.code) {
            self.0.insert(other, self.key(action));
        }
        self.0.insert(action, key);
    }
}

/// What is held, and what has happened since the last frame.
#[derive(Default)]
pub(super) struct Controls {
    /// By their codes.
    keys: BTreeMap<String, Action>,
    pad: Pad,
    /// The pad's buttons that went down in the game, and not in a menu.
    buttons: BTreeSet<Button>,
    pressed: BTreeSet<Action>,
    counts: Vec2,
    /// Whether a gamepad was used more recently than a key.
    pub is_on_pad: bool,
}

impl Controls {
    pub fn press_key(&mut self, code: &str, action: Action) {
        self.keys.insert(code.into(), action);
        self.pressed.insert(action);
    }

    pub fn release_key(&mut self, code: &str) {
        self.keys.remove(code);
    }

    pub fn look(&mut self, counts: Vec2) {
        self.counts += counts;
    }

    /// Gives the buttons that have gone down.
    pub fn follow_pad(&mut self, pad: Pad) -> Vec<Button> {
        let pressed = Vec::from_iter(pad.all_buttons().difference(&self.pad.all_buttons()).copied());
        self.is_on_pad |= !pressed.is_empty();
        self.buttons.retain(|button| pad.buttons.contains(button));
        self.pad = pad;
        pressed
    }

    pub fn press_button(&mut self, button: Button) {
        self.buttons.insert(button);
        self.pressed.extend(button.action());
    }

    /// When the game stops getting the keys, and so would miss their release.
    pub fn let_go(&mut self) {
        *self = Self { pad: std::mem::take(&mut self.pad), is_on_pad: self.is_on_pad, ..Self::default() };
    }

    /// `look_scale` multiplies turning to the right and up.
    pub fn take_input(&mut self, seconds: f32, look_scale: Vec2) -> Input {
        let (pressed, counts) = (std::mem::take(&mut self.pressed), std::mem::take(&mut self.counts));
        let buttons = self.buttons.iter().filter_map(|button| button.action());
        let held = BTreeSet::from_iter(self.keys.values().copied().chain(buttons));
        let axis = |more, less| f32::from(held.contains(&more)) - f32::from(held.contains(&less));
        let walk = Vec2::new(axis(Action::Right, Action::Left), axis(Action::Forward, Action::Backward));
        // Squared, for fine aim near the middle.
        let stick = self.pad.stick(1) * self.pad.stick(1).length() * DEGREES_PER_SECOND * seconds.min(0.5);
        Input {
            walk: (walk + self.pad.stick(0)).clamp(Vec2::NEG_ONE, Vec2::ONE).into(),
            turn: ((counts * Vec2::new(1.0, -1.0) * DEGREES_PER_COUNT + stick) * look_scale).into(),
            jump: pressed.contains(&Action::Jump) || held.contains(&Action::Jump),
            crouch: held.contains(&Action::Crouch),
            interact: pressed.contains(&Action::Use),
            swap: pressed.contains(&Action::ChangeTool),
            shoot: [Action::Fire, Action::SecondFire].map(|action| pressed.contains(&action)),
        }
    }
}
