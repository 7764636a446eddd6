//! Maps and navigation meshes of the world, and characters that find their own way.

mod links;
mod maps;
mod meshes;
mod rebaking;
mod scenery;
mod steering;

pub use links::{Crossing, NavLink};
pub use maps::{Obstacle, Plane};
pub use rebaking::bake_between_ticks;
pub use steering::{AtLink, NavAgent, Progress};

use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::Vec2;
use tickwind_nav::{Agent, Area, Error, Map, NavMesh};
use tickwind_sim::{Observer, Phase, Rules, Share};

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Obstacle>(Share::default());
    rules.share::<NavLink>(Share::default());
    rules.before_tick(rebaking::next_order);
    rules.on_order(rebaking::carry_out);
    rules.on_server(Phase::BeforeCharacters, steering::steer_agents);
}

/// The most maps, and the most meshes, that a world keeps.
const MOST_KEPT: usize = 8;

/// Gives every context the means to find paths.
pub trait Navigate {
    /// A map of `area` with every [`Obstacle`] where it now is. It costs a look at each, and the
    /// ground under those that have changed, so ask once in a system. Drop it before asking again.
    ///
    /// A client knows only the obstacles that it can see.
    fn map(&self, area: Area, plane: Plane) -> Result<Arc<Map>, Error>;

    /// Where `agent` can walk among the static bodies, with each open [`NavLink`].
    ///
    /// The first call for an agent bakes it, so make that in `on_start` if the level is large. After
    /// static bodies change, a server keeps to the old mesh for the few ticks that it takes another
    /// thread to bake their tiles.
    fn nav_mesh(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error>;

    /// As [`nav_mesh`](Self::nav_mesh), but of the bodies as they are now. It waits for their tiles.
    fn nav_mesh_now(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error>;

    /// The velocity over the ground nearest to `wanted` with which a character will pass the others
    /// round it, and keep to `mesh` in doing so.
    fn avoid(&self, character: Entity, wanted: Vec2, mesh: &NavMesh) -> Vec2;
}

impl Navigate for Observer {
    fn map(&self, area: Area, plane: Plane) -> Result<Arc<Map>, Error> {
        maps::map(self, area, plane)
    }

    fn nav_mesh(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error> {
        let mut adopted = self.query::<&scenery::Adopted>();
        meshes::mesh(self, agent, adopted.iter().next().map(|adopted| &adopted.0))
    }

    fn nav_mesh_now(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error> {
        meshes::mesh(self, agent, None)
    }

    fn avoid(&self, character: Entity, wanted: Vec2, mesh: &NavMesh) -> Vec2 {
        steering::avoid(self, character, wanted, mesh)
    }
}
