//! Every command has one definition, which feeds the menus, the toolbar, the palette and the keys.

/// A command that flips a flag of the editor, and is ticked while that is set.
macro_rules! toggle {
    ($id:literal, $label:literal, $icon:expr, $($field:ident).+) => {
        Command::new($id, $label, $icon, |ctx| ctx.$($field).+ ^= true).checked(|ctx| ctx.$($field).+)
    };
}

mod brush;
mod buttons;
mod edit;
mod file;
mod key_sheet;
mod layouts;
mod organise;
mod palette;
mod play;
mod shaping;
mod tools;
mod transform;
mod view;

use std::collections::HashMap;
use std::sync::LazyLock;

use egui::{Context, Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;
use transom_document::{EditError, query};

pub use self::brush::paint_selection;
pub use self::buttons::{labelled_button, menu_item, text_button, tool_button};
use super::preferences::KeyBindings;
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;

const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

/// Where a command's keys work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Even on the start screen.
    Always,
    Level,
    /// With the pointer over the viewport.
    View,
}

type Action = Box<dyn Fn(&mut EditorContext) -> Result<(), EditError> + Send + Sync>;
type Test = Box<dyn Fn(&EditorContext) -> bool + Send + Sync>;

pub struct Command {
    pub id: CommandId,
    pub label: &'static str,
    pub icon: Icon,
    /// Unless the designer has chosen others.
    pub default_keys: Vec<KeyboardShortcut>,
    /// The title of the submenu that it is in.
    pub submenu: Option<&'static str>,
    /// It shares its keys with commands for objects, and takes them while faces are selected.
    pub is_for_faces: bool,
    pub scope: Scope,
    /// Holding its key does it again.
    pub repeats: bool,
    /// It works while the level is being edited, and while it is played.
    pub works: [bool; 2],
    action: Action,
    enabled: Option<Test>,
    checked: Option<Test>,
}

pub struct Menu {
    pub title: &'static str,
    /// With a line between each and the next.
    pub groups: Vec<Vec<Command>>,
}

pub static MENUS: LazyLock<Vec<Menu>> = LazyLock::new(|| {
    vec![
        file::menu(),
        edit::menu(),
        transform::menu(),
        brush::menu(),
        organise::menu(),
        tools::menu(),
        view::menu(),
        play::menu(),
        view::window_menu(),
    ]
});

pub fn all() -> impl Iterator<Item = &'static Command> {
    MENUS.iter().flat_map(|menu| menu.groups.iter().flatten())
}

pub fn get(id: CommandId) -> Option<&'static Command> {
    static BY_ID: LazyLock<HashMap<CommandId, &Command>> =
        LazyLock::new(|| all().map(|command| (command.id, command)).collect());
    BY_ID.get(&id).copied()
}

pub fn run(ctx: &EditorContext, id: CommandId) {
    if let Some(command) = get(id) {
        command.run(ctx);
    }
}

/// Earlier versions saved key bindings by the command's label.
pub fn migrate_bindings(bindings: &mut KeyBindings) {
    for command in all() {
        let label = if command.id.0 == "brush.make_indoors" { "Make indoors" } else { command.label };
        if let Some(keys) = bindings.remove(label) {
            bindings.insert(command.id.0.into(), keys);
        }
    }
}

fn submenu(title: &'static str, commands: impl IntoIterator<Item = Command>) -> Vec<Command> {
    commands.into_iter().map(|command| Command { submenu: Some(title), ..command }).collect()
}

/// For a family of commands, whose ids and labels are made once, with the menus.
fn leak(text: String) -> &'static str {
    text.leak()
}

pub fn key_name(context: &Context, key: &KeyboardShortcut) -> String {
    context.format_shortcut(key).replace("OpenBracket", "[").replace("CloseBracket", "]")
}

/// Every command and its own keys, in Markdown.
pub fn key_reference() -> String {
    let row = |command: &Command| {
        let names = command.default_keys.iter().map(|key| key.format(&egui::ModifierNames::NAMES, false));
        let keys = Vec::from_iter(names).join(", ").replace("OpenBracket", "[").replace("CloseBracket", "]");
        let place = if command.scope == Scope::View { ", over the viewport" } else { "" };
        format!("| {} | {keys}{place} |\n", command.label)
    };
    let table = |menu: &Menu| {
        format!(
            "\n## {}\n\n| Command | Keys |\n|---|---|\n{}",
            menu.title,
            String::from_iter(menu.groups.iter().flatten().map(row))
        )
    };
    format!(
        "# Commands and keys\n\nGenerated from the menus. Shift+F1 in the editor rebinds them.\n{}",
        String::from_iter(MENUS.iter().map(table))
    )
}

