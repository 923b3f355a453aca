//! Turns a baked scene into plain lists.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use transom_assets::Assets;
use transom_assets::scenery::{self, Motion, Owner, Scenery};
use transom_core::component::SKIN;
use transom_core::texture::Mapping;
use transom_core::{AssetPath, Bounds, Id, Opacity, Schemas, Texture};
use transom_level::Foliage;
use transom_scene::{RegionId, Scene, SceneKind, SceneObject, Storage};
use transom_world::Registry;

use super::{
    Collider, ColliderKind, Entity, Image, Instance, Level, Lightmap, Map, Material, Matrix, Mesh, Pvs, Shape, Target,
    Wire, Wrap,
};
use crate::{Error, Pack};

struct Reader<'a> {
    scene: &'a Scene,
    schemas: &'a Schemas,
    assets: &'a Assets,
    storage: Storage,
    level: Level,
    /// By a model: the index of its first part's mesh, and those of its shapes.
    meshes: HashMap<AssetPath, usize>,
    shapes: HashMap<AssetPath, Range<usize>>,
    /// By address. The assets and the scenery keep them alive.
    materials: HashMap<*const transom_core::Material, usize>,
    images: HashMap<*const Texture, usize>,
    entities: HashMap<Id, usize>,
}

impl Level {
    /// One of [`Pack::level_names`], or else the first. It lays out the lightmap, which takes seconds for a large level.
    pub fn read(pack: &Pack, level: Option<&str>) -> Result<Self, Error> {
        let ((name, scene), assets) = (pack.level(level)?, &pack.assets);
        let schemas = &*Registry::default().schemas().with(assets.classes().iter());
        let (scenery, storage) = (Scenery::new(scene, schemas, assets), Storage::of(scene, schemas));
        let level = Self {
            name: name.clone(),
            settings: schemas.settings.resolve(&scene.settings).0.into_iter().collect(),
            lightmap: scenery.lightmap.as_ref().map(|atlas| Lightmap {
                size: atlas.size.into(),
                texels: atlas.texels.iter().map(|texel| texel.light().into()).collect(),
            }),
            pvs: scene.visibility.clone().map(Pvs),
            ..Self::default()
        };
        let (meshes, shapes, materials, images, entities) = Default::default();
        let mut reader = Reader { scene, schemas, assets, storage, level, meshes, shapes, materials, images, entities };
        scene.objects.iter().for_each(|(id, object)| reader.add_object(*id, object));
        reader.add_scenery(&scenery);
        Ok(reader.level)
    }
}

fn matrix(transform: Affine3A) -> Matrix {
    Mat4::from(transform).to_cols_array_2d()
}

fn mesh(source: &transom_core::model::Mesh) -> Mesh {
    Mesh {
        positions: source.vertices.iter().map(|vertex| vertex.position.into()).collect(),
        normals: source.vertices.iter().map(|vertex| vertex.normal.into()).collect(),
        tangents: source.tangents.iter().map(|tangent| tangent.to_array()).collect(),
        uvs: source.vertices.iter().map(|vertex| vertex.uv.into()).collect(),
        second_uvs: source.second_uvs.iter().map(|uv| uv.to_array()).collect(),
        lightmap_uvs: Vec::new(),
        colors: source.vertices.iter().map(|vertex| vertex.color).collect(),
        triangles: source.triangles().collect(),
    }
}

fn wire(wire: &transom_level::Wire) -> Wire {
    let to = match &wire.to {
        transom_level::Target::Id(id) => Target::Id(id.to_string()),
        transom_level::Target::Name(name) => Target::Name(name.clone()),
        transom_level::Target::Itself => Target::Itself,
        transom_level::Target::Activator => Target::Activator,
        transom_level::Target::Player => Target::Player,
    };
    let transom_level::Wire { output, input, value, delay, limit, .. } = wire.clone();
    Wire { output, to, input, value, delay, limit }
}

