use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::{is_default, yes};
use transom_core::{
    AssetKind, AssetPath, AssetRef, ClassSchema, Id, Properties, Schemas, Transform, Unknown, check_point,
};

use crate::{Array, Blend, Brush, Foliage, Shape, Spline, Terrain, Wire, species};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The group or layer that it is in, or the entity that it is tied to. Positions are absolute all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Id>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    Brush(Brush),
    Mesh(Sheet),
    Model(Placement),
    Entity(Entity),
    Group(Group),
    Prefab(Instance),
    Terrain(Terrain),
    Foliage(Foliage),
    Shape(Shape),
    Spline(Spline),
    Array(Array),
}

/// A grid of points, as patches and displacements are. Its front is toward along-a-row cross down-a-column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sheet {
    pub material: AssetPath,
    pub columns: usize,
    /// Row by row.
    #[schemars(with = "Vec<[f64; 3]>")]
    pub points: Vec<DVec3>,
    /// In texels, one for each point.
    #[schemars(with = "Vec<[f64; 2]>")]
    pub uvs: Vec<DVec2>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blend: Option<Arc<Blend>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A model file placed in the level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    pub model: AssetPath,
    #[serde(flatten)]
    pub transform: Transform,
    /// The animation that it plays; empty for its rest pose.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub clip: String,
    /// Which of the model's sets of materials it wears.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skin: u32,
    /// Worn in place of all those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<AssetPath>,
    /// Whether the player and particles collide with it.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub solid: bool,
    /// A portal can be shot onto its flat parts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub portalable: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    pub class: String,
    #[serde(flatten)]
    pub transform: Transform,
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wires: Vec<Wire>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Group {
    /// A layer's objects are selected one by one, and a group's together.
    #[serde(skip_serializing_if = "is_default")]
    pub layer: bool,
    /// In the editor only.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub locked: bool,
    /// Left out of Play and of exports.
    #[serde(skip_serializing_if = "is_default")]
    pub excluded: bool,
    /// The instance that this is, while it is open for editing its prefab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editing: Option<Box<Instance>>,
    /// The keys that it had in an imported map.
    #[serde(skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A linked copy of the objects in a prefab file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Instance {
    pub prefab: AssetPath,
    #[serde(flatten)]
    pub transform: Transform,
    /// Properties of the prefab's entities, by their ids there, that differ in this copy.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Properties>")]
    pub overrides: BTreeMap<Id, Properties>,
    /// What the prefab's entities, by their ids there, send in this copy beside the prefab's own wires.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Vec<Wire>>")]
    pub wires: BTreeMap<Id, Vec<Wire>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Object {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), parent: None, kind }
    }

    pub fn under(self, parent: Option<Id>) -> Self {
        Self { parent, ..self }
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::Brush(_) => "brush",
            Kind::Mesh(_) => "mesh",
            Kind::Terrain(_) => "terrain",
            Kind::Foliage(_) => "foliage",
            Kind::Model(_) => "model",
            Kind::Entity(_) => "entity",
            Kind::Group(_) => "group",
            Kind::Prefab(_) => "prefab",
            Kind::Shape(_) => "shape",
            Kind::Spline(_) => "spline",
            Kind::Array(_) => "array",
        }
    }

    /// Its name, or failing that what it is.
    pub fn label<'a>(&'a self, schemas: &'a Schemas) -> &'a str {
        match &self.kind {
            _ if !self.name.is_empty() => &self.name,
            Kind::Brush(brush) => brush.content().brush_label(),
            Kind::Mesh(_) => "Mesh",
            Kind::Terrain(_) => "Terrain",
            Kind::Foliage(_) => "Foliage",
            Kind::Model(placement) => placement.model.stem(),
            Kind::Entity(entity) => schemas.class(&entity.class).map_or(&entity.class, |class| &class.label),
            Kind::Group(Group { editing: Some(instance), .. }) => instance.prefab.stem(),
            Kind::Group(group) => {
                if group.layer {
                    "Layer"
                } else {
                    "Group"
                }
            }
            Kind::Prefab(instance) => instance.prefab.stem(),
            Kind::Shape(shape) => &shape.form.schema().label,
            Kind::Spline(spline) => &spline.purpose.schema().label,
            Kind::Array(array) => &array.layout.schema().label,
        }
    }

    pub fn brush(&self) -> Option<&Brush> {
        if let Kind::Brush(brush) = &self.kind { Some(brush) } else { None }
    }

    pub fn terrain(&self) -> Option<&Terrain> {
        if let Kind::Terrain(terrain) = &self.kind { Some(terrain) } else { None }
    }

    pub fn foliage(&self) -> Option<&Foliage> {
        if let Kind::Foliage(foliage) = &self.kind { Some(foliage) } else { None }
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Kind::Shape(shape) = &self.kind { Some(shape) } else { None }
    }

    pub fn spline(&self) -> Option<&Spline> {
        if let Kind::Spline(spline) = &self.kind { Some(spline) } else { None }
    }

    pub fn array(&self) -> Option<&Array> {
        if let Kind::Array(array) = &self.kind { Some(array) } else { None }
    }

    /// Of a kind that has a schema of its own.
    pub fn parameters(&self) -> Option<(&'static ClassSchema, &Properties)> {
        match &self.kind {
            Kind::Foliage(foliage) => Some((&species::SCHEMA, &foliage.properties)),
            Kind::Shape(shape) => Some((shape.form.schema(), &shape.properties)),
            Kind::Spline(spline) => Some((spline.purpose.schema(), &spline.properties)),
            Kind::Array(array) => Some((array.layout.schema(), &array.properties)),
            _ => None,
        }
    }

    pub fn parameters_mut(&mut self) -> Option<(&'static ClassSchema, &mut Properties)> {
        let (schema, _) = self.parameters()?;
        match &mut self.kind {
            Kind::Foliage(Foliage { properties, .. })
            | Kind::Shape(Shape { properties, .. })
            | Kind::Spline(Spline { properties, .. })
            | Kind::Array(Array { properties, .. }) => Some((schema, properties)),
            _ => None,
        }
    }

    /// Of its faces, or of a mesh.
    pub fn blends(&self) -> impl Iterator<Item = &Blend> {
        let of_faces = self.brush().into_iter().flat_map(|brush| &brush.faces).map(|face| &face.blend);
        let of_mesh = if let Kind::Mesh(sheet) = &self.kind { Some(&sheet.blend) } else { None };
        of_faces.chain(of_mesh).filter_map(Option::as_deref)
    }

    pub fn brush_mut(&mut self) -> Option<&mut Brush> {
        if let Kind::Brush(brush) = &mut self.kind { Some(brush) } else { None }
    }

    pub fn entity_mut(&mut self) -> Option<&mut Entity> {
        if let Kind::Entity(entity) = &mut self.kind { Some(entity) } else { None }
    }

    pub fn group_mut(&mut self) -> Option<&mut Group> {
        if let Kind::Group(group) = &mut self.kind { Some(group) } else { None }
    }

    pub fn instance(&self) -> Option<&Instance> {
        if let Kind::Prefab(instance) = &self.kind { Some(instance) } else { None }
    }

    /// The free-form keys of an entity or a group.
    pub fn properties_mut(&mut self) -> Option<&mut Properties> {
        match &mut self.kind {
            Kind::Entity(Entity { properties, .. }) | Kind::Group(Group { properties, .. }) => Some(properties),
            _ => None,
        }
    }

    pub fn entity(&self) -> Option<&Entity> {
        if let Kind::Entity(entity) = &self.kind { Some(entity) } else { None }
    }

    pub fn group(&self) -> Option<&Group> {
        if let Kind::Group(group) = &self.kind { Some(group) } else { None }
    }

    pub fn is_layer(&self) -> bool {
        self.group().is_some_and(|group| group.layer)
    }

    pub fn transform(&self) -> Option<&Transform> {
        match &self.kind {
            Kind::Brush(_) | Kind::Mesh(_) | Kind::Terrain(_) | Kind::Foliage(_) => None,
            Kind::Spline(_) | Kind::Array(_) => None,
            Kind::Group(group) => group.editing.as_ref().map(|instance| &instance.transform),
            Kind::Model(Placement { transform, .. })
            | Kind::Entity(Entity { transform, .. })
            | Kind::Shape(Shape { transform, .. })
            | Kind::Prefab(Instance { transform, .. }) => Some(transform),
        }
    }

    pub fn transform_mut(&mut self) -> Option<&mut Transform> {
        match &mut self.kind {
            Kind::Brush(_) | Kind::Mesh(_) | Kind::Terrain(_) | Kind::Foliage(_) => None,
            Kind::Spline(_) | Kind::Array(_) => None,
            Kind::Group(group) => group.editing.as_mut().map(|instance| &mut instance.transform),
            Kind::Model(Placement { transform, .. })
            | Kind::Entity(Entity { transform, .. })
            | Kind::Shape(Shape { transform, .. })
            | Kind::Prefab(Instance { transform, .. }) => Some(transform),
        }
    }

    /// The assets that it needs itself, each once.
    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        let material = |path: &AssetPath| AssetRef::new(AssetKind::Material, path);
        let mut references = match &self.kind {
            Kind::Brush(brush) => brush.faces.iter().map(|face| material(&face.shown_material())).collect(),
            Kind::Mesh(sheet) => vec![material(&sheet.material)],
            Kind::Terrain(terrain) => terrain.references(),
            Kind::Foliage(foliage) => foliage.references(),
            Kind::Model(placement) => placement.references(),
            Kind::Entity(entity) => entity.references(schemas),
            Kind::Group(group) => group.editing.iter().map(|instance| instance.reference()).collect(),
            Kind::Prefab(instance) => vec![instance.reference()],
            Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_) => {
                let all = self.parameters().into_iter().flat_map(|(schema, stored)| schema.references(stored));
                all.map(|(_, reference)| reference).collect()
            }
        };
        references.extend(self.blends().map(|blend| material(&blend.material)));
        references.sort();
        references.dedup();
        references
    }

    /// Makes whatever names `from` name `to`.
    pub fn relink(&mut self, schemas: &Schemas, from: &AssetPath, to: &AssetPath) {
        let relink = |path: &mut AssetPath| {
            if path == from {
                *path = to.clone();
            }
        };
        let relink_properties = |class: &ClassSchema, stored: &mut Properties| {
            for (property, _) in class.references(&stored.clone()).filter(|(_, reference)| reference.path == *from) {
                property.store(stored, to.as_str().into());
            }
        };
        let relink_blend = |blend: &mut Option<Arc<Blend>>| {
            blend
                .iter_mut()
                .filter(|blend| blend.material == *from)
                .for_each(|blend| relink(&mut Arc::make_mut(blend).material))
        };
        match &mut self.kind {
            Kind::Brush(brush) => {
                for face in &mut brush.faces {
                    relink(&mut face.material);
                    relink_blend(&mut face.blend);
                }
            }
            Kind::Mesh(sheet) => {
                relink(&mut sheet.material);
                relink_blend(&mut sheet.blend);
            }
            Kind::Terrain(terrain) => terrain.layers.iter_mut().for_each(relink),
            Kind::Foliage(_) | Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_) => {
                self.parameters_mut().into_iter().for_each(|(schema, stored)| relink_properties(schema, stored))
            }
            Kind::Model(placement) => placement.material.iter_mut().chain([&mut placement.model]).for_each(relink),
            Kind::Group(group) => {
                if let Some(instance) = &mut group.editing {
                    relink(&mut instance.prefab);
                }
            }
            Kind::Prefab(instance) => {
                relink(&mut instance.prefab);
                let values = instance.overrides.values_mut().flat_map(|properties| properties.values_mut());
                values.filter(|value| **value == from.as_str()).for_each(|value| *value = to.as_str().into());
            }
            Kind::Entity(entity) => {
                if let Some(class) = schemas.class(&entity.class) {
                    relink_properties(class, &mut entity.properties);
                }
            }
        }
    }

    /// Refuses numbers that could not be saved or simulated. Whether a brush is a solid is for geometry to say.
    pub fn check(&self) -> Result<(), &'static str> {
        match &self.kind {
            Kind::Brush(brush) => brush.check(),
            Kind::Mesh(sheet) => sheet.check(),
            Kind::Terrain(terrain) => terrain.check(),
            Kind::Foliage(foliage) => foliage.check(),
            Kind::Spline(spline) => spline.check(),
            Kind::Array(array) => array.check(),
            Kind::Entity(entity) => entity.check(),
            Kind::Prefab(instance) => {
                instance.wires.values().flatten().try_for_each(Wire::check).and(instance.transform.check())
            }
            _ => self.transform().map_or(Ok(()), Transform::check),
        }
    }
}

