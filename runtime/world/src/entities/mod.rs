//! Entities as they are now, with their components and the signals between them. What they do is in `sim`.

pub mod appearance;
pub mod components;
pub mod faults;
pub mod following;
pub mod handle;
pub mod instance;
pub mod lighting;
pub mod shapes;
pub mod signals;
pub mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use transom_core::component::SEALS;
use transom_core::{Component, Id};
use transom_geometry::SpatialIndex;
use transom_level::Names;

use self::faults::Faults;
use self::instance::{EntityInstance, affine};
use self::signals::Signals;
use crate::clock::Clock;
use crate::scene::components::SceneComponents;

/// The player is an entity too, so that it takes inputs and has a body to draw.
pub const PLAYER: Id = Id(u64::MAX);

#[derive(Clone)]
struct Slot {
    /// Shared with snapshots until it changes.
    entity: Arc<EntityInstance>,
    is_in_changed: bool,
}

#[derive(Clone, Default)]
pub struct Entities {
    all: BTreeMap<Id, Slot>,
    /// Those that may have changed since the last tick began.
    changed: Vec<Id>,
    pub names: Names,
    /// Those with a model or brushes.
    pub drawn: BTreeSet<Id>,
    /// Those that are shrinking away.
    pub fading: BTreeSet<Id>,
    pub followers: BTreeSet<Id>,
    pub loose: BTreeSet<Id>,
    /// Portals, mirrors and monitors.
    pub portals: BTreeSet<Id>,
    /// Doors that close openings.
    pub seals: BTreeSet<Id>,
    /// Of the AI grid.
    pub seeds: BTreeSet<Id>,
    pub player_starts: BTreeSet<Id>,
    /// Of those that have volumes, along their moves in this tick.
    pub volumes: SpatialIndex<Id>,
    pub scene_components: SceneComponents,
    pub signals: Signals,
    pub faults: Faults,
    /// Poses, animations and signals are all timed by it.
    pub clock: Clock,
    /// Tells the store from every other, in which the same ids mean other things. A saved game keeps it.
    pub(crate) serial: u64,
}

impl Entities {
    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, serial: fastrand::u64(..), ..Self::default() }
    }

    /// Those that are not stored.
    pub fn active(&self) -> impl Iterator<Item = (Id, &EntityInstance)> {
        self.iter().filter(|(_, entity)| !entity.stored)
    }

    pub fn get(&self, id: Id) -> Option<&EntityInstance> {
        self.all.get(&id).map(|slot| &*slot.entity)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut EntityInstance> {
        let slot = self.all.get_mut(&id)?;
        if !std::mem::replace(&mut slot.is_in_changed, true) {
            self.changed.push(id);
        }
        Some(Arc::make_mut(&mut slot.entity))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &EntityInstance)> {
        self.all.iter().map(|(id, slot)| (*id, &*slot.entity))
    }

    /// Those that may have come, gone or changed since the last tick began, and all that play clips. Some come twice.
    pub(crate) fn changed(&self) -> impl Iterator<Item = Id> {
        self.changed.iter().copied()
    }

    /// Visits those that may have changed since the last call, and those for which `visit` then gave true.
    /// It takes the `Arc`, so that it need not copy what it leaves alone.
    pub(crate) fn visit_changed(&mut self, mut visit: impl FnMut(&mut Arc<EntityInstance>) -> bool) {
        self.changed.sort_unstable();
        self.changed.dedup();
        self.changed.retain(|id| {
            self.all.get_mut(id).is_some_and(|slot| {
                slot.is_in_changed = visit(&mut slot.entity);
                slot.is_in_changed
            })
        });
    }

    /// Those of a project's own classes. Not for moving them, since they do not count as changed.
    pub(crate) fn custom_mut(&mut self) -> impl Iterator<Item = (Id, &mut EntityInstance)> {
        let custom = self.all.iter_mut().filter(|(_, slot)| slot.entity.class.is_custom);
        custom.map(|(id, slot)| (*id, Arc::make_mut(&mut slot.entity)))
    }

    pub fn insert(&mut self, id: Id, entity: EntityInstance) {
        self.changed.push(id);
        self.names.set(&entity.source.name, id, true);
        let is_drawn = entity.class.body.owns_brushes() || entity.appearance.models.iter().any(Option::is_some);
        self.drawn.extend(is_drawn.then_some(id));
        self.fading.extend(entity.appearance.fading_since.map(|_| id));
        self.followers.extend(entity.carrier.map(|_| id));
        self.loose.extend(entity.loose().map(|_| id));
        self.portals.extend(entity.portal_kind.map(|_| id));
        self.seals
            .extend((entity.has(Component::Door) && (entity.get(SEALS) || entity.source.is_opaque)).then_some(id));
        self.seeds.extend(entity.has(Component::NavSeed).then_some(id));
        self.player_starts.extend(entity.has(Component::PlayerStart).then_some(id));
        self.all.insert(id, Slot { entity: entity.into(), is_in_changed: true });
    }

    pub fn remove(&mut self, id: Id) -> Option<EntityInstance> {
        let entity = Arc::unwrap_or_clone(self.all.remove(&id)?.entity);
        self.changed.push(id);
        self.names.set(&entity.source.name, id, false);
        let Self { drawn, fading, followers, loose, portals, seals, seeds, player_starts, .. } = self;
        for set in [drawn, fading, followers, loose, portals, seals, seeds, player_starts] {
            set.remove(&id);
        }
        Some(entity)
    }

    /// An entity, and after it all that follow it.
    pub fn family(&self, id: Id) -> Vec<Id> {
        let (mut family, mut next) = (vec![id], 0);
        while let Some(&carrier) = family.get(next) {
            let follows = |follower: &&Id| {
                **follower != id && self.get(**follower).is_some_and(|other| other.carrier == Some(carrier))
            };
            family.extend(self.followers.iter().filter(follows));
            next += 1;
        }
        family
    }
}

