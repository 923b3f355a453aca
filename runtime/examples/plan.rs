//! Draws a level's lit floors from above, as a PPM picture, using nothing of Transom but the plain data of a pack.
//!
//! `cargo run -p transom-runtime --no-default-features --example plan -- game.tpack plan.ppm`

use std::error::Error;

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use transom_runtime::Pack;
use transom_runtime::data::{ColliderKind, Instance, Level, Material};

const SIDE: usize = 768;
/// Only what is lower than this over the player's start is drawn, so that roofs hide nothing.
const HEADROOM: f32 = 2.0;

fn mean_color(level: &Level, material: &Material) -> Vec3 {
    let texels = material.color_map.map_or(vec![[255; 4]], |map| level.images[map.image].texels());
    let linear =
        texels.iter().map(|&[red, green, blue, _]| (Vec3::from([red, green, blue].map(f32::from)) / 255.0).powf(2.2));
    linear.sum::<Vec3>() / texels.len() as f32 * Vec3::from_slice(&material.color)
}

fn light_at(level: &Level, instance: &Instance, corners: [u32; 3], shares: Vec3) -> Vec3 {
    let uvs = &level.meshes[instance.mesh].lightmap_uvs;
    let Some(lightmap) = level.lightmap.as_ref().filter(|_| !uvs.is_empty()) else { return Vec3::splat(0.7) };
    let uv: Vec2 = (0..3).map(|corner| Vec2::from(uvs[corners[corner] as usize]) * shares[corner]).sum();
    let texel = (uv * glam::UVec2::from(lightmap.size).as_vec2()).as_uvec2();
    lightmap.texels[(texel.y * lightmap.size[0] + texel.x) as usize].into()
}

/// Rows of linear colours, from north to south.
fn draw(level: &Level, ceiling: f32) -> Vec<Vec3> {
    let colors = Vec::from_iter(level.materials.iter().map(|material| mean_color(level, material)));
    let positions = |instance: &Instance| {
        let transform = Mat4::from_cols_array_2d(&instance.transform);
        Vec::from_iter(level.meshes[instance.mesh].positions.iter().map(|at| transform.transform_point3((*at).into())))
    };
    let all = level.instances.iter().flat_map(positions).map(Vec3::xz);
    let (min, max) = all.fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let scale = (SIDE - 1) as f32 / (max - min).max_element();
    let mut pixels = vec![(f32::MIN, Vec3::ZERO); SIDE * SIDE];
    for instance in &level.instances {
        let positions = positions(instance);
        for &corners in &level.meshes[instance.mesh].triangles {
            let points = corners.map(|corner| positions[corner as usize]);
            let [a, b, c] = points.map(|point| (point.xz() - min) * scale);
            let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(Vec2::as_usizevec2);
            for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
                let at = Vec2::new(x as f32, y as f32) + 0.5;
                let areas = Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at));
                let shares = areas / areas.element_sum();
                let (height, pixel) = (shares.dot(points.map(|point| point.y).into()), &mut pixels[y * SIDE + x]);
                if areas.cmple(Vec3::ZERO).all() && height > pixel.0 && height < ceiling {
                    *pixel = (height, colors[instance.material] * light_at(level, instance, corners, shares));
                }
            }
        }
    }
    pixels.into_iter().map(|(_, color)| color).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, pack, picture] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: plan PACK PICTURE.ppm".into());
    };
    let level = Level::read(&Pack::open(pack)?, None)?;
    let start = level.entities.iter().find(|entity| entity.class == "player_start");
    let [x, y, z, _] = start.map_or([0.0; 4], |start| start.transform[3]);

    let triggers = level.colliders.iter().filter(|collider| collider.kind == ColliderKind::Trigger).count();
    println!(
        "{}: {} entities, {} colliders, {triggers} of them triggers",
        level.name,
        level.entities.len(),
        level.colliders.len()
    );
    if let Some((pvs, cell)) = level.pvs.as_ref().and_then(|pvs| Some((pvs, pvs.cell_at([x, y + 1.0, z])?))) {
        let seen = (0..pvs.cell_count()).filter(|other| pvs.may_see(cell, *other)).count();
        println!("From the start, {seen} of {} cells may be seen", pvs.cell_count());
    }
    let pixels = draw(&level, y + HEADROOM).into_iter().flat_map(|color| color.powf(1.0 / 2.2).to_array());
    let header = format!("P6 {SIDE} {SIDE} 255\n").into_bytes();
    Ok(std::fs::write(picture, Vec::from_iter(header.into_iter().chain(pixels.map(|share| (share * 255.0) as u8))))?)
}
