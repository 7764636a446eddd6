//! Rays against convex pieces, in closed form.
//!
//! A convex solid is an intersection of simpler ones, so each test narrows one [`Span`] of the ray.

use super::Convex;
use crate::geometry::quad::{BASELINE, Quad, greatest, least};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::{Vec3, vec3};

/// The planes of four faces.
#[derive(Debug)]
pub(super) struct Planes {
    normals: Quad,
    offsets: [f32; 4],
}

impl Planes {
    /// Of one to four normals, and their planes' distances from the origin. The last is repeated.
    #[inline(always)]
    pub fn of(planes: &[(Vec3, f32)]) -> Self {
        let four = [0, 1, 2, 3].map(|lane: usize| planes[lane.min(planes.len() - 1)]);
        Self { normals: Quad::of(&four.map(|it| it.0)), offsets: four.map(|it| it.1) }
    }
}

/// The part of a ray that is inside everything tested so far.
struct Span {
    enter: f32,
    leave: f32,
    /// Outwards at `enter`, of any length.
    normal: Vec3,
}

impl Span {
    /// Keeps what lies behind a plane, which the ray starts `height` above and leaves at `rate`.
    #[inline]
    fn behind(&mut self, normal: Vec3, height: f32, rate: f32) -> Option<()> {
        if rate == 0.0 {
            return (height <= 0.0).then_some(());
        }
        let crossing = -height / rate;
        if rate < 0.0 && crossing > self.enter {
            (self.enter, self.normal) = (crossing, normal);
        } else if rate > 0.0 && crossing < self.leave {
            self.leave = crossing;
        }
        (self.enter <= self.leave).then_some(())
    }

    /// As [`behind`](Self::behind) for each in turn. Which way a plane faces cannot be guessed, so no branch depends on it.
    #[inline(always)]
    fn behind_all<S: Simd>(
        &mut self,
        simd: S,
        planes: &[Planes],
        origin: Vec3,
        direction: Vec3,
    ) -> Option<()> {
        let [mut enter, mut leave, mut entered, never] =
            [self.enter, self.leave, 0.0, -1.0].map(|it| f32x4::splat(simd, it));
        let mut index = f32x4::simd_from(simd, [0.0, 1.0, 2.0, 3.0]);
        for Planes { normals, offsets } in planes {
            let depth = f32x4::simd_from(simd, *offsets) - normals.dot(simd, origin);
            let rate = normals.dot(simd, direction);
            let crossing = depth / rate;
            let is_later = rate.simd_lt(0.0) & crossing.simd_gt(enter);
            (enter, entered) = (is_later.select(crossing, enter), is_later.select(index, entered));
            leave = (rate.simd_gt(0.0) & crossing.simd_lt(leave)).select(crossing, leave);
            leave = (rate.simd_eq(0.0) & depth.simd_lt(0.0)).select(never, leave);
            index += 4.0;
        }
        let last = greatest(enter)[0];
        self.leave = least(leave)[0];
        if last > self.leave {
            return None;
        }
        if last > self.enter {
            let first = least(enter.simd_eq(last).select(entered, index))[0] as usize;
            (self.enter, self.normal) = (last, planes[first / 4].normals.get(first % 4));
        }
        Some(())
    }

    #[inline]
    fn between_caps(&mut self, half_height: f32, origin: Vec3, direction: Vec3) -> Option<()> {
        self.behind(Vec3::Y, origin.y - half_height, direction.y)?;
        self.behind(-Vec3::Y, -origin.y - half_height, -direction.y)
    }

    /// Keeps what lies within `radius` of the origin. With a flattened ray, that is a cylinder.
    #[inline]
    fn in_ball(&mut self, radius: f32, origin: Vec3, direction: Vec3) -> Option<()> {
        let speed_squared = direction.length_squared();
        if speed_squared < 1e-20 {
            return (origin.length_squared() <= radius * radius).then_some(());
        }
        // Measuring from the nearest approach keeps precision when the ball is far away.
        let middle = -origin.dot(direction) / speed_squared;
        let nearest = origin + direction * middle;
        let room = radius * radius - nearest.length_squared();
        if room < 0.0 {
            return None;
        }
        let half = (room / speed_squared).sqrt();
        if middle - half > self.enter {
            (self.enter, self.normal) = (middle - half, nearest - direction * half);
        }
        if middle + half < self.leave {
            self.leave = middle + half;
        }
        (self.enter <= self.leave).then_some(())
    }

