//! Turning a client's queues into payloads, within a budget.

use super::known::{Flag, Known, Level};
use super::warm::warm;
use super::{ClientReplication, Queues, Receipt};
use crate::protocol::{Echo, SNAPSHOT};
use crate::replication::codebook::Codebook;
use crate::replication::entry::Entry;
use crate::replication::record::{Cursor, Kind};
use crate::replication::replicated_world::{Key, ReplicatedWorld};
use crate::replication::span::Span;
use crate::{MAX_DATAGRAM, PayloadId};
use tickwind_math::DVec3;
use tickwind_wire::{BitWriter, Data, Sink};

/// What a packet's headers usually take, and the most that they do, in bytes.
const HEADERS: usize = 20;
const MAX_HEADERS: usize = 90;
/// An entity this many metres away is updated half as often as one at hand, when bytes are short.
const HALF_PRIORITY_DISTANCE: f64 = 15.0;
/// A snapshot of waiting makes an entity that is new to the client as urgent as one this many metres nearer.
const METRES_A_SNAPSHOT: f64 = 0.25;
/// Fewer are written sooner one by one than found.
const FEWEST_FOLLOWERS: usize = 8;
/// More than come into a running player's view at once, and few beside a newcomer's whole view.
const ARRIVALS_WARMED: usize = 256;

/// Working memory. One serves a thread's clients in turn, so it stays in the cache.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The records of the packet being filled.
    body: BitWriter,
    cursor: Cursor,
    receipt: Receipt,
    payload: BitWriter,
    codebook: Codebook,
    pub(super) keys: Vec<Key>,
    pub(super) places: Vec<u32>,
    ranked: Vec<(u64, (Key, u32))>,
}

/// One snapshot on its way to one client.
struct Sending<'a> {
    replication: &'a mut ClientReplication,
    replicated: &'a ReplicatedWorld,
    scratch: &'a mut Scratch,
    echo: Option<Echo>,
    /// The bytes of the payloads sent so far, and their headers.
    spent: usize,
    send: &'a mut dyn FnMut(&[u8]) -> PayloadId,
}

impl ClientReplication {
    /// Sends the replicated world's latest snapshot. It stops at the first record past `budget` bytes, but
    /// sends at least one payload, which keeps the client's clocks going.
    pub fn send(
        &mut self,
        replicated: &ReplicatedWorld,
        scratch: &mut Scratch,
        echo: Option<Echo>,
        budget: usize,
        send: &mut dyn FnMut(&[u8]) -> PayloadId,
    ) {
        scratch.codebook.open_at(replicated.snapshot);
        let mut sending = Sending { replication: self, replicated, scratch, echo, spent: 0, send };
        // Neither what is new nor what has changed may starve the other.
        sending.add_arrivals(budget / 2);
        if sending.replication.queues.overdue.is_empty() {
            sending.add_updates_in_order(budget);
        } else {
            sending.add_updates_by_priority(budget);
        }
        sending.add_arrivals(budget);
        if sending.spent == 0 || !sending.scratch.receipt.is_empty() {
            sending.send_packet();
        }
        let Queues { arrivals, backlog, .. } = &mut self.queues;
        *backlog = if arrivals.is_empty() { 0 } else { backlog.saturating_add(1) };
    }

    fn distance(&self, replicated: &ReplicatedWorld, key: Key) -> f64 {
        let eye = self.anchor.and_then(|anchor| anchor.position).unwrap_or(DVec3::ZERO);
        let position = replicated.entries.get(key.slot).and_then(|entry| entry.place.position);
        position.map_or(0.0, |at| at.distance(eye))
    }
}

