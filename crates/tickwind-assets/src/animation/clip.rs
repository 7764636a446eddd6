use crate::{Error, ModelPose};
use std::ops::Range;
use tickwind_math::{Quat, Vec3, Vec4, portable};
use tickwind_wire::Data;

/// One movement of a model, such as a walk.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// The name in the file, or nothing.
    pub name: String,
    /// Seconds. A clip starts at 0, wherever its first key is.
    pub duration: f32,
    /// What it moves.
    pub channels: Vec<Channel>,
    /// Moments that playback reports as it passes them, in order of time.
    pub markers: Vec<Marker>,
}

/// A clip's place in its model's or sheet's list.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub u16);

impl ClipId {
    /// As an index into the list.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The id of a clip that is added to a list of `count`.
    pub(crate) fn after(count: usize) -> Result<Self, Error> {
        count.try_into().map(Self).map_err(|_| Error::new("there are more than 65,536 clips"))
    }

    pub(crate) fn find<'a>(
        name: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Self, Error> {
        let found = (0..=u16::MAX).zip(names.clone()).find(|(_, other)| *other == name);
        found.map(|(id, _)| Self(id)).ok_or_else(|| Error::unknown("clip", name, names))
    }
}

/// A named moment in a clip, such as a footfall.
#[derive(Data, Clone, Debug, PartialEq)]
pub struct Marker {
    /// What happens.
    pub name: String,
    /// Seconds from the start of the clip.
    pub time: f32,
}

/// The keys of one property of one node.
#[derive(Data, Clone, Debug, PartialEq)]
pub struct Channel {
    /// An index into [`Model::nodes`](crate::Model::nodes).
    pub node: usize,
    /// What the keys set.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// Seconds, never decreasing. There is at least one.
    pub times: Vec<f32>,
    /// The numbers of each key in turn. A cubic key is an in-tangent, a value and an out-tangent.
    pub values: Vec<f32>,
}

/// What a [`Channel`] sets.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    /// Three numbers a value.
    Translation,
    /// Four numbers a value: a quaternion's x, y, z and w.
    Rotation,
    /// Three numbers a value.
    Scale,
    /// One number for each morph target.
    MorphWeights,
}

/// What a [`Channel`] does between two keys.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds the earlier.
    Step,
    /// Goes straight, or for rotations along the shortest arc.
    Linear,
    /// Follows a cubic Hermite spline.
    Cubic,
}

impl Clip {
    /// Sets what this clip moves to its state at `time` seconds, and leaves the rest of `pose` as
    /// it is. Outside its keys a channel holds the nearest one.
    pub fn sample(&self, time: f32, pose: &mut ModelPose) {
        for channel in &self.channels {
            channel.apply(time, pose);
        }
    }

    /// The part between two times in seconds, as a clip of its own that moves exactly as that part
    /// did. It splits up a file that has all its movements on one timeline.
    pub fn cut(&self, name: &str, start: f32, end: f32) -> Self {
        let end = portable::max(end, start);
        let cut = |channel: &Channel| {
            // The nearest key outside each end is kept, since it shapes the curve inside.
            let first = channel.times.partition_point(|&key| key <= start).saturating_sub(1);
            let last = channel.times.partition_point(|&key| key < end);
            channel.keys(first..last.clamp(first, channel.times.len() - 1) + 1, start)
        };
        let markers = self.markers.iter().filter(|marker| (start..=end).contains(&marker.time));
        Self {
            name: name.to_owned(),
            duration: end - start,
            channels: self.channels.iter().map(cut).collect(),
            markers: markers.map(|old| Marker { time: old.time - start, ..old.clone() }).collect(),
        }
    }

    /// Adds a marker at `time` seconds.
    pub fn mark(&mut self, name: &str, time: f32) {
        let place = self.markers.partition_point(|marker| marker.time <= time);
        self.markers.insert(place, Marker { name: name.to_owned(), time });
    }
}

