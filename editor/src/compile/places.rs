//! Finds the brush or the entity that a compiler's message is about.

use std::cell::LazyCell;
use std::collections::HashMap;

use glam::{DVec3, IVec3};
use transom_codecs::map::{MapBrush, MapEntity, MapFile, numbers, read_map};
use transom_core::Id;
use transom_geometry::Solid;
use transom_interop::{Compilable, map_keys};

/// In the level's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub object: Option<Id>,
    pub spot: Option<DVec3>,
}

/// The written map, and the objects that it was written from. Only geometry joins them, so any writer will do.
struct Index {
    map: MapFile,
    /// By their middles, with what each is tied to.
    brushes: HashMap<IVec3, (Id, Option<Id>)>,
    points: HashMap<IVec3, Id>,
}

/// Most runs have nothing to look up, so its index waits for the first.
pub(super) struct Places(LazyCell<Index, Box<dyn FnOnce() -> Index>>);

/// To a unit, as compilers print places.
fn cell(point: DVec3) -> IVec3 {
    (map_keys::origin_of(point) + 0.01).round().as_ivec3()
}

fn middle(brush: &MapBrush) -> Option<DVec3> {
    let planes = brush.faces.iter().map(|face| [0, 2, 1].map(|at| map_keys::position_of(face.points[at].into())));
    let mean = || planes.clone().map(|points| points[0]).sum::<DVec3>() / brush.faces.len() as f64;
    Some(Solid::new(planes.clone()).map_or_else(|_| mean(), |solid| solid.center())).filter(|spot| spot.is_finite())
}

/// The first whole number after a word.
fn number_after(text: &str, word: &str) -> Option<usize> {
    text.match_indices(word).find_map(|(at, _)| {
        let rest = text[at + word.len()..].trim_start();
        rest[..rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
    })
}

/// The first three numbers in brackets.
fn point_in(text: &str) -> Option<DVec3> {
    let mut bracketed = text.split('(').skip(1).filter_map(|rest| rest.split_once(')'));
    let point = bracketed.find_map(|(inner, _)| numbers(&inner.replace(',', " "))).map(map_keys::position_of);
    point.filter(|point| transom_core::check_point(*point).is_ok())
}

impl Places {
    pub fn new(bytes: Vec<u8>, exported: Compilable) -> Self {
        Self(LazyCell::new(Box::new(move || {
            let (mut brushes, mut points) = (HashMap::new(), HashMap::new());
            for (id, object) in &exported.level.objects {
                let (own, solid) =
                    (exported.original(*id), object.brush().and_then(|brush| Solid::new(brush.planes()).ok()));
                brushes.extend(solid.zip(own).map(|(solid, own)| (cell(solid.center()), (own, object.parent))));
                points.extend(object.transform().zip(own).map(|(transform, own)| (cell(transform.position), own)));
            }
            Index { map: read_map(&bytes).unwrap_or_default(), brushes, points }
        })))
    }

    /// By a line of the map, as ericw-tools gives; by numbers, as the others do; or by coordinates.
    pub fn of_message(&self, message: &str) -> Place {
        let text = message.to_lowercase();
        let by_line = number_after(&text, "line ").and_then(|line| self.at_line(line));
        let by_numbers = || {
            let entity = self.0.map.entities.get(number_after(&text, "entity ")?)?;
            Some(self.place(entity, number_after(&text, "brush ").and_then(|index| entity.brushes.get(index))))
        };
        by_line.or_else(by_numbers).or_else(|| Some(self.at(point_in(&text)?))).unwrap_or_default()
    }

    /// With the entity that stands there, if one does.
    pub fn at(&self, spot: DVec3) -> Place {
        Place { object: self.0.points.get(&cell(spot)).copied(), spot: Some(spot) }
    }

    fn at_line(&self, line: usize) -> Option<Place> {
        let entity = self.0.map.entities.iter().rfind(|entity| entity.line as usize <= line)?;
        Some(self.place(entity, entity.brushes.iter().rfind(|brush| brush.line as usize <= line)))
    }

    fn place(&self, entity: &MapEntity, brush: Option<&MapBrush>) -> Place {
        let first = entity.brushes.first().filter(|_| entity.class() != "worldspawn");
        let Some(spot) = brush.or(first).and_then(middle) else {
            let origin = entity.get("origin").and_then(numbers).map(map_keys::position_of);
            return origin.map(|origin| self.at(origin)).unwrap_or_default();
        };
        let found = self.0.brushes.get(&cell(spot));
        Place {
            object: found.map(|&(own, holder)| holder.filter(|_| brush.is_none()).unwrap_or(own)),
            spot: Some(spot),
        }
    }
}
