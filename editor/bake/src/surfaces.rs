//! The faces of brushes and meshes, and which of them other brushes cover.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use glam::{DVec3, Vec3};
use transom_assets::Assets;
use transom_core::model::Mesh;
use transom_core::{
    AssetKind, AssetPath, AssetRef, Body, Bounds, Collider, Id, Opacity, Role, Schemas, material, texture,
};
use transom_geometry::{Solid, SolidCache, SpatialIndex, extent_of};
use transom_level::{Brush, Kind, Object, Tree};
use transom_scene::{BatchKey, SceneKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::junctions::Neighbour;
use crate::meshing::{Meshes, brush_meshes, sheet_meshes};
use crate::smoothing::Smoothing;

/// A brush that touches more, such as a whole level's floor, heeds only those at its edges, or else none. Otherwise every
/// edit on it would cost as much as all that stands there.
const MAX_NEIGHBOURS: usize = 200;
/// An entity of more brushes is seldom a plain slab.
const MAX_OPAQUE_PARTS: usize = 16;

/// An object's triangles, by how they are drawn.
pub(crate) struct Faces {
    /// A hash of the meshes.
    pub key: u64,
    pub center: Vec3,
    /// The entity that they move with.
    pub owner: Option<Id>,
    /// One for each key. Most brushes have one or two, which a map would give room for eleven.
    meshes: Meshes,
}

impl Faces {
    pub fn keys(&self) -> impl Iterator<Item = BatchKey> {
        self.meshes.iter().map(|(key, _)| key.clone())
    }

    pub fn mesh(&self, key: &BatchKey) -> Option<&Mesh> {
        self.meshes.iter().find(|(own, _)| own == key).map(|(_, mesh)| mesh)
    }
}

struct Entry {
    object: Arc<Object>,
    /// None for a mesh.
    solid: Option<Arc<Solid>>,
    content: Role,
    excluded: bool,
    is_see_through: bool,
    /// The entity whose body it is part of.
    owner: Option<(Id, Body)>,
}

#[derive(Default)]
pub(crate) struct Surfaces {
    entries: HashMap<Id, Entry>,
    /// The brushes that stay put and are exported, which alone cover and are covered.
    fixed: SpatialIndex<Id>,
    solids: SolidCache,
}

impl Surfaces {
    pub fn new(solids: &SolidCache) -> Self {
        Self { solids: solids.clone(), ..Self::default() }
    }

    /// The brushes that stay put and are exported.
    pub fn fixed_in(&self, place: [Vec3; 2]) -> impl Iterator<Item = Id> {
        self.fixed.overlapping(place)
    }

    /// Gives where fixed brushes were and are, and the entities whose bodies may now be different.
    pub fn enter(
        &mut self,
        touched: &BTreeSet<Id>,
        tree: &Tree,
        schemas: &Schemas,
        assets: &Assets,
    ) -> (Vec<[Vec3; 2]>, BTreeSet<Id>) {
        let (mut places, mut owners) = (Vec::new(), BTreeSet::new());
        let entry_of = |&id: &Id| {
            let object = tree.get(id)?;
            let (solid, content) = match &object.kind {
                Kind::Brush(brush) => (Some(self.solids.solve(brush.planes()).ok()?), brush.content()),
                Kind::Mesh(sheet) => (None, Role::of_material(sheet.material.as_str())),
                _ => return None,
            };
            let owner = tree.owner(id).and_then(|(owner, entity)| Some((owner, schemas.class(&entity.class)?.body)));
            let owner = owner.filter(|(_, body)| body.owns_brushes() && solid.is_some());
            let is_see_through = object.brush().is_some_and(|brush| is_see_through(brush, assets));
            Some(Entry {
                object: object.clone(),
                solid,
                content,
                excluded: tree.is_excluded(id),
                is_see_through,
                owner,
            })
        };
        let entries = crate::map_each(touched, entry_of);
        self.entries.reserve(entries.iter().flatten().count().saturating_sub(self.entries.len()));
        for (&id, entry) in touched.iter().zip(entries) {
            places.extend(self.fixed.get(id));
            let is_fixed = |entry: &&Entry| !entry.excluded && tree.owner(id).is_none();
            let place = entry
                .as_ref()
                .filter(is_fixed)
                .and_then(|entry| entry.solid.as_deref())
                .map(|solid| reach(solid.extent()));
            self.fixed.set(id, place);
            places.extend(place);
            let old = self.entries.remove(&id);
            owners.extend(old.iter().chain(&entry).filter_map(|entry| Some(entry.owner?.0)));
            self.entries.extend(entry.map(|entry| (id, entry)));
        }
        (places, owners)
    }

    /// Whether it is part of an entity's body.
    pub fn moves(&self, id: Id) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.owner.is_some())
    }

    pub fn is_see_through(&self, id: Id) -> bool {
        self.entries.get(&id).is_some_and(|entry| entry.is_see_through)
    }

    /// Whether nothing shows through a brush, or through the box around an entity's brushes.
    pub fn is_opaque(&self, id: Id, tree: &Tree) -> bool {
        let Some(entity) = tree.get(id).and_then(|object| object.entity()) else {
            return self.entries.get(&id).is_some_and(Entry::is_opaque);
        };
        let parts = Vec::from_iter(tree.children(id).filter_map(|child| self.entries.get(&child)));
        let solids = Vec::from_iter(parts.iter().filter_map(|part| part.solid.as_deref()));
        if !(1..=MAX_OPAQUE_PARTS).contains(&parts.len())
            || !parts.iter().all(|part| part.is_opaque() && part.owner == Some((id, Body::Solid)))
        {
            return false;
        }
        let to_own = entity.transform.matrix().as_daffine3().inverse();
        let box_of = |solid: &&Solid| extent_of(solid.vertices.iter().map(|corner| to_own.transform_point3(*corner)));
        let volume = |[min, max]: [DVec3; 2]| (max - min).max(DVec3::ZERO).element_product();
        let boxes = Vec::from_iter(solids.iter().map(box_of));
        let pairs =
            boxes.iter().enumerate().flat_map(|(index, one)| boxes[..index].iter().map(move |other| (one, other)));
        let overlap: f64 = pairs.map(|(one, other)| volume([one[0].max(other[0]), one[1].min(other[1])])).sum();
        let filled = solids.iter().map(|solid| solid.volume()).sum::<f64>() - overlap;
        filled >= volume(extent_of(boxes.into_iter().flatten())) * (1.0 - 1e-5)
    }

    pub fn solid(&self, id: Id) -> Option<&Arc<Solid>> {
        self.entries.get(&id)?.solid.as_ref()
    }

    /// The brushes with a face in one of these materials.
    pub fn wearing(&self, assets: &BTreeSet<AssetRef>) -> Vec<Id> {
        let paths =
            Vec::from_iter(assets.iter().filter(|asset| asset.kind == AssetKind::Material).map(|asset| &asset.path));
        let wears = |brush: &Brush| brush.faces.iter().any(|face| paths.contains(&&face.material));
        let entries = (!paths.is_empty()).then_some(&self.entries).into_iter().flatten();
        entries.filter(|(_, entry)| entry.object.brush().is_some_and(wears)).map(|(id, _)| *id).collect()
    }

    /// None for what nothing collides with or swims in, and for what is part of an entity's body.
    pub fn collider(&self, id: Id) -> Option<SceneKind> {
        let entry = self.entries.get(&id).filter(|entry| entry.owner.is_none())?;
        match (&entry.object.kind, &entry.solid) {
            (Kind::Brush(brush), Some(solid)) if brush.collides() => Some(SceneKind::Collider(hull(solid))),
            (_, Some(solid)) if entry.content == Role::Water => Some(SceneKind::Water(hull(solid))),
            (Kind::Mesh(sheet), _) if entry.content.collides() => Some(SceneKind::Collider(Collider {
                points: sheet.points.iter().map(|point| point.as_vec3()).collect(),
                triangles: sheet.triangles().collect(),
            })),
            _ => None,
        }
    }

    /// The brushes that an entity collides as or senses with.
    pub fn body(&self, entity: Id, tree: &Tree) -> Vec<(Id, Collider)> {
        let part = |id: Id| {
            let entry = self.entries.get(&id)?;
            let (_, body) = entry.owner.filter(|(owner, _)| *owner == entity)?;
            (body != Body::Solid || entry.object.brush()?.collides()).then_some((id, hull(entry.solid.as_ref()?)))
        };
        tree.families(tree.children(entity)).into_iter().filter_map(part).collect()
    }

    /// The material of its topmost face, if that is of the kind that can have a friction of its own.
    pub fn surface(&self, id: Id) -> Option<AssetPath> {
        let material = match &self.entries.get(&id)?.object.kind {
            Kind::Brush(brush) => &brush.faces.iter().max_by(|a, b| a.normal().y.total_cmp(&b.normal().y))?.material,
            Kind::Mesh(sheet) => &sheet.material,
            _ => return None,
        };
        (material.extension() == material::EXTENSION).then(|| material.clone())
    }

    /// The planes of a brush's portalable faces.
    pub fn portalable(&self, id: Id) -> impl Iterator<Item = glam::Vec4> {
        let faces =
            self.entries.get(&id).and_then(|entry| entry.object.brush()).into_iter().flat_map(|brush| &brush.faces);
        faces
            .filter(|face| face.portalable)
            .map(|face| face.normal().extend(face.normal().dot(face.points[0])).as_vec4())
    }

    pub fn faces(&self, id: Id) -> Option<Faces> {
        let entry = self.entries.get(&id)?;
        let mut meshes = match (&entry.object.kind, &entry.solid) {
            (Kind::Brush(brush), Some(solid)) => {
                let near = self.near(id, entry);
                let smoothing = (brush.smooth > 0.0).then(|| {
                    let others =
                        near.iter().filter(|other| other.object.brush().is_some_and(|brush| brush.smooth > 0.0));
                    Smoothing::new(
                        brush.smooth,
                        [&**solid].into_iter().chain(others.filter_map(|other| other.solid.as_deref())),
                    )
                });
                let neighbours = Vec::from_iter(near.iter().filter_map(|other| other.as_neighbour_of(entry)));
                brush_meshes(brush, solid, &neighbours, smoothing.as_ref(), entry.excluded)
            }
            (Kind::Mesh(sheet), _) => sheet_meshes(sheet, entry.content, entry.excluded),
            _ => return None,
        };
        // The world shows a volume in its own way.
        meshes.retain(|(key, _)| key.role != Role::Trigger || !matches!(entry.owner, Some((_, Body::Volume(_)))));
        let center = Bounds::of(meshes.iter().flat_map(|(_, mesh)| mesh.positions(&[]))).center();
        let key = meshes.iter().fold(0, |seed, (key, mesh)| {
            let seed =
                xxh3_64_with_seed(bytemuck::cast_slice(&mesh.vertices), FixedState::with_seed(seed).hash_one(key));
            xxh3_64_with_seed(bytemuck::cast_slice(&mesh.indices), seed)
        });
        (!meshes.is_empty()).then(|| Faces { key, center, owner: entry.owner.map(|(owner, _)| owner), meshes })
    }

    /// The other fixed brushes in some boxes, in id order. None if they are too many.
    fn others_in(&self, id: Id, places: impl IntoIterator<Item = [Vec3; 2]>) -> Option<Vec<Id>> {
        let mut all = Vec::new();
        for place in places {
            all.extend(self.fixed.overlapping(place).filter(|other| *other != id).take(MAX_NEIGHBOURS + 1));
            all.sort_unstable();
            all.dedup();
            if all.len() > MAX_NEIGHBOURS {
                return None;
            }
        }
        Some(all)
    }

    /// The drawn brushes that it touches.
    fn near(&self, id: Id, entry: &Entry) -> Vec<&Entry> {
        let (Some(place), Some(solid)) = (self.fixed.get(id), &entry.solid) else { return Vec::new() };
        let at_edges = || self.others_in(id, solid.edges().map(|ends| reach(extent_of(ends))));
        let near = self.others_in(id, [place]).or_else(at_edges).unwrap_or_default();
        near.iter().filter_map(|id| self.entries.get(id)).filter(|other| other.content.is_drawn_in_game()).collect()
    }
}

