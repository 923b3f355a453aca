//! The editor's window.

mod app;
mod cancelling;
mod chrome;
mod commands;
mod dialogs;
mod errand;
mod files;
mod graphics;
mod input;
mod log;
mod opening;
mod pacing;
mod panels;
mod preferences;
mod preview;
mod start;
mod theme;
mod thumbnails;
mod typing;
mod viewport;
mod widgets;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

pub use app::App;
pub use commands::key_reference;
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use transom_starter::Template;
pub use window::Window;

use self::opening::Leave;
use crate::Setup;

pub(crate) fn run(setup: Setup, path: Option<PathBuf>, template: Option<&'static Template>) -> Result<(), String> {
    let home = crate::setup::home().map_err(|error| error.to_string())?;
    let gpu = WgpuSetupCreateNew {
        device_descriptor: Arc::new(transom_render::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    let options = eframe::NativeOptions {
        viewport: (egui::ViewportBuilder::default().with_app_id("transom").with_icon(theme::window_icon()))
            .with_inner_size([1440.0, 900.0])
            .with_min_inner_size([800.0, 500.0]),
        wgpu_options: WgpuConfiguration { wgpu_setup: WgpuSetup::CreateNew(gpu), ..Default::default() },
        persistence_path: Some(home.join("preferences.ron")),
        dithering: false,
        ..Default::default()
    };
    let create = Box::new(move |creation: &eframe::CreationContext<'_>| {
        let mut app = App::new(creation, setup, home)?;
        #[cfg(unix)]
        app.autosave.flush_on_signals()?;
        if let Some(first) = path.map(Leave::Open).or(template.map(Leave::New)) {
            app.leave_now(first);
        }
        Ok(Box::new(Window::new(app)) as Box<dyn eframe::App>)
    });
    eframe::run_native("Transom", options, create).map_err(|error| match error {
        eframe::Error::Wgpu(error) => transom_render::GpuError(error.to_string()).to_string(),
        eframe::Error::AppCreation(error) => error.to_string(),
        other => format!("cannot open a window, for which a desktop or Xvfb is needed ({other})"),
    })
}
