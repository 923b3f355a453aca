//! A map's brush as a level's, repaired where that can be done, and back.

use glam::DVec2;
use transom_codecs::map::{MapBrush, MapFace, UNITS_PER_METRE, Z_UP_TO_Y_UP};
use transom_core::{AssetPath, Role, UvAxis, Value, material, texture};
use transom_geometry::{Plane, Solid};
use transom_level::{Brush, Face, Kind, Object};

use super::Rules;
use super::keys::Keys;
use crate::game::Engine;
use crate::map_keys;

/// The bits of Quake 2's contents, and of its surface flags, that give a role. The first that fits counts.
const QUAKE2_ROLES: [(i64, i64, Role); 7] = [
    (0x1_0000, 0, Role::Clip),
    (0x102_8040, 0x200, Role::Skip),
    (0, 0x100, Role::Hint),
    (0, 0x4, Role::Sky),
    (0x38, 0, Role::Water),
    (0, 0x80, Role::Nodraw),
    (0, 0x30, Role::Glass),
];
pub(crate) const QUAKE2_ORIGIN: i64 = 0x100_0000;

/// `texels` is the size of its image if its axes count whole images, and else one.
pub(super) fn level_axes(axes: [UvAxis; 2], texels: DVec2) -> [UvAxis; 2] {
    [0, 1].map(|index| UvAxis {
        axis: Z_UP_TO_Y_UP * axes[index].axis + 0.0,
        offset: axes[index].offset * texels[index] + 0.0,
        scale: axes[index].scale / UNITS_PER_METRE / texels[index],
    })
}

pub(crate) fn face(source: &MapFace, rules: &Rules) -> Face {
    let ([a, b, c], material) =
        (source.points.map(|point| map_keys::position_of(point.into())), source.material.as_str().into());
    let [u, v] = level_axes(
        source.axes,
        if source.in_images { rules.assets.material(&material).image_size() } else { DVec2::ONE },
    );
    let unknown = source.flags.into_iter().map(|flags| (map_keys::FLAGS.into(), flags.to_vec().into())).collect();
    let (points, role) = ([a, c, b], Role::Solid);
    let face = Face { points, material, role, portalable: false, light_texel: 0.0, u, v, blend: None, unknown };
    Face { role: role_of(&face, rules), ..face }
}

/// With the size of its image, its axes count whole images.
pub(super) fn map_face(face: &Face, image_size: Option<DVec2>) -> MapFace {
    let ([a, b, c], texels) = (face.points.map(map_keys::origin_of), image_size.unwrap_or(DVec2::ONE));
    let axes = [(face.u, texels.x), (face.v, texels.y)].map(|(uv, texels)| UvAxis {
        axis: Z_UP_TO_Y_UP.transpose() * uv.axis,
        offset: uv.offset / texels,
        scale: uv.scale * UNITS_PER_METRE * texels,
    });
    let (material, in_images) = (face.material.to_string(), image_size.is_some());
    MapFace { points: [a, c, b], material, axes, in_images, flags: flags(face), displacement: None }
}

pub(crate) fn flags(face: &Face) -> Option<[i64; 3]> {
    let numbers: Option<Vec<i64>> = face.unknown.get(map_keys::FLAGS)?.as_array()?.iter().map(Value::as_i64).collect();
    numbers?.try_into().ok()
}

pub(crate) fn set_flags(face: &mut Face, flags: [i64; 3]) {
    face.unknown.insert(map_keys::FLAGS.into(), flags.to_vec().into());
}

pub(super) fn is_marked_as_detail(brush: &Brush) -> bool {
    brush.faces.iter().filter_map(flags).any(|[contents, ..]| contents & map_keys::DETAIL_BIT != 0)
}

/// Its centre is the pivot of its entity.
pub(crate) fn is_origin(brush: &Brush) -> bool {
    brush.faces.iter().any(|face| {
        face.material.file_name().to_ascii_lowercase().trim_start_matches("tools") == "origin"
            || flags(face).is_some_and(|[contents, ..]| contents & QUAKE2_ORIGIN != 0)
    })
}

