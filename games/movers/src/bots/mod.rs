//! A mover who is no person. With people it takes the other end and brings the small things. With none, it
//! does the whole job.

mod steering;

pub(crate) use steering::agent;

use crate::cargo::{self, Heft};
use crate::crew::{self, Controls, Mover};
use crate::hoist::{self, Hoist};
use crate::job::{self, ARRIVAL, Hump, Job};
use crate::{flat, hands, only, place, van};
use steering::Legs;
use tickwind::mechanics::{Holding, Seated};
use tickwind::prelude::*;

/// With no people to decide, bots leave when this many seconds are left.
const LAST_CALL: f32 = 45.0;
/// In m/s: on the open road, and over a hump.
const DRIVING: [f32; 2] = [7.5, 3.0];
/// The share of a person's speed at which a bot goes.
const PACE: f32 = 0.8;
/// Where a sofa goes across the bed, so that there is a way past it.
const SOFA_SIDE: f32 = -0.8;

#[derive(Default)]
pub(crate) struct Memory {
    legs: Legs,
    /// What it is on its way to pick up.
    errand: Option<Entity>,
    /// Whether it goes first with the thing that it shares.
    leads: Option<bool>,
    /// The ticks for which it has been at the wheel, and those for which it is yet to reverse.
    driven: u32,
    reversing: u32,
}

struct Bot<'a> {
    world: &'a Observer,
    me: Entity,
    at: Vec3,
    van: Pose,
    has_people: bool,
    memory: &'a mut Memory,
}

pub(crate) fn think(world: &Observer, me: Entity, memory: &mut Memory) -> Controls {
    let is_at_work = world.is_in_round() && world.get::<Mover>(me).is_some_and(|it| it.dazed == 0);
    let Some((at, van)) = place(world, me).zip(van::pose(world)).filter(|_| is_at_work) else {
        *memory = Memory::default();
        return Controls::default();
    };
    let has_people = world.query::<(&Mover, &Account)>().count() > 0;
    Bot { world, me, at, van, has_people, memory }.decide().unwrap_or_default()
}

fn walking(walk: Vec2) -> Option<Controls> {
    Some(Controls { walk, ..Controls::default() })
}

