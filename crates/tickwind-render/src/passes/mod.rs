//! The passes of a frame, each with its pipelines. `Painter::frame` calls them in order.
//!
//! A `draw` method that returns a number returns how many draw calls it made.

mod bloom;
mod cards;
mod compose;
mod cull;
mod glyphs;
mod highlights;
mod hud;
mod labels;
mod lines;
mod meshes;
mod occlusion;
mod particle_textures;
mod particles;
mod sky;
mod sprites;
mod surroundings;

pub(crate) use bloom::Bloom;
pub(crate) use compose::Compose;
pub(crate) use cull::Cull;
pub(crate) use highlights::Highlights;
pub(crate) use hud::HudPass;
pub(crate) use labels::LabelPass;
pub(crate) use lines::LinePass;
pub(crate) use meshes::{MeshPass, Purpose};
pub(crate) use occlusion::Occlusion;
pub(crate) use particles::ParticlePass;
pub(crate) use sky::Sky;
pub(crate) use sprites::SpritePass;
pub(crate) use surroundings::{DecalAtlas, EnvironmentMap};
