//! Finds the hits of a step, from each contact point's closing speed before and after the solver.
//!
//! Nothing is kept between steps. The solver slows a point just enough to arrive when the step ends,
//! and stops it in the next. That second half is told from a new hit by the last step's contacts,
//! in which the point was already being pressed.

use crate::body::Body;
use crate::contact::{self, Contact, Pair};
use crate::sort::CompactSort;
use crate::store::Store;
use crate::{BodyId, Event, Impact, Settings, World};
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Vec3};

/// Slower hits are not reported, in m/s. It is the speed of a fall of 2 mm, and above any jitter.
const MIN_SPEED: f32 = 0.2;
/// Points that arrive within this many seconds of each other hit together, as an edge or a face.
const TOGETHER: f32 = 1.0 / 240.0;

/// A contact that has a point closing fast enough to hit, as it was before the solver ran.
#[derive(Clone, Copy, Default)]
struct Approach {
    /// Its place in the list of contacts.
    contact: usize,
    /// The highest closing speed of any point that arrives, new hit or not.
    fastest: f32,
    /// For each point, the closing speed on arrival, or 0 if it cannot be a new hit.
    speeds: [f32; 4],
    /// For each point, the seconds until then.
    times: [f32; 4],
}

/// The approaches among one thread's contacts.
#[derive(Default)]
pub(super) struct Approaches(Vec<Approach>);

impl Approaches {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// A bound from the broad phase, which spares resting pairs the rest.
    #[inline]
    pub fn are_possible(store: &Store, pair: &Pair, dt: f32) -> bool {
        let [a, b] = pair.slots.map(|slot| &store.broad[slot]);
        let needed = MIN_SPEED * dt - a.swing - b.swing;
        needed <= 0.0 || a.travel.distance_squared(b.travel) >= needed * needed
    }

    /// Looks at one pair's `new` contacts, which start at `first` in the thread's list.
    #[inline(never)]
    pub fn note(
        &mut self,
        store: &Store,
        settings: &Settings,
        dt: f32,
        first: usize,
        new: &[Contact],
        old: &[Contact],
    ) {
        let Some(bodies) = new.first().map(|contact| bodies_of(store, contact)) else { return };
        let pull = settings.acceleration_of(bodies[1]) - settings.acceleration_of(bodies[0]);
        for (place, contact) in (first..).zip(new) {
            let mut approach = Approach { contact: place, ..Approach::default() };
            let (gain, mut unfinished) = (pull.dot(contact.normal), None);
            let closing = closing_speeds(bodies, contact);
            for (i, point) in contact.points().iter().enumerate() {
                let (now, gap) =
                    (closing(point.arm), 0.5 * (point.separation + point.separation.abs()));
                let speed_squared = now * now + 2.0 * gain * gap;
                if speed_squared <= MIN_SPEED * MIN_SPEED {
                    continue;
                }
                let speed = speed_squared.sqrt();
                let time = 2.0 * gap / (now + speed);
                // Two steps, since the solver brakes and bounces a point that is about to arrive.
                if (now + speed > 0.0) & (time <= 2.0 * dt) {
                    approach.fastest = max(approach.fastest, speed);
                    let unfinished =
                        *unfinished.get_or_insert_with(|| unfinished_speed(bodies, contact, old));
                    let is_fresh = unfinished < MIN_SPEED && point.force == 0.0;
                    if is_fresh || now > unfinished + MIN_SPEED {
                        (approach.speeds[i], approach.times[i]) = (speed, time);
                    }
                }
            }
            self.0.extend((approach.fastest > 0.0).then_some(approach));
        }
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    /// In the order of the contacts.
    approaches: Vec<Approach>,
    /// Bodies that were hit, and the speed that it gave them. Empty between steps.
    struck: Vec<(BodyId, f32)>,
}

impl Scratch {
    /// Joins the threads' lists, each given with its number of contacts.
    pub fn gather<'a>(&mut self, lists: impl Iterator<Item = (&'a Approaches, usize)>) {
        self.approaches.clear();
        let mut start = 0;
        for (list, contacts) in lists {
            let moved = list.0.iter().map(|it| Approach { contact: start + it.contact, ..*it });
            self.approaches.extend(moved);
            start += contacts;
        }
    }

    /// Follows the list of contacts when those at the sorted places `dropped` have left it.
    pub fn forget_contacts(&mut self, dropped: &[usize]) {
        self.approaches.retain_mut(|approach| {
            let place = dropped.binary_search(&approach.contact);
            place.map_err(|earlier| approach.contact -= earlier).is_err()
        });
    }
}

