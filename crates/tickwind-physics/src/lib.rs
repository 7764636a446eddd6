//! Rigid-body physics for games that are played over a network.
//!
//! In order of priority:
//!
//! 1. **The same bits everywhere**: on any processor, SIMD width and number of threads.
//! 2. **An island stands alone.** What a group of touching bodies does next depends on nothing
//!    else in the world, so a client that knows only that group can predict it exactly.
//! 3. **Cost follows change.** A sleeping or static body costs nothing to step, record or hash.
//! 4. **Speed**, from default settings in an ordinary build.
//!
//! ```
//! use tickwind_physics::math::{Pose, vec3};
//! use tickwind_physics::{BodyDef, BodyKind, Shape, World};
//!
//! let mut world = World::default();
//! world.add(BodyDef::new(BodyKind::Static, Shape::cuboid(vec3(10.0, 1.0, 10.0))?))?;
//! let ball = BodyDef::new(BodyKind::Dynamic, Shape::sphere(0.5)?);
//! let ball = world.add(ball.at(Pose::at(0.0, 4.0, 0.0)))?;
//!
//! world.set_history(120);
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//!     world.commit();
//! }
//! assert!(world.body(ball).unwrap().is_asleep());
//!
//! world.rewind(120)?;
//! assert_eq!(world.body(ball).unwrap().pose().position.y, 4.0);
//! # Ok::<(), tickwind_physics::Error>(())
//! ```
//!
//! Units are metres, kilograms, seconds and radians. To read the engine, start at
//! `run_step` in `step/mod.rs`.

mod body;
mod broad;
pub mod catalogue;
mod character;
mod codec;
mod contact;
mod error;
mod event;
mod geometry;
mod joint;
mod material;
mod narrow;
mod query;
mod settings;
mod shape;
mod solver;
mod sort;
mod step;
mod store;
mod world;

pub use body::{BodyDef, BodyId, BodyKind, BodyRef};
pub use character::{Balance, Character, CharacterMove, CharacterState};
pub use error::{Error, Result};
pub use event::{Event, Impact};
pub use joint::{Axis, Frames, JointDef, JointId, JointRef, Motor, Spring};
pub use material::{Combine, Material};
pub use query::{Filter, Hit, Query};
pub use settings::{Lanes, Settings};
pub use shape::{MassProperties, Shape, ShapeKind};
pub use step::{ContactEdit, Phase};
pub use tickwind_math as math;
pub use world::{ContactInfo, IslandState, World, WorldCopy, WorldSnapshot};
