//! The state of an entity's playback.

use super::{Animated, Moment};
use tickwind_assets::{ClipEvent, Cursor, Mask, Model, ModelPose, RootBone};
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_wire::Data;

/// What an entity plays, as of the tick in which that was last changed. Where the clips have got to
/// since follows from the time, so playing on costs nothing to send, record or rewind.
/// [`play`](crate::Animate::play) makes it, and a [`Scene`](crate::Scene) reads it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Animator {
    /// In the order of their bones, so the whole body's is first.
    pub(super) layers: Vec<Layer>,
    /// The node whose travel goes to the entity.
    pub(super) root: Option<u32>,
    /// A node, one of its morph targets, and the weight that overrides the clips'.
    pub(super) morphs: Vec<(u32, u32, f32)>,
}

#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Layer {
    /// The top node of what it moves, and its weight.
    pub mask: Option<(u32, f32)>,
    /// As it stood at the end of `since`.
    pub cursor: Cursor,
    pub since: Tick,
}

impl Layer {
    pub fn bone(&self) -> Option<u32> {
        self.mask.map(|mask| mask.0)
    }

    fn seconds(&self, time: f64, rate: u32) -> f64 {
        (time - self.since.0 as f64) / f64::from(rate)
    }

    /// `time` is in ticks, of which there are `rate` a second.
    pub fn at(&self, model: &Model, time: f64, rate: u32) -> Cursor {
        self.cursor.after(model, self.seconds(time, rate))
    }
}

impl Animator {
    /// The whole body's cursor.
    pub(crate) fn cursor(&self, model: &Model, time: f64, rate: u32) -> Cursor {
        let base = self.layers.first().filter(|layer| layer.mask.is_none());
        base.map(|layer| layer.at(model, time, rate)).unwrap_or_default()
    }

    pub(super) fn root_bone(&self, model: &Model) -> Option<RootBone> {
        RootBone::at(model, self.root? as usize)
    }

    pub(crate) fn pose(&self, model: &Model, time: f64, rate: u32) -> ModelPose {
        let mut pose = model.rest_pose();
        for layer in &self.layers {
            let cursor = layer.at(model, time, rate);
            match layer.mask {
                None => cursor.apply(model, &mut pose),
                Some((bone, weight)) => {
                    cursor.layer(model, &Mask::below_node(model, bone as usize), weight, &mut pose)
                }
            }
        }
        self.root_bone(model).inspect(|root| root.pin(&mut pose));
        for &(node, target, weight) in &self.morphs {
            let weights = pose.morph_weights.get_mut(node as usize);
            weights
                .and_then(|it| it.get_mut(target as usize))
                .into_iter()
                .for_each(|it| *it = weight);
        }
        pose
    }

    /// What the clips come to between two times.
    pub(crate) fn events(
        &self,
        entity: Entity,
        model: &Model,
        times: [f64; 2],
        rate: u32,
    ) -> Vec<Animated> {
        let events = self.layers.iter().flat_map(|layer| {
            let [from, to] = times.map(|time| layer.seconds(time, rate));
            layer.cursor.events(model, from, to)
        });
        let events = events.filter_map(|event| {
            let (clip, moment) = match event {
                ClipEvent::Marker(clip, name) => (clip, Moment::Marker(name.into())),
                ClipEvent::Looped(clip) => (clip, Moment::Looped),
                ClipEvent::Ended(clip) => (clip, Moment::Ended),
                _ => return None,
            };
            Some(Animated { entity, clip: model.clips.get(clip.index())?.name.clone(), moment })
        });
        events.collect()
    }
}
