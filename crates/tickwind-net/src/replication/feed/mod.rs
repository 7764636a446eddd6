//! What one client knows, and what it is to be told next.
//!
//! In each snapshot a feed [reviews](Feed::review) what its player sees, which queues entities, and
//! [sends](Feed::send) a record of each. A round trip later it [settles](Feed::settle) those records.

mod known;
mod packets;
mod view;

pub(crate) use packets::Scratch;

use super::interest::Place;
use super::ledger::{Key, Ledger};
use crate::row_table::RowTable;
use crate::{Fate, PayloadId};
use known::{Flag, Known, Level};
use std::collections::VecDeque;
use tickwind_ecs::Entity;
use tickwind_sim::PlayerId;

/// The slot of each record in one packet.
type Receipt = Vec<u32>;

pub(crate) struct Feed {
    player: PlayerId,
    /// By slot.
    known: RowTable<Known, 1024>,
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
    /// Those with news, of which the client already holds something.
    updates: Vec<Key>,
    /// Updates that there were no bytes for, each with how many snapshots it has waited.
    overdue: Vec<(Key, u16)>,
    /// Those that the client has yet to hear of, nearest last once sorted.
    arrivals: Vec<Key>,
    arrivals_sorted: bool,
}

impl Queues {
    #[inline]
    fn add(&mut self, key: Key, known: &mut Known) {
        if !known.set(Flag::Queued, true) {
            return;
        }
        if known.is(Flag::Told) {
            self.updates.push(key);
        } else {
            self.arrivals.push(key);
            self.arrivals_sorted = false;
        }
    }
}

impl Feed {
    pub fn new(player: PlayerId) -> Self {
        let (known, anchor, next_anchor, queues, in_flight, spare_receipts) = Default::default();
        Self { player, known, anchor, next_anchor, queues, awaited: 0, in_flight, spare_receipts }
    }

    /// Whether all that was in view on joining has been acknowledged.
    pub fn is_ready(&self) -> bool {
        self.anchor.is_some() && self.awaited == 0
    }

    /// Whether the client may know all that a bystander may of the entity at `index`.
    pub fn sees(&self, ledger: &Ledger, index: u32) -> bool {
        ledger.slot_of(index).is_some_and(|slot| self.level_at(slot) >= Level::Near)
    }

    #[inline]
    fn level_at(&self, slot: u32) -> Level {
        self.known.get(slot).map_or(Level::Hidden, |known| known.level())
    }

    /// Takes in what became of a payload, if it was one of this feed's.
    pub fn settle(&mut self, ledger: &Ledger, id: PayloadId, fate: Fate) {
        let Ok(at) = self.in_flight.binary_search_by_key(&id, |packet| packet.0) else { return };
        let Some((_, snapshot, mut receipt)) = self.in_flight.remove(at) else { return };
        for slot in receipt.drain(..) {
            let known = self.known.get_mut(slot).filter(|known| known.is_behind(snapshot));
            let Some(known) = known else { continue };
            if fate == Fate::Lost {
                self.queues.add(ledger.keys[slot as usize], known);
                continue;
            }
            known.acknowledge(snapshot);
            self.awaited -= usize::from(known.set(Flag::Awaited, false));
            known.set(Flag::Told, known.level() != Level::Hidden);
        }
        self.spare_receipts.push(receipt);
    }
}
