//! Levels that play: wires, triggers, props, movers and storage.

mod editing;
mod forged_games;
mod imports;
mod levels;
mod live_edits;
mod movers;
pub mod pictures;
mod props;
mod rewinding;
mod saved_games;
mod signals;
mod works;

use glam::DVec3;
use transom_core::Id;
use transom_level::{Kind, Level, Target, Wire};
use transom_world::World;

use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;
