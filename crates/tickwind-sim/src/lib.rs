//! The kernel: an ECS and a physics world that step, rewind, hash and save as one.
//!
//! [`Rules`] say what a game does. A [`Simulation`] is one world running them, and the only thing
//! that reaches it from outside is each tick's list of [`Order`]s. The same rules, seed and orders
//! give the same bits on any machine, which is all that servers, clients and replays rely on.
//!
//! Every feature above bodies is a plugin: a function that adds components, systems in a [`Phase`]
//! and perhaps a [`PluginState`] to the rules. The [`Registry`] knows every component by name.
//!
//! Games use this crate through `tickwind`.

mod arrival;
mod assets;
pub mod blend;
mod body;
mod cache;
mod context;
pub mod files;
mod message;
mod order;
mod pacer;
mod past;
mod player;
mod random;
mod registry;
mod rules;
mod share;
mod simulation;
mod state;
mod viewpoint;

pub use arrival::{Account, ProfilePart};
#[cfg(not(target_arch = "wasm32"))]
pub use assets::Packs;
pub use assets::{AssetError, Assets, Divide, Fetched, ModelId, PackId, Piece, Pieces, WantedPack};
pub use body::{
    Axis, Body, BodyKind, Broke, Character, Collider, Combine, Contact, Filter, Force, Geometry,
    Hit, Impact, Joint, JointTargets, Surface, Surfaces, Teleports, Touch, Velocity, Walker,
};
pub use context::{Authority, Observer, Predicted};
pub use message::{HostRequest, Message, Outgoing, Packed, To};
pub use order::Order;
pub use pacer::{Due, Pacer};
pub use player::{Owner, Passable, Player, PlayerId, Remote};
pub use random::Seed;
pub use registry::{ComponentInfo, Declaration, Registry, RegistryError, intern};
pub use rules::{Phase, Rules};
pub use share::{Audience, Rate, Share, SharedType, Written};
pub use simulation::{Desync, Moment, Role, Simulation};
pub use state::{Encoder, Plain, PluginState};
pub use viewpoint::{RaySearch, Viewpoint};
