//! What visibility depends on, gathered from a level edit by edit.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use rpds::RedBlackTreeMapSync;
use transom_assets::Assets;
use transom_core::component::SEALS;
use transom_core::{Body, Bounds, ClassSchema, Component, Id, Properties, Role, Schemas};
use transom_geometry::{Plane, Ray, Solid};
use transom_level::{Brush, Entity, Tree};
use transom_scene::visibility::{ENCLOSURE, INDOOR, OUTDOOR};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::partition::Wall;
use super::polygon::{self, Extent, Polygon};
use crate::surfaces::Surfaces;

/// An entity's origin is often on the floor, so it is taken to be this much higher, in metres.
const SEED_LIFT: f64 = 0.01;

/// How the names begin of those of Source's classes that mappers leave anywhere.
const LOGIC: [&str; 4] = ["logic_", "math_", "filter_", "game_"];

/// A brush that blocks sight, or polygons that only force a split.
pub struct Divider {
    shape: Shape,
    pub extent: Extent,
    /// In square metres: how much it could hide.
    pub largest_face: f64,
    pub key: u64,
}

enum Shape {
    Brush(Arc<Solid>),
    Hint(Vec<(Plane, Polygon)>),
}

impl PartialEq for Divider {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Divider {
    fn new(shape: Shape) -> Option<Arc<Self>> {
        let mut divider = Self { shape, extent: Extent::default(), largest_face: 0.0, key: 0 };
        let mut corners = Vec::with_capacity(24);
        let mut largest_face = 0.0;
        for (_, face) in divider.faces() {
            largest_face = polygon::area(&face).max(largest_face);
            corners.extend(face);
        }
        divider.key = xxh3_64_with_seed(bytemuck::cast_slice(&corners), divider.solid().is_some().into());
        (divider.largest_face, divider.extent) = (largest_face, polygon::extent_of(corners.iter().copied()));
        (!corners.is_empty()).then(|| divider.into())
    }

    fn of_brush(brush: &Brush, solid: &Arc<Solid>, is_see_through: bool) -> Option<Arc<Self>> {
        if brush.content() == Role::Hint {
            let sides = solid.sides().filter(|(index, _)| brush.faces[*index].role == Role::Hint);
            return Self::new(Shape::Hint(
                sides.map(|(index, plane)| (*plane, solid.polygon(index).collect())).collect(),
            ));
        }
        (occludes(brush) && !is_see_through).then(|| Self::new(Shape::Brush(solid.clone())))?
    }

    /// The plane through the middle of a door, so that an opening lies within it.
    fn of_door(placement: &Affine3A, own: Bounds) -> Option<Arc<Self>> {
        let (own, axis) = (own.valid()?, own.size().min_position());
        let middle = polygon::rectangle([own.min, own.max].map(Vec3::as_dvec3), axis, own.center()[axis].into());
        let corners = Vec::from_iter(middle.iter().map(|corner| placement.as_daffine3().transform_point3(*corner)));
        Self::new(Shape::Hint(vec![(Plane::through([corners[0], corners[1], corners[2]])?, corners)]))
    }

    fn solid(&self) -> Option<&Solid> {
        if let Shape::Brush(solid) = &self.shape { Some(solid) } else { None }
    }

    fn hints(&self) -> &[(Plane, Polygon)] {
        if let Shape::Hint(faces) = &self.shape { faces } else { &[] }
    }

    pub fn is_hint(&self) -> bool {
        self.solid().is_none()
    }

    pub fn corners(&self) -> impl Iterator<Item = &DVec3> {
        self.solid()
            .map_or(&[][..], |solid| &solid.vertices)
            .iter()
            .chain(self.hints().iter().flat_map(|(_, face)| face))
    }

    pub fn faces(&self) -> impl Iterator<Item = (Plane, Polygon)> {
        let of_solid = self
            .solid()
            .into_iter()
            .flat_map(|solid| solid.sides().map(|(index, plane)| (*plane, solid.polygon(index).collect())));
        of_solid.chain(self.hints().iter().cloned())
    }

    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        self.faces().map(|(plane, face)| Wall::new(plane, face, self.is_hint()))
    }

    /// A hint holds nothing.
    pub fn holds(&self, point: DVec3, slack: f64) -> bool {
        self.solid().is_some_and(|solid| solid.sides().all(|(_, plane)| plane.height_of(point) <= slack))
    }
}

fn occludes(brush: &Brush) -> bool {
    let blocks = |role| matches!(role, Role::Solid | Role::Nodraw | Role::Sky);
    !brush.detail
        && blocks(brush.content())
        && brush.faces.iter().all(|face| blocks(face.role) || face.role == Role::Skip)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Enclosure {
    /// An entity leaks only from what looks like a room.
    #[default]
    Guess,
    Indoor,
    Outdoor,
}

/// Cloning it is free.
#[derive(Clone, Default)]
pub struct Structure {
    pub dividers: RedBlackTreeMapSync<Id, Arc<Divider>>,
    /// Of entities that are points, each with whether it belongs where a player may be, as logic need not.
    origins: RedBlackTreeMapSync<Id, (DVec3, bool)>,
    /// Into each storage box's unit cube.
    stores: RedBlackTreeMapSync<Id, Affine3A>,
    pub enclosure: Enclosure,
}

/// What an edit did to a [`Structure`].
#[derive(Clone, Copy, Default)]
pub struct Changed {
    /// What was proved about it no longer holds.
    pub shape: bool,
    /// It may have begun or ceased to leak.
    pub occupants: bool,
}

/// What a baker knows of the level.
pub struct Sources<'a> {
    pub tree: &'a Tree,
    pub surfaces: &'a Surfaces,
    pub schemas: &'a Schemas,
    pub assets: &'a Assets,
}

