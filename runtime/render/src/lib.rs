//! Internal to Transom: draws the views of a world with wgpu.
//!
//! Lighting is linear, and the shaders encode their own output as sRGB, in the HDR target too, so that blending
//! works on encoded values, as it did in the games that particle scripts were tuned in.

mod clusters;
mod draws;
mod gpu;
mod layouts;
mod overlay;
mod pipelines;
mod renderer;
mod resources;
mod steps;
mod target;
mod text;
mod uniforms;

pub use gpu::{Gpu, GpuError, device_descriptor};
pub use renderer::{Renderer, Stats};
pub use target::{Canvas, Target};
