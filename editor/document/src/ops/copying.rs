//! Copying assets into the project with all that they use. No file is replaced, and none stands in for another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::class_list::ClassList;
use transom_core::class_script::ClassScript;
use transom_core::model::setup;
use transom_core::{AssetKind, AssetPath, AssetRef, class_file};
use transom_interop::LoneAsset;
use transom_level::Level;
use xxhash_rust::xxh3::xxh3_64;

use super::assets;
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::level_file::numbered;
use crate::references::links::{Holder, Link, Scope};

/// Far beyond how deep prefabs may nest.
const MAX_DEPTH: usize = 32;

type Files = BTreeMap<AssetPath, Arc<[u8]>>;

/// Works out what to write, and writes nothing.
struct Copier<'a> {
    source: &'a Scope,
    project: Scope,
    /// Where a file goes if that place is free.
    destination: &'a dyn Fn(&AssetPath) -> AssetPath,
    placed: HashMap<AssetPath, AssetPath>,
    plan: Plan,
    depth: usize,
    error: Option<EditError>,
}

#[derive(Default)]
struct Plan {
    new_files: Files,
    /// Each model or game's material, and the files that it must turn out to use.
    bundles: Vec<(AssetRef, Files)>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a Scope, document: &Document, destination: &'a dyn Fn(&AssetPath) -> AssetPath) -> Self {
        let (placed, plan) = Default::default();
        Self { source, project: document.indexes().scope(), destination, placed, plan, depth: 0, error: None }
    }

    fn finish(self) -> Result<Plan, EditError> {
        self.error.map_or(Ok(self.plan), Err)
    }

    /// None if the place is free, and else whether it holds these very bytes.
    fn holds(&self, path: &AssetPath, contents: &[u8]) -> Option<bool> {
        let planned = self.plan.new_files.get(path).map(|planned| **planned == *contents);
        let assets = &self.project.assets;
        planned.or_else(|| assets.find(path).map(|_| assets.read(path).is_ok_and(|held| *held == *contents)))
    }

    /// Both have the very same file: built in, or under a root of both.
    fn is_shared(&self, file: &AssetPath) -> bool {
        let assets = &self.source.assets;
        assets.location(file) == self.project.assets.location(file)
            && assets.read(file).is_ok_and(|bytes| self.holds(file, &bytes) == Some(true))
    }

    /// Code is not relinked, so its files keep their paths.
    fn bring_script(&mut self, script: &ClassScript) -> Result<(), EditError> {
        for file in script.sources.keys() {
            let bytes = self.source.assets.read(file)?;
            if self.holds(file, &bytes) == Some(false) {
                return Err(EditError::WouldMixFiles { user: script.path.clone(), file: file.clone() });
            }
            self.add(file, &bytes);
        }
        for asset in &script.default_assets() {
            self.follow(Link { asset, holder: None });
        }
        Ok(())
    }

    /// Brings what a link leads to, and gives the path that the link needs in the project.
    fn follow(&mut self, link: Link) -> Option<AssetPath> {
        // Text on the clipboard can name any file.
        let is_asset = |file: &AssetPath| AssetKind::of(file).is_some() || file.extension() == "mtl";
        let file = self.source.file_of(&link).filter(is_asset)?;
        let placed = self.bring(&file).map_err(|error| self.error = Some(error)).ok()?;
        let spelt = &link.asset.path;
        let is_beside = |holder| (self.destination)(holder).sibling(spelt.as_str()).matches(&placed);
        let is_right = match self.project.file_of(&Link { holder: None, ..link }) {
            _ if spelt.matches(&placed) => true,
            Some(found) => found.matches(&placed),
            None => link.holder.is_some_and(is_beside) && !self.plan.new_files.contains_key(spelt),
        };
        (!is_right).then_some(placed)
    }

    fn bring(&mut self, file: &AssetPath) -> Result<AssetPath, EditError> {
        if let Some(placed) = self.placed.get(file) {
            return Ok(placed.clone());
        }
        if self.depth == MAX_DEPTH {
            return Err(EditError::AssetTooDeep { file: file.clone(), limit: MAX_DEPTH });
        }
        // For a file that leads back to itself.
        self.placed.insert(file.clone(), (self.destination)(file));
        self.depth += 1;
        let placed = match AssetKind::of(file) {
            Some(AssetKind::Model) => self.bring_bundle(AssetKind::ModelFile, file),
            _ if file.extension() == "mtl" => self.bring_bundle(AssetKind::Material, file),
            _ => self.bring_alone(file),
        };
        self.depth -= 1;
        placed.inspect(|placed| drop(self.placed.insert(file.clone(), placed.clone())))
    }

    /// One that cannot be understood is copied as it is, and is a problem here as it was there.
    fn relinked(&mut self, file: &AssetPath) -> Result<Arc<[u8]>, EditError> {
        let (source, bytes) = (self.source, self.source.assets.read(file)?);
        let relinked = source.relinked_file(file, &bytes, &mut |link| self.follow(link));
        Ok(relinked.ok().flatten().map_or(bytes, Arc::from))
    }

    fn bring_alone(&mut self, file: &AssetPath) -> Result<AssetPath, EditError> {
        if self.is_shared(file) {
            return Ok(file.clone());
        }
        let (contents, wanted) = (self.relinked(file)?, (self.destination)(file));
        let path = numbered(&wanted).find(|path| self.holds(path, &contents) != Some(false)).unwrap_or_default();
        self.add(&path, &contents);
        Ok(path)
    }

    fn add(&mut self, path: &AssetPath, contents: &Arc<[u8]>) {
        if self.holds(path, contents).is_none() {
            self.plan.new_files.insert(path.clone(), contents.clone());
        }
    }

    /// For a file whose links cannot be rewritten. It moves together with what it uses, into a folder of its own if the
    /// project has another version of any of them.
    fn bring_bundle(&mut self, kind: AssetKind, main: &AssetPath) -> Result<AssetPath, EditError> {
        let (source, setup_file) = (self.source, setup::path_of(main));
        let setup = source.assets.find(&setup_file).map(|_| self.relinked(&setup_file)).transpose()?;
        if self.is_shared(main) && setup.as_ref().is_none_or(|setup| self.holds(&setup_file, setup) == Some(true)) {
            return Ok(main.clone());
        }
        let mut files = Files::new();
        for file in source.assets.report(&AssetRef::new(kind, main)).files().chain([main]) {
            if file == main || source.assets.location(file).is_some() || !self.is_shared(file) {
                files.insert(file.clone(), source.assets.read(file)?);
            }
        }
        let usual = BTreeMap::from_iter(files.keys().map(|file| (file, (self.destination)(file))));
        let common = common_folder(&usual[main], usual.values());
        let top = if kind == AssetKind::Material { "materials" } else { "models" };
        let mut number = 0;
        let (path, bundle) = loop {
            number += 1;
            let place = |file: &AssetPath| match usual.get(file)? {
                path if number == 1 => Some(path.clone()),
                path => Some(format!("{top}/{}_{number}/{}", main.stem(), &path.as_str()[common..]).into()),
            };
            let placed = |(file, bytes): (&AssetPath, &Arc<[u8]>)| {
                let mut retarget = |link: Link| place(&source.file_of(&link)?);
                let relinked = Holder::of(file).and_then(|_| source.relinked_file(file, bytes, &mut retarget).ok()?);
                Some((place(file)?, relinked.map_or_else(|| bytes.clone(), Arc::from)))
            };
            let (path, bundle) = (place(main).unwrap_or_default(), Files::from_iter(files.iter().filter_map(placed)));
            // A model that is here already must not gain a setup, which would change its copies.
            let fits = |setup: &Arc<[u8]>| {
                self.holds(&setup::path_of(&path), setup).unwrap_or(self.project.assets.find(&path).is_none())
            };
            if bundle.iter().all(|(path, bytes)| self.holds(path, bytes) != Some(false))
                && setup.as_ref().is_none_or(fits)
            {
                break (path, bundle);
            }
        };
        bundle.iter().for_each(|(path, bytes)| self.add(path, bytes));
        setup.iter().for_each(|setup| self.add(&setup::path_of(&path), setup));
        self.plan.bundles.push((AssetRef::new(kind, &path), bundle));
        Ok(path)
    }
}

