//! Glowing faces, which are too small and bright for bounced rays to find evenly. Their light is worked out exactly,
//! and only their shadows by rays.

use glam::Vec3;
use transom_core::Bounds;

use super::chart::{Chart, Site};
use super::tracer::Tracer;

/// Less light than this is left out.
const CUTOFF: f32 = 2e-4;

pub(super) struct Glow {
    pub radiance: Vec3,
    corners: Vec<Vec3>,
    normal: Vec3,
    /// Shadow rays aim at these.
    aims: Vec<Vec3>,
    /// Where it gives more than the cutoff.
    pub reach: Bounds,
    pub bounds: Bounds,
}

impl Glow {
    /// None for a chart that does not glow, and for a mesh, whose glow bounced rays pick up.
    pub fn of(chart: &Chart) -> Option<Self> {
        let own = &chart.polygons[0];
        let radiance = Some(own.paint.glow).filter(|glow| chart.is_flat() && *glow != Vec3::ZERO)?;
        let patches = chart.patches().iter().filter(|patch| patch.coverage > 0.0);
        Some(Self {
            corners: own.corners.iter().map(|corner| chart.point(own, *corner)).collect(),
            aims: patches.flat_map(|patch| patch.sites.map(|site| site.position)).collect(),
            reach: chart.bounds.grown((radiance.max_element() * chart.area / std::f32::consts::PI / CUTOFF).sqrt()),
            normal: own.normal,
            bounds: chart.bounds,
            radiance,
        })
    }

    /// The share of a site's view that it fills, weighted by the cosine, by Lambert's formula.
    pub fn form_factor(&self, Site { position, normal }: Site) -> f32 {
        if self.normal.dot(position - self.corners[0]) <= 0.005 {
            return 0.0;
        }
        let mut above = Vec::with_capacity(self.corners.len() + 1);
        for (from, to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let [from, to] = [*from - position, *to - position];
            let [leaving, arriving] = [normal.dot(from), normal.dot(to)];
            above.extend((leaving >= 0.0).then(|| from.normalize()));
            above.extend((leaving * arriving < 0.0).then(|| from.lerp(to, leaving / (leaving - arriving)).normalize()));
        }
        let sides = above.iter().zip(above.iter().cycle().skip(1));
        let sum: f32 = sides.map(|(from, to)| normal.dot(from.cross(*to)) * angle_over_sine(from.dot(*to))).sum();
        (sum.abs() / std::f32::consts::TAU - CUTOFF / self.radiance.max_element()).max(0.0)
    }

    /// The share of it that is in sight, by more rays the more light there is at stake. Gives their number too.
    pub fn visibility(&self, tracer: &Tracer, site: Site, form_factor: f32, seed: u64, last: &mut u32) -> (f32, usize) {
        let count = (1 + (form_factor * self.radiance.max_element() * 40.0) as usize).min(6);
        let (mut seen, mut all) = (0.0, 0.0);
        for ray in 0..count {
            let aim =
                self.aims[(seed as usize % self.aims.len() + ray * self.aims.len() / count + ray) % self.aims.len()];
            let weight = site.normal.dot((aim - site.position).normalize_or_zero()).max(1e-3);
            all += weight;
            seen += if tracer.bvh.blocks(site.position, aim, last) { 0.0 } else { weight };
        }
        (seen / all, count)
    }
}

/// Of the angle with this cosine. A polynomial (Abramowitz and Stegun, 4.4.45) gives the same bits on every machine.
fn angle_over_sine(cosine: f32) -> f32 {
    let near = cosine.abs().min(1.0);
    let acute = (((-0.018_729_3 * near + 0.074_261) * near - 0.212_114_4) * near + 1.570_728_8) / (1.0 + near).sqrt();
    if cosine >= 0.0 { acute } else { std::f32::consts::PI / (1.0 - near * near).max(1e-10).sqrt() - acute }
}
