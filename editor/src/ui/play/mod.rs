//! Play, as the window runs it.

mod hints;
mod keeping;
mod rewinding;
mod running;
mod sound;
mod starting;

pub use self::hints::hint;
pub use self::rewinding::{clock, rewind_by, rewind_to, seek, take_over};
pub use self::running::{advance, step_once};
pub use self::sound::Sound;
pub use self::starting::{Start, leave_player, resume, start, stop, stop_and_ask, toggle_simulating};
