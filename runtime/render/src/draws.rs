//! From views to lists of draw calls, and the per-frame data that those read.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use transom_formats::model::Part;
use transom_formats::shader::{Family, Shader};
use transom_formats::{Bounds, Id, Material, Opacity, Overlay, Shading, Tint};
use transom_world::{Copies, Placed, Plant, Planted, Quad, Source, View};

use crate::pipelines::{MeshStyle, Pass, Style};
use crate::resources::{GpuMesh, Resources};
use crate::uniforms::{InstanceData, NO_PLANE, QuadData, rows};

/// For levels of detail from the first on, and in turn for segments.
const TINTS: [[u8; 3]; 7] =
    [[90, 220, 110], [245, 215, 70], [245, 130, 60], [230, 80, 170], [130, 110, 245], [70, 190, 240], [235, 235, 235]];

pub(crate) enum Geometry {
    Mesh {
        mesh: Arc<GpuMesh>,
        indices: Range<u32>,
        instances: Range<u32>,
        /// In place of the frame's own instances.
        lasting: Option<wgpu::Buffer>,
    },
    Quads(Range<u32>),
    Lines(Range<u32>),
    Corners(Range<u32>),
    /// Of the frame's windows.
    Window(u32),
    /// This many vertices that the shader makes up.
    Generated(u32),
}

pub(crate) struct Draw {
    pub style: Style,
    pub group: Option<wgpu::BindGroup>,
    pub shader: Option<Arc<Shader>>,
    pub geometry: Geometry,
}

impl Draw {
    pub fn generated(style: Style, vertices: u32) -> Self {
        Self { style, group: None, shader: None, geometry: Geometry::Generated(vertices) }
    }
}

/// Some triangles of a mesh in one material, before it is known where their copies lie in the frame's data.
#[derive(Clone)]
struct Call<'a> {
    style: MeshStyle,
    mesh: Arc<GpuMesh>,
    indices: Range<u32>,
    material: &'a Arc<Material>,
}

/// What is sorted from far to near.
enum Translucent<'a> {
    Mesh(Call<'a>, InstanceData),
    /// With the place of its sprite among the view's.
    Quad(usize, &'a Quad),
}

#[derive(Default)]
pub(crate) struct FrameData {
    pub instances: Vec<InstanceData>,
    pub plants: Vec<Plant>,
    pub poses: Vec<[Vec4; 3]>,
    pub quads: Vec<QuadData>,
    pub windows: Vec<crate::uniforms::WindowData>,
    /// A shader that was drawn with reads the time.
    pub is_animated: bool,
    /// By the address of a pose, where it starts in `poses`.
    first_joints: HashMap<usize, u32>,
}

pub(crate) struct DrawBuilder<'a> {
    pub resources: &'a mut Resources,
    pub editing: bool,
    pub overlay: &'a Overlay,
    pub data: FrameData,
}

/// A view's draws, in the order in which they are made.
#[derive(Default)]
pub(crate) struct Layers {
    pub opaque: Vec<Draw>,
    pub decals: Vec<Draw>,
    pub translucent: Vec<Draw>,
}

impl<'o> DrawBuilder<'o> {
    /// Only a colour pass has more than what is opaque.
    pub fn draws(&mut self, view: &View, pass: Pass) -> Layers {
        // The key makes overlapping faces look the same in every run, and copies of a mesh one instanced call.
        let (mut opaque, mut order) = (BTreeMap::<_, (Call, Vec<&Copies>)>::new(), HashMap::new());
        let (mut layers, mut sorted) = (Layers::default(), Vec::new());
        for copies in &view.copies {
            for (index, part) in copies.piece.parts.iter().enumerate() {
                let Some(call) = self.call(view, copies, part, pass) else { continue };
                let is_sorted = call.style.blended && !call.style.lifted;
                for (indices, center) in self.runs(copies, index, is_sorted) {
                    let call = Call { indices, ..call.clone() };
                    if is_sorted {
                        for placed in self.shown(copies, pass) {
                            let distance = placed.transform.transform_point3(center).distance(view.eye);
                            sorted.push((distance, Translucent::Mesh(call.clone(), self.instance(copies, placed))));
                        }
                    } else if call.style.lifted {
                        layers.decals.extend(self.instanced(call, &[copies], pass));
                    } else {
                        let count = order.len();
                        let first_seen =
                            *order.entry((Arc::as_ptr(&call.mesh), Arc::as_ptr(call.material))).or_insert(count);
                        let key = (call.style, call.mesh.content_hash, first_seen, call.indices.start);
                        opaque.entry(key).or_insert((call, Vec::new())).1.push(copies);
                    }
                }
            }
        }
        layers.opaque = opaque.into_values().filter_map(|(call, copies)| self.instanced(call, &copies, pass)).collect();
        layers.opaque.extend(self.plants(view, pass));
        let particles =
            view.particles.iter().filter(|it| pass == Pass::Color && !self.overlay.hidden.contains(&it.emitter));
        let mut sprites = Vec::new();
        for batch in particles {
            let slots = batch.effect.sprites.iter().map(|sprite| {
                let group = self.resources.sprite(sprite.as_ref()?);
                sprites.iter().position(|it| *it == group).or_else(|| (sprites.push(group), Some(sprites.len() - 1)).1)
            });
            let (slots, shared) = (Vec::from_iter(slots), batch.keeps_order.then(|| batch.bounds.center()));
            let distance = |quad: &Quad| shared.unwrap_or(quad.position).distance(view.eye);
            sorted.extend(
                batch
                    .quads
                    .iter()
                    .filter_map(|(kind, quad)| Some((distance(quad), Translucent::Quad(slots[*kind]?, quad)))),
            );
        }
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Light adds up in any order, so a run of that is drawn sprite by sprite.
        let glow = |item: &Translucent| match item {
            Translucent::Quad(sprite, quad) if quad.color.w == 0.0 => Some(*sprite),
            _ => None,
        };
        sorted
            .chunk_by_mut(|a, b| glow(&a.1).and(glow(&b.1)).is_some())
            .for_each(|run| run.sort_by_key(|it| glow(&it.1)));
        for (_, item) in sorted {
            match item {
                Translucent::Mesh(call, instance) => self.push_one(&mut layers.translucent, call, instance),
                Translucent::Quad(sprite, quad) => self.push_quad(&mut layers.translucent, &sprites[sprite], quad),
            }
        }
        layers
    }

