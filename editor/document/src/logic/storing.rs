//! Storage boxes, and putting things into them.

use std::collections::{BTreeSet, HashSet};

use glam::{DVec3, Vec3};
use transom_formats::level::{Entity, Kind, Object};
use transom_formats::{Body, ClassSchema, Id, PropertyKind, PropertySchema, Transform};

use crate::{Document, Motion, Placeable, Refusal};

/// Between a new box and the level, in metres.
const GAP: f64 = 3.0;

pub(super) fn template_property(class: &ClassSchema) -> Option<(&PropertySchema, &str)> {
    class
        .properties
        .iter()
        .find_map(|it| if let PropertyKind::Stored(class) = &it.kind { Some((it, class.as_str())) } else { None })
}

impl Document {
    pub(super) fn storage_boxes(&self) -> impl Iterator<Item = Id> {
        let classes = self.schemas().classes.iter().filter(|class| class.body == Body::Storage);
        classes.filter_map(|class| self.checks.classes.get(&class.name)).flatten().copied()
    }

    fn box_holds(&self, storage: Id, point: Vec3) -> bool {
        let local = self.entity(storage).map(|it| it.transform.matrix().inverse().transform_point3(point));
        local.is_some_and(Body::stores)
    }

    /// By where it lies, as the world tells it.
    pub fn is_stored(&self, id: Id) -> bool {
        let origin = || Some(self.object(id)?.transform()?.position.as_vec3());
        let anchor = || if self.tree.has_children(id) { self.center_of(id) } else { origin() };
        self.class_of(id).is_none_or(|class| class.body != Body::Storage)
            && self.storage_boxes().any(|storage| anchor().is_some_and(|point| self.box_holds(storage, point)))
    }

    pub(super) fn is_model(&self, id: Id) -> bool {
        self.object(id).is_some_and(|object| matches!(object.kind, Kind::Model(_)))
    }

    /// Whether a spawner can copy it.
    pub(super) fn can_be_copied(&self, id: Id) -> bool {
        self.entity(id).is_some() || self.is_model(id) && self.is_stored(id)
    }

    /// The entities and models in storage boxes.
    pub fn stored(&self) -> BTreeSet<Id> {
        let places = self.storage_boxes().filter_map(|id| self.shapes.surfaces.get(id));
        let near = places
            .flat_map(|place| self.shapes.entities.overlapping(place).chain(self.shapes.surfaces.overlapping(place)));
        near.filter_map(|id| if self.is_model(id) { Some(id) } else { self.entity_of(id) })
            .filter(|id| self.is_stored(*id))
            .collect()
    }

    /// Beside all that there is. Gives it, and the middle of its floor.
    fn add_storage_box(&mut self, to_hold: DVec3) -> Result<(Id, DVec3), Refusal> {
        let class = self.schemas().classes.iter().find(|class| class.body == Body::Storage);
        let class = class.ok_or("No class of entity stores anything")?;
        let size = (to_hold + 1.0).ceil().max(class.placing.transform.scale);
        let beside =
            self.level_bounds().map_or(Vec3::ZERO, |it| it.center().with_x(it.max.x).with_y(it.min.y.max(0.0)));
        let floor = beside.as_dvec3().ceil() + DVec3::X * (GAP + size.x / 2.0);
        let entity =
            Entity::new(&class.name, Transform { scale: size, ..Transform::at(floor + DVec3::Y * size.y / 2.0) });
        let (id, name) = (self.new_id(), self.unused_name("Store", &mut HashSet::new()));
        self.put([(id, Object::new(&name, Kind::Entity(entity)).under(self.home()))])?;
        Ok((id, floor))
    }

    /// Makes a box outside the level, moves the selection into it if there is one, and selects both.
    pub fn store_selected(&mut self) -> Result<(), Refusal> {
        let is_storable =
            |id: Id| self.entity_of(id).is_some() || self.object(id).is_some_and(|it| it.brush().is_none());
        if !self.affected().into_iter().all(is_storable) {
            return Err("Plain brushes cannot be stored; tie them to an entity first".into());
        }
        let ids = self.selection_roots();
        let extent = self.extent_of(self.with_followers(ids.iter().copied()));
        self.edit("Store", |document| {
            let [min, max] = extent.unwrap_or_default();
            let (storage, floor) = document.add_storage_box(max - min)?;
            let base = min.midpoint(max).round().with_y(min.y);

            document.apply_motion(ids.iter().copied(), Motion::Move(floor - base))?;
            document.select(ids.iter().copied().chain([storage]));
            Ok(())
        })
    }

    /// Gives a spawner that has none something to copy, within the open transaction: for a plain spawner, whatever
    /// is stored and unused; else a stored entity of the class that it is meant for, which is made if there is none.
    pub(crate) fn supply_template(&mut self, spawner: Id) -> Result<(), Refusal> {
        let Some((property, class)) = self.class_of(spawner).and_then(template_property) else { return Ok(()) };
        let (key, class) = (property.name.clone(), class.to_owned());
        let known = self.checks.classes.get(&class).into_iter().flatten().copied().find(|id| self.is_stored(*id));
        let is_plain = self.entity(spawner).is_some_and(|entity| entity.class == "spawner");
        let is_unused = |id: &Id| {
            self.entity(*id).is_none_or(|entity| entity.link(ClassSchema::FOLLOWS).is_none())
                && self.namers(*id).iter().all(|(_, key)| *key == ClassSchema::FOLLOWS)
        };
        let unused =
            if is_plain { self.stored().into_iter().filter(|id| *id != spawner).find(is_unused) } else { None };
        let template = unused.or(known).map_or_else(|| self.store_new(class), Ok)?;
        self.set_property(spawner, &key, template.to_value())
    }

    fn store_new(&mut self, class: String) -> Result<Id, Refusal> {
        let floor_of = |id: Id| self.entity(id).map(|it| it.transform.matrix().transform_point3(Vec3::NEG_Y * 0.5));
        let places = self.storage_boxes().filter_map(|id| Some((id, floor_of(id)?)));
        let mut places = places.flat_map(|(id, floor)| [0.0, 1.25, -1.25].map(|x| (id, floor + Vec3::X * x)));
        let is_free = |point: Vec3| {
            self.shapes.entities.overlapping([point, point + Vec3::Y * 0.5]).all(|it| !self.is_stored(it))
        };
        let free = places.find(|(id, point)| self.box_holds(*id, *point) && is_free(*point)).map(|it| it.1.as_dvec3());
        drop(places);
        let floor = free.map_or_else(|| self.add_storage_box(DVec3::ZERO).map(|(_, floor)| floor), Ok)?;
        let lift = self.schemas().class(&class).map_or(0.0, |class| class.placing.clearance);
        let object =
            Motion::Move(floor + DVec3::Y * lift).applied_to(&self.instantiate(&Placeable::Class(class))?, true);
        let id = self.new_id();
        self.put([(id, object.under(self.home()))]).map(|()| id)
    }
}
