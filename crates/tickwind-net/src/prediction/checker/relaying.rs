//! When a client is relayed [writes](crate::prediction::writes) in place of syncs, and which.

use super::{CheckContext, PredictionChecker, SharedChecking};
use crate::PayloadId;
use crate::prediction::sync::{is_owned, lineage};
use crate::protocol::RELAY;
use tickwind_ecs::Tick;
use tickwind_sim::Owner;
use tickwind_wire::{Data, Sink};

/// A smaller set is cheap enough to be sent whenever it is wrong, which mends any fault a round trip sooner.
const LEAST_AREA: usize = 12;

impl PredictionChecker {
    /// Whether the area is worth relaying writes for. It is left in the search. `None` if it is over the budget or partly hidden.
    pub(super) fn find_area(&self, game: &mut CheckContext<'_>) -> Option<bool> {
        self.search(game, |it, search| it.choose_area(search))?;
        let search = &game.checking.search;
        Some(search.has_company && search.set.len() >= LEAST_AREA)
    }

    /// Makes the area the set and gathers all of it, in place of a rough sync. False if that cannot be done.
    pub(super) fn start_relaying(&mut self, game: &mut CheckContext<'_>) -> bool {
        let tick = game.simulation.tick();
        if self.is_slow || !self.relay_back_off.allows(tick) {
            return false;
        }
        let found = self.find_area(game);
        if found != Some(true) {
            self.relay_back_off.note_refusal(tick, found.is_none(), game.simulation.rules());
            return false;
        }
        self.relay_back_off.note_start(tick);
        let before = (self.set.clone(), self.is_exact, self.has_company, self.is_crowded);
        self.take_set(&game.checking.search);
        (self.relaying_since, self.is_exact) = (Some(tick), true);
        self.sender.start_afresh();
        self.recent.clear();
        let fits = self.gather(game);
        if !fits {
            self.stop_relaying(game);
            (self.set, self.is_exact, self.has_company, self.is_crowded) = before;
        }
        fits
    }

    /// Has the set chosen and sent again, if it was an area.
    pub(super) fn stop_relaying(&mut self, game: &CheckContext<'_>) {
        if self.relaying_since.take().is_some() {
            self.relay_back_off.note_end(game.simulation.tick(), game.simulation.rules());
            (self.wrong, self.is_in_place, self.agreed_at) = (true, false, Tick(0));
            self.review_due = true;
        }
    }

    /// Takes those of the tick just run that this player may know of.
    pub(super) fn collect_writes(&mut self, game: &CheckContext<'_>) {
        if self.relaying_since.is_none() {
            return;
        }
        let (world, rules) = (game.simulation.world(), game.simulation.rules());
        let writes = game.checking.recorder.writes().iter();
        self.recent
            .extend(writes.filter(|it| self.relayed.binary_search(&it.entity).is_ok()).cloned());
        if !game.is_snapshot {
            return;
        }
        for write in self.recent.drain(..) {
            let is_private = rules.shared()[usize::from(write.kind)].share().audience.is_private();
            let is_shown = world.contains(write.entity) && (game.sees)(write.entity.index());
            if is_shown && (!is_private || is_owned(world, write.entity, self.player)) {
                self.sender.add(write);
            }
        }
        if self.sender.bytes_due() > game.most_relay_bytes {
            self.stop_relaying(game);
        }
    }

    /// Sends the writes that are due, and asks for those of the next tick.
    pub fn relay(
        &mut self,
        game: &mut CheckContext<'_>,
        send: &mut impl FnMut(&[u8]) -> PayloadId,
    ) {
        let Some(last) = self.sent.back().filter(|_| self.relaying_since.is_some()) else { return };
        let (simulation, world) = (game.simulation, game.simulation.world());
        let SharedChecking { hasher, payload, recorder, .. } = game.checking;
        let steered = last.set.iter().filter(|&&member| world.has::<Owner>(member));
        self.relayed.clear();
        self.relayed.extend(steered.flat_map(|&it| lineage(world, it)));
        self.relayed.retain(|it| last.set.binary_search(it).is_ok());
        self.relayed.sort_unstable();
        recorder.want(self.relayed.iter().copied());

        if game.is_snapshot && self.sender.is_due(simulation.tick(), simulation.rules()) {
            let hash = hasher.hash(simulation, &self.owned.0, &last.set);
            let packet = self.sender.packet(simulation.tick(), (last.tick, hash), false);
            payload.clear();
            payload.bits(RELAY.into(), 8);
            packet.write(payload);
            self.sender.note_sent(send(payload.as_bytes()), &packet);
            self.bytes += payload.as_bytes().len() as u64;
        }
    }
}
