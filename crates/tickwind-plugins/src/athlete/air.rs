//! Off the ground: steering, walls and ledges.

use super::{Gait, Leap, Move};
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};
use tickwind_sim::Hit;

/// It reaches for a ledge, or leaps from one, if its heading is within 60° of straight at or away
/// from the wall: this cosine.
const FACING: f32 = 0.5;
/// Two walls are one if their normals are within 25°: this cosine.
const SAME_WALL: f32 = 0.9;
/// How fast it presses against a wall that it is on, so as to follow a curve, in m/s.
const CLING: f32 = 1.0;
/// A wall run starts with an upward speed in this range, in m/s.
const RUN_LIFT: (f32, f32) = (0.5, 1.5);
/// It catches a ledge only once it rises slower than this many m/s.
const GRAB_RISE: f32 = 1.0;
/// How fast it moves along a ledge, and settles under it, in m/s.
const SHIMMY: f32 = 1.5;
/// It hangs this share of its reach below a ledge.
const HANG: f32 = 0.85;
/// For how many seconds after letting go it catches nothing.
const LET_GO: f32 = 0.4;
/// It climbs this many metres above a ledge, and gives up this many seconds after it should have
/// been there.
const CLEARANCE: f64 = 0.03;
const PATIENCE: f32 = 0.4;

