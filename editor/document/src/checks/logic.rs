//! What is wrong with wires and with links between entities.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use transom_core::component::{AT_START, CAMERA, DESTINATION, LINKED, PAIRS_WITH_GUN};
use transom_core::{ClassSchema, Component, Id, Problem, ProblemKind, PropertyKind, PropertySchema, Severity};
use transom_level::{Kind, Object, Target, Wire};

use super::placement;
use crate::index::Indexes;
use crate::index::storage_boxes;
use crate::model::level_file::LevelFile;

/// In metres. Props whose middles round to the same multiple of this are at one spot.
const SPOT: f32 = 0.02;

pub(crate) type Fault = (ProblemKind, String);

/// Whether its entity does nothing without it.
fn is_required(class: &ClassSchema, property: &PropertySchema) -> bool {
    let links = [(Component::Teleport, DESTINATION), (Component::Monitor, CAMERA)];
    matches!(property.kind, PropertyKind::Stored(_) | PropertyKind::Level)
        || links.iter().any(|(component, key)| class.has(*component) && property.name == key.name())
}

/// The entities that some wire or property reaches.
#[derive(Default)]
struct Reached {
    by_wire: HashSet<Id>,
    by_property: HashSet<Id>,
    /// By a wire that may turn them on.
    enabled: HashSet<Id>,
    /// A project's own class may send to any entity that has a name.
    has_own_classes: bool,
}

/// The shape of an entity's parts decides only whether it is stored, and a model that and which bones there are.
pub(crate) fn bears_on_logic(indexes: &Indexes, was: &Object, is: &Object) -> bool {
    let model =
        |object: &Object| if let Kind::Model(placement) = &object.kind { Some(placement.model.clone()) } else { None };
    let is_part = || is.parent.is_some_and(|parent| indexes.entity_of(parent).is_some());
    was.entity().or(is.entity()).is_some()
        || was.parent != is.parent
        || model(was) != model(is)
        || (is_part() || model(is).is_some()) && storage_boxes::storage_boxes(indexes).next().is_some()
}

pub(crate) fn fault_problem(indexes: &Indexes, id: Id, (kind, text): Fault) -> Problem {
    Problem::new(Severity::Warning, kind, format!("{} {text}", indexes.label_of(id))).on(id)
}

pub(crate) fn wiring_problems(indexes: &Indexes, file: &LevelFile) -> Vec<Problem> {
    let has_own_classes =
        indexes.schemas.classes.iter().any(|class| class.is_custom && indexes.usage.classes.contains_key(&class.name));
    let mut reached = Reached { has_own_classes, ..Reached::default() };
    for (id, entity) in indexes.links.linked() {
        for wire in &entity.wires {
            let receivers = indexes.links.receivers(id, wire);
            reached.enabled.extend(receivers.iter().filter(|_| matches!(wire.input.as_str(), "enable" | "switch")));
            reached.by_wire.extend(receivers);
        }
        reached.by_property.extend(entity.links().filter(|(key, _)| *key != ClassSchema::FOLLOWS).map(|(_, id)| id));
    }
    let is_demanding = |class: &&ClassSchema| {
        class.needs_wires
            || class.has(Component::Portal)
            || class.has(Component::Door)
            || class.properties.iter().any(|property| is_required(class, property))
    };
    let demanding =
        indexes.schemas.classes.iter().filter(is_demanding).filter_map(|class| indexes.usage.classes.get(&class.name));
    let suspects: BTreeSet<Id> =
        demanding.flatten().copied().chain(indexes.links.ids()).chain(storage_boxes::stored_objects(indexes)).collect();
    let of_entity = |id| entity_faults(indexes, file, id, &reached).into_iter().map(move |fault| (id, fault));
    let loops = wire_loops(indexes).into_iter().map(|ids| {
        let names: Vec<_> = ids.iter().take(8).map(|id| indexes.label_of(*id)).collect();
        (
            ids[0],
            (
                ProblemKind::WireLoop,
                format!("is in a loop of wires with no delay, which Play cuts off: {}", names.join(", ")),
            ),
        )
    });
    suspects
        .into_iter()
        .flat_map(of_entity)
        .chain(loops)
        .chain(coincident_props(indexes))
        .map(|(id, fault)| fault_problem(indexes, id, fault))
        .collect()
}