fn set<V: PartialEq>(map: &mut RedBlackTreeMapSync<Id, V>, id: Id, value: Option<V>) -> bool {
    let differs = map.get(&id) != value.as_ref();
    match value {
        Some(value) if differs => map.insert_mut(id, value),
        None if differs => drop(map.remove_mut(&id)),
        _ => {}
    }
    differs
}

impl Structure {
    pub fn update(&mut self, touched: &BTreeSet<Id>, settings: Option<&Properties>, sources: &Sources) -> Changed {
        let (mut changed, Sources { tree, surfaces, schemas, .. }) = (Changed::default(), sources);
        let entity_of = |id| {
            let entity = tree.get(id)?.entity()?;
            (!tree.is_excluded(id)).then(|| (entity, schemas.class(&entity.class)))
        };
        let divider_of = |&id: &Id| match (tree.get(id)?.brush(), entity_of(id)) {
            (Some(brush), _) if tree.owner(id).is_none() && !tree.is_excluded(id) => {
                Divider::of_brush(brush, surfaces.solid(id)?, surfaces.is_see_through(id))
            }
            (_, Some((entity, Some(class)))) if class.has(Component::Door) => {
                let seals = class.get(SEALS, &entity.properties) || surfaces.is_opaque(id, tree);
                seals.then(|| Divider::of_door(&entity.transform.matrix(), sources.body_bounds(id, entity, class)))?
            }
            _ => None,
        };
        for (&id, divider) in touched.iter().zip(crate::map_each(touched, divider_of)) {
            let entity = entity_of(id);
            changed.shape |= set(&mut self.dividers, id, divider);
            let point_entity = if tree.has_children(id) { None } else { entity };
            let origin = point_entity.map(|(Entity { transform, class: name, .. }, class)| {
                let is_placed =
                    || transform.position != DVec3::ZERO && !LOGIC.iter().any(|start| name.starts_with(start));
                (transform.position, class.map_or_else(is_placed, |class| class.needs_room))
            });
            let store = entity.filter(|(_, class)| class.is_some_and(|class| class.body == Body::Storage));
            changed.occupants |= set(&mut self.origins, id, origin)
                | set(&mut self.stores, id, store.map(|store| store.0.transform.matrix().inverse()));
        }
        if let Some(settings) = settings {
            let enclosure = match settings.get(ENCLOSURE).and_then(|value| value.as_str()) {
                Some(INDOOR) => Enclosure::Indoor,
                Some(OUTDOOR) => Enclosure::Outdoor,
                _ => Enclosure::Guess,
            };
            changed.occupants |= std::mem::replace(&mut self.enclosure, enclosure) != enclosure;
        }
        changed
    }

    /// Of all that a bake reads.
    pub fn key(&self) -> u128 {
        let mut hasher = Xxh3::with_seed(self.enclosure as u64);
        hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
        for (id, divider) in &self.dividers {
            hasher.update(bytemuck::bytes_of(&[id.0, divider.key]));
        }
        for (id, at, can_leak) in self.origins() {
            hasher.update(bytemuck::bytes_of(&[id.0, can_leak.into()]));
            hasher.update(bytemuck::bytes_of(&at));
        }
        hasher.digest128()
    }

    pub fn origins(&self) -> impl Iterator<Item = (Id, DVec3, bool)> {
        let is_stored = |point: Vec3| self.stores.values().any(|to_own| Body::stores(to_own.transform_point3(point)));
        self.origins
            .iter()
            .map(move |(id, &(at, can_leak))| (*id, at + DVec3::Y * SEED_LIFT, can_leak && !is_stored(at.as_vec3())))
    }

    /// Whether a way from there to the outside is a mistake. A room with one side missing still looks like a room.
    pub fn is_meant_to_be_sealed_at(&self, point: DVec3) -> bool {
        let is_walled = |direction: &Vec3| {
            let (ray, across) = (Ray { origin: point.as_vec3(), direction: *direction }, direction.cmpeq(Vec3::ZERO));
            let is_in_line = |[min, max]: Extent| (min.cmple(point) & max.cmpge(point) | !across).all();
            self.dividers
                .values()
                .filter(|divider| is_in_line(divider.extent))
                .filter_map(|divider| divider.solid())
                .any(|solid| solid.cast(&ray).is_some())
        };
        match self.enclosure {
            Enclosure::Guess => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter(is_walled).count() >= 5,
            stated => stated == Enclosure::Indoor,
        }
    }
}

impl Sources<'_> {
    /// In the entity's own axes.
    fn body_bounds(&self, id: Id, entity: &Entity, class: &ClassSchema) -> Bounds {
        let (brushes, to_own) = (self.surfaces.body(id, self.tree), entity.transform.matrix().inverse());
        let corners = brushes.iter().flat_map(|(_, hull)| &hull.points).map(|point| to_own.transform_point3(*point));
        let of_model = || Some(self.assets.model(&class.model(&entity.properties)?).bounds(None));
        Bounds::of(corners).valid().or_else(of_model).unwrap_or(Bounds::EMPTY)
    }
}
