//! Works the editor's window as a designer does: with a pointer and keys.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use tempfile::TempDir;
use transom::ui::App;
use transom_core::{Texture, Transform};
use transom_document::tools::Handle;
use transom_document::{Document, query};
use transom_level::Object;

use super::{SETUP, wait_until};

pub const CTRL: Modifiers = Modifiers::COMMAND.plus(Modifiers::CTRL);

pub struct Driver {
    pub harness: Harness<'static, App>,
    pub folder: Arc<TempDir>,
    pointer: Pos2,
    modifiers: Modifiers,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Driver {
    /// On the start screen, with its home and its files in `folder`.
    pub fn start_in(folder: Arc<TempDir>) -> Self {
        Self::start_at_scale(folder, 1.0)
    }

    pub fn start_at_scale(folder: Arc<TempDir>, pixels_per_point: f32) -> Self {
        Self::start_with(SETUP.clone(), folder, pixels_per_point)
    }

    pub fn start_with(setup: transom::Setup, folder: Arc<TempDir>, pixels_per_point: f32) -> Self {
        let home = folder.path().join("home");
        // egui_dock's dividers have no accessible names.
        let builder = Harness::builder().with_size([1200.0, 760.0]).with_step_dt(0.125).with_accessibility_check(false);
        let harness = builder.with_pixels_per_point(pixels_per_point).wgpu().build_eframe(|creation| {
            let mut app = App::new(creation, setup, home).unwrap();
            // So that a slow machine takes no more frames than a fast one.
            app.set_time_budget(std::time::Duration::MAX);
            app
        });
        Self { harness, folder, pointer: Pos2::ZERO, modifiers: Modifiers::NONE }
    }

    /// With a new level from the start screen's card of this title.
    pub fn with(template: &str) -> Self {
        let mut driver = Self::start_in(Arc::new(tempfile::tempdir().unwrap()));
        driver.click(template);
        driver
    }

    /// The empty template with a floor of 8 by 8 m, whose top is at height 0.
    pub fn with_floor() -> Self {
        let mut driver = Self::with("Empty");
        driver.click("Draw brush");
        driver.drag(driver.at([-4.0, 0.0, -4.0]), driver.at([4.0, 0.0, 4.0]));
        driver.keys(&[Key::Minus, Key::Num1, Key::Enter, Key::Escape, Key::Escape]);
        driver
    }

    /// The floor, and on it a selected block from (-1, 0, -1) to (1, 2, 1), with the camera near.
    pub fn with_block() -> Self {
        let mut driver = Self::with_floor();
        driver.draw("Draw box", [-1.0, 0.0, -1.0], [1.0, 0.0, 1.0], "2");
        driver
    }

    /// Drags a footprint and types a height. It ends with the Select tool, which has no handles in the way.
    pub fn draw(&mut self, shape: &str, from: [f32; 3], to: [f32; 3], height: &str) {
        self.click("Draw brush");
        self.click(shape);
        self.drag(self.at(from), self.at(to));
        self.type_keys(height);
        self.keys(&[Key::Enter, Key::Q]);
    }

    pub fn type_keys(&mut self, text: &str) {
        text.chars().for_each(|letter| self.keys(&[Key::from_name(&letter.to_string()).unwrap()]));
    }

    pub fn drag_with(&mut self, modifiers: Modifiers, from: impl Into<Vec3>, to: impl Into<Vec3>) {
        self.hold(modifiers);
        self.drag(self.at(from), self.at(to));
        self.hold(Modifiers::NONE);
    }

    pub fn pick(&mut self, modifiers: Modifiers, point: [f32; 3]) {
        self.hold(modifiers);
        self.click_at(self.at(point));
        self.hold(Modifiers::NONE);
    }

    pub fn double_click(&mut self, point: [f32; 3]) {
        self.move_to(self.at(point));
        [true, false, true, false].into_iter().for_each(|pressed| self.button(PointerButton::Primary, pressed));
        self.settle();
    }

    /// Of the selected brushes together.
    pub fn volume(&self) -> f64 {
        let solids =
            query::selected_brushes(self.document()).into_iter().filter_map(|id| self.document().shapes().solid(id));
        (solids.map(|solid| solid.volume()).sum::<f64>() * 1e6).round() / 1e6
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn app_mut(&mut self) -> &mut App {
        self.harness.state_mut()
    }

    pub fn document(&self) -> &Document {
        self.app().document()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The one selected object.
    #[track_caller]
    pub fn selected(&self) -> Object {
        assert_eq!(self.document().selection().len(), 1);
        self.document().selected().next().unwrap().1.clone()
    }

    #[track_caller]
    pub fn transform(&self) -> Transform {
        *self.selected().transform().unwrap()
    }

    /// The least and greatest corner of each selected brush, in order.
    pub fn extents(&self) -> Vec<[[f64; 3]; 2]> {
        let solids = self.document().affected().into_iter().filter_map(|id| self.document().shapes().solid(id));
        let mut extents: Vec<_> = solids.map(|solid| solid.extent().map(|corner| corner.to_array())).collect();
        extents.sort_by(|a, b| a.partial_cmp(b).unwrap());
        extents
    }

    pub fn at(&self, point: impl Into<Vec3>) -> Pos2 {
        self.app().on_screen(point.into()).unwrap()
    }

    /// A point on a handle of the selection's gizmo, `along` of the way along its path.
    pub fn grip(&self, handle: Handle, along: f32) -> Vec3 {
        let view = self.app().view();
        let path = self.app().tools().gizmo(self.document(), &view).unwrap().path(&view, handle);
        let place = along * (path.len() - 1) as f32;
        path[place as usize].lerp(path[(place as usize + 1).min(path.len() - 1)], place.fract())
    }

    #[track_caller]
    pub fn find(&self, label: &str) -> Pos2 {
        self.rect(label).center()
    }

    #[track_caller]
    pub fn rect(&self, label: &str) -> egui::Rect {
        // The last is the one on top.
        self.harness.query_all_by_label(label).last().unwrap_or_else(|| panic!("nothing is labelled {label}")).rect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.harness.step();
    }

    /// All within one frame, as when frames are slow.
    pub fn send_at_once(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.settle();
        self.harness.run_steps(18);
    }

    pub fn settle(&mut self) {
        self.harness.run_steps(2);
        while self.app().has_backlog() {
            self.harness.run_steps(2);
        }
        // Two fields with one id would share the keyboard. egui says so on the screen.
        for clipped in &self.harness.output().shapes {
            if let egui::Shape::Text(text) = &clipped.shape {
                assert!(
                    !text.galley.text().contains(" use of widget ID"),
                    "two widgets share an id, one at {}",
                    text.pos
                );
            }
        }
    }

    pub fn hold(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.send(Event::ModifiersChanged(modifiers));
    }

    pub fn move_to(&mut self, position: Pos2) {
        self.pointer = position;
        self.send(Event::PointerMoved(position));
    }

    pub fn scroll(&mut self, lines: f32) {
        self.send(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta: egui::vec2(0.0, lines),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Wheel,
            modifiers: self.modifiers,
        });
    }

    pub fn button(&mut self, button: PointerButton, pressed: bool) {
        self.send(Event::PointerButton { pos: self.pointer, button, pressed, modifiers: self.modifiers });
    }

    pub fn click_with(&mut self, button: PointerButton, position: Pos2) {
        self.move_to(position);
        [true, false].into_iter().for_each(|pressed| self.button(button, pressed));
        self.settle();
    }

    pub fn click_at(&mut self, position: Pos2) {
        self.click_with(PointerButton::Primary, position);
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_at(self.find(label));
    }

    /// Leaves the button down.
    pub fn begin_drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.move_to(from);
        self.button(button, true);
        [0.2, 0.6, 1.0].into_iter().for_each(|along| self.move_to(from.lerp(to, along)));
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.begin_drag(PointerButton::Primary, from, to);
        self.button(PointerButton::Primary, false);
        self.settle();
    }

    /// Drags a widget into the level.
    #[track_caller]
    pub fn drag_in(&mut self, label: &str, point: [f32; 3]) {
        self.drag(self.find(label), self.at(point));
    }

    pub fn key_state(&mut self, key: Key, pressed: bool) {
        self.send(Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers: self.modifiers });
    }

