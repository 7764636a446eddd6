//! Mixes offline, and reads the samples.

#![allow(clippy::disallowed_methods, reason = "nothing here feeds a simulation")]

use std::time::Duration;
use tickwind_audio::Mixer;
use tickwind_math::{Pose, Rng, dvec3};
use tickwind_view::{Bus, Camera, Sound, SoundClip, View};

/// Low, so that an hour is quickly mixed. The clips are steady levels, which any rate can carry.
const RATE: u32 = 1000;
const FRAME: Duration = Duration::from_millis(50);
const LEVEL: f32 = 0.1;

fn steady(seconds: f32) -> SoundClip {
    SoundClip::Samples(RATE, vec![[LEVEL; 2]; (seconds * RATE as f32) as usize].into())
}

struct Studio {
    mixer: Mixer,
    view: View,
    now: Duration,
}

impl Studio {
    fn new(voices: usize) -> Self {
        let mut view = View::default();
        view.camera = Camera::new(Pose::IDENTITY);
        view.sounds.add_clip("short", steady(0.3));
        view.sounds.add_clip("long", steady(20.0));
        Self { mixer: Mixer::offline(RATE, voices), view, now: Duration::ZERO }
    }

    /// A frame in which the device takes nothing.
    fn stalled_frame(&mut self) {
        self.mixer.update(&self.view, self.now);
        self.view.clear();
        self.now += FRAME;
    }

    /// Runs frames, and returns the last samples, as multiples of one clip's level.
    fn run(&mut self, frames: u32, mut each: impl FnMut(&mut View)) -> [f32; 2] {
        let last = (0..frames).map(|_| {
            each(&mut self.view);
            self.stalled_frame();
            self.mixer.render(FRAME.as_millis() as usize).pop().unwrap()
        });
        last.fold([0.0; 2], |_, pair| pair.map(|sample| (sample / LEVEL * 100.0).round() / 100.0))
    }

    fn play(&mut self, sound: impl Into<Sound>) -> [f32; 2] {
        self.view.sounds.play(sound);
        self.run(2, |_| {})
    }
}

#[test]
fn after_an_hour_of_missing_clips_and_one_shots_a_new_sound_still_plays() {
    let (mut studio, mut rng, mut shots) = (Studio::new(8), Rng::new(1), 0);
    studio.view.sounds.add_clip("broken", SoundClip::file(b"RIFF and then nonsense"));
    studio.run(3600 * 20, |view| {
        view.sounds.keep(1, "no such loop");
        view.sounds.play(Sound::new(&format!("missing {}", rng.below(5000))).priority(255));
        if rng.chance(0.3) {
            let name = ["short", "long", "broken"][rng.below(3) as usize];
            let place = dvec3(rng.range(-70.0..70.0).into(), 0.0, 0.0);
            view.sounds.play(Sound::new(name).at(place).priority(rng.below(256) as u8));
            shots += 1;
        }
    });
    assert!(shots > 20_000 && studio.mixer.take_warnings().len() < 300);
    assert!(studio.mixer.playing().count() <= 8);
    assert_eq!(studio.run(21 * 20, |_| {}), [0.0; 2]);
    assert_eq!(studio.mixer.playing().count(), 0);
    assert_eq!(studio.play(Sound::new("short").priority(0)), [1.0; 2]);
}

#[test]
fn a_missing_or_broken_clip_fails_once_takes_no_voice_and_plays_when_it_is_added() {
    let mut studio = Studio::new(1);
    studio.view.sounds.add_clip("bad", SoundClip::file(b"OggS"));
    let want_both = |view: &mut View| {
        view.sounds.keep(7, Sound::new("late").priority(255));
        view.sounds.play("bad");
    };
    assert_eq!(studio.run(9, want_both), [0.0; 2]);
    assert_eq!((studio.mixer.take_warnings().len(), studio.mixer.playing().count()), (2, 0));
    studio.view.sounds.add_clip("bad", steady(0.3));
    assert_eq!(studio.play("bad"), [1.0; 2]);
    studio.view.sounds.add_clip("late", steady(0.3));
    assert_eq!(studio.run(20, want_both), [1.0; 2]);
}

