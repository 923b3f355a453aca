//! The brushes, models and terrain of a world: what is drawn and collided with.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use foldhash::HashMap;
use glam::{Affine3A, Quat, Vec3, Vec4};
use rapier3d::prelude::{Pose, SharedShape};
use transom_assets::Assets;
use transom_core::{AssetPath, Bounds, Collider, Id};
use transom_geometry::{Plane, Ray, RayHit, SpatialIndex, convex_hull};
use transom_scene::{Scene, SceneKind, SceneObject};

use super::animation::Animator;
use super::batches::{InstanceBatches, InstanceKey, Placed};
use super::pieces::Pieces;
use super::terrains;
use crate::collision::shapes::shape_of;

pub struct StaticObject {
    pub source: Arc<SceneObject>,
    /// None for a brush, which is drawn with its region.
    pub pieces: Option<Arc<Pieces>>,
    pub transform: Affine3A,
    pub bounds: Bounds,
    /// None for what has no clips.
    pub animator: Option<Animator>,
    /// Where it is filed for drawing.
    kind: Option<InstanceKey>,
    /// Made when first needed: most props are never touched while editing.
    collider: OnceLock<Option<(Pose, SharedShape)>>,
    planes: OnceLock<Box<[Vec4]>>,
}

impl StaticObject {
    /// Of a brush of few corners, and else none. It holds the points p with dot(plane, (p, 1)) <= 0.
    pub(crate) fn planes(&self) -> &[Vec4] {
        const MAX_CORNERS: usize = 16;
        self.planes.get_or_init(|| match &self.source.kind {
            SceneKind::Collider(Collider { points, triangles })
                if triangles.is_empty() && points.len() <= MAX_CORNERS =>
            {
                let faces = convex_hull(&Vec::from_iter(points.iter().map(|point| point.as_dvec3())));
                let plane =
                    |corners| Plane::through(corners).map(|plane| plane.normal.extend(-plane.distance).as_vec4());
                faces.into_iter().map(plane).collect::<Option<_>>().unwrap_or_default()
            }
            _ => Box::default(),
        })
    }

    fn placed(&self, id: Id) -> Placed {
        Placed { id, transform: self.transform, bounds: self.bounds }
    }
}

/// Copies of a model at one scale share a shape. The key's address stays unique because the value holds on to it.
type ShapeCache = HashMap<(usize, Option<usize>, [u32; 3], bool), (Arc<Pieces>, SharedShape)>;

#[derive(Default)]
pub struct StaticObjects {
    /// Boxed, since the map's spare room would cost as much as the props.
    all: HashMap<Id, Box<StaticObject>>,
    animated: BTreeSet<Id>,
    pub index: SpatialIndex<Id>,
    pub batches: InstanceBatches,
    waters: SpatialIndex<Id>,
    pieces: Mutex<HashMap<AssetPath, Weak<Pieces>>>,
    shapes: Mutex<ShapeCache>,
}

impl StaticObjects {
    pub fn get(&self, id: Id) -> Option<&StaticObject> {
        self.all.get(&id).map(Box::as_ref)
    }

    pub fn pieces_of(&self, path: &AssetPath, scene: &Scene, assets: &Assets) -> Arc<Pieces> {
        let (model, baked) = (assets.model(path), scene.models.get(path));
        let is_current = |pieces: &Arc<Pieces>| {
            Arc::ptr_eq(&pieces.model, &model) && pieces.baked.as_ref().map(Arc::as_ptr) == baked.map(Arc::as_ptr)
        };
        let mut known = self.pieces.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(path).and_then(Weak::upgrade).filter(is_current).unwrap_or_else(|| {
            let pieces = Arc::new(Pieces::new(model.clone(), baked.cloned()));
            known.insert(path.clone(), Arc::downgrade(&pieces));
            pieces
        })
    }

