//! Turns the sorted pairs and last step's contacts into this step's contacts, in the same order.

use super::impacts::Approaches;
use super::patches::{self, Patch};
use super::{seams, surfaces};
use crate::broad::Neighbours;
use crate::contact::{Contact, ContactPoint, Pair, UNCOLOURED};
use crate::narrow::{CONTACT_MARGIN, ManifoldPoint, reduce};
use crate::store::Store;
use crate::{Material, Settings, World};
use tickwind_math::Vec3;
use tickwind_math::portable::min;
use tickwind_workers::outputs;

/// The fewest pairs that are worth a thread.
const PAIRS_PER_BATCH: usize = 96;
/// A contact is reused until its bodies have shifted this many metres. That is well inside the
/// margin, so no point that was left out can have come to touch.
const MAX_SLACK: f32 = CONTACT_MARGIN / 4.0;
/// For small bodies the slack is this share of their thickness instead.
const SLACK_PER_SIZE: f32 = 0.05;
/// Patches of one pair whose normals are within this cosine (0.8°) share a contact.
const SHARED_NORMAL: f32 = 0.9999;
/// A new contact inherits from an old one whose normal is within this cosine (25°).
const RELATED_NORMAL: f32 = 0.9;
/// A point inherits from an old one within this share of the smaller body's reach.
const RELATED_POINT: f32 = 0.15;

/// One thread's output and working memory.
#[derive(Default)]
pub(super) struct Batch {
    contacts: Vec<Contact>,
    approaches: Approaches,
    /// The places of the pairs that may touch.
    close: Vec<u32>,
    /// The present owner's patches against static and kinematic bodies, in pair order.
    fixed: Vec<Patch>,
    patches: Vec<Patch>,
    order: Vec<usize>,
    points: Vec<ManifoldPoint>,
}

impl World {
    /// Wakes each sleeper that an active body has a contact with. Returns whether any woke.
    pub(super) fn wake_touched(&mut self) -> bool {
        let store = &self.store;
        let patches = &mut outputs(&mut self.scratch.batches, 1)[0].patches;
        let mut touched = Vec::new();
        for Neighbours { pair, .. } in store.broad.pairs.iter().filter(|it| it.has_sleeper) {
            let [a, b] = pair.slots.map(|slot| &store.broad[slot]);
            if !a.swept.overlaps(&b.swept) {
                continue;
            }
            patches.clear();
            patches::find(store, pair, Vec3::ZERO, patches);
            if !patches.is_empty() {
                touched.push(pair.slots[usize::from(a.active)]);
            }
        }
        touched.iter().for_each(|&slot| self.store.wake(slot));
        !touched.is_empty()
    }

    pub(super) fn collide(&mut self, dt: f32) {
        self.note_touching();
        let mut pairs = std::mem::take(&mut self.store.broad.pairs);
        let size = self.workers.batch_size(pairs.len(), PAIRS_PER_BATCH);
        let batches = outputs(&mut self.scratch.batches, pairs.len().div_ceil(size).max(1));
        let mut rest = &mut pairs[..];
        let shares = batches.iter_mut().map(|batch| {
            // A batch holds all of an owner's pairs or none.
            let last = rest.get(size - 1).map(|it| it.pair.ids.0);
            let end = rest.partition_point(|it| last.is_none_or(|last| it.pair.ids.0 <= last));
            (batch, rest.split_off_mut(..end).unwrap_or_default())
        });
        self.workers.for_each(shares, |(batch, pairs)| {
            batch.collide(&self.store, &self.settings, dt, pairs);
        });
        self.store.broad.pairs = pairs;
        self.store.broad.end_sifting();
        let approaches = batches.iter().map(|batch| (&batch.approaches, batch.contacts.len()));
        self.scratch.impacts.gather(approaches);
        if let [only] = batches {
            return self.store.replace_contacts(&mut only.contacts);
        }
        let all = &mut self.scratch.contacts;
        all.resize(batches.iter().map(|batch| batch.contacts.len()).sum(), Contact::default());
        let mut rest = &mut all[..];
        let places = batches.iter().map(|it| (rest.split_off_mut(..it.contacts.len()), it));
        self.workers.for_each(places, |(place, batch)| {
            place.expect("there is room for all").copy_from_slice(&batch.contacts);
        });
        self.store.replace_contacts(all);
    }
}

/// Walks the old contacts in step with the pairs.
#[derive(Clone, Copy)]
struct OldContacts<'a>(&'a [Contact]);

