//! One move of a character: get clear, walk, fall, find the ground, and ride it.

use super::surroundings::{ANGLE_TOLERANCE, Ground, SKIN, Surroundings, TOLERANCE, Touch};
use super::{Character, CharacterState, MAX_WALLS, STAGGER};
use crate::store::Slot;
use arrayvec::ArrayVec;
use tickwind_math::portable::{cos, max, min};
use tickwind_math::{Vec3, vec3};

/// The most surfaces that one slide meets.
const MAX_SLIDES: usize = 5;
/// The most pushes that are spent on getting out of overlaps in one move.
const MAX_ESCAPES: usize = 8;
/// A falling character lands from this many metres up, so that it cannot outrun a slope.
const LANDING: f32 = 0.05;
/// Paths shorter than this many metres are not worth a cast.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    /// How far the feet moved.
    pub offset: Vec3,
    /// As in a [`Stride`](super::Stride).
    pub travel: Vec3,
    pub velocity: Vec3,
    pub ground: Option<Ground>,
    /// What was under it when the move began.
    pub below: Option<Ground>,
    /// The first wall or ceiling that it ran into, and the normal there.
    pub hit: Option<(Slot, Vec3)>,
}

pub(super) struct Mover<'a> {
    around: &'a Surroundings<'a>,
    character: &'a Character,
    dt: f32,
    feet: Vec3,
    hit: Option<(Slot, Vec3)>,
    /// The mass of the lightest character that it cannot shove. Walking, it is stopped by its equals.
    shoving_mass: f32,
    /// Whether anything that gives way has been in its way, and the normals of what else has.
    has_pressed: bool,
    barriers: ArrayVec<Vec3, MAX_SLIDES>,
}

impl<'a> Mover<'a> {
    pub fn new(around: &'a Surroundings<'a>, character: &'a Character, dt: f32) -> Self {
        let (feet, hit, has_pressed, barriers) = Default::default();
        Self {
            around,
            character,
            dt,
            feet,
            hit,
            shoving_mass: character.mass,
            has_pressed,
            barriers,
        }
    }

    /// How far it gets along `path`, sliding along whatever it meets.
    pub fn drift(mut self, path: Vec3) -> Vec3 {
        self.slide(path, None);
        self.feet
    }

    pub fn run(mut self, state: &mut CharacterState, walk: Vec3, gravity: Vec3) -> Outcome {
        self.get_clear();
        let snap = if state.grounded { max(self.character.step_height, LANDING) } else { LANDING };
        let below = self.around.ground(self.feet);
        let below =
            below.or_else(|| (state.velocity.y <= 0.0).then(|| self.settle(snap, f32::MAX))?);
        let footing = below.filter(|_| state.velocity.y <= 0.0);
        let start = self.feet;
        (self.has_pressed, self.barriers) = Default::default();
        if state.balance.is_thrown && state.velocity.length() > STAGGER {
            self.shoving_mass = f32::MAX;
        }
        let ground = match footing {
            Some(footing) => {
                state.velocity = self.slip(state, &footing, gravity);
                self.walk_on(&footing, (walk + state.velocity) * self.dt)
            }
            None => None,
        };
        let ride = below.map_or(Vec3::ZERO, |on| self.around.ride(&on, self.feet, self.dt));
        if state.grounded && ground.is_none() {
            // It leaves with the speed of what it stood on, but a light plank cannot fling it up.
            let share = below.map_or(1.0, |on| self.around.mass_of(on.slot) / self.character.mass);
            state.velocity += ride.with_y(min(ride.y, ride.y * min(share, 1.0))) / self.dt;
        }
        let ground = if footing.is_some() { ground } else { self.fly(state, walk, gravity) };
        let mut carried = Vec3::ZERO;
        if let Some(on) = ground.or(footing) {
            carried = self.around.ride(&on, self.feet, self.dt);
            self.slide(carried, Some(on.slot));
        }
        self.give_way(ground.map(|ground| ground.slot));

        let (mut travel, carried) = ((self.feet - start) / self.dt, carried / self.dt);
        let wanted = match ground {
            Some(ground) => {
                if footing.is_none() && state.balance.is_thrown {
                    state.velocity -= level(carried);
                }
                travel = carried + along_ground(travel - carried, ground.normal);
                walk + state.velocity + carried
            }
            None => walk + state.velocity - gravity * (0.5 * self.dt),
        };
        let velocity = travel + self.withheld(wanted - travel, ground);
        let normal = ground.map_or(Vec3::ZERO, |ground| ground.normal);
        if !normal.abs_diff_eq(state.ground_normal, ANGLE_TOLERANCE) {
            state.ground_normal = normal;
        }
        state.grounded = ground.is_some();
        Outcome { offset: self.feet, travel, velocity, ground, below, hit: self.hit }
    }

