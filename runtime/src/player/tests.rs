//! The shell, driven as a player drives it.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use glam::{Vec2, Vec3};
use transom_core::screen::ScreenShape;

use super::controls::{Button, Event, Key, Pad};
use super::shell::Shell;
use crate::{Entity, Game, Pack, Quality, Spawn};

fn start(folder: &Path) -> Shell {
    let pack = Pack::from_bytes(include_bytes!("../../examples/yard.tpack")).unwrap();
    Shell::new(Game::new(&pack), Some(folder.to_owned()), false)
}

fn in_game(folder: &Path) -> Shell {
    let mut shell = start(folder);
    shell.choose("New game");
    shell.wait(0.5);
    shell
}

impl Shell {
    fn key(&mut self, code: &str, is_down: bool) {
        self.handle(Event::Key { key: Key::new(code), is_down, is_repeat: false });
    }

    fn tap(&mut self, codes: &str) {
        for code in codes.split(' ') {
            self.key(code, true);
            self.key(code, false);
        }
    }

    fn tap_pad(&mut self, buttons: &[Button]) {
        for button in buttons {
            self.handle(Event::Pad(Pad { buttons: [*button].into(), ..Pad::default() }));
            self.handle(Event::Pad(Pad::default()));
        }
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds * 4.0) as u32).for_each(|_| self.advance(0.25));
    }

    /// Gives how far the player has gone.
    fn hold(&mut self, code: &str) -> f32 {
        let before = self.position();
        self.key(code, true);
        self.wait(0.25);
        self.key(code, false);
        self.wait(0.5);
        self.position().distance(before)
    }

    fn position(&self) -> Vec3 {
        self.game.player_position().into()
    }

    /// Of the first text that begins so.
    fn place_of(&self, start: &str) -> Option<Vec2> {
        self.shapes().into_iter().find_map(|shape| match shape {
            ScreenShape::Text(text) if text.text.starts_with(start) => Some(text.rect.center()),
            _ => None,
        })
    }

    fn shows(&self, start: &str) -> bool {
        self.place_of(start).is_some()
    }

    #[track_caller]
    fn choose(&mut self, label: &str) {
        self.handle(Event::Pointer(self.place_of(label).expect(label)));
        self.tap("Mouse1");
    }
}

#[test]
fn the_game_waits_on_its_title_and_stands_still_while_paused() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = start(folder.path());
    shell.wait(1.0);
    assert!(shell.shows("yard") && !shell.shows("Continue") && shell.game.world.time() == 0.0);
    let added = shell.game.spawn(Spawn::new("goal", [50.0, 0.0, 0.0])).unwrap();
    shell.tap("Enter");
    assert!(shell.hold("KeyW") > 0.5 && shell.game.get(added).is_some());

    shell.key("KeyW", true);
    shell.handle(Event::FocusLost);
    let time = shell.game.world.time();
    shell.wait(1.0);
    assert!(shell.shows("Paused") && shell.game.world.time() == time);
    shell.tap("Escape");
    assert!(shell.is_playing() && shell.hold("KeyZ") < 0.01, "no key sticks");
}

#[test]
fn settings_are_changed_by_key_and_pointer_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = start(folder.path());
    (shell.monitor, shell.size) = ([1366, 768], Vec2::new(700.0, 900.0));
    shell.choose("Settings");
    shell.tap("ArrowRight ArrowRight ArrowDown Enter ArrowDown ArrowLeft ArrowDown ArrowDown ArrowRight");
    shell.choose("Captions");
    let knob = shell.place_of("Volume").unwrap().with_x(shell.place_of("Medium").unwrap().x);
    shell.handle(Event::Pointer(knob));
    shell.key("Mouse1", true);
    shell.handle(Event::Pointer(Vec2::ZERO));
    shell.key("Mouse1", false);
    shell.handle(Event::Pointer(knob));
    shell.tap("Escape");

    let mut shell = in_game(folder.path());
    let settings = &shell.settings;
    assert_eq!((settings.quality(), settings.resolution), (Some(Quality::Medium), Some([1280, 720])));
    assert!(!settings.antialiasing && !settings.captions && settings.gain() == 0.0);
    shell.wait(0.25);
    assert_eq!(shell.game.camera().field_of_view.round(), 75.0);
}

#[test]
fn a_key_is_rebound_and_the_action_that_had_it_gets_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = in_game(folder.path());
    shell.tap("Escape");
    for label in ["Settings", "Controls", "Jump"] {
        shell.choose(label);
    }
    assert!(shell.shows("Press a key"));
    shell.tap("Escape");
    assert!(shell.shows("Space") && shell.shows("Left Ctrl") && shell.shows("Mouse 2"));
    shell.choose("Forward");
    shell.tap("KeyE Escape Escape Escape");
    assert!(shell.hold("KeyW") < 0.01 && shell.hold("KeyE") > 0.5 && shell.hold("ArrowDown") > 0.5);
    assert_eq!(start(folder.path()).use_key(), "W");
}

