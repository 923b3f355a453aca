//! The Games dialog, in which a game's profile is made of a folder, and changed.

mod form;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align, Layout, Ui, vec2};
use lucide_icons::Icon;
use tracing::{info, warn};
use transom_core::{FileError, write_file};
use transom_document::{EditError, ops};
use transom_interop::game::{Game, Profile, own_fgd};

use self::form::{Findings, Pick, path_field, typed_path};
use super::importing::reload_assets;
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{Form, answer};
use crate::ui::widgets::{self, Row};

const LIST_WIDTH: f32 = 170.0;

/// A profile as it is being edited. Nothing is written until Save.
struct Draft {
    profile: Profile,
    /// None for a new one.
    saved: Option<Arc<Game>>,
    findings: Findings,
}

struct GamesDialog {
    drafts: Vec<Draft>,
    removed: Vec<Arc<Game>>,
    /// None for the page that adds a game.
    shown: Option<usize>,
    /// What is typed on that page.
    folder: String,
    /// The game that the level names, while it has no profile.
    wanted: Option<String>,
    refusal: Option<EditError>,
}

/// It opens on the level's game, or if that has no profile, on adding one.
pub fn games_dialog(ctx: &EditorContext) -> Dialog {
    let (level, saved) = (&ctx.document().indexes().game, ctx.setup.environment.games.saved());
    let wanted = level.name.clone().filter(|_| level.game.is_none());
    let own = saved.iter().position(|game| level.game.as_ref().is_some_and(|own| own.file == game.file));
    let shown = own.or((wanted.is_none() && !saved.is_empty()).then_some(0));
    let draft =
        |game: Arc<Game>| Draft { profile: game.profile.clone(), saved: Some(game), findings: Findings::default() };
    let drafts = saved.into_iter().map(draft).collect();
    GamesDialog { drafts, removed: Vec::new(), shown, folder: String::new(), wanted, refusal: None }.into_dialog()
}

impl GamesDialog {
    fn list(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 1.0;
        let names =
            self.drafts.iter().enumerate().map(|(index, draft)| (Some(index), Icon::Gamepad2, &*draft.profile.name));
        for (page, symbol, name) in names.chain([(None, Icon::Plus, "Add a game")]) {
            if ui
                .push_id(page, |ui| Row { selected: page == self.shown, ..Row::new(symbol, name) }.show(ui))
                .inner
                .clicked()
            {
                (self.shown, self.refusal) = (page, None);
            }
        }
    }

    /// True once the system's dialog has given a folder.
    fn adding_page(&mut self, ui: &mut Ui) -> bool {
        ui.label(match &self.wanted {
            Some(name) => format!("This level is made for {name}. Choose that game's folder."),
            None => "Choose the game's folder.".into(),
        });
        ui.add_space(4.0);
        let is_browsed =
            ui.horizontal(|ui| path_field(ui, "Game's folder", &mut self.folder, Pick::Folder, true)).inner;
        ui.add_space(8.0);
        ui.weak("Any of these will do, and what is in it is found:");
        for kind in [
            "the game's own folder, which holds id1, valve, baseq2 or baseq3, or one of its mods",
            "a TrenchBroom game's folder, or its GameConfig.cfg",
            "a Godot project",
            "an FGD",
        ] {
            ui.weak(format!("  •  {kind}"));
        }
        is_browsed
    }

    fn add(&mut self) -> Result<(), EditError> {
        if self.folder.trim().is_empty() {
            return Err(FileError::new("The game's folder", "type its path, or browse for it").into());
        }
        let mut profile = Profile::detect(&typed_path(&self.folder))?;
        profile.name = self.wanted.take().unwrap_or(profile.name);
        profile.complete_from(&trenchbroom_folders());
        self.drafts.push(Draft { profile, saved: None, findings: Findings::default() });
        (self.shown, self.folder) = (Some(self.drafts.len() - 1), String::new());
        Ok(())
    }

