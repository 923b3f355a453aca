//! A scene as a GLB for other engines. `docs/games.md` says what goes where.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use serde_json::{Value, json};
use transom_assets::Assets;
use transom_codecs::gltf::{Writer, Written};
use transom_core::component::{BRIGHTNESS, COLOR, CONE, FRAME, MODEL, RANGE, SKIN, SOFTNESS};
use transom_core::model::Mesh;
use transom_core::{
    AssetPath, Body, ClassSchema, Collider, Component, Id, Lamp, MAX_COORDINATE, Material, Resolved, Role, Schemas,
    Transform,
};
use transom_level::{Entity, Foliage, Terrain};
use transom_scene::{Region, RegionId, Scene, SceneKind, SceneObject};

/// Terrain is thinned until it has no more cells.
const MAX_TERRAIN_CELLS: u32 = 1 << 20;
/// How densely a terrain's layers are drawn.
const LAYER_TEXELS_PER_METRE: f32 = 128.0;
/// For a brightness of 1, which makes white chalk white: π watts a square metre, at 683 lumens a watt.
const LUX: f32 = PI * 683.0;

struct Export<'a> {
    scene: &'a Scene,
    schemas: &'a Schemas,
    assets: &'a Assets,
    /// Into each storage box's unit cube.
    stores: Vec<Affine3A>,
    /// The one that shines.
    sun: Option<Id>,
    writer: Writer,
    models: HashMap<(AssetPath, u32), Written>,
    materials: HashMap<(AssetPath, Role), Arc<Material>>,
    /// The nodes that others are filed under, by name.
    folders: BTreeMap<&'static str, usize>,
    losses: BTreeSet<&'static str>,
}

/// Of a scene that is shipped. Gives what glTF cannot carry, too.
pub fn glb(name: &str, scene: &Scene, schemas: &Schemas, assets: &Assets) -> (Vec<u8>, Vec<&'static str>) {
    let (writer, models, materials, folders, losses) = Default::default();
    let entities = scene.objects.values().filter_map(|object| object.entity());
    let boxes = entities.filter(|entity| schemas.class(&entity.class).is_some_and(|class| class.body == Body::Storage));
    let stores = boxes.map(|entity| entity.transform.matrix().inverse()).collect();
    let mut export = Export { scene, stores, sun: None, schemas, assets, writer, models, materials, folders, losses };
    export.sun = export.brightest_sun();
    for (id, region) in &scene.regions {
        if let RegionId::Cube([x, y, z]) = id {
            let folder = export.folder("Brushes");
            export.region(folder, &format!("Brushes {x} {y} {z}"), region, &Affine3A::IDENTITY);
        }
    }
    for (id, object) in &scene.objects {
        export.object(*id, object);
    }
    export.lose(scene.visibility.is_some(), "the PVS");
    export.lose(true, "the sky and its light");
    let extras = json!({ "transom": { "settings": scene.settings } });
    (export.writer.finish(json!({ "name": name, "extras": extras })), export.losses.into_iter().collect())
}

fn placed(name: &str, transform: &Transform, extras: Value) -> Value {
    let Transform { position, scale, .. } = transform;
    json!({
        "name": name,
        "translation": position,
        "rotation": transform.orientation(),
        "scale": scale,
        "extras": { "transom": extras },
    })
}

/// In the world's space. With no triangles, it is the convex hull of the points.
fn shape(id: Id, Collider { points, triangles }: &Collider) -> Value {
    json!({ "id": id, "points": bytemuck::cast_slice::<_, f32>(points), "triangles": triangles.as_flattened() })
}

