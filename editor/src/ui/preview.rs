//! One object by itself, drawn by the runtime, which dragging turns.

use std::sync::Arc;

use egui::{Color32, Rect, Sense, Ui};
use glam::{DVec3, Vec3};
use transom_formats::level::{Entity, Group, Kind, Object, Placement};
use transom_formats::{Bounds, Changes, Id, Level, Material, Model, Overlay, Transform};
use transom_geometry::Camera;
use transom_world::{Frame, Piece, ViewSettings, World};

use super::App;
use super::app::background;
use super::graphics::{Graphics, Picture};
use super::widgets::{self, WHOLE_IMAGE};
use crate::bakery::Bakery;

pub(super) const SUBJECT: Id = Id(1);

/// What the wheel alone does over a preview.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wheel {
    Zooms,
    /// For one on a page that scrolls, which would stop as soon as the preview slid under the pointer.
    ScrollsThePage,
}

/// What a material is shown on.
pub(super) fn ball() -> Object {
    Object::new("", Kind::Model(Placement::new(&"starter/models/ball.dse".into(), Transform::default())))
}

pub(super) fn stage(subject: Object) -> Level {
    let sun = Entity::new("sun", Transform { rotation: DVec3::new(-40.0, 200.0, 0.0), ..Transform::default() });
    Level::from_objects([subject, Object::new("", Kind::Entity(sun.with("shadows", false)))])
}

/// Gives a frame a studio's light and a plain backdrop, and puts a material on all that is in it.
pub(super) fn dress(frame: &mut Frame, material: Option<Arc<Material>>) {
    (frame.sky.zenith, frame.sky.horizon, frame.sky.ground) =
        (Vec3::splat(0.9), Vec3::new(0.1, 0.11, 0.135), Vec3::new(0.05, 0.056, 0.07));
    (frame.sky.ambient, frame.flat) = (1.6, true);
    for (copies, material) in frame.main.copies.iter_mut().zip(material.iter().cycle()) {
        let model = Model::from_meshes(copies.piece.parts.iter().map(|part| (part.mesh.clone(), material.clone())));
        copies.piece = Arc::new(Piece {
            parts: model.parts.clone(),
            model: model.into(),
            bounds: copies.piece.bounds,
            source: copies.piece.source.clone(),
        });
    }
}

pub(super) struct Preview {
    level: Level,
    bakery: Bakery,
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
    pub fn new(app: &App) -> Self {
        let (level, document) = (stage(Object::new("", Kind::Group(Group::default()))), app.document());
        let (registry, pace) = (&app.setup.registry, background(&app.home));
        Self {
            bakery: Bakery::new(&level, document.schemas(), document.assets(), registry, pace),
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
    pub fn present(&mut self, app: &App, subject: Object) {
        if self.level.get(SUBJECT).is_none_or(|old| **old != subject) {
            self.level.objects.insert_mut(SUBJECT, Arc::new(subject));
            self.bakery.note(&Changes { objects: [SUBJECT].into(), ..Changes::default() });
        }
        if !self.bakery.catch_up(&self.level, app.document().schemas(), app.patience).is_empty() {
            self.touch();
        }
    }

    /// Takes the level's reloads.
    pub fn follow(&mut self, changes: &Changes) {
        self.bakery.note(&Changes { assets: changes.assets.clone(), ..Changes::default() });
    }

    pub fn world(&self) -> &World {
        &self.bakery.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.bakery.world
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
        if self.bakery.status().is_busy {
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
        graphics: &mut Graphics,
        ui: &Ui,
        (rect, level): (Rect, usize),
        material: Option<Arc<Material>>,
        overlay: Overlay,
    ) -> Option<usize> {
        let (viewing, pixels) = (self.viewing(rect, level), (rect.size() * ui.pixels_per_point()).round());
        self.pictures.resize_with(self.pictures.len().max(level + 1), Default::default);
        let ((slot, drawn), key) =
            (&mut self.pictures[level], (self.revision, [pixels.x as u32, pixels.y as u32], overlay));
        let picture = graphics.picture(slot, key.1, true);
        graphics.is_loading |= self.bakery.is_behind();
        if !self.bakery.is_behind() && drawn.as_ref().is_none_or(|drawn| drawn.key != key) {
            let mut frame = self.bakery.world.frame(&ViewSettings { culling: false, ..viewing });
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
pub(super) fn triangles(count: Option<usize>) -> String {
    count.map_or("Loading…".into(), |count| widgets::counted(count, "triangle", "triangles"))
}
