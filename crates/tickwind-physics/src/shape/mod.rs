//! Shapes: immutable geometry that any number of bodies and worlds can share.

mod convex;
mod decompose;
mod extents;
mod hull;
mod mass;
mod materials;
mod mesh;
mod parts;
mod ray;
mod table;
mod tessellation;

pub(crate) use convex::{Convex, Face, MAX_FACE_CORNERS};
pub use mass::MassProperties;
pub(crate) use mesh::Tile;
pub(crate) use parts::{Part, PartId};
pub(crate) use table::ShapeTable;
pub use tessellation::ShapeKind;

use crate::codec::Sink;
use crate::error::{MAX_SIZE, Result, check_pose, check_range, check_size, check_within, invalid};
use crate::geometry::{Aabb, Frame, Tree};
use hull::Hull;
use materials::Materials;
use mesh::{Grid, Mesh};
use std::sync::Arc;
use tickwind_math::portable::{max, min};
use tickwind_math::{Digest, Pose, Quat, Vec3, vec3};

/// The most convex pieces and meshes in one compound.
const MAX_CHILDREN: usize = 1 << 16;

/// The geometry of a body, in metres. Cloning shares the data.
#[derive(Clone)]
pub struct Shape(Arc<Data>);

/// What every contact reads comes first.
#[repr(C)]
struct Data {
    geometry: Geometry,
    /// The radius of a ball that fits inside even the thinnest piece.
    inner: f32,
    has_mesh: bool,
    has_ground: bool,
    has_materials: bool,
    bounds: Aabb,
    /// At a density of 1 kg/m³.
    mass: MassProperties,
    /// A compound's are its children's.
    materials: Option<Box<Materials>>,
    digest: u64,
}

/// A hull or a mesh comes with the scale at which it is used.
pub(crate) enum Geometry {
    Primitive(Convex<'static>),
    Hull(Arc<Hull>, Vec3),
    Mesh(Arc<Mesh>, Vec3),
    /// No child is itself a compound.
    Compound(Vec<Child>, Box<Tree>),
}

pub(crate) struct Child {
    pub shape: Shape,
    pub rotation: Quat,
    pub frame: Frame,
    /// In the compound's frame. This and the next spare a search the wait for `shape`.
    bounds: Aabb,
    primitive: Option<Convex<'static>>,
}

impl Shape {
    /// A ball around the origin.
    pub fn sphere(radius: f32) -> Result<Self> {
        check_size("radius", radius)?;
        Ok(Self::primitive(Convex::Sphere { radius }, MassProperties::sphere(radius)))
    }

    /// A box that reaches `half` from the origin along each axis.
    pub fn cuboid(half: Vec3) -> Result<Self> {
        half.to_array().into_iter().try_for_each(|size| check_size("a half extent", size))?;
        Ok(Self::primitive(Convex::Cuboid { half }, MassProperties::cuboid(half)))
    }

    /// A capsule along Y. `half_height` leaves out the caps, and may be zero.
    pub fn capsule(radius: f32, half_height: f32) -> Result<Self> {
        check_size("radius", radius)?;
        check_range("half_height", half_height, 0.0..=MAX_SIZE)?;
        let mass = MassProperties::capsule(radius, half_height);
        Ok(Self::primitive(Convex::Capsule { radius, half_height }, mass))
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, half_height: f32) -> Result<Self> {
        check_size("radius", radius)?;
        check_size("half_height", half_height)?;
        let mass = MassProperties::cylinder(radius, half_height);
        Ok(Self::primitive(Convex::Cylinder { radius, half_height }, mass))
    }

    /// A cone with its base at `-half_height` on Y and its tip at `half_height`.
    pub fn cone(radius: f32, half_height: f32) -> Result<Self> {
        check_size("radius", radius)?;
        check_size("half_height", half_height)?;
        let mass = MassProperties::cone(radius, half_height);
        Ok(Self::primitive(Convex::Cone { radius, half_height }, mass))
    }

    /// The convex hull of some points, with at most 128 vertices. Points that lie in a plane, on
    /// a line or on one spot give a solid that is 0.2% of their extent thick, and at least 1 mm.
    pub fn hull(points: &[Vec3]) -> Result<Self> {
        if points.is_empty() {
            return Err(invalid("the number of a hull's points", 0, "at least 1"));
        }
        points.iter().try_for_each(|&point| check_within("a hull's point", point, MAX_SIZE))?;

        Ok(Self::of_hull(Arc::new(Hull::new(points)), Vec3::ONE))
    }

    /// A surface of triangles for a static or kinematic body, solid from both sides. Triangles
    /// without area are dropped; the others keep their numbers.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let mesh = Mesh::new(vertices.to_vec(), triangles.to_vec(), None)?;
        Ok(Self::of_mesh(Arc::new(mesh), Vec3::ONE))
    }

