//! Renaming an asset or a clip. The files under the roots follow at once, the open level's own among them, so that
//! what is on disk stays whole whether or not this level is saved.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use transom_assets::{Folder, Source, root_text};
use transom_core::model::setup;
use transom_core::{AssetKind, AssetPath, AssetRef, FileError, ReadError, material, read_file};
use transom_interop::Environment;
use transom_level::Level;
use xxhash_rust::xxh3::xxh3_64;

use super::clips::with_clip_renamed;
use super::links::{Holder, Link, Scope};
use crate::error::EditError;
use crate::model::drafts::{Draft, Drafts};
use crate::model::file_swaps::{FileSwap, NameChange, Renaming};
use crate::model::level_file::{LevelFile, absolute_root, folder_of, with_level_ending};

/// Carries out all of a renaming or none of it, and leaves its reverse in its place. Gives the level file's
/// new stamp.
pub(crate) fn apply_renaming(
    renaming: &mut Renaming,
    project: Project,
    drafts: &mut Drafts,
) -> Result<Option<u64>, EditError> {
    let uses = Uses::new(project, &renaming.change);
    let (moves, mut rewrites) = (uses.moves()?, uses.rewrites()?);
    for rewrite in &mut rewrites {
        let is_as_left = |last: &&FileSwap| last.path == rewrite.path && last.expected == rewrite.expected;
        if let Some(last) = renaming.rewritten.iter().find(is_as_left) {
            rewrite.contents.clone_from(&last.contents);
        }
    }
    let renamed = drafts.iter().map(|(path, draft)| uses.in_draft(path, draft)).collect();
    let file = uses.project.file;
    let own = rewrites.iter().position(|swap| file.path() == Some(&swap.path) && file.stamp == swap.expected);
    carry_out(&mut rewrites, &moves)?;
    let stamp = own.map_or(file.stamp, |own| rewrites[own].expected);
    *drafts = renamed;
    *renaming = Renaming { change: renaming.change.reversed(), rewritten: rewrites };
    Ok(stamp)
}

fn carry_out(rewrites: &mut [FileSwap], moves: &[[PathBuf; 2]]) -> Result<(), FileError> {
    let (mut written, mut moved) = (0, 0);
    let result = rewrites.iter_mut().try_for_each(|rewrite| rewrite.apply().map(|()| written += 1)).and_then(|()| {
        moves.iter().try_for_each(|[old, new]| {
            let failure = |error| FileError::new(old.display(), format!("cannot rename: {error}"));
            std::fs::rename(old, new).map(|()| moved += 1).map_err(failure)
        })
    });
    if result.is_err() {
        for [old, new] in &moves[..moved] {
            std::fs::rename(new, old).ok();
        }
        for rewrite in &mut rewrites[..written] {
            rewrite.apply().ok();
        }
    }
    result
}

/// In lower case, a run of letters and digits that every spelling of a file's name has, for ruling out quickly.
fn keyword(path: &AssetPath) -> String {
    let words = path.stem().split(|letter: char| !letter.is_ascii_alphanumeric());
    words.max_by_key(|word| word.len()).unwrap_or_default().to_ascii_lowercase()
}

fn mentions(bytes: &[u8], word: &str) -> bool {
    word.is_empty() || bytes.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

/// The open level's place among the files.
pub(crate) struct Project<'a> {
    pub file: &'a LevelFile,
    pub roots: &'a [String],
    pub environment: &'a Environment,
    pub scope: Scope,
}

/// Finds the uses of a name, and gives what holds them with the new one.
pub(crate) struct Uses<'a> {
    project: Project<'a>,
    change: &'a NameChange,
    /// What is renamed: the file, or the setup that names the clip. Other levels may know it by another path.
    location: Option<PathBuf>,
}

impl<'a> Uses<'a> {
    pub fn new(project: Project<'a>, change: &'a NameChange) -> Self {
        let location = match change {
            NameChange::File { from, .. } => project.scope.assets.location(from),
            NameChange::Clip { model, .. } => project.scope.assets.location(&setup::path_of(model)),
        };
        Self { project, change, location }
    }

