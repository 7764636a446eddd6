//! Glass, clear coat, sheen and decals.

use crate::bench_top::*;
use tickwind_assets::{Image, Material};
use tickwind_math::{DVec3, Vec3, Vec4, dvec3, vec2, vec3};
use tickwind_render::Quality;
use tickwind_view::{Color, Decal, Mesh, Model, Stage, Style, primitives};

fn made_of(mesh: Mesh, change: impl Fn(&mut Material)) -> Model {
    let mut model = unlit(mesh, Color::WHITE);
    model.materials[0].unlit = false;
    change(&mut model.materials[0]);
    model
}

#[test]
fn glass_shows_what_is_behind_it_in_its_own_tint() {
    for quality in [Quality::LOW, Quality::HIGH] {
        let mut top = BenchTop::with_quality(quality);
        top.view.lighting.ambient_strength = 0.0;
        top.glowing_cube(Color::hex(0xc0c000), [1.0, 1.0, -2.0]);
        top.show(&made_of(square(6.0), |it| {
            (it.transmission, it.roughness, it.color) = (1.0, 0.0, Vec4::new(1.0, 0.0, 1.0, 1.0));
        }));
        let picture = top.picture();
        picture.assert_centred(RED, 1.0, 1.0);
        picture.assert_color(-2.0, -2.0, Color::BLACK);
    }
}

#[test]
fn a_clear_coat_adds_a_sharp_highlight_and_sheen_a_rim() {
    let picture = |change: fn(&mut Material)| {
        let mut top = BenchTop::new();
        (top.view.lighting.to_sun, top.view.lighting.sun_strength) = (Vec3::Z, 0.5);
        top.view.lighting.ambient_strength = 0.3;
        top.show(&made_of(primitives::sphere(3.0), |it| {
            it.color = Vec4::new(0.5, 0.0, 0.0, 1.0);
            change(it);
        }));
        top.picture()
    };
    let bare = picture(|_| {});
    let coated = picture(|it| (it.clear_coat, it.clear_coat_roughness) = (1.0, 0.15));
    assert!(coated.at(0.0, 0.0)[1] > 180 && bare.at(0.0, 0.0)[1] < 80);
    assert!(coated.at(1.5, 0.0)[0].abs_diff(bare.at(1.5, 0.0)[0]) < 10);
    let cloth = picture(|it| (it.sheen, it.sheen_roughness) = (Vec3::Y, 0.5));
    assert!(cloth.at(2.8, 0.0)[1] > bare.at(2.8, 0.0)[1] + 25);
    assert!(cloth.at(0.0, 0.0)[0] > bare.at(0.0, 0.0)[0] - 25, "it is not darkened");
}

#[test]
fn a_decal_lies_upright_on_what_is_in_its_box_and_on_nothing_else() {
    let mut top = BenchTop::new();
    let patch = top.stage.add_mesh(&square(4.0));
    top.put(patch, Style::new(Color::BLACK), DVec3::ZERO);
    top.put(top.cube, Style::new(Color::BLACK).scale(vec3(8.0, 8.0, 1.0)), [0.0, 0.0, -3.0]);
    let rgba = [RED, GREEN].map(|color| color.to_bytes().repeat(2048)).concat();
    let poster = Image { width: 64, height: 64, rgba, ..Image::default() }.into();
    top.view
        .decals
        .push(Decal::on(&poster, dvec3(2.0, 0.0, 0.0), Vec3::Z, vec2(2.0, 2.0)).glowing());
    let picture = top.picture();
    picture.assert_centred(RED, 1.5, 0.5);
    picture.assert_centred(GREEN, 1.5, -0.5);
}
