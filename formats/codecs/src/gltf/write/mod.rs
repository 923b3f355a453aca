//! Writing a GLB: models with their materials, skeletons and clips, and plain nodes.

mod model;

use std::collections::BTreeSet;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use serde_json::{Value, json};
use transom_core::model::{Influence, Mesh};
use transom_core::texture::{Mapping, Sampler, Wrap};
use transom_core::{Bounds, Material, Model, Opacity, Texture};

pub use self::model::Written;
use super::extensions::{EMISSIVE_STRENGTH, LIGHTS, UNLIT};
use super::material::{NEAREST, WRAPS};

const FLOAT: u32 = 5126;
const LINEAR: u64 = 9729;
const TRILINEAR: u64 = 9987;
const LIGHTMAP: &str = "MOZ_lightmap";
const SHAPES: &str = "OMI_physics_shape";
const BODY: &str = "OMI_physics_body";

/// What something collides as, in its own axes.
pub enum Shape<'a> {
    Box(Vec3),
    Convex(&'a Mesh),
    Triangles(&'a Mesh),
}

/// Some triangles of a mesh.
pub struct Primitive<'a> {
    pub mesh: &'a Mesh,
    pub material: &'a Arc<Material>,
    pub material_name: &'a str,
    /// Its second UVs lie in the file's lightmap.
    pub is_lightmapped: bool,
}

#[derive(Default)]
pub struct Writer {
    nodes: Vec<Value>,
    roots: Vec<usize>,
    meshes: Vec<Value>,
    /// Each with whether it has the lightmap.
    materials: Vec<(Arc<Material>, bool, Value)>,
    /// Its texture and its intensity.
    lightmap: Option<(usize, f32)>,
    skins: Vec<Value>,
    animations: Vec<Value>,
    lights: Vec<Value>,
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<(Arc<Texture>, Value)>,
    /// Each with the index of its image.
    textures: Vec<(usize, Sampler)>,
    shapes: Vec<Value>,
    extensions: BTreeSet<&'static str>,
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

