//! A profile, with what its configuration and its folders give.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, Folder, Memory, Renamed, Source, source_at};
use transom_codecs::game_config::{GameConfig, matches};
use transom_codecs::palette::{self, Palette};
use transom_core::{AssetPath, FileError, Role, read_file};

use super::folders::{MAX_CLIMB, find_within, mounted};
use super::reads::Reads;
use super::{Engine, Profile};

const TEXTURES: &str = "textures";

#[derive(Debug)]
pub struct Game {
    pub profile: Profile,
    /// The profile's. None for a game that `--game` has made of a configuration, an FGD or a folder.
    pub file: Option<PathBuf>,
    /// The default if the profile names none.
    pub config: GameConfig,
    /// Why the configuration could not be read.
    pub error: Option<FileError>,
    /// `--game` has named it.
    pub is_forced: bool,
    /// False for a lone FGD, which leaves that to the map.
    pub knows_engine: bool,
    pub(super) reads: Reads,
}

impl Game {
    /// Of a profile that has no file.
    pub fn new(profile: Profile) -> Self {
        Self::with_reads(profile, None, Reads::default())
    }

    pub(super) fn load(file: &Path) -> Result<Self, FileError> {
        let mut reads = Reads::default();
        let profile = Profile::read(&reads.read(file)?, file.parent().unwrap_or(file));
        Ok(Self::with_reads(profile.map_err(|error| error.in_file(file.display()))?, Some(file.to_owned()), reads))
    }

    fn with_reads(profile: Profile, file: Option<PathBuf>, mut reads: Reads) -> Self {
        let path = &profile.configuration;
        let read = (!path.as_os_str().is_empty())
            .then(|| GameConfig::read(&reads.read(path)?).map_err(|error| error.in_file(path.display())));
        let (config, error) = match read.transpose() {
            Ok(config) => (config.unwrap_or_default(), None),
            Err(error) => (GameConfig::default(), Some(error)),
        };
        Self { profile, file, config, error, is_forced: false, knows_engine: true, reads }
    }

    /// The mods and then the base, as far as they exist. `mods` is a world's `_tb_mod`, and hides the profile's.
    pub fn folders(&self, mods: &str) -> Vec<PathBuf> {
        self.folders_in(&self.profile.folder, mods)
    }

    fn folders_in(&self, top: &Path, mods: &str) -> Vec<PathBuf> {
        // A map must not choose folders outside its game.
        let of_map = mods.rsplit(';').map(str::trim).filter(|name| AssetPath::new(name).stays_inside());
        let names = of_map.chain(self.profile.mods.iter().rev().chain([&self.profile.base]).map(String::as_str));
        names.filter_map(|name| find_within(top, name)).filter(|folder| folder.is_dir()).collect()
    }

    /// Those folders with their archives, in the order in which the game searches them.
    pub fn roots(&self, mods: &str) -> Vec<PathBuf> {
        self.folders(mods).into_iter().flat_map(mounted).collect()
    }

    /// The same, but a game whose folder is not known is looked for above a map.
    pub(crate) fn roots_near(&self, map_folder: &Path, mods: &str) -> Vec<PathBuf> {
        let Profile { folder, base, .. } = &self.profile;
        let is_top = |above: &&Path| !base.is_empty() && find_within(above, base).is_some();
        let top = if folder.is_dir() { Some(&**folder) } else { map_folder.ancestors().take(MAX_CLIMB).find(is_top) };
        top.into_iter().flat_map(|top| self.folders_in(top, mods)).flat_map(mounted).collect()
    }

