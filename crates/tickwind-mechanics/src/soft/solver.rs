//! One tick of one soft body.

use super::contacts::{self, Contact, Proxy};
use super::mesh::Link;
use super::{Particles, SoftBody, SoftMesh, tetrahedra};
use tickwind_ecs::Entity;
use tickwind_math::Vec3;
use tickwind_math::portable::max;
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

struct Solver<'a> {
    mesh: &'a SoftMesh,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    previous: Vec<Vec3>,
    /// Of each particle.
    inverse_mass: f32,
    /// The length of a substep.
    h: f32,
    proxies: Vec<Proxy>,
    anchors: Vec<Anchor>,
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
    let (positions, velocities, previous) =
        (old.positions.clone(), old.velocities.clone(), old.positions.clone());
    let (inverse_mass, h) = (count / max(soft.mass, 1e-6), game.dt() / f32::from(substeps));
    let (proxies, anchors, tethers) = Default::default();
    let mut solver = Solver {
        mesh,
        positions,
        velocities,
        previous,
        inverse_mass,
        h,
        proxies,
        anchors,
        tethers,
    };
    solver.anchor(game, &soft, &old);
    let mut contacts = contacts::find(game, &soft, mesh, &old, &mut solver.proxies);
    // A link's stiffness, times a substep squared, over a particle's mass.
    let stiffness = match mesh.tetrahedra.is_empty() {
        true => soft.stiffness * soft.stiffness * h * h,
        false => soft.stiffness * mesh.spacing * inverse_mass * h * h,
    };
    let recovery = RECOVERY / f32::from(substeps);
    for _ in 0..substeps {
        solver.advance(game.rules().gravity, soft.damping);
        solver.anchors.iter_mut().for_each(|it| it.lag *= 1.0 - recovery);
        contacts.iter_mut().for_each(|it| it.offset += it.overlap * recovery);
        solver.pull_tethers();
        solver.solve_firm_links();
        solver.solve_springy_links(stiffness);
        solver.solve_volumes();
        solver.solve_anchors();
        contacts.iter().for_each(|contact| solver.solve_contact(contact));
        solver.update_velocities();
    }
    solver.push_bodies(game, entity, &contacts, old.settings != settings);

    let is_slow =
        solver.velocities.iter().all(|it| it.length_squared() < SLEEP_SPEED * SLEEP_SPEED);
    let rest = if is_slow && !solver.proxies.iter().any(|it| it.is_moving) {
        old.rest + game.dt()
    } else {
        0.0
    };
    let mut new = Particles {
        positions: solver.positions,
        velocities: solver.velocities,
        rest,
        settings,
        origin: old.origin,
        start: old.start,
    };
    if new.is_asleep() {
        new.velocities.fill(Vec3::ZERO);
    }
    Some(new)
}

/// Whether something that moves is near it or tied to it, or anything has been despawned, which may have been its ground.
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
    others.any(is_moving) || game.despawned().next().is_some()
}

