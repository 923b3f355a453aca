//! Turns a view's meshes into instanced draw calls, for the passes that draw meshes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use transom_core::model::{Influence, Mesh, Part, Vertex};
use transom_core::shader::{Family, Shader};
use transom_core::{Id, Material, Opacity, Overlay};
use transom_world::{Copies, Placed, Plant, Planted, Source, View};
use wgpu::vertex_attr_array;

use crate::buffers::VertexSlice;
use crate::context::{Context, ViewId};
use crate::encoder::RenderPass;
use crate::gpu_scene::{GpuMesh, InstanceIndex, uses_probes};
use crate::pipelines::{BLEND_LIGHT, PipelineState, VertexLayout, per_instance, per_vertex};

const VERTEX: VertexLayout =
    per_vertex::<Vertex>(&vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4]);
const INSTANCE: VertexLayout = per_instance::<InstanceIndex>(&vertex_attr_array![4 => Uint32x3]);
const SECOND_UV: VertexLayout = per_vertex::<Vertex>(&[wgpu::VertexAttribute {
    format: wgpu::VertexFormat::Float32x2,
    offset: std::mem::offset_of!(Vertex, uv) as u64,
    shader_location: 9,
}]);
const INFLUENCE: VertexLayout = per_vertex::<Influence>(
    &vertex_attr_array![5 => Uint16x4, 7 => Uint16x4, 6 => Float32x4, 8 => Float32x4, 10 => Uint32x2],
);
const TANGENT: VertexLayout = per_vertex::<Vec4>(&vertex_attr_array![11 => Float32x4]);
/// Every vertex reads the same one.
const NO_TANGENT: VertexLayout = per_vertex::<()>(&vertex_attr_array![11 => Float32x4]);
const PLANT: VertexLayout =
    per_instance::<Plant>(&vertex_attr_array![4 => Float32x4, 5 => Snorm16x4, 6 => Float32, 7 => Uint32]);

/// Which meshes a pass draws, and how.
#[derive(Clone, Copy)]
pub(crate) struct MeshPass<'a> {
    pub accepts: &'a dyn Fn(&Source, &Material) -> bool,
    /// Only these objects, in id order. None is all that are not hidden.
    pub only: Option<&'a [Id]>,
    pub fragment: Option<&'static str>,
    /// For cut-outs and clip planes. Only those get a shader with `discard`, since it costs the early depth test.
    pub discarding_fragment: &'static str,
    /// Whether it shades, and so blends translucent materials.
    pub shades: bool,
    pub two_sided: bool,
    pub wireframe: bool,
}

/// What decides a mesh's pipeline within a pass. Opaque draws are sorted by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MeshKey {
    family: Family,
    has_tangents: bool,
    shader_hash: Option<u64>,
    is_decal: bool,
    discards: bool,
    blended: bool,
    two_sided: bool,
    clockwise: bool,
    features: Features,
}

/// The parts of the mesh shader that a draw needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Features {
    baked: bool,
    probes: bool,
    /// Lamps that are not baked.
    clustered: bool,
    glossy: bool,
    terrain: bool,
    water: bool,
}

impl Features {
    fn bits(self) -> u8 {
        [self.water, self.terrain, self.glossy, self.clustered, self.probes, self.baked]
            .into_iter()
            .fold(0, |bits, is_on| bits << 1 | u8::from(is_on))
    }
}

/// Some triangles of a mesh, in one material.
#[derive(Clone)]
pub(crate) struct Submesh<'a> {
    key: MeshKey,
    pub source: &'a Mesh,
    mesh: Arc<GpuMesh>,
    material: &'a Arc<Material>,
    pub indices: Range<u32>,
}

impl PartialEq for Submesh<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_same_part = Arc::ptr_eq(&self.mesh, &other.mesh) && Arc::ptr_eq(self.material, other.material);
        is_same_part && self.key == other.key && self.indices == other.indices
    }
}

