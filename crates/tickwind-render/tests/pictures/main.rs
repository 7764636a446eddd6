//! Draws off-screen, and compares the pixels with what geometry says they should be.
//!
//! These need a graphics adapter. Mesa's software Vulkan is enough.

#![cfg(not(target_family = "wasm"))]
#![allow(clippy::disallowed_methods, reason = "nothing here feeds a simulation")]

mod bench_top;
mod blending;
mod cameras;
mod code;
mod crowds;
mod instances;
mod lamps;
mod layers;
mod light;
mod materials;
mod overlays;
mod particles;
mod picking;
mod poses;
mod sprites;
mod surroundings;
