//! The fields of one game's profile.

use std::path::{Path, PathBuf};

use egui::{Align, DragValue, Layout, RichText, TextEdit, Ui, vec2};
use lucide_icons::Icon;
use transom_assets::{ArchiveFile, source_at};
use transom_codecs::fgd;
use transom_core::{Role, Schemas};
use transom_document::absolute;
use transom_interop::game::{Engine, Game, LoadedDefinitions, MAP_FORMATS, PlayerSize, Profile};

use crate::ui::files::chooser::browsed;
use crate::ui::theme;
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, Row, counted, heading};

const LABEL_WIDTH: f32 = 110.0;

#[derive(Clone, Copy)]
pub(super) enum Pick {
    Folder,
    File(&'static [&'static str]),
}

/// What a profile's paths lead to, found again when they change.
#[derive(Default)]
pub(super) struct Findings {
    of: Option<(Vec<PathBuf>, Vec<String>)>,
    /// Each with whether it is good news.
    lines: Vec<(bool, String)>,
    /// The definitions that its configuration offers.
    alternatives: Vec<PathBuf>,
}

impl Findings {
    fn update(&mut self, profile: &Profile, own: &Schemas) {
        let paths = [&profile.folder, &profile.configuration].into_iter().chain(&profile.definitions);
        let of = Some((paths.cloned().collect(), profile.mods.iter().chain([&profile.base]).cloned().collect()));
        if self.of == of {
            return;
        }
        let (game, definitions) =
            (Game::new(profile.clone()), LoadedDefinitions::read(&profile.definitions, None, own));
        let archives = Vec::from_iter(game.roots("").into_iter().filter(|root| ArchiveFile::is_named_by(root)));
        let names = Vec::from_iter(
            game.folders("").iter().filter_map(|folder| Some(folder.file_name()?.display().to_string())),
        );
        let art = match names.is_empty() {
            true => (false, "The game's files are not found: choose its folder below.".into()),
            false => (
                true,
                format!("Art in {}, with {}", names.join(" and "), counted(archives.len(), "archive", "archives")),
            ),
        };
        let classes = match definitions.are_usual {
            true => (false, "No entity definitions: add an FGD below. Until then, the usual classes are known.".into()),
            false => (true, counted(definitions.classes.classes().len(), "entity class", "entity classes")),
        };
        let damage = archives.iter().flat_map(|archive| source_at(archive, None).errors());
        let errors = game.error.iter().chain(&definitions.errors).cloned().chain(damage).take(3);
        let lines = [art, classes].into_iter().chain(errors.map(|error| (false, error.to_string()))).collect();
        let alternatives =
            game.config.definitions.iter().map(|name| profile.configuration.with_file_name(name)).collect();
        *self = Self { of, lines, alternatives };
    }
}

/// With `~`, and the quotes that "Copy as path" adds, understood.
pub(super) fn typed_path(text: &str) -> PathBuf {
    match text.trim().trim_matches('"') {
        "" => PathBuf::new(),
        text => absolute(Path::new(shellexpand::tilde(text).as_ref())),
    }
}

fn browse(ui: &mut Ui, name: &str, pick: Pick) -> Option<PathBuf> {
    widgets::icon_button(ui, Icon::FolderOpen, &format!("Browse for {name}"), false)
        .on_hover_text("Browse…")
        .clicked()
        .then(|| {
            let dialog = rfd::FileDialog::new().set_title(name);
            browsed(match pick {
                Pick::Folder => dialog.pick_folder(),
                Pick::File(endings) => dialog.add_filter(name, endings).pick_file(),
            })
        })?
}

/// True if the system's dialog has filled it in.
pub(super) fn path_field(ui: &mut Ui, name: &str, text: &mut String, pick: Pick, takes_focus: bool) -> bool {
    let field = TextEdit::singleline(text).hint_text("Type or paste a path, or browse for it");
    let field = ui.add(field.desired_width(ui.available_width() - 40.0)).accessible_name(name);
    if takes_focus && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    browse(ui, name, pick).map(|path| *text = path.display().to_string()).is_some()
}

