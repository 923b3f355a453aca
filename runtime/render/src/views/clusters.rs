//! Lists, for each cell of a view, the lights that may reach it, so that a pixel looks at only a few.

use std::ops::RangeInclusive;

use glam::{Mat4, UVec3, Vec2, Vec4Swizzles};
use transom_core::{Bounds, Lamp};
use transom_world::View;

/// As in `shaders/lighting.wgsl`: across, down, and in depth.
const CLUSTERS: UVec3 = UVec3::new(16, 8, 24);
const FIRST_SLICE: f32 = 0.5;
const SLICES_AN_OCTAVE: f32 = 2.5;

fn cells(light: &Lamp, view: &View, to_clip: &Mat4) -> [RangeInclusive<u32>; 3] {
    let forward = view.forward();
    let depth = (light.position - view.eye).dot(forward);
    let slice = |depth: f32| (((depth / FIRST_SLICE).max(1.0).log2() * SLICES_AN_OCTAVE) as u32).min(CLUSTERS.z - 1);
    let (mut min, mut max) = (Vec2::ZERO, Vec2::ONE);
    // A box that reaches behind the eye may show anywhere.
    if depth - light.range > 0.01 {
        let corners = Bounds::around(glam::Vec3::ZERO, light.range).corners().map(|corner| {
            to_clip
                * (light.position - view.eye + view.right * corner.x + view.up * corner.y + forward * corner.z)
                    .extend(1.0)
        });
        // On a monitor it may reach behind the eye that sees the monitor, too.
        if corners.iter().all(|clip| clip.w > 0.0) {
            let shares = corners.into_iter().map(|clip| clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5);
            (min, max) =
                shares.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(min, max), share| (min.min(share), max.max(share)));
        }
    }
    let [min, max] = [min, max].map(|at| (at * CLUSTERS.truncate().as_vec2()).as_uvec2().min(CLUSTERS.truncate() - 1));
    [min.x..=max.x, min.y..=max.y, slice(depth - light.range)..=slice(depth + light.range)]
}

/// For each cluster where its list starts, one more for where the last ends, and then the lists.
/// With `is_baked`, baked lamps are left to the lists of charts and probes.
pub(super) fn table(view: &View, is_baked: bool) -> Vec<u32> {
    let (count, to_clip) = (CLUSTERS.element_product() as usize, view.to_clip_from(view.eye));
    let unbaked = (0..).zip(&view.lights).filter(|(_, light)| !is_baked || light.baked.is_none());
    let reaches: Vec<_> = unbaked.map(|(index, light)| (index, cells(&light.lamp, view, &to_clip))).collect();
    let each = |visit: &mut dyn FnMut(usize, u32)| {
        for &(light, [ref across, ref down, ref deep]) in &reaches {
            for row in deep.clone().flat_map(|z| down.clone().map(move |y| (z * CLUSTERS.y + y) * CLUSTERS.x)) {
                across.clone().for_each(|x| visit((row + x) as usize, light));
            }
        }
    };
    let mut next = vec![0; count + 1];
    each(&mut |cluster, _| next[cluster] += 1);
    let end = next.iter_mut().fold(count as u32 + 1, |start, size| start + std::mem::replace(size, start));
    let mut table = next.clone();
    table.resize(end as usize, 0);
    each(&mut |cluster, light| {
        table[next[cluster] as usize] = light;
        next[cluster] += 1;
    });
    table
}
