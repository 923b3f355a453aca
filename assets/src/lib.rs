//! Internal to Transom: the starter content and the template levels, embedded.
//!
//! `cargo run --example generate` writes everything here except the scripts, the shaders and the model setups,
//! which are source, and the templates' pictures.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, DirEntry, include_dir};
use transom_assets::{Memory, Source};
use transom_core::{AssetPath, FileError, write_file};
use transom_level::Level;

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");

/// What "New particle script" starts from.
pub const NEW_SCRIPT: &str = include_str!("../templates/new.aur");

/// The files under `starter/`. A project hides one by having its own at the same path.
pub fn built_in() -> Arc<dyn Source> {
    static FILES: LazyLock<Arc<Memory<&[u8]>>> = LazyLock::new(|| Arc::new(files(&CONTENT).into_iter().collect()));
    FILES.clone()
}

fn files(folder: &'static Dir) -> Vec<(AssetPath, &'static [u8])> {
    let within = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => files(folder),
        DirEntry::File(file) => vec![(AssetPath::new(&file.path().to_string_lossy()), file.contents())],
    };
    folder.entries().iter().flat_map(within).collect()
}

#[derive(Debug)]
pub struct Template {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// The built-in files that a new project gets its own copies of.
    pub editable: &'static [&'static str],
    /// A PNG for the start screen, from `make pictures`.
    pub picture: &'static [u8],
    /// A replay that finishes it.
    pub solution: Option<&'static str>,
    /// The project's own files, by their paths in it.
    files: &'static [(&'static str, &'static str)],
    text: &'static str,
}

const FACILITY_SCRIPTS: &[(&str, &str)] = &[
    ("scripts/reactor.luau", include_str!("../templates/facility/scripts/reactor.luau")),
    ("scripts/terminal.luau", include_str!("../templates/facility/scripts/terminal.luau")),
];

pub const TEMPLATES: &[Template] = &[
    Template {
        name: "empty",
        title: "Empty",
        description: "A sun, a player start and the grid.",
        editable: &[],
        solution: None,
        picture: include_bytes!("../templates/empty.png"),
        files: &[],
        text: include_str!("../templates/empty.level.json"),
    },
    Template {
        name: "showcase",
        title: "Showcase",
        description: "A game that leads from a valley into a lit station.",
        editable: &[],
        solution: Some(include_str!("../templates/showcase.replay.json")),
        picture: include_bytes!("../templates/showcase.png"),
        files: FACILITY_SCRIPTS,
        text: include_str!("../templates/showcase.level.json"),
    },
    Template {
        name: "room",
        title: "Room",
        description: "A courtyard with props, a figure and fire.",
        editable: &["starter/effects/fire.aur", "starter/effects/smoke.aur", "starter/effects/sparks.aur"],
        solution: None,
        picture: include_bytes!("../templates/room.png"),
        files: &[],
        text: include_str!("../templates/room.level.json"),
    },
    Template {
        name: "forest",
        title: "Forest",
        description: "Hills, trees and grass, a ruin and a campfire.",
        editable: &["starter/effects/fire.aur", "starter/effects/smoke.aur"],
        solution: None,
        picture: include_bytes!("../templates/forest.png"),
        files: &[],
        text: include_str!("../templates/forest.level.json"),
    },
    Template {
        name: "valley",
        title: "Valley",
        description: "Cliffs, a river, a road, a bridge and a gatehouse.",
        editable: &[],
        solution: None,
        picture: include_bytes!("../templates/valley.png"),
        files: &[],
        text: include_str!("../templates/valley.level.json"),
    },
    Template {
        name: "works",
        title: "Works",
        description: "A puzzle of triggers, wires and stored cubes.",
        editable: &[],
        solution: Some(include_str!("../templates/works.replay.json")),
        picture: include_bytes!("../templates/works.png"),
        files: &[],
        text: include_str!("../templates/works.level.json"),
    },
    Template {
        name: "chamber",
        title: "Chamber",
        description: "A portal puzzle with a fling, a cube and a door.",
        editable: &[],
        solution: Some(include_str!("../templates/chamber.replay.json")),
        picture: include_bytes!("../templates/chamber.png"),
        files: &[],
        text: include_str!("../templates/chamber.level.json"),
    },
    Template {
        name: "gallery",
        title: "Gallery",
        description: "A dozen particle effects to learn from.",
        editable: &[],
        solution: None,
        picture: include_bytes!("../templates/gallery.png"),
        files: &[],
        text: include_str!("../templates/gallery.level.json"),
    },
    Template {
        name: "salvage",
        title: "Salvage",
        description: "A ship to cut apart, with no gravity.",
        editable: &[],
        solution: Some(include_str!("../templates/salvage.replay.json")),
        picture: include_bytes!("../templates/salvage.png"),
        files: &[],
        text: include_str!("../templates/salvage.level.json"),
    },
    Template {
        name: "facility",
        title: "Facility",
        description: "A small game with a key, lasers and scripts.",
        editable: &[],
        solution: Some(include_str!("../templates/facility/solution.replay.json")),
        picture: include_bytes!("../templates/facility.png"),
        files: FACILITY_SCRIPTS,
        text: include_str!("../templates/facility/facility.level.json"),
    },
];

impl Template {
    pub fn named(name: &str) -> Option<&'static Self> {
        TEMPLATES.iter().find(|template| template.name == name)
    }

    /// Writes the files that its level needs into a project, and gives the level. A file that is there already stays.
    pub fn create_in(&self, project: &Path) -> Result<Level, FileError> {
        for (path, text) in self.files.iter().filter(|(path, _)| !project.join(path).exists()) {
            write_file(&project.join(path), text.as_bytes())?;
        }
        Ok(self.level())
    }

    pub fn level(&self) -> Level {
        transom_level::read(self.text.as_bytes()).expect("the generator writes valid levels")
    }
}
