//! Takes vertices out of a mesh, one at a time, for as long as its look stays within a tolerance.
//!
//! Each step moves a vertex on to a neighbour (Kobbelt, Campagna and Seidel's half-edge collapse), so
//! what is left is only other triangles over the same vertices. Every triangle remembers the
//! vertices that it stands in for, and a step's error is the worst of theirs, so errors cannot
//! pile up unseen. A vertex on a border stays, and so does one on a seam, which is two borders.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tickwind_math::{Vec3, Vec4, vec3};

/// A vertex with more triangles than this waits until it has fewer, which bounds a step's work.
const WIDEST_FAN: usize = 16;
/// A step may not turn a triangle so far that the cosine is less than this, or it might fold over.
const LEAST_ALIGNMENT: f32 = 0.25;
/// How far two joints that share a triangle are taken to turn from one another, in radians.
const USUAL_BEND: f32 = 0.7;

/// All that shows of a vertex, with its model at rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: Vec4,
    pub color: Vec4,
    pub joints: [u16; 4],
    pub weights: [f32; 4],
    /// Whether it has to stay, as one that morphs does.
    pub pinned: bool,
}

type Triangle = [u32; 3];

/// Moving one vertex on to another.
struct Step {
    onto: u32,
    /// In metres.
    error: f32,
    /// Each vertex that this leaves without its triangle, and the triangle that now stands in for it.
    adoptions: Vec<(u32, usize)>,
}

pub(super) struct Simplifier {
    pub points: Vec<Point>,
    /// In their first order, with `None` for those that are gone.
    triangles: Vec<Option<Triangle>>,
    /// For each triangle, the vertices that it stands in for.
    absorbed: Vec<Vec<u32>>,
    /// For each vertex, its triangles.
    fans: Vec<Vec<usize>>,
    /// Vertices by the bits of their error when it was last found, which sort as the errors do.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    is_queued: Vec<bool>,
}

impl Simplifier {
    pub fn new(points: Vec<Point>, triangles: &[Triangle]) -> Self {
        let proper = |&[a, b, c]: &Triangle| (a != b && b != c && c != a).then_some([a, b, c]);
        let triangles: Vec<_> = triangles.iter().map(proper).collect();
        let mut fans = vec![Vec::new(); points.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            triangle.iter().flatten().for_each(|&corner| fans[corner as usize].push(index));
        }
        Self {
            absorbed: vec![Vec::new(); triangles.len()],
            queue: (0..points.len() as u32).map(|vertex| Reverse((0, vertex))).collect(),
            is_queued: vec![true; points.len()],
            points,
            triangles,
            fans,
        }
    }

    pub fn triangles(&self) -> &[Option<Triangle>] {
        &self.triangles
    }

    /// Takes every step that errs by at most `tolerance` metres, the least first, and says whether
    /// that is done. Each vertex that it looks at uses up one of `effort`.
    pub fn simplify(&mut self, tolerance: f32, effort: &mut usize) -> bool {
        while let Some(&Reverse((promised, vertex))) = self.queue.peek()
            && promised <= tolerance.to_bits()
        {
            let Some(left) = effort.checked_sub(1) else { return false };
            *effort = left;
            self.queue.pop();
            self.is_queued[vertex as usize] = false;
            match self.best_step(vertex) {
                Some(step) if step.error.to_bits() <= promised => self.take(vertex, step),
                Some(step) => self.enqueue(vertex, step.error),
                None => {}
            }
        }
        true
    }

    fn enqueue(&mut self, vertex: u32, error: f32) {
        if !std::mem::replace(&mut self.is_queued[vertex as usize], true) {
            self.queue.push(Reverse((error.to_bits(), vertex)));
        }
    }

    /// The neighbour is chosen by the vertex's own error alone, which is far quicker to find.
    fn best_step(&self, vertex: u32) -> Option<Step> {
        let fan = &self.fans[vertex as usize];
        if self.points[vertex as usize].pinned || fan.len() > WIDEST_FAN {
            return None;
        }
        let rim = closed_rim(vertex, fan.iter().filter_map(|&index| self.triangles[index]))?;
        let choices = rim.into_iter().filter_map(|onto| {
            let after = self.fan_after(vertex, onto)?;
            Some((self.adopt(vertex, &after)?.1, onto, after))
        });
        let (_, onto, after) = choices.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let mut step = Step { onto, error: 0.0, adoptions: Vec::new() };
        for &orphan in fan.iter().flat_map(|&index| &self.absorbed[index]).chain([&vertex]) {
            let (triangle, error) = self.adopt(orphan, &after)?;
            step.error = step.error.max(error);
            step.adoptions.push((orphan, triangle));
        }
        Some(step)
    }

