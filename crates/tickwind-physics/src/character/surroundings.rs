//! The convex pieces near a character, and the probes that it makes among them.
//!
//! Positions here are offsets from where the character's feet were when the move began.

use super::sieve::{Outline, Probe, Sieve};
use super::{Character, Stride};
use crate::World;
use crate::geometry::quad::lanes;
use crate::geometry::{Aabb, Frame, nearest};
use crate::narrow::{self, Gap};
use crate::shape::{Convex, Face, Part};
use crate::step::{ONE_WAY_DEPTH, ONE_WAY_SLOPE};
use crate::store::Slot;
use arrayvec::ArrayVec;
use std::cell::Cell;
use tickwind_math::portable::{cos, max, min};
use tickwind_math::{DVec3, Quat, Vec3};

/// The gap that a character keeps from everything, in metres.
pub(super) const SKIN: f32 = 0.005;
/// Errors in that gap up to this many metres are let be, so that standing still is exact.
pub(super) const TOLERANCE: f32 = 0.001;
/// Room for rounding when a slope's cosine is compared with a limit.
pub(super) const ANGLE_TOLERANCE: f32 = 1e-4;

/// No probe feels anything that is farther than this many metres from the capsule.
const REACH: f32 = SKIN + 4.0 * TOLERANCE;
/// The cosine of the steepest triangle (78°) that a character is lifted or lowered out of.
const MAX_SHEET_SLOPE: f32 = 0.2;

struct Obstacle<'a> {
    slot: Slot,
    part: Part<'a>,
    /// Its bounds are around the piece and its skin.
    outline: Outline,
    /// The direction from which alone it is solid, if its body is one-way.
    top: Option<Vec3>,
}

/// Where the capsule meets an obstacle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub slot: Slot,
    obstacle: usize,
    pub point: Vec3,
    /// Towards the capsule.
    pub normal: Vec3,
    pub gap: f32,
}

/// Something to stand on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub slot: Slot,
    pub point: Vec3,
    /// Of the surface. On the edge of a stair that is the tread's, not the contact's.
    pub normal: Vec3,
    obstacle: usize,
}

pub(super) struct Surroundings<'a> {
    world: &'a World,
    origin: DVec3,
    capsule: Convex<'static>,
    /// From the feet to the capsule's centre.
    centre: Vec3,
    half: Vec3,
    min_ground_y: f32,
    /// If set, static shapes of many parts were gathered only within this.
    close: Option<Aabb>,
    overstepped: Cell<bool>,
    /// In the order of ids.
    obstacles: Vec<Obstacle<'a>>,
    /// One for every four of those.
    sieves: Vec<Sieve>,
}

thread_local! {
    /// Lists that are kept for their memory.
    static SPARE: Cell<(Vec<Obstacle<'static>>, Vec<Sieve>)> = Cell::default();
}

impl Drop for Surroundings<'_> {
    fn drop(&mut self) {
        // Collecting from a `Vec` into one of the same layout reuses its memory.
        let obstacles = std::mem::take(&mut self.obstacles).into_iter().map_while(|_| None);
        SPARE.set((obstacles.collect(), std::mem::take(&mut self.sieves)));
    }
}

impl<'a> Surroundings<'a> {
    /// Collects all that a character could meet within `travel` metres, steps and rides included.
    /// If `is_frugal`, it leaves out the parts of static shapes that only a push could bring it to.
    pub fn gather(
        world: &'a World,
        slot: Slot,
        character: &Character,
        travel: f32,
        dt: f32,
        is_frugal: bool,
    ) -> Self {
        let (store, radius) = (&world.store, character.radius);
        let origin = store.bodies[slot].motion.pose.position;
        let mut surroundings = Self::empty(world, origin, character);
        let room = Vec3::new(
            travel + radius,
            3.0 * travel + character.step_height + radius,
            travel + radius,
        );
        let bounds = Aabb::around(surroundings.centre, surroundings.half + room);
        let close = Vec3::new(travel + 2.0 * REACH, room.y, travel + 2.0 * REACH);
        surroundings.close =
            is_frugal.then(|| Aabb::around(surroundings.centre, surroundings.half + close));
        surroundings.collect(slot, &bounds, dt);
        let speeds = surroundings
            .obstacles
            .iter()
            .map(|o| (store.bodies[o.slot].velocity_at(origin) + surroundings.belt_of(o)).length());
        let ride = speeds.fold(0.0, max) * dt;
        if ride > 0.5 * radius {
            surroundings.close = None;
            surroundings.collect(slot, &bounds.grown(ride), dt);
        }
        surroundings.sieved()
    }

