//! A window, or a page's canvas, for a Tickwind game: input comes in, and frames and sound go out.
//!
//! This is the only code that knows winit, the DOM or the wall clock. An [`App`] sees the plain
//! data of [`tickwind_view`], and the same one runs natively and in a browser.
//!
//! ```no_run
//! use std::{ops::ControlFlow, time::Duration};
//! use tickwind_view::{Stage, Text, View};
//! use tickwind_window::{App, WindowSettings};
//!
//! struct Stopwatch;
//!
//! impl App for Stopwatch {
//!     fn frame(&mut self, now: Duration, _: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
//!         view.hud.add(Text::new(format!("{now:.1?}")));
//!         ControlFlow::Continue(())
//!     }
//! }
//!
//! tickwind_window::run(WindowSettings::new("Stopwatch"), Stopwatch)?;
//! # Ok::<(), tickwind_window::Error>(())
//! ```
//!
//! # In a browser
//!
//! The page needs a `<canvas id="tickwind">`, sized by its CSS. The canvas gets a `data-backend`
//! of `webgpu` or `webgl2`. An element with the id `status`, if there is one, is hidden at the
//! first frame, and shows the reason if nothing can be drawn. The canvas then gets a
//! `graphicsfailed` event, on which a page can try the other back end.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this shell reads the clock so that the simulation need not"
)]

mod governor;
mod keys;
mod mouse;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
mod pads;
#[cfg(target_family = "wasm")]
pub mod page;
#[cfg_attr(target_family = "wasm", path = "web.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod platform;
mod shell;
mod widgets;

#[cfg(not(target_family = "wasm"))]
pub use offscreen::Offscreen;

use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_input::InputEvent;
pub use tickwind_render::Quality;
use tickwind_ui::Interface;
use tickwind_view::{Stage, View};

/// What a window runs.
pub trait App {
    /// Called once the renderer is up, before the first frame, with its back end's name: `vulkan`,
    /// `metal`, `dx12`, `webgpu` or `webgl2`.
    fn ready(&mut self, _backend: &str) {}

    /// Its widgets, if it has any. The window shows them after each frame, and gives them their input.
    fn interface(&mut self) -> Option<&mut Interface> {
        None
    }

    /// Called between frames, for each thing that the player does and no widget takes.
    fn input(&mut self, _event: &InputEvent) {}

    /// Called about ten times a second while a page gets no frames, as in a hidden tab, so that
    /// a connection can be kept up.
    fn background(&mut self, _now: Duration) {}

    /// Describes the next frame. `now` is the time since the first call of this or of
    /// [`background`](Self::background).
    /// `view` is as the last frame left it, but [cleared](View::clear) and with its viewport set.
    /// `Break` closes the window.
    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()>;
}

/// How a window opens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WindowSettings {
    /// Shown in the title bar. A page keeps its own.
    pub title: String,
    /// Width and height in logical pixels, 1280×720 unless set. A canvas takes its size from CSS.
    pub size: [u32; 2],
    /// Whether a click hides the cursor and holds it for looking around, until Esc. Where it cannot
    /// be held, and when this is off, dragging gives the same motion.
    pub capture_mouse: bool,
    /// `None` follows the frame time. A player overrides it with [`View::detail`], and that with
    /// `TICKWIND_QUALITY=high` or `low` in the environment, or `?quality=` in a page's address.
    pub quality: Option<Quality>,
    /// How many sounds can play at once, 48 unless set.
    pub voices: usize,
}

impl WindowSettings {
    /// A window with this title that leaves the mouse free.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            size: [1280, 720],
            capture_mouse: false,
            quality: None,
            voices: 48,
        }
    }
}

/// Why a window could not open or go on. Each message is one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no display, or it refused a window.
    #[error("cannot open a window: {0}")]
    Window(String),
    /// The player asked for a quality that does not exist.
    #[error("unknown quality {0:?}; use high or low")]
    Quality(String),
    /// Nothing can be drawn.
    #[error(transparent)]
    Render(#[from] tickwind_render::Error),
}

/// Opens a window and runs `app` in it.
///
/// Natively this returns when the window closes. Call it once, on the main thread. In a browser it
/// returns at once and the page runs the app; a later error appears in the page.
pub fn run(settings: WindowSettings, app: impl App + 'static) -> Result<(), Error> {
    let shell = chosen_quality().map(|forced| shell::Shell::new(settings, forced, Box::new(app)));
    shell.and_then(platform::run).inspect_err(platform::show_error)
}

fn chosen_quality() -> Result<Option<Quality>, Error> {
    match platform::quality_name().as_deref() {
        None | Some("") => Ok(None),
        Some("high") => Ok(Some(Quality::HIGH)),
        Some("low") => Ok(Some(Quality::LOW)),
        Some(other) => Err(Error::Quality(other.into())),
    }
}
