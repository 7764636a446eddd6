//! A crowd is culled, sorted and simplified on the GPU. It must look as its members do when they are
//! spread over so many meshes that none of them is a crowd.

use crate::bench_top::*;
use tickwind_assets::Image;
use tickwind_math::{DVec3, Pose, Quat, Vec3, dvec3, vec3};
use tickwind_render::{Quality, Renderer};
use tickwind_view::{
    Camera, Color, InstanceId, Mesh, Model, Motion, Stage, Style, View, primitives,
};

/// A field of things over a floor, which reaches behind the camera and into every shadow map.
struct Field {
    stage: Renderer,
    members: Vec<InstanceId>,
}

impl Field {
    fn new(mesh: &Mesh, side: usize, members_of_a_mesh: usize) -> Self {
        let mut quality = Quality::HIGH;
        quality.shadow_size = 512;
        let mut stage = Renderer::offscreen(320, 200, Some(quality)).unwrap();
        let floor = stage.add_mesh(&primitives::cuboid(vec3(90.0, 0.1, 90.0)));
        stage.add_instance(floor, Style::default());
        let count = side * side;
        let meshes: Vec<_> =
            (0..count.div_ceil(members_of_a_mesh)).map(|_| stage.add_mesh(mesh)).collect();
        let member = |index: usize| {
            let style = Style::new(Color::hsv(index as f32 * 0.13, 0.6, 0.9));
            let style = style.scale(vec3(1.0, 1.0 + (index % 3) as f32, 1.0));
            let member = stage.add_instance(meshes[index / members_of_a_mesh], style);
            let [x, z] = [index % side, index / side].map(|step| 70.0 * step as f64 / side as f64);
            let [from, to] = [1.0, 2.0].map(|height| {
                let turn = Quat::from_rotation_x(index as f32 + height as f32);
                Pose::new(dvec3(x - 35.0, height, 15.0 - z), turn)
            });
            stage.set_motion(member, Motion { from, to, from_tick: 0, to_tick: 1, clock: 0 });
            member
        };
        let members = (0..count).map(member).collect();
        Self { stage, members }
    }

    fn picture(&mut self, camera: Camera) -> Image {
        let mut view = View::default();
        (view.camera, view.clocks[0], view.lighting.shadow_distance) = (camera, 0.5, 40.0);
        view.lighting.to_sun = vec3(0.7, 0.35, 0.4);
        self.stage.capture(&view).unwrap()
    }
}

/// The share of the pixels that differ by more than this much.
fn difference(a: &Image, b: &Image, tolerance: u8) -> f32 {
    let pixels = a.rgba.chunks(4).zip(b.rgba.chunks(4));
    let differing =
        pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance));
    differing.count() as f32 / (a.width * a.height) as f32
}

fn camera() -> Camera {
    Camera::looking_at(dvec3(0.3, 5.0, 4.0), dvec3(2.0, 0.0, -6.0))
}

#[test]
fn a_crowd_loses_no_member_and_no_shadow_as_it_is_culled_and_thinned() {
    let cube = primitives::cuboid(Vec3::splat(0.15));
    let mut fields = [usize::MAX, 1000].map(|members| Field::new(&cube, 52, members));
    for camera in [camera(), camera().orthographic(20.0)] {
        let [crowd, apart] = fields.each_mut().map(|field| field.picture(camera));
        assert!(difference(&crowd, &apart, 4) < 0.001, "{}", difference(&crowd, &apart, 4));
        for Field { stage, members } in &mut fields {
            members.iter().step_by(3).for_each(|&member| stage.remove_instance(member));
        }
    }
}

#[test]
fn a_crowd_of_balls_is_simplified_by_less_than_shows() {
    let ball = primitives::sphere(0.5);
    let mut fields = [usize::MAX, 20].map(|members| Field::new(&ball, 12, members));
    let [crowd, apart] = fields.each_mut().map(|field| field.picture(camera()));
    assert!(crowd != apart, "some are simplified");
    assert!(difference(&crowd, &apart, 64) < 0.005, "{}", difference(&crowd, &apart, 64));
}

#[test]
fn three_faces_of_a_box_cover_what_all_six_do_however_it_is_turned_and_scaled() {
    let mesh = primitives::cuboid(vec3(0.3, 0.5, 0.8));
    let mut top = BenchTop::new();
    top.view.camera = Camera::new(Pose::at(0.0, 0.0, 5.0));
    let meshes = [top.stage.add_mesh(&mesh), top.stage.add_model(&Model::from(mesh))];
    for turn in 0..24 {
        let scale = [Vec3::ONE, vec3(-1.0, 2.0, 1.0), vec3(-1.0, 0.0, -2.0), -vec3(3.0, 0.0, 2.0)]
            [turn % 4];
        let rotation = Quat::from_scaled_axis(vec3(1.0, -2.0, 0.7) * turn as f32 + 0.3);
        let [three, six] = meshes.map(|mesh| {
            let instance = top.stage.add_instance(mesh, Style::new(RED).scale(scale));
            top.stage.set_motion(instance, Motion::still(Pose::new(DVec3::ONE, rotation)));
            let covered = top.picture().0.rgba.chunks(4).filter(|pixel| pixel[0] > 0).count();
            top.stage.remove_instance(instance);
            covered
        });
        assert!(six > 20 && three.abs_diff(six) <= 2, "{turn}: {three} and {six}");
    }
}

#[test]
fn a_lone_character_is_simplified_only_as_far_as_it_is_small() {
    let mut model = unlit(primitives::sphere(1.0), RED);
    model.nodes.extend([model.nodes[0].clone(), model.nodes[0].clone()]);
    model.clips.push(Default::default());
    let mut top = BenchTop::new();
    let instance = top.show(&model);
    let [small, large] = [1.0, 3.5].map(|radius| {
        top.stage.set_style(instance, Style::default().scale(Vec3::splat(radius)));
        let area = top.picture().pixels_of(RED).len() as f32;
        let shown = (area / std::f32::consts::PI).sqrt();
        assert!((shown - radius * PIXELS_PER_METRE).abs() < 1.0, "{shown} pixels for {radius} m");
        top.stage.draw(&top.view).unwrap().triangles
    });
    assert!(2 * small < large && large < 3 * 1024, "{small} and {large}");
}
