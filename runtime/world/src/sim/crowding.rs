//! Props that begin inside one another. Each pair of them is a contact, so thousands at one spot would stall Play.

use transom_core::{Id, ProblemKind};
use transom_geometry::SpatialIndex;

use super::spawning;
use crate::entities::Entities;
use crate::entities::instance::affine;

/// How many props may begin at one spot.
const MAX_COINCIDENT: usize = 16;

/// Before they have bodies.
pub(super) fn leave_out_coincident_props(entities: &mut Entities) {
    let (mut kept, mut left_out) = (SpatialIndex::<Id>::default(), Vec::new());
    for (id, entity) in entities.loose.iter().filter_map(|id| Some((*id, entities.get(*id)?))) {
        let holds = |other: &Id| {
            let other = entities.get(*other);
            other.is_some_and(|other| {
                other.bounds.distance_to(other.pose.inverse_transform_point(entity.center())) == 0.0
            })
        };
        if entity.stored {
            continue;
        }
        if kept.overlapping([entity.center(); 2]).filter(holds).nth(MAX_COINCIDENT - 1).is_some() {
            left_out.push(id);
        } else {
            kept.set(id, Some(entity.bounds.transformed(&affine(&entity.pose)).into()));
        }
    }
    if let Some(first) = left_out.first() {
        let count = left_out.len();
        let message = format!("At most {MAX_COINCIDENT} props may begin at one spot; {count} more are left out");
        entities.faults.add(ProblemKind::CoincidentProps, Some(*first), message);
    }
    for id in left_out {
        spawning::store(entities, id);
    }
}
