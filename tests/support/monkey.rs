//! Seeded random pointer and key events.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, pos2, vec2};
use transom_starter::Template;

use super::driver::{CTRL, Driver};

const TOOL_KEYS: [Key; 11] = [Key::Q, Key::W, Key::E, Key::R, Key::B, Key::B, Key::C, Key::V, Key::T, Key::K, Key::F];
const EDIT_KEYS: [Key; 10] =
    [Key::Delete, Key::Enter, Key::ArrowUp, Key::PageUp, Key::End, Key::D, Key::G, Key::K, Key::P, Key::Z];

fn in_viewport(random: &mut fastrand::Rng) -> Pos2 {
    pos2(200.0 + random.f32() * 740.0, 110.0 + random.f32() * 400.0)
}

/// Drawing takes most of the time, and nobody looks.
fn open(template: &Template) -> Driver {
    let mut editor = Driver::start_at_scale(tempfile::tempdir().unwrap().into(), 0.25);
    editor.click(template.title);
    editor
}

/// Fails on a panic, and unless undoing everything gives the template back. Gives how many steps were undone.
///
/// Dialogs are dismissed at once, so that no file is written outside the test's own folder.
pub fn run(template: &Template, seed: u64, events: usize) -> usize {
    let (mut random, start) = (fastrand::Rng::with_seed(seed), template.level());
    let (mut editor, mut sent, mut undone) = (open(template), 0, 0);
    let (mut pointer, mut modifiers, mut down) = (pos2(600.0, 300.0), Modifiers::NONE, None);
    let mut project = editor.document().file().project().to_owned();
    while sent < events {
        let key =
            |key, pressed, modifiers| Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers };
        let click = |button, pressed| Event::PointerButton { pos: pointer, button, pressed, modifiers };
        let batch = match (random.u8(..100), down) {
            // Chance alone seldom makes a whole stroke of a tool.
            (..12 | 85.., None) => {
                let tap = |chosen| [true, false].map(|pressed| key(chosen, pressed, modifiers));
                let from = in_viewport(&mut random);
                pointer = from + vec2(random.f32() - 0.5, random.f32() - 0.5) * if random.bool() { 300.0 } else { 0.0 };
                let button =
                    |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
                let stroke = [
                    Event::PointerMoved(from),
                    button(from, true),
                    Event::PointerMoved(pointer),
                    button(pointer, false),
                ];
                let [tool, edit] = [&TOOL_KEYS[..], &EDIT_KEYS].map(|keys| keys[random.usize(..keys.len())]);
                tap(tool).into_iter().chain(stroke).chain(tap(edit)).collect()
            }
            (..30, _) => {
                pointer = match random.u8(..10) {
                    ..3 => pos2(random.f32() * 1200.0, random.f32() * 760.0),
                    3..6 => in_viewport(&mut random),
                    _ => pointer + vec2(random.f32() - 0.5, random.f32() - 0.5) * 120.0,
                };
                vec![Event::PointerMoved(pointer)]
            }
            (30..60, Some(button)) => {
                down = None;
                vec![click(button, false)]
            }
            (30..60, None) => {
                let button = [PointerButton::Secondary, PointerButton::Middle]
                    .get(random.usize(..10))
                    .copied()
                    .unwrap_or(PointerButton::Primary);
                down = random.bool().then_some(button);
                [click(button, true)].into_iter().chain(down.is_none().then(|| click(button, false))).collect()
            }
            (60..63, _) => vec![Event::MouseWheel {
                unit: MouseWheelUnit::Line,
                delta: vec2(0.0, random.f32() * 4.0 - 2.0),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Wheel,
                modifiers,
            }],
            (63..70, _) => {
                modifiers =
                    [CTRL, Modifiers::SHIFT, Modifiers::ALT].get(random.usize(..10)).copied().unwrap_or_default();
                vec![Event::ModifiersChanged(modifiers)]
            }
            (70..73, _) => vec![Event::Text(["7", "-", "0.5", "1e39", "nan", "ж", " "][random.usize(..7)].into())],
            (73..77, _) => vec![key(Key::Escape, true, modifiers), key(Key::Escape, false, modifiers)],
            _ => {
                let keys = if random.u8(..4) == 0 { &EDIT_KEYS } else { Key::ALL };
                let chosen = keys[random.usize(..keys.len())];
                vec![key(chosen, true, modifiers), key(chosen, false, modifiers)]
            }
        };
        sent += batch.len();
        editor.harness.input_mut().events.extend(batch);
        editor.harness.step();
        while editor.app().has_backlog() && !editor.app().has_dialog() {
            editor.harness.step();
        }
        while editor.app().has_dialog() {
            editor.keys(&[Key::Escape]);
        }
        // With nothing unsaved, the level is left with no question.
        if editor.document().file().project() != project {
            editor = open(template);
            (project, modifiers, down) = (editor.document().file().project().to_owned(), Modifiers::NONE, None);
        }
    }
    editor.send_at_once([Event::WindowFocused(false)]);
    let document = editor.app_mut().document_mut();
    while document.undo().unwrap() {
        undone += 1;
    }
    assert!(
        *document.level() == start,
        "undoing {undone} steps does not give {} back, with seed {seed}",
        template.name
    );
    undone
}
