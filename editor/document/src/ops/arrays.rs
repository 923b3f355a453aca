//! Making an array of the selection.

use glam::DVec3;
use transom_level::array::{self, Layout};
use transom_level::{Array, Kind, Object};

use super::grouping;
use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

/// For one along a spline, that spline is selected too.
pub fn make_array(tx: &mut Transaction, layout: Layout) -> Result<(), EditError> {
    let mut source = query::selection_roots(tx);
    let mut array = Array::new(layout, DVec3::ZERO, DVec3::ZERO);
    if layout == Layout::Spline {
        let spline = source.iter().position(|id| tx.object(*id).and_then(Object::spline).is_some());
        let spline = source.remove(spline.ok_or(EditError::NoSplineForArray)?);
        array.properties.insert(array::SPLINE.name().into(), spline.to_value());
    }
    let family = tx.tree().families(source.iter().copied());
    let is_landscape = |object: &Object| matches!(object.kind, Kind::Terrain(_) | Kind::Foliage(_));
    if family.iter().filter_map(|id| tx.object(*id)).any(is_landscape) {
        return Err(EditError::LandscapeInArray);
    }
    let [min, max] = tx.shapes().extent_of(family).ok_or(EditError::NothingForArray)?;
    let size = (max - min).map(|side| if side < 0.01 { 1.0 } else { side });
    array.origin = min.midpoint(max).with_y(min.y);
    array.offset = match layout {
        Layout::Line if size.z > size.x => DVec3::Z * size.z,
        Layout::Line => DVec3::X * size.x,
        Layout::Circle => DVec3::NEG_Z * (size.x.max(size.z) * 2.0).ceil(),
        Layout::Spline => DVec3::ZERO,
    };
    tx.name_step("Make an array");
    grouping::gather(tx, source, Object::new("", Kind::Array(array)))
}
