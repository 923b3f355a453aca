//! A level as a Valve 220 `.map`, with groups and layers as TrenchBroom writes them.

use std::collections::{BTreeMap, HashMap};

use transom_assets::Assets;
use transom_codecs::map::{MapBrush, MapEntity, MapFace, UNITS_PER_METRE, Z_UP_TO_Y_UP, write_map};
use transom_core::{Id, Properties, Role, UvAxis, Value, texture};
use transom_level::{Brush, Entity, Face, Group, Kind, Level, Object, Tree};

use crate::map_keys;

pub struct MapExport {
    pub bytes: Vec<u8>,
    /// Meshes, for which the format has no place.
    pub left_out: usize,
    /// Entities of Transom's own that have wires or name others, which it has no place for either.
    pub unwired: usize,
    /// Entities that an import converted, which go out with the keys that they came with.
    pub converted: usize,
}

/// Prefabs are expanded, and models become `misc_model` entities. Excluded layers are marked, as TrenchBroom marks
/// them. An excluded group has no such mark, and is left out.
pub fn map(level: &Level, assets: &Assets) -> MapExport {
    let mut tree = Tree::default();
    let all = tree.follow(level, &level.objects.keys().copied().collect(), assets);
    let is_unmarked = |object: &Object| object.group().is_some_and(|group| group.excluded && !group.layer);
    let kept = all.iter().map(|(id, _)| *id).filter(|id| !tree.lineage(*id).any(|(_, above)| is_unmarked(above)));
    let objects: BTreeMap<Id, &Object> = kept.filter_map(|id| Some((id, tree.get(id)?.as_ref()))).collect();
    let is_excluded = |id| tree.lineage(id).any(|(_, above)| above.group().is_some_and(|group| group.excluded));
    let is_folder = |object: &Object| {
        object.group().is_some_and(|group| !group.properties.contains_key("classname"))
            || matches!(object.kind, Kind::Prefab(_))
    };
    let numbers: HashMap<Id, usize> =
        objects.iter().filter(|(_, object)| is_folder(object)).map(|(id, _)| *id).zip(1..).collect();
    // The key that files something under its nearest group or layer.
    let filing = |parent: Option<Id>| {
        let (id, folder) =
            parent.into_iter().flat_map(|parent| tree.lineage(parent)).find(|(id, _)| numbers.contains_key(id))?;
        Some(((if folder.is_layer() { "_tb_layer" } else { "_tb_group" }).to_owned(), numbers[&id].to_string()))
    };

    let settings = &level.settings.properties;
    let mut entities = BTreeMap::from([((None, false), world(settings))]);
    for (&id, object) in &objects {
        let mut entity = match &object.kind {
            Kind::Entity(entity) if entity.properties.contains_key(map_keys::ADDED) => continue,
            Kind::Entity(entity) => map_keys::of_entity(entity, &object.name, !tree.has_children(id), settings),
            Kind::Model(placement) => map_keys::of_entity(
                &Entity::new("misc_model", placement.transform).with("model", placement.model.as_str()),
                &object.name,
                true,
                settings,
            ),
            Kind::Group(group) => folder(group, &object.name, numbers.get(&id), is_excluded(id)),
            Kind::Prefab(instance) => folder(&Group::default(), instance.prefab.stem(), numbers.get(&id), false),
            Kind::Brush(_) | Kind::Mesh(_) | Kind::Terrain(_) | Kind::Foliage(_) => continue,
        };
        entity.keys.extend(filing(object.parent));
        entities.insert((Some(id), false), entity);
    }
    for (brush, parent) in objects.values().filter_map(|object| Some((object.brush()?, object.parent))) {
        let parent = parent.filter(|parent| entities.contains_key(&(Some(*parent), false)));
        // Detail that neither its entity's class nor Quake 2's flags express gets an entity of its own.
        let is_plain = parent.is_none_or(|parent| numbers.contains_key(&parent));
        let needs_entity = brush.detail && is_plain && brush.faces.iter().all(|face| flags(face).is_none());
        let detail = || MapEntity {
            keys: [("classname".into(), "func_detail".into())].into_iter().chain(filing(parent)).collect(),
            ..MapEntity::default()
        };
        entities.entry((parent, needs_entity)).or_insert_with(detail).brushes.push(map_brush(brush, is_plain));
    }
    let left_out = objects
        .values()
        .filter(|object| matches!(object.kind, Kind::Mesh(_) | Kind::Terrain(_) | Kind::Foliage(_)))
        .count();
    let is_own =
        |object: &Object| object.entity().is_some_and(|entity| !entity.properties.contains_key(map_keys::IMPORTED));
    let unwired = objects.values().filter(|object| object.has_links() && is_own(object)).count();
    let converted = objects.values().filter(|object| object.entity().is_some() && !is_own(object)).count();
    MapExport { bytes: write_map(&entities.into_values().collect::<Vec<_>>()), left_out, unwired, converted }
}

