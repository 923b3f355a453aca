use std::collections::HashSet;

use egui::{Key, Modifiers};

use crate::ui::command_id::CommandId;

#[derive(Default)]
pub struct Keyboard {
    /// By position, so that flying works on any layout.
    pub held: HashSet<Key>,
    pub modifiers: Modifiers,
    /// As of the last frame: by now, an Escape has already taken the focus away.
    pub is_typing: bool,
    pub popup_is_open: bool,
    /// The command that the next key is to be bound to.
    pub rebinding: Option<CommandId>,
    /// The labels of the commands that the last rebinding took the key from.
    pub unbound: String,
}

impl Keyboard {
    /// 1, -1 or 0.
    pub fn axis(&self, more: Key, less: Key) -> f32 {
        f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less))
    }
}
