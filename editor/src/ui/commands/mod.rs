//! Every command has one definition, which feeds the menus, the toolbar, the palette and the keys.

mod edit;
mod file;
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
    pub keys: Vec<KeyboardShortcut>,
    pub scope: Scope,
    /// Holding its key does it again.
    pub repeats: bool,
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
        edit::transform_menu(),
        view::tools_menu(),
        view::menu(),
        view::play_menu(),
        view::window_menu(),
    ]
});

pub(super) fn all() -> impl Iterator<Item = &'static Command> {
    MENUS.iter().flat_map(|menu| menu.groups.iter().flatten())
}

pub(super) fn named(name: &str) -> &'static Command {
    all().find(|command| command.name == name).expect("the interface names only commands that exist")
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
            keys: Vec::new(),
            scope: Scope::Level,
            repeats: false,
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
        self.keys.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    fn view_key(self, modifiers: Modifiers, key: Key) -> Self {
        Self { scope: Scope::View, ..self.key(modifiers, key) }
    }

    fn always(self) -> Self {
        Self { scope: Scope::Always, ..self }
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

    fn checked(self, test: impl Fn(&App) -> bool + Send + Sync + 'static) -> Self {
        Self { checked: Some(Box::new(test)), ..self }
    }

    pub fn is_enabled(&self, app: &App) -> bool {
        (self.scope == Scope::Always || !app.on_start_screen) && self.enabled.as_ref().is_none_or(|test| test(app))
    }

    /// None for a command that is no switch.
    pub fn is_checked(&self, app: &App) -> Option<bool> {
        self.checked.as_ref().map(|test| test(app))
    }

    pub fn shortcut(&self, context: &Context) -> String {
        let text = self.keys.first().map(|key| context.format_shortcut(key)).unwrap_or_default();
        text.replace("OpenBracket", "[").replace("CloseBracket", "]")
    }

    /// A gesture that is under way is cancelled first, so that no command ever meets half an edit.
    pub fn run(&self, app: &mut App) {
        if self.is_enabled(app) {
            app.tools.cancel(&mut app.level.session.document);
            let result = (self.action)(app);
            app.report(result);
            app.context.request_repaint();
        }
    }
}
