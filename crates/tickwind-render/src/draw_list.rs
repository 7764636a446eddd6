//! Chooses what a pass draws, and in which order.

use crate::cascades::Cascade;
use crate::lamp_shadows::LampMap;
use crate::scene::{Batch, Bounds, Crowd, Drawable, Geometry, Glass, Level, Part, Scene};
use std::ops::Range;
use tickwind_assets::AlphaMode;
use tickwind_math::{DVec3, Mat4, Vec4};
use tickwind_view::{Camera, InstanceId};

/// A level of detail is used while it strays by at most this many pixels, as in `shaders/cull.wgsl`.
const TOLERANCE: f32 = 1.0;
/// Unless it is a crowd, a batch with levels of detail is cut into at most this many draws. One with
/// more instances than the second is not gone through at all, and takes the finest level.
const MOST_RUNS: usize = 32;
const MOST_GAUGED: usize = 2048;

/// One draw call: one material's share of a mesh, for a run of instances.
pub(crate) struct Draw<'a> {
    pub drawable: &'a Drawable,
    pub part: usize,
    pub batch: &'a Batch,
    pub slots: Range<u32>,
    pub level: usize,
    pub see_through: bool,
}

impl Draw<'_> {
    pub fn part(&self) -> &Part {
        let Geometry { parts, strokes, .. } = &self.drawable.geometry;
        parts.get(self.part).unwrap_or_else(|| &strokes[self.part - parts.len()])
    }

    /// The crowd whose lists take the place of `slots` and `level`, if there is one.
    pub fn crowd(&self) -> Option<&Crowd> {
        self.batch.crowd.as_ref().filter(|_| !self.see_through && self.part().corners == 3)
    }

    pub fn glows(&self) -> bool {
        self.batch.glows() || self.part().material.emissive.max_element() > 0.0
    }
}

/// The meshes that the camera sees.
pub(crate) struct List<'a> {
    pub frustum: Frustum,
    pub gauge: Gauge,
    pub opaque: Vec<Draw<'a>>,
    /// Glass that bends or blurs, and so reads a copy of what is opaque.
    pub lenses: Vec<Draw<'a>>,
    pub see_through: Vec<Draw<'a>>,
}

impl<'a> List<'a> {
    pub fn new(scene: &'a Scene, frustum: Frustum, gauge: Gauge) -> Self {
        let (opaque, see_through) = (opaque(scene, &frustum, &gauge), see_through(scene, &frustum));
        let is_lens = |draw: &Draw| Glass::of(&draw.part().material) == Glass::Lens;
        let (lenses, see_through) = see_through.into_iter().partition(is_lens);
        Self { frustum, gauge, opaque, lenses, see_through }
    }
}

/// The space that a projection shows, as planes that face inwards (Gribb and Hartmann).
pub(crate) struct Frustum {
    origin: DVec3,
    planes: [Vec4; 6],
    /// The sides of a part of it in which nothing need be drawn.
    hole: Option<[Vec4; 4]>,
}

impl Frustum {
    pub fn new(origin: DVec3, clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self { origin, planes: [w + x, w - x, w + y, w - y, z, w - z], hole: None }
    }

    /// Of a lamp's map, which ends at the lamp's range.
    pub fn of_lamp(origin: DVec3, map: &LampMap) -> Self {
        let mut frustum = Self::new(origin, map.clip_from_world);
        frustum.planes[4] = Vec4::W * map.range - map.clip_from_world.row(3);
        frustum
    }

    /// Less the part whose shadows are read from the next sharper map.
    pub fn of_cascade(origin: DVec3, cascade: &Cascade, sharper: Option<&Cascade>) -> Self {
        Self {
            hole: sharper.map(|it| it.core(cascade)),
            ..Self::new(origin, cascade.clip_from_world)
        }
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        let centre = (bounds.centre() - self.origin).as_vec3().extend(1.0);
        let half = ((bounds.max - bounds.min) / 2.0).as_vec3();
        let reach = |plane: &Vec4| plane.truncate().abs().dot(half);
        let outside = |plane: &Vec4| plane.dot(centre) < -reach(plane);
        let inside = |plane: &Vec4| plane.dot(centre) > reach(plane);
        !self.planes.iter().any(outside) && !self.hole.is_some_and(|hole| hole.iter().all(inside))
    }
}

/// Chooses levels of detail by how large things are in the picture. Every pass uses the same, or a
/// thing would fall in the shadow of its own other shape.
pub(crate) struct Gauge {
    pub camera: Camera,
    /// The picture's, in pixels.
    pub height: u32,
}

