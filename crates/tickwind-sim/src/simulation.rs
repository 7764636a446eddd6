//! One world, running one game.

use crate::blend::Log;
use crate::files::SaveInProgress;
use crate::past::Past;
use crate::state::States;
use crate::{
    Assets, Authority, Observer, Order, Outgoing, Phase, PlayerId, Predicted, Rules, Seed, body,
};
use std::fmt;
use std::sync::Arc;
use tickwind_ecs::{Difference, Image, RewindError, Tick, World};
use tickwind_physics as physics;

/// Whose machine a simulation is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It runs every system, for everything.
    Server,
    /// It runs the predicted systems, for what this player predicts.
    Client(PlayerId),
}

/// Two runs of one tick that should have been equal, and were not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick that differed.
    pub tick: Tick,
    /// The entity, component, field and both values, where both runs were at hand and it shows in
    /// a component.
    pub difference: Option<Box<Difference>>,
    /// The system that wrote it, if one did in this tick.
    pub system: Option<&'static str>,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "desync at tick {}", self.tick)?;
        match &self.difference {
            Some(difference) => write!(f, ": {difference}")?,
            None => write!(f, ": the hashes differ")?,
        }
        self.system.map_or(Ok(()), |system| write!(f, ", written by `{system}`"))
    }
}

/// A place in a tick. Between the middle two, characters and bodies move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before any order is carried out.
    Start,
    /// After the systems of [`Phase::BeforeCharacters`].
    BeforeMoving,
    /// Before those of [`Phase::AfterBodies`].
    AfterMoving,
    /// After the last system.
    End,
}

/// Is given the world at each [`Moment`], and says whether it has changed it.
type Visitor<'a> = dyn FnMut(Moment, &mut World, &Rules) -> bool + 'a;

/// An ECS and a physics world that step, rewind and hash as one.
pub struct Simulation {
    pub(crate) game: Authority,
    history: usize,
    sync_test: bool,
    pub(crate) saving: Option<SaveInProgress>,
    pub(crate) is_loaded: bool,
}

impl Simulation {
    /// The server's world as the rules' start-up functions leave it, at tick 1.
    pub fn start(rules: Arc<Rules>, assets: Assets, seed: impl Into<Seed>) -> Self {
        Self::start_after(Tick(0), rules, assets, seed)
    }

    /// As [`start`](Self::start), at the tick after `tick`.
    pub fn start_after(
        tick: Tick,
        rules: Arc<Rules>,
        assets: Assets,
        seed: impl Into<Seed>,
    ) -> Self {
        let seed: Seed = seed.into();
        let mut simulation = Self::empty(rules.clone(), assets, seed.public(), Role::Server);
        simulation.jump_to(tick);
        // Start-up counts as coming after every system, so that each sees its changes and events.
        (0..=simulation.systems().len()).for_each(|_| simulation.world_mut().begin_system());
        simulation.game.insert_resource(seed);
        let game = &simulation.game;
        game.assets.faults().for_each(|fault| game.emit(Outgoing::Fault(fault.into())));
        for build in &rules.on_start {
            simulation.game.run_server_code(build);
            simulation.game.settle_bodies();
        }
        simulation.commit();
        simulation
    }

    /// A world with nothing in it, at tick 0, and with this public [`seed`](Self::seed).
    pub fn empty(rules: Arc<Rules>, assets: Assets, public_seed: u64, role: Role) -> Self {
        let mut world = World::new();
        rules.prepare(&mut world);
        let settings = physics_settings(&rules);
        settings.validate().unwrap_or_else(|error| panic!("the game's rules are bad: {error}"));
        let physics = physics::World::new(settings);
        let past = Past::new(Log::new(rules.pose_blend));
        let (assets, states) = (assets.of(&rules), States::new(&rules));
        let (awaited, scenery, outbox, caches, moved) = Default::default();
        let observer = Observer {
            world,
            physics,
            rules,
            assets,
            awaited,
            scenery,
            public_seed,
            in_server_code: false,
            role,
            outbox,
            states,
            caches,
            moved,
        };
        Self {
            game: Authority {
                predicted: Predicted(observer, Default::default()),
                past,
                message_lag: None,
            },
            history: 0,
            sync_test: false,
            saving: None,
            is_loaded: false,
        }
    }