fn row<T>(ui: &mut Ui, label: &str, help: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    let line = vec2(ui.available_width(), 26.0);
    let contents = |ui: &mut Ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(LABEL_WIDTH, line.y), egui::Sense::hover());
        widgets::paint_text(ui, rect, egui::Align2::LEFT_CENTER, label, egui::TextStyle::Body, theme::FAINT);
        if !help.is_empty() {
            response.on_hover_text(help);
        }
        add(ui)
    };
    ui.allocate_ui_with_layout(line, Layout::left_to_right(Align::Center), contents).inner
}

/// Gives the text whenever it changes. It shows what was typed, however that has been stored.
fn text(ui: &mut Ui, name: &str, stored: String, hint: &str, room_after: f32) -> Option<String> {
    let (field, text) = as_typed(ui, name, stored, |ui, text| {
        ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(ui.available_width() - room_after))
    });
    field.changed().then_some(text)
}

fn path(ui: &mut Ui, name: &str, stored: &Path, hint: &str, pick: Pick, room_after: f32) -> Option<PathBuf> {
    let typed = text(ui, name, stored.display().to_string(), hint, 40.0 + room_after).map(|text| typed_path(&text));
    browse(ui, name, pick).or(typed)
}

fn choice<T: PartialEq + Copy>(ui: &mut Ui, name: &str, shown: &str, options: &[(T, &str)]) -> Option<T> {
    let list =
        |ui: &mut Ui| options.iter().filter(|(_, label)| ui.selectable_label(*label == shown, *label).clicked()).last();
    let combo = egui::ComboBox::from_id_salt(name).width(130.0).selected_text(shown).show_ui(ui, list);
    combo.response.accessible_name(name);
    combo.inner.flatten().map(|(value, _)| *value)
}

pub(super) fn show(ui: &mut Ui, profile: &mut Profile, findings: &mut Findings, own: &Schemas) {
    findings.update(profile, own);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (is_good, text) in &findings.lines {
        let (symbol, tint) =
            if *is_good { (Icon::CircleCheck, theme::GO) } else { (Icon::TriangleAlert, theme::WARNING) };
        Row { tint, wraps: true, sense: egui::Sense::hover(), ..Row::new(symbol, text) }.show(ui);
    }
    ui.add_space(4.0);
    row(ui, "Name", "A map's \"// Game:\" line picks the profile of this name.", |ui| {
        profile.name = text(ui, "Game's name", profile.name.clone(), "", 8.0).unwrap_or(profile.name.clone());
    });
    folders(ui, profile);
    definitions(ui, profile, &findings.alternatives);
    row(ui, "Engine", "Whose rules its maps follow: what classes, flags and tool textures mean.", |ui| {
        if let Some(engine) = choice(ui, "Engine", profile.engine.label(), &Engine::ALL.map(|own| (own, own.label()))) {
            profile.set_engine(engine);
        }
        ui.add_space(8.0);
        ui.weak("New maps").on_hover_text("The dialect that they are written in. An opened map keeps its own.");
        let format = choice(ui, "Map format", &profile.map_format, &MAP_FORMATS.map(|own| (own, own)));
        profile.map_format = format.map_or(profile.map_format.clone(), Into::into);
        ui.add_space(8.0);
        ui.checkbox(&mut profile.map_units, "Map units")
            .on_hover_text("Shows lengths in units, with Z up, and not in metres.");
    });
    player(ui, &mut profile.player);
    tool_textures(ui, profile);
}

