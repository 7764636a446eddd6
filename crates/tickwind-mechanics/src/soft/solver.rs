//! One tick of one soft body.

use super::contacts::{self, Contact, Proxy};
use super::{Particles, SoftBody, SoftMesh, Start, fours};
use tickwind_ecs::Entity;
use tickwind_math::portable::max;
use tickwind_math::{Pose, Vec3, Vec4};
use tickwind_sim::Predicted;
use tickwind_wire::digest;

/// It sleeps once every particle has been slower than this many m/s for this many seconds.
const SLEEP_SPEED: f32 = 0.04;
pub(super) const SLEEP_DELAY: f32 = 0.5;
/// A sleeping body is woken by a particle that touches it and is faster than this.
const WAKE_SPEED: f32 = 0.2;
/// A springy link's damping over its stiffness, in seconds.
const VISCOSITY: f32 = 0.02;
/// The share of an overlap or a lag that one tick takes out. All at once, it would become speed.
const RECOVERY: f32 = 0.25;
/// Only this many pins are tied to each other directly.
const MAX_SPANS: usize = 8;

/// A pin, for one tick.
#[derive(Clone, Copy)]
struct Anchor {
    particle: usize,
    /// Where it holds at the start, and the proxy that it moves with.
    place: Vec3,
    proxy: Option<usize>,
    /// How far from there the particle still is, because the real body did not go quite where its proxy did.
    lag: Vec3,
}

/// Two anchors of a rope or a cloth, which may be no further apart than they are at rest.
struct Span {
    ends: [usize; 2],
    length: f32,
    /// How much further they still may be, because they already were.
    slack: f32,
}

struct Solver<'a> {
    mesh: &'a SoftMesh,
    /// Each ends with the spare particle that [`fours`] needs.
    positions: Vec<Vec4>,
    velocities: Vec<Vec4>,
    previous: Vec<Vec4>,
    /// Of each particle.
    inverse_mass: f32,
    /// The length of a substep.
    h: f32,
    proxies: Vec<Proxy>,
    anchors: Vec<Anchor>,
    spans: Vec<Span>,
    /// For each particle of a rope or a cloth, its nearest anchor and the distance from it at rest.
    tethers: Vec<(usize, f32)>,
}

/// The new state, unless it sleeps on.
pub(super) fn step(game: &Predicted, entity: Entity, mesh: &SoftMesh) -> Option<Particles> {
    let (soft, old) = (game.get::<SoftBody>(entity)?, game.get::<Particles>(entity)?);
    let settings = digest(&*soft);
    if old.is_asleep() && old.settings == settings && !is_disturbed(game, &soft, mesh, &old) {
        return None;
    }
    let (substeps, count) = (soft.substeps.max(1), mesh.rest.len() as f32);
    let widen = |all: &Vec<Vec3>| all.iter().map(|it| it.extend(0.0)).chain([Vec4::ZERO]).collect();
    let [positions, velocities, previous] =
        [&old.positions, &old.velocities, &old.positions].map(widen);
    let (inverse_mass, h) = (count / max(soft.mass, 1e-6), game.dt() / f32::from(substeps));
    let (proxies, anchors, spans, tethers) = Default::default();
    let mut solver = Solver {
        mesh,
        positions,
        velocities,
        previous,
        inverse_mass,
        h,
        proxies,
        anchors,
        spans,
        tethers,
    };
    solver.anchor(game, &soft, &old, game.get::<Start>(entity)?.0);
    let mut contacts = contacts::find(game, &soft, mesh, &old, &mut solver.proxies);
    // A link's stiffness, times a substep squared, over a particle's mass.
    let stiffness = match mesh.tetrahedra.is_empty() {
        true => soft.stiffness * soft.stiffness * h * h,
        false => soft.stiffness * mesh.spacing * inverse_mass * h * h,
    };
    let (recovery, damping) = (RECOVERY / f32::from(substeps), VISCOSITY / h);
    let share = max(0.5 * stiffness / (1.0 + stiffness * (1.0 + damping)), 0.0);
    for _ in 0..substeps {
        solver.advance(game.rules().gravity, soft.damping);
        solver.anchors.iter_mut().for_each(|it| it.lag *= 1.0 - recovery);
        solver.spans.iter_mut().for_each(|it| it.slack *= 1.0 - recovery);
        contacts.iter_mut().for_each(|it| it.offset += it.overlap * recovery);
        solver.pull_tethers();
        fours::solve_firm(&mesh.firm, &mut solver.positions);
        fours::solve_springy(
            &mesh.springy,
            &mut solver.positions,
            &solver.previous,
            share,
            damping,
        );
        fours::solve_volumes(&mesh.volumes, &mut solver.positions);
        solver.solve_anchors();
        contacts.iter().for_each(|contact| solver.solve_contact(contact));
        solver.update_velocities();
    }
    solver.push_bodies(game, entity, &contacts, old.settings != settings);

    let narrow = |all: &Vec<Vec4>| all[..mesh.rest.len()].iter().map(|it| it.truncate()).collect();
    let [positions, velocities]: [Vec<Vec3>; 2] =
        [&solver.positions, &solver.velocities].map(narrow);
    let is_slow = velocities.iter().all(|it| it.length_squared() < SLEEP_SPEED * SLEEP_SPEED);
    let is_still = is_slow && !solver.proxies.iter().any(|it| it.is_moving);
    let (rest, origin) = (if is_still { old.rest + game.dt() } else { 0.0 }, old.origin);
    let mut new = Particles { positions, velocities, rest, settings, origin, supports: Vec::new() };
    if new.is_asleep() {
        new.velocities.fill(Vec3::ZERO);
        new.supports.extend(solver.proxies.iter().map(|it| (it.entity, stamp_of(game, it.entity))));
    }
    Some(new)
}