    fn save(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        let games = ctx.setup.environment.games.clone();
        while let Some(game) = self.removed.pop() {
            games.remove(&game)?;
        }
        let (mut added, level) = (None, ctx.document().indexes().game.clone());
        for (index, draft) in self.drafts.iter_mut().enumerate() {
            if draft.saved.as_ref().is_none_or(|game| game.profile != draft.profile) {
                self.shown = Some(index);
                let saved = games.save(&draft.profile, draft.saved.as_ref().and_then(|game| game.file.as_deref()))?;
                added = draft.saved.replace(saved).map_or(Some(draft.profile.name.clone()), |_| added);
            }
        }
        reload_assets(ctx.document_mut());
        // A map that names no game has been waiting for this one.
        match added.filter(|_| level.is_map && level.name.is_none() && level.game.is_none()) {
            Some(name) => ctx.document_mut().transact(|tx| ops::set_game(tx, &name)),
            None => Ok(()),
        }
    }
}

impl Form for GamesDialog {
    const WIDTH: f32 = 760.0;

    fn title(&self) -> &'static str {
        "Games"
    }

    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) -> Option<bool> {
        let (height, mut is_browsed) = ((ui.ctx().content_rect().height() * 0.85 - 150.0).clamp(160.0, 470.0), false);
        ui.horizontal_top(|ui| {
            let column = |ui: &mut Ui, name: &str, width: f32, add: &mut dyn FnMut(&mut Ui)| {
                ui.allocate_ui_with_layout(vec2(width, height), Layout::top_down(Align::Min), |ui| {
                    ui.set_min_size(vec2(width, height));
                    egui::ScrollArea::vertical().id_salt(name).auto_shrink(false).max_height(height).show(ui, add);
                });
            };
            column(ui, "games", LIST_WIDTH, &mut |ui| self.list(ui));
            ui.add_space(10.0);
            column(ui, "profile", ui.available_width(), &mut |ui| {
                let Some(index) = self.shown else { return is_browsed = self.adding_page(ui) };
                let Draft { profile, findings, .. } = &mut self.drafts[index];
                ui.push_id(index, |ui| form::show(ui, profile, findings, &ctx.setup.environment.schemas));
                ui.add_space(8.0);
                if widgets::button(ui, Icon::Trash2, "Remove this profile")
                    .on_hover_text("The game's own files stay.")
                    .clicked()
                {
                    self.removed.extend(self.drafts.remove(index).saved);
                    self.shown = (!self.drafts.is_empty()).then_some(0);
                }
            });
        });
        let is_adding = self.shown.is_none() && (!self.folder.trim().is_empty() || self.removed.is_empty());
        match answer(ui, if is_adding { "Add game" } else { "Save" }, self.refusal.as_ref())
            .or(is_browsed.then_some(true))
        {
            Some(true) if is_adding => {
                self.refusal = self.add().err();
                None
            }
            other => other,
        }
    }

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        self.save(ctx)
    }

    fn refusal(&mut self) -> &mut Option<EditError> {
        &mut self.refusal
    }
}

/// Where TrenchBroom keeps its games' configurations: the user's, and those that it comes with.
fn trenchbroom_folders() -> Vec<PathBuf> {
    let of_user = directories::BaseDirs::new().into_iter().flat_map(|folders| {
        [folders.home_dir().join(".TrenchBroom/games"), folders.data_dir().join("TrenchBroom/games")]
    });
    let installed = [
        "/usr/share/TrenchBroom/games",
        "/usr/share/trenchbroom/games",
        "/Applications/TrenchBroom.app/Contents/Resources/games",
    ];
    of_user.chain(installed.map(PathBuf::from)).collect()
}

/// Writes the level's own classes for other editors.
pub(super) fn export_fgd(ctx: &EditorContext, path: &Path) -> Result<(), EditError> {
    let fgd = own_fgd(ctx.document().schemas());
    write_file(path, fgd.text.as_bytes())?;
    info!("Wrote {} to {}", widgets::counted(fgd.classes, "class", "classes"), path.display());
    if !fgd.left_out.is_empty() {
        warn!("These are left out, since an FGD cannot hold their names: {}", fgd.left_out.join(", "));
    }
    Ok(())
}
