//! A species' model for each band, in materials that sway and are cut out.

use std::sync::Arc;

use transom_assets::Assets;
use transom_core::model::{FarLods, Mesh, Part};
use transom_core::shader::{Family, Shader};
use transom_core::{Material, Model, Opacity};
use transom_level::Species;

use crate::scene::pieces::{Piece, Source};

/// What it was made from, so that a change is noticed.
struct Sources {
    models: [Option<Arc<Model>>; 3],
    shader: Option<Arc<Shader>>,
    far: Option<Arc<FarLods>>,
}

impl Sources {
    fn new(species: &Species, far: Option<&Arc<FarLods>>, assets: &Assets) -> Self {
        let models = species.models.each_ref().map(|path| Some(assets.model(path.as_ref()?)));
        Self { models, shader: assets.shader(&species.shader), far: far.cloned() }
    }

    fn addresses(&self) -> impl Iterator<Item = Option<usize>> {
        fn address<T>(shared: &Option<Arc<T>>) -> Option<usize> {
            shared.as_ref().map(|value| Arc::as_ptr(value).addr())
        }
        self.models.iter().map(address).chain([address(&self.shader), address(&self.far)])
    }
}

pub struct SpeciesModels {
    pub species: Species,
    pub pieces: [Arc<Piece>; 3],
    pub height: f32,
    /// About its root.
    pub radius: f32,
    sources: Sources,
}

type Meshes = Vec<(Arc<Mesh>, Arc<Material>)>;

fn meshes(model: &Model, parts: &[Part]) -> Meshes {
    parts.iter().map(|part| (part.flattened(), model.material(part, 0).clone())).collect()
}

impl SpeciesModels {
    pub fn new(species: Species, far: Option<&Arc<FarLods>>, assets: &Assets) -> Self {
        let sources = Sources::new(&species, far, assets);
        let model = sources.models[0].clone().unwrap_or_else(Model::placeholder);
        let (near, bounds) = (meshes(&model, &model.parts), model.bounds(None));
        let chosen = |band: usize| sources.models[band].as_ref().map(|chosen| meshes(chosen, &chosen.parts));
        let is_own = model.lod_list().first().is_some_and(|lod| !lod.source.is_generated());
        let own = if is_own { model.lods.first().map(|parts| meshes(&model, parts)) } else { None };
        let simplified = || {
            let parts = near.iter().zip(&far.filter(|far| far.simplified.len() == near.len())?.simplified);
            parts.map(|((mesh, material), indices)| Some((mesh.subset(indices)?.into(), material.clone()))).collect()
        };
        let impostor = || {
            let material = Material { two_sided: true, roughness: 1.0, ..Material::textured(far?.impostor.clone()) };
            Some(vec![(FarLods::mesh(bounds.valid()?).into(), material.into())])
        };
        let pieces = [None, chosen(1).or(own).or_else(simplified), chosen(2).or_else(impostor)].map(|meshes| {
            let dressed = meshes
                .unwrap_or_else(|| near.clone())
                .into_iter()
                .map(|(mesh, material)| (mesh, dress(&material, &sources.shader)));
            Arc::new(Piece::whole(Model::from_meshes(dressed).into(), Source::Plant))
        });
        let corners = pieces.iter().filter_map(|piece| piece.bounds.valid()).flat_map(|bounds| bounds.corners());
        let radius = corners.map(|corner| corner.length()).fold(0.0, f32::max);
        Self { species, height: bounds.max.y.max(0.01), radius, pieces, sources }
    }

    pub fn is_of(&self, species: &Species, far: Option<&Arc<FarLods>>, assets: &Assets) -> bool {
        self.species == *species && self.sources.addresses().eq(Sources::new(species, far, assets).addresses())
    }
}

/// A material's own foliage shader goes before the species'.
fn dress(material: &Material, shader: &Option<Arc<Shader>>) -> Arc<Material> {
    let has_alpha = material.texture.as_ref().is_some_and(|image| image.texels.iter().any(|texel| texel[3] < 128));
    let opacity = match material.opacity {
        Opacity::Cutout(_) => material.opacity,
        _ if has_alpha => Opacity::Cutout(0.5),
        _ => Opacity::Opaque,
    };
    let shader = material.shader.clone().filter(|own| own.family == Family::Foliage).or(shader.clone());
    Arc::new(Material { opacity, shader, ..material.clone() })
}
