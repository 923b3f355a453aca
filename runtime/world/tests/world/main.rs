#![allow(clippy::unwrap_used)]

mod particles;
mod player;