impl Submesh<'_> {
    /// Whether its triangles lie where its mesh and its instance say.
    pub fn is_rigid(&self) -> bool {
        self.key.family == Family::Static && self.key.shader_hash.is_none()
    }
}

/// One draw call.
pub(crate) type Batch<'a> = (Submesh<'a>, VertexSlice);

impl MeshPass<'_> {
    /// For passes that only write depth.
    pub const DEPTH: Self = Self {
        accepts: &|_, material| material.opacity != Opacity::Blended && !material.editor_only,
        only: None,
        fragment: None,
        discarding_fragment: "occlude",
        shades: false,
        two_sided: false,
        wireframe: false,
    };

    /// A view's meshes, sorted by pipeline, with all copies of one in a call; then its plants; then its blends and decals.
    pub fn batches<'a>(&self, context: &mut Context<'a>, pass: &mut RenderPass, view_id: ViewId) -> Vec<Batch<'a>> {
        let (view, overlay) = (context.views[view_id], context.overlay);
        let (mut sorted, mut first_seen, mut decals) = (BTreeMap::new(), HashMap::new(), Vec::new());
        for (index, copies) in view.copies.iter().enumerate() {
            let first = context.scene.instances.firsts[view_id][index];
            for (part_index, part) in copies.piece.parts.iter().enumerate() {
                let Some(whole) = self.submesh(context, view, copies, part) else { continue };
                let of_node = &context.scene.instances.nodes_of(part);
                for indices in shown_runs(copies, part_index, overlay) {
                    let submesh = Submesh { indices, ..whole.clone() };
                    let instances = self.shown(copies, overlay).flat_map(|(index, _)| {
                        (0..part.transforms().len()).map(move |node| of_node(first.offset(index), node))
                    });
                    if whole.key.is_decal {
                        decals.push((submesh, instances.collect()));
                        continue;
                    }
                    // No address decides the order, so overlapping faces look the same in every run.
                    let (identity, next) = ((Arc::as_ptr(&whole.mesh), Arc::as_ptr(whole.material)), first_seen.len());
                    let rank = *first_seen.entry(identity).or_insert(next);
                    let key = (whole.key, whole.mesh.content_hash, rank, submesh.indices.start);
                    sorted.entry(key).or_insert((submesh, Vec::new())).1.extend(instances);
                }
            }
        }
        decals.sort_by_key(|(submesh, _): &(Submesh, _)| !submesh.material.is_blend);
        let plants = self.plant_batches(context, pass, view);
        let mut upload = |(submesh, instances): (_, Vec<_>)| Some((submesh, pass.vertices.push(&instances)?));
        let mut batches = Vec::from_iter(sorted.into_values().filter_map(&mut upload));
        batches.extend(plants.into_iter().chain(decals.into_iter().filter_map(upload)));
        batches
    }

    fn plant_batches<'a>(&self, context: &mut Context, pass: &mut RenderPass, view: &'a View) -> Vec<Batch<'a>> {
        let mut batches = Vec::new();
        for Planted { copies, plants, is_lasting } in &view.plants {
            if plants.is_empty() || self.shown(copies, context.overlay).next().is_none() {
                continue;
            }
            let instances = if *is_lasting { Some(context.scene.plants(plants)) } else { pass.vertices.push(plants) };
            let submeshes = copies.piece.parts.iter().filter_map(|part| self.submesh(context, view, copies, part));
            batches.extend(submeshes.filter_map(|submesh| Some((submesh, instances.clone()?))));
        }
        batches.sort_by_key(|(submesh, _)| submesh.key);
        batches
    }

    /// All of a part. None if it has no place in this pass.
    pub fn submesh<'a>(
        &self,
        context: &mut Context,
        view: &View,
        copies: &'a Copies,
        part: &'a Part,
    ) -> Option<Submesh<'a>> {
        let (source, material) = (&copies.piece.source, copies.material(part));
        if !(self.accepts)(source, material) {
            return None;
        }
        let mesh = context.scene.mesh(&part.mesh)?;
        let family = match source {
            Source::Plant => Family::Foliage,
            _ if mesh.influences.is_some() => Family::Skinned,
            _ => Family::Static,
        };
        let baked = context.scene.instances.lighting.is_baked;
        let is_glossy = material.roughness < 0.75 || material.water.is_some();
        let features = self.shades.then(|| Features {
            baked,
            probes: baked && uses_probes(copies),
            clustered: !baked || context.bindings.has_unbaked_lamps,
            glossy: baked && (is_glossy || material.surface_map.is_some() || material.shader.is_some()),
            terrain: material.layers.is_some(),
            water: material.water.is_some(),
        });
        let key = MeshKey {
            features: features.unwrap_or_default(),
            family,
            has_tangents: mesh.tangents.is_some(),
            shader_hash: own_shader(material, family).map(|shader| shader.hash),
            is_decal: material.is_blend || matches!(source, Source::Decal | Source::DecalOnGlass { .. }),
            discards: view.clip_plane.or(copies.clip_plane).is_some() || matches!(material.opacity, Opacity::Cutout(_)),
            blended: self.shades && material.opacity == Opacity::Blended,
            two_sided: self.two_sided || material.two_sided,
            clockwise: view.mirrored != copies.mirrored,
        };
        Some(Submesh { key, source: &part.mesh, mesh, material, indices: 0..part.mesh.indices.len() as u32 })
    }

    /// The instances that this pass draws, each with its place in the list of all.
    pub fn shown<'a>(&'a self, copies: &'a Copies, overlay: &'a Overlay) -> impl Iterator<Item = (u32, &'a Placed)> {
        let all = if copies.picked.is_none() { 0..copies.placed.len() as u32 } else { 0..0 };
        let in_view = all.chain(copies.picked.iter().flatten().copied());
        in_view.map(|index| (index, &copies.placed[index as usize])).filter(|(_, placed)| {
            !overlay.hidden.contains(&placed.id) && self.only.is_none_or(|ids| ids.binary_search(&placed.id).is_ok())
        })
    }

    pub fn draw_view(&self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        let batches = self.batches(context, pass, view);
        self.draw(context, pass, &batches);
    }

    pub fn draw(&self, context: &mut Context, pass: &mut RenderPass, batches: &[Batch]) {
        let mut current = None;
        for (submesh @ Submesh { key, source, mesh, indices, .. }, instances) in batches {
            self.bind(context, pass, submesh, current.replace(key) != Some(key));
            pass.raw.set_vertex_buffer(0, mesh.vertices.slice(..));
            pass.set_vertex_slice(1, instances);
            pass.raw.set_vertex_buffer(2, mesh.with_second_uvs.slice(..));
            pass.raw.set_vertex_buffer(3, mesh.tangents.as_ref().unwrap_or(&context.scene.no_tangent).slice(..));
            if let Some(influences) = &mesh.influences {
                pass.raw.set_vertex_buffer(4, influences.slice(..));
            }
            let (buffer, scale) =
                if self.wireframe { (mesh.edges(context.gpu, source), 2) } else { (&mesh.indices, 1) };
            pass.raw.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.raw.draw_indexed(indices.start * scale..indices.end * scale, 0, 0..instances.count);
            pass.stats.draw_calls += 1;
            pass.stats.triangles += indices.len() / 3 * instances.count as usize;
        }
    }

    /// Draws some triangles that are made for this frame, three vertices each, in place of a rigid submesh's own.
    pub fn draw_loose(
        &self,
        context: &mut Context,
        pass: &mut RenderPass,
        submesh: &Submesh,
        instance: InstanceIndex,
        mesh: &Mesh,
    ) {
        let Some((vertices, instance)) = pass.vertices.push(&mesh.vertices).zip(pass.vertices.push(&[instance])) else {
            return;
        };
        self.bind(context, pass, submesh, true);
        let (second, tangents) =
            (pass.vertices.push(&GpuMesh::with_second_uvs(mesh)), pass.vertices.push(&mesh.tangents));
        let no_tangent = VertexSlice { buffer: context.scene.no_tangent.clone(), offset: 0, count: 1 };
        let slices =
            [&vertices, &instance, second.as_ref().unwrap_or(&vertices), tangents.as_ref().unwrap_or(&no_tangent)];
        (0..).zip(slices).for_each(|(slot, slice)| pass.set_vertex_slice(slot, slice));
        pass.draw(vertices.count, 1);
        pass.stats.triangles += mesh.vertices.len() / 3;
    }

    fn bind(
        &self,
        context: &mut Context,
        pass: &mut RenderPass,
        Submesh { key, material, .. }: &Submesh,
        is_new_key: bool,
    ) {
        if is_new_key {
            let shader = own_shader(material, key.family);
            pass.stats.is_animated |= shader.is_some_and(|shader| shader.reads_time) || key.features.water;
            pass.set_pipeline(context.scene.mesh_pipelines(shader), self.state(key));
        }
        pass.raw.set_bind_group(1, context.scene.material(material), &[]);
    }

    fn state(&self, key: &MeshKey) -> PipelineState {
        use wgpu::PrimitiveTopology::{LineList, TriangleList};
        let (vertex, buffers): (_, &[_]) = match (key.family, key.has_tangents) {
            (Family::Static, false) => ("rigid", &[VERTEX, INSTANCE, SECOND_UV, NO_TANGENT]),
            (Family::Static, true) => ("rigid", &[VERTEX, INSTANCE, SECOND_UV, TANGENT]),
            (Family::Skinned, false) => ("skinned", &[VERTEX, INSTANCE, SECOND_UV, NO_TANGENT, INFLUENCE]),
            (Family::Skinned, true) => ("skinned", &[VERTEX, INSTANCE, SECOND_UV, TANGENT, INFLUENCE]),
            (Family::Foliage, false) => ("planted", &[VERTEX, PLANT, SECOND_UV, NO_TANGENT]),
            (Family::Foliage, true) => ("planted", &[VERTEX, PLANT, SECOND_UV, TANGENT]),
        };
        let discarding = PipelineState::new(vertex, self.discarding_fragment);
        PipelineState {
            fragment: if key.discards { discarding.fragment } else { self.fragment },
            buffers,
            primitive: wgpu::PrimitiveState {
                front_face: if key.clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                topology: if self.wireframe { LineList } else { TriangleList },
                cull_mode: (!key.two_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            blend: key.blended.then_some(BLEND_LIGHT),
            constant: self.shades.then(|| key.features.bits()),
            depth_write: !key.blended,
            depth_bias: key.is_decal && !self.wireframe,
            ..discarding
        }
    }
}

/// Whether a brush of a region is hidden, by the editor or by walls.
pub(crate) fn is_left_out(copies: &Copies, brush: &Id, overlay: &Overlay) -> bool {
    overlay.hidden.contains(brush) || copies.unseen.binary_search(brush).is_ok()
}

/// The runs of a part's indices that show. Only a region's part, which holds many brushes, can have gaps.
pub(crate) fn shown_runs(copies: &Copies, part: usize, overlay: &Overlay) -> Vec<Range<u32>> {
    if let Source::Region(region) = &copies.piece.source {
        let batch = &region.batches[part];
        // Covered faces can show only once something is hidden.
        if overlay.hidden.is_empty() && batch.key.covered {
            return Vec::new();
        }
        if !overlay.hidden.is_empty() || !copies.unseen.is_empty() {
            let runs = batch.ranges.split(|(brush, _)| is_left_out(copies, brush, overlay));
            return runs.filter_map(|run| Some(run.first()?.1.start..run.last()?.1.end)).collect();
        }
    }
    std::iter::once(0..copies.piece.parts[part].mesh.indices.len() as u32).collect()
}

/// One of another family would garble the picture, and is a problem that the level's checks name.
fn own_shader(material: &Material, family: Family) -> Option<&Arc<Shader>> {
    material.shader.as_ref().filter(|shader| shader.family == family)
}
