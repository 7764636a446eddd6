//! The server's side of one client's prediction: checking it, and putting it right.

use super::effort::{self, Effort};
use super::hasher::SetHasher;
use super::reach::{AlwaysPredicted, Reach, Search};
use super::sync::{is_owned, rough_place, state_syncs};
use super::sync_writer::SyncWriter;
use crate::protocol::{Claim, SYNC};
use crate::tick_map::TickMap;
use crate::{Fate, PayloadId};
use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::{Message, Owner, PlayerId, Simulation};
use tickwind_wire::{BitWriter, Data, Sink};

/// How often the set is chosen again.
const REVIEW_EVERY: Duration = Duration::from_millis(66);
/// Longer than any gap between snapshots that is of use, so that what is in view has caught up.
const STILLNESS: Duration = Duration::from_secs(1);
/// How far ahead a touch is foreseen, on top of the client's own lead.
const FORESIGHT: Duration = Duration::from_millis(120);
/// The least time between two syncs, so that a crowd costs a bounded share of the tick.
const MIN_SPACING: Duration = Duration::from_millis(33);
/// A sync of at most this many bytes is sent again while an earlier one is still on its way.
const SMALL_SYNC: usize = 1000;
/// How far out a player may be among bodies that it cannot predict, in steps of 1/32 m, and for
/// how long, since the rest of its state may have drifted too.
const TOLERANCE: u8 = 2;
const TOLERATED_FOR: Duration = Duration::from_secs(1);
/// How long a player's effects are remembered, to confirm or cancel those that it predicted.
pub(super) const EFFECT_MEMORY: Duration = Duration::from_millis(500);
/// The most syncs remembered for a client that acknowledges none, and the most effects.
const MAX_REMEMBERED: usize = 64;

/// One sync as it was sent.
struct Sent {
    tick: Tick,
    id: PayloadId,
    set: Vec<Entity>,
    /// The hash of that set, and the tick at which it was worked out.
    hash: (u32, Tick),
    /// In order.
    digests: Vec<u64>,
    bytes: usize,
    lost: bool,
}

/// The work and the memory that all checkers share.
#[derive(Default)]
pub(crate) struct SharedChecking {
    /// The last tick that changed anything that is shared, and the last that changed an owner.
    changed: Tick,
    owners_changed: Tick,
    effort: Effort,
    writer: SyncWriter,
    hasher: SetHasher,
    search: Search,
    payload: BitWriter,
}

impl SharedChecking {
    /// To be called after every tick, with the effort that is allowed in a second.
    pub fn follow(&mut self, simulation: &Simulation, effort: usize) {
        self.effort.begin_tick(effort / simulation.rules().tick_rate as usize);
        let pinned = simulation.world().changes_since::<AlwaysPredicted>(simulation.tick() - 1);
        if self.hasher.follow(simulation) || pinned.count() > 0 {
            self.changed = simulation.tick();
        }
        if simulation.world().changes_since::<Owner>(simulation.tick() - 1).next().is_some() {
            self.owners_changed = simulation.tick();
        }
    }

    /// Checkers are to work in order of seat, from this one round to the one before it.
    pub fn first_in_line(&self) -> PlayerId {
        self.effort.first_in_line()
    }
}

/// What the server knows of one session, when it judges that session's prediction.
pub(crate) struct CheckContext<'a> {
    pub simulation: &'a Simulation,
    /// Whether the client may know of the entity at an index.
    pub sees: &'a dyn Fn(u32) -> bool,
    pub checking: &'a mut SharedChecking,
    pub round_trip: Duration,
    /// How many ticks of input the client has sent ahead.
    pub lead: u64,
    pub most: usize,
}