/// One for each spot that several props begin at, as when a duplicate has not been moved.
fn coincident_props(indexes: &Indexes) -> Vec<(Id, Fault)> {
    let mut spots = BTreeMap::<[i32; 3], Vec<Id>>::new();
    let loose = indexes.schemas.classes.iter().filter(|class| class.has(Component::Prop) || class.has(Component::Ball));
    for &id in loose.filter_map(|class| indexes.usage.classes.get(&class.name)).flatten() {
        let Some(entity) = indexes.entity(id).filter(|entity| entity.link(ClassSchema::FOLLOWS).is_none()) else {
            continue;
        };
        let center = if indexes.tree.has_children(id) { indexes.center_of(id) } else { None };
        let place = center.unwrap_or(entity.transform.position.as_vec3());
        spots.entry((place / SPOT).round().as_ivec3().into()).or_default().push(id);
    }
    let shared = spots.into_values().filter(|ids| ids.len() > 1 && !storage_boxes::is_stored(indexes, ids[0]));
    let fault = |count: usize| (ProblemKind::CoincidentProps, format!("is one of {count} props at the same spot"));
    shared.map(|ids| (ids[0], fault(ids.len()))).collect()
}

pub(crate) fn portals_linked_to(indexes: &Indexes, id: Id) -> impl Iterator<Item = Id> {
    let linking = indexes.links.namers(id).into_iter().filter(|(_, key)| *key == LINKED.name()).map(|(namer, _)| namer);
    linking.filter(|namer| indexes.class_of(*namer).is_some_and(|class| class.has(Component::Portal)))
}

fn entity_faults(indexes: &Indexes, file: &LevelFile, id: Id, reached: &Reached) -> BTreeSet<Fault> {
    let unused = || (ProblemKind::StoredUnused, "is stored, and nothing spawns it or brings it".to_owned());
    let Some((entity, class)) = indexes.entity(id).zip(indexes.class_of(id)) else {
        return (indexes.is_model(id) && !reached.by_property.contains(&id)).then(unused).into_iter().collect();
    };
    let mut faults: BTreeSet<_> = entity.wires.iter().filter_map(|wire| wire_fault(indexes, id, wire)).collect();
    let mut check = |is_so: bool, kind, text: &str| faults.extend(is_so.then(|| (kind, text.to_owned())));
    let carrier = entity.link(ClassSchema::FOLLOWS).and_then(|id| indexes.object(id));
    for property in &class.properties {
        let (value, label) = (&*property.value(&entity.properties), &property.label);
        let named = Id::of_value(value).map(|id| indexes.object(id));
        match &property.kind {
            PropertyKind::Stored(_) => check(
                !Id::of_value(value).is_some_and(|id| storage_boxes::can_be_copied(indexes, id)),
                ProblemKind::NoTemplate,
                "has nothing to copy",
            ),
            PropertyKind::Object(_) if named == Some(None) => {
                check(true, ProblemKind::DeadLink, &format!("names a missing object under {label}"))
            }
            PropertyKind::Object(_) if is_required(class, property) => check(
                named.is_none(),
                ProblemKind::NoEffect,
                &format!("has no {}: choose one in the Inspector, or use the Connect tool", property.name),
            ),
            PropertyKind::Bone if value != "" && carrier.is_some() => check(
                indexes.way_to_bone(id).is_none(),
                ProblemKind::MissingBone,
                &format!("follows something that has no bone {value}"),
            ),
            PropertyKind::Level if value == "" => check(true, ProblemKind::MissingLevel, "names no level"),
            PropertyKind::Level => {
                let is_missing = value.as_str().and_then(|name| file.sibling_level(name)).is_none();
                check(
                    is_missing,
                    ProblemKind::MissingLevel,
                    &format!("leads to {value}, but no such level is saved beside this one"),
                )
            }
            _ => {}
        }
    }
    if class.has(Component::Portal) {
        let partners: BTreeSet<Id> = portals_linked_to(indexes, id).chain(entity.link(LINKED.name())).collect();
        let is_paired = !partners.is_empty() || class.get(PAIRS_WITH_GUN, &entity.properties);
        check(!is_paired, ProblemKind::UnlinkedPortal, "leads nowhere: link it to another with the Connect tool");
        let names = Vec::from_iter(partners.iter().map(|id| indexes.label_of(*id))).join(", ");
        check(
            partners.len() > 1,
            ProblemKind::PortalPartners,
            &format!("opens to only one of its partners at a time: {names}"),
        );
    }
    let is_named = indexes.object(id).is_some_and(|object| !object.name.is_empty());
    let may_unlock =
        reached.enabled.contains(&id) || reached.has_own_classes && (is_named || reached.by_property.contains(&id));
    let is_locked = class.has(Component::Door) && !class.starts_enabled(&entity.properties);
    check(
        is_locked && !may_unlock && !placement::is_imported(indexes, id),
        ProblemKind::NeverUnlocked,
        "is locked, and no wire sends it \"enable\"",
    );
    let is_idle = class.has(Component::Spawner) && !class.get(AT_START, &entity.properties);
    check(is_idle && !reached.by_wire.contains(&id), ProblemKind::UnusedSpawner, "never spawns: no wire goes to it");
    let is_alone = entity.link(ClassSchema::FOLLOWS).is_none() && !reached.by_property.contains(&id);
    check(is_alone && storage_boxes::is_stored(indexes, id), unused().0, &unused().1);
    check(
        class.needs_wires && entity.wires.is_empty() && !placement::is_imported(indexes, id),
        ProblemKind::NoEffect,
        "has no effect: no wire leaves it",
    );
    faults
}

