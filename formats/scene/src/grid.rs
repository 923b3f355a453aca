//! The AI grid: where a walker can stand, and get to from there.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use transom_core::{Id, ReadError};

/// The level setting that says how wide a cell is.
pub const CELL: &str = "grid_cell";

/// Along X and Z. Every second one is a diagonal, between its two neighbours in the list.
pub const DIRECTIONS: [IVec2; 8] =
    [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1), IVec2::NEG_X, IVec2::NEG_ONE, IVec2::NEG_Y, IVec2::new(1, -1)];

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Cell {
    /// On the floor.
    pub center: Vec3,
    /// By [`DIRECTIONS`], each an index of a cell or [`Cell::NONE`].
    pub neighbours: [u32; 8],
    /// Cells that neighbours or links join have the same.
    pub island: u32,
    /// What going into it costs beyond its distance, in metres: more than 0 near a wall or a drop.
    pub toll: f32,
}

impl Cell {
    pub const NONE: u32 = u32::MAX;
}

/// A way from one cell to another through a teleport or a portal, by a lift, or down from a ledge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub via: Id,
}

impl Link {
    /// What a drop goes by.
    pub const DROP: Id = Id(0);
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkGrid {
    /// Of a cell, in metres.
    pub size: f32,
    /// In order of [`Self::column_of`], X first.
    pub cells: Vec<Cell>,
    /// In order of `from`.
    pub links: Vec<Link>,
    /// The cells that a door stands in while it is shut, in order.
    pub doors: Vec<(u32, Id)>,
}

impl WalkGrid {
    pub fn column_of(size: f32, point: Vec3) -> IVec2 {
        (point.xz() / size).floor().as_ivec2()
    }

    /// The indices of the cells that lie above one another there.
    pub fn column(&self, column: IVec2) -> impl Iterator<Item = u32> {
        let key = |cell: &Cell| Self::column_of(self.size, cell.center).to_array();
        let first = self.cells.partition_point(|cell| key(cell) < column.to_array());
        (first..self.cells.len())
            .take_while(move |index| key(&self.cells[*index]) == column.to_array())
            .map(|index| index as u32)
    }

    /// The cell that a point stands on, hangs a little over, or is beside.
    pub fn cell_at(&self, point: Vec3) -> Option<u32> {
        const RISE: std::ops::Range<f32> = -1.0..2.0;
        let middle = Self::column_of(self.size, point);
        let around =
            DIRECTIONS.into_iter().chain([IVec2::ZERO]).flat_map(|step| self.column(middle.wrapping_add(step)));
        let away = |index: &u32| point - self.cells[*index as usize].center;
        around
            .filter(|index| RISE.contains(&away(index).y))
            .min_by(|a, b| away(a).length().total_cmp(&away(b).length()))
    }

    pub(crate) fn checked(self) -> Result<Self, ReadError> {
        let exists = |index: u32| (index as usize) < self.cells.len();
        let is_sound = |cell: &Cell| {
            transom_core::model::is_sane(cell.center)
                && (0.0..1e6).contains(&cell.toll)
                && cell.neighbours.iter().all(|neighbour| *neighbour == Cell::NONE || exists(*neighbour))
        };
        let is_whole = (0.01..100.0).contains(&self.size)
            && self.cells.iter().all(is_sound)
            && self.links.iter().all(|link| exists(link.from) && exists(link.to))
            && self.doors.iter().all(|(cell, _)| exists(*cell));
        if is_whole {
            Ok(self)
        } else {
            Err(ReadError::new("the AI grid names a cell that does not exist, or has a number that is not usable"))
        }
    }
}
