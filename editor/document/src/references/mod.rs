//! Finds and rewrites the names of assets, in levels and in asset files.

pub mod clips;
pub mod links;
pub mod renaming;
