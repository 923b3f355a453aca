//! A `.map` or a `.vmf` as a level in its game's terms.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use transom_assets::{absolute, root_text};
use transom_codecs::map::{self, Alignment, Filing, MapBrush, MapEntity, MapFile, MapText, Place, UNITS_PER_METRE};
use transom_core::{FileError, Id, Problem, ProblemKind, ReadError, Severity, Transform, read_file};
use transom_geometry::Solid;
use transom_jobs::Progress;
use transom_level::{Group, Kind, Level, Motion, Names, Object, Settings};
use xxhash_rust::xxh3::xxh3_64;

use super::{ImportRequest, Imported, MapSummary, has_extension, instances};
use crate::game::{self, GAME};
use crate::map::conform::is_group_class;
use crate::map::keys::Keys;
use crate::map::{MapFormat, MapSource, Rules, brushes, own_classes, settings, sheets, translated};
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

/// In Transom's terms.
pub(super) fn import(request: &ImportRequest) -> Result<Imported, FileError> {
    let opened = open_map(request, read_file(request.file)?)?;
    let (level, problems) = translated(&opened.level, request.environment, &request.assets(&opened.level.settings));
    Ok(Imported { level, notes: [opened.notes, problems].concat(), source: None, ..opened })
}

/// In its game's terms, from the bytes that its file has or once had.
pub fn open_map(request: &ImportRequest, bytes: Vec<u8>) -> Result<Imported, FileError> {
    let (file, in_file) = (absolute(request.file), |error: ReadError| error.in_file(request.file.display()));
    if has_extension(&file, "vmf") {
        return Ok(read(request, file, &map::read_vmf(&bytes).map_err(in_file)?)?.0);
    }
    let (stamp, text) = (xxh3_64(&bytes), MapText::read(bytes).map_err(in_file)?);
    let (imported, source) = read(request, file, &text.file)?;
    Ok(Imported {
        source: Some(Arc::new(MapSource { text, stamp, level: imported.level.clone(), ..source })),
        ..imported
    })
}

fn settings_of(request: &ImportRequest, file: &Path, map: &MapFile) -> (Settings, MapFormat) {
    let environment = request.environment;
    let world = map.entities.iter().find(|entity| entity.class() == "worldspawn");
    let properties = settings::of_world(world.unwrap_or(&MapEntity::default()), &environment.schemas.settings);
    let mut settings = Settings { asset_roots: Vec::new(), properties };
    settings.properties.extend(map.game.as_deref().map(|name| (GAME.into(), name.into())));
    settings::find_roots(&mut settings, file, environment);
    // The models that it places may lie beside it.
    let has_model = |folder: &&Path| {
        map.entities.iter().any(|entity| entity.get("model").is_some_and(|model| folder.join(model).is_file()))
    };
    let beside = file.parent().filter(|folder| *folder != request.project).filter(has_model);
    for root in beside.into_iter().chain(request.extra_roots.iter().map(PathBuf::as_path)).map(root_text) {
        settings.asset_roots.extend(Some(root).filter(|root| !settings.asset_roots.contains(root)));
    }
    let (game, roots) = (environment.game(&settings), Vec::from_iter(settings.asset_roots.iter().map(PathBuf::from)));
    let format = MapFormat {
        engine: game::engine_of(map.dialect, &roots, game.as_deref()),
        alignment: (!has_extension(file, "vmf")).then(|| map.alignment.unwrap_or(Alignment::Standard)),
    };
    format.store(&mut settings.properties);
    (settings, format)
}