impl Export<'_> {
    fn lose(&mut self, applies: bool, loss: &'static str) {
        self.losses.extend(applies.then_some(loss));
    }

    fn folder(&mut self, name: &'static str) -> usize {
        *self.folders.entry(name).or_insert_with(|| self.writer.node(None, json!({ "name": name })))
    }

    fn filed(&mut self, folder: &'static str, node: Value) -> usize {
        let folder = self.folder(folder);
        self.writer.node(Some(folder), node)
    }

    fn material(&mut self, path: &AssetPath, role: Role) -> Arc<Material> {
        let make = || self.assets.material(path).on_face(path, role).into();
        let material = self.materials.entry((path.clone(), role)).or_insert_with(make).clone();
        self.lose(material.shader.is_some(), "custom shaders");
        material
    }

    fn region(&mut self, parent: usize, name: &str, region: &Region, to_own: &Affine3A) {
        let parts = Vec::from_iter(region.batches.iter().map(|batch| {
            let (material, mut mesh) = (self.material(&batch.key.material, batch.key.role), Mesh::clone(&batch.mesh));
            for vertex in &mut mesh.vertices {
                vertex.uv /= material.image_size().as_vec2();
            }
            mesh.transform(to_own);
            (mesh, material, batch.key.material.as_str())
        }));
        if let Some(mesh) = self.writer.mesh(name, parts.iter().map(|(mesh, material, name)| (mesh, material, *name))) {
            self.writer.node(Some(parent), json!({ "name": name, "mesh": mesh }));
        }
    }

    fn show(&mut self, node: usize, path: &AssetPath, skin: u32, label: &str) {
        let model = self.assets.model(path);
        self.lose(!model.lods.is_empty(), "lower levels of detail");
        self.lose(model.skins.iter().flatten().any(|material| material.shader.is_some()), "custom shaders");
        let written =
            self.models.entry((path.clone(), skin)).or_insert_with(|| self.writer.model(&model, path.stem(), skin));
        self.writer.show(node, &model, written, &format!("{label}: "));
    }

    fn object(&mut self, id: Id, object: &SceneObject) {
        let label = |usual: &str| if object.name.is_empty() { format!("{usual} {id}") } else { object.name.clone() };
        match &object.kind {
            SceneKind::Collider(collider) | SceneKind::Water(collider) => {
                let kind = if matches!(object.kind, SceneKind::Water(_)) { "water" } else { "collider" };
                let extras = json!({ "id": id, "kind": kind, "shapes": [shape(id, collider)] });
                self.filed("Colliders", json!({ "name": label(kind), "extras": { "transom": extras } }));
            }
            SceneKind::Model(placement) => {
                let (label, is_stored) =
                    (label(placement.model.stem()), self.is_stored(placement.transform.position.as_vec3()));
                let (baked, own) = (
                    self.scene.models.get(&placement.model).map(|baked| &baked.shapes),
                    &self.assets.model(&placement.model).shapes,
                );
                let place = |shape: &Collider| Collider {
                    points: shape
                        .points
                        .iter()
                        .map(|point| placement.transform.matrix().transform_point3(*point))
                        .collect(),
                    ..shape.clone()
                };
                let shapes = Vec::from_iter(
                    baked
                        .filter(|shapes| !shapes.is_empty())
                        .unwrap_or(own)
                        .iter()
                        .map(|collider| shape(id, &place(collider))),
                );
                let extras = json!({
                    "id": id,
                    "kind": "model",
                    "model": placement.model,
                    "clip": placement.clip,
                    "solid": placement.solid,
                    "stored": is_stored,
                    "shapes": shapes,
                });
                let node = self.filed("Models", placed(&label, &placement.transform, extras));
                (!is_stored).then(|| self.show(node, &placement.model, placement.skin, &label));
            }
            SceneKind::Entity(entity) => self.entity(id, &label(&entity.class), entity, &object.brushes),
            SceneKind::Terrain(terrain) => self.terrain(id, &label("terrain"), terrain),
            SceneKind::Foliage(foliage, _) => self.trees(id, &label("species"), foliage),
        }
    }

    fn is_stored(&self, point: Vec3) -> bool {
        self.stores.iter().any(|store| Body::stores(store.transform_point3(point)))
    }

    fn declares(&self, entity: &Entity, component: Component) -> bool {
        self.schemas.class(&entity.class).is_some_and(|class| class.has(component))
    }

    fn brightest_sun(&self) -> Option<Id> {
        let entities = self.scene.objects.iter().filter_map(|(id, object)| Some((*id, object.entity()?)));
        let suns = entities.filter(|(_, entity)| {
            self.declares(entity, Component::Sun) && !self.is_stored(entity.transform.position.as_vec3())
        });
        let strengths = suns.map(|(id, sun)| {
            let values = Resolved(sun.properties.clone());
            (id, (values.color(COLOR.name()) * values.get(BRIGHTNESS)).element_sum())
        });
        strengths.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(id, _)| id)
    }

    fn entity(&mut self, id: Id, label: &str, entity: &Entity, brushes: &[(Id, Collider)]) {
        let (class, Entity { transform, properties, wires, .. }) = (self.schemas.class(&entity.class), entity);
        let around = transom_core::Bounds::of(brushes.iter().flat_map(|brush| &brush.1.points).copied()).valid();
        let is_stored = class.is_none_or(|class| class.body != Body::Storage)
            && self.is_stored(around.map_or(transform.position.as_vec3(), |bounds| bounds.center()));
        let shapes = Vec::from_iter(brushes.iter().map(|(id, hull)| shape(*id, hull)));
        let extras = json!({
            "id": id,
            "kind": "entity",
            "class": entity.class,
            "properties": properties,
            "wires": wires,
            "stored": is_stored,
            "shapes": shapes,
        });
        let node = self.filed("Entities", placed(label, transform, extras));
        self.lose(!wires.is_empty(), "what entities do (their properties and wires are in extras)");
        let has = |component| class.is_some_and(|class| class.has(component));
        self.lose(has(Component::Emitter), "particles");
        self.lose(has(Component::Decal), "decals");
        self.lose(
            [Component::Portal, Component::Mirror, Component::Monitor].into_iter().any(has),
            "portals, mirrors and monitors",
        );
        if is_stored {
            return;
        }
        let values = Resolved(properties.clone());
        let is_shown = !has(Component::HiddenWhenOff) || class.is_some_and(|class| class.starts_enabled(properties));
        if is_shown && let Some(region) = self.scene.regions.get(&RegionId::Entity(id)) {
            self.region(node, &format!("{label}: brushes"), region, &transform.matrix().inverse());
        }
        let skin = class.map_or(0.0, |class| class.get(SKIN, properties));
        let models = class.map(|class| class.models(properties)).unwrap_or_default();
        // A frame stays when what moves in it is hidden.
        for (part, path) in [MODEL.name(), FRAME.name()].into_iter().zip(models).skip(usize::from(!is_shown)) {
            if let Some(path) = path {
                let child = self.writer.node(Some(node), json!({ "name": format!("{label}: {part}") }));
                self.show(child, &path, skin as u32, label);
            }
        }
        if (!has(Component::Sun) || self.sun == Some(id))
            && let Some(light) = class.and_then(|class| light(class, &values))
        {
            self.writer.light(node, light);
        }
    }

    /// Each triangle wears the layer that is strongest there.
    fn terrain(&mut self, id: Id, label: &str, terrain: &Terrain) {
        let step = [1, 2, 4, 8]
            .into_iter()
            .find(|step| terrain.cells().element_product() / (step * step) <= MAX_TERRAIN_CELLS)
            .unwrap_or(16);
        let node =
            self.filed("Terrain", json!({ "name": label, "extras": { "transom": { "id": id, "kind": "terrain" } } }));
        let materials = terrain.layers.each_ref().map(|path| self.material(path, Role::Solid));
        self.lose(true, "the blending of terrain layers");
        self.lose(step > 1, "the full detail of a large terrain");
        for index in 0..terrain.chunks.len() {
            let (mut whole, mut layers) = (
                terrain.mesh(index, if terrain.chunks[index].has_holes { 1 } else { step }),
                [const { Vec::new() }; 4],
            );
            for corners in whole.triangles() {
                let weight = |layer: &usize| {
                    corners.iter().map(|corner| u32::from(whole.vertices[*corner as usize].color[*layer])).sum::<u32>()
                };
                layers[(0..4).max_by_key(weight).unwrap_or(0)].extend(corners);
            }
            for vertex in &mut whole.vertices {
                vertex.color = [255; 4];
            }
            let (mut meshes, name) =
                (layers.map(|indices| whole.subset(&indices).unwrap_or_default()), format!("{label} {index}"));
            for (mesh, path) in meshes.iter_mut().zip(&terrain.layers) {
                let repeat = self.assets.material(path).image_size().as_vec2() / LAYER_TEXELS_PER_METRE;
                for vertex in &mut mesh.vertices {
                    vertex.uv /= repeat;
                }
            }
            if let Some(mesh) = self
                .writer
                .mesh(&name, (0..4).map(|layer| (&meshes[layer], &materials[layer], terrain.layers[layer].as_str())))
            {
                self.writer.node(Some(node), json!({ "name": name, "mesh": mesh }));
            }
        }
    }

    fn trees(&mut self, id: Id, label: &str, foliage: &Foliage) {
        let species = foliage.species();
        self.lose(true, if species.is_grass { "grass" } else { "the swaying of trees" });
        if species.is_grass {
            return;
        }
        let Some(model) = &species.models[0] else { return };
        let extras = json!({ "id": id, "kind": "foliage", "properties": foliage.properties });
        let folder = self.filed("Trees", json!({ "name": label, "extras": { "transom": extras } }));
        let terrains =
            Vec::from_iter(self.scene.objects.values().filter_map(|object| {
                if let SceneKind::Terrain(terrain) = &object.kind { Some(terrain) } else { None }
            }));
        for sapling in foliage.saplings([-1.0, 1.0].map(|sign| Vec2::splat(sign * MAX_COORDINATE as f32))) {
            let ground = |at| terrains.iter().find_map(|terrain| terrain.surface(at));
            let Some((root, rotation)) = sapling.pose(species.align, ground) else { continue };
            let tree = json!({ "translation": root, "rotation": rotation, "scale": Vec3::splat(sapling.scale) });
            let node = self.writer.node(Some(folder), tree);
            self.show(node, model, 0, label);
        }
    }
}

fn light(class: &ClassSchema, values: &Resolved) -> Option<Value> {
    let (color, lux, range) = (values.color(COLOR.name()), values.get(BRIGHTNESS) * LUX, values.get(RANGE));
    // glTF has only the inverse square, which this matches to any falloff at a third of the range.
    let lamp = Lamp::of(class, values, Vec3::ZERO, Vec3::NEG_Z)
        .filter(|lamp| lamp.range > 0.0 && class.starts_enabled(&values.0));
    let candela = lamp.map_or(0.0, |lamp| lux * lamp.falloff_at(range / 3.0) * (range / 3.0).powi(2));
    let outer = values.get(CONE).to_radians() / 2.0;
    let spot = json!({ "innerConeAngle": outer * (1.0 - values.get(SOFTNESS)).min(0.99), "outerConeAngle": outer });
    class.components.iter().find_map(|component| {
        Some(match component {
            Component::Sun => json!({ "type": "directional", "color": color, "intensity": lux }),
            Component::PointLight => json!({ "type": "point", "color": color, "intensity": candela, "range": range }),
            Component::SpotLight => {
                json!({ "type": "spot", "color": color, "intensity": candela, "range": range, "spot": spot })
            }
            _ => return None,
        })
    })
}
