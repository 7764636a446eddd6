//! What one client knows, and what it is to be told next.
//!
//! In each snapshot it [reviews](ClientReplication::review) what its player sees, which queues entities, and
//! [sends](ClientReplication::send) a record of each. A round trip later it [settles](ClientReplication::settle) those records.

mod known;
mod packets;
mod view;
mod warm;

pub(crate) use packets::Scratch;

use super::interest::Place;
use super::replicated_world::{Key, ReplicatedWorld};
use super::span::Span;
use crate::{Fate, PayloadId};
use known::{Flag, Knowledge, Known, Level};
use std::collections::VecDeque;
use tickwind_ecs::Entity;
use tickwind_sim::PlayerId;

/// The slots of the records in one packet.
type Receipt = Vec<Span>;

pub(crate) struct ClientReplication {
    player: PlayerId,
    known: Knowledge,
    /// The place that the player's view is measured from. It follows the player in steps.
    anchor: Option<Place>,
    /// The player's entity and its place in the latest snapshot, if the anchor is soon to follow.
    next_anchor: Option<(Entity, Place)>,
    queues: Queues,
    /// How many are [`Flag::Awaited`].
    awaited: usize,
    /// Each payload, with its snapshot.
    in_flight: VecDeque<(PayloadId, u64, Receipt)>,
    spare_receipts: Vec<Receipt>,
}

/// All that is [`Flag::Queued`], each in one list.
#[derive(Default)]
struct Queues {
    /// Those that have changed, of which the client already holds something.
    updates: Vec<Key>,
    /// Updates that there were no bytes for, each with how many snapshots it has waited.
    overdue: Vec<(Key, u32)>,
    /// Those that the client has yet to hear of, most urgent last once sorted. Each has the `backlog`
    /// at which it came.
    arrivals: Vec<(Key, u32)>,
    arrivals_sorted: bool,
    /// How many snapshots in a row have left some of those waiting.
    backlog: u32,
}

impl Queues {
    /// Queues `keys`, of all of which the same is `known`.
    #[inline]
    fn add(&mut self, keys: &[Key], known: &mut Known) {
        if !known.set(Flag::Queued, true) {
            return;
        }
        if known.is(Flag::Told) {
            self.updates.extend_from_slice(keys);
        } else {
            self.arrivals.extend(keys.iter().map(|&key| (key, self.backlog)));
            self.arrivals_sorted = false;
        }
    }
}

impl ClientReplication {
    pub fn new(player: PlayerId) -> Self {
        let (known, anchor, next_anchor, queues, in_flight, spare_receipts) = Default::default();
        Self { player, known, anchor, next_anchor, queues, awaited: 0, in_flight, spare_receipts }
    }

    /// Whether all that was in view on joining has been acknowledged.
    pub fn is_ready(&self) -> bool {
        self.anchor.is_some() && self.awaited == 0
    }

    /// Whether the client may know all that a bystander may of the entity at `index`.
    pub fn sees(&self, replicated: &ReplicatedWorld, index: u32) -> bool {
        replicated.slot_of(index).is_some_and(|slot| self.level_at(slot) >= Level::Near)
    }

    #[inline]
    fn level_at(&self, slot: u32) -> Level {
        self.known.get(slot).map_or(Level::Hidden, |known| known.level())
    }

    /// Takes in what became of a payload, if it was one of this client's snapshots.
    pub fn settle(&mut self, replicated: &ReplicatedWorld, id: PayloadId, fate: Fate) {
        // Fates come nearly in order, so it is at or near the front.
        let mut earlier = self.in_flight.iter().take_while(|packet| packet.0 <= id);
        let Some(at) = earlier.position(|packet| packet.0 == id) else { return };
        let Some((_, snapshot, mut receipt)) = self.in_flight.remove(at) else { return };
        self.known.warm(receipt.iter().map(|span| span.slots().start as u32));
        for span in receipt.drain(..) {
            self.known.change(span, |slots, known| match fate {
                _ if !known.is_behind(snapshot) => {}
                Fate::Lost => self.queues.add(&replicated.keys[slots], known),
                Fate::Delivered => {
                    known.acknowledge(snapshot);
                    self.awaited -= usize::from(known.set(Flag::Awaited, false)) * slots.len();
                    known.set(Flag::Told, known.level() != Level::Hidden);
                }
            });
        }
        self.spare_receipts.push(receipt);
    }
}
