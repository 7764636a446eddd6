//! Turning a client's queues into payloads, within a budget.

use super::known::{Flag, Known, Level};
use super::packet::MAX_BITS;
use super::queues::{Arrivals, Queues, distance, sort_nearly_sorted};
use super::{ClientReplication, Scratch};
use crate::PayloadId;
use crate::protocol::Echo;
use crate::replication::entry::Entry;
use crate::replication::record::{Ages, Kind};
use crate::replication::replicated_world::{Key, ReplicatedWorld};
use crate::replication::selection::members;
use crate::replication::warm::warm;

/// What a packet's headers usually take, in bytes.
const HEADERS: usize = 20;
/// More than the head of a record by track can take, in bits.
const MAX_HEAD: usize = 64;
/// More than come into a running player's view at once, and few beside a newcomer's whole view.
const ARRIVALS_WARMED: usize = 256;

/// One snapshot on its way to one client.
struct Sending<'a> {
    replication: &'a mut ClientReplication,
    replicated: &'a ReplicatedWorld,
    scratch: &'a mut Scratch,
    echo: Option<Echo>,
    /// The bits of the payloads sent so far and their headers, and how many records they held.
    spent: usize,
    records: usize,
    send: &'a mut dyn FnMut(&[u8]) -> PayloadId,
}

impl ClientReplication {
    /// Sends the snapshot that has just been [reviewed](Self::review) with `scratch`. It stops at the first record
    /// past `budget` bytes, but sends at least one payload, which keeps the client's clocks going.
    pub fn send(
        &mut self,
        replicated: &ReplicatedWorld,
        scratch: &mut Scratch,
        echo: Option<Echo>,
        budget: usize,
        send: &mut dyn FnMut(&[u8]) -> PayloadId,
    ) {
        scratch.codebook.open_at(replicated.snapshot);
        let (budget, has_distant) = (
            budget.saturating_sub(HEADERS).saturating_mul(8),
            !self.queues.distant.list.is_empty(),
        );
        let mut sending =
            Sending { replication: self, replicated, scratch, echo, spent: 0, records: 0, send };
        // None of the queues may starve another.
        sending.add_arrivals(|all| &mut all.arrivals, budget / 8 * if has_distant { 3 } else { 4 });
        sending.add_arrivals(|all| &mut all.distant, budget / 2);
        sending.add_updates(budget);
        sending.add_arrivals(|all| &mut all.arrivals, budget);
        sending.add_arrivals(|all| &mut all.distant, budget);
        if sending.spent == 0 || !sending.scratch.packet.receipt.is_empty() {
            sending.send_packet();
        }
        self.queues.arrivals.wait();
    }
}

