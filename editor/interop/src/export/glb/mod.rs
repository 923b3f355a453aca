//! A scene as a GLB for other engines. `docs/games.md` says what goes where.

mod physics;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};
use transom_assets::Assets;
use transom_assets::scenery::{self, Owner, Scenery};
use transom_codecs::gltf::{Primitive, Shape, Writer, Written};
use transom_core::component::{BRIGHTNESS, COLOR, CONE, FRAME, MODEL, RANGE, SKIN, SOFTNESS};
use transom_core::model::LightNode;
use transom_core::{AssetPath, ClassSchema, Collider, Component, Id, Lamp, Model, Resolved, Schemas, Transform};
use transom_level::{Entity, Foliage, Terrain};
use transom_scene::lightmap::sun_of;
use transom_scene::{RegionId, Scene, SceneKind, SceneObject, Storage};

use self::physics::{COLLIDER, Physics, TRIGGER};

/// A model, its skin, and the material that it wears in place of that.
type Look = (AssetPath, u32, Option<AssetPath>);

struct Export<'a> {
    scene: &'a Scene,
    schemas: &'a Schemas,
    assets: &'a Assets,
    scenery: &'a Scenery,
    storage: Storage,
    /// The one that shines.
    sun: Option<Id>,
    writer: Writer,
    physics: Physics<'a>,
    models: HashMap<Look, Written>,
    /// The nodes that others are filed under, by name.
    folders: BTreeMap<&'static str, usize>,
    losses: BTreeSet<&'static str>,
}

