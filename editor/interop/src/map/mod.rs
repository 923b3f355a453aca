//! A level in a game's terms: an opened `.map` or `.vmf`.
//!
//! Its entities have the game's classes, and their keys are all that there is to them. [`conform`] holds each edit to
//! what the file can say, [`Translation`] derives what Transom plays, and [`write`] patches the file.

pub(crate) mod brushes;
pub(crate) mod conform;
pub(crate) mod keys;
mod linked_groups;
mod names;
pub(crate) mod new;
pub(crate) mod own_classes;
pub(crate) mod settings;
pub(crate) mod sheets;
pub(crate) mod translate;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_assets::Assets;
pub use transom_codecs::map::Alignment;
use transom_core::{AssetPath, ClassSchema, Properties, Role, Schemas};
use transom_level::{Level, Settings, Tree};

pub use self::conform::{Conformed, Unsupported, conform};
pub use self::linked_groups::{edited_linked_groups, move_linked_group, update_linked_copies};
pub use self::names::{KeyConnection, follow_names, plan_connection};
pub use self::new::new_map;
pub use self::settings::conform_settings;
pub use self::sheets::{Control, control_net, new_patch, patch_size, refined_patch, reshaped_sheet, sheet_handles};
pub use self::translate::{Translation, targets_in_keys, translated};
pub use self::write::{MapSource, write, write_for_compiler};
use crate::Environment;
use crate::game::{self, Definitions, Engine, Game, PlayerSize};

/// The setting that marks a level as a map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapFormat {
    pub engine: Engine,
    /// None for a `.vmf`, which is never written, and so takes any edit.
    pub alignment: Option<Alignment>,
}

impl MapFormat {
    pub(crate) const SETTING: &str = "map_format";

    pub fn of(settings: &Properties) -> Option<Self> {
        Self::deserialize(settings.get(Self::SETTING)?).ok()
    }

    pub fn store(self, settings: &mut Properties) {
        settings.extend(serde_json::to_value(self).ok().map(|value| (Self::SETTING.into(), value)));
    }
}

pub fn is_map(settings: &Settings) -> bool {
    MapFormat::of(&settings.properties).is_some()
}

/// What a map's keys and texture names mean.
pub struct Rules<'a> {
    pub format: MapFormat,
    game: Option<Arc<Game>>,
    definitions: Arc<Definitions>,
    pub(crate) schemas: &'a Schemas,
    pub(crate) assets: &'a Assets,
}

impl<'a> Rules<'a> {
    /// None for a level that is no map.
    pub fn new(
        settings: &Settings,
        environment: &Environment,
        schemas: &'a Schemas,
        assets: &'a Assets,
    ) -> Option<Self> {
        Some(Self::of(MapFormat::of(&settings.properties)?, settings, environment, schemas, assets))
    }

    pub(crate) fn of(
        format: MapFormat,
        settings: &Settings,
        environment: &Environment,
        schemas: &'a Schemas,
        assets: &'a Assets,
    ) -> Self {
        Self {
            format,
            game: environment.game(settings),
            definitions: environment.definitions(settings),
            schemas,
            assets,
        }
    }

    /// One of Transom's or the project's, and not of the game.
    pub(crate) fn own_class(&self, name: &str) -> Option<&'a ClassSchema> {
        self.schemas.class(name).filter(|_| self.definitions.class(name).is_none())
    }

    pub(crate) fn role_of(&self, texture: &AssetPath) -> Role {
        game::role_of(texture.as_str(), self.game.as_deref(), self.assets)
            .unwrap_or_else(|| Role::of_material(texture.as_str()))
    }

    fn player(&self) -> PlayerSize {
        self.game
            .as_ref()
            .filter(|game| game.knows_engine)
            .map_or(self.format.engine.player(), |game| game.profile.player)
    }
}

/// A map as it stands.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub level: &'a Level,
    pub tree: &'a Tree,
    pub rules: &'a Rules<'a>,
}
