//! What one client knows, and what it is to be told next.
//!
//! In each snapshot it [reviews](ClientReplication::review) what its player sees, which queues entities, and
//! [sends](ClientReplication::send) a record of each. A round trip later it [settles](ClientReplication::settle) those records.

mod known;
mod packet;
mod queues;
mod sending;
mod view;

use super::codebook::Codebook;
use super::interest::Place;
use super::replicated_world::{Key, ReplicatedWorld};
use crate::{Fate, PayloadId};
use known::{Flag, Knowledge, Level};
use packet::Packet;
use queues::{Queues, Ranked};
use std::collections::VecDeque;
use tickwind_ecs::Entity;
use tickwind_math::DVec3;
use tickwind_sim::PlayerId;

/// The slots of the records in one packet.
type Receipt = Vec<u32>;

/// Set in a receipt's slot if the record was a [glimpse](super::record::Kind::Glimpse).
const GLIMPSE: u32 = 1 << 31;

pub(crate) struct ClientReplication {
    player: PlayerId,
    known: Knowledge,
    /// Where the player was last.
    eye: DVec3,
    /// The place that the player's view is measured from. It follows the player in steps.
    anchor: Option<Place>,
    /// The player's entity and its place in the latest snapshot, if the anchor is soon to follow.
    next_anchor: Option<(Entity, Place)>,
    queues: Queues,
    /// How many are [`Flag::Awaited`].
    awaited: usize,
    /// What an update has lately taken, on average.
    bits_an_update: usize,
    /// Each payload, with its snapshot.
    in_flight: VecDeque<(PayloadId, u64, Receipt)>,
    spare_receipts: Vec<Receipt>,
}

/// Working memory. One serves a thread's clients in turn, so it stays in the cache.
#[derive(Default)]
pub(crate) struct Scratch {
    packet: Packet,
    codebook: Codebook,
    /// From a review until the sending that follows it: the tracks that may be due to the client.
    due: Vec<u64>,
    heard: Vec<u64>,
    keys: Vec<Key>,
    ranked: Vec<Ranked>,
}

impl ClientReplication {
    pub fn new(player: PlayerId) -> Self {
        let (known, eye, anchor, next_anchor, queues, in_flight, spare_receipts) =
            Default::default();
        Self {
            player,
            known,
            eye,
            anchor,
            next_anchor,
            queues,
            awaited: 0,
            bits_an_update: 64,
            in_flight,
            spare_receipts,
        }
    }

    /// Whether what was nearest on joining has been acknowledged.
    pub fn is_ready(&self) -> bool {
        self.anchor.is_some() && self.awaited == 0
    }

    /// Whether the client may know all that a bystander may of the entity at `index`.
    pub fn sees(&self, replicated: &ReplicatedWorld, index: u32) -> bool {
        replicated.slot_of(index).is_some_and(|slot| self.known.get(slot).level() >= Level::Near)
    }

    /// Takes in what became of a payload, if it was one of this client's snapshots.
    pub fn settle(&mut self, replicated: &ReplicatedWorld, id: PayloadId, fate: Fate) {
        // Fates come nearly in order, so it is at or near the front.
        let mut earlier = self.in_flight.iter().take_while(|packet| packet.0 <= id);
        let Some(at) = earlier.position(|packet| packet.0 == id) else { return };
        let Some((_, snapshot, mut receipt)) = self.in_flight.remove(at) else { return };
        self.known
            .warm_tracks(receipt.iter().map(|it| replicated.motions.last_track_of(it & !GLIMPSE)));
        for record in receipt.drain(..) {
            let (slot, is_glimpse) = (record & !GLIMPSE, record & GLIMPSE != 0);
            let known = self.known.perhaps_at(replicated.motions.last_track_of(slot), slot);
            match fate {
                _ if !known.is_behind(snapshot) => {}
                // A glimpse adds to a full record, and is nothing without one.
                _ if is_glimpse && (fate == Fate::Lost || !known.is(Flag::Acked)) => {}
                Fate::Lost => {
                    known.count_introduction(false);
                    self.queues.add(replicated.keys[slot as usize], known);
                }
                Fate::Delivered => {
                    known.acknowledge(snapshot);
                    self.awaited -= usize::from(known.set(Flag::Awaited, false));
                    known.set(Flag::Told, known.level() != Level::Hidden);
                }
            }
        }
        self.spare_receipts.push(receipt);
    }
}