/// Of a scene that is shipped. Gives what glTF cannot carry, too.
pub fn glb(name: &str, scene: &Scene, schemas: &Schemas, assets: &Assets) -> (Vec<u8>, Vec<&'static str>) {
    let (writer, models, folders, losses) = Default::default();
    let (scenery, physics) = (&Scenery::new(scene, schemas, assets), Physics::new(scene, assets));
    let (storage, sun) = (Storage::of(scene, schemas), sun_of(scene, schemas).map(|(id, ..)| id));
    let mut export = Export { scene, schemas, assets, scenery, storage, sun, writer, physics, models, folders, losses };
    if let Some((image, intensity)) = scenery.lightmap.as_ref().map(|atlas| atlas.to_image()) {
        export.writer.set_lightmap(image, intensity);
    }
    for id in scene.regions.keys() {
        if let RegionId::Cube([x, y, z]) = id {
            let folder = export.folder("Brushes");
            export.surfaces(folder, &format!("Brushes {x} {y} {z}"), Owner::Region(*id), &Affine3A::IDENTITY);
        }
    }
    for (id, object) in &scene.objects {
        export.object(*id, object);
    }
    export.lose(scene.visibility.is_some(), "the PVS");
    export.lose(scene.lighting.is_some(), "light probes and reflections");
    export.lose(true, "the sky");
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

    fn surfaces(&mut self, parent: usize, name: &str, owner: Owner, to_own: &Affine3A) {
        let (all, is_lightmapped) = (self.scenery.of(owner), self.scenery.lightmap.is_some());
        self.lose(all.iter().any(|surface| surface.material.shader.is_some()), "custom shaders");
        let mut meshes = Vec::from_iter(all.iter().map(|surface| surface.mesh.clone()));
        meshes.iter_mut().for_each(|mesh| mesh.transform(to_own));
        let primitives = all.iter().zip(&meshes).map(|(surface, mesh)| Primitive {
            mesh,
            material: &surface.material,
            material_name: surface.material_name.as_str(),
            is_lightmapped,
        });
        if let Some(mesh) = self.writer.mesh(name, primitives) {
            self.writer.node(Some(parent), json!({ "name": name, "mesh": mesh }));
        }
    }

    /// Writes what the copies that look alike share, once.
    fn prepare(&mut self, look @ (path, skin, material): &Look) -> Arc<Model> {
        let model = self.assets.model(path);
        self.lose(!model.lods.is_empty(), "lower levels of detail");
        self.lose(model.skins.iter().flatten().any(|material| material.shader.is_some()), "custom shaders");
        self.models.entry(look.clone()).or_insert_with(|| {
            let mut dressed = Model::clone(&model);
            if let Some(path) = material {
                dressed.skins.iter_mut().for_each(|skin| skin.fill(self.assets.material(path)));
                dressed.material_names.fill(path.to_string());
            }
            self.writer.model(&dressed, path.stem(), *skin)
        });
        model
    }

    fn show(&mut self, node: usize, look: Look, label: &str) {
        let model = self.prepare(&look);
        self.writer.show(node, &model, &self.models[&look], &format!("{label}: "));
    }

    fn object(&mut self, id: Id, object: &SceneObject) {
        let label = |usual: &str| if object.name.is_empty() { format!("{usual} {id}") } else { object.name.clone() };
        match &object.kind {
            SceneKind::Collider(collider) | SceneKind::Water(collider) => {
                let kind = if matches!(object.kind, SceneKind::Water(_)) { "water" } else { "collider" };
                let extras = json!({ "id": id, "kind": kind, "shapes": [shape(id, collider)] });
                let node = self.filed("Colliders", json!({ "name": label(kind), "extras": { "transom": extras } }));
                if let Some(shape) = physics::shape(&mut self.writer, collider, Affine3A::IDENTITY, false) {
                    let role = if kind == "water" { TRIGGER } else { COLLIDER };
                    self.writer.physics(node, json!({ role: { "shape": shape } }));
                }
            }
            SceneKind::Model(placement) => {
                let (label, is_stored) =
                    (label(placement.model.stem()), self.storage.holds_object(object, self.schemas));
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
                (!is_stored).then(|| {
                    self.show(node, (placement.model.clone(), placement.skin, placement.material.clone()), &label)
                });
                if placement.solid && !is_stored {
                    self.physics.add_model(
                        &mut self.writer,
                        node,
                        &placement.model,
                        placement.transform.scale.as_vec3(),
                    );
                }
            }
            SceneKind::Entity(entity) => self.entity(id, &label(&entity.class), entity, object),
            SceneKind::Terrain(terrain) => self.terrain(id, &label("terrain"), terrain),
            SceneKind::Foliage(foliage, _) => self.trees(id, &label("species"), foliage),
        }
    }

    fn entity(&mut self, id: Id, label: &str, entity: &Entity, object: &SceneObject) {
        let (class, Entity { transform, properties, wires, .. }) = (self.schemas.class(&entity.class), entity);
        let (brushes, is_stored) = (&object.brushes, self.storage.holds_object(object, self.schemas));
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
        let is_shown = !scenery::starts_hidden(entity, self.schemas);
        if is_shown && let Some(class) = class {
            self.physics.add_entity(&mut self.writer, node, entity, class, brushes);
        }
        self.surfaces(
            node,
            &format!("{label}: brushes"),
            Owner::Region(RegionId::Entity(id)),
            &transform.matrix().inverse(),
        );
        let material = class.and_then(|class| class.material_override(properties));
        let skin = class.map_or(0.0, |class| class.get(SKIN, properties));
        let models = class.map(|class| class.models(properties)).unwrap_or_default();
        // A frame stays when what moves in it is hidden.
        for (part, path) in [MODEL.name(), FRAME.name()].into_iter().zip(models).skip(usize::from(!is_shown)) {
            if let Some(path) = path {
                let child = self.writer.node(Some(node), json!({ "name": format!("{label}: {part}") }));
                self.show(child, (path, skin as u32, material.clone()), label);
            }
        }
        if (!has(Component::Sun) || self.sun == Some(id))
            && let Some(light) = class.and_then(|class| light(class, &values))
        {
            self.writer.light(node, light);
        }
    }

    fn terrain(&mut self, id: Id, label: &str, terrain: &Terrain) {
        let node =
            self.filed("Terrain", json!({ "name": label, "extras": { "transom": { "id": id, "kind": "terrain" } } }));
        self.lose(true, "the blending of terrain layers");
        self.lose(scenery::terrain_step(terrain) > 1, "the full detail of a large terrain");
        for (index, mesh) in scenery::terrain_meshes(terrain).enumerate() {
            if let Some(shape) = self.writer.shape(Shape::Triangles(&mesh)) {
                let ground = self.writer.node(Some(node), json!({ "name": COLLIDER }));
                self.writer.physics(ground, json!({ COLLIDER: { "shape": shape } }));
            }
            self.surfaces(node, &format!("{label} {index}"), Owner::Terrain(id, index), &Affine3A::IDENTITY);
        }
    }

    fn trees(&mut self, id: Id, label: &str, foliage: &Foliage) {
        let species = foliage.species();
        self.lose(true, if species.is_grass { "grass" } else { "the swaying of trees" });
        let Some(model) = species.models[0].clone().filter(|_| !species.is_grass) else { return };
        let extras = json!({ "id": id, "kind": "foliage", "properties": foliage.properties });
        let node = self.filed("Trees", json!({ "name": label, "extras": { "transom": extras } }));
        let (look, trees) = ((model, 0, None), scenery::trees(self.scene, foliage));
        let has_bones = self.prepare(&look).is_skinned();
        self.lose(has_bones, "the parts of trees that have bones");
        self.writer.show_instances(node, &self.models[&look], &trees);
        if species.trunk > 0.0 {
            let body = self.filed("Colliders", json!({ "name": format!("{label}: trunks") }));
            self.physics.add_trunks(&mut self.writer, body, foliage, &trees);
        }
    }
}

fn light(class: &ClassSchema, values: &Resolved) -> Option<Value> {
    let (color, lux, range) = (values.color(COLOR.name()), values.get(BRIGHTNESS) * LightNode::LUX, values.get(RANGE));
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