    /// Makes the prop what the scene says. A figure that is only moved goes on with its clip.
    pub fn set(&mut self, id: Id, source: Option<&Arc<SceneObject>>, scene: &Scene, assets: &Assets, now: f64) {
        let old = self.all.remove(&id);
        old.iter()
            .filter_map(|old| Some((old.kind.as_ref()?, old.placed(id))))
            .for_each(|(kind, placed)| self.batches.remove(kind, &placed));
        self.animated.remove(&id);
        let object = source.and_then(|source| {
            let (transform, bounds, collider) = (Affine3A::IDENTITY, Bounds::EMPTY, OnceLock::new());
            let bare = StaticObject {
                source: source.clone(),
                pieces: None,
                transform,
                bounds,
                animator: None,
                kind: None,
                collider,
                planes: OnceLock::new(),
            };
            match &source.kind {
                SceneKind::Collider(collider) | SceneKind::Water(collider) => {
                    Some(StaticObject { bounds: Bounds::of(collider.points.iter().copied()), ..bare })
                }
                SceneKind::Model(placement) => {
                    let (pieces, transform) =
                        (self.pieces_of(&placement.model, scene, assets), placement.transform.matrix());
                    let model = &pieces.model;
                    let kept = old
                        .as_ref()
                        .filter(|old| old.pieces.as_ref().is_some_and(|known| Arc::ptr_eq(&known.model, model)))
                        .and_then(|old| old.animator.clone());
                    let mut animator = kept
                        .or_else(|| (!model.clips.is_empty()).then(|| Animator::new(id, model, &placement.clip, now)));
                    if let Some(animator) = &mut animator {
                        animator.play(model, &placement.clip, now);
                    }
                    let clips = animator.as_ref().map_or(vec![None], |animator| animator.clips(model));
                    let own = clips.into_iter().map(|clip| model.bounds(clip));
                    let lower_levels = if model.is_skinned() { &[] } else { &pieces.levels[..] };
                    let lower = lower_levels.iter().skip(1).flatten().map(|piece| piece.bounds);
                    let bounds = own.chain(lower).fold(Bounds::EMPTY, Bounds::union).transformed(&transform);
                    let animated = animator.as_ref().filter(|animator| !animator.is_at_rest()).map(|_| id);
                    let kind = InstanceKey {
                        model: placement.model.clone(),
                        skin: placement.skin,
                        material: placement.material.clone(),
                        mirrored: transform.matrix3.determinant() < 0.0,
                        animated,
                    };
                    Some(StaticObject {
                        transform,
                        bounds,
                        animator,
                        kind: bounds.valid().map(|_| kind),
                        pieces: Some(pieces),
                        ..bare
                    })
                }
                SceneKind::Terrain(terrain) => Some(StaticObject { bounds: terrain.bounds(), ..bare }),
                SceneKind::Entity(_) | SceneKind::Foliage(..) => None,
            }
        });
        let bounds = object.as_ref().and_then(|object| object.bounds.valid()).map(Into::into);
        let is_water = source.is_some_and(|source| matches!(source.kind, SceneKind::Water(_)));
        let (solid, water) = if is_water { (None, bounds) } else { (bounds, None) };
        self.index.set(id, solid);
        self.waters.set(id, water);
        let Some(object) = object else { return };
        if let Some((kind, pieces)) = object.kind.clone().zip(object.pieces.as_ref()) {
            self.animated.extend(kind.animated);
            self.batches.add(kind, object.placed(id), pieces, assets);
        }
        self.all.insert(id, object.into());
    }

    pub fn animator_mut(&mut self, id: Id) -> Option<&mut Animator> {
        self.all.get_mut(&id)?.animator.as_mut()
    }

    /// Of those that are not at rest.
    pub(crate) fn animators(&self) -> impl Iterator<Item = (Id, Animator)> {
        self.animated.iter().filter_map(|id| Some((*id, self.get(*id)?.animator.clone()?)))
    }

    /// Unless the level now gives it another clip.
    pub(crate) fn continue_animator(&mut self, id: Id, other: Animator) {
        if let Some(StaticObject { animator: Some(animator), pieces: Some(pieces), .. }) =
            self.all.get_mut(&id).map(Box::as_mut)
            && animator.name == other.name
        {
            animator.continue_from(other, &pieces.model);
        }
    }

    pub fn step(&mut self, now: f64) {
        for id in &self.animated {
            if let Some(StaticObject { animator: Some(animator), pieces: Some(pieces), .. }) =
                self.all.get_mut(id).map(Box::as_mut)
            {
                animator.step(&pieces.model, now);
            }
        }
    }

    pub fn any_moving(&self, now: f64) -> bool {
        let mut figures = self
            .animated
            .iter()
            .filter_map(|id| self.get(*id))
            .filter_map(|figure| figure.animator.as_ref().zip(figure.pieces.as_ref()));
        figures.any(|(animator, pieces)| animator.is_moving(&pieces.model, now))
    }