/// How many bytes at the start of every path are the same whole folders.
fn common_folder<'a>(one: &AssetPath, all: impl Iterator<Item = &'a AssetPath> + Clone) -> usize {
    let mut folders = one.as_str().rmatch_indices('/').map(|(slash, _)| &one.as_str()[..=slash]);
    folders.find(|folder| all.clone().all(|path| path.as_str().starts_with(folder))).map_or(0, str::len)
}

impl Plan {
    fn carry_out(self, tx: &mut Transaction) -> Result<(), EditError> {
        for (path, contents) in self.new_files {
            tx.rewrite_asset(&path, contents)?;
        }
        self.bundles.iter().try_for_each(|(asset, bundle)| check_unmixed(tx.assets(), asset, bundle))
    }
}

/// A game's model finds its materials from the top of the project, wherever it lies itself.
fn check_unmixed(assets: &Assets, asset: &AssetRef, bundle: &Files) -> Result<(), EditError> {
    let report = assets.report(asset);
    let used = HashSet::<u64>::from_iter(report.files().filter_map(|file| Some(xxh3_64(&assets.read(file).ok()?))));
    match bundle.iter().find(|(_, contents)| !used.contains(&xxh3_64(contents))) {
        None => Ok(()),
        Some((file, _)) => Err(EditError::WouldMixFiles { user: asset.path.clone(), file: file.clone() }),
    }
}

