#![allow(clippy::unwrap_used)]

mod collision;
mod movers;
mod particles;
mod player;
mod stage;
