//! Two players fight over one ball. The `predict` benchmark reports what this measures.

use crate::gauge::{Jumps, gauged};
use crate::yard::*;
use tickwind::ecs::wire::digest;
use tickwind::prelude::*;

const FRAME_RATE: u32 = 144;

#[derive(Debug)]
pub struct Duel {
    /// The drawn ball's largest move in a frame beyond what its velocity explains.
    pub jump_cm: f64,
    /// From the last change of input until both clients are exact for good.
    pub settle_s: f64,
    pub corrections: u64,
}

/// Each runs round behind the ball and drives it at the other's end.
fn attack(frame: &mut Frame) -> Stick {
    let (me, Some(&ball)) = (frame.me().unwrap(), frame.tagged("ball").first()) else {
        return Stick::default();
    };
    let forward = if frame.get::<Player>(me).unwrap().id.0 == 0 { 1.0 } else { -1.0 };
    let (at, ball) =
        (frame.get::<Pose>(me).unwrap().position, frame.get::<Pose>(ball).unwrap().position);
    let behind =
        ball - (dvec3(8.0 * forward, 0.0, 0.0) - ball).with_y(0.0).normalize_or_zero() * 0.7;
    let towards = (behind - at).as_vec3();
    Stick { walk: vec2(towards.x, towards.z).normalize_or_zero() * 6.0, button: false }
}

pub fn play(seed: u64, seconds: f64) -> Duel {
    let game = yard()
        .on_start(|game| {
            let ball =
                Body::dynamic(Collider::Sphere(0.8)).density(8.0).damping(0.5).restitution(0.3);
            game.spawn((Tag::new("ball"), Pose::at(0.0, 0.8, 0.0), ball, AlwaysPredicted));
        })
        .on_join(|game, player| {
            let side = f64::from(game.get::<Player>(player).unwrap().id.0) * 2.0 - 1.0;
            game.insert(player, Pose::at(5.0 * side, 0.02, 0.3));
        });
    let mut lab = Lab::new(gauged(game), seed);
    let seats = [(); 2].map(|()| lab.join(link(150, 0.02)));
    seats.iter().for_each(|&seat| lab.seat(seat).set_frame_rate(FRAME_RATE));
    lab.run_until_playing();
    lab.run(1.0);
    seats.iter().for_each(|&seat| lab.seat(seat).script(attack));

    let ball = lab.world().tagged("ball")[0];
    let mut jumps = Jumps::new(vec![ball], FRAME_RATE);
    lab.run_watching(seconds, |lab, who| jumps.watch(lab, who));

    seats.iter().for_each(|&seat| lab.seat(seat).script(|_| Stick::default()));
    let (stopped, mut last_wrong, mut predicted) = (lab.now(), lab.now(), Vec::new());
    lab.run_watching(3.0, |lab, who| match who {
        Some(seat) => {
            let (now, me) = (lab.now(), lab.seat(seat).me());
            let world = lab.seat(seat).client().simulation().unwrap().world();
            predicted.extend([ball, me].map(|entity| {
                (world.tick(), now, entity, digest(&*world.get::<Pose>(entity).unwrap()))
            }));
        }
        None => {
            let world = lab.world();
            let wrong = predicted.iter().filter(|guess| {
                guess.0 == world.tick() && guess.3 != digest(&*world.get::<Pose>(guess.2).unwrap())
            });
            last_wrong = wrong.map(|guess| guess.1).fold(last_wrong, Ord::max);
        }
    });
    let corrections = seats.iter().map(|&seat| lab.seat(seat).client().stats().corrections).sum();
    Duel {
        jump_cm: jumps.metres * 100.0,
        settle_s: (last_wrong - stopped).as_secs_f64(),
        corrections,
    }
}
