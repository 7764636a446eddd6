//! Steering round others, by trying velocities against how soon each would end in a collision (van
//! den Berg, Lin and Manocha, "Reciprocal Velocity Obstacles", 2008).

use std::f32::consts::TAU;
use tickwind_math::portable::{cos, max, min, sin};
use tickwind_math::{Vec2, vec2};

/// A collision that is further off than this many seconds is no concern.
const HORIZON: f32 = 2.0;
/// A collision in this many seconds is as bad as stopping.
const CAUTION: f32 = 0.7;
/// The directions tried, and the shares of the wanted speed in each.
const DIRECTIONS: u32 = 24;
const PACES: [f32; 3] = [1.0, 0.6, 0.25];
/// Turning one way costs this much more, so that two who meet head on pass on opposite sides.
const HANDEDNESS: f32 = 0.15;
/// The room left in passing, as a share of the two radii.
const MARGIN: f32 = 0.15;

/// A disc on the ground, in metres and m/s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    /// Its centre.
    pub position: Vec2,
    /// How it is moving now.
    pub velocity: Vec2,
    /// Its size.
    pub radius: f32,
}

impl Mover {
    /// The velocity nearest to `wanted` that keeps it clear of `others`, of whom those that move are
    /// trusted to do their half. It leaves its course only for a velocity that `is_open` allows.
    pub fn avoid(&self, wanted: Vec2, others: &[Self], is_open: impl Fn(Vec2) -> bool) -> Vec2 {
        let speed = wanted.length();
        let danger = |velocity| {
            let soonest =
                others.iter().map(|other| self.seconds_to(other, velocity)).fold(HORIZON, min);
            CAUTION * speed * (1.0 / max(soonest, 0.05) - 1.0 / HORIZON)
        };
        let mut best = (danger(wanted), wanted);
        let turns = (0..DIRECTIONS).map(|step| step as f32 * TAU / DIRECTIONS as f32);
        let ways = turns.map(|angle| vec2(cos(angle), sin(angle)).rotate(wanted));
        for velocity in ways.flat_map(|way| PACES.map(|pace| way * pace)).chain([Vec2::ZERO]) {
            let bias = if wanted.perp_dot(velocity) < 0.0 { 1.0 + HANDEDNESS } else { 1.0 };
            let detour = velocity.distance(wanted) * bias;
            let cost = if detour < best.0 { detour + danger(velocity) } else { f32::MAX };
            if cost < best.0 && is_open(velocity) {
                best = (cost, velocity);
            }
        }
        best.1
    }

    /// When it would touch `other`, were it to take `velocity`.
    fn seconds_to(&self, other: &Self, velocity: Vec2) -> f32 {
        let (gap, reach) =
            (other.position - self.position, (self.radius + other.radius) * (1.0 + MARGIN));
        let (outside, is_still) =
            (gap.length_squared() - reach * reach, other.velocity == Vec2::ZERO);
        let closing = match is_still || outside < 0.0 {
            true => velocity - other.velocity,
            false => 2.0 * velocity - self.velocity - other.velocity,
        };
        let (along, speed_squared) = (gap.dot(closing), closing.length_squared());
        let depth = along * along - speed_squared * outside;
        match () {
            () if along <= 0.0 || depth <= 0.0 => HORIZON,
            // Within the margin already, what counts is how fast the rest of it would go.
            () if outside < 0.0 => MARGIN * reach * gap.length() / along,
            () => (along - depth.sqrt()) / speed_squared,
        }
    }
}
