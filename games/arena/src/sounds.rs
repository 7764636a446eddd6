//! Every sound of the arena, and its music, each as a function of time.

use std::f32::consts::TAU;
use tickwind::prelude::*;
use tickwind::view::Bus;

/// Seconds in one beat of the music, which has four to a bar.
const BEAT: f32 = 0.5;
/// Each bar's chord, in semitones from middle C.
const CHORDS: [[i8; 3]; 8] = [
    [0, 4, 7],
    [-3, 0, 4],
    [-7, -3, 0],
    [-5, -1, 2],
    [0, 4, 7],
    [-8, -5, -1],
    [-7, -3, 0],
    [-5, -1, 2],
];
/// The tune, two notes to a beat.
#[rustfmt::skip]
const TUNE: [i8; 64] = [
    16, REST, 19, REST, 16, 14, 12, REST,    12, REST, 16, REST, 9, REST, REST, REST,
    9, 12, 17, REST, 16, REST, 12, REST,     14, REST, REST, 11, 7, REST, REST, REST,
    16, REST, 19, REST, 24, REST, 19, REST,  23, REST, 19, REST, 16, REST, REST, 14,
    12, REST, 17, REST, 21, 19, 17, REST,    19, REST, 14, REST, 11, 14, REST, REST,
];
const REST: i8 = i8::MIN;

pub fn plugin(game: Game) -> Game {
    let near = |name, volume| Sound::new(name).volume(volume).range(45.0);
    let notice = |name| Sound::new(name).volume(0.35).bus(Bus::Interface).priority(200);
    game.sound(Sound::new("zap").volume(0.4).range(90.0), SoundClip::synth(0.3, zap))
        .sound(near("impact", 0.5), SoundClip::synth(0.35, crackle))
        .sound(Sound::new("blast").volume(0.8).range(90.0), SoundClip::synth(0.7, blast))
        .sound(
            near("jump", 0.25),
            SoundClip::synth(0.2, |time| sweep(time, 260.0, 620.0, 12.0) * pluck(time, 0.2)),
        )
        .sound(near("land", 0.5), SoundClip::synth(0.16, thud))
        .sound(
            near("step", 0.16).priority(40),
            SoundClip::synth(0.08, |time| hiss(time, 1400.0) * pluck(time, 0.08)),
        )
        .sound(near("knock", 0.55).priority(80), SoundClip::synth(0.16, knock))
        .sound(
            near("bounce", 0.7),
            SoundClip::synth(0.4, |time| sweep(time, 190.0, 95.0, 14.0) * pluck(time, 0.4)),
        )
        .sound(
            near("splash", 0.5),
            SoundClip::synth(0.5, |time| hiss(time, 5000.0) * pluck(time, 0.5)),
        )
        .sound(
            Sound::new("fountain").volume(0.2).range(22.0).priority(20),
            SoundClip::synth(3.0, babble),
        )
        .sound(Sound::new("fan").volume(0.4).range(25.0).priority(20), SoundClip::synth(2.0, whirr))
        .sound(notice("score"), SoundClip::synth(0.5, |time| run(time, &[19, 24], 0.07)))
        .sound(notice("welcome"), SoundClip::synth(0.7, |time| run(time, &[12, 16, 19], 0.08)))
        .sound(
            notice("fanfare").volume(0.7).range(250.0),
            SoundClip::synth(1.3, |time| run(time, &[7, 12, 16, 19, 16, 19, 24], 0.12)),
        )
        .sound(notice("chat").volume(0.2), SoundClip::synth(0.4, |time| run(time, &[21], 1.0)))
        .music(SoundClip::synth(BEAT * 4.0 * CHORDS.len() as f32, music))
        .on_join(|game, player| {
            let id = game.get::<Player>(player).map(|player| player.id);
            id.into_iter().for_each(|id| game.cue(To::AllBut(id), Cue::new("welcome")));
        })
        .on_frame(mute)
        .on_frame(chime)
}

fn mute(frame: &mut Frame) {
    if frame.action("music").pressed {
        let volume = 1.0 - frame.view.sounds.buses[Bus::Music as usize];
        frame.view.sounds.set_volume(Bus::Music, volume);
    }
}

fn chime(frame: &mut Frame) {
    if !frame.messages::<tickwind::menus::Said>().is_empty() {
        frame.cue(Cue::new("chat"));
    }
}

fn zap(time: f32) -> f32 {
    let tone = sweep(time, 2200.0, 160.0, 18.0) + sweep(time, 3310.0, 245.0, 18.0) / 2.0;
    (0.6 * tone + 0.3 * hiss(time, 9000.0) * pluck(time, 0.06)) * pluck(time, 0.3)
}

