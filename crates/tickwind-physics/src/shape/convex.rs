//! The convex pieces that every shape is made of.

use super::hull::Hull;
use crate::geometry::{Aabb, Frame};
use arrayvec::ArrayVec;
use std::f32::consts::FRAC_1_SQRT_2;
use tickwind_math::portable::min;
use tickwind_math::{Vec2, Vec3, vec2, vec3};

/// The most corners that a [`Face`] has. Larger faces are thinned out.
pub(crate) const MAX_FACE_CORNERS: usize = 16;

/// A core, and for spheres and capsules a radius around it. Axes of symmetry lie along Y.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Convex<'a> {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid { half: Vec3 },
    Cylinder { radius: f32, half_height: f32 },
    Cone { radius: f32, half_height: f32 },
    Hull { hull: &'a Hull, scale: Vec3 },
    Triangle { corners: [Vec3; 3] },
}

/// The flat feature of a core that faces some direction: a point, a segment or a polygon.
#[derive(Clone, Debug, Default)]
pub(crate) struct Face {
    /// Counter-clockwise seen from outside.
    pub corners: ArrayVec<Vec3, MAX_FACE_CORNERS>,
    /// Zero unless this is a polygon.
    pub normal: Vec3,
    /// A hull's other corners that reach nearly as far. If it rocked onto one unforeseen, that would
    /// sink in and be lifted out, and so keep it rocking for ever.
    pub beside: ArrayVec<Vec3, MAX_FACE_CORNERS>,
}

impl Face {
    /// Below this tilt, in radians, a disc's leading point is noise, and corners that stay put keep
    /// their impulses.
    pub const LEVEL: f32 = 0.005;

    fn set<const N: usize>(&mut self, corners: [Vec3; N], normal: Vec3) {
        self.corners.extend(corners);
        self.normal = normal;
    }

    pub fn transform(&mut self, frame: &Frame) {
        self.normal = frame.basis * self.normal;
        for corner in self.corners.iter_mut().chain(&mut self.beside) {
            *corner = frame.point(*corner);
        }
    }
}

