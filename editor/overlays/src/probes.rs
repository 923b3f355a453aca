//! Light probes, each as a small cube whose sides show the bounced light that it has for them.

use glam::Vec3;
use transom_core::texture::linear_to_srgb;
use transom_core::{Depth, Overlay};
use transom_world::{LiveLighting, World};

/// In metres, as is the next.
const SHOWN_WITHIN: f32 = 16.0;
const HALF_SIZE: f32 = 0.09;
const REFLECTION_COLOR: [u8; 4] = [120, 210, 255, 255];

/// Those near the eye, and the boxes of the reflection probes there.
pub fn draw_probes(world: &World, eye: Vec3, overlay: &mut Overlay) {
    let Some(LiveLighting { baked, strengths }) = LiveLighting::of(&world.scene, &world.entities) else { return };
    let mut near = Vec::from_iter(baked.probes.all.iter().filter(|probe| probe.position.distance(eye) < SHOWN_WITHIN));
    near.sort_by(|a, b| b.position.distance(eye).total_cmp(&a.position.distance(eye)));
    for probe in near {
        for side in 0..6 {
            let [normal, right, up] = [0, 1, 2].map(|next| Vec3::AXES[(side / 2 + next) % 3] * HALF_SIZE);
            let normal = if side % 2 == 0 { normal } else { -normal };
            if normal.dot(eye - probe.position - normal) <= 0.0 {
                continue;
            }
            let layers = baked.entries[probe.light.layers.range()].iter();
            let light: Vec3 =
                layers.map(|own| baked.texels[own.first as usize + side].light() * strengths[own.index as usize]).sum();
            let [red, green, blue] = (light.map(linear_to_srgb) * 255.0).as_u8vec3().to_array();
            let corners =
                [right + up, up - right, -right - up, right - up].map(|corner| probe.position + normal + corner);
            overlay.polygon(&corners, [red, green, blue, 255], Depth::Tested);
        }
    }
    for reflection in baked.reflections.iter().filter(|own| own.position.distance(eye) < SHOWN_WITHIN * 2.0) {
        overlay.wire_box(transom_core::Bounds::around(reflection.position, 0.25), REFLECTION_COLOR, 2.0, Depth::Tested);
        overlay.wire_box(reflection.bounds.grown(-0.03), REFLECTION_COLOR, 1.0, Depth::Tested);
    }
}
