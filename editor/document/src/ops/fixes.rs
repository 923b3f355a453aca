//! Quick fixes for the problems that have an obvious one.

use glam::DVec3;
use transom_core::component::{AT_START, TEMPLATE};
use transom_core::{Id, Problem, ProblemKind, Value};
use transom_level::{Entity, Motion, Wire};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};

use super::placing::{self, Placeable};
use super::{objects, storing, wiring};
use crate::checks::{logic, placement, skipped};
use crate::document::{Document, Transaction};
use crate::error::EditError;

const LOOP_DELAY: f64 = 0.1;

/// What [`fix_problem`] would do, in words for a button.
pub fn remedy(document: &Document, problem: &Problem) -> Option<&'static str> {
    let can_change_wires =
        problem.object.is_some_and(|id| document.owns(id) || wiring::inherited_wire_count(document, id) == 0);
    Some(match problem.kind {
        ProblemKind::DeadWire | ProblemKind::UnknownInput | ProblemKind::UnknownOutput if can_change_wires => {
            "Remove wire"
        }
        ProblemKind::WireLoop if can_change_wires => "Add a delay",
        ProblemKind::DeadLink => "Clear it",
        ProblemKind::NoTemplate => "Give it one",
        ProblemKind::UnusedSpawner => "Spawn at the start",
        ProblemKind::StoredUnused => "Add a spawner",
        ProblemKind::InsideWall if problem.object.is_some_and(|id| document.owns(id)) => "Move it out",
        ProblemKind::NoPlayerStart => "Add one",
        // A compiler would not heed it.
        ProblemKind::Leak if !document.is_map() => "Mark outdoor",
        ProblemKind::ImportSkipped if skipped::is_remembered(&document.level().settings.properties) => "Dismiss",
        _ => return None,
    })
}

/// Anything new is put at `spot`.
pub fn fix_problem(tx: &mut Transaction, problem: &Problem, spot: DVec3) -> Result<(), EditError> {
    let (label, id) = (remedy(tx, problem).ok_or(EditError::NoFix)?, problem.object.unwrap_or(Id(0)));
    let add = |tx: &mut Transaction, class: &str| {
        let class = Placeable::Class(tx.schemas().built_in_name(class).into());
        let object = Motion::Move(spot).applied_to(&placing::instantiate(tx, &class)?, true);
        tx.add([object]).map(|ids| ids[0])
    };
    let entity = tx.indexes().entity(id).cloned().unwrap_or_else(|| Entity::new("", Default::default()));
    tx.name_step(label);
    match problem.kind {
        ProblemKind::NoPlayerStart => add(tx, "player_start").map(drop),
        ProblemKind::Leak => tx.set_setting(ENCLOSURE, OUTDOOR),
        ProblemKind::ImportSkipped => {
            tx.change_settings(|settings| skipped::dismiss(&mut settings.properties, problem))
        }
        ProblemKind::StoredUnused => {
            let spawner = add(tx, "spawner")?;
            wiring::set_property(tx, spawner, TEMPLATE.name(), id.to_value())?;
            wiring::set_property(tx, spawner, AT_START.name(), true.into())
        }
        ProblemKind::NoTemplate => storing::supply_template(tx, id),
        ProblemKind::UnusedSpawner => wiring::set_property(tx, id, AT_START.name(), true.into()),
        ProblemKind::InsideWall => {
            objects::apply_motion(tx, [id], Motion::Move(placement::way_out(tx.indexes(), id).unwrap_or_default()))
        }
        ProblemKind::DeadLink => {
            let dead: Vec<_> = entity.links().filter(|(_, named)| tx.object(*named).is_none()).collect();
            dead.into_iter().try_for_each(|(key, _)| wiring::set_property(tx, id, key, Value::Null))
        }
        ProblemKind::WireLoop => {
            let tangle = logic::wire_loops(tx.indexes()).into_iter().find(|ids| ids[0] == id).unwrap_or_default();
            let closes = |wire: &&Wire| {
                wire.delay == 0.0
                    && tx.indexes().links.receivers(id, wire).iter().any(|receiver| tangle.contains(receiver))
            };
            let closing: Vec<Wire> = entity.wires.iter().filter(closes).cloned().collect();
            wiring::change_wires(tx, id, |wires| {
                wires.iter_mut().filter(|wire| closing.contains(wire)).for_each(|wire| wire.delay = LOOP_DELAY)
            })
        }
        kind => {
            let is_it = |wire: &&Wire| {
                logic::wire_fault(tx.indexes(), id, wire)
                    .is_some_and(|fault| fault.0 == kind && problem.message.ends_with(&fault.1))
            };
            let faulty: Vec<Wire> = entity.wires.iter().filter(is_it).cloned().collect();
            wiring::change_wires(tx, id, |wires| wires.retain(|wire| !faulty.contains(wire)))
        }
    }
}
