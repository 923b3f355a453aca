//! A model as another kind of file.

use std::collections::HashSet;
use std::sync::Arc;

use transom_codecs::dse::{self, Dse, WriteError};
use transom_codecs::gltf;
use transom_core::model::{Influence, Target};
use transom_core::{Model, Texture, material};

/// Files that belong in one folder, by name, with the model first; and what the format could not hold.
#[derive(Default)]
pub struct Converted {
    pub files: Vec<(String, Vec<u8>)>,
    pub losses: Vec<&'static str>,
}

fn lost<const N: usize>(losses: [(bool, &'static str); N]) -> Vec<&'static str> {
    losses.into_iter().filter(|(applies, _)| *applies).map(|(_, loss)| loss).collect()
}

pub fn to_glb(model: &Model, name: &str) -> Converted {
    let losses = lost([
        (model.skins.len() > 1, "skins after the first"),
        (!model.lods.is_empty(), "lower levels of detail"),
        (!model.lights.is_empty() || !model.cameras.is_empty(), "lights and cameras"),
        (!model.shapes.is_empty() || !model.hitboxes.is_empty(), "collision shapes and hitboxes"),
        (
            model.clips.iter().any(|clip| !clip.looped || clip.direction < 0.0 || !clip.activity.is_empty()),
            "whether clips loop or play backward, and their activities",
        ),
    ]);
    Converted { files: vec![(name.into(), gltf::write(model))], losses }
}

/// What the names of a DSE's materials begin with. They must be short and ASCII, and differ from another model's.
fn side_stem(name: &str) -> String {
    const LONGEST: usize = 22;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let plain = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if stem.is_ascii() && plain.len() <= LONGEST {
        return plain;
    }
    let hash = xxhash_rust::xxh3::xxh3_64(stem.as_bytes()) & 0xff_ffff;
    format!("{}_{hash:06x}", &plain[..plain.len().min(LONGEST - 7)])
}

/// A DSE only names its materials, so each becomes a file, with its images.
pub fn to_dse(model: &Model, name: &str) -> Result<Converted, WriteError> {
    let stem = side_stem(name);
    let used: HashSet<usize> =
        model.parts.iter().chain(model.lods.iter().flatten()).map(|part| part.material).collect();
    let (mut files, mut images, mut skins) = (Vec::new(), Vec::<Arc<Texture>>::new(), Vec::new());
    for (skin, materials) in model.skins.iter().enumerate() {
        let mut names = Vec::new();
        for (slot, material) in materials.iter().enumerate() {
            names.push(format!("{stem}_{}", skin * materials.len() + slot));
            let image = |_: &str, image: &Arc<Texture>| {
                let known = images.iter().position(|known| Arc::ptr_eq(known, image));
                images.extend(known.is_none().then(|| image.clone()));
                format!("{stem}_image{}.png", known.unwrap_or(images.len() - 1)).into()
            };
            if used.contains(&slot) {
                files.push((
                    format!("{}.{}", names[slot], material::EXTENSION),
                    material::write(&material.to_properties(image)),
                ));
            }
        }
        skins.push(names);
    }
    files.extend(images.iter().enumerate().map(|(index, image)| (format!("{stem}_image{index}.png"), image.to_png())));
    files.insert(0, (name.into(), dse::write(&Dse::of_model(model, skins)?)?));
    let scales = model.clips.iter().flat_map(|clip| &clip.channels).filter(|channel| channel.target == Target::Scale);
    let mut names = model.skeleton.bones.iter().map(|bone| &bone.name).chain(model.clips.iter().map(|clip| &clip.name));
    let losses = lost([
        (names.any(|name| name.chars().count() > 31), "names of bones and clips beyond 31 letters"),
        (
            model.parts.iter().flat_map(|part| &part.mesh.vertices).any(|vertex| vertex.color != [255; 4]),
            "vertex colours",
        ),
        (
            scales
                .into_iter()
                .any(|channel| channel.values.iter().any(|value| !value.abs_diff_eq(channel.values[0], 1e-3))),
            "scaling within clips",
        ),
        (
            model.parts.iter().flat_map(|part| &part.mesh.influences).any(Influence::has_over_four),
            "weights beyond a vertex's heaviest four",
        ),
        (
            model
                .skins
                .iter()
                .flatten()
                .flat_map(|material| &material.mappings)
                .any(|mapping| !mapping.is_direct() || mapping.sampler != Default::default()),
            "samplers, second UVs, and maps' own transforms",
        ),
        (!model.morphs.is_empty(), "the morph targets that clips move"),
        (!model.lights.is_empty() || !model.cameras.is_empty(), "lights and cameras"),
        (model.shapes.iter().any(|shape| !shape.triangles.is_empty()), "collision shapes that are not convex"),
    ]);
    Ok(Converted { files, losses })
}
