use crate::bench_top::*;
use crate::light::wall;
use std::f32::consts::PI;
use tickwind_math::{DVec3, Vec3, dvec3};
use tickwind_render::Quality;
use tickwind_view::{Color, PointLight, Stage, Style, primitives};

fn dark_wall(quality: Quality) -> BenchTop {
    let mut top = BenchTop::with_quality(quality);
    top.view.lighting.ambient_strength = 0.0;
    wall(&mut top, DVec3::ZERO);
    top
}

#[test]
fn a_spot_light_makes_a_disc_as_wide_as_its_cone() {
    let mut top = dark_wall(Quality::LOW);
    let lamp = PointLight::new(dvec3(1.0, -1.0, 3.0), RED, 20.0, 30.0);
    top.view.lights.push(lamp.spot(Vec3::NEG_Z, 0.49, 0.5));
    let picture = top.picture();
    picture.assert_centred(RED, 1.0, -1.0);
    let disc = PI * (3.0 * 0.495_f32.tan() * PIXELS_PER_METRE).powi(2);
    assert!((picture.pixels_of(RED).len() as f32 / disc - 1.0).abs() < 0.05);
}

#[test]
fn each_of_hundreds_of_lamps_lights_its_own_spot() {
    let mut top = dark_wall(Quality::HIGH);
    let places: Vec<_> =
        (0..256).map(|at| ((at % 16) as f32 / 2.0 - 3.75, (at / 16) as f32 / 2.0 - 3.75)).collect();
    let color = |at: usize| [RED, GREEN, BLUE][at % 3];
    for (at, &(x, y)) in places.iter().enumerate() {
        top.view.lights.push(PointLight::new(dvec3(x.into(), y.into(), 0.1), color(at), 3.0, 0.25));
    }
    let picture = top.picture();
    for (at, &(x, y)) in places.iter().enumerate() {
        let pixel = picture.at(x, y);
        assert!(
            pixel[at % 3] > 150 && pixel[(at + 1) % 3] < pixel[at % 3] / 2,
            "lamp {at}: {pixel:?}"
        );
    }
}

#[test]
fn a_lamps_shadow_falls_along_the_ray_from_it() {
    let lamp = PointLight::new(dvec3(-3.0, 0.0, 2.0), Color::WHITE, 200.0, 30.0);
    for lamp in [lamp, lamp.spot(Vec3::new(2.0, 0.0, -1.0), 0.9, 1.0)] {
        let mut top = dark_wall(Quality::HIGH);
        let ball = top.stage.add_mesh(&primitives::sphere(0.3));
        top.put(ball, Style::default(), [-1.0, 0.5, 1.0]);
        let [lit, shaded] = [false, true].map(|shadows| {
            top.view.lights = vec![lamp.shadows(shadows)];
            top.picture()
        });
        assert!(lit.at(1.0, 1.0)[0] > 150 && shaded.at(1.0, 1.0)[0] < 10);
        assert_eq!(
            [shaded.at(1.0, -1.0), shaded.at(-2.5, 0.0)],
            [lit.at(1.0, -1.0), lit.at(-2.5, 0.0)]
        );
    }
}
