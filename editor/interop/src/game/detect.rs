//! Making a profile of whatever a folder or a file holds.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use transom_assets::{Assets, Folder, absolute, root_text, source_at};
use transom_codecs::game_config::{self, GameConfig};
use transom_codecs::{fgd, palette};
use transom_core::{AssetPath, FileError, read_file, text};

use super::folders::{MAX_CLIMB, entries, find_within, is_half_life_wad, mounted, name_of};
use super::{Engine, LoadedDefinitions, Profile};

/// The folders in which games keep their own files, with the names that TrenchBroom gives those games.
const BASES: [(&str, &str, Engine); 6] = [
    ("id1", "Quake", Engine::Quake),
    ("baseq2", "Quake 2", Engine::Quake2),
    ("baseq3", "Quake 3", Engine::Quake3),
    ("valve", "Half-Life", Engine::HalfLife),
    ("data1", "Hexen 2", Engine::Quake),
    ("hl2", "Half-Life 2", Engine::Source),
];
const GODOT_PROJECT: &str = "project.godot";
/// The search for a configuration and for definitions stops at whichever comes first.
const MAX_DEPTH: usize = 4;
const MAX_FILES: usize = 20_000;

fn extension_of(path: &Path) -> String {
    AssetPath::new(&name_of(path)).extension()
}

impl Profile {
    /// From a game's folder or one of its mods', a TrenchBroom game's folder, a Godot project, a `GameConfig.cfg` or an
    /// FGD.
    pub fn detect(path: &Path) -> Result<Self, FileError> {
        let (mut profile, whole) = (Self::default(), absolute(path));
        let folder = if whole.is_dir() { &whole } else { whole.parent().unwrap_or(&whole) };
        if whole.is_dir() {
            profile.take_contents(folder)?;
        } else if extension_of(path) == "cfg" {
            profile.take_configuration(path)?;
        } else if fgd::EXTENSIONS.contains(&extension_of(path).as_str()) {
            read_file(path)?;
            profile.definitions.push(whole.clone());
        } else {
            read_file(path)?;
            return Err(FileError::new(path.display(), "not a profile, a GameConfig.cfg, an FGD or a game's folder"));
        }
        profile.find_game(folder, whole.is_dir());
        let is_told = [&profile.configuration, &profile.folder].iter().any(|path| !path.as_os_str().is_empty());
        if !is_told && !profile.definitions.is_empty() {
            profile.set_engine(engine_by_classes(&profile.definitions));
        }
        if profile.name.is_empty() {
            profile.name = AssetPath::new(&name_of(&whole)).stem().into();
        }
        Ok(profile)
    }

    /// Takes on the name, the layout, the map format and the first definitions of TrenchBroom's `GameConfig.cfg`.
    pub fn take_configuration(&mut self, file: &Path) -> Result<(), FileError> {
        let config = GameConfig::read(&read_file(file)?).map_err(|error| error.in_file(file.display()))?;
        self.configuration = absolute(file);
        let beside = |name: &String| {
            let folder = self.configuration.parent().unwrap_or(file);
            find_within(folder, name).unwrap_or_else(|| folder.join(name))
        };
        self.definitions = config.definitions.iter().take(1).map(beside).collect();
        self.base = AssetPath::new(&config.search_path).to_string();
        self.set_engine(engine_of(&config));
        self.map_format = config.formats.first().unwrap_or(&self.map_format).clone();
        self.name = config.name;
        Ok(())
    }

    /// If it has no configuration, takes the one of its name from TrenchBroom's `games` folders.
    pub fn complete_from(&mut self, games: &[PathBuf]) {
        let files = games.iter().flat_map(|games| entries(games)).map(|game| game.join(game_config::FILE_NAME));
        let mut configured = files.filter(|_| self.configuration.as_os_str().is_empty()).filter_map(|file| {
            let mut profile = self.clone();
            profile.take_configuration(&file).ok().map(|()| profile)
        });
        if let Some(found) = configured.find(|found| found.name.eq_ignore_ascii_case(&self.name)) {
            // What the game's own folder holds is the likelier to be up to date.
            let definitions = if self.definitions.is_empty() { &found.definitions } else { &self.definitions };
            *self = Self { definitions: definitions.clone(), ..found };
        }
    }

    /// With its player, and its usual map format.
    pub fn set_engine(&mut self, engine: Engine) {
        let Self { player, map_format, .. } = Self::new("", engine);
        (self.engine, self.player, self.map_format) = (engine, player, map_format);
    }

    /// The nearest configuration in a folder, or failing that its nearest FGDs.
    fn take_contents(&mut self, folder: &Path) -> Result<(), FileError> {
        let files = files_in(folder);
        if let Some(file) = files.iter().find(|file| name_of(file).eq_ignore_ascii_case(game_config::FILE_NAME)) {
            return self.take_configuration(file);
        }
        let mut definitions = Vec::from_iter(files.into_iter().filter(|file| extension_of(file) == "fgd"));
        let nearest = definitions.first().and_then(|first| first.parent()).map(Path::to_owned);
        definitions.retain(|file| file.parent() == nearest.as_deref());
        // Several are alternatives, or parts of one. Of those that no other includes, the largest says most.
        let texts = Vec::from_iter(definitions.iter().map(|file| read_file(file).unwrap_or_default()));
        let texts = Vec::from_iter(texts.iter().map(|bytes| text::decode(bytes).to_lowercase()));
        let is_included = |file: &Path| {
            let line = format!("@include \"{}\"", name_of(file).to_lowercase());
            texts.iter().any(|text| text.contains(&line))
        };
        let best = definitions.iter().zip(&texts).max_by_key(|(file, text)| (!is_included(file), text.len()));
        self.definitions.extend(best.map(|(file, _)| file.clone()));
        Ok(())
    }