impl Move<'_> {
    pub(super) fn in_air(&mut self) {
        let ran = std::mem::replace(&mut self.athlete.gait, Gait::Air) == Gait::WallRun;
        self.glance();
        if self.wants_to_jump() {
            if let Some(jump) = self.can.jump.filter(|_| self.athlete.coyote > 0.0) {
                return self.take_off(Leap::Coyote, jump.speed);
            } else if self.can.wall_jump.is_some()
                && self.wall_near(1).is_some_and(|wall| self.kick_off(wall))
            {
                return;
            }
        }
        if !((ran || self.athlete.timer == 0.0) && self.reach_for_ledge()) && !self.run_on_wall(ran)
        {
            self.steer();
        }
    }

    /// Turns and brakes, but gains no speed beyond its own on foot.
    fn steer(&mut self) {
        let most = max(self.run.length(), self.can.speed);
        if self.heading != Vec3::ZERO {
            self.run = self.run.move_towards(self.heading * most, self.can.air_control * self.dt);
        }
    }

    /// The normal of a wall beside or ahead of it, other than the one that is `spent` in this way.
    fn wall_near(&self, spent: usize) -> Option<Vec3> {
        let ahead = self.run.try_normalize().or(self.heading.try_normalize());
        let sides = ahead.into_iter().flat_map(|it| [it.cross(Vec3::Y), -it.cross(Vec3::Y), it]);
        let mut walls =
            sides.chain(self.heading.try_normalize()).filter_map(|it| self.probes.wall(it));
        Some(walls.find(|wall| wall.normal.dot(self.athlete.spent[spent]) < SAME_WALL)?.normal)
    }

    fn kick_off(&mut self, wall: Vec3) -> bool {
        let Some(jump) = self.can.wall_jump else { return false };
        self.run = self.run.reject_from_normalized(wall) + wall * jump.push;
        self.athlete.spent = [wall; 2];
        self.take_off(Leap::Wall, jump.lift);
        true
    }

    /// Starts or keeps up a run along a wall, and says whether it is in one.
    fn run_on_wall(&mut self, ran: bool) -> bool {
        let keen = !self.athlete.crouch && self.heading.dot(self.run) > 0.0;
        let able = self.can.wall_run.filter(|able| keen && self.run.length() >= able.min_speed);
        let wall = able.and_then(|_| match ran {
            true => self
                .probes
                .wall(-self.athlete.wall)
                .filter(|_| self.athlete.timer > 0.0)
                .map(|it| it.normal),
            false => self.wall_near(0),
        });
        let along = wall.map_or(Vec3::ZERO, |wall| self.run.reject_from_normalized(wall));
        let Some((able, wall)) = able.zip(wall).filter(|&(able, wall)| {
            along.length() >= able.min_speed && self.heading.dot(wall) < FACING
        }) else {
            self.athlete.timer = if ran { 0.0 } else { self.athlete.timer };
            return false;
        };
        if !ran {
            self.athlete.timer = able.seconds;
            self.walker.velocity.y = self.walker.velocity.y.clamp(RUN_LIFT.0, RUN_LIFT.1);
        }
        self.walker.velocity.y += self.gravity * (1.0 - able.gravity) * self.dt;
        (self.athlete.gait, self.athlete.wall, self.athlete.spent[0]) = (Gait::WallRun, wall, wall);
        self.run = along - wall * CLING;
        true
    }

    /// Starts to climb or hang from a ledge that it heads for, and says whether it has.
    fn reach_for_ledge(&mut self) -> bool {
        let climbs = self.can.mantle.map_or(0.0, |mantle| mantle.height);
        let grabs = self
            .can
            .ledge_grab
            .filter(|_| self.walker.velocity.y < GRAB_RISE && !self.athlete.crouch);
        let (reach, Some(heading)) =
            (max(climbs, grabs.unwrap_or(0.0)), self.heading.try_normalize())
        else {
            return false;
        };
        let ledge = (reach > 0.0).then(|| self.probes.ledge(heading, reach)).flatten();
        let Some(ledge) = ledge.filter(|ledge| -ledge.normal.dot(heading) > FACING) else {
            return false;
        };
        if self.height_of(&ledge) <= climbs {
            self.start_climb(&ledge);
        } else {
            (self.athlete.gait, self.athlete.wall, self.athlete.buffer) =
                (Gait::Hang, ledge.normal, 0.0);
            self.hold(-ledge.normal * CLING, 0.0);
        }
        true
    }

    pub(super) fn hang(&mut self) {
        let reach = self.can.ledge_grab.unwrap_or(0.0);
        let ledge = self.probes.ledge(-self.athlete.wall, reach + SHIMMY * self.dt);
        let Some(ledge) = ledge.filter(|_| !self.pressed[1]) else {
            (self.athlete.gait, self.athlete.timer, self.run) = (Gait::Air, LET_GO, Vec3::ZERO);
            return;
        };
        self.athlete.wall = ledge.normal;
        if !self.pressed[0] {
            let sag = (self.height_of(&ledge) - HANG * reach) / self.dt;
            let along = self.heading.reject_from_normalized(ledge.normal) * SHIMMY;
            let carried = self.velocity_of(&ledge);
            self.hold(
                along - ledge.normal * CLING + carried.with_y(0.0),
                carried.y + sag.clamp(-SHIMMY, SHIMMY),
            );
        } else if self.heading.dot(ledge.normal) < FACING || !self.kick_off(ledge.normal) {
            self.start_climb(&ledge);
        }
    }

    fn start_climb(&mut self, ledge: &Hit) {
        let way = self.height_of(ledge) + self.probes.character.radius;
        let timer = way / self.climbing_speed() + PATIENCE;
        let athlete = &mut self.athlete;
        (athlete.gait, athlete.wall, athlete.ledge) = (Gait::Mantle, ledge.normal, ledge.point.y);
        (athlete.timer, athlete.buffer) = (timer, 0.0);
        self.climb();
    }

    /// Rises to the ledge, and then moves in over it.
    pub(super) fn climb(&mut self) {
        let (left, speed) =
            (self.athlete.ledge + CLEARANCE - self.probes.feet.y, self.climbing_speed());
        let inwards = -self.athlete.wall;
        if self.athlete.timer == 0.0 || (self.walker.is_grounded() && left < 2.0 * CLEARANCE) {
            (self.athlete.gait, self.athlete.timer) = (Gait::Air, 0.0);
            self.walker.velocity.y = 0.0;
        } else if left > CLEARANCE {
            self.hold(inwards * CLING, min(left as f32 / self.dt, speed));
        } else {
            (self.run, self.walker.velocity.y) =
                (inwards * speed, min(self.walker.velocity.y, 0.0));
        }
    }

    /// Moves at exactly these speeds for one tick, whatever gravity does.
    fn hold(&mut self, level: Vec3, up: f32) {
        (self.run, self.walker.velocity) = (level, Vec3::Y * (up + self.gravity * self.dt / 2.0));
    }

    fn climbing_speed(&self) -> f32 {
        max(self.can.mantle.unwrap_or_default().speed, 0.1)
    }

    fn height_of(&self, ledge: &Hit) -> f32 {
        (ledge.point.y - self.probes.feet.y) as f32
    }

    fn velocity_of(&self, ledge: &Hit) -> Vec3 {
        let body = self.probes.game.body(ledge.entity);
        body.map_or(Vec3::ZERO, |body| body.velocity_at(ledge.point))
    }
}
