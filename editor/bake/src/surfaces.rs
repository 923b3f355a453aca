//! The faces of brushes and meshes, and which of them other brushes cover.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_formats::level::{Brush, Kind, Object, Role, Sheet, Tree};
use transom_formats::model::{Mesh, Vertex};
use transom_formats::{Bounds, Collider, Id, Look};
use transom_geometry::{Solid, SpatialIndex};

use crate::is_excluded;

/// A brush that touches more, such as a whole level's floor, keeps all its faces: else every edit on it would
/// cost as much as all that stands there.
const MAX_NEIGHBOURS: usize = 200;

/// An object's triangles, by how they are drawn.
#[derive(PartialEq)]
pub(crate) struct Faces {
    pub center: Vec3,
    pub meshes: BTreeMap<Look, Mesh>,
}

struct Entry {
    object: Arc<Object>,
    /// None for a mesh.
    solid: Option<Solid>,
    content: Role,
    excluded: bool,
}

#[derive(Default)]
pub(crate) struct Surfaces {
    entries: HashMap<Id, Entry>,
    /// The brushes that stay put and are exported, which alone cover and are covered.
    fixed: SpatialIndex<Id>,
}

impl Surfaces {
    /// Gives the objects whose faces may now be different.
    pub fn update(&mut self, touched: &BTreeSet<Id>, tree: &Tree) -> BTreeSet<Id> {
        let mut places = Vec::new();
        for &id in touched {
            places.extend(self.fixed.get(id));
            let entry = tree.get(id).and_then(|object| {
                let (solid, content) = match &object.kind {
                    Kind::Brush(brush) => (Some(Solid::new(brush.planes()).ok()?), brush.content()),
                    Kind::Mesh(sheet) => (None, Role::guess(sheet.material.as_str())),
                    _ => return None,
                };
                Some(Entry { object: object.clone(), solid, content, excluded: is_excluded(tree, id) })
            });
            let is_fixed =
                |entry: &&Entry| !entry.excluded && !tree.lineage(id).any(|(_, above)| above.entity().is_some());
            let place = entry.as_ref().filter(is_fixed).and_then(|entry| entry.solid.as_ref()).map(reach);
            self.fixed.set(id, place);
            places.extend(place);
            self.entries.remove(&id);
            self.entries.extend(entry.map(|entry| (id, entry)));
        }
        places.into_iter().flat_map(|place| self.fixed.overlapping(place)).chain(touched.iter().copied()).collect()
    }

    pub fn collider(&self, id: Id) -> Option<Collider> {
        let entry = self.entries.get(&id)?;
        let (points, triangles) = match (&entry.object.kind, &entry.solid) {
            (Kind::Brush(brush), Some(solid)) if brush.collides() => (&solid.vertices, Vec::new()),
            (Kind::Mesh(sheet), _) if entry.content.collides() => (&sheet.points, sheet.triangles().collect()),
            _ => return None,
        };
        Some(Collider { points: points.iter().map(|point| point.as_vec3()).collect(), triangles })
    }

    pub fn faces(&self, id: Id) -> Option<Faces> {
        let entry = self.entries.get(&id)?;
        let meshes = match (&entry.object.kind, &entry.solid) {
            (Kind::Brush(brush), Some(solid)) => brush_meshes(brush, solid, &self.coverers(id, entry), entry.excluded),
            (Kind::Mesh(sheet), _) => {
                let material = entry.content.tool_material().unwrap_or_else(|| sheet.material.clone());
                [(Look { material, role: entry.content, covered: false, excluded: entry.excluded }, sheet_mesh(sheet))]
                    .into()
            }
            _ => return None,
        };
        Some(Faces { center: Bounds::of(meshes.values().flat_map(|mesh| mesh.positions(&[]))).center(), meshes })
    }

    /// The neighbours inside which a face of this brush could not be seen, in id order.
    fn coverers(&self, id: Id, entry: &Entry) -> Vec<&Solid> {
        let near = self.fixed.get(id).into_iter().flat_map(|place| self.fixed.overlapping(place));
        let mut near: Vec<Id> = near.filter(|other| *other != id).take(MAX_NEIGHBOURS + 1).collect();
        if near.len() > MAX_NEIGHBOURS {
            return Vec::new();
        }
        near.sort_unstable();
        let hides = |other: &&Entry| {
            other.content == Role::Solid || (other.content, entry.content) == (Role::Water, Role::Water)
        };
        near.iter()
            .filter_map(|other| self.entries.get(other))
            .filter(hides)
            .filter_map(|other| other.solid.as_ref())
            .collect()
    }
}

/// Large enough to meet the brushes that it only touches.
fn reach(solid: &Solid) -> [Vec3; 2] {
    Bounds::of(solid.extent().map(DVec3::as_vec3)).grown(0.01).into()
}

fn brush_meshes(brush: &Brush, solid: &Solid, coverers: &[&Solid], excluded: bool) -> BTreeMap<Look, Mesh> {
    let mut meshes = BTreeMap::<Look, Mesh>::new();
    for (index, face) in brush.faces.iter().enumerate().filter(|(index, _)| !solid.faces[*index].is_empty()) {
        let look = Look {
            material: face.shown_material(),
            role: face.role,
            covered: solid.face_is_covered(index, coverers),
            excluded,
        };
        let normal = solid.planes[index].normal.as_vec3();
        // A tool's label is read, not aligned.
        let plain =
            (!face.role.is_drawn_in_game()).then(|| transom_formats::level::Face::new(face.points, &look.material));
        let vertex = |corner: DVec3| {
            Vertex::new(corner.as_vec3(), normal, plain.as_ref().unwrap_or(face).texel_at(corner).as_vec2())
        };
        meshes.entry(look).or_default().push_polygon(solid.polygon(index).map(vertex));
    }
    meshes
}

fn sheet_mesh(sheet: &Sheet) -> Mesh {
    let mut normals = vec![DVec3::ZERO; sheet.points.len()];
    for corners in sheet.triangles().map(|corners| corners.map(|corner| corner as usize)) {
        let [a, b, c] = corners.map(|corner| sheet.points[corner]);
        corners.into_iter().for_each(|corner| normals[corner] += (b - a).cross(c - a));
    }
    let vertex = |index: usize| {
        Vertex::new(
            sheet.points[index].as_vec3(),
            normals[index].normalize_or(DVec3::Y).as_vec3(),
            sheet.uvs[index].as_vec2(),
        )
    };
    Mesh {
        vertices: (0..normals.len()).map(vertex).collect(),
        influences: Vec::new(),
        indices: sheet.triangles().flatten().collect(),
    }
}
