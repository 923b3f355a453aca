//! The outlines of faces over their texture, and the handles that move, turn, scale and shear them.

use egui::{Color32, Painter, Pos2, Response, Shape, Ui};
use glam::{DAffine2, DMat2, DVec2};
use transom_core::Material;
use transom_document::{Document, FaceId, ops};
use transom_level::Face;

use super::canvas::View;
use crate::ui::context::EditorContext;
use crate::ui::{theme, widgets};

/// In points.
const GRAB: f32 = 9.0;
const TURN_HANDLE_GAP: f32 = 26.0;
const SNAP_DEGREES: f64 = 15.0;

/// Each face with its corners' texels.
#[derive(Clone)]
pub(super) struct Outlines(Vec<(FaceId, Face, Vec<DVec2>)>);

impl Outlines {
    pub fn of(document: &Document, faces: impl Iterator<Item = FaceId>) -> Self {
        let outline = |id: FaceId| {
            let (face, solid) = (document.indexes().face(id)?, document.shapes().solid(id.0)?);
            Some((id, face.clone(), solid.polygon(id.1).map(|corner| face.texel_at(corner)).collect()))
        };
        Self(faces.filter_map(outline).collect())
    }

    pub fn extent(&self) -> [DVec2; 2] {
        let texels = self.0.iter().flat_map(|(.., texels)| texels);
        texels.fold([DVec2::MAX, DVec2::MIN], |[min, max], texel| [min.min(*texel), max.max(*texel)])
    }

    /// Each with where it shows.
    fn handles(&self, view: View) -> Vec<(Handle, Pos2)> {
        let [min, max] = self.extent();
        let shares = [0.0, 0.5, 1.0].into_iter().flat_map(|y| [0.0, 0.5, 1.0].map(|x| DVec2::new(x, y)));
        let sides = shares.filter(|share| *share != DVec2::splat(0.5));
        let turn = view.rect_of([min, max]).center_top() - egui::vec2(0.0, TURN_HANDLE_GAP);
        sides
            .map(|share| (Handle::Side(share), view.to_screen(min + (max - min) * share)))
            .chain([(Handle::Turn, turn)])
            .collect()
    }

    pub fn paint(&self, ui: &Ui, painter: &Painter, view: View) {
        for (.., texels) in &self.0 {
            let points = Vec::from_iter(texels.iter().map(|texel| view.to_screen(*texel)));
            painter.add(Shape::closed_line(points.clone(), (3.5, Color32::from_black_alpha(160))));
            painter.add(Shape::convex_polygon(points, theme::ACCENT.gamma_multiply(0.1), (1.5, theme::ACCENT)));
        }
        for (handle, at) in self.handles(view).into_iter().filter(|(_, at)| view.rect.contains(*at)) {
            let is_hot = ui.input(|input| input.pointer.hover_pos()).is_some_and(|pointer| pointer.distance(at) < GRAB);
            let color = if is_hot { theme::ACCENT } else { theme::TEXT };
            painter.circle_filled(at, if handle == Handle::Turn { 10.0 } else { 5.5 }, theme::CHROME);
            match handle {
                Handle::Turn => widgets::paint_icon(ui, at, lucide_icons::Icon::RotateCw, 13.0, color),
                _ => drop(painter.circle_filled(at, 4.0, color)),
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Body,
    /// A corner or the middle of a side, as shares of the box around the outlines.
    Side(DVec2),
    Turn,
}

pub(super) struct Drag {
    /// As they were at the start.
    outlines: Outlines,
    handle: Handle,
    from: DVec2,
}

impl Drag {
    pub fn start(outlines: &Outlines, view: View, pointer: Pos2) -> Self {
        let near = outlines.handles(view).into_iter().filter(|(_, at)| at.distance(pointer) < GRAB);
        let nearest = near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)));
        Self {
            outlines: outlines.clone(),
            handle: nearest.map_or(Handle::Body, |(handle, _)| handle),
            from: view.to_texel(pointer),
        }
    }

    /// `snaps_to` is the material, while snapping is on.
    pub fn follow(&self, ctx: &EditorContext, response: &Response, view: View, snaps_to: Option<&Material>) {
        let Some(to) = response.interact_pointer_pos().map(|at| view.to_texel(at)) else { return };
        let ([min, max], modifiers) = (self.outlines.extent(), response.ctx.input(|input| input.modifiers));
        let snapped = |points: &[DVec2]| {
            let along = |axis: usize| Vec::from_iter(points.iter().map(|point| (*point + to - self.from)[axis]));
            let shift = [0, 1].map(|axis| snaps_to.map_or(0.0, |material| view.snap(material, axis, &along(axis))));
            to - self.from + DVec2::from(shift)
        };
        let about = |pivot: DVec2, matrix: DMat2| DAffine2::from_mat2_translation(matrix, pivot - matrix * pivot);
        let (label, change) = match self.handle {
            Handle::Body => ("Slide texture", DAffine2::from_translation(snapped(&[min, max]))),
            Handle::Turn => {
                let (center, step) = (min.midpoint(max), if snaps_to.is_some() { SNAP_DEGREES } else { 0.1 });
                let degrees = ((self.from - center).angle_to(to - center).to_degrees() / step).round() * step;
                ("Turn texture", about(center, DMat2::from_angle(degrees.to_radians())))
            }
            Handle::Side(share) => {
                let [held, pivot] = [share, 1.0 - share].map(|share| min + (max - min) * share);
                let (arm, moves) = (held - pivot, share.cmpne(DVec2::splat(0.5)));
                let offset = snapped(&[held]);
                if modifiers.command && !moves.all() {
                    let shears = DVec2::select(moves, DVec2::ZERO, offset / arm.element_sum());
                    ("Shear texture", about(pivot, DMat2::from_cols_array(&[1.0, shears.y, shears.x, 1.0])))
                } else {
                    let factors = DVec2::select(moves, 1.0 + offset / arm, DVec2::ONE);
                    let even = DVec2::splat(factors[(factors - 1.0).abs().max_position()]);
                    ("Scale texture", about(pivot, DMat2::from_diagonal(if modifiers.shift { even } else { factors })))
                }
            }
        };
        if change.is_finite() && change.matrix2.determinant().abs() > 1e-4 {
            let faces = Vec::from_iter(self.outlines.0.iter().map(|(id, face, _)| (*id, face.clone())));
            ctx.edit_field(label, move |tx| ops::map_texels(tx, faces, &change));
        }
    }
}
