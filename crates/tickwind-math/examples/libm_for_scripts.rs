//! The functions of JavaScript's `Math` that differ between its engines, as a wasm module. Rules in
//! TypeScript call these in their place, in browsers and in Node.

#![allow(unsafe_code, reason = "only to export these under their own names")]

macro_rules! export {
    ($($name:ident = $function:ident($($argument:ident),*);)*) => {$(
        // SAFETY: no other symbol begins with `portable_`.
        #[unsafe(export_name = concat!("portable_", stringify!($name)))]
        extern "C" fn $name($($argument: f64),*) -> f64 {
            libm::$function($($argument),*)
        }
    )*};
}

export! {
    acos = acos(x); acosh = acosh(x); asin = asin(x); asinh = asinh(x); atan = atan(x);
    atan2 = atan2(y, x); atanh = atanh(x); cbrt = cbrt(x); cos = cos(x); cosh = cosh(x);
    exp = exp(x); expm1 = expm1(x); hypot = hypot(x, y); log = log(x); log10 = log10(x);
    log1p = log1p(x); log2 = log2(x); pow = pow(x, y); sin = sin(x); sinh = sinh(x);
    tan = tan(x); tanh = tanh(x);
}
