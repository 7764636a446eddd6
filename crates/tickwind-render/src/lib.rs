//! Tickwind's renderer, on wgpu: for a window, a canvas (WebGPU or WebGL2) or an off-screen image.
//!
//! Its goals, in order:
//!
//! 1. **Cost follows change.** The GPU holds each instance's poses at two ticks and blends them
//!    itself, relative to the camera. Neither a frame nor a camera move uploads an instance again.
//! 2. **One picture everywhere.** None of the engine's passes needs compute shaders or storage
//!    buffers, so it all draws on WebGL2. Where a device has them, they thin out large crowds first.
//! 3. **Handsome with no asset files**, through [`Finish`](tickwind_view::Finish)es.
//!
//! A [`Renderer`] is a [`Stage`](tickwind_view::Stage), and [`Renderer::draw`] shows what is on it.
//! To read the source, start at `frame.rs`.
//!
//! ```no_run
//! use tickwind_render::Renderer;
//! use tickwind_view::{Color, Stage, Style, View, primitives};
//!
//! let mut renderer = Renderer::offscreen(640, 360, None)?;
//! let ball = renderer.add_mesh(&primitives::sphere(1.0));
//! renderer.add_instance(ball, Style::new(Color::hex(0xff5040)));
//! let image = renderer.capture(&View::default())?;
//! # Ok::<(), tickwind_render::Error>(())
//! ```

#![allow(clippy::disallowed_methods, reason = "presentation never feeds the simulation")]

mod cascades;
mod clusters;
mod code;
mod draw_list;
mod error;
mod frame;
mod gpu;
mod lamp_shadows;
mod output;
mod passes;
mod quality;
mod readback;
mod renderer;
mod scene;
mod shaders;
mod stopwatch;
mod targets;
mod text;
mod textures;
mod uniforms;

pub use error::Error;
pub use frame::FrameStats;
pub use quality::Quality;
pub use renderer::Renderer;
pub use scene::Scene;