    /// Terrain from rows of `columns` heights, `cell` metres apart and centred on the origin.
    /// Columns run along +X and rows along +Z. The cell at (`x`, `z`) holds triangle
    /// `2 * (z * (columns - 1) + x)` and the next. What starts partly in it is lifted out on top.
    pub fn heightfield(heights: &[f32], columns: usize, cell: f32) -> Result<Self> {
        check_size("cell", cell)?;
        if columns < 2 || heights.len() / columns < 2 || !heights.len().is_multiple_of(columns) {
            let value = format_args!("{} heights in {columns} columns", heights.len());
            return Err(invalid("a heightfield", value, "whole rows, and at least 2 by 2"));
        }
        heights.iter().try_for_each(|&y| check_range("a height", y, -MAX_SIZE..=MAX_SIZE))?;
        let rows = heights.len() / columns;
        let along = |i: usize, count: usize| (i as f32 - (count - 1) as f32 / 2.0) * cell;
        let vertices: Vec<Vec3> = (heights.iter().enumerate())
            .map(|(i, &y)| vec3(along(i % columns, columns), y, along(i / columns, rows)))
            .collect();
        let cells = (0..heights.len() - columns).filter(|i| i % columns != columns - 1);
        let triangles: Vec<[u32; 3]> = cells
            .map(|i| (i as u32, (i + columns) as u32))
            .flat_map(|(near, far)| [[near, far, near + 1], [near + 1, far, far + 1]])
            .collect();
        let mesh = Mesh::new(vertices, triangles, Some(Grid { columns, cell }))?;
        Ok(Self::of_mesh(Arc::new(mesh), Vec3::ONE))
    }

    /// Several shapes fixed together, each at its pose. A compound among them adds its own parts.
    pub fn compound(parts: impl IntoIterator<Item = (Shape, Pose)>) -> Result<Self> {
        let mut children = Vec::new();
        for (shape, pose) in parts {
            check_pose(&pose)?;
            let Geometry::Compound(nested, _) = shape.geometry() else {
                children.push(Child::new(shape, pose.position.as_vec3(), pose.rotation)?);
                continue;
            };
            for child in nested {
                let position = pose.to_world(child.frame.origin).as_vec3();
                let rotation = (pose.rotation * child.rotation).normalize();
                children.push(Child::new(child.shape.clone(), position, rotation)?);
            }
            if children.len() > MAX_CHILDREN {
                break;
            }
        }
        Self::of_children(children)
    }

    /// The shape stretched along its own axes. Hulls and meshes share their data with the original.
    ///
    /// Round shapes must stay round, and a compound takes only an equal scale on all axes.
    pub fn scaled(&self, scale: Vec3) -> Result<Self> {
        scale.to_array().into_iter().try_for_each(|factor| check_size("a scale", factor))?;
        if let Some(Materials { bare, palette, of_parts }) = self.materials() {
            return bare.scaled(scale)?.with_materials(palette, of_parts);
        }
        let reach = self.0.bounds.min.abs().max(self.0.bounds.max.abs());
        check_within("the scaled size", reach * scale, MAX_SIZE)?;
        let (round, uniform) = (scale.x == scale.z, scale == Vec3::splat(scale.x));

        match *self.geometry() {
            Geometry::Hull(ref hull, old) => Ok(Self::of_hull(hull.clone(), old * scale)),
            Geometry::Mesh(ref mesh, old) => Ok(Self::of_mesh(mesh.clone(), old * scale)),
            Geometry::Primitive(Convex::Cuboid { half }) => Self::cuboid(half * scale),
            Geometry::Primitive(Convex::Sphere { radius }) if uniform => {
                Self::sphere(radius * scale.x)
            }
            Geometry::Primitive(Convex::Capsule { radius, half_height }) if uniform => {
                Self::capsule(radius * scale.x, half_height * scale.y)
            }
            Geometry::Primitive(Convex::Cylinder { radius, half_height }) if round => {
                Self::cylinder(radius * scale.x, half_height * scale.y)
            }
            Geometry::Primitive(Convex::Cone { radius, half_height }) if round => {
                Self::cone(radius * scale.x, half_height * scale.y)
            }
            Geometry::Compound(ref children, _) if uniform => {
                let children = children.iter().map(|child| {
                    Child::new(
                        child.shape.scaled(scale)?,
                        child.frame.origin * scale,
                        child.rotation,
                    )
                });
                Self::of_children(children.collect::<Result<_>>()?)
            }
            _ => {
                Err(invalid("the scale", scale, "equal on the axes that this shape ties together"))
            }
        }
    }

    /// The mass of the shape when filled at `density`, in kg/m³. Meshes have none.
    pub fn mass_properties(&self, density: f32) -> MassProperties {
        let unit = &self.0.mass;
        MassProperties { mass: unit.mass * density, inertia: unit.inertia * density, ..*unit }
    }

    /// The least and the greatest corner of a box around the shape, in its own frame.
    pub fn extent(&self) -> (Vec3, Vec3) {
        (self.0.bounds.min, self.0.bounds.max)
    }

    /// A hash of how the shape was made. Shapes with equal digests can share a drawn mesh.
    pub fn digest(&self) -> u64 {
        self.0.digest
    }

    #[inline]
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    pub(crate) fn has_mesh(&self) -> bool {
        self.0.has_mesh
    }

