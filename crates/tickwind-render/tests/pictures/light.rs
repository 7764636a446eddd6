use crate::bench_top::*;
use tickwind_math::{DVec3, Pose, Quat, Vec3, dvec3, vec2, vec3};
use tickwind_render::Quality;
use tickwind_view::{Camera, Color, Finish, Motion, PointLight, Stage, Style, primitives};

pub const GREY: Color = Color::hex(0xaaaaaa);

pub fn wall(top: &mut BenchTop, at: DVec3) {
    let mesh = top.stage.add_mesh(&square(400.0));
    top.put(mesh, Style::new(GREY), at);
}

#[test]
fn a_shadow_falls_where_the_sun_is_blocked_and_nowhere_else() {
    for (quality, origin) in [(Quality::LOW, DVec3::ZERO), (Quality::HIGH, DVec3::splat(1e7))] {
        let mut top = BenchTop::with_quality(quality);
        top.view.camera.pose.position += origin;
        let light = &mut top.view.lighting;
        (light.to_sun, light.sun_strength, light.ambient_strength) =
            (vec3(2.0, 1.0, 3.0), 1.0, 0.0);
        light.shadow_distance = 15.0;
        wall(&mut top, origin);
        // The caster is well outside the picture, 30 m along the ray from (−2, −1).
        let ball = top.stage.add_mesh(&primitives::sphere(1.0));
        top.put(ball, Style::default(), origin + dvec3(18.0, 9.0, 30.0));

        let picture = top.picture();
        picture.assert_centred(Color::BLACK, -2.0, -1.0);
        let ellipse = std::f32::consts::PI * 14.0_f32.sqrt() / 3.0 * PIXELS_PER_METRE.powi(2);
        let area = picture.pixels_of(Color::BLACK).len() as f32;
        assert!((area / ellipse - 1.0).abs() < 0.15, "{area} pixels, not {ellipse}");
    }
}

#[test]
fn a_sunlit_floor_does_not_shadow_itself_at_any_distance() {
    for quality in [Quality::LOW, Quality::HIGH] {
        let mut top = BenchTop::with_quality(quality);
        top.view.camera = Camera::looking_at(dvec3(0.0, 3.0, 0.0), dvec3(0.0, 0.0, -9.0));
        (top.view.lighting.to_sun, top.view.lighting.sun_strength) = (vec3(1.0, 0.3, 0.4), 1.0);
        top.put(top.cube, Style::new(GREY).scale(vec3(300.0, 1.0, 300.0)), [0.0, -0.5, 0.0]);
        let with_shadows = top.picture();
        top.view.lighting.shadow_distance = 0.0;
        assert_eq!(with_shadows, top.picture());
    }
}

#[test]
fn a_lamp_lights_what_is_within_its_range() {
    let mut top = BenchTop::new();
    top.view.lighting.ambient_strength = 0.0;
    wall(&mut top, DVec3::ZERO);
    let far_off = |index| PointLight::new(dvec3(100.0, f64::from(index), 1.0), GREEN, 9.0, 2.0);
    top.view.lights.extend((0..40).map(far_off));
    top.view.lights.push(PointLight::new(dvec3(2.0, 1.0, 1.0), RED, 4.0, 2.0));
    let picture = top.picture();
    picture.assert_centred(RED, 2.0, 1.0);
    picture.assert_color(0.0, 1.0, Color::BLACK);
}

#[test]
fn fog_hides_half_of_a_thing_at_its_distance() {
    let mut top = BenchTop::new();
    top.show(&unlit(square(1.0), Color::WHITE));
    top.view.lighting.fog_distance = 10.0;
    top.picture().assert_color(0.0, 0.0, Color::hex(0xbcbcbc));
}

#[test]
fn the_sky_runs_from_horizon_to_zenith() {
    let mut top = BenchTop::new();
    let (horizon, zenith) = (Color::hex(0xc08040), Color::hex(0x2040c0));
    (top.view.lighting.horizon, top.view.lighting.zenith) = (horizon, zenith);
    for (target, color) in [(dvec3(1.0, -0.1, 0.0), horizon), (DVec3::Y, zenith)] {
        top.view.camera = Camera::looking_at(DVec3::ZERO, target);
        top.picture().assert_color(0.0, 0.0, color);
    }
}

