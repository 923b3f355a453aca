//! Turns a view's meshes into instanced draw calls, for the passes that draw meshes.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec4;
use transom_core::model::{Influence, Mesh, Part, Vertex};
use transom_core::shader::{Family, Shader};
use transom_core::{Id, Material, Opacity, Overlay};
use transom_world::{Copies, Placed, Plant, Planted, Source, View};
use wgpu::util::DrawIndexedIndirectArgs;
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
    fn shares_state_with(&self, other: &Self) -> bool {
        let are_pooled = self.mesh.buffers().is_none() && other.mesh.buffers().is_none();
        self.key == other.key
            && Arc::ptr_eq(self.material, other.material)
            && (are_pooled || Arc::ptr_eq(&self.mesh, &other.mesh))
    }

    /// Whether its triangles lie where its mesh and its instance say.
    pub fn is_rigid(&self) -> bool {
        self.key.family == Family::Static && self.key.shader_hash.is_none()
    }
}

/// Draws that share a list of instances, each with its part of that.
pub(crate) struct Batch<'a> {
    pub instances: VertexSlice,
    pub draws: Vec<(Submesh<'a>, Range<u32>)>,
}

impl<'a> Batch<'a> {
    /// Neighbours with the same submesh become one draw. None if there is nothing to draw.
    pub fn new<I: IntoIterator<Item = InstanceIndex>>(
        pass: &mut RenderPass,
        items: impl IntoIterator<Item = (Submesh<'a>, I)>,
    ) -> Option<Self> {
        let (mut draws, mut instances) = (Vec::<(Submesh, Range<u32>)>::new(), Vec::new());
        for (submesh, own) in items {
            let start = instances.len() as u32;
            instances.extend(own);
            match draws.last_mut() {
                _ if instances.len() as u32 == start => {}
                Some((last, range)) if *last == submesh => range.end = instances.len() as u32,
                _ => draws.push((submesh, start..instances.len() as u32)),
            }
        }
        Some(Self { instances: pass.vertices.push(&instances)?, draws })
    }
}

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
        let (mut items, mut ranks) = (Vec::with_capacity(view.copies.len()), HashMap::default());
        for (index, copies) in view.copies.iter().enumerate() {
            let first = context.scene.instances.firsts[view_id][index];
            for (part_index, part) in copies.piece.parts.iter().enumerate() {
                let Some(whole) = self.submesh(context, view, copies, part) else { continue };
                let (of_node, next) = (context.scene.instances.nodes_of(part), ranks.len());
                let rank = *ranks.entry(Arc::as_ptr(whole.material)).or_insert(next);
                items.extend(shown_runs(copies, part_index, overlay).map(|indices| {
                    let instances = self.shown(copies, overlay).flat_map(move |(index, _)| {
                        (0..part.transforms().len()).map(move |node| of_node(first.offset(index), node))
                    });
                    (Some((Submesh { indices, ..whole.clone() }, instances)), rank)
                }));
            }
        }
        // No address decides the order, so overlapping faces look the same in every run.
        let (mut sorted, mut decals) = (Vec::with_capacity(items.len()), Vec::new());
        for (index, (Submesh { key, mesh, material, indices, .. }, _), rank) in
            items.iter().enumerate().filter_map(|(index, (item, rank))| Some((index, item.as_ref()?, *rank)))
        {
            match key.is_decal {
                true => decals.push((!material.is_blend, index)),
                false => sorted.push((*key, mesh.order, rank, indices.start, index)),
            }
        }
        sorted.sort_unstable();
        decals.sort_unstable();
        let solid = Batch::new(pass, sorted.into_iter().filter_map(|(.., index)| items[index].0.take()));
        let decals = Batch::new(pass, decals.into_iter().filter_map(|(_, index)| items[index].0.take()));
        solid.into_iter().chain(self.plant_batches(context, pass, view)).chain(decals).collect()
    }

    fn plant_batches<'a>(&self, context: &mut Context, pass: &mut RenderPass, view: &'a View) -> Vec<Batch<'a>> {
        let mut all = Vec::new();
        for Planted { copies, plants, is_lasting } in &view.plants {
            if plants.is_empty() || self.shown(copies, context.overlay).next().is_none() {
                continue;
            }
            let instances = if *is_lasting { Some(context.scene.plants(plants)) } else { pass.vertices.push(plants) };
            let submeshes = copies.piece.parts.iter().filter_map(|part| self.submesh(context, view, copies, part));
            all.extend(submeshes.filter_map(|submesh| Some((submesh, instances.clone()?))));
        }
        all.sort_by_key(|(submesh, _)| submesh.key);
        let batch =
            |(submesh, instances): (_, VertexSlice)| Batch { draws: vec![(submesh, 0..instances.count)], instances };
        all.into_iter().map(batch).collect()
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
        let mesh = context.scene.mesh(source, &part.mesh, material)?;
        let family = match source {
            Source::Plant => Family::Foliage,
            _ if mesh.buffers().is_some_and(|own| own.influences.is_some()) => Family::Skinned,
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
            has_tangents: mesh.buffers().is_some_and(|own| own.tangents.is_some()),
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
        for Batch { instances, draws } in batches {
            pass.set_vertex_slice(1, instances);
            for alike in draws.chunk_by(|(one, _), (other, _)| !self.wireframe && one.shares_state_with(other)) {
                let first = &alike[0].0;
                self.bind(context, pass, first, current.replace(first.key) != Some(first.key));
                self.bind_mesh(context, pass, first);
                let scale = if self.wireframe { 2 } else { 1 };
                let arguments =
                    alike.iter().map(|(Submesh { mesh, indices, .. }, instances)| DrawIndexedIndirectArgs {
                        index_count: indices.len() as u32 * scale,
                        instance_count: instances.len() as u32,
                        first_index: indices.start * scale + if self.wireframe { 0 } else { mesh.firsts()[1] },
                        base_vertex: 0,
                        first_instance: instances.start,
                    });
                pass.draw_indexed(&Vec::from_iter(arguments));
                pass.stats.triangles +=
                    alike.iter().map(|(own, range)| own.indices.len() / 3 * range.len()).sum::<usize>();
            }
        }
    }

    fn bind_mesh(&self, context: &Context, pass: &mut RenderPass, Submesh { mesh, source, .. }: &Submesh) {
        let (own, [vertices, indices]) = (mesh.buffers(), context.scene.pool.buffers());
        pass.raw.set_vertex_buffer(0, own.map_or(vertices, |own| &own.vertices).slice(..));
        pass.raw.set_vertex_buffer(2, own.map_or(vertices, |own| &own.with_second_uvs).slice(..));
        let tangents = own.and_then(|own| own.tangents.as_ref());
        pass.raw.set_vertex_buffer(3, tangents.unwrap_or(&context.scene.no_tangent).slice(..));
        if let Some(influences) = own.and_then(|own| own.influences.as_ref()) {
            pass.raw.set_vertex_buffer(4, influences.slice(..));
        }
        let indices =
            if self.wireframe { mesh.edges(context.gpu, source) } else { own.map_or(indices, |own| &own.indices) };
        pass.raw.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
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
pub(crate) fn shown_runs(copies: &Copies, part: usize, overlay: &Overlay) -> impl Iterator<Item = Range<u32>> {
    let (mut whole, mut ranges) = (Some(0..copies.piece.parts[part].mesh.indices.len() as u32), &[][..]);
    if let Source::Region(region) = &copies.piece.source {
        let batch = &region.batches[part];
        // Covered faces can show only once something is hidden.
        if overlay.hidden.is_empty() && batch.key.covered {
            whole = None;
        } else if !overlay.hidden.is_empty() || !copies.unseen.is_empty() {
            (whole, ranges) = (None, &batch.ranges[..]);
        }
    }
    let runs = ranges.split(|(brush, _)| is_left_out(copies, brush, overlay));
    runs.filter_map(|run| Some(run.first()?.1.start..run.last()?.1.end)).chain(whole)
}

/// One of another family would garble the picture, and is a problem that the level's checks name.
fn own_shader(material: &Material, family: Family) -> Option<&Arc<Shader>> {
    material.shader.as_ref().filter(|shader| shader.family == family)
}
