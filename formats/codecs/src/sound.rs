//! WAV and Ogg Vorbis files, decoded whole.

use std::io::Cursor;

use symphonia::core::audio::Channels;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use transom_core::ReadError;

/// About 23 minutes of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 27;

#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// Frames a second.
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    /// Interleaved.
    pub samples: Vec<i16>,
}

impl Sound {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        // Symphonia multiplies a header's numbers unchecked, which panics in a debug build.
        std::panic::catch_unwind(|| Self::decode(bytes))
            .unwrap_or_else(|_| Err(ReadError::new("its header is damaged")))
    }

    fn decode(bytes: &[u8]) -> Result<Self, ReadError> {
        let broken = |error: Error| ReadError::new(format!("not a WAV or Ogg Vorbis file that can be read ({error})"));
        let mut bytes = bytes.to_vec();
        mend_wav_lengths(&mut bytes);
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let mut file = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(broken)?;
        let track = file.default_track(TrackType::Audio);
        let (track, frames, codec) = track
            .and_then(|track| Some((track.id, track.num_frames, track.codec_params.as_ref()?.audio()?)))
            .ok_or_else(|| ReadError::new("it has no audio track"))?;
        let (rate, channels) = (codec.sample_rate.unwrap_or(0), codec.channels.as_ref().map_or(0, Channels::count));
        if !(1..=2).contains(&channels) {
            return Err(ReadError::new("a sound must be mono or stereo"));
        }
        if !(1000..400_000).contains(&rate) {
            return Err(ReadError::new("its sample rate must be from 1 to 400 kHz"));
        }
        let mut decoder =
            symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(broken)?;
        let (mut samples, mut decoded) = (Vec::new(), Vec::new());
        while let Some(packet) = file.next_packet().map_err(broken)? {
            if packet.track_id == track {
                decoder.decode(&packet).map_err(broken)?.copy_to_vec_interleaved::<i16>(&mut decoded);
                samples.append(&mut decoded);
            }
            if samples.len() > MAX_SAMPLES {
                return Err(ReadError::new("a sound may have at most 134 million samples"));
            }
        }
        // A last block is padded, and the padding would sound each time round a loop.
        if let Some(frames @ 1..) = frames {
            samples.truncate((frames as usize).saturating_mul(channels));
        }
        Ok(Self { rate, channels, samples })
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
            self.samples.iter().try_for_each(|sample| writer.write_sample(*sample))?;
            writer.finalize()
        };
        write().expect("whole frames of 16 bits always go into memory");
        bytes.into_inner()
    }

    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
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
