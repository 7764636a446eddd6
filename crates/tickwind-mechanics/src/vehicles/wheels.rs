//! Springs and tyres.
//!
//! Each tyre is a friction constraint, solved with the others on a copy of the body. Sideways it is soft, by as much
//! as makes its force grow with the slip angle; so it is rigid at a standstill, and a parked vehicle does not creep.

use super::drivetrain::{Demand, Drivetrain};
use super::{Helm, Vehicle, Wheel};
use crate::free_body::FreeBody;
use std::f32::consts::TAU;
use tickwind_ecs::Entity;
use tickwind_math::portable::{max, min, sin_cos};
use tickwind_math::{DVec3, Pose, Vec2, Vec3, vec2, vec3};
use tickwind_physics::{self as physics, BodyKind, BodyRef};
use tickwind_sim::{Observer, Predicted, Remote};

const ITERATIONS: usize = 4;
/// A sleeping vehicle looks at its ground once in this many ticks, in case that has gone.
const WATCH_EVERY: u64 = 16;
/// A wheel does not stand on what is steeper than this cosine, as seen from the vehicle.
const STEEPEST: f32 = 0.3;
/// The share of its grip that a locked wheel keeps.
const SLIDING: f32 = 0.6;
/// The share that the engine may ask of a tyre, which leaves it some to steer with.
const TRACTION: f32 = 0.9;
/// How quickly a spring that has bottomed out is pushed back, in 1/s.
const BUMP_STOP_RATE: f32 = 3.0;
/// The most that a wheel accelerates what it stands on, in m/s², so that a light thing is not shot away.
const MAX_GROUND_ACCELERATION: f32 = 100.0;
/// Half the density of air, in kg/m³.
const AIR: f32 = 0.6;

pub(super) fn cast(
    world: &Observer,
    entity: Entity,
    pose: Pose,
    wheel: &Wheel,
) -> Option<physics::Hit> {
    let (chassis, down) = (world.body(entity)?, pose.rotation * Vec3::NEG_Y);
    let is_ground = |other: BodyRef<'_>| {
        other.id() != chassis.id() && !other.is_character() && chassis.collides_with(other)
    };
    let filter = physics::Filter::default().such_that(&is_ground);
    let hit = world
        .physics()
        .ray(pose.to_world(wheel.mount), down, wheel.travel + wheel.radius)
        .filter(&filter)
        .nearest();
    hit.filter(|hit| hit.normal.dot(down) < -STEEPEST)
}

/// A wheel that is on the ground. Pairs of numbers are forwards and to the right.
struct Tyre {
    number: usize,
    wheel: Wheel,
    /// What it stands on, if that can be pushed.
    ground: Option<Entity>,
    point: DVec3,
    normal: Vec3,
    ground_velocity: Vec3,
    friction: f32,
    /// Of its spring.
    length: f32,
    /// Where it pushes the body sideways and along, from the centre of mass.
    arm: Vec3,
    axes: [Vec3; 2],
    /// The speed that it gains along each, for each N·s.
    response: [f32; 2],
    /// Its impulses in this tick.
    load: f32,
    grip: Vec2,
    is_skidding: bool,
}

pub(super) fn drive(game: &mut Predicted) {
    let mut tyres = Vec::new();
    for entity in game.query::<&Vehicle>().without::<Remote>().entities() {
        let helm = game.get::<Helm>(entity).map(|it| it.within_bounds()).unwrap_or_default();
        let mut drivetrain = game.get::<Drivetrain>(entity).map(|it| *it).unwrap_or_default();
        if let Some(dashboard) = step(game, entity, helm, &mut drivetrain, &mut tyres) {
            if game.has::<Drivetrain>(entity) {
                game.set(entity, drivetrain);
                game.set(entity, dashboard);
            } else {
                game.insert(entity, (drivetrain, dashboard));
            }
        }
    }
}

