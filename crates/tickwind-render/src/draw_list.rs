//! Chooses what a pass draws, and in which order.

use crate::scene::{Batch, Bounds, Crowd, Drawable, Part, Scene};
use std::ops::Range;
use tickwind_assets::AlphaMode;
use tickwind_math::{DVec3, Mat4, Vec4};
use tickwind_view::Finish;

/// One draw call: one material's share of a mesh, for a run of instances.
pub(crate) struct Draw<'a> {
    pub drawable: &'a Drawable,
    pub part: usize,
    pub batch: &'a Batch,
    pub slots: Range<u32>,
    pub see_through: bool,
}

impl Draw<'_> {
    pub fn part(&self) -> &Part {
        &self.drawable.geometry.parts[self.part]
    }

    /// The crowd whose lists take the place of `slots`, if there is one.
    pub fn crowd(&self) -> Option<&Crowd> {
        self.batch.crowd.as_ref().filter(|_| !self.see_through)
    }

    pub fn glows(&self) -> bool {
        self.batch.has(Finish::Glow) || self.part().material.emissive.max_element() > 0.0
    }
}

/// The meshes that the camera sees.
pub(crate) struct List<'a> {
    pub frustum: Frustum,
    pub opaque: Vec<Draw<'a>>,
    pub see_through: Vec<Draw<'a>>,
}

impl<'a> List<'a> {
    pub fn new(scene: &'a Scene, frustum: Frustum) -> Self {
        Self { opaque: opaque(scene, &frustum), see_through: see_through(scene, &frustum), frustum }
    }
}

/// The space that a projection shows, as planes that face inwards (Gribb and Hartmann).
pub(crate) struct Frustum {
    origin: DVec3,
    planes: [Vec4; 6],
}

impl Frustum {
    pub fn new(origin: DVec3, clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self { origin, planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        let centre = (bounds.centre() - self.origin).as_vec3().extend(1.0);
        let half = ((bounds.max - bounds.min) / 2.0).as_vec3();
        let outside = |plane: &Vec4| plane.dot(centre) + plane.truncate().abs().dot(half) < 0.0;
        !self.planes.iter().any(outside)
    }
}

/// What hides the things behind it, and so casts a shadow: one draw for each part of each batch.
pub(crate) fn opaque<'a>(scene: &'a Scene, frustum: &Frustum) -> Vec<Draw<'a>> {
    let mut draws = Vec::new();
    for (drawable, batch) in scene.batches().filter(|(_, batch)| !batch.look.see_through) {
        let Some(slots) = batch.slots_within(|bounds| frustum.touches(bounds)) else { continue };
        for part in parts(drawable, batch, false) {
            draws.push(Draw { drawable, part, batch, slots: slots.clone(), see_through: false });
        }
    }
    draws
}

/// What is blended over the things behind it: one draw for each instance, the farthest first.
fn see_through<'a>(scene: &'a Scene, frustum: &Frustum) -> Vec<Draw<'a>> {
    let mut draws = Vec::new();
    for (drawable, batch) in scene.batches() {
        for part in parts(drawable, batch, true) {
            let shown = (0..).zip(batch.bounds()).filter(|(_, bounds)| frustum.touches(bounds));
            draws.extend(shown.map(|(slot, bounds)| {
                let draw = Draw { drawable, part, batch, slots: slot..slot + 1, see_through: true };
                (bounds.centre().distance_squared(frustum.origin), draw)
            }));
        }
    }
    draws.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    draws.into_iter().map(|(_, draw)| draw).collect()
}

fn parts(drawable: &Drawable, batch: &Batch, see_through: bool) -> impl Iterator<Item = usize> {
    let parts = &drawable.geometry.parts;
    (0..parts.len()).filter(move |&part| {
        (batch.look.see_through || parts[part].material.alpha == AlphaMode::Blend) == see_through
    })
}
