//! Entity classes in Luau.

mod api;
mod facility;
mod harmful;
mod kit;
mod loading;
mod manual;
mod reloading;
mod sandbox;

use tempfile::TempDir;
use transom::Session;
use transom_core::Id;
use transom_world::World;

use crate::support::yard::*;
use crate::support::*;

/// A class with these fields, which begin on line 2.
fn class(name: &str, fields: &str) -> String {
    format!("return {{ name = '{name}',\n{fields}\n}}")
}

/// A folder with scripts, and a level that is open in it.
struct Project {
    folder: TempDir,
    session: Session,
}

impl Project {
    /// Each script is a path under `scripts/` with no ending, and its text.
    fn new(yard: &Yard, scripts: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in scripts {
            write(&folder.path().join(format!("scripts/{name}.luau")), text);
        }
        Self { session: session_in(yard.level(), folder.path()), folder }
    }

    fn playing(yard: &Yard, scripts: &[(&str, &str)]) -> Self {
        let mut project = Self::new(yard, scripts);
        project.session.play(None);
        project
    }

    /// One entity of one class, in Play.
    fn of_one(fields: &str) -> (Self, Id) {
        let mut yard = Yard::new();
        let id = yard.add("One", at("one", [0.0, 1.0, 0.0]));
        (Self::playing(&yard, &[("one", &class("one", fields))]), id)
    }

    fn save(&mut self, name: &str, text: &str) {
        write(&self.folder.path().join(format!("scripts/{name}.luau")), text);
        self.session.document.reload_assets();
        self.session.sync();
    }

    fn world(&mut self) -> &mut World {
        self.session.world_mut()
    }

    fn tick(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.world().step(&Default::default()));
    }

    fn state(&self, id: Id) -> String {
        now(self.session.world(), id).state
    }

    fn errors(&self) -> Vec<String> {
        let problems = self.session.problems().into_iter();
        problems.filter(|problem| problem.is_error()).map(|problem| problem.message).collect()
    }

    #[track_caller]
    fn assert_no_errors(&self) {
        assert_eq!(self.errors(), [""; 0]);
    }
}
