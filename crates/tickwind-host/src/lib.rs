//! Hosting for any game that is given as [`Rules`](tickwind_sim::Rules) and a few settings.
//!
//! | part | is | built for |
//! | --- | --- | --- |
//! | [`Hub`] | one room's server joined to its links; solo play and tests use it too | every target |
//! | `serve` | a server of many rooms, with saves, recordings, metrics and Agones | native |
//! | `log` | the subscriber that writes `tracing` events as text or JSON | native |
//!
//! Games use this crate through `tickwind`. `docs/hosting.md` describes running a server.

mod game;
mod hub;
#[cfg(not(target_arch = "wasm32"))]
mod native;

pub use game::{BotInput, HostedGame, ServerHook, Travel};
pub use hub::{Hub, Opener};
#[cfg(not(target_arch = "wasm32"))]
pub use native::*;
