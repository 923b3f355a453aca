//! A repeating image that is panned and zoomed, in texels.

use std::sync::Arc;

use egui::{Color32, ColorImage, Painter, Pos2, Rect, Response, TextureHandle, TextureOptions, Ui, pos2};
use glam::DVec2;
use transom_core::{Material, Texture};

use crate::ui::theme;

/// In points for each texel.
const ZOOMS: [f64; 2] = [0.01, 48.0];
/// How near a line a point must come to snap to it, in points.
const SNAP_REACH: f64 = 7.0;

#[derive(Clone, Copy)]
pub(super) struct View {
    pub rect: Rect,
    center: DVec2,
    zoom: f64,
}

impl View {
    pub fn framing(rect: Rect, [min, max]: [DVec2; 2]) -> Self {
        let room = DVec2::new(rect.width().into(), rect.height().into());
        Self {
            rect,
            center: min.midpoint(max),
            zoom: (room * 0.7 / (max - min)).min_element().clamp(ZOOMS[0], ZOOMS[1]),
        }
    }

    pub fn to_screen(self, texel: DVec2) -> Pos2 {
        let offset = ((texel - self.center) * self.zoom).as_vec2();
        self.rect.center() + egui::vec2(offset.x, offset.y)
    }

    pub fn to_texel(self, at: Pos2) -> DVec2 {
        let offset = at - self.rect.center();
        self.center + DVec2::new(offset.x.into(), offset.y.into()) / self.zoom
    }

    pub fn rect_of(self, corners: [DVec2; 2]) -> Rect {
        Rect::from_two_pos(self.to_screen(corners[0]), self.to_screen(corners[1]))
    }

    pub fn navigate(&mut self, ui: &Ui, response: &Response) {
        if response.dragged() && !response.dragged_by(egui::PointerButton::Primary) {
            self.center += self.center - self.to_texel(self.rect.center() + response.drag_delta());
        }
        if let Some(pointer) = response.hover_pos() {
            let (held, turned) = (self.to_texel(pointer), ui.input(|input| input.smooth_scroll_delta.y));
            self.zoom = (self.zoom * (f64::from(turned) / 200.0).exp()).clamp(ZOOMS[0], ZOOMS[1]);
            self.center += held - self.to_texel(pointer);
        }
    }

    /// What to add to some coordinates along an axis: to bring one to an edge of the image or of a trim that is near, or
    /// else the first to a whole texel.
    pub fn snap(self, material: &Material, axis: usize, coordinates: &[f64]) -> f64 {
        let size = material.image_size()[axis];
        let edges = material.trims.iter().flatten().map(|corner| corner[axis] * size).chain([0.0]);
        let gaps = edges
            .flat_map(|edge| coordinates.iter().map(move |at| (edge - at + size / 2.0).rem_euclid(size) - size / 2.0));
        let nearest = gaps.filter(|gap| gap.abs() * self.zoom < SNAP_REACH).min_by(|a, b| a.abs().total_cmp(&b.abs()));
        let pixels = coordinates[0] * material.pixels_per_texel();
        nearest.unwrap_or((pixels.round() - pixels) / material.pixels_per_texel())
    }
}

#[derive(Default)]
pub(super) struct Backdrop(Option<(Arc<Texture>, TextureHandle)>);

impl Backdrop {
    pub fn paint(&mut self, painter: &Painter, view: View, material: &Material) {
        let (size, rect) = (material.image_size(), view.rect);
        let [first, last] = [rect.min, rect.max].map(|corner| view.to_texel(corner) / size);
        painter.rect_filled(rect, 0.0, theme::RAISED);
        if let Some(image) = &material.texture {
            self.0.take_if(|(known, _)| !Arc::ptr_eq(known, image));
            let (_, handle) = self.0.get_or_insert_with(|| {
                let pixels = ColorImage::from_rgba_unmultiplied(
                    [image.width as usize, image.height as usize],
                    image.texels.as_flattened(),
                );
                (image.clone(), painter.ctx().load_texture("UV backdrop", pixels, TextureOptions::NEAREST_REPEAT))
            });
            // Far from the origin a float would not tell texels apart.
            let [min, max] = [first, last].map(|corner| (corner - first.floor()).as_vec2()).map(|uv| pos2(uv.x, uv.y));
            painter.image(handle.id(), rect, Rect::from_min_max(min, max), Color32::from_gray(210));
        }
        let repeats = [first, last].map(|corner| corner.floor().as_ivec2());
        for repeat in transom_level::foliage::span(repeats).take_while(|_| (last - first).max_element() < 24.0) {
            let outline = |corners: [DVec2; 2], color: Color32| {
                let rect = view.rect_of(corners.map(|corner| (corner + repeat.as_dvec2()) * size));
                painter.rect_stroke(rect, 0.0, (1.0, color), egui::StrokeKind::Middle);
            };
            material.trims.iter().for_each(|trim| outline(*trim, theme::GO.gamma_multiply(0.7)));
            outline([DVec2::ZERO, DVec2::ONE], Color32::from_white_alpha(110));
        }
    }
}
