//! Where things are and how they stand, at one moment: now, as drawn, or as a player saw them.

use crate::animation::PastAnimators;
use crate::{Animated, Animator, Figure, Ik, OnBone, Puppet};
use tickwind_assets::{Model, ModelPose};
use tickwind_ecs::{Entity, Tick};
use tickwind_math::{Mat4, Pose};
use tickwind_sim::blend::Span;
use tickwind_sim::{Authority, Observer, Viewpoint};

/// The world at one moment, with children on their parents and bones where their clips put them.
/// It needs no renderer. Get one from [`PresentScene::scene`], [`PastScene::scene_as_seen_by`] or a
/// frame's `scene`.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) game: &'a Observer,
    pub(crate) viewpoint: Viewpoint<'a>,
}

/// Gives every context [`scene`](Self::scene).
pub trait PresentScene {
    /// The world as it is.
    fn scene(&self) -> Scene<'_>;
}

impl PresentScene for Observer {
    fn scene(&self) -> Scene<'_> {
        self.viewpoint().into()
    }
}

/// Gives the server's systems [`scene_as_seen_by`](Self::scene_as_seen_by).
pub trait PastScene {
    /// The world as it was drawn on the screen of `player`, when that player made the input or
    /// message being handled. See [`Authority::pose_as_seen_by`].
    fn scene_as_seen_by(&self, player: Entity) -> Scene<'_>;
}

impl PastScene for Authority {
    fn scene_as_seen_by(&self, player: Entity) -> Scene<'_> {
        self.viewpoint_of(player).into()
    }
}

impl<'a> From<Viewpoint<'a>> for Scene<'a> {
    fn from(viewpoint: Viewpoint<'a>) -> Self {
        Self { game: viewpoint.world(), viewpoint }
    }
}

impl<'a> Scene<'a> {
    /// Where `entity` is in the world, carried by its parents and their bones.
    pub fn pose(&self, entity: Entity) -> Option<Pose> {
        let (mut pose, mut child) = (self.viewpoint.own_pose(entity)?, entity);
        for parent in self.game.carriers(entity) {
            let bone =
                self.game.get::<OnBone>(child).and_then(|on| self.node(parent, on.0 as usize));
            pose = bone.map_or(pose, |bone| bone * pose);
            (pose, child) = (self.viewpoint.own_pose(parent).map_or(pose, |it| it * pose), parent);
        }
        Some(pose)
    }

    /// [`Viewpoint::motion`], or else the present pose, with a thing that is on a bone put there.
    pub fn motion(&self, entity: Entity) -> Option<(Span<Pose>, usize)> {
        let still = |to| (Span { from: to, to, start: Tick(0), end: Tick(0) }, 0);
        self.viewpoint.motion(entity).or_else(|| self.pose(entity).map(still))
    }

    /// Where a bone of the [`Figure`] of `entity` is in the world.
    pub fn bone(&self, entity: Entity, name: &str) -> Option<Pose> {
        Some(self.pose(entity)? * self.node(entity, self.model(entity)?.node(name).ok()?)?)
    }

    /// The clip that the whole body of `entity` plays or has ended on, and the seconds into it.
    pub fn playing(&self, entity: Entity) -> Option<(&'a str, f32)> {
        let (model, time) = (self.model(entity)?, self.viewpoint.time(entity));
        let cursor = self.animator(entity, time)?.cursor(model, time, self.game.rules().tick_rate);
        Some((&model.clips.get(cursor.clip()?.index())?.name, cursor.time(model)))
    }

    /// What the clips of `entity` came to in the last `seconds`. With a frame's length, that is
    /// when to play a footstep, for near and remote entities alike.
    pub fn clip_events(&self, entity: Entity, seconds: f32) -> Vec<Animated> {
        let (time, rate) = (self.viewpoint.time(entity), self.game.rules().tick_rate);
        let times = [time - f64::from(seconds) * f64::from(rate), time];
        let playing = self.model(entity).zip(self.animator(entity, time));
        playing.map(|(model, it)| it.events(entity, model, times, rate)).unwrap_or_default()
    }

    /// How the model of `entity` stands.
    pub fn model_pose(&self, entity: Entity) -> Option<ModelPose> {
        self.model_pose_at(entity, self.viewpoint.time(entity))
    }

    /// The same at a nearby time, in ticks, for a renderer that blends between whole ones.
    pub fn model_pose_at(&self, entity: Entity, time: f64) -> Option<ModelPose> {
        let mut pose = self.clip_pose_at(entity, time)?;
        if let Some(ik) = self.game.get::<Ik>(entity) {
            let scale = self.game.get::<Figure>(entity)?.scale;
            ik.apply(*self, entity, (self.model(entity)?, scale), &mut pose);
        }
        if let Some(puppet) = self.game.get::<Puppet>(entity) {
            let scale = self.game.get::<Figure>(entity)?.scale;
            puppet.apply(*self, entity, time, (self.model(entity)?, scale), &mut pose);
        }
        Some(pose)
    }

    /// How its clips alone would have it stand, without its [`Puppet`] or [`Ik`].
    pub fn clip_pose(&self, entity: Entity) -> Option<ModelPose> {
        self.clip_pose_at(entity, self.viewpoint.time(entity))
    }

    fn clip_pose_at(&self, entity: Entity, time: f64) -> Option<ModelPose> {
        let animator = self.animator(entity, time).unwrap_or_default();
        Some(animator.pose(self.model(entity)?, time, self.game.rules().tick_rate))
    }

    fn animator(&self, entity: Entity, time: f64) -> Option<Animator> {
        if self.viewpoint.is_looking_back(time) {
            self.game.get::<PastAnimators>(entity)?.at(time).cloned()
        } else {
            self.viewpoint.get_at(entity, time)
        }
    }

    fn model(&self, entity: Entity) -> Option<&'a Model> {
        self.game.assets().model(self.game.get::<Figure>(entity)?.prefab)
    }

    /// A node of the model of `entity`, in the entity's frame and without its scale.
    fn node(&self, entity: Entity, node: usize) -> Option<Pose> {
        let model = self.model(entity).filter(|model| node < model.nodes.len())?;
        let stretch = Mat4::from_scale(self.game.get::<Figure>(entity)?.scale);
        let matrix = stretch * self.model_pose(entity)?.matrix(model, node);
        let (_, rotation, position) = matrix.to_scale_rotation_translation();
        Some(Pose::new(position.as_dvec3(), rotation.normalize())).filter(Pose::is_finite)
    }
}
