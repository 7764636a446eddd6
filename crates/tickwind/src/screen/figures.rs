//! Keeps the instances of animated models in their poses.

use tickwind_ecs::Entity;
use tickwind_math::Pose;
use tickwind_plugins::Scene;
use tickwind_sim::blend::{Blend, Span};
use tickwind_view::{InstanceId, ModelPose, Motion, Stage};

/// How an instance was last posed.
#[derive(Default)]
pub(super) struct ModelPoses {
    tick: Option<u64>,
    /// The pose at the tick after that, which the next starts from.
    next: Option<ModelPose>,
}

impl ModelPoses {
    /// Whether the stage has two poses of it, and so needs its motion a tick at a time.
    pub fn is_blended(&self) -> bool {
        self.next.is_some()
    }

    /// Gives the stage the poses at `tick` and the next, for it to blend between. With a `stride`
    /// above 1 it gives one pose, and only once in that many ticks.
    pub fn update(
        &mut self,
        (scene, entity): (Scene<'_>, Entity),
        tick: u64,
        stride: u32,
        (stage, instance): (&mut dyn Stage, InstanceId),
    ) {
        let last = self.tick.replace(tick);
        // Staggered by entity, so that a crowd's poses are spread over the ticks.
        let turn = |tick: u64| (tick + u64::from(entity.index())) / u64::from(stride);
        if last == Some(tick) {
            return;
        }
        let known = self.next.take().filter(|_| last.map(|last| last + 1) == Some(tick));
        let pose = |tick: u64| scene.model_pose_at(entity, tick as f64).unwrap_or_default();
        if stride == 1 {
            let (from, to) = (known.unwrap_or_else(|| pose(tick)), pose(tick + 1));
            stage.set_model_poses(instance, &from, &to);
            self.next = Some(to);
        } else if last.map(turn) != Some(turn(tick)) {
            stage.set_model_pose(instance, &pose(tick));
        }
    }
}

/// The part of a move that lies between `tick` and the next, since a stage blends a model's poses
/// over the ticks of its motion.
pub(super) fn one_tick_of(span: &Span<Pose>, tick: u64, clock: usize) -> Motion {
    let at = |tick: u64| match tick {
        _ if tick >= span.end.0 => span.to,
        _ if tick <= span.start.0 => span.from,
        _ => span
            .from
            .blend(&span.to, (tick - span.start.0) as f32 / span.end.since(span.start) as f32),
    };
    let (from, from_tick) = (at(tick), tick as u32);
    let to = if span.start == span.end { from } else { at(tick + 1) };
    Motion { from, to, from_tick, to_tick: from_tick.wrapping_add(1), clock: clock as u8 }
}
