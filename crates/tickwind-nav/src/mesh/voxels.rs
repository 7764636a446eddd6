//! From triangles to the surfaces that have room to stand on, cell by cell. The method is that of
//! Mikko Mononen's Recast, with exact heights.
//!
//! What a triangle leaves in a cell follows from those two alone, to the bit. So tiles whose borders
//! overlap agree about them, and can be joined up with no tolerance.

use super::Agent;
use super::floors::{Floor, Floors};
use crate::{Error, MAX_CELLS};
use tickwind_math::Vec3;
use tickwind_math::glam::{DVec3, IVec2, dvec3, ivec2};
use tickwind_math::portable::{cos, max, min};

/// Room for rounding when a slope's cosine is compared with the limit.
const ANGLE_TOLERANCE: f32 = 1e-4;

/// The heights that a triangle spans over a cell.
#[derive(Clone, Copy)]
struct Fragment {
    column: u32,
    low: f32,
    high: f32,
    walkable: bool,
}

/// What is solid over a rectangle of cells.
pub(super) struct Voxels {
    low: IVec2,
    size: IVec2,
    /// By column, and then from the bottom up.
    fragments: Vec<Fragment>,
}

impl Voxels {
    pub fn sample(
        triangles: impl Iterator<Item = [Vec3; 3]>,
        agent: &Agent,
        low: IVec2,
        size: IVec2,
    ) -> Result<Self, Error> {
        let mut voxels = Self { low, size, fragments: Vec::new() };
        let flattest_wall = cos(agent.max_climb) - ANGLE_TOLERANCE;
        for [a, b, c] in triangles {
            let slope = (b - a).cross(c - a).normalize_or_zero().y.abs();
            let in_cells = |at: Vec3| {
                let level = agent.in_cells(at);
                dvec3(level.x, at.y.into(), level.y)
            };
            voxels.slice([a, b, c].map(in_cells), slope >= flattest_wall);
            if voxels.fragments.len() > 2 * MAX_CELLS {
                return Err(Error::TooManyCells);
            }
        }
        voxels.fragments.sort_by(|a, b| a.column.cmp(&b.column).then(a.low.total_cmp(&b.low)));
        Ok(voxels)
    }

    /// A floor on top of each run of a column's fragments that has headroom, not yet linked.
    pub fn floors(&self, agent: &Agent) -> Floors {
        let (mut firsts, mut all) = (Vec::new(), Vec::new());
        for column in self.fragments.chunk_by(|a, b| a.column == b.column) {
            let index = column[0].column as i32;
            let at = self.low + ivec2(index % self.size.x, index / self.size.x);
            firsts.resize(index as usize + 1, all.len() as u32);
            let (mut top, mut tread) = (f32::MIN, f32::MIN);
            for (index, fragment) in column.iter().enumerate() {
                top = max(top, fragment.high);
                tread = if fragment.walkable { max(tread, fragment.high) } else { tread };
                let ceiling = column.get(index + 1).map_or(f32::MAX, |next| next.low);
                if ceiling - top >= agent.height && top - tread <= agent.step_height {
                    all.push(Floor { at, height: top, ceiling, links: [None; 4] });
                }
            }
        }
        firsts.resize(self.size.element_product() as usize + 1, all.len() as u32);
        Floors { low: self.low, size: self.size, firsts, all }
    }

    /// Whether nothing is solid between two heights over a cell.
    pub fn is_clear(&self, at: IVec2, low: f32, high: f32) -> bool {
        let column = self.column(at);
        let from = self.fragments.partition_point(|fragment| fragment.column < column);
        let mut over = self.fragments[from..].iter().take_while(|it| it.column == column);
        over.all(|fragment| fragment.high <= low || fragment.low >= high)
    }

    fn column(&self, at: IVec2) -> u32 {
        ((at.y - self.low.y) * self.size.x + at.x - self.low.x) as u32
    }

    /// Cuts a triangle, given in cells, into rows and then into cells.
    fn slice(&mut self, corners: [DVec3; 3], walkable: bool) {
        let (last, is_level) =
            (self.low + self.size - 1, corners.iter().all(|at| at.y == corners[0].y));
        let cells = |(from, to): (f64, f64), low: i32, high: i32| {
            max(from.floor() as i32, low)..=min(to.floor() as i32, high)
        };
        let (mut row, mut piece, mut spare) = (Vec::new(), Vec::new(), Vec::new());
        for z in cells(span(&corners, 2), self.low.y, last.y) {
            strip(&corners, 2, z, &mut row, &mut spare);
            for x in cells(span(&row, 0), self.low.x, last.x) {
                let (low, high) = if is_level {
                    (corners[0].y, corners[0].y)
                } else {
                    strip(&row, 0, x, &mut piece, &mut spare);
                    span(&piece, 1)
                };
                let fragment = Fragment {
                    column: self.column(ivec2(x, z)),
                    low: low as f32,
                    high: high as f32,
                    walkable,
                };
                self.fragments.extend((low <= high).then_some(fragment));
            }
        }
    }
}

fn span(ring: &[DVec3], axis: usize) -> (f64, f64) {
    let values = || ring.iter().map(|at| at[axis]);
    (values().fold(f64::MAX, min), values().fold(f64::MIN, max))
}

/// Makes `part` the part of a convex `ring` that lies in one line of cells across `axis`.
fn strip(ring: &[DVec3], axis: usize, line: i32, part: &mut Vec<DVec3>, spare: &mut Vec<DVec3>) {
    clip(ring, axis, f64::from(line), false, spare);
    clip(spare, axis, f64::from(line + 1), true, part);
}

fn clip(ring: &[DVec3], axis: usize, limit: f64, keeps_below: bool, kept: &mut Vec<DVec3>) {
    kept.clear();
    for (index, &a) in ring.iter().enumerate() {
        let b = *ring.get(index + 1).unwrap_or(&ring[0]);
        kept.extend(((a[axis] < limit) == keeps_below).then_some(a));
        if (a[axis] < limit) != (b[axis] < limit) {
            kept.push(a + (b - a) * ((limit - a[axis]) / (b[axis] - a[axis])));
        }
    }
}
