//! The physics crate, tested through its public API.

mod bad_input;
mod bodies;
mod bounces;
mod character_mass;
mod characters;
mod determinism;
mod events;
mod geometry;
mod history;
mod impacts;
mod joints;
mod loads;
mod mechanics;
mod rest;
mod stage;
mod surfaces;
mod walker;