impl Sending<'_> {
    fn has_room(&self, budget: usize) -> bool {
        self.spent + HEADERS + self.scratch.body.bit_len() / 8 < budget
    }

    fn add_arrivals(&mut self, budget: usize) {
        if self.replication.queues.arrivals.is_empty() || !self.has_room(budget) {
            return;
        }
        let arrivals = &self.replication.queues.arrivals;
        let next = &arrivals[arrivals.len().saturating_sub(ARRIVALS_WARMED)..];
        warm(self.replicated.entries_at(next.iter().map(|it| it.0)).map(Entry::sample_of_record));
        if !std::mem::replace(&mut self.replication.queues.arrivals_sorted, true) {
            self.sort_arrivals();
        }
        while self.has_room(budget)
            && let Some((key, _)) = self.replication.queues.arrivals.pop()
        {
            self.add_record(key);
        }
    }

    /// What was there on joining goes before what comes later, which could otherwise starve it.
    fn sort_arrivals(&mut self) {
        let Self { replication, replicated, scratch: Scratch { ranked, .. }, .. } = self;
        ranked.extend(replication.queues.arrivals.iter().map(|&(key, since)| {
            let late =
                replication.known.get(key.slot).is_some_and(|known| !known.is(Flag::Awaited));
            // Whole metres leave neighbours in order of index, which codes best.
            let metres =
                replication.distance(replicated, key) + f64::from(since) * METRES_A_SNAPSHOT;
            (u64::from(late) << 32 | u64::from(metres as u32), (key, since))
        }));
        ranked.sort_unstable();
        replication.queues.arrivals.clear();
        replication.queues.arrivals.extend(ranked.drain(..).rev().map(|(_, arrival)| arrival));
    }

    /// In order of index, which codes best.
    fn add_updates_in_order(&mut self, budget: usize) {
        let mut updates = std::mem::take(&mut self.replication.queues.updates);
        sort_nearly_sorted(&mut updates, &mut self.scratch.keys);
        let mut sent = 0;
        while sent < updates.len() && self.has_room(budget) {
            let room = (budget - self.spent - HEADERS).min(MAX_DATAGRAM - MAX_HEADERS);
            sent += self.add_plain_motions(&updates[sent..], room);
            if sent < updates.len() && self.has_room(budget) {
                self.add_record(updates[sent]);
                sent += 1;
            }
        }
        self.replication.queues.overdue.extend(updates.drain(..).skip(sent).map(|key| (key, 1)));
        self.replication.queues.updates = updates;
    }

    /// When bytes are short, an entity's turn comes sooner the nearer it is and the longer it has waited.
    fn add_updates_by_priority(&mut self, budget: usize) {
        let (mut ranked, queues) =
            (std::mem::take(&mut self.scratch.ranked), &mut self.replication.queues);
        let fresh = queues.updates.drain(..).map(|key| (key, 0));
        ranked.extend(queues.overdue.drain(..).chain(fresh).map(|update| (0, update)));
        for (rank, (key, waited)) in &mut ranked {
            let patience =
                1.0 + self.replication.distance(self.replicated, *key) / HALF_PRIORITY_DISTANCE;
            *rank = (patience / (f64::from(*waited) + 1.0)).to_bits();
        }
        ranked.sort_unstable();
        for (_, (key, waited)) in ranked.drain(..) {
            if self.has_room(budget) {
                self.add_record(key);
            } else {
                self.replication.queues.overdue.push((key, waited.saturating_add(1)));
            }
        }
        self.scratch.ranked = ranked;
    }

    /// Adds records for as long as they fit within `room` bytes and are of the commonest kind, quantised values
    /// alone. It writes what [`add_record`](Self::add_record) would, and returns how many.
    fn add_plain_motions(&mut self, keys: &[Key], room: usize) -> usize {
        let Scratch { body, cursor, receipt, codebook, .. } = &mut *self.scratch;
        let (table, motions) = (&mut self.replication.known, &self.replicated.motions);
        let (mut out, mut at, mut rest) = (std::mem::take(body), *cursor, keys);
        let spans = std::iter::from_fn(|| {
            let (&key, later) = rest.split_first()?;
            let (known, others) = table.rest_of_page(key.slot)?.split_first_mut()?;
            let (before, motion) = (*known, motions.of(key.slot)?);
            let acked = known.acked().filter(|&acked| motion.is_all_since(acked))?;
            let ages = (known.level() >= Level::Near).then(|| motion.ages(acked, known.apart()))?;
            let (head, code) = (at.motion_head(key.index, ages)?, codebook.code(motion, ages));
            if out.bit_len() + head.1 as usize + code.bits().len() > room * 8 {
                return None;
            }
            out.bits(head.0, head.1);
            codebook.write(code, &mut out);
            known.set(Flag::Queued, false);

            // Those next to it of which the same is known need none of that worked out again.
            let mut count = 0;
            if rest
                .get(FEWEST_FOLLOWERS)
                .is_some_and(|it| it.slot == key.slot + FEWEST_FOLLOWERS as u32)
            {
                let next = motion.followers(acked).zip(later.iter().zip(&*others));
                let alike = next.map_while(|((follower, slot), (key, known))| {
                    (key.slot == slot && *known == before).then_some(follower)
                });
                count = codebook.write_followers((motion, ages), alike, room * 8, &mut out);
                others[..count].fill(*known);
            }
            at = Cursor::after(rest[count].index, ages);
            rest = &later[count..];
            Some(Span::new(key.slot, 1 + count))
        });
        receipt.extend(spans);
        (*body, *cursor) = (out, at);
        keys.len() - rest.len()
    }

    fn add_record(&mut self, key: Key) {
        let known = self.replication.known.slot(key.slot);
        known.set(Flag::Queued, false);
        if known.level() == Level::Hidden && !known.is(Flag::Told) {
            return;
        }
        known.set(Flag::Told, true);
        let (known, start) = (*known, self.scratch.body.bit_len());
        self.write_record(key, known);
        if self.scratch.body.bit_len() > (MAX_DATAGRAM - MAX_HEADERS) * 8 && start > 0 {
            self.scratch.body.truncate(start);
            self.send_packet();
            self.write_record(key, known);
        }
        self.scratch.receipt.push(Span::new(key.slot, 1));
    }

    fn write_record(&mut self, key: Key, known: Known) {
        let Self { replicated, scratch: Scratch { body, cursor, codebook, .. }, .. } = self;
        if known.level() == Level::Hidden {
            return cursor.write_head(key.index, Kind::Gone, body);
        }
        let (visible, count) = (known.level().kinds(replicated), replicated.rules.shared().len());
        let entry = replicated.entries.get(key.slot).expect("every key has an entry");
        let may_move = entry.moves && known.level() >= Level::Near;
        let motion = may_move.then(|| replicated.motions.of(key.slot)).flatten();
        let exact = if motion.is_some() { visible & !replicated.moving } else { visible };
        match known.acked() {
            Some(acked) if motion.is_some() && entry.changed <= acked => {
                cursor.write_head(key.index, Kind::Motion, body);
            }
            Some(acked) => {
                cursor.write_head(key.index, Kind::Update, body);
                entry.write_changes(exact, acked, count, body);
                body.flag(motion.is_some());
            }
            None => {
                cursor.write_head(key.index, Kind::Full, body);
                let born = entry.entity.map_or(0, |entity| entity.generation());
                body.varint((replicated.tick.0 as u32).wrapping_sub(born).into());
                entry.write_all(exact, count, body);
                body.flag(motion.is_some());
            }
        }
        if let Some(motion) = motion {
            let ages = motion.ages(known.acked().unwrap_or(0), known.apart());
            cursor.write_ages(ages, body);
            let code = codebook.code(motion, ages);
            codebook.write(code, body);
        }
    }

    fn send_packet(&mut self) {
        let Scratch { body, cursor, receipt, payload, .. } = self.scratch;
        payload.clear();
        payload.bits(SNAPSHOT.into(), 8);
        let records: usize = receipt.iter().map(|span| span.slots().len()).sum();
        (self.replicated.tick, self.echo.take(), records).write(payload);
        payload.extend_aligned(body.as_bytes());
        self.spent += body.as_bytes().len() + HEADERS;
        let id = (self.send)(payload.as_bytes());
        if !receipt.is_empty() {
            let kept = std::mem::replace(
                receipt,
                self.replication.spare_receipts.pop().unwrap_or_default(),
            );
            self.replication.in_flight.push_back((id, self.replicated.snapshot, kept));
        }
        body.clear();
        *cursor = Cursor::default();
    }
}