    pub fn collider(&self, id: Id) -> Option<&(Pose, SharedShape)> {
        let object = self.get(id)?;
        object.collider.get_or_init(|| self.make_collider(object)).as_ref()
    }

    fn make_collider(&self, object: &StaticObject) -> Option<(Pose, SharedShape)> {
        match &object.source.kind {
            SceneKind::Collider(collider) | SceneKind::Water(collider) => {
                // About its own centre, so that precision does not depend on where it is.
                let center = object.bounds.valid()?.center();
                Some((
                    Pose::from_translation(center),
                    shape_of(std::slice::from_ref(collider), |point| point - center)?,
                ))
            }
            SceneKind::Terrain(terrain) => Some(terrains::collider(terrain)),
            SceneKind::Model(placement) if placement.solid => {
                let transform = &placement.transform;
                let rotation: Quat = transform.orientation().as_quat();
                let shape =
                    self.model_shape(object.pieces.as_ref()?, &placement.clip, transform.scale.as_vec3(), false)?;
                Some((Pose::from_parts(transform.position.as_vec3(), rotation), shape))
            }
            _ => None,
        }
    }

    /// With no shapes of its own, a still model collides as its triangles, and a moving one as the hull of its first
    /// frame.
    pub fn model_shape(&self, pieces: &Arc<Pieces>, clip: &str, scale: Vec3, convex: bool) -> Option<SharedShape> {
        let (mut shapes, model) = (self.shapes.lock().unwrap_or_else(PoisonError::into_inner), &pieces.model);
        let clip = model.find_clip(clip);
        let key = (Arc::as_ptr(pieces).addr(), clip, scale.to_array().map(f32::to_bits), convex);
        if let Some((_, shape)) = shapes.get(&key) {
            return Some(shape.clone());
        }
        let plain = || {
            let (points, triangles) = model.triangles(&model.pose(clip, 0.0));
            [if clip.is_some() || convex { Collider::hull(points) } else { Collider { points, triangles } }]
        };
        let scaled = |point: Vec3| point * scale;
        let own = pieces.shapes().filter(|own| !convex || own.iter().all(|collider| collider.triangles.is_empty()));
        let shape = own.map_or_else(|| shape_of(&plain(), scaled), |own| shape_of(own, scaled))?;
        if shapes.len().is_power_of_two() {
            shapes.retain(|_, (_, shape)| Arc::strong_count(&shape.0) > 1);
        }
        shapes.insert(key, (pieces.clone(), shape.clone()));
        Some(shape)
    }

    /// The first surface that a ray runs into from outside.
    pub fn cast(&self, ray: &Ray, reach: f32) -> Option<RayHit> {
        let query = rapier3d::prelude::Ray::new(ray.origin, ray.direction);
        let hits = self.index.along(ray, reach).into_iter().filter_map(|(_, id)| {
            let (pose, shape) = self.collider(id)?;
            let hit = shape.cast_ray_and_get_normal(pose, &query, reach, true)?;
            (hit.time_of_impact > 0.0).then_some(RayHit { distance: hit.time_of_impact, normal: hit.normal })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub fn is_solid_at(&self, point: Vec3) -> bool {
        self.holds(&self.index, point)
    }

    pub fn is_water_at(&self, point: Vec3) -> bool {
        self.holds(&self.waters, point)
    }

    /// For a point in water: the height of the surface over it, and the material there, if that is a file's.
    pub fn water_surface(&self, point: Vec3) -> Option<(f32, Option<&AssetPath>)> {
        let above = |from: Vec3| {
            let up = rapier3d::prelude::Ray::new(from, Vec3::Y);
            self.waters.overlapping([from; 2]).find_map(|id| {
                let (pose, shape) = self.collider(id).filter(|(pose, shape)| shape.contains_point(pose, from))?;
                Some((from.y + shape.cast_ray(pose, &up, f32::MAX, false)?, self.get(id)?.source.surface.as_ref()))
            })
        };
        // One brush of water may lie on another.
        std::iter::successors(above(point), |(height, _)| above(point.with_y(height + 0.01))).take(64).last()
    }

    fn holds(&self, index: &SpatialIndex<Id>, point: Vec3) -> bool {
        let mut colliders = index.overlapping([point; 2]).filter_map(|id| self.collider(id));
        colliders.any(|(pose, shape)| shape.contains_point(pose, point))
    }
}
