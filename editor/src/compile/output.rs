//! What a run has to say.

use glam::Vec3;
use transom_core::{Problem, ProblemKind, Severity};

use super::places::Place;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub text: String,
    pub kind: LineKind,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    /// A step begins.
    Step,
    Output,
    Problem(Severity, ProblemKind),
}

/// How a run has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Done,
    Stopped,
    Failed(String),
    /// With its trail, from the entity outwards.
    Leaked(Vec<Vec3>),
}

impl Line {
    pub fn new(kind: LineKind, text: impl ToString) -> Self {
        Self { text: text.to_string(), kind, place: Place::default() }
    }

    pub fn of_problem(problem: Problem) -> Self {
        let place = Place { object: problem.object, spot: None };
        Self { text: problem.message, kind: LineKind::Problem(problem.severity, problem.kind), place }
    }

    pub fn problem(&self) -> Option<Problem> {
        let LineKind::Problem(severity, kind) = self.kind else { return None };
        let spot = self.place.spot.map(|spot| spot.round().as_ivec3().to_array());
        Some(Problem { object: self.place.object, spot, ..Problem::new(severity, kind, &self.text) })
    }
}

/// Tells a compiler's warnings and errors from the rest of its output.
#[derive(Default)]
pub(super) struct Classifier {
    is_after_banner: bool,
}

impl Classifier {
    pub fn severity(&mut self, line: &str) -> Option<Severity> {
        let text = line.trim_matches(['*', '=', ' ']).to_lowercase();
        // ericw-tools and q3map2 print the word in a line of stars, and the cause after it.
        let is_cause = std::mem::replace(&mut self.is_after_banner, text == "error");
        let begins = |word: &str| text.strip_prefix(word).is_some_and(|rest| rest.starts_with([':', ' ']));
        match () {
            _ if is_cause || begins("error") || begins("fatal") => Some(Severity::Error),
            _ if begins("warning") || text.contains(": warning") => Some(Severity::Warning),
            _ => None,
        }
    }
}