pub(crate) struct PredictionChecker {
    player: PlayerId,
    /// What the player owns, in order, and the tick at which that was found.
    owned: (Vec<Entity>, Option<Tick>),
    /// In order.
    set: Vec<Entity>,
    /// Whether the set holds all that is within reach. If not, the client meets the rest at their
    /// rounded poses, and is held to a tolerance instead of to every bit.
    complete: bool,
    review_due: bool,
    /// Whether the server has effort to spare for this player in this tick.
    has_turn: bool,
    /// From the one that the client last said it holds, oldest first.
    sent: VecDeque<Sent>,
    /// By the tick that each is about.
    claims: TickMap<Option<Claim>>,
    /// The sync that the client last said it holds.
    held: Option<Tick>,
    /// Whether the last claim checked was wrong, or said that the client had nothing.
    wrong: bool,
    effects: VecDeque<(Tick, Entity, Message)>,
    /// Claims found wrong.
    pub mismatches: u64,
    /// Bytes of syncs sent.
    pub bytes: u64,
}

impl PredictionChecker {
    pub fn new(player: PlayerId) -> Self {
        let (owned, set, sent, claims, effects) = Default::default();
        Self {
            player,
            owned,
            set,
            complete: true,
            review_due: true,
            has_turn: false,
            sent,
            claims,
            held: None,
            wrong: true,
            effects,
            mismatches: 0,
            bytes: 0,
        }
    }

    /// The predicted set, in order.
    pub fn set(&self) -> &[Entity] {
        &self.set
    }

    /// Notes what the client holds its state at `tick` to be. The caller bounds `tick`.
    pub fn take_claim(&mut self, tick: Tick, claim: Option<Claim>) {
        self.claims.insert(tick, claim);
    }

    pub fn note_effect(&mut self, simulation: &Simulation, source: Entity, effect: &Message) {
        if is_owned(simulation.world(), source, self.player) {
            self.effects.drain(..(self.effects.len() + 1).saturating_sub(MAX_REMEMBERED));
            self.effects.push_back((simulation.tick(), source, effect.clone()));
        }
    }

    pub fn settle(&mut self, id: PayloadId, fate: Fate) {
        if let Some(last) = self.sent.back_mut().filter(|last| last.id == id) {
            last.lost = fate == Fate::Lost;
        }
    }

    /// Checks the claim about the tick just run, and now and then chooses the set again. Says
    /// whether the set has changed.
    pub fn review(&mut self, game: &mut CheckContext<'_>) -> bool {
        let (simulation, rules) = (game.simulation, game.simulation.rules());
        let tick = simulation.tick();
        if self.owned.1 < Some(game.checking.owners_changed) {
            self.owned.0.clear();
            self.owned.0.extend(simulation.world().each_with(Owner(self.player)));
            self.owned.1 = Some(tick);
        }
        while let Some((about, claim)) = self.claims.pop_through(tick) {
            self.check(game, about, claim);
        }
        while self
            .effects
            .pop_front_if(|effect| effect.0 <= tick - rules.ticks_in(EFFECT_MEMORY))
            .is_some()
        {}

        let turn = (tick.0 + u64::from(self.player.0)).is_multiple_of(rules.ticks_in(REVIEW_EVERY));
        // A world in which nothing shared has changed for a while has the same sets, unless it hides some.
        let is_still = tick.since(game.checking.changed) > rules.ticks_in(STILLNESS);
        let is_in_view = || self.set.iter().all(|member| (game.sees)(member.index()));
        self.review_due |= (turn && !(is_still && is_in_view())) || self.set.is_empty();
        self.has_turn = game.checking.effort.admits(self.player);
        if !self.has_turn || !std::mem::take(&mut self.review_due) {
            return false;
        }
        // A newcomer must be known a round trip before the touch, and its sync may need a second try.
        let horizon =
            (FORESIGHT + game.round_trip * 2).as_secs_f32() + game.lead as f32 * rules.dt();
        let visible = |entity: Entity| (game.sees)(entity.index());
        let reach = Reach {
            simulation,
            player: self.player,
            owned: &self.owned.0,
            horizon,
            most: game.most,
            visible: &visible,
            before: &self.set,
        };
        let search = &mut game.checking.search;
        self.complete = reach.closure(search);
        game.checking.effort.spend(search.effort);
        let changed = self.set != search.set;
        self.set.clone_from(&search.set);
        changed
    }

