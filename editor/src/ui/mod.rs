//! The editor's window.
//!
//! Imports go one way: widgets < `context` < `dialogs` < `files` < `commands` < `panels` < `viewport` < `shell`.

mod asset_list;
mod camera;
mod command_id;
mod commands;
mod context;
mod dialogs;
mod files;
mod game_classes;
mod graphics;
mod help;
mod layout;
mod log;
mod panels;
mod placing;
mod play;
mod preferences;
mod preview;
mod preview_scene;
mod prompts;
mod saved_games;
mod shell;
mod theme;
mod thumbnails;
mod typing;
mod viewport;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;

pub use commands::key_reference;
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
pub use shell::App;
use transom_starter::Template;

use self::files::Leave;
use crate::Setup;

/// Under Wayland winit takes no dropped files (its issue 1881), but through XWayland it does.
#[cfg(target_os = "linux")]
fn prefer_x11(builder: &mut eframe::EventLoopBuilder<eframe::UserEvent>) {
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(builder);
    }
}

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
        #[cfg(target_os = "linux")]
        event_loop_builder: Some(Box::new(prefer_x11)),
        ..Default::default()
    };
    let create = Box::new(move |creation: &eframe::CreationContext<'_>| {
        let app = App::new(creation, setup, home)?;
        #[cfg(unix)]
        app.ctx.autosave.flush_on_signals()?;
        if let Some(first) = path.map(Leave::Open).or(template.map(Leave::New)) {
            app.ctx.update(|ctx| files::leave_now(ctx, first));
        }
        Ok(Box::new(app) as Box<dyn eframe::App>)
    });
    eframe::run_native("Transom", options, create).map_err(|error| match error {
        eframe::Error::Wgpu(error) => transom_render::GpuError(error.to_string()).to_string(),
        eframe::Error::AppCreation(error) => error.to_string(),
        other => format!("cannot open a window, for which a desktop or Xvfb is needed ({other})"),
    })
}
