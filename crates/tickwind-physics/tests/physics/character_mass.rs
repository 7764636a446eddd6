//! What bodies, joints and impulses do to a character, and what it does to them.

use crate::stage::*;
use crate::walker::Walker;

const STANDING: Vec3 = vec3(0.0, 0.005, 0.0);
const MASS: f32 = 80.0;

fn weighing(def: BodyDef, kilograms: f32) -> BodyDef {
    def.with(|def| def.mass = Some(def.shape.mass_properties(1.0).with_mass(kilograms)))
}

fn gliding(def: BodyDef, speed: f32) -> BodyDef {
    def.with(|def| (def.friction, def.velocity.x) = (0.0, speed))
}

fn van(z: f32, speed: f32) -> BodyDef {
    gliding(weighing(dynamic(cuboid(2.2, 0.9, 1.0), -6.0, 0.9, z), 1548.0), speed)
}

fn chest(walker: &Walker) -> DVec3 {
    (walker.feet() + Vec3::Y * 0.9).as_dvec3()
}

#[test]
fn a_van_throws_it_aside_and_keeps_its_speed() {
    for (z, walk, rate) in
        [(0.0, 0.0, 60.0), (0.6, 0.0, 30.0), (-0.9, -3.0, 60.0), (0.2, 3.0, 144.0)]
    {
        let mut walker = Walker::new([floor(), van(z, 11.7)], STANDING);
        walker.rate = rate;
        walker.walk(walk, 0.0, 0.5);
        walker.walk(0.0, 0.0, 3.0);
        let (feet, van) = (walker.feet(), walker.world.get(1));
        assert!(van.velocity().x > 0.9 * 11.7, "{z}: {}", van.velocity());
        assert!(
            (feet.z - z).abs() > 1.3 && feet.x > 3.0 && feet.x < walker.world.at(1).x - 5.0,
            "{z}: {feet}"
        );
        assert!(
            walker.state.grounded && walker.state.velocity == Vec3::ZERO,
            "it is on its feet again"
        );
    }
}

#[test]
fn a_hit_shares_momentum_as_the_masses_say() {
    for mass in [5.0, 80.0, 300.0] {
        let block = weighing(dynamic(cuboid(0.3, 0.9, 0.3), -1.0, 0.9, 0.0), mass);
        let mut walker = Walker::new([floor(), gliding(block, 3.5)], STANDING);
        let fastest = (0..20).map(|_| {
            walker.walk(0.0, 0.0, DT);
            walker.state.velocity.x
        });
        assert_near(fastest.fold(0.0, max), 3.5 * mass / (mass + MASS), 0.25, mass);
    }
}

#[test]
fn an_impulse_slides_it_as_far_as_friction_allows_and_no_further_than_a_wall() {
    for (speed, wall, walk) in
        [(4.0, 50.0, 0.0), (9.0, 50.0, 0.0), (3.0, 50.0, -5.0), (60.0, 2.0, 0.0)]
    {
        let wall_body = fixed(cuboid(0.01, 2.0, 9.0), wall, 2.0, 0.0);
        let mut walker = Walker::new([floor(), wall_body], STANDING);
        walker.walk(0.0, 0.0, 1.0);
        walker.world.apply_impulse(walker.id, Vec3::X * MASS * speed, DVec3::ZERO).unwrap();
        walker.walk(walk, 0.0, 2.0);
        let slide = min(speed * speed / (2.0 * G), wall - 0.315);
        assert_near(walker.feet().x - 2.0 * walk, slide, 0.03 * slide + 0.02, speed);
        assert_eq!((walker.state.velocity, walker.state.balance), Default::default());
    }
}

#[test]
fn an_upward_impulse_throws_it_in_a_parabola() {
    let mut walker = Walker::new([floor()], STANDING);
    walker.walk(0.0, 0.0, 1.0);
    walker.world.apply_impulse(walker.id, vec3(3.0, 6.0, 0.0) * MASS, DVec3::ZERO).unwrap();
    let path = walker.walk(0.0, 0.0, 3.0);
    assert_near(path.iter().map(|step| step.0.y).fold(0.0, max), 36.0 / (2.0 * G), 0.02, "apex");
    assert_near(walker.feet().x, 3.0 * 12.0 / G + 9.0 / (2.0 * G), 0.1, "flight and slide");
}

#[test]
fn a_steady_force_moves_it_only_beyond_its_grip_or_its_weight() {
    for (force, distance) in [
        (Vec3::X * 0.8, 0.0),
        (Vec3::Y * 0.8, 0.0),
        (Vec3::X * 1.5, 0.25 * G),
        (Vec3::Y * 1.5, 0.25 * G),
    ] {
        let mut walker = Walker::new([floor()], STANDING);
        for _ in 0..60 {
            walker.world.apply_force(walker.id, force * MASS * G, DVec3::ZERO).unwrap();
            walker.walk(0.0, 0.0, DT);
        }
        assert_near(walker.feet().distance(STANDING), distance, 0.1 * distance + 0.005, force);
    }
}

