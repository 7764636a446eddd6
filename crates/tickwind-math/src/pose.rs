use glam::{DVec3, Quat, Vec3};
use std::ops::Mul;

/// Where a thing is and how it is turned. Metres, right-handed, +Y up.
///
/// The position is `f64`, so that a world can be large; everything relative to it is `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The thing's origin.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not turned.
    pub const IDENTITY: Self = Self::at(0.0, 0.0, 0.0);

    /// A pose from its parts.
    pub const fn new(position: DVec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// At a point, not turned.
    pub const fn at(x: f64, y: f64, z: f64) -> Self {
        Self::new(DVec3::new(x, y, z), Quat::IDENTITY)
    }

    /// The same place with another rotation.
    #[must_use]
    pub const fn turned(self, rotation: Quat) -> Self {
        Self::new(self.position, rotation)
    }

    /// A point of this pose's own frame, in the world.
    #[inline]
    pub fn to_world(&self, local: Vec3) -> DVec3 {
        self.position + (self.rotation * local).as_dvec3()
    }

    /// A point of the world, in this pose's own frame.
    #[inline]
    pub fn to_local(&self, world: DVec3) -> Vec3 {
        self.rotation.conjugate() * (world - self.position).as_vec3()
    }

    /// The world's frame, as seen from this one. Its position is only as exact as an `f32`.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self::new(self.to_local(DVec3::ZERO).as_dvec3(), self.rotation.conjugate())
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite()
    }
}

impl From<DVec3> for Pose {
    fn from(position: DVec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}

/// `parent * child` is the world pose of a child whose pose is given in its parent's frame.
impl Mul for Pose {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self::new(self.to_world(child.position.as_vec3()), self.rotation * child.rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::FRAC_PI_2;

    #[test]
    fn a_child_keeps_its_offset_far_from_the_origin() {
        let parent = Pose::at(1e10, 0.0, 0.0).turned(Quat::from_rotation_y(FRAC_PI_2));
        let child = parent * Pose::at(0.0, 0.0, 0.25);
        assert!(child.position.distance(DVec3::new(1e10 + 0.25, 0.0, 0.0)) < 1e-5);
        assert!(parent.to_local(child.position).distance(Vec3::Z * 0.25) < 1e-5);
    }
}
