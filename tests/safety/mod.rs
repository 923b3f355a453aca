//! No lost work, wrong result or hang under default settings.

mod assets;
mod merging;
mod moving;
mod outputs;
mod physics;
mod reading;