    /// Collects what does not move, within `travel` metres of the end of a stride.
    pub fn gather_still(world: &'a World, stride: &Stride, travel: f32) -> Self {
        let mut surroundings = Self::empty(world, stride.end, &stride.character);
        let bounds = Aabb::around(surroundings.centre, surroundings.half + travel + 2.0 * SKIN);
        surroundings.collect(stride.slot, &bounds, 0.0);
        let broad = &world.store.broad;
        surroundings.obstacles.retain(|it| !broad[it.slot].dynamic && !broad[it.slot].active);
        surroundings.sieved()
    }

    fn sieved(mut self) -> Self {
        self.sieves.clear();
        self.sieves.extend(self.obstacles.chunks(4).map(|four| Sieve::of(four, |it| &it.outline)));
        self
    }

    fn empty(world: &'a World, origin: DVec3, character: &Character) -> Self {
        let (radius, (obstacles, sieves)) = (character.radius, SPARE.take());
        let half = Vec3::new(radius, character.height / 2.0, radius);
        Self {
            world,
            origin,
            capsule: Convex::Capsule { radius, half_height: half.y - radius },
            centre: Vec3::Y * half.y,
            half,
            min_ground_y: max(cos(character.max_climb) - ANGLE_TOLERANCE, 0.01),
            close: None,
            overstepped: Cell::new(false),
            obstacles,
            sieves,
        }
    }