#[test]
fn only_a_glowing_thing_has_a_halo_or_pays_for_one() {
    let mut top = BenchTop::with_quality(Quality::HIGH);
    let cube = top.glowing_cube(RED, DVec3::ZERO);
    let glowing_calls = top.stage.draw(&top.view).unwrap().draw_calls;
    assert!(top.picture().at(0.65, 0.0)[0] > 30);
    top.stage.set_style(cube, Style::new(RED));
    top.picture().assert_color(0.65, 0.0, Color::BLACK);
    assert!(top.stage.draw(&top.view).unwrap().draw_calls < glowing_calls);
}

#[test]
fn msaa_shades_the_pixels_that_an_edge_cuts() {
    let partly_covered = |quality| {
        let mut top = BenchTop::with_quality(quality);
        let square = top.show(&unlit(square(4.0), Color::WHITE));
        top.stage
            .set_motion(square, Motion::still(Pose::IDENTITY.turned(Quat::from_rotation_z(0.3))));
        top.picture().0.rgba.iter().filter(|&&part| part != 0 && part != 255).count()
    };
    assert_eq!(partly_covered(Quality::LOW), 0);
    assert!(partly_covered(Quality::HIGH) > 300);
}

#[test]
fn tiles_are_a_metre_wide_at_any_scale() {
    let mut top = BenchTop::new();
    let tiles = Style::new(GREY).finish(Finish::Tiles).scale(vec3(30.0, 17.0, 1.0));
    top.put(top.cube, tiles, [f64::from(0.5 / PIXELS_PER_METRE), 0.0, 0.0]);
    let picture = top.picture();
    let shade = |x: u32| picture.pixel(x, SIDE / 2 - 8)[0];
    let grooves = (1..SIDE - 1).filter(|&x| shade(x) + 2 < shade(x - 1).min(shade(x + 1)));
    assert_eq!(grooves.collect::<Vec<_>>(), [16, 32, 48, 64, 80, 96, 112]);
}

#[test]
fn a_ball_shows_its_spin() {
    let mut top = BenchTop::new();
    let sphere = top.stage.add_mesh(&primitives::sphere(3.0));
    let ball = top.put(sphere, Style::new(RED).finish(Finish::Ball), DVec3::ZERO);
    let whites = |picture: Picture| [-1.0, 1.0].map(|x| picture.at(x, 0.0)[1] > 150);
    let before = whites(top.picture());
    let sixth = Quat::from_rotation_y(std::f32::consts::FRAC_PI_3);
    top.stage.set_motion(ball, Motion::still(Pose::IDENTITY.turned(sixth)));
    assert_ne!(before[0], before[1]);
    assert_eq!(whites(top.picture()), before.map(|white| !white));
}

#[test]
fn a_crate_has_a_lighter_frame_and_a_box_has_a_bevel() {
    let mut top = BenchTop::new();
    let wood = Style::new(GREY).finish(Finish::Crate).scale(Vec3::splat(6.0));
    let cube = top.put(top.cube, wood, DVec3::ZERO);
    let picture = top.picture();
    assert!(picture.at(-2.7, 1.7)[0] > picture.at(-1.2, 1.7)[0] + 8);

    // Under a sun straight overhead, only the bevel of the face that is seen catches any light.
    top.stage.set_style(cube, Style::new(GREY));
    top.view.camera = top.view.camera.orthographic(1.0);
    let light = &mut top.view.lighting;
    (light.to_sun, light.sun_strength, light.ambient_strength) = (Vec3::Y, 1.0, 0.0);
    light.shadow_distance = 0.0;
    let picture = top.picture();
    let middle = top.view.camera.world_to_screen(DVec3::ZERO, vec2(128.0, 128.0)).unwrap();
    assert!(picture.pixel(middle.x as u32, 1)[0] > 80);
    assert_eq!(picture.pixel(middle.x as u32, 8), [0; 3]);
}

#[test]
fn a_corner_is_darker_than_an_open_wall() {
    let mut top = BenchTop::with_quality(Quality::HIGH);
    wall(&mut top, DVec3::ZERO);
    top.put(top.cube, Style::new(GREY).scale(vec3(2.0, 2.0, 1.0)), [0.0, 0.0, 0.5]);
    for camera in [top.view.camera, Camera::new(Pose::at(0.0, 0.0, 7.0))] {
        top.view.camera = camera;
        let [without, with] = [0.0, 1.0].map(|radius| {
            top.view.lighting.occlusion_radius = radius;
            top.picture()
        });
        assert!(with.at(1.3, 0.0)[0] + 8 < without.at(1.3, 0.0)[0]);
        assert_eq!(
            [with.at(3.0, 0.0), with.at(0.0, 0.0)],
            [without.at(3.0, 0.0), without.at(0.0, 0.0)]
        );
    }
}
