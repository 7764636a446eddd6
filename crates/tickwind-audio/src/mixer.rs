use crate::clips;
use crate::console::{Console, Tap};
use crate::device::{self, Device};
use crate::voice::{self, GLIDE, Heard, Voice};
use kira::sound::static_sound::StaticSoundData;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use tickwind_view::{Bus, Sound, Sounds, View};

const MAX_VOICES: usize = 1024;
/// Only this many missing clips are warned of, so that names made up in a loop stay small.
const MAX_MISSING: usize = 256;

enum Outlet {
    /// No clip has come yet, or no gesture.
    Unopened,
    Speakers(Console, Device),
    Offline(Console, Box<Tap>),
    /// There is no device.
    Silent,
}

/// Plays each frame's [`Sounds`] through a bounded pool of voices.
pub struct Mixer {
    outlet: Outlet,
    may_open: bool,
    /// `None` for one that is broken.
    clips: BTreeMap<String, Option<StaticSoundData>>,
    missing: BTreeSet<String>,
    /// The oldest first.
    voices: Vec<Voice>,
    most_voices: usize,
    /// What each bus was last set to.
    levels: [f32; Bus::ALL.len()],
    updated: Duration,
    warnings: Vec<String>,
}

impl Mixer {
    /// A mixer for the default device, with 1 to 1,024 voices. The device is opened with the first
    /// clip, or in a browser with the first [gesture](Self::wake) after it. With none it is silent.
    pub fn new(voices: usize) -> Self {
        Self {
            outlet: Outlet::Unopened,
            may_open: !device::NEEDS_GESTURE,
            clips: BTreeMap::new(),
            missing: BTreeSet::new(),
            voices: Vec::new(),
            most_voices: voices.clamp(1, MAX_VOICES),
            levels: [1.0; Bus::ALL.len()],
            updated: Duration::ZERO,
            warnings: Vec::new(),
        }
    }

    /// A mixer with no device, which [renders](Self::render) this many frames for each second.
    pub fn offline(rate: u32, voices: usize) -> Self {
        let mixer = Self::new(voices);
        let (console, tap) = Console::tapped(rate.max(1), mixer.most_voices);
        Self { outlet: Outlet::Offline(console, tap.into()), ..mixer }
    }

    /// Says that the player has just pressed something. A browser allows sound only then.
    pub fn wake(&mut self) {
        self.may_open = true;
        self.open();
        if let Outlet::Speakers(_, device) = &self.outlet {
            device.wake();
        }
    }

    /// Takes in one frame. `now` is the time on any steady clock.
    pub fn update(&mut self, view: &View, now: Duration) {
        self.add_clips(&view.sounds);
        self.open();
        self.set_levels(&view.sounds);
        if view.sounds.hush {
            self.voices.drain(..).for_each(|mut voice| voice.stop(GLIDE));
        }
        let mut loops: BTreeMap<_, _> =
            view.sounds.loops.iter().map(|(key, it)| (*key, it)).collect();
        self.voices.retain_mut(|voice| keep_loop(voice, &mut loops) && voice.follow(view, now));
        loops.into_iter().for_each(|(key, sound)| self.start(Some(key), sound, view, now));
        view.sounds.shots.iter().for_each(|sound| self.start(None, sound, view, now));

        let elapsed = now.saturating_sub(std::mem::replace(&mut self.updated, now));
        if let Outlet::Speakers(_, device) = &mut self.outlet
            && let Err(cause) = device.pump(elapsed)
        {
            self.fall_silent(&cause);
        }
    }

    /// The next frames of an [offline](Self::offline) mix, left and right. Any other gives silence.
    pub fn render(&mut self, count: usize) -> Vec<[f32; 2]> {
        let mut frames = vec![[0.0; 2]; count];
        if let Outlet::Offline(_, tap) = &mut self.outlet {
            tap.fill(&mut frames);
        }
        frames
    }

    /// What has a voice now, the oldest first.
    pub fn playing(&self) -> impl Iterator<Item = &Sound> {
        self.voices.iter().map(|voice| &voice.sound)
    }