    /// Looks for the game's own folder, at `start` or above it.
    fn find_game(&mut self, start: &Path, is_chosen: bool) {
        let is_configured = !self.configuration.as_os_str().is_empty();
        for top in start.ancestors().take(MAX_CLIMB) {
            let has = |name: &str| find_within(top, name).is_some();
            let base = match BASES.iter().find(|(base, ..)| has(base)) {
                _ if has(GODOT_PROJECT) => {
                    (self.engine, self.folder) = (Engine::Other, top.to_owned());
                    self.name = Some(self.name.clone()).filter(|name| !name.is_empty()).unwrap_or_else(|| name_of(top));
                    return;
                }
                _ if is_configured => Some(self.base.clone()).filter(|base| !base.is_empty() && has(base)),
                // What lies further down is no mod of that game.
                Some((base, name, engine)) if top == start || Some(top) == start.parent() => {
                    self.set_engine(*engine);
                    self.name = (*name).into();
                    Some((*base).into())
                }
                _ => None,
            };
            if let Some(base) = base {
                let inner = start.strip_prefix(top).ok().and_then(|inner| inner.iter().next());
                let inner = inner.map(|name| root_text(name.as_ref())).filter(|name| !name.eq_ignore_ascii_case(&base));
                self.mods.extend(inner.filter(|name| holds_art(&top.join(name))));
                (self.folder, self.base) = (top.to_owned(), base);
                return;
            }
        }
        let is_top = self.base.is_empty() && (holds_art(start) || is_chosen && !is_configured);
        if is_top && (is_chosen || is_configured) {
            self.folder = start.to_owned();
        }
        if is_top && is_chosen && !is_configured {
            // A game of its own may keep its files in one folder, under any name.
            let base = entries(start).into_iter().find(|inner| holds_art(inner)).filter(|_| !holds_art(start));
            self.base = base.as_deref().map(name_of).unwrap_or_default();
            self.set_engine(engine_in(base.as_deref().unwrap_or(start)));
        }
    }
}

/// Breadth first.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut waiting, mut seen) = (Vec::new(), VecDeque::from([(folder.to_owned(), 1)]), 0);
    while let Some((folder, depth)) = waiting.pop_front().filter(|_| seen < MAX_FILES) {
        for path in entries(&folder).into_iter().filter(|path| !Folder::is_clutter(&name_of(path))) {
            seen += 1;
            match path.is_dir() {
                true => waiting.extend((depth < MAX_DEPTH).then_some((path, depth + 1))),
                false => files.push(path),
            }
        }
    }
    files
}

fn holds_art(folder: &Path) -> bool {
    let inner = ["maps", "textures", "materials", "progs", "models", "gfx"];
    inner.iter().any(|name| folder.join(name).is_dir()) || mounted(folder.to_owned()).nth(1).is_some()
}

/// By the first class that only one family of games has.
fn engine_by_classes(files: &[PathBuf]) -> Engine {
    let marks = [
        ("logic_relay", Engine::Source),
        ("multi_manager", Engine::HalfLife),
        ("target_position", Engine::Quake3),
        ("func_areaportal", Engine::Quake2),
        ("info_teleport_destination", Engine::Quake),
    ];
    let classes = LoadedDefinitions::read(files, None, &Default::default()).classes;
    marks.into_iter().find(|(class, _)| classes.class(class).is_some()).map_or(Engine::Other, |(_, engine)| engine)
}

fn engine_in(base: &Path) -> Engine {
    let roots = Vec::from_iter(mounted(base.to_owned()));
    let assets = Assets::new(roots.iter().map(|root| source_at(root, None)).collect());
    let has = |path: &str| assets.find(&path.into()).is_some();
    match () {
        _ if has("gameinfo.txt") => Engine::Source,
        _ if has("liblist.gam") || entries(base).iter().any(|file| is_half_life_wad(file)) => Engine::HalfLife,
        _ if has(palette::QUAKE_2) => Engine::Quake2,
        _ if has(palette::QUAKE) || has("progs.dat") => Engine::Quake,
        _ if roots.iter().any(|root| extension_of(root) == "pk3") || !assets.surface_names().is_empty() => {
            Engine::Quake3
        }
        _ => Engine::Other,
    }
}

fn engine_of(config: &GameConfig) -> Engine {
    let has_textures = |wanted: &str| config.texture_extensions.iter().any(|own| own.trim_start_matches('.') == wanted);
    let format = config.formats.first().map_or("", String::as_str);
    match () {
        _ if has_textures("C") => Engine::HalfLife,
        // Such a game reads the map itself, and has no base folder.
        _ if AssetPath::new(&config.search_path).is_empty() => Engine::Other,
        _ if has_textures("D") => Engine::Quake,
        _ if format.starts_with("Quake3") => Engine::Quake3,
        _ if format.starts_with("Quake2") || format == "Daikatana" => Engine::Quake2,
        _ => Engine::Other,
    }
}
