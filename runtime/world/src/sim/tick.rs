//! One step of a world, phase by phase.

use std::sync::Arc;

use glam::Vec3;
use transom_core::{Component, Id};
use transom_level::replay::Input;

use super::destruction::elements::Element;
use super::destruction::{self, bodies, cutter, strain};
use super::life::{self, DEATH_SECONDS};
use super::physics::Physics;
use super::player::{Medium, Player};
use super::portals::straddling::{self, Proxy};
use super::portals::{self, gun, passing};
use super::{Simulation, behaviour, carrying, delivery, effects, moving, riding, spawning, triggers};
use crate::clock::TICK;
use crate::entities::appearance::Appearance;
use crate::entities::{Entities, PLAYER};
use crate::scene::{ABYSS, StaticScene};

/// While editing, only clips, particles and what follows them move.
pub(crate) fn tick(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, input: &Input) {
    animate(scene, entities, sim);
    if !sim.is_playing {
        moving::move_followers(scene, entities, sim);
        return portals::refresh_portals(scene, entities, sim);
    }
    let input = read_input(sim, input);
    delivery::deliver(scene, entities, sim);
    run_behaviours(scene, entities, sim);
    let proxies = pre_physics(scene, entities, sim, &input);
    sim.physics.step();
    post_physics(scene, entities, sim, proxies);
    move_player(scene, entities, sim, &input);
    destruction::spread_elements(scene, entities, sim);
    triggers::sense(scene, entities, sim);
    delivery::deliver(scene, entities, sim);
    clean_up(scene, entities, sim);
}

fn animate(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    effects::step_effects(scene, entities, sim);
    let now = entities.clock.time();
    entities.visit_changed(|entity| {
        let is_still =
            entity.previous == entity.poses() && entity.appearance.animator.is_none() && entity.emitter.is_none();
        if entity.stored || is_still {
            return false;
        }
        let entity = Arc::make_mut(entity);
        entity.previous = entity.poses();
        if let Some((animator, model)) = entity.appearance.animated_mut() {
            animator.step(model, now);
        }
        if let Some(emitter) = &mut entity.emitter {
            emitter.has_jumped = false;
            emitter.bursts.clear();
        }
        entity.appearance.animator.is_some()
    });
}

/// Records the input, and gives what the player can do of it.
fn read_input(sim: &mut Simulation, input: &Input) -> Input {
    if let Ok(replay) = &mut sim.recording {
        replay.push(*input);
    }
    let is_free = sim.died_at.is_none() && sim.cutscene.is_none();
    let input = if is_free { *input } else { Input::default() };
    let is_frozen = sim.destruction.elements_of(PLAYER).contains(&Element::Freezing);
    sim.player.begin_tick(input.turn);
    Input { walk: input.walk * if is_frozen { 0.5 } else { 1.0 }, ..input }
}

fn run_behaviours(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let is_active = |id: &Id| entities.get(*id).is_some_and(|entity| !entity.stored);
    for id in Vec::from_iter(sim.behaviours.awake().filter(is_active)) {
        behaviour::dispatch(scene, entities, sim, id, None, |behaviour, context| behaviour.tick(context));
    }
    moving::move_followers(scene, entities, sim);
}

/// The player's tools and hands, and all that makes or pushes bodies.
fn pre_physics(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, input: &Input) -> Vec<Proxy> {
    sim.cutter.is_in_hand ^= input.swap;
    if sim.holds_cutter() {
        cutter::use_cutter(scene, entities, sim, input.shoot)
    } else {
        gun::shoot(scene, entities, sim, input.shoot)
    }
    destruction::step_destruction(scene, entities, sim);
    straddling::open_portals(scene, entities, sim);
    if input.interact {
        carrying::interact(scene, entities, sim);
    }
    carrying::steer_held(scene, entities, sim);
    moving::float_props(scene, entities, sim);
    let proxies = straddling::straddle(entities, sim);
    let props = entities.loose.iter().filter_map(|id| entities.get(*id)).filter(|prop| !prop.stored);
    sim.physics.trunks.follow(&mut sim.physics.world, scene, sim.player.feet, props.map(|prop| prop.pose.translation));
    place_player_collider(scene, &mut sim.physics, &sim.player);
    proxies
}

fn place_player_collider(scene: &StaticScene, physics: &mut Physics, player: &Player) {
    // Where the prop that it rides is about to lift it, or sweeps would stop that prop at its feet.
    let ridden = player.ground.and_then(|ground| physics.world.bodies.get(ground.body?));
    let rise = ridden.filter(|body| body.is_dynamic()).map_or(0.0, |body| body.linvel().y.max(0.0) * TICK);
    let (pose, hull) = player.hull(&scene.settings);
    physics.place_player((pose.append_translation(Vec3::Y * rise), hull), !player.noclip, player.grounded);
}

