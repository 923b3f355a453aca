//! The parameters of shapes, splines and arrays.

use transom_core::{AssetPath, Id, Value};
use transom_level::parameters::MATERIAL;
use transom_level::{Kind, Shape, Spline};

use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

/// On those of the objects that have such a parameter. A material brings its role.
pub fn set_parameter(
    tx: &mut Transaction,
    ids: impl IntoIterator<Item = Id>,
    name: &str,
    value: &Value,
) -> Result<(), EditError> {
    let material = value.as_str().filter(|_| name == MATERIAL.name());
    let new_role = material.map(|path| query::role_for(tx, &AssetPath::new(path)));
    tx.change(ids, |object| {
        let Some((schema, stored)) = object.parameters_mut() else { return };
        let Some(property) = schema.property(name) else { return };
        property.store(stored, value.clone());
        if let Kind::Shape(Shape { role, .. }) | Kind::Spline(Spline { role, .. }) = &mut object.kind {
            *role = new_role.unwrap_or(*role);
        }
    })
}
