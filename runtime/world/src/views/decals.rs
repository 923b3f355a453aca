//! Decals on doors, props and other entities, which take them along when they move.

use glam::Affine3A;
use transom_core::{Bounds, Id};

use super::entities::DrawnPart;
use crate::entities::instance::affine;
use crate::entities::{Entities, appearance};
use crate::scene::StaticScene;

pub(super) fn on_entities(scene: &StaticScene, entities: &Entities, carriers: &[Id]) -> Vec<DrawnPart> {
    let mut shown = Vec::new();
    for entity in carriers.iter().filter_map(|id| entities.get(*id)).filter(|entity| entity.is_present()) {
        let (rest, appearance) = (affine(&entity.rest), &entity.appearance);
        let scaled = Affine3A::from_scale(entity.scale);
        let own = appearance.models[1]
            .iter()
            .fold(entity.bounds, |own, frame| own.union(frame.model.bounds(None).transformed(&scaled)));
        // A decal that follows it has gone along.
        let places = [rest, affine(&entity.poses()[0])].map(|place| own.transformed(&place));
        let is_near = |[min, max]: [_; 2]| places.iter().any(|place| place.touches(Bounds { min, max }));
        for (id, decal) in entities.scene_components.decals(is_near) {
            let faces = appearance::faces_of(scene, entity).map(|faces| (0, faces.model.clone(), Affine3A::IDENTITY));
            let models =
                (0..2).filter_map(|part| Some((part, appearance.models[part].as_ref()?.model.clone(), rest * scaled)));
            for (part, model, at) in
                faces.into_iter().chain(models).filter(|(part, ..)| *part == 1 || !appearance.hidden)
            {
                let motion = affine(&(entity.shown_poses(entities.clock.blend())[part] * entity.rest.inverse()));
                shown
                    .extend(decal.pieces_on(&model, &at).into_iter().map(|piece| DrawnPart::new(id, piece, motion, 0)));
            }
        }
    }
    shown
}
