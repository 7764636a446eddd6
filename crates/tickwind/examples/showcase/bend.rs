//! A curtain to walk through, a crate on a rope, and a jelly to push.

use super::playground::{playground, wooden};
use std::f32::consts::FRAC_PI_2;
use tickwind::mechanics::{self, SoftBody};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("bend", "Walk into things").with(mechanics::soft_bodies).on_start(|game| {
        let curtain = SoftBody::cloth(vec2(2.0, 2.0), [12, 12]);
        let curtain = curtain.pinned(vec3(-1.0, 0.0, -1.0)).pinned(vec3(1.0, 0.0, -1.0));
        let upright = Pose::at(0.0, 1.5, -2.0).turned(Quat::from_rotation_x(FRAC_PI_2));
        game.spawn((curtain, upright, Look::new(0x9b51e0)));

        let (load, end) =
            (game.spawn((wooden(0.25, 15.0), Pose::at(-1.5, 1.75, -2.0))), vec3(1.5, -1.5, 0.0));
        let rope = SoftBody::rope(end, 2.4).pinned(Vec3::ZERO).tied(end, load, Vec3::Y * 0.25);
        game.spawn((rope, Pose::at(-3.0, 3.5, -2.0), Look::new(0x6b4f2a)));

        let jelly = SoftBody::solid(Collider::Sphere(0.6), 30.0).with(|it| it.stiffness = 3000.0);
        game.spawn((jelly, Pose::at(2.5, 1.5, -2.0), Look::new(0x27ae60).finish(Finish::Glossy)));
    })
}
