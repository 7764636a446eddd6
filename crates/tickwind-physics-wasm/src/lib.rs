//! `tickwind-physics` as a WebAssembly module with no imports, for the npm package
//! `@tickwind/physics`. That package, in `packages/physics`, is its only caller and holds its tests.
//!
//! Every call takes a list of `f64` and answers with another; `exports.rs` has the protocol and the
//! list of calls. The package checks the types of what it is given, and this crate and the library
//! check the values. A refused call changes nothing.

mod bodies;
mod characters;
mod exports;
mod joints;
mod module;
mod numbers;
mod queries;
mod refusal;
mod saves;
mod shapes;
mod simulation;
mod worlds;
