//! Sounds in the level, and voice lines.

use serde::{Deserialize, Serialize};
use transom_core::component::RANGE;
use transom_core::{ClassSchema, Placing, PropertyKind, PropertySchema, Signal};

use super::common::sound;
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Property, save_with_serde};
use crate::sim::registry::Class;
use crate::sim::voices::Cue;

const VOLUME: Property<f32> = Property::new("volume");
const LOOPS: Property<bool> = Property::new("loops");
const AT_START: Property<bool> = Property::new("at_start");
const CAPTION: Property<String> = Property::new("caption");

fn schema(base: ClassSchema, properties: Vec<PropertySchema>) -> ClassSchema {
    ClassSchema {
        placing: Placing { clearance: 1.0, ..Placing::default() },
        inputs: vec![Signal::new("play", "Plays it from the start."), Signal::new("stop", "Stops it.")],
        outputs: vec![Signal::new("finished", "It has ended by itself.")],
        properties,
        ..base
    }
}

fn loudness() -> PropertySchema {
    VOLUME.number("Volume", 1.0, 0.0..=4.0, "").help("Multiplies it.")
}

pub(super) fn class() -> Class {
    let properties = vec![
        sound(SOUND, "Sound", "hum", "A WAV, Ogg Vorbis, MP3 or FLAC file."),
        loudness(),
        RANGE
            .number("Range", 15.0, 0.0..=10_000.0, "m")
            .zero_means("everywhere")
            .help("Where it has faded to nothing. 0 is heard everywhere."),
        LOOPS.flag("Loops", true).help("Until it is stopped."),
        AT_START.flag("At the start", true).help("Off, it waits for `play`."),
        CAPTION.text("Caption", PropertyKind::Text, "").help("Shown while it is heard."),
    ];
    let base = ClassSchema::new("sound", "Sound", "volume-2", "Heard in Play, from where it stands.");
    let mut schema = schema(ClassSchema { outline: transom_core::Outline::Sphere, ..base }, properties);
    schema.inputs[0].opposite = Some("stop".into());
    Class::new(schema, &[]).behaviour(Speaker::default)
}

pub(super) fn voice_line() -> Class {
    let properties = vec![
        CAPTION
            .text("Caption", PropertyKind::Text, "Please proceed to the exit.")
            .help("Shown for as long as it takes to read, with sound or without."),
        sound(SOUND, "Sound", "voice", "A WAV, Ogg Vorbis, MP3 or FLAC file."),
        loudness(),
    ];
    let base = ClassSchema::new(
        "voice_line",
        "Voice line",
        "message-square",
        "Heard everywhere, with a caption. It waits for any other line to end.",
    );
    Class::new(schema(base, properties), &[]).behaviour(|| Speaker { takes_turns: true, ..Speaker::default() })
}

#[derive(Default, Serialize, Deserialize)]
struct Speaker {
    takes_turns: bool,
    is_waiting: bool,
    is_playing: bool,
}

impl Behaviour for Speaker {
    save_with_serde!();

    fn begin(&mut self, context: &mut Context) {
        self.is_waiting = context.property(AT_START);
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let id = context.entity().id;
        context.voices().stop(id);
        (self.is_waiting, self.is_playing) = (input == "play", false);
        self.tick(context);
    }

    fn is_awake(&self) -> bool {
        self.is_waiting || self.is_playing
    }

    fn tick(&mut self, context: &mut Context) {
        let (id, voices) = (context.entity().id, context.voices());
        if self.is_waiting && !(self.takes_turns && voices.is_speaking()) {
            (self.is_waiting, self.is_playing) = (false, true);
            if self.takes_turns {
                voices.speaker = Some(id);
            }
            let (path, caption) = (&context.property(SOUND), &context.property(CAPTION));
            let [volume, range] = [VOLUME, RANGE].map(|key| context.property(key));
            context.start_voice(Cue { path, caption, volume, range, looped: context.property(LOOPS) });
        } else if self.is_playing && !voices.is_playing(id) {
            self.is_playing = false;
            context.fire("finished", "");
        }
    }

    fn state(&self) -> String {
        if self.is_playing {
            "playing"
        } else if self.is_waiting {
            "waiting"
        } else {
            "silent"
        }
        .into()
    }
}
