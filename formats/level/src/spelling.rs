//! The mistyped keys of a level and of its objects.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use transom_core::spelling::{Misspelling, keys_of, misspellings};
use transom_core::{ClassSchema, Properties, Schemas};

use crate::brush::face_record::{AxisRecord, FaceRecord};
use crate::spline::Point;
use crate::{
    Array, Brush, Entity, Foliage, Group, Instance, Kind, Level, Object, Placement, Settings, Shape, Sheet, Spline,
    Terrain, Wire,
};

/// The keys of a type, worked out once.
macro_rules! keys {
    ($type:ty) => {{
        static KEYS: LazyLock<Vec<String>> = LazyLock::new(keys_of::<$type>);
        &*KEYS
    }};
}

/// Those that every kind of object has, and that its own keys can be mistaken for.
static COMMON: LazyLock<[String; 3]> = LazyLock::new(|| ["id", "name", "parent"].map(String::from));

fn of_properties<'a>(stored: &'a Properties, class: &'a ClassSchema) -> impl Iterator<Item = Misspelling> {
    misspellings(stored.keys(), class.properties.iter().map(|property| &property.name))
}

impl Level {
    /// Of its own keys and its settings, but not of its objects.
    pub fn misspellings(&self, schemas: &Schemas) -> Vec<Misspelling> {
        let settings = schemas.settings.properties.iter().map(|property| &property.name).chain(keys!(Settings));
        misspellings(self.unknown.keys(), keys!(super::file::LevelFile))
            .chain(misspellings(self.settings.properties.keys(), settings))
            .collect()
    }
}

impl Object {
    pub fn misspellings(&self, schemas: &Schemas) -> BTreeSet<Misspelling> {
        let mut found = BTreeSet::new();
        let (unknown, known) = match &self.kind {
            Kind::Brush(brush) => {
                for face in brush.faces.iter().filter(|face| !face.unknown.is_empty()) {
                    found.extend(misspellings(face.unknown.keys(), keys!(FaceRecord)));
                    found.extend(misspellings(face.unknown_keys_of_axes(), keys!(AxisRecord)));
                }
                (&brush.unknown, keys!(Brush))
            }
            Kind::Entity(entity) => {
                if let Some(class) = schemas.class(&entity.class) {
                    found.extend(of_properties(&entity.properties, class));
                }
                found.extend(misspellings(entity.wires.iter().flat_map(|wire| wire.unknown.keys()), keys!(Wire)));
                (&entity.unknown, keys!(Entity))
            }
            Kind::Foliage(foliage) => (&foliage.unknown, keys!(Foliage)),
            Kind::Shape(shape) => (&shape.unknown, keys!(Shape)),
            Kind::Array(array) => (&array.unknown, keys!(Array)),
            Kind::Spline(spline) => {
                found.extend(misspellings(spline.points.iter().flat_map(|point| point.unknown.keys()), keys!(Point)));
                (&spline.unknown, keys!(Spline))
            }
            Kind::Mesh(sheet) => (&sheet.unknown, keys!(Sheet)),
            Kind::Model(placement) => (&placement.unknown, keys!(Placement)),
            Kind::Group(group) => (&group.unknown, keys!(Group)),
            Kind::Prefab(instance) => (&instance.unknown, keys!(Instance)),
            Kind::Terrain(terrain) => (&terrain.unknown, keys!(Terrain)),
        };
        found.extend(self.parameters().into_iter().flat_map(|(schema, stored)| of_properties(stored, schema)));
        found.extend(misspellings(unknown.keys(), known.iter().chain(&*COMMON)));
        found
    }
}
