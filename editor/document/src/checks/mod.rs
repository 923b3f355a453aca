//! The level's problems, kept up to date object by object.

mod game;
pub mod logic;
pub mod objects;
pub mod placement;
pub(crate) mod skipped;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::OnceLock;

use glam::Vec3;
use rayon::prelude::*;
use transom_core::{Id, Problem, ProblemKind, Schemas, Severity};
use transom_geometry::SolidError;
use transom_level::array::Layout;
use transom_level::{Array, Level, Object, Tree};

use self::objects::{Closedness, object_problems, property_problems, spelling_problems, warning};
use self::usage::UsageProblems;
use crate::index::{Indexes, set_entry, set_member};
use crate::model::level_file::LevelFile;

#[derive(Default)]
pub(crate) struct Checks {
    by_object: BTreeMap<Id, Vec<Problem>>,
    closedness: Closedness,
    /// The entities that need room, and have none.
    in_walls: BTreeSet<Id>,
    /// Found again after any change to an entity.
    pub of_wiring: OnceLock<Vec<Problem>>,
    /// Found again after a change to the settings, to an asset, or to what an object uses.
    pub of_usage: OnceLock<UsageProblems>,
    /// What was repaired or skipped when the level was made from a map.
    pub import_notes: Vec<Problem>,
}

/// An object that has come, changed or gone.
pub(crate) struct Change {
    pub id: Id,
    pub before: Option<Arc<Object>>,
    /// Where it was.
    pub place: Option<[Vec3; 2]>,
    /// Why it has no shape.
    pub fault: Option<SolidError>,
}

impl Checks {
    /// After the indexes have followed the changes.
    pub fn update_all(&mut self, changes: &[Change], indexes: &Indexes) {
        let (Indexes { schemas, assets, shapes, .. }, mut moved) = (indexes, BTreeSet::new());
        let own_problems = |&Change { id, fault, .. }: &Change| {
            let object = indexes.object(id)?;
            let problems = object_problems(object, fault, schemas, assets);
            Some((
                object,
                problems,
                Vec::from_iter(spelling_problems(object.label(schemas), object.misspellings(schemas))),
            ))
        };
        let all: Vec<_> = changes.par_iter().with_min_len(256).map(own_problems).collect();
        // Then every entity is looked at.
        let is_widespread = changes.len() > shapes.entities.count().max(256);
        for (Change { id, before, place, .. }, found) in changes.iter().zip(all) {
            let (before, now) = (before.as_deref(), found.as_ref().map(|(object, ..)| *object));
            let problems = found.map(|(object, mut problems, of_spelling)| {
                problems.extend(self.closedness.problem(object, schemas, assets).into_iter().chain(of_spelling));
                problems
            });
            set_entry(&mut self.by_object, *id, problems.filter(|problems| !problems.is_empty()));
            if before.zip(now).is_none_or(|(was, is)| logic::bears_on_logic(indexes, was, is)) {
                self.of_wiring.take();
            }
            if !is_widespread {
                let is_brush = before.into_iter().chain(now).any(|object| object.brush().is_some());
                let places = if is_brush { [*place, shapes.surfaces.get(*id)] } else { [None; 2] };
                moved.extend(
                    places.into_iter().flatten().flat_map(|place| shapes.entities.overlapping(place)).chain([*id]),
                );
            }
        }
        if is_widespread {
            moved.extend(indexes.usage.entities().chain(self.in_walls.iter().copied()));
        }
        for id in moved {
            let needs_room = indexes.class_of(id).is_some_and(|class| class.needs_room);
            let is_in_wall =
                needs_room && !placement::is_imported(indexes, id) && placement::way_out(indexes, id).is_some();
            set_member(&mut self.in_walls, id, is_in_wall);
        }
    }