impl Gauge {
    /// This is `level_of` in `shaders/cull.wgsl`, which does it for a crowd.
    fn level(&self, bounds: &Bounds, levels: &[Level]) -> usize {
        let centre = (bounds.centre() - self.camera.pose.position).as_vec3();
        let radius = (bounds.max - bounds.min).min_element() as f32 / 2.0;
        let distance = centre.dot(self.camera.forward()).abs().max(centre.length() / 2.0) - radius;
        let pixel = 2.0 * self.camera.half_height_at(distance) / self.height as f32;
        levels.iter().rposition(|level| level.error * radius <= TOLERANCE * pixel).unwrap_or(0)
    }
}

/// What hides the things behind it, and so casts a shadow: a draw for each part of each run.
pub(crate) fn opaque<'a>(scene: &'a Scene, frustum: &Frustum, gauge: &Gauge) -> Vec<Draw<'a>> {
    let mut draws = Vec::new();
    for (drawable, batch) in scene.batches().filter(|(_, batch)| !batch.look.see_through) {
        let levels = drawable.resident.as_ref().map_or(&[][..], |mesh| &mesh.detail.levels);
        for (slots, level) in runs(batch, levels, frustum, gauge) {
            for part in parts(drawable, batch, false) {
                let slots = slots.clone();
                draws.push(Draw { drawable, part, batch, slots, level, see_through: false });
            }
        }
    }
    draws
}

/// The runs of a batch's slots that are in view, each with its level. Most batches are one run.
fn runs(
    batch: &Batch,
    levels: &[Level],
    frustum: &Frustum,
    gauge: &Gauge,
) -> Vec<(Range<u32>, usize)> {
    let in_view = |bounds: &Bounds| frustum.touches(bounds);
    if levels.len() < 2 || batch.crowd.is_some() || batch.len() > MOST_GAUGED {
        return Vec::from_iter(batch.slots_within(in_view).map(|slots| (slots, 0)));
    }
    let members: Vec<_> = (0..batch.len()).map(|slot| batch.bounds_of(slot)).collect();
    let length = members.len().div_ceil(MOST_RUNS).max(1);
    let runs = (0..).step_by(length).zip(members.chunks(length));
    let shown = runs.filter(|(_, run)| run.iter().any(in_view)).map(|(first, run)| {
        let finest = run.iter().map(|bounds| gauge.level(bounds, levels)).min();
        (first..first + run.len() as u32, finest.unwrap_or(0))
    });
    let mut runs: Vec<_> = shown.collect();
    runs.dedup_by(|later, kept| {
        let joins = (kept.0.end, kept.1) == (later.0.start, later.1);
        kept.0.end = if joins { later.0.end } else { kept.0.end };
        joins
    });
    runs
}

/// What is blended over the things behind it: one draw for each instance, the farthest first.
fn see_through<'a>(scene: &'a Scene, frustum: &Frustum) -> Vec<Draw<'a>> {
    let mut draws = Vec::new();
    for (drawable, batch) in scene.batches() {
        for part in parts(drawable, batch, true) {
            let all = (0..batch.len()).map(|slot| (slot as u32, batch.bounds_of(slot)));
            let shown = all.filter(|(_, bounds)| frustum.touches(bounds));
            draws.extend(shown.map(|(slot, bounds)| {
                let draw = Draw {
                    drawable,
                    part,
                    batch,
                    slots: slot..slot + 1,
                    level: 0,
                    see_through: true,
                };
                (bounds.centre().distance_squared(frustum.origin), draw)
            }));
        }
    }
    draws.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    draws.into_iter().map(|(_, draw)| draw).collect()
}

/// Every part of one instance.
pub(crate) fn of_instance(scene: &Scene, instance: InstanceId) -> Vec<Draw<'_>> {
    let Some((drawable, batch, slot)) = scene.slot_of(instance) else { return Vec::new() };
    let draw =
        |part| Draw { drawable, part, batch, slots: slot..slot + 1, level: 0, see_through: false };
    (0..drawable.geometry.parts.len()).map(draw).collect()
}

fn parts(drawable: &Drawable, batch: &Batch, see_through: bool) -> impl Iterator<Item = usize> {
    drawable.geometry.all_parts().enumerate().filter_map(move |(index, Part { material, .. })| {
        let lets_light_by =
            material.alpha == AlphaMode::Blend || Glass::of(material) != Glass::None;
        ((batch.look.see_through || lets_light_by) == see_through).then_some(index)
    })
}
