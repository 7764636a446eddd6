use super::*;

fn car(vehicle: Vehicle) -> (Simulation, Entity) {
    let (mut simulation, car) = scene(plugins::vehicles, move |game| {
        game.spawn((
            Vehicle::car_body(),
            vehicle.clone(),
            Helm::default(),
            Pose::at(0.0, 0.8, 400.0),
        ))
    });
    run(&mut simulation, 3.0);
    (simulation, car)
}

fn steer(simulation: &mut Simulation, car: Entity, throttle: f32, steer: f32, brake: f32) {
    simulation.world_mut().insert(car, Helm { throttle, steer, brake, handbrake: false });
}

#[test]
fn a_parked_car_sleeps_and_the_throttle_takes_it_to_a_hundred_in_under_eight_seconds() {
    let (mut simulation, car) = car(Vehicle::default());
    assert!(is_asleep(&simulation, car));
    steer(&mut simulation, car, 1.0, 0.0, 0.0);
    run(&mut simulation, 8.0);
    assert!(speed(&simulation, car) > 27.8, "{}", speed(&simulation, car));
    assert!(
        place(&simulation, car).x.abs() < 0.5
            && simulation.world().get::<Dashboard>(car).unwrap().gear > 2
    );
}

#[test]
fn the_stopping_distance_is_what_friction_allows() {
    for grip in [0.3_f32, 0.9] {
        let (mut simulation, car) =
            car(Vehicle::default().with(|it| (it.friction, it.drag) = (grip * grip / 0.6, 0.0)));
        steer(&mut simulation, car, 0.0, 0.0, 1.0);
        simulation.world_mut().insert(car, Velocity::linear(Vec3::NEG_Z * 20.0));
        run(&mut simulation, 9.0);
        let wanted = 20.0 * 20.0 / (2.0 * grip * 9.81);
        assert_near(400.0 - place(&simulation, car).z, wanted, 0.04 * wanted);
    }
}

#[test]
fn no_steering_at_speed_tips_the_default_car_or_spins_it() {
    let (mut simulation, car) = car(Vehicle::default());
    for step in 0..1500 {
        let wheel = [0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 1.0, 1.0, -1.0, -1.0][step / 60 % 10];
        steer(&mut simulation, car, 1.0, wheel, 0.0);
        run(&mut simulation, 1.0 / 60.0);
        let (turn, body) =
            (pose(&simulation, car).rotation, simulation.observer().body(car).unwrap());
        assert!((turn * Vec3::Y).y > 0.97, "it leans at step {step}");
        assert!(
            step < 60 || (turn * Vec3::NEG_Z).dot(body.velocity().normalize()) > 0.9,
            "it spins at step {step}"
        );
    }
}

#[test]
fn nonsense_in_a_helm_or_a_vehicle_does_no_lasting_harm() {
    let (mut simulation, car) =
        car(Vehicle::default().with(|it| (it.brakes, it.friction) = (-9.0, f32::INFINITY)));
    steer(&mut simulation, car, f32::NAN, f32::NAN, f32::INFINITY);
    run(&mut simulation, 0.5);
    steer(&mut simulation, car, 1.0, 0.0, 0.0);
    run(&mut simulation, 2.0);
    assert!(speed(&simulation, car) > 5.0);
}

#[test]
fn cargo_and_a_standing_passenger_stay_aboard() {
    let (mut simulation, [car, cargo, passenger]) = scene(plugins::vehicles, |game| {
        let car = game.spawn((Vehicle::car_body(), Vehicle::default(), Pose::at(0.0, 0.7, 0.0)));
        [
            car,
            game.spawn((wooden(0.25, 30.0), Pose::at(0.0, 1.25, 1.0))),
            game.spawn((Character::default(), Pose::at(0.0, 1.02, -0.6))),
        ]
    });
    run(&mut simulation, 1.0);
    steer(&mut simulation, car, 0.2, 0.15, 0.0);
    run(&mut simulation, 6.0);
    assert!(place(&simulation, car).length() > 15.0);
    for rider in [cargo, passenger] {
        let aboard = pose(&simulation, car).to_local(pose(&simulation, rider).position);
        assert!(aboard.y > 0.25 && aboard.x.abs() < 0.85 && aboard.z.abs() < 2.0, "{aboard}");
    }
}

