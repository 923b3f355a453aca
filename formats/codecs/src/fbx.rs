//! FBX models, through ufbx: meshes, materials, skins and clips, in metres and with Y up.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Affine3A, DVec3, Quat, Vec2, Vec3, Vec4};
use transom_core::model::{
    Bone, Channel, Clip, Influence, Interpolation, Joint, Links, LocalPose, MAX_VERTICES, Mesh, Part, Skeleton, Target,
    Vertex,
};
use transom_core::texture::{Mapping, Sampler, Wrap, srgb_to_linear};
use transom_core::{AssetPath, Material, Model, Opacity, ReadError, Texture};

type Result<T> = std::result::Result<T, ReadError>;

const FRAME_RATE: f64 = 30.0;
/// What the library may allocate for any file, and more for each of its bytes, up to the last.
const MEMORY: [usize; 3] = [64 << 20, 100, 4 << 30];
/// Of all clips together.
const MAX_KEYS: usize = 20_000_000;

fn refusal(error: ufbx::Error) -> ReadError {
    ReadError::new(format!("not an FBX file that can be read ({})", &*error.description))
}

fn vector(from: ufbx::Vec3) -> Vec3 {
    DVec3::new(from.x, from.y, from.z).as_vec3()
}

fn quaternion(from: ufbx::Quat) -> Vec4 {
    glam::dvec4(from.x, from.y, from.z, from.w).as_vec4().normalize_or(Vec4::W)
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}

pub fn read(bytes: &[u8], links: &mut dyn Links) -> Result<Model> {
    let memory_limit = (MEMORY[0] + bytes.len() * MEMORY[1]).min(MEMORY[2]);
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // So that bones keep a scale of 1, and clips fit other files' figures.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        node_depth_limit: 1024,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(refusal)?;

    let mut model = Model { skeleton: skeleton(&scene)?, ..Model::default() };
    let mut keys = 0;
    for stack in &scene.anim_stacks {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            resample_rate: FRAME_RATE,
            key_reduction_enabled: true,
            ..Default::default()
        };
        let clip = clip(&stack.element.name, &*ufbx::bake_anim(&scene, &stack.anim, options).map_err(refusal)?);
        keys += clip.channels.iter().map(|channel| channel.times.len()).sum::<usize>();
        if keys > MAX_KEYS {
            return Err(ReadError::new("its clips have more keys than the limit of 20 million"));
        }
        model.clips.extend((clip.duration > 0.0 && !clip.channels.is_empty()).then_some(clip));
    }
    let mut images = Images { links, decoded: HashMap::new() };
    let materials = scene.materials.iter().map(|source| Arc::new(material(source, &mut images)));
    model.skins = vec![materials.chain([Arc::default()]).collect()];
    model.material_names = scene.materials.iter().map(|material| material.element.name.to_string()).collect();
    add_parts(&scene, &mut model)?;
    if scene.blend_shapes.count > 0 {
        links.warn(ReadError::new("it is shown without its blend shapes"));
    }
    if model.skeleton.joints.is_empty() && model.clips.is_empty() {
        model.skeleton = Skeleton::default();
    }
    model.apply_color_transforms();
    model.checked()
}

fn skeleton(scene: &ufbx::Scene) -> Result<Skeleton> {
    let bone = |node: &ufbx::Node| {
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        Bone {
            name: node.element.name.to_string(),
            parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
            rest: LocalPose {
                translation: vector(translation),
                rotation: Quat::from_vec4(quaternion(rotation)),
                scale: vector(scale),
            },
        }
    };
    Skeleton::new(scene.nodes.iter().map(|node| bone(node)).collect())
}

