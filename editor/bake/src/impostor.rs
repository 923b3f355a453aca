//! A tree's far levels of detail. The impostor is drawn on the CPU, so that exporting needs no GPU.

use glam::{IVec2, Vec2, Vec3, Vec4};
use transom_core::model::{FarLods, Part, Vertex};
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Material, Model, Opacity, Texture};
use transom_level::foliage::span;

/// Of each view, in texels.
const SIDE: u32 = 128;
/// A card does not shadow itself as a crown does.
const SELF_SHADE: f32 = 0.72;
/// Of triangles. A model with fewer has none to spare, and would lose its trunk.
const FEWEST_SIMPLIFIED: usize = 200;

pub(crate) fn far_lods(model: &Model) -> FarLods {
    // Leaves are cards, which simplifying can only remove.
    let share = |part: &Part| match model.material(part, 0).opacity {
        _ if model.triangle_count() < FEWEST_SIMPLIFIED => 1.0,
        Opacity::Opaque => 0.3,
        _ => 0.7,
    };
    let views = FarLods::cards(model.bounds(None)).map(|card| view(model, card));
    let covered = || views.iter().flatten().flatten();
    // Filtering blends in the colour of what is cut out.
    let mean = covered().sum::<Vec3>() / covered().count().max(1) as f32;
    let impostor = Texture::from_fn(SIDE * 3, SIDE, |x, y| {
        let color = views[(x / SIDE) as usize][(y * SIDE + x % SIDE) as usize];
        let encoded = (color.unwrap_or(mean) * SELF_SHADE).map(linear_to_srgb).extend(color.is_some().into());
        (encoded * 255.0).to_array().map(|channel| channel as u8)
    });
    let simplified = model
        .parts
        .iter()
        .map(|part| crate::models::simplified(&part.flattened(), share(part), &Default::default()))
        .collect();
    FarLods { simplified, impostor: impostor.into() }
}

/// Linear colours, row by row.
fn view(model: &Model, [corner, across, down]: [Vec3; 3]) -> Vec<Option<Vec3>> {
    let mut texels = vec![(f32::MIN, None); (SIDE * SIDE) as usize];
    let project =
        |point: Vec3| Vec2::from([across, down].map(|edge| (point - corner).dot(edge) / edge.length_squared()));
    for (part, mesh) in model.parts.iter().map(|part| (part, part.flattened())) {
        for triangle in mesh.triangles() {
            let corners = triangle.map(|index| mesh.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| project(corner.position) * SIDE as f32);
            let within = [a.min(b).min(c), a.max(b).max(c)]
                .map(|extreme| extreme.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE as i32 - 1)));
            for texel in span(within) {
                let at = texel.as_vec2() + 0.5;
                let areas = Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at));
                let weights = areas / areas.element_sum();
                let depth = weights.dot(corners.map(|corner| corner.position.dot(down.cross(across))).into());
                let slot = &mut texels[(texel.y * SIDE as i32 + texel.x) as usize];
                if weights.cmpge(Vec3::ZERO).all()
                    && depth > slot.0
                    && let Some(color) = color_at(model.material(part, 0), &corners, weights)
                {
                    *slot = (depth, Some(color));
                }
            }
        }
    }
    texels.into_iter().map(|(_, color)| color).collect()
}

fn color_at(material: &Material, corners: &[Vertex; 3], weights: Vec3) -> Option<Vec3> {
    let shares = |bytes: [u8; 4]| Vec4::from(bytes.map(f32::from)) / 255.0;
    let weighted = || corners.iter().zip(weights.to_array());
    let uv = weighted().map(|(corner, weight)| corner.uv * weight).sum::<Vec2>().fract_gl();
    let texel = material.texture.as_ref().map_or(Vec4::ONE, |image| {
        let along = |share: f32, side: u32| ((share * side as f32) as u32).min(side - 1);
        shares(image.at(along(uv.x, image.width), along(uv.y, image.height)))
    });
    let tint = material.color * weighted().map(|(corner, weight)| shares(corner.color) * weight).sum::<Vec4>();
    (texel.w * tint.w >= 0.5).then(|| texel.truncate().map(srgb_to_linear) * tint.truncate())
}
