//! The panel that shows the world.

mod cameras;
mod cells;
mod hud;
mod options;
mod panes;
mod playing;
mod pointer;

use egui::{CursorGrab, CursorIcon, Key, LayerId, Pos2, Sense, Ui, ViewportCommand};
use glam::{Vec2, Vec3};
use transom_document::tools::{Pointer, Tool};
use transom_document::{Facing, Placeable, Refusal, Viewport};
use transom_formats::Id;
use transom_formats::replay::Input;

pub(super) use self::cells::Culling;
use self::panes::{Measured, Pane, Shows};
use self::pointer::Navigation;
use super::widgets::{Row, object_icon};
use super::{App, chrome, commands};

const DEGREES_PER_COUNT: f32 = 0.12;
/// A model of more metres than this is probably not in metres.
const SUSPICIOUS_SIZE: f32 = 15.0;
/// A slow frame flies no further than one of this many seconds.
const LONGEST_FLIGHT_STEP: f32 = 0.25;

pub(super) struct ViewportPanel {
    /// One for each [`Facing`].
    panes: [Pane; 4],
    /// The one that shows alone, or that the pointer was last in.
    active: Facing,
    pub is_split: bool,
    pub shows: Shows,
    /// Of the last picture in 3D.
    measured: Measured,
    /// What the colours of the cells mean, and where that is said.
    cell_key: Vec<(Option<[u8; 3]>, String)>,
    cell_key_rect: Option<egui::Rect>,
    /// What the AI grid is like, while it is shown.
    grid_summary: Option<String>,
    /// None while its tab is hidden.
    layer: Option<LayerId>,
    pub hovered: bool,
    /// Hides everything that a player would not see.
    pub game_view: bool,
    pub playing: playing::Playing,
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
    under_menu: Vec<Id>,
    /// When and where the left button last went down, for telling a double click.
    last_press: Option<(f64, Pos2)>,
    is_second_click: bool,
    last_time: f64,
    advances: u64,

    repaints: u64,
}

impl Default for ViewportPanel {
    fn default() -> Self {
        Self {
            panes: Default::default(),
            active: Facing::Perspective,
            is_split: false,
            shows: Shows::default(),
            measured: Measured::default(),
            cell_key: Vec::new(),
            cell_key_rect: None,
            grid_summary: None,
            last_press: None,
            is_second_click: false,
            layer: None,
            hovered: false,
            game_view: false,
            playing: Default::default(),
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

            repaints: 0,
        }
    }
}

impl ViewportPanel {
    pub fn is_navigating(&self) -> bool {
        self.navigation.is_some()
    }

    /// Called before the panels are laid out; showing this one undoes it.
    pub fn assume_hidden(&mut self) {
        self.layer = None;
    }
}

impl App {
    /// The active pane's camera, and the size of its picture.
    pub fn view(&self) -> Viewport {
        self.view_of(self.viewport.active)
    }

    /// Where a point of the level is in the window, as a pane shows it.
    pub fn in_pane(&self, facing: Facing, point: Vec3) -> Option<Pos2> {
        self.view_of(facing)
            .project(point)
            .map(|pixel| self.viewport.rect_of(facing).min + egui::vec2(pixel.x, pixel.y))
    }

    /// As the active pane shows it.
    pub fn on_screen(&self, point: Vec3) -> Option<Pos2> {
        self.in_pane(self.viewport.active, point)
    }

    /// How often the world has been drawn.
    pub fn repaints(&self) -> u64 {
        self.viewport.repaints
    }

    fn pointer(&self) -> Pointer {
        let (offset, modifiers) = (self.viewport.cursor - self.viewport.rect().min, self.keyboard.modifiers);
        let (viewport, pixel) = (self.view(), Vec2::new(offset.x, offset.y));
        Pointer {
            viewport,
            pixel,
            fit: self.fit_of(viewport.ray(pixel)),
            ctrl: modifiers.command,
            shift: modifiers.shift,
            to_corner: self.keyboard.held.contains(&Key::V),
        }
    }

    /// The pointer if it is over the viewport, else the middle of that.
    pub(super) fn aim(&self) -> Pointer {
        let pointer = self.pointer();
        let middle = pointer.viewport.size / 2.0;
        if self.viewport.hovered {
            pointer
        } else {
            Pointer { pixel: middle, fit: self.fit_of(pointer.viewport.ray(middle)), ..pointer }
        }
    }

    fn fit_of(&self, ray: transom_geometry::Ray) -> Option<(Vec3, glam::Quat)> {
        let fit = self.session().world().fit_portal(&ray, Some(self.tools.fitted()?), true)?;
        fit.error.is_none().then_some((fit.position, fit.orientation))
    }

