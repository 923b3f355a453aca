//! What things collide as, in the terms of `OMI_physics_body`. No shape's node is scaled, since engines ask for that.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec2, Vec3};
use serde_json::{Value, json};
use transom_assets::Assets;
use transom_assets::scenery::{self, Motion};
use transom_codecs::gltf::{Shape, Writer};
use transom_core::component::MASS;
use transom_core::model::{Mesh, Vertex};
use transom_core::{AssetPath, Body, ClassSchema, Collider, Id};
use transom_geometry::hull_mesh;
use transom_level::{Entity, Foliage};
use transom_scene::Scene;

pub(super) const COLLIDER: &str = "collider";
pub(super) const TRIGGER: &str = "trigger";

pub(super) struct Physics<'a> {
    scene: &'a Scene,
    assets: &'a Assets,
    /// By a model, its scale's bits, and whether they must be convex.
    of_models: HashMap<(AssetPath, [u32; 3], bool), Vec<usize>>,
}

/// None for one that encloses nothing.
pub(super) fn shape(
    writer: &mut Writer,
    collider: &Collider,
    transform: Affine3A,
    must_be_convex: bool,
) -> Option<usize> {
    let is_convex = must_be_convex || collider.triangles.is_empty();
    let (points, triangles) =
        if is_convex { hull_mesh(&collider.points)? } else { (collider.points.clone(), collider.triangles.clone()) };
    let vertices = points.into_iter().map(|point| Vertex::new(point, Vec3::Y, Vec2::ZERO));
    let mut mesh = Mesh::new(vertices.collect(), triangles.into_flattened());
    mesh.transform(&transform);
    writer.shape(if is_convex { Shape::Convex(&mesh) } else { Shape::Triangles(&mesh) })
}

/// As children of a node that has this scale.
fn attach(writer: &mut Writer, node: usize, scale: Vec3, role: &str, shapes: impl IntoIterator<Item = usize>) {
    for shape in shapes {
        let child = writer.node(Some(node), json!({ "name": role, "scale": scale.recip() }));
        writer.physics(child, json!({ role: { "shape": shape } }));
    }
}

impl<'a> Physics<'a> {
    pub fn new(scene: &'a Scene, assets: &'a Assets) -> Self {
        Self { scene, assets, of_models: HashMap::new() }
    }

    fn model_shapes(&mut self, writer: &mut Writer, path: &AssetPath, scale: Vec3, must_be_convex: bool) -> Vec<usize> {
        let make = || {
            scenery::shapes_of_model(self.scene, path, self.assets)
                .iter()
                .filter_map(|collider| shape(writer, collider, Affine3A::from_scale(scale), must_be_convex))
                .collect()
        };
        self.of_models
            .entry((path.clone(), scale.to_array().map(f32::to_bits), must_be_convex))
            .or_insert_with(make)
            .clone()
    }

    /// Makes the node of a placed model a static body.
    pub fn add_model(&mut self, writer: &mut Writer, node: usize, path: &AssetPath, scale: Vec3) {
        let shapes = self.model_shapes(writer, path, scale, false);
        writer.physics(node, json!({ "motion": { "type": "static" } }));
        attach(writer, node, scale, COLLIDER, shapes);
    }

    /// Makes a node the static body of a species' trunks. Those of nearly one size share a shape.
    pub fn add_trunks(&self, writer: &mut Writer, node: usize, foliage: &Foliage, trees: &[(Vec3, Quat, f32)]) {
        const SIZES_AN_OCTAVE: f32 = 16.0;
        writer.physics(node, json!({ "motion": { "type": "static" } }));
        let mut shapes = HashMap::new();
        for (root, _, scale) in trees {
            let size = (scale.log2() * SIZES_AN_OCTAVE).round();
            let own = *shapes.entry(size as i32).or_insert_with(|| {
                shape(
                    writer,
                    &scenery::trunk(foliage, (size / SIZES_AN_OCTAVE).exp2(), self.assets)?,
                    Affine3A::IDENTITY,
                    true,
                )
            });
            if let Some(own) = own {
                let child = writer.node(Some(node), json!({ "translation": root }));
                writer.physics(child, json!({ COLLIDER: { "shape": own } }));
            }
        }
    }

    /// Makes an entity's node a body or a trigger, if its class is one.
    pub fn add_entity(
        &mut self,
        writer: &mut Writer,
        node: usize,
        entity: &Entity,
        class: &ClassSchema,
        brushes: &[(Id, Collider)],
    ) {
        let Some(motion) = Motion::of(entity, class) else { return };
        let (scale, is_dynamic) = (entity.transform.scale.as_vec3(), motion == Motion::Dynamic);
        let to_own = Affine3A::from_scale(scale) * entity.transform.matrix().inverse();
        let mut shapes = Vec::from_iter(brushes.iter().filter_map(|(_, hull)| shape(writer, hull, to_own, true)));
        if motion == Motion::Trigger {
            shapes.extend(brushes.is_empty().then(|| writer.shape(Shape::Box(scale.abs()))).flatten());
            writer.physics(node, json!({ TRIGGER: {} }));
            return attach(writer, node, scale, TRIGGER, shapes);
        }
        let [model, frame] = class.models(&entity.properties);
        if let Some(path) = model.filter(|_| brushes.is_empty()) {
            shapes = self.model_shapes(writer, &path, scale, is_dynamic || class.body == Body::Solid);
        }
        writer.physics(node, json!({ "motion": described(entity, class, is_dynamic) }));
        attach(writer, node, scale, COLLIDER, shapes);
        if let Some(path) = frame {
            // A body of its own, since it stays when the door moves.
            let body = writer.node(Some(node), json!({ "name": "frame" }));
            self.add_model(writer, body, &path, scale);
        }
    }
}

fn described(entity: &Entity, class: &ClassSchema, is_dynamic: bool) -> Value {
    if !is_dynamic {
        return json!({ "type": "kinematic" });
    }
    let mass = class.property(MASS.name()).map(|_| class.get(MASS, &entity.properties)).filter(|mass| *mass > 0.0);
    json!({ "type": "dynamic", "mass": mass.unwrap_or(1.0) })
}
