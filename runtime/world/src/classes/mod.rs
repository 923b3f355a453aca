//! The built-in classes. A new one is a file here and a line in the list.

mod clouds;
mod decal;
mod emitter;
mod light;
mod light_volume;
mod player_start;
mod skybox;
mod sun;

use crate::class::Class;

pub(crate) fn all() -> Vec<Class> {
    vec![
        player_start::class(),
        emitter::class(),
        sun::class(),
        light::point(),
        light::spot(),
        light_volume::class(),
        skybox::class(),
        clouds::class(),
        decal::class(),
    ]
}
