//! The asset files of a level: roots, copies, names and links.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::level::{self, Object};
use transom_formats::model::setup;
use transom_formats::wad::{self, WadFile};
use transom_formats::{AssetKind, AssetPath, AssetRef, Assets, FileError, Id, Level, aurora, read_file, write_file};

use crate::history::Swap;
use crate::import::LoneAsset;
use crate::storage::{absolute, root_text, with_level_ending};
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

    /// The path by which the level would name a file, if it lies under one of the roots.
    pub fn asset_path_of(&self, file: &Path) -> Option<AssetPath> {
        let file = absolute(file);
        let folders = self.assets.folders();
        let mut paths = folders.iter().filter_map(|root| Some(AssetPath::new(file.strip_prefix(root).ok()?.to_str()?)));
        paths.find(|path| self.assets.location(path).is_some_and(|found| found == file))
    }

    /// `wanted`, or the first of `name_2`, `name_3` and so on that no root has.
    fn unused_path(&self, wanted: &AssetPath) -> AssetPath {
        let numbered =
            (2..).map(|number| wanted.sibling(&format!("{}_{number}.{}", wanted.stem(), wanted.extension())));
        std::iter::once(wanted.clone())
            .chain(numbered)
            .find(|path| self.assets.find(path).is_none())
            .unwrap_or_default()
    }

    /// Writes a new file into the project, under a name near the wanted one that is still free.
    pub fn create_asset(&mut self, wanted: &AssetPath, contents: &[u8]) -> Result<AssetPath, Refusal> {
        let path = self.unused_path(wanted);
        self.write_asset(&path, contents)?;
        Ok(path)
    }

    fn write_asset(&mut self, path: &AssetPath, contents: &[u8]) -> Result<PathBuf, Refusal> {
        let location = self.project.join(path.as_str());
        write_file(&location, contents)?;
        if self.path.is_none() {
            // The scratch folder goes when the level closes, so the file is unsaved work.
            self.mark_unsaved();
        }
        self.reload_assets();
        Ok(location)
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
        self.write_asset(path, &self.assets.read(path)?)
    }

    /// Copies a file from outside into the project, with the textures or sprites that it uses. Gives its new path,
    /// and those of its files that the project already had in another version and keeps.
    pub fn copy_in(&mut self, lone: &LoneAsset) -> Result<(AssetPath, Vec<AssetPath>), Refusal> {
        let (main, mut kept) = (lone.destination(&lone.asset.path), Vec::new());
        for file in lone.files().iter().filter(|file| **file != lone.asset.path) {
            let (destination, contents) = (lone.destination(file), lone.assets.read(file)?);
            match self.assets.read(&destination) {
                Ok(existing) if existing != contents => kept.push(destination),
                Ok(_) => {}
                Err(_) => drop(self.write_asset(&destination, &contents)?),
            }
        }
        let contents = lone.assets.read(&lone.asset.path)?;
        if self.assets.read(&main).is_ok_and(|existing| existing == contents) {
            return Ok((main, kept));
        }
        Ok((self.create_asset(&main, &contents)?, kept))
    }

    /// Makes every object that names `from` name `to`.
    pub fn relink(&mut self, from: &AssetPath, to: &AssetPath) -> Result<(), Refusal> {
        self.edit("Relink", |document| document.relink_objects(&BTreeSet::from([from.clone()]), to))
    }

    fn relink_objects(&mut self, names: &BTreeSet<AssetPath>, to: &AssetPath) -> Result<(), Refusal> {
        let users = self.used_assets().iter().filter(|(asset, _)| names.contains(&asset.path));
        let ids: BTreeSet<Id> = users.flat_map(|(_, ids)| ids).copied().collect();
        let schemas = self.schemas().clone();
        let relink = |object: &mut Object| names.iter().for_each(|from| object.relink(&schemas, from, to));
        self.change(ids, relink)?;
        for prefab in self.assets.list().iter().filter(|path| AssetKind::of(path) == Some(AssetKind::Prefab)) {
            if let Some(file) = self.assets.location(prefab)
                && let Some(contents) = rewritten(&file, relink)
            {
                self.record(Swap::File(file, Some(contents)))?;
            }
        }
        Ok(())
    }

    /// Renames the file at once, and with it every reference from this level and from scripts. Undo takes all of it
    /// back.
    pub fn rename_asset(&mut self, from: &AssetPath, new_name: &str) -> Result<AssetPath, Refusal> {
        let to = self.rename_target(from, new_name)?;
        let (names, scripts) = self.dependents(from)?;
        self.edit("Rename asset", |document| {
            document.relink_objects(&names, &to)?;
            for script in scripts {
                let renamed =
                    |sprite: &AssetPath| sprite.file_name().eq_ignore_ascii_case(from.file_name()).then(|| to.clone());
                let text = aurora::rename_sprite(&document.assets.read(&script)?, renamed);
                if let Some((location, text)) = document.assets.location(&script).zip(text) {
                    document.record(Swap::File(location, Some(text)))?;
                }
            }
            if document.assets.location(&setup::path_of(from)).is_some() {
                document.record(Swap::FileName(setup::path_of(from), setup::path_of(&to)))?;
            }
            document.record(Swap::FileName(from.clone(), to.clone()))
        })?;
        Ok(to)
    }

    /// Never replaces another file. The levels saved in the project follow at once, the open one's own file among
    /// them, so that what is on disk stays whole whether or not this level is saved.
    pub(crate) fn move_asset(&self, from: &AssetPath, to: &AssetPath) -> Result<(), FileError> {
        let old = self.assets.location(from).ok_or_else(|| FileError::new(from, "it is no longer there"))?;
        let new = old.with_file_name(to.file_name());
        if new.exists() && std::fs::canonicalize(&old).ok() != std::fs::canonicalize(&new).ok() {
            return Err(FileError::new(new.display(), "a file of that name exists already"));
        }
        std::fs::rename(&old, new).map_err(|error| FileError::new(old.display(), format!("cannot rename: {error}")))?;
        let files = std::fs::read_dir(&self.project).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in files.filter(|file| with_level_ending(file) == *file) {
            // One that cannot be read or written is left alone, and will ask to be relinked.
            rewritten(&file, |object| object.relink(self.schemas(), from, to))
                .map(|contents| write_file(&file, &contents));
        }
        Ok(())
    }

    fn rename_target(&self, from: &AssetPath, new_name: &str) -> Result<AssetPath, Refusal> {
        if self.assets.location(from).is_none() {
            return Err(Refusal("A built-in asset cannot be renamed; duplicate it first".into()));
        }
        let new_name = check_file_name(new_name)?;
        let mut to = from.sibling(new_name);
        if to.extension() != from.extension() {
            to = from.sibling(&format!("{new_name}.{}", from.extension()));
        }
        if self.assets.find(&to).is_some_and(|found| found != *from || to == *from) {
            return Err(Refusal(format!("{to} exists already")));
        }
        Ok(to)
    }

    /// The spellings by which objects name a file, and the scripts that use it. Fails if a model or a material does.
    fn dependents(&self, file: &AssetPath) -> Result<(BTreeSet<AssetPath>, Vec<AssetPath>), Refusal> {
        let is_script = |path: &&AssetPath| matches!(AssetKind::of(path), Some(AssetKind::Effect(_)));
        let uses = |asset: &AssetRef| self.assets.report(asset).files().any(|used| used == file);
        let mut names = BTreeSet::new();
        for asset in self.used_assets().keys().filter(|asset| uses(asset)) {
            let is_only_file = asset.kind == AssetKind::Material && self.assets.report(asset).files().count() == 1;
            if asset.path.matches(file) || is_only_file {
                names.insert(asset.path.clone());
            } else if !is_script(&&asset.path) && asset.kind != AssetKind::Prefab {
                return Err(Refusal(format!("This file cannot be renamed, because {} holds its name", asset.path)));
            }
        }
        let listing = self.assets.list();
        let scripts = listing.iter().filter(is_script).filter(|script| *script != file);
        let scripts = scripts.filter(|script| uses(&AssetRef::new(AssetKind::Effect(aurora::Dialect::Spirit), script)));
        Ok((names, scripts.cloned().collect()))
    }
}

/// Trimmed.
pub(crate) fn check_file_name(name: &str) -> Result<&str, Refusal> {
    let name = name.trim();
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|']) {
        return Err("A name cannot be empty, start with a dot, or hold any of / \\ : * ? \" < > |".into());
    }
    Ok(name)
}

/// The new contents of a level's or a prefab's file, if it can be read and the change alters it.
fn rewritten(file: &Path, change: impl Fn(&mut Object)) -> Option<Vec<u8>> {
    let before = level::read(&read_file(file).ok()?).ok()?;
    let changed = before.objects.iter().map(|(id, object)| {
        let mut object = Object::clone(object);
        change(&mut object);
        (*id, Arc::new(object))
    });
    let after = Level { objects: changed.collect(), ..before.clone() };
    (after != before).then(|| level::write(&after))
}