fn tethered(anchor: BodyDef, feet: Vec3, length: f32) -> Walker {
    let end = anchor.pose.position;
    let mut walker = Walker::new([floor(), anchor], feet);
    let rope = Axis::limited(0.0, length);
    walker
        .world
        .add_joint(JointDef::distance(BodyId(1), walker.id, [end, chest(&walker)], rope))
        .unwrap();
    walker
}

#[test]
fn it_stays_on_its_tether_and_walks_back_at_once() {
    for (speed, rate) in [(2.0, 60.0), (9.0, 60.0), (9.0, 30.0)] {
        let mut walker = tethered(fixed(cube(0.1), 0.0, 0.9, 0.0), STANDING + Vec3::X, 3.0);
        walker.rate = rate;
        let mut path = walker.walk(speed, 0.0, 2.0);
        walker.state.velocity.y = 5.0;
        path.extend(walker.walk(speed, 0.0, 2.0));
        assert!(path.iter().all(|step| step.0.distance(STANDING) < 3.03), "{speed} at {rate}");
        walker.walk(0.0, 0.0, 0.5);
        assert_near(walker.feet().x, 3.0, 0.02, "it does not spring back");
        walker.walk(-speed, 0.0, 0.2);
        assert_near(walker.feet().x, 3.0 - 0.2 * speed, 0.03, speed);
    }
}

#[test]
fn it_swings_from_a_rope_as_a_pendulum_does() {
    let start = vec3(3.0 * sin(0.3), 9.1 - 3.0 * cos(0.3), 0.0);
    let mut walker = tethered(fixed(cube(0.1), 0.0, 10.0, 0.0), start, 3.0);
    walker.walk(0.0, 0.0, 2.0 * PI * (3.0 / G).sqrt());
    assert_near(walker.feet().distance(start), 0.0, 0.08, "after one period");
    let load = walker.world.joints().next().unwrap().force().length();
    assert!(walker.state.velocity.length() < 0.3 && load < 2.0 * MASS * G, "{load}");
}

#[test]
fn it_drags_what_its_strength_allows_and_is_towed_by_a_van() {
    for (mass, moves) in [(50.0, true), (400.0, true), (1500.0, false)] {
        let load = weighing(dynamic(cuboid(1.5, 0.9, 1.0), 0.0, 0.9, 0.0), mass);
        let mut walker = tethered(load, STANDING + Vec3::X * 2.5, 3.0);
        walker.walk(2.0, 0.0, 4.0);
        assert_near(walker.world.at(1).x, if moves { 7.3 } else { 0.0 }, 0.3, mass);
    }
    let mut walker = tethered(van(0.0, 8.0), STANDING - Vec3::X * 9.0, 4.0);
    walker.walk(0.0, 0.0, 2.0);
    assert_near(walker.world.at(1).x - walker.feet().x, 4.0, 0.03, "behind the van");
    assert_near(
        walker.world.get(1).velocity().x,
        (1548.0 * 8.0 - MASS * G * 1.9) / 1628.0,
        0.1,
        "speed",
    );
}

#[test]
fn a_slow_van_pins_it_to_a_wall_and_stops() {
    let wall = fixed(cuboid(0.02, 2.0, 9.0), 0.5, 2.0, 0.0);
    let mut walker = Walker::new([floor(), van(0.0, 3.0), wall], STANDING);
    for _ in 0..240 {
        walker
            .world
            .apply_force(
                BodyId(1),
                Vec3::X * 5000.0 * f32::from(walker.world.at(1).x > -2.6),
                walker.world.get(1).centre_of_mass(),
            )
            .unwrap();
        walker.walk(0.0, 0.0, DT);
    }
    assert_near(walker.feet().x, 0.175, 0.01, "at the wall");
    assert_near(walker.world.at(1).x, -2.325, 0.02, "at the character");
}

#[test]
fn it_carries_a_load_up_stairs_at_full_speed() {
    let step = |i: f32| fixed(cuboid(10.0, 0.1, 4.0), 12.0 + 0.3 * i, 0.2 * i + 0.1, 0.0);
    let load = weighing(dynamic(cube(0.25), 0.0, 1.3, 0.7), 20.0);
    let level = [floor(), load].into_iter().chain((0..8).map(|i| step(i as f32)));
    let mut walker = Walker::new(level, STANDING);
    walker.world.add_joint(JointDef::fixed(walker.id, BodyId(1), dvec3(0.0, 1.3, 0.7))).unwrap();
    walker.walk(0.0, 0.0, 0.5);
    assert!(walker.walk(3.0, 0.0, 2.0).iter().all(|step| step.1));
    walker.walk(0.0, 0.0, 1.5);
    assert_near(walker.feet().distance(vec3(6.0, 1.605, 0.0)), 0.0, 0.1, walker.feet());
    assert_near(
        (walker.world.at(1) - walker.feet()).distance(vec3(0.0, 1.295, 0.7)),
        0.0,
        0.01,
        "load",
    );
    assert!(walker.world.get(1).is_asleep());
}

