use serde::{Deserialize, Serialize};
use transom_core::component::{CLIP, MATERIAL_OVERRIDE, MODEL, ON, SKIN};
use transom_core::{AssetKind, ClassSchema, Component, Parameter, ProblemKind, PropertyKind, Signal, parse_number};

use crate::api::{Behaviour, Context, Property, save_with_serde};
use crate::sim::registry::Class;

const SOLID: Property<bool> = Property::new("solid");

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        properties: vec![
            MODEL.asset("Model", AssetKind::Model, "starter/models/figure.dse").help("How it looks."),
            CLIP.text("Clip", PropertyKind::Clip, "").help("The clip or the activity that it plays at first."),
            SKIN.number("Skin", 0.0, 0.0..=255.0, "").help("Which set of materials it wears."),
            MATERIAL_OVERRIDE.asset("Material", AssetKind::Material, "").help("Worn in place of all its own."),
            SOLID.flag("Solid", true).help("It collides as the first frame of its first clip."),
            ON.flag("Shown", true).help("Disabled, it is neither drawn nor solid."),
        ],
        inputs: vec![
            Signal::new("play", "Plays the clip or the activity that the value names, from its start."),
            Signal::new("play_next", "The same, once the present clip has ended."),
            Signal::new("set_skin", "Makes the value its skin.").takes(Parameter::Number),
        ],
        outputs: vec![
            Signal::new("finished", "A clip that does not loop has ended."),
            Signal::new("used", "The player has pressed the use key on it."),
        ],
        ..ClassSchema::new(
            "animated_prop",
            "Animated prop",
            "film",
            "A model that wires can drive, and that can follow another entity.",
        )
    };
    Class::new(
        schema,
        &[Component::Model, Component::Switch(ON), Component::HiddenWhenOff, Component::Collider(Some(SOLID))],
    )
    .behaviour(Animated::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Animated {
    is_playing: bool,
    queued: Option<String>,
}

impl Animated {
    fn play(&mut self, context: &mut Context, clip: &str) {
        self.is_playing = context.restart_clip(clip);
        if !self.is_playing && !clip.is_empty() {
            context.fault(ProblemKind::MissingClip, &format!("has no clip \"{clip}\""));
        }
    }
}

impl Behaviour for Animated {
    save_with_serde!();

    fn begin(&mut self, context: &mut Context) {
        self.is_playing = !context.property(CLIP).is_empty();
        let is_wired =
            context.own().is_some_and(|own| own.instance.data().wires.iter().any(|wire| wire.output == "used"));
        context.set_prompt(is_wired.then(|| "Use".into()));
        if !context.is_enabled() {
            context.set_solid(false);
        }
    }

    fn is_awake(&self) -> bool {
        self.is_playing || self.queued.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        let (has_ended, loops) = context.clip_ending();
        if has_ended && !loops && std::mem::take(&mut self.is_playing) {
            context.fire("finished", "");
        }
        if let Some(clip) = self.queued.take_if(|_| has_ended) {
            self.play(context, &clip);
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        match input {
            "play" => self.play(context, value),
            "play_next" => self.queued = Some(value.into()),
            "set_skin" => context.set_skin(parse_number(value).unwrap_or(0.0) as u32),
            _ => context.set_solid(context.is_enabled()),
        }
    }

    fn used(&mut self, context: &mut Context) {
        context.fire("used", "");
    }
}