    /// What the configuration keeps in unusual places, under the usual names: its textures, its palette, and the editor's
    /// own models.
    pub(crate) fn other_sources(&self) -> Vec<Arc<dyn Source>> {
        let (root, mut sources) = (AssetPath::new(&self.config.texture_root), Vec::<Arc<dyn Source>>::new());
        if root.stays_inside() && root.as_str() != TEXTURES {
            let folders = self.folders("").into_iter().filter_map(|folder| find_within(&folder, root.as_str()));
            sources.extend(folders.map(|folder| Arc::new(Renamed { folder: Folder(folder), name: TEXTURES }) as _));
        }
        sources.extend(self.beside_configuration("assets").map(|folder| Arc::new(Folder(folder)) as _));
        let named = AssetPath::new(&self.config.palette);
        let usual = if named.extension() == "pcx" { palette::QUAKE_2 } else { palette::QUAKE };
        let in_game = (!named.is_empty() && named.as_str() != usual).then(|| self.read(&named, "")).flatten();
        let beside = || Some(read_file(&self.beside_configuration(named.file_name())?).ok()?.into());
        sources.extend(in_game.or_else(beside).map(|bytes| Arc::new(Memory::from_iter([(usual.into(), bytes)])) as _));
        sources
    }

    pub(super) fn beside_configuration(&self, name: &str) -> Option<PathBuf> {
        find_within(self.profile.configuration.parent()?, name)
    }

    fn read(&self, path: &AssetPath, mods: &str) -> Option<Arc<[u8]>> {
        Assets::new(self.roots(mods).iter().map(|root| source_at(root, None)).collect()).read(path).ok()
    }

    /// The colours of its WADs and models. Quake's usual ones, if it has none.
    pub fn palette(&self) -> Palette {
        self.palette_with("")
    }

    pub(crate) fn palette_with(&self, mods: &str) -> Palette {
        let usual = AssetPath::new(palette::QUAKE);
        let stored = self.read(&usual, mods).or_else(|| Assets::new(self.other_sources()).read(&usual).ok());
        stored.and_then(|bytes| palette::read(&bytes, "lmp").ok()).unwrap_or_else(palette::quake_palette)
    }

    /// What the profile or the configuration's tags make of a face with this texture. A tag says less than the engine's
    /// own rules do, so it counts only for a name that those do not know.
    pub fn role_of(&self, texture: &str) -> Option<Role> {
        let of_profile = self.profile.tool_textures.iter().find(|(pattern, _)| matches(pattern, texture));
        of_profile.map(|(_, role)| *role).or_else(|| {
            let tags = self.config.texture_tags.iter().filter(|(_, pattern)| matches(pattern, texture));
            let role = tags.filter_map(|(tag, _)| role_of_tag(tag, self.profile.engine)).next();
            role.filter(|_| Role::of_material(texture) == Role::Solid)
        })
    }

    /// The texture that brushes get when they are tied to an entity of this class.
    pub fn texture_for(&self, class: &str) -> Option<&str> {
        self.config.class_textures.iter().find(|(pattern, _)| matches(pattern, class)).map(|(_, texture)| &**texture)
    }

    /// False for a texture that the configuration keeps out of the browser.
    pub fn offers(&self, texture: &str) -> bool {
        !self.config.excludes.iter().any(|pattern| matches(pattern, texture))
    }
}

fn role_of_tag(tag: &str, engine: Engine) -> Option<Role> {
    Some(match tag.to_lowercase().as_str() {
        "clip" => Role::Clip,
        "skip" if matches!(engine, Engine::Quake | Engine::Other) => Role::Nodraw,
        "skip" | "origin" | "areaportal" => Role::Skip,
        "null" | "caulk" | "nodraw" => Role::Nodraw,
        "hint" => Role::Hint,
        "trigger" => Role::Trigger,
        "liquid" | "water" => Role::Water,
        "sky" => Role::Sky,
        _ => return None,
    })
}

/// What a game's own files make of a face with this texture: its profile, its configuration, or with or without those, a
/// Quake 3 shader. None leaves it to the engine's rules for names.
pub fn role_of(texture: &str, game: Option<&Game>, assets: &Assets) -> Option<Role> {
    // The tool shaders differ in their names alone, as `common/trigger` and `common/caulk` do.
    let is_tool = texture.to_lowercase().starts_with("common/") && Role::of_material(texture) != Role::Solid;
    game.and_then(|game| game.role_of(texture)).or_else(|| assets.role_of_surface(&texture.into()).filter(|_| !is_tool))
}
