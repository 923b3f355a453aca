//! A scene in a pack: JSON for its objects, and one blob of little-endian arrays for their geometry.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::model::{BakedModel, FarLods, Mesh};
use transom_core::{AssetPath, Collider, Id, Properties, ReadError, Role, json};
use transom_level::{Entity, Foliage, Placement, Terrain};

use crate::blob::{Blob, Span};
use crate::grid::{self, WalkGrid};
use crate::visibility::file::VisibilityRecord;
use crate::{Batch, BatchKey, Region, RegionId, Scene, SceneKind, SceneObject};

#[derive(Serialize, Deserialize)]
struct SceneFile {
    settings: Arc<Properties>,
    objects: Vec<Record>,
    batches: Vec<BatchRecord>,
    /// Each span is of bytes.
    models: BTreeMap<AssetPath, Span>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    visibility: Option<VisibilityRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grid: Option<GridRecord>,
}

#[derive(Serialize, Deserialize)]
struct GridRecord {
    size: f32,
    cells: Span,
    links: Vec<grid::Link>,
    doors: Vec<(u32, Id)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    id: Id,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(default, skip_serializing_if = "json::is_default")]
    opaque: bool,
    /// Each with the span of its points.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    brushes: Vec<(Id, Span)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    surface: Option<AssetPath>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    portalable: Vec<glam::Vec4>,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind {
    Collider {
        points: Span,
        triangles: Span,
    },
    Water {
        points: Span,
    },
    /// The placement's own key for this is taken by the record's planes.
    Model {
        #[serde(default, skip_serializing_if = "json::is_default")]
        takes_portals: bool,
        #[serde(flatten)]
        placement: Placement,
    },
    Entity(Entity),
    Terrain(Terrain),
    Foliage {
        far: Option<FarRecord>,
        species: Foliage,
    },
}

#[derive(Serialize, Deserialize)]
struct FarRecord {
    simplified: Vec<Span>,
    /// Of the bytes of a PNG.
    impostor: Span,
}

#[derive(Serialize, Deserialize)]
struct BatchRecord {
    region: RegionId,
    material: AssetPath,
    role: Role,
    #[serde(default, skip_serializing_if = "json::is_default")]
    blend: bool,
    vertices: Span,
    indices: Span,
    /// An object, and the first and the end of its indices.
    ranges: Vec<(Id, u32, u32)>,
}

pub(super) fn write(scene: &Scene) -> (Vec<u8>, Vec<u8>) {
    let mut blob = Vec::new();
    let mut record = |(id, object): (&Id, &Arc<SceneObject>)| {
        let kind = match &object.kind {
            SceneKind::Collider(Collider { points, triangles }) => {
                Kind::Collider { points: Span::push(&mut blob, points), triangles: Span::push(&mut blob, triangles) }
            }
            SceneKind::Water(hull) => Kind::Water { points: Span::push(&mut blob, &hull.points) },
            SceneKind::Model(model) => Kind::Model {
                takes_portals: model.portalable,
                placement: Placement { portalable: false, ..model.clone() },
            },
            SceneKind::Entity(entity) => Kind::Entity(entity.clone()),
            SceneKind::Terrain(terrain) => Kind::Terrain(terrain.clone()),
            SceneKind::Foliage(foliage, far) => {
                let far = far.as_ref().map(|far| FarRecord {
                    simplified: far.simplified.iter().map(|indices| Span::push(&mut blob, indices)).collect(),
                    impostor: Span::push(&mut blob, &far.impostor.to_png()),
                });
                // Whatever follows in the blob must stay aligned.
                blob.resize(blob.len().next_multiple_of(4), 0);
                Kind::Foliage { far, species: foliage.clone() }
            }
        };
        let brushes = object.brushes.iter().map(|(id, hull)| (*id, Span::push(&mut blob, &hull.points))).collect();
        Record {
            id: *id,
            name: object.name.clone(),
            opaque: object.is_opaque,
            brushes,
            surface: object.surface.clone(),
            portalable: object.portalable.clone(),
            kind,
        }
    };
    let objects = scene.objects.iter().map(&mut record).collect();
    let batches = scene.regions.iter().flat_map(|(id, region)| region.batches.iter().map(|batch| (*id, batch)));
    let batches = batches.map(|(region, Batch { key, mesh, ranges })| BatchRecord {
        region,
        material: key.material.clone(),
        role: key.role,
        blend: key.blend,
        vertices: Span::push(&mut blob, &mesh.vertices),
        indices: Span::push(&mut blob, &mesh.indices),
        ranges: ranges.iter().map(|(id, range)| (*id, range.start, range.end)).collect(),
    });
    let batches = batches.collect();
    let visibility = scene.visibility.as_ref().map(|visibility| VisibilityRecord::new(visibility, &mut blob));
    let grid = scene.grid.as_ref().map(|grid| GridRecord {
        size: grid.size,
        cells: Span::push(&mut blob, &grid.cells),
        links: grid.links.clone(),
        doors: grid.doors.clone(),
    });
    let models =
        scene.models.iter().map(|(path, baked)| (path.clone(), Span::push(&mut blob, &baked.write()))).collect();
    (json::write(&SceneFile { settings: scene.settings.clone(), objects, batches, models, visibility, grid }), blob)
}