fn raft(mass: f32, speed: f32) -> Walker {
    let rails = [-3.5, 3.5].map(|x| (cuboid(0.05, 0.6, 1.0), Pose::at(x, 0.7, 0.0)));
    let shape = Shape::compound([(cuboid(4.0, 0.1, 1.0), Pose::IDENTITY)].into_iter().chain(rails));
    let raft = gliding(weighing(dynamic(shape.unwrap(), 0.0, 0.1, 0.0), mass), speed);
    let mut walker = Walker::new([floor(), raft], Vec3::Y * 0.205);
    walker.state.velocity.x = speed;
    walker.walk(0.0, 0.0, 0.5);
    walker
}

#[test]
fn walking_on_a_raft_moves_it_the_other_way() {
    for mass in [30.0, 160.0, 1500.0] {
        let mut walker = raft(mass, 0.0);
        walker.walk(2.0, 0.0, 1.2);
        assert_near(walker.world.get(1).velocity().x, -2.0 * MASS / (MASS + mass), 0.03, mass);
        walker.walk(0.0, 0.0, 1.5);
        assert_near(walker.world.get(1).velocity().x, 0.0, 0.03, mass);
        assert_near(mass * walker.world.at(1).x + MASS * walker.feet().x, 0.0, 10.0, mass);
    }
}

#[test]
fn it_neither_drives_nor_brakes_a_raft_by_leaning_on_its_rail() {
    for (mass, speed, walk) in
        [(1500.0, 0.0, 2.0), (1500.0, 12.0, -2.0), (1500.0, 12.0, 6.0), (200.0, 0.0, 4.0)]
    {
        let mut walker = raft(mass, speed);
        walker.walk(walk, 0.0, 5.0);
        assert_near(walker.world.get(1).velocity().x, speed, 0.05, (mass, speed, walk));
        assert_near((walker.feet().x - walker.world.at(1).x).abs(), 3.15, 0.02, (speed, walk));
    }
}

#[test]
fn a_passenger_adds_its_mass_to_a_truck_and_nothing_more() {
    let mut walker = raft(400.0, 0.0);
    for _ in 0..180 {
        let centre = walker.world.get(1).centre_of_mass();
        walker.world.apply_force(BodyId(1), Vec3::X * 960.0, centre).unwrap();
        walker.walk(0.0, 0.0, DT);
    }
    assert_near(walker.world.get(1).velocity().x, 6.0, 0.05, "speed");
    assert_near(walker.feet().x - walker.world.at(1).x, 0.0, 0.1, "place");
}

#[test]
fn landing_on_a_seesaw_throws_what_is_on_its_other_end() {
    let plank = weighing(dynamic(cuboid(2.0, 0.05, 0.5), 0.0, 0.6, 0.0), 30.0);
    let ball = weighing(dynamic(cube(0.15), -1.8, 0.8, 0.0), 0.2);
    let mut walker = Walker::new([floor(), plank, ball], vec3(1.8, 2.0, 0.0));
    let pivot = JointDef::hinge(BodyId(0), BodyId(1), dvec3(0.0, 0.6, 0.0), Vec3::Z, Axis::FREE);
    walker.world.add_joint(pivot.with(|def| def.collide = true)).unwrap();
    let heights = (0..90).map(|_| {
        walker.walk(0.0, 0.0, DT);
        walker.world.at(2).y
    });
    // Its weight alone would throw the box to under 2 m.
    assert_near(heights.fold(0.0, max), 3.0, 0.6, "the box's height");
}

#[test]
fn walking_it_shoves_a_lighter_character_and_is_stopped_by_an_equal() {
    for (mass, other_walks, shift) in
        [(200.0, 0.0, 3.0..4.0), (80.0, 0.0, 0.0..0.02), (80.0, -2.0, -0.1..0.1)]
    {
        let other = Character::default().body(dvec3(0.61, 0.005, 0.0)).unwrap();
        let (mut walker, mut state) =
            (Walker::new([floor(), other], STANDING), CharacterState::default());
        walker.character.mass = mass;
        for _ in 0..120 {
            walker
                .world
                .move_character(
                    BodyId(1),
                    &Character::default(),
                    &mut state,
                    vec2(other_walks, 0.0),
                    DT,
                )
                .unwrap();
            walker.walk(2.0, 0.0, DT);
        }
        assert!(shift.contains(&walker.feet().x), "{}", walker.feet());
        assert_near(walker.world.at(1).x - walker.feet().x, 0.6, 0.03, other_walks);
    }
}
