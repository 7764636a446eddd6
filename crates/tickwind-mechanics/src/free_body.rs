//! A copy of one rigid body's motion, on which a plugin solves constraints of its own before the step.

use tickwind_ecs::Entity;
use tickwind_math::{DVec3, Mat3, Vec3};
use tickwind_sim::{Body, Observer, Predicted};

/// An *arm* is a point's offset from the centre of mass, along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct FreeBody {
    pub centre: DVec3,
    pub linear: Vec3,
    pub angular: Vec3,
    /// Zero unless it is dynamic.
    pub inverse_mass: f32,
    pub inverse_inertia: Mat3,
    /// Its acceleration when nothing touches it.
    pub gravity: Vec3,
    /// The sums of all that it has been given.
    impulse: Vec3,
    moment: Vec3,
}

impl FreeBody {
    pub fn of(game: &Observer, entity: Entity) -> Option<Self> {
        let body = game.body(entity)?;
        let is_free = body.mass() > 0.0 && !body.is_character();
        let scale = game.get::<Body>(entity).filter(|_| is_free).map_or(0.0, |it| it.gravity_scale);
        Some(Self {
            centre: body.centre_of_mass(),
            linear: body.velocity(),
            angular: body.angular_velocity(),
            inverse_mass: if is_free { 1.0 / body.mass() } else { 0.0 },
            inverse_inertia: if is_free { body.inverse_inertia() } else { Mat3::ZERO },
            gravity: game.rules().gravity * scale,
            impulse: Vec3::ZERO,
            moment: Vec3::ZERO,
        })
    }

    /// With the velocity that it would have at the end of the tick, if nothing but gravity acted.
    pub fn falling(mut self, dt: f32) -> Self {
        self.linear += self.gravity * dt;
        self
    }

    #[inline]
    pub fn arm(&self, point: DVec3) -> Vec3 {
        (point - self.centre).as_vec3()
    }

    #[inline]
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// The speed that a point gains along a unit vector, for each N·s that pushes it that way.
    #[inline]
    pub fn response(&self, arm: Vec3, along: Vec3) -> f32 {
        let lever = arm.cross(along);
        self.inverse_mass + lever.dot(self.inverse_inertia * lever)
    }

    /// The impulse at a point that changes its velocity by `change`.
    pub fn impulse_for(&self, arm: Vec3, change: Vec3) -> Vec3 {
        let gain = |push: Vec3| {
            push * self.inverse_mass + (self.inverse_inertia * arm.cross(push)).cross(arm)
        };
        Mat3::from_cols(gain(Vec3::X), gain(Vec3::Y), gain(Vec3::Z)).inverse() * change
    }

    #[inline]
    pub fn push(&mut self, arm: Vec3, impulse: Vec3) {
        self.linear += impulse * self.inverse_mass;
        self.impulse += impulse;
        self.twist(arm.cross(impulse));
    }

    #[inline]
    pub fn twist(&mut self, moment: Vec3) {
        self.angular += self.inverse_inertia * moment;
        self.moment += moment;
    }

    /// Has the real body given the same, spread over the step. It may fall asleep under that.
    pub fn apply(&self, game: &Predicted, entity: Entity) {
        game.support(entity, self.impulse / game.dt(), self.moment / game.dt());
    }
}
