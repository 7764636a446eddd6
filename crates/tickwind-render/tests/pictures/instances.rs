use crate::bench_top::*;
use tickwind_math::{DVec3, Pose, Rng, Vec3};
use tickwind_render::{Error, Quality, Renderer};
use tickwind_view::{Camera, Color, Finish, Mesh, Motion, Stage, Style};

#[test]
fn only_what_changed_is_uploaded() {
    let mut top = BenchTop::new();
    let cubes: Vec<_> =
        (0..1000).map(|z| top.glowing_cube(RED, [0.0, 0.0, -f64::from(z)])).collect();
    let record = top.stage.draw(&top.view).unwrap().uploaded_bytes / cubes.len();
    assert!(record > 0);

    top.view.clocks[0] += 0.5;
    top.view.camera.pose.position.x += 500.0;
    top.stage.set_motion(cubes[3], Motion::still(Pose::at(0.0, 0.0, -3.0)));
    assert_eq!(top.stage.draw(&top.view).unwrap().uploaded_bytes, 0);

    for moved in [5, 500, 900, 500] {
        top.stage.set_motion(cubes[moved], Motion::still(Pose::at(1.0, 0.0, 0.0)));
    }
    assert_eq!(top.stage.draw(&top.view).unwrap().uploaded_bytes, 3 * record);
}

#[test]
fn a_reused_slot_keeps_nothing_of_its_last_owner() {
    let mut top = BenchTop::new();
    let old = top.glowing_cube(RED, [-3.0, 2.0, 0.0]);
    top.picture();
    top.stage.remove_instance(old);
    let new = top.stage.add_instance(top.cube, Style::new(GREEN).finish(Finish::Glow));
    assert_ne!(old, new);
    top.stage.set_motion(old, Motion::still(Pose::at(2.0, 2.0, 0.0)));
    top.stage.set_style(old, Style::new(BLUE));
    top.stage.remove_instance(old);
    let picture = top.picture();
    picture.assert_centred(GREEN, 0.0, 0.0);
    assert_eq!(picture.pixels_of(RED), []);
}

#[test]
fn any_run_of_edits_draws_what_a_list_of_them_says() {
    let mut top = BenchTop::new();
    let mut rng = Rng::new(7);
    let square = top.stage.add_model(&unlit(square(0.25), Color::WHITE));
    let centre = |cell: usize| [cell % 24, cell / 24].map(|step| step as f32 / 4.0 - 2.875);
    let mut cells = [None; 24 * 24];
    for _ in 0..12 {
        for _ in 0..300 {
            let cell = rng.below(cells.len() as u32) as usize;
            let color = [RED, GREEN, BLUE, Color::TRANSPARENT][rng.below(4) as usize];
            let mirror = if rng.chance(0.25) { -1.0 } else { 1.0 };
            let style = Style::new(color).scale(Vec3::ONE.with_x(mirror));
            let [x, y] = centre(cell).map(f64::from);
            cells[cell] = match cells[cell] {
                None => Some((top.put(square, style, [x, y, 0.0]), color)),
                Some((instance, _)) if rng.chance(0.5) => {
                    top.stage.set_style(instance, style);
                    Some((instance, color))
                }
                Some((instance, _)) => {
                    top.stage.remove_instance(instance);
                    None
                }
            };
        }
        let picture = top.picture();
        for (cell, shown) in cells.iter().enumerate() {
            let [x, y] = centre(cell);
            picture.assert_color(x, y, shown.map_or(Color::BLACK, |(_, color)| color));
        }
    }
}

#[test]
fn ten_thousand_cubes_take_one_draw_call_a_pass() {
    let mut top = BenchTop::with_quality(Quality::HIGH);
    top.view.lighting.sun_strength = 1.0;
    for index in 0..10_000 {
        let at = [index % 100, index / 100, 0].map(|step| f64::from(step) * 0.06 - 3.0);
        top.put(top.cube, Style::new(RED).scale(Vec3::splat(0.05)), at);
    }
    let stats = top.stage.draw(&top.view).unwrap();
    assert!(stats.triangles >= 2 * 6 * 10_000 && stats.draw_calls <= 8, "{stats:?}");
}

#[test]
fn what_is_out_of_view_is_culled_until_its_motion_reaches_in() {
    let mut top = BenchTop::new();
    top.view.camera = Camera::new(Pose::at(0.0, 0.0, 10.0));
    let cube = top.glowing_cube(RED, [0.0, 0.0, 20.0]);
    top.glowing_cube(RED, [0.0, 0.0, 30.0]);
    top.stage.set_motion(cube, Motion::still(Pose::at(0.0, 0.0, 20.0)));
    assert_eq!(top.stage.draw(&top.view).unwrap().triangles, 0);

    let (from, to) = (Pose::at(-50.0, 0.0, 0.0), Pose::at(50.0, 0.0, 0.0));
    top.stage.set_motion(cube, Motion { from, to, from_tick: 0, to_tick: 2, clock: 0 });
    top.view.clocks[0] = 1.0;
    top.picture().assert_centred(RED, 0.0, 0.0);
}

#[test]
fn removing_a_mesh_removes_its_instances() {
    let mut top = BenchTop::new();
    let cube = top.glowing_cube(RED, DVec3::ZERO);
    top.picture();
    top.stage.remove_mesh(top.cube);
    top.stage.add_mesh(&square(1.0));
    top.stage.set_motion(cube, Motion::still(Pose::IDENTITY));
    top.glowing_cube(RED, DVec3::ZERO);
    assert_eq!(top.picture().pixels_of(RED), []);
}

#[test]
fn bad_input_is_left_out_with_a_warning() {
    let mut top = BenchTop::new();
    let mut torn = Mesh { normals: Vec::new(), ..square(2.0) };
    torn.triangles.push([0, 1, 99]);
    for mesh in [torn, Mesh::default()] {
        let mesh = top.stage.add_mesh(&mesh);
        let instance = top.put(mesh, Style::new(RED), [1.0, 1.0, 0.0]);
        top.stage.set_motion(instance, Motion::still(Pose::at(f64::NAN, 0.0, 0.0)));
    }
    top.put(top.cube, Style::new(RED).scale(Vec3::NAN), DVec3::ZERO);
    top.picture().assert_centred(RED, 1.0, 1.0);
    let warnings = top.stage.take_warnings();
    assert!(matches!(&warnings[..], [a, b] if a.contains("triangle 2") && b.contains("finite")));

    top.view.camera.pose.position = DVec3::NAN;
    top.view.clocks = [f64::NAN, f64::INFINITY, -1.0, 1e300];
    top.view.lighting.sun_strength = 1.0;
    top.stage.resize(0, 0, f32::NAN);
    assert_eq!(top.picture().0.rgba.len(), 4);
    assert!(matches!(Renderer::offscreen(0, 9, None), Err(Error::Size { .. })));
    assert!(matches!(Renderer::offscreen(9, 1 << 20, None), Err(Error::Size { .. })));
}
