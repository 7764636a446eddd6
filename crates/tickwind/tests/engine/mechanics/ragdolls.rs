use super::*;

fn figure(prefab: Prefab, scale: f32, clip: Option<&'static str>) -> (Simulation, Entity) {
    let animate = move |game: &mut Predicted| {
        game.query::<&Ragdoll>()
            .entities()
            .into_iter()
            .zip(clip)
            .for_each(|(it, clip)| game.play(it, clip));
    };
    let (mut simulation, figure) = scene(
        |game| game.with(plugins::ragdolls).prefab("figure", prefab).predict(animate),
        move |game| {
            let figure = Figure::new(game.prefab("figure")).scaled(scale);
            game.spawn((figure, Character::default(), Ragdoll::default(), Pose::IDENTITY))
        },
    );
    run(&mut simulation, 0.3);
    (simulation, figure)
}

fn take(simulation: &mut Simulation, figure: Entity, stance: Stance, seconds: f32) {
    edit(simulation, figure, |it: &mut Ragdoll| it.stance = stance);
    run(simulation, seconds);
}

fn head(simulation: &Simulation, figure: Entity) -> Vec3 {
    simulation.observer().scene().bone(figure, "head").unwrap().position.as_vec3()
}

#[test]
fn a_limp_figure_falls_sleeps_and_blends_back_to_stand() {
    let (mut simulation, figure) = figure(Prefab::built(catalogue::mannequin()), 1.0, Some("walk"));
    let before = head(&simulation, figure);
    take(&mut simulation, figure, Stance::Limp, 1.0 / 60.0);
    assert!(head(&simulation, figure).distance(before) < 0.02, "it jumps as it lets go");
    run(&mut simulation, 6.0);
    let limbs = simulation.world().get::<Limbs>(figure).unwrap().bodies.clone();
    assert!(
        limbs.len() == 11 && limbs.iter().all(|&it| is_asleep(&simulation, it)),
        "{}",
        limbs.len()
    );
    let mut last = head(&simulation, figure);
    assert!(last.y < 0.6, "{last}");
    for _ in 0..45 {
        take(&mut simulation, figure, Stance::Standing, 1.0 / 60.0);
        assert!(
            std::mem::replace(&mut last, head(&simulation, figure)).distance(last) < 0.12,
            "it jumps as it rises"
        );
    }
    assert_near(last.y, before.y, 0.03);
    assert!(
        simulation.world().has::<Character>(figure) && simulation.physics().bodies().len() == 2
    );
}

#[test]
fn a_wobbly_figure_keeps_its_head_up_and_its_legs_going_as_it_walks() {
    let (mut simulation, figure) = figure(Prefab::built(catalogue::mannequin()), 1.0, Some("walk"));
    edit(&mut simulation, figure, |it: &mut Walker| it.walk = Vec2::NEG_Y * 1.5);
    take(&mut simulation, figure, Stance::Wobbly, 2.0);
    let mut strides = Vec::new();
    for _ in 0..120 {
        run(&mut simulation, 1.0 / 60.0);
        let (feet, scene) = (place(&simulation, figure), simulation.observer().scene());
        assert!(
            head(&simulation, figure).distance(feet + Vec3::Y * 1.53) < 0.35,
            "{}",
            head(&simulation, figure) - feet
        );
        let [left, right] =
            ["left shin", "right shin"].map(|it| scene.bone(figure, it).unwrap().position.z);
        strides.push(left - right);
    }
    assert!(
        strides.iter().any(|&it| it > 0.15) && strides.iter().any(|&it| it < -0.15),
        "{strides:?}"
    );
}

#[test]
fn a_rider_who_is_knocked_out_falls_beside_the_vehicle_and_stands_when_no_longer_a_ragdoll() {
    let (mut simulation, rider) = scene(
        |game| {
            game.with(plugins::ragdolls)
                .with(plugins::vehicles)
                .prefab("figure", Prefab::built(catalogue::mannequin()))
        },
        |game| {
            let car = game.spawn((
                Vehicle::car_body(),
                Seats(vec![Vec3::ZERO]),
                Pose::at(50.0, 0.3, 0.0),
            ));
            let figure = Figure::new(game.prefab("figure"));
            let rider =
                game.spawn((figure, Character::default(), Ragdoll::default(), Pose::IDENTITY));
            assert!(game.get_in(rider, car));
            rider
        },
    );
    run(&mut simulation, 0.5);
    take(&mut simulation, rider, Stance::Limp, 2.0);
    assert_near(head(&simulation, rider).x, 50.0, 3.5);
    simulation.world_mut().remove::<Ragdoll>(rider);
    run(&mut simulation, 0.1);
    assert!(simulation.world().has::<Character>(rider) && !any::<Limbs>(simulation.observer()));
}

/// `SKINNED_MODELS` names other people's files, where there are any.
#[test]
fn models_from_files_fall_in_one_piece_and_come_to_rest() {
    let paths = std::env::var_os("SKINNED_MODELS").unwrap_or_default();
    for path in std::env::split_paths(&paths).filter(|it| it.is_file()) {
        let mut assets = tickwind::sim::Assets::default();
        let id =
            assets.add_model("model", "model.glb", std::fs::read(&path).unwrap().into()).unwrap();
        let model = assets.model(id).unwrap().clone();
        let (low, high) = model.bounds();
        let (mut simulation, figure) =
            figure(Prefab::built(model), 1.8 / (high - low).max_element(), None);
        take(&mut simulation, figure, Stance::Limp, 1.0 / 60.0);
        let limbs = simulation.world().get::<Limbs>(figure).unwrap().bodies.clone();
        simulation.world_mut().insert(limbs[0], Velocity::linear(vec3(6.0, 0.0, 3.0)));
        run(&mut simulation, 10.0);
        assert!((6..=20).contains(&limbs.len()), "{path:?} has {} limbs", limbs.len());
        for &limb in &limbs {
            let at = place(&simulation, limb);
            assert!(
                is_asleep(&simulation, limb)
                    && at.y < 0.9
                    && at.distance(place(&simulation, figure)) < 1.6,
                "{path:?} {at}"
            );
        }
    }
}

#[test]
fn tumbling_is_never_corrected() {
    let script = |_: &Frame, seconds: f32| Controls {
        walk: Vec2::from_angle(seconds),
        hold: seconds % 7.0 > 5.0,
        act: beat(seconds, 2.0),
        ..Controls::default()
    };
    play(tumble::game, script, any::<Limbs>);
}
