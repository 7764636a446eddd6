//! Contact and sensor events.

use crate::stage::*;

const FLOOR: BodyId = BodyId(0);
const BALL: BodyId = BodyId(1);

fn events_over(world: &mut World, seconds: f32) -> Vec<Event> {
    let mut events = Vec::new();
    world.watch(seconds, 60.0, |world| events.extend_from_slice(world.events()));
    events
}

#[test]
fn a_landing_begins_once_and_neither_sleep_nor_waking_ends_it() {
    for ground in [floor(), level_mesh(0.3)] {
        let mut world = world_of([ground, dynamic(cube(0.5), 0.0, 2.0, 0.0)]);
        assert!(matches!(
            events_over(&mut world, 2.0)[..],
            [Event::ContactBegan { bodies: [BALL, FLOOR], .. }]
        ));
        assert!(world.get(1).is_asleep());
        world.set_velocity(BALL, Vec3::X * 3.0, Vec3::ZERO).unwrap();
        assert_eq!(events_over(&mut world, 1.0), []);
        world.set_velocity(BALL, Vec3::Y * 5.0, Vec3::ZERO).unwrap();
        assert_eq!(events_over(&mut world, 0.3), [Event::ContactEnded { bodies: [BALL, FLOOR] }]);
    }
}

#[test]
fn a_swept_hit_reports_its_place_and_its_impulse() {
    let shot = dynamic(sphere(0.05), 0.0, 22.2, 0.0)
        .with(|def| (def.velocity, def.restitution) = (Vec3::Y * -300.0, 0.5));
    let mut world = weightless([floor(), shot]);
    let [Event::ContactBegan { point, normal, impulse, .. }, Event::ContactEnded { .. }] =
        events_over(&mut world, 0.5)[..]
    else {
        panic!("one hit");
    };
    assert!(point.length() < 0.01 && normal == Vec3::Y, "{point}");
    assert_near(impulse / world.get(1).mass(), 450.0, 1.0, "the change in velocity");
}

#[test]
fn removing_either_body_ends_a_contact_even_in_sleep() {
    for removed in [FLOOR, BALL] {
        let mut world = world_of([floor(), dynamic(cube(0.5), 0.0, 0.5, 0.0)]);
        world.run(1.0).remove(removed).unwrap();
        assert_eq!(events_over(&mut world, 0.1), [Event::ContactEnded { bodies: [BALL, FLOOR] }]);
    }
}

#[test]
fn a_sensor_sees_a_body_pass_and_does_not_slow_it() {
    let (sensor, body) = (FLOOR, BALL);
    let mut world = world_of([
        fixed(cube(1.0), 0.0, -3.0, 0.0).with(|d| d.sensor = true),
        dynamic(sphere(0.5), 0.0, 0.0, 0.0),
    ]);
    assert_eq!(events_over(&mut world, 0.8), [Event::SensorEntered { sensor, body }]);
    assert!(world.inside(sensor).eq([body]));
    assert_eq!(events_over(&mut world, 0.7), [Event::SensorLeft { sensor, body }]);
    assert_near(world.get(1).velocity().y, -1.5 * G, 1e-3, "free fall");
}

#[test]
fn a_sensor_sees_teleports_and_removals() {
    let (sensor, body) = (FLOOR, BALL);
    for removed in [sensor, body] {
        let zone = fixed(cube(1.0), 0.0, 0.0, 0.0).with(|def| def.sensor = true);
        let mut world = world_of([zone, Character::default().body(DVec3::X * 5.0).unwrap()]);
        world.set_pose(body, Pose::IDENTITY).unwrap();
        assert_eq!(events_over(&mut world, 0.1), [Event::SensorEntered { sensor, body }]);
        world.remove(removed).unwrap();
        assert_eq!(events_over(&mut world, 0.1), [Event::SensorLeft { sensor, body }]);
    }
}

#[test]
fn begins_and_ends_alternate_in_every_scene() {
    for scene in catalogue::SCENES.iter().filter(|scene| !scene.is_benchmark) {
        let mut touching = std::collections::BTreeSet::new();
        for event in events_over(&mut scene.build(Settings::default()).unwrap(), 3.0) {
            match event {
                Event::ContactBegan { bodies, .. } => {
                    assert!(touching.insert(bodies), "{}", scene.name)
                }
                Event::ContactEnded { bodies } => {
                    assert!(touching.remove(&bodies), "{}", scene.name)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn an_edit_ends_no_touch_that_goes_on_and_keeps_the_force_of_the_step() {
    let edits: [fn(&mut BodyDef); 5] = [
        |def| def.friction = 0.0,
        |def| def.restitution = 0.5,
        |def| def.density = 500.0,
        |def| def.layers = 3,
        |def| def.shape = Shape::compound([(def.shape.clone(), Pose::IDENTITY)]).unwrap(),
    ];
    for (case, (edit, edited)) in edits.iter().flat_map(|it| [(it, FLOOR), (it, BALL)]).enumerate()
    {
        let zone = fixed(cube(3.0), 0.0, 0.0, 0.0).with(|def| def.sensor = true);
        let mut world = world_of([floor(), dynamic(cube(0.5), 0.0, 0.5, 0.0), zone]);
        world.run(1.0).edit(edited, edit).unwrap();
        assert_eq!(events_over(&mut world, 1.0), [], "case {case}");

        let mut world =
            weightless([fixed(cube(0.5), 9.0, 0.0, 0.0), dynamic(cube(0.5), 0.0, 0.0, 0.0)]);
        world.apply_force(BALL, Vec3::X * 6e4, DVec3::ZERO).unwrap();
        world.edit(edited, edit).unwrap();
        world.step(DT).unwrap();
        assert_near(world.get(1).velocity().x * world.get(1).mass(), 1e3, 0.1, case);
    }
}

#[test]
fn a_new_friction_on_either_side_of_a_resting_contact_acts_at_once() {
    for (edited, seconds) in [(FLOOR, 0.3), (FLOOR, 2.0), (BALL, 0.3), (BALL, 2.0)] {
        let mut world =
            world_of([floor(), dynamic(cube(0.5), 0.0, 0.5, 0.0)].map(|it| tilted(it, 20.0)));
        world.run(seconds).edit(edited, |def| def.friction = 0.0).unwrap();
        let speed = world.run(0.5).get(1).velocity().length();
        assert_near(speed, 0.5 * G * sin(20f32.to_radians()), 0.02, (edited, seconds));
    }
}

#[test]
fn a_stacked_body_that_is_made_far_lighter_is_not_thrown_by_its_old_weight() {
    let mut world = world_of([floor()].into_iter().chain(tower(3)));
    world.run(1.0).edit(BodyId(3), |def| def.density = 1.0).unwrap();
    world.watch(1.0, 60.0, |world| assert_near(world.at(3).y, 2.5, 0.005, "the top"));
}

#[test]
fn removing_many_bodies_at_once_is_the_same_as_one_by_one() {
    let ids = [2, 5, 3].map(BodyId);
    let [mut singly, mut together] =
        [(); 2].map(|()| world_of([floor()].into_iter().chain(tower(6))));
    singly.run(1.0);
    ids.iter().for_each(|&id| singly.remove(id).unwrap());
    assert!(together.run(1.0).remove_all(&[ids[0], BodyId(99)]).is_err());
    together.remove_all(&ids).unwrap();
    assert_eq!(events_over(&mut together, DT).len(), events_over(&mut singly, DT).len());
    assert_eq!(together.run(1.0).hash(), singly.run(1.0).hash());
}
