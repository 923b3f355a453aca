//! The panel that shows the world.

mod hud;
mod pointer;

use egui::{CursorGrab, CursorIcon, Key, LayerId, Pos2, Rect, Sense, Ui, ViewportCommand};
use glam::{Vec2, Vec3};
use transom_document::tools::{Pointer, Tool};
use transom_document::{Hit, Placeable, Refusal, Viewport};
use transom_formats::Overlay;
use transom_formats::replay::Input;
use transom_geometry::Camera;
use transom_world::Viewing;

use self::pointer::Navigation;
use super::graphics::Picture;
use super::panels::Panel;
use super::widgets::{Row, WHOLE_IMAGE, object_icon};
use super::{App, chrome, commands};

const DEGREES_PER_COUNT: f32 = 0.12;
/// A model of more metres than this is probably not in metres.
const SUSPICIOUS_SIZE: f32 = 15.0;
/// A slow frame flies no further than one of this many seconds.
const LONGEST_FLIGHT_STEP: f32 = 0.25;

/// Everything that the picture depends on. While it stays the same, nothing is drawn.
#[derive(PartialEq)]
struct Shown {
    revision: u64,
    /// Counts the frames in which time passed.
    advances: u64,
    playing: bool,
    camera: Camera,
    pixels: [u32; 2],
    antialias: bool,
    overlay: Overlay,
}

pub(super) struct ViewportPanel {
    /// Where it was last laid out.
    rect: Rect,
    /// None while its tab is hidden.
    layer: Option<LayerId>,
    pub hovered: bool,
    /// Hides everything that a player would not see.
    pub game_view: bool,
    pub jump: bool,
    cursor: Pos2,
    navigation: Option<Navigation>,
    /// Whether the last press of the right button did something else than ask for the menu.
    right_button_was_used: bool,
    /// Something from a panel is being dragged over it.
    is_dropping: bool,
    /// Mouse movement not yet turned into looking, as the device and as the pointer report it.
    motion: [Vec2; 2],
    has_raw_motion: bool,
    grabs_cursor: bool,
    under_menu: Vec<Hit>,
    last_time: f64,
    advances: u64,
    picture: Option<Picture>,
    shown: Option<Shown>,
    repaints: u64,
}

impl Default for ViewportPanel {
    fn default() -> Self {
        Self {
            rect: Rect::from_min_size(Pos2::ZERO, egui::vec2(900.0, 560.0)),
            layer: None,
            hovered: false,
            game_view: false,
            jump: false,
            cursor: Pos2::ZERO,
            navigation: None,
            right_button_was_used: false,
            is_dropping: false,
            motion: [Vec2::ZERO; 2],
            has_raw_motion: false,
            grabs_cursor: false,
            under_menu: Vec::new(),
            last_time: 0.0,
            advances: 0,
            picture: None,
            shown: None,
            repaints: 0,
        }
    }
}

impl ViewportPanel {
    pub fn is_navigating(&self) -> bool {
        self.navigation.is_some()
    }

    pub fn forget_picture(&mut self) {
        self.shown = None;
    }

    /// Called before the panels are laid out; showing this one undoes it.
    pub fn assume_hidden(&mut self) {
        self.layer = None;
    }
}

impl App {
    /// The editor's camera and the size of its picture.
    pub fn view(&self) -> Viewport {
        let size = Vec2::new(self.viewport.rect.width(), self.viewport.rect.height()).max(Vec2::ONE);
        Viewport { camera: self.level.viewpoint.camera(), size, time: self.session().world().time() }
    }

    /// Where a point of the level is in the window.
    pub fn on_screen(&self, point: Vec3) -> Option<Pos2> {
        self.view().project(point).map(|pixel| self.viewport.rect.min + egui::vec2(pixel.x, pixel.y))
    }

    /// How often the world has been drawn.
    pub fn repaints(&self) -> u64 {
        self.viewport.repaints
    }