impl World {
    /// Lists the approaches that the solver has had to stop.
    pub(super) fn find_impacts(&mut self) {
        let (store, impacts) = (&self.store, &mut self.impacts);
        impacts.clear();
        for impact in self.scratch.impacts.approaches.iter().filter_map(|it| it.outcome(store)) {
            match impacts.last_mut().filter(|last| last.bodies == impact.bodies) {
                Some(last) if last.speed < impact.speed => *last = impact,
                Some(_) => {}
                None => impacts.push(impact),
            }
        }
    }

    /// Adds the hits made by bodies that were at rest until they were struck in this same step.
    /// Their speed was never seen, so it is worked out from the impulse, and is no more than the
    /// blow which set them off could give them.
    pub(super) fn find_knock_on_impacts(&mut self) {
        let (store, impacts) = (&self.store, &mut self.impacts);
        let Scratch { approaches, struck } = &mut self.scratch.impacts;
        for approach in approaches.iter() {
            let contact = &store.contacts()[approach.contact];
            if contact.total_impulse > 0.0 {
                struck.extend(speeds_gained(store, contact, approach.fastest));
            }
        }
        // Each round follows the blows one body further.
        while !struck.is_empty() {
            struck.compact_sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            let known = impacts.len();
            for event in &mut self.events {
                if let Event::ContactBegan { bodies, point, normal, impulse } = event
                    && impacts[..known].binary_search_by_key(bodies, |it| it.bodies).is_err()
                    && let Some(found) = knock_on(store, struck, *bodies, *point, *normal, *impulse)
                {
                    *impulse = found.impulse;
                    impacts.push(found);
                }
            }
            struck.clear();
            for impact in &impacts[known..] {
                let contact = &contact::of_pair(store.contacts(), impact.bodies.into())[0];
                struck.extend(speeds_gained(store, contact, impact.speed));
            }
            impacts.compact_sort_by_key(|impact| impact.bodies);
        }
    }
}

/// The most that a hit at `speed` changes the velocity of each of two bodies that are alone.
fn speeds_gained(store: &Store, contact: &Contact, speed: f32) -> [(BodyId, f32); 2] {
    let bodies = bodies_of(store, contact);
    let response = |body: &Body| body.traits.inverse_mass.max_element();
    let total = max(response(bodies[0]) + response(bodies[1]), f32::MIN_POSITIVE);
    bodies.map(|body| (body.id, speed * (1.0 + contact.restitution) * (response(body) / total)))
}

/// The hit with which a contact began, if one of its bodies is among those `struck`.
fn knock_on(
    store: &Store,
    struck: &[(BodyId, f32)],
    ids: [BodyId; 2],
    point: DVec3,
    normal: Vec3,
    applied: f32,
) -> Option<Impact> {
    let blow_to = |id: BodyId| {
        let first = struck.get(struck.partition_point(|it| it.0 < id)).filter(|it| it.0 == id)?;
        store.bodies[store.slot(id).ok()?].is_dynamic().then_some(first.1)
    };
    let blow = ids.into_iter().filter_map(blow_to).reduce(max).filter(|_| applied > 0.0)?;
    let contact = contact::of_pair(store.contacts(), ids.into()).first()?;
    let bodies @ [a, b] = bodies_of(store, contact);
    let arms = bodies.map(|body| (point - body.centre()).as_vec3());
    let response = Some(inverse_mass_along(bodies, arms, normal)).filter(|&it| it > 0.0)?;
    let left = (b.velocity_at(point) - a.velocity_at(point)).dot(normal);
    let (speed, impulse) =
        (min(applied * response + left, blow), applied + max(left, 0.0) / response);
    (speed > MIN_SPEED).then_some(Impact { bodies: ids, point, normal, speed, impulse })
}