impl<'a> OldContacts<'a> {
    #[inline]
    fn of(&mut self, pair: &Pair) -> &'a [Contact] {
        let passed = self.0.iter().take_while(|old| old.pair.ids < pair.ids).count();
        let count = self.0[passed..].iter().take_while(|old| old.pair.ids == pair.ids).count();
        let (found, rest) = self.0[passed..].split_at(count);
        self.0 = rest;
        found
    }
}

impl Batch {
    fn collide(&mut self, store: &Store, settings: &Settings, dt: f32, pairs: &mut [Neighbours]) {
        self.contacts.clear();
        self.approaches.clear();
        let Some(first) = pairs.first() else { return };
        let start = store.contacts().partition_point(|old| old.pair.ids < first.pair.ids);
        let (mut old, mut close) =
            (OldContacts(&store.contacts()[start..]), std::mem::take(&mut self.close));
        store.broad.sift(pairs, &mut close);
        let (mut owner, mut fixed_are_reused, mut next_fixed) = (None, false, 0);
        for (turn, &place) in close.iter().enumerate() {
            let pair = &{ pairs[place as usize].pair };
            let is_fixed = !store.broad[pair.slots[1]].dynamic;
            if is_fixed && owner.replace(pair.slots[0]) != Some(pair.slots[0]) {
                fixed_are_reused = self.find_fixed_patches(store, pairs, &close[turn..], old);
                next_fixed = 0;
            }
            let (old, first) = (old.of(pair), self.contacts.len());
            if is_reusable(store, pair, old) && (fixed_are_reused || !is_fixed) {
                old.iter().for_each(|contact| self.contacts.push(*contact));
            } else {
                self.patches.clear();
                if is_fixed {
                    let rest = self.fixed[next_fixed..].iter();
                    self.patches.extend(rest.take_while(|p| p.other == pair.slots[1]).cloned());
                    next_fixed += self.patches.len();
                } else {
                    pairs[place as usize].clearance =
                        patches::find(store, pair, seed(old), &mut self.patches);
                }
                if self.patches.is_empty() {
                    continue;
                }
                self.make_contacts(store, pair, old);
            }
            if Approaches::are_possible(store, pair, dt) {
                self.approaches.note(store, settings, dt, first, &self.contacts[first..], old);
            }
        }
        self.close = close;
    }

    /// Seams are judged among all of an owner's fixed patches, so its contacts with static and
    /// kinematic bodies are reused together or not at all. Returns whether they are. The first
    /// of those pairs is the first of `close`.
    #[inline(never)]
    fn find_fixed_patches(
        &mut self,
        store: &Store,
        pairs: &mut [Neighbours],
        close: &[u32],
        old: OldContacts,
    ) -> bool {
        let owner = pairs[close[0] as usize].pair.slots[0];
        let mut find = |all: bool, fixed: &mut Vec<Patch>| {
            let (mut old, mut skipped, mut stale) = (old, false, false);
            fixed.clear();
            for &place in close {
                let Neighbours { pair, clearance, .. } = &mut pairs[place as usize];
                if pair.slots[0] != owner {
                    break;
                } else if store.broad[pair.slots[1]].dynamic {
                    continue;
                }
                let old = old.of(pair);
                if !all && is_reusable(store, pair, old) {
                    skipped = true;
                } else {
                    stale |= !old.is_empty();
                    *clearance = patches::find(store, pair, seed(old), fixed);
                }
            }
            (skipped, stale || !fixed.is_empty())
        };
        let (skipped, changed) = find(false, &mut self.fixed);
        if skipped && changed {
            find(true, &mut self.fixed);
        }
        if self.fixed.len() > 1 {
            let owner = store.bodies[owner].motion.pose.position;
            seams::hide(store, owner, &mut self.fixed, &mut self.order);
        }
        !changed
    }