/// Sorts a list that is a long rising run with a few strays, in one pass and a merge.
fn sort_nearly_sorted<T: Copy + Ord>(list: &mut [T], strays: &mut Vec<T>) {
    if list.is_sorted() {
        return;
    }
    let mut kept = 0;
    for at in 0..list.len() {
        if kept > 0 && list[at] < list[kept - 1] {
            // Either of the two may be the stray, so both go.
            strays.extend([list[kept - 1], list[at]]);
            kept -= 1;
        } else {
            list[kept] = list[at];
            kept += 1;
        }
    }
    strays.sort_unstable();
    while let Some(&stray) = strays.last() {
        let end = kept + strays.len() - 1;
        if kept > 0 && list[kept - 1] > stray {
            kept -= 1;
            list[end] = list[kept];
        } else {
            list[end] = stray;
            strays.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_list_ends_sorted() {
        let mut rng = tickwind_math::Rng::new(1);
        for len in 0..60 {
            let mut list: Vec<u32> =
                (0..len).map(|at| if rng.chance(0.3) { rng.below(60) } else { at }).collect();
            let (mut expected, mut strays) = (list.clone(), Vec::new());
            expected.sort_unstable();
            super::sort_nearly_sorted(&mut list, &mut strays);
            assert_eq!((list, strays), (expected, vec![]));
        }
    }
}