impl Solver<'_> {
    fn anchor(&mut self, game: &Predicted, soft: &SoftBody, particles: &Particles) {
        for pin in &soft.pins {
            let distance = |&at: &usize| self.mesh.start[at].distance_squared(pin.at);
            let Some(particle) =
                (0..self.positions.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
            else {
                continue;
            };
            let (place, proxy) = match pin.to {
                None => (particles.start.to_world(self.mesh.start[particle]), None),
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
            let lag = proxy.map_or(Vec3::ZERO, |_| self.positions[particle] - place);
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
    }

    fn advance(&mut self, gravity: Vec3, damping: f32) {
        let (h, kept) = (self.h, 1.0 / (1.0 + max(damping, 0.0) * self.h));
        self.previous.copy_from_slice(&self.positions);
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            *position += (velocity + gravity * h) * (kept * h);
        }
        for Proxy { body, shift, turn, .. } in &mut self.proxies {
            body.linear += body.gravity * h;
            (*shift, *turn) = (*shift + body.linear * h, *turn + body.angular * h);
        }
    }

    fn solve_springy_links(&mut self, stiffness: f32) {
        let damping = VISCOSITY / self.h;
        let share = 0.5 * stiffness / (1.0 + stiffness * (1.0 + damping));
        for &Link { ends, length } in self.mesh.springy.iter().take_while(|_| share > 0.0) {
            let [a, b] = ends.map(usize::from);
            let apart = self.positions[b] - self.positions[a];
            let (moved, inverse) =
                (apart - (self.previous[b] - self.previous[a]), 1.0 / max(apart.length(), 1e-9));
            let correction =
                apart * (share * (1.0 - (length - damping * moved.dot(apart) * inverse) * inverse));
            self.positions[a] += correction;
            self.positions[b] -= correction;
        }
    }

    fn solve_firm_links(&mut self) {
        for &Link { ends, length } in &self.mesh.firm {
            let [a, b] = ends.map(usize::from);
            let apart = self.positions[b] - self.positions[a];
            let correction = apart * (0.5 * (1.0 - length / max(apart.length(), 1e-9)));
            self.positions[a] += correction;
            self.positions[b] -= correction;
        }
    }

    fn solve_volumes(&mut self) {
        for (corners, wanted) in self.mesh.tetrahedra.iter().zip(&self.mesh.volumes) {
            let [a, b, c, d] = corners.map(|at| self.positions[at as usize]);
            let [along_b, along_c, along_d] =
                [(c - a).cross(d - a), (d - a).cross(b - a), (b - a).cross(c - a)];
            let gradients = [-(along_b + along_c + along_d), along_b, along_c, along_d];
            let step = (wanted - tetrahedra::volume([a, b, c, d]))
                / max(gradients.iter().map(|it| it.length_squared()).sum(), 1e-20);
            corners
                .iter()
                .zip(gradients)
                .for_each(|(&at, gradient)| self.positions[at as usize] += gradient * step);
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
        let count = self.anchors.len().min(MAX_SPANS) * usize::from(!self.tethers.is_empty());
        for ends in (0..count).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let [(from, first_arm), (to, second_arm)] =
                ends.map(|it| self.place_of(&self.anchors[it]));
            let ([a, b], along) =
                (ends.map(|it| &self.anchors[it]), (to - from).normalize_or_zero());
            let excess =
                from.distance(to) - self.mesh.rest[a.particle].distance(self.mesh.rest[b.particle]);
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
            let place = self.place_of(&self.anchors[anchor]).0;
            self.positions[at] = place + (self.positions[at] - place).clamp_length_max(length);
        }
    }

    fn solve_anchors(&mut self) {
        for at in 0..self.anchors.len() {
            let (Anchor { particle, proxy, .. }, (place, arm)) =
                (self.anchors[at], self.place_of(&self.anchors[at]));
            let gap = place - self.positions[particle];
            let response = proxy
                .map_or(0.0, |it| self.proxies[it].body.response(arm, gap.normalize_or_zero()));
            let correction = gap / (self.inverse_mass + response);
            self.positions[particle] += correction * self.inverse_mass;
            proxy.inspect(|&it| self.proxies[it].correct(arm, -correction, self.h));
        }
    }

    fn solve_contact(&mut self, contact: &Contact) {
        let (proxy, position) =
            (&mut self.proxies[contact.proxy], &mut self.positions[contact.particle]);
        let depth = contact.offset - (*position - proxy.moved(contact.arm)).dot(contact.normal);
        if depth > 0.0 {
            let slid = *position
                - self.previous[contact.particle]
                - proxy.body.velocity_at(contact.arm) * self.h;
            let held = slid
                .reject_from_normalized(contact.normal)
                .clamp_length_max(contact.friction * depth);
            let correction =
                (contact.normal * depth - held) / (self.inverse_mass + contact.response);
            *position += correction * self.inverse_mass;
            proxy.correct(contact.arm, -correction, self.h);
        }
    }

    fn update_velocities(&mut self) {
        for ((velocity, position), previous) in
            self.velocities.iter_mut().zip(&self.positions).zip(&self.previous)
        {
            *velocity = (position - previous) / self.h;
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
        for (number, proxy) in self.proxies.iter().enumerate() {
            if proxy.is_asleep && stirs.iter().any(|it| it.0 == Some(number)) {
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
