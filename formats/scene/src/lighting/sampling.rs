//! Reads lightmaps on the CPU, as `baked.wgsl` does on the GPU.

use glam::{UVec2, Vec2, Vec3};

use super::{Chart, Lighting, MASK_SCALE, NONE, Received, facing_of, mask_share};

/// A point's two axes after this one.
pub(crate) fn across(point: Vec3, axis: usize) -> Vec2 {
    Vec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3])
}

/// Between the corners of a grid that is `width` corners wide.
fn bilinear(at: Vec2, width: u32, corner: impl Fn(usize) -> Vec3) -> Vec3 {
    let (UVec2 { x, y }, share) = (at.as_uvec2(), at.fract());
    let row = |y: u32| corner((y * width + x) as usize).lerp(corner((y * width + x + 1) as usize), share.x);
    row(y).lerp(row(y + 1), share.y)
}

impl Lighting {
    /// The lit chart that a point lies on or, failing that, the nearest within `reach`.
    pub fn chart_at(&self, point: Vec3, normal: Vec3, reach: f32, is_terrain: bool) -> Option<&Chart> {
        let facing = facing_of(if is_terrain { Vec3::Y } else { normal });
        let below = |node: &&super::Node| {
            (node.axis != NONE)
                .then(|| &self.tree[node.links[usize::from(point[node.axis as usize] >= node.split)] as usize])
        };
        let leaf = std::iter::successors(self.tree.get(facing), below).take(49).find(|node| node.axis == NONE)?;
        let distance = |chart: &Chart| {
            let off =
                ((chart.normal.dot(point) - chart.distance).abs() - chart.thickness).max(chart.thickness.min(0.01));
            // Where a model is sunk in terrain, each takes its own chart: the terrain's has the larger texels.
            let fineness = 1.0 / (1.0 + chart.texel);
            let off = off + chart.thickness.min(0.005) * if is_terrain { fineness } else { 1.0 - fineness };
            let own = (across(point, facing / 2) - chart.origin).extend(1.0);
            off + self.edges[chart.edges.range()].iter().fold(0.0, |outside: f32, edge| outside.max(edge.dot(own)))
        };
        let members = self.members[leaf.links[0] as usize..].iter().take(leaf.links[1] as usize);
        let near = members.map(|member| &self.charts[*member as usize]).map(|chart| (distance(chart), chart));
        let is_lit = |chart: &Chart| chart.light.state != Received::OUTSIDE;
        let near = near.filter(|(distance, chart)| *distance < if is_lit(chart) { reach } else { 0.1 });
        near.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, chart)| chart).filter(|chart| is_lit(chart))
    }

    /// All that arrives at a point of a lit chart. `direct` is what a lamp, or the sun, would give it with no shadow.
    pub fn on_chart(&self, chart: &Chart, point: Vec3, strengths: &[Vec3], direct: impl Fn(u32) -> Vec3) -> Vec3 {
        let at = (across(point, chart.axis as usize) - chart.origin) / chart.texel;
        let at = at.max(Vec2::ZERO).min(chart.cells.as_vec2() - 1e-3);
        let bounced = self.entries[chart.light.layers.range()].iter().map(|layer| {
            let texels = &self.texels[layer.first as usize..];
            bilinear(at, chart.cells.x + 1, |corner| texels[corner].light()) * strengths[layer.index as usize]
        });
        let direct = self.entries[chart.light.lamps.range()].iter().map(|lamp| {
            let seen = self.masks.get(lamp.first as usize..).map_or(1.0, |mask| {
                let sample = |corner: usize| Vec3::splat(mask[corner].into());
                mask_share(bilinear(at * MASK_SCALE as f32, chart.cells.x * MASK_SCALE + 1, sample).x as u8)
            });
            direct(lamp.index) * seen
        });
        bounced.chain(direct).sum()
    }
}
