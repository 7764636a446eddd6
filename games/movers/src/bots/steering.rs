//! Getting a bot from here to there: by the navigation mesh, up the van's ramp, and round what is in the way.

use crate::cargo::Cargo;
use crate::van::{self, Van};
use crate::{flat, only, place};
use tickwind::mechanics::Holding;
use tickwind::prelude::*;

/// It finds its way afresh after this many ticks.
const REPLAN: u64 = 12;
/// One who has not moved this many metres in this many ticks is stuck, and after three times as long has stalled.
const PROGRESS: (f32, u32) = (0.3, 35);
/// How far ahead it looks for what is in the way, in metres.
const FEELER: f32 = 0.7;

/// Wide enough for a mover with a wardrobe.
pub(crate) fn agent() -> Agent {
    let mut agent = Agent::new(0.7, 1.6);
    (agent.cell, agent.step_height) = (0.2, 0.3);
    agent
}

#[derive(Default)]
pub(super) struct Legs {
    /// The turns ahead, the next one last; where they lead; and when they were found.
    turns: Vec<Vec3>,
    goal: Vec3,
    planned: u64,
    /// Where it last made progress, and how many ticks ago.
    anchor: Vec3,
    still: u32,
    /// A way out of a jam, and the ticks for which it is yet to be taken.
    dodge: (Vec2, u32),
    /// Whether it last went round a thing by the left.
    goes_left: bool,
}

/// By the mesh, in centimetres.
pub(super) fn distance(world: &Observer, from: Vec3, to: Vec3) -> u32 {
    let turns = route(world, from, to).unwrap_or_default();
    turns
        .iter()
        .rev()
        .fold((from, 0), |(last, sum), &next| (next, sum + (last.distance(next) * 100.0) as u32))
        .1
}

/// The van is not on the mesh, so the way in or out of it is by the foot of its ramp.
fn route(world: &Observer, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
    let (van, mesh) = (van::pose(world)?, world.nav_mesh(&agent()).ok()?);
    let on_mesh =
        |from, to| mesh.path(from, to).map(|path| path.points[1..].to_vec()).unwrap_or_default();
    let (foot, side) = (van.to_world(van::RAMP_FOOT).as_vec3(), van.to_local(from.as_dvec3()));
    let mut turns = match (van::is_in_lane(van, from), van::is_in_lane(van, to)) {
        (true, true) => {
            // It gets into its own lane early, and then goes straight.
            let end = van.to_local(to.as_dvec3());
            vec![
                van.to_world(side.with_x(end.x).with_z(side.z + (end.z - side.z).clamp(-1.5, 1.5)))
                    .as_vec3(),
            ]
        }
        (true, false) if side.z < van::RAMP_FOOT.z - 1.0 => {
            vec![van.to_world(van::RAMP_FOOT.with_x(side.x.clamp(-0.7, 0.7))).as_vec3()]
        }
        (false, true) => [on_mesh(from, foot), vec![foot]].concat(),
        _ => on_mesh(from, to),
    };
    turns.push(to);
    turns.reverse();
    Some(turns)
}

impl Legs {
    pub fn is_stuck(&self) -> bool {
        self.still > PROGRESS.1
    }

    /// Notes where it is. True once, when it has been there too long.
    pub fn has_stalled(&mut self, at: Vec3) -> bool {
        self.still += 1;
        let has_stalled = self.still > 3 * PROGRESS.1;
        if has_stalled || at.distance(self.anchor) > PROGRESS.0 {
            (self.anchor, self.still) = (at, 0);
        }
        has_stalled
    }

    /// The direction of the next turn.
    pub fn way(&mut self, world: &Observer, me: Entity, goal: Vec3) -> Vec2 {
        let (at, now) = (place(world, me).unwrap_or(goal), world.tick().0);
        if now >= self.planned + REPLAN || goal.distance(self.goal) > 1.0 {
            (self.turns, self.goal, self.planned) =
                (route(world, at, goal).unwrap_or_default(), goal, now);
        }
        while self.turns.pop_if(|turn| flat(*turn - at).length() < 0.3).is_some() {}
        flat(*self.turns.last().unwrap_or(&goal) - at).normalize_or_zero()
    }

    /// The same, but round what is in the way.
    pub fn towards(&mut self, world: &Observer, me: Entity, goal: Vec3) -> Vec2 {
        let (way, at) = (self.way(world, me, goal), place(world, me).unwrap_or(goal));
        if self.has_stalled(at) {
            let angle = world.rng(me, "dodge").range(1.3..5.0);
            self.dodge = (Vec2::from_angle(angle).rotate(way), 30);
            self.goes_left = !self.goes_left;
        }
        if self.dodge.1 > 0 {
            self.dodge.1 -= 1;
            return self.dodge.0;
        }
        let reach = portable::min(FEELER, flat(goal - at).length());
        let sides = if self.goes_left { [1.0, -1.0] } else { [-1.0, 1.0] };
        let angles =
            sides.into_iter().flat_map(|side| [0.0, 0.4, 0.8, 1.2, 1.6].map(|angle| angle * side));
        let open = angles
            .map(|angle| (angle, Vec2::from_angle(angle).rotate(way)))
            .find(|it| is_open(world, me, it.1, reach, it.0 != 0.0));
        let (angle, way) = open.unwrap_or((0.0, way));
        self.goes_left = if angle == 0.0 { self.goes_left } else { angle > 0.0 };
        way
    }
}

/// Whether a step this way meets no cargo, mover or side of the van, and if it is a detour, keeps to firm ground.
fn is_open(world: &Observer, me: Entity, way: Vec2, reach: f32, is_detour: bool) -> bool {
    let (Some(at), Some(pose), Some((van, _))) =
        (place(world, me), van::pose(world), only::<Van>(world))
    else {
        return true;
    };
    let (held, is_in_lane) =
        (world.get::<Holding>(me).map(|held| held.thing), van::is_in_lane(pose, at));
    if is_in_lane && held.is_some() {
        return true;
    }
    let is_with_me = |it| {
        Some(it) == held || (held.is_some() && world.get::<Holding>(it).map(|it| it.thing) == held)
    };
    let is_obstacle = |it| {
        !is_with_me(it)
            && (world.has::<Cargo>(it)
                || world.has::<Character>(it)
                || (!is_in_lane
                    && (it == van || world.get::<Parent>(it).is_some_and(|it| it.0 == van))))
    };
    let (way, filter) = (vec3(way.x, 0.0, way.y), Filter::ignoring(me).such_that(&is_obstacle));
    let is_clear = world
        .cast(Collider::Sphere(0.33), (at + Vec3::Y * 0.4).as_dvec3().into(), way, reach, &filter)
        .is_none();
    let is_firm = |next: Vec3| match is_in_lane && at.y > 0.1 {
        true => van::is_in_lane(pose, next) && pose.to_local(next.as_dvec3()).x.abs() < 1.1,
        false => world
            .nav_mesh(&agent())
            .is_ok_and(|mesh| mesh.nearest(next).is_some_and(|it| it.distance(next) < 0.4)),
    };
    is_clear && (!is_detour || is_firm(at + way * 0.4))
}