fn stamp_of(game: &Predicted, entity: Entity) -> u64 {
    digest(&game.body(entity).map(|it| (it.shape().digest(), it.pose())))
}

/// Whether something that moves is near it or tied to it, or what it touches has changed.
fn is_disturbed(game: &Predicted, soft: &SoftBody, mesh: &SoftMesh, particles: &Particles) -> bool {
    let is_moving =
        |entity| Proxy::of(game, entity, particles.origin).is_some_and(|it| it.is_moving);
    let near = contacts::bodies_near(
        game,
        soft,
        particles.origin,
        (Vec3::ZERO, Vec3::ZERO),
        mesh.radius + super::DRIFT,
    );
    let mut others = near
        .into_iter()
        .filter_map(|it| game.entity_of(it.id()))
        .chain(soft.pins.iter().filter_map(|it| Some(it.to?.0)));
    others.any(is_moving)
        || particles.supports.iter().any(|&(it, stamp)| stamp_of(game, it) != stamp)
}

impl Solver<'_> {
    fn anchor(&mut self, game: &Predicted, soft: &SoftBody, particles: &Particles, start: Pose) {
        for pin in &soft.pins {
            let distance = |&at: &usize| self.mesh.start[at].distance_squared(pin.at);
            let Some(particle) =
                (0..self.mesh.rest.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
            else {
                continue;
            };
            let (place, proxy) = match pin.to {
                None => (start.to_world(self.mesh.start[particle]), None),
                Some((entity, point)) => {
                    let Some((body, proxy)) =
                        game.body(entity).zip(Proxy::of(game, entity, particles.origin))
                    else {
                        continue;
                    };
                    let known = self.proxies.iter().position(|it| it.entity == entity);
                    self.proxies.extend(known.is_none().then_some(proxy));
                    (body.pose().to_world(point), known.or(Some(self.proxies.len() - 1)))
                }
            };
            let place = (place - particles.origin).as_vec3();
            let lag = proxy.map_or(Vec3::ZERO, |_| self.positions[particle].truncate() - place);
            self.anchors.push(Anchor { particle, place, proxy, lag });
        }
        let rest = &self.mesh.rest;
        let nearest = |&place: &Vec3| {
            self.anchors
                .iter()
                .map(|it| rest[it.particle].distance(place))
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1))
        };
        self.tethers =
            rest.iter().filter(|_| self.mesh.tetrahedra.is_empty()).map_while(nearest).collect();
        let count = self.anchors.len().min(MAX_SPANS) * usize::from(!self.tethers.is_empty());
        for ends in (0..count).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let [a, b] = ends.map(|it| &self.anchors[it]);
            let length = rest[a.particle].distance(rest[b.particle]);
            let slack = max(self.place_of(a).0.distance(self.place_of(b).0) - length, 0.0);
            self.spans.push(Span { ends, length, slack });
        }
    }

    fn advance(&mut self, gravity: Vec3, damping: f32) {
        let (h, kept) = (self.h, 1.0 / (1.0 + max(damping, 0.0) * self.h));
        self.previous.copy_from_slice(&self.positions);
        let real = &self.velocities[..self.mesh.rest.len()];
        for (position, velocity) in self.positions.iter_mut().zip(real) {
            *position += (velocity + gravity.extend(0.0) * h) * (kept * h);
        }
        for Proxy { body, shift, turn, .. } in &mut self.proxies {
            body.linear += body.gravity * h;
            (*shift, *turn) = (*shift + body.linear * h, *turn + body.angular * h);
        }
    }

    /// Where an anchor now is, and its arm on its proxy.
    fn place_of(&self, anchor: &Anchor) -> (Vec3, Vec3) {
        let Some(proxy) = anchor.proxy.map(|it| &self.proxies[it]) else {
            return (anchor.place, Vec3::ZERO);
        };
        (
            anchor.place + anchor.lag + proxy.moved(anchor.place - proxy.centre),
            anchor.place - proxy.centre,
        )
    }

    /// No particle gets further from its nearest anchor than it is at rest, nor one anchor from another, which a chain of
    /// light links could not enforce against a heavy load (Kim et al.'s long-range attachments, 2012).
    fn pull_tethers(&mut self) {
        for &Span { ends, length, slack } in &self.spans {
            let [(from, first_arm), (to, second_arm)] =
                ends.map(|it| self.place_of(&self.anchors[it]));
            let ([a, b], along) =
                (ends.map(|it| &self.anchors[it]), (to - from).normalize_or_zero());
            let excess = from.distance(to) - length - slack;
            let sides = [(a.proxy, first_arm, along), (b.proxy, second_arm, -along)];
            let response: f32 = sides
                .iter()
                .filter_map(|&(proxy, arm, _)| Some(self.proxies[proxy?].body.response(arm, along)))
                .sum();
            for (proxy, arm, way) in sides.into_iter().filter(|_| excess > 0.0 && response > 0.0) {
                proxy.inspect(|&it| {
                    self.proxies[it].correct(arm, way * (excess / response), self.h)
                });
            }
        }
        for at in 0..self.tethers.len() {
            let (anchor, length) = self.tethers[at];
            let place = self.place_of(&self.anchors[anchor]).0.extend(0.0);
            self.positions[at] = place + (self.positions[at] - place).clamp_length_max(length);
        }
    }

    fn solve_anchors(&mut self) {
        for at in 0..self.anchors.len() {
            let (Anchor { particle, proxy, .. }, (place, arm)) =
                (self.anchors[at], self.place_of(&self.anchors[at]));
            let gap = place - self.positions[particle].truncate();
            let response = proxy
                .map_or(0.0, |it| self.proxies[it].body.response(arm, gap.normalize_or_zero()));
            let correction = gap / (self.inverse_mass + response);
            self.positions[particle] += correction.extend(0.0) * self.inverse_mass;
            proxy.inspect(|&it| self.proxies[it].correct(arm, -correction, self.h));
        }
    }

    fn solve_contact(&mut self, contact: &Contact) {
        let (proxy, position) =
            (&mut self.proxies[contact.proxy], &mut self.positions[contact.particle]);
        let is_fixed = !proxy.is_moving && proxy.body.inverse_mass == 0.0;
        let moved = if is_fixed { Vec3::ZERO } else { proxy.moved(contact.arm) };
        let depth = contact.offset - (position.truncate() - moved).dot(contact.normal);
        if depth > 0.0 {
            let carried =
                if is_fixed { Vec3::ZERO } else { proxy.body.velocity_at(contact.arm) * self.h };
            let slid = (*position - self.previous[contact.particle]).truncate() - carried;
            let held = slid
                .reject_from_normalized(contact.normal)
                .clamp_length_max(contact.friction * depth);
            let mut correction = contact.normal * depth - held;
            if !is_fixed {
                correction /= self.inverse_mass + contact.response;
                proxy.correct(contact.arm, -correction, self.h);
                correction *= self.inverse_mass;
            }
            *position += correction.extend(0.0);
        }
    }

    fn update_velocities(&mut self) {
        for ((velocity, position), previous) in
            self.velocities.iter_mut().zip(&self.positions).zip(&self.previous)
        {
            *velocity = (position - previous) * (1.0 / self.h);
        }
    }

    fn push_bodies(
        &self,
        game: &Predicted,
        entity: Entity,
        contacts: &[Contact],
        has_changed: bool,
    ) {
        let touches = contacts.iter().map(|it| (Some(it.proxy), it.particle));
        let mut stirs: Vec<_> =
            touches.chain(self.anchors.iter().map(|it| (it.proxy, it.particle))).collect();
        stirs.retain(|it| self.velocities[it.1].length() > WAKE_SPEED);
        // A sleeping load holds its own particle still, however the other end is pulled.
        let tied = || self.anchors.iter().filter_map(|it| it.proxy);
        let is_towed =
            has_changed || tied().any(|it| self.proxies[it].body.linear.length() > SLEEP_SPEED);
        for (number, proxy) in self.proxies.iter().enumerate() {
            let is_stirred = stirs.iter().any(|it| it.0 == Some(number));
            if proxy.is_asleep && (is_stirred || (is_towed && tied().any(|it| it == number))) {
                game.wake(proxy.entity);
            } else if proxy.body.inverse_mass > 0.0 {
                proxy.body.apply(game, proxy.entity);
                crate::support::note(game, proxy.entity, entity);
            }
        }
        if has_changed {
            crate::support::wake_those_on(game, entity);
        }
    }
}
