//! Internal to Transom: what only the editor draws over a world. No game links it.

mod color;
mod destruction;
mod marks;
mod navigation;
mod probes;
mod shapes;
mod visibility;

pub use marks::{Marks, draw_marks, draw_problem_spot};
pub use navigation::draw_grid;
pub use probes::draw_probes;
pub use shapes::{draw_bands, draw_fit, draw_hulls};
pub use visibility::{CellColors, CellCounts, CellKind, draw_cells, draw_leak, draw_trail};
