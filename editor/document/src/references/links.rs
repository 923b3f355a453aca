//! Every place in which a level or an asset file names an asset, for whatever must make them name another.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use transom_assets::Assets;
use transom_codecs::aurora;
use transom_core::class_list::ClassList;
use transom_core::model::setup::{LodSource, Physics, Setup};
use transom_core::{AssetKind, AssetPath, AssetRef, ClassSchema, Properties, ReadError, Schemas, class_file, material};
use transom_interop::Environment;
use transom_level::{Kind, Level, Object, Settings};

use crate::model::level_game::LevelGame;

pub(crate) struct Link<'a> {
    /// As it is spelt.
    pub asset: &'a AssetRef,
    /// The file that has it, if it may count from that file's folder.
    pub holder: Option<&'a AssetPath>,
}

/// Gives the path that a link is to have instead, if any.
pub(crate) type Retarget<'a> = &'a mut dyn FnMut(Link) -> Option<AssetPath>;

/// What gives the names in a level their meaning.
#[derive(Clone)]
pub(crate) struct Scope {
    pub assets: Assets,
    pub schemas: Arc<Schemas>,
    pub game: LevelGame,
}

/// A file of the kinds that Transom writes, and that name other files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holder {
    Prefab,
    Material,
    Setup,
    Script,
    Classes,
}

impl Holder {
    pub fn of(path: &AssetPath) -> Option<Self> {
        match path.extension().as_str() {
            transom_core::PREFAB_EXTENSION => Some(Self::Prefab),
            material::EXTENSION => Some(Self::Material),
            "setup" => Some(Self::Setup),
            "aur" => Some(Self::Script),
            _ => path.matches(&class_file::NAME.into()).then_some(Self::Classes),
        }
    }
}

impl Scope {
    pub fn of_roots(project: &Path, roots: &[String], environment: &Environment) -> Self {
        Self::new(project, &Settings { asset_roots: roots.into(), ..Settings::default() }, environment)
    }

    pub fn new(project: &Path, settings: &Settings, environment: &Environment) -> Self {
        let (assets, game) =
            (environment.assets_for(project, settings), LevelGame::new(project, settings, environment));
        Self { schemas: environment.schemas.with(assets.classes().iter()), assets, game }
    }

    /// The file that a link leads to.
    pub fn file_of(&self, &Link { asset, holder }: &Link) -> Option<AssetPath> {
        let beside = || self.assets.find(&holder?.sibling(asset.path.as_str()));
        // These two may go by a name, which only loading them resolves.
        self.assets.find(&asset.path).or_else(beside).or_else(|| match asset.kind {
            AssetKind::Material => {
                let report = self.assets.report(asset);
                let is_material = |file: &&AssetPath| [material::EXTENSION, "mtl"].contains(&file.extension().as_str());
                report.files().find(is_material).or(report.files().next()).cloned()
            }
            AssetKind::Sprite => {
                let report =
                    self.assets.report(&AssetRef::new(AssetKind::Effect(transom_core::Dialect::Xash), holder?));
                let name = asset.path.file_name().to_lowercase();
                report.files().find(|file| file.file_name().to_lowercase() == name).cloned()
            }
            _ => None,
        })
    }

    /// Objects that stay as they were keep their allocation.
    pub fn relinked_level(&self, level: &Level, retarget: Retarget) -> Level {
        let (mut relinked, mut answers) = (level.clone(), HashMap::new());
        for (id, object) in &level.objects {
            let mut target = |asset: &AssetRef| {
                answers.entry(asset.clone()).or_insert_with(|| retarget(Link { asset, holder: None })).clone()
            };
            let assets = self.assets_named_by(object).into_iter();
            let changes = Vec::from_iter(assets.filter_map(|asset| target(&asset).map(|new| (asset.path, new))));
            if changes.iter().any(|(old, new)| old != new) {
                relinked.objects.insert_mut(*id, self.relinked_object(object, &changes).into());
            }
        }
        let properties = relinked_properties(&self.schemas.settings, &level.settings.properties, None, retarget);
        if properties != level.settings.properties {
            Arc::make_mut(&mut relinked.settings).properties = properties;
        }
        relinked
    }

