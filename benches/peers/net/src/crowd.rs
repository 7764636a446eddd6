//! The motion that both engines replicate.

use std::f32::consts::PI;
use tickwind_math::{Pose, Quat, Rng, portable, vec3};

/// Half the side of the square, in metres.
const HALF: f64 = 60.0;
/// How many entities there are that are not replicated, for each that is.
const BYSTANDERS: usize = 9;
/// The share of the crowd whose health changes in each tick.
const HURT: f32 = 0.05;

/// The crowd at one tick.
#[derive(Clone)]
pub struct Moment {
    pub poses: Vec<Pose>,
    pub health: Vec<u8>,
}

struct Wanderer {
    speed: f32,
    yaw: f32,
    turn_rate: f32,
    pitch: f32,
    pitch_rate: f32,
}

pub struct Crowd {
    pub now: Moment,
    wanderers: Vec<Wanderer>,
    rng: Rng,
}

impl Crowd {
    pub fn new(count: usize) -> Self {
        let mut rng = Rng::new(1);
        let members = (0..count).map(|_| {
            let [x, z] = [(); 2].map(|()| f64::from(rng.range(-1.0..1.0)) * HALF);
            let [speed, yaw, pitch_rate] = [2.0..6.0, -PI..PI, 0.5..2.0].map(|it| rng.range(it));
            (Pose::at(x, 1.0, z), Wanderer { speed, yaw, turn_rate: 0.0, pitch: 0.0, pitch_rate })
        });
        let (poses, wanderers) = members.unzip();
        Self { now: Moment { poses, health: vec![100; count] }, wanderers, rng }
    }

    /// An order to spawn in, so that ids are scattered: each member's number, or `None` for a bystander.
    pub fn spawning_order(count: usize) -> Vec<Option<usize>> {
        let mut order: Vec<_> =
            (0..count).map(Some).chain(vec![None; BYSTANDERS * count]).collect();
        let mut rng = Rng::new(2);
        (1..order.len()).rev().for_each(|at| order.swap(at, rng.below(at as u32 + 1) as usize));
        order
    }

    pub fn step(&mut self) -> Moment {
        let dt = 1.0 / crate::RATE as f32;
        for (pose, it) in self.now.poses.iter_mut().zip(&mut self.wanderers) {
            it.turn_rate = (it.turn_rate + self.rng.range(-0.3..0.3)).clamp(-2.0, 2.0);
            (it.yaw, it.pitch) = (it.yaw + it.turn_rate * dt, it.pitch + it.pitch_rate * dt);
            let (sin, cos) = portable::sin_cos(it.yaw);
            let next = pose.position + (vec3(sin, 0.0, cos) * it.speed * dt).as_dvec3();
            match (next.x.abs() > HALF, next.z.abs() > HALF) {
                (true, _) => it.yaw = -it.yaw,
                (_, true) => it.yaw = PI - it.yaw,
                _ => pose.position = next,
            }
            pose.position.y = f64::from(1.0 + 0.5 * portable::sin(it.pitch));
            pose.rotation = Quat::from_rotation_y(it.yaw) * Quat::from_rotation_x(it.pitch);
        }
        for health in &mut self.now.health {
            *health = if self.rng.chance(HURT) { (*health + 93) % 101 } else { *health };
        }
        self.now.clone()
    }
}
