//! From views to lists of draw calls, and the per-frame data that those read.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use transom_formats::{Id, Opacity};
use transom_world::{Instance, ParticleBatch, Shows, View};

use crate::pipelines::{MeshStyle, Pass, Style};
use crate::resources::{GpuMesh, Resources};
use crate::uniforms::{InstanceData, NO_PLANE, QuadData, rows};

pub(crate) enum Geometry {
    Mesh {
        mesh: Arc<GpuMesh>,
        indices: Range<u32>,
        instances: Range<u32>,
    },
    Quads(Range<u32>),
    Lines(Range<u32>),
    Corners(Range<u32>),
    /// This many vertices that the shader makes up.
    Generated(u32),
}

pub(crate) struct Draw {
    pub style: Style,
    pub group: Option<wgpu::BindGroup>,
    pub geometry: Geometry,
}

impl Draw {
    pub fn generated(style: Style, vertices: u32) -> Self {
        Self { style, group: None, geometry: Geometry::Generated(vertices) }
    }
}

/// One part of one instance.
struct Piece {
    style: MeshStyle,
    mesh: Arc<GpuMesh>,
    indices: Range<u32>,
    material: wgpu::BindGroup,
    data: InstanceData,
    distance: f32,
}

enum Translucent<'a> {
    Piece(Piece),
    Particles(&'a ParticleBatch),
}

#[derive(Default)]
pub(crate) struct FrameData {
    pub instances: Vec<InstanceData>,
    pub poses: Vec<[Vec4; 3]>,
    pub quads: Vec<QuadData>,
}

pub(crate) struct DrawBuilder<'a> {
    pub resources: &'a mut Resources,
    pub editing: bool,
    pub hidden: &'a HashSet<Id>,
    pub data: FrameData,
}

impl DrawBuilder<'_> {
    /// The opaque draws, and the translucent ones from far to near.
    pub fn color(&mut self, view: &View) -> (Vec<Draw>, Vec<Draw>) {
        let pieces = self.pieces(view, view.instances.iter(), Pass::Color);
        let (blended, opaque): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|piece| piece.style.blended);
        let particles = view
            .particles
            .iter()
            .filter(|batch| !self.hidden.contains(&batch.emitter))
            .map(|batch| (batch.center.distance(view.eye), Translucent::Particles(batch)));
        let mut sorted: Vec<_> =
            blended.into_iter().map(|it| (it.distance, Translucent::Piece(it))).chain(particles).collect();
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut translucent = Vec::new();
        for (_, item) in sorted {
            match item {
                Translucent::Piece(piece) => self.push_piece(&mut translucent, piece),
                Translucent::Particles(batch) => self.push_particles(&mut translucent, batch),
            }
        }
        (self.batch(opaque), translucent)
    }

    pub fn shadow(&mut self, view: &View) -> Vec<Draw> {
        let pieces = self.pieces(view, view.instances.iter(), Pass::Shadow);
        self.batch(pieces)
    }

    pub fn mask(&mut self, view: &View, outlined: &[Id]) -> Vec<Draw> {
        let instances = view
            .instances
            .iter()
            .filter(|it| matches!(it.shows, Shows::Object(id) if outlined.binary_search(&id).is_ok()));
        let pieces = self.pieces(view, instances, Pass::Mask);
        self.batch(pieces)
    }

    fn pieces<'v>(&mut self, view: &View, instances: impl Iterator<Item = &'v Instance>, pass: Pass) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for instance in instances {
            let data = InstanceData {
                rows: rows(&instance.transform),
                clip_plane: instance.clip_plane.unwrap_or(NO_PLANE),
                switches: [self.data.poses.len() as u32, matches!(instance.shows, Shows::Region(_)).into(), 0, 0],
            };
            self.data.poses.extend(instance.pose.iter().map(rows));
            let clipped = view.clip_plane.or(instance.clip_plane).is_some();
            for (index, part) in instance.model.parts.iter().enumerate() {
                let shown = self.shown_indices(&instance.shows, index, part.mesh.indices.len() as u32);
                let material = instance.model.material(part, instance.skin);
                let blended = material.opacity == Opacity::Blended;
                if shown.is_empty()
                    || material.editor_only && !self.editing
                    || pass == Pass::Shadow && (blended || material.editor_only)
                {
                    continue;
                }
                let Some(mesh) = self.resources.mesh(&part.mesh) else { continue };
                let style = MeshStyle {
                    pass,
                    skinned: mesh.influences.is_some(),
                    discards: clipped || matches!(material.opacity, Opacity::Cutout(_)),
                    blended,
                    two_sided: material.two_sided || pass == Pass::Shadow,
                    clockwise: view.mirrored != (instance.transform.matrix3.determinant() < 0.0),
                };
                let material = self.resources.material(material);
                let distance = instance.center.distance(view.eye);
                pieces.extend(shown.into_iter().map(|indices| Piece {
                    style,
                    mesh: mesh.clone(),
                    indices,
                    material: material.clone(),
                    data,
                    distance,
                }));
            }
        }
        pieces
    }

    /// The runs of a part's indices that are not hidden.
    fn shown_indices(&self, shows: &Shows, part: usize, count: u32) -> Vec<Range<u32>> {
        let whole_if = |shown: bool| Vec::from_iter(shown.then_some(0..count));
        match shows {
            Shows::Object(id) => whole_if(!self.hidden.contains(id)),
            Shows::Region(region) if self.hidden.is_empty() => whole_if(!region.batches[part].look.covered),
            Shows::Region(region) => {
                let runs = region.batches[part].ranges.split(|(id, _)| self.hidden.contains(id));
                runs.filter_map(|run| Some(run.first()?.1.start..run.last()?.1.end)).collect()
            }
        }
    }

    /// Copies of a mesh become one instanced call.
    fn batch(&mut self, mut pieces: Vec<Piece>) -> Vec<Draw> {
        pieces.sort_by_key(|piece| (piece.style, piece.mesh.content_hash));
        let mut draws = Vec::new();
        pieces.into_iter().for_each(|piece| self.push_piece(&mut draws, piece));
        draws
    }

    fn push_piece(&mut self, draws: &mut Vec<Draw>, piece: Piece) {
        let index = self.data.instances.len() as u32;
        self.data.instances.push(piece.data);
        let (style, group) = (Style::Mesh(piece.style), Some(piece.material));
        match draws.last_mut().filter(|last| last.style == style && last.group == group).map(|last| &mut last.geometry)
        {
            Some(Geometry::Mesh { mesh, indices, instances })
                if Arc::ptr_eq(mesh, &piece.mesh) && *indices == piece.indices =>
            {
                instances.end += 1
            }
            _ => draws.push(Draw {
                style,
                group,
                geometry: Geometry::Mesh { mesh: piece.mesh, indices: piece.indices, instances: index..index + 1 },
            }),
        }
    }

    fn push_particles(&mut self, draws: &mut Vec<Draw>, batch: &ParticleBatch) {
        let groups: Vec<_> =
            batch.effect.sprites.iter().map(|it| it.as_ref().map(|it| self.resources.sprite(it))).collect();
        for run in batch.quads.chunk_by(|a, b| groups[a.0] == groups[b.0]) {
            let first = self.data.quads.len() as u32;
            self.data.quads.extend(run.iter().map(|(_, quad)| QuadData {
                position_and_size: quad.position.extend(quad.size).into(),
                color: quad.color.into(),
                angle: quad.angle,
                image: quad.image,
            }));
            let geometry = Geometry::Quads(first..self.data.quads.len() as u32);
            draws.push(Draw { style: Style::Particles, group: groups[run[0].0].clone(), geometry });
        }
    }
}
