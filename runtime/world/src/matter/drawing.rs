//! Overlays for joints, pre-cuts, pressure and states.

use std::sync::Arc;

use glam::Vec3;
use transom_formats::{Depth, Id, Overlay};

use super::{Matter, Thing};
use crate::{Marks, PLAYER, World, shapes};

const JOINT: [u8; 3] = [255, 90, 220];
const ANCHOR: [u8; 3] = [90, 255, 140];
const CRACK: [u8; 4] = [255, 170, 40, 255];
const BREACH: [u8; 4] = [255, 80, 70, 255];
const VENT: [u8; 4] = [140, 220, 255, 255];

impl World {
    /// While editing, as Play would begin.
    fn planned(&self) -> &Matter {
        self.planned.get_or_init(|| {
            let modules = self.actors.iter().filter(|(_, it)| it.class.schema.property("held").is_some());
            let mut matter = Matter::default();
            self.joint(&Vec::from_iter(modules.map(|(id, _)| id)), &mut matter);
            Arc::new(matter)
        })
    }

    /// A pre-cut shows while its entity is selected.
    pub(crate) fn draw_matter(&self, marks: Marks, selected: &[Id], overlay: &mut Overlay) {
        if marks.joints {
            self.draw_joints(if self.play.is_on { &self.play.matter } else { self.planned() }, overlay);
        }
        let precut = selected
            .iter()
            .filter_map(|id| Some((*id, self.actors.get(*id)?)))
            .filter(|(_, it)| it.number("pieces") > 1.0);
        for (id, actor) in precut.filter(|_| !self.play.is_on).take(8) {
            for part in self.make_parts(id, actor, &mut Default::default()).into_iter().flatten() {
                for [from, to] in part.shell.rim().map(|ends| ends.map(|end| end.as_vec3())) {
                    overlay.line(from, to, CRACK, 2.0, Depth::Tested);
                }
            }
        }
        if marks.states {
            self.draw_states(overlay);
        }
        if marks.pressure {
            self.draw_air(overlay);
        }
    }

    fn draw_joints(&self, matter: &Matter, overlay: &mut Overlay) {
        for (id, part) in &matter.parts {
            let motion = self.motion_of(part);
            for joint in part.joints.iter().filter(|joint| joint.other < Some(*id)) {
                let corners = Vec::from_iter(joint.strip.corners.iter().map(|it| motion.transform_point(it.as_vec3())));
                let [r, g, b] = if joint.other.is_some() { JOINT } else { ANCHOR };
                overlay.polygon(&corners, [r, g, b, 60], Depth::OnTop);
                overlay.outline(&corners, [r, g, b, 220], 1.5, Depth::OnTop);
            }
        }
    }

    fn draw_states(&self, overlay: &mut Overlay) {
        for (thing, element) in self.play.matter.states.all().filter(|(thing, _)| *thing != Thing::Actor(PLAYER)) {
            let [r, g, b] = element.rule().tint;
            for (pose, shape) in self.shapes_of(thing) {
                shapes::triangles(&shape, &mut |it| {
                    overlay.polygon(&it.map(|it| pose.transform_point(it)), [r, g, b, 30], Depth::OnTop)
                });
                shapes::edges(&shape, &mut |[from, to]| {
                    overlay.line(
                        pose.transform_point(from),
                        pose.transform_point(to),
                        [r, g, b, 255],
                        2.0,
                        Depth::OnTop,
                    )
                });
            }
        }
    }

    /// Through walls, since every air volume has them.
    fn draw_air(&self, overlay: &mut Overlay) {
        for (id, actor) in
            self.actors.iter().filter(|(_, it)| !it.stored && it.class.schema.property("pressure").is_some())
        {
            let pressure = self.pressure_in(id).unwrap_or(actor.number("pressure"));
            let fullness = ((pressure - self.settings.cutting.outside_pressure).abs() / 100.0).min(1.0);
            let ([r, g, b, _], place) = (VENT, |point| actor.pose.transform_point(point));
            for shape in actor.volume().into_iter() {
                shapes::triangles(shape, &mut |it| {
                    overlay.polygon(&it.map(place), [r, g, b, (fullness * 36.0) as u8], Depth::OnTop)
                });
                shapes::edges(shape, &mut |[from, to]| overlay.line(place(from), place(to), VENT, 1.5, Depth::OnTop));
            }
            overlay.labels.push((actor.center(), format!("{}: {pressure:.0} kPa", actor.label())));
            for leak in self.play.matter.rooms.get(&id).into_iter().flat_map(|room| &room.leaks) {
                let (color, tip): (_, Vec3) =
                    (if leak.is_breach { BREACH } else { VENT }, leak.at + leak.outward * 0.8);
                overlay.line(leak.at, tip, color, 3.0, Depth::OnTop);
                overlay.cone(tip, tip + leak.outward * 0.3, 0.12, color, Depth::OnTop);
            }
        }
    }
}
