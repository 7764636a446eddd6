//! From a clip's source to its samples.

use kira::Frame;
use kira::sound::static_sound::StaticSoundData;
use std::io::Cursor;
use tickwind_view::SoundClip;

/// Frames a second at which a function is sampled. It reaches 16 kHz, as high as most ears do.
const SYNTH_RATE: u32 = 32_000;
/// A clip is held whole, at 8 bytes a frame. This is 256 MiB, or nearly 12 minutes at 48 kHz.
const MAX_FRAMES: usize = 1 << 25;
const RATES: std::ops::RangeInclusive<u32> = 100..=384_000;

pub(crate) fn decode(clip: &SoundClip) -> Result<StaticSoundData, String> {
    let (sample_rate, frames) = match clip {
        SoundClip::File(bytes) if bytes.starts_with(b"RIFF") => wav(bytes)?,
        SoundClip::File(bytes) if bytes.starts_with(b"OggS") => ogg(bytes)?,
        SoundClip::Samples(rate, frames) => {
            (*rate, frames.iter().map(|pair| frame(pair)).collect())
        }
        SoundClip::Synth(seconds, wave) => {
            let count = checked((seconds * SYNTH_RATE as f32) as usize)?;
            let sample = |index| frame(&[wave((index as f64 / f64::from(SYNTH_RATE)) as f32)]);
            (SYNTH_RATE, (0..count).map(sample).collect())
        }
        _ => return Err("it is neither WAV nor Ogg Vorbis".into()),
    };
    if !RATES.contains(&sample_rate) {
        return Err(format!("its rate is {sample_rate} Hz, which is not within {RATES:?}"));
    }
    if checked(frames.len())? == 0 {
        return Err("it is empty".into());
    }
    Ok(StaticSoundData {
        sample_rate,
        frames: frames.into(),
        settings: Default::default(),
        slice: None,
    })
}

fn checked(count: usize) -> Result<usize, String> {
    (count <= MAX_FRAMES).then_some(count).ok_or(format!("it is longer than {MAX_FRAMES} frames"))
}

/// The first two channels, or the only one twice. One NaN would silence a whole bus for good.
fn frame(channels: &[f32]) -> Frame {
    let clean = |sample: &f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
    let left = channels.first().map_or(0.0, clean);
    Frame::new(left, channels.get(1).map_or(left, clean))
}

/// A WAV file with only its format and its samples. RIFF pads a chunk of odd length with a byte, which hound
/// does not skip.
fn without_other_chunks(file: &[u8]) -> Vec<u8> {
    let (header, mut rest) = file.split_at(file.len().min(12));
    let mut kept = header.to_vec();
    while let [a, b, c, d, l0, l1, l2, l3, ..] = *rest {
        let length = (u32::from_le_bytes([l0, l1, l2, l3]) as usize).saturating_add(8);
        if matches!(&[a, b, c, d], b"fmt " | b"data") {
            kept.extend(&rest[..length.min(rest.len())]);
        }
        rest = rest.get(length.saturating_add(length % 2)..).unwrap_or_default();
    }
    kept
}

fn wav(bytes: &[u8]) -> Result<(u32, Vec<Frame>), String> {
    let bytes = without_other_chunks(bytes);
    let read = || {
        let mut reader = hound::WavReader::new(&bytes[..])?;
        let spec = reader.spec();
        let mut samples = Vec::new();
        if spec.sample_format == hound::SampleFormat::Float {
            reader.samples::<f32>().try_for_each(|sample| sample.map(|it| samples.push(it)))?;
        } else {
            let full = f32::from(spec.bits_per_sample).exp2() / 2.0;
            let mut all = reader.samples::<i32>();
            all.try_for_each(|sample| sample.map(|it| samples.push(it as f32 / full)))?;
        }
        let frames = samples.chunks(usize::from(spec.channels).max(1)).map(frame);
        Ok((spec.sample_rate, frames.collect()))
    };
    read().map_err(|cause: hound::Error| cause.to_string())
}

fn ogg(bytes: &[u8]) -> Result<(u32, Vec<Frame>), String> {
    let text = |cause: lewton::VorbisError| cause.to_string();
    let mut reader = lewton::inside_ogg::OggStreamReader::new(Cursor::new(bytes)).map_err(text)?;
    let mut frames = Vec::new();
    while let Some(channels) = reader.read_dec_packet_generic::<Vec<Vec<f32>>>().map_err(text)? {
        let Some(left) = channels.first() else { continue };
        let right = channels.get(1).unwrap_or(left);
        frames.extend(left.iter().zip(right).map(|(&left, &right)| frame(&[left, right])));
        checked(frames.len())?;
    }
    Ok((reader.ident_hdr.audio_sample_rate, frames))
}
