//! The classes of Quake, Half-Life and Source that have counterparts here, with those games' defaults.

use glam::{DQuat, DVec3};
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::Transform;
use transom_level::{Entity, Placement};

use crate::game::Engine;
use crate::map::Rules;
use crate::map::keys::Keys;
use crate::map_keys::Facing;

/// Quake's keys: the class, the flag of the doors that need it, its name, and the skin of the kit's key card.
pub(super) const DOOR_KEYS: [(&str, i64, &str, f64); 2] =
    [("item_key1", 16, "Silver key", 1.0), ("item_key2", 8, "Gold key", 2.0)];
/// Quake's `ambient_` classes, with their files in `sound/ambience` and their volumes.
const AMBIENCE: [(&str, &str, f64); 9] = [
    ("suck_wind", "suck1", 1.0),
    ("drone", "drone6", 0.5),
    ("flouro_buzz", "buzz1", 1.0),
    ("drip", "drip1", 0.5),
    ("comp_hum", "comp1", 1.0),
    ("thunder", "thunder1", 0.5),
    ("light_buzz", "fl_hum1", 0.5),
    ("swamp1", "swamp1", 0.5),
    ("swamp2", "swamp2", 0.5),
];

pub(super) struct Original<'a> {
    pub keys: &'a Keys,
    /// It faces along its angles, within whatever instance has placed it.
    pub transform: Transform,
    /// Of its brushes.
    pub corners: &'a [DVec3],
    /// Something may target it.
    pub is_named: bool,
    /// Its position is that of an origin brush or an `origin` key.
    pub has_pivot: bool,
    /// The game's own for it.
    pub model: Option<&'a Placement>,
    pub rules: &'a Rules<'a>,
}

