use transom_formats::{Depth, Overlay};

use crate::draws::{Draw, Geometry};
use crate::pipelines::Style;
use crate::uniforms::{CornerData, LineData};

#[derive(Default)]
pub(crate) struct OverlayData {
    pub lines: Vec<LineData>,
    pub corners: Vec<CornerData>,
}

impl OverlayData {
    /// The overlay's triangles and then its lines, of one depth mode.
    pub fn draws(&mut self, overlay: &Overlay, depth: Depth) -> Vec<Draw> {
        let (first_line, first_corner) = (self.lines.len() as u32, self.corners.len() as u32);
        let lines = overlay.lines.iter().filter(|line| line.depth == depth);
        self.lines.extend(lines.map(|line| LineData { ends: line.ends, color: line.color, width: line.width }));
        let triangles = overlay.triangles.iter().filter(|triangle| triangle.depth == depth);
        self.corners
            .extend(triangles.flat_map(|it| it.corners.map(|position| CornerData { position, color: it.color })));

        let (lines, corners) = (first_line..self.lines.len() as u32, first_corner..self.corners.len() as u32);
        let triangles = (!corners.is_empty()).then(|| (Style::triangles(depth), Geometry::Corners(corners)));
        let lines = (!lines.is_empty()).then(|| (Style::lines(depth), Geometry::Lines(lines)));
        triangles
            .into_iter()
            .chain(lines)
            .map(|(style, geometry)| Draw { style, group: None, shader: None, geometry })
            .collect()
    }
}
