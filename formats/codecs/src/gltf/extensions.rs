//! Which of glTF's extensions are read.

use serde_json::Value;
use transom_core::ReadError;
use transom_core::model::Links;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Each gives a texture an image in another format.
pub(super) const IMAGE_FORMATS: [&str; 2] = ["EXT_texture_webp", "KHR_texture_basisu"];
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const TRANSFORM: &str = "KHR_texture_transform";
pub(super) const TRANSMISSION: &str = "KHR_materials_transmission";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const VARIANTS: &str = "KHR_materials_variants";

const OTHERS_READ: [&str; 10] = [
    DRACO,
    LIGHTS,
    INSTANCING,
    EMISSIVE_STRENGTH,
    SPECULAR_GLOSSINESS,
    TRANSFORM,
    TRANSMISSION,
    UNLIT,
    VARIANTS,
    "KHR_mesh_quantization",
];
/// They hold only metadata.
const IMMATERIAL: [&str; 2] = ["KHR_xmp", "KHR_xmp_json_ld"];

/// One that is not read is an error if the file requires it, and else a warning.
pub(super) fn check(json: &Value, links: &mut dyn Links) -> Result<(), ReadError> {
    let known = [&OTHERS_READ[..], &MESHOPT, &IMAGE_FORMATS, &IMMATERIAL].concat();
    let unknown = |list: &str| {
        let names = items(&json[list]).iter().filter_map(Value::as_str).filter(|name| !known.contains(name));
        Some(Vec::from_iter(names.take(20)).join(", ")).filter(|names| !names.is_empty())
    };
    if let Some(names) = unknown("extensionsRequired") {
        return Err(ReadError::new(format!("it requires {names:.400}, which Transom does not read")));
    }
    if let Some(names) = unknown("extensionsUsed") {
        links.warn(ReadError::new(format!("it is shown without {names:.400}")));
    }
    Ok(())
}

/// Null if an object lacks it.
pub(super) fn extension<'a>(object: &'a Value, name: &str) -> &'a Value {
    &object["extensions"][name]
}

/// None of what is no list.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

pub(super) fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

pub(super) fn numbers<const N: usize>(list: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| number(&list[at], default[at]))
}
