//! Quake's light styles.

/// How a light flickers or pulses. The number is Quake's style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern(u8);

impl Pattern {
    pub const STEADY: Self = Self(0);
    /// A name, a label, and ten steps a second, in which `a` is dark and `m` is as bright as the light itself.
    const ALL: [(&str, &str, &str); 12] = [
        ("steady", "Steady", "m"),
        ("flicker", "Flicker", "mmnmmommommnonmmonqnmmo"),
        ("strong_pulse", "Strong pulse", "abcdefghijklmnopqrstuvwxyzyxwvutsrqponmlkjihgfedcba"),
        ("candle", "Candle", "mmmmmaaaaammmmmaaaaaabcdefgabcdefg"),
        ("fast_strobe", "Fast strobe", "mamamamamama"),
        ("gentle_pulse", "Gentle pulse", "jklmnopqrstuvwxyzyxwvutsrqponmlkj"),
        ("flicker_2", "Flicker 2", "nmonqnmomnmomomno"),
        ("candle_2", "Candle 2", "mmmaaaabcdefgmmmmaaaammmaamm"),
        ("candle_3", "Candle 3", "mmmaaammmaaammmabcdefaaaammmmabcdefmmmaaaa"),
        ("slow_strobe", "Slow strobe", "aaaaaaaazzzzzzzz"),
        ("fluorescent", "Fluorescent", "mmamammmmammamamaaamammma"),
        ("slow_pulse", "Slow pulse", "abcdefghijklmnopqrrqponmlkjihgfedcba"),
    ];

    pub fn choices() -> [(&'static str, &'static str); 12] {
        Self::ALL.map(|(name, label, _)| (name, label))
    }

    pub fn of_style(style: usize) -> Option<Self> {
        (style < Self::ALL.len()).then_some(Self(style as u8))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::of_style(Self::ALL.iter().position(|(own, ..)| own.eq_ignore_ascii_case(name))?)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[usize::from(self.0)].0
    }

    /// What it multiplies the light by, after so many seconds.
    pub fn at(self, time: f64) -> f32 {
        let steps = Self::ALL[usize::from(self.0)].2.as_bytes();
        f32::from(steps[(time * 10.0) as usize % steps.len()] - b'a') / 12.0
    }
}
