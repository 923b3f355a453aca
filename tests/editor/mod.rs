//! The window, driven by pointer and keys through egui_kittest.

mod files;
mod journey;
mod panels;
mod viewport;
