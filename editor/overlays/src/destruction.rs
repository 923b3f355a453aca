//! Overlays for joints, pre-cuts, pressure and states.

use glam::Vec3;
use transom_core::component::{PIECES, PRESSURE};
use transom_core::{Component, Depth, Id, Overlay};
use transom_world::World;
use transom_world::collision::shapes;
use transom_world::entities::PLAYER;
use transom_world::sim::destruction::elements::{self, Thing};
use transom_world::sim::destruction::{self, Destruction, joints, parts};

const JOINT: [u8; 3] = [255, 90, 220];
const ANCHOR: [u8; 3] = [90, 255, 140];
const CRACK: [u8; 4] = [255, 170, 40, 255];
const BREACH: [u8; 4] = [255, 80, 70, 255];
const VENT: [u8; 4] = [140, 220, 255, 255];

/// Of the selected sliceables, while editing.
pub(crate) fn draw_precuts(world: &World, selected: &[Id], overlay: &mut Overlay) {
    if world.sim.is_playing {
        return;
    }
    let selected = selected.iter().filter_map(|id| Some((*id, world.entities.get(*id)?)));
    for (id, entity) in
        selected.filter(|(_, entity)| entity.has(Component::Sliceable) && entity.get(PIECES) > 1.0).take(8)
    {
        for part in parts::make_parts(&world.scene, id, entity, &mut Default::default()).into_iter().flatten() {
            for [from, to] in part.shell.rim().map(|ends| ends.map(|end| end.as_vec3())) {
                overlay.line(from, to, CRACK, 2.0, Depth::Tested);
            }
        }
    }
}

/// While editing, those that Play would begin with.
pub(crate) fn draw_joints(world: &World, overlay: &mut Overlay) {
    let plan = || {
        let (modules, mut planned) =
            (world.entities.iter().filter(|(_, entity)| entity.has(Component::Sliceable)), Destruction::default());
        joints::join_parts(&world.scene, &world.entities, &Vec::from_iter(modules.map(|(id, _)| id)), &mut planned);
        planned
    };
    let planned = (!world.sim.is_playing).then(|| world.cached(plan));
    let destruction = planned.as_deref().unwrap_or(&world.sim.destruction);
    for (id, part) in &destruction.parts {
        let motion = destruction::motion_of(&world.entities, part);
        for joint in part.joints.iter().filter(|joint| joint.other < Some(*id)) {
            let corners =
                Vec::from_iter(joint.strip.corners.iter().map(|corner| motion.transform_point(corner.as_vec3())));
            let [r, g, b] = if joint.other.is_some() { JOINT } else { ANCHOR };
            overlay.polygon(&corners, [r, g, b, 60], Depth::OnTop);
            overlay.outline(&corners, [r, g, b, 220], 1.5, Depth::OnTop);
        }
    }
}

pub(crate) fn draw_states(world: &World, overlay: &mut Overlay) {
    for (thing, element) in world.sim.destruction.states.all().filter(|(thing, _)| *thing != Thing::Entity(PLAYER)) {
        let [r, g, b] = element.rule().tint;
        for (pose, shape) in
            elements::shapes_of(&world.scene, &world.entities, &world.sim.destruction, &world.sim.player, thing)
        {
            shapes::triangles(&shape, &mut |corners| {
                overlay.polygon(&corners.map(|corner| pose.transform_point(corner)), [r, g, b, 30], Depth::OnTop)
            });
            shapes::edges(&shape, &mut |[from, to]| {
                overlay.line(pose.transform_point(from), pose.transform_point(to), [r, g, b, 255], 2.0, Depth::OnTop)
            });
        }
    }
}

/// Through walls, since every air volume has them.
pub(crate) fn draw_air(world: &World, overlay: &mut Overlay) {
    for (id, entity) in world.entities.iter().filter(|(_, entity)| !entity.stored && entity.has(Component::Air)) {
        let pressure = world.sim.destruction.pressure_in(id).unwrap_or(entity.get(PRESSURE));
        let fullness = ((pressure - world.scene.settings.cutting.outside_pressure).abs() / 100.0).min(1.0);
        let ([r, g, b, _], place) = (VENT, |point| entity.pose.transform_point(point));
        for shape in entity.volume().into_iter() {
            shapes::triangles(shape, &mut |corners| {
                overlay.polygon(&corners.map(place), [r, g, b, (fullness * 36.0) as u8], Depth::OnTop)
            });
            shapes::edges(shape, &mut |[from, to]| overlay.line(place(from), place(to), VENT, 1.5, Depth::OnTop));
        }
        overlay.labels.push((entity.center(), format!("{}: {pressure:.0} kPa", entity.label())));
        for leak in world.sim.destruction.rooms.get(&id).into_iter().flat_map(|room| &room.leaks) {
            let (color, tip): (_, Vec3) = (if leak.is_breach { BREACH } else { VENT }, leak.at + leak.outward * 0.8);
            overlay.line(leak.at, tip, color, 3.0, Depth::OnTop);
            overlay.cone(tip, tip + leak.outward * 0.3, 0.12, color, Depth::OnTop);
        }
    }
}
