//! One object by itself, drawn by the runtime, which dragging turns.

use std::sync::Arc;

use egui::{Color32, Rect, Sense, Ui};
use glam::Vec3;
use transom_core::{Bounds, Id, Material, Overlay};
use transom_geometry::Camera;
use transom_level::{Group, Kind, Level, Object};
use transom_scene::Changes;
use transom_world::{ViewSettings, World};

use super::preview_scene::{dress, stage};
use crate::bake_scheduler::BakeScheduler;
use crate::ui::context::{EditorContext, bake_mode};
use crate::ui::graphics::Picture;
use crate::ui::widgets::{self, WHOLE_IMAGE};

pub const SUBJECT: Id = Id(1);

/// What the wheel alone does over a preview.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wheel {
    Zooms,
    /// For one on a page that scrolls, which would stop as soon as the preview slid under the pointer.
    ScrollsThePage,
}

pub struct Preview {
    level: Level,
    scheduler: BakeScheduler,
    yaw: f32,
    pitch: f32,
    /// Less is nearer.
    pub zoom: f32,
    /// What the camera frames, if not the world.
    pub around: Option<Bounds>,
    /// Shown beside what the world has.
    pub particles: Vec<Arc<transom_world::ParticleBatch>>,
    /// Grows whenever the world or the camera changes.
    revision: u64,
    pictures: Vec<(Option<Picture>, Option<Drawn>)>,
}

/// What a picture was last drawn from, and how many triangles that took.
struct Drawn {
    key: (u64, [u32; 2], Overlay),
    triangles: usize,
}

impl Preview {
    /// With nothing on its stage.
    pub fn new(ctx: &EditorContext) -> Self {
        let (level, document) = (stage(Object::new("", Kind::Group(Group::default()))), ctx.document());
        let (registry, mode) = (&ctx.setup.registry, bake_mode(&ctx.home));
        Self {
            scheduler: BakeScheduler::new(&level, document, registry, mode),
            level,
            yaw: 2.6,
            pitch: -0.3,
            zoom: 1.0,
            around: None,
            particles: Vec::new(),
            revision: 0,
            pictures: Vec::new(),
        }
    }

    /// For each frame in which it shows. Until the subject is baked, the old pictures stay.
    pub fn present(&mut self, ctx: &EditorContext, subject: Object) {
        if self.level.get(SUBJECT).is_none_or(|old| **old != subject) {
            self.level.objects.insert_mut(SUBJECT, Arc::new(subject));
            self.scheduler.note(&Changes { objects: [SUBJECT].into(), ..Changes::default() });
        }
        if !self.scheduler.catch_up(&self.level, ctx.document().schemas(), ctx.time_budget).is_empty() {
            self.touch();
        }
    }

    /// Takes the level's reloads.
    pub fn follow(&mut self, changes: &Changes) {
        self.scheduler.note(&Changes { assets: changes.assets.clone(), ..Changes::default() });
    }

    pub fn world(&self) -> &World {
        &self.scheduler.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.scheduler.world
    }

    /// Says that it would look different now.
    pub fn touch(&mut self) {
        self.revision += 1;
    }

    /// Takes the pointer over `rect`: dragging turns, and a pinch or Ctrl and the wheel zooms.
    pub fn interact(&mut self, ui: &mut Ui, rect: Rect, name: &str, wheel: Wheel) {
        let response = widgets::named(ui.allocate_rect(rect, Sense::drag()), name);
        let magnification = |input: &mut egui::InputState| match wheel {
            Wheel::Zooms => input.zoom_delta() * 1.003f32.powf(std::mem::take(&mut input.smooth_scroll_delta.y)),
            Wheel::ScrollsThePage => input.zoom_delta(),
        };
        let (drag, nearer) =
            (response.drag_delta() * 0.01, if response.hovered() { ui.input_mut(magnification) } else { 1.0 });
        if wheel == Wheel::ScrollsThePage {
            response.on_hover_text("Drag to turn it. Ctrl and the wheel zoom.");
        }
        (self.yaw, self.pitch) = (self.yaw - drag.x, (self.pitch - drag.y).clamp(-1.5, 1.5));
        self.zoom = (self.zoom / nearer).clamp(0.1, 4.0);
        self.revision += u64::from(drag != egui::Vec2::ZERO || nearer != 1.0);
        if self.scheduler.status().is_busy {
            ui.ctx().request_repaint_after_secs(0.1);
        }
    }

    pub fn viewing(&self, rect: Rect, level: usize) -> ViewSettings {
        let (bounds, direction) = (
            self.around.or_else(|| self.world().bounds()).unwrap_or(Bounds::around(Vec3::ZERO, 1.0)),
            Camera::new(Vec3::ZERO, self.yaw, self.pitch).forward(),
        );
        let camera =
            Camera::framing(bounds.center(), bounds.radius() * 1.1 * self.zoom, direction, rect.aspect_ratio());
        ViewSettings { level: Some(level as u8), ..ViewSettings::new(camera, rect.aspect_ratio()) }
    }

    /// One level of detail, in a material if one is given. Gives its number of triangles, once it has been drawn.
    pub fn paint(
        &mut self,
        ctx: &EditorContext,
        ui: &Ui,
        (rect, level): (Rect, usize),
        material: Option<Arc<Material>>,
        overlay: Overlay,
    ) -> Option<usize> {
        let (viewing, pixels) = (self.viewing(rect, level), (rect.size() * ui.pixels_per_point()).round());
        self.pictures.resize_with(self.pictures.len().max(level + 1), Default::default);
        let ((slot, drawn), key) =
            (&mut self.pictures[level], (self.revision, [pixels.x as u32, pixels.y as u32], overlay));
        let mut graphics = ctx.graphics.borrow_mut();
        let picture = graphics.picture(slot, key.1, true);
        graphics.is_loading |= self.scheduler.is_behind();
        if !self.scheduler.is_behind() && drawn.as_ref().is_none_or(|drawn| drawn.key != key) {
            let mut frame = self.scheduler.world.frame(&ViewSettings { culling: false, ..viewing });
            dress(&mut frame, material);
            frame.main.particles.extend(self.particles.iter().cloned());
            if graphics.is_ready_for(&frame) {
                *drawn = Some(Drawn {
                    triangles: graphics.draw(picture, &frame, &key.2, ui.pixels_per_point()).triangles,
                    key,
                });
            }
        }
        ui.painter().image(picture.texture, rect, WHOLE_IMAGE, Color32::WHITE);
        drawn.as_ref().map(|drawn| drawn.triangles)
    }
}

/// A caption for what [`Preview::paint`] gives.
pub fn triangles(count: Option<usize>) -> String {
    count.map_or("Loading…".into(), |count| widgets::counted(count, "triangle", "triangles"))
}
