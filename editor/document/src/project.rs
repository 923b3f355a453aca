//! The asset files of a level: roots, copies, names and links.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::level::Object;
use transom_formats::wad::{self, WadFile};
use transom_formats::{AssetKind, AssetPath, Assets, Level, material, read_file, write_file};

use crate::links::{Holder, Link, Scope};
use crate::storage::{absolute, root_text};
use crate::{Document, Refusal};

impl Document {
    /// With the WADs in it that hold anything that is missing.
    pub fn add_root(&mut self, folder: &Path) -> Result<(), Refusal> {
        let folder = absolute(folder);
        if WadFile::is_named_by(&folder) && folder.is_file() {
            wad::read(&read_file(&folder)?).map_err(|error| error.in_file(folder.display()))?;
        } else if !folder.is_dir() {
            return Err(Refusal(format!("{} is neither a folder nor a WAD", folder.display())));
        }
        if self.assets.folders().contains(&folder) || self.level.settings.asset_roots.contains(&root_text(&folder)) {
            return Err(Refusal(format!("{} is an asset root already", folder.display())));
        }
        self.edit("Add asset root", |document| {
            document.push_root(&folder)?;
            let files = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
            for wad in BTreeSet::from_iter(files.filter(|file| WadFile::is_named_by(file) && file.is_file())) {
                if document.lacks_any_of(&wad) {
                    document.push_root(&wad)?;
                }
            }
            Ok(())
        })
    }

    fn push_root(&mut self, root: &Path) -> Result<(), Refusal> {
        self.change_settings(|settings| settings.asset_roots.push(root_text(root)))
    }

    fn lacks_any_of(&self, wad: &Path) -> bool {
        let alone = Assets::new(vec![Arc::new(WadFile::new(wad.to_owned()))]);
        let mut missing = self.used_assets().keys().filter(|asset| self.assets.report(asset).is_missing());
        missing.any(|asset| alone.report(asset).failure.is_none())
    }

    pub fn remove_root(&mut self, root: &str) -> Result<(), Refusal> {
        self.edit("Remove asset root", |document| {
            document.change_settings(|settings| settings.asset_roots.retain(|it| it != root))
        })
    }

    /// Every folder and WAD in which assets are looked for, whether or not it exists.
    pub fn roots(&self) -> Vec<PathBuf> {
        let stored = self.level.settings.asset_roots.iter().map(PathBuf::from);
        BTreeSet::from_iter(self.assets.folders().into_iter().chain(stored)).into_iter().collect()
    }

    /// The path by which the level would name a file, if it lies under one of the roots.
    pub fn asset_path_of(&self, file: &Path) -> Option<AssetPath> {
        let file = absolute(file);
        let folders = self.assets.folders();
        let mut paths = folders.iter().filter_map(|root| Some(AssetPath::new(file.strip_prefix(root).ok()?.to_str()?)));
        paths.find(|path| self.assets.location(path).is_some_and(|found| found == file))
    }

    /// `wanted`, or the first name like it that no root has.
    pub(crate) fn unused_path(&self, wanted: &AssetPath) -> AssetPath {
        numbered(wanted).find(|path| self.assets.find(path).is_none()).unwrap_or_default()
    }

    /// Writes a new file into the project, under a name near the wanted one that is still free.
    pub fn create_asset(&mut self, wanted: &AssetPath, contents: &[u8]) -> Result<AssetPath, Refusal> {
        let path = self.unused_path(wanted);
        self.edit(&format!("Add {}", path.file_name()), |document| document.rewrite_asset(&path, contents))?;
        Ok(path)
    }

    /// Those of the project that a removed file lay in.
    pub(crate) fn remove_empty_folders(&self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            if folder == self.project || !folder.starts_with(&self.project) || std::fs::remove_dir(folder).is_err() {
                return;
            }
        }
    }

    /// The copy lies in the project, at the same depth so that the files it names are still found.
    pub fn duplicate_asset(&mut self, path: &AssetPath) -> Result<AssetPath, Refusal> {
        self.create_asset(path, &self.assets.read(path)?)
    }

    /// Where another program can edit the file. A built-in one is first copied into the project, where it hides the
    /// original.
    pub fn editable_location(&mut self, path: &AssetPath) -> Result<PathBuf, Refusal> {
        if let Some(location) = self.assets.location(path) {
            return Ok(location);
        }
        let location = self.project.join(path.as_str());
        write_file(&location, &self.assets.read(path)?)?;
        if self.path.is_none() {
            // The scratch folder goes when the level closes, so the file is unsaved work.
            self.mark_unsaved();
        }
        self.reload_assets();
        Ok(location)
    }

    /// Makes whatever names `from` name `to`, in this level and in prefabs.
    pub fn relink(&mut self, from: &AssetPath, to: &AssetPath) -> Result<(), Refusal> {
        let mut retarget = |Link { asset, .. }: Link| {
            // A sky, for one, cannot be a material.
            let fits = asset.kind == AssetKind::Material || to.extension() != material::EXTENSION;
            (asset.path == *from && fits).then(|| to.clone())
        };
        self.edit("Relink", |document| {
            let scope = Scope::of(document);
            document.become_like(&scope.relinked_level(&document.level, &mut retarget))?;
            for prefab in scope.assets.list().iter().filter(|path| Holder::of(path) == Some(Holder::Prefab)) {
                if let Some(bytes) = scope.assets.location(prefab).and_then(|file| read_file(&file).ok())
                    && let Ok(Some(contents)) = scope.relinked_file(prefab, &bytes, &mut retarget)
                {
                    document.rewrite_asset(prefab, contents)?;
                }
            }
            Ok(())
        })
    }

    /// Takes on the settings and the objects of a changed copy of the level, within the open transaction.
    pub(crate) fn become_like(&mut self, changed: &Level) -> Result<(), Refusal> {
        let objects = changed.objects.iter();
        let objects = objects.filter(|(id, object)| self.level.get(**id).is_none_or(|own| !Arc::ptr_eq(own, object)));
        self.put(Vec::from_iter(objects.map(|(id, object)| (*id, Object::clone(object)))))?;
        if changed.settings != self.level.settings {
            self.change_settings(|settings| settings.clone_from(&changed.settings))?;
        }
        Ok(())
    }
}

/// `wanted`, and then `name_2`, `name_3` and so on.
pub(crate) fn numbered(wanted: &AssetPath) -> impl Iterator<Item = AssetPath> {
    let others = (2..).map(|number| wanted.sibling(&format!("{}_{number}.{}", wanted.stem(), wanted.extension())));
    std::iter::once(wanted.clone()).chain(others)
}

/// Trimmed.
pub(crate) fn check_file_name(name: &str) -> Result<&str, Refusal> {
    let name = name.trim();
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|']) {
        return Err("A name cannot be empty, start with a dot, or hold any of / \\ : * ? \" < > |".into());
    }
    Ok(name)
}
