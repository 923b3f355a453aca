//! What a node may have beside a mesh: instances, a light and a camera.

use glam::{Affine3A, Quat, Vec3, Vec4};
use gltf::json::Index;
use serde_json::Value;
use transom_core::Model;
use transom_core::model::{CameraNode, LightKind, LightNode, is_sane};

use super::Result;
use super::data::Data;
use super::extensions::{INSTANCING, LIGHTS, extension, index, number, numbers};

/// One at its origin, if it names none.
pub(super) fn instances(data: &Data, node: &Value) -> Result<Vec<Affine3A>> {
    let attributes = &extension(node, INSTANCING)["attributes"];
    let read = |name: &str| index(&attributes[name]).map_or(Ok(Vec::new()), |at| data.vectors(Index::new(at as u32)));
    let (translations, rotations, scales) = (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
    let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
    data.spend(count * 64)?;
    let instance = |at: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.get(at).map_or(Vec3::ONE, |scale| scale.truncate()),
            Quat::from_vec4(rotations.get(at).map_or(Vec4::W, |rotation| rotation.normalize_or(Vec4::W))),
            translations.get(at).map_or(Vec3::ZERO, |translation| translation.truncate()),
        )
    };
    Ok((0..count).map(instance).collect())
}

pub(super) fn add_light_and_camera(data: &Data, node: &Value, transform: &Affine3A, model: &mut Model) {
    let (_, rotation, position) = transform.to_scale_rotation_translation();
    if !is_sane(position) || !rotation.is_finite() {
        return;
    }
    let (name, rotation) = (|| node["name"].as_str().unwrap_or_default().to_owned(), rotation.normalize());
    let amount = |value: &Value, default: f32| number(value, default).clamp(0.0, 1e9);
    let light = index(&extension(node, LIGHTS)["light"]).map(|at| &extension(&data.json, LIGHTS)["lights"][at]);
    if let Some(light) = light.filter(|light| light.is_object()) {
        let outer = amount(&light["spot"]["outerConeAngle"], std::f32::consts::FRAC_PI_4).max(1e-3);
        let kind = match light["type"].as_str() {
            Some("directional") => LightKind::Sun,
            Some("spot") => LightKind::Spot([amount(&light["spot"]["innerConeAngle"], 0.0).min(outer), outer]),
            _ => LightKind::Point,
        };
        model.lights.push(LightNode {
            name: name(),
            position,
            rotation,
            kind,
            color: Vec3::from(numbers(&light["color"], [1.0; 3])).clamp(Vec3::ZERO, Vec3::ONE),
            brightness: amount(&light["intensity"], 1.0) / LightNode::LUX,
            range: light["range"].is_number().then(|| amount(&light["range"], 0.0)),
        });
    }
    if let Some(camera) = index(&node["camera"]).map(|at| &data.json["cameras"][at]).filter(|camera| camera.is_object())
    {
        let angle = &camera["perspective"]["yfov"];
        let field_of_view = angle.is_number().then(|| amount(angle, 1.0));
        model.cameras.push(CameraNode { name: name(), position, rotation, field_of_view });
    }
}
