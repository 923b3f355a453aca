//! The built-in classes. A new one is a file here and a line in the list.

mod air;
mod animated;
mod breakable;
mod camera;
mod catcher;
mod clouds;
mod common;
mod decal;
mod doors;
mod elements;
mod emitter;
mod fizzler;
mod floor_button;
mod foliage_exclusion;
mod ladder;
mod light;
mod light_volume;
mod logic;
mod mover;
mod pickup;
mod player;
mod player_start;
mod portal;
mod prop;
mod reflection_probe;
mod rotator;
mod salvage;
mod skybox;
mod sliceable;
mod sound;
mod spawner;
mod storage_box;
mod sun;
mod train;
mod trigger;
mod walker;

use transom_core::ClassSchema;

use crate::sim::registry::{Class, Registry};

impl Default for Registry {
    fn default() -> Self {
        let complete =
            |group, class: Class| Class { schema: ClassSchema::clone(&class.schema).completed(group).into(), ..class };
        let classes =
            all().into_iter().flat_map(|(group, classes)| classes.into_iter().map(move |class| complete(group, class)));
        Self::new(classes.collect(), [player::class(), breakable::debris(), sliceable::piece()])
    }
}

/// By the palette's headings.
fn all() -> Vec<(&'static str, Vec<Class>)> {
    let kit = vec![
        doors::sliding_door(),
        floor_button::class(),
        doors::wall_button(),
        prop::class(),
        spawner::dropper(),
        fizzler::class(),
        spawner::launcher(),
        catcher::class(),
        prop::energy_ball(),
    ];
    let triggers = vec![
        trigger::plain(),
        trigger::goal(),
        trigger::hurt(),
        trigger::push(),
        trigger::teleport(),
        trigger::destination(),
        trigger::remove(),
        trigger::change_level(),
    ];
    let movers = vec![
        doors::turning_door(),
        doors::lift(),
        train::class(),
        train::point(),
        rotator::class(),
        ladder::class(),
        breakable::class(),
        animated::class(),
    ];
    vec![
        (
            "Basics",
            vec![player_start::class(), emitter::class(), emitter::zone(), decal::class(), foliage_exclusion::class()],
        ),
        (
            "Light and sky",
            vec![
                sun::class(),
                light::point(),
                light::spot(),
                light_volume::class(),
                reflection_probe::class(),
                skybox::class(),
                clouds::class(),
            ],
        ),
        ("Kit", kit),
        ("Portals", vec![portal::class(), pickup::gun(), portal::mirror(), portal::monitor()]),
        (
            "Cutting",
            vec![
                sliceable::class(),
                pickup::cutter(),
                salvage::class(),
                air::class(),
                air::valve(),
                elements::source(),
                sliceable::explosion(),
            ],
        ),
        ("Triggers", triggers),
        ("Movers", movers),
        (
            "Logic",
            vec![logic::relay(), logic::auto(), logic::timer(), logic::counter(), logic::branch(), logic::logic_gate()],
        ),
        ("AI", vec![walker::seed(), walker::class()]),
        ("Storage", vec![storage_box::class(), spawner::plain()]),
        ("Sound and camera", vec![sound::class(), sound::voice_line(), camera::class()]),
    ]
}

#[cfg(test)]
mod tests {
    use transom_core::Component;
    use transom_core::component;

    use super::*;

    #[test]
    fn a_class_declares_the_components_that_its_properties_are_for() {
        let keys = [
            (component::MODEL.name(), Component::Model),
            (component::FRAME.name(), Component::Frame),
            (component::ENABLED.name(), Component::Switch(component::ENABLED)),
            (component::ON.name(), Component::Switch(component::ON)),
            (component::SEALS.name(), Component::Door),
            (component::PATH.name(), Component::PathFollower),
            (component::REACH.name(), Component::NavSeed),
            (component::HELD.name(), Component::Sliceable),
            (component::BLAST.name(), Component::Explosive),
            (component::PRESSURE.name(), Component::Air),
        ];
        for class in &Registry::default().schemas().classes {
            for (name, component) in keys {
                assert_eq!(class.property(name).is_some(), class.has(component), "{}: {name}", class.name);
            }
        }
    }
}
