use super::*;

/// Holders at these places along X, who have looked down at a plank, taken hold, and looked up.
fn holding(mass: f32, holders: &'static [f64]) -> (Simulation, Entity, Vec<Entity>) {
    let (mut simulation, (plank, holders)) = scene(plugins::carrying, move |game| {
        let plank = Body::dynamic(Collider::Box(vec3(1.0, 0.2, 0.2))).mass(mass);
        game.spawn((Body::fixed(Collider::Box(vec3(5.0, 3.0, 0.5))), Pose::at(0.0, 3.0, -3.5)));
        let holder = |&x: &f64| {
            game.spawn((Character::default(), Carrier::default(), Pose::at(x, 0.0, 0.0)))
        };
        let holders: Vec<_> = holders.iter().map(holder).collect();
        (game.spawn((plank, Pose::at(0.0, 0.2, -1.0))), holders)
    });
    for (look, seconds) in [(vec3(0.0, -1.1, -1.0), 0.3), (Vec3::NEG_Z, 3.0)] {
        for &holder in &holders {
            edit(&mut simulation, holder, |it: &mut Carrier| (it.look, it.grabs) = (look, true));
        }
        run(&mut simulation, seconds);
    }
    (simulation, plank, holders)
}

#[test]
fn one_lifts_what_is_light_and_two_lift_what_one_can_only_drag() {
    for (mass, holders, is_lifted) in
        [(20.0, &[0.0][..], true), (100.0, &[0.0], false), (100.0, &[-0.8, 0.8], true)]
    {
        let (mut simulation, plank, holders) = holding(mass, holders);
        let height = place(&simulation, plank).y;
        assert!(if is_lifted { height > 1.0 } else { height < 0.35 }, "{mass} kg is at {height}");
        holders
            .iter()
            .for_each(|&it| edit(&mut simulation, it, |it: &mut Walker| it.walk = Vec2::Y * 2.0));
        run(&mut simulation, 3.0);
        assert!(
            place(&simulation, plank).z > 1.0 && any::<Holding>(simulation.observer()),
            "{mass} kg is left behind"
        );
    }
}

#[test]
fn a_thing_that_is_pressed_against_a_wall_keeps_still_and_out_of_it() {
    let (mut simulation, plank, holders) = holding(10.0, &[0.0]);
    edit(&mut simulation, holders[0], |it: &mut Walker| it.walk = Vec2::NEG_Y * 3.0);
    run(&mut simulation, 4.0);
    for _ in 0..60 {
        run(&mut simulation, 1.0 / 60.0);
        assert!(speed(&simulation, plank) < 0.02 && place(&simulation, plank).z > -2.82);
    }
    assert!(place(&simulation, plank).z < -2.6 && any::<Holding>(simulation.observer()));
}

#[test]
fn a_throw_is_as_fast_as_strength_allows() {
    for (mass, wanted) in [(5.0, 10.0), (50.0, 3.0)] {
        let (mut simulation, plank, holders) = holding(mass, &[0.0]);
        run(&mut simulation, 3.0);
        edit(&mut simulation, holders[0], |it: &mut Carrier| it.throws = true);
        run(&mut simulation, 1.0 / 60.0);
        assert_near(speed(&simulation, plank), wanted, 0.1);
    }
}

#[test]
fn nobody_lifts_themselves() {
    let (mut simulation, plank, holders) = holding(5.0, &[0.0]);
    for step in 0..240 {
        let look = if step % 60 < 30 { Vec3::NEG_Y } else { Vec3::Y };
        edit(&mut simulation, holders[0], |it: &mut Carrier| (it.look, it.arm) = (look, 1.3));
        run(&mut simulation, 1.0 / 60.0);
        assert!(
            place(&simulation, holders[0]).y < 0.05,
            "with it at {}",
            place(&simulation, plank)
        );
    }
}

#[test]
fn carrying_is_never_corrected() {
    let script = |frame: &Frame, seconds: f32| {
        let (way, phase) =
            (towards(frame, seconds / 6.0, |it: &Body| it.mass.is_some()), seconds % 6.0);
        let is_held = frame.has::<Holding>(frame.me().unwrap());
        let walk = if is_held {
            Vec2::from_angle(seconds)
        } else {
            level(way) * f32::from(way.length() > 1.3)
        };
        let look = if is_held { vec3(walk.x, 0.1, walk.y) } else { way - Vec3::Y * 1.3 };
        Controls { walk, look, hold: phase > 0.5, act: phase > 5.5, ..Controls::default() }
    };
    play(carry::game, script, any::<Holding>);
}
