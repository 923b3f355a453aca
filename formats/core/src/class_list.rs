//! A class file as its author wrote it, for changing a part and keeping the rest.

use serde_json::{Map, Value};

use crate::{AssetPath, AssetRef, PropertyKind, PropertySchema, ReadError, class_file, json};

#[derive(Clone, PartialEq)]
pub struct ClassList(Map<String, Value>);

impl ClassList {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        class_file::read(bytes)?;
        json::read_versioned(bytes, "transom-classes", 1).map(Self)
    }

    /// Fails if the classes no longer make a valid file.
    pub fn write(&self) -> Result<Vec<u8>, ReadError> {
        let bytes = json::write(&self.0);
        class_file::read(&bytes).map(|_| bytes)
    }

    fn classes(&mut self) -> Option<&mut Vec<Value>> {
        self.0.get_mut("classes")?.as_array_mut()
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        if let Some(classes) = self.classes() {
            classes.retain(|class| class["name"].as_str().is_some_and(&is_wanted));
        }
    }

    /// A class takes the place of one with its name.
    pub fn add(&mut self, mut more: Self) {
        let Some((classes, more)) = self.classes().zip(more.classes()) else { return };
        for class in more.drain(..) {
            match classes.iter_mut().find(|known| known["name"] == class["name"]) {
                Some(known) => *known = class,
                None => classes.push(class),
            }
        }
    }

    /// Replaces each default that names an asset for which `rename` gives another path.
    pub fn relink(&mut self, mut rename: impl FnMut(&AssetRef) -> Option<AssetPath>) -> Result<(), ReadError> {
        let schemas = class_file::read(&json::write(&self.0))?;
        for (class, schema) in self.classes().into_iter().flatten().zip(&schemas) {
            for property in class.get_mut("properties").and_then(Value::as_array_mut).into_iter().flatten() {
                let kind = match property["name"].as_str().and_then(|name| schema.property(name)) {
                    Some(PropertySchema { kind: PropertyKind::Asset(kind), .. }) => Some(*kind),
                    _ => None,
                };
                if let Some((kind, default)) = kind.zip(property.get_mut("default"))
                    && let Some(path) = default.as_str().filter(|path| !path.is_empty())
                    && let Some(new) = rename(&AssetRef::new(kind, &path.into()))
                {
                    *default = new.as_str().into();
                }
            }
        }
        Ok(())
    }
}
