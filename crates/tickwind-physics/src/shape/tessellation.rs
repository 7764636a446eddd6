//! Shapes from the outside: as triangles to draw, or as the numbers that they were made from.

use super::{Child, Convex, Geometry, Shape};
use std::f32::consts::{FRAC_PI_2, TAU};
use tickwind_math::portable::sin_cos;
use tickwind_math::{Pose, Vec2, Vec3, vec2, vec3};

/// Segments around a round shape.
const AROUND: usize = 24;
/// Segments from a hemisphere's equator to its pole.
const UPWARDS: usize = 6;

/// What a [`Shape`] is. Sizes are as its constructor took them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ShapeKind {
    /// The radius.
    Sphere(f32),
    /// The half extents.
    Cuboid(Vec3),
    /// The radius and the half height.
    Capsule(f32, f32),
    /// The radius and the half height.
    Cylinder(f32, f32),
    /// The radius and the half height.
    Cone(f32, f32),
    /// The vertices.
    Hull(Vec<Vec3>),
    /// The vertices and the triangles. A heightfield is one too.
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
    /// The parts.
    Compound(Vec<(Shape, Pose)>),
}

impl Shape {
    /// A copy of the shape's description, with any scale applied.
    pub fn kind(&self) -> ShapeKind {
        let scaled = |points: &[Vec3], scale: Vec3| points.iter().map(|&p| p * scale).collect();
        match *self.geometry() {
            Geometry::Primitive(Convex::Sphere { radius }) => ShapeKind::Sphere(radius),
            Geometry::Primitive(Convex::Cuboid { half }) => ShapeKind::Cuboid(half),
            Geometry::Primitive(Convex::Capsule { radius: r, half_height: h }) => {
                ShapeKind::Capsule(r, h)
            }
            Geometry::Primitive(Convex::Cylinder { radius: r, half_height: h }) => {
                ShapeKind::Cylinder(r, h)
            }
            Geometry::Primitive(Convex::Cone { radius: r, half_height: h }) => {
                ShapeKind::Cone(r, h)
            }
            Geometry::Primitive(_) => unreachable!("hulls and triangles are not primitives"),
            Geometry::Hull(ref hull, scale) => ShapeKind::Hull(scaled(&hull.vertices, scale)),
            Geometry::Mesh(ref mesh, scale) => {
                ShapeKind::Mesh(scaled(&mesh.vertices, scale), mesh.triangles.clone())
            }
            Geometry::Compound(ref children, _) => {
                let pose = |child: &Child| Pose::new(child.frame.origin.as_dvec3(), child.rotation);
                ShapeKind::Compound(children.iter().map(|c| (c.shape.clone(), pose(c))).collect())
            }
        }
    }

    /// If it is a heightfield: its heights, with any scale applied, and how many are in each row.
    pub fn heights(&self) -> Option<(Vec<f32>, usize)> {
        let Geometry::Mesh(mesh, scale) = self.geometry() else { return None };
        let columns = mesh.grid?.columns;
        Some((mesh.vertices.iter().map(|vertex| vertex.y * scale.y).collect(), columns))
    }

    /// The surface in the shape's own frame, counter-clockwise seen from outside. Round shapes are
    /// approximated.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        match self.geometry() {
            Geometry::Primitive(convex) => tessellate(convex),
            Geometry::Hull(hull, scale) => hull.triangles(*scale).collect(),
            Geometry::Mesh(mesh, scale) => {
                mesh.solid.iter().map(|&triangle| mesh.corners(triangle, *scale)).collect()
            }
            Geometry::Compound(children, _) => {
                let placed = children.iter().flat_map(|child| {
                    let triangles = child.shape.triangles().into_iter();
                    triangles.map(|triangle| triangle.map(|corner| child.frame.point(corner)))
                });
                placed.collect()
            }
        }
    }
}

fn tessellate(convex: &Convex) -> Vec<[Vec3; 3]> {
    match *convex {
        Convex::Sphere { radius } => lathe(&rounded_profile(radius, 0.0)),
        Convex::Capsule { radius, half_height } => lathe(&rounded_profile(radius, half_height)),
        Convex::Cylinder { radius: r, half_height: h } => {
            lathe(&[vec2(0.0, -h), vec2(r, -h), vec2(r, h), vec2(0.0, h)])
        }
        Convex::Cone { radius: r, half_height: h } => {
            lathe(&[vec2(0.0, -h), vec2(r, -h), vec2(0.0, h)])
        }
        Convex::Cuboid { .. } => {
            let mut face = super::Face::default();
            let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(|side| {
                convex.face(side, &mut face);
                [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|i| face.corners[i]))
            });
            sides.collect()
        }
        Convex::Hull { hull, scale } => hull.triangles(scale).collect(),
        Convex::Triangle { corners } => vec![corners],
    }
}

fn rounded_profile(radius: f32, half_height: f32) -> Vec<Vec2> {
    let top = (0..=UPWARDS).map(|i| {
        let (sin, cos) = sin_cos(FRAC_PI_2 * i as f32 / UPWARDS as f32);
        vec2(if i == UPWARDS { 0.0 } else { radius * cos }, half_height + radius * sin)
    });
    top.clone().rev().map(|point| vec2(point.x, -point.y)).chain(top).collect()
}

/// Turns a profile of (radius, height) points, listed upwards, around the Y axis.
fn lathe(profile: &[Vec2]) -> Vec<[Vec3; 3]> {
    let at = |point: Vec2, segment: usize| {
        let (sin, cos) = sin_cos(TAU * (segment % AROUND) as f32 / AROUND as f32);
        vec3(point.x * cos, point.y, -point.x * sin)
    };
    let mut triangles = Vec::new();
    for band in profile.windows(2) {
        for i in 0..AROUND {
            let (a, b) = (at(band[0], i), at(band[0], i + 1));
            let (c, d) = (at(band[1], i + 1), at(band[1], i));
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    triangles
}
