use crate::bench_top::*;
use tickwind_math::{Pose, Vec2, dvec3, vec2};
use tickwind_view::{Anchor, Camera, Color, Font, HudItem, Label, Panel, Rect, Ruler, Text};

/// The least and greatest corner of the pixels of one colour.
fn extent(picture: &Picture, color: Color) -> [Vec2; 2] {
    let pixels = picture.pixels_of(color).into_iter();
    [pixels.clone().fold(Vec2::MAX, Vec2::min) - 0.5, pixels.fold(Vec2::MIN, Vec2::max) + 0.5]
}

#[test]
fn a_panel_is_placed_in_logical_pixels_with_round_corners() {
    let mut top = BenchTop::new();
    top.view.hud.add(Panel::new(30.0, 20.0).at(Anchor::BottomRight, 4.0, 6.0).color(RED));
    let picture = top.picture();
    assert_eq!(extent(&picture, RED), [vec2(94.0, 102.0), vec2(124.0, 122.0)]);
    assert_eq!([picture.pixel(94, 102), picture.pixel(110, 102)], [[0; 3], [255, 0, 0]]);

    top.stage.resize(200, 100, 2.0);
    assert_eq!(top.stage.viewport(), vec2(100.0, 50.0));
    assert_eq!(extent(&top.picture(), RED), [vec2(132.0, 48.0), vec2(192.0, 88.0)]);
}

#[test]
fn text_has_the_shape_of_its_letters_and_sits_in_its_backdrop() {
    let mut top = BenchTop::new();
    top.view
        .hud
        .add(Text::new("L").size(60.0).at(Anchor::Center, 0.0, 0.0).color(GREEN).backdrop(BLUE));
    let picture = top.picture();
    let ([min, max], [outer_min, outer_max]) = (extent(&picture, GREEN), extent(&picture, BLUE));
    assert!(((outer_min + outer_max) / 2.0).distance(Vec2::splat(64.0)) <= 1.0);
    assert!(((min + max) / 2.0).distance(Vec2::splat(64.0)) < 5.0, "{min} to {max}");
    assert!((max.y - min.y - 0.72 * 60.0).abs() < 3.0, "a capital is {} high", max.y - min.y);
    let inked = |x: f32, y: f32| picture.pixel(x as u32, y as u32)[1] > 200;
    let (near, far) = (min + 2.0, max - 2.0);
    assert!(inked(near.x, near.y) && inked(near.x, far.y) && inked(far.x, far.y));
    assert!(!inked(far.x, near.y));
}

#[test]
fn text_survives_a_full_atlas_and_any_string() {
    let mut top = BenchTop::new();
    let greeting = Text::new("Привет\nwörld");
    top.view.hud.add(greeting.clone());
    let before = top.picture();
    for size in (250..=320).step_by(2) {
        top.view.hud.clear();
        for letter in "WM@Q\u{0}\u{202e}語🎮".chars() {
            top.view.hud.add(Text::new(letter).size(size as f32));
        }
        for size in [f32::NAN, -1.0, 0.0, 1e30] {
            top.view.hud.add(Text::new("x").size(size).at(Anchor::Top, size, 0.0));
            top.view.hud.add(Panel::new(size, 5.0).radius(size));
        }
        top.stage.draw(&top.view).unwrap();
    }
    top.view.hud.clear();
    top.view.hud.add(greeting);
    assert!(before.pixels_of(Color::WHITE).len() > 100);
    assert_eq!(top.picture(), before);
}

