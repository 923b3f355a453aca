//! The player start and the sun, which a map has in other ways than a level.

use std::collections::BTreeMap;

use glam::DVec3;
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::{Component, Id, Transform};
use transom_level::{Entity, Kind, Object};

use super::Converted;
use super::lights::Lighting;
use crate::map::Map;
use crate::map_keys;

pub(super) const START: &str = "info_player_start";

/// Of the entities that a compiler gets.
fn of_class<'a>(
    map: Map<'a>,
    all: &'a BTreeMap<Id, Converted>,
    test: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Id> {
    let is_excluded =
        move |id: &Id| map.tree.lineage(*id).any(|(_, above)| above.group().is_some_and(|group| group.excluded));
    all.iter()
        .filter(move |(_, converted)| test(converted.keys.class()))
        .map(|(id, _)| *id)
        .filter(move |id| !is_excluded(id))
}

/// The first that has no name. One that has is for arriving from another level.
pub(super) fn start(map: Map, all: &BTreeMap<Id, Converted>) -> Option<Id> {
    of_class(map, all, |class| class == START).min_by_key(|id| !all[id].object.name.is_empty())
}

/// With no start of its own, one where any other kind stands. A map with no lights gets a sun that shines through roofs.
pub(super) fn added(map: Map, all: &BTreeMap<Id, Converted>, lighting: &Lighting, start: Option<Id>) -> Vec<Object> {
    let schemas = map.rules.schemas;
    let entities = || all.values().filter_map(|converted| converted.object.entity());
    let names = |components: &[Component]| {
        let classes = schemas.classes.iter().filter(|class| components.iter().any(|component| class.has(*component)));
        Vec::from_iter(classes.map(|class| &class.name))
    };
    let has = |components: &[Component]| {
        let names = names(components);
        entities().any(|entity| names.contains(&&entity.class))
    };
    let other = || {
        let mut of_players =
            of_class(map, all, |class| class.starts_with("info_player") && !class.ends_with("intermission"));
        of_players.next().or_else(|| of_class(map, all, |class| class.ends_with("spawn")).next())
    };
    let place = start.or_else(other).and_then(|id| map.level.get(id)?.transform().copied());
    let mut transform = place.unwrap_or_default();
    transform.position.y -= map.rules.player().origin_height / UNITS_PER_METRE;
    let start = (place.is_some() && !has(&[Component::PlayerStart])).then(|| Entity::new("player_start", transform));

    let position = transform.position + DVec3::Y * 3.0;
    let plain = || {
        Entity::new("sun", Transform { rotation: DVec3::new(-50.0, 35.0, 0.0), ..Transform::at(position) })
            .with("shadows", false)
    };
    let is_unlit =
        !has(&[Component::Sun, Component::PointLight, Component::SpotLight]) && !lighting.has_surface_lights();
    // One that was exported from here stands for the world's.
    let suns = names(&[Component::Sun]);
    let has_own_sun =
        entities().any(|entity| suns.contains(&&entity.class) && !entity.properties.contains_key(map_keys::IMPORTED));
    let sun = lighting.sun_of_world(position).or(is_unlit.then(plain)).filter(|_| !has_own_sun);
    let object = |mut entity: Entity| {
        entity.class = schemas.built_in_name(&entity.class).into();
        Object::new("", Kind::Entity(entity.with(map_keys::ADDED, true)))
    };
    start.into_iter().chain(sun).map(object).collect()
}
