//! A SkyXEngine level: `NAME.lvl`, the entities in its `.ent`, and its brushes as baked into `xcsg/*.dse`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3, Vec4};
use transom_assets::{Assets, Folder, Source, absolute, root_text};
use transom_codecs::dse::{mirror, mirror_rotation};
use transom_codecs::skyx::{Section, sections};
use transom_core::{
    AssetPath, FileError, Problem, ProblemKind, Properties, ReadError, Schemas, Severity, Transform, Value, read_file,
};
use transom_level::{Entity, Kind, Level, Object, Placement, Settings};

use super::{ImportRequest, Imported, MapSummary, has_extension, skyx_classes};
use crate::map::translate::lights::with_light;
use crate::map::translate::wires::{Family, Wiring};
use crate::map::translate::{Converted, adopted};
use crate::map_keys;

/// The class flag that makes a light or a sky start dark.
const STARTS_DARK: u32 = 0x10000;
const DEFAULT_SKY: &str = "textures/sky/sky_default.dds";

pub fn is_skyx_level(path: &Path) -> bool {
    has_extension(path, "lvl")
}

pub(super) fn import(request: &ImportRequest) -> Result<Imported, FileError> {
    let ImportRequest { file, extra_roots, environment, .. } = request;
    let header = sections(&read_file(file)?).into_iter().find(|section| section.name.eq_ignore_ascii_case("level"));
    let header =
        header.ok_or_else(|| FileError::new(file.display(), "not a SkyXEngine level: it has no [level] section"))?;
    let file = absolute(file);
    let folder = file.parent().unwrap_or(&file);
    let in_game =
        folder.parent().filter(|above| above.file_name().is_some_and(|name| name.eq_ignore_ascii_case("levels")));
    let root = in_game.and_then(Path::parent).unwrap_or(folder);
    let roots = super::lone::with_overlaid(root.to_owned()).into_iter().chain(extra_roots.iter().cloned());
    let world = (map_keys::WORLD.to_owned(), properties(&header).into_iter().collect());
    let settings =
        Arc::new(Settings { asset_roots: roots.map(|root| root_text(&root)).collect(), properties: [world].into() });
    let assets = request.assets(&settings);

    let own = AssetPath::new(&root_text(file.strip_prefix(root).unwrap_or(&file)));
    let mut objects = geometry(&Folder(folder.join("xcsg")), &own, &assets);
    request.check_cancelled()?;
    let mut summary = MapSummary {
        dialect: "SkyXEngine",
        conversion: "metres; Z is mirrored".into(),
        meshes: objects.len(),
        ..MapSummary::default()
    };
    let entities = own.sibling(&header.get("entity").map_or_else(|| format!("{}.ent", own.stem()), str::to_owned));
    let mut notes = Vec::new();
    let bytes = assets
        .read(&entities)
        .map_err(|error| notes.push(Problem::new(Severity::Warning, ProblemKind::Import, error)))
        .unwrap_or_default();
    for section in sections(&bytes).iter().filter(|section| section.get("classname").is_some()) {
        request.check_cancelled()?;
        let object = Object::new(section.get("name").unwrap_or_default(), entity(section, &assets));
        match object.check() {
            Ok(()) => objects.push(object),
            Err(cause) => notes.push(Problem::new(
                Severity::Warning,
                ProblemKind::ImportSkipped,
                ReadError::at_line(section.line, format!("this is skipped: {cause}")).in_file(&entities),
            )),
        }
    }
    (summary.entities, summary.skipped) =
        (objects.len() - summary.meshes, notes.iter().filter(|note| note.kind == ProblemKind::ImportSkipped).count());
    let (objects, lost) =
        brought_alive(&Level::from_objects(objects), &environment.schemas.with(assets.classes().iter()), &assets);
    notes.extend(lost);
    Ok(Imported { level: Level { settings, ..Level::from_objects(objects) }, notes, summary, source: None })
}

/// In Transom's classes and with wires, and a note if any connection could not be made one.
fn brought_alive(level: &Level, schemas: &Schemas, assets: &Assets) -> (Vec<Object>, Option<Problem>) {
    let mut all = BTreeMap::from_iter(level.objects.iter().map(|(id, object)| (*id, Converted::plain(object))));
    for Converted { keys, object, .. } in all.values_mut() {
        let Some(entity) = object.entity_mut() else { continue };
        if entity.properties.contains_key(map_keys::IMPORTED) {
            entity.class = schemas.built_in_name(&entity.class).into();
        } else if let Some(own) =
            skyx_classes::convert(keys, entity.transform, assets).filter(|own| own.transform.check().is_ok())
        {
            *entity = adopted(own, keys, schemas);
        }
    }
    let wiring = Wiring::of(&all, level, Family::SkyX, schemas);
    (all.iter().map(|(id, converted)| wiring.applied(*id, &converted.object, schemas)).collect(), wiring.problem())
}

