//! What is in each scene, and what happens when.

use crate::{
    Break, Breakable, Carrier, Explosion, Helm, Propeller, Ragdoll, SoftBody, Stance, Vehicle,
    Water,
};
use tickwind_assets::Prefab;
use tickwind_ecs::Entity;
use tickwind_math::{Pose, Vec2, Vec3, dvec3, vec2, vec3};
use tickwind_plugins::{Animate, Figure};
use tickwind_sim::{Body, Character, Collider, Phase, Rules, Velocity, Walker};

fn cube(half: f32, mass: f32) -> Body {
    Body::dynamic(Collider::Box(Vec3::splat(half))).mass(mass)
}

pub(super) fn carrying(rules: &mut Rules) {
    crate::carrying(rules);
    rules.on_start(|game| {
        game.spawn((cube(0.25, 10.0), Pose::at(-3.0, 0.25, -1.2)));
        game.spawn((cube(0.4, 100.0), Pose::at(0.0, 0.4, -1.2)));
        game.spawn((
            Body::dynamic(Collider::Box(vec3(1.0, 0.25, 0.25))).mass(100.0),
            Pose::at(3.5, 0.25, -1.2),
        ));
        for x in [-3.0, 0.0, 2.7, 4.3] {
            game.spawn((Character::default(), Carrier::default(), Pose::at(x, 0.0, 0.0)));
        }
    });
    rules.predict(Phase::Update, |game| {
        let tick = game.tick().0;
        for (mut carrier, mut walker) in game.query::<(&mut Carrier, &mut Walker)>().iter() {
            carrier.look = vec3(0.0, if tick < 40 { -0.8 } else { 0.1 }, -1.0);
            (carrier.grabs, carrier.throws) = (tick > 20, tick == 300);
            walker.walk = Vec2::Y * f32::from((120..240).contains(&tick)) * 1.5;
        }
    });
}

pub(super) fn vehicles(rules: &mut Rules) {
    crate::vehicles(rules);
    rules.on_start(|game| {
        for (x, throttle, steer) in [(-4.0, 1.0, -1.0), (4.0, 0.15, 0.5)] {
            let helm = Helm { throttle, steer, ..Helm::default() };
            game.spawn((Vehicle::car_body(), Vehicle::default(), helm, Pose::at(x, 0.7, 0.0)));
        }
        game.spawn((cube(0.3, 40.0), Pose::at(4.0, 1.35, 1.0)));
    });
}

pub(super) fn ragdolls(rules: &mut Rules) {
    crate::ragdolls(rules);
    rules.prefab("mannequin", Prefab::built(super::mannequin()));
    rules.on_start(|game| {
        for x in [-2.0, 0.0, 2.0] {
            let figure = Figure::new(game.prefab("mannequin"));
            game.spawn((Character::default(), Ragdoll::default(), figure, Pose::at(x, 0.0, 0.0)));
        }
    });
    rules.predict(Phase::Update, |game| {
        let (mut ragdolls, is_down) =
            (game.query::<(Entity, &mut Ragdoll)>(), (30..240).contains(&(game.tick().0 % 300)));
        for ((entity, mut ragdoll), stance) in
            ragdolls.iter().zip([Stance::Wobbly, Stance::Reeling, Stance::Limp])
        {
            ragdoll.stance = if is_down { stance } else { Stance::Standing };
            game.play(entity, "walk");
        }
        game.query::<&mut Walker>().iter().for_each(|mut it| it.walk = Vec2::NEG_Y * 1.4);
    });
}

pub(super) fn water(rules: &mut Rules) {
    crate::water(rules);
    rules.on_start(|game| {
        game.spawn(
            Water::new(dvec3(0.0, 3.0, 0.0), Vec2::splat(30.0), 3.0).waves(0.5, vec2(7.0, 3.0)),
        );
        let shapes =
            [Collider::Box(Vec3::splat(0.5)), Collider::Sphere(0.5), Collider::Capsule(0.3, 0.8)];
        for (x, shape) in [-3.0, -1.0, 1.0].into_iter().zip(shapes) {
            for (z, density) in [(-3.0, 100.0), (0.0, 600.0), (3.0, 1500.0)] {
                game.spawn((Body::dynamic(shape).density(density), Pose::at(x, 4.5, z)));
            }
        }
        let (hull, helm) = (
            Collider::Box(vec3(0.9, 0.3, 2.0)),
            Helm { throttle: 1.0, steer: 0.7, ..Helm::default() },
        );
        game.spawn((
            Body::dynamic(hull).density(200.0),
            Propeller::new(vec3(0.0, -0.6, 2.0), 2500.0),
            helm,
            Pose::at(5.0, 3.3, 0.0),
        ));
    });
}

pub(super) fn breaking(rules: &mut Rules) {
    crate::breaking(rules);
    rules.on_start(|game| {
        game.spawn((
            Body::fixed(Collider::Box(vec3(2.0, 1.5, 0.1))),
            Breakable::new(40, 4.0),
            Pose::at(-3.0, 1.5, 0.0),
        ));
        let ball = Body::dynamic(Collider::Sphere(0.3)).mass(80.0);
        game.spawn((ball, Pose::at(-3.0, 2.5, 9.0), Velocity::linear(vec3(0.0, 0.5, -18.0))));
        let blocks = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (3, 2), (3, 1), (3, 0)];
        let blocks = blocks.map(|(x, y)| {
            game.spawn((
                cube(0.4, 60.0),
                Pose::at(2.0 + 0.8 * f64::from(x), 0.4 + 0.8 * f64::from(y), 0.0),
            ))
        });
        crate::glue(game, &blocks, 8000.0, 3000.0);
    });
    rules.predict(Phase::Update, |game| {
        if game.tick().0 == 120 {
            game.explode(Explosion::new(dvec3(3.0, 0.5, 0.3), 4.0));
        }
    });
}

pub(super) fn soft(rules: &mut Rules) {
    crate::soft_bodies(rules);
    rules.on_start(|game| {
        let (weight, end) =
            (game.spawn((cube(0.2, 20.0), Pose::at(-1.5, 3.3, 0.0))), vec3(2.0, 0.0, 0.0));
        game.spawn((
            SoftBody::rope(end, 2.0).pinned(Vec3::ZERO).tied(end, weight, Vec3::Y * 0.2),
            Pose::at(-3.5, 3.5, 0.0),
        ));
        game.spawn((Body::fixed(Collider::Sphere(0.6)), Pose::at(0.5, 0.6, 0.0)));
        game.spawn((SoftBody::cloth(Vec2::splat(2.0), [16, 16]), Pose::at(0.5, 1.8, 0.0)));
        game.spawn((
            SoftBody::solid(Collider::Box(Vec3::splat(0.5)), 40.0),
            Pose::at(3.5, 0.8, 0.0),
        ));
        game.spawn((cube(0.3, 30.0), Pose::at(3.5, 2.2, 0.0)));
    });
}