/// Entities follow their bodies.
fn post_physics(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, proxies: Vec<Proxy>) {
    straddling::recall_proxies(entities, sim, proxies);
    moving::follow_bodies(entities, &mut sim.physics);
    passing::pass_props(entities, sim);
    bodies::follow_parts(scene, entities, sim);
    strain::break_overloaded(scene, entities, sim);
}

fn move_player(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, input: &Input) {
    riding::ride_prop(scene, entities, sim);
    let medium = medium(scene, entities, sim);
    passing::step_player(scene, entities, sim, input, medium);
    moving::push_props(scene, entities, &mut sim.physics, &mut sim.player);
    life::follow_player(entities, sim);
    moving::move_followers(scene, entities, sim);
}

fn medium(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Medium {
    let (feet, height) = (sim.player.feet, scene.settings.player_height);
    let is_ladder = |id| entities.get(id).is_some_and(|entity| entity.has(Component::Ladder));
    Medium {
        in_portal: false,
        at_ladder: sim.triggers.around(PLAYER).any(is_ladder),
        wet: [0.25, 0.65].map(|share| scene.objects.is_water_at(feet + Vec3::Y * height * share)),
    }
}

/// Removes what has faded, fallen out of the level or been heard to its end.
fn clean_up(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let (now, floor) =
        (entities.clock.time(), scene.bounds().map_or(0.0, |bounds| bounds.min.y).min(sim.start.feet.y) - ABYSS);
    let is_gone = |id: &Id| {
        entities.get(*id).filter(|entity| !entity.stored).is_some_and(|entity| {
            entity.appearance.fading_since.is_some_and(|since| now - since >= Appearance::FADE)
                || entity.loose().is_some() && entity.pose.translation.y < floor
        })
    };
    let gone: Vec<Id> = entities.fading.union(&entities.loose).copied().filter(is_gone).collect();
    for id in gone {
        spawning::remove(scene, entities, sim, id);
    }
    sim.voices.forget_ended(now);
    sim.player_state.forget_ended(now);
    let has_fallen = sim.player.feet.y < floor && !sim.player.noclip;
    if has_fallen || sim.died_at.is_some_and(|time| now - time >= DEATH_SECONDS) {
        life::respawn(scene, entities, sim);
    }
}

#[cfg(test)]
mod tests {
    use transom_core::Body;
    use transom_core::ClassSchema;
    use transom_core::Outline;
    use transom_core::Signal;
    use transom_core::Transform;
    use transom_level::Entity;

    use super::*;
    use crate::entities::handle;
    use crate::sim::behaviour::Behaviour;
    use crate::sim::context::Context;
    use crate::sim::registry::{Class, Registry};
    use crate::sim::start;

    /// Its state is the events that it has had.
    #[derive(Default)]
    struct Log(Vec<&'static str>);

    impl Behaviour for Log {
        fn spawned(&mut self, _: &mut Context) {
            self.0.push("spawned");
        }

        fn begin(&mut self, _: &mut Context) {
            self.0.push("begin");
        }

        fn tick(&mut self, context: &mut Context) {
            self.0.push("tick");
            assert!(context.send(context.entity(), "echo", "").is_ok());
            // None of these may reach physics.
            let nowhere = handle::Pose::at([f32::NAN; 3]);
            assert!(context.move_to(nowhere).share == 0.0 && !context.teleport(handle::Entity::PLAYER, nowhere));
        }

        fn receive(&mut self, _: &mut Context, _: &str, _: &str) {
            self.0.push("receive");
        }

        fn touched(&mut self, _: &mut Context, _: handle::Entity, _: bool) {
            self.0.push("touched");
        }

        fn state(&self) -> String {
            self.0.join(" ")
        }
    }

    #[test]
    fn behaviours_run_before_triggers_and_those_before_the_last_signals() -> Result<(), String> {
        let (body, inputs) = (Body::Volume([0; 3]), vec![Signal::new("echo", "")]);
        let schema = ClassSchema { body, inputs, outline: Outline::Box, ..ClassSchema::new("log", "", "", "") };
        let class = Class::new(schema, &[Component::Trigger]).behaviour(Log::default);
        let registry = Registry::new(vec![class], [(); 3].map(|()| Class::new(ClassSchema::default(), &[])));
        let (scene, entities) = (&StaticScene::empty(), &mut Entities::default());
        let sim = &mut Simulation::new(registry, &scene.assets, None, scene.settings.gravity);
        start::start_play(scene, entities, sim, None);
        let id = spawning::spawn(scene, entities, sim, Entity::new("log", Transform::default()))?;
        tick(scene, entities, sim, &Input::default());
        assert_eq!(sim.behaviours.state(id).as_deref(), Some("spawned begin tick touched receive"));
        Ok(())
    }
}