/// With where in the file each object is from.
fn read(request: &ImportRequest, file: PathBuf, map: &MapFile) -> Result<(Imported, MapSource), FileError> {
    let (settings, format) = settings_of(request, &file, map);
    let assets = request.assets(&settings);
    let schemas = request.environment.schemas.with(assets.classes().iter());
    let conversion = format!("{UNITS_PER_METRE} units a metre, Z up");
    let mut importer = Importer {
        rules: Rules::of(format, &settings, request.environment, &schemas, &assets),
        progress: request.progress,
        objects: Vec::new(),
        notes: Vec::new(),
        summary: MapSummary { dialect: map.dialect.name(), conversion, ..MapSummary::default() },
        files: Vec::new(),
        instances: 0,
        source: MapSource::default(),
    };
    importer.file(file, map, None);
    request.check_cancelled()?;
    importer.break_circles();
    importer.restore_own_classes();
    let Importer { objects, notes, summary, source, .. } = importer;
    let level = Level { settings: Arc::new(settings), ..Level::from_objects(objects) };
    Ok((Imported { level, notes, summary, source: None }, source))
}

struct Importer<'a> {
    rules: Rules<'a>,
    /// Once this is cancelled, what remains is left out.
    progress: &'a Progress,
    /// Each has the id of its place here, from 1.
    objects: Vec<Object>,
    notes: Vec<Problem>,
    summary: MapSummary,
    /// The file that is being read, after those that have it as an instance.
    files: Vec<PathBuf>,
    instances: usize,
    source: MapSource,
}

/// The groups and layers of one file, by the ids that it gives them.
#[derive(Default)]
struct Folders<'a> {
    /// What is in none of them goes here.
    top: Option<Id>,
    layers: HashMap<&'a str, Id>,
    groups: HashMap<&'a str, Id>,
    /// By their index among the file's entities.
    entities: HashMap<usize, Id>,
    /// The layer for what Hammer has hidden, and so does not compile.
    hidden: Option<Id>,
}

