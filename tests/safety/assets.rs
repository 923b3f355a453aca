//! Edits to assets, and work that must survive quitting.
