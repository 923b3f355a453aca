//! Putting assets and entities on the surface under the pointer.

use glam::{DVec3, Vec2, Vec3};
use transom_formats::level::{Entity, Instance, Kind, Object, Placement};
use transom_formats::{AssetKind, AssetPath, Id, PropertyKind, Transform};
use transom_geometry::{Camera, Plane};

use crate::tools::{Pointer, Snapping};
use crate::{Document, Hit, Refusal, Viewport};

/// With nothing under the pointer, things are put this many metres away.
const ARMS_LENGTH: f32 = 8.0;

/// What can be dragged into the level.
#[derive(Clone, Debug, PartialEq)]
pub enum Placeable {
    Asset(AssetPath),
    Class(String),
}

impl Document {
    /// The snapped point under a pixel and the normal there: on a surface, else on the ground grid, else in the air.
    pub fn spot(&self, viewport: &Viewport, pixel: Vec2, snapping: Snapping, ignored: Option<Id>) -> (DVec3, Vec3) {
        let ray = viewport.ray(pixel);
        let is_ignored = |id: Id| ignored.is_some_and(|ignored| id == ignored || self.is_inside(id, ignored));
        if let Some(hit) = self.cast(&ray, viewport.time, |id| !is_ignored(id) && !self.is_volume(id)) {
            return (self.snapped_on(&hit, snapping), hit.normal);
        }
        let normal = if viewport.is_flat() { -ray.direction } else { Vec3::Y };
        let is_near =
            |point: &Vec3| viewport.is_flat() || point.distance(ray.origin) < 50.0 + 20.0 * ray.origin.y.abs();
        let point = ray.on_plane(Vec3::ZERO, normal).filter(is_near).unwrap_or(ray.at(ARMS_LENGTH));
        (snapping.point(point.as_dvec3()), normal)
    }

    /// Snapped across the surface, and then put back on it.
    pub(crate) fn snapped_on(&self, hit: &Hit, snapping: Snapping) -> DVec3 {
        self.onto_surface(hit, snapping.point(hit.point.as_dvec3()), hit.normal.abs().max_position())
    }

    /// Moves a point along an axis into the plane of what was hit: exactly, if that is a brush.
    pub(crate) fn onto_surface(&self, hit: &Hit, mut point: DVec3, axis: usize) -> DVec3 {
        let exact = hit.face.zip(self.solid(hit.id)).map(|(face, solid)| solid.planes[face]);
        let plane = exact.unwrap_or(Plane::at(hit.point.as_dvec3(), hit.normal.as_dvec3()));
        point[axis] = 0.0;
        point[axis] = 0.0 - plane.height_of(point) / plane.normal[axis];
        if exact.is_none() {
            point[axis] = Snapping::FINE.length(point[axis]);
        }
        point
    }

    /// The object that dropping this would make, at the origin.
    pub fn instantiate(&self, placeable: &Placeable) -> Result<Object, Refusal> {
        let path = match placeable {
            Placeable::Asset(path) => path,
            Placeable::Class(name) => {
                let transform = self.schemas().class(name).map(|class| class.placing.transform).unwrap_or_default();
                return Ok(Object::new("", Kind::Entity(Entity::new(name, transform))));
            }
        };
        match AssetKind::of(path) {
            Some(AssetKind::Model) => {
                let model = self.assets.model(path);
                if model.parts.is_empty() {
                    return Err(Refusal(format!("{} holds only animation, and no mesh to place", path.file_name())));
                }
                Ok(Object::new("", Kind::Model(Placement::new(path, Transform::default()))))
            }
            Some(AssetKind::Effect(_)) => {
                let mut properties =
                    self.schemas().classes.iter().flat_map(|class| class.properties.iter().map(move |it| (class, it)));
                let (class, property) = (properties
                    .find(|(_, property)| matches!(property.kind, PropertyKind::Script { .. })))
                .ok_or_else(|| Refusal("No class of entity plays a script".into()))?;
                let mut entity = Entity::new(&class.name, Transform::default());
                property.store(&mut entity.properties, path.as_str().into());
                Ok(Object::new(path.stem(), Kind::Entity(entity)))
            }
            Some(AssetKind::Sound) => {
                let entity = Entity::new("sound", Transform::default()).with("sound", path.as_str());
                Ok(Object::new(path.stem(), Kind::Entity(entity)))
            }
            Some(AssetKind::Prefab) => Ok(Object::new("", Kind::Prefab(Instance::new(path, Transform::default())))),
            Some(AssetKind::Material) => Err(Refusal("Drop a material on a brush".into())),
            Some(AssetKind::Shader) => Err("A shader is used by choosing it in a material".into()),
            _ => Err(Refusal(format!("{} is used by naming it in a particle script", path.file_name()))),
        }
    }

    /// Adds an entity of a class that is a box, just large enough to hold the selection.
    pub fn enclose_selected(&mut self, class: &str) -> Result<(), Refusal> {
        let [min, max] = self.extent_of(self.affected()).ok_or("Select the room's walls, floor and ceiling")?;
        let entity = Entity::new(
            class,
            Transform { scale: (max - min).max(DVec3::splat(0.25)), ..Transform::at(min.midpoint(max)) },
        );
        self.edit("Enclose", |document| document.add([Object::new("", Kind::Entity(entity))]).map(drop))
    }

    /// Adds or moves object `id` to rest on what is under the pointer, within the open transaction.
    pub(crate) fn place(
        &mut self,
        id: Id,
        mut object: Object,
        pointer: &Pointer,
        snapping: Snapping,
    ) -> Result<(), Refusal> {
        let (mut point, normal) = self.spot(&pointer.viewport, pointer.pixel, snapping, Some(id));
        if let Kind::Model(placement) = &object.kind
            && let Some(bounds) = self.assets.model(&placement.model).bounds(None).valid()
        {
            let axis = normal.abs().max_position();
            let touching = if normal[axis] > 0.0 { bounds.min } else { bounds.max };
            // An origin that is nearly at that side was meant to be on it, whatever scale the model is given later.
            if touching[axis].abs() > bounds.size()[axis] * 0.005 {
                point[axis] -= Snapping::FINE.length(touching[axis].into());
            }
        }
        let placing = object
            .entity()
            .and_then(|it| self.schemas().class(&it.class))
            .map(|class| class.placing)
            .unwrap_or_default();
        if let Some(transform) = object.transform_mut() {
            transform.position = point + Snapping::FINE.point(normal.as_dvec3() * placing.clearance);
            if placing.hangs > 0.0 && normal.y > 0.7 {
                let up = transom_geometry::Ray { origin: point.as_vec3() + Vec3::Y * 0.1, direction: Vec3::Y };
                let ceiling = self.cast(&up, 0.0, |other| other != id).map(|hit| self.onto_surface(&hit, point, 1).y);
                transform.position.y =
                    ceiling.filter(|y| *y < point.y + placing.hangs * 2.0).unwrap_or(point.y + placing.hangs);
            }
            if placing.faces_surface {
                transform.set_orientation(Camera::looking_at(Vec3::ZERO, -normal).orientation.as_dquat());
            }
            if let Some((position, orientation)) = pointer.fit.filter(|_| placing.fits_surface) {
                transform.position = (position.as_dvec3() * 1e4).round() / 1e4 + 0.0;
                transform.set_orientation(orientation.as_dquat());
            }
        }
        let parent = object.parent.or(self.home());
        self.put([(id, object.under(parent))])?;
        self.select([id]);
        Ok(())
    }
}
