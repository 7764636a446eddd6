use crate::Model;
use crate::error::{Error, Result, ensure};
use tickwind_math::{Pose, Quat, Vec3, portable};
use tickwind_physics::Shape;

/// Half the thickness in metres that the box around a flat model is given.
const MIN_HALF_EXTENT: f32 = 0.001;
/// A decomposition fills in a hollow that is shallower than this share of the model's diagonal.
const FILLED_IN: f32 = 0.02;

/// What a prefab collides as. Cooking gives the same bits on every platform, so a server and its
/// clients each cook their own from the same file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Hitbox {
    /// Nothing.
    #[default]
    None,
    /// This shape.
    Shape(Shape),
    /// The box around the model at rest.
    Bounds,
    /// The model's own triangles, for a static or kinematic body such as a level.
    Mesh,
    /// The model's convex hull.
    Hull,
    /// Convex hulls that together follow the model's hollows, for a body that moves.
    Decomposition {
        /// The most hulls to use, from 1 to 255. 16 suits a chair. Fewer are used if no hollow is
        /// left that is deeper than 2% of the model's size.
        pieces: u8,
    },
    /// The hitboxes of a composite's parts.
    Parts,
}

impl Hitbox {
    /// The shape that this asks for, made from a model at rest.
    ///
    /// # Errors
    /// The model has no triangles or is too large for physics, or this is [`Parts`](Self::Parts).
    pub fn cook(&self, model: &Model) -> Result<Option<Shape>> {
        self.cook_surface(|| model.collision_mesh())
    }

    pub(super) fn needs_surface(&self) -> bool {
        !matches!(self, Self::None | Self::Shape(_) | Self::Parts)
    }

    pub(super) fn cook_surface(
        &self,
        surface: impl FnOnce() -> (Vec<Vec3>, Vec<[u32; 3]>),
    ) -> Result<Option<Shape>> {
        let (points, triangles) = self.needs_surface().then(surface).unwrap_or_default();
        ensure!(!self.needs_surface() || !triangles.is_empty(), "it has no triangles for a hitbox");
        // Vertices that no triangle uses are no part of the surface.
        let corners = || {
            triangles
                .iter()
                .map(|triangle| triangle.map(|at| points[at as usize]))
                .collect::<Vec<_>>()
        };
        let shape = match self {
            Self::None => return Ok(None),
            Self::Parts => return Err(Error::new("only a composite has parts for a hitbox")),
            Self::Shape(shape) => Ok(shape.clone()),
            Self::Bounds => bounding_box(corners().as_flattened()),
            Self::Mesh => Shape::mesh(&points, &triangles),
            Self::Hull => Shape::hull(corners().as_flattened()),
            Self::Decomposition { pieces } => {
                ensure!(*pieces > 0, "a decomposition needs at least one piece");
                let (low, high) = crate::model::bounds(corners().as_flattened());
                let (tolerance, most) = (FILLED_IN * low.distance(high), usize::from(*pieces));
                Shape::mesh(&points, &triangles).and_then(|mesh| mesh.decompose(tolerance, most))
            }
        };
        shape.map(Some).map_err(|cause| Error::new(cause).at("its hitbox"))
    }
}

fn bounding_box(points: &[Vec3]) -> tickwind_physics::Result<Shape> {
    let (low, high) = crate::model::bounds(points);
    let half = ((high - low) / 2.0).map(|half| portable::max(half, MIN_HALF_EXTENT));
    let centre = Pose::new(((low + high) / 2.0).as_dvec3(), Quat::IDENTITY);
    Shape::compound([(Shape::cuboid(half)?, centre)])
}
