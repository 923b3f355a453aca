use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::screen::{Hud, Rgba, ScreenShape};
use crate::{Bounds, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Hidden by what is in front of it.
    Tested,
    OnTop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayLine {
    pub ends: [Vec3; 2],
    pub color: Rgba,
    /// In interface points.
    pub width: f32,
    pub depth: Depth,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayTriangle {
    pub corners: [Vec3; 3],
    pub color: Rgba,
    pub depth: Depth,
}

/// The grid, on the ground and on the faces of brushes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub step: f32,
    /// On brushes too, and not only on the ground.
    pub on_faces: bool,
    /// The level's Z is shown as Y, as in a map, and takes Y's colour.
    pub is_z_up: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    #[default]
    Lit,
    Unlit,
    Normals,
    Wireframe,
}

/// Which part of the light a lit picture shows. All but the first show it on white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LightView {
    #[default]
    Full,
    LightOnly,
    BounceOnly,
    /// The texels of lightmaps, as a chequerboard.
    Texels,
}

/// What models are coloured by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tint {
    #[default]
    None,
    Lods,
    Segments,
}

/// What the editor or a game draws over the world, as plain shapes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub lines: Vec<OverlayLine>,
    pub triangles: Vec<OverlayTriangle>,
    /// Objects that get a silhouette outline, in id order.
    pub outlined: Vec<Id>,
    /// Objects that are not drawn.
    pub hidden: Arc<HashSet<Id>>,
    /// Texts at points of the world.
    pub labels: Vec<(Vec3, String)>,
    /// Lines of text at the foot of the picture.
    pub captions: Vec<String>,
    pub hud: Hud,
    /// A menu, over all else.
    pub shapes: Vec<ScreenShape>,
    /// The file of a game's own font, for all the text.
    pub font: Option<Arc<[u8]>>,
    pub grid: Option<Grid>,
    pub shading: Shading,
    pub light_view: LightView,
    /// Whether rooms that have no light are shown in the editor's own.
    pub work_light: bool,
    pub tint: Tint,
}

impl Overlay {
    /// Whether anything is drawn flat over the finished picture.
    pub fn has_text(&self) -> bool {
        !(self.labels.is_empty() && self.captions.is_empty() && self.hud.is_empty() && self.shapes.is_empty())
    }

    pub fn line(&mut self, from: Vec3, to: Vec3, color: Rgba, width: f32, depth: Depth) {
        self.lines.push(OverlayLine { ends: [from, to], color, width, depth });
    }

    pub fn outline(&mut self, corners: &[Vec3], color: Rgba, width: f32, depth: Depth) {
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(*from, *to, color, width, depth);
        }
    }

    /// Fills a convex polygon.
    pub fn polygon(&mut self, corners: &[Vec3], color: Rgba, depth: Depth) {
        let Some((&first, rest)) = corners.split_first() else { return };
        self.triangles.extend(rest.windows(2).map(|edge| OverlayTriangle {
            corners: [first, edge[0], edge[1]],
            color,
            depth,
        }));
    }

    pub fn wire_box(&mut self, bounds: Bounds, color: Rgba, width: f32, depth: Depth) {
        self.turned_box(
            &(Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(bounds.size())),
            color,
            width,
            depth,
        );
    }

    /// The unit cube about the origin, transformed.
    pub fn turned_box(&mut self, transform: &Affine3A, color: Rgba, width: f32, depth: Depth) {
        let corners = Bounds::around(Vec3::ZERO, 0.5).corners().map(|corner| transform.transform_point3(corner));
        for from in 0..8 {
            for bit in [1, 2, 4].into_iter().filter(|bit| from & bit == 0) {
                self.line(corners[from], corners[from | bit], color, width, depth);
            }
        }
    }

    /// A solid cone from the centre of its base to its tip.
    pub fn cone(&mut self, base: Vec3, tip: Vec3, radius: f32, color: Rgba, depth: Depth) {
        let Some(axis) = (tip - base).try_normalize() else { return };
        let mut fan = vec![tip];
        fan.extend(Self::circle(base, axis, radius, 12));
        fan.push(fan[1]);
        self.polygon(&fan, color, depth);
    }

    pub fn circle(center: Vec3, axis: Vec3, radius: f32, points: usize) -> Vec<Vec3> {
        let (u, v) = axis.any_orthonormal_pair();
        let angles = (0..points).map(|i| i as f32 / points as f32 * std::f32::consts::TAU);
        angles.map(|angle| center + (u * angle.cos() + v * angle.sin()) * radius).collect()
    }
}
