//! What is wrong with a level's logic, and how the obvious cases are mended.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use glam::{DVec3, Vec3};
use transom_formats::level::{ENDING, Entity, Kind, Object, Target, Wire};
use transom_formats::map::keys;
use transom_formats::visibility::{ENCLOSURE, Leak, OUTDOOR};
use transom_formats::{ClassSchema, Id, Problem, PropertyKind, PropertySchema, Severity, Value};
use transom_geometry::Ray;

use super::storing::template_property;
use crate::{Document, Motion, Placeable, Refusal};

/// How far inside a brush a point must be to count as in it, in metres.
const DEPTH: f64 = 0.01;
/// In metres. Props whose middles round to the same multiple of this are at one spot.
const SPOT: f32 = 0.02;
const LOOP_DELAY: f64 = 0.1;

type Fault = (&'static str, String);

/// Whether its entity does nothing without it.
fn is_required(property: &PropertySchema) -> bool {
    matches!(property.kind, PropertyKind::Stored(_) | PropertyKind::Level)
        || matches!(property.name.as_str(), "destination" | "camera")
}

/// The entities that some wire or property reaches.
#[derive(Default)]
struct Reached {
    by_wire: HashSet<Id>,
    by_property: HashSet<Id>,
}

impl Document {
    /// After an object has changed. `place` is where it was.
    pub(crate) fn recheck_logic(&mut self, id: Id, before: Option<&Object>, place: Option<[Vec3; 2]>) {
        if before.zip(self.object(id)).is_none_or(|(was, is)| self.bears_on_logic(was, is)) {
            self.checks.of_logic.take();
        }
        let is_brush = before.into_iter().chain(self.object(id)).any(|it| it.brush().is_some());
        let places = [place, self.shapes.surfaces.get(id)].into_iter().flatten().filter(|_| is_brush);
        for id in places.flat_map(|place| self.shapes.entities.overlapping(place)).chain([id]).collect::<Vec<_>>() {
            let class = self.class_of(id).filter(|_| !self.is_imported(id));
            if class.is_some_and(|it| it.needs_room) && self.way_out(id).is_some() {
                self.checks.in_walls.insert(id)
            } else {
                self.checks.in_walls.remove(&id)
            };
        }
    }

    /// The shape of an entity's parts decides only whether it is stored, and a model that and which bones there are.
    fn bears_on_logic(&self, was: &Object, is: &Object) -> bool {
        let model =
            |it: &Object| if let Kind::Model(placement) = &it.kind { Some(placement.model.clone()) } else { None };
        let is_part = || is.parent.is_some_and(|parent| self.entity_of(parent).is_some());
        was.entity().or(is.entity()).is_some()
            || was.parent != is.parent
            || model(was) != model(is)
            || (is_part() || model(is).is_some()) && self.storage_boxes().next().is_some()
    }

    /// Whether it is a portal with no surface right behind it. It works all the same, but is seldom meant to be there.
    fn is_adrift(&self, id: Id) -> bool {
        let portal = self.entity(id).filter(|_| self.class_of(id).is_some_and(|it| it.placing.fits_surface));
        portal.is_some_and(|Entity { transform, .. }| {
            let (at, back) = (transform.position.as_vec3(), transform.orientation().as_quat() * Vec3::NEG_Z);
            !self.meets_other_than(id, &Ray { origin: at - back * 0.05, direction: back }, 0.1)
        })
    }

    /// Such an entity may serve what has no class here.
    fn is_imported(&self, id: Id) -> bool {
        self.entity(id).is_some_and(|it| it.properties.contains_key(keys::IMPORTED))
    }

    fn warning(&self, id: Id, (kind, text): Fault) -> Problem {
        Problem::new(Severity::Warning, kind, format!("{} {text}", self.label_of(id))).on(id)
    }

    pub(crate) fn logic_problems(&self) -> impl Iterator<Item = Problem> {
        // Anything may be behind a portal, and there are few, so each is looked at anew.
        let fitted = self.schemas().classes.iter().filter(|class| class.placing.fits_surface);
        let adrift =
            fitted.filter_map(|class| self.checks.classes.get(&class.name)).flatten().filter(|id| self.is_adrift(**id));
        let adrift = adrift.map(|id| {
            self.warning(
                *id,
                ("portal-adrift", "lies on no surface: drag it by its face onto a wall or a floor".into()),
            )
        });
        let in_walls = self
            .checks
            .in_walls
            .iter()
            .map(|id| self.warning(*id, ("inside-wall", "is inside a wall".into())))
            .chain(adrift);
        self.checks.of_logic.get_or_init(|| self.wiring_problems()).iter().cloned().chain(in_walls)
    }

    fn wiring_problems(&self) -> Vec<Problem> {
        let mut reached = Reached::default();
        for (id, entity) in self.linked() {
            reached.by_wire.extend(entity.wires.iter().flat_map(|wire| self.receivers(id, wire)));
            reached
                .by_property
                .extend(entity.links().filter(|(key, _)| *key != ClassSchema::FOLLOWS).map(|(_, id)| id));
        }
        let is_demanding = |class: &&ClassSchema| {
            class.needs_wires || class.placing.fits_surface || class.properties.iter().any(is_required)
        };
        let demanding =
            self.schemas().classes.iter().filter(is_demanding).filter_map(|class| self.checks.classes.get(&class.name));
        let suspects: BTreeSet<Id> =
            demanding.flatten().chain(&self.checks.linked).copied().chain(self.stored()).collect();
        let of_entity = |id| self.faults(id, &reached).into_iter().map(move |fault| (id, fault));
        let loops = self.loops().into_iter().map(|ids| {
            let names: Vec<_> = ids.iter().take(8).map(|id| self.label_of(*id)).collect();
            (
                ids[0],
                (
                    "wire-loop",
                    format!("is in a loop of wires with no delay, which Play cuts off: {}", names.join(", ")),
                ),
            )
        });
        suspects
            .into_iter()
            .flat_map(of_entity)
            .chain(loops)
            .chain(self.coincident_props())
            .map(|(id, fault)| self.warning(id, fault))
            .collect()
    }

    /// One for each spot that several props begin at, as when a duplicate has not been moved.
    fn coincident_props(&self) -> Vec<(Id, Fault)> {
        let mut spots = BTreeMap::<[i32; 3], Vec<Id>>::new();
        for &id in ["prop", "energy_ball"].iter().filter_map(|class| self.checks.classes.get(*class)).flatten() {
            let Some(entity) = self.entity(id).filter(|entity| entity.link(ClassSchema::FOLLOWS).is_none()) else {
                continue;
            };
            let center = if self.tree.has_children(id) { self.center_of(id) } else { None };
            let place = center.unwrap_or(entity.transform.position.as_vec3());
            spots.entry((place / SPOT).round().as_ivec3().into()).or_default().push(id);
        }
        let shared = spots.into_values().filter(|ids| ids.len() > 1 && !self.is_stored(ids[0]));
        let fault = |count: usize| ("coincident-props", format!("is one of {count} props at the same spot"));
        shared.map(|ids| (ids[0], fault(ids.len()))).collect()
    }

    fn faults(&self, id: Id, reached: &Reached) -> BTreeSet<Fault> {
        let unused = || ("stored-unused", "is stored, and nothing spawns it or brings it".to_owned());
        let Some((entity, class)) = self.entity(id).zip(self.class_of(id)) else {
            return (self.is_model(id) && !reached.by_property.contains(&id)).then(unused).into_iter().collect();
        };
        let mut faults: BTreeSet<_> = entity.wires.iter().filter_map(|wire| self.wire_fault(id, wire)).collect();
        let mut check = |is_so: bool, kind, text: &str| faults.extend(is_so.then(|| (kind, text.to_owned())));
        let carrier = entity.link(ClassSchema::FOLLOWS).and_then(|id| self.object(id));
        for property in &class.properties {
            let (value, label) = (&*property.value(&entity.properties), &property.label);
            let named = Id::of_value(value).map(|id| self.object(id));
            match &property.kind {
                PropertyKind::Stored(_) => check(
                    !Id::of_value(value).is_some_and(|id| self.can_be_copied(id)),
                    "no-template",
                    "has nothing to copy",
                ),
                PropertyKind::Object(_) if named == Some(None) => {
                    check(true, "dead-link", &format!("names a missing object under {label}"))
                }
                PropertyKind::Object(_) if is_required(property) => check(
                    named.is_none(),
                    "no-effect",
                    &format!("has no {}: choose one in the Inspector, or use the Connect tool", property.name),
                ),
                PropertyKind::Bone if value != "" && carrier.is_some() => check(
                    self.way_to_bone(id).is_none(),
                    "missing-bone",
                    &format!("follows something that has no bone {value}"),
                ),
                PropertyKind::Level if value == "" => check(true, "missing-level", "names no level"),
                PropertyKind::Level => {
                    let is_missing = value.as_str().and_then(|name| self.sibling_level(name)).is_none();
                    check(
                        is_missing,
                        "missing-level",
                        &format!("leads to {value}, but no such level is saved beside this one"),
                    )
                }
                _ => {}
            }
        }
        if class.placing.fits_surface {
            let is_paired = entity.link("linked").is_some()
                || reached.by_property.contains(&id)
                || class.resolve(&entity.properties).flag("pairs_with_gun");
            check(!is_paired, "unlinked-portal", "leads nowhere: link it to another with the Connect tool");
            let partners: BTreeSet<Id> = self
                .namers(id)
                .into_iter()
                .filter(|it| it.1 == "linked")
                .map(|it| it.0)
                .chain(entity.link("linked"))
                .collect();
            let names = Vec::from_iter(partners.iter().map(|id| self.label_of(*id))).join(", ");
            check(
                partners.len() > 1,
                "portal-partners",
                &format!("opens to only one of its partners at a time: {names}"),
            );
        }
        let is_idle = template_property(class).is_some() && !class.resolve(&entity.properties).flag("at_start");
        check(is_idle && !reached.by_wire.contains(&id), "unused-spawner", "never spawns: no wire goes to it");
        let is_alone = entity.link(ClassSchema::FOLLOWS).is_none() && !reached.by_property.contains(&id);
        check(is_alone && self.is_stored(id), unused().0, &unused().1);
        check(
            class.needs_wires && entity.wires.is_empty() && !self.is_imported(id),
            "no-effect",
            "has no effect: no wire leaves it",
        );
        faults
    }

    fn wire_fault(&self, sender: Id, wire: &Wire) -> Option<Fault> {
        let (Wire { output, input, .. }, receivers) = (wire, self.receivers(sender, wire));
        let takes = |class: &ClassSchema| class.input(input).is_some();
        let unknown = |taker: &str| ("unknown-input", format!("sends \"{input}\", which {taker} does not take"));
        match &wire.to {
            _ if self.class_of(sender)?.output(output).is_none() => {
                Some(("unknown-output", format!("has a wire from \"{output}\", which it never fires")))
            }
            Target::Player => (!takes(&self.schemas().player)).then(|| unknown("the player")),
            Target::Activator => (!self.schemas().classes.iter().chain([&self.schemas().player]).any(takes))
                .then(|| unknown("an activator")),
            Target::Name(name) if receivers.is_empty() => {
                Some(("dead-wire", format!("has a wire to \"{name}\", and no entity has such a name")))
            }
            _ if receivers.is_empty() => {
                Some(("dead-wire", format!("sends \"{input}\" on \"{output}\" to an entity that is gone")))
            }
            _ => (!receivers.iter().filter_map(|id| self.class_of(*id)).any(takes))
                .then(|| unknown(self.label_of(receivers[0]))),
        }
    }

    /// Those that pass on at once what an entity passes on at once.
    fn echoes(&self, id: Id) -> Vec<Id> {
        let Some((entity, class)) = self.entity(id).zip(self.class_of(id)) else { return Vec::new() };
        let is_echo = |wire: &&Wire| class.inputs.iter().any(|it| it.echo.as_ref() == Some(&wire.output));
        let wires = entity.wires.iter().filter(|wire| wire.delay == 0.0 && wire.limit == 0).filter(is_echo);
        let all = wires.flat_map(|wire| self.receivers(id, wire).into_iter().map(move |to| (to, wire)));
        all.filter(|(to, wire)| {
            self.class_of(*to).and_then(|it| it.input(&wire.input)).is_some_and(|it| it.echo.is_some())
        })
        .map(|it| it.0)
        .collect()
    }

    /// At least one from each tangle, by a walk that goes as deep as it can.
    fn loops(&self) -> Vec<Vec<Id>> {
        let (mut loops, mut is_on_path) = (Vec::new(), HashMap::new());
        for (start, _) in self.linked() {
            let mut path: Vec<(Id, Vec<Id>)> = Vec::new();
            let mut next = Some(start);
            while next.is_some() || !path.is_empty() {
                match next.map(|id| (id, is_on_path.get(&id))) {
                    Some((id, None)) => {
                        is_on_path.insert(id, true);
                        path.push((id, self.echoes(id)));
                    }
                    Some((id, Some(true))) if loops.len() < 20 => {
                        loops.push(path.iter().map(|it| it.0).skip_while(|it| *it != id).collect())
                    }
                    Some(_) => {}
                    None => is_on_path.extend(path.pop().map(|(id, _)| (id, false))),
                }
                next = path.last_mut().and_then(|(_, onward)| onward.pop());
            }
        }
        loops
    }

    /// The solid brush that a point is in: the ways out through each of its faces.
    fn exits(&self, point: DVec3) -> Option<impl Iterator<Item = DVec3>> {
        let is_wall = |id: &Id| {
            self.object(*id).and_then(|it| it.brush()).is_some_and(|it| it.collides()) && self.entity_of(*id).is_none()
        };
        let mut solids =
            self.shapes.surfaces.overlapping([point.as_vec3(); 2]).filter(is_wall).filter_map(|id| self.solid(id));
        let solid = solids.find(|solid| solid.sides().all(|(_, plane)| plane.height_of(point) < -DEPTH))?;
        Some(solid.sides().map(move |(_, plane)| {
            plane.normal * (if plane.normal.y > 0.7 { 0.0 } else { 0.5 } - plane.height_of(point))
        }))
    }

    /// For an entity in a wall, the shortest move out of it: into the open, if any leads there.
    fn way_out(&self, id: Id) -> Option<DVec3> {
        let point = self.entity(id).filter(|_| !self.tree.has_children(id))?.transform.position;
        let cost = |by: &DVec3| by.length() + if self.exits(point + *by).is_some() { 1e6 } else { 0.0 };
        self.exits(point)?.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// The file of a level in the same folder.
    pub fn sibling_level(&self, name: &str) -> Option<PathBuf> {
        let name = crate::project::check_file_name(name).ok()?;
        Some(self.project.join(format!("{name}{ENDING}"))).filter(|path| path.is_file())
    }

    /// What [`Self::fix`] would do, in words for a button.
    pub fn remedy(&self, problem: &Problem) -> Option<&'static str> {
        let can_change_wires = problem.object.is_some_and(|id| self.owns(id) || self.inherited_wire_count(id) == 0);
        Some(match problem.kind {
            "dead-wire" | "unknown-input" | "unknown-output" if can_change_wires => "Remove wire",
            "wire-loop" if can_change_wires => "Add a delay",
            "dead-link" => "Clear it",
            "no-template" => "Give it one",
            "unused-spawner" => "Spawn at the start",
            "stored-unused" => "Add a spawner",
            "inside-wall" if problem.object.is_some_and(|id| self.owns(id)) => "Move it out",
            "no-player-start" => "Add one",
            Leak::KIND => "Mark outdoor",
            _ => return None,
        })
    }

    /// Anything new is put at `spot`.
    pub fn fix(&mut self, problem: &Problem, spot: DVec3) -> Result<(), Refusal> {
        let (label, id) = (self.remedy(problem).ok_or("That has no obvious fix")?, problem.object.unwrap_or(Id(0)));
        let add = |document: &mut Self, class: &str| {
            let object = Motion::Move(spot).applied_to(&document.instantiate(&Placeable::Class(class.into()))?, true);
            document.add([object]).map(|ids| ids[0])
        };
        let entity = self.entity(id).cloned().unwrap_or_else(|| Entity::new("", Default::default()));
        self.edit(label, |document| match problem.kind {
            "no-player-start" => add(document, "player_start").map(drop),
            Leak::KIND => document.change_settings(|it| drop(it.properties.insert(ENCLOSURE.into(), OUTDOOR.into()))),
            "stored-unused" => {
                let spawner = add(document, "spawner")?;
                document.set_property(spawner, "template", id.to_value())?;
                document.set_property(spawner, "at_start", true.into())
            }
            "no-template" => document.supply_template(id),
            "unused-spawner" => document.set_property(id, "at_start", true.into()),
            "inside-wall" => document.apply_motion([id], Motion::Move(document.way_out(id).unwrap_or_default())),
            "dead-link" => {
                let dead: Vec<_> = entity.links().filter(|(_, named)| document.object(*named).is_none()).collect();
                dead.into_iter().try_for_each(|(key, _)| document.set_property(id, key, Value::Null))
            }
            "wire-loop" => {
                let tangle = document.loops().into_iter().find(|ids| ids[0] == id).unwrap_or_default();
                let closes = |wire: &&Wire| {
                    wire.delay == 0.0 && document.receivers(id, wire).iter().any(|it| tangle.contains(it))
                };
                let closing: Vec<Wire> = entity.wires.iter().filter(closes).cloned().collect();
                document.change_wires(id, |wires| {
                    wires.iter_mut().filter(|it| closing.contains(it)).for_each(|it| it.delay = LOOP_DELAY)
                })
            }
            kind => {
                let is_it = |wire: &&Wire| {
                    document.wire_fault(id, wire).is_some_and(|it| it.0 == kind && problem.message.ends_with(&it.1))
                };
                let faulty: Vec<Wire> = entity.wires.iter().filter(is_it).cloned().collect();
                document.change_wires(id, |wires| wires.retain(|wire| !faulty.contains(wire)))
            }
        })
    }
}
