//! Rolling resistance, materials for each part, belts, one-way bodies and edited contacts.

use crate::stage::*;
use crate::walker::Walker;

fn rubbing(friction: f32) -> Material {
    Material::default().with(|it| it.friction = friction)
}

#[test]
fn a_round_thing_slows_as_its_rolling_resistance_says_and_sleeps() {
    let on_side = Quat::from_rotation_x(FRAC_PI_2);
    for (shape, inertia) in [(sphere(0.4), 0.4), (Shape::cylinder(0.4, 0.5).unwrap(), 0.5)] {
        for ground in [floor(), level_mesh(1.0)] {
            let roller = dynamic(shape.clone(), -5.0, 0.4, 0.2).with(|def| {
                (def.velocity.x, def.angular_velocity.z) = (2.0, -5.0);
                (def.pose.rotation, def.rolling_resistance) = (on_side, 0.05);
            });
            let (mut world, braking) = (world_of([ground, roller]), 0.05 * G / (1.0 + inertia));
            assert_near(world.run(8.0).at(1).x + 5.0, 2.0 / braking, 0.15, &shape);
            assert!(world.get(1).is_asleep());
        }
    }
}

#[test]
fn rolling_resistance_holds_a_ball_on_a_gentle_slope_and_ends_its_spin() {
    for (degrees, stays) in [(2.0, true), (4.0, false)] {
        let ball = dynamic(sphere(0.3), 0.0, 0.3, 0.0).with(|def| def.angular_velocity.y = 3.0);
        let ground = floor().with(|def| def.rolling_resistance = 0.05);
        let mut world = world_of([ground, ball].map(|def| tilted(def, degrees)));
        let moved = world.at(1).distance(world.run(4.0).at(1));
        assert_eq!((moved < 0.05, world.get(1).is_asleep()), (stays, stays), "{degrees}: {moved}");
    }
}

#[test]
fn each_triangle_and_each_part_has_its_own_material_and_keeps_it_in_a_save() {
    let palette = [rubbing(0.0), rubbing(0.6)];
    let is_rough: Vec<u8> = (0..7200).map(|triangle| u8::from(triangle / 2 % 60 >= 30)).collect();
    let half = |x| (cuboid(15.0, 0.5, 15.0), Pose::at(x, -0.5, 0.0));
    let halves = Shape::compound([half(-15.0), half(15.0)]).unwrap();
    let terrain = level_mesh(1.0).shape.with_materials(&palette, &is_rough).unwrap();
    let nested = Shape::compound([(terrain.scaled(Vec3::splat(0.5)).unwrap(), Pose::IDENTITY)]);
    for ground in [halves.with_materials(&palette, &[0, 1]).unwrap(), terrain, nested.unwrap()] {
        let puck =
            dynamic(cuboid(0.1, 0.03, 0.1), -6.0, 0.03, 0.3).with(|def| def.velocity.x = 6.0);
        let mut world = world_of([fixed(ground, 0.0, 0.0, 0.0), puck]);
        assert_near(world.run(0.5).get(1).velocity().x, 6.0, 0.01, "on ice");
        let mut loaded = World::load(&world.save(), Settings::default()).unwrap();
        assert_near(world.run(3.0).at(1).x, 36.0 / (2.0 * 0.6 * G), 0.2, "on stone");
        assert_eq!(loaded.run(3.0).hash(), world.hash());
    }
}

