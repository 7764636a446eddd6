//! What a shot looks and sounds like.

use crate::players;
use crate::zapper::{Fired, RANGE, Zapped};
use tickwind::prelude::*;

/// How long a hit's shockwave and marker last, and how many metres the wave reaches.
const HIT_SECONDS: f32 = 0.45;
const WAVE_RADIUS: f32 = 3.0;
/// How far before the hand the muzzle is, in metres.
const MUZZLE: f32 = 0.45;

/// What is left on screen of recent shots.
#[derive(Default)]
struct Afterglow {
    /// Each with its size, and the share of its life that has passed.
    waves: Vec<(DVec3, f32, f32)>,
    hit_marker: f32,
}

pub fn plugin(game: Game) -> Game {
    let (white, clear) = (Color::WHITE, Color::WHITE.with_alpha(0.0));
    let bolt = Emitter::new("zap").life(0.25..0.25).ribbon();
    let flash = Emitter::new("impact").burst(1).life(0.16..0.16).texture(ParticleTexture::Star);
    let sparks = Emitter::new("impact").burst(60).speed(3.0..10.0).spread(1.4).life(0.3..0.8);
    let smoke = Emitter::new("impact").burst(7).speed(0.5..2.0).life(0.6..1.2).windblown(2.0);
    let stars = Emitter::new("blast").burst(24).speed(3.0..6.0).drag(3.0).spin(4.0);
    game.emitter(bolt.clone().burst(2).sizes([0.35, 0.0]).colors([white]))
        .emitter(bolt.burst(28).radius(0.12).speed(0.0..0.8).sizes([0.12, 0.04]).glow())
        .emitter(flash.sizes([1.2, 2.6, 0.5]).glow().light(25.0, 9.0))
        .emitter(
            sparks
                .fall(12.0)
                .drag(1.5)
                .streak(0.03)
                .sizes([0.12, 0.05])
                .colors([white, white, clear])
                .on_gpu(),
        )
        .emitter(smoke.sizes([0.5, 1.8]).colors([white.with_alpha(0.5), clear]))
        .emitter(
            stars
                .texture(ParticleTexture::Star)
                .sizes([0.7, 0.5, 0.0])
                .colors([Color::hex(0xffe060)])
                .glow(),
        )
        .on_frame(set_off)
        .on_frame(linger)
}

/// The player's own shots are shown as they are predicted, and the others' as the server tells.
fn set_off(frame: &mut Frame) {
    let me = frame.me();
    let mut shots = frame.messages::<Zapped>();
    for hit in shots.iter().filter(|shot| shot.hit_a_player) {
        frame.cue(Cue::new("blast").at(hit.end));
        frame.state::<Afterglow>().waves.push((hit.end, WAVE_RADIUS, 0.0));
        if Some(hit.shooter) == me {
            frame.cue(Cue::new("score"));
            frame.state::<Afterglow>().hit_marker = HIT_SECONDS;
        }
    }
    shots.retain(|shot| Some(shot.shooter) != me);
    for (shooter, Fired) in frame.effects().into_iter().filter(|effect| Some(effect.0) == me) {
        let (eye, forward) = (frame.view.camera.pose.position, frame.view.camera.forward());
        let hit = frame.pick(eye, forward, RANGE, me);
        let end = hit.map_or(eye + (forward * RANGE).as_dvec3(), |hit| hit.point);
        shots.push(Zapped { shooter, end, hit_a_player: false });
    }
    for Zapped { shooter, end, .. } in shots {
        let color = frame.get::<Player>(shooter).map(|player| players::color_of(player.id));
        let Some((color, pose)) = color.zip(frame.pose(shooter)) else { continue };
        let hand = frame.scene().bone(shooter, "handslot.r");
        let hand = hand.map_or(pose.to_world(vec3(0.4, 1.1, 0.0)), |hand| hand.position);
        let way = (end - hand).as_vec3().normalize_or(Vec3::Y);
        frame.cue(Cue::new("zap").at(hand + (way * MUZZLE).as_dvec3()).to(end).tint(color));
        if end.distance(hand) < f64::from(RANGE) * 0.9 {
            frame.cue(Cue::new("impact").at(end - way.as_dvec3() * 0.2).towards(-way).tint(color));
            frame.state::<Afterglow>().waves.push((end, WAVE_RADIUS / 2.0, 0.0));
        }
    }
}

fn linger(frame: &mut Frame) {
    let seconds = frame.seconds();
    let glow = frame.state::<Afterglow>();
    glow.hit_marker -= seconds;
    glow.waves.retain_mut(|(.., age)| {
        *age += seconds / HIT_SECONDS;
        *age < 1.0
    });
    let waves = glow
        .waves
        .iter()
        .map(|&(at, size, age)| Drawing::shockwave(at, size * age.sqrt(), 1.0 - age));
    let (waves, marked) = (waves.collect::<Vec<_>>(), glow.hit_marker > 0.0);
    frame.view.drawings.extend(waves);
    let (size, color) = if marked { (14.0, Color::hex(0xff4040)) } else { (6.0, Color::WHITE) };
    let dot = |size, color| Panel::new(size, size).at(Anchor::Center, 0.0, 0.0).color(color);
    frame.view.hud.add(dot(size + 4.0, tickwind::view::Hud::SHADE));
    frame.view.hud.add(dot(size, color));
}
