//! The level's own terrains, species and splines. A terrain is here as roads and rivers leave it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use transom_core::Id;
use transom_level::foliage::Sapling;
use transom_level::{Foliage, Kind, Object, Terrain};

use super::set_entry;

#[derive(Default)]
pub struct LandscapeIndex {
    objects: BTreeMap<Id, Arc<Object>>,
}

impl LandscapeIndex {
    pub(super) fn update(&mut self, id: Id, own: Option<&Arc<Object>>) {
        let object = own.filter(|object| matches!(object.kind, Kind::Terrain(_) | Kind::Foliage(_) | Kind::Spline(_)));
        set_entry(&mut self.objects, id, object.cloned());
    }

    pub fn terrains(&self) -> impl Iterator<Item = (Id, &Terrain)> {
        self.objects.iter().filter_map(|(id, object)| Some((*id, object.terrain()?)))
    }

    pub fn species(&self) -> impl Iterator<Item = (Id, &Foliage)> {
        self.objects.iter().filter_map(|(id, object)| Some((*id, object.foliage()?)))
    }

    pub fn splines(&self) -> impl Iterator<Item = Id> {
        self.objects.iter().filter(|(_, object)| object.spline().is_some()).map(|(id, _)| *id)
    }

    pub(crate) fn pose_of(&self, tree: &Sapling, align: f32) -> Option<(Vec3, Quat)> {
        tree.pose(align, |at| self.terrains().find_map(|(_, terrain)| terrain.surface(at)))
    }
}