impl Original<'_> {
    pub fn convert(&self) -> Option<Entity> {
        let (keys, has_brushes) = (self.keys, !self.corners.is_empty());
        let entity = match keys.class() {
            "trigger_relay" | "logic_relay" | "multi_manager" | "target_relay" | "target_delay" => self.make("relay"),
            "trigger_once" | "trigger_multiple" if !self.is_source() && keys.has_flag(1) && self.is_named => {
                self.make("relay")
            }
            "logic_auto" | "trigger_auto" | "trigger_always" => self.make("auto"),
            "logic_timer" => self.make("timer").with("interval", keys.number("RefireTime", 1.0)),
            "logic_branch" => self.make("branch").with("value", keys.get("InitialValue") == Some(1.0)),
            "trigger_counter" => self.make("counter").with("goal", keys.number("count", 2.0)),
            "math_counter" => {
                self.make("counter").with("goal", keys.number("max", 1e6)).with("start", keys.number("startvalue", 0.0))
            }
            "info_teleport_destination" | "misc_teleporter_dest" => self.make("destination"),
            "path_corner" | "path_track" => self
                .make("path_point")
                .with("wait", keys.number("wait", 0.0))
                .with("stops", keys.number("wait", 0.0) < 0.0),
            "env_particle" => self.emitter(),
            "func_illusionary" if has_brushes && (-22.0..=-20.0).contains(&keys.number("skin", 0.0)) => {
                self.make("particle_zone").with("zone", (-19.0 - keys.number("skin", 0.0)).to_string())
            }
            "prop_weighted_cube" => Entity::new("prop", self.transform),
            "prop_physics" | "prop_physics_multiplayer" | "prop_physics_override" => self.modelled("prop")?,
            _ if has_brushes => self.mover().or_else(|| self.volume())?,
            _ => self.door_key().or_else(|| self.sound())?,
        };
        Some(if keys.get("StartDisabled") == Some(1.0) { entity.with("enabled", false) } else { entity })
    }

    /// The mean of its brushes' corners. It must have some.
    pub fn center(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / self.corners.len() as f64
    }

    /// Only PrimeXT has the key `aurora`, so that tells the dialect.
    fn emitter(&self) -> Entity {
        let (is_xash, mut emitter) = (!self.keys.text("aurora").is_empty(), self.make("emitter"));
        let script = transom_core::AssetPath::new(self.keys.text(if is_xash { "aurora" } else { "message" }));
        // An emitter faces along its +X, and a map's entities along -Z.
        emitter
            .transform
            .set_orientation(self.transform.orientation() * DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2));
        (emitter.with(
            "script",
            format!("{script}{}", if script.extension().is_empty() && !script.is_empty() { ".aur" } else { "" }),
        ))
        .with("dialect", if is_xash { "xash" } else { "spirit" })
        .with(transom_codecs::aurora::CLASSIC, true)
        .with("on", self.keys.has_flag(1) || !self.is_named)
    }

    fn door_key(&self) -> Option<Entity> {
        let (.., item, skin) = DOOR_KEYS.into_iter().find(|(class, ..)| *class == self.keys.class())?;
        let card = || Entity::new("starter_key", self.transform).with("skin", skin);
        Some(self.modelled("starter_key").unwrap_or_else(card).with("item", item))
    }

    /// Only if its file is there.
    fn sound(&self) -> Option<Entity> {
        let keys = self.keys;
        let (file, volume, units, loops, at_start) = match keys.class() {
            "ambient_generic" => {
                let radii = [(1, 0.0), (2, 500.0), (8, 1250.0)].into_iter().find(|(flag, _)| keys.has_flag(*flag));
                let units = radii.map_or(keys.number("radius", 800.0), |(_, units)| units);
                (
                    keys.text("message").into(),
                    keys.number("health", 10.0) / 10.0,
                    units,
                    !keys.has_flag(32),
                    !keys.has_flag(16 | 32),
                )
            }
            "target_speaker" => {
                (keys.text("noise").into(), keys.number("volume", 1.0), 1000.0, keys.has_flag(1 | 2), keys.has_flag(1))
            }
            class => {
                let (_, file, volume) =
                    AMBIENCE.into_iter().find(|(name, ..)| class.strip_prefix("ambient_") == Some(name))?;
                (format!("ambience/{file}"), volume, 1000.0 / 3.0, true, true)
            }
        };
        let paths = [format!("sound/{file}"), format!("sound/{file}.wav"), file].map(transom_core::AssetPath::from);
        let path =
            paths.iter().filter(|path| !path.extension().is_empty()).find_map(|path| self.rules.assets.find(path))?;
        let sound = self.make("sound").with("sound", path.as_str()).with("volume", volume);
        Some(sound.with("range", units / UNITS_PER_METRE).with("loops", loops).with("at_start", at_start))
    }

    fn modelled(&self, class: &str) -> Option<Entity> {
        let Placement { model, transform, skin, .. } = self.model?;
        Some(Entity::new(class, *transform).with("model", model.as_str()).with("skin", *skin))
    }

    fn engine(&self) -> Engine {
        self.rules.format.engine
    }

    fn is_source(&self) -> bool {
        self.engine() == Engine::Source
    }

    fn is_valves(&self) -> bool {
        matches!(self.engine(), Engine::HalfLife | Engine::Source)
    }

    fn starts_locked(&self) -> bool {
        self.is_source() && self.keys.has_flag(2048)
    }

    /// What it turns about, by its flags for the map's X and Y axes.
    fn turning_axis(&self, [x, y]: [i64; 2]) -> DVec3 {
        let own = if self.keys.has_flag(x) {
            DVec3::X
        } else if self.keys.has_flag(y) {
            DVec3::NEG_Z
        } else {
            DVec3::Y
        };
        self.instance_turn() * own
    }

    fn make(&self, class: &str) -> Entity {
        Entity::new(class, self.transform).with("model", "").with("frame", "")
    }

    fn metres(&self, key: &str, default_units: f64) -> f64 {
        self.keys.number(key, default_units) / UNITS_PER_METRE
    }

    /// How its instance has turned it.
    fn instance_turn(&self) -> DQuat {
        let own = Transform {
            rotation: Facing::of(self.keys.class(), &self.keys.0).rotation(&self.keys.0),
            ..Transform::default()
        };
        self.transform.orientation() * own.orientation().inverse()
    }

    fn heading(&self) -> DVec3 {
        self.transform.orientation() * DVec3::NEG_Z
    }

    fn size_along(&self, direction: DVec3) -> f64 {
        let depths = self.corners.iter().map(|corner| corner.dot(direction));
        depths.clone().fold(f64::MIN, f64::max) - depths.fold(f64::MAX, f64::min)
    }

    /// Turned so that its own +Y points some way.
    fn pointing(&self, class: &str, direction: DVec3) -> Entity {
        let mut entity = self.make(class);
        entity.transform.set_orientation(DQuat::from_rotation_arc(DVec3::Y, direction));
        entity
    }

    /// Upright, and facing the way that it slides unless that is up or down.
    fn sliding(&self, class: &str, way: DVec3) -> Entity {
        let (mut entity, is_vertical) = (self.make(class), way.y.abs() > 1.0 - 1e-9);
        let facing = || DQuat::from_rotation_y((-way.x).atan2(-way.z)) * DQuat::from_rotation_x(way.y.asin());
        entity.transform.set_orientation(if is_vertical { DQuat::IDENTITY } else { facing() });
        let vertical = if way.y > 0.0 { "up" } else { "down" };
        entity.with("direction", if is_vertical { vertical } else { "forward" })
    }

    fn slider(&self, class: &str, [speed, wait, lip]: [f64; 3]) -> Entity {
        let heading = self.heading();
        let lip = if self.is_source() { self.keys.number("lip", 0.0) } else { self.keys.number("lip", lip) };
        let distance = self.keys.get("movedistance").unwrap_or(self.size_along(heading) * UNITS_PER_METRE - lip);
        self.sliding(class, heading * distance.signum())
            .with("distance", (distance.abs() / UNITS_PER_METRE).max(0.001))
            .with("speed", self.metres("speed", speed))
            .with("wait", self.keys.number("wait", wait))
    }

    fn door(&self, entity: Entity) -> Entity {
        let keys = self.keys;
        let cause = match () {
            _ if keys.has_flag(256) && (self.is_valves() || keys.class() == "func_door_rotating") => "use",
            _ if self.is_source() && keys.has_flag(1024) || !self.is_source() && !self.is_named => "near",
            _ => "wires",
        };
        let entity =
            entity.with("moved_by", cause).with("when_blocked", "reverse").with("enabled", !self.starts_locked());
        let entity = entity.with("starts_there", keys.has_flag(1) || keys.get("spawnpos") == Some(1.0));
        if keys.has_flag(32) { entity.with("wait", 0.0) } else { entity }
    }

    fn mover(&self) -> Option<Entity> {
        let keys = self.keys;
        Some(match keys.class() {
            "func_door" => self.door(self.slider("sliding_door", [100.0, 3.0, 8.0])),
            "func_movelinear" => self.slider("sliding_door", [100.0, 0.0, 0.0]),
            // It is shot in the game, and moves in two legs.
            "func_door_secret" => (self.slider("sliding_door", [50.0, 5.0, 0.0]).with("moved_by", "use"))
                .with("wait", if keys.has_flag(1) { 0.0 } else { keys.number("wait", 5.0) }),
            "func_door_rotating" => {
                let hinge = if self.has_pivot { "origin" } else { "left" };
                let door = self
                    .pointing("turning_door", self.turning_axis([64, 128]))
                    .with("hinge", hinge)
                    .with("speed", keys.number("speed", 100.0));
                let angle = keys.number("distance", 90.0) * if keys.has_flag(2) { -1.0 } else { 1.0 };
                self.door(door.with("angle_open", angle).with("wait", keys.number("wait", 3.0)))
            }
            "func_button" => {
                let is_touched = !self.is_valves() || keys.has_flag(256);
                let button = self.slider("wall_button", [40.0, 1.0, 4.0]).with("enabled", !self.starts_locked());
                let button = button.with("moved_by", if is_touched { "touch" } else { "use" });
                // A distance of 0 would mean its own size.
                if self.is_valves() && keys.has_flag(1) { button.with("distance", 0.0001) } else { button }
            }
            "func_plat" => (self.pointing("lift", DVec3::Y).with("built_there", true).with("when_blocked", "reverse"))
                .with("distance", self.metres("height", self.size_along(DVec3::Y) * UNITS_PER_METRE - 8.0))
                .with("speed", self.metres("speed", 150.0))
                .with("wait", 3.0),
            "func_train" | "func_tracktrain" => {
                let mut train =
                    self.pointing("train", DVec3::Y).with("speed", self.metres("speed", 100.0)).with("snaps", true);
                // Quake puts a train's least corner on the path, and its north is -Z here.
                let flipped = self.corners.iter().map(|corner| corner.with_z(-corner.z)).fold(DVec3::MAX, DVec3::min);
                train.transform.position =
                    if self.has_pivot { train.transform.position } else { flipped.with_z(-flipped.z) };
                train.with("enabled", !self.is_named)
            }
            "func_rotating" if self.has_pivot => {
                let speed =
                    keys.number("maxspeed", keys.number("speed", 100.0)) * if keys.has_flag(2) { -1.0 } else { 1.0 };
                let is_on = keys.has_flag(1) || self.engine() == Engine::Quake3;
                self.pointing("rotator", self.turning_axis([4, 8])).with("enabled", is_on).with("speed", speed)
            }
            "func_pushable" | "func_physbox" => {
                let mut prop = self.pointing("prop", DVec3::Y).with("carried", self.is_source());
                prop.transform.position = self.center();
                prop
            }
            "func_breakable" => self.make("breakable"),
            _ => return None,
        })
    }

    fn volume(&self) -> Option<Entity> {
        let keys = self.keys;
        let entity = match keys.class() {
            "trigger_once" | "trigger_secret" => self.make("trigger").with("once", true),
            "trigger_multiple" => {
                self.make("trigger").with("wait", keys.number("wait", 0.2)).with("once", keys.number("wait", 0.0) < 0.0)
            }
            "trigger_hurt" => self.make("hurt").with("damage", keys.number("damage", keys.number("dmg", 5.0))),
            "trigger_push" => {
                let speed = if self.is_valves() {
                    self.metres("speed", if self.is_source() { 40.0 } else { 100.0 })
                } else {
                    self.metres("speed", 1000.0) * 10.0
                };
                self.pointing("push", self.heading()).with("speed", speed.min(60.0))
            }
            "trigger_teleport" => self.make("teleport").with("enabled", self.is_source() || !self.is_named),
            "trigger_changelevel" => self.make("change_level").with("level", keys.text("map")),
            "func_ladder" => self.make("ladder"),
            _ => return None,
        };
        let senses = match [keys.has_flag(1 | 64), keys.has_flag(4 | 8 | 64)] {
            [true, true] => "both",
            [false, true] => "props",
            _ => "player",
        };
        Some(if self.is_source() { entity.with("senses", senses) } else { entity })
    }
}
