//! A `.map` or a `.vmf` as an editable level.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3};
use transom_assets::{Assets, absolute, root_text};
use transom_codecs::map::{self, Filing, MapBrush, MapDialect, MapEntity, MapFile, UNITS_PER_METRE};
use transom_core::{
    AssetKind, AssetRef, ClassSchema, FileError, Id, Problem, ProblemKind, ReadError, Role, Schemas, Severity,
    Transform, Value, read_file,
};
use transom_geometry::Solid;
use transom_level::{Entity, Face, Group, Kind, Level, Motion, Object, Settings};
use transom_scene::lighting::LightModel;
use transom_scene::visibility;

use super::game::{self, Player};
use super::logic::{Family, bring_alive, name_built_ins};
use super::surface_lights::{MAX_PIECES, Surfaces};
use super::{ImportRequest, Imported, MapSummary, brushes, has_extension, instances, lights, sheets};
use crate::map_keys;

/// The keys that TrenchBroom's groups and layers are made of.
const FILING_KEYS: [&str; 8] = [
    "_tb_layer",
    "_tb_group",
    "_tb_type",
    "_tb_name",
    "_tb_id",
    "_tb_layer_hidden",
    "_tb_layer_locked",
    "_tb_layer_omit_from_export",
];
const MAX_NESTING: usize = 16;
/// Instances that each place several of the next grow without bound.
const MAX_INSTANCES: usize = 5000;

pub fn read_map_file(path: &Path) -> Result<MapFile, FileError> {
    let read = if has_extension(path, "vmf") { map::read_vmf } else { map::read_map };
    read(&read_file(path)?).map_err(|error| error.in_file(path.display()))
}

pub(super) fn import(request: &ImportRequest) -> Result<Imported, FileError> {
    let ImportRequest { file, extra_roots, environment, .. } = request;
    let (map, file) = (read_map_file(file)?, absolute(file));
    let keys = map.entities.first().map(|world| map_keys::properties(world, &[])).unwrap_or_default();
    let mut roots = game::asset_roots(&keys, &file, environment.games.find(None).as_deref());
    roots.extend(extra_roots.iter().filter(|root| !roots.contains(root)).cloned().collect::<Vec<_>>());
    let player = Player::of(map.dialect, &roots);
    let mut settings =
        Settings { asset_roots: roots.iter().map(|root| root_text(root)).collect(), properties: player.settings() };
    let world = map.entities.iter().find(|entity| entity.class() == "worldspawn");
    settings.properties.extend(world.map(|world| {
        (map_keys::WORLD.into(), map_keys::properties(world, &["classname", "mapversion"]).into_iter().collect())
    }));
    settings.properties.extend(lights::settings(&map));
    settings.properties.insert(visibility::ENCLOSURE.into(), visibility::INDOOR.into());

    let mut importer = Importer {
        assets: request.assets(&settings),
        schemas: environment.schemas.clone(),
        objects: Vec::new(),
        notes: Vec::new(),
        summary: MapSummary {
            dialect: map.dialect.name(),
            conversion: format!("{UNITS_PER_METRE} units a metre; Z up becomes Y up"),
            ..MapSummary::default()
        },
        files: Vec::new(),
        instances: 0,
        light_model: lights::model_of(&map),
    };
    importer.file(file, &map, None);
    importer.break_circles();
    let family = if map.dialect == MapDialect::Source { Family::Source } else { Family::Quake };
    importer.notes.extend(bring_alive(&mut importer.objects, family, &importer.schemas, &importer.assets));
    importer.add_start_and_sun(player.origin_height, world);
    name_built_ins(&mut importer.objects, &importer.schemas, &importer.assets);
    let level = Level { settings: Arc::new(settings), ..Level::from_objects(importer.objects) };
    Ok(Imported { level, notes: importer.notes, summary: importer.summary })
}

struct Importer {
    assets: Assets,
    schemas: Arc<Schemas>,
    /// Each has the id of its place here, from 1.
    objects: Vec<Object>,
    notes: Vec<Problem>,
    summary: MapSummary,
    /// The file that is being read, after those that have it as an instance.
    files: Vec<PathBuf>,
    instances: usize,
    light_model: LightModel,
}

