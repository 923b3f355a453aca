//! How entities are drawn. They move, so they are placed anew for each frame, and are in no batch.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rapier3d::prelude::Pose;
use transom_core::{Bounds, Id, Material};

use super::occlusion::Cull;
use super::{Copies, SkinningMatrices, ViewCamera};
use crate::entities::appearance::{self, Appearance};
use crate::entities::instance::{EntityInstance, affine};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::scene::batches::Placed;
use crate::scene::pieces::{Piece, Source};
use crate::sim::Simulation;
use crate::sim::portals::{self, front_of};

/// A piece of an entity, where a frame shows it.
#[derive(Clone)]
pub struct DrawnPart {
    pub clip_plane: Option<glam::Vec4>,
    /// Of the player, who is not drawn for an eye that is in it.
    pub head: Option<Vec3>,
    pub piece: Arc<Piece>,
    pub placed: Arc<Vec<Placed>>,
    pub skin: u32,
    pub material_override: Option<Arc<Material>>,
    pub pose: SkinningMatrices,
}

const HEAD_RADIUS: f32 = 0.45;

impl DrawnPart {
    /// Whole, and in its rest pose.
    pub(super) fn new(id: Id, piece: Arc<Piece>, transform: Affine3A, skin: u32) -> Self {
        let placed = Arc::new(vec![Placed { id, transform, bounds: piece.bounds.transformed(&transform) }]);
        let pose = piece.model.is_skinned().then(|| piece.model.pose(None, 0.0).into());
        Self { clip_plane: None, head: None, piece, placed, skin, material_override: None, pose }
    }

    /// The same piece in the same pose on both sides of a portal, each cut off a little behind its plane.
    fn split(self, ends: &[Pose; 2], passage: &Affine3A) -> [Self; 2] {
        let [entry, exit] = ends.map(|pose| Some(front_of(&pose) + glam::Vec4::W * 0.002));
        let Placed { id, transform, bounds } = self.placed[0];
        let placed =
            Arc::new(vec![Placed { id, transform: *passage * transform, bounds: bounds.transformed(passage) }]);
        let far = Self {
            clip_plane: exit,
            head: self.head.map(|head| passage.transform_point3(head)),
            placed,
            ..self.clone()
        };
        [Self { clip_plane: entry, ..self }, far]
    }

    /// An orthographic view is a drawing, in which the editor shows brushes by their edges.
    pub fn copies(&self, cull: Cull, camera: &transom_geometry::Camera) -> Option<Copies> {
        let is_wanted = (camera.flat_height.is_none() || matches!(self.piece.source, Source::Model { .. }))
            && self.head.is_none_or(|head| head.distance(camera.position) > HEAD_RADIUS);
        (is_wanted && cull.touches(self.placed[0].bounds.into())).then(|| Copies {
            piece: self.piece.clone(),
            skin: self.skin,
            material_override: self.material_override.clone(),
            mirrored: self.placed[0].transform.matrix3.determinant() < 0.0,
            pose: self.pose.clone(),
            clip_plane: self.clip_plane,
            placed: self.placed.clone(),
            picked: None,
            unseen: Vec::new(),
        })
    }
}

/// Around all of it, in any pose and anywhere on its way in this tick.
fn reach_of(scene: &StaticScene, entity: &EntityInstance) -> Bounds {
    let appearance = &entity.appearance;
    let models = appearance.models.iter().flatten().flat_map(|pieces| &pieces.levels).flatten();
    let posed = appearance
        .animated()
        .into_iter()
        .flat_map(|(animator, model)| animator.clips(model).into_iter().map(|clip| model.bounds(clip)));
    let own = models.map(|piece| piece.bounds).chain(posed).fold(Bounds::EMPTY, Bounds::union);
    let furthest = |bounds: Bounds, from: Vec3| {
        bounds.valid().map_or(0.0, |Bounds { min, max }| (min - from).abs().max((max - from).abs()).length())
    };
    let faces = appearance::faces_of(scene, entity).map_or(Bounds::EMPTY, |faces| faces.bounds);
    let radius = (furthest(own, Vec3::ZERO) * entity.scale.abs().max_element())
        .max(furthest(faces, entity.rest.translation))
        .max(furthest(entity.bounds, Vec3::ZERO));
    Bounds::of(entity.poses().into_iter().chain(entity.previous).map(|pose| pose.translation)).grown(radius)
}

