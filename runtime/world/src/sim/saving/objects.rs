//! What entities were made from, so that a saved game holds those that no level does, and shows what has been edited.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use transom_assets::Assets;
use transom_core::model::{Mesh, Vertex};
use transom_core::{AssetPath, Collider, Id, ReadError, Role};
use transom_level::{Entity, Kind, Object};
use transom_scene::{Batch, BatchKey, Region, SceneKind, SceneObject};

use crate::scene::pieces::{Piece, Source};
use crate::scene::regions;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedObject {
    name: String,
    entity: Entity,
    brushes: Vec<SavedBrush>,
    surface: Option<AssetPath>,
    portalable: Vec<Vec4>,
}

#[derive(Serialize, Deserialize)]
struct SavedBrush {
    id: Id,
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl SavedObject {
    pub fn into_object(self) -> Result<SceneObject, ReadError> {
        let Self { name, entity, brushes, surface, portalable } = self;
        Object::new("", Kind::Entity(entity.clone())).check().map_err(ReadError::new)?;
        let brush = |SavedBrush { id, points, triangles }| Ok((id, Collider { points, triangles }.checked()?));
        let brushes = brushes.into_iter().map(brush).collect::<Result<_, ReadError>>()?;
        Ok(SceneObject { brushes, surface, portalable, ..SceneObject::new(&name, SceneKind::Entity(entity)) })
    }
}

/// Each is written once, however many entities and signals share it.
#[derive(Default)]
pub(super) struct ObjectTable {
    pub all: Vec<SavedObject>,
    by_address: HashMap<usize, usize>,
}

impl ObjectTable {
    /// None for what is no entity.
    pub fn index_of(&mut self, object: &Arc<SceneObject>) -> Option<usize> {
        let (entity, SceneObject { name, brushes, surface, portalable, .. }) = (object.entity()?, &**object);
        let brush = |(id, hull): &(Id, Collider)| SavedBrush {
            id: *id,
            points: hull.points.clone(),
            triangles: hull.triangles.clone(),
        };
        Some(*self.by_address.entry(Arc::as_ptr(object).addr()).or_insert_with(|| {
            self.all.push(SavedObject {
                name: name.clone(),
                entity: entity.clone(),
                brushes: brushes.iter().map(brush).collect(),
                surface: surface.clone(),
                portalable: portalable.clone(),
            });
            self.all.len() - 1
        }))
    }
}

/// The faces of debris, or of a prop that has been carried in from another level.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedFaces(Vec<SavedBatch>);

#[derive(Serialize, Deserialize)]
struct SavedBatch {
    material: AssetPath,
    role: Role,
    #[serde(default)]
    blend: bool,
    /// Each a position, a normal, a UV and a colour.
    vertices: Vec<(Vec3, Vec3, Vec2, [u8; 4])>,
    indices: Vec<u32>,
    ranges: Vec<(Id, [u32; 2])>,
}

impl SavedFaces {
    /// None for those of cut parts, which are made again.
    pub fn of(faces: &Piece) -> Option<Self> {
        let Source::Region(region) = &faces.source else { return None };
        let saved = |Batch { key, mesh, ranges }: &Batch| SavedBatch {
            material: key.material.clone(),
            role: key.role,
            blend: key.blend,
            vertices: mesh.vertices.iter().map(|own| (own.position, own.normal, own.uv, own.color)).collect(),
            indices: mesh.indices.clone(),
            ranges: ranges.iter().map(|(id, range)| (*id, [range.start, range.end])).collect(),
        };
        Some(Self(region.batches.iter().map(saved).collect()))
    }

    pub fn into_piece(self, assets: &Assets) -> Result<Piece, ReadError> {
        let batch = |SavedBatch { material, role, blend, vertices, indices, ranges }| {
            let vertex = |(position, normal, uv, color)| Vertex { position, normal, uv, color };
            let mesh = Mesh::new(vertices.into_iter().map(vertex).collect(), indices);
            mesh.check(0)?;
            if ranges.iter().any(|(_, [start, end])| start > end || *end as usize > mesh.indices.len()) {
                return Err(ReadError::new("a brush has triangles that its mesh lacks"));
            }
            let key = BatchKey { blend, ..BatchKey::new(material, role) };
            let ranges = ranges.into_iter().map(|(id, [start, end])| (id, start..end)).collect();
            Ok(Batch { key, mesh: mesh.into(), ranges })
        };
        let region = Region { batches: self.0.into_iter().map(batch).collect::<Result<_, _>>()? }.into();
        Ok(regions::piece_of(&region, |key| regions::material_of(key, &assets.material(&key.material))))
    }
}
