//! Hands out a frame's events in the order in which they came, before any widget sees them.

use std::collections::VecDeque;

use egui::{Event, Key, KeyboardShortcut, Modifiers};
use transom_document::query;
use transom_document::tools::GestureKey;

use crate::ui::command_id::CommandId;
use crate::ui::commands::{self, Command, Scope};
use crate::ui::context::{EditorContext, report};
use crate::ui::viewport::{ViewportPanel, refresh_pointer};
use crate::ui::{files, play};

const WHILE_TYPING: [CommandId; 5] =
    [CommandId::SAVE, CommandId::PLAY_FROM_THE_START, CommandId::SIMULATE, CommandId::PAUSE, CommandId::STEP_ONE_TICK];

/// A dialog is measured in its first frame, and its field takes the keyboard in the next.
const FRAMES_TO_FOCUS: u8 = 3;

#[derive(Default)]
pub struct InputQueue {
    /// Typed during a job, or ahead of a dialog's opening or closing, and so meant for what comes next.
    waiting: Vec<Event>,
    /// For how many more frames typed events wait for a dialog.
    frames_to_wait: u8,
}

impl InputQueue {
    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Runs the editor's actions. If one opens a dialog, what is typed next waits for that.
    pub fn run_actions(&mut self, ctx: &mut EditorContext) {
        let (dialogs, had_job) = (ctx.dialogs.get_mut().len(), ctx.job.is_some());
        ctx.run_actions();
        if ctx.dialogs.get_mut().len() > if had_job { 0 } else { dialogs } {
            self.frames_to_wait = FRAMES_TO_FOCUS;
        }
    }

    /// Handles each event after the actions of those before it, and leaves the unused ones for the widgets.
    pub fn handle(&mut self, ctx: &mut EditorContext, viewport: &mut ViewportPanel) {
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let (events, dropped) = ctx.egui.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        for path in dropped.iter().map(|file| file.path().to_owned()) {
            ctx.update(move |ctx| files::receive_file(ctx, &path));
        }
        self.run_actions(ctx);
        let mut queue = VecDeque::from_iter(std::mem::take(&mut self.waiting).into_iter().chain(events));
        let mut unused = Vec::new();
        while let Some(event) = queue.pop_front() {
            let is_typed =
                matches!(event, Event::Key { .. } | Event::ModifiersChanged(_) | Event::Text(_) | Event::Paste(_));
            if let Some(job) = &ctx.job {
                if matches!(event, Event::Key { key: Key::Escape, pressed: true, .. }) {
                    job.progress().cancel();
                } else if outlasts_a_job(&event) {
                    self.waiting.push(event);
                }
            } else if is_typed && self.frames_to_wait > 0 {
                self.waiting.push(event);
            } else if !is_superseded(ctx, &event, &queue) {
                unused.extend(self.dispatch(ctx, viewport, event));
            }
        }
        if self.frames_to_wait > 0 {
            ctx.egui.request_repaint();
        }
        ctx.egui.input_mut(|input| input.events = unused);
    }

    /// Gives the event back if widgets are to see it.
    fn dispatch(&mut self, ctx: &mut EditorContext, viewport: &mut ViewportPanel, event: Event) -> Option<Event> {
        if let Event::WindowFocused(false) = event {
            self.waiting.clear();
        }
        let is_used = use_event(ctx, viewport, &event);
        self.run_actions(ctx);
        if ctx.has_dialog() && matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. }) {
            self.frames_to_wait = FRAMES_TO_FOCUS;
        }
        (!is_used).then_some(event)
    }
}

/// Keys are typed ahead on purpose. A click was aimed at what the job is about to change, and a held key would pile up.
fn outlasts_a_job(event: &Event) -> bool {
    !matches!(
        event,
        Event::Key { repeat: true, .. }
            | Event::PointerButton { pressed: true, .. }
            | Event::MouseWheel { .. }
            | Event::MouseMoved(_)
    )
}

/// A step in dragging a vast selection is slow, so it is skipped if the pointer moves again before anything else happens.
fn is_superseded(ctx: &EditorContext, event: &Event, later: &VecDeque<Event>) -> bool {
    let next = || later.iter().find(|event| !matches!(event, Event::MouseMoved(_)));
    ctx.tools.is_busy()
        && matches!((event, next()), (Event::PointerMoved(_), Some(Event::PointerMoved(_))))
        && query::selection_summary(ctx.document()).is_vast
}

#[derive(Clone, Copy)]
struct Stroke {
    /// What is printed on it, or failing a Latin letter, what its position has.
    key: Key,
    position: Key,
    modifiers: Modifiers,
    repeat: bool,
}

impl Stroke {
    /// A letter with Ctrl goes by what is printed on it, and any other key by where it is.
    fn shortcut(&self) -> KeyboardShortcut {
        let is_letter = |key: Key| matches!(key.name().as_bytes(), [b'A'..=b'Z']);
        let Modifiers { alt, shift, command, .. } = self.modifiers;
        let key = if command && is_letter(self.key) { self.key } else { self.position };
        KeyboardShortcut::new(Modifiers { alt, shift, command, ..Modifiers::NONE }, key)
    }

    fn is_modifier(&self) -> bool {
        ["Shift", "Control", "Alt", "Super"].iter().any(|name| self.position.name().starts_with(name))
    }
}

