//! Handing a great many motions to a stage over several frames, and not all in the one after a tick.

use crate::{Camera, Motion};
use std::collections::VecDeque;
use tickwind_math::{DVec3, Pose};

/// No motion waits unless more than this many things have moved in one tick.
const CROWD: usize = 4096;
/// For how many ticks a thing's next motion may wait, if the thing moves by no more than so many pixels
/// in a tick, of 1,080 from top to bottom.
const LEEWAYS: [(u32, f32); 2] = [(6, 1.0), (1, 12.0)];
/// The most radians that a prolonged motion turns through. Its turn is only nearly even.
const MAX_TURN: f32 = 1.0;

/// Decides when each of many moving things is given its next [`Motion`]. Things are known by small numbers.
///
/// In a crowd, what barely moves on the screen is given a motion that carries on past its end. Its next can then
/// wait, and each frame takes an even share of those that do.
#[derive(Default)]
pub struct Spreader {
    things: Vec<Thing>,
    queues: [Queue; LEEWAYS.len()],
    /// How many have moved since the last frame, and the most in any one frame lately.
    moved: usize,
    crowd: f64,
    sight: Sight,
}

#[derive(Default)]
struct Sight {
    eye: DVec3,
    /// The metres in a pixel at the eye, and how many more for each metre away from it.
    pixel: [f32; 2],
}

#[derive(Clone, Copy, Default)]
struct Thing {
    /// The queue in which its next motion may wait.
    queue: Option<u8>,
    is_waiting: bool,
}

#[derive(Default)]
struct Queue {
    things: VecDeque<u32>,
    /// How many leave it in a tick. It does not fall until the queue is empty, so none waits too long.
    rate: f64,
}

impl Spreader {
    /// Notes that a thing has a new motion, and says whether that is to be handed over at once. If not, it will
    /// come out of [`take_turns`](Self::take_turns).
    #[inline]
    pub fn is_urgent(&mut self, thing: u32) -> bool {
        self.moved += 1;
        let Some(Thing { queue: Some(queue), is_waiting }) = self.things.get_mut(thing as usize)
        else {
            return true;
        };
        if !std::mem::replace(is_waiting, true) {
            self.queues[usize::from(*queue)].things.push_back(thing);
        }
        false
    }

    /// Adds to `due` those whose turn it is, in a frame that comes `ticks` after the last. If time stands
    /// still or has gone back, that is all of them. Call it once in every frame.
    pub fn take_turns(&mut self, ticks: f64, camera: &Camera, due: &mut Vec<u32>) {
        let [near, far] = [0.0, 1.0].map(|depth| camera.half_height_at(depth) / 540.0);
        self.sight = Sight { eye: camera.pose.position, pixel: [near, far - near] };
        let faded = self.crowd * (1.0 - ticks.clamp(0.0, 1.0) / 8.0);
        self.crowd = faded.max(std::mem::take(&mut self.moved) as f64);
        for (Queue { things, rate }, (leeway, _)) in self.queues.iter_mut().zip(LEEWAYS) {
            *rate = rate.max(things.len() as f64 / f64::from(leeway));
            let share = if ticks > 0.0 { (*rate * ticks).ceil() as usize } else { usize::MAX };
            for thing in things.drain(..share.min(things.len())) {
                self.things[thing as usize].is_waiting = false;
                due.push(thing);
            }
            if things.is_empty() {
                *rate = 0.0;
            }
        }
        if ticks <= 0.0 {
            self.crowd = 0.0;
        }
    }

    /// What to hand over in place of a thing's `motion`. `radius` gives how far it reaches from its origin.
    #[inline]
    pub fn prolong(&mut self, thing: u32, motion: &Motion, radius: impl FnOnce() -> f32) -> Motion {
        let is_spread = self.crowd > CROWD as f64 && motion.to_tick > motion.from_tick;
        let choice = is_spread.then(|| prolonged(motion, &self.sight, radius())).flatten();
        if choice.is_some() && self.things.len() <= thing as usize {
            self.things.resize(thing as usize + 1, Thing::default());
        }
        if let Some(known) = self.things.get_mut(thing as usize) {
            known.queue = choice.map(|it| it.0);
        }
        choice.map_or(*motion, |it| it.1)
    }
}