    fn pointer(&self) -> Pointer {
        let (offset, modifiers) = (self.viewport.cursor - self.viewport.rect.min, self.keyboard.modifiers);
        Pointer {
            viewport: self.view(),
            pixel: Vec2::new(offset.x, offset.y),
            ctrl: modifiers.command,
            shift: modifiers.shift,
        }
    }

    /// The pointer if it is over the viewport, else the middle of that.
    pub(super) fn aim(&self) -> Pointer {
        let pointer = self.pointer();
        if self.viewport.hovered { pointer } else { Pointer { pixel: pointer.viewport.size / 2.0, ..pointer } }
    }

    /// As if it were dropped where [`Self::aim`] points.
    pub(super) fn place(&mut self, placeable: &Placeable) -> Result<(), Refusal> {
        let (pointer, document) = (self.aim(), &mut self.level.session.document);
        self.tools.begin_drop(document, placeable)?;
        self.tools.release(document, &pointer)?;
        let size = document.selection_bounds().map_or(0.0, |bounds| bounds.size().max_element());
        if size > SUSPICIOUS_SIZE {
            self.log.info(format!("It is {size:.0} m across. If its file is in centimetres, set its scale to 0.01; if in inches, to 0.0254."));
            self.frame_selection();
        }
        Ok(())
    }

    /// Frames the level if nothing is selected.
    pub(super) fn frame_selection(&mut self) {
        if let Some(bounds) = self.document().selection_bounds().or(self.document().level_bounds()) {
            self.level.viewpoint.frame(bounds, self.viewport.rect.aspect_ratio());
        }
    }

    pub(super) fn play(&mut self, from_camera: bool) {
        self.document_mut().commit();
        self.sync();
        let from_camera = from_camera || self.session().world().player_camera().is_none();
        self.level.session.play(from_camera.then_some(&self.level.viewpoint.camera()));
        (self.viewport.motion, self.viewport.last_time) = ([Vec2::ZERO; 2], self.context.time());
        self.reveal(Panel::Viewport);
    }

    pub(super) fn stop_playing(&mut self) {
        self.level.session.stop();
    }