    /// Whether it is a heightfield or holds one.
    pub(crate) fn has_ground(&self) -> bool {
        self.0.has_ground
    }

    pub(crate) fn inner_radius(&self) -> f32 {
        self.0.inner
    }

    /// A box around the shape when placed by `frame`.
    #[inline]
    pub(crate) fn bounds(&self, frame: &Frame) -> Aabb {
        self.convex().map_or_else(|| self.0.bounds.transformed(frame), |piece| piece.bounds(frame))
    }

    /// A bound on the distance from `centre` to any point of the shape.
    pub(crate) fn reach(&self, centre: Vec3) -> f32 {
        match self.convex() {
            Some(Convex::Sphere { radius }) => centre.length() + radius,
            Some(Convex::Capsule { radius, half_height }) => centre.length() + half_height + radius,
            Some(Convex::Hull { hull, scale }) => {
                hull.vertices.iter().map(|&v| centre.distance(v * scale)).fold(0.0, max)
            }
            _ => ((self.0.bounds.centre() - centre).abs() + self.0.bounds.half()).length(),
        }
    }

    fn primitive(convex: Convex<'static>, mass: MassProperties) -> Self {
        let mut digest = Digest::new(2);
        table::write_primitive(&convex, &mut digest);
        Self::of_convex(Geometry::Primitive(convex), &convex, mass, digest)
    }

    fn of_hull(hull: Arc<Hull>, scale: Vec3) -> Self {
        let mut digest = Digest::new(hull.digest);
        digest.vec3(scale);
        let mass = MassProperties::of_surface(hull.triangles(scale));
        let convex = Convex::Hull { hull: &hull, scale };
        Self::of_convex(Geometry::Hull(hull.clone(), scale), &convex, mass, digest)
    }

    fn of_convex(
        geometry: Geometry,
        convex: &Convex,
        mass: MassProperties,
        digest: Digest,
    ) -> Self {
        let (bounds, inner) = (convex.bounds(&Frame::IDENTITY), convex.inner_ball().1);
        let digest = digest.finish();
        Self(Arc::new(Data {
            geometry,
            mass,
            bounds,
            inner,
            has_mesh: false,
            has_ground: false,
            materials: None,
            has_materials: false,
            digest,
        }))
    }

    fn of_mesh(mesh: Arc<Mesh>, scale: Vec3) -> Self {
        let mut digest = Digest::new(mesh.digest);
        digest.vec3(scale);
        Self(Arc::new(Data {
            bounds: Aabb::of_points(mesh.solid.iter().flat_map(|&t| mesh.corners(t, scale))),
            has_ground: mesh.grid.is_some(),
            geometry: Geometry::Mesh(mesh, scale),
            mass: MassProperties::ZERO,
            inner: f32::MAX,
            has_mesh: true,
            materials: None,
            has_materials: false,
            digest: digest.finish(),
        }))
    }

    fn of_children(children: Vec<Child>) -> Result<Self> {
        if !(1..=MAX_CHILDREN).contains(&children.len()) {
            let need = format_args!("from 1 to {MAX_CHILDREN}");
            return Err(invalid("the number of a compound's parts", children.len(), need));
        }
        let mut digest = Digest::new(3);
        for child in &children {
            digest.u64(child.shape.digest());
            digest.vec3(child.frame.origin);
            digest.floats(child.rotation.to_array());
        }
        let boxes = children.iter().map(|child| child.bounds);
        let tree = Box::new(Tree::of(boxes.clone()));
        Ok(Self(Arc::new(Data {
            mass: MassProperties::of_parts(children.iter().map(|c| (c.shape.0.mass, &c.frame))),
            bounds: boxes.fold(Aabb::EMPTY, |all, one| all.union(&one)),
            inner: children.iter().map(|child| child.shape.0.inner).fold(f32::MAX, min),
            has_mesh: children.iter().any(|child| child.shape.has_mesh()),
            has_ground: children.iter().any(|child| child.shape.has_ground()),
            materials: None,
            has_materials: children.iter().any(|child| child.shape.has_materials()),
            digest: digest.finish(),
            geometry: Geometry::Compound(children, tree),
        })))
    }
}

impl Child {
    fn new(shape: Shape, position: Vec3, rotation: Quat) -> Result<Self> {
        check_within("a part's position", position, MAX_SIZE)?;
        let frame = Frame::new(position, rotation);
        let primitive = match shape.geometry() {
            Geometry::Primitive(convex) => Some(*convex),
            _ => None,
        };
        Ok(Self { bounds: shape.bounds(&frame), shape, rotation, frame, primitive })
    }

    #[inline]
    fn convex(&self) -> Option<Convex<'_>> {
        self.primitive.or_else(|| self.shape.convex())
    }
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.geometry() {
            Geometry::Primitive(convex) => convex.fmt(f),
            Geometry::Hull(hull, _) => write!(f, "Hull({} vertices)", hull.vertices.len()),
            Geometry::Mesh(mesh, _) => write!(f, "Mesh({} triangles)", mesh.solid.len()),
            Geometry::Compound(children, _) => write!(f, "Compound({} parts)", children.len()),
        }
    }
}