/// True if no widget is to see it.
fn use_event(ctx: &mut EditorContext, viewport: &mut ViewportPanel, event: &Event) -> bool {
    // The window turns these three shortcuts into events of their own.
    let shortcut =
        |key| Stroke { key, position: key, modifiers: ctx.keyboard.modifiers | Modifiers::COMMAND, repeat: false };
    let stroke = match event {
        Event::Copy => shortcut(Key::C),
        Event::Cut => shortcut(Key::X),
        Event::Paste(text) => {
            let stroke = shortcut(Key::V);
            ctx.clipboard.clone_from(text);
            stroke
        }
        &Event::Key { key, physical_key, pressed, repeat, modifiers } => {
            let position = physical_key.unwrap_or(key);
            ctx.keyboard.modifiers = modifiers;
            if !pressed {
                ctx.keyboard.held.remove(&position);
                if position == Key::V {
                    refresh_pointer(ctx);
                }
                return false;
            }
            if ctx.keyboard.held.insert(position) && position == Key::V && ctx.tools.is_busy() {
                refresh_pointer(ctx);
            }
            Stroke { key, position, modifiers, repeat }
        }
        Event::ModifiersChanged(modifiers) => {
            ctx.keyboard.modifiers = *modifiers;
            viewport.handle_event(ctx, event);
            return false;
        }
        Event::WindowFocused(false) => {
            ctx.keyboard.held.clear();
            ctx.keyboard.modifiers = Modifiers::NONE;
            ctx.cancel_gesture();
            // Logging out begins in another window, and may end this one without a word.
            ctx.autosave.follow(&mut ctx.level.work, &ctx.level.session.document);
            ctx.autosave.hurry();
            return false;
        }
        other => return viewport.handle_event(ctx, other),
    };
    press(ctx, stroke)
}

fn press(ctx: &mut EditorContext, stroke: Stroke) -> bool {
    if !stroke.is_modifier()
        && let Some(command) = ctx.keyboard.rebinding.take().and_then(commands::get)
    {
        if stroke.key != Key::Escape {
            ctx.keyboard.unbound = command.rebind(&mut ctx.preferences.keys, Some(stroke.shortcut())).join(", ");
        }
        return true;
    }
    if ctx.has_dialog() || ctx.keyboard.popup_is_open {
        return false;
    }
    if ctx.session().is_playing() && !ctx.keyboard.is_typing && !ctx.tools.is_busy() && !stroke.repeat {
        match stroke.position {
            Key::Escape | Key::F5 => {
                play::stop_and_ask(ctx);
                return true;
            }
            Key::Space => ctx.viewport.playing.pressed.jump = true,
            Key::E => ctx.viewport.playing.pressed.interact = true,
            Key::Q => ctx.viewport.playing.pressed.swap = true,
            _ => {}
        }
    }
    if ctx.tools.is_busy() {
        gesture_key(ctx, stroke);
        return true;
    }
    if ctx.viewport.is_navigating() {
        return true;
    }
    let wants_faces = !ctx.document().selected_faces().is_empty();
    let is_bound = |command: &&Command| {
        (command.scope != Scope::View || ctx.viewport.hovered || ctx.is_in_player())
            && command.keys(&ctx.preferences.keys).contains(&stroke.shortcut())
            && command.is_enabled(ctx)
    };
    let bound = commands::all()
        .filter(is_bound)
        .min_by_key(|command| (command.is_for_play_alone() != ctx.is_in_player(), command.is_for_faces != wants_faces));
    match bound {
        // A text field gets every key but these, which commit it.
        Some(command) if ctx.keyboard.is_typing && !WHILE_TYPING.contains(&command.id) => false,
        Some(command) => {
            ctx.egui.memory_mut(|memory| memory.stop_text_input());
            if command.repeats || !stroke.repeat {
                command.run(ctx);
            }
            true
        }
        None if ctx.is_in_player() => !ctx.keyboard.is_typing,
        None if stroke.key == Key::Escape && !ctx.keyboard.is_typing => {
            let result = ctx.tools.step_back(&mut ctx.level.session.document);
            // A refusal may bring a question, which this key must not dismiss.
            report(result).is_none()
        }
        None => false,
    }
}

/// A gesture suspends every command.
fn gesture_key(ctx: &mut EditorContext, stroke: Stroke) {
    let key = match stroke.key {
        Key::Escape => return ctx.cancel_gesture(),
        Key::Z if stroke.modifiers.command => return ctx.cancel_gesture(),
        _ if stroke.modifiers.command => return,
        Key::X => GestureKey::Axis(0),
        Key::Y => GestureKey::Axis(1),
        Key::Z => GestureKey::Axis(2),
        Key::Enter => GestureKey::Enter,
        Key::Backspace => GestureKey::Backspace,
        Key::Minus => GestureKey::Typed('-'),
        Key::Period | Key::Comma => GestureKey::Typed('.'),
        _ if stroke.position == Key::G => {
            ctx.tools.options.snapping.on ^= !stroke.repeat;
            return refresh_pointer(ctx);
        }
        _ => match stroke.position.name().parse() {
            Ok(digit) => GestureKey::Typed(digit),
            Err(_) => return,
        },
    };
    let result = ctx.tools.key(&mut ctx.level.session.document, key);
    report(result);
}