fn step(
    game: &Predicted,
    entity: Entity,
    helm: Helm,
    drivetrain: &mut Drivetrain,
    tyres: &mut Vec<Tyre>,
) -> Option<super::Dashboard> {
    let (vehicle, chassis) = (
        game.get::<Vehicle>(entity)?,
        game.body(entity).filter(|it| it.kind() == BodyKind::Dynamic)?,
    );
    let is_urged = helm.throttle != 0.0 || helm.steer != 0.0 || drivetrain.steer != 0.0;
    let is_parked = chassis.is_asleep() && !is_urged;
    if is_parked && !(game.tick().0 + u64::from(entity.index())).is_multiple_of(WATCH_EVERY) {
        return None;
    }
    let (pose, dt, mut body) = (chassis.pose(), game.dt(), FreeBody::of(game, entity)?);
    tyres.clear();
    tyres.extend(
        vehicle
            .wheels
            .iter()
            .enumerate()
            .filter_map(|wheel| Tyre::on_ground(game, entity, pose, wheel, &vehicle)),
    );
    let ride = tyres.iter().map(|it| it.length).sum::<f32>();
    if is_parked && (ride - drivetrain.ride).abs() < 0.01 {
        return None;
    }
    // The solver knows of no contact with the ground, so nothing would wake it when that moved.
    if is_urged || is_parked || tyres.iter().any(|it| it.ground_velocity.length() > 0.02) {
        game.wake(entity);
    }
    drivetrain.ride = ride;

    let count = max(tyres.len() as f32, 1.0);
    let ground_velocity = tyres.iter().map(|it| it.ground_velocity).sum::<Vec3>() / count;
    let grip = tyres.iter().map(|it| it.friction).sum::<f32>() / count * body.gravity.length();
    let speed = (body.linear - ground_velocity).dot(pose.rotation * Vec3::NEG_Z);
    let demand = drivetrain.update(&vehicle, helm, speed, grip, dt);

    let wind = (body.linear * body.linear.length() * AIR * vehicle.drag * dt)
        .clamp_length_max(body.linear.length() / body.inverse_mass);
    bear_load(tyres, &vehicle, &mut body, dt);
    body.push(Vec3::ZERO, -wind);
    body = body.falling(dt);
    tyres.iter_mut().for_each(|tyre| tyre.stop_bottoming(&mut body));
    tyres.iter_mut().for_each(|tyre| tyre.aim(pose, drivetrain.steer, &vehicle, &body));
    let driven = max(vehicle.wheels.iter().filter(|it| it.is_driven).count() as f32, 1.0);
    for _ in 0..ITERATIONS {
        tyres
            .iter_mut()
            .for_each(|tyre| tyre.solve(&mut body, &vehicle, (&demand, driven), helm, dt));
    }
    body.apply(game, entity);
    tyres.iter().for_each(|tyre| tyre.press_ground(game, is_urged || speed.abs() > 0.1));
    let skids =
        tyres.iter().filter(|it| it.is_skidding && it.number < 16).map(|it| 1 << it.number).sum();
    Some(drivetrain.dashboard(&demand, skids))
}

/// The springs push along the ground's normal, so that a body which leans does not roll away.
fn bear_load(tyres: &mut [Tyre], vehicle: &Vehicle, body: &mut FreeBody, dt: f32) {
    let (mass, rate) = (
        1.0 / body.inverse_mass / vehicle.wheels.len() as f32,
        min(vehicle.frequency * TAU, 1.0 / dt),
    );
    let (stiffness, before) = (mass * rate * rate, *body);
    for at in 0..tyres.len() {
        let (tyre, squeeze) = (&tyres[at], |it: &Tyre| it.wheel.travel - it.length);
        let partner =
            tyres.iter().find(|it| it.number == tyre.number ^ 1).map_or(squeeze(tyre), squeeze);
        let arm = before.arm(tyre.point);
        let closing = (tyre.ground_velocity - before.velocity_at(arm)).dot(tyre.normal);
        // More would overshoot within one tick.
        let damping = min(
            2.0 * vehicle.damping * mass * rate,
            1.0 / (before.response(arm, tyre.normal) * dt * tyres.len() as f32),
        );
        let force = stiffness * (squeeze(tyre) + vehicle.anti_roll * (squeeze(tyre) - partner))
            + damping * closing;
        tyres[at].load = max(force, 0.0) * dt;
        body.push(arm, tyres[at].normal * tyres[at].load);
    }
}

