//! Keeping up with what one player sees, at the cost of what has changed.
//!
//! An entity's level can change because it has, which is among the snapshot's changes, or because the player has,
//! which the grid answers for. The two are taken in turn: first the changes as seen from the old
//! anchor, and then the anchor's move through a world that stands still. Most moves can be seen
//! coming, and are made between snapshots.

use super::known::{Flag, Level};
use super::queues::distance;
use super::{ClientReplication, Scratch};
use crate::replication::entry::Entry;
use crate::replication::interest::{Place, ancestry};
use crate::replication::points::Ball;
use crate::replication::replicated_world::{Key, ReplicatedWorld};
use crate::replication::selection::members;
use crate::replication::warm::warm;
use tickwind_ecs::Entity;
use tickwind_sim::{PlayerId, Simulation};

/// A player is let in once this many of the nearest entities have arrived, and all that may be touched.
const AWAITED: usize = 1024;

/// What is needed to judge whether one player sees an entity.
struct Viewer<'a> {
    replicated: &'a ReplicatedWorld,
    world: Option<&'a Simulation>,
    player: PlayerId,
    entity: Entity,
    place: Place,
    /// The next snapshot to be sent.
    snapshot: u64,
}

impl ClientReplication {
    /// Works out what the replicated world's latest snapshot means for the player whose entity is `entity`.
    /// The `world` is needed only to ask the game's own rule.
    pub fn review(
        &mut self,
        replicated: &ReplicatedWorld,
        world: Option<&Simulation>,
        entity: Entity,
        scratch: &mut Scratch,
    ) {
        let (player, anchor) = (self.player, self.anchor);
        scratch.due.clear();
        if anchor.is_some() && !replicated.has_news() && replicated.interest.rule.is_none() {
            return;
        }
        let snapshot = replicated.snapshot;
        let viewer = |place| Viewer { replicated, world, player, entity, place, snapshot };
        if let Some(anchor) = anchor {
            self.apply_changes(&viewer(anchor), &mut scratch.heard);
            self.follow_movers(&viewer(anchor), &mut scratch.due);
        }
        let own = replicated.slot_of(entity.index()).and_then(|slot| replicated.entries.get(slot));
        let place = own.map(|entry| entry.place).unwrap_or_default();
        self.eye = place.position.unwrap_or(self.eye);
        if anchor.is_none_or(|anchor| replicated.interest.has_left(&anchor, &place)) {
            self.move_anchor(&viewer(place), &mut scratch.keys);
        } else if anchor.is_some_and(|anchor| replicated.interest.is_leaving(&anchor, &place)) {
            self.next_anchor = Some((entity, place));
        }
    }

    /// Spares the next review a move of the anchor. The replicated world must be as the last review saw it.
    pub fn look_ahead(&mut self, replicated: &ReplicatedWorld, scratch: &mut Scratch) {
        if let Some((entity, place)) = self.next_anchor.take() {
            let (player, snapshot) = (self.player, replicated.snapshot + 1);
            let viewer = Viewer { replicated, world: None, player, entity, place, snapshot };
            self.move_anchor(&viewer, &mut scratch.keys);
        }
    }

    fn apply_changes(&mut self, viewer: &Viewer<'_>, heard: &mut Vec<u64>) {
        let (replicated, place) = (viewer.replicated, &viewer.place);
        let (interest, kinds) =
            (&replicated.interest, Level::ALL.map(|level| level.kinds(replicated)));
        replicated.changes.selection.select(self.player, interest.outer_sight(place), heard);
        let heard = members(heard).map(|at| &replicated.changes.list[at]);
        self.known.warm(heard.clone().map(|change| change.key.slot));
        for change in heard {
            let mut level = self.known.get(change.key.slot).level();
            if change.relabelled || interest.may_flip(place, change.position, level >= Level::Near)
            {
                level = self.judge(viewer, change.key, change.reborn);
            }
            if change.kinds.overlaps(kinds[level as usize]) {
                self.queues.add(change.key, self.known.slot(change.key.slot));
            }
        }
    }

    /// Finds the steady movers that may be `due`, and judges those that may have come into view or left it.
    fn follow_movers(&mut self, viewer: &Viewer<'_>, due: &mut Vec<u64>) {
        let (ReplicatedWorld { motions, interest, .. }, place) = (viewer.replicated, &viewer.place);
        motions.steady.select(self.player, interest.outer_sight(place), due);
        if interest.goes_by_labels() {
            return;
        }
        self.known.warm_tracks(members(due));
        for track in members(due) {
            let mover = motions.mover(track);
            let is_seen = self.known.of_mover(track, mover.key.slot).level() >= Level::Near;
            if interest.may_flip(place, mover.position, is_seen) {
                self.judge(viewer, mover.key, false);
            }
        }
    }

