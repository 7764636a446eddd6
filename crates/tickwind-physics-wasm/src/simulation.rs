//! A world together with what the library leaves to its caller: the length of a step, the
//! characters' memories and their history, and which poses have yet to be read.

use crate::characters::Walker;
use crate::numbers::{Input, Output};
use crate::refusal::{Refusal, Result};
use std::collections::{BTreeMap, VecDeque};
use std::mem::{replace, take};
use std::rc::Rc;
use tickwind_physics::math::Digest;
use tickwind_physics::{BodyId, BodyRef, Error, Settings, World};

/// Shared with the history until one of them changes.
type Walkers = Rc<BTreeMap<BodyId, Walker>>;

pub struct Simulation {
    pub world: World,
    /// In seconds.
    pub time_step: f32,
    pub walkers: Walkers,
    /// The bodies that have been added or moved since their poses were last read.
    unread: BodySet,
    history: Option<History>,
}

/// One record for each commit that the world's own history holds, and one for what is uncommitted.
struct History {
    depth: usize,
    closed: VecDeque<Record>,
    open: Record,
}

/// What it takes to undo one step and the edits before it.
struct Record {
    walkers_before: Walkers,
    moved: BodySet,
}

impl Record {
    fn starting_with(walkers: &Walkers) -> Self {
        Self { walkers_before: walkers.clone(), moved: BodySet::default() }
    }
}

/// Ids, which may repeat or be of removed bodies until the set is tidied.
#[derive(Default)]
struct BodySet(Vec<BodyId>);

impl BodySet {
    /// Tidying only at a multiple of the world's size bounds the memory at a constant cost an id.
    fn extend(&mut self, ids: impl IntoIterator<Item = BodyId>, world: &World) {
        self.0.extend(ids);
        if self.0.len() > 4 * world.bodies().len() + 64 {
            self.sort();
            self.0.retain(|&id| world.body(id).is_some());
        }
    }

    /// The stable sort merges runs that are in order already, as each step's list is.
    fn sort(&mut self) {
        self.0.sort();
        self.0.dedup();
    }
}

/// Reads the options of a new world: its settings and its time step.
pub fn read_settings(input: &mut Input) -> Result<(Settings, f32)> {
    let (mut settings, time_step) = (Settings::default(), input.float());
    (settings.gravity, settings.substeps) = (input.vector(), input.bits());
    (settings.sleep, settings.bounce_threshold) = (input.flag(), input.float());
    settings.validate()?;
    if !(1e-6..=1.0).contains(&time_step) {
        return Err(Refusal(format!("timeStep is {time_step}, but must be from 1e-6 to 1 s")));
    }
    Ok((settings, time_step))
}

impl Simulation {
    pub fn new(world: World, time_step: f32) -> Self {
        let unread = BodySet(world.bodies().map(|body| body.id()).collect());
        Self { world, time_step, walkers: Walkers::default(), unread, history: None }
    }

    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>> {
        Ok(self.world.body(id).ok_or(Error::UnknownBody(id))?)
    }

    pub fn walker_mut(&mut self, id: BodyId) -> Option<&mut Walker> {
        let is_walker = self.walkers.contains_key(&id);
        is_walker.then(|| Rc::make_mut(&mut self.walkers).get_mut(&id)).flatten()
    }

    /// Notes that an edit has added, moved or removed a body.
    pub fn touch(&mut self, id: BodyId) {
        self.unread.extend([id], &self.world);
        if let Some(history) = &mut self.history {
            // Not tidied, since undoing a removal brings the body back.
            history.open.moved.0.push(id);
        }
    }

    pub fn step(&mut self) -> Result {
        if !self.walkers.is_empty() {
            for (&id, walker) in Rc::make_mut(&mut self.walkers) {
                walker.advance(&mut self.world, id, self.time_step)?;
            }
        }
        self.world.step(self.time_step)?;
        self.unread.extend(self.world.moved(), &self.world);
        self.commit();
        Ok(())
    }

    fn commit(&mut self) {
        let Some(history) = &mut self.history else { return };
        self.world.commit();
        history.open.moved.0.extend(self.world.moved());
        history.closed.push_back(replace(&mut history.open, Record::starting_with(&self.walkers)));
        if history.closed.len() > history.depth {
            history.closed.pop_front();
        }
    }

    pub fn keep_history(&mut self, depth: usize) {
        self.world.set_history(depth);
        self.history = (depth > 0).then(|| {
            let (mut closed, open) = match self.history.take() {
                Some(history) => (history.closed, history.open),
                None => (VecDeque::new(), Record::starting_with(&self.walkers)),
            };
            closed.drain(..closed.len().saturating_sub(depth));
            History { depth, closed, open }
        });
    }

    pub fn rewind(&mut self, steps: usize) -> Result {
        let history = self.history.as_mut().ok_or("there is no history; call keepHistory first")?;
        self.world.rewind(steps)?;
        let undone = history.closed.drain(history.closed.len() - steps..).rev();
        self.unread.extend(take(&mut history.open.moved.0), &self.world);
        for record in undone {
            self.unread.extend(record.moved.0, &self.world);
            history.open.walkers_before = record.walkers_before;
        }
        self.walkers = history.open.walkers_before.clone();
        Ok(())
    }

    /// Writes the id and the pose of each body that has moved since the last call, in id order.
    pub fn write_moved(&mut self, out: &mut Output) {
        self.unread.sort();
        for body in self.unread.0.drain(..).filter_map(|id| self.world.body(id)) {
            out.body(body.id());
            out.pose(body.pose());
        }
    }

    pub fn write_walkers(&self, out: &mut Output) {
        out.list(self.walkers.iter(), |out, (&id, walker)| {
            out.body(id);
            walker.write(out);
        });
    }

    /// With no characters it is the library's own hash.
    pub fn hash(&mut self) -> u64 {
        let hash = self.world.hash();
        if self.walkers.is_empty() {
            return hash;
        }
        let mut walkers = Output::default();
        self.write_walkers(&mut walkers);
        Digest::new(hash).bytes(&walkers.to_bytes()).finish()
    }
}
