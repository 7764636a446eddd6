//! Path finding that gives the same bits everywhere.
//!
//! A [`Map`] is flat, and its obstacles come and go. A [`NavMesh`] is baked from the triangles of
//! a level. Both answer every query, with a [`Path`] or the reason that there is none.
//!
//! ```
//! use tickwind_math::{Vec2, vec2};
//! use tickwind_nav::{Area, Map, Outline};
//!
//! let mut map = Map::new(Area::new(Vec2::splat(-10.0), Vec2::splat(10.0)).agent_radius(0.5))?;
//! map.set(0, &Outline::Circle(2.0), Vec2::ZERO, 0.0)?;
//! let path = map.path(vec2(-5.0, 0.0), vec2(5.0, 0.0))?;
//! assert!(path.length() > 11.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod avoidance;
mod batch;
mod map;
mod mesh;
mod open;
mod path;

pub use avoidance::Mover;
pub use map::{Area, Map, Outline};
pub use mesh::{Agent, Baking, Link, LinkKind, NavMesh};
pub use path::{NoPath, Path};

/// Why a map, an obstacle or a mesh cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is out of range. The text says what it must be.
    #[error("{0}")]
    Invalid(&'static str),
    /// The grid would be too large.
    #[error("that needs more than {MAX_CELLS} cells; make them larger, or the area smaller")]
    TooManyCells,
}

/// The most cells in a grid, or under a level that is being baked: 4,096 squared.
pub const MAX_CELLS: usize = 1 << 24;
/// No coordinate or size is larger than this many metres, beyond which `f32` is too coarse.
const MAX_EXTENT: f32 = 1e6;

fn require(holds: bool, rule: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(rule)) }
}
