//! Sorts constraints into colours, so that no two of one colour share a dynamic body.
//!
//! Those of one colour can then be solved in any order, in any lanes and on any threads, with the
//! same result. A contact keeps its colour from step to step, and new ones choose in id order,
//! looking only at their own two bodies. So an island's colours owe nothing to any other island.

use super::bodies::{Table, Tables};
use super::lanes::{Float, Twist, splat};
use super::rows::{gather, scatter};
use fearless_simd::prelude::*;
use std::ops::Range;

/// Constraints that find all these taken are solved one at a time, after the rest.
const COLOURS: usize = 64;
pub(super) const OVERFLOW: u8 = COLOURS as u8;
/// Within a colour, constraints are grouped by class, so that a bundle's lanes have like work.
const CLASSES: usize = 8;

/// A constraint, as far as colouring cares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// Which constraint it is, in the caller's list.
    pub item: u32,
    pub rows: [u32; 2],
    /// Whether each body is dynamic.
    pub moves: [bool; 2],
    pub colour: u8,
    /// Below [`CLASSES`], or below 2²⁴ if the colouring is strict.
    pub class: u32,
}

#[derive(Default)]
pub(super) struct Colouring {
    pub links: Vec<Link>,
    /// Whether a bundle may hold only one class.
    pub is_strict: bool,
    /// For each row, the colours in use.
    taken: Vec<u64>,
    /// Indices of links, by colour and class.
    order: Vec<u32>,
    /// The same after their colours and classes, if it is strict.
    keys: Vec<u64>,
    /// Runs of `order` that fill at most one bundle each.
    bundles: Vec<Range<u32>>,
    /// Runs of `bundles` that share no body, in solving order.
    pub stages: Vec<Range<usize>>,
}

/// The constraints in one bundle's lanes. Spare lanes repeat the first, and are never written.
#[derive(Clone, Copy)]
pub(super) struct Members<S: Simd> {
    pub items: S::u32s,
    pub rows: [S::u32s; 2],
    /// For each side, the lanes whose body is dynamic.
    pub moves: [u32; 2],
    pub len: usize,
}

impl<S: Simd> Members<S> {
    pub fn empty(simd: S) -> Self {
        let zero = S::u32s::splat(simd, 0);
        Self { items: zero, rows: [zero; 2], moves: [0; 2], len: 0 }
    }

    /// The constraints, without the spare lanes.
    #[inline(always)]
    pub fn present(&self) -> &[u32] {
        &self.items.as_slice()[..self.len]
    }

    /// One table's rows, for the first bodies and for the second.
    #[inline(always)]
    pub fn gather(&self, simd: S, tables: Tables, table: Table) -> [[Float<S>; 8]; 2] {
        [
            gather(simd, tables.of(table), &self.rows[0]),
            gather(simd, tables.of(table), &self.rows[1]),
        ]
    }

    #[inline(always)]
    pub fn twists(&self, simd: S, tables: Tables, table: Table) -> [Twist<S>; 2] {
        let [a, b] = self.gather(simd, tables, table);
        [Twist::of(&a), Twist::of(&b)]
    }

    #[inline(always)]
    pub fn set_twists(&self, simd: S, tables: Tables, table: Table, [a, b]: [Twist<S>; 2]) {
        let (rows, zero) = (tables.of(table), splat(simd, 0.0));
        scatter(simd, a.columns(zero), rows, &self.rows[0], self.moves[0]);
        if self.moves[1] != 0 {
            scatter(simd, b.columns(zero), rows, &self.rows[1], self.moves[1]);
        }
    }

    #[inline(always)]
    pub fn velocities(&self, simd: S, tables: Tables) -> [Twist<S>; 2] {
        self.twists(simd, tables, Table::Velocity)
    }

    #[inline(always)]
    pub fn set_velocities(&self, simd: S, tables: Tables, velocities: [Twist<S>; 2]) {
        self.set_twists(simd, tables, Table::Velocity, velocities);
    }
}

