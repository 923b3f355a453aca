//! What entities add to the lighting and the scenery, indexed so that a view pays only for what it sees.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use transom_core::{Bounds, CubeMap, Id, Lamp, Material, Pattern, Texture};
use transom_geometry::{Frustum, SpatialIndex};
use transom_scene::Lighting;

use super::decals::Decal;

/// Every pixel looks at every volume of its view, so only the nearest count.
const MAX_VOLUMES: usize = 16;

/// Colours here are in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The way its light travels.
    pub direction: Vec3,
    pub light: Vec3,
    pub casts_shadows: bool,
}

/// A lamp in a view, at the brightness that its pattern has now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub id: Id,
    pub lamp: Lamp,
    /// Its index in the baked light, if it is still where that has it.
    pub baked: Option<u32>,
    /// The index of its shadow. A point light has six: toward +X, -X, +Y, -Y, +Z and -Z.
    pub first_shadow: Option<usize>,
    /// How much that counts beside its baked shadows.
    pub shadow_share: f32,
    /// The cell that it is in, if there are cells that it does not shine into.
    pub cell: Option<usize>,
}

impl Light {
    pub fn new(id: Id, lamp: &Lamp, time: f64, lighting: Option<&Lighting>) -> Self {
        let baked = lighting.and_then(|lighting| lighting.index_of(id, lamp));
        let lamp = Lamp { light: lamp.light * lamp.pattern.at(time), ..*lamp };
        Self { id, lamp, baked, first_shadow: None, shadow_share: 0.0, cell: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// From the unit cube about the origin.
    pub placement: Affine3A,
    /// In a view with no baked light, with a guess at the bounce of its lights added.
    pub ambient: Vec3,
    pub bounce: f32,
    pub reflections: f32,
    /// A colour, and a density for each metre.
    pub fog: Vec4,
    pub soft_edge: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SkyBox {
    pub image: Option<Arc<CubeMap>>,
    pub yaw: f32,
    pub tint: Vec3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clouds {
    pub image: Arc<Texture>,
    pub color: Vec4,
    pub size: f32,
    /// In repeats of the image a second.
    pub drift: Vec2,
}

#[derive(Clone)]
pub enum SceneComponent {
    Sun(Sun),
    SkyBox(SkyBox),
    Clouds(Clouds),
    Light(Lamp),
    Volume(Volume),
    Decal(Arc<Decal>),
}

impl SceneComponent {
    pub fn moved(self, by: &Affine3A) -> Self {
        let turned = |direction| by.transform_vector3(direction);
        match self {
            Self::Sun(sun) => Self::Sun(Sun { direction: turned(sun.direction), ..sun }),
            Self::Light(light) => Self::Light(Lamp {
                position: by.transform_point3(light.position),
                direction: turned(light.direction),
                ..light
            }),
            Self::Volume(volume) => Self::Volume(Volume { placement: *by * volume.placement, ..volume }),
            Self::Decal(decal) => Self::Decal(decal.moved(by).into()),
            Self::SkyBox(_) | Self::Clouds(_) => self,
        }
    }
}

pub(crate) const UNIT_CUBE: Bounds = Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

impl Volume {
    /// The murk around an eye that is under water, up to the surface.
    pub(crate) fn underwater(eye: Vec3, surface: f32, material: Option<&Material>) -> Self {
        const SIDE: f32 = 1000.0;
        let middle = eye.with_y(surface - SIDE / 2.0);
        let placement = Affine3A::from_translation(middle) * Affine3A::from_scale(Vec3::splat(SIDE));
        let own = material.and_then(|own| Some((own.color.truncate(), (0.5 / own.water?.clarity).min(2.0))));
        let (murk, density) = own.unwrap_or((Vec3::new(0.02, 0.1, 0.16), 0.16));
        Self {
            placement,
            ambient: murk * 3.0,
            bounce: 0.0,
            reflections: 1.0,
            fog: murk.extend(density),
            soft_edge: 0.0,
        }
    }

    pub fn size(&self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.placement.matrix3.col(axis).length()))
    }
}

#[derive(Clone, Default)]
pub struct SceneComponents {
    /// Those that count wherever they stand.
    everywhere: BTreeMap<Id, SceneComponent>,
    local: HashMap<Id, SceneComponent>,
    index: SpatialIndex<Id>,
    /// The lamps that have a pattern.
    flickering: HashSet<Id>,
}

impl SceneComponents {
    pub fn set(&mut self, id: Id, component: Option<SceneComponent>) {
        let bounds = match &component {
            Some(SceneComponent::Light(light)) => Some(light.bounds()),
            Some(SceneComponent::Volume(volume)) => Some(UNIT_CUBE.transformed(&volume.placement)),
            Some(SceneComponent::Decal(decal)) => Some(decal.bounds()),
            _ => None,
        };
        match &component {
            Some(SceneComponent::Light(lamp)) if lamp.pattern != Pattern::STEADY => self.flickering.insert(id),
            _ => self.flickering.remove(&id),
        };
        self.everywhere.remove(&id);
        self.local.remove(&id);
        self.index.set(id, bounds.map(Into::into));
        let entry = component.map(|component| (id, component));
        if bounds.is_some() { self.local.extend(entry) } else { self.everywhere.extend(entry) }
    }

    /// The brightest.
    pub fn sun(&self) -> Option<Sun> {
        let suns = self
            .everywhere
            .values()
            .filter_map(|component| if let SceneComponent::Sun(sun) = component { Some(*sun) } else { None });
        suns.max_by(|a, b| a.light.element_sum().total_cmp(&b.light.element_sum()))
    }

    pub fn skybox(&self) -> Option<&SkyBox> {
        self.everywhere
            .values()
            .find_map(|component| if let SceneComponent::SkyBox(skybox) = component { Some(skybox) } else { None })
    }

    pub fn clouds(&self) -> Option<&Clouds> {
        self.everywhere
            .values()
            .find_map(|component| if let SceneComponent::Clouds(clouds) = component { Some(clouds) } else { None })
    }

    /// In id order.
    fn matching(&self, test: impl Fn([Vec3; 2]) -> bool) -> impl Iterator<Item = (Id, &SceneComponent)> {
        let mut ids: Vec<Id> = self.index.matching(test).collect();
        ids.sort_unstable();
        ids.into_iter().filter_map(|id| Some((id, self.local.get(&id)?)))
    }

    /// Those that are on, and whose reach passes a test.
    pub fn lamps(&self, test: impl Fn([Vec3; 2]) -> bool) -> impl Iterator<Item = (Id, &Lamp)> {
        self.matching(test).filter_map(|(id, component)| {
            if let SceneComponent::Light(lamp) = component { Some((id, lamp)) } else { None }
        })
    }

    /// None while it is off.
    pub fn lamp(&self, id: Id) -> Option<&Lamp> {
        if let SceneComponent::Light(lamp) = self.local.get(&id)? { Some(lamp) } else { None }
    }

    pub fn any_flickers(&self) -> bool {
        !self.flickering.is_empty()
    }

    /// Those that reach a point, each with its share there.
    pub fn lamps_at(&self, point: Vec3) -> impl Iterator<Item = (Id, &Lamp, f32)> {
        let near = self.lamps(move |[min, max]| Bounds { min, max }.distance_to(point) == 0.0);
        let in_cone = near.filter(move |(_, lamp)| {
            lamp.cone.is_none_or(|[_, outer]| (point - lamp.position).angle_between(lamp.direction) < outer)
        });
        in_cone
            .map(move |(id, lamp)| (id, lamp, lamp.falloff_at(lamp.position.distance(point))))
            .filter(|lit| lit.2 > 0.0)
    }

    /// Of the smallest volume that holds a point.
    pub fn ambient_at(&self, point: Vec3) -> Option<Vec3> {
        let near = self.matching(|[min, max]| Bounds { min, max }.distance_to(point) == 0.0);
        let volumes = near.filter_map(
            |(_, component)| if let SceneComponent::Volume(volume) = component { Some(volume) } else { None },
        );
        let around =
            volumes.filter(|volume| UNIT_CUBE.distance_to(volume.placement.inverse().transform_point3(point)) == 0.0);
        around
            .min_by(|a, b| a.size().element_product().total_cmp(&b.size().element_product()))
            .map(|volume| volume.ambient)
    }

    pub fn decals(&self, test: impl Fn([Vec3; 2]) -> bool) -> impl Iterator<Item = (Id, &Decal)> {
        self.matching(test).filter_map(|(id, component)| {
            if let SceneComponent::Decal(decal) = component { Some((id, &**decal)) } else { None }
        })
    }

    /// The largest first, since each overrides those before it.
    pub fn volumes_in(&self, frustum: &Frustum, eye: Vec3, guesses_bounce: bool) -> Vec<Volume> {
        let found = self.matching(|bounds| frustum.touches(bounds));
        let mut volumes: Vec<Volume> = found
            .filter_map(
                |(_, component)| if let SceneComponent::Volume(volume) = component { Some(*volume) } else { None },
            )
            .collect();
        let distance = |volume: &Volume| UNIT_CUBE.transformed(&volume.placement).distance_to(eye);
        volumes.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        volumes.truncate(MAX_VOLUMES);
        volumes.sort_by(|a, b| b.size().element_product().total_cmp(&a.size().element_product()));
        for volume in if guesses_bounce { &mut volumes[..] } else { &mut [] } {
            volume.ambient += self.bounced(volume);
        }
        volumes
    }

    /// Roughly what the lights in a room leave after spreading over its walls.
    fn bounced(&self, volume: &Volume) -> Vec3 {
        let (size, bounds, to_local) =
            (volume.size(), UNIT_CUBE.transformed(&volume.placement), volume.placement.inverse());
        let near = self.lamps(|[min, max]| bounds.touches(Bounds { min, max })).map(|(_, lamp)| lamp);
        let inside = near.filter(|light| to_local.transform_point3(light.position).abs().max_element() <= 0.5);
        let spread = |light: &Lamp| {
            light.range.min(size.length()).powi(2) * light.cone.map_or(1.0, |[_, outer]| 1.0 - outer.cos())
        };
        let area = 2.0 * size.dot(Vec3::new(size.y, size.z, size.x));
        (inside.map(|light| light.light * spread(light)).sum::<Vec3>() * 0.2 / area).clamp_length_max(0.6)
            * volume.bounce
    }
}
