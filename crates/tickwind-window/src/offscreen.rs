//! A window's picture, with no window.

use crate::Error;
use tickwind_assets::Image;
use tickwind_render::{Quality, Renderer};
use tickwind_ui::{Interface, Overlay};
use tickwind_view::{Stage, View};

/// A stage that draws only when it is asked for a picture.
pub struct Offscreen {
    renderer: Renderer,
    overlay: Overlay,
}

impl Offscreen {
    /// # Errors
    /// If there is no GPU, and no driver that does without one.
    pub fn new() -> Result<Self, Error> {
        let renderer = Renderer::offscreen(1, 1, Some(Quality::HIGH))?;
        Ok(Self { renderer, overlay: Overlay::default() })
    }

    /// What frames are given.
    pub fn stage(&mut self) -> &mut dyn Stage {
        &mut self.renderer
    }

    /// The frame that has been left in `view`, with its widgets, at the size of its viewport.
    pub fn picture(&mut self, interface: &mut Interface, view: &mut View) -> Result<Image, Error> {
        self.renderer.resize(view.viewport.x as u32, view.viewport.y as u32, 1.0);
        self.overlay.show(interface, &mut self.renderer, (&mut view.hud, view.viewport), 0.0);
        Ok(self.renderer.capture(view)?)
    }
}
