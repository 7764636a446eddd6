//! The tick: an ECS and a physics world that step, rewind, hash and save as one.
//!
//! [`Rules`] say what a game does. A [`Simulation`] is one world running them, and the only thing
//! that reaches it from outside is each tick's list of [`Order`]s. The same rules, seed and orders
//! give the same bits on any machine, which is all that servers, clients and replays rely on.
//!
//! Games use this crate through `tickwind`.

mod animation;
mod assets;
mod athlete;
pub mod blend;
mod body;
mod context;
pub mod files;
mod message;
mod navigation;
mod order;
mod pacer;
mod past;
mod picking;
mod player;
mod random;
mod route;
mod rules;
mod scene;
mod share;
mod simulation;
mod wind;

pub use animation::{Animated, Animation, Animator, Figure, Moment, OnBone};
pub use assets::{AssetError, Assets, ModelId};
pub use athlete::{
    Abilities, Athlete, Crouch, Gait, Jump, Leap, Mantle, Probes, Slide, WallJump, WallRun,
};
pub use body::{
    Axis, Body, BodyKind, Broke, Character, Collider, Filter, Force, Hit, Impact, Joint, Teleports,
    Touch, Velocity, Walker,
};
pub use context::{Authority, Observer, Predicted};
pub use message::{Message, Outgoing, Packed, To};
pub use navigation::{Obstacle, Plane};
pub use order::Order;
pub use pacer::{Due, Pacer};
pub use picking::Picked;
pub use player::{Owner, Player, PlayerId, Remote};
pub use random::Seed;
pub use route::Route;
pub use rules::{Phase, Rules};
pub use scene::Scene;
pub use share::{Audience, Rate, Share, SharedType, Written};
pub use simulation::{Desync, Role, Simulation};
pub use wind::{Fan, Sail, Weather};
