use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{FIELD_OF_VIEW, LOOK_AT};
use transom_core::{ClassSchema, Component, Placing, Signal};

use super::common::seconds;
use crate::api::{Behaviour, Context, Property, save_with_serde};
use crate::sim::registry::Class;

const DURATION: Property<f32> = Property::new("duration");

pub(super) fn class() -> Class {
    let help =
        "Feeds a monitor, or shows a cutscene while the player stands still. Let it follow a train to make it fly.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        placing: Placing { clearance: 2.0, ..Placing::default() },
        properties: vec![
            seconds(DURATION, "Duration", 3.0).zero_means("no limit").help("0 lasts until it is deactivated."),
            LOOK_AT.object("Looks at", &[]).help("With none, it looks along the arrow."),
            FIELD_OF_VIEW.number("Field of view", 55.0, 5.0..=130.0, "°").help("Vertical."),
        ],
        inputs: vec![
            Signal::new("activate", "Begins the cutscene.").opposite("deactivate"),
            Signal::new("deactivate", "Ends it."),
        ],
        outputs: vec![Signal::new("finished", "The cutscene has ended.")],
        ..ClassSchema::new("camera", "Camera", "video", help)
    };
    Class::new(schema, &[Component::Camera]).behaviour(Camera::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Camera {
    ends_at: Option<f64>,
}

impl Behaviour for Camera {
    save_with_serde!();

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let duration =
            Some(f64::from(context.property(DURATION))).filter(|seconds| *seconds > 0.0 && input == "activate");
        self.ends_at = duration.map(|duration| context.time() + duration);
        if context.show_cutscene(input == "activate") && input != "activate" {
            context.fire("finished", "");
        }
    }

    fn is_awake(&self) -> bool {
        self.ends_at.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        if self.ends_at.is_some_and(|time| context.time() >= time) {
            self.receive(context, "deactivate", "");
        }
    }
}