    fn plants(&mut self, view: &View, pass: Pass) -> impl Iterator<Item = Draw> + use<> {
        let mut draws = Vec::new();
        for Planted { copies, plants, is_lasting } in &view.plants {
            if pass == Pass::Mask || self.shown(copies, pass).next().is_none() {
                continue;
            }
            let (buffer, first) =
                if *is_lasting { (Some(self.resources.plants(plants)), 0) } else { (None, self.data.plants.len()) };
            self.data.plants.extend_from_slice(if *is_lasting { &[] } else { plants });
            for part in &copies.piece.parts {
                let Some(call) = self.call(view, copies, part, pass) else { continue };
                let call = Call { indices: 0..part.mesh.indices.len() as u32, ..call };
                let (style, mut draw) = (call.style, self.draw(call, first as u32..(first + plants.len()) as u32));
                if let Geometry::Mesh { lasting, .. } = &mut draw.geometry {
                    lasting.clone_from(&buffer);
                }
                draws.push((style, draw));
            }
        }
        draws.sort_by_key(|(style, _)| *style);
        draws.into_iter().map(|(_, draw)| draw)
    }

    /// None for a part that has no place in the pass.
    fn call<'a>(&mut self, view: &View, copies: &'a Copies, part: &Part, pass: Pass) -> Option<Call<'a>> {
        let (piece, material) = (&copies.piece, copies.piece.model.material(part, copies.skin));
        let (blended, is_model) = (material.opacity == Opacity::Blended, matches!(piece.source, Source::Model { .. }));
        let is_wanted = match pass {
            Pass::Depth | Pass::Prepass => !blended && !material.editor_only,
            Pass::Mask => is_model,
            Pass::Color => self.editing || !material.editor_only,
        };
        let mesh = self.resources.mesh(Some(&part.mesh).filter(|_| is_wanted)?)?;
        let family = match piece.source {
            Source::Plant => Family::Foliage,
            _ if mesh.influences.is_some() => Family::Skinned,
            _ => Family::Static,
        };
        let wireframe = pass == Pass::Color && self.overlay.shading == Shading::Wireframe;
        if wireframe {
            self.resources.make_edges(&mesh, &part.mesh);
        }
        let style = MeshStyle {
            pass,
            family,
            wireframe,
            shader: own_shader(material, family).map_or(0, |shader| shader.hash),
            lifted: matches!(piece.source, Source::Decal),
            discards: view.clip_plane.or(copies.clip_plane).is_some() || matches!(material.opacity, Opacity::Cutout(_)),
            blended: blended && pass == Pass::Color,
            two_sided: material.two_sided || pass == Pass::Depth,
            clockwise: view.mirrored != copies.mirrored,
        };
        Some(Call { style, mesh, indices: 0..0, material })
    }

    /// The runs of a part's indices that are not hidden, each with its middle if they are to be sorted.
    fn runs(&self, copies: &Copies, part: usize, is_sorted: bool) -> Vec<(Range<u32>, Vec3)> {
        let (piece, hidden) = (&copies.piece, &self.overlay.hidden);
        let whole = vec![(0..piece.parts[part].mesh.indices.len() as u32, piece.bounds.center())];
        let Source::Region(region) = &piece.source else { return whole };
        let batch = &region.batches[part];
        let is_left_out = |id: &Id| hidden.contains(id) || copies.unseen.binary_search(id).is_ok();
        match (hidden.is_empty(), is_sorted) {
            (true, _) if batch.look.covered => Vec::new(),
            (true, false) if copies.unseen.is_empty() => whole,
            (_, false) => {
                let runs = batch.ranges.split(|(id, _)| is_left_out(id));
                runs.filter_map(|run| Some((run.first()?.1.start..run.last()?.1.end, Vec3::ZERO))).collect()
            }
            (_, true) => {
                let corners = |range: &Range<u32>| batch.mesh.indices[range.start as usize..range.end as usize].iter();
                let middle = |range| {
                    Bounds::of(corners(range).map(|index| batch.mesh.vertices[*index as usize].position)).center()
                };
                batch
                    .ranges
                    .iter()
                    .filter(|(id, _)| !is_left_out(id))
                    .map(|(_, range)| (range.clone(), middle(range)))
                    .collect()
            }
        }
    }

    fn shown<'c>(&self, copies: &'c Copies, pass: Pass) -> impl Iterator<Item = &'c Placed> + use<'c, 'o> {
        let Overlay { hidden, outlined, .. } = self.overlay;
        copies.places().filter(move |it| {
            !hidden.contains(&it.id) && (pass != Pass::Mask || outlined.binary_search(&it.id).is_ok())
        })
    }

    fn instance(&mut self, copies: &Copies, placed: &Placed) -> InstanceData {
        let FrameData { poses, first_joints, .. } = &mut self.data;
        let first_joint = copies.pose.as_ref().map_or(0, |pose| {
            *first_joints.entry(pose.as_ptr().addr()).or_insert_with(|| {
                poses.extend(pose.iter().map(rows));
                (poses.len() - pose.len()) as u32
            })
        });
        let tint = match (self.overlay.tint, &copies.piece.source) {
            (Tint::Lods, Source::Model { level, .. }) => tint(*level),
            (Tint::Segments, Source::Model { index, .. }) => tint(*index),
            _ => 0,
        };
        let in_texels = matches!(copies.piece.source, Source::Region(_));
        InstanceData {
            rows: rows(&placed.transform),
            clip_plane: copies.clip_plane.unwrap_or(NO_PLANE),
            switches: [first_joint, in_texels.into(), tint, 0],
        }
    }

    fn instanced(&mut self, call: Call, all: &[&Copies], pass: Pass) -> Option<Draw> {
        let first = self.data.instances.len() as u32;
        for copies in all {
            for placed in self.shown(copies, pass) {
                let instance = self.instance(copies, placed);
                self.data.instances.push(instance);
            }
        }
        let instances = first..self.data.instances.len() as u32;
        (!instances.is_empty()).then(|| self.draw(call, instances))
    }

    fn draw(&mut self, Call { style, mesh, indices, material }: Call, instances: Range<u32>) -> Draw {
        let shader = own_shader(material, style.family).cloned();
        self.data.is_animated |= shader.as_ref().is_some_and(|shader| shader.reads_time);
        Draw {
            style: Style::Mesh(style),
            group: Some(self.resources.material(material)),
            shader,
            geometry: Geometry::Mesh { mesh, indices, instances, lasting: None },
        }
    }

    /// Joins the draw before it if that is of the same thing.
    fn push_one(&mut self, draws: &mut Vec<Draw>, call: Call, instance: InstanceData) {
        let index = self.data.instances.len() as u32;
        self.data.instances.push(instance);
        let draw = self.draw(call.clone(), index..index + 1);
        match draws
            .last_mut()
            .filter(|last| last.style == draw.style && last.group == draw.group)
            .map(|last| &mut last.geometry)
        {
            Some(Geometry::Mesh { mesh, indices, instances, .. })
                if Arc::ptr_eq(mesh, &call.mesh) && *indices == call.indices =>
            {
                instances.end += 1
            }
            _ => draws.push(draw),
        }
    }

    /// Joins the draw before it if that has the same sprite, whatever the emitter and the blend mode.
    fn push_quad(&mut self, draws: &mut Vec<Draw>, sprite: &wgpu::BindGroup, quad: &Quad) {
        let (index, position_and_size) = (self.data.quads.len() as u32, quad.position.extend(quad.size).into());
        self.data.quads.push(QuadData {
            position_and_size,
            color: quad.color.into(),
            angle: quad.angle,
            image: quad.image,
        });
        match draws.last_mut() {
            Some(Draw { geometry: Geometry::Quads(quads), group: Some(group), .. }) if group == sprite => {
                quads.end += 1
            }
            _ => draws.push(Draw {
                style: Style::Particles,
                group: Some(sprite.clone()),
                shader: None,
                geometry: Geometry::Quads(index..index + 1),
            }),
        }
    }
}

/// One of another family would garble the picture, and is a problem that the level's checks name.
fn own_shader(material: &Material, family: Family) -> Option<&Arc<Shader>> {
    material.shader.as_ref().filter(|shader| shader.family == family)
}

fn tint(index: usize) -> u32 {
    let [r, g, b] = TINTS[index % TINTS.len()];
    u32::from_le_bytes([r, g, b, 170])
}