impl Entities {
    pub(crate) fn set_enabled(&mut self, id: Id, enabled: bool) {
        if let Some(entity) = self.get_mut(id) {
            entity.enabled = enabled;
            if entity.has(Component::HiddenWhenOff) {
                entity.appearance.hidden = !enabled;
            }
        }
        self.refresh(id);
    }

    /// Brings its scene component and its volume up to date, after it has moved, been switched, come or gone.
    pub(crate) fn refresh(&mut self, id: Id) {
        let entity = self.get(id).filter(|entity| !entity.stored);
        let component = entity.filter(|entity| entity.enabled).and_then(|entity| {
            let component = entity.scene_component.as_deref()?.clone();
            Some(if entity.pose == entity.rest {
                component
            } else {
                component.moved(&affine(&(entity.pose * entity.rest.inverse())))
            })
        });
        let volume = entity.and_then(EntityInstance::swept_bounds);
        self.scene_components.set(id, component);
        self.volumes.set(id, volume.map(Into::into));
    }
}

#[cfg(test)]
mod tests {
    use transom_core::ClassSchema;
    use transom_core::Transform;
    use transom_core::component::BRIGHTNESS;
    use transom_core::component::COLOR;
    use transom_core::component::ON;
    use transom_core::component::REACH;
    use transom_level::Entity;
    use transom_scene::SceneKind;
    use transom_scene::SceneObject;

    use super::*;
    use crate::scene::StaticScene;

    /// Whatever its components, it has the properties of a sun and of an AI seed.
    fn store_of(components: &[Component]) -> Entities {
        let properties = vec![
            REACH.number("", 5.0, 0.0..=9.0, ""),
            BRIGHTNESS.number("", 1.0, 0.0..=9.0, ""),
            COLOR.color("", [1.0; 3]),
            ON.flag("", true),
        ];
        let class = Arc::new(ClassSchema { components: components.into(), properties, ..ClassSchema::default() });
        let source = SceneObject::new("", SceneKind::Entity(Entity::new("", Transform::default()))).into();
        let mut entities = Entities::new(Clock::default());
        if let Some(entity) = instance::instantiate(&StaticScene::empty(), &entities, Id(1), &source, &class) {
            entities.insert(Id(1), entity);
        }
        entities.refresh(Id(1));
        entities
    }

    #[test]
    fn a_copy_of_the_store_shares_an_entity_until_that_changes() {
        let mut entities = store_of(&[]);
        let snapshot = entities.clone();
        assert!(Arc::ptr_eq(&entities.all[&Id(1)].entity, &snapshot.all[&Id(1)].entity));
        entities.set_enabled(Id(1), false);
        assert_eq!([&entities, &snapshot].map(|store| store.all[&Id(1)].entity.enabled), [false, true]);
    }

    #[test]
    fn components_say_what_an_entity_is_and_the_names_of_properties_do_not() {
        let plain = store_of(&[]);
        assert!(plain.get(Id(1)).is_some() && plain.seeds.is_empty() && plain.scene_components.sun().is_none());
        let mut declared = store_of(&[Component::NavSeed, Component::Sun, Component::Switch(ON)]);
        assert!(declared.seeds.contains(&Id(1)) && declared.scene_components.sun().is_some());
        declared.set_enabled(Id(1), false);
        assert!(declared.scene_components.sun().is_none());
    }

    #[test]
    fn a_handle_means_nothing_to_another_store() {
        let [one, other] = [store_of(&[]), store_of(&[])];
        assert!(one.info(one.handle(Id(1))).is_some() && other.info(one.handle(Id(1))).is_none());
    }
}
