use glam::{DVec2, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Unknown;
use crate::json::is_default;
use crate::transform::check_point;
use crate::{AssetKind, AssetPath, AssetRef, Properties, Schemas, Transform};

const MAX_FACES: usize = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    Brush(Brush),
    Model(Placement),
    Entity(Entity),
}

/// A convex solid: what lies behind all of its faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Brush {
    pub faces: Vec<Face>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Face {
    /// Three points of its plane, counter-clockwise seen from outside.
    #[schemars(with = "[[f64; 3]; 3]")]
    pub points: [DVec3; 3],
    pub material: AssetPath,
    pub u: UvAxis,
    pub v: UvAxis,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A Valve 220 texture axis: the texel at point p is dot(p, axis) / scale + offset.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UvAxis {
    #[schemars(with = "[f64; 3]")]
    pub axis: DVec3,
    /// In texels.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: f64,
    /// Metres a texel.
    #[serde(default = "default_scale", skip_serializing_if = "is_default_scale")]
    pub scale: f64,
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
    /// Whether the player and particles collide with it.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub solid: bool,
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
    #[serde(flatten)]
    pub unknown: Unknown,
}

fn yes() -> bool {
    true
}

fn default_scale() -> f64 {
    UvAxis::DEFAULT_SCALE
}

fn is_default_scale(scale: &f64) -> bool {
    *scale == UvAxis::DEFAULT_SCALE
}

impl Object {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind }
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::Brush(_) => "brush",
            Kind::Model(_) => "model",
            Kind::Entity(_) => "entity",
        }
    }

    /// Its name, or failing that what it is.
    pub fn label<'a>(&'a self, schemas: &'a Schemas) -> &'a str {
        match &self.kind {
            _ if !self.name.is_empty() => &self.name,
            Kind::Brush(_) => "Brush",
            Kind::Model(placement) => placement.model.stem(),
            Kind::Entity(entity) => schemas.class(&entity.class).map_or(&entity.class, |class| &class.label),
        }
    }

    pub fn transform(&self) -> Option<&Transform> {
        match &self.kind {
            Kind::Brush(_) => None,
            Kind::Model(Placement { transform, .. }) | Kind::Entity(Entity { transform, .. }) => Some(transform),
        }
    }

    pub fn transform_mut(&mut self) -> Option<&mut Transform> {
        match &mut self.kind {
            Kind::Brush(_) => None,
            Kind::Model(Placement { transform, .. }) | Kind::Entity(Entity { transform, .. }) => Some(transform),
        }
    }

    /// The assets that it names, each once.
    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        let mut references = match &self.kind {
            Kind::Brush(brush) => {
                brush.faces.iter().map(|face| AssetRef::new(AssetKind::Material, &face.material)).collect()
            }
            Kind::Model(placement) => vec![placement.reference()],
            Kind::Entity(entity) => entity.references(schemas),
        };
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
        match &mut self.kind {
            Kind::Brush(brush) => brush.faces.iter_mut().for_each(|face| relink(&mut face.material)),
            Kind::Model(placement) => relink(&mut placement.model),
            Kind::Entity(entity) => {
                let Some(class) = schemas.class(&entity.class) else { return };
                let before = entity.properties.clone();
                for (property, _) in class.references(&before).filter(|(_, reference)| reference.path == *from) {
                    property.store(&mut entity.properties, to.as_str().into());
                }
            }
        }
    }

    /// Refuses numbers that could not be saved or simulated. Whether a brush is a solid is for geometry to say.
    pub fn check(&self) -> Result<(), &'static str> {
        let Kind::Brush(brush) = &self.kind else { return self.transform().map_or(Ok(()), Transform::check) };
        if brush.faces.len() > MAX_FACES {
            return Err("a brush may have at most 512 faces");
        }
        for face in &brush.faces {
            face.points.into_iter().try_for_each(check_point)?;
            let sane =
                |uv: &UvAxis| uv.axis.length() < 1e9 && uv.offset.abs() < 1e12 && (1e-9..1e9).contains(&uv.scale.abs());
            if !sane(&face.u) || !sane(&face.v) {
                return Err("a texture axis, offset or scale is out of range");
            }
        }
        Ok(())
    }
}

impl Brush {
    /// The box between two opposite corners.
    pub fn cuboid(a: DVec3, b: DVec3, material: &AssetPath) -> Self {
        let (min, max) = (a.min(b), a.max(b));
        let size = max - min;
        let faces = (0..3).flat_map(|axis| {
            let [u, v] = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * size);
            [[min, min + v, min + u], [max, max - u, max - v]]
        });
        Self { faces: faces.map(|points| Face::new(points, material)).collect(), unknown: Unknown::new() }
    }

    pub fn planes(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().map(|face| face.points)
    }
}

impl Face {
    pub fn new(points: [DVec3; 3], material: &AssetPath) -> Self {
        let [u, v] = UvAxis::world_aligned(points);
        Self { points, material: material.clone(), u, v, unknown: Unknown::new() }
    }

    pub fn texel_at(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.u.texel_at(point), self.v.texel_at(point))
    }
}

impl UvAxis {
    /// 128 texels a metre.
    pub const DEFAULT_SCALE: f64 = 1.0 / 128.0;

    /// Axes along the world's that show an image upright and unmirrored from outside the face.
    pub fn world_aligned([a, b, c]: [DVec3; 3]) -> [Self; 2] {
        let normal = (b - a).cross(c - a);
        let axis = normal.abs().max_position();
        let facing = DVec3::AXES[axis] * normal[axis].signum();
        let down = if axis == 1 { DVec3::Z } else { DVec3::NEG_Y };
        [facing.cross(down), down].map(|axis| Self { axis: axis + 0.0, offset: 0.0, scale: Self::DEFAULT_SCALE })
    }

    pub fn texel_at(&self, point: DVec3) -> f64 {
        point.dot(self.axis) / self.scale + self.offset
    }
}

impl Placement {
    pub fn new(model: &AssetPath, transform: Transform) -> Self {
        Self { model: model.clone(), transform, clip: String::new(), skin: 0, solid: true, unknown: Unknown::new() }
    }

    pub fn reference(&self) -> AssetRef {
        AssetRef::new(AssetKind::Model, &self.model)
    }
}

impl Entity {
    pub fn new(class: &str, transform: Transform) -> Self {
        Self { class: class.into(), transform, properties: Properties::new(), unknown: Unknown::new() }
    }

    pub fn with(mut self, property: &str, value: impl Into<crate::Value>) -> Self {
        self.properties.insert(property.into(), value.into());
        self
    }

    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        let class = schemas.class(&self.class);
        class.into_iter().flat_map(|class| class.references(&self.properties)).map(|(_, reference)| reference).collect()
    }
}
