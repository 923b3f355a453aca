use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use glam::{IVec3, Vec3};
use tracing::{error, info};
use transom_bake::BakeMode;
use transom_core::{Id, Problem};
use transom_document::{FlatViews, Viewpoint};
use transom_geometry::Camera;
use transom_scene::Changes;
use transom_scene::lighting::{DarkRoom, Summary};

use super::outline::Outline;
use crate::Session;
use crate::compile::{Compilation, Ending};
use crate::recovery::WorkFolder;
use crate::ui::preferences::{Bookmarks, LastPack};
use crate::ui::thumbnails::Thumbnails;

/// Everything that begins and ends with one level.
pub struct OpenLevel {
    pub session: Session,
    pub work: WorkFolder,
    pub outline: Outline,
    pub viewpoint: Viewpoint,
    pub flat_views: FlatViews,
    pub bookmarks: Bookmarks,
    pub culling: Culling,
    pub sight: SightSettings,
    /// Filled as widgets ask for them.
    pub thumbnails: RefCell<Thumbnails>,
    pub problems: Vec<Problem>,
    /// The index of the one that was last gone to.
    pub current_problem: Option<usize>,
    /// Where that one is, if it has no object to select. It is marked until it is gone or something is selected.
    pub problem_spot: Option<Vec3>,
    /// The user knows that another editor has the level open.
    pub knows_of_rival: bool,
    pub last_pack: Option<LastPack>,
    /// The one that Assets shows. None is all of them.
    pub asset_folder: Option<String>,
    /// The one that is running, or the last.
    pub compilation: Option<Compilation>,
    pub compile_preset: Option<String>,
    problems_are_of: Option<ProblemInputs>,
}

#[derive(Default)]
pub struct Culling {
    pub frozen: Option<Camera>,
    /// From outside the level, it goes on from the last place inside.
    pub as_in_game: bool,
    pub last_inside: Option<Camera>,
    pub is_key_folded: bool,
}

/// Of the sight marker.
#[derive(Clone, Copy, PartialEq)]
pub struct SightSettings {
    /// In degrees, from side to side.
    pub field_of_view: f64,
    /// In metres.
    pub limit: f64,
}

#[derive(PartialEq)]
struct ProblemInputs {
    revision: u64,
    is_world_behind: bool,
    leaking_entity: Option<Id>,
    is_too_complex: bool,
    script_errors: Vec<Problem>,
    light: Option<(Summary, Vec<DarkRoom>)>,
}

pub fn bake_mode(home: &Path) -> BakeMode {
    BakeMode::Background { cache: Some(crate::setup::cache_folder(home)) }
}

impl OpenLevel {
    pub fn new(session: Session, work: WorkFolder) -> Self {
        Self {
            outline: Outline::new(&session.document),
            session,
            work,
            viewpoint: Viewpoint::default(),
            flat_views: FlatViews::default(),
            bookmarks: Bookmarks::new(),
            culling: Culling::default(),
            sight: SightSettings { field_of_view: 90.0, limit: 60.0 },
            thumbnails: RefCell::default(),
            problems: Vec::new(),
            current_problem: None,
            problem_spot: None,
            knows_of_rival: false,
            last_pack: None,
            asset_folder: None,
            compilation: None,
            compile_preset: None,
            problems_are_of: None,
        }
    }

    pub(super) fn sync(&mut self, time_budget: Duration) -> Changes {
        if !self.session.document.selection().is_empty() {
            self.problem_spot = None;
        }
        self.session.time_budget = time_budget;
        match self.compilation.as_mut().and_then(Compilation::poll) {
            None => {}
            Some(Ending::Done) => info!("Compiled"),
            Some(Ending::Stopped) => info!("Stopped compiling"),
            Some(Ending::Failed(cause)) => error!("Not compiled: {cause}"),
            Some(Ending::Leaked(_)) => error!("Not compiled: the level leaks"),
        }
        let changes = self.session.sync();
        self.outline.follow(&self.session.document, changes.objects.iter().copied());
        self.thumbnails.get_mut().forget(&changes.assets);
        changes
    }

    /// False if they were up to date.
    pub fn update_problems(&mut self) -> bool {
        let inputs = ProblemInputs {
            revision: self.session.document.revision(),
            is_world_behind: self.session.is_behind(),
            leaking_entity: self.session.leak().map(|leak| leak.entity),
            script_errors: self.session.script_errors().cloned().collect(),
            is_too_complex: self.session.too_complex().is_some(),
            light: self.session.lighting().map(|lighting| (lighting.summary, lighting.dark_rooms.clone())),
        };
        let is_stale = self.problems_are_of.as_ref() != Some(&inputs);
        if is_stale {
            self.problems_are_of = Some(inputs);
            self.problems = self.session.problems();
            let mut spots = self.problems.iter().filter_map(|problem| problem.spot);
            self.problem_spot.take_if(|marked| spots.all(|spot| IVec3::from(spot).as_vec3() != *marked));
        }
        is_stale
    }

    /// The folder that Assets shows, if it is the project's, or else the usual one.
    pub fn folder_for_new(&self, usual: &str) -> String {
        let is_own = |folder: &&String| self.session.document.file().project().join(folder).is_dir();
        self.asset_folder.as_ref().filter(is_own).map_or(usual, String::as_str).to_owned()
    }

    pub fn is_compiling(&self) -> bool {
        self.compilation.as_ref().is_some_and(|compilation| compilation.ending.is_none())
    }

    /// Of the leak that the last compile ended with.
    pub fn compilers_trail(&self) -> Option<&[Vec3]> {
        match self.compilation.as_ref()?.ending.as_ref()? {
            Ending::Leaked(trail) if trail.len() > 1 => Some(trail),
            _ => None,
        }
    }

    /// That, or else the editor's own.
    pub fn leak_trail(&self) -> Option<&[Vec3]> {
        self.compilers_trail().or_else(|| Some(&self.session.leak()?.trail))
    }

    pub fn missing_assets(&self) -> usize {
        let problems = self.session.document.problems();
        problems.iter().filter(|problem| problem.kind.is_missing_asset() && problem.file.is_some()).count()
    }
}
