//! The lesser and the greater of two vectors, lane by lane, with the same bits on every machine.
//!
//! Each gives its second argument when the two are equal or unordered. That is one instruction on x86-64
//! and in wasm, though in wasm not the one that `min` and `max` use.

use super::quad::BASELINE;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, i32x4};
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use std::arch::wasm32::{f32x4_extract_lane as lane, f32x4_pmax, f32x4_pmin, v128};
use tickwind_math::Vec3;

#[inline(always)]
pub(crate) fn lower<S: Simd, V: SimdFloat<S, Element = f32>>(a: V, b: V) -> V {
    cfg_select! {
        target_arch = "x86_64" => a.min(b),
        all(target_arch = "wasm32", target_feature = "simd128") => by_fours(b, a, |b, a| f32x4_pmin(b, a)),
        _ => a.simd_lt(b).select(a, b),
    }
}

#[inline(always)]
pub(crate) fn higher<S: Simd, V: SimdFloat<S, Element = f32>>(a: V, b: V) -> V {
    cfg_select! {
        target_arch = "x86_64" => a.max(b),
        all(target_arch = "wasm32", target_feature = "simd128") => by_fours(b, a, |b, a| f32x4_pmax(b, a)),
        _ => a.simd_gt(b).select(a, b),
    }
}

/// In every lane.
#[inline(always)]
pub(crate) fn greatest<S: Simd>(lanes: f32x4<S>) -> f32x4<S> {
    let pairs = higher(lanes, lanes.rotate_elements_left::<1>());
    higher(pairs, pairs.rotate_elements_left::<2>())
}

#[inline(always)]
pub(crate) fn least<S: Simd>(lanes: f32x4<S>) -> f32x4<S> {
    let pairs = lower(lanes, lanes.rotate_elements_left::<1>());
    lower(pairs, pairs.rotate_elements_left::<2>())
}

/// The place of the greatest of some numbers, or of the first that is as great.
#[inline(always)]
pub(crate) fn first_greatest<S: Simd>(simd: S, fours: impl Iterator<Item = f32x4<S>>) -> usize {
    let (mut best, mut most) = (i32x4::splat(simd, 0), f32x4::splat(simd, f32::MIN));
    let mut place = i32x4::simd_from(simd, [0, 1, 2, 3]);
    for four in fours {
        best = best.max(place & four.simd_gt(most).to_vector());
        (most, place) = (higher(four, most), place + 4);
    }
    let best = best | (most.simd_lt(greatest(most)).to_vector() & i32::MAX);
    let best = best.min(best.rotate_elements_left::<1>());
    best.min(best.rotate_elements_left::<2>())[0] as usize
}

/// As `Vec3::min`. On x86-64, V8 branches on each choice between single floats, and these cannot be guessed.
#[inline(always)]
pub(crate) fn lowest(a: Vec3, b: Vec3) -> Vec3 {
    dispatch!(BASELINE, simd => unpack(lower(pack(simd, a), pack(simd, b))))
}

#[inline(always)]
pub(crate) fn highest(a: Vec3, b: Vec3) -> Vec3 {
    dispatch!(BASELINE, simd => unpack(higher(pack(simd, a), pack(simd, b))))
}

#[inline(always)]
pub(crate) fn pack<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> f32x4<S> {
    f32x4::simd_from(simd, [x, y, z, x])
}

#[inline(always)]
pub(crate) fn unpack<S: Simd>(lanes: f32x4<S>) -> Vec3 {
    Vec3::new(lanes[0], lanes[1], lanes[2])
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn by_fours<S: Simd, V: SimdFloat<S, Element = f32>>(
    mut a: V,
    b: V,
    choose: impl Fn(v128, v128) -> v128,
) -> V {
    let load = |&[x, y, z, w]: &[f32; 4]| std::arch::wasm32::f32x4(x, y, z, w);
    for (a, b) in a.as_mut_slice().as_chunks_mut().0.iter_mut().zip(b.as_slice().as_chunks().0) {
        let it = choose(load(a), load(b));
        *a = [lane::<0>(it), lane::<1>(it), lane::<2>(it), lane::<3>(it)];
    }
    a
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::quad::BASELINE;
    use fearless_simd::{Level, dispatch, f32x4};
    use std::hint::black_box;
    use tickwind_math::portable::{max, min};

    #[test]
    fn lanes_choose_between_zeros_and_nans_as_single_numbers_do() {
        let values = [0.0, -0.0, 1.0, -1.0, f32::NAN, f32::INFINITY];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            for level in [BASELINE, Level::new()] {
                let chosen = dispatch!(level, simd => {
                    let [a, b] = black_box([a, b]).map(|it| f32x4::splat(simd, it));
                    [lower(a, b)[0], higher(a, b)[0]]
                });
                assert_eq!(chosen.map(f32::to_bits), [min(a, b), max(a, b)].map(f32::to_bits));
            }
        }
    }
}
