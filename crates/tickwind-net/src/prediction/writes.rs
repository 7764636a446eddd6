//! What systems have written to players' entities, which is all that a client lacks to repeat a tick.
//!
//! Another player's input may hold a secret, but what it sets, such as a `Walker`, is replicated anyway.
//! So each change to such a component is *relayed*, with the moment of the tick by which it had been made.

use crate::protocol::MAX_TICK;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::{Entity, Tick, World};
use tickwind_sim::{Moment, Remote, Rules};
use tickwind_wire::{BitReader, BitWriter, Bytes, Data, DecodeError};

/// The most writes that a client keeps. A server that sends more has the client go astray, and nothing worse.
const MAX_KEPT: usize = 8192;

/// One component's new value.
#[derive(Data, Clone, Debug)]
pub(crate) struct Write {
    pub tick: Tick,
    /// Whether it was made after the bodies had moved.
    pub is_late: bool,
    pub entity: Entity,
    /// The component's place in [`Rules::shared`].
    pub kind: u16,
    /// Its exact form, or that it is absent.
    pub value: Bytes,
}

/// One packet of them.
#[derive(Data, Clone, Debug)]
pub(crate) struct Relay {
    /// Each with its number among all that this client has been given.
    pub writes: Vec<(u64, Write)>,
    /// The numbers of all since the last sync, up to the end of `tick`.
    pub numbers: (u64, u64),
    pub tick: Tick,
    /// That sync, and the hash that its set has at `tick`.
    pub based_on: Tick,
    pub hash: u32,
}

/// On the server, finds the writes of one tick.
#[derive(Default)]
pub(crate) struct WriteRecorder {
    /// Whose to look for in the next tick.
    wanted: Vec<Entity>,
    /// For each of those and each kind, as it last was.
    digests: Vec<Option<u64>>,
    writes: Vec<Write>,
}

impl WriteRecorder {
    pub(super) fn want(&mut self, entities: impl Iterator<Item = Entity>) {
        self.wanted.extend(entities);
    }

    /// Of the last tick.
    pub(super) fn writes(&self) -> &[Write] {
        &self.writes
    }

    /// To be called at each moment of every tick.
    pub fn note(&mut self, moment: Moment, world: &World, rules: &Rules) {
        if moment == Moment::Start {
            self.writes.clear();
            self.wanted.sort_unstable();
            self.wanted.dedup();
            self.digests.resize(self.wanted.len() * rules.shared().len(), None);
        }
        let is_telling = matches!(moment, Moment::BeforeMoving | Moment::End);
        let rows = self.wanted.iter().zip(self.digests.chunks_mut(rules.shared().len().max(1)));
        for (&entity, digests) in rows.filter(|row| world.contains(*row.0)) {
            for ((shared, before), kind) in rules.shared().iter().zip(digests).zip(0..) {
                let digest = shared.digest(world, entity);
                if std::mem::replace(before, digest) != digest && is_telling {
                    let (tick, mut value) = (world.tick() + 1, BitWriter::new());
                    // One with a NaN goes as absent, as it does in a sync.
                    _ = shared.write(world, entity, &mut value);
                    let (is_late, value) = (moment == Moment::End, value.as_bytes().into());
                    self.writes.push(Write { tick, is_late, entity, kind, value });
                }
            }
        }
        if moment == Moment::End {
            self.wanted.clear();
        }
    }
}

/// On a client, those that a replay may need.
#[derive(Default)]
pub(super) struct WriteLog {
    /// By tick and number.
    writes: BTreeMap<(Tick, u64), Write>,
    /// Every number below this has come or is of no use, and so have those that are listed.
    complete: u64,
    later: BTreeSet<u64>,
    /// The earliest tick that has a write which no replay has used.
    unused_from: Option<Tick>,
    /// The newest packet, without its writes, until its hash has been compared.
    check: Option<Relay>,
}

impl WriteLog {
    pub fn take(&mut self, mut packet: Relay, rules: &Rules) -> Result<(), DecodeError> {
        let is_bad = |write: &Write| {
            usize::from(write.kind) >= rules.shared().len() || write.tick >= MAX_TICK
        };
        if packet.writes.iter().any(|(_, write)| is_bad(write)) {
            return Err(DecodeError::Invalid("a write that is out of range"));
        }
        for (number, write) in packet.writes.drain(..) {
            let has_room = self.writes.len().max(self.later.len()) < MAX_KEPT;
            if number >= self.complete && has_room && self.later.insert(number) {
                self.unused_from =
                    Some(self.unused_from.map_or(write.tick, |it| it.min(write.tick)));
                self.writes.insert((write.tick, number), write);
            }
        }
        self.complete = self.complete.max(packet.numbers.0);
        while self.later.first().is_some_and(|&first| first <= self.complete) {
            let first = self.later.pop_first().unwrap_or_default();
            self.complete = self.complete.max(first.saturating_add(1));
        }
        if self.check.as_ref().is_none_or(|check| check.tick <= packet.tick) {
            self.check = Some(packet);
        }
        Ok(())
    }

    /// The first tick that has to be run again.
    pub fn take_unused(&mut self) -> Option<Tick> {
        self.unused_from.take()
    }

    /// A sync, a later tick and the hash that the set must have then, if every write up to that has been used.
    pub fn take_check(&mut self) -> Option<(Tick, Tick, u32)> {
        let is_ready =
            |check: &mut Relay| self.unused_from.is_none() && check.numbers.1 <= self.complete;
        self.check.take_if(is_ready).map(|check| (check.based_on, check.tick, check.hash))
    }

    pub fn forget_through(&mut self, tick: Tick) {
        while self
            .writes
            .first_entry()
            .filter(|it| it.key().0 <= tick)
            .map(|it| it.remove())
            .is_some()
        {}
    }

    /// Makes the writes of one moment of the open tick. Says whether there were any.
    pub fn apply(&self, moment: Moment, world: &mut World, rules: &Rules) -> bool {
        let is_late = match moment {
            Moment::BeforeMoving => false,
            Moment::End => true,
            Moment::Start | Moment::AfterMoving => return false,
        };
        let (tick, mut any) = (world.tick() + 1, false);
        for write in self.writes.range((tick, 0)..=(tick, u64::MAX)).map(|it| it.1) {
            if write.is_late == is_late
                && world.contains(write.entity)
                && !world.has::<Remote>(write.entity)
            {
                // If it is bad, the hashes will differ.
                let value = &mut BitReader::new(&write.value);
                _ = rules.shared()[usize::from(write.kind)].read(world, write.entity, value);
                any = true;
            }
        }
        any
    }
}