pub(super) fn read(json: &[u8], geometry: &[u8]) -> Result<Scene, ReadError> {
    let file: SceneFile = serde_json::from_slice(json)?;
    let mut blob = Blob::new(geometry);
    let visibility = file.visibility.map(|record| record.read(&mut blob).map(Arc::new)).transpose()?;
    let mut scene = Scene { settings: file.settings, visibility, ..Scene::default() };
    if let Some(GridRecord { size, cells, links, doors }) = file.grid {
        scene.grid = Some(WalkGrid { size, cells: blob.take(cells)?, links, doors }.checked()?.into());
    }
    for Record { id, name, opaque: is_opaque, brushes, surface, portalable, kind } in file.objects {
        let in_object = |error: ReadError| ReadError::new(format!("object {id}: {}", error.cause));
        let kind = read_kind(kind, &mut blob).map_err(in_object)?;
        let brushes = brushes.into_iter().map(|(id, span)| Ok((id, Collider::hull(blob.take(span)?).checked()?)));
        let brushes = brushes.collect::<Result<_, _>>().map_err(in_object)?;
        scene.objects.insert_mut(
            id,
            Arc::new(SceneObject { name, excluded: false, is_opaque, kind, brushes, surface, portalable }),
        );
    }
    let mut regions = BTreeMap::<RegionId, Region>::new();
    for BatchRecord { region, material, role, blend, vertices, indices, ranges } in file.batches {
        let mesh = Mesh::new(blob.take(vertices)?, blob.take(indices)?);
        mesh.check(0)?;
        if ranges.iter().any(|(_, first, end)| first > end || *end as usize > mesh.indices.len()) {
            return Err(ReadError::new("an object's range lies outside its batch"));
        }
        let (key, ranges) = (
            BatchKey { blend, ..BatchKey::new(material, role) },
            ranges.into_iter().map(|(id, first, end)| (id, first..end)),
        );
        regions.entry(region).or_default().batches.push(Batch { key, mesh: mesh.into(), ranges: ranges.collect() });
    }
    for (path, span) in file.models {
        scene.models.insert_mut(path, BakedModel::read(&blob.take::<u8>(span)?)?.into());
    }
    scene.regions = regions.into_iter().map(|(id, region)| (id, Arc::new(region))).collect();
    Ok(scene)
}

fn read_kind(kind: Kind, blob: &mut Blob) -> Result<SceneKind, ReadError> {
    match kind {
        Kind::Collider { points, triangles } => {
            Collider { points: blob.take(points)?, triangles: blob.take(triangles)? }.checked().map(SceneKind::Collider)
        }
        Kind::Water { points } => Collider::hull(blob.take(points)?).checked().map(SceneKind::Water),
        Kind::Terrain(terrain) => terrain.check().map(|()| SceneKind::Terrain(terrain)).map_err(ReadError::new),
        Kind::Foliage { far, species } => {
            let read = |FarRecord { simplified, impostor }| {
                let simplified = simplified.into_iter().map(|span| blob.take(span)).collect::<Result<_, _>>()?;
                Ok::<_, ReadError>(Arc::new(FarLods {
                    simplified,
                    impostor: transom_core::Texture::read(&blob.take(impostor)?, "png")?.into(),
                }))
            };
            species.check().map_err(ReadError::new)?;
            Ok(SceneKind::Foliage(species, far.map(read).transpose()?))
        }
        Kind::Model { takes_portals, placement } => {
            placement.transform.check().map_err(ReadError::new)?;
            Ok(SceneKind::Model(Placement { portalable: takes_portals, ..placement }))
        }
        Kind::Entity(entity) => entity.check().map(|()| SceneKind::Entity(entity)).map_err(ReadError::new),
    }
}
