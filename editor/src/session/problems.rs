//! A level's problems, with those that only baking or a world can find.

use transom_core::{ClassSchema, Component, Problem, ProblemKind, Severity};
use transom_document::Document;
use transom_scene::visibility::Leak;
use transom_world::{Registry, World};

pub(super) fn problems(document: &Document, leak: Option<&Leak>, world: Option<&World>) -> Vec<Problem> {
    let mut problems = document.problems();
    let first_warning = problems.partition_point(Problem::is_error);
    problems
        .splice(first_warning..first_warning, leak.map(|leak| leak.problem(document.indexes().label_of(leak.entity))));
    problems.extend(document.assets().classes().iter().filter_map(|class| icon_problem(document, class)));
    problems.extend(world.into_iter().flat_map(World::grid_problems));
    problems
}

fn icon_problem(document: &Document, class: &ClassSchema) -> Option<Problem> {
    let ClassSchema { name, icon, .. } = class;
    let message = || {
        format!("{}: the icon \"{icon}\" of \"{name}\" is not one of Lucide's", document.assets().file_of_class(name))
    };
    (!icon.is_empty() && lucide_icons::Icon::try_from(icon.as_str()).is_err())
        .then(|| Problem::new(Severity::Warning, ProblemKind::UnknownIcon, message()))
}

/// Where nothing has been baked.
pub(crate) fn problems_from_nothing(document: &Document) -> Vec<Problem> {
    let (level, schemas, assets) = (&document.playable(), document.schemas(), document.assets());
    let registry = Registry::default();
    let has_grid = document.indexes().entities().any(|(_, class)| class.has(Component::NavSeed));
    let world = has_grid.then(|| World::new(&transom_bake::bake(level, schemas, assets), assets, &registry));
    problems(document, transom_bake::leak(level, schemas, assets).as_ref(), world.as_ref())
}

/// The window selects the brushes that a PVS was given up for, where the command line lists their ids after a colon.
pub(super) fn without_ids(mut problem: Problem) -> Problem {
    problem.message.truncate(problem.message.find(':').unwrap_or(problem.message.len()));
    problem
}