/// These need fonts for each script, which `cargo xtask test` installs.
#[test]
fn any_script_is_shaped_and_emoji_keep_their_colours_in_the_hud_and_in_labels() {
    let mut top = BenchTop::new();
    let mut picture_of = |text: &str, is_label: bool| {
        top.view.clear();
        match is_label {
            true => top.view.labels.push(Label::new(text, Pose::IDENTITY).size(3.0).color(BLUE)),
            false => top.view.hud.add(Text::new(text).size(60.0).color(BLUE)),
        }
        top.picture()
    };
    for is_label in [false, true] {
        let [yama, ta, missing] = ["山", "田", "\u{10fffd}"].map(|it| picture_of(it, is_label));
        assert!(yama != ta && yama != missing && ta != missing, "they are not all one box");
        let face = picture_of("😀", is_label);
        let is_yellow = |[r, g, b]: [u8; 3]| r > 180 && g > 140 && b < 100;
        assert!(
            (0..128 * 128).filter(|at| is_yellow(face.pixel(at % 128, at / 128))).count() > 500
        );
    }
    let font = Font { size: 20.0, bold: false };
    let mut width = |text| top.stage.size(text, font, f32::INFINITY).x;
    assert!(width("ببب") < 0.75 * 3.0 * width("ب"), "Arabic letters join");
    let letters = top.stage.graphemes("ab אב", font);
    assert!(letters[0].edges[0] < letters[1].edges[0] && letters[3].edges[0] > letters[4].edges[0]);
}

#[test]
fn a_picture_and_an_outline_are_cut_at_the_clip() {
    let mut top = BenchTop::new();
    let rgba = [[255, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [0, 255, 0, 255]].concat();
    let image = tickwind_assets::Image { name: String::new(), width: 4, height: 1, rgba };
    let mut ring = Panel::new(40.0, 40.0).at(Anchor::TopLeft, 10.0, 60.0).radius(0.0).color(BLUE);
    ring.outline = 3.0;
    top.view.hud.add(HudItem::Clip(Some(Rect::new(Vec2::ZERO, vec2(90.0, 80.0)))));
    top.view
        .hud
        .add(HudItem::Picture(image.into(), Rect::new(vec2(10.0, 10.0), vec2(100.0, 20.0))));
    top.view.hud.add(ring);
    let picture = top.picture();
    assert_eq!(
        [extent(&picture, RED)[0], extent(&picture, GREEN)[1]],
        [vec2(10.0, 10.0), vec2(90.0, 30.0)]
    );
    assert_eq!(extent(&picture, BLUE), [vec2(10.0, 60.0), vec2(50.0, 80.0)]);
    assert_eq!([picture.pixel(12, 70), picture.pixel(13, 70)], [[0, 0, 255], [0; 3]]);
}

#[test]
fn a_change_of_quality_gives_the_picture_of_a_renderer_that_began_with_it() {
    let mut top = BenchTop::new();
    top.show(&unlit(square(2.0), RED));
    top.view.camera.pose.rotation = tickwind_math::Quat::from_rotation_z(0.3);
    top.view.labels.push(Label::new("Hi", dvec3(0.0, 0.0, 1.0)));
    let (first, quality) = (top.picture(), top.stage.quality());
    top.stage.set_quality(if quality.msaa {
        tickwind_render::Quality::LOW
    } else {
        tickwind_render::Quality::HIGH
    });
    assert!(top.picture() != first);
    top.stage.set_quality(quality);
    assert!(top.picture() == first);
}

#[test]
fn a_line_is_faint_where_it_is_hidden() {
    let mut top = BenchTop::new();
    top.show(&unlit(square(2.0), Color::BLACK));
    top.view.lines.line(dvec3(-3.0, 0.0, -1.0), dvec3(3.0, 0.0, -1.0), GREEN);
    let picture = top.picture();
    picture.assert_color(2.0, 0.0, GREEN);
    assert!((100..200).contains(&picture.at(0.0, 0.0)[1]));
    picture.assert_color(2.0, 0.2, Color::BLACK);
}

#[test]
fn a_line_that_passes_the_camera_is_cut_at_the_near_plane() {
    let mut top = BenchTop::new();
    top.view.camera = Camera::new(Pose::IDENTITY);
    top.view.lines.line(dvec3(1.0, 0.0, 5.0), dvec3(1.0, 0.0, -5.0), GREEN);
    let far_end = top.view.camera.world_to_screen(dvec3(1.0, 0.0, -5.0), vec2(128.0, 128.0));
    let [min, max] = extent(&top.picture(), GREEN);
    assert!((min.x - far_end.unwrap().x).abs() <= 1.0 && max.x == 128.0, "{min} to {max}");
}
