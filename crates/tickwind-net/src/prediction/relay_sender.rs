//! Getting one client its [writes](super::writes), soon and without fail.

use super::writes::{Relay, Write};
use crate::{Fate, PayloadId};
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_sim::Rules;

/// Each write goes in this many packets in a row, since to wait for news of a loss takes a round trip.
const COPIES: u8 = 2;
/// How often a hash is sent while there are no writes.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// About what a write takes besides its value, in bytes.
const WRITE_BYTES: usize = 12;
/// The most packets whose fate is awaited.
const MAX_IN_FLIGHT: usize = 256;

#[derive(Default)]
pub(super) struct RelaySender {
    /// Those that have not been delivered, by number, each with how many more times it is to be sent.
    undelivered: BTreeMap<u64, (Write, u8)>,
    in_flight: VecDeque<(PayloadId, Vec<u64>)>,
    /// The number of the first since the client's state was last given whole, and that of the next.
    numbers: (u64, u64),
    sent_at: Tick,
}

impl RelaySender {
    /// Drops all so far, since the client is being given the state that they led to.
    pub fn start_afresh(&mut self) {
        self.undelivered.clear();
        self.numbers.0 = self.numbers.1;
    }

    pub fn add(&mut self, write: Write) {
        self.undelivered.insert(self.numbers.1, (write, COPIES));
        self.numbers.1 += 1;
    }

    pub fn settle(&mut self, id: PayloadId, fate: Fate) {
        let packet = self.in_flight.iter().position(|packet| packet.0 == id);
        for number in
            packet.and_then(|at| self.in_flight.remove(at)).into_iter().flat_map(|it| it.1)
        {
            if fate == Fate::Delivered {
                self.undelivered.remove(&number);
            } else if !self.in_flight.iter().any(|packet| packet.1.contains(&number)) {
                self.undelivered.entry(number).and_modify(|write| write.1 = COPIES);
            }
        }
    }

    /// What the writes of the next packet take.
    pub fn bytes_due(&self) -> usize {
        let due = self.undelivered.values().filter(|write| write.1 > 0);
        due.map(|write| WRITE_BYTES + write.0.value.len()).sum()
    }

    pub fn is_due(&self, tick: Tick, rules: &Rules) -> bool {
        self.bytes_due() > 0 || tick.since(self.sent_at) >= rules.ticks_in(CHECK_EVERY)
    }

    /// The next packet. One that goes with a sync has all that the client may lack, and is never repeated.
    pub fn packet(&self, tick: Tick, (based_on, hash): (Tick, u32), with_sync: bool) -> Relay {
        let due = self.undelivered.iter().filter(|(_, write)| with_sync || write.1 > 0);
        let writes = due.map(|(&number, write)| (number, write.0.clone())).collect();
        Relay { writes, numbers: self.numbers, tick, based_on, hash }
    }

    /// Of a packet that did not go with a sync.
    pub fn note_sent(&mut self, id: PayloadId, packet: &Relay) {
        let numbers: Vec<_> = packet.writes.iter().map(|write| write.0).collect();
        numbers
            .iter()
            .for_each(|&it| _ = self.undelivered.entry(it).and_modify(|write| write.1 -= 1));
        if self.in_flight.len() == MAX_IN_FLIGHT {
            self.settle(self.in_flight[0].0, Fate::Lost);
        }
        self.in_flight.push_back((id, numbers));
        self.sent_at = packet.tick;
    }
}
