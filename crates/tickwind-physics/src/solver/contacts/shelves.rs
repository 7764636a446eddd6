//! Where bundles of contacts are kept: a list for each number of points. A pass over a large island waits
//! mostly for memory, and this way it reads without gaps.
#![allow(unsafe_code, reason = "tasks are lent their bundles side by side")]

use super::{ContactBundle, Point};
use crate::contact::Contact;
use crate::solver::colouring::Colouring;
use crate::solver::disjoint::Disjoint;
use fearless_simd::Simd;

type Bundle<S, const N: usize> = ContactBundle<S, [Point<S>; N]>;

/// Contacts of one class have like work: as many points, and either a load or none.
#[inline]
pub(in crate::solver) fn class_of(contact: &Contact) -> u32 {
    let load: f32 = contact.points.iter().map(|point| point.force).sum();
    u32::from(contact.count - 1) | u32::from(load > 0.0) << 2
}

pub(in crate::solver) struct Shelves<S: Simd> {
    /// For each bundle, its list and its place there.
    places: Vec<[u32; 2]>,
    ones: Vec<Bundle<S, 1>>,
    twos: Vec<Bundle<S, 2>>,
    threes: Vec<Bundle<S, 3>>,
    fours: Vec<Bundle<S, 4>>,
}

/// The bundles of one batch.
pub(in crate::solver) struct Lent<'a, S: Simd> {
    places: &'a [[u32; 2]],
    ones: Disjoint<'a, Bundle<S, 1>>,
    twos: Disjoint<'a, Bundle<S, 2>>,
    threes: Disjoint<'a, Bundle<S, 3>>,
    fours: Disjoint<'a, Bundle<S, 4>>,
}

impl<S: Simd> Shelves<S> {
    pub fn new() -> Self {
        let (places, ones, twos, threes, fours) = Default::default();
        Self { places, ones, twos, threes, fours }
    }

    pub fn lend(&mut self, simd: S, colouring: &Colouring) -> Lent<'_, S> {
        let mut lengths = [0; 4];
        self.places.clear();
        self.places.extend((0..colouring.bundle_count()).map(|bundle| {
            let links = colouring.links_of(bundle);
            let list = links.fold(0, |most, link| most.max(link.class % 4));
            lengths[list as usize] += 1;
            [list, lengths[list as usize] - 1]
        }));
        Lent {
            places: &self.places,
            ones: with_room(simd, &mut self.ones, lengths[0]),
            twos: with_room(simd, &mut self.twos, lengths[1]),
            threes: with_room(simd, &mut self.threes, lengths[2]),
            fours: with_room(simd, &mut self.fours, lengths[3]),
        }
    }
}

fn with_room<S: Simd, const N: usize>(
    simd: S,
    list: &mut Vec<Bundle<S, N>>,
    length: u32,
) -> Disjoint<'_, Bundle<S, N>> {
    list.resize_with(list.len().max(length as usize), || Bundle::empty(simd));
    Disjoint::new(list)
}

impl<S: Simd> Lent<'_, S> {
    /// # Safety
    /// Nothing else may use that bundle while the reference lives.
    #[inline(always)]
    #[allow(clippy::mut_from_ref, reason = "the caller vouches that the borrow is unique")]
    pub unsafe fn get_mut(&self, bundle: usize) -> &mut ContactBundle<S> {
        let [list, place] = self.places[bundle].map(|it| it as usize);
        // SAFETY: each bundle has a place of its own, and the caller says that this one is free.
        unsafe {
            match list {
                0 => self.ones.get_mut(place),
                1 => self.twos.get_mut(place),
                2 => self.threes.get_mut(place),
                _ => self.fours.get_mut(place),
            }
        }
    }
}