impl Reader<'_> {
    fn map(&mut self, texture: &Arc<Texture>, mapping: Mapping) -> Map {
        let image = *self.images.entry(Arc::as_ptr(texture)).or_insert_with(|| {
            self.level.images.push(Image(texture.clone()));
            self.level.images.len() - 1
        });
        Map {
            image,
            uses_second_uvs: mapping.uses_second_uvs,
            transform: mapping.transform.to_cols_array_2d(),
            wrap: mapping.sampler.wrap.map(|wrap| [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror][wrap as usize]),
            is_nearest: mapping.sampler.is_nearest,
        }
    }

    fn material(&mut self, source: &Arc<transom_core::Material>, name: &str) -> usize {
        if let Some(known) = self.materials.get(&Arc::as_ptr(source)) {
            return *known;
        }
        let [color_map, normal_map, surface_map, glow_map, occlusion_map] =
            std::array::from_fn(|at| Some(self.map(source.maps()[at]?, source.mappings[at])));
        self.materials.insert(Arc::as_ptr(source), self.level.materials.len());
        self.level.materials.push(Material {
            name: name.into(),
            color: source.color.into(),
            roughness: source.roughness,
            metal: source.metal,
            glow: source.glow.into(),
            color_map,
            normal_map,
            normal_strength: source.normal_strength,
            surface_map,
            glow_map,
            occlusion_map,
            occlusion_strength: source.occlusion_strength,
            cutoff: if let Opacity::Cutout(cutoff) = source.opacity { Some(cutoff) } else { None },
            is_blended: source.opacity == Opacity::Blended,
            is_two_sided: source.two_sided,
            is_unlit: source.unlit,
        });
        self.level.materials.len() - 1
    }

    fn add_scenery(&mut self, scenery: &Scenery) {
        for surface in &scenery.surfaces {
            let entity = if let Owner::Region(RegionId::Entity(id)) = surface.owner {
                self.entities.get(&id).copied()
            } else {
                None
            };
            let (mut own, material) =
                (mesh(&surface.mesh), self.material(&surface.material, surface.material_name.as_str()));
            own.lightmap_uvs = std::mem::take(&mut own.second_uvs);
            let transform = matrix(Affine3A::IDENTITY);
            self.level.instances.push(Instance { mesh: self.level.meshes.len(), material, transform, entity });
            self.level.meshes.push(own);
        }
    }

    fn add_model(
        &mut self,
        path: &AssetPath,
        (skin, worn): (u32, Option<&AssetPath>),
        transform: Affine3A,
        entity: Option<usize>,
    ) {
        let model = self.assets.model(path);
        let first = *self.meshes.entry(path.clone()).or_insert_with(|| {
            let (first, pose) = (self.level.meshes.len(), model.pose(None, 0.0));
            self.level.meshes.extend(model.parts.iter().map(|part| mesh(&part.mesh.posed(&pose))));
            first
        });
        for (mesh, part) in (first..).zip(&model.parts) {
            let material = match worn {
                Some(path) => self.material(&self.assets.material(path), path.as_str()),
                None => self.material(
                    model.material(part, skin),
                    model.material_names.get(part.material).map_or("", String::as_str),
                ),
            };
            let transforms = part.transforms().iter().map(|within| matrix(transform * *within));
            self.level.instances.extend(transforms.map(|transform| Instance { mesh, material, transform, entity }));
        }
    }

    fn add_shapes(&mut self, shapes: impl IntoIterator<Item = transom_core::Collider>) -> Range<usize> {
        let first = self.level.shapes.len();
        self.level.shapes.extend(shapes.into_iter().map(|shape| Shape {
            points: shape.points.into_iter().map(Into::into).collect(),
            triangles: shape.triangles,
        }));
        first..self.level.shapes.len()
    }

    fn shapes_of(&mut self, model: &AssetPath) -> Range<usize> {
        self.shapes.get(model).cloned().unwrap_or_else(|| {
            let shapes = self.add_shapes(scenery::shapes_of_model(self.scene, model, self.assets));
            self.shapes.entry(model.clone()).or_insert(shapes).clone()
        })
    }

    fn add_colliders(&mut self, shapes: Range<usize>, transform: Affine3A, kind: ColliderKind, entity: Option<usize>) {
        self.level.colliders.extend(shapes.map(|shape| Collider { shape, transform: matrix(transform), kind, entity }));
    }

    fn add_object(&mut self, id: Id, object: &SceneObject) {
        let (shapes, kind) = match &object.kind {
            SceneKind::Collider(collider) => (vec![collider.clone()], ColliderKind::Static),
            SceneKind::Water(collider) => (vec![collider.clone()], ColliderKind::Water),
            SceneKind::Terrain(terrain) => {
                let chunks = scenery::terrain_meshes(terrain).filter(|mesh| !mesh.indices.is_empty());
                let shape = |mesh: transom_core::model::Mesh| transom_core::Collider {
                    points: mesh.positions(&[]).collect(),
                    triangles: mesh.triangles().collect(),
                };
                (chunks.map(shape).collect(), ColliderKind::Static)
            }
            SceneKind::Model(_) if self.storage.holds_object(object, self.schemas) => return,
            SceneKind::Model(placement) => {
                let transform = placement.transform.matrix();
                self.add_model(&placement.model, (placement.skin, placement.material.as_ref()), transform, None);
                let shapes = if placement.solid { self.shapes_of(&placement.model) } else { 0..0 };
                return self.add_colliders(shapes, transform, ColliderKind::Static, None);
            }
            SceneKind::Foliage(foliage, _) => return self.add_trees(foliage),
            SceneKind::Entity(entity) => return self.add_entity(id, object, entity),
        };
        let shapes = self.add_shapes(shapes);
        self.add_colliders(shapes, Affine3A::IDENTITY, kind, None);
    }

    fn add_trees(&mut self, foliage: &Foliage) {
        let Some(model) = &foliage.species().models[0] else { return };
        let trunk = self.add_shapes(scenery::trunk(foliage, 1.0, self.assets));
        for (root, rotation, scale) in scenery::trees(self.scene, foliage) {
            let placed = |rotation| Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, root);
            self.add_model(model, (0, None), placed(rotation), None);
            self.add_colliders(trunk.clone(), placed(glam::Quat::IDENTITY), ColliderKind::Static, None);
        }
    }

    fn add_entity(&mut self, id: Id, object: &SceneObject, entity: &transom_level::Entity) {
        let (transform, is_stored) = (entity.transform.matrix(), self.storage.holds_object(object, self.schemas));
        let index = Some(*self.entities.entry(id).or_insert(self.level.entities.len()));
        self.level.entities.push(Entity {
            id: id.to_string(),
            name: object.name.clone(),
            class: entity.class.clone(),
            transform: matrix(transform),
            properties: entity.properties.clone().into_iter().collect(),
            wires: entity.wires.iter().map(wire).collect(),
            is_stored,
        });
        let Some(class) = self.schemas.class(&entity.class).filter(|_| !is_stored) else { return };
        let ([model, frame], worn) = (class.models(&entity.properties), class.material_override(&entity.properties));
        let look = (class.get(SKIN, &entity.properties) as u32, worn.as_ref());
        if let Some(frame) = &frame {
            let shapes = self.shapes_of(frame);
            self.add_model(frame, look, transform, None);
            self.add_colliders(shapes, transform, ColliderKind::Static, None);
        }
        if scenery::starts_hidden(entity, self.schemas) {
            return;
        }
        model.iter().for_each(|model| self.add_model(model, look, transform, index));
        let Some(motion) = Motion::of(entity, class) else { return };
        let (shapes, transform) = match model {
            _ if !object.brushes.is_empty() => {
                (self.add_shapes(object.brushes.iter().map(|(_, hull)| hull.clone())), Affine3A::IDENTITY)
            }
            Some(model) if motion != Motion::Trigger => (self.shapes_of(&model), transform),
            _ => {
                let cube = transom_core::Collider::hull(Bounds::around(Vec3::ZERO, 0.5).corners().into());
                (self.add_shapes((motion == Motion::Trigger).then_some(cube)), transform)
            }
        };
        let kind = [ColliderKind::Trigger, ColliderKind::Kinematic, ColliderKind::Dynamic][motion as usize];
        self.add_colliders(shapes, transform, kind, index);
    }
}
