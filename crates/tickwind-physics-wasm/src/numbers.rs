//! Values as lists of `f64`. A flag is 0 or 1, an optional value follows a flag, a choice is a
//! place in a list of alternatives, and a list follows its length.

use tickwind_physics::math::glam::BVec3;
use tickwind_physics::math::{DVec3, Pose, Quat, Vec3};
use tickwind_physics::{BodyId, JointId};

/// Reading past the end gives NaN, which no check accepts.
pub struct Input<'a>(std::slice::Iter<'a, f64>);

impl<'a> Input<'a> {
    pub fn new(numbers: &'a [f64]) -> Self {
        Self(numbers.iter())
    }

    pub fn number(&mut self) -> f64 {
        self.0.next().copied().unwrap_or(f64::NAN)
    }

    pub fn float(&mut self) -> f32 {
        self.number() as f32
    }

    pub fn bits(&mut self) -> u32 {
        self.number() as u32
    }

    pub fn index(&mut self) -> usize {
        self.number() as usize
    }

    pub fn flag(&mut self) -> bool {
        self.number() == 1.0
    }

    pub fn flags(&mut self) -> BVec3 {
        BVec3::new(self.flag(), self.flag(), self.flag())
    }

    pub fn body(&mut self) -> BodyId {
        BodyId(self.number() as u64)
    }

    pub fn joint(&mut self) -> JointId {
        JointId(self.number() as u64)
    }

    pub fn vector(&mut self) -> Vec3 {
        self.point().as_vec3()
    }

    pub fn point(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_xyzw(self.float(), self.float(), self.float(), self.float())
    }

    /// A position and a rotation, each of which is that of `default` if it is left out.
    pub fn pose_or(&mut self, default: Pose) -> Pose {
        let position = self.optional(Self::point).unwrap_or(default.position);
        Pose::new(position, self.optional(Self::rotation).unwrap_or(default.rotation))
    }

    pub fn choice<T: Copy>(&mut self, alternatives: &[T]) -> T {
        alternatives[self.index() % alternatives.len()]
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| read(self))
    }

    /// Overwrites `field` if a value is given, and says whether one was.
    pub fn update<T>(&mut self, field: &mut T, read: impl FnOnce(&mut Self) -> T) -> bool {
        self.optional(read).map(|value| *field = value).is_some()
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count = self.index().min(self.0.len());
        (0..count).map(|_| read(self)).collect()
    }
}

#[derive(Default)]
pub struct Output(pub Vec<f64>);

impl Output {
    pub fn number(&mut self, value: impl Into<f64>) {
        self.0.push(value.into());
    }

    pub fn floats<const N: usize>(&mut self, values: [f32; N]) {
        self.0.extend(values.map(f64::from));
    }

    pub fn count(&mut self, value: usize) {
        self.0.push(value as f64);
    }

    pub fn flags(&mut self, value: BVec3) {
        self.0.extend(<[bool; 3]>::from(value).map(f64::from));
    }

    pub fn body(&mut self, id: BodyId) {
        self.0.push(id.0 as f64);
    }

    pub fn joint(&mut self, id: JointId) {
        self.0.push(id.0 as f64);
    }

    pub fn vector(&mut self, value: Vec3) {
        self.floats(value.to_array());
    }

    pub fn point(&mut self, value: DVec3) {
        self.0.extend(value.to_array());
    }

    pub fn pose(&mut self, value: Pose) {
        self.point(value.position);
        self.floats(value.rotation.to_array());
    }

    pub fn choice<T: PartialEq>(&mut self, alternatives: &[T], value: &T) {
        self.count(alternatives.iter().take_while(|other| *other != value).count());
    }

    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.number(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    pub fn list<T>(
        &mut self,
        values: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let length_at = self.0.len();
        self.0.push(0.0);
        for value in values {
            write(self, value);
            self.0[length_at] += 1.0;
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|number| number.to_le_bytes()).collect()
    }
}
