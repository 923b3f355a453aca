use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use glam::DVec3;
use serde_json::json;
use transom_codecs::gltf::{Primitive, Writer};
use transom_core::{Material, Model};
use transom_geometry::{Plane, Shell};
use transom_world::slicing::{meshes_of, shell_of};

use super::convert::load_model;
use super::{Outcome, Report};
use crate::Setup;

#[derive(Args)]
pub(super) struct Slice {
    /// A closed .dse, .glb, .gltf, .fbx or .obj; its setup is applied
    model: PathBuf,
    /// Cut where Ax + By + Cz = D (repeatable)
    #[arg(long = "plane", value_name = "A,B,C,D", value_parser = plane, required = true, allow_hyphen_values = true)]
    planes: Vec<Plane>,
    /// The .glb to write, with a node for each piece
    #[arg(short, long, value_name = "OUT", value_parser = super::ending_in(&["glb"]))]
    output: PathBuf,
}

fn plane(text: &str) -> Result<Plane, &'static str> {
    let numbers = text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    let Some(&[a, b, c, d]) = numbers.collect::<Option<Vec<_>>>().as_deref() else {
        return Err("it must be four numbers, as in 0,1,0,0.5");
    };
    let normal = DVec3::new(a, b, c).try_normalize().ok_or("A, B and C must give a direction")?;
    Ok(Plane { normal, distance: d / DVec3::new(a, b, c).length() })
}

impl Slice {
    pub fn run(self, setup: &Setup) -> Outcome {
        let (model, _) = load_model(&self.model, &self.output, setup)?;
        let whole = shell_of(&model).map_err(|cause| format!("{}: it cannot be cut: {cause}", self.model.display()))?;
        let pieces = self.planes.iter().fold(vec![whole], |pieces, plane| {
            pieces.into_iter().flat_map(|piece| piece.cut(plane).unwrap_or_else(|| vec![piece])).collect()
        });
        transom_core::write_file(&self.output, &glb(&model, &pieces))?;
        Ok(Report::new(
            json!({ "pieces": Vec::from_iter(pieces.iter().map(|piece| json!({ "volume": piece.volume() }))) }),
            format!("Wrote {} (pieces: {})", self.output.display(), pieces.len()),
        ))
    }
}

fn glb(model: &Model, pieces: &[Shell]) -> Vec<u8> {
    let (mut writer, inside) = (Writer::default(), Arc::new(Material::default()));
    for (number, piece) in (1..).zip(pieces) {
        let (name, meshes) = (format!("piece {number}"), meshes_of(piece));
        let parts = meshes.iter().map(|(material, mesh)| {
            let (material, material_name) = match material.map(|index| index as usize) {
                Some(own) => (&model.skins[0][own], model.material_names.get(own).map_or("", String::as_str)),
                None => (&inside, "inside"),
            };
            Primitive { mesh, material, material_name, is_lightmapped: false }
        });
        if let Some(mesh) = writer.mesh(&name, parts) {
            writer.node(None, json!({ "name": name, "mesh": mesh }));
        }
    }
    writer.finish(json!({}))
}
