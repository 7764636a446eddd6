//! A bounding-volume tree with four children to a node, for bodies, triangles and parts.
//!
//! Edits are greedy and cheap. Each node allows a number of insertions below it in proportion to
//! its size, and is then rebuilt, as in a scapegoat tree; that bounds the depth.

use super::fours::SLACK;
use super::quad::{BASELINE, Quad};
use super::{Aabb, Boxes};
use arrayvec::ArrayVec;
use fearless_simd::dispatch;
use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use tickwind_math::Vec3;

const NONE: u32 = u32::MAX;
/// Marks a child as an item rather than a node.
const LEAF: u32 = 1 << 31;
/// A child holds at most three quarters of what its parent was built with, so 2³¹ items are under
/// 80 levels deep, and a walk leaves three siblings waiting on each.
const STACK: usize = 256;
/// How many nodes may wait before a search for overlaps goes depth first.
const BREADTH: u8 = 8;
/// The fewest items among which it pays to look for giants.
const CROWD: usize = 64;

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Node {
    boxes: Boxes,
    children: [u32; 4],
    parent: Place,
    insertions_left: u32,
}

/// A node's index times four, plus one of its lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place(u32);

impl Place {
    const NOWHERE: Self = Self(NONE);

    fn new(node: usize, lane: usize) -> Self {
        Self((node * 4 + lane) as u32)
    }

    fn node(self) -> usize {
        self.0 as usize / 4
    }

    fn lane(self) -> usize {
        self.0 as usize % 4
    }
}

impl Node {
    fn new(parent: Place, items: usize) -> Self {
        let boxes = Boxes { min: Quad::of(&[Vec3::MAX]), max: Quad::of(&[Vec3::MIN]) };
        Self { boxes, children: [NONE; 4], parent, insertions_left: items as u32 / 2 + 4 }
    }

    #[inline]
    fn lane(&self, lane: usize) -> Aabb {
        Aabb { min: self.boxes.min.get(lane), max: self.boxes.max.get(lane) }
    }

    #[inline]
    fn set_lane(&mut self, lane: usize, bounds: &Aabb) {
        self.boxes.min.set(lane, bounds.min);
        self.boxes.max.set(lane, bounds.max);
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        dispatch!(BASELINE, simd => self.boxes.union(simd))
    }
}

/// A box that moves along a line: a ray when `half` is zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub origin: Vec3,
    pub direction: Vec3,
    pub half: Vec3,
}

/// Items are small integers chosen by the owner.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// The root is node 0.
    nodes: Vec<Node>,
    free: Vec<u32>,
    places: Vec<Place>,
    len: usize,
    moves_since_build: usize,
    scratch: Vec<(Aabb, u32)>,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            nodes: vec![Node::new(Place::NOWHERE, 0)],
            free: Vec::new(),
            places: Vec::new(),
            len: 0,
            moves_since_build: 0,
            scratch: Vec::new(),
        }
    }
}

impl Tree {
    /// The most items that a search for overlaps finds before it visits them.
    pub const BATCH: usize = 32;

    /// A tree whose items are numbered in the order given.
    pub fn of(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<_> = boxes.zip(0..).collect();
        let places = vec![Place::NOWHERE; items.len()];
        let mut tree = Self { places, len: items.len(), ..Self::default() };
        tree.build(0, &mut items);
        tree
    }