impl Importer<'_> {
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

    fn skip(&mut self, what: &str, line: u32, cause: &str, spot: Option<DVec3>) {
        self.summary.skipped += 1;
        self.note(
            ProblemKind::ImportSkipped,
            ReadError::at_line(line, format!("this {what} is skipped: {cause}")),
            None,
            spot,
        );
    }

    fn file(&mut self, path: PathBuf, map: &MapFile, top: Option<Id>) {
        self.files.push(path);
        self.summary.skipped += map.skipped;
        for warning in &map.warnings {
            self.note(ProblemKind::Import, warning.clone(), None, None);
        }
        let (mut folders, progress) = (self.folders(map, top), self.progress);
        for (index, source) in map.entities.iter().enumerate().take_while(|_| !progress.is_cancelled()) {
            let owner = match folders.entities.get(&index) {
                Some(folder) => Some(*folder),
                None if source.class() == "worldspawn" => None,
                None => {
                    let parent = self.parent(source, &source.filing, &mut folders);
                    let Some(id) = self.entity(source, parent) else { continue };
                    Some(id)
                }
            };
            self.source.entities.entry(owner).or_insert(index);
            let holder = owner.map(|id| Keys::of(self.object(id))).unwrap_or_default();
            let mut ids = Vec::new();
            for brush in source.brushes.iter().take_while(|_| !progress.is_cancelled()) {
                let is_filed_itself = owner.is_none() || brush.filing.hidden && !source.filing.hidden;
                let parent = if is_filed_itself { self.parent(source, &brush.filing, &mut folders) } else { owner };
                ids.push(self.brush(brush, &holder, parent));
            }
            for patch in source.patches.iter().take_while(|_| !progress.is_cancelled()) {
                let sheet =
                    sheets::patch(patch, self.rules.assets.material(&patch.material.as_str().into()).image_size());
                ids.push(self.mesh(Object::new("", Kind::Mesh(sheet)).under(owner.or(top)), patch.line));
            }
            let places =
                ids.into_iter().enumerate().filter_map(|(solid, id)| Some((id?, Place { entity: index, solid })));
            self.source.solids.extend(places);
        }
        self.files.pop();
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
        for (index, source) in map.entities.iter().enumerate() {
            let Some((id, kind)) = source.get("_tb_id").zip(source.get("_tb_type")) else { continue };
            let is_on = |key: &str| source.get(key) == Some("1");
            let mut properties = map_keys::properties(source, &FILING_KEYS);
            properties.remove("classname");
            let (hidden, locked, excluded) =
                (is_on("_tb_layer_hidden"), is_on("_tb_layer_locked"), is_on("_tb_layer_omit_from_export"));
            let group = Group { layer: kind == "_tb_layer", hidden, locked, excluded, properties, ..Group::default() };
            added.push((
                id,
                Some((index, source)),
                &source.filing,
                folder(source.get("_tb_name").unwrap_or_default(), group),
            ));
        }
        let added = added.into_iter().map(|(id, source, filing, object)| {
            let ids = if object.is_layer() { &mut folders.layers } else { &mut folders.groups };
            let own = self.add(object);
            ids.insert(id, own);
            folders.entities.extend(source.map(|(index, _)| (index, own)));
            (own, source.map(|(_, source)| source), filing)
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

    fn entity(&mut self, source: &MapEntity, parent: Option<Id>) -> Option<Id> {
        let class = source.class();
        if is_group_class(class) {
            let group = Group { properties: map_keys::properties(source, &FILING_KEYS), ..Group::default() };
            return Some(self.add(Object::new(class, Kind::Group(group)).under(parent)));
        }
        let mut warnings = Vec::new();
        let (name, entity) = map_keys::entity(source, &FILING_KEYS, &mut warnings);
        let object = Object::new(&name, Kind::Entity(entity)).under(parent);
        if let Err(cause) = object.check() {
            self.skip("entity", source.line, cause, None);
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
        let holders = HashSet::<Id>::from_iter(self.objects[first..].iter().filter_map(|object| object.parent));
        for (object, id) in self.objects[first..].iter_mut().zip((first as u64 + 1..).map(Id)) {
            let mut placed =
                Motion::of(&transform).iter().fold(object.clone(), |placed, motion| motion.applied_to(&placed, true));
            placed.check()?;
            placed
                .entity_mut()
                .into_iter()
                .for_each(|entity| map_keys::follow_transform(entity, holders.contains(&id)));
            *object = placed;
        }
        Ok(())
    }

    fn brush(&mut self, source: &MapBrush, holder: &Keys, parent: Option<Id>) -> Option<Id> {
        let faces: Vec<_> = source.faces.iter().map(|face| brushes::face(face, &self.rules)).collect();
        let spot = Some(faces.iter().map(|face| face.points[0]).sum::<DVec3>() / faces.len() as f64)
            .filter(|spot| spot.is_finite());
        let converted = brushes::brush(source, faces.clone());
        let (mut brush, repair) = converted.map_err(|cause| self.skip("brush", source.line, &cause, spot)).ok()?;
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
                    Some(sheet) => drop(self.mesh(Object::new("", Kind::Mesh(sheet)).under(parent), source.line)),
                    None => self.skip("side", source.line, "a displacement needs a side with four corners", spot),
                }
            }
            return None;
        }
        brushes::follow_holder(&mut brush, holder, self.rules.format.engine);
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
        Some(id)
    }

    fn mesh(&mut self, object: Object, line: u32) -> Option<Id> {
        object.check().map_err(|cause| self.skip("mesh", line, cause, None)).ok()?;
        self.summary.meshes += 1;
        Some(self.add(object))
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

    fn restore_own_classes(&mut self) {
        let (mut names, ids) = (Names::default(), (1..).map(Id));
        let holders = HashSet::<Id>::from_iter(self.objects.iter().filter_map(|object| object.parent));
        for (id, object) in ids.clone().zip(&self.objects).filter(|(_, object)| object.entity().is_some()) {
            names.set(&object.name, id, true);
        }
        for (id, entity) in ids.zip(&mut self.objects).filter_map(|(id, object)| Some((id, object.entity_mut()?))) {
            if let Some(class) = self.rules.own_class(&entity.class) {
                own_classes::restore(entity, class, &names, !holders.contains(&id));
            }
        }
    }
}