impl Tyre {
    fn on_ground(
        game: &Observer,
        entity: Entity,
        pose: Pose,
        (number, &wheel): (usize, &Wheel),
        vehicle: &Vehicle,
    ) -> Option<Self> {
        let hit = cast(game, entity, pose, &wheel)?;
        let ground = game.physics().body(hit.body)?;
        let material = ground.material_of(hit.part);
        Some(Self {
            number,
            wheel,
            ground: game.entity_of(hit.body).filter(|_| ground.kind() == BodyKind::Dynamic),
            point: hit.point,
            normal: hit.normal,
            ground_velocity: ground.velocity_at(hit.point)
                + ground.pose().rotation * material.surface_velocity,
            friction: min(max(vehicle.friction * material.friction, 0.0), 1e4).sqrt(),
            length: hit.distance - wheel.radius,
            arm: Vec3::ZERO,
            axes: [Vec3::ZERO; 2],
            response: [0.0; 2],
            load: 0.0,
            grip: Vec2::ZERO,
            is_skidding: false,
        })
    }

    fn stop_bottoming(&mut self, body: &mut FreeBody) {
        if self.length < 0.0 {
            let arm = body.arm(self.point);
            let rising = (body.velocity_at(arm) - self.ground_velocity).dot(self.normal);
            let impulse = max(-self.length * BUMP_STOP_RATE - rising, 0.0)
                / body.response(arm, self.normal)
                * 0.5;
            body.push(arm, self.normal * impulse);
            self.load += impulse;
        }
    }

    fn aim(&mut self, pose: Pose, steer: f32, vehicle: &Vehicle, body: &FreeBody) {
        let (sin, cos) = sin_cos(steer * self.wheel.steers);
        let forwards = self.normal.cross(pose.rotation * vec3(cos, 0.0, -sin)).normalize_or_zero();
        let arm = body.arm(self.point);
        self.axes = [forwards, forwards.cross(self.normal)];
        self.arm = arm - self.normal * (arm.dot(self.normal) * vehicle.stability);
        self.response = [0, 1].map(|it| body.response(self.arm, self.axes[it]));
    }

    fn solve(
        &mut self,
        body: &mut FreeBody,
        vehicle: &Vehicle,
        (demand, driven): (&Demand, f32),
        helm: Helm,
        dt: f32,
    ) {
        let velocity = body.velocity_at(self.arm) - self.ground_velocity;
        let (slip, response) =
            ([velocity.dot(self.axes[0]), velocity.dot(self.axes[1])], self.response);
        let is_locked = helm.handbrake && self.wheel.has_handbrake;
        let limit = max(self.friction * self.load, 0.0) * if is_locked { SLIDING } else { 1.0 };
        let stopping = self.grip.x - slip[0] / response[0];
        let wanted = if is_locked {
            vec2(stopping, self.grip.y - slip[1] / response[1])
        } else {
            let softness = slip[0].abs() * vehicle.slip_angle / max(limit, 1e-6);
            let across =
                self.grip.y - (slip[1] + softness * self.grip.y) / (response[1] + softness);
            // The brakes never lock a wheel, and share their work as the wheels share the load.
            let brake = min(
                max(
                    demand.brake * vehicle.brakes / max(body.gravity.length(), 1.0) * self.load,
                    0.0,
                ),
                limit,
            );
            let drive = f32::from(self.wheel.is_driven) * demand.drive / driven * dt;
            self.is_skidding = drive.abs() > limit;
            let drive = drive.clamp(-TRACTION * limit, TRACTION * limit);
            vec2(drive + (stopping - drive).clamp(-brake, brake), across)
        };
        self.is_skidding |= wanted.length() > 1.05 * limit && velocity.length() > 2.0;
        // Steering comes first, or a car that is driven hard out of a turn would spin.
        let across = wanted.y.clamp(-limit, limit);
        let spare = max(limit * limit - across * across, 0.1 * limit * limit).sqrt();
        let total = if is_locked { wanted } else { vec2(wanted.x.clamp(-spare, spare), across) }
            .clamp_length_max(limit);
        let change = total - std::mem::replace(&mut self.grip, total);
        body.push(self.arm, self.axes[0] * change.x + self.axes[1] * change.y);
    }

    fn press_ground(&self, game: &Predicted, is_rolling: bool) {
        let Some((ground, body)) = self.ground.and_then(|it| Some((it, FreeBody::of(game, it)?)))
        else {
            return;
        };
        let impulse =
            -(self.normal * self.load + self.axes[0] * self.grip.x + self.axes[1] * self.grip.y);
        let force =
            (impulse / game.dt()).clamp_length_max(MAX_GROUND_ACCELERATION / body.inverse_mass);
        game.support(ground, force, body.arm(self.point).cross(force));
        if is_rolling {
            game.wake(ground);
        }
    }
}
