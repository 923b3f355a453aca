//! One playing of a sound. A streamed one is decoded as it is read, so frames are best asked for in order.

use std::sync::Arc;

use super::decoder::Decoder;
use super::{Samples, Sound};

pub struct Reader {
    sound: Arc<Sound>,
    stream: Option<Stream>,
}

struct Stream {
    decoder: Decoder,
    /// The last packet, after the frame before it.
    window: Vec<i16>,
    /// The frame that the window begins with.
    first: usize,
    packet: Vec<i16>,
}

impl Reader {
    pub fn new(sound: &Arc<Sound>) -> Self {
        Self { sound: sound.clone(), stream: None }
    }

    /// Its left and its right. Silence past the end.
    pub fn frame(&mut self, index: usize) -> [i16; 2] {
        let channels = self.sound.channels;
        let of = |samples: &[i16], index: usize| {
            [0, channels - 1].map(|side| samples.get(index * channels + side).copied().unwrap_or(0))
        };
        let file = match &self.sound.samples {
            Samples::Streamed { head, file } if index >= head.len() / channels && index < self.sound.frames => file,
            Samples::Whole(samples) | Samples::Streamed { head: samples, .. } => return of(samples, index),
        };
        if self.stream.as_ref().is_none_or(|stream| index < stream.first) {
            self.stream = Decoder::open(file).ok().map(|decoder| Stream::new(decoder, index));
        }
        self.stream.as_mut().map_or([0; 2], |stream| {
            stream.advance_to(index);
            of(&stream.window, index - stream.first)
        })
    }
}

impl Stream {
    /// One that is joined midway, as after loading a game, is not decoded up to there.
    fn new(mut decoder: Decoder, frame: usize) -> Self {
        let first = (frame > decoder.rate as usize).then(|| decoder.seek(frame)).flatten().unwrap_or(0).min(frame);
        Self { decoder, window: Vec::new(), first, packet: Vec::new() }
    }

    fn advance_to(&mut self, frame: usize) {
        let channels = self.decoder.channels;
        while frame >= self.first + self.window.len() / channels && self.decoder.next(&mut self.packet) == Ok(true) {
            let passed = (self.window.len() / channels).saturating_sub(1);
            self.window.drain(..passed * channels);
            self.window.extend(&self.packet);
            self.first += passed;
        }
    }
}