/// As its flags or its texture's name tell it.
pub(crate) fn role_of(face: &Face, rules: &Rules) -> Role {
    let of_flags = flags(face).filter(|_| rules.format.engine == Engine::Quake2).and_then(|[contents, surface, _]| {
        QUAKE2_ROLES.iter().find(|bits| contents & bits.0 | surface & bits.1 != 0).map(|(.., role)| *role)
    });
    of_flags.unwrap_or_else(|| rules.role_of(&face.material))
}

/// Leaves it to the texture's name to tell the role.
pub(crate) fn clear_role_flags(face: &mut Face) {
    if let Some([contents, surface, value]) = flags(face) {
        let [of_contents, of_surface] =
            QUAKE2_ROLES.iter().fold([0, 0], |all, bits| [all[0] | bits.0, all[1] | bits.1]);
        set_flags(face, [contents & !of_contents, surface & !of_surface, value]);
    }
}

/// A file is named without its ending. A map's own name stays as it is.
pub(crate) fn texture_name(path: &AssetPath) -> AssetPath {
    let extension = path.extension();
    if !texture::EXTENSIONS.contains(&extension.as_str()) && extension != material::EXTENSION {
        return path.clone();
    }
    let folder = path.folder().strip_prefix("textures/");
    folder.map_or_else(|| path.stem().into(), |folder| format!("{folder}/{}", path.stem()).into())
}

/// What the entity or the group that holds a brush makes of it, as the game's compiler and code have it.
pub(crate) fn follow_holder(brush: &mut Brush, holder: &Keys, engine: Engine) {
    let class = holder.class();
    brush.detail = class.starts_with("func_detail") || is_marked_as_detail(brush);
    brush.solid = !class.contains("illusionary");
    let is_valves = matches!(engine, Engine::HalfLife | Engine::Source);
    let is_liquid = engine == Engine::HalfLife && (-5.0..=-3.0).contains(&holder.number("skin", 0.0));
    let is_translucent = is_valves && holder.number("rendermode", 0.0) != 0.0 && holder.get("renderamt") < Some(255.0);
    // One face does not change what a brush of the world is filled with, and the world has no holes.
    let is_wall = ["", "func_group"].contains(&class)
        && matches!(engine, Engine::Quake | Engine::HalfLife)
        && matches!(brush.content(), Role::Solid | Role::Cutout | Role::Sky);
    for face in &mut brush.faces {
        face.role = match face.role {
            _ if class.starts_with("trigger_") => Role::Trigger,
            Role::Solid if is_liquid => Role::Water,
            Role::Solid if is_translucent => Role::Glass,
            Role::Cutout | Role::Water if is_wall => Role::Solid,
            Role::Clip | Role::Trigger if is_wall => Role::Nodraw,
            role => role,
        };
    }
}

/// The brush and what was done to repair it, or why it cannot be had.
pub(crate) fn brush(source: &MapBrush, faces: Vec<Face>) -> Result<(Brush, Option<String>), String> {
    let mut object = Object::new("", Kind::Brush(Brush::new(faces)));
    object.check()?;
    let mut faces = object.brush_mut().map(|brush| std::mem::take(&mut brush.faces)).unwrap_or_default();
    faces.retain(|face| Plane::through(face.points).is_some());
    let collinear = source.faces.len() - faces.len();
    let solid = Solid::new(faces.iter().map(|face| face.points)).map_err(|cause| match collinear {
        0 => cause.to_string(),
        _ => format!("the three points of a face are in line, and without that face {cause}"),
    })?;
    let faces: Vec<Face> =
        faces.into_iter().zip(&solid.faces).filter(|(_, corners)| !corners.is_empty()).map(|(face, _)| face).collect();
    let repair = match (collinear, solid.faces.len() - faces.len()) {
        (0, 0) => None,
        (0, _) => Some("a plane that repeats another or bounds nothing is dropped"),
        _ => Some("a face whose three points are in line is dropped"),
    };
    Ok((Brush::new(faces), repair.map(str::to_owned)))
}
