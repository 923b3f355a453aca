//! What stays put: the baked level with its colliders, draw batches, terrain and foliage. Systems only read it.

pub mod animation;
pub mod batches;
pub mod components;
pub mod decals;
pub mod foliage;
pub mod objects;
pub mod pieces;
pub mod poses;
pub mod regions;
pub mod settings;
pub mod terrains;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use transom_assets::Assets;
use transom_core::{Bounds, Resolved, Schemas};
use transom_scene::{Scene, Visibility};

use self::foliage::FoliageLayers;
use self::objects::StaticObjects;
use self::poses::Poses;
use self::regions::Regions;
use self::settings::Settings;
use self::terrains::Terrains;

pub struct StaticScene {
    pub baked: Scene,
    pub assets: Assets,
    pub settings: Settings,
    /// The settings by name, with their defaults filled in.
    pub setting_values: Resolved,
    pub objects: StaticObjects,
    pub regions: Regions,
    pub terrains: Terrains,
    pub foliage: FoliageLayers,
    pub(crate) poses: Poses,
    /// The last visibility that was refined, so that lights do not flicker while an edit is baked.
    pub(crate) lit_by: Option<Arc<Visibility>>,
}

impl StaticScene {
    /// Its objects and regions are yet to be set.
    pub(crate) fn new(baked: &Scene, assets: &Assets, schemas: &Schemas) -> Self {
        let setting_values = schemas.settings.resolve(&baked.settings);
        Self {
            baked: baked.clone(),
            assets: assets.clone(),
            settings: Settings::new(&setting_values),
            setting_values,
            objects: StaticObjects::default(),
            regions: Regions::default(),
            terrains: Terrains::default(),
            foliage: FoliageLayers::default(),
            poses: Poses::default(),
            lit_by: baked.visibility.clone(),
        }
    }
}

impl StaticScene {
    /// Around all brushes, models and terrain, or with none, around the trees.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        [self.objects.index.extent(), self.regions.index.extent()]
            .into_iter()
            .flatten()
            .map(|[min, max]| Bounds { min, max })
            .reduce(Bounds::union)
            .or_else(|| self.foliage.bounds())
    }

    /// A place that terrain has risen over is put on top of it, unless it has a floor of its own, as in a cave.
    pub(crate) fn unburied(&self, feet: Vec3) -> Vec3 {
        let surface = self.terrains.surface(Vec2::new(feet.x, feet.z)).map(|(height, _)| height);
        let down = transom_geometry::Ray { origin: feet + Vec3::Y * 0.1, direction: Vec3::NEG_Y };
        let over = surface.filter(|height| *height > feet.y && self.objects.cast(&down, ABYSS).is_none());
        over.map_or(feet, |height| feet.with_y(height))
    }
}

/// What falls this far below everything is gone: the player starts again, and a prop is removed.
pub(crate) const ABYSS: f32 = 60.0;

#[cfg(test)]
mod tests {
    use transom_core::Collider;
    use transom_core::Id;
    use transom_geometry::Ray;
    use transom_scene::SceneKind;
    use transom_scene::SceneObject;

    use super::*;

    impl StaticScene {
        pub(crate) fn empty() -> Self {
            let schemas = Schemas { settings: settings::schema(), ..Schemas::default() };
            Self::new(&Scene::default(), &Assets::new(Vec::new()), &schemas)
        }
    }

    #[test]
    fn a_brush_collides_until_it_is_taken_away() {
        let (mut scene, cube) = (StaticScene::empty(), Bounds::around(Vec3::ZERO, 1.0));
        let brush = SceneObject::new("", SceneKind::Collider(Collider::hull(cube.corners().into())));
        let down = Ray { origin: Vec3::Y * 3.0, direction: Vec3::NEG_Y };
        scene.objects.set(Id(1), Some(&brush.into()), &scene.baked, &scene.assets, 0.0);
        assert!(scene.objects.cast(&down, 9.0).is_some_and(|hit| (hit.distance - 2.0).abs() < 1e-3));
        assert_eq!(scene.bounds(), Some(cube));
        scene.objects.set(Id(1), None, &scene.baked, &scene.assets, 0.0);
        assert!(scene.objects.cast(&down, 9.0).is_none() && scene.bounds().is_none());
    }
}
