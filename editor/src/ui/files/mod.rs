//! Opening, saving, importing and exporting, with the questions that go with them.

mod chooser;
mod exporting;
mod import_report;
mod importing;
mod opening;
mod restoring;
mod saving;
mod shipping;

pub use self::chooser::{Purpose, ask_for_path};
pub use self::exporting::{export_again, export_dialog, replay};
pub use self::importing::{new_material, new_script, open_externally, receive_file, reload_assets};
pub use self::opening::{Leave, leave, leave_now};
pub use self::restoring::{recovery_dialog, restore_dialog};
pub use self::saving::save;
pub use self::shipping::ship_dialog;
