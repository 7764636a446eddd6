//! An engine for multiplayer physics games, native and in the browser.
//!
//! Write a game once, as a fixed tick. Tickwind runs it alone, on an authoritative server,
//! predicted on clients and in replays, with the same bits everywhere.
//!
//! ```no_run
#![doc = include_str!("../examples/first_game.rs")]
//! ```
//!
//! Start at [`Game`]. To test a game over a bad network without leaving the process, see [`Lab`].

extern crate self as tickwind;

#[doc(hidden)]
pub mod binding;
mod cue;
mod exports;
mod game;
mod lab;
mod launch;
pub mod lobbies;
mod look;
#[cfg(feature = "mechanics")]
pub mod mechanics;
pub mod menus;
mod rooms;
mod screen;
mod sprite;
mod uplink;
mod world;

pub use cue::{Cue, Reach, SendCues};
pub use game::Game;
pub use lab::{Lab, Seat};
#[cfg(feature = "window")]
pub use launch::plain_loop::{Step, run_loop};
pub use look::Look;
pub use screen::{Capture, ConnectionState, Destination, Frame, Press, Screen};
pub use sprite::Sprite;
pub use tickwind_host::{Answer, Keep, Travel};

pub use exports::{assets, ecs, fluid, math, nav, net, physics, sim, store, transport, ui, view};

/// All that most games need.
pub mod prelude {
    pub use crate::lobbies::{EndRound, Lobbies, Rounds};
    pub use crate::{ConnectionState, Destination, Keep};
    pub use crate::{Cue, Reach, SendCues, Sprite};
    pub use crate::{Frame, Game, Lab, Look, Press, Travel};
    pub use std::process::ExitCode;
    pub use tickwind_assets::{Hitbox, Part, Prefab, Volume};
    pub use tickwind_ecs::wire::{Data, Value};
    pub use tickwind_ecs::{Component, Entity, Parent, Tag, Tick};
    pub use tickwind_input::{Binding, Key, MouseButton, PadButton, PadStick};
    pub use tickwind_math::{DVec3, Pose, Quat, Ray, Rng, Vec2, Vec3, dvec3, portable, vec2, vec3};
    pub use tickwind_nav::{Agent, Area};
    pub use tickwind_net::{
        AlwaysPredicted, AlwaysVisible, ClientEvent, Interest, Team, TeamOnly, Zone,
    };
    pub use tickwind_plugins::{Abilities, Animated, Animation, Athlete, Figure, Gait, Moment};
    pub use tickwind_plugins::{Animate, Navigate, PastScene, PresentScene, Probe};
    pub use tickwind_plugins::{
        Fan, Ik, Lamp, Levels, NavAgent, NavLink, Obstacle, Plane, Route, Sail, SpawnPoint,
    };
    pub use tickwind_sim::Filter;
    pub use tickwind_sim::blend::{Blend, BlendRule};
    pub use tickwind_sim::{Account, Broke, Force, Impact};
    pub use tickwind_sim::{
        Audience, Authority, Axis, Body, Character, Collider, Joint, Observer, Owner, Phase,
        Player, PlayerId, Predicted, Rate, Share, To, Touch, Velocity, Walker,
    };
    pub use tickwind_sim::{Declaration, Geometry, Plain, Surface, Surfaces};
    pub use tickwind_store::{Rank, Scoring};
    pub use tickwind_transport::Conditions;
    pub use tickwind_ui::{Align, Widget};
    pub use tickwind_view::{
        Anchor, Camera, Color, Decal, Drawing, Emitter, Facing, Finish, Label, Lighting, Panel,
        ParticleTexture, Picture, Sheet, Sound, SoundClip, Text,
    };
}

/// The README's game is compiled with the documentation's tests.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