    /// With those that it keeps but does not load: the materials under tool faces, and overrides.
    fn assets_named_by(&self, object: &Object) -> BTreeSet<AssetRef> {
        let faces = object.brush().into_iter().flat_map(|brush| &brush.faces);
        let materials = faces.map(|face| AssetRef::new(AssetKind::Material, &face.material));
        let instance = object.instance().or_else(|| object.group()?.editing.as_deref());
        let values = instance.into_iter().flat_map(|instance| instance.overrides.values()).flat_map(Properties::values);
        let overrides = values.filter_map(|value| {
            let path = AssetPath::new(value.as_str()?);
            Some(AssetRef { kind: AssetKind::of(&path)?, path })
        });
        let all = object.references(&self.schemas).into_iter().chain(materials).chain(overrides);
        all.filter(|asset| !asset.path.is_empty()).collect()
    }

    fn relinked_object(&self, object: &Object, changes: &[(AssetPath, AssetPath)]) -> Object {
        let mut object = object.clone();
        if let Some(instance) = object.group_mut().and_then(|group| group.editing.as_deref_mut()) {
            let closed = self.relinked_object(&Object::new("", Kind::Prefab(instance.clone())), changes);
            *instance = closed.instance().unwrap_or(instance).clone();
            return object;
        }
        // By way of names that no file has, since one's new path may be another's old one.
        let between = |index: usize| AssetPath::from(format!(":{index}"));
        for (index, (old, _)) in changes.iter().enumerate() {
            object.relink(&self.schemas, old, &between(index));
        }
        for (index, (_, new)) in changes.iter().enumerate() {
            object.relink(&self.schemas, &between(index), new);
        }
        object
    }

    /// The new contents of a [`Holder`], if any link in it changes.
    pub fn relinked_file(
        &self,
        path: &AssetPath,
        bytes: &[u8],
        retarget: Retarget,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        Ok(match Holder::of(path) {
            None => None,
            Some(Holder::Prefab) => {
                let before = transom_level::read(bytes)?;
                let after = self.relinked_level(&before, retarget);
                (after != before).then(|| transom_level::write(&after))
            }
            Some(Holder::Material) => {
                let before = material::read(bytes)?;
                let after = relinked_properties(&material::SCHEMA, &before, Some(path), retarget);
                (after != before).then(|| material::write(&after))
            }
            Some(Holder::Setup) => {
                let before = Setup::read(bytes)?;
                let after = relinked_setup(before.clone(), retarget);
                (after != before).then(|| after.write())
            }
            Some(Holder::Script) => {
                let retarget = std::cell::RefCell::new(retarget);
                aurora::rename_sprite(bytes, |sprite| {
                    let asset = &AssetRef::new(AssetKind::Sprite, sprite);
                    retarget.borrow_mut()(Link { asset, holder: Some(path) }).filter(|new| new != sprite)
                })
            }
            Some(Holder::Classes) => {
                let before = ClassList::read(bytes)?;
                let mut after = before.clone();
                after.relink(|asset| retarget(Link { asset, holder: None }))?;
                (after != before).then(|| after.write()).transpose()?
            }
        })
    }
}

fn relinked_properties(
    class: &ClassSchema,
    stored: &Properties,
    holder: Option<&AssetPath>,
    retarget: Retarget,
) -> Properties {
    let mut relinked = stored.clone();
    for (property, asset) in class.references(stored) {
        if let Some(new) = retarget(Link { asset: &asset, holder }).filter(|new| *new != asset.path) {
            property.store(&mut relinked, new.as_str().into());
        }
    }
    relinked
}

fn relinked_setup(mut setup: Setup, retarget: Retarget) -> Setup {
    let lods = setup.lods.iter_mut().flatten();
    let lods = lods.filter_map(|lod| if let LodSource::Model(path) = &mut lod.source { Some(path) } else { None });
    let shape = if let Physics::Model(path) = &mut setup.physics { Some(path) } else { None };
    let models = lods.chain(shape).chain(&mut setup.clip_files).map(|path| (AssetKind::ModelFile, path));
    for (kind, path) in models.chain(setup.materials.values_mut().map(|path| (AssetKind::Material, path))) {
        if let Some(new) = retarget(Link { asset: &AssetRef::new(kind, path), holder: None }) {
            *path = new;
        }
    }
    setup
}