    /// The triangles that a step would leave of a vertex's fan, unless one of them would fold over.
    fn fan_after(&self, vertex: u32, onto: u32) -> Option<Vec<(usize, Triangle)>> {
        let facing = |triangle: Triangle| {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize].position);
            (b - a).cross(c - a).normalize_or_zero()
        };
        let fan = self.fans[vertex as usize].iter();
        fan.filter_map(|&index| Some((index, self.triangles[index]?)))
            .filter(|(_, before)| !before.contains(&onto))
            .map(|(index, before)| {
                let after = moved(before, vertex, onto);
                (facing(before).dot(facing(after)) >= LEAST_ALIGNMENT).then_some((index, after))
            })
            .collect()
    }

    /// The nearest of these triangles to a vertex, and its error in standing in for it.
    fn adopt(&self, vertex: u32, triangles: &[(usize, Triangle)]) -> Option<(usize, f32)> {
        let point = &self.points[vertex as usize];
        let places = triangles.iter().map(|&(index, triangle)| {
            let corners = triangle.map(|corner| &self.points[corner as usize]);
            let (shares, gap) = nearest(point.position, corners.map(|corner| corner.position));
            (gap, index, corners, shares)
        });
        let (gap, index, corners, shares) = places.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let errors =
            [gap, point.shading_error(corners, shares), point.bending_error(corners, shares)];
        errors
            .iter()
            .all(|error| error.is_finite())
            .then(|| (index, Vec3::from(errors).max_element()))
    }

    fn take(&mut self, vertex: u32, step: Step) {
        for index in std::mem::take(&mut self.fans[vertex as usize]) {
            let Some(before) = self.triangles[index].take() else { continue };
            self.absorbed[index].clear();
            if !before.contains(&step.onto) {
                self.triangles[index] = Some(moved(before, vertex, step.onto));
                self.fans[step.onto as usize].push(index);
            }
            for neighbour in before.into_iter().filter(|&corner| corner != vertex) {
                self.fans[neighbour as usize].retain(|&index| self.triangles[index].is_some());
                self.enqueue(neighbour, step.error);
            }
        }
        for (orphan, triangle) in step.adoptions {
            self.absorbed[triangle].push(orphan);
        }
    }
}

/// These are errors in metres, of the place with these shares of a triangle's corners.
impl Point {
    /// A texture errs by how far it slides. A normal or a colour errs by how wrong it is, times the
    /// width of the patch that it spoils.
    fn shading_error(&self, corners: [&Self; 3], shares: Vec3) -> f32 {
        let miss = |of: fn(&Self) -> Vec4| {
            let [a, b, c] = corners.map(of);
            (a * shares.x + b * shares.y + c * shares.z).distance(of(self))
        };
        let girth = |of: fn(&Self) -> Vec4| {
            let [a, b, c] = corners.map(of);
            a.distance(b) + b.distance(c) + c.distance(a)
        };
        let metres_per_uv = girth(|it| it.position.extend(0.0)) / girth(|it| it.uvs).max(1e-6);
        let width = Vec3::from(corners.map(|it| it.position.distance(self.position))).min_element();
        let tone = miss(|it| it.normal.extend(0.0)) + 2.0 * miss(|it| it.color);
        (miss(|it| it.uvs) * metres_per_uv).max(tone * width)
    }

    /// How far the two part when joints turn, which is what keeps the vertices of a straight elbow.
    fn bending_error(&self, corners: [&Self; 3], shares: Vec3) -> f32 {
        let arms = corners.map(|corner| corner.position - self.position);
        let length = Vec3::from(arms.map(Vec3::length)).max_element();
        let errors = self.joints.into_iter().zip(self.weights).filter(|(_, weight)| *weight > 0.0);
        let errors = errors.map(|(joint, weight)| {
            let pulls = shares * Vec3::from(corners.map(|corner| corner.weight_of(joint)));
            let lever = arms[0] * pulls.x + arms[1] * pulls.y + arms[2] * pulls.z;
            lever.length() + (pulls.element_sum() - weight).abs() * length
        });
        errors.fold(0.0, f32::max) * USUAL_BEND
    }

