use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{FIELD_OF_VIEW, LOOK_AT, PATH};
use transom_core::{ClassSchema, Component, Placing, Signal};
use transom_level::Spline;
use transom_level::terrain::smoothstep;

use super::common::seconds;
use crate::api::{Behaviour, Context, Pose, Property, save_with_serde};
use crate::sim::registry::Class;

const DURATION: Property<f32> = Property::new("duration");
/// Round a loop, and where there is no duration, in metres a second.
const CRUISING_SPEED: f32 = 3.0;

pub(super) fn class() -> Class {
    let help = "Feeds a monitor, or shows a cutscene while the player stands still.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        placing: Placing { clearance: 2.0, ..Placing::default() },
        properties: vec![
            seconds(DURATION, "Duration", 3.0).zero_means("no limit").help("0 lasts until it is deactivated."),
            PATH.object("Flies along", &[Spline::CLASS])
                .help("From end to end within the duration. Round a loop or with no duration, at 3 m/s."),
            LOOK_AT.object("Looks at", &[]).help("With none, it looks along the arrow or the spline."),
            FIELD_OF_VIEW.number("Field of view", 55.0, 5.0..=130.0, "°").help("Vertical."),
        ],
        inputs: vec![
            Signal::new("activate", "Begins the cutscene.").opposite("deactivate"),
            Signal::new("deactivate", "Ends it."),
        ],
        outputs: vec![Signal::new("finished", "The cutscene has ended.")],
        ..ClassSchema::new("camera", "Camera", "video", help)
    };
    Class::new(schema, &[Component::Camera, Component::PathFollower]).behaviour(Camera::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Camera {
    ends_at: Option<f64>,
    /// While it is on its spline.
    #[serde(default)]
    set_off_at: Option<f64>,
}

impl Camera {
    /// Where its spline has it now.
    fn offset(&self, context: &Context) -> Option<Pose> {
        let (spline, seconds) = (context.get(context.link(PATH.name())?)?, (context.time() - self.set_off_at?) as f32);
        let metres = match (spline.spline_length()?, context.property(DURATION)) {
            (length, duration) if length.is_finite() && duration > 0.0 => length * smoothstep(0.0, duration, seconds),
            _ => seconds * CRUISING_SPEED,
        };
        Some(Pose::of(context.rigid_pose().inv_mul(&spline.spline_pose(metres)?.rigid())))
    }
}

impl Behaviour for Camera {
    save_with_serde!();

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let duration =
            Some(f64::from(context.property(DURATION))).filter(|seconds| *seconds > 0.0 && input == "activate");
        self.ends_at = duration.map(|duration| context.time() + duration);
        self.set_off_at = context.link(PATH.name()).filter(|_| input == "activate").map(|_| context.time());
        self.offset(context).into_iter().for_each(|offset| context.jump_to(offset));
        if context.show_cutscene(input == "activate") && input != "activate" {
            context.fire("finished", "");
        }
    }

    fn is_awake(&self) -> bool {
        self.ends_at.or(self.set_off_at).is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        if let Some(offset) = self.offset(context) {
            context.move_to(offset);
        }
        if self.ends_at.is_some_and(|time| context.time() >= time) {
            self.receive(context, "deactivate", "");
        }
    }
}
