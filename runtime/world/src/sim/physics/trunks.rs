//! The trunks of trees. A forest has too many for rapier, so only those near what moves have colliders.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};
use serde::{Deserialize, Serialize};
use transom_level::foliage::span;

use crate::collision::shapes::trunks;
use crate::scene::StaticScene;

/// In metres, as are the next two.
const CELL: f32 = 16.0;
/// The player's rays meet trunks too.
const AROUND_PLAYER: f32 = 32.0;
const AROUND_PROP: f32 = 6.0;

/// One collider for each cell that has any, since rapier would pair up all that overlap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trunks(BTreeMap<[i32; 2], Option<ColliderHandle>>);

fn cell_of(place: glam::Vec2) -> IVec2 {
    (place / CELL).floor().as_ivec2()
}

fn cells_around(point: Vec3, reach: f32) -> impl Iterator<Item = [i32; 2]> {
    span([-reach, reach].map(|aside| cell_of(point.xz() + aside))).map(Into::into)
}

impl Trunks {
    pub fn has(&self, handle: ColliderHandle) -> bool {
        self.0.values().any(|own| *own == Some(handle))
    }

    /// After the level has changed.
    pub fn forget(&mut self, world: &mut PhysicsWorld) {
        for handle in std::mem::take(&mut self.0).into_values().flatten() {
            world.remove_collider(handle);
        }
    }

    pub fn follow(
        &mut self,
        world: &mut PhysicsWorld,
        scene: &StaticScene,
        player: Vec3,
        props: impl Iterator<Item = Vec3>,
    ) {
        if !scene.foliage.has_trunks() {
            return;
        }
        let around_props = props.flat_map(|prop| cells_around(prop, AROUND_PROP));
        let wanted = BTreeSet::from_iter(cells_around(player, AROUND_PLAYER).chain(around_props));
        for handle in self.0.extract_if(.., |cell, _| !wanted.contains(cell)).filter_map(|(_, handle)| handle) {
            world.remove_collider(handle);
        }
        for cell in wanted {
            self.0.entry(cell).or_insert_with(|| {
                let mut own =
                    scene.foliage.trunks((IVec2::from(cell).as_vec2() + 0.5) * CELL, CELL * 0.75, &scene.terrains);
                own.retain(|(foot, ..)| cell_of(foot.xz()) == cell.into());
                Some(world.insert_collider(ColliderBuilder::new(trunks(own)?), None))
            });
        }
    }
}