    pub fn in_open_level(&self, level: &Level) -> Level {
        self.in_level(&self.project.scope, level)
    }

    fn in_draft(&self, script: &AssetPath, draft: &Draft) -> (AssetPath, Draft) {
        let relinked =
            |text: &String| String::from_utf8(self.in_file(&self.project.scope, script, text.as_bytes()).ok()??).ok();
        let [base, text] = [&draft.base, &draft.text].map(|text| relinked(text).unwrap_or_else(|| text.clone()));
        match self.change {
            NameChange::File { from, to } if from.matches(script) => (to.clone(), Draft { base, text }),
            _ => (script.clone(), Draft { base, text }),
        }
    }

    fn retarget(&self, scope: &Scope, link: Link) -> Option<AssetPath> {
        let (NameChange::File { from, to }, spelt) = (self.change, &link.asset.path) else { return None };
        if !mentions(from.file_name().as_bytes(), &keyword(spelt)) {
            return None;
        }
        let file = scope.file_of(&link).filter(|file| scope.assets.location(file) == self.location)?;
        // A path from its holder's folder stays one, unless a root has another file there.
        let beside = spelt.sibling(to.file_name());
        let is_beside = link.holder.is_some_and(|holder| holder.sibling(spelt.as_str()).matches(&file));
        Some(if is_beside && scope.assets.find(&beside).is_none() { beside } else { file.sibling(to.file_name()) })
    }

    fn in_level(&self, scope: &Scope, level: &Level) -> Level {
        let NameChange::Clip { model, from, to } = self.change else {
            return scope.relinked_level(level, &mut |link| self.retarget(scope, link));
        };
        let is_model = |path: &AssetPath| {
            (path.matches(model) || self.location.is_some())
                && scope.assets.location(&setup::path_of(path)) == self.location
        };
        with_clip_renamed(level, scope, &is_model, [from, to])
    }

    fn in_file(&self, scope: &Scope, path: &AssetPath, bytes: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
        if Holder::of(path) == Some(Holder::Prefab) {
            return Ok(self.in_stored_level(scope, &transom_level::read(bytes)?));
        }
        scope.relinked_file(path, bytes, &mut |link| self.retarget(scope, link))
    }

    fn in_stored_level(&self, scope: &Scope, before: &Level) -> Option<Vec<u8>> {
        let after = self.in_level(scope, before);
        (after != *before).then(|| transom_level::write(&after))
    }

    /// The file, and a model's setup. It never replaces another.
    fn moves(&self) -> Result<Vec<[PathBuf; 2]>, FileError> {
        let NameChange::File { from, to } = self.change else { return Ok(Vec::new()) };
        let file = self.location.clone().ok_or_else(|| FileError::new(from, "it is no longer there"))?;
        let setup = self.project.scope.assets.location(&setup::path_of(from)).map(|old| (old, setup::path_of(to)));
        let planned = |(old, to): (PathBuf, AssetPath)| {
            let new = old.with_file_name(to.file_name());
            if new.exists() && std::fs::canonicalize(&old).ok() != std::fs::canonicalize(&new).ok() {
                return Err(FileError::new(new.display(), "a file of that name exists already"));
            }
            Ok([old, new])
        };
        std::iter::once((file, to.clone())).chain(setup).map(planned).collect()
    }