/// The entities that are drawn, and that lie in a box that `shows` or in a portal.
pub fn within(scene: &StaticScene, entities: &Entities, sim: &Simulation, shows: impl Fn(Bounds) -> bool) -> Vec<Id> {
    let is_wanted = |id: &Id| {
        let entity = entities.get(*id).filter(|entity| !entity.stored);
        entity.is_some_and(|entity| shows(reach_of(scene, entity)) || sim.physics.carvings.zones.contains_key(id))
    };
    entities.drawn.iter().copied().filter(is_wanted).collect()
}

/// Each in the detail that the nearest view camera needs.
pub fn drawn_parts(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    view_cameras: &[ViewCamera],
    ids: &[Id],
) -> Vec<DrawnPart> {
    let (mut shown, now) = (Vec::new(), entities.clock.shown_time());
    for (id, entity) in ids.iter().filter_map(|id| Some((*id, entities.get(*id)?))) {
        let appearance = &entity.appearance;
        let size = appearance
            .fading_since
            .map_or(1.0, |since| 1.0 - ((now - since) / Appearance::FADE).max(0.0).powi(2)) as f32;
        let portal = sim.physics.carvings.zones.get(&id).and_then(|portal| sim.portal(*portal));
        if size <= 0.0 {
            continue;
        }
        let shrunk =
            Affine3A::from_translation(entity.bounds.center() * (1.0 - size)) * Affine3A::from_scale(Vec3::splat(size));
        let places = entity.shown_poses(entities.clock.blend()).map(|pose| affine(&pose) * shrunk);
        let head = (id == PLAYER)
            .then(|| sim.player.camera(entities.clock.blend(), glam::Vec2::ZERO, &scene.settings).position);
        let distance = view_cameras
            .iter()
            .map(|view| view.camera.position.distance(entity.center()))
            .reduce(f32::min)
            .unwrap_or(0.0);
        let mut show =
            |piece: &Arc<Piece>, transform: Affine3A, bounds: Bounds, pose: &SkinningMatrices| {
                let placed =
                    Arc::new(vec![Placed { id: entity.original, transform, bounds: bounds.transformed(&transform) }]);
                let whole = DrawnPart {
                    clip_plane: None,
                    head,
                    piece: piece.clone(),
                    placed,
                    skin: appearance.skin,
                    material_override: appearance.material_override.clone(),
                    pose: pose.clone(),
                };
                match portal {
                    Some(portal) => shown.extend(whole.split(
                        &portals::shown_portal(entities, portal).poses,
                        &portals::shown_passage(entities, portal),
                    )),
                    None => shown.push(whole),
                }
            };
        if let Some(faces) = appearance::faces_of(scene, entity)
            && !appearance.hidden
        {
            show(&faces, places[0] * affine(&entity.rest.inverse()), faces.bounds, &None);
        }
        for (part, place) in places.into_iter().enumerate().skip(appearance.hidden.into()) {
            let Some(pieces) = &appearance.models[part] else { continue };
            let (model, animator) = (&pieces.model, if part == 0 { appearance.animator.as_ref() } else { None });
            let (figure, radii) = (animator.map(|animator| (id, animator)), distance / entity.bounds.radius().max(0.1));
            let pose = model.is_skinned().then(|| scene.poses.get(model, figure, now, radii));
            let clips = animator.map_or(vec![None], |animator| animator.clips(model));
            let posed = clips.into_iter().map(|clip| model.bounds(clip)).reduce(Bounds::union);
            for piece in &pieces.levels[usize::from(pieces.level_at(distance, None))] {
                let bounds = if pose.is_some() { posed.unwrap_or(piece.bounds) } else { piece.bounds };
                show(piece, place * Affine3A::from_scale(entity.scale), bounds, &pose);
            }
        }
    }
    shown
}