    /// Lists what is within `bounds`, or is kinematic and will pass through them in `dt` seconds.
    fn collect(&mut self, own: Slot, bounds: &Aabb, dt: f32) {
        let (store, rules) = (&self.world.store, self.world.rules());
        self.obstacles.clear();
        let mut add = |slot: Slot, bounds: &Aabb| {
            if slot == own || !rules.allow([own, slot]) {
                return;
            }
            let body = &store.bodies[slot];
            let frame = Frame::seen_from(&body.motion.pose, self.origin);
            let top = body.def().one_way.then_some(frame.basis.y_axis);
            let is_fixed = body.def().kind == crate::BodyKind::Static;
            let close = self.close.filter(|_| is_fixed && body.shape().convex().is_none());
            let bounds = close.as_ref().unwrap_or(bounds).transformed(&frame.inverse());
            body.shape().parts_near(&bounds, &frame, &mut |part| {
                let (bounds, corners) = match part.convex {
                    Convex::Triangle { corners: [a, b, c] } => {
                        let [a, b, c] =
                            [part.frame.point(a), part.frame.point(b), part.frame.point(c)];
                        (Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }, [a, b, c])
                    }
                    _ => (part.convex.bounds(&part.frame), [Vec3::ZERO; 3]),
                };
                let outline = Outline { bounds: bounds.grown(REACH), corners };
                self.obstacles.push(Obstacle { slot, part, outline, top });
            });
        };
        store.broad.overlapping(&bounds.placed(self.origin), |slot| {
            if !store.broad[slot].fast {
                add(slot, bounds);
            }
        });
        for &slot in &store.broad.fast {
            let upstream = bounds.swept(store.bodies[slot].velocity_at(self.origin) * -dt);
            if store.broad[slot].bounds.overlaps(&upstream.placed(self.origin)) {
                add(slot, &upstream);
            }
        }
        // A stable sort, which finds each body's parts already in order.
        self.obstacles.sort_by_key(|obstacle| store.bodies[obstacle.slot].id);
    }

    /// Whether a probe has gone beyond what was gathered, so that its answer may be wrong.
    pub fn is_overstepped(&self) -> bool {
        self.overstepped.get()
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.min_ground_y
    }

    pub fn is_dynamic(&self, slot: Slot) -> bool {
        self.world.store.broad[slot].dynamic
    }

    /// Whether a body is dynamic, and is not a character of at least `mass`.
    pub fn gives_way(&self, slot: Slot, mass: f32) -> bool {
        let (store, proxy) = (&self.world.store, &self.world.store.broad[slot]);
        proxy.dynamic && !(proxy.character && store.bodies[slot].traits.mass.mass >= mass)
    }

    /// Vast, unless the body is dynamic.
    pub fn mass_of(&self, slot: Slot) -> f32 {
        if self.is_dynamic(slot) {
            self.world.store.bodies[slot].traits.mass.mass
        } else {
            f32::MAX
        }
    }

    pub fn is_static(&self, slot: Slot) -> bool {
        self.world.store.bodies[slot].def().kind == crate::BodyKind::Static
    }

    /// Whether a dynamic body is near, and so may press the character against something.
    pub fn has_dynamic(&self) -> bool {
        self.obstacles.iter().any(|obstacle| self.is_dynamic(obstacle.slot))
    }

    /// How far the coming step will carry `feet` that stand on `ground`.
    pub fn ride(&self, ground: &Ground, feet: Vec3, dt: f32) -> Vec3 {
        let belt = self.belt_of(&self.obstacles[ground.obstacle]);
        self.travel_of(ground.slot, feet, dt) + belt.reject_from_normalized(ground.normal) * dt
    }

    fn belt_of(&self, obstacle: &Obstacle) -> Vec3 {
        let body = &self.world.store.bodies[obstacle.slot];
        let belt = body.material_of(obstacle.part.id).surface_velocity;
        if belt == Vec3::ZERO { belt } else { body.motion.pose.rotation * belt }
    }

    /// How far the coming step will carry a point that is fixed to a body.
    fn travel_of(&self, slot: Slot, point: Vec3, dt: f32) -> Vec3 {
        let body = &self.world.store.bodies[slot];
        let (arm, spin) =
            (point + (self.origin - body.centre()).as_vec3(), body.motion.angular_velocity);
        let turn =
            if spin == Vec3::ZERO { spin } else { Quat::from_scaled_axis(spin * dt) * arm - arm };
        body.motion.velocity * dt + turn
    }

    /// Everything within the skin, and a little more, of the capsule at `feet`.
    pub fn touches(&self, feet: Vec3) -> impl Iterator<Item = Touch> {
        let near = SKIN + 2.0 * TOLERANCE;
        self.meeting(self.probe(feet, Vec3::ZERO)).filter_map(move |index| {
            let part = &self.obstacles[index].part;
            let gap =
                narrow::exact_gap(&self.capsule, &self.placed(feet, part), &part.convex, near);
            (gap.distance <= near).then(|| self.touch(index, &gap))?
        })
    }

    /// The kinematic bodies that the coming step will move into the capsule at `feet`, each with the
    /// shift that keeps clear of it.
    pub fn shoves(&self, feet: Vec3, dt: f32) -> impl Iterator<Item = (Slot, Vec3)> {
        let broad = &self.world.store.broad;
        let moving = self.obstacles.iter().enumerate();
        let moving = moving.filter(|(_, it)| broad[it.slot].active && !broad[it.slot].dynamic);
        moving.filter_map(move |(index, &Obstacle { slot, ref part, .. })| {
            let frame = self.placed(feet, part);
            let nearest = narrow::exact_gap(&self.capsule, &frame, &part.convex, f32::MAX).point?;
            let (way, length) =
                self.travel_of(slot, part.frame.point(nearest), dt).normalize_and_length();
            let heading = part.frame.local_vector(-way);
            let (free, gap) =
                narrow::cast(&self.capsule, &frame, &part.convex, heading, length, SKIN)?;
            let normal = self.touch(index, &gap)?.normal;
            Some((slot, normal * (-heading.dot(gap.normal) * (length - free))))
        })
    }

    /// How far up or down the capsule at `feet` must go to leave a triangle that cuts through it.
    /// Left to itself, each would push it out over its own nearest edge, and into the next.
    pub fn way_out_of_sheet(&self, feet: Vec3) -> Option<f32> {
        let (height, radius) = (2.0 * self.half.y, self.half.x);
        self.obstacles.iter().find_map(
            |Obstacle { slot, part, outline: Outline { bounds, .. }, top }| {
                let Convex::Triangle { corners } = part.convex else { return None };
                if top.is_some() || bounds.max.y < feet.y + radius || bounds.min.y > feet.y + height
                {
                    return None;
                }
                let corners @ [a, b, c] = corners.map(|corner| part.frame.point(corner) - feet);
                let front = (b - a)
                    .cross(c - a)
                    .try_normalize()
                    .filter(|it| it.y.abs() > MAX_SHEET_SLOPE)?;
                let cut = front.dot(a) / front.y;
                let is_ground =
                    front.y > 0.0 && self.world.store.bodies[*slot].shape().is_ground(part.id);
                let cuts = radius < cut && cut < if is_ground { height } else { height - radius };
                (cuts && nearest::is_over_triangle(&corners, front, Vec3::Y * cut))
                    .then_some(if front.y > 0.0 || cut < self.half.y { cut } else { cut - height })
            },
        )
    }

    /// The share of `path` that is free, and what ends it. The body in `ignored` is passed through.
    pub fn cast(&self, feet: Vec3, path: Vec3, ignored: Option<Slot>) -> Option<(f32, Touch)> {
        let (direction, length) = (path.try_normalize()?, path.length());
        let hit = |index: usize, reach: f32| {
            let part = &self.obstacles[index].part;
            let (frame, heading) = (self.placed(feet, part), part.frame.local_vector(direction));
            let (distance, gap) =
                narrow::cast(&self.capsule, &frame, &part.convex, heading, reach, SKIN)?;
            // A path that only grazes the skin, as at a seam between flush tiles, goes on.
            let intrusion = SKIN - gap.distance - heading.dot(gap.normal) * (length - distance);
            let clear = || {
                let thinner = SKIN - 0.5 * TOLERANCE;
                narrow::cast(&self.capsule, &frame, &part.convex, heading, length, thinner)
                    .is_none()
            };
            let grazes = heading.dot(gap.normal) > -0.1 && (intrusion < 0.5 * TOLERANCE || clear());
            Some((distance, (!grazes).then(|| self.touch(index, &gap))??))
        };
        let is_solid = |index: usize| Some(self.obstacles[index].slot) != ignored;
        let (mut probe, mut likely) = (self.probe(feet, path), None);
        // The triangle that is nearest now is likely to be hit first, and so to rule out the rest.
        let mut nearest = f32::MAX;
        for (start, sieve) in (0..).step_by(4).zip(&self.sieves) {
            let passed = sieve.passes(&probe);
            let distances = (passed != 0).then(|| sieve.least_distances_squared(probe.ends[0]));
            for (index, distance) in lanes(passed).flat_map(|at| Some((start + at, distances?[at])))
            {
                let is_triangle =
                    matches!(self.obstacles[index].part.convex, Convex::Triangle { .. });
                if distance < nearest && is_triangle && is_solid(index) {
                    (nearest, likely) = (distance, Some(index));
                }
            }
        }
        let mut first = likely.and_then(|index| hit(index, length));
        if let Some((distance, _)) = first {
            probe = self.probe(feet, direction * distance);
        }
        for index in self.meeting(probe).filter(|&index| Some(index) != likely && is_solid(index)) {
            let reach = first.map_or(length, |(distance, _)| distance);
            let is_sooner = |hit: &(f32, Touch)| first.is_none() || hit.0 < reach;
            first = hit(index, reach).filter(is_sooner).or(first);
        }
        first.map(|(distance, touch)| (distance / length, touch))
    }

    /// The most level walkable surface that the capsule at `feet` rests on.
    pub fn ground(&self, feet: Vec3) -> Option<Ground> {
        let under = self.touches(feet).filter(|touch| touch.normal.y > 0.01);
        let grounds = under.filter_map(|touch| {
            let rounded = || self.is_walkable(touch.normal) && !self.is_seam(feet, &touch);
            let normal = self.top_face(&touch).or_else(|| rounded().then_some(touch.normal))?;
            Some(Ground { slot: touch.slot, point: touch.point, normal, obstacle: touch.obstacle })
        });
        grounds.min_by(|a, b| b.normal.y.total_cmp(&a.normal.y)).or_else(|| self.gully(feet))
    }

    /// The crease between two steep surfaces that together hold the capsule up, if it is walkable.
    fn gully(&self, feet: Vec3) -> Option<Ground> {
        let steep =
            |touch: &Touch| touch.normal.y > -ANGLE_TOLERANCE && !self.is_walkable(touch.normal);
        let sides: ArrayVec<Touch, 8> = self.touches(feet).filter(steep).take(8).collect();
        let pairs = (0..sides.len()).flat_map(|i| (0..i).map(move |j| [i, j]));
        pairs.map(|pair| pair.map(|index| &sides[index])).find_map(|[a, b]| {
            let crease = a.normal.cross(b.normal).try_normalize()?;
            let normal = Vec3::Y.reject_from_normalized(crease).try_normalize()?;
            let is_between = a.normal.cross(normal).dot(crease) > 0.0
                && normal.cross(b.normal).dot(crease) > 0.0;
            let low = if a.point.y <= b.point.y { a } else { b };
            (is_between && self.is_walkable(normal) && low.normal.y > 0.01).then_some(Ground {
                slot: low.slot,
                point: low.point,
                normal,
                obstacle: low.obstacle,
            })
        })
    }

    /// Whether a touch is only of an edge that lies in a steeper surface, as between its triangles.
    fn is_seam(&self, feet: Vec3, touch: &Touch) -> bool {
        self.touches(feet).any(|other| {
            !self.is_walkable(other.normal)
                && other.normal.dot(touch.point - other.point) < 0.5 * TOLERANCE
        })
    }

    /// The normal of the obstacle's upward face, if the touch is on that face or its rim.
    fn top_face(&self, touch: &Touch) -> Option<Vec3> {
        let (part, mut face) = (&self.obstacles[touch.obstacle].part, Face::default());
        part.convex.face(part.frame.local_vector(Vec3::Y), &mut face);
        let height = face.normal.dot(part.frame.local_point(touch.point) - face.corners[0]);
        let normal = part.frame.basis * face.normal;
        (self.is_walkable(normal) && height.abs() < TOLERANCE).then_some(normal)
    }

    /// The capsule on a path from `feet`.
    fn probe(&self, feet: Vec3, path: Vec3) -> Probe {
        let swept = Aabb::around(feet + self.centre, self.half).swept(path);
        if self.close.is_some_and(|close| !close.contains(&swept.grown(REACH))) {
            self.overstepped.set(true);
        }
        let ends = [self.base(feet), self.base(feet + path)];
        // Going straight down, the rest of the capsule only follows where its lower ball has been.
        let is_falling = path.x == 0.0 && path.z == 0.0 && path.y < 0.0;
        let level = if is_falling { ends[0].y } else { min(ends[0].y, ends[1].y) };
        Probe { swept, ends, radius: self.half.x + REACH, level }
    }

    /// The obstacles that a probe may come near.
    fn meeting(&self, probe: Probe) -> impl Iterator<Item = usize> {
        let sieves = (0..).step_by(4).zip(&self.sieves);
        sieves.flat_map(move |(start, sieve)| lanes(sieve.passes(&probe)).map(move |at| start + at))
    }

    /// The centre of the capsule's lower ball.
    fn base(&self, feet: Vec3) -> Vec3 {
        feet + Vec3::Y * self.half.x
    }

    fn placed(&self, feet: Vec3, part: &Part) -> Frame {
        part.frame.local_frame(&Frame::at(feet + self.centre))
    }

    /// `None` where the capsule passes through a one-way body.
    fn touch(&self, obstacle: usize, gap: &Gap) -> Option<Touch> {
        let Obstacle { slot, part, top, .. } = &self.obstacles[obstacle];
        let (point, normal) =
            (part.frame.point(gap.point.unwrap_or_default()), part.frame.basis * gap.normal);
        top.is_none_or(|top| top.dot(normal) > ONE_WAY_SLOPE && gap.distance > -ONE_WAY_DEPTH)
            .then_some(Touch { slot: *slot, obstacle, point, normal, gap: gap.distance })
    }
}
