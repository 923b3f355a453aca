//! The window, driven by pointer and keys through egui_kittest.

mod brush_tools;
mod faces;
mod files;
mod graph;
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
mod sorting;
mod typing;
mod viewport;
mod views;
mod wiring;