    /// What has gone wrong since the last call, a line each.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn add_clips(&mut self, sounds: &Sounds) {
        for (name, clip) in &sounds.clips {
            let decoded = clips::decode(clip).inspect_err(|cause| {
                self.warnings.push(format!("the sound {name:?} cannot be played: {cause}"));
            });
            self.clips.insert(name.clone(), decoded.ok());
            // A loop starts again with the new clip.
            let outdated = self.voices.extract_if(.., |voice| voice.sound.clip == *name);
            outdated.for_each(|mut voice| voice.stop(GLIDE));
        }
    }

    fn open(&mut self) {
        if matches!(self.outlet, Outlet::Unopened) && self.may_open && !self.clips.is_empty() {
            match Device::open(self.most_voices) {
                Ok((console, device)) => self.outlet = Outlet::Speakers(console, device),
                Err(cause) => self.fall_silent(&cause),
            }
        }
    }

    fn fall_silent(&mut self, cause: &str) {
        self.warnings.push(format!("there is no sound: {cause}"));
        self.outlet = Outlet::Silent;
        self.voices.clear();
    }

    fn set_levels(&mut self, sounds: &Sounds) {
        let (Outlet::Speakers(console, _) | Outlet::Offline(console, _)) = &mut self.outlet else {
            return;
        };
        for (at, (bus, level)) in console.buses.iter_mut().zip(&mut self.levels).enumerate() {
            let wanted = sounds.volume * sounds.buses[at] * sounds.player_volumes[at];
            if std::mem::replace(level, wanted) != wanted {
                bus.set_volume(voice::decibels(wanted), voice::over(GLIDE));
            }
        }
    }

    /// A sound that cannot start now is dropped. A loop is asked for again in the next frame.
    fn start(&mut self, key: Option<u64>, sound: &Sound, view: &View, now: Duration) {
        let Some(clip) = self.clips.get(&sound.clip) else {
            if self.missing.len() < MAX_MISSING && self.missing.insert(sound.clip.clone()) {
                self.warnings.push(format!("there is no sound called {:?}", sound.clip));
            }
            return;
        };
        let (Outlet::Speakers(console, _) | Outlet::Offline(console, _)) = &mut self.outlet else {
            return;
        };
        let (Some(clip), Some(heard)) = (clip, Heard::of(sound, view)) else { return };
        let full = self.voices.len() >= self.most_voices;
        let victim = full.then(|| weakest(&self.voices, sound, key.is_some()));
        if victim == Some(None) {
            return;
        }
        let bus = &mut console.buses[sound.bus as usize];
        let Some(voice) = Voice::start(bus, clip, (key, sound, heard), now) else { return };
        if let Some(index) = victim.flatten() {
            self.voices.remove(index).stop(GLIDE);
        }
        self.voices.push(voice);
    }
}

/// Gives a loop this frame's word for it, which it takes out of `loops`, or ends it for want of one.
fn keep_loop(voice: &mut Voice, loops: &mut BTreeMap<u64, &Sound>) -> bool {
    let Some(key) = voice.key else { return true };
    let same = |sound: &&&Sound| sound.clip == voice.sound.clip && sound.bus == voice.sound.bus;
    let Some(&sound) = loops.get(&key).filter(same) else {
        voice.fade_out();
        return false;
    };
    voice.sound.clone_from(sound);
    loops.remove(&key);
    true
}

/// The voice that `sound` may take: of the lowest priority, a one-shot before a loop, then the
/// quietest and the oldest. Loops of one priority would take from each other for ever, so they do not.
fn weakest(voices: &[Voice], sound: &Sound, is_loop: bool) -> Option<usize> {
    let rank = |voice: &Voice| (voice.sound.priority, voice.key.is_some());
    let order =
        |a: &Voice, b: &Voice| rank(a).cmp(&rank(b)).then(a.heard.gain.total_cmp(&b.heard.gain));
    let (index, voice) = voices.iter().enumerate().min_by(|a, b| order(a.1, b.1))?;
    let own = (sound.priority, is_loop);
    (rank(voice) < own || (rank(voice) == own && !is_loop)).then_some(index)
}
