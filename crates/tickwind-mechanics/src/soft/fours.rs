//! Solving links and tetrahedra four at a time. Each particle is one vector, whose last number is zero.
//!
//! Only operations that round alike on every processor appear here.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use tickwind_math::Vec4;

/// Four constraints on `N` particles each, of which no two share one, and their lengths or volumes at rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Four<const N: usize> {
    corners: [[u16; N]; 4],
    rest: [f32; 4],
}

/// Groups constraints by greedy colouring. Gaps are filled with ones on a spare particle, whose number is `count`.
pub(super) fn in_fours<const N: usize>(
    all: impl IntoIterator<Item = ([usize; N], f32)>,
    count: usize,
) -> Vec<Four<N>> {
    let (mut taken, mut colours) = (vec![0_u64; count], vec![Vec::new(); 64]);
    for (corners, rest) in all {
        let colour = corners.iter().fold(0, |all, &at| all | taken[at]).trailing_ones().min(63);
        corners.iter().for_each(|&at| taken[at] |= 1 << colour);
        colours[colour as usize].push((corners.map(|at| at as u16), rest));
    }
    let fours = colours.iter().flat_map(|it| it.chunks(4)).map(|some| {
        let four = [0, 1, 2, 3].map(|at| some.get(at).copied().unwrap_or(([count as u16; N], 0.0)));
        Four { corners: four.map(|it| it.0), rest: four.map(|it| it.1) }
    });
    fours.collect()
}

/// Brings each link to its length.
pub(super) fn solve_firm(links: &[Four<2>], positions: &mut [Vec4]) {
    dispatch!(Level::new(), simd => for four in links {
        let apart = four.spans(simd, positions, 1);
        let square = dots(apart, apart);
        four.pull(simd, positions, apart, four.strains(square, square, 0.5));
    });
}

/// Takes `share` out of each link's error, to which is added `damping` times its growth since `previous`.
pub(super) fn solve_springy(
    links: &[Four<2>],
    positions: &mut [Vec4],
    previous: &[Vec4],
    share: f32,
    damping: f32,
) {
    dispatch!(Level::new(), simd => {
        // So that each index is checked once, for both.
        let previous = &previous[..positions.len()];
        for four in links {
            let (apart, before) = (four.spans(simd, positions, 1), four.spans(simd, previous, 1));
            let square = dots(apart, apart);
            let damped = square + (square - dots(apart, before)) * damping;
            four.pull(simd, positions, apart, four.strains(square, damped, share));
        }
    });
}

/// Brings six times each tetrahedron's volume to what it is at rest.
pub(super) fn solve_volumes(tetrahedra: &[Four<4>], positions: &mut [Vec4]) {
    dispatch!(Level::new(), simd => for four in tetrahedra {
        let b = transposed(four.spans(simd, positions, 1));
        let c = transposed(four.spans(simd, positions, 2));
        let d = transposed(four.spans(simd, positions, 3));
        let gradients = [cross(c, d), cross(d, b), cross(b, c)];
        let [p, q, r] = gradients;
        let sum = [p[0] + q[0] + r[0], p[1] + q[1] + r[1], p[2] + q[2] + r[2], b[3]];
        let weight = at_least(dot(p, p) + dot(q, q) + dot(r, r) + dot(sum, sum), 1e-20);
        let step = (f32x4::from_slice(simd, &four.rest) - dot(b, p)) / weight;
        let mut moves = [b; 3];
        for (moved, it) in moves.iter_mut().zip(gradients) {
            *moved = transposed([it[0] * step, it[1] * step, it[2] * step, it[3]]);
        }
        for (lane, corners) in four.corners.iter().enumerate() {
            shift(simd, positions, corners[0], -(moves[0][lane] + moves[1][lane] + moves[2][lane]));
            for (&corner, moved) in corners[1..].iter().zip(&moves) {
                shift(simd, positions, corner, moved[lane]);
            }
        }
    });
}

impl<const N: usize> Four<N> {
    /// From each one's first particle to another of its own.
    #[inline(always)]
    fn spans<S: Simd>(&self, simd: S, points: &[Vec4], to: usize) -> [f32x4<S>; 4] {
        let mut spans = [f32x4::splat(simd, 0.0); 4];
        for (span, corners) in spans.iter_mut().zip(&self.corners) {
            *span = load(simd, points, corners[to]) - load(simd, points, corners[0]);
        }
        spans
    }

    /// `share` of each link's error over its length. `square` is the length squared, and `damped` is that with what
    /// damping adds. The root and the quotient are slow, so neither is made to wait for the other.
    #[inline(always)]
    fn strains<S: Simd>(&self, square: f32x4<S>, damped: f32x4<S>, share: f32) -> f32x4<S> {
        let (rest, share) =
            (f32x4::from_slice(square.simd, &self.rest), f32x4::splat(square.simd, share));
        (damped - rest * square.sqrt()) * (share / at_least(square, 1e-18))
    }

    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        simd: S,
        positions: &mut [Vec4],
        apart: [f32x4<S>; 4],
        shares: f32x4<S>,
    ) {
        for (lane, ends) in self.corners.iter().enumerate() {
            let correction = apart[lane] * shares[lane];
            shift(simd, positions, ends[0], correction);
            shift(simd, positions, ends[1], -correction);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, points: &[Vec4], at: u16) -> f32x4<S> {
    f32x4::from_slice(simd, points[usize::from(at)].as_ref())
}

#[inline(always)]
fn shift<S: Simd>(simd: S, points: &mut [Vec4], at: u16, by: f32x4<S>) {
    (load(simd, points, at) + by).store_slice(points[usize::from(at)].as_mut());
}

#[inline(always)]
fn at_least<S: Simd>(value: f32x4<S>, least: f32) -> f32x4<S> {
    value.simd_gt(least).select(value, f32x4::splat(value.simd, least))
}

#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((low, high), (other_low, other_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (low.interleave(other_low), high.interleave(other_high));
    [x, y, z, w]
}

/// Of four pairs of particles' vectors.
#[inline(always)]
fn dots<S: Simd>(a: [f32x4<S>; 4], b: [f32x4<S>; 4]) -> f32x4<S> {
    let [x, y, z, _] = transposed([a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]]);
    x + y + z
}

/// Of vectors that have been transposed, as [`cross`] is.
#[inline(always)]
fn dot<S: Simd>(a: [f32x4<S>; 4], b: [f32x4<S>; 4]) -> f32x4<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<S: Simd>(a: [f32x4<S>; 4], b: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], a[3]]
}
