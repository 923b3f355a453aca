//! Which tool is in hand, and how it is set.

use transom_core::AssetPath;

use super::Tool;
use crate::model::snapping::Snapping;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Box,
    Wedge,
    Cylinder,
    Arch,
    Stairs,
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

/// What the vertex tool offers handles for.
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
    pub cylinder_sides: u32,
    pub arch_segments: u32,
    /// In metres, as is the next.
    pub arch_thickness: f64,
    pub step_height: f64,
    pub keep: Keep,
    pub grips: Grips,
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
            cylinder_sides: 12,
            arch_segments: 8,
            arch_thickness: 0.5,
            step_height: 0.25,
            keep: Keep::Back,
            grips: Grips::Vertices,
            show_edges: true,
            show_portalable: false,
            painting: Default::default(),
            grid_mode: super::GridMode::Path,
            sight_marker: None,
        }
    }
}
