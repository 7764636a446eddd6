//! Widgets, described afresh in each frame and kept as a plain tree.
//!
//! Frame code adds [`Widget`]s to a [`Ui`], and learns from each what was done to it. The result is a
//! [`Tree`] of flex boxes, text and pictures, which an [`Interface`] keeps along with the focus. What
//! shows the tree reports the pointer's doings as [`Act`]s: a page's DOM, the `Overlay` in a window, or a
//! test. Keys and gamepads work alike under all three, through [`Interface::input`].
//!
//! ```
//! use tickwind_ui::{Act, Interface};
//! use tickwind_view::Anchor;
//!
//! let mut interface = Interface::default();
//! let frame = |interface: &mut Interface| {
//!     let pressed = interface.ui().panel(Anchor::Center).button("Play").pressed();
//!     interface.finish(|_| None);
//!     pressed
//! };
//! assert!(!frame(&mut interface));
//! let play = interface.find("Play").unwrap().id;
//! interface.act(play, Act::Pressed);
//! assert!(frame(&mut interface));
//! ```

#![allow(clippy::disallowed_methods, reason = "presentation never feeds the simulation")]

mod controls;
mod draft;
mod interface;
mod keyboard;
mod layers;
mod navigation;
#[cfg(feature = "overlay")]
mod overlay;
mod theme;
mod tree;
mod widget;

pub use interface::{Act, Interface};
pub use layers::Ui;
pub use navigation::{Geometry, KeyPress};
#[cfg(feature = "overlay")]
pub use overlay::{Edit, Motion, Overlay};
pub use theme::Theme;
pub use tree::{Align, Layer, Layout, Node, Paint, Place, Role, Slider, Tree, WidgetId};
pub use widget::Widget;
