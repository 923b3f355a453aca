//! What has gone wrong in a run, such as a loop of wires.

use transom_core::{Id, Problem, ProblemKind, Severity};

const MAX_FAULTS: usize = 100;

#[derive(Clone, Default)]
pub struct Faults(Vec<Problem>);

impl Faults {
    pub fn all(&self) -> &[Problem] {
        &self.0
    }

    /// Each is noted once.
    pub fn add(&mut self, kind: ProblemKind, object: Option<Id>, message: String) {
        self.add_problem(Problem { object, ..Problem::new(Severity::Warning, kind, message) });
    }

    pub fn forget(&mut self, kind: ProblemKind) {
        self.0.retain(|fault| fault.kind != kind);
    }

    pub(crate) fn add_problem(&mut self, problem: Problem) {
        if self.0.len() > MAX_FAULTS || self.0.contains(&problem) {
            return;
        }
        self.0.push(if self.0.len() < MAX_FAULTS {
            problem
        } else {
            Problem::new(
                Severity::Warning,
                ProblemKind::FaultsCut,
                format!("Only the first {MAX_FAULTS} faults are listed"),
            )
        });
    }
}