pub(crate) fn wire_fault(indexes: &Indexes, sender: Id, wire: &Wire) -> Option<Fault> {
    dead_end(indexes, sender, wire).or_else(|| bad_value(indexes, sender, wire))
}

fn bad_value(indexes: &Indexes, sender: Id, wire: &Wire) -> Option<Fault> {
    let Wire { input, value, .. } = wire;
    let class = match wire.to {
        _ if value.is_empty() => return None,
        Target::Player => &indexes.schemas.player,
        _ => indexes.class_of(*indexes.links.receivers(sender, wire).first()?)?,
    };
    let expected = class.input(input)?.takes.expected(value)?;
    Some((ProblemKind::BadValue, format!("sends \"{value}\" to \"{input}\", which takes {expected}")))
}

fn dead_end(indexes: &Indexes, sender: Id, wire: &Wire) -> Option<Fault> {
    let (Wire { output, input, .. }, receivers) = (wire, indexes.links.receivers(sender, wire));
    let takes = |class: &ClassSchema| class.input(input).is_some();
    let unknown = |taker: &str| (ProblemKind::UnknownInput, format!("sends \"{input}\", which {taker} does not take"));
    match &wire.to {
        _ if indexes.class_of(sender)?.output(output).is_none() => {
            Some((ProblemKind::UnknownOutput, format!("has a wire from \"{output}\", which it never fires")))
        }
        Target::Player => (!takes(&indexes.schemas.player)).then(|| unknown("the player")),
        Target::Activator => (!indexes.schemas.classes.iter().chain([&indexes.schemas.player]).any(takes))
            .then(|| unknown("an activator")),
        Target::Name(name) if receivers.is_empty() => {
            Some((ProblemKind::DeadWire, format!("has a wire to \"{name}\", and no entity has such a name")))
        }
        _ if receivers.is_empty() => {
            Some((ProblemKind::DeadWire, format!("sends \"{input}\" on \"{output}\" to an entity that is gone")))
        }
        _ => (!receivers.iter().filter_map(|id| indexes.class_of(*id)).any(takes))
            .then(|| unknown(indexes.label_of(receivers[0]))),
    }
}

/// Those that pass on at once what an entity passes on at once.
fn echoes(indexes: &Indexes, id: Id) -> Vec<Id> {
    let Some((entity, class)) = indexes.entity(id).zip(indexes.class_of(id)) else { return Vec::new() };
    let is_echo = |wire: &&Wire| class.inputs.iter().any(|input| input.echo.as_ref() == Some(&wire.output));
    let wires = entity.wires.iter().filter(|wire| wire.delay == 0.0 && wire.limit == 0).filter(is_echo);
    let all = wires.flat_map(|wire| indexes.links.receivers(id, wire).into_iter().map(move |to| (to, wire)));
    all.filter(|(to, wire)| {
        indexes.class_of(*to).and_then(|class| class.input(&wire.input)).is_some_and(|input| input.echo.is_some())
    })
    .map(|echo| echo.0)
    .collect()
}

/// At least one from each tangle, by a walk that goes as deep as it can.
pub(crate) fn wire_loops(indexes: &Indexes) -> Vec<Vec<Id>> {
    let (mut loops, mut is_on_path) = (Vec::new(), HashMap::new());
    for (start, _) in indexes.links.linked() {
        let mut path: Vec<(Id, Vec<Id>)> = Vec::new();
        let mut next = Some(start);
        while next.is_some() || !path.is_empty() {
            match next.map(|id| (id, is_on_path.get(&id))) {
                Some((id, None)) => {
                    is_on_path.insert(id, true);
                    path.push((id, echoes(indexes, id)));
                }
                Some((id, Some(true))) if loops.len() < 20 => {
                    loops.push(path.iter().map(|step| step.0).skip_while(|other| *other != id).collect())
                }
                Some(_) => {}
                None => is_on_path.extend(path.pop().map(|(id, _)| (id, false))),
            }
            next = path.last_mut().and_then(|(_, onward)| onward.pop());
        }
    }
    loops
}
