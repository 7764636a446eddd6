//! The functions of JavaScript's `Math` that differ between its engines, as a wasm module. Rules in
//! TypeScript call these in their place, in browsers and in Node.

#![allow(unsafe_code, reason = "only to export these under their own names")]

use libm::*;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

macro_rules! export {
    ($($name:ident($($argument:ident),*);)*) => {$(
        const _: () = {
            // SAFETY: no other symbol begins with `portable_`.
            #[unsafe(export_name = concat!("portable_", stringify!($name)))]
            extern "C" fn exported($($argument: f64),*) -> f64 {
                $name($($argument),*)
            }
        };
    )*};
}

export! {
    acos(x); acosh(x); asin(x); asinh(x); atan(x); atan2(y, x); atanh(x); cbrt(x); cos(x); cosh(x);
    exp(x); expm1(x); hypot(x, y); log(x); log10(x); log1p(x); log2(x); pow(x, y); sin(x); sinh(x);
    tan(x); tanh(x);
}

/// The arc tangents of 0 to 16 sixteenths.
#[rustfmt::skip]
const ANGLES: [f64; 17] = [
    0.0, 0.06241880999595735, 0.12435499454676144, 0.18534794999569476, 0.24497866312686414,
    0.3028848683749714, 0.35877067027057225, 0.4124104415973873, 0.4636476090008061,
    0.5123894603107377, 0.5585993153435624, 0.6022873461349642, 0.6435011087932844,
    0.6823165548747481, 0.7188299996216245, 0.7531512809621944, FRAC_PI_4,
];

/// Where the angle of each octant is measured from, and which way.
#[rustfmt::skip]
const OCTANTS: [(f64, f64); 8] = [
    (0.0, 1.0), (FRAC_PI_2, -1.0), (PI, -1.0), (FRAC_PI_2, 1.0),
    (-0.0, -1.0), (-FRAC_PI_2, 1.0), (-PI, 1.0), (-FRAC_PI_2, -1.0),
];

/// In place of libm's, which branches on the direction. Games ask it of things that point every way, so
/// those branches cannot be guessed, and cost more than the arithmetic.
fn atan2(y: f64, x: f64) -> f64 {
    // The bits of magnitudes are in the same order as they are, with NaN last.
    let (up, across) = (y.abs().to_bits(), x.abs().to_bits());
    // Not `min` and `max`, which become a choice between floats, and V8 makes that a branch.
    let is_steep = up > across;
    let swap = (up ^ across) * u64::from(is_steep);
    let slope = f64::from_bits(up ^ swap) / f64::from_bits(across ^ swap);
    if slope.is_nan() {
        return libm::atan2(y, x);
    }
    // What is left after turning back by the angle in the table is small enough for Taylor's series.
    let sixteenths = (slope * 16.0).floor();
    let known = sixteenths / 16.0;
    let rest = (slope - known) / (1.0 + slope * known);
    let square = rest * rest;
    let terms = [1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0];
    let series = terms.into_iter().fold(0.0, |sum, term| (sum + term) * square);
    let angle = ANGLES[sixteenths as usize] + (rest + rest * series);
    let quadrant = usize::from(y.is_sign_negative()) * 2 + usize::from(x.is_sign_negative());
    let (from, way) = OCTANTS[quadrant * 2 + usize::from(is_steep)];
    from + way * angle
}
