//! All the light of a baked scene as it is when a game starts: bounced and direct, with its shadows.

use glam::{Affine3A, Vec3};
use transom_core::component::{AMBIENT, BRIGHTNESS, COLOR};
use transom_core::{ClassSchema, Component, Id, Lamp, Resolved, Schemas};
use transom_level::Entity;

use crate::lighting::{Chart, LightModel, Lighting, MIN_LIGHT, cube_light};
use crate::{Scene, Storage};

/// How far from a chart a point may lie, in metres. Terrain is baked on fewer triangles than it is drawn with.
const REACH: [f32; 2] = [0.25, 8.0];
/// For what has no chart, in metres.
const PROBED_TEXEL: f32 = 0.5;

pub struct StartLight<'a> {
    baked: &'a Lighting,
    model: LightModel,
    least: f32,
    strengths: Vec<Vec3>,
    /// By their indices in the bake. None for one that starts off.
    lamps: Vec<Option<Lamp>>,
    /// The way toward it, and its light.
    sun: Option<(Vec3, Vec3)>,
    /// Each as the way into its unit cube, and what it adds. The smallest is first.
    volumes: Vec<(Affine3A, Vec3)>,
}

fn forward(entity: &Entity) -> Vec3 {
    entity.transform.orientation().as_quat() * Vec3::NEG_Z
}

/// Those with a component that start on, and lie in no storage box.
fn shining<'a>(
    scene: &'a Scene,
    schemas: &'a Schemas,
    component: Component,
) -> impl Iterator<Item = (Id, &'a Entity, Resolved)> {
    let storage = Storage::of(scene, schemas);
    let entities = scene.objects.iter().filter_map(|(id, object)| Some((*id, object.entity()?)));
    entities.filter_map(move |(id, entity)| {
        let is_on = |class: &&ClassSchema| class.has(component) && class.starts_enabled(&entity.properties);
        let class = schemas
            .class(&entity.class)
            .filter(is_on)
            .filter(|_| !storage.holds(entity.transform.position.as_vec3()))?;
        Some((id, entity, class.resolve(&entity.properties)))
    })
}

/// The one that shines, which is the brightest: its id, the way toward it, and its light.
pub fn sun_of(scene: &Scene, schemas: &Schemas) -> Option<(Id, Vec3, Vec3)> {
    let suns = shining(scene, schemas, Component::Sun);
    let suns = suns.map(|(id, sun, values)| (id, -forward(sun), values.color(COLOR.name()) * values.get(BRIGHTNESS)));
    suns.max_by(|one, other| one.2.element_sum().total_cmp(&other.2.element_sum()))
}

impl<'a> StartLight<'a> {
    /// None if nothing is baked.
    pub fn of(scene: &'a Scene, schemas: &Schemas) -> Option<Self> {
        let (baked, settings) = (scene.lighting.as_deref()?, schemas.settings.resolve(&scene.settings));
        let lamp = |id: Id| {
            let entity = scene.objects.get(&id)?.entity()?;
            let class = schemas.class(&entity.class).filter(|class| class.starts_enabled(&entity.properties))?;
            Lamp::of(class, &class.resolve(&entity.properties), entity.transform.position.as_vec3(), forward(entity))
        };
        let lamps = Vec::from_iter(baked.lamps.iter().map(|own| lamp(Id(own.id))));
        let mut volumes = Vec::from_iter(shining(scene, schemas, Component::LightVolume).map(|(_, volume, values)| {
            (volume.transform.matrix().inverse(), values.color(COLOR.name()) * values.get(AMBIENT))
        }));
        volumes.sort_by(|one, other| other.0.matrix3.determinant().abs().total_cmp(&one.0.matrix3.determinant().abs()));
        Some(Self {
            baked,
            model: LightModel::of(&settings),
            least: settings.get(MIN_LIGHT),
            strengths: baked.strengths(|index| lamps[index].map_or(Vec3::ZERO, |lamp| lamp.light)),
            lamps,
            sun: sun_of(scene, schemas).map(|(_, toward, light)| (toward, light)),
            volumes,
        })
    }

    /// How finely a surface's light is worth sampling around a point, in metres.
    pub fn texel_at(&self, point: Vec3, normal: Vec3, is_terrain: bool) -> f32 {
        self.chart_at(point, normal, is_terrain).map_or(PROBED_TEXEL, |chart| chart.texel / 2.0)
    }

    fn chart_at(&self, point: Vec3, normal: Vec3, is_terrain: bool) -> Option<&Chart> {
        self.baked.chart_at(point, normal, REACH[usize::from(is_terrain)], is_terrain)
    }

    /// What a surface's colour is multiplied by. None outside a sealed level.
    pub fn at(&self, point: Vec3, normal: Vec3, is_terrain: bool) -> Option<Vec3> {
        let incidence = |toward: Vec3| self.model.incidence(normal.dot(toward.normalize_or_zero()));
        let direct = |index: u32| match (self.lamps.get(index as usize), self.sun) {
            (Some(Some(lamp)), _) => lamp.light * lamp.strength_at(point) * incidence(lamp.position - point),
            (None, Some((toward, light))) => light * incidence(toward),
            _ => Vec3::ZERO,
        };
        let mut light = match self.chart_at(point, normal, is_terrain) {
            Some(chart) => self.baked.on_chart(chart, point, &self.strengths, direct),
            None => {
                let probed = self.baked.light_at(point + normal * 0.1)?;
                let lamps = probed.lamps.iter().map(|(index, seen)| direct(*index) * *seen);
                cube_light(&probed.cube(&self.strengths), normal) + lamps.sum::<Vec3>()
            }
        };
        let holds = |inward: &Affine3A| inward.transform_point3(point + normal * 0.05).abs().max_element() <= 0.5;
        light += self.volumes.iter().find(|(inward, _)| holds(inward)).map_or(Vec3::ZERO, |(_, ambient)| *ambient);
        light += (self.least - light.element_sum() / 3.0).max(0.0);
        Some(if self.model == LightModel::Quake { light.min(Vec3::splat(2.0)).powf(2.2) } else { light })
    }
}
