//! The objects that shapes, splines and arrays stand for. They are never stored.

mod copies;
mod river;
mod row;
mod shapes;
mod solids;
mod sweep;

use transom_core::Id;

pub(crate) use self::copies::{copy_id, placements};
use crate::spline::Purpose;
use crate::{Brush, Kind, Object};

/// Of one shape or spline.
const MAX_PARTS: usize = 20_000;
const TOO_MANY: &str = "it would have more than 20,000 parts";

impl Object {
    /// What a shape or a spline with this id is made of, or why it cannot be made. Anything else has no parts.
    pub fn parts(&self, id: Id) -> Result<Vec<(Id, Self)>, &'static str> {
        let brushes = |all: Vec<Brush>| Vec::from_iter(all.into_iter().map(Kind::Brush));
        let kinds = match &self.kind {
            Kind::Shape(shape) => brushes(shapes::brushes(shape)),
            Kind::Spline(spline) => match spline.purpose {
                Purpose::Sweep => brushes(sweep::brushes(spline)?),
                Purpose::River => brushes(river::brushes(spline)),
                Purpose::Models => row::models(spline)?.into_iter().map(Kind::Model).collect(),
                Purpose::Path | Purpose::Road => Vec::new(),
            },
            _ => Vec::new(),
        };
        let part = |(index, kind): (u64, Kind)| {
            let part = Self::new("", kind).under(Some(id));
            part.check().map(|()| (id.member(Id(index)), part))
        };
        (0..).zip(kinds).map(part).collect()
    }
}
