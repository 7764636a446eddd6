//! What is remembered about a place where two bodies touch.

use crate::BodyId;
use crate::codec::{Reader, Sink};
use crate::error::Result;
use crate::store::Slot;
use tickwind_math::Vec3;

/// A contact that the solver has not yet given a colour.
pub(crate) const UNCOLOURED: u8 = u8::MAX;

/// Two bodies. The first, the owner, is dynamic; if both are, it has the lower id.
///
/// Lists of pairs and of contacts are sorted by `ids`, so that the order of any two entries is the
/// same in every world that holds both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pair {
    pub ids: (BodyId, BodyId),
    pub slots: [Slot; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ContactPoint {
    /// From the owner's centre of mass, along the world's axes.
    pub arm: Vec3,
    /// Kept up by the solver for as long as the contact is reused.
    pub separation: f32,
    /// Along the normal, in the last substep.
    pub force: f32,
}

/// Up to four points that share a normal. A pair has one contact for each normal it touches with.
///
/// What most passes read comes first, and fills one line of the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Contact {
    pub pair: Pair,
    /// Towards the owner.
    pub normal: Vec3,
    pub count: u8,
    pub colour: u8,
    /// The surfaces have met, rather than being about to.
    pub touching: bool,
    /// The impulse along the normal over the whole of the last step.
    pub total_impulse: f32,
    /// How many more metres the bodies may shift before the contact must be measured afresh.
    pub slack: f32,
    pub restitution: f32,
    /// How fast friction carries the owner past the other body.
    pub belt: Vec3,
    /// Those beyond `count` are zero.
    pub points: [ContactPoint; 4],
    /// From the other body's centre of mass to the owner's, when they touch.
    pub offset: Vec3,
    pub friction: f32,
    /// Friction acts once for the whole contact: a force across the normal and a torque about it.
    pub drag: Vec3,
    pub twist: f32,
    /// Rolling resistance times the radius of what rolls, in metres, and the torque that it exerts.
    pub rolling: f32,
    pub roll: Vec3,
}

impl Contact {
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count as usize]
    }

    /// Whether it has neither rolling resistance nor a moving surface, as most have not.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.rolling == 0.0 && self.belt == Vec3::ZERO
    }

    #[inline]
    pub fn encode(&self, out: &mut impl Sink) {
        out.u64(self.pair.ids.0.0);
        out.u64(self.pair.ids.1.0);
        let is_plain = self.is_plain();
        out.u32(u32::from_le_bytes([
            self.count,
            self.colour,
            self.touching.into(),
            (!is_plain).into(),
        ]));
        let (n, o, d) = (self.normal, self.offset, self.drag);
        out.floats([n.x, n.y, n.z, o.x, o.y, o.z, d.x, d.y, d.z, self.twist]);
        out.floats([self.friction, self.restitution, self.total_impulse, self.slack]);
        for &ContactPoint { arm, separation, force } in self.points() {
            out.floats([arm.x, arm.y, arm.z, separation, force]);
        }
        if !is_plain {
            let (r, b) = (self.roll, self.belt);
            out.floats([self.rolling, r.x, r.y, r.z, b.x, b.y, b.z]);
        }
    }

    /// The slots are left for the caller to fill in.
    pub fn decode(input: &mut Reader) -> Result<Self> {
        let pair = Pair { ids: (BodyId(input.u64()?), BodyId(input.u64()?)), ..Pair::default() };
        let [count, colour, touching, has_extras] = input.bytes()?;
        let known = (1..=4).contains(&count) && touching <= 1 && has_extras <= 1;
        input.require(known && pair.ids.0 != pair.ids.1, "a contact is impossible")?;
        let (normal, offset, drag) = (input.vec3()?, input.vec3()?, input.vec3()?);
        let [twist, friction, restitution, total_impulse, slack] = input.floats()?;
        input.require((normal.length() - 1.0).abs() < 0.01, "a normal is not of unit length")?;
        let material = friction >= 0.0 && (0.0..=1.0).contains(&restitution);
        input.require(material, "a contact's material is impossible")?;
        let mut points = [ContactPoint::default(); 4];
        for point in &mut points[..count as usize] {
            let (arm, [separation, force]) = (input.vec3()?, input.floats()?);
            *point = ContactPoint { arm, separation, force };
        }
        let [rolling, extras @ ..] = if has_extras == 1 { input.floats()? } else { [0.0; 7] };
        let [roll, belt] = [&extras[..], &extras[3..]].map(Vec3::from_slice);
        let is_plain = rolling == 0.0 && belt == Vec3::ZERO;
        input.require(
            rolling >= 0.0 && is_plain == (has_extras == 0),
            "a contact's material is impossible",
        )?;
        Ok(Self {
            pair,
            normal,
            offset,
            points,
            friction,
            restitution,
            drag,
            twist,
            rolling,
            roll,
            belt,
            total_impulse,
            slack,
            count,
            colour,
            touching: touching != 0,
        })
    }
}

/// The contacts of one pair, within a sorted list.
pub(crate) fn of_pair(contacts: &[Contact], ids: (BodyId, BodyId)) -> &[Contact] {
    let rest = &contacts[contacts.partition_point(|contact| contact.pair.ids < ids)..];
    &rest[..rest.iter().take_while(|contact| contact.pair.ids == ids).count()]
}
