//! Holds edits to what a `.map` can say, so that the level is always what saving and opening would give.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec2, DVec3};
use transom_codecs::map::{Alignment, MapBrush};
use transom_core::{AssetPath, Id, Role, Transform};
use transom_level::{Brush, Entity, Face, Group, Kind, Object};

use super::keys::Keys;
use super::write::is_folder;
use super::{Map, brushes, own_classes, settings, sheets};
use crate::game::Engine;
use crate::map_keys::{self, Facing};

/// What was asked for and has no place in a map.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unsupported {
    #[error("A .map cannot hold {0}")]
    Thing(&'static str),
    #[error("{game} has no class {class}")]
    Class { game: String, class: String },
    #[error("A .map cannot hold a quotation mark, a line break or a final backslash in a key or its value")]
    Text,
}

const BLEND: &str = "a blend of two materials";

pub struct Conformed {
    /// With any others that must change too, and any new ones that hold them.
    pub objects: Vec<(Id, Object)>,
    /// Some texture now lies as near as the Standard format can say.
    pub is_approximate: bool,
}

struct Batch<'a> {
    map: Map<'a>,
    objects: BTreeMap<Id, Object>,
    /// By class and folder, those that were made for brushes of this batch.
    new_holders: HashMap<(&'static str, Option<Id>), Id>,
    is_approximate: bool,
}

pub fn conform(map: Map, objects: Vec<(Id, Object)>, new_id: &mut dyn FnMut() -> Id) -> Result<Conformed, Unsupported> {
    let mut batch =
        Batch { map, objects: objects.into_iter().collect(), new_holders: HashMap::new(), is_approximate: false };
    let moved_in =
        batch.objects.iter().filter(|(id, object)| map.level.get(**id).is_none_or(|old| old.parent != object.parent));
    let parents = std::collections::BTreeSet::from_iter(moved_in.filter_map(|(_, object)| object.parent));
    parents.iter().for_each(|id| batch.include(*id));
    let has_brushes = |id: Id| map.tree.has_children(id) || parents.contains(&id);

    if map.rules.format.alignment.is_none() {
        for (id, object) in &mut batch.objects {
            let of_game = object.entity_mut().filter(|entity| map.rules.own_class(&entity.class).is_none());
            of_game.into_iter().for_each(|entity| map_keys::follow_transform(entity, has_brushes(*id)));
        }
    } else {
        // Holders first, since their keys decide what their brushes are.
        for id in batch.ids(|object| object.brush().is_none()) {
            batch.change(id, |batch, object| batch.other(id, object, has_brushes(id)))?;
            if map.level.get(id).is_some_and(|old| Keys::of(old) != Keys::of(&batch.objects[&id])) {
                map.tree.children(id).for_each(|child| batch.include(child));
            }
        }
        for id in batch.ids(|object| object.brush().is_some()) {
            batch.change(id, |batch, object| batch.brush(id, object, new_id))?;
        }
    }
    Ok(Conformed { objects: batch.objects.into_iter().collect(), is_approximate: batch.is_approximate })
}

/// Only those that are new: a file may have more than can be typed.
pub(super) fn check_keys(keys: &[(String, String)], before: &[(String, String)]) -> Result<(), Unsupported> {
    let is_unwritable = |text: &String| text.contains(['"', '\n', '\r']) || text.ends_with('\\');
    let mut new = keys.iter().filter(|key| !before.contains(key));
    if new.any(|(key, value)| is_unwritable(key) || is_unwritable(value)) { Err(Unsupported::Text) } else { Ok(()) }
}

fn refuse_if(is_so: bool, thing: &'static str) -> Result<(), Unsupported> {
    if is_so { Err(Unsupported::Thing(thing)) } else { Ok(()) }
}

/// These only mark their brushes, which stay part of the world.
pub(crate) fn is_group_class(class: &str) -> bool {
    class == "func_group" || class.starts_with("func_detail")
}

