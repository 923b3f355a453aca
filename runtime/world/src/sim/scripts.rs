//! Where classes in Luau join a world. The VM is `transom-script`'s, which a [`Registry`] is given.

use std::sync::Arc;

use transom_assets::Assets;
use transom_core::class_script::ClassScript;
use transom_core::{ClassSchema, ProblemKind};
use transom_scene::{SceneKind, SceneObject};

use super::Simulation;
use super::behaviour::{self, Behaviour};
use super::context::types::Error;
use super::registry::Registry;
use super::saved_state::SavedState;
use crate::entities::Entities;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;

/// Runs the scripts of one game, through all its levels.
pub trait ScriptHost: Send + Sync {
    /// Makes this the version of its class that entities get, and change to at [`Behaviour::reloaded`].
    fn set_class(&self, script: &Arc<ClassScript>);

    fn behaviour(self: Arc<Self>, script: &Arc<ClassScript>) -> Box<dyn Behaviour>;

    /// What belongs to no entity. It counts in the state hash.
    fn state(&self) -> String;

    /// The same, for a saved game.
    fn save(&self) -> Result<SavedState, Error>;

    /// A failure changes nothing.
    fn load(&self, state: &SavedState) -> Result<(), Error>;
}

/// With the classes that the assets bring.
pub(crate) fn with_classes(registry: Registry, assets: &Assets, host: Option<&Arc<dyn ScriptHost>>) -> Registry {
    let maker = |class: &ClassSchema| {
        let (script, host) = (assets.class_script(&class.name)?, host?.clone());
        host.set_class(&script);
        Some(Arc::new(move || host.clone().behaviour(&script)) as _)
    };
    registry.with(assets.classes().iter().map(|class| (class.clone(), maker(class))))
}

/// Gives a running level the scripts as they are now. Entities keep their state, their bodies and their models.
pub(crate) fn reload(scene: &mut StaticScene, entities: &mut Entities, sim: &mut Simulation, assets: &Assets) {
    sim.registry = with_classes(sim.program.clone(), assets, sim.scripts.as_ref());
    redeclare_all(scene, entities, sim);
    let scripted = Vec::from_iter(entities.iter().filter(|(_, entity)| entity.class.is_custom).map(|(id, _)| id));
    sim.spoil_recording("a script was reloaded");
    entities.faults.forget(ProblemKind::LuauError);
    for id in scripted {
        behaviour::run(scene, entities, sim, id, None, |behaviour, context| behaviour.reloaded(context));
    }
}

/// Of the entities whose classes have changed since they were made.
pub(crate) fn redeclare_all(scene: &mut StaticScene, entities: &mut Entities, sim: &Simulation) {
    for (id, entity) in entities.custom_mut() {
        let (old, new) = (&entity.class, sim.registry.class(&entity.class.name).map(|class| &class.schema));
        let is_changed = |new: &&Arc<ClassSchema>| {
            !Arc::ptr_eq(old, new)
                && (&old.properties, &old.inputs, &old.outputs) != (&new.properties, &new.inputs, &new.outputs)
        };
        if let Some(new) = new.filter(is_changed) {
            let is_as_baked = scene.baked.objects.get(&id) == Some(&entity.source);
            redeclare(entity, new);
            // Otherwise the next reloaded asset would take the entity for an edited one.
            if is_as_baked {
                scene.baked.objects.insert_mut(id, entity.source.clone());
            }
        }
    }
}

/// Takes the properties and the signals of a new schema. A value that was at its default follows that.
fn redeclare(entity: &mut EntityInstance, schema: &ClassSchema) {
    let mut data = entity.data().clone();
    data.properties.retain(|name, value| entity.class.property(name).is_none_or(|old| old.default != *value));
    data.properties = schema.resolve(&data.properties).0;
    entity.source = SceneObject { kind: SceneKind::Entity(data), ..SceneObject::clone(&entity.source) }.into();
    let ClassSchema { properties, inputs, outputs, .. } = schema.clone();
    entity.class = ClassSchema { properties, inputs, outputs, ..ClassSchema::clone(&entity.class) }.into();
}
