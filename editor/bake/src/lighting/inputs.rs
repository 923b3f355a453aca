//! What light depends on: a snapshot that is kept edit by edit, and what a job reads from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use rpds::RedBlackTreeMapSync;
use transom_assets::Assets;
use transom_core::component::{self, BRIGHTNESS, COLOR, IMAGE, SHADOWS, TINT};
use transom_core::{
    AssetPath, Body, Bounds, ClassSchema, Component, Id, Lamp, Material, Opacity, Pattern, Resolved, Role, Schemas,
};
use transom_geometry::Solid;
use transom_level::{Kind, Object, Target};
use transom_scene::lighting::{
    AMBIENT, BOUNCE, GROUND_COLOR, HORIZON_COLOR, Layer, LightModel, MAX_LAYERS, MIN_LIGHT, SKY_COLOR, TEXEL_SIZE,
};

use crate::visibility::Sources;

pub(super) const UNIT_CUBE: Bounds = Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };
/// An entity's origin is often on the floor, so it is taken to be this much higher, in metres.
const OCCUPANT_LIFT: f32 = 0.05;

#[derive(Clone)]
pub(super) struct Item {
    pub object: Arc<Object>,
    /// Of a brush.
    pub solid: Option<Arc<Solid>>,
}

/// The objects that ship and stay put, and all entities that ship. Cloning it is free.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    pub items: RedBlackTreeMapSync<Id, Item>,
    pub settings: Resolved,
    /// Grows whenever an asset is reloaded.
    pub reloads: u64,
}

impl Snapshot {
    pub fn update(&mut self, touched: BTreeSet<Id>, Sources { tree, surfaces, .. }: &Sources) {
        for id in touched {
            match tree.get(id) {
                Some(object) if !tree.is_excluded(id) && !surfaces.moves(id) => {
                    self.items.insert_mut(id, Item { object: object.clone(), solid: surfaces.solid(id).cloned() })
                }
                _ => drop(self.items.remove_mut(&id)),
            }
        }
    }
}

/// A material, as bounced light sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Paint {
    pub albedo: Vec3,
    pub glow: Vec3,
    pub is_opaque: bool,
    /// Smooth enough to need a reflection probe.
    pub is_glossy: bool,
}

impl Paint {
    pub fn of(material: &Material) -> Self {
        let mean = |map: &Option<Arc<transom_core::Texture>>| map.as_ref().map_or(Vec3::ONE, |map| map.mean());
        let color = material.color.truncate() * mean(&material.texture);
        Self {
            // More would take too many bounces to die down.
            albedo: color.clamp(Vec3::ZERO, Vec3::splat(0.9)),
            glow: (material.glow * mean(&material.glow_map)).clamp(Vec3::ZERO, Vec3::splat(1e4)),
            is_opaque: material.opacity == Opacity::Opaque,
            is_glossy: material.roughness < 0.6 || material.metal > 0.5,
        }
    }
}

/// What the faces of materials look like.
#[derive(Default)]
pub(super) struct Paints(HashMap<(AssetPath, Role), Paint>);

impl Paints {
    pub fn learn(&mut self, material: &AssetPath, role: Role, inputs: &Inputs) {
        let paint = || Paint::of(&inputs.assets.material(material).on_face(material, role));
        if role.is_drawn_in_game() {
            self.0.entry((material.clone(), role)).or_insert_with(paint);
        }
    }

