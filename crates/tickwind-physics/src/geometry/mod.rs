//! Boxes, frames, closest points and the bounding-volume tree. Nothing here knows of bodies.

mod aabb;
pub(crate) mod extremes;
mod fours;
mod frame;
pub(crate) mod nearest;
pub(crate) mod quad;
mod tree;

pub(crate) use aabb::Aabb;
pub(crate) use fours::{Boxes, Facets};
pub(crate) use frame::Frame;
pub(crate) use tree::{Beam, Tree, sort_into_fours};
