//! Getting one client its [cues](super::cues), soon and without fail.

use super::cues::{Cue, Cues};
use crate::{Fate, PayloadId};
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_sim::Rules;

/// Each cue goes in this many packets in a row, since to wait for news of a loss takes a round trip.
const COPIES: u8 = 2;
/// How often a hash is sent while there are no cues.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// About what a cue takes besides its value, in bytes.
const CUE_BYTES: usize = 12;
/// The most packets whose fate is awaited.
const MAX_IN_FLIGHT: usize = 256;

#[derive(Default)]
pub(super) struct Prompter {
    /// Those that have not been delivered, by number, each with how many more times it is to be sent.
    undelivered: BTreeMap<u64, (Cue, u8)>,
    in_flight: VecDeque<(PayloadId, Vec<u64>)>,
    /// The number of the first since the client's state was last given whole, and that of the next.
    numbers: (u64, u64),
    sent_at: Tick,
}

impl Prompter {
    /// Drops all so far, since the client is being given the state that they led to.
    pub fn start_afresh(&mut self) {
        self.undelivered.clear();
        self.numbers.0 = self.numbers.1;
    }

    pub fn add(&mut self, cue: Cue) {
        self.undelivered.insert(self.numbers.1, (cue, COPIES));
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
                self.undelivered.entry(number).and_modify(|cue| cue.1 = COPIES);
            }
        }
    }

    /// What the cues of the next packet take.
    pub fn bytes_due(&self) -> usize {
        let due = self.undelivered.values().filter(|cue| cue.1 > 0);
        due.map(|cue| CUE_BYTES + cue.0.value.len()).sum()
    }

    pub fn is_due(&self, tick: Tick, rules: &Rules) -> bool {
        self.bytes_due() > 0 || tick.since(self.sent_at) >= rules.ticks_in(CHECK_EVERY)
    }

    /// The next packet. One that goes with a sync has all that the client may lack, and is never repeated.
    pub fn packet(&self, tick: Tick, (based_on, hash): (Tick, u32), with_sync: bool) -> Cues {
        let due = self.undelivered.iter().filter(|(_, cue)| with_sync || cue.1 > 0);
        let cues = due.map(|(&number, cue)| (number, cue.0.clone())).collect();
        Cues { cues, numbers: self.numbers, tick, based_on, hash }
    }

    /// Of a packet that did not go with a sync.
    pub fn note_sent(&mut self, id: PayloadId, packet: &Cues) {
        let numbers: Vec<_> = packet.cues.iter().map(|cue| cue.0).collect();
        numbers.iter().for_each(|&it| _ = self.undelivered.entry(it).and_modify(|cue| cue.1 -= 1));
        if self.in_flight.len() == MAX_IN_FLIGHT {
            self.settle(self.in_flight[0].0, Fate::Lost);
        }
        self.in_flight.push_back((id, numbers));
        self.sent_at = packet.tick;
    }
}
