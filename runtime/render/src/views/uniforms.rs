//! A view's data, laid out as `view.wgsl`, `environment.wgsl` and `lighting.wgsl` declare it. Positions count from its eye.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use transom_core::{Lamp, Overlay, Tint};
use transom_scene::Visibility;
use transom_scene::lighting::{LightModel, NONE};
use transom_scene::visibility::{Cells, Rows};
use transom_world::{Frame, Light, Shadow, View, Volume};

use crate::gpu_scene::{NO_PLANE, rows};
use crate::target::Target;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ViewUniform {
    to_clip: Mat4,
    from_clip: Mat4,
    clip_plane: Vec4,
    eye: Vec3,
    time: f32,
    right: Vec3,
    shading: u32,
    up: Vec3,
    pub has_backdrop: u32,
    size: Vec2,
    pixels_per_point: f32,
    grid_step: f32,
    to_sun: Vec3,
    cascades: u32,
    sun_light: Vec3,
    volumes: u32,
    zenith: Vec3,
    exposure: f32,
    horizon: Vec3,
    fog: f32,
    ground: Vec3,
    bloom: f32,
    ambient_up: Vec3,
    sky_yaw: f32,
    ambient_down: Vec3,
    cloud_size: f32,
    sky_tint: Vec3,
    has_sky_image: u32,
    cloud_color: Vec4,
    cloud_shift: Vec2,
    grass_fade: Vec2,
    wind: Vec3,
    has_occlusion: u32,
    block_gap: f32,
    tints_bands: u32,
    handedness: f32,
    near: f32,
    is_baked: u32,
    has_baked_sun: u32,
    is_quake: u32,
    min_light: f32,
    light_view: u32,
    has_work_light: u32,
    lights: u32,
    is_underwater: u32,
    is_z_up: u32,
    padding: [u32; 3],
}

