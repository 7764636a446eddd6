//! The lesser and the greater of two vectors, lane by lane, with the same bits on every machine.
//!
//! Each gives its second argument when the two are equal or unordered. That is one instruction on x86-64
//! and in wasm, though in wasm not the one that `min` and `max` use.

use fearless_simd::prelude::*;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use std::arch::wasm32::{f32x4, f32x4_extract_lane as lane, f32x4_pmax, f32x4_pmin, v128};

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

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn by_fours<S: Simd, V: SimdFloat<S, Element = f32>>(
    mut a: V,
    b: V,
    choose: impl Fn(v128, v128) -> v128,
) -> V {
    let load = |&[x, y, z, w]: &[f32; 4]| f32x4(x, y, z, w);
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
    use tickwind_math::portable::{max, min};
    use std::hint::black_box;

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