    fn move_anchor(&mut self, viewer: &Viewer<'_>, doubtful: &mut Vec<Key>) {
        let before = self.anchor.replace(viewer.place);
        match &before {
            Some(before) => viewer.list_changes_since(before, doubtful),
            None => viewer.list_first_view(doubtful),
        }
        self.known.warm(doubtful.iter().map(|key| key.slot));
        warm(viewer.replicated.entries_at(doubtful.iter().copied()).map(Entry::sample_of_place));
        doubtful.drain(..).for_each(|key| _ = self.judge(viewer, key, false));
        if before.is_none() {
            self.await_the_nearest(viewer.replicated);
        }
    }

    /// Splits a newcomer's first view into what must arrive before play, and what may follow.
    fn await_the_nearest(&mut self, replicated: &ReplicatedWorld) {
        let (arrivals, eye) = (&mut self.queues.arrivals.list, self.eye);
        if arrivals.len() > AWAITED {
            let mut all: Vec<_> =
                arrivals.iter().map(|it| distance(replicated, eye, it.0)).collect();
            let reach = *all.select_nth_unstable_by(AWAITED, f64::total_cmp).1;
            let is_distant = |it: &mut (Key, u32)| distance(replicated, eye, it.0) > reach;
            self.queues.distant.list.extend(arrivals.extract_if(.., is_distant));
        }
        self.awaited = arrivals.len();
        arrivals.iter().for_each(|it| _ = self.known.slot(it.0.slot).set(Flag::Awaited, true));
    }

    /// Sets the level of `key`. After a change of level or of entity, all of it is sent afresh.
    fn judge(&mut self, viewer: &Viewer<'_>, key: Key, reborn: bool) -> Level {
        let before = self.known.get(key.slot).level();
        let entry = viewer.replicated.entries.get(key.slot);
        let seen = before >= Level::Near && !reborn;
        let level = entry.map_or(Level::Hidden, |entry| viewer.level_of(entry, seen));
        if level != before || (reborn && level != Level::Hidden) {
            let known = self.known.slot(key.slot);
            known.restart(level, viewer.snapshot);
            self.awaited -= usize::from(level == Level::Hidden && known.set(Flag::Awaited, false));
            self.queues.add(key, known);
        }
        level
    }
}

impl Viewer<'_> {
    /// Lists all that a newcomer may know anything of.
    fn list_first_view(&self, keys: &mut Vec<Key>) {
        let ReplicatedWorld { grid, interest, entries, to_everyone, .. } = self.replicated;
        let shows_from_afar =
            |it: &Entry| it.present.overlaps(*to_everyone) || it.place.owner == Some(self.player);
        let all = self.replicated.keys.iter();
        keys.extend(all.filter(|key| entries.get(key.slot).is_some_and(shows_from_afar)));
        keys.extend(grid.everywhere());
        grid.find(interest.sight(&self.place, false), None, keys);
    }

    /// Lists all that may look different from here than from `before`.
    fn list_changes_since(&self, before: &Place, keys: &mut Vec<Key>) {
        let ReplicatedWorld { grid, interest, .. } = self.replicated;
        let [inner, outer] = [false, true].map(|seen| interest.sight(&self.place, seen));
        let [was_inner, was_outer] = [false, true].map(|seen| interest.sight(before, seen));
        if interest.only_moved(before, &self.place) {
            // Two crescents: what the inner edge has swept in, and what the outer has left behind.
            grid.find(inner, was_inner.map(Ball::at_most), keys);
            grid.find(was_outer, outer.map(Ball::at_most), keys);
        } else {
            keys.extend(grid.everywhere());
            grid.find(inner, None, keys);
            grid.find(was_outer, inner.map(Ball::at_most), keys);
        }
    }

    fn level_of(&self, entry: &Entry, already_seen: bool) -> Level {
        let (interest, Some(entity)) = (&self.replicated.interest, entry.entity) else {
            return Level::Hidden;
        };
        let is_allowed = || {
            interest.rule.as_ref().is_none_or(|rule| {
                let game = self.world.expect("a rule is asked on the server's own thread");
                ancestry(game.world(), entity).all(|it| rule(game.observer(), self.entity, it))
            })
        };
        let level = if entry.place.owner == Some(self.player) {
            Level::Owned
        } else if interest.admits(&self.place, &entry.place, already_seen) && is_allowed() {
            Level::Near
        } else {
            Level::Far
        };
        if entry.present.overlaps(level.kinds(self.replicated)) { level } else { Level::Hidden }
    }
}