fn folders(ui: &mut Ui, profile: &mut Profile) {
    row(ui, "Folder", "The one that holds id1, or its like.", |ui| {
        profile.folder = path(ui, "Folder", &profile.folder, "", Pick::Folder, 0.0).unwrap_or(profile.folder.clone());
    });
    row(ui, "Base", "The folder within that which has the game's own files.", |ui| {
        let base = text(ui, "Base", profile.base.clone(), "The folder itself", ui.available_width() - 130.0);
        profile.base = base.map_or(profile.base.clone(), |typed| typed.trim().into());
        ui.add_space(8.0);
        ui.weak("Mods")
            .on_hover_text("Folders beside the base. A later one hides an earlier one, and a map's own hide them all.");
        if let Some(list) = text(ui, "Mods", profile.mods.join("; "), "None; or several, as in: one; two", 8.0) {
            profile.mods = list.split(';').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect();
        }
    });
    row(
        ui,
        "Configuration",
        "TrenchBroom's GameConfig.cfg, for its tags, its palette and its scale of models.",
        |ui| {
            let hint = "TrenchBroom's GameConfig.cfg, if there is one";
            if let Some(file) = path(ui, "Configuration", &profile.configuration, hint, Pick::File(&["cfg"]), 0.0) {
                // One that does not read is kept as it is, so that the findings say why.
                let name = profile.name.clone();
                profile.take_configuration(&file).ok();
                (profile.name, profile.configuration) = (name, file);
            }
        },
    );
}

/// There is always an empty line, for one more.
fn definitions(ui: &mut Ui, profile: &mut Profile, alternatives: &[PathBuf]) {
    let mut files = profile.definitions.clone();
    files.push(PathBuf::new());
    for (index, file) in files.iter_mut().enumerate() {
        let (label, name) = (if index == 0 { "Definitions" } else { "" }, format!("Definitions {}", index + 1));
        row(ui, label, "The FGDs that give its entity classes. They are read again whenever they are saved.", |ui| {
            let (has_list, hint) = (alternatives.len() > 1, if index == 0 { "An FGD" } else { "Another FGD" });
            let typed = path(ui, &name, file, hint, Pick::File(&fgd::EXTENSIONS), if has_list { 30.0 } else { 0.0 });
            let button =
                has_list.then(|| widgets::small_button(ui, Icon::ChevronDown, &format!("Choose {name}"), false));
            let list = |ui: &mut Ui| {
                let is_clicked =
                    |other: &&PathBuf| ui.button(other.file_name().unwrap_or_default().to_string_lossy()).clicked();
                alternatives.iter().filter(is_clicked).last().cloned()
            };
            let chosen = button.and_then(|button| egui::Popup::menu(&button).show(list)?.inner);
            *file = chosen.or(typed).unwrap_or(file.clone());
        });
    }
    profile.definitions = files.into_iter().filter(|file| !file.as_os_str().is_empty()).collect();
}

fn player(ui: &mut Ui, player: &mut PlayerSize) {
    row(ui, "Player", "In map units. Play uses these in a map.", |ui| {
        let fields = [
            ("Width", &mut player.width, 1.0),
            ("Height", &mut player.height, 1.0),
            ("Origin", &mut player.origin_height, 0.0),
            ("Speed", &mut player.speed, 1.0),
            ("Gravity", &mut player.gravity, 1.0),
        ];
        ui.spacing_mut().item_spacing.x = 4.0;
        for (name, value, least) in fields {
            ui.weak(name);
            ui.add(DragValue::new(value).range(least..=9999.0))
                .accessible_name(format!("Player's {}", name.to_lowercase()));
        }
    });
}

fn tool_textures(ui: &mut Ui, profile: &mut Profile) {
    heading(ui, "Tool textures");
    ui.label(
        RichText::new("The engine's own are known, and so are the configuration's. Add any others here.")
            .small()
            .weak(),
    );
    let (mut rules, roles) = (profile.tool_textures.clone(), Role::ALL.map(|role| (role, role.name())));
    rules.push((String::new(), Role::Clip));
    for (index, (pattern, role)) in rules.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            let (name, hint) = (format!("Tool texture {}", index + 1), "A name, in which * stands for any text");
            *pattern =
                text(ui, &name, pattern.clone(), hint, 150.0).map_or(pattern.clone(), |typed| typed.trim().into());
            ui.add_enabled_ui(!pattern.is_empty(), |ui| {
                *role =
                    choice(ui, &format!("Role of tool texture {}", index + 1), role.name(), &roles).unwrap_or(*role);
            });
        });
    }
    profile.tool_textures = rules.into_iter().filter(|(pattern, _)| !pattern.is_empty()).collect();
}
