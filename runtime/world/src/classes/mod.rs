//! The built-in classes. A new one is a file here and a line in the list.

mod emitter;
mod player_start;
mod sun;

use crate::class::Class;

pub(crate) fn all() -> Vec<Class> {
    vec![player_start::class(), emitter::class(), sun::class()]
}
