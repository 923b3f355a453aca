//! Hands out a frame's events in the order in which they came, before any widget sees them.

use std::collections::{HashSet, VecDeque};

use egui::{Context, DragAndDrop, Event, Key, KeyboardShortcut, Modifiers};
use transom_document::Placeable;
use transom_document::tools::GestureKey;

use super::App;
use super::commands::{self, Command, Scope};
use super::errand::Errand;

/// A dialog is measured in its first frame, and its field takes the keyboard in the next.
const FRAMES_TO_FOCUS: u8 = 3;

#[derive(Default)]
pub(super) struct Keyboard {
    /// By position, so that flying works on any layout.
    pub held: HashSet<Key>,
    pub modifiers: Modifiers,
    /// As of the last frame: by now, an Escape has already taken the focus away.
    pub is_typing: bool,
    pub popup_is_open: bool,
    /// The command that the next key is to be bound to.
    pub rebinding: Option<&'static Command>,
    /// The commands that the last rebinding took the key from.
    pub robbed: String,
    /// Ahead of an errand, or typed ahead of a dialog's opening or closing, and so meant for what comes next.
    waiting: Vec<Event>,
    /// For how many more frames those that were typed wait.
    frames_to_wait: u8,
}

impl Keyboard {
    pub fn wait_for_dialog(&mut self) {
        self.frames_to_wait = FRAMES_TO_FOCUS;
    }

    pub fn has_waiting_events(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn count_frame(&mut self) {
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
    }

    /// 1, -1 or 0.
    pub fn axis(&self, more: Key, less: Key) -> f32 {
        f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less))
    }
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

/// For the files that were dropped on the window in this frame.
pub(super) fn drops(context: &Context) -> impl Iterator<Item = Errand> {
    context.input(|input| input.raw.dropped_files.clone()).into_iter().map(|file| {
        let path = file.path().to_owned();
        Errand::new("Import", move |app| app.receive_file(&path))
    })
}

/// Names what an event may set off that is too slow for a frame: the start or the end of a gesture, any step of one on
/// a vast selection, or the loading of what is being dragged in.
fn slow_work(app: &App, event: &Event) -> Option<String> {
    let is_button = matches!(event, Event::PointerButton { .. });
    let is_pointer = is_button || matches!(event, Event::PointerMoved(_));
    if app.tools.is_busy() {
        let is_step = is_pointer || matches!(event, Event::Key { .. } | Event::ModifiersChanged(_));
        (is_button || is_step && app.document().survey().is_vast)
            .then(|| app.document().editing().unwrap_or("Edit").into())
    } else if is_pointer && DragAndDrop::has_payload_of_type::<Placeable>(&app.context) {
        Some("Load".into())
    } else {
        (is_button && app.viewport.hovered && !app.is_in_player()).then(|| "Edit".into())
    }
}

/// Whether the pointer moves again before anything else happens.
fn moves_on(later: &VecDeque<Event>) -> bool {
    matches!(later.iter().find(|it| !matches!(it, Event::MouseMoved(_))), Some(Event::PointerMoved(_)))
}

/// Gives the events that are left for the widgets. Those after one that starts an errand wait for the next call.
pub(super) fn handle(app: &mut App, events: Vec<Event>) -> Vec<Event> {
    let mut unused = Vec::new();
    let mut queue = VecDeque::from_iter(std::mem::take(&mut app.keyboard.waiting).into_iter().chain(events));
    while let Some(event) = queue.pop_front() {
        let is_typed =
            matches!(event, Event::Key { .. } | Event::ModifiersChanged(_) | Event::Text(_) | Event::Paste(_));
        if !app.errands.is_empty() || is_typed && app.keyboard.frames_to_wait > 0 {
            app.keyboard.waiting.push(event);
            continue;
        }
        if let Some(title) = slow_work(app, &event) {
            if !(matches!(event, Event::PointerMoved(_)) && moves_on(&queue)) {
                app.errand(&title, move |app| {
                    use_event(app, &event);
                    Ok(())
                });
            }
            continue;
        }
        let had_dialog = app.has_dialog();
        let may_close = matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. });
        if !use_event(app, &event) {
            unused.push(event);
        }
        if app.has_dialog() && (may_close || !had_dialog) {
            app.keyboard.wait_for_dialog();
        }
    }
    if app.keyboard.frames_to_wait > 0 {
        app.context.request_repaint();
    }
    unused
}