#[test]
fn a_full_pool_gives_up_its_least_important_voice_and_never_a_greater() {
    let mut studio = Studio::new(2);
    for (priority, kept) in [(9, &[9][..]), (3, &[9, 3]), (1, &[9, 3]), (5, &[9, 5]), (5, &[9, 5])]
    {
        let level = studio.play(Sound::new("long").priority(priority));
        assert_eq!(studio.mixer.playing().map(|it| it.priority).collect::<Vec<_>>(), kept);
        assert_eq!(level, [kept.len() as f32; 2]);
    }
}

#[test]
fn one_shots_that_a_stalled_device_missed_never_play() {
    let mut studio = Studio::new(32);
    for frame in 0..400 {
        studio.view.sounds.shots.extend((frame < 390).then(|| "long".into()));
        studio.stalled_frame();
    }
    assert!(studio.mixer.render(500).iter().all(|pair| *pair == [0.0; 2]));
    assert_eq!(studio.play("short"), [1.0; 2]);
}

#[test]
fn a_sound_is_louder_on_its_side_fades_with_distance_and_follows_the_listener() {
    let at = |x, z| Studio::new(4).play(Sound::new("long").at(dvec3(x, 0.0, z)).range(100.0));
    assert_eq!([at(0.0, -5.0), at(0.0, -25.0), at(0.0, -100.0)], [[1.0; 2], [0.33; 2], [0.0; 2]]);
    assert_eq!(at(f64::NAN, 0.0), [0.0; 2]);
    let mut studio = Studio::new(4);
    let [left, right] = studio.play(Sound::new("long").at(dvec3(6.0, 0.0, 0.0)));
    assert!(right > 2.5 * left && left > 0.0);
    assert_eq!(studio.run(2, |view| view.camera.pose.position.x = 12.0), [right, left]);
}

#[test]
fn a_loop_lasts_while_it_is_kept_at_the_volume_of_its_bus_and_a_hush_ends_all() {
    let mut studio = Studio::new(4);
    let music = |view: &mut View| view.sounds.keep(0, Sound::new("short").bus(Bus::Music));
    assert_eq!(studio.run(60, music), [1.0; 2]);
    studio.view.sounds.set_volume(Bus::Music, 0.5);
    studio.view.sounds.play("long");
    assert_eq!(studio.run(3, music), [1.5; 2]);
    assert_eq!(studio.run(20, |_| {}), [1.0; 2]);
    studio.view.sounds.hush = true;
    assert_eq!(studio.run(2, |_| {}), [0.0; 2]);
}

/// Each file is a quarter of a second of 440 Hz at half of full scale.
#[test]
fn wav_and_ogg_files_play_their_tone_and_no_damage_to_them_panics() {
    let tone = (0..2000).map(|at| (f64::from(at) * 440.0 / 8000.0 * std::f64::consts::TAU).sin());
    let samples: Vec<_> = tone.flat_map(|it| ((it * 16384.0) as i16).to_le_bytes()).collect();
    let header = b"RIFF\xc4\x0f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\xa0\x0f\0\0";
    let mut rng = Rng::new(2);
    let odd_chunk = [&header[..36], b"LIST\x03\0\0\0abc\0", &header[36..], &samples].concat();
    for file in [[&header[..], &samples].concat(), odd_chunk, include_bytes!("tone.ogg").to_vec()] {
        let (mut mixer, mut view) = (Mixer::offline(16_000, 4), View::default());
        view.sounds.add_clip("tone", SoundClip::file(&file));
        view.sounds.play("tone");
        mixer.update(&view, Duration::ZERO);
        let left: Vec<_> = mixer.render(4000)[1600..3200].iter().map(|pair| pair[0]).collect();
        let rises = left.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        let peak = left.iter().copied().fold(0.0, f32::max);
        assert!(rises.abs_diff(44) <= 1 && (peak - 0.5).abs() < 0.05, "{rises} {peak}");

        for _ in 0..200 {
            let mut damaged = file[..=rng.below(file.len() as u32) as usize].to_vec();
            let at = rng.below(damaged.len().min(64) as u32) as usize;
            damaged[at] = rng.bits() as u8;
            view.sounds.clips = vec![("tone".into(), SoundClip::file(&damaged))];
            mixer.update(&view, Duration::ZERO);
            assert!(mixer.render(64).as_flattened().iter().all(|sample| sample.is_finite()));
        }
    }
}
