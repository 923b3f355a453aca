//! Choosing a game's compilers and engine, and editing its steps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Grid, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;
use transom_core::FileError;
use transom_document::EditError;
use transom_interop::game::compile::{Preset, Settings, Step, import_trenchbroom, program_names};
use transom_interop::game::{Game, Profile};

use super::chooser::{browsed, typed_path};
use crate::ui::context::EditorContext;
use crate::ui::dialogs::{Form, buttons};
use crate::ui::layout::PanelId;
use crate::ui::{theme, widgets};

const VARIABLES: &str = "Variables: ${MAP_BASE_NAME} ${MAP_FULL_NAME} ${MAP_DIR_PATH} ${WORK_DIR_PATH} ${GAME_DIR_PATH} \
                         ${MODS[-1]} ${CPU_COUNT}, and each program's. There is no shell.";

struct StepsForm {
    game: Arc<Game>,
    /// As typed.
    programs: BTreeMap<String, String>,
    /// Never empty.
    presets: Vec<Preset>,
    shown: usize,
    /// The path of TrenchBroom's file, while it is being asked for.
    import: Option<String>,
    note: Option<String>,
    refusal: Option<EditError>,
}

/// `reason` says why it has opened unasked.
pub fn compile_steps_dialog(ctx: &EditorContext, reason: Option<String>) {
    let Some(game) = ctx.document().environment.game(&ctx.document().level().settings) else {
        return ctx.reveal(PanelId::Compile);
    };
    let Profile { compile, engine, .. } = &game.profile;
    let (presets, chosen) = (compile.presets_for(*engine), ctx.level.compile_preset.as_ref());
    let form = StepsForm {
        programs: compile.programs.iter().map(|(name, path)| (name.clone(), path.display().to_string())).collect(),
        shown: presets.iter().position(|preset| Some(&preset.name) == chosen).unwrap_or(0),
        presets,
        game: game.clone(),
        import: None,
        note: reason.map(|reason| format!("Not compiled: {reason}.")),
        refusal: None,
    };
    ctx.open_dialog(form.into_dialog());
}

fn field(ui: &mut Ui, text: &mut String, name: &str, width: f32) {
    ui.add(TextEdit::singleline(text).hint_text(name).desired_width(width)).accessible_name(name);
}

/// True if the system's dialog gave one.
fn file_field(ui: &mut Ui, text: &mut String, name: &str, width: f32) -> bool {
    field(ui, text, name, width);
    let is_asked =
        widgets::named(ui.button((widgets::icon(Icon::FolderOpen), "Browse…")), &format!("Browse: {name}")).clicked();
    let chosen = is_asked.then(|| browsed(rfd::FileDialog::new().set_title(name).pick_file())).flatten();
    chosen.map(|path| *text = path.display().to_string()).is_some()
}

impl StepsForm {
    fn programs(&mut self, ui: &mut Ui) {
        widgets::heading(ui, "Programs");
        let (names, mut chosen) = (program_names(&self.presets), None);
        Grid::new("programs").min_col_width(64.0).show(ui, |ui| {
            for name in &names {
                let text = self.programs.entry(name.clone()).or_default();
                ui.label(name);
                let before = text.clone();
                ui.horizontal(|ui| file_field(ui, text, &format!("Path of {name}"), 540.0));
                if *text != before {
                    (chosen, self.note) = (Some(PathBuf::from(&text)).filter(|file| file.is_file()), None);
                }
                ui.end_row();
            }
        });
        // Compilers come together, in one folder.
        for (name, text) in self.programs.iter_mut().filter(|(_, text)| text.is_empty()) {
            let beside =
                chosen.as_ref().map(|one| one.with_file_name(name).with_extension(one.extension().unwrap_or_default()));
            text.extend(beside.filter(|file| file.is_file()).map(|file| file.display().to_string()));
        }
    }

    fn preset_bar(&mut self, ui: &mut Ui) {
        widgets::heading(ui, "Presets");
        ui.horizontal_wrapped(|ui| {
            for (index, preset) in self.presets.iter().enumerate() {
                ui.selectable_value(&mut self.shown, index, &preset.name);
            }
            widgets::divider(ui);
            field(ui, &mut self.presets[self.shown].name, "Name of the preset", 120.0);
            if widgets::small_button(ui, Icon::Copy, "Copy the preset", false).clicked() {
                let Preset { name, steps } = self.presets[self.shown].clone();
                self.presets.push(Preset { name: format!("{name} copy"), steps });
                self.shown = self.presets.len() - 1;
            }
            if self.presets.len() > 1 && widgets::small_button(ui, Icon::Trash2, "Delete the preset", false).clicked() {
                self.presets.remove(std::mem::take(&mut self.shown));
            }
        });
    }

    fn steps(&mut self, ui: &mut Ui) {
        let (steps, mut raised, mut removed) = (&mut self.presets[self.shown].steps, None, None);
        for (index, step) in steps.iter_mut().enumerate() {
            let number = index + 1;
            let row = |ui: &mut Ui| {
                if widgets::small_button(ui, Icon::X, &format!("Remove step {number}"), false).clicked() {
                    removed = Some(index);
                }
                let raise =
                    |ui: &mut Ui| widgets::small_button(ui, Icon::ArrowUp, &format!("Move step {number} up"), false);
                if ui.add_enabled_ui(index > 0, raise).inner.clicked() {
                    raised = Some(index);
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| step_fields(ui, step, number));
            };
            ui.push_id(index, |ui| widgets::line(ui, row));
        }
        if let Some(index) = raised {
            steps.swap(index - 1, index);
        } else if let Some(index) = removed {
            steps.remove(index);
        }
    }

