//! A car: a chassis, which is the player's own entity, and four sprung wheels.

use crate::pitch::TEAM_COLORS;
use std::f32::consts::{FRAC_PI_2, PI};
use tickwind::prelude::*;

const WHEEL_RADIUS: f32 = 0.45;
/// In rad/s and N·m, for each wheel.
const TOP_SPIN: f32 = 32.0;
const TORQUE: f32 = 420.0;
const COASTING_TORQUE: f32 = 60.0;
/// The front wheels' full turn, in radians, and how fast they get there, in rad/s.
const LOCK: f32 = 0.42;
const STEERING_SPEED: f32 = 2.5;

#[derive(Component, Clone, Default)]
pub struct Pedals {
    #[data(range = -1..=1)]
    pub throttle: i8,
    /// Positive to the left.
    #[data(range = -1..=1)]
    pub steer: i8,
}

#[derive(Component, Clone)]
pub struct Wheel {
    /// How far it is turned, if it steers.
    angle: Option<f32>,
}

pub fn build(game: &mut Authority, chassis: Entity) {
    let Some(player) = game.get::<Player>(chassis).map(|player| player.id) else { return };
    let (team, rank) = (player.0 % 2, f64::from(player.0 / 2 % 7));
    let side = Pose::IDENTITY.turned(Quat::from_rotation_y(f32::from(team) * PI));
    let pose = side
        * Pose::at((rank / 2.0).ceil() * if rank % 2.0 == 0.0 { -4.0 } else { 4.0 }, 0.8, 14.0);
    let paint = Look::new(TEAM_COLORS[usize::from(team)]).finish(Finish::Glossy);
    let body = Body::dynamic(Collider::Box(vec3(0.8, 0.3, 1.5))).density(140.0).friction(0.2);
    game.insert(chassis, (pose, body, paint, Team(team.into())));
    let cabin =
        Look::new(0x18202c).finish(Finish::Glossy).shape(Collider::Box(vec3(0.62, 0.22, 0.65)));
    game.spawn((Parent(chassis), Pose::at(0.0, 0.5, 0.25), cabin));

    // A cylinder stands along Y, and an axle lies along X.
    let on_its_side = Quat::from_rotation_z(FRAC_PI_2);
    for hub in
        [vec3(-1.0, -0.2, -1.1), vec3(1.0, -0.2, -1.1), vec3(-1.0, -0.2, 1.1), vec3(1.0, -0.2, 1.1)]
    {
        let tyre = Body::dynamic(Collider::Sphere(WHEEL_RADIUS)).density(90.0).friction(1.6);
        let look = Look::new(0x22262c).shape(Collider::Cylinder(WHEEL_RADIUS, 0.2));
        let parts = (
            pose * Pose::new(hub.as_dvec3(), on_its_side),
            tyre,
            look,
            Wheel { angle: (hub.z < 0.0).then_some(0.0) },
        );
        let Some(wheel) = game.spawn_for(player, parts) else { continue };
        let spring = Axis::limited(-0.2, 0.2).sprung(0.0, 22_000.0, 1_800.0);
        let joint = Joint::fixed(chassis, hub, wheel, Vec3::ZERO)
            .turned(Quat::IDENTITY, on_its_side.inverse());
        game.insert(wheel, joint.hinge(Axis::FREE).slider(spring));
    }
}

pub fn drive(game: &mut Predicted) {
    for (mut joint, mut wheel) in game.query::<(&mut Joint, &mut Wheel)>().iter() {
        let pedals = game.get::<Pedals>(joint.entities[0]).as_deref().cloned().unwrap_or_default();
        let most = STEERING_SPEED * game.dt();
        let angle = wheel
            .angle
            .map(|angle| angle + (f32::from(pedals.steer) * LOCK - angle).clamp(-most, most));
        let torque = if pedals.throttle == 0 { COASTING_TORQUE } else { TORQUE };
        let mut driven =
            joint.hinge(Axis::FREE.driven(-f32::from(pedals.throttle) * TOP_SPIN, torque));
        driven.angular[1] = angle.map_or(Axis::LOCKED, |angle| Axis::limited(angle, angle));
        joint.set(driven);
        wheel.set(Wheel { angle });
    }
}

/// Flips a car that has come to rest on its side or its roof.
pub fn set_upright(game: &mut Predicted) {
    for (pose, mut velocity) in game.query::<(&Pose, &mut Velocity)>().with::<Player>().iter() {
        if (pose.rotation * Vec3::Y).y < 0.3
            && velocity.linear.length() + velocity.angular.length() < 0.3
        {
            *velocity = Velocity { linear: Vec3::Y * 7.0, angular: pose.rotation * Vec3::Z * 7.0 };
        }
    }
}
