//! The shapes of bodies.

use crate::{Assets, ModelId, Observer};
use std::sync::{Arc, OnceLock};
use tickwind_ecs::Component;
use tickwind_math::{Pose, Vec3};
use tickwind_physics::Shape;
use tickwind_wire::{Data, DecodeError, Layout, Schema, Sink, Source};

/// A shape, about its entity's origin. Lengths are in metres.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Collider {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with these half extents.
    Box(Vec3),
    /// Along Y: the radius, and half the height without the caps.
    Capsule(f32, f32),
    /// Along Y: the radius, and half the height.
    Cylinder(f32, f32),
    /// Pointing up Y: the radius of the base, and half the height.
    Cone(f32, f32),
    /// The hitbox of a [prefab](crate::Observer::prefab), which may be a hull, a compound or a
    /// heightfield. If it has none, its triangles, for bodies that are not dynamic.
    Model(ModelId),
    /// The entity's [`Geometry`].
    Custom,
}

impl Collider {
    /// As [`Assets::want_collider`], for each prefab that it is made of.
    pub(super) fn want(self, geometry: Option<&Geometry>, assets: &Assets, distance: f32) -> bool {
        match (self, geometry.map(|it| &it.0.form)) {
            (Self::Model(id), _) => assets.want_collider(id, distance),
            (Self::Custom, Some(Form::Compound { parts })) => {
                parts.iter().filter(|(part, _)| !part.want(None, assets, distance)).count() == 0
            }
            _ => true,
        }
    }

    pub(super) fn shape(self, assets: &Assets) -> Result<Shape, String> {
        let shape = match self {
            Self::Sphere(radius) => Shape::sphere(radius),
            Self::Box(half) => Shape::cuboid(half),
            Self::Capsule(radius, half_height) => Shape::capsule(radius, half_height),
            Self::Cylinder(radius, half_height) => Shape::cylinder(radius, half_height),
            Self::Cone(radius, half_height) => Shape::cone(radius, half_height),
            Self::Model(id) => return assets.collider(id).map_err(|error| error.to_string()),
            Self::Custom => {
                return Err("`Collider::Custom` needs a `Geometry` on its body's entity".into());
            }
        };
        shape.map_err(|error| error.to_string())
    }
}

impl Observer {
    /// Whether [`shape_of`](Self::shape_of) has all that it needs. On a client it may not yet, and what it
    /// lacks is then fetched.
    pub fn has_shape(&self, collider: Collider, geometry: Option<&Geometry>) -> bool {
        collider.want(geometry, &self.assets, 0.0)
    }

    /// The shape of a collider, which for [`Collider::Custom`] is `geometry`, or what is wrong with it.
    pub fn shape_of(
        &self,
        collider: Collider,
        geometry: Option<&Geometry>,
    ) -> Result<Shape, String> {
        self.assets.shape_of(collider, geometry)
    }
}

impl Assets {
    /// As [`Observer::shape_of`], for use on another thread.
    pub fn shape_of(
        &self,
        collider: Collider,
        geometry: Option<&Geometry>,
    ) -> Result<Shape, String> {
        let custom = geometry.filter(|_| collider == Collider::Custom);
        custom.map_or_else(|| collider.shape(self), |it| it.shape(self))
    }
}

/// A shape that is made while the game runs, for the entity's body to use as [`Collider::Custom`].
/// Insert another to change it. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Geometry(Arc<Cooked>);

#[derive(Debug)]
struct Cooked {
    form: Form,
    digest: u64,
    shape: OnceLock<Result<Shape, String>>,
}

#[derive(Data, Clone, Debug)]
enum Form {
    Hull { points: Vec<Vec3> },
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Solid { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, tolerance: f32, max_pieces: u16 },
    Heightfield { heights: Vec<f32>, columns: u32, cell: f32 },
    Compound { parts: Vec<(Collider, Pose)> },
    Hulls { hulls: Vec<Vec<Vec3>> },
}