    /// Moves `enter` to the side of a cone with its tip at the origin that widens downwards by
    /// `slope`. The span already lies below the tip.
    fn enter_cone(&mut self, slope: f32, origin: Vec3, direction: Vec3) -> Option<()> {
        let metric = vec3(1.0, -slope * slope, 1.0).as_dvec3();
        let d = direction.as_dvec3();
        let start = origin.as_dvec3() + d * f64::from(self.enter);
        let (a, b, c) = (d.dot(d * metric), start.dot(d * metric), start.dot(start * metric));
        if c <= 0.0 {
            return Some(());
        }
        let (discriminant, room) = (b * b - a * c, f64::from(self.leave - self.enter));
        let further = c / (discriminant.sqrt() - b);
        (0.0..=room).contains(&further).then(|| {
            self.enter += further as f32;
            self.normal = ((start + d * further) * metric).as_vec3();
        })
    }
}

impl Convex<'_> {
    /// The distance and normal at which a ray with a unit `direction` enters, within `reach`.
    /// A ray that starts inside hits at once, with a normal that opposes it.
    #[inline]
    pub fn raycast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        let whole = || Span { enter: 0.0, leave: reach, normal: -direction };
        let flat = vec3(1.0, 0.0, 1.0);
        let mut span = whole();
        match *self {
            Self::Sphere { radius } => span.in_ball(radius, origin, direction)?,
            Self::Capsule { radius, half_height } => {
                span.in_ball(radius, origin * flat, direction * flat)?;
                let height = origin.y + direction.y * span.enter;
                if height.abs() > half_height {
                    span = whole();
                    span.in_ball(
                        radius,
                        origin - Vec3::Y * half_height.copysign(height),
                        direction,
                    )?;
                }
            }
            Self::Cuboid { half } => {
                let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
                let planes = [
                    Planes::of(&[(x, half.x), (-x, half.x), (y, half.y), (-y, half.y)]),
                    Planes::of(&[(z, half.z), (-z, half.z)]),
                ];
                dispatch!(BASELINE, simd => span.behind_all(simd, &planes, origin, direction))?;
            }
            Self::Cylinder { radius, half_height } => {
                span.in_ball(radius, origin * flat, direction * flat)?;
                span.between_caps(half_height, origin, direction)?;
            }
            Self::Cone { radius, half_height } => {
                span.between_caps(half_height, origin, direction)?;
                let slope = radius / (2.0 * half_height);
                span.enter_cone(slope, origin - Vec3::Y * half_height, direction)?;
            }
            Self::Hull { hull, scale } => {
                let (origin, direction) = (origin / scale, direction / scale);
                dispatch!(BASELINE, simd => span.behind_all(simd, &hull.planes, origin, direction))?;
                if span.enter > 0.0 {
                    span.normal /= scale;
                }
            }
            Self::Triangle { corners } => return triangle(corners, origin, direction, reach),
        }
        Some((span.enter, span.normal.normalize_or(Vec3::Y)))
    }
}

/// Neighbours compute the same volume, negated, for the edge they share, so no ray slips between.
fn triangle(corners: [Vec3; 3], origin: Vec3, direction: Vec3, reach: f32) -> Option<(f32, Vec3)> {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin.as_dvec3());
    let d = direction.as_dvec3();
    let volumes = [a.cross(b).dot(d), b.cross(c).dot(d), c.cross(a).dot(d)];
    if volumes.iter().any(|&v| v < 0.0) && volumes.iter().any(|&v| v > 0.0) {
        return None;
    }
    let normal = (b - a).cross(c - a);
    let distance = (a.dot(normal) / d.dot(normal)) as f32 + 0.0;
    let facing = if d.dot(normal) > 0.0 { -normal } else { normal };
    (0.0..=reach).contains(&distance).then(|| (distance, facing.normalize().as_vec3()))
}
