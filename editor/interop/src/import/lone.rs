//! Files from outside any project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, Folder, Source, absolute, root_text};
use transom_codecs::links;
use transom_core::model::setup;
use transom_core::{AssetKind, AssetPath, AssetRef, FileError, read_file};

use crate::Environment;

/// A file in one of these lies in a game's tree, whose top is the folder above.
const GAME_FOLDERS: [&str; 9] =
    ["models", "meshes", "aurora", "particles", "effects", "materials", "textures", "sprites", "progs"];
/// SkyXEngine overlays these three.
const SKYX_ROOTS: [&str; 3] = ["engine", "gamesource", "demos"];
/// How many folders above its own a file may reach.
const MAX_CLIMB: usize = 3;

/// One asset file, with the roots that its own references most likely count from.
pub struct LoneAsset {
    pub asset: AssetRef,
    pub roots: Vec<PathBuf>,
    pub assets: Assets,
}

impl LoneAsset {
    pub fn new(file: &Path, environment: &Environment) -> Result<Self, FileError> {
        let bytes = read_file(file)?;
        let whole = absolute(file);
        let unknown = || {
            FileError::new(
                file.display(),
                "not a kind of file that Transom reads (levels, packs, .map, .vmf, .lvl, .prefab, .dse, .gltf, .glb, \
                 .obj, .fbx, .mdl, .md2, .md3, .bsp, .aur, .spr, .wav, .ogg and images)",
            )
        };
        let kind = AssetKind::of(&root_text(&whole).into()).ok_or_else(unknown)?;
        let root = guess_root(&whole, &bytes);
        let path = AssetPath::new(whole.strip_prefix(&root).ok().and_then(Path::to_str).ok_or_else(unknown)?);
        // A setup names files from its project's folder, which may be this one whatever the folders above are called.
        let has_setup = root.join(setup::path_of(&path).as_str()).is_file();
        let own = whole.parent().filter(|folder| has_setup && *folder != root).map(Path::to_owned);
        let roots = Vec::from_iter(with_overlaid(root).into_iter().chain(own));

        let folders = roots.iter().map(|root| Arc::new(Folder(root.clone())) as Arc<dyn Source>);
        Ok(Self {
            assets: Assets::new(folders.chain(environment.sources.clone()).collect()),
            asset: AssetRef { kind, path },
            roots,
        })
    }

    /// Itself, and what it uses from disk.
    pub fn files(&self) -> BTreeSet<AssetPath> {
        self.assets.report(&self.asset).files().filter(|file| self.assets.location(file).is_some()).cloned().collect()
    }

    /// Where one of its files goes in a project. A game's tree keeps its shape; loose files get a folder.
    pub fn destination(&self, file: &AssetPath) -> AssetPath {
        let is_loose = self.asset.path.folder().is_empty()
            && !self.files().iter().any(|file| file.as_str().starts_with("materials/"));
        match self.asset.kind {
            _ if !is_loose => file.clone(),
            AssetKind::Shader => format!("shaders/{file}").into(),
            AssetKind::Model | AssetKind::ModelFile => format!("models/{}/{file}", self.asset.path.stem()).into(),
            AssetKind::Effect(_) if *file == self.asset.path => format!("effects/{file}").into(),
            AssetKind::Effect(_) | AssetKind::Classes | AssetKind::ClassScript => file.clone(),
            AssetKind::Prefab => format!("prefabs/{file}").into(),
            AssetKind::Sprite => format!("sprites/{file}").into(),
            AssetKind::Font => format!("fonts/{file}").into(),
            AssetKind::Sound => format!("sounds/{file}").into(),
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => format!("textures/{file}").into(),
        }
    }
}

/// A root, and if it is one of SkyXEngine's, the others beside it.
pub(super) fn with_overlaid(root: PathBuf) -> Vec<PathBuf> {
    let is_skyx = root.file_name().is_some_and(|name| SKYX_ROOTS.iter().any(|skyx_root| name == *skyx_root));
    let others = SKYX_ROOTS
        .map(|name| root.with_file_name(name))
        .into_iter()
        .filter(|other| is_skyx && *other != root && other.is_dir());
    std::iter::once(root.clone()).chain(others).collect()
}

fn guess_root(file: &Path, bytes: &[u8]) -> PathBuf {
    let is_game_folder = |folder: &&Path| {
        folder.file_name().is_some_and(|name| GAME_FOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    let in_game = file.ancestors().skip(1).take(4).find(is_game_folder).and_then(Path::parent);
    in_game.or_else(|| file.ancestors().nth(1 + climb(file, bytes))).or(file.parent()).unwrap_or(file).to_owned()
}

/// How many folders above its own the paths in a file lead.
fn climb(file: &Path, bytes: &[u8]) -> usize {
    let beside = |relative: &str| {
        let path = AssetPath::new(relative);
        read_file(&file.parent()?.join(path.as_str())).ok().map(Arc::from)
    };
    let paths = links::relative_paths(bytes, &AssetPath::new(&root_text(file)).extension(), &beside);
    let climbs = paths.iter().map(|path| path.as_str().split('/').take_while(|part| *part == "..").count());
    climbs.filter(|climb| *climb <= MAX_CLIMB).max().unwrap_or(0)
}