impl Approach {
    fn outcome(&self, store: &Store) -> Option<Impact> {
        let contact = Some(&store.contacts()[self.contact]).filter(|it| it.total_impulse > 0.0)?;
        let (bodies, points, normal) =
            (bodies_of(store, contact), contact.points(), contact.normal);
        let speed_at = closing_speeds(bodies, contact);
        let closing = (0..points.len()).filter(|&i| self.speeds[i] > 0.0);
        let is_stopped =
            |&i: &usize| points[i].force > 0.0 || speed_at(points[i].arm) < 0.5 * self.speeds[i];
        let by_speed = |&a: &usize, &b: &usize| self.speeds[a].total_cmp(&self.speeds[b]);
        let fastest = closing.clone().filter(is_stopped).max_by(by_speed)?;
        let together = closing.filter(|&i| (self.times[i] - self.times[fastest]).abs() < TOGETHER);
        let arm = together.clone().map(|i| points[i].arm).sum::<Vec3>() / together.count() as f32;

        let response = inverse_mass_along(bodies, [arm, arm + contact.offset], normal);
        let left = max(speed_at(arm), 0.0);
        let (before, after) = store.contacts().split_at(self.contact);
        let is_of_pair = |other: &&Contact| other.pair.ids == contact.pair.ids;
        let of_pair =
            before.iter().rev().take_while(is_of_pair).chain(after.iter().take_while(is_of_pair));
        let applied: f32 = of_pair.map(|contact| contact.total_impulse).sum();
        Some(Impact {
            bodies: contact.pair.ids.into(),
            point: bodies[0].centre() + arm.as_dvec3(),
            normal,
            speed: self.speeds[fastest],
            impulse: applied + if response > 0.0 { left / response } else { 0.0 },
        })
    }
}

fn bodies_of<'a>(store: &'a Store, contact: &Contact) -> [&'a Body; 2] {
    contact.pair.slots.map(|slot| &store.bodies[slot])
}

/// How fast the surfaces are closing at the point that is `arm` from the first body's centre.
#[inline]
fn closing_speeds([a, b]: [&Body; 2], contact: &Contact) -> impl Fn(Vec3) -> f32 {
    let (a, b, normal) = (&a.motion, &b.motion, contact.normal);
    let at_centre =
        (b.velocity + b.angular_velocity.cross(contact.offset) - a.velocity).dot(normal);
    let slope = normal.cross(b.angular_velocity - a.angular_velocity);
    move |arm| at_centre + slope.dot(arm)
}

/// The closing speed along the normal of `contact` that is left at the points which the last step
/// was already pressing.
fn unfinished_speed(bodies: [&Body; 2], contact: &Contact, old: &[Contact]) -> f32 {
    let alike = old.iter().filter(|old| old.normal.dot(contact.normal) > 0.5);
    let speeds = alike.flat_map(|old| {
        let pressed = old.points().iter().filter(|point| point.force > 0.0);
        pressed.map(|point| point.arm).map(closing_speeds(bodies, old))
    });
    speeds.fold(0.0, max)
}

/// The change in closing speed that a unit impulse gives, at `arms` from the bodies' centres.
fn inverse_mass_along(bodies: [&Body; 2], arms: [Vec3; 2], normal: Vec3) -> f32 {
    let of = |body: &Body, arm: Vec3| {
        let lever = arm.cross(normal);
        normal.dot(normal * body.traits.inverse_mass) + lever.dot(body.inverse_inertia() * lever)
    };
    of(bodies[0], arms[0]) + of(bodies[1], arms[1])
}