impl ViewUniform {
    /// With `has_effects` there are depths and ambient occlusion to read.
    pub fn new(
        view: &View,
        frame: &Frame,
        overlay: &Overlay,
        target: &Target,
        has_effects: bool,
        is_baked: bool,
    ) -> Self {
        let (sky, skybox, clouds, [ambient_up, ambient_down]) =
            (frame.sky, frame.skybox.as_ref(), frame.clouds.as_ref(), frame.ambient());
        let to_clip = view.to_clip_from(view.eye);
        Self {
            to_clip,
            from_clip: to_clip.inverse(),
            clip_plane: view.clip_plane.unwrap_or(NO_PLANE),
            eye: view.eye,
            time: frame.time as f32,
            right: view.right,
            shading: overlay.shading as u32,
            up: view.up,
            has_backdrop: 0,
            size: glam::UVec2::from(target.size).as_vec2(),
            pixels_per_point: target.scale,
            grid_step: overlay.grid.map_or(0.0, |grid| if grid.on_faces { grid.step } else { -grid.step }),
            is_z_up: overlay.grid.is_some_and(|grid| grid.is_z_up).into(),
            padding: [0; 3],
            to_sun: frame.sun.map_or(Vec3::Y, |sun| -sun.direction),
            cascades: frame.cascades as u32,
            sun_light: frame.sun.map_or(Vec3::ZERO, |sun| sun.light),
            volumes: view.volumes.len() as u32,
            zenith: sky.zenith,
            exposure: sky.exposure,
            horizon: sky.horizon,
            fog: if frame.flat { 0.0 } else { sky.fog },
            ground: sky.ground,
            bloom: sky.bloom,
            ambient_up,
            sky_yaw: skybox.map_or(0.0, |skybox| skybox.yaw),
            ambient_down,
            cloud_size: clouds.map_or(1.0, |clouds| clouds.size),
            sky_tint: skybox.map_or(Vec3::ONE, |skybox| skybox.tint),
            has_sky_image: skybox.is_some_and(|skybox| skybox.image.is_some()).into(),
            cloud_color: clouds.map_or(Vec4::ZERO, |clouds| clouds.color),
            cloud_shift: clouds.map_or(Vec2::ZERO, |clouds| (clouds.drift.as_dvec2() * frame.time).fract().as_vec2()),
            grass_fade: Vec2::new(frame.bands.grass_whole, frame.bands.borders[0]),
            wind: frame.wind,
            block_gap: frame.block_gap,
            tints_bands: (overlay.tint == Tint::Lods).into(),
            handedness: if view.mirrored { -1.0 } else { 1.0 },
            near: if has_effects && view.stencil_level == 0 { to_clip.w_axis.z } else { 0.0 },
            has_occlusion: has_effects.into(),
            is_baked: is_baked.into(),
            has_baked_sun: frame.lighting.as_ref().map_or(0, |live| live.baked.summary.has_sun),
            is_quake: (frame.light_model == LightModel::Quake).into(),
            min_light: frame.min_light,
            light_view: overlay.light_view as u32,
            has_work_light: overlay.work_light.into(),
            lights: view.lights.len() as u32,
            is_underwater: view.is_underwater.into(),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LightData {
    position: Vec3,
    range: f32,
    direction: Vec3,
    shadow: i32,
    light: Vec3,
    is_spot: u32,
    cone: Vec2,
    cell: i32,
    falloff: u32,
    radius: f32,
    shadow_share: f32,
    padding: [u32; 2],
}

impl LightData {
    fn new(source: &Light, eye: Vec3) -> Self {
        let Lamp { position, range, direction, light, cone, falloff, radius, .. } = source.lamp;
        let (shadow, is_spot) = (source.first_shadow.map_or(-1, |index| index as i32), cone.is_some().into());
        Self {
            position: position - eye,
            range,
            direction,
            shadow,
            light,
            is_spot,
            cone: source.lamp.cone_cosines().into(),
            cell: source.cell.map_or(-1, |cell| cell as i32),
            falloff: falloff as u32,
            radius,
            shadow_share: source.shadow_share,
            padding: [0; 2],
        }
    }
}

/// As `shaders/baked.wgsl` declares `Baking`.
pub(super) fn baked_words(frame: &Frame, starts: [u32; 8]) -> Vec<u32> {
    let layers = frame.lighting.iter().flat_map(|live| live.strengths.iter().zip(&live.baked.layers));
    let strengths = Vec::from_iter(layers.map(|(now, layer)| now.extend(layer.at_start)));
    [&starts, bytemuck::cast_slice(&strengths)].concat()
}

/// A view's lights, and then for each baked lamp its index among those.
pub(super) fn light_words(frame: &Frame, view: &View) -> Vec<u32> {
    let mut indices = vec![NONE; frame.lighting.as_ref().map_or(1, |live| live.baked.lamps.len())];
    for (index, light) in (0..).zip(&view.lights) {
        light.baked.into_iter().for_each(|baked| indices[baked as usize] = index);
    }
    [
        bytemuck::cast_slice(&Vec::from_iter(view.lights.iter().map(|light| LightData::new(light, view.eye)))),
        &indices[..],
    ]
    .concat()
}

/// As `shaders/lighting.wgsl` declares `Cells`.
pub(super) fn cell_words(visibility: &Visibility) -> Vec<u32> {
    let Cells { extent, root, splits, .. } = &visibility.cells;
    let splits: &[u32] = bytemuck::cast_slice(splits);
    let [min, max] = [extent.min, extent.max].map(|corner| corner.to_array().map(f32::to_bits));
    let Rows { ends, words } = &visibility.rows;
    let firsts = [splits.len() + 1 + ends.len(), splits.len()].map(|first| first as u32);
    [&min[..], &[bytemuck::cast(*root)], &max, &firsts, splits, &[0], ends, words.as_flattened()].concat()
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ShadowData {
    to_clip: Mat4,
    tile: Vec4,
}

impl ShadowData {
    pub fn new(shadow: &Shadow, texture_side: u32, eye: Vec3) -> Self {
        let tile = glam::UVec3::from(shadow.tile).as_vec3() / texture_side as f32;
        Self { to_clip: shadow.view.to_clip_from(eye), tile: tile.extend(shadow.texel) }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct VolumeData {
    rows: [Vec4; 3],
    half_size: Vec3,
    soft_edge: f32,
    ambient: Vec3,
    reflections: f32,
    fog: Vec4,
}

impl VolumeData {
    pub fn new(volume: &Volume, eye: Vec3) -> Self {
        let Volume { ambient, reflections, fog, soft_edge, .. } = *volume;
        let rows = rows(
            &(Affine3A::from_scale(volume.size()) * (Affine3A::from_translation(-eye) * volume.placement).inverse()),
        );
        Self { rows, half_size: volume.size() / 2.0, soft_edge, ambient, reflections, fog }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shaders::tests::struct_size;

    #[test]
    fn each_struct_is_as_large_as_the_shaders_take_it_to_be() {
        let sizes =
            [size_of::<ViewUniform>(), size_of::<LightData>(), size_of::<ShadowData>(), size_of::<VolumeData>()];
        assert_eq!(sizes, ["View", "Light", "Shadow", "Volume"].map(struct_size));
    }
}