    /// The `missing` velocity, if dynamic bodies have stood in its way, less what else has.
    fn withheld(&self, missing: Vec3, ground: Option<Ground>) -> Vec3 {
        if !self.has_pressed {
            return Vec3::ZERO;
        }
        let Some(ground) = ground else { return along_all(missing, &self.barriers) };
        let upright = self.barriers.iter().filter_map(|&normal| level(normal).try_normalize());
        along_ground(
            along_all(level(missing), &upright.collect::<ArrayVec<_, MAX_SLIDES>>()),
            ground.normal,
        )
    }

    /// Pushes out of whatever has come inside the skin. What cannot yield is left for last, so that
    /// a crate, a lift or another character never presses the character into a wall.
    fn get_clear(&mut self) {
        self.feet.y += self.around.way_out_of_sheet(self.feet).unwrap_or(0.0);
        for escape in 0..MAX_ESCAPES {
            let yields =
                |touch: &Touch| escape >= MAX_ESCAPES / 2 && !self.around.is_static(touch.slot);
            let inside = self.around.touches(self.feet).filter(|touch| {
                // A dynamic body may rest against the capsule itself.
                let skin = if self.around.is_dynamic(touch.slot) && touch.normal.y < 0.5 {
                    0.0
                } else {
                    SKIN
                };
                touch.gap < skin - TOLERANCE && !yields(touch)
            });
            let Some(deepest) = inside.min_by(|a, b| a.gap.total_cmp(&b.gap)) else { return };
            let (normal, depth) = (deepest.normal, SKIN - deepest.gap);
            let out = if self.around.is_walkable(normal) && normal.y > 0.5 {
                Vec3::Y / normal.y
            } else {
                normal
            };
            if self.around.is_static(deepest.slot) {
                self.feet += out * depth;
            } else {
                self.slide(out * depth, Some(deepest.slot));
            }
        }
    }

    /// Makes room for the kinematic bodies that the coming step will move into the capsule.
    fn give_way(&mut self, ground: Option<Slot>) {
        let shoves = self.around.shoves(self.feet, self.dt).filter(|shove| Some(shove.0) != ground);
        if let Some((slot, path)) = shoves.max_by(|a, b| a.1.length().total_cmp(&b.1.length())) {
            self.slide(path, Some(slot));
        }
    }

    /// The level velocity with which it slides on walkable ground.
    fn slip(&self, state: &CharacterState, ground: &Ground, gravity: Vec3) -> Vec3 {
        if !slides_on(self.character, ground) {
            return if state.balance.is_thrown { level(state.velocity) } else { Vec3::ZERO };
        }
        level(state.velocity + gravity.reject_from_normalized(ground.normal) * self.dt)
    }

    /// Covers a level `path` over the ground, up a step if that gets farther. Returns the ground
    /// that it ends on.
    fn walk_on(&mut self, ground: &Ground, path: Vec3) -> Option<Ground> {
        if path == Vec3::ZERO {
            return Some(*ground);
        }
        let start = self.feet;
        let blocked = self.stride(path, ground.normal);
        // A step down, or the far side of the steepest ridge.
        let drop = self.character.step_height + 2.0 * path.length();
        let walked = self.settle(drop, f32::MAX);
        if !blocked || self.character.step_height == 0.0 {
            return walked;
        }

        let (plain, plain_hit) = (self.feet, self.hit.take());
        let highest = ground.point.y + self.character.step_height + TOLERANCE;
        let lift = Vec3::Y * (highest + SKIN - start.y);
        self.feet = start + lift * self.around.cast(start, lift, None).map_or(1.0, |hit| hit.0);
        self.stride(path, Vec3::Y);
        let stepped = self.settle(self.feet.y - start.y + TOLERANCE, highest);
        if stepped.is_some() && (self.feet - plain).dot(path) > 0.01 * path.length_squared() {
            return stepped;
        }
        (self.feet, self.hit) = (plain, plain_hit);
        walked
    }

    /// Covers a level `path`, rising with walkable slopes and treating all else as upright walls.
    /// Returns whether it met such a wall.
    fn stride(&mut self, wanted: Vec3, mut floor: Vec3) -> bool {
        let (mut path, mut walls) = (wanted, ArrayVec::<Vec3, MAX_SLIDES>::new());
        for _ in 0..MAX_SLIDES {
            let sloped = along_ground(path, floor);
            let Some((free, touch)) = self.advance(sloped, None) else { break };
            path *= 1.0 - free;
            if self.around.is_walkable(touch.normal) {
                floor = touch.normal;
                continue;
            }
            self.hit.get_or_insert((touch.slot, touch.normal));
            // Under a sloping ceiling, what stops it is the wedge between that and the floor.
            let facing = touch.normal - floor * (touch.normal.y / floor.y);
            walls.push(level(facing).normalize_or(-path.normalize_or_zero()));
            path = along_walls(path, &walls);
            if path.dot(wanted) <= 0.0 {
                break;
            }
        }
        !walls.is_empty()
    }

