//! Physics as components.
//!
//! The ECS is where a game reads and writes bodies. After each system, what it changed is pushed
//! into the physics world; after each physics step, what moved is pulled back.

mod character;
mod collider;
mod events;
mod forces;
mod joint;
mod link;
mod queries;
mod rigid;
mod scenery;
mod surface;

pub(crate) use character::move_characters;
pub use character::{Character, Walker};
pub use collider::{Collider, Geometry};
pub use events::{Impact, Touch};
pub use forces::Force;
pub(crate) use forces::Push;
pub(crate) use joint::joints_at;
pub use joint::{Axis, Broke, Joint, JointTargets};
pub(crate) use link::{Solid, push_changes, rebuild, refit_models, step};
pub use queries::{Filter, Hit};
pub use rigid::{Body, BodyKind, Combine};
pub(crate) use scenery::SceneryChanges;
pub(crate) use surface::ContactHook;
pub use surface::{Contact, Surface, Surfaces};

use crate::{Audience, Rules, Share};
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Vec3};
use tickwind_physics::BodyId;

pub(crate) fn declare(rules: &mut Rules) {
    rules.share::<Body>(Share::default());
    rules.share::<Geometry>(Share::default());
    rules.share::<Surfaces>(Share::default());
    rules.share::<Character>(Share::default());
    rules.share::<Velocity>(Share::to(Audience::Predictors));
    rules.share::<Walker>(Share::to(Audience::Predictors));
    rules.share::<Joint>(Share::default());
    rules.share::<JointTargets>(Share::to(Audience::Predictors));
    rules.register_component::<Solid>();
    rules.register_component::<joint::Holder>();
    rules.register_component::<joint::Held>();
    rules.share::<Force>(Share::to(Audience::Predictors));
    rules.register::<Broke>();
    rules.register::<Touch>();
    rules.register::<Impact>();
}

/// How fast a [`Body`] moves, along the world's axes. Write it to throw the body.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Of the centre of mass, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}

impl Velocity {
    /// Moving without turning.
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    /// What takes a body whose centre of mass is at its origin from one pose to another in `seconds`.
    pub fn between(from: Pose, to: Pose, seconds: f32) -> Self {
        let turn = to.rotation * from.rotation.conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let angular = if to.rotation == from.rotation { Vec3::ZERO } else { turn / seconds };
        Self { linear: (to.position - from.position).as_vec3() / seconds, angular }
    }
}

/// How often [`Predicted::teleport`](crate::Predicted::teleport) has moved an entity. Nothing is
/// blended across a change in it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Teleports(pub u8);

/// A body is known to physics by its entity's index, which also orders its contacts.
pub(crate) fn body_id(entity: Entity) -> BodyId {
    BodyId(entity.index().into())
}
