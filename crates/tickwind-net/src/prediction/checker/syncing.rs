//! Sending a client a sync, when it needs one.

use super::{CheckContext, FORESIGHT, MAX_REMEMBERED, PredictionChecker, Sent, SharedChecking};
use crate::PayloadId;
use crate::prediction::effort;
use crate::prediction::pacing::{Need, SMALL_SYNC};
use crate::prediction::search::body_of;
use crate::prediction::sync::{is_owned, state_syncs};
use crate::prediction::sync_writer::Request;
use crate::protocol::SYNC;
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_wire::{Data, Sink};

/// A right claim vouches for the client's state for this long.
const VOUCHES_FOR: Duration = Duration::from_millis(50);

impl PredictionChecker {
    /// Whether the client needs a sync, and is not about to get one that may do.
    fn is_due(&self, game: &CheckContext<'_>) -> bool {
        let Some(last) = self.sent.back() else { return true };
        let (simulation, rules, world) =
            (game.simulation, game.simulation.rules(), game.simulation.world());
        let is_others = |it: &&Entity| world.contains(**it) && !is_owned(world, **it, self.player);
        let (age, unanswered) = (simulation.tick().since(last.tick), Some(last.tick) != self.held);
        let is_overdue = age > 2 * game.lead + rules.ticks_in(game.round_trip * 2 + FORESIGHT);
        let is_cheap = !last.is_exact || last.bytes <= SMALL_SYNC;
        let is_wrong = self.wrong && (!unanswered || is_cheap || is_overdue);
        let regrouped = last.set != self.set
            && last.set.iter().filter(is_others).ne(self.set.iter().filter(is_others));
        let is_lost = last.lost && unanswered;
        if self.relaying_since.is_some() {
            // Until it has answered, all that was new to it would have to be sent again.
            return is_lost || (regrouped && (!unanswered || last.bytes <= SMALL_SYNC));
        }
        // It is made exact again as soon as that can be done.
        let is_promoted = self.is_exact && !last.is_exact;
        if !(is_wrong || regrouped || is_lost || is_promoted) {
            return false;
        }
        let is_astir = || {
            let mut others = self.set.iter().filter(is_others);
            others.any(|&it| body_of(simulation, it).is_none_or(|body| !body.is_asleep()))
        };
        let need = match () {
            () if is_wrong && !self.is_in_place => Need::Urgent,
            () if self.is_exact && (regrouped || !self.has_company) => Need::Urgent,
            () if self.is_exact || regrouped || is_lost || is_astir() => Need::Relaxed,
            () => Need::Idle,
        };
        age >= need.spacing(rules, (!last.is_exact).then_some(last.bytes))
    }

    /// Sends a sync if one is due. Says whether that has changed the set.
    pub fn correct(
        &mut self,
        game: &mut CheckContext<'_>,
        send: &mut impl FnMut(&[u8]) -> PayloadId,
    ) -> bool {
        if !self.has_turn || !self.is_due(game) {
            return false;
        }
        let (simulation, tick) = (game.simulation, game.simulation.tick());
        let mut has_changed = self.trim_set(game);
        if !self.is_exact || !self.gather(game) {
            if self.is_exact {
                self.stop_relaying(game);
                self.back_off.note_refusal(tick, simulation.rules());
            }
            if self.start_relaying(game) {
                has_changed = true;
            } else {
                if self.is_exact {
                    has_changed |= self.choose(game);
                    if !self.is_due(game) {
                        return has_changed;
                    }
                }
                self.gather(game);
            }
        }

        let SharedChecking { writer, hasher, payload, .. } = game.checking;
        let hash = hasher.hash(simulation, &self.owned.0, &self.set);
        payload.clear();
        payload.bits(SYNC.into(), 8);
        (tick, self.held.unwrap_or_default(), hash, [self.is_exact, self.has_company])
            .write(payload);
        writer.write(payload);
        Vec::from_iter(self.effects.iter().cloned()).write(payload);
        state_syncs(simulation, &self.owned.0, &self.set).write(payload);
        let is_relaying = self.relaying_since.is_some();
        is_relaying.then(|| self.sender.packet(tick, (tick, hash), true)).write(payload);
        let (id, bytes) = (send(payload.as_bytes()), payload.as_bytes().len());
        if self.sent.len() == MAX_REMEMBERED {
            self.sent.remove(1);
            self.agreed_at = Tick(0);
        }
        let (set, hash, contents, is_exact) =
            (self.set.clone(), (hash, tick), writer.contents(), self.is_exact);
        let sent = Sent { tick, id, set, hash, contents, is_exact, bytes, lost: false };
        self.sent.push_back(sent);
        if is_exact && !is_relaying {
            self.back_off.note_sent(tick, bytes);
        }
        self.bytes += bytes as u64;
        self.wrong = false;
        has_changed
    }

    /// The set was chosen up to a few ticks ago, and nothing hidden since may be sent. Says whether it
    /// has changed.
    fn trim_set(&mut self, game: &CheckContext<'_>) -> bool {
        let (world, chosen) = (game.simulation.world(), self.set.len());
        self.set.retain(|&entity| world.contains(entity) && (game.sees)(entity.index()));
        let kept = self.set.len();
        self.set.extend(&self.owned.0);
        self.set.sort_unstable();
        self.set.dedup();
        kept != chosen || kept != self.set.len()
    }

    /// Has the writer gather the set. False if it was to be exact, and is not worth its bytes.
    pub(super) fn gather(&self, game: &mut CheckContext<'_>) -> bool {
        let (simulation, tick) = (game.simulation, game.simulation.tick());
        let SharedChecking { writer, hasher, effort, .. } = game.checking;
        effort.spend(effort::SYNC + effort::SYNCED_ENTITY * self.set.len());
        // Any of the syncs that are on their way may be the one that the client has when this arrives.
        let vouched = tick.since(self.agreed_at) < simulation.rules().ticks_in(VOUCHES_FOR).max(1)
            && self.agreed_at > Tick(0)
            && self.sent.iter().all(|sent| sent.is_exact);
        let vouched = self.relaying_since.map_or(vouched, |since| self.held >= Some(since));
        let is_agreed = |it: Entity| {
            vouched && self.sent.iter().all(|sent| sent.set.binary_search(&it).is_ok())
        };
        let base = self.sent.front().filter(|sent| Some(sent.tick) == self.held);
        let request = Request {
            simulation,
            player: self.player,
            set: &self.set,
            sees: game.sees,
            is_agreed: &is_agreed,
            base: base.map_or(&[], |base| &base.contents),
        };
        if !self.is_exact {
            writer.gather_rough(&request, hasher);
            return true;
        }
        let most = match self.relaying_since {
            // It is sent only once.
            Some(_) => 2 * game.most_bytes,
            // With company it will soon be wrong again.
            None if self.is_crowded || !self.back_off.allows_large(tick) => 0,
            None => game.most_bytes,
        };
        writer.gather_exact(&request, hasher, most.max(SMALL_SYNC))
    }
}