    /// Lowers the feet by up to `drop` onto ground that it touches no higher than `highest`.
    fn settle(&mut self, drop: f32, highest: f32) -> Option<Ground> {
        let path = Vec3::NEG_Y * (drop + TOLERANCE);
        let feet = self.feet + path * self.around.cast(self.feet, path, None)?.0;
        let ground = self.around.ground(feet).filter(|ground| ground.point.y <= highest)?;
        self.feet = feet;
        Some(ground)
    }

    /// Moves through the air, and returns the ground if it lands.
    fn fly(&mut self, state: &mut CharacterState, walk: Vec3, gravity: Vec3) -> Option<Ground> {
        self.stride(walk * self.dt, Vec3::Y);
        let mut path = (state.velocity + gravity * (0.5 * self.dt)) * self.dt;
        state.velocity += gravity * self.dt;
        let mut planes = ArrayVec::<Vec3, MAX_SLIDES>::new();
        while let Some((free, touch)) = self.advance(path, None) {
            if state.velocity.y <= 0.0
                && let Some(ground) = self.around.ground(self.feet)
            {
                state.velocity = self.slip(state, &ground, Vec3::ZERO);
                return Some(ground);
            }
            self.hit.get_or_insert((touch.slot, touch.normal));
            if planes.try_push(touch.normal).is_err() {
                break;
            }
            path = along_walls(path * (1.0 - free), &planes);
            if !self.around.gives_way(touch.slot, self.shoving_mass) {
                state.velocity = along_walls(state.velocity, &planes);
            }
        }
        None
    }

    /// Covers `path`, sliding along whatever it meets.
    fn slide(&mut self, mut path: Vec3, ignored: Option<Slot>) {
        let mut planes = ArrayVec::<Vec3, MAX_SLIDES>::new();
        while let Some((free, touch)) = self.advance(path, ignored) {
            if planes.try_push(touch.normal).is_err() {
                break;
            }
            path = along_walls(path * (1.0 - free), &planes);
        }
    }

    /// Moves as far along `path` as is free, and returns what stopped it.
    fn advance(&mut self, path: Vec3, ignored: Option<Slot>) -> Option<(f32, Touch)> {
        if path.length_squared() < NEGLIGIBLE * NEGLIGIBLE {
            return None;
        }
        let hit = self.around.cast(self.feet, path, ignored);
        self.feet += path * hit.map_or(1.0, |(free, _)| min(free, 1.0));
        if let Some((_, Touch { slot, normal, .. })) = hit
            && !self.around.is_walkable(normal)
        {
            if self.around.gives_way(slot, self.shoving_mass) {
                self.has_pressed = true;
            } else {
                _ = self.barriers.try_push(normal);
            }
        }
        hit
    }
}

/// The normals of what a character cannot move or step onto, where a move has ended.
pub(super) fn walls_at(
    around: &Surroundings,
    character: &Character,
    outcome: &Outcome,
) -> ArrayVec<Vec3, MAX_WALLS> {
    let fixed = around.touches(outcome.offset).filter(|touch| !around.is_dynamic(touch.slot));
    let normals = fixed.filter_map(|Touch { point, normal, .. }| match outcome.ground {
        Some(_) if point.y < outcome.offset.y + character.step_height => None,
        Some(_) if normal.y > 0.0 => level(normal).try_normalize(),
        _ => Some(normal),
    });
    normals.take(MAX_WALLS).collect()
}

pub(super) fn slides_on(character: &Character, ground: &Ground) -> bool {
    ground.normal.y < cos(character.min_slide) - ANGLE_TOLERANCE
}

pub(super) fn level(v: Vec3) -> Vec3 {
    vec3(v.x, 0.0, v.z)
}

/// The level part of `v`, rising as ground with this normal does.
pub(super) fn along_ground(v: Vec3, normal: Vec3) -> Vec3 {
    level(v) - Vec3::Y * (level(v).dot(normal) / normal.y)
}

/// What is left of `path` when it may go into none of the planes, of which the last is the newest.
fn along_walls(path: Vec3, planes: &[Vec3]) -> Vec3 {
    let Some((&newest, earlier)) = planes.split_last() else { return path };
    let enters = |path: Vec3, plane: &Vec3| path.dot(*plane) < -1e-4 * path.length();
    let slid = path - newest * min(path.dot(newest), 0.0);
    let Some(other) = earlier.iter().find(|plane| enters(slid, plane)) else { return slid };
    let crease = newest.cross(*other).normalize_or_zero();
    let creased = crease * path.dot(crease);
    if earlier.iter().any(|plane| enters(creased, plane)) { Vec3::ZERO } else { creased }
}

/// The same, where it may go into any of them at first.
pub(super) fn along_all(path: Vec3, planes: &[Vec3]) -> Vec3 {
    (1..=planes.len()).fold(path, |left, count| along_walls(left, &planes[..count]))
}
