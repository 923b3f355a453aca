//! A level in a game's terms as a `.map`, with groups and layers as TrenchBroom has them.

use std::collections::{BTreeMap, HashMap, HashSet};

use transom_assets::Assets;
use transom_codecs::map::{Alignment, Draft, EntityDraft, MapBrush, MapEntity, MapText, Place, SolidDraft};
use transom_core::Id;
use transom_level::{Brush, Group, Kind, Level, Object};

use super::{MapFormat, brushes, own_classes, settings, sheets};
use crate::game::GAME;
use crate::map_keys;

/// The file that a level was read from. Saving changes in it what differs between the level then and now.
#[derive(Default)]
pub struct MapSource {
    pub(crate) text: MapText,
    /// The hash of its bytes.
    pub stamp: u64,
    pub(crate) level: Level,
    /// The index of each entity, group and layer. None stands for the world.
    pub(crate) entities: HashMap<Option<Id>, usize>,
    pub(crate) solids: HashMap<Id, Place>,
}

impl MapSource {
    /// As it was read.
    pub fn bytes(&self) -> &[u8] {
        self.text.bytes()
    }

    /// Where an object begins in those bytes.
    pub fn line_of(&self, id: Id) -> Option<u32> {
        let entities = &self.text.file.entities;
        let Some(Place { entity, solid }) = self.solids.get(&id) else {
            return Some(entities.get(*self.entities.get(&Some(id))?)?.line);
        };
        let MapEntity { brushes, patches, .. } = entities.get(*entity)?;
        brushes.iter().map(|brush| brush.line).chain(patches.iter().map(|patch| patch.line)).nth(*solid)
    }
}

/// Whether it is one of TrenchBroom's groups or layers, and no `func_detail` or the like.
pub(super) fn is_folder(object: &Object) -> bool {
    object.group().is_some_and(|group| !group.properties.contains_key("classname"))
}

/// Gives the keys of a level's entities.
struct Records<'a> {
    level: &'a Level,
    /// Each folder's `_tb_id`.
    numbers: HashMap<Id, String>,
    holders: HashSet<Id>,
}

impl<'a> Records<'a> {
    fn new(level: &'a Level, source: &MapSource) -> Self {
        let stored = &source.text.file.entities;
        let mut last =
            stored.iter().filter_map(|entity| entity.get("_tb_id")?.parse::<u32>().ok()).max().map_or(0, u64::from);
        let number = |(id, _): (&Id, _)| {
            let old = source.entities.get(&Some(*id)).and_then(|index| stored[*index].get("_tb_id"));
            last += u64::from(old.is_none());
            (*id, old.map_or_else(|| last.to_string(), str::to_owned))
        };
        let numbers = level.objects.iter().filter(|(_, object)| is_folder(object)).map(number).collect();
        Self { level, numbers, holders: level.objects.values().filter_map(|object| object.parent).collect() }
    }

    /// The key that files something under its nearest group or layer.
    fn filing(&self, parent: Option<Id>) -> Option<(String, String)> {
        let mut above = std::iter::successors(parent, |id| self.level.get(*id)?.parent).take(64);
        let (id, number) = above.find_map(|id| Some((id, self.numbers.get(&id)?)))?;
        Some(((if self.level.get(id)?.is_layer() { "_tb_layer" } else { "_tb_group" }).into(), number.clone()))
    }

    /// None for what is no entity in a map.
    fn keys(&self, id: Option<Id>) -> Option<Vec<(String, String)>> {
        let settings = &self.level.settings.properties;
        let Some(id) = id else { return Some(settings::world_entity(settings).keys) };
        let (object, is_point) = (self.level.get(id)?, !self.holders.contains(&id));
        let of_entity = |entity| map_keys::of_entity(entity, &object.name, is_point, settings);
        let MapEntity { keys, connections, .. } = match &object.kind {
            Kind::Entity(entity) if entity.properties.contains_key(map_keys::ADDED) => return None,
            Kind::Entity(entity) if entity.properties.contains_key(map_keys::IMPORTED) => of_entity(entity),
            Kind::Entity(entity) => of_entity(&own_classes::spelt_out(entity, is_point, self.level)),
            Kind::Model(placement) => of_entity(&map_keys::entity_of_model(placement)),
            Kind::Group(group) => group_entity(group, &object.name, self.numbers.get(&id)),
            _ => return None,
        };
        Some(keys.into_iter().chain(connections).chain(self.filing(object.parent)).collect())
    }
}

/// `number` is None for a group that is a `func_detail` or the like.
fn group_entity(group: &Group, name: &str, number: Option<&String>) -> MapEntity {
    let mut properties = group.properties.clone();
    let class = properties.remove("classname");
    let mut entity =
        map_keys::of_properties(class.as_ref().and_then(|class| class.as_str()).unwrap_or("func_group"), &properties);
    if let Some(number) = number {
        let own =
            [("_tb_type", if group.layer { "_tb_layer" } else { "_tb_group" }), ("_tb_name", name), ("_tb_id", number)];
        let marks = [
            ("_tb_layer_hidden", group.hidden),
            ("_tb_layer_locked", group.locked),
            ("_tb_layer_omit_from_export", group.excluded),
        ];
        let marks = marks.into_iter().filter(|(_, is_on)| *is_on && group.layer).map(|(key, _)| (key, "1"));
        entity.keys.extend(own.into_iter().chain(marks).map(|(key, value)| (key.into(), value.into())));
    }
    entity
}

