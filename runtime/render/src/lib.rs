//! Internal to Transom: draws the views of a world with wgpu.
//!
//! For each picture the [`Renderer`] brings the retained `GpuScene` up to date, binds each view, and runs `passes`
//! in order.
//!
//! Light is drawn into a linear HDR target, and the tone mapping pass encodes it as sRGB. Particles and overlays are
//! specified as blends of sRGB values, so they go into a second attachment, the sRGB layer, which that pass composites.

mod batching;
mod buffers;
mod context;
mod device;
mod encoder;
mod gpu;
mod gpu_scene;
mod layouts;
mod passes;
mod pipelines;
mod renderer;
mod shaders;
mod target;
mod timer;
mod views;

pub use device::device_descriptor;
pub use encoder::Stats;
pub use gpu::{Gpu, GpuError};
pub use renderer::{PassTime, Renderer};
pub use target::{Canvas, Target};
