//! Collision, the player and movers.
