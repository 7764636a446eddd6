//! The crate through its public interface, on files that the tests write themselves.

mod b3d;
mod bad_gltf;
mod compression;
mod cursor;
mod exports;
mod fixtures;
mod frames;
mod gltf;
mod limbs;
mod packs;
mod pictures;
mod prefabs;
mod sheets;