    /// Errors first. The cost follows the number of problems, unless those of wiring or of usage must be found again.
    pub fn problems(&self, level: &Level, indexes: &Indexes, file: &LevelFile, built_in: &Schemas) -> Vec<Problem> {
        let (schemas, settings) = (&*indexes.schemas, &level.settings);
        let mut problems = skipped::with_remembered(&self.import_notes, &settings.properties);
        let usage = self.of_usage.get_or_init(|| UsageProblems::new(indexes, &settings.properties, built_in));
        problems.extend_from_slice(&usage.of_assets);
        let lacks_textures = problems.iter().any(|problem| problem.kind == ProblemKind::MissingTexture);
        // They come before the many that they may be the cause of.
        problems.splice(..0, game::game_problems(indexes, lacks_textures));
        for (id, of_object) in &self.by_object {
            problems.extend(of_object.iter().map(|problem| problem.clone().on(*id)));
        }
        problems.extend_from_slice(&usage.of_classes);
        problems.extend(array_problems(indexes));
        problems.extend(tree_problems(&indexes.tree, schemas));
        problems.extend(spelling_problems(&schemas.settings.label, level.misspellings(schemas)));
        problems.extend_from_slice(self.of_wiring.get_or_init(|| logic::wiring_problems(indexes, file)));
        for id in &self.in_walls {
            problems.push(logic::fault_problem(indexes, *id, (ProblemKind::InsideWall, "is inside a wall".into())));
        }
        // Anything may be behind a portal, and there are few, so each is looked at anew.
        let fitted = schemas.classes.iter().filter(|class| class.placing.fits_surface);
        let portals = fitted.filter_map(|class| indexes.usage.classes.get(&class.name)).flatten();
        for id in portals.filter(|id| placement::is_adrift(indexes, **id)) {
            let text = "lies on no surface: drag it by its face onto a wall or a floor";
            problems.push(logic::fault_problem(indexes, *id, (ProblemKind::PortalAdrift, text.into())));
        }
        for root in settings.asset_roots.iter().filter(|root| !Path::new(root).exists()) {
            problems.push(warning(ProblemKind::MissingRoot, format!("The asset root {root} does not exist.")));
        }
        problems.extend(property_problems(&schemas.settings.label, &schemas.settings, &settings.properties));
        problems.sort_by_key(|problem| problem.severity);
        problems
    }
}

fn array_problems(indexes: &Indexes) -> impl Iterator<Item = Problem> {
    let lacks_spline = |array: &Array| {
        array.layout == Layout::Spline && array.spline().and_then(|id| indexes.object(id)?.spline()).is_none()
    };
    let lost = indexes
        .groups
        .arrays
        .iter()
        .filter(move |id| indexes.object(**id).and_then(Object::array).is_some_and(lacks_spline));
    lost.map(|id| {
        warning(ProblemKind::BadProperty, format!("{} has no spline, and so no copies", indexes.label_of(*id))).on(*id)
    })
}

/// Instances, shapes, splines and arrays that are not whole, and objects whose parents do not exist.
fn tree_problems<'a>(tree: &'a Tree, schemas: &'a Schemas) -> impl Iterator<Item = Problem> {
    let label = move |id: Id| tree.get(id).map_or("", |object| object.label(schemas));
    let omissions = tree.omissions().iter().map(move |(id, omission)| {
        let kind =
            if tree.get(*id).is_some_and(|object| object.instance().is_some()) { "the prefab instance " } else { "" };
        let message = format!("Objects of {kind}{} are left out: {omission}", label(*id));
        Problem::new(Severity::Error, ProblemKind::IncompletePrefab, message).on(*id)
    });
    let orphans = tree.missing_parents().iter().filter_map(move |parent| {
        let first = tree.children(*parent).next()?;
        Some(
            warning(ProblemKind::MissingParent, format!("{}: its parent {parent} does not exist", label(first)))
                .on(first),
        )
    });
    omissions.chain(orphans)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;
    use crate::testing::{cube, document, relay};

    #[test]
    fn moving_a_wall_off_an_entity_clears_its_problem() {
        let mut document = document([relay("", 0.0), cube(0.0)]);
        let is_in_wall =
            |document: &Document| document.problems().iter().any(|problem| problem.kind == ProblemKind::InsideWall);
        assert!(is_in_wall(&document));
        document.edit("Move", |tx| tx.put([(Id(2), cube(4.0))])).unwrap();
        assert!(!is_in_wall(&document));
    }

    #[test]
    fn a_move_keeps_the_problems_of_usage_and_another_class_renews_them() {
        let mut document = document([relay("", 0.0)]);
        document.problems();
        document.edit("Move", |tx| tx.put([(Id(1), relay("", 4.0))])).unwrap();
        assert!(document.checks.of_usage.get().is_some());
        let rename = |object: &mut Object| object.entity_mut().unwrap().class = "nonesuch".into();
        document.edit("Class", |tx| tx.change([Id(1)], rename)).unwrap();
        assert!(document.problems().iter().any(|problem| problem.kind == ProblemKind::UnknownClass));
    }
}
