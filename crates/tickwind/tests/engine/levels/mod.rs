//! glTF files as entities.

mod blender;
pub mod files;
mod physics;
mod properties;
mod spawning;
mod streaming;