impl Convex<'_> {
    /// How far the surface lies outside the core.
    #[inline]
    pub fn radius(&self) -> f32 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    pub fn is_curved(&self) -> bool {
        !matches!(self, Self::Cuboid { .. } | Self::Hull { .. } | Self::Triangle { .. })
    }

    /// A point well inside, and the radius of a ball around it that is inside too.
    pub fn inner_ball(&self) -> (Vec3, f32) {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => (Vec3::ZERO, radius),
            Self::Cuboid { half } => (Vec3::ZERO, half.min_element()),
            Self::Cylinder { radius, half_height } => (Vec3::ZERO, min(radius, half_height)),
            Self::Cone { radius, half_height } => {
                let height = 2.0 * half_height;
                let inner = radius * height / (radius + vec2(radius, height).length());
                (Vec3::Y * (inner - half_height), inner)
            }
            Self::Hull { hull, scale } => (hull.centre * scale, hull.inner * scale.min_element()),
            Self::Triangle { corners: [a, b, c] } => ((a + b + c) / 3.0, 0.0),
        }
    }

    /// The radius of a ball around the origin that holds the piece.
    #[inline]
    pub fn outer_radius(&self) -> f32 {
        match *self {
            Self::Sphere { radius } => radius,
            Self::Capsule { radius, half_height } => radius + half_height,
            Self::Cuboid { half } => half.length(),
            Self::Cylinder { radius, half_height } | Self::Cone { radius, half_height } => {
                vec2(radius, half_height).length()
            }
            Self::Hull { hull, scale } => hull.outer * scale.max_element(),
            Self::Triangle { corners: [a, b, c] } => a.abs().max(b.abs()).max(c.abs()).length(),
        }
    }

    /// The point of the core that lies farthest along `direction`, which may have any length.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Self::Sphere { .. } => Vec3::ZERO,
            Self::Capsule { half_height, .. } => vec3(0.0, toward(half_height, direction.y), 0.0),
            Self::Cuboid { half } => half.copysign(direction + 0.0),
            Self::Cylinder { radius, half_height } => {
                rim(outward(direction) * radius, toward(half_height, direction.y))
            }
            Self::Cone { radius, half_height } => {
                let base = rim(outward(direction) * radius, -half_height);
                let tip = Vec3::Y * half_height;
                if (tip - base).dot(direction) > 0.0 { tip } else { base }
            }
            Self::Hull { hull, scale } => hull.extents.support(direction * scale) * scale,
            Self::Triangle { corners: [a, b, c] } => {
                let best = if (b - a).dot(direction) > 0.0 { b } else { a };
                if (c - best).dot(direction) > 0.0 { c } else { best }
            }
        }
    }

    /// The point of the surface, placed by `frame`, that lies farthest along a unit `direction`.
    #[inline]
    pub fn extreme(&self, frame: &Frame, direction: Vec3) -> Vec3 {
        frame.point(self.support(frame.local_vector(direction))) + direction * self.radius()
    }

    /// The tightest box around the piece when placed by `frame`.
    #[inline]
    pub fn bounds(&self, frame: &Frame) -> Aabb {
        match *self {
            Self::Sphere { radius } => Aabb::around(frame.origin, Vec3::splat(radius)),
            Self::Capsule { radius, half_height } => {
                Aabb::around(frame.origin, frame.basis.y_axis.abs() * half_height + radius)
            }
            Self::Cuboid { half } => Aabb::around(frame.origin, frame.basis.abs() * half),
            Self::Hull { hull, scale } => hull.extents.bounds(scale, frame),
            Self::Triangle { corners } => Aabb::of_points(corners.map(|c| frame.point(c))),
            Self::Cylinder { radius, half_height } => {
                let (across, along) = (frame.basis.x_axis, frame.basis.z_axis);
                let rim = (across * across + along * along).map(f32::sqrt) * radius;
                Aabb::around(frame.origin, frame.basis.y_axis.abs() * half_height + rim)
            }
            Self::Cone { .. } => {
                let corner = |sign: f32| {
                    Vec3::from([0, 1, 2].map(|i| self.extreme(frame, Vec3::AXES[i] * sign)[i]))
                };
                Aabb { min: corner(-1.0), max: corner(1.0) }
            }
        }
    }

    /// Sets `face` to the feature that best faces a unit `direction`.
    pub fn face(&self, direction: Vec3, face: &mut Face) {
        face.corners.clear();
        face.beside.clear();
        match *self {
            Self::Sphere { .. } => face.set([Vec3::ZERO], Vec3::ZERO),
            Self::Capsule { half_height, .. } => {
                face.set([Vec3::Y * -half_height, Vec3::Y * half_height], Vec3::ZERO);
            }
            Self::Cuboid { half } => {
                let axis = direction.abs().max_position();
                let sign = toward(1.0, direction[axis]);
                let normal = Vec3::AXES[axis] * sign;
                let u = Vec3::AXES[(axis + 1) % 3] * half * sign;
                let (v, centre) = (Vec3::AXES[(axis + 2) % 3] * half, normal * half);
                face.set([centre + u + v, centre - u + v, centre - u - v, centre + u - v], normal);
            }
            Self::Cylinder { radius, half_height } => {
                if direction.y.abs() > FRAC_1_SQRT_2 {
                    cap(radius, toward(half_height, direction.y), direction, face);
                } else {
                    let side = outward(direction) * radius;
                    face.set([rim(side, -half_height), rim(side, half_height)], Vec3::ZERO);
                }
            }
            Self::Cone { radius, half_height } => {
                let out = outward(direction);
                let side_normal = rim(out * 2.0 * half_height, radius).normalize();
                if -direction.y > direction.dot(side_normal) {
                    cap(radius, -half_height, direction, face);
                } else {
                    face.set([rim(out * radius, -half_height), Vec3::Y * half_height], Vec3::ZERO);
                }
            }
            Self::Hull { hull, scale } => hull.extents.face(direction, scale, face),
            Self::Triangle { corners: [a, b, c] } => {
                let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
                if normal.dot(direction) >= 0.0 {
                    face.set([a, b, c], normal);
                } else {
                    face.set([a, c, b], -normal);
                }
            }
        }
    }
}

/// `size` with the sign of `direction`. Both zeros count as positive.
#[inline]
fn toward(size: f32, direction: f32) -> f32 {
    size.copysign(direction + 0.0)
}

#[inline]
fn outward(direction: Vec3) -> Vec2 {
    vec2(direction.x, direction.z).normalize_or(Vec2::X)
}

#[inline]
fn rim(across: Vec2, height: f32) -> Vec3 {
    vec3(across.x, height, across.y)
}

/// A disc as an octagon with a corner at its leading point.
fn cap(radius: f32, height: f32, direction: Vec3, face: &mut Face) {
    let tilted = vec2(direction.x, direction.z).length_squared() > Face::LEVEL * Face::LEVEL;
    let sign = toward(1.0, height);
    let u = if tilted { outward(direction) } else { Vec2::X } * radius;
    let v = u.perp() * -sign;
    let (p, q) = ((u + v) * FRAC_1_SQRT_2, (v - u) * FRAC_1_SQRT_2);
    face.set([u, p, v, q, -u, -p, -v, -q].map(|corner| rim(corner, height)), Vec3::Y * sign);
}