    pub fn insert(&mut self, item: u32, bounds: &Aabb) {
        if self.places.len() <= item as usize {
            self.places.resize(item as usize + 1, Place::NOWHERE);
        }
        self.len += 1;
        let (mut index, mut worn) = (0, None);
        let place = loop {
            let node = &mut self.nodes[index];
            node.insertions_left = node.insertions_left.saturating_sub(1);
            if node.insertions_left == 0 {
                worn = worn.or(Some(index));
            }
            if let Some(lane) = node.children.iter().position(|&child| child == NONE) {
                break Place::new(index, lane);
            }
            let growth = [0, 1, 2, 3].map(|lane| {
                let old = node.lane(lane);
                old.union(bounds).half_area() - 0.9 * old.half_area()
            });
            let lane = (1..4).fold(0, |best, i| if growth[i] < growth[best] { i } else { best });
            let (child, child_bounds) = (node.children[lane], node.lane(lane));
            if child & LEAF == 0 {
                index = child as usize;
                continue;
            }
            let fork = self.allocate(Place::new(index, lane));
            self.put(Place::new(fork, 0), child & !LEAF, &child_bounds);
            break Place::new(fork, 1);
        };
        self.put(place, item, bounds);
        self.refit(place.node());
        if let Some(index) = worn {
            self.rebuild(index);
        }
    }

    pub fn remove(&mut self, item: u32) {
        let mut place = std::mem::replace(&mut self.places[item as usize], Place::NOWHERE);
        self.len -= 1;
        loop {
            let node = &mut self.nodes[place.node()];
            node.children[place.lane()] = NONE;
            node.set_lane(place.lane(), &Aabb::EMPTY);
            if place.node() == 0 || node.children != [NONE; 4] {
                return self.refit(place.node());
            }
            self.free.push(place.node() as u32);
            place = node.parent;
        }
    }

    /// Changes an item's box. Near moves keep its place, and wear the tree until [`Self::tidy`].
    pub fn update(&mut self, item: u32, bounds: &Aabb) {
        let place = self.places[item as usize];
        let node = &mut self.nodes[place.node()];
        if node.lane(place.lane()).overlaps(bounds) {
            node.set_lane(place.lane(), bounds);
            self.refit(place.node());
            self.moves_since_build += 1;
        } else {
            self.remove(item);
            self.insert(item, bounds);
        }
    }

    /// Rebuilds the tree once its items have moved a few times each.
    pub fn tidy(&mut self) {
        if self.moves_since_build > 3 * self.len {
            self.rebuild(0);
        }
    }

    /// Rebuilds the tree in as little memory as it needs.
    pub fn compact(&mut self) {
        self.rebuild(0);
        self.nodes.shrink_to_fit();
        self.free.shrink_to_fit();
        self.drop_scratch();
    }

    pub fn drop_scratch(&mut self) {
        self.scratch = Vec::new();
    }