fn crackle(time: f32) -> f32 {
    let gate = if hiss(time, 90.0) > -0.1 { 1.0 } else { 0.25 };
    0.5 * hiss(time, 7000.0) * gate * pluck(time, 0.35) + 0.5 * thud(time)
}

fn blast(time: f32) -> f32 {
    (0.6 * sweep(time, 170.0, 40.0, 12.0) + 0.5 * hiss(time, 900.0)) * pluck(time, 0.7)
}

fn thud(time: f32) -> f32 {
    (0.7 * sweep(time, 150.0, 55.0, 30.0) + 0.3 * hiss(time, 800.0)) * pluck(time, 0.16)
}

/// The partials of a wooden box are not in tune with each other.
fn knock(time: f32) -> f32 {
    let partials = [(175.0, 0.16), (310.0, 0.11), (545.0, 0.07)];
    let body: f32 =
        partials.iter().map(|&(hertz, lasts)| sine(time * hertz) * pluck(time, lasts)).sum();
    0.3 * body + 0.3 * hiss(time, 3000.0) * pluck(time, 0.03)
}

fn babble(time: f32) -> f32 {
    (0.6 * hiss(time, 6000.0) + 0.4 * hiss(time, 1500.0)) * (0.75 + 0.25 * hiss(time, 14.0))
}

/// Its tones fit a whole number of times into its loop.
fn whirr(time: f32) -> f32 {
    0.6 * hiss(time, 700.0) * (0.8 + 0.2 * sine(time * 12.0)) + 0.2 * sine(time * 72.0)
}

/// Bells, one after another, `gap` seconds apart.
fn run(time: f32, notes: &[i8], gap: f32) -> f32 {
    (0..)
        .zip(notes)
        .map(|(index, &note): (u8, _)| 0.5 * bell(time - f32::from(index) * gap, note, 0.4))
        .sum()
}

fn music(time: f32) -> f32 {
    // The number of the step that it is, and the time since that began.
    let step = |length: f32| ((time / length) as usize, time % length);
    let ((bar, _), (beat, in_beat), (half, in_half)) =
        (step(4.0 * BEAT), step(BEAT), step(BEAT / 2.0));
    let chord = CHORDS[bar % CHORDS.len()];
    let root = chord[[0, 0, 2, 0][beat % 4]] - 24;
    let bass = triangle(in_beat * hertz(root)) * pluck(in_beat, BEAT);
    let strum =
        triangle(in_half * hertz(chord[[0, 2, 1, 2][half % 4]])) * pluck(in_half, BEAT / 2.0);
    // A note rings on under the next.
    let tune: f32 = [0, 1]
        .map(|back| {
            (TUNE[(half + TUNE.len() - back) % TUNE.len()], in_half + back as f32 * BEAT / 2.0)
        })
        .iter()
        .map(|&(note, since)| if note == REST { 0.0 } else { bell(since, note, BEAT) })
        .sum();
    let drum =
        if beat % 2 == 0 { thud(in_beat) } else { 0.5 * hiss(time, 6000.0) * pluck(in_beat, 0.12) };
    let hat = hiss(time, 15_000.0) * pluck(in_half, 0.04);
    0.11 * bass + 0.04 * strum + 0.06 * tune + 0.1 * drum + 0.015 * hat
}

fn bell(time: f32, note: i8, lasts: f32) -> f32 {
    let turns = time * hertz(note);
    (sine(turns) + 0.3 * sine(2.0 * turns)) * pluck(time, lasts)
}

/// A tone that glides from one pitch towards another, `rate` times a second.
fn sweep(time: f32, from: f32, to: f32, rate: f32) -> f32 {
    sine(to * time + (from - to) * (1.0 - portable::exp(-rate * time)) / rate)
}

/// Rises in 3 ms, which does not click, and has died away after `lasts` seconds.
fn pluck(time: f32, lasts: f32) -> f32 {
    let left = (1.0 - time / lasts).clamp(0.0, 1.0);
    (time / 0.003).clamp(0.0, 1.0) * left * left
}

/// Noise that takes a new value this many times a second, and so is duller when that is low.
fn hiss(time: f32, rate: f32) -> f32 {
    let at = time * rate;
    let [from, to] = [0, 1].map(|next| Rng::new(at as u64 + next).range(-1.0..1.0));
    from + (to - from) * at.fract()
}

fn hertz(semitones: i8) -> f32 {
    261.63 * portable::exp(f32::from(semitones) / 12.0 * std::f32::consts::LN_2)
}

fn sine(turns: f32) -> f32 {
    portable::sin(TAU * turns.fract())
}

fn triangle(turns: f32) -> f32 {
    4.0 * ((turns + 0.75).fract() - 0.5).abs() - 1.0
}