    /// Nothing is written yet.
    fn rewrites(&self) -> Result<Vec<FileSwap>, EditError> {
        let (open, roots) = (&self.project, self.project.scope.assets.folders());
        let mut files = BTreeMap::new();
        for root in roots.iter().rev() {
            files.extend(Folder(root.clone()).list().into_iter().map(|path| (root.join(path.as_str()), path)));
        }
        let levels = files.keys().filter(|file| with_level_ending(file) == **file).map(PathBuf::as_path);
        let levels = std::collections::BTreeSet::from_iter(levels.chain(open.file.path().filter(|own| own.is_file())));

        let mut scopes =
            HashMap::from([((open.file.project.clone(), open.roots.to_vec()), self.project.scope.clone())]);
        let (mut rewrites, mut projects) = (Vec::new(), HashMap::new());
        for file in levels {
            rewrites.extend(self.rewrite(file, |bytes| {
                let (level, project) = (transom_level::read(bytes)?, folder_of(file));
                let own_roots = level.settings.asset_roots.iter().map(|root| absolute_root(&project, root));
                let scope = (scopes.entry((project.clone(), own_roots.collect())))
                    .or_insert_with_key(|(project, roots)| Scope::of_roots(project, roots, open.environment));
                projects.entry(project).or_insert_with(|| scope.clone());
                Ok(self.in_stored_level(scope, &level))
            })?);
        }
        for (file, path) in &files {
            // In another project under one of our roots, a name means what it does to that project's levels.
            let mut folders = file.ancestors().take_while(|folder| !roots.iter().any(|root| root == folder));
            let other = folders.find_map(|folder| Some((projects.get(folder)?, file.strip_prefix(folder).ok()?)));
            let (scope, path) =
                other.map_or((&self.project.scope, path.clone()), |(scope, path)| (scope, root_text(path).into()));
            let may_use_it = match self.change {
                NameChange::File { .. } => Holder::of(&path).is_some(),
                NameChange::Clip { .. } => Holder::of(&path) == Some(Holder::Prefab),
            };
            if may_use_it {
                rewrites.extend(self.rewrite(file, |bytes| self.in_file(scope, &path, bytes))?);
            }
        }
        Ok(rewrites)
    }

    /// A file that cannot be understood is in the way only if it may hold the name.
    fn rewrite(
        &self,
        file: &Path,
        change: impl FnOnce(&[u8]) -> Result<Option<Vec<u8>>, ReadError>,
    ) -> Result<Option<FileSwap>, EditError> {
        let Ok(bytes) = read_file(file) else { return Ok(None) };
        let (NameChange::File { from: named, .. } | NameChange::Clip { model: named, .. }) = self.change;
        match change(&bytes) {
            Ok(contents) => Ok(contents
                .map(|contents| FileSwap { expected: Some(xxh3_64(&bytes)), ..FileSwap::new(file.into(), contents) })),
            Err(error) if mentions(&bytes, named.file_name()) => {
                Err(EditError::UnreadableUser(error.in_file(file.display())))
            }
            Err(_) => Ok(None),
        }
    }

    /// A model or a game's material that names the file itself. Those come from other programs, and are not rewritten.
    pub fn foreign_user(&self, file: &AssetPath) -> Option<AssetPath> {
        if matches!(AssetKind::of(file), Some(AssetKind::Prefab | AssetKind::Sound | AssetKind::Effect(_))) {
            return None;
        }
        let (assets, word, listing) =
            (self.project.scope.assets.fresh(), keyword(file), self.project.scope.assets.list());
        for path in listing.iter().filter(|path| *path != file) {
            let kind = match AssetKind::of(path) {
                Some(AssetKind::Model) => AssetKind::ModelFile,
                Some(AssetKind::Material) if path.extension() == "mtl" => AssetKind::Material,
                _ => continue,
            };
            // An OBJ names its textures in a second file.
            if path.extension() != "obj" && !assets.read(path).is_ok_and(|bytes| mentions(&bytes, &word)) {
                continue;
            }
            let uses_it = |asset: &AssetRef| assets.report(asset).files().any(|used| used == file);
            let is_go_between = |used: &AssetPath| {
                used != file
                    && used.extension() == material::EXTENSION
                    && uses_it(&AssetRef::new(AssetKind::Material, used))
            };
            let asset = AssetRef::new(kind, path);
            if uses_it(&asset) && !assets.report(&asset).files().any(is_go_between) {
                return Some(path.clone());
            }
        }
        None
    }
}
