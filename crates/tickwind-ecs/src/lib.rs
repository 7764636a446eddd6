//! An entity-component system for games that rewind.
//!
//! Its goals, in order:
//!
//! 1. **The same result everywhere.** Queries run in id order, whatever happened before.
//! 2. **Cost follows change.** Writes mark themselves, and hashing, rewinding and lookups by value
//!    visit only what was marked.
//! 3. **Speed.** A component is one column, indexed by entity id, and a run of it is a slice.
//!
//! ```
//! use tickwind_ecs::{Component, World};
//!
//! #[derive(Component, Clone)]
//! struct Height(f32);
//! #[derive(Component, Clone)]
//! struct Climb(f32);
//!
//! let mut world = World::new();
//! world.set_history(8);
//! let balloon = world.spawn((Height(0.0), Climb(2.0)));
//! let start = world.commit();
//!
//! for (mut height, climb) in world.query::<(&mut Height, &Climb)>().iter() {
//!     height.0 += climb.0;
//! }
//! world.commit();
//! assert_eq!(world.get::<Height>(balloon).unwrap().0, 2.0);
//!
//! world.rewind_to(start)?;
//! assert_eq!(world.get::<Height>(balloon).unwrap().0, 0.0);
//! # Ok::<(), tickwind_ecs::RewindError>(())
//! ```

extern crate self as tickwind_ecs;

mod column;
mod component;
mod descriptor;
mod entity;
mod ids;
mod linked;
mod query;
mod row_set;
mod schedule;
mod selected;
mod tick;
mod world;

pub use component::{Bundle, Component, Parent, Tag};
pub use descriptor::Descriptor;
pub use entity::Entity;
#[doc(hidden)]
pub use inventory;
pub use linked::Linked;
pub use query::{Fetch, Iter, Mut, Query, ReadOnly, Slices, View};
pub use schedule::Schedule;
pub use selected::Selected;
pub use tick::Tick;
pub use tickwind_macros::Component;
pub use tickwind_wire as wire;
pub use world::{
    Difference, EntityCopy, Image, Later, LoadError, RewindError, Term, World, WorldCopy,
    WorldSnapshot,
};