    /// Whether a portal fits under the pointer: as the gun would find, or for one that is being placed, on any surface.
    fn portal_ghost(&self) -> Option<transom_world::Fit> {
        let (pointer, placed) = (
            self.tools.pointer().filter(|it| !it.viewport.is_flat() && !self.viewport.is_navigating())?,
            self.tools.fitted(),
        );
        let is_pointing = matches!(self.tools.options.tool, Tool::Select | Tool::Move) && !self.tools.is_busy();
        // It would cover the entity that is pointed at.
        let under = || self.document().under(&pointer.viewport, pointer.pixel).next();
        let is_on_entity = || under().is_some_and(|hit| self.document().entity(hit.id).is_some());
        let is_wanted = placed.is_some() || self.tools.options.show_portalable && is_pointing && !is_on_entity();
        is_wanted.then(|| {
            self.session().world().fit_portal(&pointer.viewport.ray(pointer.pixel), placed, placed.is_some())
        })?
    }

    /// As if it were dropped where [`Self::aim`] points.
    pub(super) fn place(&mut self, placeable: &Placeable) -> Result<(), Refusal> {
        self.tools.begin_drop(&mut self.level.session.document, placeable)?;
        let (pointer, document) = (self.aim(), &mut self.level.session.document);
        self.tools.release(document, &pointer)?;
        // Its page would keep the Inspector from what has been placed.
        if self.tools.options.tool.is_round_brush() {
            self.tools.choose(transom_document::tools::Tool::Move);
        }
        let size = document.selection_bounds().map_or(0.0, |bounds| bounds.size().max_element());
        if size > SUSPICIOUS_SIZE && document.selected().all(|(_, object)| object.instance().is_none()) {
            self.log.info(format!(
                "It is {size:.0} m across. If its file is in centimetres or inches, say so under Units in the \
                 Inspector."
            ));
            self.frame_selection();
        }
        Ok(())
    }

    /// What the buttons and keys do now.
    pub(super) fn hint(&self) -> &'static str {
        match &self.viewport.navigation {
            None if self.session().is_playing() => self.play_hint(),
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
        let turn = if self.viewport.has_raw_motion { raw } else { pointer } * Vec2::new(1.0, -1.0) * DEGREES_PER_COUNT;
        let (jump, crouch) = (keys.held.contains(&Key::Space), keys.modifiers.ctrl);
        self.advance_world(seconds, Input { walk, turn, jump, crouch, ..Input::default() });
    }

    fn update_cursor_grab(&mut self) {
        let looks =
            matches!(self.viewport.navigation, Some(Navigation::Look { .. })) && self.viewport.right_button_was_used;
        let plays = self.is_steering() && self.context.input(|input| input.focused);
        if looks || plays {
            self.context.set_cursor_icon(CursorIcon::None);
        }
        if self.is_steering() {
            // The pointer is hidden and still moves, so nothing that it passes over may feel it.
            let (screen, shield) = (self.context.content_rect(), egui::Area::new(egui::Id::unique("play shield")));
            shield
                .order(egui::Order::Foreground)
                .fixed_pos(screen.min)
                .show(&self.context, |ui| ui.allocate_response(screen.size(), Sense::click_and_drag()));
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
    ui.spacing_mut().item_spacing.y = 0.0;
    options::show(app, ui);
    let response = ui.allocate_response(ui.available_size(), Sense::click_and_drag());
    let response = super::widgets::named(response, "Level view");
    app.viewport.layer = Some(ui.layer_id());
    app.advance();
    app.update_cursor_grab();
    panes::show(app, ui, response.rect);
    hud::show(app, ui, response.rect);
    if app.session().is_playing() {
        return;
    }
    let points_at_places = !app.tools.options.tool.picks() && app.tools.options.tool != Tool::Vertex;
    if points_at_places && app.viewport.hovered && !app.viewport.is_navigating() {
        ui.set_cursor_icon(CursorIcon::Crosshair);
    }
    if !app.viewport.right_button_was_used {
        response.context_menu(|ui| context_menu(app, ui));
    }
}

fn context_menu(app: &mut App, ui: &mut Ui) {
    ui.set_width(230.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for id in app.viewport.under_menu.clone() {
        let document = app.document();
        let Some(object) = document.object(id) else { continue };
        let row = Row::new(object_icon(object, document.schemas()), object.label(document.schemas()));
        if (Row { selected: document.selection().contains(&id), ..row }).show(ui).clicked() {
            app.document_mut().select([id]);
        }
    }
    if !app.viewport.under_menu.is_empty() {
        ui.separator();
    }
    let always = ["Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Frame selection", "Play from the camera"];
    let if_possible = [
        "Group",
        "Open group or prefab",
        "Close group or prefab",
        "Make prefab…",
        "Subtract",
        "Hollow",
        "Tie to entity…",
        "Make indoors",
        "Fit occluders",
        "Make sliceable",
        "Pre-cut",
        "Store in a new box",
        "Discard prefab edits",
        "Hide",
    ];
    for command in always.map(commands::named) {
        chrome::menu_item(app, ui, command);
    }
    ui.separator();
    for command in if_possible.map(commands::named) {
        if command.is_enabled(app) {
            chrome::menu_item(app, ui, command);
        }
    }
}