impl Geometry {
    /// The convex hull of some points.
    pub fn hull(points: Vec<Vec3>) -> Self {
        Self::new(Form::Hull { points })
    }

    /// The convex hulls of several sets of points, as one.
    pub fn hulls(hulls: Vec<Vec<Vec3>>) -> Self {
        Self::new(Form::Hulls { hulls })
    }

    /// Triangles, for a body that is not dynamic.
    pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::new(Form::Mesh { vertices, triangles })
    }

    /// The inside of a closed mesh, for a dynamic body, as [`Shape::decompose`] makes it.
    pub fn solid(
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        tolerance: f32,
        max_pieces: u16,
    ) -> Self {
        Self::new(Form::Solid { vertices, triangles, tolerance, max_pieces })
    }

    /// Terrain from rows of `columns` heights, `cell` metres apart and centred on the origin. Columns
    /// run along +X and rows along +Z.
    pub fn heightfield(heights: Vec<f32>, columns: u32, cell: f32) -> Self {
        Self::new(Form::Heightfield { heights, columns, cell })
    }

    /// Several colliders as one, each at a pose of its own.
    pub fn compound(parts: Vec<(Collider, Pose)>) -> Self {
        Self::new(Form::Compound { parts })
    }

    fn new(form: Form) -> Self {
        Self(Arc::new(Cooked {
            digest: tickwind_wire::digest(&form),
            form,
            shape: OnceLock::new(),
        }))
    }

    /// A hash of what it was made from.
    pub fn digest(&self) -> u64 {
        self.0.digest
    }

    /// The shape, which is worked out once, or what is wrong with it.
    pub fn shape(&self, assets: &Assets) -> Result<Shape, String> {
        match self.0.shape.get().is_some() || Collider::Custom.want(Some(self), assets, 0.0) {
            true => self.0.shape.get_or_init(|| self.0.form.cook(assets)).clone(),
            false => self.0.form.cook(assets),
        }
    }
}

impl Form {
    fn cook(&self, assets: &Assets) -> Result<Shape, String> {
        let shape = match self {
            Self::Hull { points } => Shape::hull(points),
            Self::Hulls { hulls } if hulls.len() == 1 => Shape::hull(&hulls[0]),
            Self::Hulls { hulls } => {
                let parts = hulls.iter().map(|points| Ok((Shape::hull(points)?, Pose::IDENTITY)));
                parts.collect::<Result<Vec<_>, _>>().and_then(Shape::compound)
            }
            Self::Mesh { vertices, triangles } => Shape::mesh(vertices, triangles),
            Self::Solid { vertices, triangles, tolerance, max_pieces } => {
                Shape::mesh(vertices, triangles)
                    .and_then(|mesh| mesh.decompose(*tolerance, usize::from(*max_pieces)))
            }
            Self::Heightfield { heights, columns, cell } => {
                Shape::heightfield(heights, *columns as usize, *cell)
            }
            Self::Compound { parts } => {
                let parts = parts.iter().map(|(part, pose)| Ok((part.shape(assets)?, *pose)));
                Shape::compound(parts.collect::<Result<Vec<_>, String>>()?)
            }
        };
        shape.map_err(|error| error.to_string())
    }
}

impl Component for Geometry {
    const NAME: &'static str = "Geometry";
    const ID: &'static str = "tickwind::Geometry";
}

tickwind_ecs::link_component!(Geometry);

impl Data for Geometry {
    fn blank() -> Self {
        static EMPTY: OnceLock<Geometry> = OnceLock::new();
        EMPTY.get_or_init(|| Self::new(Form::blank())).clone()
    }

    fn write(&self, out: &mut impl Sink) {
        self.0.form.write(out);
    }

    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Form::read(input).map(Self::new)
    }

    fn schema() -> Schema {
        Form::schema()
    }

    fn layout() -> Layout {
        Form::layout()
    }
}
