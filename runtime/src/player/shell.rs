//! A game with its menus. It is given events and time, and needs no window.

use std::path::PathBuf;

use glam::Vec2;
use transom_core::Word;
use transom_core::screen::ScreenShape;
use transom_world::views::hud;

use super::controls::{Action, Bindings, Button, Controls, Event, Key};
use super::menu::{self, Menu};
use super::pages::{self, Command, Page, Pages};
use super::saves::{Saves, Slot};
use super::settings::{Settings, Slider};
use crate::{Game, Input, SavedGame};

/// In seconds. With the longest frame added, it is still before the world would respawn the player.
const DEATH_DELAY: f64 = 0.8;
/// For what the goal's wires set off.
const END_DELAY: f64 = 1.5;
/// How long a notice shows, and how long one of a failure does.
const NOTICE_SECONDS: [f32; 2] = [2.0, 8.0];
const CLICK: &str = "Mouse1";

struct Notice {
    text: String,
    is_failure: bool,
    seconds_left: f32,
}

struct OpenPage {
    page: Page,
    selected: usize,
}

/// What lasts from a new or loaded game to the next.
#[derive(Default)]
struct Run {
    /// What death goes back to: the last checkpoint, or else the game that was loaded.
    checkpoint: Option<SavedGame>,
    /// The game's time when it reached its goal.
    finished_at: Option<f64>,
    has_shown_end: bool,
}

pub(super) struct Shell {
    pub game: Game,
    pub settings: Settings,
    /// Of the picture, in pixels.
    pub size: Vec2,
    pub monitor: [u32; 2],
    pub has_quit: bool,
    is_preview: bool,
    folder: Option<PathBuf>,
    /// As they were last read or written.
    stored_settings: Settings,
    saves: Saves,
    controls: Controls,
    /// The last is shown. With none, the game runs.
    pages: Vec<OpenPage>,
    pending: Option<Command>,
    pointer: Vec2,
    /// Whether the pointer drags the selected slider.
    is_dragging: bool,
    notice: Option<Notice>,
    run: Run,
    /// Whether the game is still as it started, so that a new game keeps what a program has set up.
    is_unplayed: bool,
}

impl Shell {
    pub fn new(game: Game, folder: Option<PathBuf>, is_preview: bool) -> Self {
        let opened = folder.as_deref().map_or_else(|| Ok(Settings::default()), Settings::open);
        let settings = opened.as_ref().cloned().unwrap_or_default();
        let mut shell = Self {
            game,
            stored_settings: settings.clone(),
            settings,
            size: Vec2::new(1280.0, 720.0),
            monitor: [u32::MAX; 2],
            has_quit: false,
            is_preview,
            saves: Saves::in_folder(folder.clone()),
            folder,
            controls: Controls::default(),
            pages: Vec::new(),
            pending: None,
            pointer: Vec2::NEG_ONE,
            is_dragging: false,
            notice: None,
            run: Run::default(),
            is_unplayed: true,
        };
        if let Err(error) = opened {
            shell.fail(Word::NotLoaded, error);
        }
        if !is_preview {
            shell.open(Page::Title);
        }
        shell
    }

    pub fn is_playing(&self) -> bool {
        self.pages.is_empty()
    }

    /// What prompts call the key that uses things.
    pub fn use_key(&self) -> String {
        match self.controls.is_on_pad {
            true => "X".into(),
            false => self.settings.keys.key(Action::Use).name(self.game.pack.presentation()),
        }
    }

    pub fn menu(&self) -> Option<Menu<Command>> {
        let pages = Pages {
            game: &self.game,
            settings: &self.settings,
            saves: &self.saves,
            has_checkpoint: self.run.checkpoint.is_some(),
            is_on_title: self.is_on_title(),
            pending: self.pending,
        };
        self.pages.last().map(|open| pages.menu(open.page))
    }

