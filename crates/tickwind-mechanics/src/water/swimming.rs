//! Characters in water.

use super::water_at;
use tickwind_ecs::{Component, Entity};
use tickwind_math::portable::min;
use tickwind_math::{Pose, Vec3};
use tickwind_sim::{Character, Predicted, Remote, Walker};

/// The share of its height that a character floats under water, and the share from which it swims.
const DRAUGHT: f32 = 0.75;
const WADING: f32 = 0.6;
/// How quickly the water takes over its velocity, and brings it to its draught, in 1/s.
const GRIP: f32 = 6.0;
const BUOYANCY: f32 = 3.0;
/// How fast one who does not swim comes up, in m/s.
const RISING: f32 = 1.0;
/// The speed with which one leaps out at a bank, in m/s, which lifts the feet to 0.5 m over the surface.
const LEAP: f32 = 6.2;

/// How a [`Character`] swims. One that has none floats, and moves as the default does.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swimmer {
    /// From −1 to dive to 1 to rise. At the surface and against a bank or a boat, rising climbs out.
    pub rise: f32,
    /// In m/s. 2.5 unless set.
    pub speed: f32,
    is_swimming: bool,
}

impl Default for Swimmer {
    fn default() -> Self {
        Self { rise: 0.0, speed: 2.5, is_swimming: false }
    }
}

impl Swimmer {
    /// Whether it is too deep in water to walk.
    pub fn is_swimming(&self) -> bool {
        self.is_swimming
    }
}

pub(super) fn swim(game: &mut Predicted) {
    let (dt, gravity) = (game.dt(), game.rules().gravity);
    let mut characters =
        game.query::<(Entity, &Character, &Pose, &mut Walker)>().without::<Remote>();
    for (entity, character, pose, mut walker) in characters.iter() {
        let swimmer = game.get::<Swimmer>(entity).map(|it| *it);
        let water =
            water_at(game, pose.position).filter(|(_, depth)| *depth > WADING * character.height);
        if swimmer.is_some_and(|it| it.is_swimming != water.is_some()) {
            game.edit_later(entity, move |it: &mut Swimmer| it.is_swimming = water.is_some());
        }
        let (Some((water, depth)), Swimmer { rise, speed, .. }) =
            (water, swimmer.unwrap_or_default())
        else {
            continue;
        };
        let (below, mut new) = (depth - DRAUGHT * character.height, *walker);
        new.walk = new.walk.clamp_length_max(speed.abs());
        let is_leaping = new.velocity.y > speed + RISING;
        if rise > 0.0 && below < 0.2 && new.hit().is_some_and(|(_, normal)| normal.y.abs() < 0.7) {
            new.velocity.y = LEAP;
        } else if !is_leaping && (below > 0.0 || !new.is_grounded()) {
            let afloat = min(below * BUOYANCY, RISING + speed * rise.clamp(0.0, 1.0));
            let wanted = water.current
                + Vec3::Y * if rise < 0.0 { speed * rise.clamp(-1.0, 0.0) } else { afloat };
            new.velocity += (wanted - new.velocity) * min(GRIP * dt, 1.0) - gravity * dt;
        }
        walker.set(new);
    }
}
