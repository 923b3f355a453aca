use glam::Vec3;
use transom_formats::{ClassSchema, Placing, PropertySchema, Signal};

use super::seconds;
use crate::class::{Behaviour, Class};
use crate::play::Act;

pub(super) fn class() -> Class {
    let help =
        "Feeds a monitor, or shows a cutscene while the player stands still. Let it follow a train to make it fly.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        placing: Placing { clearance: 2.0, ..Placing::default() },
        properties: vec![
            seconds("duration", "Duration", 3.0).zero_means("no limit").help("0 lasts until it is deactivated."),
            PropertySchema::object("look_at", "Looks at", &[]).help("With none, it looks along the arrow."),
            PropertySchema::number("field_of_view", "Field of view", 55.0, 5.0..=130.0, "°").help("Vertical."),
        ],
        inputs: vec![
            Signal::new("activate", "Begins the cutscene.").opposite("deactivate"),
            Signal::new("deactivate", "Ends it."),
        ],
        outputs: vec![Signal::new("finished", "The cutscene has ended.")],
        ..ClassSchema::new("camera", "Camera", "video", help)
    };
    Class { schema, spawn: |_| Box::new(Camera { ends_at: None }) }
}

struct Camera {
    ends_at: Option<f64>,
}

impl Behaviour for Camera {
    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        let duration = Some(f64::from(act.number("duration"))).filter(|it| *it > 0.0 && input == "activate");
        self.ends_at = duration.map(|duration| act.now() + duration);
        if input == "activate" {
            act.world.play.cutscene = Some(act.id);
        } else if act.world.play.cutscene.take_if(|camera| *camera == act.id).is_some() {
            act.fire("finished");
        }
    }

    fn is_awake(&self) -> bool {
        self.ends_at.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        if self.ends_at.is_some_and(|time| act.now() >= time) {
            self.receive(act, "deactivate", "");
        }
    }
}
