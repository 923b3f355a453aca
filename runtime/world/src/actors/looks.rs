//! How actors are drawn. They move, so they are placed anew for each frame, and are in no crowd.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use transom_formats::{ClassSchema, Id, Model, Properties, RegionId};

use super::{Actor, affine};
use crate::animation::Animator;
use crate::occlusion::Cull;
use crate::pieces::Pieces;
use crate::view::Pose;
use crate::{Copies, Piece, Placed, Source, World};

#[derive(Clone, Default)]
pub(crate) struct Looks {
    /// For the moving part, and for the frame.
    pub models: [Option<Arc<Pieces>>; 2],
    /// In place of its region, and like that, where the level has the entity.
    pub faces: Option<Arc<Piece>>,
    pub animator: Option<Animator>,
    pub skin: u32,
    /// Of the moving part.
    pub hidden: bool,
    pub fading_since: Option<f64>,
}

impl Looks {
    pub fn animated(&self) -> Option<(&Animator, &Model)> {
        Some((self.animator.as_ref()?, &self.models[0].as_ref()?.model))
    }

    pub fn animated_mut(&mut self) -> Option<(&mut Animator, &Model)> {
        Some((self.animator.as_mut()?, &self.models[0].as_ref()?.model))
    }

    /// How long an actor takes to shrink away, in seconds.
    pub const FADE: f64 = 0.6;
}

/// A piece of an actor, where a frame shows it.
#[derive(Clone)]
pub(crate) struct Shown {
    pub clip_plane: Option<glam::Vec4>,
    /// Of the player, who is not drawn for an eye that is in it.
    pub head: Option<Vec3>,
    pub piece: Arc<Piece>,
    pub placed: Arc<Vec<Placed>>,
    pub skin: u32,
    pub pose: Pose,
}

const HEAD_RADIUS: f32 = 0.45;

impl Shown {
    /// The same piece in the same pose on both sides of a portal, each cut off a little behind its plane.
    fn split(self, ends: &[rapier3d::prelude::Pose; 2], passage: &Affine3A) -> [Self; 2] {
        let [entry, exit] = ends.map(|pose| Some(crate::portals::front_of(&pose) + glam::Vec4::W * 0.002));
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
            mirrored: self.placed[0].transform.matrix3.determinant() < 0.0,
            pose: self.pose.clone(),
            clip_plane: self.clip_plane,
            placed: self.placed.clone(),
            picked: None,
            unseen: Vec::new(),
        })
    }
}

impl World {
    pub(super) fn looks_of(&mut self, id: Id, schema: &ClassSchema, stored: &Properties) -> Looks {
        let models = schema.models(stored).map(|path| Some(self.props.pieces_of(&path?, &self.scene, &self.assets)));
        let animated = models[0].as_ref().filter(|pieces| !pieces.model.clips.is_empty());
        let clip = schema.property("clip").and_then(|clip| clip.as_text(stored)).unwrap_or_default();
        Looks {
            animator: animated.map(|pieces| Animator::new(id, &pieces.model, clip, self.time())),
            skin: schema.property("skin").and_then(|skin| skin.value(stored).as_f64()).unwrap_or_default() as u32,
            models,
            ..Looks::default()
        }
    }

    /// After its models have been reloaded in Play.
    pub(crate) fn reload_looks(&mut self, id: Id) {
        let Some((class, source)) = self.actors.get(id).map(|it| (it.class.clone(), it.source.clone())) else { return };
        let Some(fresh) = source.entity().map(|it| self.looks_of(id, &class.schema, &it.properties)) else { return };
        if let Some(Actor { looks, .. }) = self.actors.get_mut(id) {
            (looks.models, looks.animator) = (fresh.models, fresh.animator);
        }
    }

    pub(crate) fn faces_of(&self, actor: &Actor) -> Option<Arc<Piece>> {
        actor.looks.faces.as_ref().or_else(|| self.regions.get(RegionId::Entity(actor.original))).cloned()
    }

    /// Each in the detail that the nearest lookout needs.
    pub(crate) fn shown_actors(&self, lookouts: &[crate::view::Lookout]) -> Vec<Shown> {
        let (mut shown, now) = (Vec::new(), self.shown_time());
        for (id, actor) in self.actors.drawn.iter().filter_map(|id| Some((*id, self.actors.get(*id)?))) {
            let looks = &actor.looks;
            let size =
                looks.fading_since.map_or(1.0, |since| 1.0 - ((now - since) / Looks::FADE).max(0.0).powi(2)) as f32;
            if actor.stored || size <= 0.0 {
                continue;
            }
            let shrunk = Affine3A::from_translation(actor.bounds.center() * (1.0 - size))
                * Affine3A::from_scale(Vec3::splat(size));
            let places = actor.shown_poses(self.blend()).map(|pose| affine(&pose) * shrunk);
            let head = (id == super::PLAYER)
                .then(|| self.play.player.camera(self.blend(), glam::Vec2::ZERO, &self.settings).position);
            let gate = self.play.physics.carvings.zones.get(&id).and_then(|gate| self.gate(*gate));
            let distance =
                lookouts.iter().map(|it| it.camera.position.distance(actor.center())).reduce(f32::min).unwrap_or(0.0);
            let mut show = |piece: &Arc<Piece>, transform: Affine3A, bounds: transom_formats::Bounds, pose: &Pose| {
                let placed =
                    Arc::new(vec![Placed { id: actor.original, transform, bounds: bounds.transformed(&transform) }]);
                let whole = Shown {
                    clip_plane: None,
                    head,
                    piece: piece.clone(),
                    placed,
                    skin: looks.skin,
                    pose: pose.clone(),
                };
                match gate {
                    Some(gate) => shown.extend(whole.split(&self.shown_gate(gate).poses, &self.shown_passage(gate))),
                    None => shown.push(whole),
                }
            };
            if let Some(faces) = self.faces_of(actor).filter(|_| !looks.hidden) {
                show(&faces, places[0] * affine(&actor.rest.inverse()), faces.bounds, &None);
            }
            for (part, place) in places.into_iter().enumerate().skip(looks.hidden.into()) {
                let Some(pieces) = &looks.models[part] else { continue };
                let (model, animator) = (&pieces.model, looks.animator.as_ref().filter(|_| part == 0));
                let pose = model
                    .is_skinned()
                    .then(|| animator.map_or_else(|| model.pose(None, 0.0), |it| it.pose(model, now)).into());
                let clips = animator.map_or(vec![None], |it| it.clips(model));
                let posed = clips.into_iter().map(|clip| model.bounds(clip)).reduce(transom_formats::Bounds::union);
                for piece in &pieces.levels[usize::from(pieces.level_at(distance, None))] {
                    let bounds = posed.filter(|_| pose.is_some()).unwrap_or(piece.bounds);
                    show(piece, place * Affine3A::from_scale(actor.scale), bounds, &pose);
                }
            }
        }
        shown
    }
}
