//! An overlay's ground grid, triangles and lines. Views through portals get only the depth-tested shapes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use transom_core::Depth;
use wgpu::vertex_attr_array;

use crate::context::{Context, MAIN_VIEW, Phase, ViewId};
use crate::encoder::RenderPass;
use crate::pipelines::{PipelineState, Pipelines, VertexLayout, per_instance, per_vertex};

const LINE: VertexLayout =
    per_instance::<LineData>(&vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32]);
const CORNER: VertexLayout = per_vertex::<CornerData>(&vertex_attr_array![0 => Float32x3, 1 => Unorm8x4]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LineData {
    ends: [Vec3; 2],
    color: [u8; 4],
    width: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CornerData {
    position: Vec3,
    color: [u8; 4],
}

/// Draws the shapes of one depth mode.
pub(super) struct Shapes {
    pipelines: Pipelines,
    depth: Depth,
}

impl Shapes {
    pub fn new(depth: Depth) -> Self {
        Self { pipelines: Pipelines::new(include_str!("overlay.wgsl"), None), depth }
    }
}

impl Phase for Shapes {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        // What lies on top is sized for the main camera, as handles are.
        if view != MAIN_VIEW && self.depth == Depth::OnTop {
            return;
        }
        let (overlay, depth_test) = (context.overlay, self.depth == Depth::Tested);
        let state = |vertex, buffers| PipelineState { buffers, depth_test, ..PipelineState::blended(vertex, "fill") };
        if depth_test && view == MAIN_VIEW && overlay.grid.is_some() && !context.frame.flat {
            pass.set_pipeline(&mut self.pipelines, PipelineState::blended("grid_corner", "grid"));
            pass.draw(6, 1);
        }

        let triangles = overlay.triangles.iter().filter(|triangle| triangle.depth == self.depth);
        let corners = triangles
            .flat_map(|triangle| triangle.corners.map(|position| CornerData { position, color: triangle.color }));
        if let Some(corners) = pass.vertices.push(&Vec::from_iter(corners)) {
            pass.set_pipeline(&mut self.pipelines, state("triangle_corner", &[CORNER]));
            pass.set_vertex_slice(0, &corners);
            pass.draw(corners.count, 1);
        }

        let lines = overlay.lines.iter().filter(|line| line.depth == self.depth);
        let lines =
            Vec::from_iter(lines.map(|line| LineData { ends: line.ends, color: line.color, width: line.width }));
        if !lines.is_empty() {
            pass.set_pipeline(&mut self.pipelines, state("line_corner", &[LINE]));
            pass.draw_instances(6, &lines);
        }
    }
}