    fn additions(&mut self, ui: &mut Ui) {
        let text = String::new;
        let new_steps = [
            ("Tool", Step::Tool { program: text(), arguments: text(), may_fail: false }),
            ("Copy", Step::Copy { from: text(), to: text() }),
            ("Export", Step::Export { to: "${MAP_FULL_NAME}".into() }),
            ("Launch", Step::Launch { program: "${engine}".into(), arguments: text() }),
        ];
        ui.horizontal(|ui| {
            for (label, step) in new_steps {
                if widgets::button(ui, Icon::Plus, label).clicked() {
                    self.presets[self.shown].steps.push(step);
                }
            }
            widgets::divider(ui);
            if ui.button("Use the usual presets").clicked() {
                (self.presets, self.shown) = (Settings::default().presets_for(self.game.profile.engine), 0);
            }
            if ui.button("Import from TrenchBroom…").clicked() {
                self.import = self.import.take().xor(Some(String::new()));
            }
        });
        let Some(path) = &mut self.import else { return };
        let row = |ui: &mut Ui| {
            file_field(ui, path, "Path of CompilationProfiles.cfg", 540.0) | ui.button("Import").clicked()
        };
        if ui.horizontal(row).inner {
            let path = typed_path(path);
            self.note = self.add_from(&path).unwrap_or_else(|error| Some(error.to_string()));
        }
    }

    /// Gives what was left out.
    fn add_from(&mut self, file: &Path) -> Result<Option<String>, FileError> {
        let (presets, notes) = import_trenchbroom(file)?;
        self.presets.retain(|old| presets.iter().all(|new| new.name != old.name));
        (self.shown, self.import) = (self.presets.len(), None);
        self.presets.extend(presets);
        Ok(notes.into_iter().take(5).reduce(|one, other| format!("{one}\n{other}")))
    }
}

fn step_fields(ui: &mut Ui, step: &mut Step, number: usize) {
    let (verb, first, second, may_fail) = match step {
        Step::Export { to } => ("Export", None, ("File", to), None),
        Step::Tool { program, arguments, may_fail } => {
            ("Run", Some(("Program", program)), ("Arguments", arguments), Some(may_fail))
        }
        Step::Copy { from, to } => ("Copy", Some(("File", from)), ("Folder", to), None),
        Step::Launch { program, arguments } => ("Launch", Some(("Program", program)), ("Arguments", arguments), None),
    };
    let (label, _) = ui.allocate_exact_size(egui::vec2(64.0, theme::ROW_HEIGHT), egui::Sense::hover());
    widgets::paint_text(ui, label, egui::Align2::LEFT_CENTER, verb, egui::TextStyle::Body, theme::TEXT);
    if let Some((name, text)) = first {
        field(ui, text, &format!("{name} of step {number}"), 170.0);
    }
    let width = ui.available_width() - theme::ROW_HEIGHT - 2.0 * ui.spacing().item_spacing.x;
    field(ui, second.1, &format!("{} of step {number}", second.0), width);
    if let Some(may_fail) = may_fail {
        let name = format!("Go on if step {number} fails");
        *may_fail ^= widgets::small_button(ui, Icon::SkipForward, &name, *may_fail).clicked();
    }
}

impl Form for StepsForm {
    const WIDTH: f32 = 740.0;

    fn title(&self) -> &'static str {
        "Compile steps"
    }

    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) -> Option<bool> {
        ui.weak(format!("For every level of {}.", self.game.profile.name));
        let height = ctx.egui.content_rect().height() * 0.85 - 170.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            self.programs(ui);
            self.preset_bar(ui);
            self.steps(ui);
            self.additions(ui);
            ui.label(egui::RichText::new(VARIABLES).small().weak());
        });
        if let Some(note) = self.refusal.as_ref().map(ToString::to_string).or(self.note.clone()) {
            ui.colored_label(theme::WARNING, note);
        }
        buttons(ui, &["Save steps", "Cancel"]).map(|chosen| chosen == 0)
    }

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        let Game { profile, file, .. } = &*self.game;
        let refusal = |cause: &str| FileError::new(&profile.name, cause);
        let file =
            file.as_deref().ok_or_else(|| refusal("--game has named no profile, so there is none to keep steps in"))?;
        let names = std::collections::BTreeSet::from_iter(self.presets.iter().map(|preset| preset.name.to_lowercase()));
        if names.len() < self.presets.len() || names.contains("") {
            return Err(refusal("each preset needs a name of its own").into());
        }
        let programs = self.programs.iter().filter(|(_, text)| !text.trim().is_empty());
        let programs = programs.map(|(name, text)| (name.clone(), typed_path(text))).collect();
        let is_usual = self.presets == Settings::default().presets_for(profile.engine);
        let compile = Settings { programs, presets: if is_usual { Vec::new() } else { self.presets.clone() } };
        ctx.document().environment.games.save(&Profile { compile, ..profile.clone() }, Some(file))?;
        ctx.level.compile_preset = Some(self.presets[self.shown].name.clone());
        Ok(())
    }

    fn refusal(&mut self) -> &mut Option<EditError> {
        &mut self.refusal
    }
}
