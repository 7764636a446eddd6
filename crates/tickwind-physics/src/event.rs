//! What a step reports.

use crate::codec::{Reader, Sink};
use crate::{BodyId, JointId, Result};
use tickwind_math::{DVec3, Vec3};

/// Something that began or ended. See [`World::events`](crate::World::events).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies have met. At least one is dynamic.
    ContactBegan {
        /// A dynamic body, and the other; if both are dynamic, the lower id first.
        bodies: [BodyId; 2],
        /// On the first body's surface, at the end of the step.
        point: DVec3,
        /// Towards the first body.
        normal: Vec3,
        /// Along the normal, in N·s: that of the step's [`Impact`] if they met at any speed, and
        /// otherwise all that the step applied.
        impulse: f32,
    },
    /// Two bodies have parted, or one was removed or changed its kind.
    ContactEnded {
        /// In the order in which they began.
        bodies: [BodyId; 2],
    },
    /// A body has come to overlap a sensor.
    SensorEntered {
        /// The sensor.
        sensor: BodyId,
        /// The body, which is not a sensor.
        body: BodyId,
    },
    /// It no longer does, or one of them was removed.
    SensorLeft {
        /// The sensor.
        sensor: BodyId,
        /// The body.
        body: BodyId,
    },
    /// A joint bore more than it could, and has been removed.
    JointBroke {
        /// The joint.
        joint: JointId,
        /// The bodies that it joined.
        bodies: [BodyId; 2],
    },
}

/// One body has hit another. See [`World::impacts`](crate::World::impacts).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// A dynamic body, and the other; if both are dynamic, the lower id first.
    pub bodies: [BodyId; 2],
    /// On the first body's surface, at the end of the step. For an edge or a face, its middle.
    pub point: DVec3,
    /// Towards the first body.
    pub normal: Vec3,
    /// How fast the surfaces were closing there, along the normal, in m/s.
    pub speed: f32,
    /// Along the normal, in N·s. A hit late in a step is finished in the next, and this includes
    /// an estimate of that part.
    pub impulse: f32,
}

impl Event {
    /// The two bodies that it is about.
    pub fn bodies(&self) -> [BodyId; 2] {
        match *self {
            Self::ContactBegan { bodies, .. }
            | Self::ContactEnded { bodies }
            | Self::JointBroke { bodies, .. } => bodies,
            Self::SensorEntered { sensor, body } | Self::SensorLeft { sensor, body } => {
                [sensor, body]
            }
        }
    }

    /// Only the events that an edit can cause are ever held over, and so encoded.
    pub(crate) fn encode(&self, out: &mut impl Sink) {
        let (tag, ids) = match *self {
            Self::ContactEnded { bodies } => (0, bodies),
            Self::SensorEntered { sensor, body } => (1, [sensor, body]),
            Self::SensorLeft { sensor, body } => (2, [sensor, body]),
            Self::ContactBegan { .. } | Self::JointBroke { .. } => {
                unreachable!("only a step raises it")
            }
        };
        out.u8(tag);
        ids.iter().for_each(|id| out.u64(id.0));
    }

    pub(crate) fn decode(input: &mut Reader) -> Result<Self> {
        match (input.u8()?, BodyId(input.u64()?), BodyId(input.u64()?)) {
            (0, a, b) => Ok(Self::ContactEnded { bodies: [a, b] }),
            (1, sensor, body) => Ok(Self::SensorEntered { sensor, body }),
            (2, sensor, body) => Ok(Self::SensorLeft { sensor, body }),
            _ => Err(input.corrupt("an event of an unknown kind")),
        }
    }
}
