//! The panel that shows the world. Unlike the other panels it handles raw input, and so changes the editor directly.

mod cells;
mod hud;
mod options;
mod panes;
mod pointer;
mod timeline;

use egui::{CursorGrab, CursorIcon, Key, LayerId, Pos2, Sense, Ui, ViewportCommand};
use glam::{Vec2, Vec3};
use transom_core::Id;
use transom_document::Facing;
use transom_document::tools::Tool;
use transom_level::replay::Input;

use self::panes::{Measured, Pane};
pub use self::pointer::refresh_pointer;
use crate::ui::command_id::CommandId;
use crate::ui::commands::{self, menu_item};
use crate::ui::context::{EditorContext, Navigation, report};
use crate::ui::saved_games::{self, Slot};
use crate::ui::widgets::{self, Row, object_icon};
use crate::ui::{help, play};

const DEGREES_PER_COUNT: f32 = 0.12;
/// A slow frame flies no further than one of this many seconds.
const LONGEST_FLIGHT_STEP: f32 = 0.25;

#[derive(Default)]
pub struct ViewportPanel {
    /// One for each facing.
    panes: [Pane; 4],
    /// Of the last picture in 3D.
    measured: Measured,
    /// What the colours of the cells mean, and where that is said.
    cell_key: Vec<(Option<[u8; 3]>, String)>,
    cell_key_rect: Option<egui::Rect>,
    /// Of the button that puts a lamp in a dark room.
    lamp_offer_rect: Option<egui::Rect>,
    /// What the AI grid is like, while it is shown.
    grid_summary: Option<String>,
    /// None while its tab is hidden.
    layer: Option<LayerId>,
    /// Whether the last press of the right button did something else than ask for the menu.
    right_button_was_used: bool,
    /// Mouse movement not yet turned into looking, as the device and as the pointer report it.
    motion: [Vec2; 2],
    has_raw_motion: bool,
    grabs_cursor: bool,
    under_menu: Vec<Id>,
    /// When and where the left button last went down, for telling a double click.
    last_press: Option<(f64, Pos2)>,
    is_second_click: bool,
    last_time: f64,
    was_playing: bool,
    /// How often the world has been drawn.
    pub repaints: u64,
}

impl ViewportPanel {
    /// Called before the panels are laid out; showing this one undoes it.
    pub fn assume_hidden(&mut self) {
        self.layer = None;
    }

    /// A picture stays until the next is ready, but not one of another level.
    pub fn forget_pictures(&mut self) {
        self.panes.iter_mut().for_each(Pane::forget_picture);
    }

