//! The screens that most games need, each added by one call on a [`Game`](crate::Game).
//!
//! They are ordinary frame code. To replace one, copy its file; to rearrange the settings, call
//! the sections from a dialog of your own.

mod chat;
pub(crate) mod connection;
mod rebinding;
mod scoreboard;
mod settings;
mod title;

pub use chat::{Said, Say};
pub use rebinding::bindings_section;
pub use settings::{controls_section, picture_section, sound_section};

/// A screen that is narrower or lower than this many logical pixels is a phone's.
const SMALL_SCREEN: f32 = 480.0;

fn is_small(frame: &crate::Frame) -> bool {
    frame.view.viewport.min_element() < SMALL_SCREEN
}

/// Starts a frame's `T` afresh in each room, so that nothing of the last one shows there.
pub(crate) fn forget_on_joining<T: Default + 'static>(frame: &mut crate::Frame) {
    if frame.events().iter().any(|it| matches!(it, tickwind_net::ClientEvent::Connected(_))) {
        *frame.state() = T::default();
    }
}
