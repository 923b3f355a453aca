//! Which tool is in hand, and how it is set.

use transom_core::AssetPath;
use transom_level::shape::Form;
use transom_level::spline::Purpose;

use super::Tool;
use crate::model::snapping::Snapping;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Box,
    Wedge,
    Shape(Form),
}

/// Which side of the clip plane stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Back,
    Front,
    Both,
}

impl Keep {
    pub fn next(self) -> Self {
        [Self::Front, Self::Both, Self::Back][self as usize]
    }
}

/// What the vertex tool or the bevel tool takes hold of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grips {
    Vertices,
    Edges,
    Faces,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub tool: Tool,
    pub snapping: Snapping,
    /// Gizmos follow a lone object's own axes.
    pub local: bool,
    /// For new brushes and for painting.
    pub material: AssetPath,
    /// Of the last brush drawn.
    pub height: f64,
    pub primitive: Primitive,
    pub sides: u32,
    pub arch_segments: u32,
    /// In metres, as is the next.
    pub arch_thickness: f64,
    pub step_height: f64,
    pub keep: Keep,
    pub grips: Grips,
    pub bevel_grips: Grips,
    pub bevel_segments: u32,
    /// Of the next spline.
    pub purpose: Purpose,
    /// Whether the edges of all nearby brushes are drawn in 3D.
    pub show_edges: bool,
    pub show_portalable: bool,
    pub painting: super::Painting,
    pub grid_mode: super::GridMode,
    /// None until it has been put somewhere.
    pub sight_marker: Option<super::SightMarker>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tool: Tool::Move,
            snapping: Snapping { grid: 0.25, on: true },
            local: false,
            material: "starter/materials/measure_grey.png".into(),
            height: 0.25,
            primitive: Primitive::Box,
            sides: 12,
            arch_segments: 8,
            arch_thickness: 0.5,
            step_height: 0.25,
            keep: Keep::Back,
            grips: Grips::Vertices,
            bevel_grips: Grips::Edges,
            bevel_segments: 1,
            purpose: Purpose::Sweep,
            show_edges: true,
            show_portalable: false,
            painting: Default::default(),
            grid_mode: super::GridMode::Path,
            sight_marker: None,
        }
    }
}
