//! Outlines, and second cameras.

use crate::bench_top::*;
use tickwind_math::{DVec3, Pose, Vec3, vec2};
use tickwind_view::{Camera, Color, Decal, Film, Picture, Rect, Stage, Style};

#[test]
fn an_outline_goes_round_the_chosen_thing_and_shows_through_what_hides_it() {
    let mut top = BenchTop::new();
    let chosen = top.glowing_cube(RED, [2.0, 1.0, -3.0]);
    top.glowing_cube(RED, [-2.0, 1.0, 0.0]);
    top.show(&unlit(square(4.0), BLUE));
    top.view.highlights.push((chosen, GREEN));
    let picture = top.picture();
    picture.assert_centred(GREEN, 2.0, 1.0);
    picture.assert_color(1.8, 1.0, BLUE);
}

/// With a red cube far off, and a camera that sees it in the top right of its picture.
fn with_a_far_cube() -> (BenchTop, Camera) {
    let mut top = BenchTop::new();
    top.glowing_cube(RED, [101.0, 1.0, 0.0]);
    (top, Camera::new(Pose::at(100.0, 0.0, 10.0)).orthographic(4.0))
}

#[test]
fn a_second_camera_draws_on_its_part_of_the_screen() {
    let (mut top, camera) = with_a_far_cube();
    top.glowing_cube(GREEN, [2.0, -2.0, 0.0]);
    top.view.cameras.push((camera, Film::Screen(Rect::new(vec2(0.0, 0.0), vec2(64.0, 64.0)))));
    let picture = top.picture();
    picture.assert_centred(RED, -1.0, 3.0);
    picture.assert_centred(GREEN, 2.0, -2.0);
}

#[test]
fn a_second_camera_draws_on_a_picture_that_the_world_shows() {
    let (mut top, camera) = with_a_far_cube();
    let (film, wall) = (Picture::film(64, 64), top.stage.add_mesh(&square(8.0)));
    top.put(wall, Style::new(Color::BLACK), DVec3::ZERO);
    top.view.decals.push(Decal::on(&film, DVec3::ZERO, Vec3::Z, vec2(4.0, 4.0)));
    top.view.cameras.push((camera, Film::Picture(film)));
    top.picture().assert_centred(RED, 1.0, 1.0);
}