impl Entry {
    /// Undrawn faces of structure count, as they do for the PVS.
    fn is_opaque(&self) -> bool {
        let Some(brush) = self.object.brush().filter(|_| self.content == Role::Solid && !self.is_see_through) else {
            return false;
        };
        let is_structure = !brush.detail && self.owner.is_none();
        brush.faces.iter().all(|face| face.role == Role::Solid || face.role == Role::Nodraw && is_structure)
    }

    fn as_neighbour_of(&self, other: &Self) -> Option<Neighbour<'_>> {
        let covers = self.content == Role::Solid && !self.is_see_through
            || (self.content, other.content) == (Role::Water, Role::Water);
        Some(Neighbour { solid: self.solid.as_deref()?, covers })
    }
}

/// No image makes a solid face so, and asking about one would decode it.
fn is_see_through(brush: &Brush, assets: &Assets) -> bool {
    let mut paths = Vec::from_iter(brush.faces.iter().map(|face| &face.material));
    paths.dedup();
    paths.into_iter().any(|path| {
        !texture::EXTENSIONS.contains(&path.extension().as_str()) && assets.material(path).opacity != Opacity::Opaque
    })
}

fn hull(solid: &Solid) -> Collider {
    Collider::hull(solid.vertices.iter().map(|point| point.as_vec3()).collect())
}

/// Large enough to meet the brushes that it only touches.
fn reach(extent: [DVec3; 2]) -> [Vec3; 2] {
    Bounds::of(extent.map(DVec3::as_vec3)).grown(0.01).into()
}
