//! The meshes that a world has. Each is a function of an agent and of scenery, so it is a cache, and
//! the worlds of one game share it.

use super::scenery::{self, Solids, Survey};
use super::{MOST_KEPT, links};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use tickwind_nav::{Agent, Baking, Error, Link, NavMesh};
use tickwind_sim::Observer;

pub(super) type Baked = Result<Arc<NavMesh>, Error>;

/// Where the mesh of one agent and one scenery is put, by whichever world or thread is first.
pub(super) struct Slot {
    pub agent: Agent,
    key: u64,
    pub mesh: OnceLock<Baked>,
}

/// Every slot that some world holds. The lock is never held while baking.
#[derive(Default)]
struct Slots(Mutex<Vec<Weak<Slot>>>);

/// The slots that one world has used, the latest first.
#[derive(Default)]
pub(super) struct Held(Vec<Linked>);

struct Linked {
    slot: Arc<Slot>,
    /// The slot's mesh with the links that it was last asked for with.
    with: Option<(Vec<Link>, Arc<NavMesh>)>,
}

impl Held {
    /// The agents that have been asked for.
    pub fn agents(&self) -> Vec<Agent> {
        let mut agents = Vec::new();
        for agent in self.0.iter().map(|held| held.slot.agent) {
            agents.extend((!agents.contains(&agent)).then_some(agent));
        }
        agents
    }

    /// The agent's last mesh, to take tiles from.
    pub fn latest(&self, agent: &Agent) -> Option<Arc<NavMesh>> {
        let mut same = self.0.iter().filter(|held| held.slot.agent == *agent);
        same.find_map(|held| held.slot.mesh.get()?.clone().ok())
    }

    /// Puts a slot first. An agent keeps two: the adopted scenery's, and that of the bodies as they are.
    pub fn hold(&mut self, slot: Arc<Slot>) {
        let mut same = (0..self.0.len()).filter(|&at| self.0[at].slot.agent == slot.agent);
        same.nth(1).map(|older| self.0.remove(older));
        self.0.insert(0, Linked { slot, with: None });
        self.0.truncate(2 * MOST_KEPT);
    }
}

impl Slot {
    pub fn of(game: &Observer, agent: &Agent, key: u64) -> Arc<Self> {
        let slots = game.rules().cache::<Slots>();
        let mut slots = slots.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|slot| slot.strong_count() > 0);
        let known = slots.iter().filter_map(Weak::upgrade).find(|slot| slot.is_for(agent, key));
        known.unwrap_or_else(|| {
            let slot = Arc::new(Self { agent: *agent, key, mesh: OnceLock::new() });
            slots.push(Arc::downgrade(&slot));
            slot
        })
    }

    fn is_for(&self, agent: &Agent, key: u64) -> bool {
        self.key == key && self.agent == *agent
    }
}

pub(super) fn bake(agent: &Agent, earlier: Option<&NavMesh>, mut solids: Solids) -> Baked {
    let mut baking = Baking::new(agent, earlier)?;
    solids.try_for_each(|triangles| baking.add(triangles))?;
    baking.finish().map(Arc::new)
}

/// The mesh of a survey, or with none, of the scenery as it is.
pub(super) fn mesh(game: &Observer, agent: &Agent, survey: Option<&Survey>) -> Baked {
    let key = survey.map_or_else(|| scenery::key(game), |survey| survey.key);
    let held = &mut *game.cache::<Held>();
    match held.0.iter().position(|held| held.slot.is_for(agent, key)) {
        Some(at) => held.0[..=at].rotate_right(1),
        None => held.hold(Slot::of(game, agent, key)),
    }
    let baked = held.0[0].slot.mesh.get_or_init(|| {
        let solids = survey.map(|survey| survey.clone().solids(game.assets().clone()));
        bake(agent, held.latest(agent).as_deref(), solids.unwrap_or_else(|| scenery::solids(game)))
    });
    let (mesh, links, with) = (baked.clone()?, links::open(game), &mut held.0[0].with);
    if links.is_empty() {
        return Ok(mesh);
    }
    with.take_if(|with| with.0 != links);
    Ok(with.get_or_insert_with(|| (links.clone(), Arc::new(mesh.with_links(&links)))).1.clone())
}
