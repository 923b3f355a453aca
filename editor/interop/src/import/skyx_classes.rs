//! The classes of SkyXEngine that have counterparts here.

use glam::{DVec3, Vec3};
use transom_assets::Assets;
use transom_codecs::dse::mirror;
use transom_codecs::map;
use transom_core::{AssetPath, Bounds, Transform};
use transom_level::Entity;

use crate::map::keys::Keys;

/// The first of a class's own flags, which for most means that it starts disabled.
const FIRST_FLAG: i64 = 0x10000;

pub(super) fn convert(keys: &Keys, transform: Transform, assets: &Assets) -> Option<Entity> {
    let existing = |key: &str| {
        Some(AssetPath::new(keys.text(key))).filter(|path| !path.is_empty()).and_then(|path| assets.find(&path))
    };
    let (model, scale) = (existing("model"), keys.number("scale", 1.0));
    let has_flag = keys.number("flags", 0.0) as i64 & FIRST_FLAG != 0;
    let plain = |class: &str| Entity::new(class, transform).with("model", "");
    // With its own model missing, it gets the kit's.
    let modelled = |class: &str| match &model {
        Some(model) => Entity::new(class, Transform { scale: DVec3::splat(scale), ..transform })
            .with("model", model.as_str())
            .with("frame", ""),
        None => Entity::new(class, transform),
    };
    let volume = |class: &str| {
        let bounds = model
            .as_ref()
            .and_then(|path| assets.model(path).bounds(None).valid())
            .unwrap_or(Bounds::around(Vec3::ZERO, 0.5));
        let position = transform.position + transform.orientation() * bounds.center().as_dvec3() * scale;
        Entity::new(
            class,
            Transform { position, scale: (bounds.size().as_dvec3() * scale).max(DVec3::splat(0.1)), ..transform },
        )
    };
    let sound = |loops: bool| {
        let file = existing("file").or_else(|| assets.find(&format!("sounds/{}", keys.text("file")).into()));
        (plain("sound").with("sound", file.unwrap_or_default().as_str()).with("loops", loops))
            .with("volume", keys.number("volume", 1.0))
            .with("range", keys.number("distance", 15.0))
    };
    Some(match keys.class() {
        "trigger" => volume("trigger"),
        "trigger_hurt" => {
            volume("hurt").with("damage", keys.number("damage", 10.0) / keys.number("hurt_interval", 1.0))
        }
        "trigger_teleport" => volume("teleport"),
        "info_landmark" => plain("destination"),
        "logic_relay" => plain("relay").with("enabled", !has_flag),
        "logic_auto" => plain("auto"),
        "prop_button" => modelled("wall_button").with("distance", 0.01).with("wait", 1.0),
        "prop_door" => (modelled("turning_door").with("hinge", if model.is_some() { "origin" } else { "left" }))
            .with("wait", keys.number("autoclose_time", 0.0)),
        "prop_breakable" => modelled("breakable"),
        "path_corner" => plain("path_point").with("speed", keys.number("speed", 0.0)),
        "func_train" => {
            plain("train").with("speed", keys.number("speed", 1.0)).with("snaps", true).with("enabled", false)
        }
        "func_rotating" => plain("rotator").with("speed", keys.number("speed", 45.0)).with("enabled", has_flag),
        "point_camera" => plain("camera").with("duration", 0.0),
        "sound_player" => sound(keys.get("loop").is_some_and(|is_looped| is_looped != 0.0)).with("at_start", has_flag),
        "sound_emitter" => sound(false).with("at_start", false),
        "func_ladder" => {
            let up = DVec3::from(map::numbers(keys.text("up_point"))?).as_vec3();
            let up = transform.orientation() * mirror(up).as_dvec3();
            let scale = up.abs() + DVec3::new(1.0, 0.0, 1.0);
            Entity::new("ladder", Transform { scale, ..Transform::at(transform.position + up / 2.0) })
                .with("model", "")
                .with("enabled", !has_flag)
        }
        _ => return None,
    })
}