/// True if no widget is to see it.
fn use_event(app: &mut App, event: &Event) -> bool {
    // The window turns these three shortcuts into events of their own.
    let shortcut =
        |key| Stroke { key, position: key, modifiers: app.keyboard.modifiers | Modifiers::COMMAND, repeat: false };
    let stroke = match event {
        Event::Copy => shortcut(Key::C),
        Event::Cut => shortcut(Key::X),
        Event::Paste(text) => {
            let stroke = shortcut(Key::V);
            app.clipboard.clone_from(text);
            stroke
        }
        &Event::Key { key, physical_key, pressed, repeat, modifiers } => {
            let position = physical_key.unwrap_or(key);
            app.keyboard.modifiers = modifiers;
            if !pressed {
                app.keyboard.held.remove(&position);
                if position == Key::V {
                    app.pointer_stayed();
                }
                return false;
            }
            if app.keyboard.held.insert(position) && position == Key::V && app.tools.is_busy() {
                app.pointer_stayed();
            }
            Stroke { key, position, modifiers, repeat }
        }
        Event::ModifiersChanged(modifiers) => {
            app.keyboard.modifiers = *modifiers;
            app.pointer_event(event);
            return false;
        }
        Event::WindowFocused(false) => {
            app.keyboard.held.clear();
            app.keyboard.waiting.clear();
            app.keyboard.modifiers = Modifiers::NONE;
            app.let_go();
            // Logging out begins in another window, and may end this one without a word.
            app.autosave.follow(&mut app.level.work, &app.level.session.document);
            app.autosave.hurry();
            return false;
        }
        other => return app.pointer_event(other),
    };
    press(app, stroke)
}

fn press(app: &mut App, stroke: Stroke) -> bool {
    if let Some(command) = app.keyboard.rebinding.take_if(|_| !stroke.is_modifier()) {
        if stroke.key != Key::Escape {
            let losers = command.rebind(app, Some(stroke.shortcut()));
            app.keyboard.robbed = losers.join(", ");
        }
        return true;
    }
    if app.dialog.is_some() || app.keyboard.popup_is_open {
        return false;
    }
    if app.session().is_playing() && !app.keyboard.is_typing && !stroke.repeat {
        match stroke.position {
            Key::Escape | Key::F5 => {
                app.stop_playing();
                return true;
            }
            Key::Space => app.viewport.playing.pressed.jump = true,
            Key::E => app.viewport.playing.pressed.interact = true,
            Key::Q => app.viewport.playing.pressed.swap = true,
            _ => {}
        }
    }
    if app.tools.is_busy() {
        gesture_key(app, stroke);
        return true;
    }
    if app.viewport.is_navigating() {
        return true;
    }
    let wants_faces = !app.document().selected_faces().is_empty();
    let is_bound = |command: &&Command| {
        (command.scope != Scope::View || app.viewport.hovered || app.is_in_player())
            && command.keys(app).contains(&stroke.shortcut())
            && command.is_enabled(app)
    };
    let bound = commands::all().filter(is_bound).min_by_key(|command| command.is_for_faces != wants_faces);
    match bound {
        // A text field gets every key but these, which commit it.
        Some(command) if app.keyboard.is_typing && !["Save", "Play from the start"].contains(&command.name) => false,
        Some(command) => {
            app.context.memory_mut(|memory| memory.stop_text_input());
            if command.repeats || !stroke.repeat {
                command.run(app);
            }
            true
        }
        None if app.session().is_playing() => !app.keyboard.is_typing,
        None if stroke.key == Key::Escape && !app.keyboard.is_typing => {
            let result = app.tools.step_back(&mut app.level.session.document);
            // A refusal may bring a question, which this key must not dismiss.
            app.report(result).is_none()
        }
        None => false,
    }
}

/// A gesture suspends every command.
fn gesture_key(app: &mut App, stroke: Stroke) {
    let key = match stroke.key {
        Key::Escape => return app.let_go(),
        Key::Z if stroke.modifiers.command => return app.let_go(),
        _ if stroke.modifiers.command => return,
        Key::X => GestureKey::Axis(0),
        Key::Y => GestureKey::Axis(1),
        Key::Z => GestureKey::Axis(2),
        Key::Enter => GestureKey::Enter,
        Key::Backspace => GestureKey::Backspace,
        Key::Minus => GestureKey::Typed('-'),
        Key::Period | Key::Comma => GestureKey::Typed('.'),
        _ if stroke.position == Key::G => {
            app.tools.options.snapping.on ^= !stroke.repeat;
            return app.pointer_stayed();
        }
        _ => match stroke.position.name().parse() {
            Ok(digit) => GestureKey::Typed(digit),
            Err(_) => return,
        },
    };
    let result = app.tools.key(&mut app.level.session.document, key);
    app.report(result);
}
