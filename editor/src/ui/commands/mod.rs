//! Every command has one definition, which feeds the menus, the toolbar, the palette and the keys.

mod brush;
mod edit;
mod file;
mod organise;
mod play;
mod tools;
mod transform;
mod view;

use std::sync::LazyLock;

use egui::{Context, Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;
use transom_document::Refusal;

use super::App;

const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

/// Where a command's keys work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Even on the start screen.
    Always,
    Level,
    /// With the pointer over the viewport.
    View,
}

type Action = Box<dyn Fn(&mut App) -> Result<(), Refusal> + Send + Sync>;
type Test = Box<dyn Fn(&App) -> bool + Send + Sync>;

pub(super) struct Command {
    /// Unique.
    pub name: &'static str,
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

pub(super) struct Menu {
    pub title: &'static str,
    /// With a line between each and the next.
    pub groups: Vec<Vec<Command>>,
}

pub(super) static MENUS: LazyLock<Vec<Menu>> = LazyLock::new(|| {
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

pub(super) fn all() -> impl Iterator<Item = &'static Command> {
    MENUS.iter().flat_map(|menu| menu.groups.iter().flatten())
}

pub(super) fn named(name: &str) -> &'static Command {
    all().find(|command| command.name == name).expect("the interface names only commands that exist")
}

fn submenu(title: &'static str, commands: impl IntoIterator<Item = Command>) -> Vec<Command> {
    commands.into_iter().map(|command| Command { submenu: Some(title), ..command }).collect()
}

/// For a family of commands whose names are made up once, when the menus are.
fn name(text: String) -> &'static str {
    text.leak()
}

pub(super) fn key_name(context: &Context, key: &KeyboardShortcut) -> String {
    context.format_shortcut(key).replace("OpenBracket", "[").replace("CloseBracket", "]")
}

/// Every command and its own keys, in Markdown.
pub fn key_reference() -> String {
    let row = |command: &Command| {
        let names = command.default_keys.iter().map(|key| key.format(&egui::ModifierNames::NAMES, false));
        let keys = Vec::from_iter(names).join(", ").replace("OpenBracket", "[").replace("CloseBracket", "]");
        let place = if command.scope == Scope::View { ", over the viewport" } else { "" };
        format!("| {} | {keys}{place} |\n", command.name)
    };
    let table = |menu: &Menu| {
        format!(
            "\n## {}\n\n| Command | Keys |\n|---|---|\n{}",
            menu.title,
            String::from_iter(menu.groups.iter().flatten().map(row))
        )
    };
    format!(
        "# Commands and keys\n\nGenerated from the menus. F1 in the editor rebinds them.\n{}",
        String::from_iter(MENUS.iter().map(table))
    )
}

impl Command {
    fn fallible(
        name: &'static str,
        icon: Icon,
        action: impl Fn(&mut App) -> Result<(), Refusal> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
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

    fn new(name: &'static str, icon: Icon, action: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        Self::fallible(name, icon, move |app| {
            action(app);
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

    fn enabled(self, test: impl Fn(&App) -> bool + Send + Sync + 'static) -> Self {
        Self { enabled: Some(Box::new(test)), ..self }
    }

    fn on_selection(self) -> Self {
        self.enabled(|app| !app.document().selection().is_empty())
    }

    fn on_brushes(self) -> Self {
        self.enabled(|app| app.document().has_selected_brushes())
    }

    fn checked(self, test: impl Fn(&App) -> bool + Send + Sync + 'static) -> Self {
        Self { checked: Some(Box::new(test)), ..self }
    }

    pub fn is_enabled(&self, app: &App) -> bool {
        (self.scope == Scope::Always || !app.on_start_screen)
            && self.works[usize::from(app.session().is_playing())]
            && self.enabled.as_ref().is_none_or(|test| test(app))
    }

    /// None for a command that is no switch.
    pub fn is_checked(&self, app: &App) -> Option<bool> {
        self.checked.as_ref().map(|test| test(app))
    }

    pub fn keys<'a>(&'a self, app: &'a App) -> &'a [KeyboardShortcut] {
        app.preferences.keys.get(self.name).unwrap_or(&self.default_keys)
    }

    pub fn shortcut(&self, app: &App) -> String {
        self.keys(app).first().map(|key| key_name(&app.context, key)).unwrap_or_default()
    }

    /// Takes the key from any command that it would clash with, and gives those.
    pub fn rebind(&self, app: &mut App, key: Option<KeyboardShortcut>) -> Vec<&'static str> {
        let meets = |other: &Self| (0..2).any(|mode| other.works[mode] && self.works[mode]);
        let clashes =
            |other: &&Self| other.name != self.name && meets(other) && other.is_for_faces == self.is_for_faces;
        let losers: Vec<_> =
            all().filter(clashes).filter(|other| key.is_some_and(|key| other.keys(app).contains(&key))).collect();
        for loser in &losers {
            let kept = loser.keys(app).iter().copied().filter(|other| Some(*other) != key).collect();
            app.preferences.keys.insert(loser.name.into(), kept);
        }
        app.preferences.keys.insert(self.name.into(), Vec::from_iter(key));
        losers.into_iter().map(|loser| loser.name).collect()
    }

    /// A gesture that is under way is cancelled first, so that no command ever meets half an edit.
    pub fn run(&'static self, app: &mut App) {
        if self.is_enabled(app) {
            app.tools.cancel(&mut app.level.session.document);
            app.errand(self.name, &self.action);
        }
    }
}