    /// Runs one tick.
    ///
    /// # Errors
    /// Only under [`set_sync_test`](Self::set_sync_test).
    pub fn step(&mut self, orders: &[Order]) -> Result<(), Desync> {
        self.step_visiting(orders, &mut |_, _, _| false)
    }

    /// The same with a `visitor`, which is how a server sees what systems write, and a client repeats that.
    pub fn step_visiting(
        &mut self,
        orders: &[Order],
        visitor: &mut Visitor<'_>,
    ) -> Result<(), Desync> {
        // A rewind would undo edits made between ticks too, so a tick that has any is not repeated.
        let repeat = self.sync_test && !self.world().has_open_edits();
        self.run_tick(orders, &mut |_, _| {}, visitor);
        if repeat { self.repeat_tick(orders) } else { Ok(()) }
    }

    /// Runs one tick, with no sync test, and shows `watch` the world as each of its
    /// [`systems`](Self::systems) has left it, with that system's number.
    pub fn step_watching(&mut self, orders: &[Order], watch: &mut dyn FnMut(usize, &Observer)) {
        self.run_tick(orders, watch, &mut |_, _, _| false);
    }

    fn run_tick(
        &mut self,
        orders: &[Order],
        watch: &mut dyn FnMut(usize, &Observer),
        visitor: &mut Visitor<'_>,
    ) {
        let (rules, game, mut begun) = (self.game.rules.clone(), &mut self.game, 0_usize);
        let mut run = |game: &mut Authority, system: &dyn Fn(&mut Authority)| {
            // This does what the last system left for later.
            game.world_mut().begin_system();
            begun.checked_sub(1).inspect(|&ended| watch(ended, game));
            begun += 1;
            system(game);
        };
        let mut visit = |game: &mut Authority, moment| {
            game.world_mut().flush();
            if visitor(moment, game.world_mut(), &rules) {
                game.settle_bodies();
            }
        };
        game.settle_bodies();
        visit(game, Moment::Start);
        run(game, &|game| game.run_server_code(|game| carry_out(orders, &rules, game)));
        for (number, phase) in rules.phases.iter().enumerate() {
            if number == Phase::BeforeBodies as usize {
                visit(game, Moment::BeforeMoving);
                run(game, &|game| body::move_characters(&mut game.predicted.0));
            } else if number == Phase::AfterBodies as usize {
                run(game, &|game| body::step(game));
                visit(game, Moment::AfterMoving);
            }
            phase.systems().for_each(|system| run(game, system));
        }
        visit(game, Moment::End);
        self.commit();
        watch(begun - 1, &self.game);
    }

    /// The orders that [plugins](Rules::before_tick) have for the next tick. A server asks once
    /// before each.
    pub fn plugin_orders(&self) -> impl Iterator<Item = Order> {
        self.game.rules.before_tick.iter().filter_map(|ask| ask(&self.game).map(Order::Custom))
    }

