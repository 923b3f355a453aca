//! Sounds in the level, and voice lines.

use transom_formats::{ClassSchema, Placing, PropertySchema, Signal};

use super::sound;
use crate::class::{Behaviour, Class};
use crate::play::Act;

fn schema(base: ClassSchema, properties: Vec<PropertySchema>) -> ClassSchema {
    ClassSchema {
        placing: Placing { clearance: 1.0, ..Placing::default() },
        inputs: vec![Signal::new("play", "Plays it from the start."), Signal::new("stop", "Stops it.")],
        outputs: vec![Signal::new("finished", "It has ended by itself.")],
        properties,
        ..base
    }
}

fn volume() -> PropertySchema {
    PropertySchema::number("volume", "Volume", 1.0, 0.0..=4.0, "").help("Multiplies it.")
}

pub(super) fn class() -> Class {
    let properties = vec![
        sound("sound", "Sound", "hum", "A WAV or an Ogg Vorbis file."),
        volume(),
        PropertySchema::number("range", "Range", 15.0, 0.0..=10_000.0, "m")
            .zero_means("everywhere")
            .help("Where it has faded to nothing. 0 is heard everywhere."),
        PropertySchema::flag("loops", "Loops", true).help("Until it is stopped."),
        PropertySchema::flag("at_start", "At the start", true).help("Off, it waits for `play`."),
        PropertySchema::text("caption", "Caption", "").help("Shown while it is heard."),
    ];
    let base = ClassSchema::new("sound", "Sound", "volume-2", "Heard in Play, from where it stands.");
    let mut schema = schema(ClassSchema { outline: transom_formats::Outline::Sphere, ..base }, properties);
    schema.inputs[0].opposite = Some("stop".into());
    Class { schema, spawn: |_| Box::new(Speaker::default()) }
}

pub(super) fn voice_line() -> Class {
    let properties = vec![
        PropertySchema::text("caption", "Caption", "Please proceed to the exit.")
            .help("Shown for as long as it takes to read, with sound or without."),
        sound("sound", "Sound", "voice", "A WAV or an Ogg Vorbis file."),
        volume(),
    ];
    let base = ClassSchema::new(
        "voice_line",
        "Voice line",
        "message-square",
        "Heard everywhere, with a caption. It waits for any other line to end.",
    );
    Class { schema: schema(base, properties), spawn: |_| Box::new(Speaker { takes_turns: true, ..Speaker::default() }) }
}

#[derive(Default)]
struct Speaker {
    takes_turns: bool,
    is_waiting: bool,
    is_playing: bool,
}

impl Behaviour for Speaker {
    fn begin(&mut self, act: &mut Act) {
        self.is_waiting = act.flag("at_start");
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        act.world.play.voices.stop(act.id);
        (self.is_waiting, self.is_playing) = (input == "play", false);
        self.tick(act);
    }

    fn is_awake(&self) -> bool {
        self.is_waiting || self.is_playing
    }

    fn tick(&mut self, act: &mut Act) {
        let voices = &act.world.play.voices;
        if self.is_waiting && !(self.takes_turns && voices.is_speaking()) {
            (self.is_waiting, self.is_playing) = (false, true);
            if self.takes_turns {
                act.world.play.voices.speaker = Some(act.id);
            }
            let loudness = [act.number("volume"), act.number("range")];
            act.world.start_voice(act.id, &act.text("sound"), &act.text("caption"), loudness, act.flag("loops"));
        } else if self.is_playing && !voices.is_playing(act.id) {
            self.is_playing = false;
            act.fire("finished");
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
