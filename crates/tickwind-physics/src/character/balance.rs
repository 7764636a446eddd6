//! What a character remembers of being pushed, held back and carried.

use super::CharacterState;
use super::mover::level;
use tickwind_math::Vec3;

/// Slower changes of velocity are rounding, in m/s.
pub(super) const NEGLIGIBLE_SPEED: f32 = 1e-3;
/// A character leaves the ground when it is parted from it faster than this, in m/s.
const LIFT_OFF: f32 = 0.02;

/// The part of a [`CharacterState`] that only the engine writes. Copy it along with the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Balance {
    /// Whether its level velocity comes from a blow, and so lasts on the ground until its feet
    /// have braked it.
    pub is_thrown: bool,
    /// The velocity of its last walk, if a joint or a dynamic body stood in the way of that.
    pub pressing: Vec3,
    /// How much of that walk they took away. It is regained no faster than its strength allows.
    pub held_back: Vec3,
    /// While it stands on a dynamic body: its whole velocity, and the change of velocity for which
    /// that body has yet to take the reaction.
    pub aboard: Option<[Vec3; 2]>,
}

impl CharacterState {
    /// Takes in a `change` of velocity that contacts, joints or forces have made.
    pub(super) fn absorb(&mut self, change: Vec3) {
        let balance = &mut self.balance;
        if let Some([velocity, _]) = &mut balance.aboard {
            *velocity += change;
        }
        let stands = self.grounded && self.velocity.y <= 0.0;
        if !stands || (change.y > 0.0 && change.dot(self.ground_normal) > LIFT_OFF) {
            self.velocity.y += change.y;
        }
        let sliding = if stands && balance.is_thrown { level(self.velocity) } else { Vec3::ZERO };
        let total = balance.held_back + sliding + level(change);
        balance.held_back = part_against(total, balance.pressing);
        let thrown = total - balance.held_back;
        self.velocity -= sliding;
        if thrown.length() > NEGLIGIBLE_SPEED {
            (self.velocity, balance.is_thrown) = (self.velocity + thrown, true);
        } else if stands {
            balance.is_thrown = false;
        }
    }
}

/// As much of `loss` as an obstacle could have taken from `walk`. Only that much may vanish when
/// the walk ends; the rest is momentum.
pub(super) fn part_against(loss: Vec3, walk: Vec3) -> Vec3 {
    let (direction, length) = loss.normalize_and_length();
    let part = (-walk.dot(direction)).clamp(0.0, length);
    if part > NEGLIGIBLE_SPEED { direction * part } else { Vec3::ZERO }
}
