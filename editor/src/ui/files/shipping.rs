//! Shipping a game: its dialog, the job, and the report.

use std::path::PathBuf;

use lucide_icons::Icon;
use tracing::info;
use transom_core::Presentation;
use transom_document::{Document, EditError};

use super::chooser::{Purpose, ask_for_path, browsed};
use super::exporting::{self, LevelList, size};
use crate::export::Format;
use crate::export::shipment::{self, Shipment, Shipped};
use crate::ui::context::{Dialog, DialogState, EditorContext, ExportChoice};
use crate::ui::dialogs::{alert_on_failure, buttons, closed_if};
use crate::ui::layout::PanelId;
use crate::ui::{theme, widgets};

#[derive(Clone)]
pub struct ShipChoice {
    others: Vec<String>,
    player: PathBuf,
    pub is_zip: bool,
}

/// What the game's folder and program are called.
pub(super) fn game_name(document: &Document) -> String {
    Presentation(&Presentation::resolve(&document.level().settings.properties)).file_name(&document.file().name())
}

pub fn ship_dialog(ctx: &EditorContext) -> Dialog {
    let (mut levels, name, mut is_zip) = (LevelList::new(ctx), game_name(ctx.document()), false);
    let mut player = shipment::default_player().display().to_string();
    Dialog::new("Ship the game", 560.0, move |ctx, ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut is_zip, false, "Folder").on_hover_text("To run at once, or to give to a store.");
            ui.selectable_value(&mut is_zip, true, "Zip").on_hover_text("One file, to send to someone.");
        });
        widgets::heading(ui, "Game");
        let edit = ui.horizontal(|ui| {
            ui.label(format!("The game is called “{name}”."));
            widgets::button(ui, Icon::Settings, "Title and look…").on_hover_text("In Level Settings, under Game.")
        });
        if edit.inner.clicked() {
            ctx.reveal(PanelId::Settings);
            return DialogState::Closed;
        }
        widgets::heading(ui, "Player program");
        ui.horizontal(|ui| player_field(ui, &mut player));
        let path = PathBuf::from(shellexpand::tilde(player.trim()).as_ref());
        let refusal = shipment::check_player(&path).err();
        if let Some(refusal) = &refusal {
            ui.colored_label(theme::ERROR, refusal.to_string());
        }
        let Some(is_blocked) = levels.show(ctx, ui, Format::Pack) else { return DialogState::Closed };
        if is_blocked || refusal.is_some() {
            return closed_if(buttons(ui, &["Close"]).is_some());
        }
        let chosen = buttons(ui, &[if is_zip { "Choose the file…" } else { "Choose the folder…" }, "Cancel"]);
        if chosen == Some(0) {
            ask_for_path(ctx, Purpose::Ship(ShipChoice { others: levels.ticked(Format::Pack), player: path, is_zip }));
        }
        closed_if(chosen.is_some())
    })
}

fn player_field(ui: &mut egui::Ui, player: &mut String) {
    let field = ui.add(egui::TextEdit::singleline(player).desired_width(ui.available_width() - 100.0));
    widgets::named(field, "Player program").on_hover_text("The game runs on the system that this was built for.");
    if widgets::button(ui, Icon::FolderOpen, "Browse…").clicked() {
        let folder = PathBuf::from(shellexpand::tilde(player.trim()).as_ref()).with_file_name("");
        let dialog = rfd::FileDialog::new().set_title("Choose the player program").set_directory(folder);
        if let Some(path) = browsed(dialog.pick_file()) {
            *player = path.display().to_string();
        }
    }
}

pub(super) fn ship(ctx: &mut EditorContext, choice: ShipChoice, path: PathBuf) -> Result<(), EditError> {
    shipment::check_output(&path)?;
    let levels = ExportChoice { format: Format::Pack, others: choice.others };
    exporting::gather(ctx, "Shipping", &levels, move |ctx, exporter| {
        let shipment = Shipment::new(exporter, &choice.player, &path)?;
        ctx.start_job(
            "Shipping",
            move |progress| Ok(shipment.write(progress)?),
            move |ctx, shipped| {
                info!("Shipped {} ({})", path.display(), size(shipped.bytes));
                ctx.open_dialog(report_dialog(path, shipped));
                Ok(())
            },
        );
        alert_on_failure(ctx, "Not shipped", Ok(()));
        Ok(())
    });
    Ok(())
}

fn report_dialog(path: PathBuf, Shipped { pack, files, bytes }: Shipped) -> Dialog {
    let summary = format!("{}, {}", widgets::counted(pack.levels, "level", "levels"), size(bytes));
    let files = Vec::from_iter(files.into_iter().map(|(name, bytes)| (Icon::File, name, size(bytes))));
    let taken = exporting::outside_rows(pack.outside);
    Dialog::new("Shipped", 560.0, move |_, ui| {
        ui.label(path.display().to_string());
        ui.weak(&summary);
        for warning in &pack.warnings {
            ui.colored_label(theme::WARNING, &warning.message);
        }
        if !taken.is_empty() {
            exporting::section(ui, "Taken from outside the project", &taken, 5);
        }
        exporting::section(ui, "Files", &files, files.len());
        closed_if(buttons(ui, &["Done"]).is_some())
    })
}