    /// Visits every item whose box overlaps `bounds`, in no useful order.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        self.overlapping_in_batches(bounds, |items| items.iter().for_each(|&item| visit(item)));
    }

    /// Which children overlap cannot be guessed, so no branch depends on it: each is written to both lists,
    /// and kept or not. Nodes are taken oldest first while few wait, so that their fetches overlap.
    #[inline]
    pub fn overlapping_in_batches(&self, bounds: &Aabb, mut visit: impl FnMut(&[u32])) {
        let (mut ring, mut head, mut tail) = ([const { MaybeUninit::uninit() }; STACK], 0_u8, 1_u8);
        ring[0].write(0_u32);
        while head != tail {
            let (mut items, mut found) = ([0; Self::BATCH], 0);
            while head != tail && found <= Self::BATCH - 4 {
                let is_crowded = tail.wrapping_sub(head) > BREADTH;
                tail = tail.wrapping_sub(is_crowded.into());
                let next = ring[usize::from(if is_crowded { tail } else { head })];
                #[allow(unsafe_code, reason = "clearing the ring takes longer than a small search")]
                // SAFETY: `tail` passes a place only once it has been written, and `head` never passes `tail`.
                let node = &self.nodes[unsafe { next.assume_init() } as usize];
                head = head.wrapping_add((!is_crowded).into());
                let hits = dispatch!(BASELINE, simd => node.boxes.overlaps(simd, bounds));
                for (lane, &child) in node.children.iter().enumerate() {
                    let (is_hit, is_leaf) = (hits >> lane & 1 == 1, child & LEAF != 0);
                    (ring[usize::from(tail)], items[found % Self::BATCH]) =
                        (MaybeUninit::new(child), child & !LEAF);
                    tail = tail.wrapping_add((is_hit & !is_leaf).into());
                    found += usize::from(is_hit & is_leaf);
                }
            }
            visit(&items[..found]);
        }
    }

    /// Visits the items that the beam meets within `reach`, roughly nearest first. `visit` returns
    /// the reach from then on, which is negative to stop. Returns the last reach.
    ///
    /// Most of a walk is waiting for memory. So while a node is tested, its children are fetched, and for an
    /// item that is its place in `records`, which `visit` will read.
    #[inline]
    pub fn along<T>(
        &self,
        beam: &Beam,
        mut reach: f32,
        records: &[T],
        mut visit: impl FnMut(u32) -> f32,
    ) -> f32 {
        let line = beam.line();
        let (mut stack, mut next) = (ArrayVec::<(f32, u32), STACK>::new(), Some((0.0, 0)));
        while let Some((entry, child)) = next.take().or_else(|| stack.pop()) {
            if entry > reach * SLACK {
                continue;
            }
            if child & LEAF != 0 {
                reach = visit(child & !LEAF);
                continue;
            }
            let node = &self.nodes[child as usize];
            for child in node.children {
                let index = select_unpredictable(child == NONE, 0, child & !LEAF) as usize;
                let record = records.as_ptr().wrapping_add(index).cast();
                let below = self.nodes.as_ptr().wrapping_add(index).cast();
                prefetch(select_unpredictable(child & LEAF != 0, record, below));
            }
            let (entries, mut hits) =
                dispatch!(BASELINE, simd => node.boxes.crossings(simd, &line, reach));
            while hits != 0 {
                let lane = hits.trailing_zeros() as usize % 4;
                hits &= hits - 1;
                let found = (entries[lane], node.children[lane]);
                next = Some(next.map_or(found, |nearest| {
                    let pair = ((found, nearest), (nearest, found));
                    let (near, far) = select_unpredictable(found.0 < nearest.0, pair.0, pair.1);
                    stack.push(far);
                    near
                }));
            }
        }
        reach
    }

    /// Whether links agree in both directions, every box is the union of those below it, and the
    /// items are exactly `expected`.
    pub fn holds_exactly(&self, expected: impl Iterator<Item = (u32, Aabb)>) -> bool {
        let (mut leaves, mut stack) = (0, vec![0]);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index];
            for (lane, &child) in node.children.iter().enumerate().filter(|(_, c)| **c != NONE) {
                if child & LEAF != 0 {
                    leaves += 1;
                    continue;
                }
                let below = &self.nodes[child as usize];
                if below.parent != Place::new(index, lane) || below.bounds() != node.lane(lane) {
                    return false;
                }
                stack.push(child as usize);
            }
        }
        let mut count = 0;
        let all_placed = expected.inspect(|_| count += 1).all(|(item, bounds)| {
            let place = self.places.get(item as usize).unwrap_or(&Place::NOWHERE);
            self.nodes.get(place.node()).is_some_and(|node| {
                node.children[place.lane()] == item | LEAF && node.lane(place.lane()) == bounds
            })
        });
        all_placed && count == leaves && leaves == self.len
    }

    fn put(&mut self, place: Place, item: u32, bounds: &Aabb) {
        let node = &mut self.nodes[place.node()];
        node.children[place.lane()] = item | LEAF;
        node.set_lane(place.lane(), bounds);
        self.places[item as usize] = place;
    }

    fn allocate(&mut self, parent: Place) -> usize {
        let index = self.free.pop().map_or(self.nodes.len(), |index| index as usize);
        match self.nodes.get_mut(index) {
            Some(node) => *node = Node::new(parent, 0),
            None => self.nodes.push(Node::new(parent, 0)),
        }
        self.nodes[parent.node()].children[parent.lane()] = index as u32;
        index
    }

    fn refit(&mut self, mut index: usize) {
        while index != 0 {
            let (bounds, parent) = (self.nodes[index].bounds(), self.nodes[index].parent);
            index = parent.node();
            if self.nodes[index].lane(parent.lane()) == bounds {
                return;
            }
            self.nodes[index].set_lane(parent.lane(), &bounds);
        }
    }

    fn rebuild(&mut self, index: usize) {
        let mut items = std::mem::take(&mut self.scratch);
        items.clear();
        self.dismantle(index, &mut items);
        if index == 0 {
            self.nodes.truncate(1);
            self.free.clear();
            self.moves_since_build = 0;
        }
        self.build(index, &mut items);
        self.scratch = items;
    }

    fn dismantle(&mut self, index: usize, items: &mut Vec<(Aabb, u32)>) {
        for lane in 0..4 {
            match self.nodes[index].children[lane] {
                NONE => {}
                leaf if leaf & LEAF != 0 => {
                    items.push((self.nodes[index].lane(lane), leaf & !LEAF))
                }
                child => {
                    self.dismantle(child as usize, items);
                    self.free.push(child);
                }
            }
        }
    }

    fn build(&mut self, index: usize, items: &mut [(Aabb, u32)]) {
        self.nodes[index] = Node::new(self.nodes[index].parent, items.len());
        let (left, right) = match set_giants_first(items) {
            0 => halve(items),
            giants => items.split_at_mut(giants),
        };
        let ((first, second), (third, fourth)) = (halve(left), halve(right));
        for (lane, group) in [first, second, third, fourth].into_iter().enumerate() {
            match group {
                [] => {}
                [(bounds, item)] => self.put(Place::new(index, lane), *item, bounds),
                _ => {
                    let child = self.allocate(Place::new(index, lane));
                    self.build(child, group);
                    let bounds = self.nodes[child].bounds();
                    self.nodes[index].set_lane(lane, &bounds);
                }
            }
        }
    }
}

