//! What a player does, as plain data with no window.
//!
//! [`InputEvent`]s come from a window or a test, and [`Devices`] sums them up. [`Bindings`] turn that
//! into named actions. The rest are the controls that it drives: [`TouchControls`], cameras such as
//! [`Orbit`], a [`Menu`] and a [`Scrubber`].

#![allow(clippy::disallowed_methods, reason = "only an input's packed form reaches the simulation")]

mod actions;
mod devices;
mod key;
mod menu;
mod pad;
mod rigs;
mod scrubber;
mod touch;

pub use actions::{Action, Binding, Bindings, BindingsError};
pub use devices::{Button, Devices, InputEvent, MouseButton};
pub use key::Key;
pub use menu::Menu;
pub use pad::{PadButton, PadStick};
pub use rigs::{Fly, Follow, Gaze, Orbit};
pub use scrubber::Scrubber;
pub use touch::TouchControls;

/// Declares an enum without fields, and the list of its values, by which they are found by name.
macro_rules! listed {
    ($(#[$meta:meta])* $name:ident { $($value:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it all")]
        pub enum $name { $($value),* }

        impl $name {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$value),*];
        }
    };
}
use listed;
