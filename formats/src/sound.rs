//! WAV and Ogg Vorbis files, decoded whole.

use std::io::Cursor;

use crate::ReadError;

pub const EXTENSIONS: [&str; 2] = ["wav", "ogg"];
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
        let sound = if bytes.starts_with(b"OggS") { Self::read_ogg(bytes)? } else { Self::read_wav(bytes)? };
        match sound {
            Self { channels: 0 | 3.., .. } => Err(ReadError::new("a sound must be mono or stereo")),
            Self { rate: ..1000 | 400_000.., .. } => Err(ReadError::new("its sample rate must be from 1 to 400 kHz")),
            _ if sound.samples.len() > MAX_SAMPLES => Err(ReadError::new("the sound is too long")),
            _ => Ok(sound),
        }
    }

    fn read_wav(bytes: &[u8]) -> Result<Self, ReadError> {
        let broken = |error| ReadError::new(format!("not a WAV file that can be read ({error})"));
        let reader = hound::WavReader::new(Cursor::new(bytes)).map_err(broken)?;
        let (spec, mut samples) = (reader.spec(), Vec::new());
        // One by one, since collecting would trust the length in the header.
        if spec.sample_format == hound::SampleFormat::Float {
            for sample in reader.into_samples::<f32>() {
                samples.push((sample.map_err(broken)? * 32767.0) as i16);
            }
        } else {
            for sample in reader.into_samples::<i32>() {
                samples.push((i64::from(sample.map_err(broken)?) << 16 >> spec.bits_per_sample.min(32)) as i16);
            }
        }
        Ok(Self { rate: spec.sample_rate, channels: spec.channels.into(), samples })
    }

    fn read_ogg(bytes: &[u8]) -> Result<Self, ReadError> {
        let broken = |error| ReadError::new(format!("not an Ogg Vorbis file that can be read ({error})"));
        let mut reader = lewton::inside_ogg::OggStreamReader::new(Cursor::new(bytes)).map_err(broken)?;
        let (header, mut samples) = (&reader.ident_hdr, Vec::new());
        let (rate, channels) = (header.audio_sample_rate, header.audio_channels.into());
        while let Some(packet) = reader.read_dec_packet_itl().map_err(broken)?.filter(|_| samples.len() <= MAX_SAMPLES)
        {
            samples.extend(packet);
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
