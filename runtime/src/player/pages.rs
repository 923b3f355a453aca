//! What each menu holds.

use transom_core::screen::with_alpha;
use transom_core::{Presentation, Word};
use transom_world::views::hud;

use super::controls::{ACTIONS, Action};
use super::menu::{Backdrop, Menu, Row, Value};
use super::saves::{Entry, Saves, Slot};
use super::settings::{Choice, Settings, Slider};
use crate::{Game, Quality};

const BLOOD: [u8; 4] = [110, 8, 8, 130];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Page {
    Title,
    Pause,
    Death,
    End,
    Settings,
    Controls,
    Save,
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Open(Page),
    Back,
    NewGame,
    Save(Slot),
    Load(Slot),
    LoadCheckpoint,
    /// Lets a dead player start again, in the level as it is now.
    Respawn,
    QuitToTitle,
    Quit,
    Cycle(Choice),
    Slide(Slider),
    Rebind(Action),
    ResetControls,
}

/// All that the menus show.
pub(super) struct Pages<'a> {
    pub game: &'a Game,
    pub settings: &'a Settings,
    pub saves: &'a Saves,
    pub has_checkpoint: bool,
    /// Whether no game is under way.
    pub is_on_title: bool,
    /// The command that waits for a key, or to be chosen again.
    pub pending: Option<Command>,
}

pub(super) fn field_of_view(game: &Game) -> f32 {
    game.world.scene.settings.field_of_view.to_degrees()
}

fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

