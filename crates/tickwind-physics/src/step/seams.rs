//! Keeps bodies from catching on the joins between flush tiles, triangles and compound parts.
//!
//! A crate that slides over tiles sits a hair below their tops, and so meets the next tile's side.
//! But that tile lies wholly behind the plane of the contact that already holds the crate up, so
//! the crate cannot truly hit it. Such a patch is hidden, and makes no contact.

use super::patches::Patch;
use crate::geometry::Frame;
use crate::store::Store;
use arrayvec::ArrayVec;
use tickwind_math::{DVec3, Vec3};

/// Surfaces that differ by no more than this many metres are flush.
const FLUSH: f32 = 0.001;
/// Normals within this cosine (0.1°) are the same.
const SAME_NORMAL: f32 = 0.999_998;
/// A flat face that rests on something at nearly the same normal (2.5°) is bridging it.
const BRIDGING: f32 = 0.999;
/// Only so many planes are tried, the nearest first, which keeps a dense mesh cheap.
const MAX_PLANES: usize = 8;

struct Plane {
    child: u32,
    normal: Vec3,
    offset: f32,
}

/// Empties the hidden ones among one owner's patches against static and kinematic bodies.
#[inline(never)]
pub(super) fn hide(store: &Store, owner: DVec3, patches: &mut [Patch], order: &mut Vec<usize>) {
    let is_like_first = |patch: &Patch| {
        patch.touch.manifold.normal.dot(patches[0].touch.manifold.normal) > SAME_NORMAL
    };
    if patches.iter().all(|patch| patch.is_gentle) || patches.iter().all(is_like_first) {
        return;
    }
    order.clear();
    order.extend(0..patches.len());
    let separation = |index: usize| patches[index].touch.manifold.separation();
    order.sort_unstable_by(|&i, &j| separation(i).total_cmp(&separation(j)).then(i.cmp(&j)));

    // Where two patches would hide each other, as on a ridge, the nearer one gives the plane.
    let mut planes = ArrayVec::<(usize, Plane), MAX_PLANES>::new();
    for &index in order.iter() {
        let patch = &mut patches[index];
        let (child, normal) = (patch.parts[0].child, patch.touch.manifold.normal);
        if planes.iter().any(|(_, plane)| is_hidden(store, owner, patch, plane)) {
            patch.touch.manifold.points.clear();
        } else if patch.touch.shields && !planes.is_full() {
            let offset = height_along(store, owner, patch, normal);
            let repeats = |old: &Plane| {
                old.child == child && old.normal.dot(normal) > SAME_NORMAL && old.offset >= offset
            };
            if !planes.iter().any(|(_, old)| repeats(old)) {
                planes.push((index, Plane { child, normal, offset }));
            }
        }
    }
    // A patch can also be hidden by a farther one that it does not hide in turn.
    for &index in order.iter() {
        let patch = &mut patches[index];
        if planes.iter().any(|(_, plane)| is_hidden(store, owner, patch, plane)) {
            patch.touch.manifold.points.clear();
            planes.retain(|(source, _)| *source != index);
        }
    }
}

fn is_hidden(store: &Store, owner: DVec3, patch: &Patch, plane: &Plane) -> bool {
    let bridges = !patch.touch.manifold.curved && patch.touch.manifold.separation() < 2.0 * FLUSH;
    let alike = if bridges { BRIDGING } else { SAME_NORMAL };
    !patch.is_gentle
        && !patch.touch.manifold.points.is_empty()
        && patch.parts[0].child == plane.child
        && patch.touch.manifold.normal.dot(plane.normal) <= alike
        && height_along(store, owner, patch, plane.normal) <= plane.offset + FLUSH
}

/// How far the other body's piece reaches along `direction`, from the owner's origin.
fn height_along(store: &Store, owner: DVec3, patch: &Patch, direction: Vec3) -> f32 {
    let other = &store.bodies[patch.other];
    let part = other.shape().part(patch.parts[1], &Frame::seen_from(&other.motion.pose, owner));
    part.convex.extreme(&part.frame, direction).dot(direction)
}