fn plan_for(lone: &LoneAsset, document: &Document) -> Result<(AssetPath, Plan), EditError> {
    let source = Scope { assets: lone.assets.clone(), ..document.indexes().scope() };
    let destination = |file: &AssetPath| lone.destination(file);
    let mut copier = Copier::new(&source, document, &destination);
    Ok((copier.bring(&lone.asset.path)?, copier.finish()?))
}

/// The files that [`copy_in`] would add.
pub fn files_to_copy(document: &Document, lone: &LoneAsset) -> Result<Vec<AssetPath>, EditError> {
    Ok(plan_for(lone, document)?.1.new_files.into_keys().collect())
}

/// Copies a file from outside into the project, with all that it uses. Gives its new path.
pub fn copy_in(tx: &mut Transaction, lone: &LoneAsset) -> Result<AssetPath, EditError> {
    let (path, plan) = plan_for(lone, tx)?;
    tx.name_step(&format!("Copy in {}", path.file_name()));
    plan.carry_out(tx).map(|()| path)
}

/// Copies in the assets and the classes that objects from another project use. Gives the
/// objects as they must be here.
pub(crate) fn bring_assets(objects: &Level, source: &Scope, tx: &mut Transaction) -> Result<Level, EditError> {
    let mut copier = Copier::new(source, tx, &AssetPath::clone);
    let relinked = source.relinked_level(objects, &mut |link| copier.follow(link));
    let prefabs = copier.placed.keys().filter(|file| Holder::of(file) == Some(Holder::Prefab));
    let levels = Vec::from_iter(prefabs.map(|prefab| source.assets.prefab(prefab)).chain([objects.clone()]));
    let entities = levels.iter().flat_map(|level| level.objects.values()).filter_map(|object| object.entity());
    let mut unknown = HashSet::<&str>::from_iter(entities.map(|entity| entity.class.as_str()));
    unknown.retain(|class| tx.schemas().class(class).is_none() && source.schemas.class(class).is_some());
    for script in source.assets.class_scripts().iter().filter(|script| unknown.remove(script.schema.name.as_str())) {
        copier.bring_script(script)?;
    }
    let mut classes = None;
    if !unknown.is_empty() {
        let bytes = source.assets.read(&class_file::NAME.into())?;
        let in_file = |error: transom_core::ReadError| error.in_file(class_file::NAME);
        let list = classes.insert(ClassList::read(&bytes).map_err(in_file)?);
        list.retain(|class| unknown.contains(class));
        list.relink(|asset| copier.follow(Link { asset, holder: None })).map_err(in_file)?;
    }
    copier.finish()?.carry_out(tx)?;
    classes.map_or(Ok(()), |classes| assets::add_class_list(tx, classes))?;
    Ok(relinked)
}
