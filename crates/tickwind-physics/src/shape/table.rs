//! Saving shapes. Each is written as the call that made it, so loading checks it all again.

use super::mesh::Grid;
use super::{Convex, Geometry, Materials, Shape};
use crate::codec::{Reader, Sink};
use crate::{Material, Result};
use std::collections::BTreeMap;
use tickwind_math::{Pose, Vec3};

const SPHERE: u8 = 0;
const CUBOID: u8 = 1;
const CAPSULE: u8 = 2;
const CYLINDER: u8 = 3;
const CONE: u8 = 4;
const HULL: u8 = 5;
const MESH: u8 = 6;
const SCALED: u8 = 7;
const COMPOUND: u8 = 8;
const HEIGHTFIELD: u8 = 9;
const WITH_MATERIALS: u8 = 10;

/// Loading may make this many compound parts and scaled triangles for each byte that it is given.
const WORK_PER_BYTE: usize = 4096;

impl Shape {
    /// The bytes from which [`from_bytes`](Self::from_bytes) makes the same shape, bit for bit.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        ShapeTable::write([self].into_iter(), &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, with the checks that making it had.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader::new(bytes);
        let last = ShapeTable::read(&mut input)?.pop().ok_or_else(|| input.corrupt("no shape"))?;
        input.finish().map(|()| last)
    }
}

/// Distinct shapes, each after those that it refers to.
#[derive(Default)]
pub(crate) struct ShapeTable {
    indices: BTreeMap<u64, u32>,
    bytes: Vec<u8>,
}

impl ShapeTable {
    pub fn write<'a>(shapes: impl Iterator<Item = &'a Shape>, out: &mut Vec<u8>) -> Self {
        let mut table = Self::default();
        shapes.for_each(|shape| table.add(shape));
        out.u32(table.indices.len() as u32);
        out.append(&mut table.bytes);
        table
    }

    pub fn index_of(&self, shape: &Shape) -> u32 {
        self.indices[&shape.digest()]
    }

    pub fn read(input: &mut Reader) -> Result<Vec<Shape>> {
        let (mut shapes, mut work) =
            (Vec::<Shape>::new(), input.remaining().saturating_mul(WORK_PER_BYTE));
        for _ in 0..input.u32()? {
            let earlier = |input: &mut Reader| {
                let shape = shapes.get(input.u32()? as usize);
                let simple =
                    shape.filter(|shape| !matches!(shape.geometry(), Geometry::Compound(..)));
                simple.cloned().ok_or_else(|| input.corrupt("a shape refers to an unusable one"))
            };
            let shape = match input.u8()? {
                SPHERE => input.floats().and_then(|[radius]| Shape::sphere(radius))?,
                CUBOID => Shape::cuboid(input.vec3()?)?,
                CAPSULE => input.floats().and_then(|[r, h]| Shape::capsule(r, h))?,
                CYLINDER => input.floats().and_then(|[r, h]| Shape::cylinder(r, h))?,
                CONE => input.floats().and_then(|[r, h]| Shape::cone(r, h))?,
                HULL => Shape::hull(&input.list(Reader::vec3)?)?,
                MESH => {
                    let vertices = input.list(Reader::vec3)?;
                    Shape::mesh(&vertices, &input.list(|r| Ok([r.u32()?, r.u32()?, r.u32()?]))?)?
                }
                HEIGHTFIELD => {
                    let (columns, [cell]) = (input.u32()?, input.floats()?);
                    Shape::heightfield(
                        &input.list(|r| Ok(r.floats::<1>()?[0]))?,
                        columns as usize,
                        cell,
                    )?
                }
                WITH_MATERIALS => earlier(input)?
                    .with_materials(&input.list(Material::decode)?, &input.list(Reader::u8)?)?,
                SCALED => earlier(input)?.scaled(input.vec3()?)?,
                COMPOUND => Shape::compound(input.list(|r| Ok((earlier(r)?, r.pose()?)))?)?,
                _ => return Err(input.corrupt("a shape of an unknown kind")),
            };
            if let Geometry::Mesh(mesh, _) = shape.geometry() {
                work = work
                    .checked_sub(mesh.solid.len())
                    .ok_or_else(|| input.corrupt("too many meshes"))?;
            }
            shapes.push(shape);
        }
        Ok(shapes)
    }

    fn add(&mut self, shape: &Shape) {
        if self.indices.contains_key(&shape.digest()) {
            return;
        }
        match shape.geometry() {
            _ if let Some(Materials { bare, palette, of_parts }) = shape.materials() => {
                self.add(bare);
                self.bytes.u8(WITH_MATERIALS);
                self.bytes.u32(self.indices[&bare.digest()]);
                self.bytes.list(palette.iter(), |out, material| material.encode(out));
                self.bytes.list(of_parts.iter().copied(), Sink::u8);
            }
            Geometry::Primitive(convex) => write_primitive(convex, &mut self.bytes),
            Geometry::Hull(hull, Vec3::ONE) => {
                self.bytes.u8(HULL);
                self.bytes.list(hull.source.iter().copied(), Sink::vec3);
            }
            Geometry::Mesh(mesh, Vec3::ONE) if let Some(Grid { columns, cell }) = mesh.grid => {
                self.bytes.u8(HEIGHTFIELD);
                self.bytes.u32(columns as u32);
                self.bytes.floats([cell]);
                self.bytes.list(mesh.vertices.iter(), |out, vertex| out.floats([vertex.y]));
            }
            Geometry::Mesh(mesh, Vec3::ONE) => {
                self.bytes.u8(MESH);
                self.bytes.list(mesh.vertices.iter().copied(), Sink::vec3);
                self.bytes.list(mesh.triangles.iter(), |out, t| t.iter().for_each(|&i| out.u32(i)));
            }
            Geometry::Hull(hull, scale) => {
                self.add_scaled(&Shape::of_hull(hull.clone(), Vec3::ONE), *scale)
            }
            Geometry::Mesh(mesh, scale) => {
                self.add_scaled(&Shape::of_mesh(mesh.clone(), Vec3::ONE), *scale)
            }
            Geometry::Compound(children, _) => {
                children.iter().for_each(|child| self.add(&child.shape));
                self.bytes.u8(COMPOUND);
                self.bytes.list(children.iter(), |out, child| {
                    out.u32(self.indices[&child.shape.digest()]);
                    out.pose(&Pose::new(child.frame.origin.as_dvec3(), child.rotation));
                });
            }
        }
        self.indices.insert(shape.digest(), self.indices.len() as u32);
    }

    fn add_scaled(&mut self, original: &Shape, scale: Vec3) {
        self.add(original);
        self.bytes.u8(SCALED);
        self.bytes.u32(self.indices[&original.digest()]);
        self.bytes.vec3(scale);
    }
}

pub(super) fn write_primitive(convex: &Convex, out: &mut impl Sink) {
    let (tag, sizes): (u8, &[f32]) = match *convex {
        Convex::Sphere { radius } => (SPHERE, &[radius]),
        Convex::Cuboid { half } => (CUBOID, &half.to_array()),
        Convex::Capsule { radius, half_height } => (CAPSULE, &[radius, half_height]),
        Convex::Cylinder { radius, half_height } => (CYLINDER, &[radius, half_height]),
        Convex::Cone { radius, half_height } => (CONE, &[radius, half_height]),
        Convex::Hull { .. } | Convex::Triangle { .. } => unreachable!("not a primitive"),
    };
    out.u8(tag);
    sizes.iter().for_each(|&size| out.floats([size]));
}