impl Sheet {
    pub fn new(material: &AssetPath, columns: usize, points: Vec<DVec3>, uvs: Vec<DVec2>) -> Self {
        Self { material: material.clone(), columns, points, uvs, blend: None, unknown: Unknown::new() }
    }

    /// Makes its back its front.
    pub fn flip(&mut self) {
        self.points.chunks_mut(self.columns).for_each(<[_]>::reverse);
        self.uvs.chunks_mut(self.columns).for_each(<[_]>::reverse);
        let mirror = DAffine3::from_translation(DVec3::X * (self.columns - 1) as f64)
            * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        self.blend.iter_mut().for_each(|blend| Arc::make_mut(blend).follow(&mirror));
    }

    /// What a blend's grid is laid over: a point's column and its row.
    pub fn place_of(&self, point: u32) -> DVec3 {
        DVec3::new((point as usize % self.columns) as f64, (point as usize / self.columns) as f64, 0.0)
    }

    /// Squares are cut along alternate diagonals, as Source cuts displacements.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let columns = self.columns as u32;
        let corners = (0..self.points.len() as u32 - columns).filter(move |corner| (corner + 1) % columns != 0);
        corners.flat_map(move |a| {
            let (b, c, d) = (a + 1, a + columns + 1, a + columns);
            if a % 2 == 0 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        })
    }

    fn check(&self) -> Result<(), &'static str> {
        let count = self.points.len();
        if self.columns < 2
            || count / self.columns < 2
            || !count.is_multiple_of(self.columns)
            || self.uvs.len() != count
        {
            return Err("a mesh needs whole rows, at least two by two points, and a UV for each");
        }
        if !self.uvs.iter().all(|uv| uv.length() < 1e12) {
            return Err("a mesh has a UV that is out of range");
        }
        self.blend.as_deref().map_or(Ok(()), Blend::check)?;
        self.points.iter().copied().try_for_each(check_point)
    }
}

