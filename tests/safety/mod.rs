//! No lost work, wrong result or hang under default settings.

mod assets;
mod outputs;
mod physics;
mod reading;
