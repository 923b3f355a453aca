//! The kit's sounds, from sines and filtered noise.

use std::f32::consts::{PI, TAU};

use transom_codecs::sound::Sound;

use crate::noise::random;

const RATE: u32 = 22_050;

pub fn all() -> [(&'static str, Sound); 24] {
    let click = |pitch: f32| sound(0.22, move |t| (sine(pitch, t) * 0.6 + hiss(t, 4000.0) * 0.4) * ring(t, 28.0));
    let thud = |t: f32| (glide(120.0, -180.0, t) + hiss(t, 500.0) * 0.6) * ring(t, 16.0);
    let bell = |pitch: f32, t: f32| (sine(pitch, t) + sine(pitch * 2.0, t) * 0.3) * ring(t, 4.5);
    let notes = move |pitches: &[f32], apart: f32, t: f32| -> f32 {
        (0..).zip(pitches).map(|(index, pitch): (u8, _)| bell(*pitch, t - f32::from(index) * apart)).sum()
    };
    let tumble = |t: f32| (0..9).map(|index| thud(t - random(index, 0, 3).powi(2) * 1.1) * 0.35).sum::<f32>();
    [
        ("portal", sound(0.6, |t| (glide(700.0, -900.0, t) * 0.4 + glide(110.0, 160.0, t) * 0.5) * ring(t, 6.0))),
        ("miss", sound(0.3, |t| (hiss(t, 3000.0) * 0.5 + sine(140.0, t) * 0.4) * ring(t, 16.0))),
        (
            "cut",
            sound(0.4, |t| (glide(2200.0, -3600.0, t) * 0.3 + hiss(t, 8000.0) * sine(90.0, t) * 0.6) * ring(t, 9.0)),
        ),
        ("blast", sound(1.8, |t| (hiss(t, 160.0) * 1.4 + hiss(t, 1200.0) * ring(t, 6.0) + thud(t)) * ring(t, 2.4))),
        ("hiss", sound(2.2, |t| (hiss(t, 6000.0) * 0.35 + hiss(t, 700.0) * 0.2) * ring(t, 1.2))),
        ("press", click(740.0)),
        ("release", click(490.0)),
        (
            "door",
            sound(0.9, |t| (glide(90.0, 70.0, t) * 0.3 + hiss(t, 1800.0) * 0.3) * swell(t, 0.7) + thud(t - 0.62) * 0.5),
        ),
        ("drop", sound(0.6, |t| thud(t) * 0.6 + hiss(t, 5000.0) * swell(t, 0.55) * 0.25)),
        (
            "fizzle",
            sound(0.8, |t| (hiss(t, 7000.0) * sine(45.0, t) + glide(1400.0, -1300.0, t) * 0.3) * ring(t, 4.0) * 0.7),
        ),
        ("launch", sound(0.5, |t| (glide(180.0, 1500.0, t) * 0.6 + hiss(t, 2500.0) * 0.3) * ring(t, 7.0))),
        ("catch", sound(1.0, |t| thud(t) * 0.5 + notes(&[440.0, 660.0], 0.12, t) * 0.25)),
        ("chime", sound(1.6, |t| notes(&[523.3, 659.3, 784.0, 1046.5], 0.14, t) * 0.22)),
        ("voice", sound(1.5, babble)),
        ("collapse", sound(1.8, |t| tumble(t) + hiss(t, 220.0) * ring(t, 2.0) * 0.6)),
        ("pickup", sound(0.7, |t| notes(&[784.0, 1174.7], 0.07, t) * ring(t, 3.0) * 0.3)),
        ("checkpoint", sound(1.1, |t| notes(&[392.0, 587.3, 784.0], 0.09, t) * 0.22)),
        ("refuse", sound(0.4, |t| (sine(150.0, t) * 4.0).tanh() * (swell(t, 0.16) + swell(t - 0.2, 0.16)) * 0.3)),
        (
            "servo",
            sound(0.45, |t| (glide(260.0, 300.0, t) * sine(55.0, t) + hiss(t, 2500.0) * 0.3) * swell(t, 0.42) * 0.3),
        ),
        ("alert", sound(0.4, |t| glide(900.0, 2400.0, t % 0.2) * swell(t % 0.2, 0.15) * 0.3)),
        ("shot", sound(0.25, |t| (hiss(t, 3500.0) * 0.7 + glide(320.0, -1000.0, t) * 0.6) * ring(t, 24.0))),
        (
            "zap",
            sound(0.35, |t| (hiss(t, 9000.0) + (sine(100.0, t) * 5.0).tanh()) * sine(33.0, t) * ring(t, 9.0) * 0.5),
        ),
        (
            "power_down",
            sound(4.0, |t| {
                (glide(240.0, -55.0, t) + glide(120.0, -27.0, t) + hiss(t, 400.0) * 0.4) * ring(t, 0.5) * 0.25
            }),
        ),
        // Whole cycles, so that it loops.
        (
            "hum",
            steady(1.0, |t| {
                (sine(60.0, t) * 0.25 + sine(120.0, t) * 0.12 + sine(181.0, t) * 0.05) * (0.9 + 0.1 * sine(3.0, t))
            }),
        ),
    ]
}

fn steady(seconds: f32, wave: impl Fn(f32) -> f32) -> Sound {
    let samples =
        (0..(seconds * RATE as f32) as u32).map(|index| (wave(index as f32 / RATE as f32).tanh() * 30_000.0) as i16);
    Sound::new(RATE, 1, samples.collect())
}

/// It ends in silence.
fn sound(seconds: f32, wave: impl Fn(f32) -> f32) -> Sound {
    steady(seconds, |t| wave(t) * ((seconds - t) * 20.0).min(1.0))
}

fn sine(pitch: f32, t: f32) -> f32 {
    (pitch * t * TAU).sin()
}

/// `rise` is in hertz a second.
fn glide(pitch: f32, rise: f32, t: f32) -> f32 {
    sine(pitch + rise * t / 2.0, t)
}

/// Noise with little above a pitch.
fn hiss(t: f32, pitch: f32) -> f32 {
    let (at, value) = (t.max(0.0) * pitch * 2.0, |index: u32| random(index, 0, 1) * 2.0 - 1.0);
    value(at as u32) * (1.0 - at.fract()) + value(at as u32 + 1) * at.fract()
}

/// Struck at 0, and dying away.
fn ring(t: f32, damping: f32) -> f32 {
    (t * 400.0).clamp(0.0, 1.0) * (-t.max(0.0) * damping).exp()
}

fn swell(t: f32, seconds: f32) -> f32 {
    ((t / seconds).clamp(0.0, 1.0) * PI).sin()
}

/// A machine's syllables, with no words: overtones shaped by two resonances that change for each.
fn babble(t: f32) -> f32 {
    const SYLLABLE: f32 = 0.16;
    let pick = |seed, low: f32, high: f32| low + (high - low) * random((t / SYLLABLE) as u32, 0, seed);
    let (pitch, resonances) = (pick(4, 170.0, 250.0) - t * 20.0, [pick(5, 350.0, 800.0), pick(6, 1000.0, 2300.0)]);
    let overtones = (1..16u8).map(|number| pitch * f32::from(number)).map(|overtone| {
        let gain: f32 = resonances.iter().map(|resonance| 1.0 / (1.0 + ((overtone - resonance) / 120.0).powi(2))).sum();
        sine(overtone, t % SYLLABLE) * gain
    });
    overtones.sum::<f32>() * swell(t % SYLLABLE, SYLLABLE * 0.9) * 0.25
}
