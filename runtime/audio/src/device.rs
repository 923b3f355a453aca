use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, SampleRate, Source};

use crate::{Mixer, RATE, lock};

/// Frames mixed at a time: about 5 ms.
const BLOCK: usize = 256;

pub(crate) fn open(mixer: &Arc<Mutex<Mixer>>) -> Result<MixerDeviceSink, String> {
    let mut sink = DeviceSinkBuilder::open_default_sink().map_err(|error| error.to_string())?;
    sink.log_on_drop(false);
    sink.mixer().add(Stream { mixer: mixer.clone(), block: [[0.0; 2]; BLOCK], next: 0 });
    Ok(sink)
}

struct Stream {
    mixer: Arc<Mutex<Mixer>>,
    block: [[f32; 2]; BLOCK],
    next: usize,
}

impl Iterator for Stream {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.next == 0 {
            lock(&self.mixer).fill(&mut self.block);
        }
        let sample = self.block.as_flattened()[self.next];
        self.next = (self.next + 1) % (BLOCK * 2);
        Some(sample)
    }
}

impl Source for Stream {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        NonZero::<u16>::MIN.saturating_add(1)
    }

    fn sample_rate(&self) -> SampleRate {
        NonZero::<u32>::MIN.saturating_add(RATE - 1)
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
