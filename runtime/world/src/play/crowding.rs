//! Props that begin inside one another. Each pair of them is a contact, so thousands at one spot would stall Play.

use transom_formats::Id;
use transom_geometry::SpatialIndex;

use crate::World;
use crate::actors::affine;

/// How many props may begin at one spot.
const MAX_COINCIDENT: usize = 16;

impl World {
    /// Before they have bodies.
    pub(super) fn leave_out_coincident_props(&mut self) {
        let (mut kept, mut left_out) = (SpatialIndex::<Id>::default(), Vec::new());
        for (id, actor) in self.actors.loose.iter().filter_map(|id| Some((*id, self.actors.get(*id)?))) {
            let holds = |other: &Id| {
                let other = self.actors.get(*other);
                other.is_some_and(|other| {
                    other.bounds.distance_to(other.pose.inverse_transform_point(actor.center())) == 0.0
                })
            };
            if actor.stored {
                continue;
            }
            if kept.overlapping([actor.center(); 2]).filter(holds).nth(MAX_COINCIDENT - 1).is_some() {
                left_out.push(id);
            } else {
                kept.set(id, Some(actor.bounds.transformed(&affine(&actor.pose)).into()));
            }
        }
        if let Some(first) = left_out.first() {
            let count = left_out.len();
            let message = format!("At most {MAX_COINCIDENT} props may begin at one spot; {count} more are left out");
            self.play.fault("coincident-props", Some(*first), message);
        }
        for id in left_out {
            self.store(id);
        }
    }
}
