//! Models on entities, and the clips that they play.

mod animator;
mod ik;
mod playing;
mod puppet;
mod request;
mod systems;

pub use animator::Animator;
pub use ik::{Ik, IkTarget};
pub use playing::Animate;
pub use puppet::{Puppet, PuppetBone};
pub use request::Animation;
pub(crate) use systems::PastAnimators;

use tickwind_ecs::{Component, Entity};
use tickwind_math::Vec3;
use tickwind_sim::blend::BlendRule;
use tickwind_sim::{ModelId, Phase, Rules, Share};
use tickwind_wire::Data;

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Figure>(Share::default());
    rules.share::<Animator>(Share::default());
    rules.share::<OnBone>(Share::default());
    rules.share::<Ik>(Share::default());
    rules.blend(BlendRule::<Animator>::step());
    rules.register_component::<PastAnimators>();
    rules.register::<Animated>();
    rules.predict(Phase::BeforeCharacters, systems::animate);
    rules.on_server(Phase::BeforeCharacters, systems::record_past_animators);
}

/// Makes an entity with a [`Pose`](tickwind_math::Pose) one of a prefab: it is drawn as the
/// prefab's model, plays its clips and is picked by its parts. It does not make the entity solid.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// From [`Observer::prefab`](tickwind_sim::Observer::prefab).
    pub prefab: ModelId,
    /// Stretches the model and its parts along their own axes. 1 unless set.
    #[data(default = Vec3::ONE)]
    pub scale: Vec3,
}

impl Figure {
    /// A prefab at its own size.
    pub const fn new(prefab: ModelId) -> Self {
        Self { prefab, scale: Vec3::ONE }
    }

    /// Sets the same scale on every axis.
    #[must_use]
    pub const fn scaled(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }
}

/// Gives a child's pose in the frame of this node of its parent's model. See
/// [`Animate::attach`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct OnBone(pub(crate) u32);

/// An event: a clip that an entity plays came to a moment. Systems in
/// [`Phase::Late`] see it in the same tick.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Animated {
    /// Who plays it.
    pub entity: Entity,
    /// The clip's name.
    pub clip: String,
    /// What it came to.
    pub moment: Moment,
}

/// A moment in a clip.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// The end of a clip that plays once.
    Ended,
    /// It started again, or turned round.
    Looped,
    /// The marker of this name.
    Marker(String),
}