impl Command {
    fn fallible(
        id: &'static str,
        label: &'static str,
        icon: Icon,
        action: impl Fn(&mut EditorContext) -> Result<(), EditError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            id: CommandId(id),
            label,
            icon,
            default_keys: Vec::new(),
            submenu: None,
            is_for_faces: false,
            scope: Scope::Level,
            repeats: false,
            works: [true, false],
            action: Box::new(action),
            enabled: None,
            checked: None,
        }
    }

    fn new(
        id: &'static str,
        label: &'static str,
        icon: Icon,
        action: impl Fn(&mut EditorContext) + Send + Sync + 'static,
    ) -> Self {
        Self::fallible(id, label, icon, move |ctx| {
            action(ctx);
            Ok(())
        })
    }

    fn key(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.default_keys.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    fn view_key(self, modifiers: Modifiers, key: Key) -> Self {
        Self { scope: Scope::View, ..self.key(modifiers, key) }
    }

    fn always(self) -> Self {
        Self { scope: Scope::Always, ..self }
    }

    fn in_play_too(self) -> Self {
        Self { works: [true; 2], ..self }
    }

    fn in_play_only(self) -> Self {
        Self { works: [false, true], ..self }
    }

    fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    fn enabled(self, test: impl Fn(&EditorContext) -> bool + Send + Sync + 'static) -> Self {
        Self { enabled: Some(Box::new(test)), ..self }
    }

    fn on_selection(self) -> Self {
        self.enabled(|ctx| !ctx.document().selection().is_empty())
    }

    fn on_brushes(self) -> Self {
        self.enabled(|ctx| query::has_selected_brushes_or_shapes(ctx.document()))
    }

    fn checked(self, test: impl Fn(&EditorContext) -> bool + Send + Sync + 'static) -> Self {
        Self { checked: Some(Box::new(test)), ..self }
    }

    pub fn is_enabled(&self, ctx: &EditorContext) -> bool {
        (self.scope == Scope::Always || !ctx.on_start_screen)
            && (self.works[0] && ctx.can_edit() || self.works[1] && ctx.session().is_playing())
            && self.enabled.as_ref().is_none_or(|test| test(ctx))
    }

    /// Of two commands with one key, this kind wins in the player, and the other with the editor's camera.
    pub fn is_for_play_alone(&self) -> bool {
        !self.works[0]
    }

    /// None for a command that is no switch.
    pub fn is_checked(&self, ctx: &EditorContext) -> Option<bool> {
        self.checked.as_ref().map(|test| test(ctx))
    }

    pub fn keys<'a>(&'a self, bindings: &'a KeyBindings) -> &'a [KeyboardShortcut] {
        bindings.get(self.id.0).unwrap_or(&self.default_keys)
    }

    pub fn shortcut(&self, ctx: &EditorContext) -> String {
        self.keys(&ctx.preferences.keys).first().map(|key| key_name(&ctx.egui, key)).unwrap_or_default()
    }

    /// Takes the key from any command that it would clash with, and gives the labels of those.
    pub fn rebind(&self, bindings: &mut KeyBindings, key: Option<KeyboardShortcut>) -> Vec<&'static str> {
        let meets = |other: &Self| (0..2).any(|mode| other.works[mode] && self.works[mode]);
        let clashes = |other: &&Self| other.id != self.id && meets(other) && other.is_for_faces == self.is_for_faces;
        let losers: Vec<_> =
            all().filter(clashes).filter(|other| key.is_some_and(|key| other.keys(bindings).contains(&key))).collect();
        for loser in &losers {
            let kept = loser.keys(bindings).iter().copied().filter(|other| Some(*other) != key).collect();
            bindings.insert(loser.id.0.into(), kept);
        }
        bindings.insert(self.id.0.into(), Vec::from_iter(key));
        losers.into_iter().map(|loser| loser.label).collect()
    }

    /// Queues it. A gesture that is under way is cancelled first, so that no command ever meets half an edit.
    pub fn run(&'static self, ctx: &EditorContext) {
        ctx.queue(|ctx| {
            if !self.is_enabled(ctx) {
                return Ok(());
            }
            ctx.tools.cancel(&mut ctx.level.session.document);
            (self.action)(ctx)
        });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use transom_document::Facing;

    use super::*;
    use crate::ui::preferences::Preferences;

    #[test]
    fn ids_are_unique_and_every_id_that_the_interface_uses_is_a_command() {
        let mut seen = HashSet::new();
        for CommandId(id) in all().map(|command| command.id) {
            let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.'));
            assert!(is_plain && id.contains('.') && seen.insert(id), "{id}");
        }
        for id in CommandId::NAMED.iter().copied().chain(Facing::ALL.map(CommandId::of_view)) {
            assert!(get(id).is_some(), "{id:?}");
        }
    }

    struct Saved(&'static str);

    impl eframe::Storage for Saved {
        fn get_string(&self, _: &str) -> Option<String> {
            Some(self.0.into())
        }

        fn set_string(&mut self, _: &str, _: String) {}

        fn remove_string(&mut self, _: &str) {}

        fn flush(&mut self) {}
    }

    #[test]
    fn bindings_that_were_saved_by_label_keep_working() {
        let saved = Saved(
            r#"(keys:{"Undo":[(modifiers:(alt:true,ctrl:false,shift:false,mac_cmd:false,command:false),logical_key:U)],
                "Save as…":[],"Turn texture 90° right":[],"Level Settings":[],"Make indoors":[],"Unknown":[]})"#,
        );
        let mut bindings = Preferences::load(Some(&saved)).keys;
        migrate_bindings(&mut bindings);
        let ids = [
            "Unknown",
            "brush.make_indoors",
            "brush.turn_texture_90_right",
            "edit.undo",
            "file.save_as",
            "window.settings",
        ];
        assert_eq!(Vec::from_iter(bindings.keys()), ids);
        let undo = get(CommandId::UNDO).map(|command| command.keys(&bindings));
        assert_eq!(undo, Some(&[KeyboardShortcut::new(Modifiers::ALT, Key::U)][..]));
    }

    #[test]
    fn rebinding_takes_the_key_from_the_command_that_had_it() {
        let (mut bindings, key) = (KeyBindings::new(), KeyboardShortcut::new(CTRL, Key::Y));
        assert_eq!(get(CommandId::UNDO).map(|undo| undo.rebind(&mut bindings, Some(key))), Some(vec!["Redo"]));
        assert_eq!(bindings["edit.undo"], [key]);
        assert_eq!(bindings["edit.redo"], [KeyboardShortcut::new(CTRL_SHIFT, Key::Z)]);
    }
}
