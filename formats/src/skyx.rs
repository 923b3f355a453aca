//! SkyXEngine's `.mtl` files, of both generations, and where that engine keeps a name's files.

use std::collections::HashMap;

use crate::{AssetPath, Material, Opacity, ReadError, text};

/// The texture that the engine shows when nothing else loads.
pub const NULL_TEXTURE: &str = "textures/dev/dev_null.dds";

pub struct MaterialFile {
    /// Lacks its texture.
    pub material: Material,
    pub texture_name: Option<String>,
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
    let text = text::decode(bytes);
    let lines = text.lines().map(|line| line.split(';').next().unwrap_or(line).trim());
    // The first section counts, whatever it is called.
    let mut lines = lines.skip_while(|line| !line.starts_with('['));
    lines.next().ok_or_else(|| ReadError::new("not a SkyXEngine material: it has no [section]"))?;
    let keys: HashMap<String, &str> = lines
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key.trim().to_ascii_lowercase(), value.trim()))
        .collect();

    let value = |key: &str| keys.get(key).copied().unwrap_or_default();
    let number = |key: &str| value(key).trim_end_matches('f').parse::<f32>().ok().filter(|number| number.is_finite());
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
        ..Material::default()
    };
    // What follows a bar names filters.
    let names = ["tex.txbase", "texture"].map(|key| value(key).split('|').next().unwrap_or_default().trim());
    let texture_name = names.into_iter().find(|name| !["", "0"].contains(name)).map(str::to_owned);
    Ok(MaterialFile { material, texture_name })
}