fn clip(name: &str, baked: &ufbx::BakedAnim) -> Clip {
    let mut channels = Vec::new();
    for node in &baked.nodes {
        let of_vectors =
            |keys: &[ufbx::BakedVec3]| Vec::from_iter(keys.iter().map(|key| (key.time, vector(key.value).extend(0.0))));
        let all = [
            (Target::Translation, of_vectors(&node.translation_keys)),
            (Target::Rotation, node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value))).collect()),
            (Target::Scale, of_vectors(&node.scale_keys)),
        ];
        channels.extend(all.into_iter().filter(|(_, keys)| !keys.is_empty()).map(|(target, keys)| Channel {
            bone: node.typed_id as usize,
            target,
            interpolation: Interpolation::Linear,
            times: keys.iter().map(|(time, _)| *time as f32).collect(),
            values: keys.iter().map(|(_, value)| *value).collect(),
        }));
    }
    // Blender puts the object's name before the action's.
    Clip::of_keys(name.rsplit('|').next().unwrap_or(name).into(), baked.playback_duration as f32, channels)
}

fn add_parts(scene: &ufbx::Scene, model: &mut Model) -> Result<()> {
    let (is_still, mut vertices) = (model.clips.is_empty() && scene.skin_deformers.count == 0, 0);
    let (mut shared, mut still) = (HashMap::new(), Vec::new());
    for node in scene.nodes.iter().filter(|node| node.visible) {
        let Some(source) = &node.mesh else { continue };
        vertices += source.num_triangles * 3 + source.num_vertices + 100;
        if vertices > MAX_VERTICES {
            return Err(ReadError::new("more vertices than the limit of 30 million"));
        }
        let influences = if is_still { Vec::new() } else { influences(node, source, &mut model.skeleton)? };
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let worn = node.materials.get(part.index as usize).map(|material| material.element.typed_id as usize);
            let (material, transform) = (worn.unwrap_or(scene.materials.count), affine(&node.geometry_to_world));
            let mut read = || {
                model.stored_triangles += part.num_triangles;
                mesh(source, part, &influences)
            };
            if is_still {
                let mesh = shared.entry((source.element.typed_id, part.index)).or_insert_with(|| Arc::new(read()));
                still.push((Part::new(mesh.clone(), material), transform));
                continue;
            }
            let mut mesh = read();
            if transform.matrix3.determinant() < 0.0 {
                mesh.flip_winding();
            }
            model.parts.push(Part::new(mesh, material));
        }
    }
    model.add_nodes(&still)
}

/// For each of the mesh's positions. One with no weights follows its node.
fn influences(node: &ufbx::Node, mesh: &ufbx::Mesh, skeleton: &mut Skeleton) -> Result<Vec<Influence>> {
    let own = Joint { bone: node.element.typed_id as usize, inverse_bind: affine(&node.geometry_to_node) };
    let skin = mesh.skin_deformers.first();
    let of_cluster = |cluster: &ufbx::SkinCluster| {
        let joint = |bone: &ufbx::Ref<ufbx::Node>| Joint {
            bone: bone.element.typed_id as usize,
            inverse_bind: affine(&cluster.geometry_to_bone),
        };
        cluster.bone_node.as_ref().map_or(own, joint)
    };
    let clusters = skin.iter().flat_map(|skin| skin.clusters.iter()).map(|cluster| of_cluster(cluster));
    let first = skeleton.add_joints([own].into_iter().chain(clusters))?;
    let influence = |position: usize| {
        let weights = skin.and_then(|skin| {
            let vertex = skin.vertices.get(position)?;
            skin.weights
                .get(vertex.weight_begin as usize..)?
                .get(..vertex.num_weights as usize)
                .filter(|all| !all.is_empty())
        });
        let weighted =
            |weight: &ufbx::SkinWeight| (first.saturating_add(1 + weight.cluster_index as u16), weight.weight as f32);
        weights.map_or(Influence::rigid(first), |weights| Influence::new(weights.iter().map(weighted)))
    };
    Ok((0..mesh.num_vertices).map(influence).collect())
}