impl Bot<'_> {
    fn decide(&mut self) -> Option<Controls> {
        let world = self.world;
        let mut left = cargo::whole(world);
        left.retain(|&thing| !van::holds(world, thing));
        let is_done = left.is_empty() && world.query::<&Holding>().count() == 0;
        let is_leaving = match self.has_people {
            true => world.query::<(&Seated, &Account)>().count() > 0,
            false => {
                van::driver(world).is_some()
                    || is_done
                    || Job::of(world)?.seconds_left(world) < LAST_CALL
            }
        };
        let held = world.get::<Holding>(self.me).map(|held| held.thing);
        self.memory.leads = self.memory.leads.filter(|_| held.is_some());
        match held.map(|thing| (thing, cargo::heft(world, thing))) {
            _ if world.has::<Seated>(self.me) && is_leaving => self.drive(),
            _ if world.has::<Seated>(self.me) => {
                Some(Controls { act: Press::at(world.tick()), ..Controls::default() })
            }
            Some(_) if is_leaving => self.grabbing(),
            Some((thing, Heft::One)) => self.load(thing),
            Some((thing, Heft::Two)) => self.share(thing),
            Some((thing, Heft::Hoist)) => {
                let mark = place(world, only::<Hoist>(world)?.1.mark?)?;
                let is_wanted = !self.has_people || cargo::holders(world, thing).len() > 1;
                if is_wanted {
                    walking(flat(mark - place(world, thing)?).normalize_or_zero() * 0.4)
                } else {
                    self.grabbing()
                }
            }
            None if is_leaving => {
                let walk = self.go(self.in_van(0.0, van::HIGH.z));
                Some(Controls { walk, act: Press::at(world.tick()), ..Controls::default() })
            }
            None => self.find_work(left),
        }
    }

    fn grabbing(&self) -> Option<Controls> {
        Some(Controls { grab: Press::at(self.world.tick()), ..Controls::default() })
    }

    fn in_van(&self, x: f32, z: f32) -> Vec3 {
        self.van.to_world(vec3(x, van::LOW.y, z)).as_vec3()
    }

    fn go(&mut self, goal: Vec3) -> Vec2 {
        self.memory.legs.towards(self.world, self.me, goal) * PACE
    }

    fn find_work(&mut self, mut left: Vec<Entity>) -> Option<Controls> {
        let (world, at) = (self.world, self.at);
        // Free bots take their work in order, so that no two go for the same.
        let mut free =
            world.query::<Entity>().with::<Mover>().without::<Account>().without::<Holding>();
        let rank = free.iter().take_while(|&it| it != self.me).count();
        let rest = self
            .van
            .to_world(van::RAMP_FOOT + vec3(2.6 + 0.3 * (self.me.index() % 4) as f32, 0.0, -1.0))
            .as_vec3();

        if let Some((winch, _)) = only::<Hoist>(world).filter(|it| it.1.load.is_some() && rank == 0)
        {
            let winds = hoist::winch_beside(world, self.me).is_some();
            let walk = if winds { Vec2::ZERO } else { self.go(place(world, winch)?) };
            return Some(Controls { walk, winds, ..Controls::default() });
        }
        let hands_on = |thing| cargo::holders(world, thing).len();
        // A piano that has been dragged out of the hoist's reach is given up.
        let is_hooked = |thing| world.has::<Joint>(thing);
        left.retain(|&it| {
            cargo::heft(world, it) != Heft::Hoist
                || is_hooked(it)
                || hoist::awaited(world) == Some(it)
        });
        let all = left.clone();
        left.retain(|&thing| match cargo::heft(world, thing) {
            Heft::One => hands_on(thing) == 0,
            Heft::Two => hands_on(thing) == 1 || (hands_on(thing) == 0 && !self.has_people),
            Heft::Hoist => hands_on(thing) == usize::from(self.has_people) && !is_hooked(thing),
        });
        // The largest go in first. People are left what is nearest the van.
        let heaviest = match self.has_people {
            true => left.iter().map(|&thing| cargo::heft(world, thing)).min(),
            false => all.into_iter().map(|thing| cargo::heft(world, thing)).min(),
        };
        left.retain(|&thing| Some(cargo::heft(world, thing)) == heaviest);
        let distance = |thing| place(world, thing).unwrap_or(at).distance(rest);
        left.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
        let hands_wanted =
            |thing| if heaviest == Some(Heft::Two) { 2 - hands_on(thing) } else { 1 };
        let mut tasks =
            left.iter().flat_map(|&thing| std::iter::repeat_n(thing, hands_wanted(thing)));
        let begun =
            self.memory.errand.filter(|it| left.contains(it) && heaviest == Some(Heft::One));
        self.memory.errand = begun.or(tasks.nth(rank));
        match self.memory.errand {
            Some(thing) => self.fetch(thing),
            None if at.distance(rest) > 1.5 => walking(self.go(rest)),
            None => None,
        }
    }

    fn fetch(&mut self, thing: Entity) -> Option<Controls> {
        let mut goal = place(self.world, thing)?;
        if cargo::heft(self.world, thing) == Heft::Two {
            let end = hands::free_end(self.world, thing, self.at.as_dvec3())?.as_vec3();
            goal = end.with_y(goal.y) + (end - goal).with_y(0.0).normalize_or_zero() * 0.5;
        }
        let is_as_good =
            |other| !van::holds(self.world, other) && cargo::heft(self.world, other) == Heft::One;
        match hands::within_reach(self.world, self.me) {
            Some((near, _))
                if near == thing
                    || (is_as_good(near) && is_as_good(thing) && self.memory.legs.is_stuck()) =>
            {
                self.grabbing()
            }
            _ => walking(self.go(goal)),
        }
    }

    /// Carries a thing to the furthest free spot of the bed, or as far as it can get.
    fn load(&mut self, thing: Entity) -> Option<Controls> {
        let (world, half) = (self.world, cargo::half_size(self.world, thing));
        let is_in_the_way = |other| other != thing && world.has::<cargo::Cargo>(other);
        let (filter, room) =
            (Filter::default().such_that(&is_in_the_way), half.max_element().clamp(0.35, 0.55));
        let is_free = |&(x, z): &(f32, f32)| {
            let pose = Pose::new((self.in_van(x, z) + Vec3::Y * 0.5).as_dvec3(), self.van.rotation);
            world.overlaps(Collider::Box(Vec3::splat(room)), pose, &filter).is_empty()
        };
        // In each lane, the last spot that can be reached from the ramp.
        let deepest =
            |x: f32| (0..16).map(|step| (x, 2.8 - 0.25 * step as f32)).take_while(is_free).last();
        let lanes = [1.25 - room, 0.0, room - 1.25].into_iter().filter_map(deepest);
        let (x, z) = lanes.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0.0, 2.6));
        let goal = self.in_van(x, z + hands::arm(world, thing));
        let is_in =
            van::holds(world, thing) && self.van.to_local(place(world, thing)?.as_dvec3()).z < 3.0;
        let is_there = flat(goal - self.at).length() < 0.25 || self.memory.legs.is_stuck();
        if is_in && is_there {
            self.grabbing()
        } else {
            walking(self.go(goal) * if van::is_in_lane(self.van, self.at) { 0.8 } else { 1.0 })
        }
    }

    /// Takes one end of a thing. A bot goes first only if the other is a bot too.
    fn share(&mut self, thing: Entity) -> Option<Controls> {
        let world = self.world;
        let Some(partner) = cargo::holders(world, thing).into_iter().find(|&it| it != self.me)
        else {
            self.memory.leads = None;
            return self.grabbing().filter(|_| self.has_people || van::holds(world, thing));
        };
        if world.get::<Mover>(partner)?.lowering > 0 {
            return self.grabbing();
        }
        let (theirs, goal) = (place(world, partner)?, self.in_van(SOFA_SIDE, van::LOW.z + 0.5));
        let lag = theirs.distance(self.at)
            - 2.0 * (cargo::half_size(world, thing).x + hands::arm(world, thing));
        let is_first = || {
            (steering::distance(world, self.at, goal), self.me)
                < (steering::distance(world, theirs, goal), partner)
        };
        if *self.memory.leads.get_or_insert_with(|| !world.has::<Account>(partner) && is_first()) {
            let is_there = flat(goal - self.at).length() < 0.3 || self.memory.legs.is_stuck();
            let is_in = self.van.to_local(place(world, thing)?.as_dvec3()).z < 2.3
                && van::holds(world, thing);
            // Two who have got into a tangle start again.
            return if (is_in && is_there) || (lag < -1.0 && self.memory.legs.is_stuck()) {
                self.grabbing()
            } else {
                walking(self.go(goal))
            };
        }
        // It keeps pace with its partner along the thing, and across it finds its own way through doors.
        let along = flat(theirs - self.at).normalize_or_zero();
        let pace = world.get::<Controls>(partner)?.walk.dot(along)
            * crew::top_speed(world, partner)
            / crew::top_speed(world, self.me);
        let way = self.memory.legs.way(world, self.me, goal);
        let aside = if way.dot(along) > 0.0 && pace > 0.1 {
            way.reject_from_normalized(along)
        } else {
            Vec2::ZERO
        };
        walking(along * (pace + 2.0 * lag) + aside * 1.5 * pace)
    }

    fn drive(&mut self) -> Option<Controls> {
        let (world, memory, speed) = (self.world, &mut *self.memory, van::speed(self.world));
        let is_all_in = world.query::<&Mover>().without::<Seated>().count() == 0;
        memory.driven += if is_all_in { 5 } else { 1 };
        // It waits for the others, and for the tailgate.
        if self.has_people || memory.driven < 600 {
            return None;
        }
        let ahead = self.van.to_local(job::road_ahead(world, 2)?.as_dvec3());
        let is_near = |pose: &Pose| {
            (-9.0..4.5).contains(&self.van.to_local(pose.position).z)
                && pose.position.distance(self.van.position) < 10.0
        };
        let has_hump = world.query::<&Pose>().with::<Hump>().iter().any(is_near);
        let to_go = job::distance_left(world)? - ARRIVAL.0 / 2.0;
        let wanted = portable::min(DRIVING[usize::from(has_hump)], to_go * 0.5);
        let steer = 2.0 * portable::atan2(ahead.x, -ahead.z);
        memory.reversing = match memory.legs.has_stalled(self.at) {
            true => 90,
            false => memory.reversing.saturating_sub(1),
        };
        let stick = if memory.reversing > 0 {
            vec2(-steer, -0.6)
        } else {
            vec2(steer, ((wanted - speed) * 0.5).clamp(-0.6, 0.7))
        };
        Some(Controls { stick, ..Controls::default() })
    }
}
