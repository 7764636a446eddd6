//! Brings a server's meshes up to date with its scenery, off the tick.
//!
//! One order takes a survey, and a later one adopts it, when its meshes are ready. How long that takes
//! depends on the machine, but both orders are recorded. A replay follows them, and bakes as it goes.

use super::meshes::{self, Baked, Held, Slot};
use super::scenery::{self, Adopted, Pending, Solids, Survey};
use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_nav::{Baking, Error};
use tickwind_sim::{Authority, Observer};

/// With no other thread, this much is done before each tick.
const TRIANGLES_A_TICK: usize = 20_000;

#[derive(Component, Clone, Copy)]
pub(super) enum Rebake {
    Survey,
    Adopt,
}

#[derive(Default)]
struct BetweenTicks(bool);

/// Has a world rebake its navigation meshes a tile before each tick, as a browser
/// does, and not on another thread. A test then takes the same course each time it is run.
pub fn bake_between_ticks(world: &Observer) {
    world.cache::<BetweenTicks>().0 = true;
}

/// The key of the pending survey, and the baking of each of its meshes.
#[derive(Default)]
struct Work(Option<(u64, Vec<Job>)>);

struct Job {
    slot: Arc<Slot>,
    /// What is left, unless a thread is doing it.
    steps: Option<(Result<Baking, Error>, Solids)>,
}

pub(super) fn next_order(game: &Observer) -> Option<Rebake> {
    let mut pending = game.query::<&Pending>();
    let Some(Pending(survey)) = pending.iter().next() else {
        let adopted = game.query::<&Adopted>().iter().next().map(|adopted| adopted.0.key);
        let is_used = adopted.is_some() || !game.cache::<Held>().agents().is_empty();
        return (is_used && adopted != Some(scenery::key(game))).then_some(Rebake::Survey);
    };
    let (mut work, mut held) = (game.cache::<Work>(), game.cache::<Held>());
    work.0.take_if(|work| work.0 != survey.key);
    let (_, jobs) = work.0.get_or_insert_with(|| (survey.key, Vec::new()));
    for agent in held.agents() {
        if jobs.iter().all(|job| job.slot.agent != agent) {
            jobs.push(Job::start(game, &held, Slot::of(game, &agent, survey.key), survey));
        }
    }
    if let Some(job) = jobs.iter_mut().find(|job| job.slot.mesh.get().is_none()) {
        job.step();
        return None;
    }
    work.0.take()?.1.into_iter().for_each(|job| held.hold(job.slot));
    Some(Rebake::Adopt)
}

pub(super) fn carry_out(game: &mut Authority, order: Rebake) {
    let keeper = game.query::<Entity>().with::<Pending>().iter().next();
    let keeper = keeper.or_else(|| game.query::<Entity>().with::<Adopted>().iter().next());
    match (order, keeper) {
        (Rebake::Survey, keeper) => {
            game.settle_bodies();
            let (survey, keeper) = (Survey::take(game), keeper.unwrap_or_else(|| game.spawn(())));
            game.insert(keeper, Pending(survey));
        }
        (Rebake::Adopt, Some(keeper)) => {
            if let Some(Pending(survey)) = game.remove::<Pending>(keeper) {
                game.insert(keeper, Adopted(survey));
            }
        }
        (Rebake::Adopt, None) => {}
    }
}

impl Job {
    fn start(game: &Observer, held: &Held, slot: Arc<Slot>, survey: &Survey) -> Self {
        let (earlier, solids) =
            (held.latest(&slot.agent), || survey.clone().solids(game.assets().clone()));
        let may_spawn = !cfg!(target_family = "wasm") && !game.cache::<BetweenTicks>().0;
        let is_in_hand = may_spawn
            && (slot.mesh.get().is_some() || {
                let (slot, earlier, solids) = (slot.clone(), earlier.clone(), solids());
                let bake = move || {
                    _ = slot
                        .mesh
                        .get_or_init(|| meshes::bake(&slot.agent, earlier.as_deref(), solids))
                };
                std::thread::Builder::new().name("navigation".into()).spawn(bake).is_ok()
            });
        let steps = (!is_in_hand).then(|| (Baking::new(&slot.agent, earlier.as_deref()), solids()));
        Self { slot, steps }
    }

    fn step(&mut self) {
        let Some((baking, mut solids)) = self.steps.take() else { return };
        let next = baking.and_then(|mut baking| Ok((advance(&mut baking, &mut solids)?, baking)));
        let baked: Baked = match next {
            Ok((true, baking)) => return self.steps = Some((Ok(baking), solids)),
            Ok((false, baking)) => baking.finish().map(Arc::new),
            Err(error) => Err(error),
        };
        self.slot.mesh.get_or_init(|| baked);
    }
}

/// Does a tick's share of the baking. False if none was left.
fn advance(baking: &mut Baking, solids: &mut Solids) -> Result<bool, Error> {
    let mut added = 0;
    for triangles in solids {
        added += triangles.len();
        baking.add(triangles)?;
        if added >= TRIANGLES_A_TICK {
            return Ok(true);
        }
    }
    baking.bake_tile()
}