fn driving(lab: &mut Lab) -> (usize, Entity) {
    let seat = lab.join(Conditions::default());
    lab.run_until_playing();
    lab.seat(seat).script(|frame| Controls {
        act: !frame.has::<Seated>(frame.me().unwrap()),
        stick: Vec2::Y,
        ..Controls::default()
    });
    lab.run(1.5);
    lab.seat(seat).script(|_| Controls::default());
    lab.run(0.5);
    (seat, lab.world().query::<&Vehicle>().entities()[0])
}

#[test]
fn a_car_outlives_its_driver_and_stops() {
    let expel = |game: &mut Authority| {
        if game.tick().0 == 240 {
            game.kick(PlayerId(0), "time is up");
        }
    };
    let mut lab = Lab::new(drive::game().on_server(expel), 1);
    let (_, car) = driving(&mut lab);
    assert!(lab.world().get::<Velocity>(car).unwrap().linear.length() > 3.0);
    lab.run(30.0);
    assert_eq!(lab.world().query::<&Player>().count(), 0);
    assert_eq!(*lab.world().get::<Velocity>(car).unwrap(), Velocity::default());
}

#[test]
fn a_driver_outlives_the_car_and_stands_where_it_was() {
    let wreck = |game: &mut Authority| {
        let far = game
            .query::<(Entity, &Vehicle, &Pose)>()
            .iter()
            .find(|it| it.2.position.z < -15.0)
            .map(|it| it.0);
        far.into_iter().for_each(|car| game.despawn(car));
    };
    let mut lab = Lab::new(drive::game().on_server(wreck), 1);
    let (seat, car) = driving(&mut lab);
    lab.run(4.0);
    let me = lab.seat(seat).me();
    assert!(!lab.world().contains(car) && lab.seat(seat).frame(|it| it.has::<Character>(me)));
    assert_near(lab.world().get::<Pose>(me).unwrap().position.z as f32, -15.0, 1.0);
}

#[test]
fn one_who_gets_in_and_out_is_never_drawn_far_from_the_car_on_any_screen() {
    let far = |game: &mut Authority| {
        game.query::<&mut Pose>()
            .with::<Vehicle>()
            .iter()
            .for_each(|mut it| it.position.x += 100.0);
    };
    let arrive = |game: &mut Authority, player| game.insert(player, Pose::at(100.0, 0.0, 0.0));
    let mut lab = Lab::new(drive::game().on_start(far).on_join(arrive), 1);
    let [rider, watcher] = [(); 2].map(|()| lab.join(link(100, 0.0)));
    lab.run_until_playing();
    lab.run(1.0);
    lab.seat(rider)
        .script(|frame| Controls { act: frame.tick().0 % 40 == 0, ..Controls::default() });
    let (entity, mut seated) = (lab.seat(rider).me(), 0);
    lab.run_watching(3.0, |lab, _| {
        seated += usize::from(lab.world().has::<Seated>(entity));
        for seat in [rider, watcher] {
            assert_near(
                lab.seat(seat).frame(|it| it.pose(entity)).unwrap().position.x as f32,
                102.0,
                3.0,
            );
        }
    });
    assert!(seated > 50);
}

#[test]
fn driving_is_never_corrected() {
    let script = |frame: &Frame, seconds: f32| {
        let is_seated = frame.has::<Seated>(frame.me().unwrap());
        let (wheel, phase) =
            ([0.0, 0.0, 1.0, 1.0, -1.0][(seconds / 2.5) as usize % 5], seconds % 20.0);
        let stick = vec2(wheel, f32::from(phase < 13.0));
        let act = beat(seconds, 1.0) && is_seated == (phase > 18.0);
        Controls {
            stick,
            act,
            jump: is_seated && (phase > 13.0 || seconds % 7.0 > 6.5),
            ..Controls::default()
        }
    };
    play(drive::game, script, |world| world.query::<&Dashboard>().iter().any(|it| it.gear > 2));
}
