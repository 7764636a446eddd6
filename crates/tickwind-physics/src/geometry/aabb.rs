use super::Frame;
use super::extremes::{highest, lowest};
use tickwind_math::{DVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// Overlaps nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    #[inline]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(&Self { min: p, max: p }))
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn half_area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: lowest(self.min, other.min), max: highest(self.max, other.max) }
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Everything that the box covers while it moves by `travel`.
    #[inline]
    pub fn swept(&self, travel: Vec3) -> Self {
        let (back, forth) = (lowest(travel, Vec3::ZERO), highest(travel, Vec3::ZERO));
        Self { min: self.min + back, max: self.max + forth }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        is_below(self.min, other.max) & is_below(other.min, self.max)
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        is_below(self.min, other.min) & is_below(other.max, self.max)
    }

    /// A box in the frame's parent that holds this one.
    #[inline]
    pub fn transformed(&self, frame: &Frame) -> Self {
        Self::around(frame.point(self.centre()), frame.basis.abs() * self.half())
    }

    /// This box moved to a place in the world, and rounded outwards. Far from the origin the
    /// result is loose, which costs time but never a contact.
    #[inline]
    pub fn placed(&self, position: DVec3) -> Self {
        let min = (position + self.min.as_dvec3()).as_vec3();
        let max = (position + self.max.as_dvec3()).as_vec3();
        let rounding = 2.0 * f32::EPSILON;
        Self { min: min - min.abs() * rounding, max: max + max.abs() * rounding }
    }
}

/// On every axis. Unlike `BVec3::all`, it does not branch.
#[inline(always)]
fn is_below(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
