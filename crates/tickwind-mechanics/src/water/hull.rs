//! A shape's surface, as the water feels it.

use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_math::Vec3;
use tickwind_physics::Shape;
use tickwind_sim::Observer;

/// An edge that is longer than this many metres is split, so that a long boat feels each wave.
const LONGEST_EDGE: f32 = 2.5;
/// No more splitting is done beyond this many triangles.
const MAX_TRIANGLES: usize = 256;

pub(super) struct Hull {
    pub corners: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Hull {
    pub fn of(game: &Observer, shape: &Shape) -> Arc<Self> {
        crate::memo::memo(game, shape.digest(), || Self::new(shape).into())
    }

    fn new(shape: &Shape) -> Self {
        let (mut soup, solid) = (shape.triangles(), shape.mass_properties(1.0));
        // A round shape's facets lie inside it, so they are moved out until they hold as much.
        let volume: f32 = soup.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
        let scale =
            if volume > 0.0 { tickwind_math::portable::cbrt(solid.mass / volume) } else { 1.0 };
        soup.iter_mut().flatten().for_each(|it| *it = solid.centre + (*it - solid.centre) * scale);
        let is_coarse = |soup: &[[Vec3; 3]]| {
            soup.iter()
                .any(|[a, b, c]| [a - b, b - c, c - a].iter().any(|it| it.length() > LONGEST_EDGE))
        };
        while 4 * soup.len() <= MAX_TRIANGLES && is_coarse(&soup) {
            soup = soup.into_iter().flat_map(quarters).collect();
        }
        let (mut corners, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut number = |point: Vec3| {
            *numbers.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                corners.push(point);
                corners.len() - 1
            })
        };
        let triangles = soup.into_iter().map(|it| it.map(&mut number)).collect();
        Self { corners, triangles }
    }
}

fn quarters([a, b, c]: [Vec3; 3]) -> [[Vec3; 3]; 4] {
    let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
}
