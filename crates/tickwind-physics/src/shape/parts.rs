//! Walking the convex pieces of any shape, so that collision and queries deal only in those.

use super::mesh::{Mesh, Tile};
use super::{Convex, Geometry, Shape};
use crate::geometry::quad::lanes;
use crate::geometry::{Aabb, Beam, Frame};
use tickwind_math::Vec3;

/// Up to this many children of a compound are tested sooner than its tree is fetched.
const FEW_CHILDREN: usize = 8;

/// Names a convex piece within its shape. Each field is 0 where it does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartId {
    pub child: u32,
    pub triangle: u32,
}

/// A convex piece, and where it lies in the frame from which its shape was seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a> {
    pub id: PartId,
    pub convex: Convex<'a>,
    pub frame: Frame,
}

impl Shape {
    /// The whole shape as one piece, unless it is a mesh or a compound.
    #[inline]
    pub(crate) fn convex(&self) -> Option<Convex<'_>> {
        match self.geometry() {
            Geometry::Primitive(convex) => Some(*convex),
            Geometry::Hull(hull, scale) => Some(Convex::Hull { hull, scale: *scale }),
            Geometry::Mesh(..) | Geometry::Compound(..) => None,
        }
    }

    /// One piece of the shape when that is placed by `frame`.
    #[inline(always)]
    pub(crate) fn part(&self, id: PartId, frame: &Frame) -> Part<'_> {
        let (shape, placement) = match self.geometry() {
            Geometry::Compound(children, _) => {
                let child = &children[id.child as usize];
                (&child.shape, Some(&child.frame))
            }
            _ => (self, None),
        };
        let convex = match shape.geometry() {
            Geometry::Mesh(mesh, scale) => {
                Convex::Triangle { corners: mesh.corners(id.triangle, *scale) }
            }
            _ => shape.convex().expect("no child is a compound"),
        };
        Part { id, convex, frame: placement.map_or(*frame, |placement| frame * placement) }
    }

    /// Every piece of a shape that holds no mesh.
    pub(crate) fn solid_parts<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = Part<'a>> {
        let count = match self.geometry() {
            Geometry::Compound(children, _) => children.len() as u32,
            _ => 1,
        };
        (0..count).map(|child| self.part(PartId { child, triangle: 0 }, frame))
    }

    /// The far corners of a triangle's neighbours, in the triangle's own frame.
    pub(crate) fn wings(&self, id: PartId) -> [Option<Vec3>; 3] {
        match self.geometry() {
            Geometry::Mesh(mesh, scale) => mesh.wings(id.triangle, *scale),
            Geometry::Compound(children, _) => children[id.child as usize].shape.wings(id),
            _ => [None; 3],
        }
    }

    /// The mesh that is the whole shape, and its scale.
    #[inline]
    pub(crate) fn as_mesh(&self) -> Option<(&Mesh, Vec3)> {
        match self.geometry() {
            Geometry::Mesh(mesh, scale) => Some((mesh, *scale)),
            _ => None,
        }
    }

    /// Whether a piece is a triangle of a heightfield, and so has solid ground behind it.
    pub(crate) fn is_ground(&self, id: PartId) -> bool {
        match self.geometry() {
            Geometry::Mesh(mesh, _) => mesh.grid.is_some(),
            Geometry::Compound(children, _) => children[id.child as usize].shape.is_ground(id),
            _ => false,
        }
    }

    /// If a point in the shape's frame is under a heightfield: the triangle above it, the upward
    /// normal of that, and the depth along the normal.
    #[inline]
    pub(crate) fn ground_above(&self, point: Vec3) -> Option<(PartId, Vec3, f32)> {
        match self.geometry() {
            Geometry::Mesh(mesh, scale) => {
                let (triangle, [a, b, c]) = mesh.triangle_above(point / scale)?;
                let (a, b, c) = (a * scale, b * scale, c * scale);
                let up = Some((b - a).cross(c - a))
                    .filter(|up| up.dot(a - point) > 0.0)?
                    .try_normalize()?;
                Some((PartId { child: 0, triangle }, up, up.dot(a - point)))
            }
            Geometry::Compound(children, _) if self.has_ground() => {
                (0..).zip(children).find_map(|(index, child)| {
                    let (id, up, depth) =
                        child.shape.ground_above(child.frame.local_point(point))?;
                    Some((PartId { child: index, ..id }, child.frame.basis * up, depth))
                })
            }
            _ => None,
        }
    }

    /// The number by which a hit names the piece: the child of a compound, or a mesh's triangle.
    pub(crate) fn part_number(&self, id: PartId) -> u32 {
        if matches!(self.geometry(), Geometry::Compound(..)) { id.child } else { id.triangle }
    }

    /// Visits the pieces whose own boxes overlap `bounds`, which is in the shape's frame, as they lie when
    /// that is `frame`. The set and its order follow from the geometry alone.
    pub(crate) fn parts_near<'a>(
        &'a self,
        bounds: &Aabb,
        frame: &Frame,
        visit: &mut dyn FnMut(Part<'a>),
    ) {
        match self.geometry() {
            Geometry::Mesh(mesh, scale) => {
                let unscaled = Aabb { min: bounds.min / scale, max: bounds.max / scale };
                mesh.tiles_near(&unscaled, |tile, near| {
                    lanes(near).for_each(|lane| visit(Part::of_tile(tile, lane, *scale, frame)));
                });
            }
            Geometry::Compound(children, tree) => {
                let mut visit_child = |index: u32| {
                    let (child, id) =
                        (&children[index as usize], PartId { child: index, triangle: 0 });
                    let frame = frame * &child.frame;
                    if let Some(convex) = child.convex() {
                        return visit(Part { id, convex, frame });
                    }
                    let local = bounds.transformed(&child.frame.inverse());
                    child.shape.parts_near(&local, &frame, &mut |part| visit(part.of_child(index)));
                };
                if children.len() > FEW_CHILDREN {
                    return tree.overlapping(bounds, visit_child);
                }
                let overlaps = children.iter().map(|child| child.bounds.overlaps(bounds));
                let mut near = overlaps.rfold(0_u32, |bits, it| bits << 1 | u32::from(it));
                while near != 0 {
                    visit_child(near.trailing_zeros());
                    near &= near - 1;
                }
            }
            _ => visit(self.part(PartId::default(), frame)),
        }
    }

    /// The same for the pieces that a beam in the shape's frame may meet, as [`Tree::along`] does.
    ///
    /// [`Tree::along`]: crate::geometry::Tree::along
    pub(crate) fn parts_along<'a>(
        &'a self,
        beam: &Beam,
        reach: f32,
        frame: &Frame,
        visit: &mut dyn FnMut(Part<'a>) -> f32,
    ) -> f32 {
        match self.geometry() {
            Geometry::Mesh(mesh, scale) => {
                let (origin, direction, half) =
                    (beam.origin / scale, beam.direction / scale, beam.half / scale);
                let visit = |tile: &Tile, lane| visit(Part::of_tile(tile, lane, *scale, frame));
                mesh.along(&Beam { origin, direction, half }, reach, visit)
            }
            Geometry::Compound(children, tree) => {
                let mut left = reach;
                tree.along(beam, reach, children, |index| {
                    let child = &children[index as usize];
                    let (beam, frame) = (beam.seen_from(&child.frame), frame * &child.frame);
                    let visit = &mut |part: Part<'a>| visit(part.of_child(index));
                    left = child.shape.parts_along(&beam, left, &frame, visit);
                    left
                })
            }
            _ => visit(self.part(PartId::default(), frame)),
        }
    }
}

impl Part<'_> {
    #[inline(always)]
    fn of_tile(tile: &Tile, lane: usize, scale: Vec3, frame: &Frame) -> Self {
        let id = PartId { child: 0, triangle: tile.triangle(lane) };
        Self { id, convex: tile.piece(lane, scale), frame: *frame }
    }

    #[inline(always)]
    fn of_child(self, child: u32) -> Self {
        Self { id: PartId { child, ..self.id }, ..self }
    }
}

impl Beam {
    /// A beam in the frame's own axes that covers this one.
    pub(crate) fn seen_from(&self, frame: &Frame) -> Self {
        Self {
            origin: frame.local_point(self.origin),
            direction: frame.local_vector(self.direction),
            half: frame.basis.transpose().abs() * self.half,
        }
    }
}
