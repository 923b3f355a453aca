use transom_formats::{AssetKind, ClassSchema, PropertyKind, PropertySchema, Signal};

use super::number_in;
use crate::class::{Behaviour, Class, Physique};
use crate::play::Act;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        properties: vec![
            PropertySchema::asset("model", "Model", AssetKind::Model, "starter/models/figure.dse")
                .help("How it looks."),
            PropertySchema::new("clip", "Clip", PropertyKind::Clip, "")
                .help("The clip or the activity that it plays at first."),
            PropertySchema::number("skin", "Skin", 0.0, 0.0..=255.0, "").help("Which set of materials it wears."),
            PropertySchema::flag("solid", "Solid", true).help("It collides as the first frame of its first clip."),
            PropertySchema::flag("on", "Shown", true).help("Disabled, it is neither drawn nor solid."),
        ],
        inputs: vec![
            Signal::new("play", "Plays the clip or the activity that the value names, from its start."),
            Signal::new("play_next", "The same, once the present clip has ended."),
            Signal::new("set_skin", "Makes the value its skin."),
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
    Class {
        schema,
        spawn: |spawn| Box::new(Animated { is_solid: spawn.properties.flag("solid"), is_playing: true, queued: None }),
    }
}

struct Animated {
    is_solid: bool,
    is_playing: bool,
    queued: Option<String>,
}

impl Animated {
    fn play(&mut self, act: &mut Act, clip: &str) {
        let (now, mut is_known) = (act.now(), false);
        act.change_looks(|looks| {
            if let Some((animator, model)) = looks.animated_mut() {
                animator.restart(model, clip, now);
                is_known = model.find_clip(clip).is_some();
            }
        });
        self.is_playing = is_known;
        if !is_known && !clip.is_empty() {
            act.fault("missing-clip", &format!("has no clip \"{clip}\""));
        }
    }

    fn show(act: &mut Act) {
        let is_shown = act.is_enabled();
        let Some(actor) = act.world.actors.get_mut(act.id) else { return };
        actor.looks.hidden = !is_shown;
        if is_shown { act.world.embody(act.id) } else { act.world.play.physics.remove_bodies(actor) }
    }
}

impl Behaviour for Animated {
    fn physique(&self) -> Option<Physique> {
        self.is_solid.then_some(Physique::Driven)
    }

    fn begin(&mut self, act: &mut Act) {
        self.is_playing = !act.text("clip").is_empty();
        if !act.is_enabled() {
            Self::show(act);
        }
    }

    fn is_awake(&self) -> bool {
        self.is_playing || self.queued.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        let animated = act.actor().and_then(|it| it.looks.animated());
        let (has_ended, loops) = animated.map_or((true, false), |(animator, model)| animator.ending(model, act.now()));
        if has_ended && !loops && std::mem::take(&mut self.is_playing) {
            act.fire("finished");
        }
        if let Some(clip) = self.queued.take_if(|_| has_ended) {
            self.play(act, &clip);
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        match input {
            "play" => self.play(act, value),
            "play_next" => self.queued = Some(value.into()),
            "set_skin" => act.change_looks(|looks| looks.skin = number_in(value).unwrap_or(0.0) as u32),
            _ => Self::show(act),
        }
    }

    fn used(&mut self, act: &mut Act) {
        act.fire("used");
    }
}