    fn weight_of(&self, joint: u16) -> f32 {
        (0..4).filter(|&at| self.joints[at] == joint).map(|at| self.weights[at]).sum()
    }
}

fn moved(triangle: Triangle, vertex: u32, onto: u32) -> Triangle {
    triangle.map(|corner| if corner == vertex { onto } else { corner })
}

/// A vertex's neighbours, if its triangles go all the way round it and meet edge to edge.
fn closed_rim(vertex: u32, fan: impl Iterator<Item = Triangle>) -> Option<Vec<u32>> {
    let far_edge = |triangle: Triangle| {
        let at = triangle.iter().position(|&corner| corner == vertex)?;
        Some((triangle[(at + 1) % 3], triangle[(at + 2) % 3]))
    };
    let (mut starts, mut ends): (Vec<_>, Vec<_>) = fan.filter_map(far_edge).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    (starts == ends && starts.is_sorted_by(|a, b| a < b)).then_some(starts)
}

/// The shares of a triangle's corners at its nearest place to a point, and the gap between the two.
fn nearest(point: Vec3, corners: [Vec3; 3]) -> (Vec3, f32) {
    let [a, b, c] = corners.map(|corner| corner - point);
    let with_gap = |shares: Vec3| (shares, (a * shares.x + b * shares.y + c * shares.z).length());
    let normal = (b - a).cross(c - a);
    let shares = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
    if shares.min_element() > 0.0 {
        return with_gap(shares / shares.element_sum());
    }
    let along = |from: Vec3, to: Vec3| {
        (from.dot(from - to) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    };
    let [ab, bc, ca] = [along(a, b), along(b, c), along(c, a)];
    let edges = [vec3(1.0 - ab, ab, 0.0), vec3(0.0, 1.0 - bc, bc), vec3(ca, 0.0, 1.0 - ca)];
    let [first, second, third] = edges.map(with_gap);
    let nearer = |a: (Vec3, f32), b: (Vec3, f32)| if a.1 <= b.1 { a } else { b };
    nearer(nearer(first, second), third)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 17;

    /// The vertices that are left of a flat square, one metre wide, within a millimetre.
    fn left_of_square(dress: impl Fn(&mut Point)) -> Vec<Vec3> {
        let point = |at: u32| {
            let position = vec3((at % SIDE) as f32, (at / SIDE) as f32, 0.0) / (SIDE - 1) as f32;
            let mut point = Point { position, ..Point::default() };
            dress(&mut point);
            point
        };
        let points: Vec<_> = (0..SIDE * SIDE).map(point).collect();
        let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
        let halves = |at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]];
        let mut simplifier =
            Simplifier::new(points.clone(), &cells.flat_map(halves).collect::<Vec<_>>());
        while !simplifier.simplify(0.001, &mut 100) {}
        let left = (0..points.len()).filter(|&at| !simplifier.fans[at].is_empty());
        left.map(|at| points[at].position).collect()
    }

    #[test]
    fn a_flat_square_keeps_only_its_border_and_the_hubs_of_wide_fans() {
        let is_border = |at: &Vec3| [at.x, at.y].iter().any(|&it| it == 0.0 || it == 1.0);
        let (border, hubs): (Vec<_>, Vec<_>) =
            left_of_square(|_| {}).into_iter().partition(is_border);
        assert_eq!(border.len() as u32, 4 * (SIDE - 1));
        assert!(hubs.len() < border.len() / WIDEST_FAN, "{hubs:?}");
    }

    #[test]
    fn a_vertex_that_shows_in_any_way_is_kept() {
        let marks: [fn(&mut Point); 6] = [
            |point| point.position.z = 0.01,
            |point| point.normal = Vec3::X,
            |point| point.uvs.x += 0.01,
            |point| point.color = Vec4::ONE,
            |point| (point.joints[0], point.weights[0]) = (1, 1.0),
            |point| point.pinned = true,
        ];
        let middle = vec3(0.5, 0.5, 0.0);
        for (index, mark) in marks.into_iter().enumerate() {
            let left = left_of_square(|point| {
                point.uvs = point.position.extend(0.0);
                if point.position == middle {
                    mark(point);
                }
            });
            assert!(left.iter().any(|at| at.with_z(0.0) == middle) && left.len() < 90, "{index}");
        }
    }
}
