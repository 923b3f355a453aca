//! The level's problems, kept up to date object by object.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use transom_formats::component::CLASSIC;
use transom_formats::level::{Entity, Kind, Names, Object, Species, Tree, species};
use transom_formats::model::Part;
use transom_formats::shader::Family;
use transom_formats::spelling::{self, Misspelling};
use transom_formats::{
    AssetKind, AssetPath, AssetRef, Assets, ClassSchema, Component, Id, Material, Problem, Properties, PropertyKind,
    Schemas, Severity,
};
use transom_geometry::SolidError;

use crate::Document;
use crate::sliceables::Closedness;

#[derive(Default)]
pub(crate) struct Checks {
    by_object: BTreeMap<Id, Vec<Problem>>,
    users: BTreeMap<AssetRef, BTreeSet<Id>>,
    pub classes: BTreeMap<String, BTreeSet<Id>>,
    name_counts: HashMap<String, usize>,
    closedness: Closedness,
    /// Of entities.
    pub names: Names,
    /// The objects that have wires or name others.
    pub linked: BTreeSet<Id>,
    /// The names that each entity's keys target, as a map means them.
    pub key_targets: BTreeMap<Id, Vec<String>>,
    /// The entities that need room, and have none.
    pub in_walls: BTreeSet<Id>,
    /// Found again after any change to an entity.
    pub of_logic: OnceLock<Vec<Problem>>,
    pub layers: BTreeSet<Id>,
    /// Terrains and species.
    pub landscape: BTreeSet<Id>,
    pub edited_prefabs: BTreeSet<Id>,
    /// What was repaired or skipped when the level was made from a map.
    pub import_notes: Vec<Problem>,
}

fn warning(kind: &'static str, message: String) -> Problem {
    Problem::new(Severity::Warning, kind, message)
}

impl Checks {
    pub fn has_name(&self, name: &str) -> bool {
        self.name_counts.get(name).is_some_and(|count| *count > 0)
    }

    pub fn users_of(&self, asset: &AssetRef) -> impl Iterator<Item = Id> {
        self.users.get(asset).into_iter().flatten().copied()
    }

    pub fn update(
        &mut self,
        id: Id,
        before: Option<&Object>,
        now: Option<&Object>,
        fault: Option<SolidError>,
        schemas: &Schemas,
        assets: &Assets,
    ) {
        for (object, is_added) in
            [(before, false), (now, true)].into_iter().filter_map(|(it, is_added)| Some((it?, is_added)))
        {
            for asset in object.references(schemas) {
                set_user(&mut self.users, asset, id, is_added);
            }
            if let Some(entity) = object.entity() {
                set_user(&mut self.classes, entity.class.clone(), id, is_added);
                self.names.set(&object.name, id, is_added);
            }
            if !object.name.is_empty() {
                let count = self.name_counts.entry(object.name.clone()).or_default();
                *count = count.saturating_add_signed(if is_added { 1 } else { -1 });
            }
        }
        let group = now.and_then(Object::group);
        for (set, belongs) in [
            (&mut self.landscape, now.is_some_and(|it| matches!(it.kind, Kind::Terrain(_) | Kind::Foliage(_)))),
            (&mut self.linked, now.is_some_and(Object::has_links)),
            (&mut self.layers, group.is_some_and(|it| it.layer)),
            (&mut self.edited_prefabs, group.is_some_and(|it| it.editing.is_some())),
        ] {
            if belongs {
                set.insert(id)
            } else {
                set.remove(&id)
            };
        }
        match now.map(|it| crate::import::targets_in_keys(it, schemas)).filter(|names| !names.is_empty()) {
            Some(names) => self.key_targets.insert(id, names),
            None => self.key_targets.remove(&id),
        };
        let problems = |object: &Object| {
            let open = self.closedness.problem(object, schemas, assets);
            let misspelt = spelling_problems(object.label(schemas), object.misspellings(schemas));
            Vec::from_iter(object_problems(object, fault, schemas, assets).into_iter().chain(open).chain(misspelt))
        };
        match now.map(problems).filter(|problems| !problems.is_empty()) {
            Some(problems) => self.by_object.insert(id, problems),
            None => self.by_object.remove(&id),
        };
    }
}

fn set_user<K: Ord>(users: &mut BTreeMap<K, BTreeSet<Id>>, key: K, id: Id, is_user: bool) {
    if is_user {
        users.entry(key).or_default().insert(id);
    } else if users.get_mut(&key).is_some_and(|users| users.remove(&id) && users.is_empty()) {
        users.remove(&key);
    }
}

