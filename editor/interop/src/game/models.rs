//! The model that an entity's class gives it, as one that a level can place.

use glam::{DQuat, DVec3, EulerRot};
use transom_assets::{Assets, path_of_frame};
use transom_codecs::fgd::{Definitions, EntityModel};
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::{AssetKind, AssetRef, Transform};
use transom_level::{Entity, Placement};

/// Where the entity is, and not solid. None if its class gives it no model, or none that the game has and that loads.
pub fn placement(entity: &Entity, definitions: &Definitions, assets: &Assets) -> Option<Placement> {
    let class = definitions.class(&entity.class).filter(|class| !class.is_solid)?;
    let EntityModel { path, skin, frame, scale } = class.model(&entity.properties)?;
    // It is asked for even if it is missing, so that its coming is noticed.
    if assets.report(&AssetRef::new(AssetKind::Model, &path)).failure.is_some() {
        return None;
    }
    let (model, extension) = (assets.model(&path), path.extension());
    let (yaw, pitch, roll) = entity.transform.orientation().to_euler(EulerRot::YXZ);
    // These formats face +Z, and are read as metres.
    let is_modern = ["glb", "gltf", "obj", "fbx"].contains(&extension.as_str());
    let is_quakes = extension == "mdl" && model.clips.is_empty();
    let turn = DQuat::from_euler(EulerRot::YXZ, yaw, if is_quakes { -pitch } else { pitch }, roll);
    let scale = DVec3::new(scale.y, scale.z, scale.x) / if is_modern { UNITS_PER_METRE } else { 1.0 };
    let mut transform =
        Transform { scale: scale.abs().clamp(DVec3::splat(1e-3), DVec3::splat(1e3)), ..entity.transform };
    transform.set_orientation(if is_modern { turn * DQuat::from_rotation_y(std::f64::consts::PI) } else { turn });
    // A model with bones counts its sequences, and any other its frames.
    let clip = model.clips.get(frame as usize).filter(|_| frame > 0).map(|clip| clip.name.clone());
    let path = if model.clips.is_empty() && !is_modern { path_of_frame(&path, frame) } else { path };
    Some(Placement {
        material: None,
        model: path,
        transform,
        clip: clip.unwrap_or_default(),
        skin: if (skin as usize) < model.skins.len() { skin } else { 0 },
        solid: false,
        portalable: false,
        unknown: Default::default(),
    })
}