/// The groups and layers of one file, by the ids that it gives them.
#[derive(Default)]
struct Folders<'a> {
    /// What is in none of them goes here.
    top: Option<Id>,
    layers: HashMap<&'a str, Id>,
    groups: HashMap<&'a str, Id>,
    /// The layer for what Hammer has hidden, and so does not compile.
    hidden: Option<Id>,
}

impl Importer {
    fn add(&mut self, object: Object) -> Id {
        self.objects.push(object);
        Id(self.objects.len() as u64)
    }

    fn object(&mut self, id: Id) -> &mut Object {
        &mut self.objects[id.0 as usize - 1]
    }

    fn note(&mut self, kind: ProblemKind, error: ReadError, object: Option<Id>, spot: Option<DVec3>) {
        let name = self.files.last().and_then(|file| file.file_name()).unwrap_or_default().to_string_lossy();
        let spot = spot.map(|spot| spot.as_ivec3().to_array());
        self.notes.push(Problem { object, spot, ..Problem::new(Severity::Warning, kind, error.in_file(name)) });
    }

    fn skip(&mut self, line: u32, cause: &str, spot: Option<DVec3>) {
        self.summary.skipped += 1;
        self.note(
            ProblemKind::ImportSkipped,
            ReadError::at_line(line, format!("this is skipped: {cause}")),
            None,
            spot,
        );
    }

    fn image_size(&self, material: &str) -> DVec2 {
        self.assets.material(&material.into()).image_size()
    }

    fn file(&mut self, path: PathBuf, map: &MapFile, top: Option<Id>) {
        self.files.push(path);
        self.summary.skipped += map.skipped;
        for warning in &map.warnings {
            self.note(ProblemKind::Import, warning.clone(), None, None);
        }
        if let Some(omitted) = lights::omissions(map, self.light_model) {
            self.note(ProblemKind::Import, omitted, None, None);
        }
        let (first, mut surface_lights) = (self.objects.len(), Vec::new());
        let mut folders = self.folders(map, top);
        for source in &map.entities {
            let owner = match source.get("_tb_id") {
                Some(id) if source.get("_tb_type").is_some() => {
                    folders.groups.get(id).or(folders.layers.get(id)).copied()
                }
                _ if source.class() == "worldspawn" => None,
                _ => {
                    let parent = self.parent(source, &source.filing, &mut folders);
                    let Some(id) = self.entity(source, map, parent) else { continue };
                    surface_lights.extend(lights::surface_of(source).map(|texture| (id, source, texture)));
                    Some(id)
                }
            };
            for brush in &source.brushes {
                let is_filed_itself = owner.is_none() || brush.filing.hidden && !source.filing.hidden;
                let parent = if is_filed_itself { self.parent(source, &brush.filing, &mut folders) } else { owner };
                self.brush(brush, source.class(), map.dialect, parent);
            }
            for patch in &source.patches {
                let sheet = sheets::patch(patch, self.image_size(&patch.material));
                self.mesh(Object::new("", Kind::Mesh(sheet)).under(owner.or(top)), patch.line);
            }
        }
        if !surface_lights.is_empty() {
            self.copy_surface_lights(map, first, &surface_lights);
        }
        self.files.pop();
    }

    /// Over the faces of the objects from `first` on. An export leaves the copies out, and has the light itself.
    fn copy_surface_lights(&mut self, map: &MapFile, first: usize, templates: &[(Id, &MapEntity, &str)]) {
        let (mut surfaces, mut copies) =
            (Surfaces::new(self.objects[first..].iter().filter_map(Object::brush)), Vec::new());
        for &(id, source, texture) in templates {
            let template = &self.objects[id.0 as usize - 1];
            let offset = lights::number(source, "_surface_offset").filter(|units| *units != 0.0).unwrap_or(2.0);
            let origin = template.transform().map_or(DVec3::ZERO, |transform| transform.position);
            for [place, normal] in surfaces.places(texture, offset / UNITS_PER_METRE, origin) {
                let toward = lights::is_set(source, "_surface_spotlight").then_some(normal).or(lights::mangle(source));
                let lamp = lights::lamp(source, map, self.light_model, place, toward);
                let copy = |lamp: Entity| Object::new(&template.name, Kind::Entity(lamp.with(map_keys::ADDED, true)));
                copies.extend(lamp.map(|lamp| copy(lamp).under(template.parent)).filter(|copy| copy.check().is_ok()));
            }
        }
        if surfaces.is_over_limit() {
            let cause = format!("_surface asks for over {MAX_PIECES} lights, so the last faces get none");
            self.note(ProblemKind::Import, ReadError::new(cause), None, None);
        }
        self.objects.extend(copies);
    }