/// The queue that its next may wait in, and the motion that lasts until then.
#[inline]
fn prolonged(motion: &Motion, sight: &Sight, radius: f32) -> Option<(u8, Motion)> {
    let (Motion { from, to, .. }, ticks) = (motion, (motion.to_tick - motion.from_tick) as f32);
    let shift = to.position - from.position;
    let swing = to.rotation * to.rotation.dot(from.rotation).signum() - from.rotation;
    let turn = 2.0 * swing.length();
    let distance = (to.position - sight.eye).length() as f32 - radius;
    let pixel = sight.pixel[0] + sight.pixel[1] * distance.max(0.0);
    let travel = shift.length() as f32 + turn * radius;
    (0..).zip(LEEWAYS).find_map(|(queue, (leeway, pixels))| {
        // The last tick is for the frame in which its turn falls.
        let extra = leeway + 1;
        let stretch = 1.0 + extra as f32 / ticks;
        (travel <= pixels * pixel * ticks && turn * stretch <= MAX_TURN).then(|| {
            let rotation = (from.rotation + swing * stretch).normalize();
            let to = Pose::new(from.position + shift * f64::from(stretch), rotation);
            (queue, Motion { to, to_tick: motion.to_tick.saturating_add(extra), ..*motion })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::Quat;

    const FRAMES_A_TICK: u32 = 4;
    const STOP: u32 = 20;

    /// The first is at hand and fast. The others are far, and half of them are slow.
    fn pose(thing: u32, tick: u32) -> Pose {
        let (depth, speed) =
            if thing == 0 { (2.0, 0.2) } else { (60.0, [0.02, 0.3][thing as usize % 2]) };
        let time = tick.min(STOP);
        Pose::at(speed * f64::from(time), 0.0, -depth)
            .turned(Quat::from_rotation_y(0.02 * time as f32))
    }

    /// The most motions that a frame hands over once it is under way, after checking every frame's picture.
    fn busiest_frame(count: u32) -> usize {
        let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z);
        let (mut spreader, mut shown) =
            (Spreader::default(), vec![Motion::default(); count as usize]);
        let mut busiest = 0;
        for frame in 0..(STOP + 10) * FRAMES_A_TICK {
            let (tick, now) = (frame / FRAMES_A_TICK, f64::from(frame) / f64::from(FRAMES_A_TICK));
            let motion = |thing| match tick < STOP {
                true => Motion {
                    from: pose(thing, tick),
                    to: pose(thing, tick + 1),
                    from_tick: tick,
                    to_tick: tick + 1,
                    clock: 0,
                },
                false => Motion::still(pose(thing, tick)),
            };
            let moved = (0..count).filter(|_| frame % FRAMES_A_TICK == 0 && tick <= STOP);
            let mut due: Vec<_> = moved.filter(|&it| spreader.is_urgent(it)).collect();
            spreader.take_turns(1.0 / f64::from(FRAMES_A_TICK), &camera, &mut due);
            for &thing in &due {
                shown[thing as usize] = spreader.prolong(thing, &motion(thing), || 0.5);
            }
            busiest = busiest.max(if (1..STOP).contains(&tick) { due.len() } else { 0 });
            assert_eq!(shown[0], motion(0));
            for thing in (0..count).step_by(97).filter(|_| !(STOP..STOP + 7).contains(&tick)) {
                let [drawn, due] =
                    [shown[thing as usize], motion(thing)].map(|it| it.pose_at(&[now; 4]));
                assert!(drawn.position.distance(due.position) < 1e-4, "{thing} at {now}");
                assert!(drawn.rotation.abs_diff_eq(due.rotation, 1e-3), "{thing} at {now}");
            }
        }
        busiest
    }

    #[test]
    fn a_crowd_is_handed_over_evenly_and_is_drawn_where_it_is_and_a_few_go_at_once() {
        assert_eq!(busiest_frame(1000), 1000);
        let (count, share) = (16_000, 8000 / FRAMES_A_TICK + 8000 / (6 * FRAMES_A_TICK));
        assert!(busiest_frame(count) <= share as usize + 2);
    }
}
