#![allow(clippy::unwrap_used)]

mod artists;
mod aurora;
mod fixtures;
mod game_models;
mod games;
mod hostile;
mod images;
mod levels;
mod models;
mod reading;
mod reloading;

/// A reader that trusts a count in a file aborts the tests here, instead of quietly taking the machine's memory.
#[global_allocator]
static ALLOCATOR: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 1 << 30);
