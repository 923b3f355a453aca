//! A model as a GLB, with its first skin's materials, its skeleton and its clips.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::model::{Channel, Influence, Interpolation, Part, Target};
use crate::{Bounds, Material, Model, Opacity, Texture};

const FLOAT: u32 = 5126;

#[derive(Default)]
struct Writer {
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

    fn material(&mut self, material: &Material, name: &str) -> Value {
        let mut pbr = json!({ "baseColorFactor": material.color.to_array(), "roughnessFactor": material.roughness, "metallicFactor": material.metal });
        let mut out = json!({ "name": name, "doubleSided": material.two_sided, "emissiveFactor": material.glow.min(Vec3::ONE).to_array() });
        for (key, map) in [("baseColorTexture", &material.texture), ("metallicRoughnessTexture", &material.surface_map)]
        {
            map.iter().for_each(|map| pbr[key] = self.texture(map));
        }
        for (key, map) in [("normalTexture", &material.normal_map), ("emissiveTexture", &material.glow_map)] {
            map.iter().for_each(|map| out[key] = self.texture(map));
        }
        match material.opacity {
            Opacity::Opaque => {}
            Opacity::Cutout(cutoff) => (out["alphaMode"], out["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            Opacity::Blended => out["alphaMode"] = "BLEND".into(),
        }
        out["pbrMetallicRoughness"] = pbr;
        out
    }

    fn primitive(&mut self, Part { mesh, material }: &Part) -> Value {
        let vertices = || mesh.vertices.iter();
        let (positions, bounds) = (
            self.accessor(vertices().map(|it| it.position), FLOAT, "VEC3"),
            Bounds::of(vertices().map(|it| it.position)),
        );
        self.limit(positions, bounds.min.as_ref(), bounds.max.as_ref());
        let mut attributes = json!({
            "POSITION": positions,
            "NORMAL": self.accessor(vertices().map(|it| it.normal), FLOAT, "VEC3"),
            "TEXCOORD_0": self.accessor(vertices().map(|it| it.uv), FLOAT, "VEC2"),
        });
        if vertices().any(|vertex| vertex.color != [255; 4]) {
            attributes["COLOR_0"] =
                self.accessor(vertices().map(|it| it.color.map(|byte| f32::from(byte) / 255.0)), FLOAT, "VEC4").into();
        }
        if mesh.is_skinned() {
            attributes["JOINTS_0"] =
                self.accessor(mesh.influences.iter().map(|it: &Influence| it.joints), 5123, "VEC4").into();
            attributes["WEIGHTS_0"] = self.accessor(mesh.influences.iter().map(|it| it.weights), FLOAT, "VEC4").into();
        }
        json!({ "attributes": attributes, "material": material, "indices": self.accessor(mesh.indices.iter().copied(), 5125, "SCALAR") })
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

pub fn write(model: &Model) -> Vec<u8> {
    let (mut writer, bones, joints) = (Writer::default(), &model.skeleton.bones, &model.skeleton.joints);
    let mut nodes: Vec<Value> = bones.iter().map(|it| json!({ "name": it.name, "translation": it.rest.translation, "rotation": it.rest.rotation, "scale": it.rest.scale })).collect();
    // A skin may list a node only once and its joints need one root, so twins get a child and all get a parent.
    let (mut parents, mut listed): (Vec<_>, Vec<usize>) = (bones.iter().map(|bone| bone.parent).collect(), Vec::new());
    for joint in joints {
        let is_twin = listed.contains(&joint.bone);
        listed.push(if is_twin { nodes.len() } else { joint.bone });
        nodes.extend(is_twin.then(|| json!({})));
        parents.extend(is_twin.then_some(Some(joint.bone)));
    }
    let (root, mut meshes) = (nodes.len(), Vec::new());
    nodes.push(json!({ "name": "root" }));
    let mut children = vec![Vec::new(); nodes.len()];
    parents.iter().enumerate().for_each(|(node, parent)| children[parent.unwrap_or(root)].push(node));
    nodes
        .iter_mut()
        .zip(children)
        .filter(|(_, children)| !children.is_empty())
        .for_each(|(node, children)| node["children"] = children.into());
    for skinned in [false, true] {
        let parts =
            model.parts.iter().filter(|part| part.mesh.is_skinned() == skinned && !part.mesh.indices.is_empty());
        let primitives: Vec<Value> = parts.map(|part| writer.primitive(part)).collect();
        if !primitives.is_empty() {
            nodes.push(if skinned {
                json!({ "mesh": meshes.len(), "skin": 0 })
            } else {
                json!({ "mesh": meshes.len() })
            });
            meshes.push(json!({ "primitives": primitives }));
        }
    }
    let binds = joints.iter().map(|joint| Mat4::from(joint.inverse_bind));
    let skins = Vec::from_iter(
        (!joints.is_empty())
            .then(|| json!({ "joints": listed, "inverseBindMatrices": writer.accessor(binds, FLOAT, "MAT4") })),
    );
    let materials: Vec<_> = model
        .skins
        .iter()
        .take(1)
        .flatten()
        .zip(&model.material_names)
        .map(|(it, name)| writer.material(it, name))
        .collect();
    let animations = model.clips.iter().filter(|clip| !clip.channels.is_empty()).map(|clip| {
        let speed = if clip.direction == 0.0 { 1.0 } else { clip.direction.abs() };
        let (samplers, channels): (Vec<_>, Vec<_>) = clip
            .channels
            .iter()
            .enumerate()
            .map(|(index, channel)| {
                let (sampler, path) = writer.sampler(channel, speed);
                (sampler, json!({ "sampler": index, "target": { "node": channel.bone, "path": path } }))
            })
            .unzip();
        json!({ "name": clip.name, "samplers": samplers, "channels": channels })
    });
    let animations: Vec<_> = animations.collect();
    let Writer { binary, views, accessors, images } = writer;
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "Transom" },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(root..nodes.len()) }],
        "nodes": nodes, "meshes": meshes, "skins": skins, "materials": materials, "animations": animations,
        "textures": Vec::from_iter((0..images.len()).map(|source| json!({ "source": source }))),
        "images": Vec::from_iter(images.into_iter().map(|(_, image)| image)),
        "buffers": Vec::from_iter((!binary.is_empty()).then(|| json!({ "byteLength": binary.len() }))),
        "bufferViews": views, "accessors": accessors,
    });
    // glTF allows no empty list.
    root.as_object_mut()
        .into_iter()
        .for_each(|root| root.retain(|_, value| value.as_array().is_none_or(|it| !it.is_empty())));
    let mut text = root.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &binary)].concat();
    [b"glTF".as_slice(), &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
}