impl Placement {
    pub fn new(model: &AssetPath, transform: Transform) -> Self {
        Self {
            model: model.clone(),
            transform,
            clip: String::new(),
            skin: 0,
            material: None,
            solid: true,
            portalable: false,
            unknown: Unknown::new(),
        }
    }

    pub fn references(&self) -> Vec<AssetRef> {
        let material = self.material.iter().map(|path| AssetRef::new(AssetKind::Material, path));
        [AssetRef::new(AssetKind::Model, &self.model)].into_iter().chain(material).collect()
    }
}

impl Instance {
    pub fn new(prefab: &AssetPath, transform: Transform) -> Self {
        Self {
            prefab: prefab.clone(),
            transform,
            overrides: BTreeMap::new(),
            wires: BTreeMap::new(),
            unknown: Unknown::new(),
        }
    }

    pub fn reference(&self) -> AssetRef {
        AssetRef::new(AssetKind::Prefab, &self.prefab)
    }
}

impl Entity {
    pub fn new(class: &str, transform: Transform) -> Self {
        Self {
            class: class.into(),
            transform,
            properties: Properties::new(),
            wires: Vec::new(),
            unknown: Unknown::new(),
        }
    }

    pub fn check(&self) -> Result<(), &'static str> {
        self.wires.iter().try_for_each(Wire::check).and(self.transform.check())
    }

    pub fn with(mut self, property: &str, value: impl Into<transom_core::Value>) -> Self {
        self.properties.insert(property.into(), value.into());
        self
    }

    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        let class = schemas.class(&self.class);
        class.into_iter().flat_map(|class| class.references(&self.properties)).map(|(_, reference)| reference).collect()
    }
}
