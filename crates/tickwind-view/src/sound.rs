//! What is to be heard in a frame.

use std::fmt;
use std::sync::Arc;
use tickwind_math::{DVec3, Pose};

/// Where a sound's samples come from. None is read or worked out until a mixer is given it, so a
/// server pays nothing. Cheap to clone.
#[derive(Clone)]
#[non_exhaustive]
pub enum SoundClip {
    /// The bytes of a WAV or Ogg Vorbis file.
    File(Arc<[u8]>),
    /// This many frames a second, and the left and right sample of each.
    Samples(u32, Arc<[[f32; 2]]>),
    /// This many seconds of a function from the time to a sample, from −1 to 1.
    Synth(f32, Arc<dyn Fn(f32) -> f32 + Send + Sync>),
}

impl SoundClip {
    /// A WAV or Ogg Vorbis file, as from `include_bytes!`.
    pub fn file(bytes: &[u8]) -> Self {
        Self::File(bytes.into())
    }

    /// A sound made by a function of the time in seconds.
    pub fn synth(seconds: f32, wave: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Self {
        Self::Synth(seconds, Arc::new(wave))
    }
}

impl fmt::Debug for SoundClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(bytes) => write!(f, "a file of {} bytes", bytes.len()),
            Self::Samples(rate, frames) => write!(f, "{} frames at {rate} Hz", frames.len()),
            Self::Synth(seconds, _) => write!(f, "a function of {seconds} s"),
        }
    }
}

/// A group of sounds with a volume of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Bus {
    #[default]
    Effects,
    Music,
    Speech,
    Interface,
}

impl Bus {
    /// Every one of them.
    pub const ALL: [Self; 4] = [Self::Effects, Self::Music, Self::Speech, Self::Interface];
}

/// A clip, and how to play it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// The clip's name.
    pub clip: String,
    /// Where it is. Without a place it is heard evenly in both ears.
    pub position: Option<DVec3>,
    /// Multiplies its samples, 1 unless set.
    pub volume: f32,
    /// Multiplies its speed, 1 unless set.
    pub pitch: f32,
    /// The metres at which it has faded to nothing, 60 unless set. It is at full volume within a
    /// tenth of that.
    pub range: f32,
    /// [`Bus::Effects`] unless set.
    pub bus: Bus,
    /// When every voice is busy, it takes one of no higher priority. 128 unless set.
    pub priority: u8,
}

#[allow(clippy::return_self_not_must_use, reason = "these only ever stand in a chain")]
impl Sound {
    /// The clip of this name, as it is.
    pub fn new(clip: &str) -> Self {
        let (clip, bus) = (clip.into(), Bus::Effects);
        Self { clip, position: None, volume: 1.0, pitch: 1.0, range: 60.0, bus, priority: 128 }
    }

    /// Places it in the world.
    pub fn at(self, position: DVec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets its volume.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets its speed: at 2 it is an octave higher.
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets how many metres it carries.
    pub fn range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Sets its bus.
    pub fn bus(self, bus: Bus) -> Self {
        Self { bus, ..self }
    }

    /// Sets its priority.
    pub fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }
}

impl From<&str> for Sound {
    fn from(clip: &str) -> Self {
        Self::new(clip)
    }
}

/// One frame's word to a mixer. The volumes and the listener last, and the rest is cleared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sounds {
    /// Clips to keep, each in place of any of its name.
    pub clips: Vec<(String, SoundClip)>,
    /// Sounds to play once.
    pub shots: Vec<Sound>,
    /// Sounds to keep playing round and round, each under a key.
    pub loops: Vec<(u64, Sound)>,
    /// Whether to end all that is playing, before any of the above starts.
    pub hush: bool,
    /// The volume of everything, 1 unless set.
    pub volume: f32,
    /// The volume of each bus, in the order of [`Bus::ALL`].
    pub buses: [f32; Bus::ALL.len()],
    /// How loud the player wants each bus. It multiplies the two above, which are the game's.
    pub player_volumes: [f32; Bus::ALL.len()],
    /// Where the ears are, if they are not at the camera.
    pub listener: Option<Pose>,
}

impl Default for Sounds {
    fn default() -> Self {
        let (clips, shots, loops) = Default::default();
        let [buses, player_volumes] = [[1.0; Bus::ALL.len()]; 2];
        Self {
            clips,
            shots,
            loops,
            hush: false,
            volume: 1.0,
            buses,
            player_volumes,
            listener: None,
        }
    }
}

impl Sounds {
    /// Gives the mixer a clip. One that was missing or broken gets a fresh try.
    pub fn add_clip(&mut self, name: &str, clip: SoundClip) {
        self.clips.push((name.into(), clip));
    }

    /// Plays a sound once: now, or not at all.
    pub fn play(&mut self, sound: impl Into<Sound>) {
        self.shots.push(sound.into());
    }

    /// Loops a sound for this frame. Call it in each frame with the same `key`, and change its
    /// place, volume and pitch freely. It fades out with the first frame that does not.
    pub fn keep(&mut self, key: u64, sound: impl Into<Sound>) {
        self.loops.push((key, sound.into()));
    }

    /// Sets the volume of a bus.
    pub fn set_volume(&mut self, bus: Bus, volume: f32) {
        self.buses[bus as usize] = volume;
    }

    pub(crate) fn clear(&mut self) {
        self.clips.clear();
        self.shots.clear();
        self.loops.clear();
        self.hush = false;
    }
}
