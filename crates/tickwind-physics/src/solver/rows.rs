//! The moves between rows of memory and [lanes](super::lanes), which each width does in its own way.
//!
//! That for four lanes has no loop and no buffer. A compiler for wasm would keep both, and each copy of
//! the buffer would be a call out of the module.

use super::lanes::{Float, MAX_LANES, splat};
use fearless_simd::prelude::*;
use std::cell::Cell;

/// Eight numbers about one body, which move to and from the lanes together.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Row(pub [f32; 8]);

/// Turns the `row` of each lane into one vector for each of the eight columns.
#[inline(always)]
pub(super) fn to_lanes<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 8]) -> [Float<S>; 8] {
    let lanes = Float::<S>::LEN;
    if lanes == 4 {
        let (p, q, r, s) = (row(0), row(1), row(2), row(3));
        let half =
            |row: &[f32; 8], first: usize| Float::<S>::from_slice(simd, &row[first..first + 4]);
        let [a, b, c, d] = four_by_four::<S>([half(&p, 0), half(&q, 0), half(&r, 0), half(&s, 0)]);
        let [e, f, g, h] = four_by_four::<S>([half(&p, 4), half(&q, 4), half(&r, 4), half(&s, 4)]);
        return [a, b, c, d, e, f, g, h];
    }
    let mut v = [splat(simd, 0.0); 8];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let (8, Some(avx2)) = (lanes, simd.level().as_avx2()) {
        let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
        for (vector, column) in v.iter_mut().zip(&eight_by_eight(avx2, &rows)) {
            *vector = Float::<S>::from_slice(simd, column);
        }
        return v;
    }
    let mut rows = [[0.0; 8]; MAX_LANES];
    for (lane, place) in rows[..lanes].iter_mut().enumerate() {
        *place = row(lane);
    }
    for (i, vector) in v.iter_mut().enumerate() {
        *vector = Float::<S>::from_slice(simd, &rows.as_flattened()[i * lanes..][..lanes]);
    }
    for _ in 0..3 {
        let old = v;
        for i in 0..4 {
            (v[i], v[i + 4]) = old[2 * i].deinterleave(old[2 * i + 1]);
        }
    }
    v
}

/// The inverse of [`to_lanes`]. It gives `take` each lane with its row.
#[inline(always)]
#[allow(unused_variables, reason = "only x86 asks which instructions it has")]
pub(super) fn to_rows<S: Simd>(
    simd: S,
    mut v: [Float<S>; 8],
    mut take: impl FnMut(usize, [f32; 8]),
) {
    let lanes = Float::<S>::LEN;
    if lanes == 4 {
        let [a, b, c, d] = four_by_four::<S>([v[0], v[1], v[2], v[3]]);
        let [e, f, g, h] = four_by_four::<S>([v[4], v[5], v[6], v[7]]);
        let row = |first: Float<S>, second: Float<S>| {
            let mut row = [0.0; 8];
            first.store_slice(&mut row[..4]);
            second.store_slice(&mut row[4..]);
            row
        };
        take(0, row(a, e));
        take(1, row(b, f));
        take(2, row(c, g));
        return take(3, row(d, h));
    }
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let (8, Some(avx2)) = (lanes, simd.level().as_avx2()) {
        let mut columns = [[0.0; 8]; 8];
        for (vector, column) in v.iter().zip(&mut columns) {
            vector.store_slice(column);
        }
        for (lane, &row) in eight_by_eight(avx2, &columns).iter().enumerate() {
            take(lane, row);
        }
        return;
    }
    for _ in 0..3 {
        let old = v;
        for i in 0..4 {
            (v[2 * i], v[2 * i + 1]) = old[i].interleave(old[i + 4]);
        }
    }
    let mut rows = [[0.0; 8]; MAX_LANES];
    for (i, vector) in v.iter().enumerate() {
        vector.store_slice(&mut rows.as_flattened_mut()[i * lanes..][..lanes]);
    }
    for (lane, &row) in rows[..lanes].iter().enumerate() {
        take(lane, row);
    }
}

#[inline(always)]
fn four_by_four<S: Simd>([a, b, c, d]: [Float<S>; 4]) -> [Float<S>; 4] {
    let ((p, q), (r, s)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (p.interleave(r), q.interleave(s));
    [a, b, c, d]
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fearless_simd::kernel!(
    /// With AVX2 a move between a vector's halves is dear, and this makes each only once.
    #[inline(always)]
    fn eight_by_eight(avx2: Avx2, rows: &[[f32; 8]; 8]) -> [[f32; 8]; 8] {
        #[cfg(target_arch = "x86")]
        use std::arch::x86::*;
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::*;
        let mut v = [_mm256_setzero_ps(); 8];
        for i in 0..4 {
            let low = fearless_simd::f32x8::simd_from(avx2, rows[i]).into();
            let high = fearless_simd::f32x8::simd_from(avx2, rows[i + 4]).into();
            v[i] = _mm256_permute2f128_ps::<0x20>(low, high);
            v[i + 4] = _mm256_permute2f128_ps::<0x31>(low, high);
        }
        let mut columns = [[0.0; 8]; 8];
        for first in [0, 4] {
            let (p, q, r, s) = (v[first], v[first + 1], v[first + 2], v[first + 3]);
            let (a, b) = (_mm256_unpacklo_ps(p, q), _mm256_unpackhi_ps(p, q));
            let (c, d) = (_mm256_unpacklo_ps(r, s), _mm256_unpackhi_ps(r, s));
            let four = [
                _mm256_shuffle_ps::<0x44>(a, c),
                _mm256_shuffle_ps::<0xee>(a, c),
                _mm256_shuffle_ps::<0x44>(b, d),
                _mm256_shuffle_ps::<0xee>(b, d),
            ];
            for (i, vector) in four.into_iter().enumerate() {
                columns[first + i] = fearless_simd::f32x8::simd_from(avx2, vector).into();
            }
        }
        columns
    }
);

/// The rows at some indices, one for each lane.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, rows: &[Cell<Row>], at: &S::u32s) -> [Float<S>; 8] {
    to_lanes(
        simd,
        #[inline(always)]
        |lane| rows[at[lane] as usize].get().0,
    )
}

/// Writes back the lanes whose bit is set in `which`.
#[inline(always)]
pub(super) fn scatter<S: Simd>(
    simd: S,
    v: [Float<S>; 8],
    rows: &[Cell<Row>],
    at: &S::u32s,
    which: u32,
) {
    to_rows(
        simd,
        v,
        #[inline(always)]
        |lane, row| {
            if which >> lane & 1 != 0 {
                rows[at[lane] as usize].set(Row(row));
            }
        },
    );
}

/// The rows of one block of bodies, which lie in a row.
#[inline(always)]
pub(super) fn read_block<S: Simd>(simd: S, rows: &[Cell<Row>], block: usize) -> [Float<S>; 8] {
    let rows = &rows[block * Float::<S>::LEN..][..Float::<S>::LEN];
    to_lanes(
        simd,
        #[inline(always)]
        |lane| rows[lane].get().0,
    )
}

#[inline(always)]
pub(super) fn write_block<S: Simd>(simd: S, v: [Float<S>; 8], rows: &[Cell<Row>], block: usize) {
    let rows = &rows[block * Float::<S>::LEN..][..Float::<S>::LEN];
    to_rows(
        simd,
        v,
        #[inline(always)]
        |lane, row| rows[lane].set(Row(row)),
    );
}
