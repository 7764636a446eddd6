use crate::bench_top::*;
use tickwind_assets::{Image, Material};
use tickwind_math::{DVec3, Vec3};
use tickwind_view::{Camera, Color, Environment, Model, primitives};

/// Red to the right and blue to the left, at half of white.
fn halves() -> Option<Environment> {
    Some(Environment::from_fn(256, |way| if way.x > 0.0 { Vec3::X } else { Vec3::Z } / 2.0))
}

fn ball(metallic: f32, roughness: f32) -> Picture {
    let (mut top, mut model, mut material) =
        (BenchTop::new(), Model::from(primitives::sphere(3.0)), Material::default());
    (material.metallic, material.roughness) = (metallic, roughness);
    (model.materials, model.meshes[0].material) = (vec![material], Some(0));
    top.show(&model);
    top.view.environment = halves();
    top.picture()
}

#[test]
fn a_mirror_shows_the_environment_and_a_matt_ball_its_average() {
    let (mirror, matt) = (ball(1.0, 0.0), ball(0.0, 1.0));
    let ([red, _, blue], [left_red, _, left_blue]) = (mirror.at(0.6, 0.0), mirror.at(-0.6, 0.0));
    assert!(red > 170 && blue < 20 && left_blue > 170 && left_red < 20);
    // A quarter of white is 137 in sRGB.
    let [red, green, blue] = matt.at(0.0, 0.0);
    assert!(
        red.abs_diff(137) < 12 && blue.abs_diff(137) < 12 && green < 10,
        "{red} {green} {blue}"
    );
    assert!(matt.at(2.5, 0.0)[0] > 165);
}

#[test]
fn a_sky_box_shows_each_face_where_three_js_does() {
    let colors = [0x800000, 0x008000, 0x000080, 0x808000, 0x008080, 0x800080].map(Color::hex);
    let faces = colors.map(|it| Image {
        width: 1,
        height: 1,
        rgba: it.to_bytes().into(),
        ..Image::default()
    });
    let mut top = BenchTop::new();
    top.view.environment = Some(Environment::cube(faces.each_ref()));
    let ways = [-DVec3::X, DVec3::X, DVec3::Y, -DVec3::Y, DVec3::Z, -DVec3::Z];
    for (way, color) in ways.into_iter().zip(colors) {
        top.view.camera = Camera::looking_at(DVec3::ZERO, way + 0.01);
        top.picture().assert_color(0.0, 0.0, color);
    }
}
