//! Playing in a terminal.

mod picture;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, queue, terminal};
use glam::Vec2;
use transom_level::replay::Input;
use transom_world::{TICK, World};

pub(crate) use self::picture::{Picture, Style};

const FRAME: Duration = Duration::from_millis(33);
/// A terminal does not say when a key goes up, so each press counts for this many ticks.
const HELD_TICKS: u32 = 14;
const DEGREES_A_PRESS: f32 = 7.5;
const KEYS: &str = "WASD move  Arrows turn  Space jump  E use  1 2 shoot  Q quit";
/// In characters. No terminal is larger, whatever it says.
pub(crate) const MAX_SIDE: usize = 2000;

/// Puts the terminal back as it was when it is dropped: on an error and on a panic too.
struct Screen;

impl Screen {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen).ok();
        terminal::disable_raw_mode().ok();
    }
}

#[derive(Default)]
struct Keys {
    /// What is done once, in the next tick.
    pressed: Input,
    walk: Vec2,
    /// For each axis of `walk`.
    ticks_left: [u32; 2],
}

impl Keys {
    /// False for one that quits.
    fn press(&mut self, KeyEvent { code, modifiers, .. }: KeyEvent) -> bool {
        let mut hold = |axis: usize, way: f32| (self.walk[axis], self.ticks_left[axis]) = (way, HELD_TICKS);
        match code.as_char().map_or(code, |letter| KeyCode::Char(letter.to_ascii_lowercase())) {
            KeyCode::Char('c') if modifiers.contains(KeyModifiers::CONTROL) => return false,
            KeyCode::Esc | KeyCode::Char('q') => return false,
            KeyCode::Up | KeyCode::Char('w') => hold(1, 1.0),
            KeyCode::Down | KeyCode::Char('s') => hold(1, -1.0),
            KeyCode::Char('d') => hold(0, 1.0),
            KeyCode::Char('a') => hold(0, -1.0),
            KeyCode::Right => self.pressed.turn.x += DEGREES_A_PRESS,
            KeyCode::Left => self.pressed.turn.x -= DEGREES_A_PRESS,
            KeyCode::Char(' ') => self.pressed.jump = true,
            KeyCode::Char('e') => self.pressed.interact = true,
            KeyCode::Char(digit @ ('1' | '2')) => self.pressed.shoot = digit as u8 - b'0',
            _ => {}
        }
        true
    }

    fn next_tick(&mut self) -> Input {
        let walk = self.walk * Vec2::from(self.ticks_left.map(|left| f32::from(left > 0)));
        self.ticks_left = self.ticks_left.map(|left| left.saturating_sub(1));
        Input { walk, ..std::mem::take(&mut self.pressed) }
    }
}

/// Until a key or a signal ends it. Only the lines that have changed are sent, which suits a slow connection.
pub(crate) fn play(world: &mut World, style: Style, step: impl Fn(&mut World, &Input)) -> io::Result<()> {
    let is_ended = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(*signal, is_ended.clone())?;
    }
    let (_screen, mut keys, mut shown) = (Screen::enter()?, Keys::default(), Vec::new());
    let (mut last, mut owed) = (Instant::now(), 0.0);
    while !is_ended.load(Ordering::Relaxed) {
        let (width, height) = terminal::size()?;
        let lines =
            Picture::of(world, [width, height].map(|side| usize::from(side).min(MAX_SIDE)), style, KEYS).lines();
        let mut changed = Vec::new();
        for (row, line) in (0..).zip(&lines).filter(|(row, line)| shown.get(usize::from(*row)) != Some(*line)) {
            queue!(changed, cursor::MoveTo(0, row), crossterm::style::Print(line))?;
        }
        io::stdout().write_all(&changed).and_then(|()| io::stdout().flush())?;
        shown = lines;
        while event::poll(FRAME.saturating_sub(last.elapsed()))? {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release && !keys.press(key) => return Ok(()),
                Event::Resize(..) => shown.clear(),
                _ => {}
            }
        }
        owed = (owed + std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f32()).min(0.25);
        while owed >= TICK {
            owed -= TICK;
            step(world, &keys.next_tick());
        }
    }
    Ok(())
}