impl Pages<'_> {
    pub fn menu(&self, page: Page) -> Menu<Command> {
        let presentation = self.presentation();
        let (heading, note) = match page {
            Page::Title => (self.game.pack.title().into(), presentation.subtitle().into()),
            Page::Pause => (self.say(Word::Paused), String::new()),
            Page::Death => (self.say(Word::YouDied), String::new()),
            Page::End => (self.say(Word::TheEnd), self.last_words()),
            Page::Settings => (self.say(Word::Settings), String::new()),
            Page::Controls => (self.say(Word::Controls), String::new()),
            Page::Save => (self.say(Word::SaveGame), String::new()),
            Page::Load => (self.say(Word::LoadGame), String::new()),
        };
        let picture = presentation.picture().filter(|path| self.game.pack.assets.find(path).is_some());
        let backdrop = match picture {
            Some(path) if self.is_on_title => Backdrop::Picture(self.game.pack.assets.texture(&path)),
            None if self.is_on_title => Backdrop::Clear,
            _ if self.game.is_dead() => Backdrop::Tint(BLOOD),
            _ => Backdrop::Tint(with_alpha(presentation.background(), 60)),
        };
        let is_banner = matches!(page, Page::Title | Page::Death | Page::End);
        Menu { heading, is_banner, note, rows: self.rows(page), backdrop }
    }

    fn rows(&self, page: Page) -> Vec<Row<Command>> {
        let entries = self.saves.entries();
        let load = (!entries.is_empty()).then_some((Word::LoadGame, Command::Open(Page::Load)));
        let settings = Some((Word::Settings, Command::Open(Page::Settings)));
        let (to_title, quit) = (Some((Word::QuitToTitle, Command::QuitToTitle)), Some((Word::Quit, Command::Quit)));
        let back = Some((Word::Back, Command::Back));
        let (first, buttons): (Vec<_>, &[_]) = match page {
            Page::Title => {
                let newest = entries.iter().find(|entry| entry.summary.is_some());
                let resume = newest.map(|entry| (Word::Continue, Command::Load(entry.slot)));
                (Vec::new(), &[resume, Some((Word::NewGame, Command::NewGame)), load, settings, quit])
            }
            Page::Pause => {
                let save = (!self.game.is_dead()).then_some((Word::SaveGame, Command::Open(Page::Save)));
                (Vec::new(), &[Some((Word::Resume, Command::Back)), save, load, settings, to_title, quit])
            }
            Page::Death if self.has_checkpoint => {
                (Vec::new(), &[Some((Word::LastCheckpoint, Command::LoadCheckpoint)), load, to_title])
            }
            Page::Death => (Vec::new(), &[Some((Word::TryAgain, Command::Respawn)), load, to_title]),
            Page::End => {
                let (again, stay) = ((Word::PlayAgain, Command::NewGame), (Word::KeepPlaying, Command::Back));
                (Vec::new(), &[to_title, Some(again), Some(stay), quit])
            }
            Page::Settings => (self.settings(), &[Some((Word::Controls, Command::Open(Page::Controls))), back]),
            Page::Controls => (self.controls(), &[Some((Word::ResetControls, Command::ResetControls)), back]),
            Page::Save => (Slot::numbered().map(|slot| self.slot(slot, Command::Save(slot))).collect(), &[back]),
            Page::Load => {
                (entries.iter().map(|entry| self.slot(entry.slot, Command::Load(entry.slot))).collect(), &[back])
            }
        };
        let buttons = buttons.iter().flatten().map(|(word, command)| self.row(*word, Value::None, *command));
        first.into_iter().chain(buttons).collect()
    }

    fn settings(&self) -> Vec<Row<Command>> {
        let settings = self.settings;
        let choice = |word, choice, text| self.row(word, Value::Choice(text), Command::Cycle(choice));
        let flag = |word, flag, is_on| choice(word, flag, self.say(if is_on { Word::On } else { Word::Off }));
        let slider = |word, slider: Slider, unit| {
            let (value, (least, most)) =
                (settings.value(slider, field_of_view(self.game)), slider.range().into_inner());
            let value = Value::Slider((value - least) / (most - least), format!("{value:.0}{unit}"));
            self.row(word, value, Command::Slide(slider))
        };
        let quality = settings.quality().map_or(Word::Automatic, |quality| match quality {
            Quality::Low => Word::Low,
            Quality::Medium => Word::Medium,
            Quality::High => Word::High,
        });
        let resolution = settings.resolution.map(|[width, height]| format!("{width} × {height}"));
        vec![
            choice(Word::Quality, Choice::Quality, self.say(quality)),
            flag(Word::Antialiasing, Choice::Antialiasing, settings.antialiasing),
            choice(Word::Resolution, Choice::Resolution, resolution.unwrap_or_else(|| self.say(Word::Automatic))),
            flag(Word::FullScreen, Choice::FullScreen, settings.full_screen),
            slider(Word::FieldOfView, Slider::FieldOfView, "°"),
            slider(Word::Sensitivity, Slider::Sensitivity, "%"),
            flag(Word::InvertLook, Choice::InvertLook, settings.invert_look),
            slider(Word::Volume, Slider::Volume, "%"),
            flag(Word::Captions, Choice::Captions, settings.captions),
        ]
    }

    fn controls(&self) -> Vec<Row<Command>> {
        let row = |(action, word, _)| {
            let text = match self.pending == Some(Command::Rebind(action)) {
                true => self.say(Word::PressAKey),
                false => self.settings.keys.key(action).name(self.presentation()),
            };
            self.row(word, Value::Text(text), Command::Rebind(action))
        };
        ACTIONS.map(row).into()
    }

    fn slot(&self, slot: Slot, command: Command) -> Row<Command> {
        let label = match slot {
            Slot::Auto => self.say(Word::Autosave),
            Slot::Checkpoint => self.say(Word::Checkpoint),
            Slot::Quick => self.say(Word::QuickSave),
            Slot::Numbered(number) => format!("{} {number}", self.say(Word::Slot)),
        };
        let text = match self.saves.entry(slot) {
            _ if self.pending == Some(command) => self.say(Word::ChooseAgain),
            Some(Entry { summary: Some((level, seconds)), .. }) => format!("{level}  ·  {}", clock(*seconds)),
            Some(_) => self.say(Word::Damaged),
            None => self.say(Word::Empty),
        };
        Row { label, value: Value::Text(text), command }
    }

    /// What the level last said, such as a score; then the time, and the credits.
    fn last_words(&self) -> String {
        let (world, presentation) = (&self.game.world, self.presentation());
        let mut lines = Vec::from_iter(hud::notices(&world.entities, &world.sim, presentation).pop());
        lines.push(format!("{} {}", self.say(Word::Time), clock(world.time())));
        lines.push(presentation.credits().into());
        lines.join("\n").trim().into()
    }

    fn row(&self, word: Word, value: Value, command: Command) -> Row<Command> {
        Row { label: self.say(word), value, command }
    }

    fn presentation(&self) -> Presentation<'_> {
        self.game.pack.presentation()
    }

    fn say(&self, word: Word) -> String {
        self.presentation().word(word).into()
    }
}
