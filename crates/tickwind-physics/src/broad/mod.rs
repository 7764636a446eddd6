//! The broad phase: which bodies are active, and which pairs are near enough to look at.
//!
//! All of this is a cache. It is outside the hash and the journal, and follows the bodies through
//! [`Broad::sync`]. Its padded boxes and [clearances](Neighbours::clearance) have a history, so they
//! rule out only pairs that would have no contact. The rest are decided by [`Proxy::swept`], which follows
//! from the present state alone.

mod pairs;

pub(crate) use pairs::Neighbours;

use crate::body::Body;
use crate::geometry::{Aabb, Beam, Tree};
use crate::store::{Slot, grow_gently};
use crate::{BodyId, BodyKind};
use pairs::Changes;
use tickwind_math::{Pose, Vec3};

/// Room around a moving body's box, in metres. More means fewer tree updates and more pairs.
const PADDING: f32 = 0.04;
/// A padded box also reaches this many steps ahead.
const STEPS_AHEAD: f32 = 3.0;
/// A kinematic body with a point that moves faster than this many m/s is among the fast ones.
const FAST: f32 = 2.0;

/// Sleepers lie with the statics, so that the tree that is worn and rebuilt holds only what moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Home {
    Still,
    Moving,
}

/// What the broad phase knows of one slot.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Proxy {
    /// Covers the body throughout the coming step.
    pub swept: Aabb,
    /// How far the body is expected to move in the step.
    pub travel: Vec3,
    /// How far its turning may advance its surface.
    pub swing: f32,
    /// How far its origin moved in the last step, and the most that turning added to that at its surface.
    shifted: Vec3,
    turned: f32,
    /// The step before which it was last changed in any other way.
    edited_in: u32,
    /// Its place in [`Broad::active`], during a step in which it is active.
    pub row: u32,
    pub active: bool,
    pub dynamic: bool,
    /// Its contacts cannot be reused in this step.
    pub remeasure: bool,
    /// It has [`custom_contacts`](crate::BodyDef::custom_contacts).
    pub custom: bool,
    pub character: bool,
    listed: bool,
    /// It is in [`Broad::fast`].
    pub fast: bool,
    home: Option<Home>,
    pub bounds: Aabb,
    padded: Aabb,
    id: BodyId,
}

impl Proxy {
    const VACANT: Self = Self {
        swept: Aabb::EMPTY,
        travel: Vec3::ZERO,
        swing: 0.0,
        shifted: Vec3::ZERO,
        turned: 0.0,
        edited_in: 0,
        row: 0,
        active: false,
        dynamic: false,
        remeasure: false,
        custom: false,
        character: false,
        listed: false,
        fast: false,
        home: None,
        bounds: Aabb::EMPTY,
        padded: Aabb::EMPTY,
        id: BodyId(0),
    };
}

#[derive(Default)]
pub(crate) struct Broad {
    proxies: Vec<Proxy>,
    trees: [Tree; 2],
    /// After [`Self::list_active`], the active bodies in id order.
    pub active: Vec<Slot>,
    active_changed: bool,
    /// The kinematic bodies that may cross a character within a step, in no useful order.
    pub fast: Vec<Slot>,
    /// Sorted.
    pub pairs: Vec<Neighbours>,
    changes: Changes,
    /// Counts steps, and wraps.
    step: u32,
}

impl std::ops::Index<Slot> for Broad {
    type Output = Proxy;

    #[inline]
    fn index(&self, slot: Slot) -> &Proxy {
        &self.proxies[slot.index()]
    }
}

impl Broad {
    /// Catches up with any change to the body in a slot.
    pub fn sync(&mut self, slot: Slot, body: Option<&Body>) {
        if self.proxies.len() <= slot.index() {
            grow_gently(&mut self.proxies, slot.index() + 1);
            self.proxies.resize(slot.index() + 1, Proxy::VACANT);
        }
        let proxy = &mut self.proxies[slot.index()];
        let old = proxy.clone();
        *proxy = Proxy { edited_in: self.step, listed: old.listed, row: old.row, ..Proxy::VACANT };
        if let Some(body) = body {
            let (kind, bounds) = (body.def().kind, body.bounds_at(&body.motion.pose));
            (proxy.id, proxy.active, proxy.dynamic) =
                (body.id, body.is_active(), body.is_dynamic());
            (proxy.custom, proxy.character) = (body.def().custom_contacts, body.is_character());
            (proxy.bounds, proxy.swept, proxy.remeasure) =
                (bounds, bounds, kind == BodyKind::Kinematic || proxy.custom);
            proxy.fast = kind == BodyKind::Kinematic && body.top_speed() > FAST;
            let moving = proxy.active || kind == BodyKind::Kinematic;
            proxy.home = Some(if moving { Home::Moving } else { Home::Still });
            proxy.padded = match (moving, old.home == proxy.home && old.padded.contains(&bounds)) {
                (true, true) => old.padded,
                (true, false) => bounds.grown(PADDING),
                (false, _) => bounds,
            };
        }
        if old.home != proxy.home {
            old.home.into_iter().for_each(|home| self.trees[home as usize].remove(slot.0));
            proxy
                .home
                .into_iter()
                .for_each(|to| self.trees[to as usize].insert(slot.0, &proxy.padded));
        } else if let Some(home) = proxy.home.filter(|_| old.padded != proxy.padded) {
            self.trees[home as usize].update(slot.0, &proxy.padded);
        }
        match (old.fast, proxy.fast) {
            (false, true) => self.fast.push(slot),
            (true, false) => self.fast.retain(|&other| other != slot),
            _ => {}
        }
        self.active_changed |= (old.active, old.id) != (proxy.active, proxy.id);
        if proxy.active && !std::mem::replace(&mut proxy.listed, true) {
            self.active.push(slot);
        }
        if (old.active, old.id) != (proxy.active, proxy.id) {
            self.forget_pairs(slot);
        } else if old.padded != proxy.padded {
            self.changes.note(slot, &old.padded);
        }
    }

