//! What is wrong with the assets and the classes that a level uses.

use std::collections::{BTreeMap, BTreeSet};

use transom_core::{Problem, ProblemKind, Properties, Schemas};

use super::objects::{self, warning};
use crate::index::Indexes;

pub(crate) struct UsageProblems {
    pub of_assets: Vec<Problem>,
    pub of_classes: Vec<Problem>,
}

impl UsageProblems {
    pub fn new(indexes: &Indexes, settings: &Properties, built_in: &Schemas) -> Self {
        Self { of_assets: asset_problems(indexes, settings), of_classes: class_problems(indexes, built_in) }
    }
}

/// Each once, on the first object that has it, or else with the name of the first setting.
fn asset_problems(indexes: &Indexes, settings: &Properties) -> Vec<Problem> {
    let (assets, mut found) = (&indexes.assets, BTreeMap::new());
    for (asset, users) in indexes.usage.used_assets() {
        // A species has checks of its own.
        let is_placed = users.iter().any(|id| indexes.object(*id).is_some_and(|object| object.foliage().is_none()));
        let advice = if is_placed { objects::advice(asset, assets) } else { Vec::new() };
        for problem in assets.report(asset).problems.iter().cloned().chain(advice) {
            found.entry(problem).or_insert((users.first().copied(), String::new()));
        }
    }
    for (setting, asset) in indexes.schemas.settings.references(settings) {
        for problem in &assets.report(&asset).problems {
            found
                .entry(problem.clone())
                .or_insert_with(|| (None, format!(" (\"{}\" in Level Settings)", setting.label)));
        }
    }
    found
        .into_iter()
        .map(|(problem, (object, setting))| Problem { object, message: problem.message + &setting, ..problem })
        .collect()
}

/// Classes that the level lacks, those that the class file gets wrong, and unknown ones.
fn class_problems(indexes: &Indexes, built_in: &Schemas) -> Vec<Problem> {
    let Indexes { schemas, assets, usage, .. } = indexes;
    let absent = schemas.classes.iter().filter(|class| !usage.classes.contains_key(&class.name));
    let warnings = absent.filter_map(|class| class.warning_if_absent.clone());
    let mut problems = Vec::from_iter(warnings.map(|(kind, message)| warning(kind, message)));
    // What an entity uses is reported on that entity.
    let unused = assets.class_assets().into_iter().filter(|asset| !usage.used_assets().contains_key(asset));
    problems.extend(BTreeSet::from_iter(unused.flat_map(|asset| assets.report(&asset).problems.clone())));
    for class in assets.classes().iter().filter(|class| built_in.class(&class.name).is_some()) {
        let message = format!(
            "{1}: \"{0}\" replaces the built-in class of that name, which is now \"transom:{0}\"",
            class.name,
            assets.file_of_class(&class.name)
        );
        problems.push(warning(ProblemKind::BrokenClasses, message));
    }
    let is_unknown = |class: &str| schemas.class(class).is_none() && indexes.definition(class).is_none();
    for (class, users) in usage.classes.iter().filter(|(class, _)| is_unknown(class)) {
        let count = if users.len() > 1 { format!(" ({} entities)", users.len()) } else { String::new() };
        let message = format!("The class \"{class}\"{count} is unknown: it is kept, and does nothing");
        problems.push(Problem { object: users.first().copied(), ..warning(ProblemKind::UnknownClass, message) });
    }
    problems
}