    /// An instance's layers become groups.
    fn folders<'a>(&mut self, map: &'a MapFile, top: Option<Id>) -> Folders<'a> {
        let mut folders = Folders { top, ..Folders::default() };
        let folder = |name: &str, group: Group| Object::new(name, Kind::Group(group)).under(top);
        if top.is_none() {
            for (id, name) in &map.visgroups {
                folders.layers.insert(id, self.add(folder(name, Group { layer: true, ..Group::default() })));
            }
        }
        let mut added: Vec<_> =
            map.groups.iter().map(|(id, filing)| (id.as_str(), None, filing, folder("", Group::default()))).collect();
        for source in &map.entities {
            let Some((id, kind)) = source.get("_tb_id").zip(source.get("_tb_type")) else { continue };
            let is_on = |key: &str| source.get(key) == Some("1");
            let mut properties = map_keys::properties(source, &FILING_KEYS);
            properties.remove("classname");
            let (hidden, locked, excluded) =
                (is_on("_tb_layer_hidden"), is_on("_tb_layer_locked"), is_on("_tb_layer_omit_from_export"));
            let group = Group { layer: kind == "_tb_layer", hidden, locked, excluded, properties, ..Group::default() };
            added.push((id, Some(source), &source.filing, folder(source.get("_tb_name").unwrap_or_default(), group)));
        }
        let added = added.into_iter().map(|(id, source, filing, object)| {
            let ids = if object.is_layer() { &mut folders.layers } else { &mut folders.groups };
            let own = self.add(object);
            ids.insert(id, own);
            (own, source, filing)
        });
        // Only now, since a group may name one that comes after it.
        for (id, source, filing) in added.collect::<Vec<_>>() {
            if !self.object(id).is_layer() {
                self.object(id).parent = self.parent(source.unwrap_or(&MapEntity::default()), filing, &mut folders);
            }
        }
        folders
    }

    fn parent(&mut self, source: &MapEntity, filing: &Filing, folders: &mut Folders) -> Option<Id> {
        if filing.hidden {
            let group = Group { layer: folders.top.is_none(), hidden: true, excluded: true, ..Group::default() };
            let layer = Object::new("Hidden in Hammer", Kind::Group(group)).under(folders.top);
            return Some(*folders.hidden.get_or_insert_with(|| self.add(layer)));
        }
        let group = source.get("_tb_group").or(filing.group.as_deref()).and_then(|id| folders.groups.get(id));
        let layer = source.get("_tb_layer").or(filing.visgroup.as_deref()).and_then(|id| folders.layers.get(id));
        group.or(layer).copied().or(folders.top)
    }

    fn entity(&mut self, source: &MapEntity, map: &MapFile, parent: Option<Id>) -> Option<Id> {
        let class = source.class();
        // These only mark their brushes, which stay part of the world.
        if class == "func_group" || class.starts_with("func_detail") {
            let group = Group { properties: map_keys::properties(source, &FILING_KEYS), ..Group::default() };
            return Some(self.add(Object::new(class, Kind::Group(group)).under(parent)));
        }
        let mut warnings = Vec::new();
        let (name, mut entity) = map_keys::entity(source, &FILING_KEYS, &mut warnings);
        if let Some(light) = lights::convert(source, map, self.light_model, entity.transform.position) {
            entity = light.with(map_keys::IMPORTED, Value::from_iter(entity.with("classname", class).properties));
        } else if let Some(class) = self.schemas.class(class) {
            restore_types(&mut entity, class);
        }
        let object = Object::new(&name, Kind::Entity(entity)).under(parent);
        if let Err(cause) = object.check() {
            self.skip(source.line, cause, None);
            return None;
        }
        let id = self.add(object);
        self.summary.entities += 1;
        for warning in warnings {
            self.note(ProblemKind::Import, warning, Some(id), None);
        }
        if class == "func_instance"
            && let Err(cause) = self.expand(source, id)
        {
            self.note(ProblemKind::ImportInstance, ReadError::at_line(source.line, cause), Some(id), None);
        }
        Some(id)
    }

    /// Makes an instance's entity a group of what its file holds.
    fn expand(&mut self, source: &MapEntity, id: Id) -> Result<(), String> {
        let name = source.get("file").unwrap_or_default();
        let path = self.files.last().and_then(|referrer| instances::locate(referrer, name));
        let path = absolute(&path.ok_or_else(|| format!("the instance's file \"{name}\" is not found"))?);
        self.instances += 1;
        if self.files.contains(&path) {
            return Err(format!("the instance \"{name}\" holds itself, and is not expanded again"));
        } else if self.files.len() > MAX_NESTING || self.instances > MAX_INSTANCES {
            return Err(format!("instances are nested too deep or are too many, so \"{name}\" is not expanded"));
        }
        let mut map = read_map_file(&path).map_err(|error| error.to_string())?;
        let own_name = source.get("targetname").filter(|name| !name.is_empty());
        instances::fit(
            &mut map,
            source,
            &own_name.map_or_else(|| format!("AutoInstance{}", self.instances), str::to_owned),
        );
        let group = Group { properties: map_keys::properties(source, &["classname"]), ..Group::default() };
        let holder = self.object(id);
        let mut transform = Transform::at(holder.transform().map_or(DVec3::ZERO, |transform| transform.position));
        transform.set_orientation(map_keys::turn_of(source.get("angles").and_then(map::numbers).unwrap_or_default()));
        (holder.name, holder.kind) =
            (own_name.unwrap_or(transom_core::AssetPath::new(name).stem()).into(), Kind::Group(group));
        self.summary.entities -= 1;

        let first = self.objects.len();
        self.file(path, &map, Some(id));
        for object in &mut self.objects[first..] {
            let placed =
                Motion::of(&transform).iter().fold(object.clone(), |placed, motion| motion.applied_to(&placed, true));
            placed.check()?;
            *object = placed;
        }
        Ok(())
    }

    fn brush(&mut self, source: &MapBrush, class: &str, dialect: MapDialect, parent: Option<Id>) {
        let faces: Vec<_> =
            source.faces.iter().map(|face| brushes::face(face, dialect, &|name| self.image_size(name))).collect();
        let spot = Some(faces.iter().map(|face| face.points[0]).sum::<DVec3>() / faces.len() as f64)
            .filter(|spot| spot.is_finite());
        let (mut brush, repair) = match brushes::brush(source, faces.clone()) {
            Ok(converted) => converted,
            Err(cause) => return self.skip(source.line, &cause, spot),
        };
        // As in Source, a solid with displacements is only those.
        if source.faces.iter().any(|face| face.displacement.is_some()) {
            let solid = Solid::new(faces.iter().map(|face| face.points)).ok();
            for (index, displacement) in
                source.faces.iter().enumerate().filter_map(|(at, face)| Some((at, face.displacement.as_ref()?)))
            {
                match solid
                    .as_ref()
                    .and_then(|solid| sheets::displacement(displacement, &faces[index], solid.polygon(index).collect()))
                {
                    Some(sheet) => self.mesh(Object::new("", Kind::Mesh(sheet)).under(parent), source.line),
                    None => self.skip(source.line, "a displacement needs a side with four corners", spot),
                }
            }
            return;
        }
        // That is how the starter's water is exported.
        let is_own_water = |face: &&mut Face| {
            face.material.as_str() == "*water"
                && self.assets.report(&AssetRef::new(AssetKind::Material, &face.material)).is_missing()
        };
        brush.faces.iter_mut().filter(is_own_water).for_each(|face| face.material = "starter/tools/water.png".into());
        brush.detail |= class.starts_with("func_detail");
        brush.solid = !class.contains("illusionary");
        if class.starts_with("trigger_") {
            brush.faces.iter_mut().for_each(|face| face.role = Role::Trigger);
        }
        let id = self.add(Object::new("", Kind::Brush(brush)).under(parent));
        self.summary.brushes += 1;
        if let Some(repair) = repair {
            self.summary.repaired += 1;
            self.note(
                ProblemKind::ImportRepaired,
                ReadError::at_line(source.line, format!("this brush is repaired: {repair}")),
                Some(id),
                None,
            );
        }
    }

    fn mesh(&mut self, object: Object, line: u32) {
        match object.check() {
            Ok(()) => {
                self.add(object);
                self.summary.meshes += 1;
            }
            Err(cause) => self.skip(line, cause, None),
        }
    }

    /// A file can make groups each other's parents, or nest them without end.
    fn break_circles(&mut self) {
        for index in 0..self.objects.len() {
            let parent = |id: &Id| self.objects[id.0 as usize - 1].parent;
            if self.objects[index].group().is_some()
                && std::iter::successors(self.objects[index].parent, parent).nth(MAX_NESTING * 2).is_some()
            {
                self.objects[index].parent = None;
            }
        }
    }

    /// The first single-player start becomes Transom's. Failing that one is added where any other kind stands.
    fn add_start_and_sun(&mut self, origin_height: f64, world: Option<&MapEntity>) {
        let find = |test: &dyn Fn(&str) -> bool| {
            self.objects.iter().position(|object| object.entity().is_some_and(|entity| test(&entity.class)))
        };
        let own = find(&|class| class == "info_player_start");
        let other = find(&|class| class.starts_with("info_player") && !class.ends_with("intermission"))
            .or(find(&|class| class.ends_with("spawn")));
        let added = |class: &str, transform: Transform| Entity::new(class, transform).with(map_keys::ADDED, true);
        let mut transform =
            own.or(other).and_then(|index| self.objects[index].transform().copied()).unwrap_or_default();
        transform.position.y -= origin_height / UNITS_PER_METRE;
        match own.map(|index| &mut self.objects[index].kind) {
            Some(Kind::Entity(start)) => (start.class, start.transform) = ("player_start".into(), transform),
            _ => self.objects.extend(other.map(|_| Object::new("", Kind::Entity(added("player_start", transform))))),
        }
        let (position, has) = (transform.position + DVec3::Y * 3.0, |class: &str| {
            self.objects.iter().any(|object| object.entity().is_some_and(|entity| entity.class == class))
        });
        // A map with no lights at all gets a sun that shines through its roofs.
        let plain = added("sun", Transform { rotation: DVec3::new(-50.0, 35.0, 0.0), ..Transform::at(position) })
            .with("shadows", false);
        let sun = world
            .and_then(|world| lights::sun_of_world(world, self.light_model, position))
            .map(|sun| sun.with(map_keys::ADDED, true));
        let sun = sun.or((!["sun", "point_light", "spot_light"].into_iter().any(has)).then_some(plain));
        // One that was exported from here stands for the world's.
        let is_own_sun = |entity: &Entity| entity.class == "sun" && !entity.properties.contains_key(map_keys::IMPORTED);
        if !self.objects.iter().filter_map(Object::entity).any(is_own_sun) {
            self.objects.extend(sun.map(|sun| Object::new("", Kind::Entity(sun))));
        }
    }
}

/// A map holds only text, so the properties of Transom's own classes come back as that.
fn restore_types(entity: &mut Entity, class: &ClassSchema) {
    for property in &class.properties {
        let Some(text) = entity.properties.get(&property.name).and_then(Value::as_str) else { continue };
        let typed = [text.parse().ok(), map::numbers::<3>(text).map(|numbers| numbers.to_vec().into())];
        let typed = typed.into_iter().flatten().find(|value: &Value| !value.is_string() && property.accepts(value));
        entity.properties.extend(typed.map(|value| (property.name.clone(), value)));
    }
}
