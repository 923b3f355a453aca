//! A scene in a pack: JSON for its objects, and one blob of little-endian arrays for their geometry.

use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::level::{Entity, Placement};
use crate::model::Mesh;
use crate::transform::check_point;
use crate::{AssetPath, BakedBrush, Id, Properties, ReadError, Scene, SceneKind, SceneObject, Surface, json};

const _: () = assert!(cfg!(target_endian = "little"), "geometry is copied to and from packs as it lies in memory");

#[derive(Serialize, Deserialize)]
struct SceneFile {
    settings: Arc<Properties>,
    objects: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    id: Id,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind {
    Brush { hull: Span, surfaces: Vec<SurfaceRecord> },
    Model(Placement),
    Entity(Entity),
}

#[derive(Serialize, Deserialize)]
struct SurfaceRecord {
    material: AssetPath,
    vertices: Span,
    indices: Span,
}

/// An array in the blob: its offset in bytes and its length in elements.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span(usize, usize);

impl Span {
    fn push<T: Pod>(blob: &mut Vec<u8>, items: &[T]) -> Self {
        let span = Self(blob.len(), items.len());
        blob.extend(bytemuck::cast_slice(items));
        span
    }
}

/// Reads spans, which may not add up to more than the blob: overlapping ones could fill any memory.
struct Blob<'a> {
    bytes: &'a [u8],
    unread: usize,
}

impl Blob<'_> {
    fn take<T: Pod>(&mut self, Span(offset, count): Span) -> Result<Vec<T>, ReadError> {
        let size = count.checked_mul(size_of::<T>()).filter(|size| *size <= self.unread);
        let bytes = size.and_then(|size| self.bytes.get(offset..)?.get(..size));
        let bytes = bytes.ok_or_else(|| ReadError::new("an array lies outside the geometry"))?;
        self.unread -= bytes.len();
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

pub(super) fn write(scene: &Scene) -> (Vec<u8>, Vec<u8>) {
    let mut blob = Vec::new();
    let mut record = |(id, object): (&Id, &Arc<SceneObject>)| {
        let kind = match &object.kind {
            SceneKind::Brush(brush) => Kind::Brush {
                hull: Span::push(&mut blob, &brush.hull),
                surfaces: Vec::from_iter(brush.surfaces.iter().map(|Surface { material, mesh }| SurfaceRecord {
                    material: material.clone(),
                    vertices: Span::push(&mut blob, &mesh.vertices),
                    indices: Span::push(&mut blob, &mesh.indices),
                })),
            },
            SceneKind::Model(placement) => Kind::Model(placement.clone()),
            SceneKind::Entity(entity) => Kind::Entity(entity.clone()),
        };
        Record { id: *id, name: object.name.clone(), kind }
    };
    let objects = scene.objects.iter().map(&mut record).collect();
    (json::write(&SceneFile { settings: scene.settings.clone(), objects }), blob)
}

pub(super) fn read(json: &[u8], geometry: &[u8]) -> Result<Scene, ReadError> {
    let file: SceneFile = serde_json::from_slice(json)?;
    let mut blob = Blob { bytes: geometry, unread: geometry.len() };
    let mut scene = Scene { settings: file.settings, ..Scene::default() };
    for Record { id, name, kind } in file.objects {
        let kind =
            read_kind(kind, &mut blob).map_err(|error| ReadError::new(format!("object {id}: {}", error.cause)))?;
        scene.objects.insert_mut(id, Arc::new(SceneObject { name, kind }));
    }
    Ok(scene)
}

fn read_kind(kind: Kind, blob: &mut Blob) -> Result<SceneKind, ReadError> {
    match kind {
        Kind::Brush { hull, surfaces } => {
            let mut brush = BakedBrush { surfaces: Vec::new(), hull: blob.take(hull)? };
            brush.hull.iter().try_for_each(|point| check_point(point.as_dvec3())).map_err(ReadError::new)?;
            for SurfaceRecord { material, vertices, indices } in surfaces {
                let mesh =
                    Mesh { vertices: blob.take(vertices)?, influences: Vec::new(), indices: blob.take(indices)? };
                mesh.check(0)?;
                brush.surfaces.push(Surface { material, mesh: mesh.into() });
            }
            Ok(SceneKind::Brush(brush))
        }
        Kind::Model(placement) => {
            placement.transform.check().map(|()| SceneKind::Model(placement)).map_err(ReadError::new)
        }
        Kind::Entity(entity) => entity.transform.check().map(|()| SceneKind::Entity(entity)).map_err(ReadError::new),
    }
}
