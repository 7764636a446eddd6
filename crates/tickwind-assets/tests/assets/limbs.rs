use crate::fixtures::*;
use tickwind_assets::Model;
use tickwind_math::{Quat, Rng, Vec3, vec3};

/// A hip at the origin, with a straight thigh of 0.5 m and a shin of 0.4 m below it.
fn leg() -> Model {
    let mut model = chain(&["hip", "knee", "foot"]);
    model.nodes[1].transform.translation = vec3(0.0, -0.5, 0.0);
    model.nodes[2].transform.translation = vec3(0.0, -0.4, 0.0);
    model
}

#[test]
fn a_limb_reaches_what_it_can_and_points_at_what_it_cannot() {
    let (model, mut rng) = (leg(), Rng::new(1));
    for _ in 0..200 {
        let target = Vec3::from_array([(); 3].map(|()| rng.range(-0.7..0.7)));
        let mut pose = model.rest_pose();
        pose.reach(&model, 2, target, Vec3::NEG_Z);
        let nearest = target.clamp_length(0.1, 0.9);
        assert!(pose.place_of(&model, 2).distance(nearest) < 2e-3, "{target}");
        assert_near(pose.matrix(&model, 2).transform_vector3(Vec3::Z), Vec3::Z);
    }
}

#[test]
fn a_straight_knee_bends_the_way_that_it_is_told() {
    let model = leg();
    let mut pose = model.rest_pose();
    pose.reach(&model, 2, vec3(0.0, -0.3, 0.0), Vec3::NEG_Z);
    assert_near(pose.place_of(&model, 1), [0.0, -0.3, -0.4]);
}

#[test]
fn a_head_turns_towards_a_point_as_far_as_its_limit() {
    let model = chain(&["head"]);
    for (limit, turned) in [(2.0, std::f32::consts::FRAC_PI_2), (0.5, 0.5)] {
        let mut pose = model.rest_pose();
        pose.look_at(&model, 0, Vec3::NEG_X, Vec3::NEG_Z, limit);
        assert_near(
            pose.locals[0].rotation * Vec3::NEG_Z,
            Quat::from_rotation_y(turned) * Vec3::NEG_Z,
        );
    }
}
