//! A sound file, a packet at a time.

use std::io::Cursor;
use std::sync::Arc;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::units::Timestamp;
use transom_core::ReadError;

pub(super) struct Decoder {
    file: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    pub rate: u32,
    pub channels: usize,
    /// As its header says.
    pub frames: Option<u64>,
}

const UNREADABLE: &str = "not a WAV, Ogg Vorbis, MP3 or FLAC file that can be read";

fn broken(error: Error) -> ReadError {
    ReadError::new(format!("{UNREADABLE} ({error})"))
}

impl Decoder {
    pub fn open(bytes: &Arc<[u8]>) -> Result<Self, ReadError> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
        let file = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(|error| match error {
                Error::Unsupported(_) => ReadError::new(UNREADABLE),
                other => broken(other),
            })?;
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
        let codec = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(broken)?;
        Ok(Self { file, codec, track, rate, channels, frames })
    }

    /// Replaces `samples` by those of the next packet. False at the end.
    pub fn next(&mut self, samples: &mut Vec<i16>) -> Result<bool, ReadError> {
        while let Some(packet) = self.file.next_packet().map_err(broken)? {
            if packet.track_id == self.track {
                self.codec.decode(&packet).map_err(broken)?.copy_to_vec_interleaved(samples);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes to a packet at or a little before a frame, and gives the frame that this begins with.
    pub fn seek(&mut self, frame: usize) -> Option<usize> {
        let to = SeekTo::Timestamp { ts: Timestamp::new(frame as i64), track_id: self.track };
        let reached = self.file.seek(SeekMode::Accurate, to).ok()?;
        self.codec.reset();
        Some(reached.actual_ts.get().max(0) as usize)
    }
}