impl Colouring {
    /// Colours `links`, keeping each old colour that is still free, and packs them in bundles.
    /// Those whose colour may have changed are passed to `recoloured`.
    #[inline(never)]
    pub fn arrange(&mut self, rows: usize, lanes: usize, mut recoloured: impl FnMut(&Link)) {
        self.bundles.clear();
        self.stages.clear();
        if self.links.is_empty() {
            return;
        }
        self.taken.clear();
        self.taken.resize(rows, 0);
        for link in &mut self.links {
            let kept = link.colour < OVERFLOW && used(&self.taken, link) >> link.colour & 1 == 0;
            if kept { claim(&mut self.taken, link) } else { link.colour = OVERFLOW }
        }
        for link in self.links.iter_mut().filter(|link| link.colour == OVERFLOW) {
            let free = !used(&self.taken, link);
            if free != 0 {
                // What rests on the ground is solved last, so that the ground has the last word.
                let grounded = link.moves != [true; 2];
                link.colour =
                    if grounded { 63 - free.leading_zeros() } else { free.trailing_zeros() } as u8;
                claim(&mut self.taken, link);
            }
            recoloured(link);
        }
        if self.is_strict { self.pack_strictly(lanes) } else { self.pack(lanes) }
    }

    fn pack_strictly(&mut self, lanes: usize) {
        self.keys.clear();
        self.keys.extend((0..).zip(&self.links).map(|(index, link): (u64, _)| {
            u64::from(link.colour) << 56 | u64::from(link.class) << 32 | index
        }));
        self.keys.sort_unstable();
        self.order.clear();
        self.order.extend(self.keys.iter().map(|&key| key as u32));
        let (mut start, mut last) = (0, OVERFLOW);
        for run in self.keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let colour = (run[0] >> 56) as u8;
            for bundle in run.chunks(if colour == OVERFLOW { 1 } else { lanes }) {
                if std::mem::replace(&mut last, colour) != colour || colour == OVERFLOW {
                    self.stages.push(self.bundles.len()..self.bundles.len());
                }
                self.bundles.push(start..start + bundle.len() as u32);
                start += bundle.len() as u32;
                self.stages.last_mut().expect("one has been begun").end += 1;
            }
        }
    }

    fn pack(&mut self, lanes: usize) {
        let bucket = |link: &Link| link.colour as usize * CLASSES + link.class as usize;
        let mut starts = [0_u32; (COLOURS + 1) * CLASSES + 1];
        self.links.iter().for_each(|link| starts[bucket(link) + 1] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        for colour in 0..=COLOURS {
            let (start, end) = (starts[colour * CLASSES], starts[(colour + 1) * CLASSES]);
            let (width, first) = (if colour == COLOURS { 1 } else { lanes }, self.bundles.len());
            self.bundles
                .extend((start..end).step_by(width).map(|at| at..end.min(at + width as u32)));
            if colour == COLOURS {
                self.stages.extend((first..self.bundles.len()).map(|bundle| bundle..bundle + 1));
            } else if start < end {
                self.stages.push(first..self.bundles.len());
            }
        }
        self.order.resize(self.links.len(), 0);
        for (index, link) in (0..).zip(&self.links) {
            self.order[starts[bucket(link)] as usize] = index;
            starts[bucket(link)] += 1;
        }
    }

    pub fn bundle_count(&self) -> usize {
        self.bundles.len()
    }

    #[inline]
    pub fn links_of(&self, bundle: usize) -> impl Iterator<Item = &Link> {
        let Range { start, end } = self.bundles[bundle];
        self.order[start as usize..end as usize].iter().map(|&index| &self.links[index as usize])
    }

    /// The first constraint of a bundle.
    pub fn first_of(&self, bundle: usize) -> usize {
        self.links[self.order[self.bundles[bundle].start as usize] as usize].item as usize
    }

    #[inline]
    pub fn fill<S: Simd>(&self, members: &mut Members<S>, bundle: usize) {
        let Range { start, end } = self.bundles[bundle];
        let indices = &self.order[start as usize..end as usize];
        (members.len, members.moves) = (indices.len(), [0; 2]);
        for lane in 0..Float::<S>::LEN {
            let index = *indices.get(lane).unwrap_or(&indices[0]);
            let link = &self.links[index as usize];
            members.items[lane] = link.item;
            for side in 0..2 {
                members.rows[side][lane] = link.rows[side];
                members.moves[side] |= u32::from(link.moves[side] && lane < indices.len()) << lane;
            }
        }
    }
}

#[inline]
fn used(taken: &[u64], link: &Link) -> u64 {
    let of = |side: usize| if link.moves[side] { taken[link.rows[side] as usize] } else { 0 };
    of(0) | of(1)
}

#[inline]
fn claim(taken: &mut [u64], link: &Link) {
    for side in 0..2 {
        taken[link.rows[side] as usize] |= u64::from(link.moves[side]) << link.colour;
    }
}
