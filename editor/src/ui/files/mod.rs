//! Opening, saving, importing and exporting, with the questions that go with them.

mod chooser;
mod compile_steps;
mod compiling;
mod exporting;
mod games;
mod import_report;
mod importing;
mod new_map;
mod opening;
mod restoring;
mod saving;
mod shipping;

pub use self::chooser::{Purpose, ask_for_path};
pub use self::compile_steps::compile_steps_dialog;
pub use self::compiling::compile;
pub use self::exporting::{export_again, export_dialog, replay};
pub use self::games::games_dialog;
pub use self::importing::{new_material, new_script, open_externally, receive_file, reload_assets};
pub use self::new_map::new_map_dialog;
pub use self::opening::{Leave, follow_map_file, leave, leave_now};
pub use self::restoring::{recovery_dialog, restore_dialog};
pub use self::saving::{offer_level, save};
pub use self::shipping::ship_dialog;
