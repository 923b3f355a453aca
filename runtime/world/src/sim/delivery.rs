//! Delivers signals to the behaviours that they are for.

use transom_core::{Id, ProblemKind};

use super::{Simulation, behaviour, spawning};
use crate::entities::signals::{Event, EventEndpoint, Message};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

const MAX_DELIVERIES_A_TICK: usize = 20_000;

/// Delivers all that is due, and all that this leads to at once.
pub(super) fn deliver(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    for (to, activator, input, value) in std::mem::take(&mut entities.signals.postponed) {
        behaviour::dispatch(scene, entities, sim, to, activator, |behaviour, context| {
            behaviour.receive(context, &input, &value)
        });
    }
    let mut received = 0;
    while let Some(message) = entities
        .signals
        .waiting
        .first_entry()
        .filter(|entry| entry.key().0 <= entities.clock.ticks)
        .map(|entry| entry.remove())
    {
        let (signals, Message { sender, wire, activator, .. }) = (&entities.signals, &message);
        let (from, source, value, activator) =
            (message.from.clone(), message.source.clone(), message.value.clone(), *activator);
        let Some(wire) = source.entity().map(|entity| &entity.wires[*wire]) else { continue };
        if let Some(names) = signals.loop_of(&message) {
            let names = names.into_iter().take(8).collect::<Vec<_>>().join(", ");
            entities.faults.add(
                ProblemKind::WireLoop,
                from.object,
                format!("A loop of wires with no delay was cut off: {names}"),
            );
        } else if received >= MAX_DELIVERIES_A_TICK {
            entities.signals.waiting.retain(|(due, _), _| *due > entities.clock.ticks);
            let message = format!(
                "{} and others sent over {MAX_DELIVERIES_A_TICK} signals at once; the rest were dropped",
                from.name
            );
            entities.faults.add(ProblemKind::WireFlood, from.object, message);
        } else {
            let receivers = entities.receivers(wire, *sender, activator);
            received += receivers.len().max(1);
            entities.signals.delivered.push(message);
            for to in receivers {
                receive(scene, entities, sim, (&from, &wire.output), to, (&wire.input, &value), activator);
            }
        }
    }
    entities.signals.delivered.clear();
}

fn receive(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    (from, output): (&EventEndpoint, &str),
    to: Id,
    (input, value): (&str, &str),
    activator: Option<Id>,
) {
    let (time, receiver) = (entities.clock.time(), entities.get(to));
    let Some(entity) = receiver.filter(|entity| !entity.stored && entity.class.input(input).is_some()) else {
        return;
    };
    let was_enabled = entity.enabled;
    let event = Event {
        time,
        from: from.clone(),
        output: output.into(),
        to: EventEndpoint::of(to, entity),
        input: input.into(),
        value: value.into(),
    };
    entities.signals.log(event);
    let input = match input {
        "remove" => return spawning::remove(scene, entities, sim, to),
        "switch" if was_enabled => "disable",
        "switch" => "enable",
        other => other,
    };
    if let "enable" | "disable" = input {
        entities.set_enabled(to, input == "enable");
    }
    if sim.behaviours.is_running(to) {
        return entities.signals.postponed.push((to, activator, input.into(), value.into()));
    }
    behaviour::dispatch(scene, entities, sim, to, activator, |behaviour, context| {
        behaviour.receive(context, input, value)
    });
}

/// Sends an input from outside the level, with the player for the activator. It arrives at once.
pub(crate) fn send(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    to: Id,
    input: &str,
    value: &str,
) {
    sim.spoil_recording("an input was sent by hand");
    tell(scene, entities, sim, None, to, input, value);
    deliver(scene, entities, sim);
}

/// The same from within a behaviour: what it leads to arrives later in the tick.
pub(super) fn tell(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    from: Option<Id>,
    to: Id,
    input: &str,
    value: &str,
) {
    let sender = from.and_then(|id| Some(EventEndpoint::of(id, entities.get(id)?)));
    let sender = sender.unwrap_or(EventEndpoint { entity: None, object: None, name: "By hand".into() });
    receive(scene, entities, sim, (&sender, ""), to, (input, value), from.or(Some(PLAYER)));
}