    fn texture(&mut self, texture: &Arc<Texture>, sampler: Sampler) -> usize {
        let image = self.images.iter().position(|(known, _)| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
            let (bytes, media_type) = texture.encoded();
            let view = self.view(&bytes);
            self.images.push((texture.clone(), json!({ "bufferView": view, "mimeType": media_type })));
            self.images.len() - 1
        });
        self.textures.iter().position(|known| *known == (image, sampler)).unwrap_or_else(|| {
            self.textures.push((image, sampler));
            self.textures.len() - 1
        })
    }

    /// Gives an object an extension, which the file then lists.
    fn extend(extensions: &mut BTreeSet<&'static str>, object: &mut Value, name: &'static str, value: Value) {
        extensions.insert(name);
        object["extensions"][name] = value;
    }

    fn material(&mut self, &Primitive { material, material_name, is_lightmapped, .. }: &Primitive) -> usize {
        let is_same =
            |known: &(Arc<Material>, bool, Value)| Arc::ptr_eq(&known.0, material) && known.1 == is_lightmapped;
        self.materials.iter().position(is_same).unwrap_or_else(|| {
            let mut described = self.describe(material, material_name);
            if let Some((index, intensity)) = self.lightmap.filter(|_| is_lightmapped) {
                let lightmap = json!({ "index": index, "texCoord": uv_sets(material).len(), "intensity": intensity });
                Self::extend(&mut self.extensions, &mut described, LIGHTMAP, lightmap);
            }
            self.materials.push((material.clone(), is_lightmapped, described));
            self.materials.len() - 1
        })
    }

    fn describe(&mut self, material: &Material, name: &str) -> Value {
        let mut pbr = json!({
            "baseColorFactor": material.color.clamp(Vec4::ZERO, Vec4::ONE),
            "roughnessFactor": material.roughness.clamp(0.0, 1.0),
            "metallicFactor": material.metal.clamp(0.0, 1.0),
        });
        let strength = material.glow.max_element().max(1.0);
        let mut out = json!({
            "name": name,
            "doubleSided": material.two_sided,
            "emissiveFactor": (material.glow / strength).max(Vec3::ZERO),
        });
        let keys =
            ["baseColorTexture", "normalTexture", "metallicRoughnessTexture", "emissiveTexture", "occlusionTexture"];
        let sets = uv_sets(material);
        for (at, (map, mapping)) in material.maps().into_iter().zip(&material.mappings).enumerate() {
            let Some(map) = map else { continue };
            let set = sets.iter().position(|set| lie_alike(set, mapping)).unwrap_or(0);
            let holder = if [0, 2].contains(&at) { &mut pbr } else { &mut out };
            holder[keys[at]] = json!({ "index": self.texture(map, mapping.sampler), "texCoord": set });
        }
        if strength > 1.0 {
            Self::extend(&mut self.extensions, &mut out, EMISSIVE_STRENGTH, json!({ "emissiveStrength": strength }));
        }
        if material.normal_map.is_some() && material.normal_strength != 1.0 {
            out["normalTexture"]["scale"] = material.normal_strength.into();
        }
        if material.occlusion_map.is_some() {
            out["occlusionTexture"]["strength"] = material.occlusion_strength.into();
        }
        if material.unlit {
            Self::extend(&mut self.extensions, &mut out, UNLIT, json!({}));
        }
        match material.opacity {
            Opacity::Opaque => {}
            Opacity::Cutout(cutoff) => (out["alphaMode"], out["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            Opacity::Blended => out["alphaMode"] = "BLEND".into(),
        }
        out["pbrMetallicRoughness"] = pbr;
        out
    }

    fn positions(&mut self, mesh: &Mesh) -> usize {
        let positions = || mesh.vertices.iter().map(|vertex| vertex.position);
        let (accessor, bounds) = (self.accessor(positions(), FLOAT, "VEC3"), Bounds::of(positions()));
        self.limit(accessor, bounds.min.as_ref(), bounds.max.as_ref());
        accessor
    }

    fn primitive(&mut self, primitive: &Primitive) -> Value {
        let (mesh, material, mappings) = (primitive.mesh, self.material(primitive), uv_sets(primitive.material));
        let vertices = || mesh.vertices.iter();
        let mut attributes = json!({
            "POSITION": self.positions(mesh),
            "NORMAL": self.accessor(vertices().map(|vertex| vertex.normal.normalize_or(Vec3::Y)), FLOAT, "VEC3"),
        });
        for (set, mapping) in mappings.iter().enumerate() {
            attributes[format!("TEXCOORD_{set}")] = self.accessor(mesh.uvs_in(mapping), FLOAT, "VEC2").into();
        }
        if primitive.is_lightmapped {
            let uvs = self.accessor(mesh.second_uvs.iter().copied(), FLOAT, "VEC2");
            attributes[format!("TEXCOORD_{}", mappings.len())] = uvs.into();
        }
        if !mesh.tangents.is_empty() {
            let unit = |tangent: &Vec4| tangent.truncate().normalize_or(Vec3::X).extend(1f32.copysign(tangent.w));
            attributes["TANGENT"] = self.accessor(mesh.tangents.iter().map(unit), FLOAT, "VEC4").into();
        }
        if vertices().any(|vertex| vertex.color != [255; 4]) {
            attributes["COLOR_0"] = self
                .accessor(vertices().map(|vertex| vertex.color.map(|byte| f32::from(byte) / 255.0)), FLOAT, "VEC4")
                .into();
        }
        let sets = usize::from(mesh.is_skinned()) + usize::from(mesh.influences.iter().any(Influence::has_over_four));
        for set in 0..sets {
            let joints = mesh.influences.iter().map(|influence| influence.joints.as_chunks::<4>().0[set]);
            let weights = mesh.influences.iter().map(|influence| influence.weights.as_chunks::<4>().0[set]);
            attributes[format!("JOINTS_{set}")] = self.accessor(joints, 5123, "VEC4").into();
            attributes[format!("WEIGHTS_{set}")] = self.accessor(weights, FLOAT, "VEC4").into();
        }
        json!({
            "attributes": attributes,
            "material": material,
            "indices": self.accessor(mesh.indices.iter().copied(), 5125, "SCALAR"),
        })
    }
}

fn lie_alike(one: &Mapping, other: &Mapping) -> bool {
    (one.uses_second_uvs, one.transform) == (other.uses_second_uvs, other.transform)
}

/// One for each way in which its maps lie, since a transform may have a shear, which glTF's cannot.
fn uv_sets(material: &Material) -> Vec<Mapping> {
    let mut sets = vec![material.mappings[0]];
    for (_, mapping) in material.maps().iter().zip(material.mappings).filter(|(map, _)| map.is_some()) {
        sets.extend(Some(mapping).filter(|mapping| !sets.iter().any(|set| lie_alike(set, mapping))));
    }
    sets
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

    /// Its light is its sRGB texels times its intensity.
    pub fn set_lightmap(&mut self, image: Texture, intensity: f32) {
        let sampler = Sampler { wrap: [Wrap::Clamp; 2], is_nearest: false };
        self.lightmap = Some((self.texture(&Arc::new(image), sampler), intensity));
    }

    /// None if it has no triangles.
    pub fn mesh<'a>(&mut self, name: &str, primitives: impl IntoIterator<Item = Primitive<'a>>) -> Option<usize> {
        let primitives = primitives.into_iter().filter(|primitive| !primitive.mesh.indices.is_empty());
        let primitives = Vec::from_iter(primitives.map(|primitive| self.primitive(&primitive)));
        (!primitives.is_empty()).then(|| {
            self.meshes.push(json!({ "name": name, "primitives": primitives }));
            self.meshes.len() - 1
        })
    }

    /// As `KHR_lights_punctual` describes one.
    pub fn light(&mut self, node: usize, light: Value) {
        Self::extend(&mut self.extensions, &mut self.nodes[node], LIGHTS, json!({ "light": self.lights.len() }));
        self.lights.push(light);
    }

    /// Gives its index. None if it has no triangles.
    pub fn shape(&mut self, shape: Shape) -> Option<usize> {
        let (kind, mesh) = match shape {
            Shape::Box(size) => ("box", json!({ "size": size })),
            Shape::Convex(mesh) => ("convex", self.outline(mesh)?),
            Shape::Triangles(mesh) => ("trimesh", self.outline(mesh)?),
        };
        self.shapes.push(json!({ "type": kind, kind: mesh }));
        Some(self.shapes.len() - 1)
    }

    fn outline(&mut self, mesh: &Mesh) -> Option<Value> {
        mesh.indices.first()?;
        let (positions, indices) = (self.positions(mesh), self.accessor(mesh.indices.iter().copied(), 5125, "SCALAR"));
        self.meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }));
        Some(json!({ "mesh": self.meshes.len() - 1 }))
    }

    /// As `OMI_physics_body` describes a node's `motion`, `collider` or `trigger`.
    pub fn physics(&mut self, node: usize, body: Value) {
        Self::extend(&mut self.extensions, &mut self.nodes[node], BODY, body);
    }

    /// `scene` is the scene's JSON but for its nodes.
    pub fn finish(self, mut scene: Value) -> Vec<u8> {
        let Self { nodes, roots, meshes, materials, skins, animations, binary, views, accessors, images, .. } = self;
        let Self { lights, textures, shapes, lightmap, mut extensions, .. } = self;
        let samplers = textures.iter().enumerate().map(|(at, (_, sampler))| {
            let [u, v] = sampler.wrap.map(|wrap| WRAPS.iter().find(|(known, _)| *known == wrap).map(|(_, code)| code));
            let near = if sampler.is_nearest { NEAREST } else { LINEAR };
            // Mipmaps would mix a lightmap's islands.
            let far = if lightmap.is_some_and(|(own, _)| own == at) { LINEAR } else { TRILINEAR };
            json!({ "wrapS": u, "wrapT": v, "magFilter": near, "minFilter": far })
        });
        scene["nodes"] = roots.into();
        let mut root = json!({
            "asset": { "version": "2.0", "generator": "Transom" },
            "scene": 0,
            "scenes": [without_empty_lists(scene)],
            "meshes": meshes,
            "skins": skins,
            "materials": Vec::from_iter(materials.into_iter().map(|(.., material)| material)),
            "animations": animations,
            "textures": Vec::from_iter(textures.iter().enumerate().map(|(at, (image, _))| json!({ "source": image, "sampler": at }))),
            "samplers": Vec::from_iter(samplers),
            "images": Vec::from_iter(images.into_iter().map(|(_, image)| image)),
            "buffers": Vec::from_iter((!binary.is_empty()).then(|| json!({ "byteLength": binary.len() }))),
            "bufferViews": views,
            "accessors": accessors,
        });
        root["nodes"] = nodes.into();
        for (name, key, list) in [(LIGHTS, "lights", lights), (SHAPES, "shapes", shapes)] {
            if !list.is_empty() {
                Self::extend(&mut extensions, &mut root, name, json!({ key: list }));
            }
        }
        root["extensionsUsed"] = extensions.into_iter().collect();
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
