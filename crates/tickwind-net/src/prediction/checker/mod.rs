//! The server's side of one client's prediction: checking it, and putting it right.

mod relaying;
mod syncing;

use super::effort::Effort;
use super::hasher::SetHasher;
use super::pacing::{BackOff, RelayBackOff};
use super::relay_sender::RelaySender;
use super::search::{AlwaysPredicted, Chooser, Search};
use super::sync::{Place, is_owned};
use super::sync_writer::{Contents, SyncWriter};
use super::writes::{Write, WriteRecorder};
use crate::protocol::Claim;
use crate::tick_map::TickMap;
use crate::{Fate, PayloadId};
use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::{Message, Owner, PlayerId, Simulation};
use tickwind_wire::BitWriter;

/// How often the set is chosen again.
const REVIEW_EVERY: Duration = Duration::from_millis(66);
/// Longer than any gap between snapshots that is of use, so that what is in view has caught up.
const STILLNESS: Duration = Duration::from_secs(1);
/// How far ahead a touch is foreseen, on top of the client's own lead.
const FORESIGHT: Duration = Duration::from_millis(120);
/// How many metres out a player may be before a sync is urgent.
const TOLERANCE: f32 = 0.01;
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
    contents: Contents,
    is_exact: bool,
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
    pub recorder: WriteRecorder,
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
    /// The budget of a set, in awake bodies, and the most bytes in one sync.
    pub most: usize,
    pub most_bytes: usize,
    /// The most bytes of writes in one packet.
    pub most_relay_bytes: usize,
    /// What the client may see is known only as of a snapshot, so nothing is sent between two.
    pub is_snapshot: bool,
}

pub(crate) struct PredictionChecker {
    player: PlayerId,
    /// What the player owns, in order, and the tick at which that was found.
    owned: (Vec<Entity>, Option<Tick>),
    /// In order.
    set: Vec<Entity>,
    /// Whether the set holds all that is within reach. If not, it is sent roughly.
    is_exact: bool,
    /// Whether another player steers any member, and whether one is within reach of any.
    has_company: bool,
    is_crowded: bool,
    back_off: BackOff,
    /// Since when the set has been a whole area, which the client keeps exact by writes.
    relaying_since: Option<Tick>,
    relay_back_off: RelayBackOff,
    sender: RelaySender,
    /// The members whose writes are being recorded.
    relayed: Vec<Entity>,
    /// Their writes since the last snapshot.
    recent: Vec<Write>,
    /// Whether the client has said that it has no time for that.
    is_slow: bool,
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
    /// Whether it had the player's own things about where they are.
    is_in_place: bool,
    /// The tick of the last claim that was right.
    agreed_at: Tick,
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
            is_exact: true,
            has_company: false,
            is_crowded: false,
            back_off: BackOff::default(),
            relaying_since: None,
            relay_back_off: RelayBackOff::default(),
            sender: RelaySender::default(),
            relayed: Vec::new(),
            recent: Vec::new(),
            is_slow: false,
            review_due: true,
            has_turn: false,
            sent,
            claims,
            held: None,
            wrong: true,
            is_in_place: false,
            agreed_at: Tick(0),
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
        self.sender.settle(id, fate);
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
        self.collect_writes(game);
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
        self.review_due |=
            (turn && !(is_still && self.is_exact && is_in_view())) || self.set.is_empty();
        self.has_turn = game.checking.effort.admits(self.player);
        if !self.has_turn || !std::mem::take(&mut self.review_due) {
            return false;
        }
        self.choose(game)
    }

    /// Says whether the set has changed.
    fn choose(&mut self, game: &mut CheckContext<'_>) -> bool {
        let (tick, rules) = (game.simulation.tick(), game.simulation.rules());
        if self.relaying_since.is_some() && self.find_area(game) != Some(true) {
            self.stop_relaying(game);
        }
        if self.relaying_since.is_none() {
            let is_tried = self.back_off.allows_exact(tick);
            self.is_exact = is_tried
                && self.search(game, |it, search| it.choose_all_in_reach(search)).is_some();
            if !self.is_exact {
                if is_tried {
                    self.back_off.note_refusal(tick, rules);
                }
                self.search(game, |it, search| it.choose_nearby(search));
            }
        }
        self.take_set(&game.checking.search)
    }

    fn search<T>(
        &self,
        game: &mut CheckContext<'_>,
        choose: impl FnOnce(&Chooser<'_>, &mut Search) -> T,
    ) -> T {
        let (simulation, rules) = (game.simulation, game.simulation.rules());
        let lag = (FORESIGHT + game.round_trip).as_secs_f32() + game.lead as f32 * rules.dt();
        let visible = |entity: Entity| (game.sees)(entity.index());
        let chooser = Chooser {
            simulation,
            player: self.player,
            owned: &self.owned.0,
            // A newcomer must be known a round trip before the touch, and its sync may need a second try.
            horizon: lag + game.round_trip.as_secs_f32(),
            lag,
            most: game.most,
            visible: &visible,
            before: &self.set,
        };
        let SharedChecking { search, effort, .. } = game.checking;
        let answer = choose(&chooser, search);
        effort.spend(std::mem::take(&mut search.effort));
        answer
    }

    /// Says whether the set has changed.
    fn take_set(&mut self, search: &Search) -> bool {
        let changed = self.set != search.set;
        self.set.clone_from(&search.set);
        self.has_company = search.has_company;
        self.is_crowded = search.has_company || search.reach.has_passed_over();
        changed
    }

    fn check(&mut self, game: &mut CheckContext<'_>, about: Tick, claim: Option<Claim>) {
        let simulation = game.simulation;
        let basis =
            claim.and_then(|claim| self.sent.iter().position(|sent| sent.tick == claim.based_on));
        let (Some(claim), Some(basis)) = (claim, basis) else {
            // An old claim that was overtaken says nothing. No claim at all asks for a sync.
            if claim.is_none_or(|claim| Some(claim.based_on) >= self.held) {
                (self.wrong, self.is_in_place, self.agreed_at) = (true, false, Tick(0));
                self.stop_relaying(game);
            }
            return;
        };
        self.sent.drain(..basis);
        self.held = Some(claim.based_on);
        self.is_slow = claim.is_slow;
        if self.relaying_since.is_some() {
            // Its hash is of a tick whose writes it could not have had, so it checks itself.
            if claim.is_slow || (claim.is_astray && self.held >= self.relaying_since) {
                self.mismatches += u64::from(claim.is_astray);
                self.stop_relaying(game);
            }
        } else if about == simulation.tick() {
            let Sent { set, hash, .. } = &mut self.sent[0];
            if hash.1 < game.checking.changed {
                *hash = (game.checking.hasher.hash(simulation, &self.owned.0, set), about);
            }
            self.wrong = hash.0 != claim.hash;
            self.mismatches += u64::from(self.wrong);
            self.agreed_at = if self.wrong { Tick(0) } else { about };
            self.is_in_place = !self.wrong
                || Place::of(simulation.world(), self.player).distance(claim.place) <= TOLERANCE;
            self.back_off.note_check(about, claim.based_on, !self.wrong, simulation.rules());
        }
    }
}
