use crate::bench_top::*;
use tickwind_assets::{Clip, ModelPose, MorphTarget, Node, Skin, Transform};
use tickwind_math::{Mat4, Quat, Vec3, vec3};
use tickwind_view::{Color, Model, Motion, Stage, Style};

/// A red square that follows node 1 by three quarters and node 2, its child, by one quarter, and
/// has a morph target that lifts it 2 m.
pub fn puppet() -> Model {
    let mut model = unlit(square(1.0), RED);
    let mesh = &mut model.meshes[0];
    (mesh.joints, mesh.weights) = (vec![[0, 1, 0, 0]; 4], vec![[0.75, 0.25, 0.0, 0.0].into(); 4]);
    mesh.morph_targets
        .push(MorphTarget { positions: vec![Vec3::Y * 2.0; 4], ..Default::default() });
    (model.nodes[0].skin, model.nodes[0].morph_weights) = (Some(0), vec![0.0]);
    let child = Node { parent: Some(1), transform: Transform::at(Vec3::X), ..Node::default() };
    model.nodes.extend([Node::default(), child]);
    let inverse_binds = vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)];
    model.skins.push(Skin { joints: vec![1, 2], inverse_binds });
    model
}

pub fn shifted(model: &Model, node: usize, to: Vec3) -> ModelPose {
    let mut pose = model.rest_pose();
    pose.locals[node].translation = to;
    pose
}

#[test]
fn the_gpu_morphs_and_skins_as_the_cpu_does() {
    let (mut top, model) = (BenchTop::new(), puppet());
    let instance = top.show(&model);
    top.picture().assert_centred(RED, 0.0, 0.0);

    let mut pose = shifted(&model, 1, vec3(1.5, -1.0, 0.0));
    pose.locals[1].rotation = Quat::from_rotation_z(0.7);
    pose.locals[2].rotation = Quat::from_rotation_z(0.9);
    pose.morph_weights[0][0] = 1.25;
    top.stage.set_model_pose(instance, &pose);
    let centre = model.flatten(&pose).0.iter().sum::<Vec3>() / 4.0;
    top.picture().assert_centred(RED, centre.x, centre.y);
}

#[test]
fn two_poses_are_blended_by_the_clock_with_nothing_uploaded() {
    let (mut top, model) = (BenchTop::new(), puppet());
    let instance = top.show(&model);
    let (from, mut to) = (shifted(&model, 1, Vec3::X * -2.0), shifted(&model, 1, Vec3::X * 2.0));
    to.morph_weights[0][0] = 1.0;
    top.stage.set_motion(instance, Motion { from_tick: 4, to_tick: 5, ..Motion::default() });
    top.stage.set_model_poses(instance, &from, &to);
    top.picture().assert_centred(RED, -2.0, 0.0);
    top.view.clocks[0] = 4.75;
    assert_eq!(top.stage.draw(&top.view).unwrap().uploaded_bytes, 0);
    top.picture().assert_centred(RED, 1.0, 1.5);

    // The next pair begins with the last one's end, and the one after that does not.
    for (start, x, y) in [(&to, -1.0, 0.5), (&to, -1.0, 0.5), (&from, -2.0, 0.0)] {
        top.stage.set_model_poses(instance, start, &from);
        top.picture().assert_centred(RED, x, y);
    }
}

#[test]
fn each_of_many_instances_keeps_its_own_pose() {
    let mut model = unlit(square(1.0), Color::WHITE);
    model.clips.push(Clip::default());
    let mut top = BenchTop::new();
    let mesh = top.stage.add_model(&model);
    let add = |top: &mut BenchTop, color, x| {
        let instance = top.stage.add_instance(mesh, Style::new(color));
        top.stage.set_model_pose(instance, &shifted(&model, 0, Vec3::X * x));
        instance
    };
    add(&mut top, RED, -3.0);
    top.picture();
    // Enough to outgrow the first table of poses.
    let crowd: Vec<_> = (0..1000).map(|_| add(&mut top, Color::WHITE, 50.0)).collect();
    add(&mut top, GREEN, 3.0);
    top.stage.remove_instance(crowd[0]);
    top.stage.add_instance(mesh, Style::new(BLUE));
    let picture = top.picture();
    picture.assert_centred(RED, -3.0, 0.0);
    picture.assert_centred(GREEN, 3.0, 0.0);
    picture.assert_centred(BLUE, 0.0, 0.0);
}

#[test]
fn culling_follows_the_pose() {
    let (mut top, model) = (BenchTop::new(), puppet());
    let mesh = top.stage.add_model(&model);
    let instance = top.put(mesh, Style::default(), [40.0, 0.0, 0.0]);
    assert_eq!(top.stage.draw(&top.view).unwrap().triangles, 0);
    top.stage.set_model_pose(instance, &shifted(&model, 1, Vec3::X * -39.0));
    top.picture().assert_centred(RED, 1.0, 0.0);
}

#[test]
fn a_pose_of_another_model_or_with_a_nan_is_ignored() {
    let (mut top, model) = (BenchTop::new(), puppet());
    let instance = top.show(&model);
    top.stage.set_model_pose(instance, &ModelPose::default());
    top.stage.set_model_pose(instance, &shifted(&model, 1, Vec3::NAN));
    top.picture().assert_centred(RED, 0.0, 0.0);
    assert_eq!(top.stage.take_warnings().len(), 2);
}