    fn check(&mut self, game: &mut CheckContext<'_>, about: Tick, claim: Option<Claim>) {
        let simulation = game.simulation;
        let basis =
            claim.and_then(|claim| self.sent.iter().position(|sent| sent.tick == claim.based_on));
        let (Some(claim), Some(basis)) = (claim, basis) else {
            // An old claim that was overtaken says nothing. No claim at all asks for a sync.
            self.wrong |= claim.is_none_or(|claim| Some(claim.based_on) >= self.held);
            return;
        };
        self.sent.drain(..basis);
        self.held = Some(claim.based_on);
        if about == simulation.tick() {
            let Sent { set, hash, .. } = &mut self.sent[0];
            if hash.1 < game.checking.changed {
                *hash = (game.checking.hasher.hash(simulation, &self.owned.0, set), about);
            }
            self.wrong = hash.0 != claim.hash;
            self.mismatches += u64::from(self.wrong);
            if !self.wrong || self.complete {
                return;
            }
            let mut axes = rough_place(simulation, self.player).into_iter().zip(claim.place);
            let close = axes
                .all(|(actual, claimed)| actual.wrapping_sub(claimed).unsigned_abs() <= TOLERANCE);
            let last_sync = self.sent.back().map_or(claim.based_on, |last| last.tick);
            let recent = about.since(last_sync) < simulation.rules().ticks_in(TOLERATED_FOR);
            self.wrong = !close || !recent;
        }
    }

    /// Sends a sync if the client needs one and is not about to get one that may do. Says whether
    /// that has changed the set.
    pub fn correct(
        &mut self,
        game: &mut CheckContext<'_>,
        send: impl FnOnce(&[u8]) -> PayloadId,
    ) -> bool {
        let (simulation, player) = (game.simulation, self.player);
        let (tick, world) = (simulation.tick(), simulation.world());
        let is_others =
            |entity: &&Entity| world.contains(**entity) && !is_owned(world, **entity, player);
        let due = self.sent.back().is_none_or(|last| {
            let unanswered = Some(last.tick) != self.held;
            let worth_repeating = !unanswered
                || last.bytes <= SMALL_SYNC
                || tick.since(last.tick)
                    > 2 * game.lead + simulation.rules().ticks_in(game.round_trip * 2 + FORESIGHT);
            let regrouped = last.set != self.set
                && last.set.iter().filter(is_others).ne(self.set.iter().filter(is_others));
            ((last.lost && unanswered) || (self.wrong && worth_repeating) || regrouped)
                && tick.since(last.tick) >= simulation.rules().ticks_in(MIN_SPACING)
        });
        if !due || !self.has_turn {
            return false;
        }
        game.checking.effort.spend(effort::SYNC + effort::SYNCED_ENTITY * self.set.len());

        // The set was chosen up to a few ticks ago, and nothing hidden since may be sent.
        let chosen = self.set.len();
        self.set.retain(|&entity| world.contains(entity) && (game.sees)(entity.index()));
        let kept = self.set.len();
        self.set.extend(&self.owned.0);
        self.set.sort_unstable();
        self.set.dedup();
        let base = self.sent.front().filter(|sent| Some(sent.tick) == self.held);
        let SharedChecking { writer, hasher, payload, .. } = game.checking;
        writer.gather(simulation, player, &self.set, hasher, game.sees);
        let mut digests: Vec<_> = writer.digests().collect();
        digests.sort_unstable();

        let hash = hasher.hash(simulation, &self.owned.0, &self.set);
        payload.clear();
        payload.bits(SYNC.into(), 8);
        (tick, self.held.unwrap_or_default(), hash).write(payload);
        writer.write_parts(base.map_or(&[], |base| &base.digests), payload);
        Vec::from_iter(self.effects.iter().cloned()).write(payload);
        state_syncs(simulation, &self.owned.0, &self.set).write(payload);
        let (id, bytes) = (send(payload.as_bytes()), payload.as_bytes().len());
        if self.sent.len() == MAX_REMEMBERED {
            self.sent.remove(1);
        }
        let (set, hash) = (self.set.clone(), (hash, tick));
        self.sent.push_back(Sent { tick, id, set, hash, digests, bytes, lost: false });
        self.bytes += bytes as u64;
        self.wrong = false;
        kept != chosen || kept != self.set.len()
    }
}
