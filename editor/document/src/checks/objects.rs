//! What is wrong with one object or one asset.

use std::sync::Arc;

use transom_assets::Assets;
use transom_core::component::CLASSIC;
use transom_core::model::Part;
use transom_core::shader::Family;
use transom_core::spelling::Misspelling;
use transom_core::{
    AssetKind, AssetPath, AssetRef, ClassSchema, Component, Material, Model, Problem, ProblemKind, Properties,
    PropertyKind, Schemas, Severity,
};
use transom_geometry::{Shell, ShellError, SolidError};
use transom_level::{Entity, Kind, Object, Species, species};

pub(crate) fn warning(kind: ProblemKind, message: String) -> Problem {
    Problem::new(Severity::Warning, kind, message)
}

pub(crate) fn object_problems(
    object: &Object,
    fault: Option<SolidError>,
    schemas: &Schemas,
    assets: &Assets,
) -> Vec<Problem> {
    let label = object.label(schemas);
    match &object.kind {
        Kind::Brush(_) => Vec::from_iter(
            fault.map(|cause| warning(ProblemKind::InvalidBrush, format!("{label} is left out: {cause}"))),
        ),
        Kind::Model(placement) => Vec::from_iter(missing_clip(label, &placement.model, &placement.clip, assets)),
        Kind::Entity(Entity { class, properties, .. }) => {
            let Some(class) = schemas.class(class) else { return Vec::new() };
            let clips =
                class.properties.iter().filter(|property| property.kind == PropertyKind::Clip).filter_map(|property| {
                    missing_clip(label, &class.model(properties)?, property.as_text(properties)?, assets)
                });
            let extensions = extension_problems(label, class, properties, assets);
            property_problems(label, class, properties).chain(extensions).chain(clips).collect()
        }
        Kind::Foliage(foliage) => {
            let misfit = shader_misfit(&foliage.species(), label, assets)
                .map(|message| warning(ProblemKind::WrongShader, message));
            property_problems(label, &species::SCHEMA, &foliage.properties).chain(misfit).collect()
        }
        Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_) => object
            .parameters()
            .into_iter()
            .flat_map(|(schema, stored)| property_problems(label, schema, stored))
            .collect(),
        Kind::Mesh(_) | Kind::Group(_) | Kind::Prefab(_) | Kind::Terrain(_) => Vec::new(),
    }
}

fn missing_clip(label: &str, file: &AssetPath, clip: &str, assets: &Assets) -> Option<Problem> {
    let lacks = !clip.is_empty()
        && assets.model(file).find_clip(clip).is_none()
        && assets.report(&AssetRef::new(AssetKind::Model, file)).failure.is_none();
    lacks.then(|| warning(ProblemKind::MissingClip, format!("{label}: {file} has no clip \"{clip}\"")))
}

/// What the games that an emitter is meant for would not understand.
fn extension_problems(label: &str, class: &ClassSchema, stored: &Properties, assets: &Assets) -> Vec<Problem> {
    if !(class.has(Component::Emitter) && class.get(CLASSIC, stored)) {
        return Vec::new();
    }
    let of_script = |(_, AssetRef { kind, path })| {
        let used = if let AssetKind::Effect(dialect) = kind {
            assets.effect(&path, dialect).script.extensions.clone()
        } else {
            Vec::new()
        };
        used.into_iter().map(move |extension| {
            let problem = Problem::in_file(Severity::Warning, ProblemKind::ScriptExtension, extension, &path);
            Problem { message: format!("{label}: {}", problem.message), ..problem }
        })
    };
    class.references(stored).flat_map(of_script).collect()
}

/// A material's own foliage shader goes before the species'.
fn shader_misfit(species: &Species, label: &str, assets: &Assets) -> Option<String> {
    let models = Vec::from_iter(species.models.iter().flatten().map(|path| assets.model(path)));
    let materials = models.iter().flat_map(|model| model.parts.iter().map(|part| model.material(part, 0)));
    let mut shaders = materials.filter_map(|material| {
        material.shader.clone().filter(|own| own.family == Family::Foliage).or_else(|| assets.shader(&species.shader))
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
pub(crate) fn advice(asset: &AssetRef, assets: &Assets) -> Vec<Problem> {
    let path = &asset.path;
    let misuse = |material: &Material, family, user: &str| {
        material.shader.as_ref()?.misuse(family, user).map(|message| (ProblemKind::WrongShader, message))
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
                (ProblemKind::ModelScale, format!("{path} seems to be in {unit}; if so, it needs a scale of {scale}"))
            });
            let segments = model.wants_segments().then(|| {
                (
                    ProblemKind::ModelSegments,
                    format!("{path} is large and detailed, and would draw faster if it were segmented"),
                )
            });
            shaders.chain(scale).chain(segments).collect()
        }
        _ => Vec::new(),
    };
    found.into_iter().map(|(kind, message)| warning(kind, message).about(path)).collect()
}

pub(crate) fn property_problems(
    label: &str,
    class: &ClassSchema,
    stored: &Properties,
) -> impl Iterator<Item = Problem> {
    class.properties.iter().filter_map(move |property| {
        let value = stored.get(&property.name).filter(|value| !property.accepts(value))?;
        let (name, wanted) = (&property.name, property.expectation());
        let used = property.clamped(value).map_or("its default".into(), |nearest| nearest.to_string());
        Some(warning(
            ProblemKind::BadProperty,
            format!("{label}: \"{name}\" is {value} but must be {wanted}, so {used} is used"),
        ))
    })
}

pub(crate) fn spelling_problems(
    label: &str,
    found: impl IntoIterator<Item = Misspelling>,
) -> impl Iterator<Item = Problem> {
    found.into_iter().map(move |misspelling| warning(ProblemKind::MisspeltKey, format!("{label}: {misspelling}")))
}

/// Why models cannot be cut. Each is looked at once, since a drag checks its object at every step.
#[derive(Default)]
pub(crate) struct Closedness(Vec<(Arc<Model>, Option<ShellError>)>);

impl Closedness {
    pub fn problem(&mut self, object: &Object, schemas: &Schemas, assets: &Assets) -> Option<Problem> {
        let entity = object.entity()?;
        let path =
            schemas.class(&entity.class).filter(|class| class.has(Component::Sliceable))?.model(&entity.properties);
        let (cause, path) = (self.fault(path.as_ref()?, assets)?, path?);
        let message =
            format!("{} stays whole and in place, since {path} cannot be cut: {cause}", object.label(schemas));
        Some(Problem::new(Severity::Warning, ProblemKind::NotClosed, message))
    }

    fn fault(&mut self, path: &AssetPath, assets: &Assets) -> Option<ShellError> {
        let model = assets.model(path);
        if let Some((_, fault)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, &model)) {
            return *fault;
        }
        let (points, triangles) = model.triangles(&model.pose(None, 0.0));
        let corners = |triangle: [u32; 3]| (triangle.map(|corner| (points[corner as usize], Default::default())), 0);
        let fault = Shell::new(triangles.into_iter().map(corners)).err();
        self.0.retain(|(known, _)| Arc::strong_count(known) > 1);
        self.0.push((model, fault));
        fault
    }
}
