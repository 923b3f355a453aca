//! Where the panes look from: framing, bookmarks, and the first view of a level.

use glam::{Vec2, Vec3};
use transom_document::{Facing, Viewport};
use transom_formats::Bounds;
use transom_formats::map::keys;

use crate::ui::App;

impl App {
    pub fn view_of(&self, facing: Facing) -> Viewport {
        let rect = self.viewport.rect_of(facing);
        let size = Vec2::new(rect.width(), rect.height()).max(Vec2::ONE);
        let camera = self.level.flat_views.camera(facing, size).unwrap_or_else(|| self.level.viewpoint.camera());
        Viewport { camera, size, time: self.session().world().time() }
    }

    pub(in crate::ui) fn frame(&mut self, bounds: Bounds) {
        let (document, aspect) = (&self.level.session.document, self.viewport.rect().aspect_ratio());
        self.level.viewpoint.frame(bounds, aspect);
        self.level.viewpoint.avoid_walls(bounds, document.is_selection_open(), |ray, reach| {
            document.distance_to_wall(ray, reach, bounds)
        });
        self.level.flat_views.frame(bounds, self.view().size);
    }

    /// Frames the level if nothing is selected.
    pub(in crate::ui) fn frame_selection(&mut self) {
        if let Some(bounds) = self.document().selection_bounds().or(self.document().level_bounds()) {
            self.frame(bounds);
        }
    }

    pub(in crate::ui) fn store_bookmark(&mut self, slot: usize) {
        self.level.bookmarks.insert(slot, self.level.viewpoint);
        self.log.info(format!("Stored the camera as bookmark {slot}"));
    }

    pub(in crate::ui) fn go_to_bookmark(&mut self, slot: usize) {
        self.level.viewpoint = self.level.bookmarks.get(&slot).copied().unwrap_or(self.level.viewpoint);
        self.show_3d();
    }

    fn show_3d(&mut self) {
        if !self.viewport.is_shown(Facing::Perspective) {
            self.viewport.show_only(Facing::Perspective);
        }
    }

    pub(in crate::ui) fn remember_cameras(&mut self) {
        self.level.bookmarks.insert(0, self.level.viewpoint);
        if let Some(path) = self.level.session.document.path() {
            self.preferences.bookmarks.insert(path.to_owned(), self.level.bookmarks.clone());
        }
    }

    /// Where the camera was left; in a map, which is sealed from outside, on terrain or in a puzzle, its start; else a
    /// view of everything.
    pub(in crate::ui) fn choose_first_view(&mut self) {
        self.show_3d();
        let document = self.document();
        let starts_inside = document.level().settings.properties.contains_key(keys::WORLD)
            || document.terrains().next().is_some()
            || document.entities().any(|(_, class)| class.name == "goal" || class.name == "timer");
        self.level.bookmarks =
            document.path().and_then(|path| self.preferences.bookmarks.get(path)).cloned().unwrap_or_default();
        if !self.document().used_assets().is_empty() {
            self.frame_selection();
        }
        if let Some(start) = self.session().world().player_camera().filter(|_| starts_inside) {
            self.level.viewpoint.go_to(&start);
            self.level.flat_views.frame(Bounds::around(start.position - Vec3::Y, 16.0), self.view().size);
        }
        self.level.viewpoint = self.level.bookmarks.get(&0).copied().unwrap_or(self.level.viewpoint);
    }
}