/// Has the processor start to fetch two lines of memory, if it can be asked to.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch(start: *const i8) {
    #[cfg(target_arch = "x86_64")]
    for offset in [0, 64] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code, reason = "the standard library has no safe way to ask")]
        // SAFETY: every x86-64 processor has the instruction, which takes any address and reads nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset));
        }
    }
}

type Items<'a> = &'a mut [(Aabb, u32)];

/// Reorders items so that each four in a row are near each other.
pub(crate) fn sort_into_fours(items: Items<'_>) {
    if items.len() > 4 {
        let (left, right) = halve(items);
        sort_into_fours(left);
        sort_into_fours(right);
    }
}

/// Moves to the front the few items that reach across half of all, and counts them. Ground that is
/// filed among small things makes every node above it as large, and every query walks down to it.
fn set_giants_first(items: Items<'_>) -> usize {
    if items.len() < CROWD {
        return 0;
    }
    let all = items.iter().fold(Aabb::EMPTY, |all, item| all.union(&item.0));
    let (least, mut giants) = (all.half().max_element() / 2.0, 0);
    for at in 0..items.len() {
        if items[at].0.half().max_element() > least {
            items.swap(giants, at);
            giants += 1;
        }
    }
    if giants <= items.len() / 4 { giants } else { 0 }
}

/// Splits near the median of the axis along which the centres spread most. Ties go by
/// number, so that the same items always make the same tree.
fn halve(items: Items<'_>) -> (Items<'_>, Items<'_>) {
    let mut middle = items.len() / 2;
    if items.len() > 4 {
        // Multiples of four fill the lowest nodes.
        middle = (middle + 2) / 4 * 4;
    }
    if items.len() > 1 {
        let axis = Aabb::of_points(items.iter().map(|(b, _)| b.min + b.max)).half().max_position();
        let centre = |bounds: &Aabb| bounds.min[axis] + bounds.max[axis];
        items.select_nth_unstable_by(middle, |a, b| {
            centre(&a.0).total_cmp(&centre(&b.0)).then(a.1.cmp(&b.1))
        });
    }
    items.split_at_mut(middle)
}