impl Sending<'_> {
    #[inline]
    fn bits(&self) -> usize {
        self.spent + self.scratch.packet.bit_len()
    }

    fn add_arrivals(&mut self, queue: fn(&mut Queues) -> &mut Arrivals, budget: usize) {
        let has_room = self.bits() < budget;
        let ClientReplication { queues, known, eye, .. } = self.replication;
        let arrivals = queue(queues);
        if arrivals.list.is_empty() || !has_room {
            return;
        }
        let next = &arrivals.list[arrivals.list.len().saturating_sub(ARRIVALS_WARMED)..];
        warm(self.replicated.entries_at(next.iter().map(|it| it.0)).map(Entry::sample_of_record));
        let is_awaited = |key: Key| known.get(key.slot).is(Flag::Awaited);
        arrivals.sort((self.replicated, *eye), is_awaited, &mut self.scratch.ranked);
        while self.bits() < budget
            && let Some((key, _)) = queue(&mut self.replication.queues).list.pop()
        {
            self.add_queued(key);
        }
    }

    fn add_updates(&mut self, budget: usize) {
        let records = |it: &Self| it.records + it.scratch.packet.receipt.len();
        let before = (self.bits(), records(self));
        if self.replication.queues.overdue.is_empty() {
            self.add_resting(budget);
            self.add_movers(budget);
        } else {
            self.add_by_priority(budget);
        }
        if let Some(mean) = (self.bits() - before.0).checked_div(records(self) - before.1) {
            self.replication.bits_an_update = mean.max(1);
        }
    }

    /// In order of index, which codes best. Queued movers are left to go with the others.
    fn add_resting(&mut self, budget: usize) {
        let (mut updates, motions) =
            (std::mem::take(&mut self.replication.queues.updates), &self.replicated.motions);
        sort_nearly_sorted(&mut updates, &mut self.scratch.keys);
        for key in updates.drain(..) {
            let known = self.replication.known.slot(key.slot);
            if let Some(track) = motions.track_of(key.slot).filter(|_| known.level() >= Level::Near)
            {
                known.set(Flag::Queued, false);
                let due = &mut self.scratch.due;
                due.resize(due.len().max(track / 64 + 1), 0);
                due[track / 64] |= 1 << (track % 64);
            } else if self.bits() < budget {
                self.add_queued(key);
            } else {
                self.replication.queues.overdue.push((key, 1));
            }
        }
        self.replication.queues.updates = updates;
    }

    /// In order of track. This loop is most of what a busy server does.
    fn add_movers(&mut self, budget: usize) {
        let (due, motions) = (std::mem::take(&mut self.scratch.due), &self.replicated.motions);
        for track in members(&due) {
            let (key, has_room) = (motions.mover(track).key, self.bits() < budget);
            let known = self.replication.known.of_mover(track, key.slot);
            if known.level() < Level::Near || known.is(Flag::Queued) {
                continue;
            }
            if has_room {
                let known = *known;
                self.add_mover(track, key, known);
            } else {
                known.set(Flag::Queued, true);
                self.replication.queues.overdue.push((key, 1));
            }
        }
        self.scratch.due = due;
    }

    /// When bytes are short, those whose turn it is are chosen first, and then written in the best order.
    fn add_by_priority(&mut self, budget: usize) {
        let (replicated, mut ranked) = (self.replicated, std::mem::take(&mut self.scratch.ranked));
        let count = budget.saturating_sub(self.bits()) / self.replication.bits_an_update + 1;
        let ClientReplication { queues, known, eye, .. } = self.replication;
        for track in members(&self.scratch.due) {
            let key = replicated.motions.mover(track).key;
            let known = known.of_mover(track, key.slot);
            if known.level() >= Level::Near {
                queues.add(key, known);
            }
        }
        queues.take_most_urgent(count, |key| distance(replicated, *eye, key), &mut ranked);
        for (rank, (key, _)) in &mut ranked {
            *rank = replicated.motions.track_of(key.slot).map_or(0, |track| track as u64 + 1);
        }
        ranked.sort_unstable();
        // The count is a guess. What it overspends by, the next snapshot has less.
        let limit = budget.saturating_add(budget / 2);
        for (_, (key, waited)) in ranked.drain(..) {
            if self.bits() < limit {
                self.add_queued(key);
            } else {
                self.replication.queues.overdue.push((key, waited.saturating_add(1)));
            }
        }
        self.scratch.ranked = ranked;
    }

    fn add_queued(&mut self, key: Key) {
        let known = self.replication.known.slot(key.slot);
        known.set(Flag::Queued, false);
        let known = *known;
        match self.replicated.motions.track_of(key.slot) {
            Some(track) if known.level() >= Level::Near => self.add_mover(track, key, known),
            _ if known.level() == Level::Hidden && !known.is(Flag::Told) => {}
            _ => self.add_by_index(key, known),
        }
    }

    #[inline(always)]
    fn add_mover(&mut self, track: usize, key: Key, known: Known) {
        let motions = &self.replicated.motions;
        match known.acked().and_then(|acked| motions.ages(track, acked, known.apart())) {
            Some(ages) if track >= self.scratch.packet.tracks.next => {
                self.add_by_track(track, key, known.level(), ages);
            }
            _ => self.add_by_index(key, known),
        }
    }

    #[inline(always)]
    fn add_by_track(&mut self, track: usize, key: Key, level: Level, ages: Ages) {
        let (replicated, Scratch { codebook, packet, .. }) = (self.replicated, &mut *self.scratch);
        let code = match level {
            Level::Owned => codebook.make(replicated, track, ages, level.kinds(replicated)),
            _ => codebook.shared(replicated, track, ages),
        };
        if packet.bit_len() + MAX_HEAD + code.bits().len() > MAX_BITS && !packet.receipt.is_empty()
        {
            self.send_packet();
        }
        self.scratch.packet.add_by_track((track, key.slot), ages, code, &self.scratch.codebook);
    }

    #[inline(never)]
    fn add_by_index(&mut self, key: Key, known: Known) {
        let Some(kind) = self.scratch.packet.add_by_index(self.replicated, key, known) else {
            self.send_packet();
            return self.add_by_index(key, known);
        };
        let known = self.replication.known.slot(key.slot);
        known.set(Flag::Told, true);
        if kind == Kind::Full {
            known.count_introduction(true);
        }
    }

    #[inline(never)]
    fn send_packet(&mut self) {
        let packet = &mut self.scratch.packet;
        self.spent += packet.bit_len() + 8 * HEADERS;
        self.records += packet.receipt.len();
        let id = (self.send)(packet.finish(self.replicated.tick, self.echo.take()));
        if !packet.receipt.is_empty() {
            let spare = self.replication.spare_receipts.pop().unwrap_or_default();
            let receipt = std::mem::replace(&mut packet.receipt, spare);
            self.replication.in_flight.push_back((id, self.replicated.snapshot, receipt));
        }
    }
}
