//! The rigid bodies around a soft one, and the planes by which its particles meet them.

use super::{Particles, SoftBody, SoftMesh};
use crate::free_body::FreeBody;
use tickwind_ecs::Entity;
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::{BodyRef, Filter};
use tickwind_sim::{Body, Collider, Observer, Walker};

/// A particle that is deeper than this many metres in a body comes out no faster.
const MAX_OVERLAP: f32 = 0.1;
/// How near a body must be to count as touching, beyond where a particle could get to. In metres.
const MARGIN: f32 = 0.02;

/// A rigid body through one tick's substeps.
pub(super) struct Proxy {
    pub entity: Entity,
    pub body: FreeBody,
    /// Its centre of mass at the start, from the soft body's origin, and how far it has moved and turned since.
    pub centre: Vec3,
    pub shift: Vec3,
    pub turn: Vec3,
    pub is_asleep: bool,
    pub is_moving: bool,
}

impl Proxy {
    /// One that sleeps is held still, since the step will not move it.
    pub fn of(world: &Observer, entity: Entity, origin: DVec3) -> Option<Self> {
        let (solid, mut body) = (world.body(entity)?, FreeBody::of(world, entity)?);
        if let Some(walker) = world.get::<Walker>(entity).filter(|_| solid.is_character()) {
            body.linear = walker.actual_velocity();
        }
        let is_asleep = solid.is_asleep() && !solid.is_character();
        let is_moving = body.linear != Vec3::ZERO
            || body.angular != Vec3::ZERO
            || (body.inverse_mass > 0.0 && !is_asleep);
        if is_asleep {
            (body.inverse_mass, body.inverse_inertia, body.gravity) =
                (0.0, tickwind_math::Mat3::ZERO, Vec3::ZERO);
        }
        Some(Self {
            entity,
            body,
            centre: (body.centre - origin).as_vec3(),
            shift: Vec3::ZERO,
            turn: Vec3::ZERO,
            is_asleep,
            is_moving,
        })
    }

    /// How far one of its points has gone.
    pub fn moved(&self, arm: Vec3) -> Vec3 {
        self.shift + self.turn.cross(arm)
    }

    /// Moves it by a correction of this many kg·m, made within a substep of `h` seconds.
    pub fn correct(&mut self, arm: Vec3, correction: Vec3, h: f32) {
        self.shift += correction * self.body.inverse_mass;
        self.turn += self.body.inverse_inertia * arm.cross(correction);
        self.body.push(arm, correction / h);
    }
}

/// A plane that a particle must stay in front of, and that moves with a proxy.
pub(super) struct Contact {
    pub particle: usize,
    pub proxy: usize,
    pub normal: Vec3,
    /// Along the normal, as of the start.
    pub offset: f32,
    /// How far the particle was already behind where the plane should be.
    pub overlap: f32,
    pub arm: Vec3,
    /// The proxy's inverse mass there.
    pub response: f32,
    pub friction: f32,
}

