//! Every key of a script, for forms, completion, advice and the reference.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Script,
    Type,
    Spray,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    /// A number or a range, usually within these.
    Range(f32, f32),
    Number(f32, f32),
    /// The first is the default.
    Choice(&'static [&'static str]),
    TypeName,
    Sprite,
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Classic,
    /// Only that dialect reads it.
    Xash,
    Extension,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub scope: Scope,
    pub origin: Origin,
    pub takes: Takes,
    /// What it is while it is absent, or where it then has no value, a good first one.
    pub usual: &'static str,
    pub help: &'static str,
}

use Origin::{Classic, Extension, Xash};
use Takes::{Choice, Name, Number, Range, Sprite, TypeName};

type Row = (&'static str, Origin, Takes, &'static str, &'static str);

const OF_SCRIPT: &[Row] = &[
    (
        "particles",
        Classic,
        Number(1.0, 2000.0),
        "100",
        "How many particles and overlays can live at once. As an extension, auto.",
    ),
    ("maintype", Classic, TypeName, "", "The type that is tied to the emitter."),
    ("addemitter", Extension, TypeName, "", "One more type that is tied to the emitter. Repeat it for more."),
    ("prewarm", Extension, Number(0.0, 30.0), "0", "It starts as if it had run for this many seconds."),
    ("lifetime", Xash, Number(0.0, 10.0), "1", "It emits for this many seconds, whether or not it is on."),
    ("killcondition", Xash, Choice(&["water", "empty", "solid"]), "water", "It ends once the emitter is in this."),
    ("lightmodel", Xash, Number(0.0, 1.0), "0", "With 1, particles take the light where they are."),
    ("attachment", Xash, Number(0.0, 4.0), "0", "For the games. Here, let the emitter follow a bone."),
];

const PLACES: &[&str] = &["empty", "water", "solid", "special", "special1", "special2", "special3", "spotlight"];

const OF_TYPE: &[Row] = &[
    ("name", Classic, Name, "", "What other keys call this type. As an extension, it may stand before the block."),
    ("sprite", Classic, Sprite, "", "A .spr or an image. With none it is not drawn."),
    (
        "rendermode",
        Classic,
        Choice(&["additive", "solid", "texture", "color"]),
        "additive",
        "Additive glows; solid is blended by alpha, as smoke is.",
    ),
    ("lifetime", Classic, Range(0.0, 10.0), "0", "In seconds. 0 dies at once, and below 0 never."),
    ("startsize", Classic, Range(0.0, 64.0), "0", "From its middle to a corner."),
    ("endsize", Classic, Range(0.0, 64.0), "0", "At its death. It overrides sizedelta."),
    ("sizedelta", Classic, Range(-64.0, 64.0), "0", "Growth a second."),
    ("startred", Classic, Range(0.0, 1.0), "1", "From 0 to 1."),
    ("startgreen", Classic, Range(0.0, 1.0), "1", "From 0 to 1."),
    ("startblue", Classic, Range(0.0, 1.0), "1", "From 0 to 1."),
    ("startalpha", Classic, Range(0.0, 1.0), "1", "From 0 to 1."),
    ("endred", Classic, Range(0.0, 1.0), "1", "At its death."),
    ("endgreen", Classic, Range(0.0, 1.0), "1", "At its death."),
    ("endblue", Classic, Range(0.0, 1.0), "1", "At its death."),
    ("endalpha", Classic, Range(0.0, 1.0), "1", "At its death."),
    ("startframe", Classic, Range(0.0, 16.0), "0", "Of its sprite, from 0."),
    ("endframe", Classic, Range(0.0, 16.0), "0", "At its death. It overrides framerate."),
    ("framerate", Classic, Range(-30.0, 30.0), "0", "Frames a second."),
    ("startangle", Classic, Range(-360.0, 360.0), "45", "In degrees. The image is upright at -45."),
    ("angledelta", Classic, Range(-360.0, 360.0), "0", "Degrees a second, counter-clockwise."),
    ("gravity", Classic, Range(-800.0, 800.0), "0", "Acceleration upward: below 0 it falls."),
    ("accelx", Extension, Range(-800.0, 800.0), "0", "Acceleration along X."),
    ("accely", Extension, Range(-800.0, 800.0), "0", "Acceleration along Y."),
    ("accelz", Extension, Range(-800.0, 800.0), "0", "Acceleration along Z, beside gravity."),
    ("drag", Classic, Range(0.0, 10.0), "0", "How fast its velocity nears the wind's."),
    ("windstrength", Classic, Range(0.0, 400.0), "0", "The wind's speed. It needs drag."),
    ("windyaw", Classic, Range(-360.0, 360.0), "0", "Where the wind blows, in degrees."),
    (
        "bounce",
        Classic,
        Range(0.0, 1.0),
        "0",
        "The share of its speed into a surface that it keeps. With 0 it does not collide.",
    ),
    ("bouncefriction", Classic, Range(0.0, 1.0), "0", "The share of its speed along a surface that it loses."),
    ("maxhits", Extension, Range(0.0, 10.0), "1", "It collides, and dies at this collision."),
    ("overlaytype", Classic, TypeName, "", "A type whose sprite and colours are drawn over this one."),
    (
        "drawcondition",
        Classic,
        Choice(PLACES),
        "empty",
        "It shows only there. Special means a particle zone; spotlight is for Xash.",
    ),
];

const OF_SPRAY: &[Row] = &[
    ("spraytype", Classic, TypeName, "", "The type that it emits."),
    ("addspray", Extension, TypeName, "", "One more type that it emits. The spray keys that follow are for that."),
    (
        "sprayrate",
        Classic,
        Range(0.0, 200.0),
        "0",
        "How many a second, and at most one for each of 64 steps. Below 0, every step.",
    ),
    ("sprayforce", Classic, Range(0.0, 500.0), "0", "Their speed at birth, in units a second."),
    ("spraypitch", Classic, Range(-90.0, 90.0), "0", "In degrees. 90 is up in Spirit, and down in Xash."),
    ("sprayyaw", Classic, Range(-360.0, 360.0), "0", "In degrees from the emitter's arrow."),
    ("sprayexact", Extension, Number(0.0, 1.0), "1", "With 1 the rate is kept exactly, however high."),
    ("sprayburst", Extension, Range(0.0, 200.0), "20", "How many at a time. With no rate, once at the start."),
    (
        "sprayon",
        Extension,
        Choice(&["life", "collision", "death"]),
        "life",
        "Whether it emits while it lives, at each collision, or as it dies.",
    ),
    ("sprayshape", Extension, Choice(&["point", "box", "sphere", "disc"]), "point", "They are born anywhere in this."),
    ("spraysize", Extension, Range(0.0, 256.0), "16", "The shape's radius, or half its side."),
    ("spraysizey", Extension, Range(0.0, 256.0), "16", "The same along Y, where that differs."),
    ("spraysizez", Extension, Range(0.0, 256.0), "16", "The same along Z, where that differs."),
    ("spraycone", Extension, Range(0.0, 180.0), "20", "They spread evenly within this many degrees of the direction."),
    (
        "sprayspace",
        Extension,
        Choice(&["dialect", "parent"]),
        "parent",
        "With parent, yaw 0 is the way that the parent flies, the emitter faces or a surface that was hit does; pitch \
         is up, and yaw left.",
    ),
    ("sprayinherit", Extension, Range(0.0, 1.0), "0", "Their share of the parent's velocity."),
];

/// In the order in which a form lists them.
pub fn all() -> impl Iterator<Item = Key> + Clone {
    let scopes = [(Scope::Script, OF_SCRIPT), (Scope::Type, OF_TYPE), (Scope::Spray, OF_SPRAY)];
    scopes.into_iter().flat_map(|(scope, rows)| {
        rows.iter().map(move |&(name, origin, takes, usual, help)| Key { name, scope, origin, takes, usual, help })
    })
}

/// Those of a block, or else of the top level.
pub fn at_level(in_block: bool) -> impl Iterator<Item = Key> + Clone {
    all().filter(move |key| (key.scope != Scope::Script) == in_block)
}

pub fn find(name: &str, in_block: bool) -> Option<Key> {
    at_level(in_block).find(|key| key.name.eq_ignore_ascii_case(name))
}

/// The word that a misspelt one most likely stands for.
pub(super) fn nearest<'a>(word: &str, words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = match word.to_ascii_lowercase().as_str() {
        // As manuals and other engines have them.
        "windforce" | "windspeed" => "windstrength".into(),
        "sprayspeed" => "sprayforce".into(),
        other => other.chars().take(40).collect::<String>(),
    };
    let scored = words.map(|known| (strsim::damerau_levenshtein(&word, &known.to_ascii_lowercase()), known));
    scored
        .min_by_key(|candidate| candidate.0)
        .filter(|(distance, _)| *distance <= (word.len() / 3).min(2))
        .map(|candidate| candidate.1)
}