fn object_problems(object: &Object, fault: Option<SolidError>, schemas: &Schemas, assets: &Assets) -> Vec<Problem> {
    let label = object.label(schemas);
    match &object.kind {
        Kind::Brush(_) => {
            Vec::from_iter(fault.map(|cause| warning("invalid-brush", format!("{label} is left out: {cause}"))))
        }
        Kind::Model(placement) => Vec::from_iter(missing_clip(label, &placement.model, &placement.clip, assets)),
        Kind::Entity(Entity { class, properties, .. }) => {
            let Some(class) = schemas.class(class) else { return Vec::new() };
            let clips = class.properties.iter().filter(|it| it.kind == PropertyKind::Clip).filter_map(|property| {
                missing_clip(label, &class.model(properties)?, property.as_text(properties)?, assets)
            });
            let extensions = extension_problems(label, class, properties, assets);
            property_problems(label, class, properties).chain(extensions).chain(clips).collect()
        }
        Kind::Foliage(foliage) => {
            let misfit = shader_misfit(&foliage.species(), label, assets).map(|it| warning("wrong-shader", it));
            property_problems(label, &species::SCHEMA, &foliage.properties).chain(misfit).collect()
        }
        Kind::Mesh(_) | Kind::Group(_) | Kind::Prefab(_) | Kind::Terrain(_) => Vec::new(),
    }
}

fn missing_clip(label: &str, file: &AssetPath, clip: &str, assets: &Assets) -> Option<Problem> {
    let lacks = !clip.is_empty()
        && assets.model(file).find_clip(clip).is_none()
        && assets.report(&AssetRef::new(AssetKind::Model, file)).failure.is_none();
    lacks.then(|| warning("missing-clip", format!("{label}: {file} has no clip \"{clip}\"")))
}

/// What the games that an emitter is meant for would not understand.
fn extension_problems(label: &str, class: &ClassSchema, stored: &Properties, assets: &Assets) -> Vec<Problem> {
    if !(class.has(Component::Emitter) && class.get(CLASSIC, stored)) {
        return Vec::new();
    }
    let scripts = class.references(stored);
    let of_script = |(_, AssetRef { kind, path })| {
        let used = if let AssetKind::Effect(dialect) = kind {
            assets.effect(&path, dialect).script.extensions.clone()
        } else {
            Vec::new()
        };
        used.into_iter().map(move |it| {
            let problem = Problem::in_file(Severity::Warning, "script-extension", it, &path);
            Problem { message: format!("{label}: {}", problem.message), ..problem }
        })
    };
    scripts.flat_map(of_script).collect()
}

/// A material's own foliage shader goes before the species'.
fn shader_misfit(species: &Species, label: &str, assets: &Assets) -> Option<String> {
    let models = Vec::from_iter(species.models.iter().flatten().map(|path| assets.model(path)));
    let materials = models.iter().flat_map(|model| model.parts.iter().map(|part| model.material(part, 0)));
    let mut shaders = materials.filter_map(|it| {
        it.shader.clone().filter(|own| own.family == Family::Foliage).or_else(|| assets.shader(&species.shader))
    });
    shaders.find_map(|shader| {
        let fault = if species.is_grass {
            "is grass, but its shader does not shrink it"
        } else {
            "is a tree, but its shader shrinks it as grass"
        };
        let misfit = || (shader.fades != species.is_grass).then(|| format!("{label} {fault}: {}", shader.path));
        shader.misuse(Family::Foliage, label).or_else(misfit)
    })
}

/// What is amiss with how the level uses an asset that loads well.
fn advice(asset: &AssetRef, assets: &Assets) -> Vec<Problem> {
    let path = &asset.path;
    let misuse = |material: &Material, family, user: &str| {
        material.shader.as_ref()?.misuse(family, user).map(|it| ("wrong-shader", it))
    };
    let found = match asset.kind {
        AssetKind::Material => {
            Vec::from_iter(misuse(&assets.material(path), Family::Static, &format!("{path}, on a brush or a decal,")))
        }
        AssetKind::Model => {
            let model = assets.model(path);
            let family = |part: &Part| if part.mesh.is_skinned() { Family::Skinned } else { Family::Static };
            let shaders = model.parts.iter().flat_map(|part| {
                model.skins.iter().filter_map(|skin| misuse(&skin[part.material], family(part), path.as_str()))
            });
            let scale = model.suggested_scale().map(|(scale, unit)| {
                ("model-scale", format!("{path} seems to be in {unit}; if so, it needs a scale of {scale}"))
            });
            let segments = model.wants_segments().then(|| {
                ("model-segments", format!("{path} is large and detailed, and would draw faster if it were segmented"))
            });
            shaders.chain(scale).chain(segments).collect()
        }
        _ => Vec::new(),
    };
    found.into_iter().map(|(kind, message)| warning(kind, message).about(path)).collect()
}