    /// Returns whether the list may have changed.
    pub fn list_active(&mut self) -> bool {
        let changed = std::mem::take(&mut self.active_changed);
        if changed {
            self.active.retain(|slot| {
                let proxy = &mut self.proxies[slot.index()];
                proxy.listed = proxy.active;
                proxy.active
            });
            self.active.sort_unstable_by_key(|slot| self.proxies[slot.index()].id);
        }
        changed
    }

    /// Records where the active body in `row` is headed.
    #[inline]
    pub fn expect(&mut self, row: usize, travel: Vec3, swing: f32, remeasure: bool) {
        let slot = self.active[row];
        let proxy = &mut self.proxies[slot.index()];
        (proxy.row, proxy.travel, proxy.swing, proxy.remeasure) =
            (row as u32, travel, swing, remeasure || proxy.custom);
        proxy.swept = proxy.bounds.swept(travel).grown(swing);
        let swept = proxy.swept;
        self.cover(slot, &swept);
    }

    /// The quick form of [`Self::sync`], for a body that a step is moving to `pose` and leaves active.
    #[inline]
    pub fn moved(&mut self, slot: Slot, body: &Body, pose: &Pose, bounds: &Aabb) {
        let proxy = &mut self.proxies[slot.index()];
        proxy.shifted = (pose.position - body.motion.pose.position).as_vec3();
        (proxy.bounds, proxy.turned) = (*bounds, body.swing_to(pose.rotation));
        self.cover(slot, bounds);
    }

    #[inline]
    fn cover(&mut self, slot: Slot, needed: &Aabb) {
        let proxy = &mut self.proxies[slot.index()];
        let wanted = needed.swept(proxy.travel * STEPS_AHEAD).grown(PADDING + proxy.swing);
        if !proxy.padded.contains(needed) || proxy.padded.half_area() > 2.0 * wanted.half_area() {
            self.changes.note(slot, &std::mem::replace(&mut proxy.padded, wanted));
            self.trees[Home::Moving as usize].update(slot.0, &wanted);
        }
    }

    /// Visits the bodies whose own boxes overlap `bounds`, in no useful order.
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(Slot)) {
        self.near(bounds, |slot| {
            if self[slot].bounds.overlaps(bounds) {
                visit(slot);
            }
        });
    }

    /// As [`overlapping`](Self::overlapping), for the sleepers and the static bodies alone.
    pub fn still_overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(Slot)) {
        self.trees[Home::Still as usize].overlapping(bounds, |item| {
            if self[Slot(item)].bounds.overlaps(bounds) {
                visit(Slot(item));
            }
        });
    }

    /// Visits the bodies whose padded boxes overlap `bounds`. The caller must narrow them down.
    pub fn near(&self, bounds: &Aabb, mut visit: impl FnMut(Slot)) {
        self.trees.iter().for_each(|tree| tree.overlapping(bounds, |item| visit(Slot(item))));
    }

    /// Visits the bodies that a beam may meet, as [`Tree::along`] does.
    #[inline]
    pub fn along<T>(
        &self,
        beam: &Beam,
        reach: f32,
        bodies: &[T],
        mut visit: impl FnMut(Slot) -> f32,
    ) {
        self.trees
            .iter()
            .fold(reach, |reach, tree| tree.along(beam, reach, bodies, |i| visit(Slot(i))));
    }

    /// Lets go of the room that a far larger number of moving bodies needed.
    pub fn shrink(&mut self) {
        self.changes.shrink();
        self.pairs.shrink_to_fit();
        self.trees[Home::Moving as usize].compact();
        self.trees[Home::Still as usize].drop_scratch();
    }

    /// Whether each tree is sound and holds the boxes that it should.
    pub fn is_sound(&self) -> bool {
        let covered = |proxy: &Proxy| proxy.home.is_none() || proxy.padded.contains(&proxy.bounds);
        self.proxies.iter().all(covered)
            && [Home::Still, Home::Moving].into_iter().all(|home| {
                let housed = (0..).zip(&self.proxies).filter(|(_, proxy)| proxy.home == Some(home));
                self.trees[home as usize].holds_exactly(housed.map(|(i, proxy)| (i, proxy.padded)))
            })
    }
}
