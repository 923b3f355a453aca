//! Writing a GLB: models with their materials, skeletons and clips, and plain nodes.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Mat4, Vec3};
use serde_json::{Value, json};
use transom_core::model::{Channel, Influence, Interpolation, Mesh, Target};
use transom_core::{Bounds, Material, Model, Opacity, Texture};

const FLOAT: u32 = 5126;
const LIGHTS: &str = "KHR_lights_punctual";
const UNLIT: &str = "KHR_materials_unlit";

#[derive(Default)]
pub struct Writer {
    nodes: Vec<Value>,
    roots: Vec<usize>,
    meshes: Vec<Value>,
    materials: Vec<(Arc<Material>, Value)>,
    skins: Vec<Value>,
    animations: Vec<Value>,
    lights: Vec<Value>,
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<(Arc<Texture>, Value)>,
}

impl Writer {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: Pod>(&mut self, items: impl Iterator<Item = T>, component: u32, kind: &str) -> usize {
        let items: Vec<T> = items.collect();
        let view = self.view(bytemuck::cast_slice(&items));
        self.accessors
            .push(json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": kind }));
        self.accessors.len() - 1
    }

    fn limit(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) = (min.into(), max.into());
    }

    fn texture(&mut self, texture: &Arc<Texture>) -> Value {
        let index = self.images.iter().position(|(known, _)| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
            let view = self.view(&texture.to_png());
            self.images.push((texture.clone(), json!({ "bufferView": view, "mimeType": "image/png" })));
            self.images.len() - 1
        });
        json!({ "index": index })
    }

    fn material(&mut self, material: &Arc<Material>, name: &str) -> usize {
        self.materials.iter().position(|(known, _)| Arc::ptr_eq(known, material)).unwrap_or_else(|| {
            let described = self.describe(material, name);
            self.materials.push((material.clone(), described));
            self.materials.len() - 1
        })
    }

    fn describe(&mut self, material: &Material, name: &str) -> Value {
        let mut pbr = json!({
            "baseColorFactor": material.color.clamp(glam::Vec4::ZERO, glam::Vec4::ONE),
            "roughnessFactor": material.roughness.clamp(0.0, 1.0),
            "metallicFactor": material.metal.clamp(0.0, 1.0),
        });
        let mut out = json!({
            "name": name,
            "doubleSided": material.two_sided,
            "emissiveFactor": material.glow.min(Vec3::ONE).to_array(),
        });
        for (key, map) in [("baseColorTexture", &material.texture), ("metallicRoughnessTexture", &material.surface_map)]
        {
            if let Some(map) = &map {
                pbr[key] = self.texture(map);
            }
        }
        for (key, map) in [("normalTexture", &material.normal_map), ("emissiveTexture", &material.glow_map)] {
            if let Some(map) = &map {
                out[key] = self.texture(map);
            }
        }
        if material.normal_map.is_some() && material.normal_strength != 1.0 {
            out["normalTexture"]["scale"] = material.normal_strength.into();
        }
        if material.unlit {
            out["extensions"] = json!({ UNLIT: {} });
        }
        match material.opacity {
            Opacity::Opaque => {}
            Opacity::Cutout(cutoff) => (out["alphaMode"], out["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            Opacity::Blended => out["alphaMode"] = "BLEND".into(),
        }
        out["pbrMetallicRoughness"] = pbr;
        out
    }

    fn primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let vertices = || mesh.vertices.iter();
        let (positions, bounds) = (
            self.accessor(vertices().map(|vertex| vertex.position), FLOAT, "VEC3"),
            Bounds::of(vertices().map(|vertex| vertex.position)),
        );
        self.limit(positions, bounds.min.as_ref(), bounds.max.as_ref());
        let mut attributes = json!({
            "POSITION": positions,
            "NORMAL": self.accessor(vertices().map(|vertex| vertex.normal.normalize_or(Vec3::Y)), FLOAT, "VEC3"),
            "TEXCOORD_0": self.accessor(vertices().map(|vertex| vertex.uv), FLOAT, "VEC2"),
        });
        if vertices().any(|vertex| vertex.color != [255; 4]) {
            attributes["COLOR_0"] = self
                .accessor(vertices().map(|vertex| vertex.color.map(|byte| f32::from(byte) / 255.0)), FLOAT, "VEC4")
                .into();
        }
        if mesh.is_skinned() {
            attributes["JOINTS_0"] = self
                .accessor(mesh.influences.iter().map(|influence: &Influence| influence.joints), 5123, "VEC4")
                .into();
            attributes["WEIGHTS_0"] =
                self.accessor(mesh.influences.iter().map(|influence| influence.weights), FLOAT, "VEC4").into();
        }
        json!({
            "attributes": attributes,
            "material": material,
            "indices": self.accessor(mesh.indices.iter().copied(), 5125, "SCALAR"),
        })
    }

    /// The sampler, and the path of what it drives.
    fn sampler(&mut self, channel: &Channel, speed: f32) -> (Value, &'static str) {
        let input = self.accessor(channel.times.iter().map(|time| time / speed), FLOAT, "SCALAR");
        self.limit(input, &[channel.times[0] / speed], &[channel.times[channel.times.len() - 1] / speed]);
        let output = match channel.target {
            Target::Rotation => self.accessor(channel.values.iter().copied(), FLOAT, "VEC4"),
            _ => self.accessor(channel.values.iter().map(|value| value.truncate()), FLOAT, "VEC3"),
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        (
            json!({ "input": input, "output": output, "interpolation": interpolation }),
            ["translation", "rotation", "scale"][channel.target as usize],
        )
    }
}

/// What all copies of a model share.
pub struct Written {
    /// Of its rigid parts, and of its skinned ones.
    meshes: [Option<usize>; 2],
    inverse_binds: Option<usize>,
    /// By clip and channel.
    samplers: Vec<Vec<(Value, &'static str)>>,
}

impl Writer {
    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.nodes.len();
        self.nodes.push(node);
        self.adopt(parent, index);
        index
    }

    fn adopt(&mut self, parent: Option<usize>, child: usize) {
        match parent.map(|parent| &mut self.nodes[parent]["children"]) {
            Some(Value::Array(children)) => children.push(child.into()),
            Some(none) => *none = json!([child]),
            None => self.roots.push(child),
        }
    }

    /// None if it has no triangles. Each part comes with its material's name.
    pub fn mesh<'a>(
        &mut self,
        name: &str,
        parts: impl IntoIterator<Item = (&'a Mesh, &'a Arc<Material>, &'a str)>,
    ) -> Option<usize> {
        let parts = parts.into_iter().filter(|(mesh, ..)| !mesh.indices.is_empty());
        let primitives = Vec::from_iter(parts.map(|(mesh, material, name)| {
            let material = self.material(material, name);
            self.primitive(mesh, material)
        }));
        (!primitives.is_empty()).then(|| {
            self.meshes.push(json!({ "name": name, "primitives": primitives }));
            self.meshes.len() - 1
        })
    }

    /// As `KHR_lights_punctual` describes one.
    pub fn light(&mut self, node: usize, light: Value) {
        self.nodes[node]["extensions"] = json!({ LIGHTS: { "light": self.lights.len() } });
        self.lights.push(light);
    }

    pub fn model(&mut self, model: &Model, name: &str, skin: u32) -> Written {
        let meshes = [false, true].map(|is_skinned| {
            let parts = model.parts.iter().filter(|part| part.mesh.is_skinned() == is_skinned);
            self.mesh(
                name,
                parts.map(|part| {
                    (
                        &*part.mesh,
                        model.material(part, skin),
                        model.material_names.get(part.material).map_or("", String::as_str),
                    )
                }),
            )
        });
        let binds = model.skeleton.joints.iter().map(|joint| Mat4::from(joint.inverse_bind));
        let inverse_binds = meshes[1].map(|_| self.accessor(binds, FLOAT, "MAT4"));
        let samplers = model.clips.iter().map(|clip| {
            let speed = if clip.direction == 0.0 { 1.0 } else { clip.direction.abs() };
            clip.channels.iter().map(|channel| self.sampler(channel, speed)).collect()
        });
        Written { meshes, inverse_binds, samplers: samplers.collect() }
    }

    /// Makes a node a copy of a model. One with a skeleton gets bones of its own, and clips whose names start with
    /// `prefix`.
    pub fn show(&mut self, node: usize, model: &Model, written: &Written, prefix: &str) {
        if let Some(mesh) = written.meshes[0] {
            self.nodes[node]["mesh"] = mesh.into();
        }
        let (bones, first) = (&model.skeleton.bones, self.nodes.len());
        self.nodes.extend(bones.iter().map(|bone| {
            json!({
                "name": bone.name,
                "translation": bone.rest.translation,
                "rotation": bone.rest.rotation.normalize(),
                "scale": bone.rest.scale,
            })
        }));
        // A skin's joints need one root, and it may list a node only once, so twins get a child.
        let root = (!bones.is_empty()).then(|| self.node(Some(node), json!({ "name": "root" })));
        bones
            .iter()
            .enumerate()
            .for_each(|(index, bone)| self.adopt(bone.parent.map(|parent| first + parent).or(root), first + index));
        if let Some((mesh, binds)) = written.meshes[1].zip(written.inverse_binds) {
            let mut joints = Vec::new();
            for bone in model.skeleton.joints.iter().map(|joint| first + joint.bone) {
                joints.push(if joints.contains(&bone) { self.node(Some(bone), json!({})) } else { bone });
            }
            self.node(None, json!({ "name": format!("{prefix}skin"), "mesh": mesh, "skin": self.skins.len() }));
            self.skins.push(json!({ "joints": joints, "inverseBindMatrices": binds }));
        }
        for (clip, samplers) in model.clips.iter().zip(&written.samplers).filter(|(_, samplers)| !samplers.is_empty()) {
            let targets = clip
                .channels
                .iter()
                .zip(samplers)
                .map(|(channel, (_, path))| json!({ "node": first + channel.bone, "path": path }));
            let channels = Vec::from_iter(
                targets.enumerate().map(|(index, target)| json!({ "sampler": index, "target": target })),
            );
            let samplers = Vec::from_iter(samplers.iter().map(|sampler| &sampler.0));
            self.animations
                .push(json!({ "name": format!("{prefix}{}", clip.name), "samplers": samplers, "channels": channels }));
        }
    }

    /// `scene` is the scene's JSON but for its nodes.
    pub fn finish(self, mut scene: Value) -> Vec<u8> {
        let Self { nodes, roots, meshes, materials, skins, animations, lights, binary, views, accessors, images } =
            self;
        scene["nodes"] = roots.into();
        let mut root = json!({
            "asset": { "version": "2.0", "generator": "Transom" },
            "scene": 0,
            "scenes": [without_empty_lists(scene)],
            "meshes": meshes,
            "skins": skins,
            "materials": Vec::from_iter(materials.into_iter().map(|(_, material)| material)),
            "animations": animations,
            "textures": Vec::from_iter((0..images.len()).map(|source| json!({ "source": source }))),
            "images": Vec::from_iter(images.into_iter().map(|(_, image)| image)),
            "buffers": Vec::from_iter((!binary.is_empty()).then(|| json!({ "byteLength": binary.len() }))),
            "bufferViews": views,
            "accessors": accessors,
        });
        root["nodes"] = nodes.into();
        let has_unlit = root["materials"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|material| material["extensions"][UNLIT].is_object());
        let used = [(LIGHTS, !lights.is_empty()), (UNLIT, has_unlit)];
        root["extensionsUsed"] = used.into_iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name).collect();
        if !lights.is_empty() {
            root["extensions"] = json!({ LIGHTS: { "lights": lights } });
        }
        let mut text = without_empty_lists(root).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks =
            [chunk(b"JSON", &text), if binary.is_empty() { Vec::new() } else { chunk(b"BIN\0", &binary) }].concat();
        [b"glTF".as_slice(), &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
    }
}

/// glTF allows none.
fn without_empty_lists(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
    }
    object
}

/// With its first skin's materials.
pub fn write(model: &Model) -> Vec<u8> {
    let mut writer = Writer::default();
    let (written, node) = (writer.model(model, "model", 0), writer.node(None, json!({ "name": "model" })));
    writer.show(node, model, &written, "");
    writer.finish(json!({}))
}