#[test]
fn materials_that_do_not_fit_a_shape_are_refused() {
    let pair = Shape::compound([0.0, 2.0].map(|x| (cube(0.5), Pose::at(x, 0.0, 0.0)))).unwrap();
    for (palette, parts, cause) in [
        (rubbing(0.5), &[0, 0, 0][..], "2 parts"),
        (rubbing(0.5), &[0, 1], "number of materials"),
        (rubbing(f32::NAN), &[0], "friction"),
    ] {
        let error = pair.with_materials(&[palette], parts).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_belt_carries_bodies_and_characters_however_slowly_and_wakes_them_when_it_starts() {
    for speed in [0.01, 2.0] {
        let belt = floor().with(|def| def.pose.rotation = Quat::from_rotation_y(FRAC_PI_2));
        let mut walker = Walker::new([belt, dynamic(cube(0.5), 3.0, 0.5, 0.0)], Vec3::Y * 0.005);
        walker.walk(0.0, 0.0, 1.0);
        walker.world.edit(BodyId(0), |def| def.surface_velocity.x = speed).unwrap();
        walker.walk(0.0, 0.0, 3.0);
        assert_near(walker.world.get(1).velocity().z, -speed, 0.001, "the crate");
        assert_near(walker.feet().z, -3.0 * speed, 0.01 * speed, "the character");
    }
}

#[test]
fn a_tread_drives_the_body_that_it_is_on() {
    let tank =
        dynamic(cuboid(1.0, 0.3, 0.7), 0.0, 0.3, 0.0).with(|def| def.surface_velocity.x = -2.0);
    assert_near(world_of([floor(), tank]).run(2.0).get(1).velocity().x, 2.0, 0.01, "speed");
}

#[test]
fn a_one_way_platform_is_passed_from_below_and_the_side_and_holds_from_above() {
    for shape in [cuboid(3.0, 0.05, 3.0), cuboid(3.0, 0.3, 3.0), level_mesh(0.1).shape] {
        let platform =
            fixed(shape.clone(), 0.0, 1.0 - shape.extent().1.y, 0.0).with(|def| def.one_way = true);
        let thrown = dynamic(cube(0.1), 1.0, 0.1, 0.0).with(|def| def.velocity.y = 7.0);
        let dropped = dynamic(sphere(0.1), 2.0, 9.0, 0.0).with(|def| def.velocity.y = -80.0);
        let mut walker = Walker::new([floor(), platform, thrown, dropped], vec3(-5.0, 0.005, 1.0));
        walker.walk(4.0, 0.0, 1.0);
        assert_near(walker.feet().distance(vec3(-1.0, 0.005, 1.0)), 0.0, 0.01, &shape);
        walker.state.velocity.y = 6.0;
        walker.walk(0.0, 0.0, 2.0);
        for (id, height) in [(2, 1.1), (3, 1.1), (4, 1.005)] {
            assert_near(walker.world.at(id).y, height, 0.005, (id, &shape));
        }
    }
}

#[test]
fn an_edit_changes_or_drops_the_contacts_of_marked_bodies_only() {
    let hatch = fixed(cuboid(9.0, 0.1, 9.0), 0.0, 2.0, 0.0).with(|def| def.custom_contacts = true);
    let balls = [0.0, 2.0, 4.0].map(|x| dynamic(sphere(0.3), x, 7.0, 0.0));
    let (mut world, mut peak) = (world_of([floor(), hatch].into_iter().chain(balls)), 0.0);
    for tick in 0..150 {
        let edit = |contact: &mut ContactEdit| {
            assert_eq!((contact.bodies()[1], contact.normal().y.abs().round()), (BodyId(1), 1.0));
            contact.is_dropped = contact.bodies()[0] == BodyId(2);
            contact.restitution = if contact.point().x > 3.0 { 0.5 } else { 0.0 };
        };
        world.step_editing(DT, edit).unwrap();
        assert!(
            world
                .impacts()
                .iter()
                .all(|hit| hit.bodies != [BodyId(2), BodyId(1)] && hit.speed > 1.0)
        );
        peak = if tick > 65 { max(peak, world.at(4).y) } else { peak };
    }
    assert_near(world.at(2).y, 0.3, 0.01, "dropped");
    assert_near(world.at(3).y, 2.4, 0.01, "left alone");
    assert_near(peak, 2.4 + 0.25 * 4.6, 0.1, "made to bounce");
    world.wake(BodyId(3)).unwrap();
    let error = world.step_editing(DT, |contact| contact.friction = f32::NAN).unwrap_err();
    assert!(error.to_string().contains("friction") && world.validate().is_ok(), "{error}");
}
