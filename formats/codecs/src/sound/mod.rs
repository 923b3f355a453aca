//! WAV, Ogg Vorbis, MP3 and FLAC files. A short sound is decoded whole, and a long one as it plays.

mod decoder;
mod reader;

use std::io::Cursor;
use std::sync::Arc;

use transom_core::ReadError;

use self::decoder::Decoder;
pub use self::reader::Reader;

/// About 23 minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 27;
/// About 11 seconds of it.
const MAX_WHOLE_SAMPLES: usize = 1 << 20;
/// Of a streamed sound. A loop reads its first frame along with its last.
const HEAD_SAMPLES: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// Frames a second.
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    frames: usize,
    samples: Samples,
}

/// Interleaved.
#[derive(Clone, Debug, PartialEq)]
enum Samples {
    Whole(Vec<i16>),
    Streamed { head: Vec<i16>, file: Arc<[u8]> },
}

impl Sound {
    pub fn new(rate: u32, channels: usize, samples: Vec<i16>) -> Self {
        Self { rate, channels, frames: samples.len() / channels, samples: Samples::Whole(samples) }
    }

    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        // Symphonia multiplies a header's numbers unchecked, which panics in a debug build.
        std::panic::catch_unwind(|| Self::decode(bytes))
            .unwrap_or_else(|_| Err(ReadError::new("its header is damaged")))
    }

    /// A long one is gone through once too, for its exact length and to find any damage now.
    fn decode(bytes: &[u8]) -> Result<Self, ReadError> {
        let mut bytes = bytes.to_vec();
        mend_wav_lengths(&mut bytes);
        let file = Arc::from(bytes);
        let (mut decoder, mut count, mut kept, mut packet) = (Decoder::open(&file)?, 0, Vec::new(), Vec::new());
        while decoder.next(&mut packet)? {
            count += packet.len();
            if count > MAX_SAMPLES {
                return Err(ReadError::new("a sound may have at most 134 million samples"));
            }
            if count <= MAX_WHOLE_SAMPLES {
                kept.append(&mut packet);
            }
        }
        // A last block is padded, and the padding would sound each time round a loop.
        let stated = decoder.frames.filter(|frames| *frames > 0).map_or(usize::MAX, |frames| frames as usize);
        let (Decoder { rate, channels, .. }, frames) = (&decoder, stated.min(count / decoder.channels));
        kept.truncate((frames * channels).min(if count > MAX_WHOLE_SAMPLES { HEAD_SAMPLES } else { count }));
        kept.shrink_to_fit();
        let samples =
            if count > MAX_WHOLE_SAMPLES { Samples::Streamed { head: kept, file } } else { Samples::Whole(kept) };
        Ok(Self { rate: *rate, channels: *channels, frames, samples })
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self.samples, Samples::Streamed { .. })
    }

    pub fn to_wav(&self) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels: self.channels as u16,
            sample_rate: self.rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut write = || {
            let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
            let mut reader = Reader::new(&self.clone().into());
            let mut samples = (0..self.frames).flat_map(|frame| reader.frame(frame).into_iter().take(self.channels));
            samples.try_for_each(|sample| writer.write_sample(sample))?;
            writer.finalize()
        };
        write().expect("whole frames of 16 bits always go into memory");
        bytes.into_inner()
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }
}

/// A writer that streams cannot know the lengths, and others get them wrong. Players go by the file's own.
fn mend_wav_lengths(bytes: &mut [u8]) {
    let [b'R', b'I', b'F', b'F', rest @ ..] = bytes else { return };
    let Some((outer, mut chunks)) = rest.split_first_chunk_mut::<8>() else { return };
    // All ones means unknown.
    outer[..4].fill(0xff);
    while let Some((header, rest)) = chunks.split_first_chunk_mut::<8>() {
        let length = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize;
        if header.starts_with(b"data") {
            return header[4..].copy_from_slice(&(length.min(rest.len()) as u32).to_le_bytes());
        }
        chunks = rest.get_mut(length.next_multiple_of(2)..).unwrap_or_default();
    }
}
