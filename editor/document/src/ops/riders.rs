//! The plants that stand on something which is moved, and so go with it.

use std::collections::BTreeSet;

use glam::{Vec3, Vec3Swizzles};
use transom_core::Id;
use transom_geometry::Ray;
use transom_level::{Kind, Motion, Object};

use crate::document::Document;

/// How far a root may be from its surface, in metres.
const SLACK: f32 = 0.05;

/// For each species: its id, itself without them, and themselves.
#[derive(Default)]
pub(crate) struct Riders(Vec<(Id, Object, Object)>);

impl Riders {
    /// One that also stands on something else stays.
    pub fn on(document: &Document, moved: &BTreeSet<Id>) -> Self {
        let (shapes, species) = (document.shapes(), document.indexes().landscape.species());
        let mut species =
            species.filter(|(id, _)| !moved.contains(id) && !document.indexes().is_locked(*id)).peekable();
        let Some(bounds) = species.peek().and_then(|_| shapes.bounds_of(moved.iter().copied())) else {
            return Self::default();
        };
        let rides = |root: Vec3| {
            let down = Ray { origin: root + Vec3::Y * SLACK, direction: Vec3::NEG_Y };
            let holds = |id: &Id| {
                !shapes.is_volume(*id)
                    && shapes.hit(*id, &down, 0.0).is_some_and(|(distance, _)| distance <= 2.0 * SLACK)
            };
            let mut supports = shapes.surfaces.crossed(&down, 2.0 * SLACK).filter(holds).peekable();
            supports.peek().is_some() && supports.all(|id| moved.contains(&id))
        };
        let area = [bounds.min.xz(), bounds.max.xz()];
        let split = species.filter(|(_, foliage)| foliage.raised_roots(area).any(rides)).filter_map(|(id, foliage)| {
            let mut rest = foliage.clone();
            let taken = Object::new("", Kind::Foliage(rest.split_off(area, rides)));
            Some((id, Object { kind: Kind::Foliage(rest), ..document.object(id)?.clone() }, taken))
        });
        Self(split.collect())
    }

    /// Their species after a motion. Plants can be neither tilted nor stretched, so for those they stay.
    pub fn after(&self, motion: &Motion) -> impl Iterator<Item = (Id, Object)> {
        let stretches = matches!(motion, Motion::Scale { factors, .. } if factors.abs() != glam::DVec3::ONE);
        self.0.iter().map(move |(id, rest, taken)| {
            let (mut whole, moved) = (rest.clone(), motion.try_apply(taken, true).ok().filter(|_| !stretches));
            if let (Kind::Foliage(whole), Some(riders)) = (&mut whole.kind, moved.as_ref().unwrap_or(taken).foliage()) {
                whole.append(riders);
            }
            (*id, whole)
        })
    }
}