fn world(settings: &Properties) -> MapEntity {
    let kept = settings.get(map_keys::WORLD).and_then(Value::as_object).into_iter().flatten();
    let mut properties: Properties = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
    properties.insert("mapversion".into(), "220".into());
    map_keys::of_properties("worldspawn", &properties)
}

/// `number` is None for a group that was a `func_detail` or the like.
fn folder(group: &Group, name: &str, number: Option<&usize>, excluded: bool) -> MapEntity {
    let mut properties = group.properties.clone();
    let class = properties.remove("classname");
    let mut entity =
        map_keys::of_properties(class.as_ref().and_then(Value::as_str).unwrap_or("func_group"), &properties);
    if let Some(number) = number {
        let kind = if group.layer { "_tb_layer" } else { "_tb_group" };
        let marks = [
            ("_tb_layer_hidden", group.hidden),
            ("_tb_layer_locked", group.locked),
            ("_tb_layer_omit_from_export", excluded),
        ];
        let marks = marks.into_iter().filter(|(_, on)| *on && group.layer).map(|(key, _)| (key, "1".to_owned()));
        let own = [("_tb_type", kind.to_owned()), ("_tb_name", name.to_owned()), ("_tb_id", number.to_string())];
        entity.keys.extend(own.into_iter().chain(marks).map(|(key, value)| (key.to_owned(), value)));
    }
    entity
}

fn flags(face: &Face) -> Option<[i64; 3]> {
    let numbers: Option<Vec<i64>> = face.unknown.get(map_keys::FLAGS)?.as_array()?.iter().map(Value::as_i64).collect();
    numbers?.try_into().ok()
}

fn map_brush(brush: &Brush, is_plain: bool) -> MapBrush {
    let to_map = Z_UP_TO_Y_UP.transpose();
    let face = |face: &Face| {
        let [a, b, c] = face.points.map(|point| to_map * point * UNITS_PER_METRE);
        MapFace {
            points: [a, c, b],
            material: texture_name(face, is_plain),
            axes: [face.u, face.v].map(|uv| UvAxis { axis: to_map * uv.axis, scale: uv.scale * UNITS_PER_METRE, ..uv }),
            in_images: false,
            flags: flags(face).map(|[contents, surface, value]| {
                [contents & !map_keys::DETAIL_BIT | (i64::from(brush.detail) * map_keys::DETAIL_BIT), surface, value]
            }),
            displacement: None,
        }
    };
    MapBrush { faces: brush.faces.iter().map(face).collect(), ..MapBrush::default() }
}

/// An imported name goes back as it came. A file is named without its ending, and a starter tool as Quake names it.
/// Where no class and no flags tell a face's role, only its name can.
fn texture_name(face: &Face, is_plain: bool) -> String {
    let is_told = !is_plain || flags(face).is_some() || Role::of_material(face.material.as_str()) == face.role;
    let path = &if is_told { face.material.clone() } else { face.shown_material() };
    match (path.folder(), face.role) {
        _ if !texture::EXTENSIONS.contains(&path.extension().as_str()) => path.to_string(),
        ("starter/tools", Role::Nodraw) => "skip".into(),
        ("starter/tools", Role::Skip) => "hintskip".into(),
        ("starter/tools", Role::Water) => "*water".into(),
        (folder, _) => folder
            .strip_prefix("textures/")
            .map_or_else(|| path.stem().into(), |folder| format!("{folder}/{}", path.stem())),
    }
}
