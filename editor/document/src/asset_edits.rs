//! Edits of asset files. Each is written at once, and undo or discarding the level's changes writes it back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::class_list::ClassList;
use transom_formats::level::Role;
use transom_formats::model::{Setup, setup};
use transom_formats::{AssetKind, AssetPath, AssetRef, Opacity, Properties, Texture, class_file, material, read_file};

use crate::file_swaps::{AssetSwap, FileSwap};
use crate::history::Swap;
use crate::{AssetEdits, Document, Refusal};

impl Document {
    /// Where the file is, or for a built-in or a new one, in the project. Within the open transaction.
    pub(crate) fn rewrite_asset(&mut self, path: &AssetPath, contents: impl Into<Arc<[u8]>>) -> Result<(), Refusal> {
        let file = self.assets.location(path).unwrap_or_else(|| self.project.join(path.as_str()));
        self.rewrite_file(file, contents)
    }

    /// Within the open transaction.
    pub fn rewrite_file(&mut self, file: PathBuf, contents: impl Into<Arc<[u8]>>) -> Result<(), Refusal> {
        self.record(Swap::Asset(AssetSwap::File(FileSwap::new(file, contents)).into()))
    }

    /// Those made since the level was opened or saved.
    pub fn asset_edits(&self) -> &AssetEdits {
        &self.asset_edits
    }

    pub fn restore_asset_edits(&mut self, edits: AssetEdits) {
        self.asset_edits = edits;
    }

    /// Takes the asset files back to how they were when the level was opened or saved, within the open transaction.
    /// Gives a line for each that stays as it is.
    pub fn discard_asset_edits(&mut self) -> Vec<String> {
        let edits = self.asset_edits.0.clone();
        let take_back = |swap: AssetSwap| match swap.changed_outside() {
            Some(name) => Some(format!("{name} has been changed outside Transom since, and is left alone")),
            None => self.record(Swap::Asset(swap.into())).err().map(|refusal| refusal.0),
        };
        edits.into_iter().rev().filter_map(take_back).collect()
    }

    /// Adds the classes of a class file to the project's. Gives how many are new, and how many replace one of their
    /// name.
    pub fn add_classes(&mut self, file: &Path) -> Result<[usize; 2], Refusal> {
        let bytes = read_file(file)?;
        let list = ClassList::read(&bytes).map_err(|error| error.in_file(file.display()))?;
        let classes = class_file::read(&bytes).map_err(|error| error.in_file(file.display()))?;
        self.reload_assets();
        let known = self.assets.classes();
        let replaced = classes.iter().filter(|class| known.iter().any(|old| old.name == class.name)).count();
        self.edit("Add entity classes", |document| document.add_class_list(list))?;
        Ok([classes.len() - replaced, replaced])
    }

    /// Within the open transaction.
    pub(crate) fn add_class_list(&mut self, mut list: ClassList) -> Result<(), Refusal> {
        let path = AssetPath::new(class_file::NAME);
        if self.assets.find(&path).is_some() {
            let own = ClassList::read(&self.assets.read(&path)?).map_err(|error| error.in_file(&path))?;
            let more = std::mem::replace(&mut list, own.clone());
            list.add(more);
            if list == own {
                return Ok(());
            }
        }
        self.rewrite_asset(&path, list.write().map_err(|error| error.in_file(&path))?)
    }

    /// As its file has it, even if it cannot be applied.
    pub fn setup_of(&self, model: &AssetPath) -> Result<Setup, Refusal> {
        let path = setup::path_of(model);
        let bytes = self.assets.find(&path).map(|_| self.assets.read(&path)).transpose()?;
        Ok(bytes.map_or(Ok(Setup::default()), |bytes| Setup::read(&bytes).map_err(|error| error.in_file(&path)))?)
    }

    /// Within the open transaction.
    pub fn change_setup(&mut self, model: &AssetPath, change: impl FnOnce(&mut Setup)) -> Result<(), Refusal> {
        let before = self.setup_of(model)?;
        let mut setup = before.clone();
        change(&mut setup);
        setup.clips.retain(|_, clip| *clip != setup::ClipSetup::default());
        setup.check()?;
        if setup == before { Ok(()) } else { self.rewrite_asset(&setup::path_of(model), setup.write()) }
    }

    pub fn material_properties(&self, path: &AssetPath) -> Result<Properties, Refusal> {
        Ok(material::read(&self.assets.read(path)?).map_err(|error| error.in_file(path))?)
    }

    /// Within the open transaction.
    pub fn change_material(&mut self, path: &AssetPath, change: impl FnOnce(&mut Properties)) -> Result<(), Refusal> {
        let mut properties = self.material_properties(path)?;
        change(&mut properties);
        self.rewrite_asset(path, material::write(&properties))
    }

    /// A `.material` that looks like an image or another material, or with none a plain one.
    pub fn new_material(&mut self, like: Option<&AssetPath>) -> Result<AssetPath, Refusal> {
        let properties = like.map(|like| {
            let report = self.assets.report(&AssetRef::new(AssetKind::Material, like));
            let images = || {
                report.files().filter(|file| transom_formats::texture::EXTENSIONS.contains(&file.extension().as_str()))
            };
            let name = |_: &str, map: &Arc<Texture>| {
                images().find(|it| Arc::ptr_eq(&self.assets.texture(it), map)).cloned().unwrap_or_default()
            };
            self.assets.material(like).to_properties(name)
        });
        let stem = like.map_or("new", AssetPath::stem).replace(|letter: char| !letter.is_alphanumeric(), "_");
        let path = format!("materials/{stem}.{}", material::EXTENSION).into();
        self.create_asset(&path, &material::write(&properties.unwrap_or_default()))
    }

    /// What the material's name suggests, or failing that, its opacity.
    pub(crate) fn role_for(&self, material: &AssetPath) -> Role {
        match (Role::of_material(material.as_str()), self.assets.material(material).opacity) {
            (Role::Solid, Opacity::Blended) => Role::Glass,
            (Role::Solid, Opacity::Cutout(_)) => Role::Cutout,
            (role, _) => role,
        }
    }
}
