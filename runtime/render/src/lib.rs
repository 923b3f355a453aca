//! Internal to Transom: draws the views of a world with wgpu.
//!
//! Lighting is linear, and the shaders encode their own output: the target is a plain 8-bit format, so that
//! blending works on gamma-encoded values, as it did in the games that particle scripts were tuned in.

mod draws;
mod gpu;
mod overlay;
mod pipelines;
mod renderer;
mod resources;
mod target;
mod uniforms;

pub use gpu::{Gpu, GpuError, device_descriptor};
pub use renderer::{Renderer, Stats};
pub use target::{Canvas, Target};