/// Adds the bodies that particles may touch in this tick, and gives those contacts.
pub(super) fn find(
    world: &Observer,
    soft: &SoftBody,
    mesh: &SoftMesh,
    particles: &Particles,
    proxies: &mut Vec<Proxy>,
) -> Vec<Contact> {
    let (dt, mut contacts) = (world.dt(), Vec::new());
    let speed = particles.velocities.iter().map(|it| it.length_squared()).fold(0.0, max).sqrt()
        + world.rules().gravity.length() * dt;
    let (low, high) = particles
        .positions
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    for body in bodies_near(world, soft, particles.origin, (low, high), mesh.spacing + speed * dt) {
        let Some(entity) = world.entity_of(body.id()) else { continue };
        let known = proxies.iter().position(|it| it.entity == entity);
        let Some(proxy) = Proxy::of(world, entity, particles.origin) else { continue };
        let (size, bounds) = (
            body.shape().extent(),
            [body.bounds().0, body.bounds().1].map(|it| (it - particles.origin).as_vec3()),
        );
        // What is small enough to slip between particles meets them as larger.
        let slips = if body.mass() > 0.0 {
            0.75 * mesh.spacing - (size.1 - size.0).min_element() / 2.0
        } else {
            0.0
        };
        let (radius, own_speed) = (
            max(soft.thickness, slips),
            proxy.body.linear.length()
                + proxy.body.angular.length() * size.1.distance(size.0) / 2.0,
        );
        let (reach, collider) = (
            radius + MARGIN + (speed + own_speed) * dt,
            world.get::<Body>(entity).map(|it| it.collider),
        );
        let (friction, before) =
            (max(soft.friction * body.material_of(0).friction, 0.0).sqrt(), contacts.len());
        // A body that it is tied to would otherwise push away the very particle that holds it.
        let is_tied = |at: usize| {
            soft.pins.iter().any(|pin| {
                pin.to.is_some_and(|to| to.0 == entity)
                    && pin.at.distance(mesh.start[at]) < 1.5 * mesh.spacing
            })
        };
        for (particle, &position) in particles.positions.iter().enumerate() {
            let is_near =
                position.cmpge(bounds[0] - reach).all() && position.cmple(bounds[1] + reach).all();
            let surface = is_near
                .then(|| {
                    surface(world, body, collider, particles.origin + position.as_dvec3(), reach)
                })
                .flatten();
            let Some((distance, normal)) = surface.filter(|it| it.0 < reach && !is_tied(particle))
            else {
                continue;
            };
            let (arm, gap) =
                (position - normal * distance - proxy.centre, max(distance - radius, 0.0));
            let (offset, response) = (position.dot(normal) - gap, proxy.body.response(arm, normal));
            contacts.push(Contact {
                particle,
                proxy: known.unwrap_or(proxies.len()),
                normal,
                offset,
                overlap: (radius - distance).clamp(0.0, MAX_OVERLAP),
                arm,
                response,
                friction,
            });
        }
        proxies.extend((known.is_none() && contacts.len() > before).then_some(proxy));
    }
    contacts
}

/// In order of id. What is about to arrive is found by the margin, which allows for 12 m/s.
pub(super) fn bodies_near<'a>(
    world: &'a Observer,
    soft: &SoftBody,
    origin: DVec3,
    (low, high): (Vec3, Vec3),
    margin: f32,
) -> Vec<BodyRef<'a>> {
    let (margin, mut ids) = (margin + soft.thickness + 12.0 * world.dt(), Vec::new());
    let [low, high] = [low - margin, high + margin].map(|it| origin + it.as_dvec3());
    world
        .physics()
        .bodies_in_box(low, high, &Filter::default().layers(soft.mask), |body| ids.push(body.id()));
    ids.sort_unstable();
    ids.into_iter().filter_map(|id| world.physics().body(id)).collect()
}

/// A point's distance from a body, negative inside it, and the outward direction.
fn surface(
    world: &Observer,
    body: BodyRef<'_>,
    collider: Option<Collider>,
    point: DVec3,
    reach: f32,
) -> Option<(f32, Vec3)> {
    let (pose, round) = (body.pose(), |from_core: Vec3, radius: f32| {
        (from_core.length() - radius, from_core.normalize_or(Vec3::Y))
    });
    let local = pose.to_local(point);
    let (distance, normal) = match collider.filter(|_| !body.is_character()) {
        Some(Collider::Sphere(radius)) => round(local, radius),
        Some(Collider::Capsule(radius, half)) => {
            round(local - Vec3::Y * min(max(local.y, -half), half), radius)
        }
        Some(Collider::Box(half)) => {
            let beyond = local.abs() - half;
            match beyond.max_element() {
                depth if depth > 0.0 => round(beyond.max(Vec3::ZERO).copysign(local), 0.0),
                depth => (depth, Vec3::AXES[beyond.max_position()].copysign(local)),
            }
        }
        _ => {
            let is_own = |other: BodyRef<'_>| other.id() == body.id();
            let hit = world
                .physics()
                .closest_point(point, reach)
                .filter(&Filter::default().such_that(&is_own))
                .nearest()?;
            return Some((hit.distance, hit.normal));
        }
    };
    Some((distance, pose.rotation * normal))
}