    /// What the game does not draw is black.
    pub fn get(&self, material: &AssetPath, role: Role) -> Paint {
        self.0.get(&(material.clone(), role)).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StillLamp {
    pub id: Id,
    pub lamp: Lamp,
    pub layer: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sun {
    /// The way its light travels.
    pub direction: Vec3,
    pub light: Vec3,
}

/// All of the inputs but geometry.
#[derive(Debug, Default)]
pub(super) struct Lights {
    pub model: LightModel,
    pub bounce: f32,
    /// From above the horizon and from below it.
    pub sky: [Vec3; 2],
    pub sun: Option<Sun>,
    /// In id order.
    pub lamps: Vec<StillLamp>,
    pub layers: Vec<Layer>,
    /// Where entities stand that need room.
    pub occupants: Vec<Vec3>,
    /// Where there is light that is not baked, such as a lamp that moves.
    pub unbaked: Vec<Vec3>,
    /// Some light is everywhere.
    pub is_never_dark: bool,
    /// Those that were placed by hand.
    pub reflections: Vec<Bounds>,
}

pub(super) struct Inputs {
    pub items: RedBlackTreeMapSync<Id, Item>,
    pub assets: Assets,
    pub reloads: u64,
    /// In metres. 0 leaves it to the level's size.
    pub texel: f32,
    pub lights: Lights,
    /// Into each storage box's unit cube.
    stores: Vec<Affine3A>,
}

impl Inputs {
    pub fn new(Snapshot { items, settings, reloads }: Snapshot, schemas: &Schemas, assets: Assets) -> Self {
        let entities = items.values().filter_map(|item| item.object.entity());
        let stores =
            entities.filter(|entity| schemas.class(&entity.class).is_some_and(|own| own.body == Body::Storage));
        let stores = stores.map(|store| store.transform.matrix().inverse()).collect();
        let mut inputs =
            Self { items, assets, reloads, texel: settings.get(TEXEL_SIZE), lights: Lights::default(), stores };
        inputs.lights = inputs.gather_lights(&settings, schemas);
        inputs
    }

    pub fn is_stored(&self, point: Vec3) -> bool {
        self.stores.iter().any(|to_own| Body::stores(to_own.transform_point3(point)))
    }

    fn gather_lights(&self, settings: &Resolved, schemas: &Schemas) -> Lights {
        let mut lights = Lights {
            model: LightModel::of(settings),
            bounce: settings.get(BOUNCE),
            is_never_dark: settings.get(MIN_LIGHT) > 0.0,
            ..Lights::default()
        };
        let (mut layers, mut brightest, mut skybox) = (Layers::new(self), -1.0, None);
        for (&id, Item { object, .. }) in &self.items {
            let Kind::Entity(entity) = &object.kind else { continue };
            let position = entity.transform.position.as_vec3();
            let Some(class) = schemas.class(&entity.class) else { continue };
            if self.is_stored(position) {
                continue;
            }
            lights.occupants.extend(class.needs_room.then_some(position + Vec3::Y * OCCUPANT_LIFT));
            let (values, moves) = (|| class.resolve(&entity.properties), entity.link(ClassSchema::FOLLOWS).is_some());
            let direction = entity.transform.orientation().as_quat() * Vec3::NEG_Z;
            for component in &class.components {
                match component {
                    Component::PointLight | Component::SpotLight if moves => lights.unbaked.push(position),
                    Component::PointLight | Component::SpotLight => {
                        let lamp = Lamp::of(class, &values(), position, direction);
                        let Some(lamp) = lamp.filter(|lamp| lamp.light != Vec3::ZERO) else { continue };
                        let layer = layers.add(id, &object.name, &lamp, class.starts_enabled(&entity.properties));
                        lights.lamps.push(StillLamp { id, lamp, layer });
                    }
                    Component::Sun => {
                        let values = values();
                        let light = values.color(COLOR.name()) * values.get(BRIGHTNESS);
                        if light.element_sum() >= brightest {
                            brightest = light.element_sum();
                            lights.sun = (values.get(SHADOWS) && !moves).then_some(Sun { direction, light });
                        }
                    }
                    Component::SkyBox if skybox.is_none() => skybox = Some(values()),
                    Component::LightVolume if values().get(component::AMBIENT) > 0.0 => lights.unbaked.push(position),
                    Component::ReflectionProbe => {
                        lights.reflections.push(UNIT_CUBE.transformed(&entity.transform.matrix()))
                    }
                    _ => {}
                }
            }
        }
        Lights { sky: self.sky(settings, skybox), layers: layers.all, ..lights }
    }

    fn sky(&self, settings: &Resolved, skybox: Option<Resolved>) -> [Vec3; 2] {
        let image = skybox.as_ref().and_then(|skybox| self.assets.sky(&skybox.path(IMAGE.name())?));
        let colors = || [SKY_COLOR, HORIZON_COLOR, GROUND_COLOR].map(|key| settings.color(key.name()));
        let [above, around, below] = image.map_or_else(colors, |image| image.means);
        let tint = skybox.map_or(Vec3::ONE, |skybox| skybox.color(TINT.name()) * skybox.get(BRIGHTNESS));
        let sky = [above.lerp(around, 0.45), below.lerp(around, 0.2)].map(|light| light * tint * settings.get(AMBIENT));
        // Quake's sky gives white light, whatever it looks like.
        if LightModel::of(settings) == LightModel::Quake { sky.map(|light| Vec3::splat(light.y)) } else { sky }
    }
}

/// What lamps must share to be switched as one: a name, those who wire to them, a pattern, a start and a hue.
type Circuit = (String, Vec<Id>, Pattern, bool, [u8; 3]);

/// Gives the lamps that a game may change a layer of their own.
struct Layers {
    all: Vec<Layer>,
    senders: BTreeMap<Id, Vec<Id>>,
    circuits: BTreeMap<Circuit, usize>,
}

impl Layers {
    fn new(inputs: &Inputs) -> Self {
        let mut senders = BTreeMap::<Id, Vec<Id>>::new();
        for (id, item) in &inputs.items {
            for wire in item.object.entity().into_iter().flat_map(|entity| &entity.wires) {
                if let Target::Id(to) = wire.to {
                    senders.entry(to).or_default().push(*id);
                }
            }
        }
        Self { all: vec![Layer { brightness: 1.0, at_start: 1.0 }], senders, circuits: BTreeMap::new() }
    }

    fn add(&mut self, id: Id, name: &str, lamp: &Lamp, is_on: bool) -> u32 {
        let senders = self.senders.remove(&id).unwrap_or_default();
        if name.is_empty() && senders.is_empty() && lamp.pattern == Pattern::STEADY && is_on {
            return 0;
        }
        let brightness = lamp.light.max_element();
        let hue = (lamp.light / brightness * 4.0).round().as_u8vec3().to_array();
        let layer =
            *self.circuits.entry((name.to_lowercase(), senders, lamp.pattern, is_on, hue)).or_insert_with(|| {
                if self.all.len() < MAX_LAYERS {
                    self.all.push(Layer { brightness: 0.0, at_start: is_on.into() });
                }
                self.all.len() - 1
            });
        self.all[layer].brightness += brightness;
        layer as u32
    }
}