impl Channel {
    pub(crate) fn apply(&self, time: f32, pose: &mut ModelPose) {
        let Some(local) = pose.locals.get_mut(self.node) else { return };
        match self.property {
            Property::Translation => local.translation = self.vector(time),
            Property::Rotation => local.rotation = self.rotation(time),
            Property::Scale => local.scale = self.vector(time),
            Property::MorphWeights => {
                let span = self.span(time);
                let weights = pose.morph_weights[self.node].iter_mut().take(span.width);
                for (lane, weight) in weights.enumerate() {
                    *weight = span.lane(lane);
                }
            }
        }
    }

    pub(crate) fn vector(&self, time: f32) -> Vec3 {
        let span = self.span(time);
        Vec3::from_array([0, 1, 2].map(|lane| span.lane(lane)))
    }

    pub(crate) fn rotation(&self, time: f32) -> Quat {
        let span = self.span(time);
        if self.interpolation == Interpolation::Linear && span.amount > 0.0 {
            return Quat::from_slice(span.from).slerp(Quat::from_slice(span.to), span.amount);
        }
        let mixed = Vec4::from_array([0, 1, 2, 3].map(|lane| span.lane(lane)));
        Quat::from_vec4(mixed.normalize_or(Vec4::W))
    }

    /// Some of the keys, with `start` as their time 0.
    pub(crate) fn keys(&self, keys: Range<usize>, start: f32) -> Self {
        let values = self.values[keys.start * self.stride()..keys.end * self.stride()].to_vec();
        Self { times: self.times[keys].iter().map(|time| time - start).collect(), values, ..*self }
    }

    /// The values for a clock that counts `rate` to a second. Only tangents change.
    pub(crate) fn values_per(&self, rate: f32) -> Vec<f32> {
        let mut values = self.values.clone();
        if self.interpolation == Interpolation::Cubic {
            let parts = values.chunks_mut(self.stride() / 3).enumerate();
            let tangents = parts.filter(|(part, _)| part % 3 != 1).flat_map(|(_, tangent)| tangent);
            tangents.for_each(|slope| *slope /= rate);
        }
        values
    }

    /// How many numbers one key holds, tangents included.
    pub(crate) fn stride(&self) -> usize {
        self.values.len() / self.times.len()
    }

    fn span(&self, time: f32) -> Span<'_> {
        let reached = self.times.partition_point(|&key| key <= time);
        let (from, to) = (reached.saturating_sub(1), reached.min(self.times.len() - 1));
        let seconds = self.times[to] - self.times[from];
        let held = from == to || self.interpolation == Interpolation::Step;
        let cubic = self.interpolation == Interpolation::Cubic;
        let stride = self.stride();
        Span {
            from: &self.values[from * stride..][..stride],
            to: &self.values[to * stride..][..stride],
            width: if cubic { stride / 3 } else { stride },
            amount: if held { 0.0 } else { (time - self.times[from]) / seconds },
            seconds,
            cubic,
        }
    }
}

/// The two keys around a time.
struct Span<'a> {
    from: &'a [f32],
    to: &'a [f32],
    /// Numbers in one value.
    width: usize,
    /// How far the time is from one key to the other, in `0..1`.
    amount: f32,
    seconds: f32,
    cubic: bool,
}

impl Span<'_> {
    fn lane(&self, lane: usize) -> f32 {
        let t = self.amount;
        if !self.cubic {
            return self.from[lane] * (1.0 - t) + self.to[lane] * t;
        }
        // The Hermite basis of the glTF specification, appendix C.
        let (start, leaving) = (self.from[self.width + lane], self.from[2 * self.width + lane]);
        let (arriving, end) = (self.to[lane], self.to[self.width + lane]);
        let (square, cube) = (t * t, t * t * t);
        (2.0 * cube - 3.0 * square + 1.0) * start
            + (cube - 2.0 * square + t) * self.seconds * leaving
            + (3.0 * square - 2.0 * cube) * end
            + (cube - square) * self.seconds * arriving
    }
}
