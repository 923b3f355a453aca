//! The data that shaders read, laid out as `shaders/common.wgsl` and its companions declare it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use transom_formats::{Material, Opacity, Overlay};
use transom_world::{Frame, View};

use crate::Target;

/// A plane that clips nothing.
pub(crate) const NO_PLANE: Vec4 = Vec4::W;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    world_to_clip: Mat4,
    clip_to_world: Mat4,
    world_to_shadow: Mat4,
    clip_plane: Vec4,
    eye: Vec4,
    right: Vec4,
    up: Vec4,
    /// Width, height, pixels a point, and the grid's step or 0.
    screen: Vec4,
    /// Toward the sun; w is 1 if it casts shadows.
    to_sun: Vec4,
    sun_light: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    ground: Vec4,
    ambient: [Vec4; 2],
}

impl ViewUniform {
    pub fn new(view: &View, frame: &Frame, overlay: &Overlay, target: &Target) -> Self {
        let wide = |vector: Vec3| vector.extend(0.0);
        // About the eye, so that the sky's directions stay precise far from the origin.
        let clip_to_world = (view.world_to_clip * Mat4::from_translation(view.eye)).inverse();
        Self {
            world_to_clip: view.world_to_clip,
            clip_to_world,
            world_to_shadow: frame.shadow.as_ref().map_or(Mat4::IDENTITY, |shadow| shadow.world_to_clip),
            clip_plane: view.clip_plane.unwrap_or(NO_PLANE),
            eye: wide(view.eye),
            right: wide(view.right),
            up: wide(view.up),
            screen: Vec4::new(
                target.size[0] as f32,
                target.size[1] as f32,
                target.scale,
                overlay.grid.map_or(0.0, |it| it.step),
            ),
            to_sun: frame.sun.map_or(Vec3::Y, |sun| -sun.direction).extend(frame.shadow.is_some().into()),
            sun_light: wide(frame.sun.map_or(Vec3::ZERO, |sun| sun.light)),
            zenith: wide(frame.sky.zenith),
            horizon: wide(frame.sky.horizon),
            ground: wide(frame.sky.ground),
            ambient: frame.sky.ambient.map(wide),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialUniform {
    color: Vec4,
    /// The alpha below which it is cut out, 1 if it is unlit, and 1 if it is blended.
    switches: Vec4,
}

impl MaterialUniform {
    pub fn new(material: &Material) -> Self {
        let cutoff = if let Opacity::Cutout(cutoff) = material.opacity { cutoff } else { -1.0 };
        let blended = material.opacity == Opacity::Blended;
        Self { color: material.color, switches: Vec4::new(cutoff, material.unlit.into(), blended.into(), 0.0) }
    }
}

/// An affine transform as three rows.
pub(crate) fn rows(transform: &Affine3A) -> [Vec4; 3] {
    let matrix = Mat4::from(*transform);
    [0, 1, 2].map(|row| matrix.row(row))
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct InstanceData {
    pub rows: [Vec4; 3],
    pub clip_plane: Vec4,
    /// Its first joint in the pose buffer, and 1 if its UVs are in texels.
    pub switches: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct QuadData {
    pub position_and_size: [f32; 4],
    pub color: [f32; 4],
    pub angle: f32,
    pub image: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LineData {
    pub ends: [Vec3; 2],
    pub color: [u8; 4],
    pub width: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CornerData {
    pub position: Vec3,
    pub color: [u8; 4],
}
