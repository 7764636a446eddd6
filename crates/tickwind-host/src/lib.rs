//! Hosting for any game that is given as [`Rules`](tickwind_sim::Rules) and a few settings.
//!
//! | part | is | built for |
//! | --- | --- | --- |
//! | [`Hub`] | one room's server joined to its links; solo play and tests use it too | every target |
//! | [`Keeper`] | that room's dealings with the store: profiles, its save, and what the game asks by [`Keep`] | every target |
//! | `serve` | a server of many rooms, with saves, recordings, metrics and Agones | native |
//! | `tools` | what the inspector and `tickwind mcp` ask of a server | native |
//! | `log` | the subscriber that writes `tracing` events as text or JSON | native |
//!
//! Games use this crate through `tickwind`. `docs/hosting.md` describes running a server.

mod game;
mod hub;
mod json;
mod keeping;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod travel;

pub use game::{BotInput, HostedGame, Runner, ServerHook};
pub use hub::{Hub, Opener};
pub use json::{from_json, to_json};
pub use keeping::stored::describe as describe_profile;
pub use keeping::{Answer, Keep, Keeper, KeptRooms, Unopened, read_profile, read_value};
#[cfg(not(target_arch = "wasm32"))]
pub use native::*;
pub use travel::Travel;

/// Adds what hosting needs to `rules`.
pub fn register(rules: &mut tickwind_sim::Rules) {
    rules.register_component::<Travel>();
    keeping::register(rules);
    #[cfg(not(target_arch = "wasm32"))]
    tools::register(rules);
}