#[test]
fn a_gamepad_drives_the_menus_and_the_player() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = start(folder.path());
    let sticks =
        |left: [f32; 2], right: [f32; 2]| Event::Pad(Pad { sticks: [left.into(), right.into()], ..Pad::default() });
    shell.handle(sticks([0.1, -0.8], [0.0; 2]));
    shell.handle(sticks([0.1, -1.0], [0.0; 2]));
    shell.tap_pad(&[Button::South]);
    assert!(shell.shows("Quality"));
    shell.tap_pad(&[Button::East, Button::East, Button::Up, Button::South]);
    shell.wait(0.25);
    let (start, facing) = (shell.position(), shell.game.eye().forward());
    assert!(shell.is_playing() && !shell.has_quit && start.y < 0.1 && shell.use_key() == "X");

    shell.handle(sticks([0.1, 0.0], [0.0, 0.1]));
    shell.wait(0.5);
    assert!(shell.position().distance(start) < 0.01 && shell.game.eye().forward() == facing, "a stick may drift");
    shell.handle(sticks([0.0, 1.0], [1.0, 0.0]));
    shell.wait(0.5);
    assert!(shell.position().distance(start) > 1.0);
    assert!(shell.game.eye().forward().distance(facing.cross(Vec3::Y)) < 0.01);
    shell.tap_pad(&[Button::Start]);
    assert!(shell.shows("Paused"));
}

#[test]
fn games_are_saved_quickly_in_slots_and_on_quitting() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = in_game(folder.path());
    shell.tap("F9");
    assert!(shell.shows("Nothing is saved"));
    let first = shell.position();
    shell.tap("F5");
    shell.hold("KeyW");
    let second = shell.position();
    shell.tap("Escape");
    shell.choose("Save game");
    shell.choose("Slot 2");
    shell.tap("F9");
    assert!(shell.is_playing() && shell.position() == first);

    shell.tap("Escape");
    shell.choose("Save game");
    shell.choose("Slot 2");
    assert!(shell.shows("Choose it again"));
    shell.tap("Escape Escape");
    shell.hold("KeyD");
    let last = shell.position();
    shell.quit();
    assert!(shell.has_quit);
    for (labels, position) in [(&["Load game", "Autosave"], last), (&["Load game", "Slot 2"], second)] {
        let mut shell = start(folder.path());
        labels.iter().for_each(|label| shell.choose(label));
        assert_eq!(shell.position(), position);
    }
    shell.tap("Escape");
    shell.choose("Quit to title");
    assert_ne!(shell.position(), last);
    shell.choose("Continue");
    assert_eq!(shell.position(), last);
}

#[test]
fn death_waits_for_the_player_and_goes_back_to_the_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = in_game(folder.path());
    let die = |shell: &mut Shell| {
        shell.game.send(Entity::PLAYER, "hurt", "1000").unwrap();
        shell.tap("F5");
        (0..10).for_each(|_| shell.advance(0.5));
        shell.tap("Escape");
        assert!(shell.game.is_dead() && shell.shows("You died") && !folder.path().join("quick.tsave").exists());
    };
    die(&mut shell);
    shell.choose("Try again");
    assert!(shell.is_playing() && shell.game.health() == 100.0);

    shell.hold("KeyW");
    let checkpoint = shell.game.spawn(Spawn::new("player_start", [0.0; 3]).flag("checkpoint", true)).unwrap();
    shell.game.send(checkpoint, "activate", "").unwrap();
    shell.wait(0.25);
    let reached = shell.position();
    for _ in 0..2 {
        shell.hold("KeyD");
        die(&mut shell);
        shell.choose("Last checkpoint");
        assert!(shell.is_playing() && shell.position() == reached && !shell.game.is_dead());
    }
}

#[test]
fn the_end_is_shown_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = in_game(folder.path());
    let goal = shell.game.spawn(Spawn::new("goal", [50.0, 0.0, 0.0])).unwrap();
    shell.game.send(goal, "finish", "").unwrap();
    shell.wait(3.0);
    assert!(shell.shows("The end") && shell.shows("Time 0:0"));
    shell.choose("Keep playing");
    shell.wait(3.0);
    shell.tap("Escape");
    shell.choose("Quit to title");
    assert!(!shell.shows("Continue"));
    shell.choose("New game");
    assert!(!shell.game.is_finished());
}

#[test]
fn damaged_files_are_named_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("settings.json", "{");
    write("quick.tsave", "damaged");
    let mut shell = start(folder.path());
    assert!(shell.shows("Not loaded: ") && !shell.shows("Continue"));
    shell.choose("Settings");
    shell.tap("Enter Escape");
    assert_eq!(std::fs::read(folder.path().join("settings.json.bak")).unwrap(), b"{");
    shell.wait(10.0);
    shell.choose("Load game");
    shell.choose("Cannot be read");
    assert!(shell.shows("Not loaded: ") && !shell.is_playing());

    let header = "\u{feff}{\"format\": \"transom-player-settings\",\r\n\"format_version\": 1";
    write("settings.json", &format!("{header}, \"volume\": 1e30, \"field_of_view\": -4, \"resolution\": [0, 99999]}}"));
    let settings = start(folder.path()).settings;
    assert_eq!((settings.gain(), settings.field_of_view, settings.resolution), (1.0, Some(40.0), Some([240, 8192])));
}

#[test]
fn a_game_that_cannot_be_saved_is_left_only_on_being_asked_twice() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut shell = in_game(file.path());
    shell.quit();
    assert!(!shell.has_quit && shell.shows("Not saved: "));
    shell.quit();
    assert!(shell.has_quit);
}
