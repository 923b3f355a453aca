//! SkyXEngine's `.mtl` files, of both generations, its entity files, and where that engine keeps a name's files.

mod green;
mod ini;

pub use green::{Green, Plant, read_green};
pub use ini::{Section, sections};

use transom_core::{AssetPath, Material, Opacity, ReadError};

/// The texture that the engine shows when nothing else loads.
pub const NULL_TEXTURE: &str = "textures/dev/dev_null.dds";

pub struct MaterialFile {
    /// Lacks its textures.
    pub material: Material,
    /// For colour, normals and glow.
    pub texture_names: [Option<String>; 3],
}

fn prefix(name: &str) -> &str {
    name.split('_').next().unwrap_or(name)
}

pub fn material_paths(name: &str) -> [AssetPath; 2] {
    [format!("materials/{}/{name}.mtl", prefix(name)).into(), format!("materials/{name}.mtl").into()]
}

pub fn texture_paths(name: &str) -> [AssetPath; 3] {
    let folder = format!("textures/{}", prefix(name));
    [format!("{folder}/{name}.dds").into(), format!("{folder}/{name}").into(), name.into()]
}

pub fn read_material(bytes: &[u8]) -> Result<MaterialFile, ReadError> {
    // The first section counts, whatever it is called.
    let section = sections(bytes).into_iter().next();
    let section = section.ok_or_else(|| ReadError::new("not a SkyXEngine material: it has no [section]"))?;
    let value = |key: &str| section.get(key).unwrap_or_default();
    let number = |key: &str| section.numbers(key).first().copied();
    let flag = |key: &str| value(key).eq_ignore_ascii_case("true") || number(key).is_some_and(|number| number != 0.0);
    let is = |key: &str, wanted: &str| value(key).eq_ignore_ascii_case(wanted);

    let opacity = if is("shader", "transparent") || flag("transparent") || value("ps").starts_with("mtrltp_") {
        Opacity::Blended
    } else if flag("flag.has_alphatest") || flag("alphatest") || flag("alpha_test") {
        Opacity::Cutout(number("prop.pbr_alphatest_threshold").unwrap_or(0.8))
    } else {
        Opacity::Opaque
    };
    let material = Material {
        opacity,
        two_sided: flag("flag.twosided"),
        unlit: flag("is_unlit") || is("shader", "sky"),
        editor_only: flag("flag.editorial"),
        roughness: number("prop.pbr_roughness").or(number("roughness")).unwrap_or(0.85).clamp(0.0, 1.0),
        metal: number("prop.pbr_metallic").or(number("prop.pbr_metallness")).unwrap_or(0.0).clamp(0.0, 1.0),
        normal_strength: number("prop.nm_weight").unwrap_or(1.0).clamp(0.0, 8.0),
        glow: glam::Vec3::splat(
            f32::from(flag("flag.emissive")) * number("prop.em_multiplier").unwrap_or(1.0).clamp(0.0, 100.0),
        ),
        ..Material::default()
    };
    // What follows a bar names filters.
    let name = |key: &str| {
        Some(value(key).split('|').next()?.trim().to_owned()).filter(|name| !name.is_empty() && name != "0")
    };
    let texture_names = [
        name("tex.txbase").or(name("texture")),
        name("tex.txnormals").or(name("microrelief_r")),
        name("tex.txemissive"),
    ];
    Ok(MaterialFile { material, texture_names })
}
