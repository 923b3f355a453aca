//! Every place in which a level names a clip of a model.

use std::collections::BTreeMap;

use transom_core::component::MODEL;
use transom_core::{AssetPath, ClassSchema, Id, PropertyKind, PropertySchema, Schemas};
use transom_level::{Entity, Instance, Kind, Level, Names, Object, Target, Tree, Wire};

use super::links::Scope;

/// The inputs whose value is the name of a clip.
const PLAYING_INPUTS: [&str; 2] = ["play", "play_next"];

/// The level with a clip going by its new name, wherever it is that of a model for which `is_model` holds.
pub(crate) fn with_clip_renamed(
    level: &Level,
    scope: &Scope,
    is_model: &dyn Fn(&AssetPath) -> bool,
    [from, to]: [&str; 2],
) -> Level {
    let (mut tree, mut names) = (Tree::default(), Names::default());
    let mut members = BTreeMap::new();
    for (id, object) in level.objects.iter().filter(|(_, object)| object.brush().is_none()) {
        for (id, _) in tree.update(*id, Some(object), &scope.assets) {
            if let Some(entity) = tree.get(id).filter(|object| object.entity().is_some()) {
                names.set(&entity.name, id, true);
            }
        }
        if let Some(instance) = instance_of(object) {
            members.insert(*id, scope.assets.prefab(&instance.prefab));
        }
    }
    let clip = Clip { from: from.to_lowercase(), to, is_model, schemas: &scope.schemas, tree, names };
    let mut renamed = level.clone();
    for (id, before) in &level.objects {
        let mut object = match &before.kind {
            Kind::Model(placement) if !clip.is_named(&placement.clip) => continue,
            Kind::Model(_) | Kind::Entity(_) | Kind::Prefab(_) | Kind::Group(_) => Object::clone(before),
            _ => continue,
        };
        match (&mut object.kind, members.get(id)) {
            (Kind::Model(placement), _) if is_model(&placement.model) => placement.clip = to.into(),
            (Kind::Entity(entity), _) => clip.rename_in_entity(*id, entity),
            (Kind::Prefab(instance), Some(prefab)) => clip.rename_in_instance(*id, instance, prefab),
            (Kind::Group(group), Some(prefab)) => {
                group.editing.iter_mut().for_each(|instance| clip.rename_in_instance(*id, instance, prefab))
            }
            _ => {}
        }
        if object != **before {
            renamed.objects.insert_mut(*id, object.into());
        }
    }
    renamed
}

fn instance_of(object: &Object) -> Option<&Instance> {
    object.instance().or_else(|| object.group()?.editing.as_deref())
}

struct Clip<'a> {
    /// In lower case, since clips are found in any.
    from: String,
    to: &'a str,
    is_model: &'a dyn Fn(&AssetPath) -> bool,
    schemas: &'a Schemas,
    tree: Tree,
    names: Names,
}

impl Clip<'_> {
    fn is_named(&self, name: &str) -> bool {
        name.to_lowercase() == self.from
    }

    fn has_model(&self, class: &ClassSchema, entity: &Entity) -> bool {
        class.model(&entity.properties).is_some_and(|model| (self.is_model)(&model))
    }

    /// Those that name the clip, if only by default.
    fn properties_of(&self, entity: &Entity) -> Vec<&PropertySchema> {
        let Some(class) = self.schemas.class(&entity.class) else { return Vec::new() };
        let names_it = |property: &&PropertySchema| {
            property.kind == PropertyKind::Clip
                && property.as_text(&entity.properties).is_some_and(|name| self.is_named(name))
                && self.has_model(class, entity)
        };
        class.properties.iter().filter(names_it).collect()
    }

    fn rename_in_entity(&self, id: Id, entity: &mut Entity) {
        for property in self.properties_of(entity) {
            property.store(&mut entity.properties, self.to.into());
        }
        entity.wires.iter_mut().for_each(|wire| self.rename_in_wire(id, wire));
    }

    /// What the prefab itself has is renamed in its own file.
    fn rename_in_instance(&self, id: Id, instance: &mut Instance, prefab: &Level) {
        for (own, overrides) in &mut instance.overrides {
            let Some(mut entity) = prefab.get(*own).and_then(|object| object.entity()).cloned() else { continue };
            entity.properties.extend(overrides.clone());
            for property in self.properties_of(&entity) {
                if overrides.contains_key(&property.name) || overrides.contains_key(MODEL.name()) {
                    overrides.insert(property.name.clone(), self.to.into());
                }
            }
        }
        for (own, wires) in &mut instance.wires {
            wires.iter_mut().for_each(|wire| self.rename_in_wire(id.member(*own), wire));
        }
    }

    /// Unless it also reaches another model, which still needs the old name.
    fn rename_in_wire(&self, sender: Id, wire: &mut Wire) {
        if !PLAYING_INPUTS.contains(&wire.input.as_str()) || !self.is_named(&wire.value) {
            return;
        }
        let targets = match &wire.to {
            Target::Id(id) => vec![*id],
            Target::Name(pattern) => self.names.matching(pattern),
            Target::Itself => vec![sender],
            Target::Activator | Target::Player => Vec::new(),
        };
        let has_model = Vec::from_iter(targets.into_iter().filter_map(|id| {
            let entity = self.tree.get(id)?.entity()?;
            let class = self.schemas.class(&entity.class)?;
            class.model(&entity.properties).map(|model| (self.is_model)(&model))
        }));
        if !has_model.is_empty() && !has_model.contains(&false) {
            wire.value = self.to.into();
        }
    }
}
