//! The lights and cameras that a model's file holds. Placing the model makes entities of them.

use glam::{Quat, Vec3};

/// Each of these looks along its -Z.
#[derive(Clone, Debug, PartialEq)]
pub struct LightNode {
    pub name: String,
    pub position: Vec3,
    pub rotation: Quat,
    pub kind: LightKind,
    /// Linear.
    pub color: Vec3,
    /// A metre away, where 1 makes white chalk white.
    pub brightness: f32,
    pub range: Option<f32>,
}

impl LightNode {
    /// For a brightness of 1: π watts a square metre, at 683 lumens a watt, as Blender has it.
    pub const LUX: f32 = std::f32::consts::PI * 683.0;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Sun,
    Point,
    /// The angles from its axis at which it starts to fade, and ends.
    Spot([f32; 2]),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CameraNode {
    pub name: String,
    pub position: Vec3,
    pub rotation: Quat,
    /// Vertical, in radians. None for an orthographic one.
    pub field_of_view: Option<f32>,
}