fn property_problems(label: &str, class: &ClassSchema, stored: &Properties) -> impl Iterator<Item = Problem> {
    class.properties.iter().filter_map(move |property| {
        let value = stored.get(&property.name).filter(|value| !property.accepts(value))?;
        let (name, wanted) = (&property.name, property.expectation());
        let used = property.clamped(value).map_or("its default".into(), |nearest| nearest.to_string());
        Some(warning("bad-property", format!("{label}: \"{name}\" is {value} but must be {wanted}, so {used} is used")))
    })
}

fn spelling_problems(label: &str, found: impl IntoIterator<Item = Misspelling>) -> impl Iterator<Item = Problem> {
    found.into_iter().map(move |misspelling| warning(spelling::KIND, format!("{label}: {misspelling}")))
}

/// Instances that are not whole, and objects whose parents do not exist.
fn tree_problems<'a>(tree: &'a Tree, schemas: &'a Schemas) -> impl Iterator<Item = Problem> {
    let label = move |id: Id| tree.get(id).map_or("", |object| object.label(schemas));
    let omissions = tree.omissions().iter().map(move |(id, omission)| {
        let message = format!("Objects of the prefab instance {} are left out: {omission}", label(*id));
        Problem::new(Severity::Error, "incomplete-prefab", message).on(*id)
    });
    let orphans = tree.missing_parents().iter().filter_map(move |parent| {
        let first = tree.children(*parent).next()?;
        Some(warning("missing-parent", format!("{}: its parent {parent} does not exist", label(first))).on(first))
    });
    omissions.chain(orphans)
}

impl Document {
    /// Errors first. The cost follows the number of problems and of distinct assets, and after a change to an entity,
    /// of wires.
    pub fn problems(&self) -> Vec<Problem> {
        let (checks, schemas, settings) = (&self.checks, self.schemas(), &self.level.settings);
        let mut of_assets = BTreeMap::new();
        for (asset, users) in &checks.users {
            // A species has checks of its own.
            let is_placed = users.iter().any(|id| self.object(*id).is_some_and(|it| it.foliage().is_none()));
            let advice = if is_placed { advice(asset, &self.assets) } else { Vec::new() };
            for problem in self.assets.report(asset).problems.iter().cloned().chain(advice) {
                of_assets.entry(problem).or_insert(users.first().copied());
            }
        }
        for (_, asset) in schemas.settings.references(&settings.properties) {
            for problem in &self.assets.report(&asset).problems {
                of_assets.entry(problem.clone()).or_insert(None);
            }
        }
        let absent = schemas.classes.iter().filter(|class| !checks.classes.contains_key(&class.name));
        let unknown =
            checks.classes.iter().filter(|(class, _)| schemas.class(class).is_none()).map(|(class, users)| {
                let count = if users.len() > 1 { format!(" ({} entities)", users.len()) } else { String::new() };
                let problem = warning(
                    "unknown-class",
                    format!("The class \"{class}\"{count} is unknown: it is kept, and does nothing"),
                );
                Problem { object: users.first().copied(), ..problem }
            });
        let lost_roots = settings.asset_roots.iter().filter(|root| !Path::new(root).exists());
        let mut problems: Vec<Problem> = (checks.import_notes.iter().cloned())
            .chain(of_assets.into_iter().map(|(problem, object)| Problem { object, ..problem }))
            .chain(
                checks
                    .by_object
                    .iter()
                    .flat_map(|(id, problems)| problems.iter().map(|problem| problem.clone().on(*id))),
            )
            .chain(
                absent
                    .filter_map(|class| class.warning_if_absent.clone())
                    .map(|(kind, message)| warning(kind, message)),
            )
            .chain(self.assets.report(&AssetRef::classes()).problems.iter().cloned())
            .chain(self.assets.classes().iter().filter(|it| self.environment.schemas.class(&it.name).is_some()).map(
                |it| {
                    warning(
                        "broken-classes",
                        format!("classes.json: \"{0}\" replaces the built-in class of that name, which is now \"transom:{0}\"", it.name),
                    )
                },
            ))
            .chain(unknown)
            .chain(tree_problems(&self.tree, schemas))
            .chain(spelling_problems(&schemas.settings.label, self.level.misspellings(schemas)))
            .chain(self.logic_problems())
            .chain(lost_roots.map(|root| warning("missing-root", format!("The asset root {root} does not exist."))))
            .chain(property_problems(&schemas.settings.label, &schemas.settings, &settings.properties))
            .collect();
        problems.sort_by_key(|problem| problem.severity);
        problems
    }

    /// The assets that objects name, each with those objects.
    pub fn used_assets(&self) -> &BTreeMap<AssetRef, BTreeSet<Id>> {
        &self.checks.users
    }
}