    /// What the buttons and keys do now.
    pub(super) fn hint(&self) -> &'static str {
        match &self.viewport.navigation {
            _ if self.session().is_playing() => {
                "W A S D: walk  ·  Space: jump  ·  Ctrl: crouch  ·  Mouse: look  ·  Esc: back to editing"
            }
            Some(Navigation::Look { .. }) => {
                "W A S D: fly  ·  E, Q: up, down  ·  Shift: faster  ·  Wheel: set the speed"
            }
            _ => self.tools.hint(),
        }
    }

    /// Lets the time since the last frame pass, for the world and for a flying camera.
    fn advance(&mut self) {
        let now = self.context.time();
        let seconds = (now - std::mem::replace(&mut self.viewport.last_time, now)) as f32;
        let [raw, pointer] = std::mem::take(&mut self.viewport.motion);
        let keys = &self.keyboard;
        let walk = Vec2::new(keys.axis(Key::D, Key::A), keys.axis(Key::W, Key::S));

        if let Some(Navigation::Look { .. }) = self.viewport.navigation {
            let wish =
                Vec3::new(walk.x, keys.axis(Key::E, Key::Q), walk.y) * if keys.modifiers.shift { 3.0 } else { 1.0 };
            self.level.viewpoint.fly(wish, seconds.min(LONGEST_FLIGHT_STEP));
            // At the edge of the screen the pointer stops, and the device goes on.
            if pointer == Vec2::ZERO && !self.context.content_rect().shrink(2.0).contains(self.viewport.cursor) {
                self.level.viewpoint.look(raw);
            }
            self.viewport.right_button_was_used |= wish != Vec3::ZERO;
            self.context.request_repaint();
        }
        let session = &mut self.level.session;
        if session.is_playing() || self.preferences.animate && session.world().is_moving() {
            let turn =
                if self.viewport.has_raw_motion { raw } else { pointer } * Vec2::new(1.0, -1.0) * DEGREES_PER_COUNT;
            let input =
                Input { walk, turn, jump: std::mem::take(&mut self.viewport.jump), crouch: keys.modifiers.ctrl };
            session.world_mut().advance(seconds, &input);
            self.viewport.advances += 1;
            self.context.request_repaint();
        }
    }

    fn update_cursor_grab(&mut self) {
        let looks =
            matches!(self.viewport.navigation, Some(Navigation::Look { .. })) && self.viewport.right_button_was_used;
        let plays = self.session().is_playing() && self.context.input(|input| input.focused);
        if looks || plays {
            self.context.set_cursor_icon(CursorIcon::None);
        }
        if std::mem::replace(&mut self.viewport.grabs_cursor, looks || plays) != self.viewport.grabs_cursor {
            // A platform ignores the kind of grab that it lacks.
            let grab = if cfg!(target_os = "macos") && plays { CursorGrab::Locked } else { CursorGrab::Confined };
            self.context.send_viewport_cmd(ViewportCommand::CursorGrab(if looks || plays {
                grab
            } else {
                CursorGrab::None
            }));
        }
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let response = ui.allocate_response(ui.available_size(), Sense::click_and_drag());
    let response = super::widgets::named(response, "Level view");
    (app.viewport.rect, app.viewport.layer) = (response.rect, Some(ui.layer_id()));
    app.advance();
    app.update_cursor_grab();
    paint_world(app, ui);
    hud::show(app, ui);
    if app.session().is_playing() {
        return;
    }
    if app.tools.options.tool == Tool::Brush && app.viewport.hovered && !app.viewport.is_navigating() {
        ui.set_cursor_icon(CursorIcon::Crosshair);
    }
    if !app.viewport.right_button_was_used {
        response.context_menu(|ui| context_menu(app, ui));
    }
}

fn paint_world(app: &mut App, ui: &Ui) {
    let (view, playing) = (app.view(), app.session().is_playing());
    let mut overlay =
        if playing || app.viewport.game_view { Overlay::default() } else { app.tools.overlay(app.document(), &view) };
    overlay.grid.take_if(|_| !app.preferences.show_grid);
    let world = app.level.session.world();
    let shown = Shown {
        revision: app.document().revision(),
        advances: app.viewport.advances,
        playing,
        camera: world.player_camera().filter(|_| playing).unwrap_or(view.camera),
        pixels: (view.size * ui.pixels_per_point()).round().as_uvec2().into(),
        antialias: app.preferences.antialias,
        overlay,
    };
    let panel = &mut app.viewport;
    let picture = app.graphics.picture(&mut panel.picture, shown.pixels, shown.antialias);
    if panel.shown.as_ref() != Some(&shown) {
        let frame = world.frame(&Viewing::new(shown.camera, view.size.x / view.size.y));
        app.graphics.draw(picture, &frame, &shown.overlay, ui.pixels_per_point());
        panel.shown = Some(shown);
        panel.repaints += 1;
    }
    ui.painter().image(picture.texture, panel.rect, WHOLE_IMAGE, egui::Color32::WHITE);
}

fn context_menu(app: &mut App, ui: &mut Ui) {
    ui.set_width(230.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for hit in app.viewport.under_menu.clone() {
        let (document, id) = (app.document(), hit.id);
        let Some(object) = document.object(id) else { continue };
        let row = Row::new(object_icon(object, document.schemas()), object.label(document.schemas()));
        if (Row { selected: document.selection().contains(&id), ..row }).show(ui).clicked() {
            app.document_mut().select([id]);
        }
    }
    if !app.viewport.under_menu.is_empty() {
        ui.separator();
    }
    for name in ["Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Frame selection", "Play from the camera"] {
        chrome::menu_item(app, ui, commands::named(name));
    }
}
