//! The brushes and models of a world: what is drawn and collided with.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use glam::{Affine3A, Quat, Vec3};
use rapier3d::prelude::{Pose, SharedShape};
use transom_formats::{Assets, Bounds, Collider, Id, Model, SceneKind, SceneObject};
use transom_geometry::{Ray, RayHit, SpatialIndex};

pub(crate) struct Prop {
    pub source: Arc<SceneObject>,
    pub model: Arc<Model>,
    pub transform: Affine3A,
    pub bounds: Bounds,
    pub skin: u32,
    pub clip: Option<usize>,
    /// The world's time when the clip began.
    pub clip_start: f64,
    /// Made when first needed: most props are never touched while editing.
    collider: OnceLock<Option<(Pose, SharedShape)>>,
}

/// The model of a brush, which is drawn with its region.
static NOTHING: LazyLock<Arc<Model>> = LazyLock::new(Arc::default);

impl Prop {
    /// None for an entity.
    pub fn new(source: &Arc<SceneObject>, assets: &Assets, now: f64) -> Option<Self> {
        let (model, transform, skin, clip) = match &source.kind {
            SceneKind::Collider(_) => (NOTHING.clone(), Affine3A::IDENTITY, 0, None),
            SceneKind::Model(placement) => {
                let model = assets.model(&placement.model);
                let clip = model.find_clip(&placement.clip);
                (model, placement.transform.matrix(), placement.skin, clip)
            }
            SceneKind::Entity(_) => return None,
        };
        // A loop follows the world's own clock, so that its pose can be known from outside.
        let clip_start = if clip.is_some_and(|clip| model.clips[clip].looped) { 0.0 } else { now };
        let bounds = match &source.kind {
            SceneKind::Collider(collider) => Bounds::of(collider.points.iter().copied()),
            _ => model.bounds(clip).transformed(&transform),
        };
        Some(Self {
            source: source.clone(),
            model,
            transform,
            bounds,
            skin,
            clip,
            clip_start,
            collider: OnceLock::new(),
        })
    }
}

/// Copies of a model at one scale share a shape. The key's address stays unique because the value holds the model.
type ShapeCache = HashMap<(usize, Option<usize>, [u32; 3]), (Arc<Model>, SharedShape)>;

#[derive(Default)]
pub(crate) struct Props {
    all: HashMap<Id, Prop>,
    animated: BTreeSet<Id>,
    pub index: SpatialIndex<Id>,
    /// Those with a model to draw.
    pub drawn: SpatialIndex<Id>,
    shapes: Mutex<ShapeCache>,
}

impl Props {
    pub fn get(&self, id: Id) -> Option<&Prop> {
        self.all.get(&id)
    }

    pub fn set(&mut self, id: Id, prop: Option<Prop>) {
        let place = prop.as_ref().and_then(|prop| prop.bounds.valid()).map(Into::into);
        self.index.set(id, place);
        self.drawn.set(id, place.filter(|_| prop.as_ref().is_some_and(|prop| !prop.model.parts.is_empty())));
        self.animated.remove(&id);
        let old = self.all.remove(&id);
        let Some(mut prop) = prop else { return };
        if prop.clip.is_some() {
            self.animated.insert(id);
        }
        // Moving a figure does not restart its clip.
        if let Some(old) = old.filter(|old| old.clip == prop.clip && Arc::ptr_eq(&old.model, &prop.model)) {
            prop.clip_start = old.clip_start;
        }
        self.all.insert(id, prop);
    }

    pub fn any_moving(&self, now: f64) -> bool {
        let mut props = self.animated.iter().filter_map(|id| self.get(*id));
        props.any(|prop| prop.clip.is_some_and(|clip| prop.model.clips[clip].is_moving_after(now - prop.clip_start)))
    }

    pub fn collider(&self, id: Id) -> Option<&(Pose, SharedShape)> {
        let prop = self.get(id)?;
        prop.collider.get_or_init(|| self.make_collider(prop)).as_ref()
    }

    fn make_collider(&self, prop: &Prop) -> Option<(Pose, SharedShape)> {
        match &prop.source.kind {
            SceneKind::Collider(Collider { points, triangles }) => {
                // About its own centre, so that precision does not depend on where it is.
                let center = prop.bounds.valid()?.center();
                let points: Vec<Vec3> = points.iter().map(|point| *point - center).collect();
                let shape = if triangles.is_empty() {
                    convex_hull(&points)?
                } else {
                    SharedShape::trimesh(points, triangles.clone()).ok()?
                };
                Some((Pose::from_translation(center), shape))
            }
            SceneKind::Model(placement) if placement.solid => {
                let transform = &placement.transform;
                let rotation: Quat = transform.orientation().as_quat();
                let shape = self.model_shape(prop, transform.scale.as_vec3())?;
                Some((Pose::from_parts(transform.position.as_vec3(), rotation), shape))
            }
            _ => None,
        }
    }

    /// A still model collides as its triangles, and a moving one as the hull of its first frame.
    fn model_shape(&self, prop: &Prop, scale: Vec3) -> Option<SharedShape> {
        let mut shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (Arc::as_ptr(&prop.model).addr(), prop.clip, scale.to_array().map(f32::to_bits));
        if let Some((_, shape)) = shapes.get(&key) {
            return Some(shape.clone());
        }
        let (mut positions, triangles) = prop.model.triangles(&prop.model.pose(prop.clip, 0.0));
        positions.iter_mut().for_each(|position| *position *= scale);
        Bounds::of(positions.iter().copied()).valid()?;
        let shape = if prop.clip.is_some() {
            convex_hull(&positions)?
        } else {
            SharedShape::trimesh(positions, triangles).ok()?
        };
        if shapes.len().is_power_of_two() {
            shapes.retain(|_, (_, shape)| Arc::strong_count(&shape.0) > 1);
        }
        shapes.insert(key, (prop.model.clone(), shape.clone()));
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
        let mut colliders = self.index.overlapping([point; 2]).filter_map(|id| self.collider(id));
        colliders.any(|(pose, shape)| shape.contains_point(pose, point))
    }
}

fn convex_hull(points: &[Vec3]) -> Option<SharedShape> {
    (points.len() >= 4).then(|| SharedShape::convex_hull(points)).flatten()
}
