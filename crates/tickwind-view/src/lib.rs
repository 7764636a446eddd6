//! The boundary between a game and whatever shows it. Plain data, with no GPU and no window, so a
//! server can link it and a user can bring another renderer.
//!
//! Two things cross it:
//!
//! - A [`Stage`] keeps what lasts: meshes, their instances, and each instance's [`Motion`] between
//!   two ticks. The game tells it only what changed.
//! - A [`View`] describes one frame: the camera, the light, the clocks, the [`Hud`], and all else
//!   that is said afresh each time: particles, a game's own GPU code and [`Sounds`].
//!
//! ```
//! use tickwind_math::{Pose, Vec3, dvec3};
//! use tickwind_view::{Camera, Color, Finish, Motion, Stage, Style, View, primitives};
//!
//! fn drop_a_crate(stage: &mut dyn Stage, view: &mut View) {
//!     let cube = stage.add_mesh(&primitives::cuboid(Vec3::splat(0.5)));
//!     let wood = Style::new(Color::hex(0xd9a05b)).finish(Finish::Crate);
//!     let instance = stage.add_instance(cube, wood);
//!     let (from, to) = (Pose::at(0.0, 2.0, 0.0), Pose::at(0.0, 1.0, 0.0));
//!     stage.set_motion(instance, Motion { from, to, from_tick: 7, to_tick: 8, clock: 0 });
//!
//!     view.camera = Camera::looking_at(dvec3(4.0, 3.0, 4.0), dvec3(0.0, 1.0, 0.0));
//!     view.clocks[0] = 7.5; // the crate is drawn 1.5 m up
//! }
//! ```

#![allow(clippy::disallowed_methods, reason = "presentation never feeds the simulation")]

mod camera;
mod code;
mod color;
mod decal;
mod environment;
mod hud;
mod label;
mod lighting;
mod lines;
mod motion;
mod particles;
mod picture;
pub mod primitives;
mod rect;
mod ruler;
mod sound;
mod spread;
mod sprite;
mod stage;
mod view;

pub use camera::{Camera, Lens};
pub use code::{
    Compute, Drawing, GpuBuffer, Job, Material, Outline, Promise, RawBuffer, Readback, Shader,
};
pub use color::Color;
pub use decal::Decal;
pub use environment::Environment;
pub use hud::{Anchor, Hud, HudItem, Panel, Placement, Text};
pub use label::Label;
pub use lighting::{Lighting, PointLight};
pub use lines::{Line, Lines};
pub use motion::{CLOCKS, Motion};
pub use particles::{
    Census, CensusRow, Emitter, Particle, ParticleBlend, ParticleForm, ParticleTexture, Particles,
    PopulationId, Puff, Spout, Swarm,
};
pub use picture::Picture;
pub use rect::Rect;
pub use ruler::{Font, Grapheme, Ruler};
pub use sound::{Bus, Sound, SoundClip, Sounds};
pub use spread::Spreader;
pub use sprite::{Facing, Sheet, SpriteStyle};
pub use stage::{Finish, InstanceId, MeshId, Pick, Stage, Style};
pub use tickwind_assets::{Mesh, Model, ModelPose};
pub use view::{Detail, Film, View};
