//! Beams: a model, stretched along each straight piece.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::entities::DrawnPart;
use crate::entities::Entities;
use crate::scene::StaticScene;

pub(super) fn beam_parts(scene: &StaticScene, entities: &Entities) -> Vec<DrawnPart> {
    let mut parts = Vec::new();
    for (_, entity) in entities.iter() {
        let Some(beam) = entity.beam.as_deref().filter(|_| entity.is_present()) else { continue };
        let Some(piece) = super::whole_model(scene, &beam.model) else { continue };
        for [from, to] in &beam.segments {
            let (direction, length) = (to - from).normalize_and_length();
            if length > 1e-3 {
                let turn = Quat::from_rotation_arc(Vec3::NEG_Z, direction);
                let transform = Affine3A::from_scale_rotation_translation(Vec3::new(1.0, 1.0, length), turn, *from);
                parts.push(DrawnPart::new(entity.original, Arc::clone(&piece), transform, 0));
            }
        }
    }
    parts
}
