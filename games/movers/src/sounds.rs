//! Every sound, as a function of time, and what sets each off.

#![allow(clippy::disallowed_methods, reason = "nothing here feeds the simulation")]

use crate::cargo::{self, Cargo};
use crate::hoist::Hoist;
use crate::only;
use crate::van::{self, Van};
use std::collections::BTreeSet;
use std::f32::consts::TAU;
use tickwind::mechanics::{Dashboard, Shattered};
use tickwind::prelude::*;

/// The seconds of one note of the music, which has eight to a bar.
const NOTE: f32 = 0.22;
/// Each bar's root, and the tune over it, in semitones from middle C. 0 is a rest.
const BARS: [(i8, [i8; 8]); 8] = [
    (-7, [9, 0, 12, 14, 0, 12, 9, 0]),
    (-7, [5, 0, 9, 0, 12, 0, 0, 0]),
    (-2, [10, 0, 14, 17, 0, 14, 10, 0]),
    (-7, [9, 0, 12, 0, 9, 0, 0, 0]),
    (0, [7, 9, 10, 0, 16, 0, 12, 0]),
    (-2, [14, 0, 10, 0, 14, 15, 16, 0]),
    (-7, [17, 0, 12, 0, 9, 0, 5, 0]),
    (0, [7, 0, 0, 4, 7, 0, 12, 0]),
];

/// All that has been in the van, and how far the winch was wound in the last frame.
#[derive(Default)]
struct Heard(BTreeSet<Entity>, f32);

pub(crate) fn plugin(game: Game) -> Game {
    let near = |name, volume| Sound::new(name).volume(volume).range(90.0);
    let tune = |notes: &'static [i8], each: f32| {
        SoundClip::synth(each * notes.len() as f32 + 0.5, move |time| run(time, notes, each))
    };
    game.sound(
        near("grab", 0.4),
        SoundClip::synth(0.12, |time| glide(time, 220.0, 1500.0) * fade(time, 0.12)),
    )
    .sound(
        near("throw", 0.3),
        SoundClip::synth(0.3, |time| noise(time, 2500.0) * (time * TAU / 0.6).sin()),
    )
    .sound(
        near("thud", 0.9),
        SoundClip::synth(0.2, |time| {
            (glide(time, 120.0, -300.0) + noise(time, 900.0) * 0.3) * fade(time, 0.2)
        }),
    )
    .sound(
        near("smash", 0.7),
        SoundClip::synth(0.7, |time| {
            (noise(time, 9000.0) + run(time, &[43, 38, 46, 41], 0.05)) * fade(time, 0.7) / 2.0
        }),
    )
    .sound(
        near("ouch", 0.6),
        SoundClip::synth(0.5, |time| glide(time, 620.0, -900.0) * fade(time, 0.5)),
    )
    .sound(
        near("ratchet", 0.3),
        SoundClip::synth(0.09, |time| noise(time, 4000.0) * fade(time, 0.03)),
    )
    .sound(
        near("engine", 0.3),
        SoundClip::synth(1.0, |time| (time * 55.0).fract() - 0.5 + glide(time, 28.0, 0.0) * 0.4),
    )
    .sound(near("loaded", 0.5), tune(&[24, 29], 0.07))
    .sound(near("paid", 0.6), tune(&[5, 9, 12, 17, 12, 17, 21], 0.11))
    .sound(near("failed", 0.6), tune(&[5, 4, 3, 2], 0.3))
    .music(SoundClip::synth(NOTE * 8.0 * BARS.len() as f32, music))
    .on_server_in(Phase::Late, announce_knocks)
    .on_frame(listen)
}

fn announce_knocks(game: &mut Authority) {
    for Impact { entities, speed, point, .. } in game.events::<Impact>().filter(|it| it.speed > 1.2)
    {
        if let Some(thing) = entities.into_iter().find(|&it| game.has::<Cargo>(it)) {
            game.effect(thing, Cue::new("thud").at(point).volume((speed / 5.0).min(1.0)));
        }
    }
    for Shattered { entity, .. } in game.events::<Shattered>() {
        game.scene()
            .pose(entity)
            .inspect(|pose| game.effect(entity, Cue::new("smash").at(pose.position)));
    }
}

fn listen(frame: &mut Frame) {
    let world = frame.world();
    let is_loaded =
        |&thing: &Entity| van::holds(world, thing) && cargo::holders(world, thing).is_empty();
    let wound = only::<Hoist>(world).map_or(0.0, |it| it.1.wound);
    let Heard(loaded, was_wound) = frame.state();
    let new: Vec<_> =
        cargo::whole(world).into_iter().filter(is_loaded).filter(|&it| loaded.insert(it)).collect();
    if (wound * 10.0) as u32 > (std::mem::replace(was_wound, wound) * 10.0) as u32 {
        frame.cue(Cue::new("ratchet"));
    }
    for pose in new.into_iter().filter_map(|thing| world.scene().pose(thing)) {
        frame.cue(Cue::new("loaded").at(pose.position + DVec3::Y));
    }
    let running =
        only::<Van>(world).filter(|_| van::driver(world).is_some() && world.is_in_round());
    if let Some((dashboard, pose)) =
        running.and_then(|(van, _)| world.get::<Dashboard>(van).zip(frame.pose(van)))
    {
        let pitch = 0.7 + f32::from(dashboard.revs) / 35.0;
        frame
            .view
            .sounds
            .keep(0, Sound::new("engine").at(pose.position).range(90.0).volume(0.3).pitch(pitch));
    }
}

/// A tone whose pitch changes by so many hertz a second.
fn glide(time: f32, hertz: f32, change: f32) -> f32 {
    (TAU * time * (hertz + change * time / 2.0)).sin()
}

fn noise(time: f32, hertz: f32) -> f32 {
    Rng::new((time * hertz) as u64).range(-1.0..1.0)
}

/// Rises in 3 ms, and has died away after `length`.
fn fade(time: f32, length: f32) -> f32 {
    (time / 0.003).clamp(0.0, 1.0) * (1.0 - time / length).max(0.0).powi(3)
}

/// A struck wooden bar.
fn mallet(time: f32, semitones: i8, length: f32) -> f32 {
    let hertz = 261.63 * (f32::from(semitones) / 12.0).exp2();
    glide(time, hertz, 0.0) * fade(time, length)
        + glide(time, 4.0 * hertz, 0.0) * fade(time, length / 4.0) * 0.3
}

fn run(time: f32, notes: &[i8], each: f32) -> f32 {
    notes
        .iter()
        .enumerate()
        .map(|(at, &note)| mallet(time - at as f32 * each, note, 0.5) / 2.0)
        .sum()
}

fn music(time: f32) -> f32 {
    let (step, within) = ((time / NOTE) as usize, time % NOTE);
    let (root, tune) = BARS[step / 8 % BARS.len()];
    let bass = mallet(time % (2.0 * NOTE), root - [12, 5, 12, 17][step / 2 % 4], 2.0 * NOTE);
    let lead = if tune[step % 8] == 0 { 0.0 } else { mallet(within, tune[step % 8], NOTE) };
    let shaker = noise(time, 11_000.0) * fade(within, if step % 2 == 1 { 0.08 } else { 0.02 });
    bass * 0.2 + lead * 0.13 + shaker * 0.03
}
