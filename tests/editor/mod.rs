//! The window, driven by pointer and keys through egui_kittest.

mod brush_tools;
mod faces;
mod files;
mod journey;
mod labels;
mod landscape;
mod looks;
mod models;
mod organising;
mod panels;
mod portals;
mod rewinding;
mod scripting;
mod shaping;
mod typing;
mod viewport;
mod wiring;