impl Batch<'_> {
    fn get(&self, id: Id) -> Option<&Object> {
        self.objects.get(&id).or_else(|| Some(self.map.level.get(id)?))
    }

    fn before(&self, id: Id) -> Option<&Object> {
        Some(self.map.level.get(id)?)
    }

    fn include(&mut self, id: Id) {
        if let Some(object) = self.map.level.get(id) {
            self.objects.entry(id).or_insert_with(|| Object::clone(object));
        }
    }

    fn ids(&self, test: impl Fn(&Object) -> bool) -> Vec<Id> {
        self.objects.iter().filter(|(_, object)| test(object)).map(|(id, _)| *id).collect()
    }

    fn change(
        &mut self,
        id: Id,
        change: impl FnOnce(&mut Self, &mut Object) -> Result<(), Unsupported>,
    ) -> Result<(), Unsupported> {
        let mut object = self.objects[&id].clone();
        change(self, &mut object)?;
        self.objects.insert(id, object);
        Ok(())
    }

    /// A new one loses the name that a tool has given it.
    fn set_fixed_name(&self, id: Id, object: &mut Object, name: &str) -> Result<(), Unsupported> {
        refuse_if(
            self.before(id).is_some_and(|old| old.name != object.name),
            "a name for a brush, a patch or a func_detail",
        )?;
        object.name = name.into();
        Ok(())
    }

    fn other(&self, id: Id, object: &mut Object, has_brushes: bool) -> Result<(), Unsupported> {
        let rules = self.map.rules;
        let is_in_entity = object.parent.and_then(|parent| self.get(parent)).is_some_and(|parent| !is_folder(parent));
        match &mut object.kind {
            Kind::Brush(_) => return Ok(()),
            Kind::Terrain(_) => return Err(Unsupported::Thing("terrain")),
            Kind::Foliage(_) => return Err(Unsupported::Thing("foliage")),
            Kind::Prefab(_) => return Err(Unsupported::Thing("prefabs")),
            Kind::Shape(_) => return Err(Unsupported::Thing("shapes that stay editable")),
            Kind::Spline(_) => return Err(Unsupported::Thing("splines")),
            Kind::Array(_) => return Err(Unsupported::Thing("arrays")),
            Kind::Mesh(sheet) => {
                refuse_if(sheet.blend.is_some(), BLEND)?;
                let has_patches = matches!(rules.format.engine, Engine::Quake3 | Engine::Other);
                refuse_if(
                    !has_patches || sheets::map_patch(sheet, DVec2::ONE).is_none(),
                    "a mesh that is not a Quake 3 patch",
                )?;
                sheet.material = brushes::texture_name(&sheet.material);
                return self.set_fixed_name(id, object, "");
            }
            Kind::Model(placement) => {
                refuse_if(placement.material.is_some(), "a material on a model")?;
                object.kind = Kind::Entity(map_keys::entity_of_model(placement));
            }
            Kind::Entity(entity) if is_group_class(&entity.class) => {
                let properties = entity.clone().with("classname", entity.class.as_str()).properties;
                object.kind = Kind::Group(Group { properties, ..Group::default() });
            }
            Kind::Entity(_) | Kind::Group(_) => {}
        }
        refuse_if(is_in_entity, "a group or an entity inside an entity")?;
        if let Some(group) = object.group() {
            refuse_if(group.excluded && !group.layer, "a group that is left out of export; a layer can be")?;
            refuse_if(group.editing.is_some(), "prefabs")?;
            let keys = |object: &Object| map_keys::of_properties(&object.name, &Keys::of(object).0).keys;
            check_keys(&keys(object), &self.before(id).map(keys).unwrap_or_default())?;
            return if is_folder(object) {
                Ok(())
            } else {
                self.set_fixed_name(id, object, Keys::of(object).class().to_owned().as_str())
            };
        }
        self.entity(id, object, has_brushes)
    }

    fn entity(&self, id: Id, object: &mut Object, has_brushes: bool) -> Result<(), Unsupported> {
        let (rules, before) = (self.map.rules, self.before(id));
        let Object { name, kind: Kind::Entity(entity), .. } = object else { return Ok(()) };
        let of_game = settings::of_game(rules.player());
        let record = |entity: &Entity, name: &str| {
            let spelt = own_classes::spelt_out(entity, !has_brushes, self.map.level);
            let is_converted = entity.properties.contains_key(map_keys::IMPORTED);
            map_keys::of_entity(if is_converted { entity } else { &spelt }, name, !has_brushes, &of_game)
        };
        let stays_own = entity.class != "player_start" && !entity.properties.contains_key(map_keys::IMPORTED);
        let is_own = stays_own && rules.own_class(&entity.class).is_some();
        if !is_own && rules.own_class(&entity.class).is_none() {
            refuse_if(
                !entity.wires.is_empty(),
                "Transom's wires on a game's entity; the Connect tool sets its target",
            )?;
            let facing = Facing::of(&entity.class, &entity.properties);
            // One that was only just made faces nowhere yet.
            if before.is_some() || entity.transform.rotation != DVec3::ZERO {
                map_keys::follow_transform(entity, has_brushes);
            }
            entity.transform =
                Transform { rotation: facing.rotation(&entity.properties), ..Transform::at(entity.transform.position) };
            if has_brushes && !entity.properties.contains_key("origin") {
                entity.transform.position = DVec3::ZERO;
            }
        }
        let mut written = record(entity, name);
        let old = before.and_then(|old| Some(record(old.entity()?, &old.name))).unwrap_or_default();
        check_keys(
            &[&written.keys[..], &written.connections].concat(),
            &[old.keys.as_slice(), &old.connections].concat(),
        )?;
        if let Some(game) = rules.game.as_ref().filter(|game| game.knows_engine && game.profile.engine != Engine::Other)
            && (is_own || written.class() == map_keys::MODEL_CLASS)
            && written.class() != old.class()
            && rules.definitions.class(written.class()).is_none()
        {
            let class = rules.schemas.class(written.class()).map_or(written.class(), |class| &class.label).into();
            return Err(Unsupported::Class { game: game.profile.name.clone(), class });
        }
        if !is_own {
            written.brushes.extend(has_brushes.then(MapBrush::default));
            (*name, *entity) = map_keys::entity(&written, &[], &mut Vec::new());
        }
        Ok(())
    }

    fn brush(&mut self, id: Id, object: &mut Object, new_id: &mut dyn FnMut() -> Id) -> Result<(), Unsupported> {
        self.set_fixed_name(id, object, "")?;
        let Map { level, rules, .. } = self.map;
        let before = level.get(id).filter(|old| old.parent == object.parent).and_then(|old| old.brush());
        let Object { parent, kind: Kind::Brush(brush), .. } = object else { return Ok(()) };
        refuse_if(before.is_some_and(|old| old.smooth != brush.smooth), "smooth shading")?;
        brush.smooth = 0.0;
        let old_faces = before.map(|old| &old.faces).filter(|faces| faces.len() == brush.faces.len());
        for (index, face) in brush.faces.iter_mut().enumerate() {
            self.face(face, old_faces.map(|faces| &faces[index]))?;
        }
        if before.is_some_and(|old| (old.detail, old.solid) != (brush.detail, brush.solid)) {
            *parent = self.holder_for(brush, *parent, new_id)?;
        }
        let holder = parent.and_then(|parent| self.get(parent)).map(Keys::of).unwrap_or_default();
        brushes::follow_holder(brush, &holder, rules.format.engine);
        Ok(())
    }

    fn face(&mut self, face: &mut Face, before: Option<&Face>) -> Result<(), Unsupported> {
        let rules = self.map.rules;
        let is_changed = |test: fn(&Face, &Face) -> bool| before.is_some_and(|old| test(old, face));
        let is_painted = is_changed(|old, now| old.material != now.material);
        refuse_if(!is_painted && is_changed(|old, now| old.portalable != now.portalable), "which faces take portals")?;
        refuse_if(is_changed(|old, now| old.light_texel != now.light_texel), "a face's own size of lightmap texel")?;
        refuse_if(is_changed(|old, now| old.blend != now.blend), BLEND)?;
        let has_new_role = is_changed(|old, now| old.role != now.role);
        face.blend = None;
        (face.portalable, face.light_texel, face.material) = (false, 0.0, brushes::texture_name(&face.material));
        if has_new_role && brushes::role_of(face, rules) != face.role {
            brushes::clear_role_flags(face);
            if !is_painted && brushes::role_of(face, rules) != face.role {
                let tool = tool_texture(face.role, rules.format.engine, &face.material);
                face.material = tool.ok_or(Unsupported::Thing("that role apart from a texture that has it"))?;
            }
        }
        if is_painted || before.is_none() {
            check_keys(&[(face.material.to_string(), String::new())], &[])?;
        }
        face.role = brushes::role_of(face, rules);
        if rules.format.alignment == Some(Alignment::Standard)
            && let Some(axes) = brushes::map_face(face, None).standard_axes_if_other()
        {
            [face.u, face.v] = brushes::level_axes(axes, DVec2::ONE);
            self.is_approximate = true;
        }
        Ok(())
    }

    /// For a brush that has been made detail, passable or neither. Quake 2 and 3 have a flag, and the others classes.
    fn holder_for(
        &mut self,
        brush: &mut Brush,
        parent: Option<Id>,
        new_id: &mut dyn FnMut() -> Id,
    ) -> Result<Option<Id>, Unsupported> {
        let holder = parent.and_then(|parent| self.get(parent)).filter(|holder| !is_folder(holder));
        let class = holder.map(|holder| Keys::of(holder).class().to_owned());
        let is_free = class.as_deref().is_none_or(|class| is_group_class(class) || class == "func_illusionary");
        refuse_if(!is_free, "detail or passable brushes in an entity")?;
        let folder = holder.map_or(parent, |holder| holder.parent);
        if matches!(self.map.rules.format.engine, Engine::Quake2 | Engine::Quake3) {
            refuse_if(!brush.solid, "a passable brush apart from a texture that makes it so")?;
            for face in &mut brush.faces {
                let [contents, surface, value] = brushes::flags(face).unwrap_or_default();
                let contents = contents & !map_keys::DETAIL_BIT | (i64::from(brush.detail) * map_keys::DETAIL_BIT);
                brushes::set_flags(face, [contents, surface, value]);
            }
            return Ok(if class.is_some_and(|class| class != "func_group") { folder } else { parent });
        }
        let class = match (brush.detail, brush.solid) {
            (false, true) => return Ok(folder),
            (true, true) => "func_detail",
            (true, false) if self.map.rules.format.engine == Engine::Quake => "func_detail_illusionary",
            (_, false) => "func_illusionary",
        };
        let id = *self.new_holders.entry((class, folder)).or_insert_with(new_id);
        let mut holder = Object::new("", Kind::Entity(Entity::new(class, Transform::default()))).under(folder);
        self.other(id, &mut holder, true)?;
        self.objects.insert(id, holder);
        Ok(Some(id))
    }
}

/// Quake 2 has its tools in each unit's folder, so that of the face's texture is kept.
pub(crate) fn tool_texture(role: Role, engine: Engine, texture: &AssetPath) -> Option<AssetPath> {
    let name = match (role, engine) {
        (Role::Nodraw, Engine::Quake3) => "caulk",
        (Role::Nodraw, Engine::HalfLife) => "null",
        (Role::Nodraw, Engine::Quake | Engine::Other) => "skip",
        (Role::Skip, Engine::Quake2 | Engine::Quake3) => "skip",
        (Role::Skip, _) => "hintskip",
        (Role::Trigger, Engine::HalfLife) => "aaatrigger",
        (Role::Sky, Engine::HalfLife) => "sky",
        (Role::Clip | Role::Trigger | Role::Hint, _) => role.name(),
        _ => return None,
    };
    Some(match engine {
        Engine::Quake2 => texture.sibling(name),
        Engine::Quake3 => format!("common/{name}").into(),
        _ => name.into(),
    })
}
