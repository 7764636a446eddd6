//! The server's side of one client's prediction: checking it, and putting it right.

mod relaying;

use super::effort::{self, Effort};
use super::hasher::SetHasher;
use super::pacing::{BackOff, Need, RelayBackOff, SMALL_SYNC};
use super::relay_sender::RelaySender;
use super::search::{AlwaysPredicted, Chooser, Search, body_of};
use super::sync::{Place, is_owned, state_syncs};
use super::sync_writer::{Contents, Request, SyncWriter};
use super::writes::{Write, WriteRecorder};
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
/// How many metres out a player may be before a sync is urgent.
const TOLERANCE: f32 = 0.01;
/// A right claim vouches for the client's state for this long.
const VOUCHES_FOR: Duration = Duration::from_millis(50);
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
    fn gather(&self, game: &mut CheckContext<'_>) -> bool {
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
