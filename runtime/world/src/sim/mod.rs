//! What happens in a world. Each system is a function of the parts that it needs, and [`tick`] has their order.

pub mod behaviour;
pub mod cameras;
pub mod carrying;
pub mod context;
pub mod crowding;
pub mod delivery;
pub mod destruction;
pub mod editing;
pub mod effects;
pub mod exposure;
pub mod inspection;
pub mod life;
pub mod moving;
pub mod navigation;
pub mod physics;
pub mod player;
pub mod player_state;
pub mod portals;
pub mod prompt;
pub mod pushing;
pub mod registry;
pub mod riding;
pub mod saved_state;
pub(crate) mod saving;
pub mod scripts;
pub mod spawning;
pub mod start;
pub mod tick;
pub mod triggers;
pub mod voices;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::Id;
use transom_level::replay::{Input, Replay};

use self::behaviour::Behaviours;
use self::carrying::Held;
use self::destruction::Destruction;
use self::destruction::cutter::Cutter;
use self::effects::Effects;
use self::navigation::Navigation;
use self::physics::Physics;
use self::player::{Player, Start};
use self::player_state::PlayerState;
use self::portals::PortalEnd;
use self::portals::gun::Gun;
use self::registry::Registry;
use self::saved_state::SavedState;
use self::scripts::ScriptHost;
use self::spawning::Copies;
use self::triggers::TriggerSystem;
use self::voices::Voices;

/// The state of the systems. While editing, only effects, portals and navigation are in use.
pub struct Simulation {
    pub is_playing: bool,
    /// The classes of the program, and those that the assets bring.
    pub registry: Registry,
    /// Those of the program alone.
    pub program: Registry,
    pub(crate) scripts: Option<Arc<dyn ScriptHost>>,
    pub(crate) behaviours: Behaviours,
    pub physics: Physics,
    pub(crate) triggers: TriggerSystem,
    pub effects: Effects,
    pub navigation: Navigation,
    /// The ends of the open pairs of portals.
    pub(crate) portals: Vec<PortalEnd>,
    pub destruction: Destruction,
    pub(crate) voices: Voices,
    pub player: Player,
    pub player_state: PlayerState,
    /// Where the player starts again.
    pub(crate) start: Start,
    /// Turning and key presses that came in between ticks.
    pub(crate) pending: Input,
    pub(crate) held: Option<Held>,
    pub gun: Gun,
    pub(crate) cutter: Cutter,
    /// The entity that the game is seen from, in place of the player.
    pub(crate) cutscene: Option<Id>,
    pub third_person: bool,
    pub(crate) died_at: Option<f64>,
    pub(crate) finished: bool,
    /// What multiplies the exposure in Play, where that adapts.
    pub(crate) adaptation: Option<f32>,
    /// The name of the level, as saved games and triggers have it.
    pub level: String,
    /// The level that a trigger has asked for. Time stands still until it has been entered.
    pub next_level: Option<String>,
    /// The name of the player start that a trigger has asked for. Empty for the level's first.
    pub(crate) entrance: String,
    /// By name, as they were left.
    pub(crate) left_levels: BTreeMap<String, Arc<SavedState>>,
    /// Until whoever saves the game has taken it.
    pub has_reached_checkpoint: bool,
    /// Or why no replay could repeat this run.
    pub(crate) recording: Result<Replay, &'static str>,
    /// Counts what has been done to the run from outside it.
    pub(crate) interventions: u64,
    copies: Copies,
    /// The level's entities that the run has removed.
    pub(crate) removed: BTreeSet<Id>,
}

impl Simulation {
    pub(crate) fn new(program: Registry, assets: &Assets, scripts: Option<Arc<dyn ScriptHost>>, gravity: f32) -> Self {
        Self {
            is_playing: false,
            registry: scripts::with_classes(program.clone(), assets, scripts.as_ref()),
            program,
            scripts,
            behaviours: Behaviours::default(),
            physics: Physics::new(gravity),
            triggers: TriggerSystem::default(),
            effects: Effects::default(),
            navigation: Navigation::default(),
            portals: Vec::new(),
            destruction: Destruction::default(),
            voices: Voices::default(),
            player: Player::default(),
            player_state: PlayerState::default(),
            start: Start::default(),
            pending: Input::default(),
            held: None,
            gun: Gun::default(),
            cutter: Cutter::default(),
            cutscene: None,
            third_person: false,
            died_at: None,
            adaptation: None,
            finished: false,
            next_level: None,
            level: String::new(),
            entrance: String::new(),
            left_levels: BTreeMap::new(),
            has_reached_checkpoint: false,
            recording: Ok(Replay::default()),
            interventions: 0,
            copies: Copies::default(),
            removed: BTreeSet::new(),
        }
    }

    pub fn spoil_recording(&mut self, reason: &'static str) {
        self.interventions += 1;
        if self.recording.is_ok() {
            self.recording = Err(reason);
        }
    }
}

impl Simulation {
    /// Alive, and not flying through everything.
    fn is_player_about(&self) -> bool {
        !self.player.noclip && self.died_at.is_none()
    }

    pub(crate) fn portal(&self, id: Id) -> Option<&PortalEnd> {
        self.portals.iter().find(|portal| portal.id == id)
    }

    pub(crate) fn holds_cutter(&self) -> bool {
        let cutter = self.cutter;
        cutter.is_owned && (cutter.is_in_hand || self.gun.colours == 0)
    }
}
