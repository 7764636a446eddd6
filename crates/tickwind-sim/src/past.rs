//! Where things have been, as far back as lag compensation reaches.
//!
//! A ray is tested against past poses, and looking each one up is slow. So all that has lately moved
//! also has a *trail*: a ball that holds wherever it can be met. Trails only spare work. No result
//! depends on them, so they are neither saved nor rewound.

use crate::Observer;
use crate::blend::Log;
use crate::body::{Solid, body_id};
use tickwind_ecs::{Entity, Parent, Tick, World};
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Pose, Ray, Vec3};

/// Added to each trail for the rounding of a hit, in metres and as a share of the ray's length.
const MARGIN: (f64, f64) = (0.05, 1e-4);

/// A component that lets rays meet its entity beyond its body.
pub(crate) struct HitRadius {
    pub of: Box<RadiusOf>,
    pub changes_since: fn(&World, Tick, &mut Vec<u32>),
}

type RadiusOf = dyn Fn(&Observer, Entity) -> f32 + Send + Sync;

pub(crate) struct Past {
    pub poses: Log<Pose>,
    /// One for each index that is moving in `poses`, in order. `None` until a tick has run.
    trails: Option<Vec<Trail>>,
    spare: Vec<Trail>,
}

#[derive(Clone, Copy)]
struct Trail {
    index: u32,
    centre: DVec3,
    /// How far from there the entity's origin has been, and how far from its origin it can be met.
    travel: f64,
    size: f64,
}

impl Past {
    pub fn new(poses: Log<Pose>) -> Self {
        Self { poses, trails: None, spare: Vec::new() }
    }

    /// Records the tick just committed, and keeps `ticks` before it.
    pub fn record(&mut self, game: &Observer, ticks: u64) {
        let tick = game.world.tick();
        self.poses.record_changes(&game.world, tick, tick - 1, |_| true);
        self.poses.forget_before(tick - ticks, |_| {});
        // A rule of the game's own may leave the straight line between two poses.
        if !self.poses.blends_straight() {
            return;
        }
        let mut earlier = self.trails.replace(std::mem::take(&mut self.spare)).unwrap_or_default();
        for index in reshaped_since(game, tick - 1) {
            if let Ok(at) = earlier.binary_search_by_key(&index, |trail| trail.index) {
                earlier[at].size = size_of(game, index);
            }
        }
        let mut kept = earlier.drain(..).peekable();
        self.trails.get_or_insert_default().extend(self.poses.tracks().map(|(index, poses)| {
            while kept.next_if(|trail| trail.index < index).is_some() {}
            // A trail only grows, so each in turn is drawn afresh.
            let is_due = (tick.0 + u64::from(index)).is_multiple_of(ticks);
            let positions = poses.map(|pose| pose.position);
            match kept.next_if(|trail| trail.index == index && !is_due) {
                Some(trail) => positions.take(1).fold(trail, Trail::through),
                None => Trail::new(game, index, positions),
            }
        }));
        drop(kept);
        self.spare = earlier;
    }

    /// For when the world has changed other than by a tick.
    pub fn forget_trails(&mut self) {
        self.trails = None;
    }

    /// Whether `index` has lately been anywhere but where the last tick left it.
    pub fn has_trail(&self, index: u32) -> bool {
        self.poses.is_moving(index)
    }

    /// Of all that has moved, in the running tick too, what a ray may meet at a past time, in order.
    /// The `present` ones are taken as they are now, so none of them is ruled out.
    pub fn moved_near(
        &self,
        game: &Observer,
        (ray, reach): (Ray, f32),
        present: impl Iterator<Item = u32>,
    ) -> Vec<u32> {
        let world = &game.world;
        let way = ray.direction.as_dvec3().normalize_or_zero();
        let is_near = |trail: &&Trail| !trail.is_clear_of(ray.origin, way, reach.into());
        let mut found: Vec<_> = match &self.trails {
            Some(trails) => trails.iter().filter(is_near).map(|trail| trail.index).collect(),
            None => self.poses.moving().collect(),
        };
        let off_trail = present.chain(reshaped_since(game, world.tick()));
        found.extend(off_trail.filter(|&index| self.has_trail(index)));
        let just_moved = world.changes_since::<Pose>(world.tick());
        found.extend(just_moved.filter(|&index| !self.has_trail(index)));
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The indices whose [`size_of`] may have changed.
fn reshaped_since(game: &Observer, tick: Tick) -> impl Iterator<Item = u32> {
    let (world, mut others) = (&game.world, Vec::new());
    game.rules.hit_radii.iter().for_each(|radius| (radius.changes_since)(world, tick, &mut others));
    world.changes_since::<Parent>(tick).chain(world.changes_since::<Solid>(tick)).chain(others)
}

/// How far from its own pose the entity at `index` can be met.
fn size_of(game: &Observer, index: u32) -> f64 {
    let Some(entity) = game.world.entity_at(index) else { return 0.0 };
    let corner = |(low, high): (Vec3, Vec3)| low.abs().max(high.abs()).length();
    let body = game.physics.body(body_id(entity)).map_or(0.0, |it| corner(it.shape().extent()));
    let radii = game.rules.hit_radii.iter().map(|radius| (radius.of)(game, entity));
    radii.map(|it| if it.is_finite() { it } else { f32::INFINITY }).fold(body, max).into()
}

impl Trail {
    fn new(game: &Observer, index: u32, mut positions: impl Iterator<Item = DVec3>) -> Self {
        let centre = positions.next().unwrap_or_default();
        positions
            .fold(Self { index, centre, travel: 0.0, size: size_of(game, index) }, Self::through)
    }

    fn through(self, position: DVec3) -> Self {
        Self { travel: max(self.centre.distance(position), self.travel), ..self }
    }

    /// `way` is of length 1. With a NaN anywhere, it is not clear.
    fn is_clear_of(&self, origin: DVec3, way: DVec3, reach: f64) -> bool {
        let offset = self.centre - origin;
        let along = min(max(offset.dot(way), 0.0), reach);
        let radius = self.travel + self.size + MARGIN.0 + along * MARGIN.1;
        offset.distance_squared(way * along) > radius * radius
    }
}