    /// The names of what a tick runs, in order.
    pub fn systems(&self) -> Vec<&'static str> {
        let mut names = vec!["joins, inputs and messages"];
        for (number, phase) in self.game.rules.phases.iter().enumerate() {
            names.extend((number == Phase::BeforeBodies as usize).then_some("characters"));
            names.extend((number == Phase::AfterBodies as usize).then_some("physics"));
            names.extend(phase.names());
        }
        names
    }

    /// Makes a tick of the edits since the last, and runs no system.
    pub(crate) fn commit_edits(&mut self) {
        self.game.settle_bodies();
        self.commit();
    }

    fn commit(&mut self) {
        let Authority { predicted: Predicted(game, _), past, .. } = &mut self.game;
        game.world.commit();
        game.moved = false;
        game.physics.commit();
        game.states.commit(&game.world);
        let reach = game.rules.ticks_in(game.rules.max_lag_compensation);
        if game.role == Role::Server && reach > 0 {
            past.record(game, reach + self.history as u64);
        }
    }

    /// Takes back the tick just run, runs it again, and compares.
    fn repeat_tick(&mut self, orders: &[Order]) -> Result<(), Desync> {
        let (tick, hash, image) = (self.tick(), self.hash(), self.world().image());
        let said = std::mem::take(self.game.predicted.0.outbox.get_mut());
        self.rewind_to(tick - 1).expect("the sync test keeps a history");
        self.step_watching(orders, &mut |_, _| {});
        self.game.outbox.replace(said);
        if self.hash() == hash { Ok(()) } else { Err(self.desync_from(&image)) }
    }

    /// Where this world parts from another's [`Image`] of the same tick.
    pub fn desync_from(&self, other: &Image) -> Desync {
        let difference = other.difference(&self.world().image());
        let system =
            difference.as_ref().and_then(|found| self.systems().get(found.writer?).copied());
        Desync { tick: self.tick(), difference: difference.map(Box::new), system }
    }

    /// Makes every tick run twice, with a rewind between, and fail at the first difference. It
    /// finds systems that depend on anything but the world. Each tick then costs a full copy.
    pub fn set_sync_test(&mut self, on: bool) {
        self.sync_test = on;
        self.set_history(self.history);
    }

    /// Keeps the means to undo up to `ticks` ticks. With 0, the default, nothing is copied.
    pub fn set_history(&mut self, ticks: usize) {
        self.history = ticks.max(self.sync_test.into());
        let game = &mut self.game.predicted.0;
        game.world.set_history(self.history);
        game.physics.set_history(self.history);
    }

    /// Undoes everything after `tick`, at the cost of what changed.
    pub fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        let ticks = self.tick().since(tick) as usize;
        let Authority { predicted: Predicted(game, _), past, .. } = &mut self.game;
        game.world.rewind_to(tick)?;
        game.physics.rewind(ticks).expect("the two histories are equally long");
        game.states.rewind_to(tick);
        game.awaited.rewound();
        game.scenery.rewind_to(tick);
        past.poses.rewind_to(tick);
        past.forget_trails();
        Ok(())
    }

    /// Carries on as if the last tick had been `tick`, with nothing before it to rewind to.
    pub fn jump_to(&mut self, tick: Tick) {
        self.game.settle_bodies();
        self.game.past.forget_trails();
        let game = &mut self.game.predicted.0;
        game.world.jump_to(tick);
        game.states.commit(&game.world);
        game.physics.commit();
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.world().tick()
    }

    /// A hash of the whole state, equal on all platforms. It costs what has changed since the last.
    pub fn hash(&mut self) -> u64 {
        let game = &mut self.game.predicted.0;
        game.world.hash().wrapping_add(game.physics.hash()).wrapping_add(game.states.hash())
    }

    /// Takes what the ticks since the last call had to say.
    pub fn drain_outgoing(&mut self) -> impl Iterator<Item = Outgoing> + '_ {
        self.game.predicted.0.outbox.get_mut().drain(..)
    }

    /// The rules being run.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.game.rules
    }

    /// What [public](Observer::public_rng) random numbers follow from. It tells nothing of the
    /// secret [`Seed`].
    pub fn seed(&self) -> u64 {
        self.game.public_seed
    }

    /// Whether it carries on from a save. Others may have seen that, so a server then begins with
    /// an [`Order::Reseed`].
    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    /// The world, as frames and bots see it.
    pub fn observer(&self) -> &Observer {
        &self.game
    }

    /// The entities and their components.
    pub fn world(&self) -> &World {
        &self.game.world
    }

    /// The same, to edit between ticks. Edits count as part of the next tick, and no recording
    /// holds them as orders.
    pub fn world_mut(&mut self) -> &mut World {
        self.game.world_mut()
    }

    /// The bodies. Each has the index of its entity as its id.
    pub fn physics(&self) -> &physics::World {
        &self.game.physics
    }

    /// Makes the bodies follow the edits that have been made to components since the last tick.
    pub fn settle_bodies(&mut self) {
        self.game.settle_bodies();
    }

    /// Lays another world's island over the same entities' bodies here.
    pub fn restore_island(&mut self, island: &physics::IslandState) -> Result<(), physics::Error> {
        self.game.settle_bodies();
        self.game.predicted.0.physics.restore_island(island)
    }
}

fn carry_out(orders: &[Order], rules: &Rules, game: &mut Authority) {
    orders.iter().for_each(|order| order.carry_out(rules, game));
}

pub(crate) fn physics_settings(rules: &Rules) -> physics::Settings {
    let mut settings = physics::Settings::default();
    (settings.gravity, settings.threads) = (rules.gravity, rules.physics_threads);
    (settings.substeps, settings.sleep) = (rules.substeps, rules.sleep);
    settings.bounce_threshold = rules.bounce_threshold;
    settings
}