    pub fn shapes(&self) -> Vec<ScreenShape> {
        let presentation = self.game.pack.presentation();
        let mut shapes =
            self.menu().map_or_else(Vec::new, |menu| menu.shapes(self.selected(), presentation, self.size));
        if let Some(Notice { text, is_failure, .. }) = &self.notice {
            shapes.extend(menu::notice(text, *is_failure, presentation, self.size));
        }
        shapes
    }

    /// Lets real time pass. Under a menu, none does in the game.
    pub fn advance(&mut self, seconds: f32) {
        self.notice.take_if(|notice| {
            // One slow frame, as after loading, must not use it up.
            notice.seconds_left -= seconds.min(0.5);
            notice.seconds_left <= 0.0
        });
        self.game.view.field_of_view = self.settings.field_of_view;
        if !self.is_playing() {
            return;
        }
        self.is_unplayed = false;
        self.game.advance(seconds, &self.controls.take_input(seconds, self.settings.look_scale()));
        if self.game.take_checkpoint() && !self.game.is_dead() {
            self.save(Slot::Checkpoint);
        }
        let (world, run) = (&self.game.world, &mut self.run);
        run.finished_at = world.is_finished().then(|| run.finished_at.unwrap_or(world.time()));
        run.has_shown_end &= world.is_finished();
        if !run.has_shown_end && run.finished_at.is_some_and(|time| world.time() - time >= END_DELAY) {
            run.has_shown_end = true;
            self.open(Page::End);
        } else if hud::seconds_dead(&world.entities, &world.sim).is_some_and(|seconds| seconds >= DEATH_DELAY) {
            self.open(Page::Death);
        }
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key { key, is_down: false, .. } => {
                self.controls.release_key(&key.code);
                self.is_dragging &= key.code != CLICK;
            }
            Event::Key { key, is_repeat, .. } => self.press_key(key, is_repeat),
            Event::Pointer(position) => self.point_at(position),
            Event::Look(counts) if self.is_playing() => self.controls.look(counts),
            Event::Look(_) => {}
            Event::Pad(pad) => self.controls.follow_pad(pad).into_iter().for_each(|button| self.press_button(button)),
            Event::FocusLost if self.is_playing() && !self.is_preview => self.open(Page::Pause),
            Event::FocusLost => self.controls.let_go(),
        }
    }

    /// Keeps the settings and the game under way. If that fails it says so, and stays until it is asked again.
    pub fn quit(&mut self) {
        self.has_quit = self.wind_up(Command::Quit);
    }

    fn wind_up(&mut self, command: Command) -> bool {
        let is_insisted_on = self.pending == Some(command);
        let is_under_way = !self.is_on_title() && !self.game.is_dead() && !self.game.is_finished() && !self.is_preview;
        // A program's own classes may be unable to save, which is no reason to keep its player.
        let saved = is_under_way.then(|| self.game.save().ok()).flatten();
        let is_kept = self.keep_settings() & saved.is_none_or(|saved| self.write(Slot::Auto, &saved));
        self.pending = (!is_kept && !is_insisted_on).then_some(command);
        is_kept || is_insisted_on
    }

    fn press_key(&mut self, key: Key, is_repeat: bool) {
        self.controls.is_on_pad = false;
        let (code, action) = (key.code.as_str(), self.settings.keys.action(&key.code));
        let direction = match (code, action) {
            ("ArrowUp", _) | (_, Some(Action::Forward)) if code != CLICK => Some(Button::Up),
            ("ArrowDown", _) | (_, Some(Action::Backward)) if code != CLICK => Some(Button::Down),
            ("ArrowLeft", _) | (_, Some(Action::Left)) if code != CLICK => Some(Button::Left),
            ("ArrowRight", _) | (_, Some(Action::Right)) if code != CLICK => Some(Button::Right),
            _ => None,
        };
        match (code, action, self.pending) {
            _ if is_repeat && (direction.is_none() || self.is_playing() || self.pending.is_some()) => {}
            ("Escape", _, Some(Command::Rebind(_))) => self.pending = None,
            (_, _, Some(Command::Rebind(action))) => {
                self.pending = None;
                self.settings.keys.bind(action, key);
            }
            ("Escape", ..) if self.page() == Some(Page::Title) => self.quit(),
            ("Escape", ..) => self.press_button(Button::Start),
            (_, Some(Action::QuickSave), _) if self.is_playing() && !self.game.is_dead() => self.save(Slot::Quick),
            (_, Some(Action::QuickLoad), _) if self.is_playing() => self.load(Slot::Quick),
            (_, Some(action), _) if self.is_playing() => self.controls.press_key(code, action),
            _ if self.is_playing() => {}
            (CLICK, ..) => self.click(),
            ("Enter" | "NumpadEnter" | "Space", ..) => self.press_button(Button::South),
            (_, Some(Action::QuickLoad), _) => self.load(Slot::Quick),
            _ => direction.into_iter().for_each(|button| self.press_button(button)),
        }
    }

    /// In menus, keys stand for these too.
    fn press_button(&mut self, button: Button) {
        let Some(menu) = self.menu() else {
            return if button == Button::Start { self.open(Page::Pause) } else { self.controls.press_button(button) };
        };
        let (selected, count) = (self.selected(), menu.rows.len());
        match (button, menu.rows[selected].command) {
            // A gamepad's buttons are not rebound.
            _ if matches!(self.pending, Some(Command::Rebind(_))) => self.pending = None,
            (Button::Up, _) => self.select((selected + count - 1) % count),
            (Button::Down, _) => self.select((selected + 1) % count),
            (Button::Left | Button::Right, Command::Cycle(choice)) => {
                self.settings.cycle(choice, button == Button::Right, self.monitor);
            }
            (Button::Left | Button::Right, Command::Slide(slider)) => {
                let step = if button == Button::Right { Slider::STEP } else { -Slider::STEP };
                self.settings.set(slider, self.settings.value(slider, pages::field_of_view(&self.game)) + step);
            }
            (Button::South, command) => self.carry_out(command),
            (Button::East | Button::Start, _) if !matches!(self.page(), Some(Page::Title | Page::Death)) => {
                self.carry_out(Command::Back);
            }
            _ => {}
        }
    }

    fn point_at(&mut self, position: Vec2) {
        self.pointer = position;
        let Some(menu) = self.menu().filter(|_| !matches!(self.pending, Some(Command::Rebind(_)))) else { return };
        match (menu.rows[self.selected()].command, menu.row_at(position, self.size)) {
            (Command::Slide(slider), _) if self.is_dragging => {
                let (least, most) = slider.range().into_inner();
                self.settings.set(slider, least + (most - least) * menu.share_at(self.selected(), position, self.size));
            }
            (_, Some(index)) => self.select(index),
            (_, None) => {}
        }
    }

    fn click(&mut self) {
        let Some(menu) = self.menu() else { return };
        let Some(index) = menu.row_at(self.pointer, self.size) else { return };
        self.select(index);
        match menu.rows[index].command {
            Command::Slide(_) => {
                self.is_dragging = (-0.1..=1.1).contains(&menu.share_at(index, self.pointer, self.size));
                self.point_at(self.pointer);
            }
            Command::Cycle(choice) if menu.is_on_back_arrow(index, self.pointer, self.size) => {
                self.settings.cycle(choice, false, self.monitor);
            }
            command => self.carry_out(command),
        }
    }

    fn carry_out(&mut self, command: Command) {
        match command {
            Command::Open(page) => self.open(page),
            Command::Back => {
                self.pending = None;
                if matches!(self.pages.pop().map(|open| open.page), Some(Page::Settings | Page::Controls)) {
                    self.keep_settings();
                }
            }
            Command::NewGame => {
                self.restart();
                self.pages.clear();
            }
            Command::Save(slot) if self.saves.entry(slot).is_some() && self.pending != Some(command) => {
                self.pending = Some(command);
            }
            Command::Save(slot) => {
                self.pending = None;
                self.save(slot);
            }
            Command::Load(slot) => self.load(slot),
            Command::LoadCheckpoint => {
                if let Some(saved) = self.run.checkpoint.clone() {
                    self.resume(saved);
                }
            }
            Command::Respawn => {
                self.pages.clear();
                // Bounded, since a start may itself be deadly.
                for _ in 0..64 {
                    if self.game.is_dead() {
                        self.game.advance(transom_world::TICK, &Input::default());
                    }
                }
            }
            Command::QuitToTitle => {
                if self.wind_up(command) {
                    self.restart();
                    self.pages.clear();
                    self.open(Page::Title);
                }
            }
            Command::Quit => self.quit(),
            Command::Cycle(choice) => self.settings.cycle(choice, true, self.monitor),
            Command::Slide(_) => {}
            Command::Rebind(_) => self.pending = Some(command),
            Command::ResetControls => self.settings.keys = Bindings::default(),
        }
    }

    fn restart(&mut self) {
        if !std::mem::replace(&mut self.is_unplayed, true) {
            self.game.restart();
        }
        self.run = Run::default();
    }

    fn save(&mut self, slot: Slot) {
        let saved = match self.game.save() {
            Ok(saved) => saved,
            Err(error) => return self.fail(Word::NotSaved, error),
        };
        self.write(slot, &saved);
        // Death can go back to it even if the disk is full.
        if slot == Slot::Checkpoint {
            self.run.checkpoint = Some(saved);
        }
    }

    /// Says whether it was written, and gives that.
    fn write(&mut self, slot: Slot, saved: &SavedGame) -> bool {
        let written = self.saves.write(slot, saved);
        match &written {
            Ok(()) => self.tell(if slot == Slot::Checkpoint { Word::Checkpoint } else { Word::Saved }),
            Err(error) => self.fail(Word::NotSaved, error),
        }
        written.is_ok()
    }

    fn load(&mut self, slot: Slot) {
        match self.saves.read(slot) {
            Ok(saved) => self.resume(saved),
            Err(_) if self.saves.entry(slot).is_none() => self.tell(Word::NothingSaved),
            Err(error) => self.fail(Word::NotLoaded, error),
        }
    }

    fn resume(&mut self, saved: SavedGame) {
        if let Err(error) = self.game.load(&saved) {
            return self.fail(Word::NotLoaded, error);
        }
        self.is_unplayed = false;
        self.run = Run { checkpoint: Some(saved), finished_at: None, has_shown_end: self.game.is_finished() };
        self.pages.clear();
        self.tell(Word::Loaded);
    }

    /// False if they could not be written.
    fn keep_settings(&mut self) -> bool {
        let Some(folder) = self.folder.as_ref().filter(|_| self.settings != self.stored_settings) else { return true };
        let written = self.settings.write(folder);
        match &written {
            Ok(()) => self.stored_settings = self.settings.clone(),
            Err(error) => self.fail(Word::NotSaved, error),
        }
        written.is_ok()
    }

    fn tell(&mut self, word: Word) {
        let text = self.game.pack.presentation().word(word).into();
        self.notice = Some(Notice { text, is_failure: false, seconds_left: NOTICE_SECONDS[0] });
    }

    fn fail(&mut self, word: Word, cause: impl std::fmt::Display) {
        let text = format!("{}: {cause}", self.game.pack.presentation().word(word));
        self.notice = Some(Notice { text, is_failure: true, seconds_left: NOTICE_SECONDS[1] });
    }

    fn open(&mut self, page: Page) {
        self.controls.let_go();
        self.pending = None;
        self.pages.push(OpenPage { page, selected: 0 });
    }

    fn page(&self) -> Option<Page> {
        self.pages.last().map(|open| open.page)
    }

    fn is_on_title(&self) -> bool {
        self.pages.first().is_some_and(|open| open.page == Page::Title)
    }

    fn selected(&self) -> usize {
        self.pages.last().map_or(0, |open| open.selected)
    }

    fn select(&mut self, index: usize) {
        if let Some(open) = self.pages.last_mut().filter(|open| open.selected != index) {
            (open.selected, self.pending) = (index, None);
        }
    }
}