    /// Makes one contact for each normal and material among `self.patches`.
    #[inline(never)]
    fn make_contacts(&mut self, store: &Store, pair: &Pair, old: &[Contact]) {
        let (bodies, mut inherited) = (pair.slots.map(|slot| &store.bodies[slot]), 0_u64);
        let is_uniform = !bodies.iter().any(|body| body.shape().has_materials());
        for index in 0..self.patches.len() {
            let (patch, later) = self.patches[index..].split_first_mut().expect("in range");
            if patch.touch.manifold.points.is_empty() {
                continue;
            }
            let (normal, material) =
                (patch.touch.manifold.normal, surfaces::material(bodies, patch));
            self.points.clear();
            for other in later.iter_mut().filter(|other| {
                other.touch.manifold.normal.dot(normal) > SHARED_NORMAL
                    && (is_uniform || surfaces::material(bodies, other) == material)
            }) {
                self.points.extend(other.touch.manifold.points.drain(..));
            }
            if !self.points.is_empty() {
                self.points.extend_from_slice(&patch.touch.manifold.points);
                reduce(&self.points, normal, &mut patch.touch.manifold.points);
            }
            let contact = self.contacts.push_mut(Contact::default());
            measure(contact, store, pair, patch, &material);
            let unclaimed =
                old.iter().take(64).enumerate().filter(|(i, _)| inherited >> i & 1 == 0);
            let unclaimed =
                unclaimed.filter(|(_, old)| is_uniform || old.friction == contact.friction);
            let alike = unclaimed.map(|(i, old)| (i, old.normal.dot(normal)));
            let closest = alike.max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((i, _)) = closest.filter(|&(_, cosine)| cosine > RELATED_NORMAL) {
                inherited |= 1 << i;
                let [a, b] = bodies;
                if !(a.motion.cold || b.motion.cold) {
                    let radius = RELATED_POINT * min(a.traits.reach, b.traits.reach);
                    inherit(contact, &old[i], radius);
                }
            }
            contact.touching = old.iter().any(|old| old.touching);
        }
    }
}

#[inline]
fn is_reusable(store: &Store, pair: &Pair, old: &[Contact]) -> bool {
    !old.is_empty()
        && old.iter().all(|contact| contact.slack > 0.0)
        && pair.slots.iter().all(|&slot| !store.broad[slot].remeasure)
}

fn seed(old: &[Contact]) -> Vec3 {
    old.first().map_or(Vec3::ZERO, |contact| contact.normal)
}

/// Fills in a blank contact.
fn measure(contact: &mut Contact, store: &Store, pair: &Pair, patch: &Patch, material: &Material) {
    let [a, b] = pair.slots.map(|slot| &store.bodies[slot]);
    let (centre, resistance) = (a.centre_offset(), material.rolling_resistance);
    let size = min(a.shape().inner_radius(), b.shape().inner_radius());
    (contact.pair, contact.normal) = (*pair, patch.touch.manifold.normal);
    contact.offset = (a.centre() - b.centre()).as_vec3() + patch.touch.advance;
    (contact.friction, contact.restitution) = (material.friction, material.restitution);
    if resistance > 0.0 {
        contact.rolling = resistance * surfaces::rolling_radius([a, b], patch);
    }
    (contact.belt, contact.slack) =
        (material.surface_velocity, min(MAX_SLACK, SLACK_PER_SIZE * size));
    (contact.count, contact.colour) = (patch.touch.manifold.points.len() as u8, UNCOLOURED);
    for (point, found) in contact.points.iter_mut().zip(&patch.touch.manifold.points) {
        *point =
            ContactPoint { arm: found.position - centre, separation: found.separation, force: 0.0 };
    }
}

/// Carries forces over by position. What finds no heir is shared among the new points that
/// touch, so that a load is not dropped just because the points were chosen differently.
fn inherit(contact: &mut Contact, old: &Contact, radius: f32) {
    (contact.colour, contact.drag) = (old.colour, old.drag);
    contact.twist = old.twist;
    contact.roll = if contact.rolling > 0.0 { old.roll } else { Vec3::ZERO };
    let points = &mut contact.points[..contact.count as usize];
    let (mut matched, mut orphaned) = ([false; 4], 0.0);
    for before in old.points() {
        let distances =
            points.iter().map(|point| point.arm.distance_squared(before.arm)).enumerate();
        match distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((i, distance)) if distance <= radius * radius => {
                points[i].force += before.force;
                matched[i] = true;
            }
            _ => orphaned += before.force,
        }
    }
    if orphaned > 0.0 {
        let is_heir = |i: usize, point: &ContactPoint| !matched[i] && point.separation <= MAX_SLACK;
        let heirs = points.iter().enumerate().filter(|(i, point)| is_heir(*i, point)).count();
        for (_, point) in points.iter_mut().enumerate().filter(|(i, point)| is_heir(*i, point)) {
            point.force = orphaned / heirs as f32;
        }
    }
}
