//! The features that every game has, written against the public API of `tickwind-sim`.
//!
//! Each is a function that adds to [`Rules`], and a trait that gives the game's contexts its
//! methods. They cost nothing in a game that never uses their components. A feature of your own is
//! written in the same way; `docs/plugins.md` shows how.
//!
//! Games use this crate through `tickwind`, whose prelude has the traits.

mod animation;
mod athlete;
mod lamp;
mod level;
mod navigation;
mod picking;
mod route;
mod scene;
mod wind;

pub use animation::{
    Animate, Animated, Animation, Animator, Figure, Ik, IkTarget, Moment, OnBone, Puppet,
    PuppetBone,
};
pub use athlete::{
    Abilities, Athlete, Crouch, Gait, Jump, Leap, Mantle, Probe, Probes, Slide, WallJump, WallRun,
};
pub use lamp::{Beam, Lamp, Viewfinder};
pub use level::{LevelNode, Levels, SpawnPoint, level, level_nodes};
pub use navigation::{
    AtLink, Crossing, NavAgent, NavLink, Navigate, Obstacle, Plane, Progress, bake_between_ticks,
};
pub use picking::Picked;
pub use route::Route;
pub use scene::{PastScene, PresentScene, Scene};
pub use wind::{Fan, Sail, Weather, server_wind};

use tickwind_sim::Rules;

/// Adds them all. Their systems run in this order, before the characters move.
pub fn defaults(rules: &mut Rules) {
    route::plugin(rules);
    athlete::plugin(rules);
    animation::plugin(rules);
    picking::plugin(rules);
    wind::plugin(rules);
    navigation::plugin(rules);
    lamp::plugin(rules);
}