    pub fn keys(&mut self, keys: &[Key]) {
        keys.iter().for_each(|key| [true, false].into_iter().for_each(|pressed| self.key_state(*key, pressed)));
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.hold(modifiers);
        self.keys(&[key]);
        self.hold(Modifiers::NONE);
    }

    /// Replaces the text of the field that has the focus, and presses Enter.
    pub fn enter(&mut self, text: impl AsRef<Path>) {
        self.chord(CTRL, Key::A);
        self.send(Event::Text(text.as_ref().display().to_string()));
        self.keys(&[Key::Enter]);
        self.settle();
    }

    /// Replaces the text of the field that has the focus a key a frame, as people type.
    pub fn write(&mut self, text: &str) {
        self.chord(CTRL, Key::A);
        text.chars().for_each(|letter| self.send(Event::Text(letter.into())));
    }

    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.write(text);
        self.keys(&[Key::Enter]);
        self.settle();
    }

    /// Through the palette.
    pub fn command(&mut self, name: &str) {
        self.chord(CTRL, Key::P);
        self.enter(name);
    }

    pub fn save_as(&mut self, name: &str) {
        self.chord(CTRL | Modifiers::SHIFT, Key::S);
        self.enter(self.path(name));
    }

    pub fn drop_file(&mut self, name: &str) {
        let file = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(file);
        self.harness.run_steps(3);
    }

    pub fn picture(&mut self) -> Texture {
        let image = self.harness.render().unwrap();
        Texture::from_fn(image.width(), image.height(), |x, y| image.get_pixel(x, y).0)
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        wait_until(what, || {
            self.harness.step();
            is_done(self)
        });
    }
}