fn properties(section: &Section) -> Properties {
    section.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect()
}

/// One of the files carries the collision hulls of all.
fn geometry(folder: &Folder, level: &AssetPath, assets: &Assets) -> Vec<Object> {
    let mut paths: Vec<_> = folder
        .list()
        .iter()
        .filter(|path| path.extension() == "dse")
        .map(|path| level.sibling(&format!("xcsg/{path}")))
        .collect();
    paths.sort();
    let has_hulls = |path: &AssetPath| !assets.model(path).shapes.is_empty();
    let any_has_hulls = paths.iter().any(has_hulls);
    let placed = |path: &AssetPath| Placement {
        solid: has_hulls(path) || !any_has_hulls,
        ..Placement::new(path, Transform::default())
    };
    paths.iter().map(|path| Object::new(&format!("Brushes {}", path.stem()), Kind::Model(placed(path)))).collect()
}

fn entity(section: &Section, assets: &Assets) -> Kind {
    let number = |key: &str, default: f32| section.numbers(key).first().copied().unwrap_or(default);
    let vector = |key: &str| section.numbers(key).first_chunk().copied().map(Vec3::from);
    let rotation = section.numbers("rotation").first_chunk().and_then(|numbers| Vec4::from(*numbers).try_normalize());
    let orientation = mirror_rotation(rotation.map_or(Quat::IDENTITY, Quat::from_vec4)).as_dquat();
    let mut transform =
        Transform::at((mirror(vector("origin").unwrap_or_default()).as_dvec3() * 1e4).round() / 1e4 + 0.0);
    transform.set_orientation(orientation);
    let (class, kept) = (section.get("classname").unwrap_or_default(), Value::from_iter(properties(section)));
    let is_on = section
        .get("flags")
        .and_then(|flags| flags.parse::<i64>().ok())
        .is_none_or(|flags| flags as u32 & STARTS_DARK == 0);
    let light = |own: &str| {
        // Its lights shine down their own -Y.
        let mut turned = transform;
        turned.set_orientation(orientation * DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2));
        let entity = Entity::new(own, turned).with("shadows", number("type_shadow", 1.0) >= 0.0);
        with_light(entity, vector("color").unwrap_or(Vec3::ONE) * if own == "sun" { 0.8 } else { 2.5 })
    };
    // Its light fades later than ours does.
    let local =
        |own: &str| light(own).with("range", f64::from(number("dist", 10.0) * 2.0).clamp(0.1, 500.0)).with("on", is_on);
    let converted = match class {
        "info_player_spawn" => Entity::new("player_start", transform),
        "light_sun" => light("sun"),
        "light_point" => local("point_light"),
        "light_directional" => {
            local("spot_light").with("cone", f64::from(number("angle", 1.2).to_degrees()).round().clamp(1.0, 160.0))
        }
        "env_skybox" => Entity::new("skybox", transform)
            .with("image", assets.find(&DEFAULT_SKY.into()).unwrap_or_default().as_str()),
        _ => match section.get("model").map(AssetPath::new).filter(|model| {
            !model.is_empty() && (class == "prop_static" || assets.find(model).is_some() && !is_active(class))
        }) {
            Some(model) => {
                transform.scale = DVec3::splat((f64::from(number("scale", 1.0)) * 1e6).round() / 1e6);
                let unknown = [(map_keys::IMPORTED.to_owned(), kept)].into();
                return Kind::Model(Placement {
                    skin: number("skin", 0.0) as u32,
                    unknown,
                    ..Placement::new(&model, transform)
                });
            }
            None => {
                let mut properties = properties(section);
                properties.retain(|key, _| !["classname", "name", "origin", "rotation"].contains(&key.as_str()));
                return Kind::Entity(Entity { properties, ..Entity::new(class, transform) });
            }
        },
    };
    Kind::Entity(converted.with(map_keys::IMPORTED, kept))
}

/// Whether a class with a model does more than stand there.
fn is_active(class: &str) -> bool {
    class.starts_with("trigger") || ["prop_button", "prop_door", "prop_breakable"].contains(&class)
}
