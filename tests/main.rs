//! End-to-end tests: the document, the baker, the world, the renderer, the window and the programs together.
#![allow(clippy::unwrap_used)]

mod art;
mod artists;
mod baked_light;
mod brushes;
mod command_line;
mod compiling;
mod cutting;
mod editor;
mod exports;
mod games;
mod generated_docs;
mod in_place;
mod invariants;
mod landscape;
mod layout;
mod lighting;
mod logic;
mod manual;
mod maps;
mod materials;
mod models;
mod other_engines;
mod particles;
mod pictures;
mod portals;
mod projects;
mod safety;
mod scale;
mod scripting;
mod seams;
mod shipping;
mod skyx;
mod slicing;
mod structure;
mod support;
mod trust;
mod visibility;
#[cfg(target_os = "linux")]
mod window;