/// Which entity of the written file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Stored(usize),
    New(Option<Id>),
    /// For detail in a folder or the world that has no flags to say so.
    Detail(Option<Id>),
}

/// Over the bytes of its source, or with none as Valve 220. What a map has no place for is left out.
pub fn write(level: &Level, source: Option<&MapSource>, assets: &Assets) -> Vec<u8> {
    rewrite(level, source, assets, true)
}

/// The same, without the brushes of the source that are no solids, on which compilers crash.
pub fn write_for_compiler(level: &Level, source: Option<&MapSource>, assets: &Assets) -> Vec<u8> {
    rewrite(level, source, assets, false)
}

fn rewrite(level: &Level, source: Option<&MapSource>, assets: &Assets, keeps_skipped: bool) -> Vec<u8> {
    let blank = MapSource::default();
    let source = source.unwrap_or(&blank);
    let alignment =
        MapFormat::of(&level.settings.properties).and_then(|format| format.alignment).unwrap_or(Alignment::Valve220);
    let (now, before) = (Records::new(level, source), Records::new(&source.level, source));
    let slot_of = |id: Option<Id>| source.entities.get(&id).map_or(Slot::New(id), |index| Slot::Stored(*index));

    let mut drafts = unread_parts(source, keeps_skipped);
    for id in [None].into_iter().chain(level.objects.keys().copied().map(Some)) {
        let Some(keys) = now.keys(id) else { continue };
        let draft = drafts.entry(slot_of(id)).or_default();
        (draft.keys, draft.source) = (keys, source.entities.get(&id).copied().zip(before.keys(id)));
    }
    // Those of entities that are gone.
    drafts.retain(|_, draft| draft.source.is_some() || !draft.keys.is_empty());

    for (id, object) in &level.objects {
        let (place, old) = (source.solids.get(id).copied(), source.level.get(*id));
        let solid = match (&object.kind, place) {
            (_, Some(place)) if old.is_some_and(|old| old.kind == object.kind) => SolidDraft::Kept(place),
            (Kind::Brush(brush), _) => SolidDraft::Brush(place, map_brush(brush, alignment, assets)),
            (Kind::Mesh(sheet), _) => match sheets::map_patch(sheet, assets.material(&sheet.material).image_size()) {
                Some(patch) => SolidDraft::Patch(place, patch),
                None => continue,
            },
            _ => continue,
        };
        let holder = object.parent.filter(|parent| drafts.contains_key(&slot_of(Some(*parent))));
        let is_unmarked_detail =
            object.brush().is_some_and(|brush| brush.detail && !brushes::is_marked_as_detail(brush));
        let slot = match place.filter(|_| old.is_some_and(|old| old.parent == object.parent)) {
            Some(place) => Slot::Stored(place.entity),
            None if is_unmarked_detail && holder.is_none_or(|holder| now.numbers.contains_key(&holder)) => {
                Slot::Detail(holder)
            }
            None => slot_of(holder),
        };
        let detail = || EntityDraft {
            keys: [("classname".into(), "func_detail".into())].into_iter().chain(now.filing(holder)).collect(),
            ..EntityDraft::default()
        };
        drafts.entry(slot).or_insert_with(detail).solids.push(solid);
    }
    // A file that has no world gets one only when there is something to put in it.
    if !source.bytes().is_empty() && now.keys(None) == before.keys(None) {
        drafts.retain(|slot, draft| *slot != Slot::New(None) || !draft.solids.is_empty());
    }
    let [game, old_game] =
        [level, &source.level].map(|level| level.settings.properties.get(GAME).and_then(|name| name.as_str()));
    let game = (game != old_game).then(|| game.unwrap_or_default());
    source.text.rewritten(&Draft { alignment, game, entities: drafts.into_values().collect() })
}

/// The entities, brushes and patches of a file that gave no object. They stay as they are.
fn unread_parts(source: &MapSource, keeps_brushes: bool) -> BTreeMap<Slot, EntityDraft> {
    let entities = HashSet::<&usize>::from_iter(source.entities.values());
    let solids = HashSet::<&Place>::from_iter(source.solids.values());
    let draft = |(entity, stored): (usize, &MapEntity)| {
        let first = if keeps_brushes { 0 } else { stored.brushes.len() };
        let places = (first..stored.brushes.len() + stored.patches.len()).map(|solid| Place { entity, solid });
        let solids = places.filter(|place| !solids.contains(place)).map(SolidDraft::Kept).collect();
        let source = (!entities.contains(&entity)).then(|| (entity, Vec::new()));
        (Slot::Stored(entity), EntityDraft { source, keys: Vec::new(), solids })
    };
    source.text.file.entities.iter().enumerate().map(draft).collect()
}

fn map_brush(brush: &Brush, alignment: Alignment, assets: &Assets) -> MapBrush {
    let is_primitive = alignment == Alignment::BrushPrimitives;
    let faces = brush
        .faces
        .iter()
        .map(|face| brushes::map_face(face, is_primitive.then(|| assets.material(&face.material).image_size())));
    MapBrush { faces: faces.collect(), ..MapBrush::default() }
}