fn mesh(source: &ufbx::Mesh, part: &ufbx::MeshPart, influences: &[Influence]) -> Mesh {
    let (mut mesh, mut known, mut corners) = (Mesh::default(), HashMap::new(), vec![0; source.max_face_triangles * 3]);
    for face in &part.face_indices {
        let count = ufbx::triangulate_face(&mut corners, source, source.faces[*face as usize]) as usize;
        for corner in corners[..count * 3].iter().map(|corner| *corner as usize) {
            let uv = if source.vertex_uv.exists { source.vertex_uv[corner] } else { Default::default() };
            let color = source.vertex_color.exists.then(|| source.vertex_color[corner]);
            let vertex = Vertex {
                position: vector(source.vertex_position[corner]),
                normal: vector(source.vertex_normal[corner]).normalize_or(Vec3::Y),
                // FBX counts v from the bottom.
                uv: Vec2::new(uv.x as f32, 1.0 - uv.y as f32),
                color: color.map_or([255; 4], |color| {
                    let rgb = DVec3::new(color.x, color.y, color.z).as_vec3().map(srgb_to_linear);
                    rgb.extend(color.w as f32).to_array().map(|channel| (channel * 255.0).round() as u8)
                }),
            };
            let position = source.vertex_indices[corner];
            let index = known.entry((position, bytemuck::cast::<_, [u32; 9]>(vertex))).or_insert_with(|| {
                mesh.vertices.push(vertex);
                mesh.influences.extend(influences.get(position as usize));
                mesh.vertices.len() as u32 - 1
            });
            mesh.indices.push(*index);
        }
    }
    mesh
}

struct Images<'a> {
    links: &'a mut dyn Links,
    /// By the index of their files.
    decoded: HashMap<u32, Arc<Texture>>,
}

impl Images<'_> {
    fn of(&mut self, map: &ufbx::MaterialMap) -> Option<(Arc<Texture>, Mapping)> {
        let texture = map.texture.as_ref()?.file_textures.first()?;
        let name = [&texture.relative_filename, &texture.filename].into_iter().find(|name| !name.is_empty())?;
        let image = self.decoded.entry(texture.file_index).or_insert_with(|| {
            if texture.content.is_empty() {
                return self.links.texture(name);
            }
            let name = AssetPath::new(name);
            Texture::read_asset(&texture.content, &name.extension()).map(Arc::new).unwrap_or_else(|error| {
                self.links.warn(ReadError::new(format!("{}: {}", name.file_name(), error.cause)));
                Texture::placeholder()
            })
        });
        let m = &texture.uv_to_texture;
        let own = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|number| number as f32));
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let transform = if texture.has_uv_transform { flip * own * flip } else { Affine2::IDENTITY };
        Some((image.clone(), Mapping { transform, sampler: Sampler { wrap, is_nearest: false }, ..Mapping::default() }))
    }
}

fn material(source: &ufbx::Material, images: &mut Images) -> Material {
    let pbr = &source.pbr;
    let number = |map: &ufbx::MaterialMap, default: f32| if map.has_value { map.value_vec4.x as f32 } else { default };
    let rgb = |map: &ufbx::MaterialMap| DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
    let [(texture, of_color), (bumps, of_bumps), (glow_map, of_glow)] =
        [&pbr.base_color, &pbr.normal_map, &pbr.emission_color].map(|map| images.of(map).unzip());
    // A map takes its colour's place.
    let tint = if texture.is_none() && pbr.base_color.has_value { rgb(&pbr.base_color) } else { Vec3::ONE };
    let glow = if glow_map.is_some() { Vec3::ONE } else { rgb(&pbr.emission_color) };
    let alpha = number(&pbr.opacity, 1.0).clamp(0.0, 1.0);
    let has_mask = [&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor]
        .iter()
        .any(|map| map.texture.is_some());
    Material {
        color: tint.extend(if has_mask { 1.0 } else { alpha }),
        opacity: match (has_mask, alpha < 1.0) {
            (true, _) => Opacity::Cutout(0.5),
            (false, true) => Opacity::Blended,
            (false, false) => Opacity::Opaque,
        },
        texture,
        normal_map: bumps.and_then(crate::obj::normals),
        roughness: number(&pbr.roughness, Material::default().roughness),
        metal: number(&pbr.metalness, 0.0),
        glow: (glow * number(&pbr.emission_factor, 1.0)).clamp(Vec3::ZERO, Vec3::splat(100.0)),
        glow_map,
        mappings: [of_color, of_bumps, None, of_glow, None].map(Option::unwrap_or_default),
        ..Material::default()
    }
}