    pub fn show(&mut self, ctx: &mut EditorContext, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 0.0;
        ctx.explain(ui, ui.max_rect(), || help::of_viewport(ctx).into());
        options::show(ctx, ui);
        let below = if ctx.session().is_playing() { timeline::HEIGHT } else { 0.0 };
        let size = (ui.available_size() - egui::vec2(0.0, below)).max(egui::Vec2::ZERO);
        let response = widgets::named(ui.allocate_response(size, Sense::click_and_drag()), "Level view");
        // The player sees in 3D alone.
        if ctx.is_in_player() {
            ctx.viewport.show_3d();
            ctx.viewport.active = Facing::Perspective;
        }
        self.layer = Some(ui.layer_id());
        self.advance(ctx);
        self.update_cursor_grab(ctx);
        timeline::show(ctx, ui);
        panes::show(self, ctx, ui, response.rect);
        hud::show(self, ctx, ui, response.rect);
        if ctx.is_in_player() || !ctx.can_edit() {
            return;
        }
        let points_at_places = !ctx.tools.options.tool.picks() && ctx.tools.options.tool != Tool::Vertex;
        if points_at_places && ctx.viewport.hovered && !ctx.viewport.is_navigating() {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        if !self.right_button_was_used {
            response.context_menu(|ui| context_menu(ctx, ui, &self.under_menu));
        }
    }

    /// Lets the time since the last frame pass, for the world and for a flying camera.
    fn advance(&mut self, ctx: &mut EditorContext) {
        let now = ctx.egui.time();
        // Play starts with no time or movement left over from before it.
        if !std::mem::replace(&mut self.was_playing, ctx.session().is_playing()) && self.was_playing {
            (self.motion, self.last_time) = ([Vec2::ZERO; 2], now);
        }
        let seconds = (now - std::mem::replace(&mut self.last_time, now)) as f32;
        if ctx.tools.is_busy() && ctx.tools.options.tool.is_round_brush() {
            report(ctx.tools.hold(&mut ctx.level.session.document, seconds));
            ctx.egui.request_repaint();
        }
        let [raw, pointer] = std::mem::take(&mut self.motion);
        let keys = &ctx.keyboard;
        let walk = Vec2::new(keys.axis(Key::D, Key::A), keys.axis(Key::W, Key::S));

        if let Some(Navigation::Look { .. }) = ctx.viewport.navigation {
            let wish =
                Vec3::new(walk.x, keys.axis(Key::E, Key::Q), walk.y) * if keys.modifiers.shift { 3.0 } else { 1.0 };
            ctx.level.viewpoint.fly(wish, seconds.min(LONGEST_FLIGHT_STEP));
            // At the edge of the screen the pointer stops, and the device goes on.
            if pointer == Vec2::ZERO && !ctx.egui.content_rect().shrink(2.0).contains(ctx.viewport.cursor) {
                ctx.level.viewpoint.look(raw);
            }
            self.right_button_was_used |= wish != Vec3::ZERO;
            ctx.egui.request_repaint();
        }
        let turn = if self.has_raw_motion { raw } else { pointer } * Vec2::new(1.0, -1.0) * DEGREES_PER_COUNT;
        let (jump, crouch) = (keys.held.contains(&Key::Space), keys.modifiers.ctrl);
        self.advance_world(ctx, seconds, Input { walk, turn, jump, crouch, ..Input::default() });
    }

    /// `held` has the keys that are down, and how far the mouse has turned.
    fn advance_world(&self, ctx: &mut EditorContext, seconds: f32, held: Input) {
        let pressed = std::mem::take(&mut ctx.viewport.playing.pressed);
        let input =
            Input { jump: held.jump || pressed.jump, walk: held.walk, turn: held.turn, crouch: held.crouch, ..pressed };
        let input = if ctx.is_steering() { input } else { Input::default() };
        play::seek(ctx);
        let session = ctx.session();
        let is_animated = ctx.preferences.animate && (session.world().is_moving() || self.measured.shows_motion);
        if (session.is_playing() || is_animated) && !ctx.viewport.playing.is_paused && ctx.job.is_none() {
            play::advance(ctx, seconds, &input);
            ctx.egui.request_repaint();
        }
        if std::mem::take(&mut ctx.level.session.world_mut().sim.has_reached_checkpoint) {
            ctx.queue(|ctx| saved_games::save(ctx, Slot::Checkpoint));
        }
    }

    fn update_cursor_grab(&mut self, ctx: &EditorContext) {
        let looks = matches!(ctx.viewport.navigation, Some(Navigation::Look { .. })) && self.right_button_was_used;
        let plays = ctx.is_steering() && ctx.egui.input(|input| input.focused);
        if looks || plays {
            ctx.egui.set_cursor_icon(CursorIcon::None);
        }
        if ctx.is_steering() {
            // The pointer is hidden and still moves, so nothing that it passes over may feel it.
            let (screen, shield) = (ctx.egui.content_rect(), egui::Area::new(egui::Id::unique("play shield")));
            shield
                .order(egui::Order::Foreground)
                .fixed_pos(screen.min)
                .show(&ctx.egui, |ui| ui.allocate_response(screen.size(), Sense::click_and_drag()));
        }
        if std::mem::replace(&mut self.grabs_cursor, looks || plays) != self.grabs_cursor {
            // A platform ignores the kind of grab that it lacks.
            let grab = if cfg!(target_os = "macos") && plays { CursorGrab::Locked } else { CursorGrab::Confined };
            ctx.egui.send_viewport_cmd(ViewportCommand::CursorGrab(if looks || plays {
                grab
            } else {
                CursorGrab::None
            }));
        }
    }
}

fn context_menu(ctx: &EditorContext, ui: &mut Ui, under_pointer: &[Id]) {
    ui.set_width(230.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for &id in under_pointer {
        let document = ctx.document();
        let Some(object) = document.object(id) else { continue };
        let row = Row::new(object_icon(object, document), object.label(document.schemas()));
        if (Row { selected: document.selection().contains(&id), ..row }).show(ui).clicked() {
            ctx.update(move |ctx| ctx.document_mut().select([id]));
        }
    }
    if !under_pointer.is_empty() {
        ui.separator();
    }
    let always = [
        CommandId::CUT,
        CommandId::COPY,
        CommandId::PASTE,
        CommandId::DUPLICATE,
        CommandId::DELETE,
        CommandId::RENAME,
        CommandId::FRAME_SELECTION,
        CommandId::PLAY_FROM_THE_CAMERA,
    ];
    let of_any = [
        CommandId::GROUP,
        CommandId::OPEN_GROUP_OR_PREFAB,
        CommandId::CLOSE_GROUP_OR_PREFAB,
        CommandId::MAKE_PLAIN,
        CommandId::SUBTRACT,
        CommandId::HOLLOW,
        CommandId::TIE_TO_ENTITY,
    ];
    let of_levels = [
        CommandId::MAKE_PREFAB,
        CommandId::MAKE_INDOORS,
        CommandId::FIT_OCCLUDERS,
        CommandId::MAKE_SLICEABLE,
        CommandId::PRE_CUT,
        CommandId::STORE_IN_A_NEW_BOX,
        CommandId::DISCARD_PREFAB_EDITS,
    ];
    let of_levels = of_levels.into_iter().filter(|_| !transom_document::storage::saves_as_map(ctx.document()));
    let if_possible = of_any.into_iter().chain(of_levels).chain([CommandId::HIDE]);
    for id in always {
        menu_item(ctx, ui, id);
    }
    ui.separator();
    for id in if_possible.filter(|id| commands::get(*id).is_some_and(|command| command.is_enabled(ctx))) {
        menu_item(ctx, ui, id);
    }
}
