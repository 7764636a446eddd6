use crate::company::{friend, heap, van};
use crate::gauge::{Errors, percentile};
use crate::yard::*;
use tickwind::net::Cause;
use tickwind::prelude::*;
use tickwind::sim::Remote;

#[test]
fn eight_clients_on_a_bad_link_walk_uncorrected_and_end_with_the_servers_state() {
    let game = yard().on_start(|game| spawn_stack(game, 0.0, 50.0, 6)).on_server(|game| {
        let victim = game.tagged("crate")[1];
        if game.tick() == Tick(600) {
            game.insert(victim, Velocity::linear(Vec3::X * 9.0));
        }
    });
    let mut lab = Lab::new(game, 1);
    let bad = link(150, 0.05)
        .with_jitter(std::time::Duration::from_millis(10))
        .with_duplication(0.02)
        .with_reordering(0.02);
    let seats: Vec<_> = (0..8).map(|_| lab.join(bad)).collect();
    seats.iter().for_each(|&seat| lab.seat(seat).script(restless));
    lab.run(60.0);
    seats.iter().for_each(|&seat| lab.seat(seat).script(|_| Stick::default()));
    lab.run(4.0);

    let top = lab.world().tagged("crate")[5];
    assert!(position(lab.world(), top).y < 4.0, "the stack fell");
    for seat in seats {
        let stats = lab.seat(seat).client().stats();
        assert_eq!((stats.players, stats.corrections), (8, 0), "{:?}", stats.last_correction);
        assert!((140..175).contains(&stats.round_trip.as_millis()), "{:?}", stats.round_trip);
        assert_client_has_the_servers::<Pose>(&mut lab, seat);
        assert_client_has_the_servers::<Body>(&mut lab, seat);
    }
}

#[test]
fn a_key_moves_the_player_in_the_next_frames_whatever_the_lag() {
    let mut lab = Lab::new(yard(), 2);
    let seat = lab.join(link(400, 0.0));
    lab.run_until_playing();
    lab.seat(seat).input(tickwind::view::InputEvent::Pressed(Key::D.into()));
    lab.run(0.05);
    let me = lab.seat(seat).me();
    assert!(lab.seat(seat).frame(|frame| frame.pose(me).unwrap().position.x) > 0.01);
    assert_eq!(position(lab.world(), me).x, 0.0);
}

#[test]
fn pushing_and_toppling_a_stack_is_predicted_bit_for_bit() {
    for seed in 0..3 {
        let mut lab = Lab::new(yard().on_start(|game| spawn_stack(game, 0.1, -12.0, 10)), seed);
        let seat = lab.join(link(150, 0.02));
        lab.run_until_playing();
        lab.seat(seat).script(bully);
        let before = lab.seat(seat).client().stats().bytes_received;
        assert_eq!(compare_every_tick(&mut lab, seat, 30.0), 11);
        let top = lab.world().tagged("crate")[9];
        assert!(position(lab.world(), top).y < 2.0, "the stack fell");
        let rate = (lab.seat(seat).client().stats().bytes_received - before) / 30;
        assert!(rate < 16_000, "{rate} bytes a second");
    }
}

#[test]
fn a_push_that_runs_down_a_row_of_sleeping_crates_is_foreseen() {
    for gap in [0.03, 0.1, 0.3] {
        let row = move |game: &mut Authority| {
            (0..12).for_each(|at| spawn_stack(game, 0.0, -12.0 - f64::from(at) * (0.8 + gap), 1));
        };
        let mut lab = Lab::new(yard().on_start(row), 1);
        let seat = lab.join(link(150, 0.02));
        lab.run_until_playing();
        lab.seat(seat).script(|_| walking(0.0, -6.0));
        compare_every_tick(&mut lab, seat, 6.0);
        let crates = lab.world().tagged("crate").to_vec();
        assert!(position(lab.world(), crates[5]).z < -12.1 - 5.0 * (0.8 + gap), "{gap}");
    }
}

#[test]
fn nothing_is_sent_or_replayed_while_prediction_agrees() {
    let mut lab = Lab::new(yard(), 3);
    let seat = lab.join(link(150, 0.02));
    lab.seat(seat).script(restless);
    lab.run(4.0);
    let counts = |lab: &mut Lab| {
        (
            lab.seat(seat).client().stats().replayed_ticks,
            lab.server().stats(PlayerId(0)).unwrap().sync_bytes,
        )
    };
    let before = counts(&mut lab);
    lab.run(10.0);
    assert_eq!(counts(&mut lab), before);
}

#[test]
fn a_player_on_a_moving_platform_is_not_corrected() {
    let game = yard()
        .on_start(|game| {
            _ = game.spawn((
                Pose::at(0.0, 3.0, 0.0),
                Body::kinematic(Collider::Box(vec3(6.0, 0.25, 6.0))),
                Tag::new("lift"),
            ))
        })
        .on_join(|game, player| {
            let lift = game.get::<Pose>(game.tagged("lift")[0]).unwrap().position;
            game.insert(player, Pose::from(lift + DVec3::Y * 0.5));
        })
        .predict(|game| {
            let (sin, cos) = portable::sin_cos(game.tick().0 as f32 * game.dt());
            for mut velocity in game.query::<&mut Velocity>().with::<Tag>().iter() {
                *velocity =
                    Velocity { linear: vec3(2.0 * cos, sin * 0.5, 1.0), angular: Vec3::Y * 0.3 };
            }
        });
    let mut lab = Lab::new(game, 4);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.seat(seat).script(|frame| Stick { walk: restless(frame).walk * 0.3, button: false });
    assert_eq!(compare_every_tick(&mut lab, seat, 20.0), 2);
    let me = lab.seat(seat).me();
    assert!(
        position(lab.world(), me).z > 15.0 && position(lab.world(), me).y > 2.0,
        "the player was carried"
    );
}

#[test]
fn a_shove_from_the_server_is_corrected_once_named_and_faded() {
    let game = yard().on_server(|game| {
        if game.tick() == Tick(300) {
            game.query::<&mut Pose>()
                .with::<Player>()
                .iter()
                .for_each(|mut pose| pose.position.z += 1.0);
        }
    });
    let mut lab = Lab::new(game, 5);
    let seat = lab.join(link(150, 0.0));
    lab.run_until_playing();
    let (me, mut drawn) = (lab.seat(seat).me(), Vec::new());
    lab.run_watching(6.0, |lab, who| {
        drawn.extend(who.map(|_| lab.seat(seat).frame(|frame| frame.pose(me).unwrap().position.z)))
    });

    let stats = lab.seat(seat).client().stats();
    let cause = stats.last_correction.unwrap();
    assert_eq!(
        (stats.corrections, cause.tick, cause.entity, &*cause.field),
        (1, Tick(300), me, "Pose.position.z")
    );
    assert_eq!(
        (cause.cause, cause.own_distance, stats.largest_correction),
        (Cause::Server, 1.0, 1.0)
    );
    assert_eq!(drawn.last(), Some(&1.0));
    assert!(drawn.windows(2).all(|pair| (0.0..0.07).contains(&(pair[1] - pair[0]))));
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Bang;

/// The button fires a shot, unless the server has jammed the gun without telling the client.
fn shooting() -> Game {
    #[derive(Component, Clone)]
    struct Jammed;

    yard()
        .predict(|game| {
            for (gun, player, _) in game
                .query::<(Entity, &Player, &Stick)>()
                .without::<Jammed>()
                .iter()
                .filter(|row| row.2.button)
            {
                let body = Body::dynamic(Collider::Sphere(0.1));
                game.spawn_later_for(
                    player.id,
                    (
                        Tag::new("shot"),
                        Pose::at(0.0, 3.0, 2.0),
                        body,
                        Velocity::linear(Vec3::Z * 5.0),
                    ),
                );
                game.effect(gun, Bang);
            }
        })
        .on_message(|game, player, Note(_)| game.insert(player, Jammed))
        .on_message(|game, player, Number(metres)| {
            game.get_mut::<Pose>(player).unwrap().position.x += metres as f64
        })
}

/// Fires, and gives the shot and how many effects were then played and cancelled.
fn fire(lab: &mut Lab, seat: usize) -> (Entity, [usize; 2]) {
    lab.seat(seat).take_events();
    lab.seat(seat).input(tickwind::view::InputEvent::Pressed(Key::Space.into()));
    lab.run(0.04);
    let shots = lab.seat(seat).frame(|frame| frame.tagged("shot"));
    assert_eq!((shots.len(), lab.world().tagged("shot").len()), (1, 0), "the shot appears at once");
    lab.run(1.0);
    let events = lab.seat(seat).take_events();
    let played = events.iter().filter(|event| matches!(event, ClientEvent::Effect(..))).count();
    (
        shots[0],
        [
            played,
            events.iter().filter(|event| matches!(event, ClientEvent::EffectCancelled(..))).count(),
        ],
    )
}

#[test]
fn a_predicted_shot_keeps_its_handle_and_plays_once_through_a_rewind() {
    let mut lab = Lab::new(shooting(), 6);
    let seat = lab.join(link(200, 0.0));
    lab.run(3.0);
    // The correction for this will land before the shot, and arrive after it.
    lab.seat(seat).frame(|frame| frame.send(Number(1)));
    lab.run(0.1);
    let (shot, effects) = fire(&mut lab, seat);
    assert_eq!((lab.world().tagged("shot"), effects), (vec![shot], [1, 0]));
    assert_eq!(lab.seat(seat).frame(|frame| frame.tagged("shot")), [shot]);
    assert_eq!(lab.seat(seat).client().stats().corrections, 1);
}

#[test]
fn a_refused_shot_is_removed_and_its_effect_cancelled() {
    let mut lab = Lab::new(shooting(), 7);
    let seat = lab.join(link(200, 0.0));
    lab.run(3.0);
    lab.seat(seat).frame(|frame| frame.send(Note(0)));
    lab.run(1.0);
    let (shot, effects) = fire(&mut lab, seat);
    assert_eq!(effects, [1, 1]);
    assert!(!lab.seat(seat).frame(|frame| frame.contains(shot)));
}

#[test]
fn a_body_passes_between_the_timelines_without_a_jump_or_a_step_back() {
    let game = yard().on_start(|game| {
        let body = Body::kinematic(Collider::Sphere(0.5));
        game.spawn((
            Tag::new("bird"),
            Pose::at(-50.0, 1.0, 2.0),
            body,
            Velocity::linear(Vec3::X * 6.0),
        ));
    });
    let mut lab = Lab::new(game, 8);
    let seat = lab.join(link(150, 0.02));
    lab.seat(seat).set_frame_rate(144);
    lab.run(3.0);
    let (bird, mut drawn, mut timelines) = (lab.world().tagged("bird")[0], Vec::new(), Vec::new());
    lab.run_watching(12.0, |lab, who| {
        if who.is_some() {
            drawn.push(lab.seat(seat).frame(|frame| frame.pose(bird).unwrap().position.x));
            timelines.push(lab.seat(seat).frame(|frame| frame.has::<Remote>(bird)));
        }
    });
    timelines.dedup();
    assert_eq!(timelines, [true, false, true]);
    let steps = drawn.windows(2).map(|pair| (pair[1] - pair[0]) * 144.0 / 6.0);
    assert_eq!(steps.filter(|step| !(0.3..1.8).contains(step)).collect::<Vec<_>>(), [0.0; 0]);
}

#[test]
fn a_pinned_body_is_predicted_from_afar() {
    let game = yard().on_start(|game| {
        _ = game.spawn((
            Tag::new("ball"),
            Pose::at(0.0, 1.0, 80.0),
            Body::dynamic(Collider::Sphere(1.0)),
            AlwaysPredicted,
        ))
    });
    let mut lab = Lab::new(game, 9);
    let seat = lab.join(link(150, 0.0));
    lab.run(3.0);
    assert!(lab.seat(seat).frame(|frame| !frame.has::<Remote>(frame.tagged("ball")[0])));
}

#[test]
fn two_players_fighting_over_a_ball_see_it_move_smoothly_and_end_exact() {
    let duel = crate::duel::play(10, 20.0);
    assert!(duel.corrections > 10, "they did fight");
    assert!(duel.jump_cm <= 5.0 && duel.settle_s <= 1.0, "{duel:?}");
}

#[test]
fn walking_into_a_huge_pile_keeps_to_the_byte_and_replay_budgets() {
    let game = yard()
        .server(|server| (server.bytes_per_second, server.max_predicted) = (60_000, 64))
        .on_start(|game| {
            let ball = Body::dynamic(Collider::Sphere(0.25))
                .density(20.0)
                .with(|body| body.can_sleep = false);
            for i in 0..2000 {
                let [x, z, y] = [i % 25, i / 25 % 20, i / 500].map(f64::from);
                game.spawn((
                    Pose::at(x * 0.5 - 6.0 + y * 0.1, 0.25 + y * 0.5, -6.0 - z * 0.5),
                    ball,
                ));
            }
        });
    let mut lab = Lab::new(game, 11);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.seat(seat).script(|_| walking(0.0, -3.0));
    let (start, mut last, mut most_replayed, mut most_predicted) =
        (lab.seat(seat).client().stats(), 0, 0, 0);
    lab.run_watching(5.0, |lab, _| {
        let client = lab.seat(seat).client();
        let replayed = client.stats().replayed_ticks - start.replayed_ticks;
        most_replayed = most_replayed.max(replayed - std::mem::replace(&mut last, replayed));
        most_predicted = most_predicted.max(
            client.simulation().unwrap().world().query::<Entity>().without::<Remote>().count(),
        );
    });
    let (me, end) = (lab.seat(seat).me(), lab.seat(seat).client().stats());
    assert!(position(lab.world(), me).z < -6.0, "the player is in the pile");
    assert!((end.bytes_received - start.bytes_received) / 5 <= 61_500, "{end:?}");
    assert!(
        most_replayed <= 40 && most_predicted <= 65,
        "{most_replayed} ticks of {most_predicted} entities"
    );
}

#[test]
fn a_system_may_write_to_the_input() {
    let game = yard().predict(|game| {
        game.query::<&mut Stick>().iter().for_each(|mut stick| stick.walk = Vec2::ZERO)
    });
    let mut lab = Lab::new(game, 12);
    let seat = lab.join(link(150, 0.0));
    lab.run_until_playing();
    lab.seat(seat).script(|_| walking(3.0, 0.0));
    compare_every_tick(&mut lab, seat, 3.0);
}

#[test]
fn what_a_client_despawns_by_mistake_comes_back_with_its_children() {
    let game = yard().predict(|game| {
        let pressed = game.query::<&Stick>().iter().any(|stick| stick.button);
        let unguarded = game.query::<Entity>().with::<Tag>().without::<Note>().entities();
        unguarded.into_iter().filter(|_| pressed).for_each(|prize| game.despawn(prize));
    });
    let mut lab = Lab::new(game, 13);
    let prize = lab.world().spawn((Tag::new("prize"), Pose::IDENTITY, AlwaysPredicted, Note(0)));
    let ribbon = lab.world().spawn((Parent(prize), Pose::IDENTITY));
    let seat = lab.join(link(150, 0.0));
    lab.run(2.0);
    lab.seat(seat).input(tickwind::view::InputEvent::Pressed(Key::Space.into()));
    for (seconds, there) in [(0.05, false), (1.0, true)] {
        lab.run(seconds);
        assert_eq!(
            lab.seat(seat).frame(|frame| [prize, ribbon].map(|entity| frame.contains(entity))),
            [there; 2]
        );
    }
}

#[test]
fn beside_what_it_cannot_predict_a_client_is_held_to_a_tolerance() {
    let corrections = |most, drift: f64| {
        let game = yard()
            .server(|server| server.max_predicted = most)
            .on_start(|game| spawn_stack(game, 0.0, 3.0, 4));
        let game = game.on_server(move |game| {
            game.query::<&mut Pose>()
                .with::<Player>()
                .iter()
                .for_each(|mut pose| pose.position.x += drift)
        });
        let mut lab = Lab::new(game, 14);
        let seat = lab.join(link(100, 0.0));
        lab.run(4.0);
        lab.seat(seat).client().stats().corrections
    };
    assert!(corrections(64, 1e-5) > 50 && corrections(0, 0.01) > 10);
    assert!((1..20).contains(&corrections(0, 1e-5)));
}

#[test]
fn a_seated_driver_predicts_a_loaded_van_exactly() {
    let van = van(72, false, 4.0);
    assert_eq!((percentile(&van.errors, 1.0), van.stats[1].corrections), (0.0, 0));
    assert!(van.stats[1].replayed_ticks == van.stats[0].replayed_ticks);
}

#[test]
fn a_van_with_a_hidden_box_is_predicted_approximately() {
    let van = van(40, true, 5.0);
    assert!(percentile(&van.errors, 1.0) < 0.02);
    let [before, after] =
        van.stats.map(|it| (it.corrections, it.corrections_from(Cause::Approximation)));
    assert!(after.0 > before.0 && after.0 - before.0 == after.1 - before.1, "{before:?} {after:?}");
}

#[test]
fn a_friend_who_carries_a_crate_nearby_costs_no_replay() {
    let walk = friend(Some(2.0), 10.0, |_| {});
    let [before, after] = walk.stats.map(|stats| (stats.corrections, stats.replayed_ticks));
    assert_eq!((before, percentile(&walk.errors, 1.0)), (after, 0.0));
    assert!(walk.kb_per_s < 4.0, "{}", walk.kb_per_s);
}

#[test]
fn players_in_a_heap_see_no_jump_and_get_few_bytes() {
    for (players, crates, most) in [(2, 55, 32.0), (8, 30, 32.0)] {
        let heap = heap(players, crates, 1, 6.0);
        assert!(heap.jump < 0.1 && heap.kb_per_s < most, "{} m, {} kB/s", heap.jump, heap.kb_per_s);
        assert!(heap.stats[1].corrections_from(Cause::OtherPlayer) > 5, "they did meet");
    }
}

#[test]
fn the_corrections_account_for_every_error_that_poses_show() {
    let game = yard().on_start(|game| spawn_stack(game, 0.0, -3.0, 3)).on_join(|game, player| {
        let seat = game.get::<Player>(player).unwrap().id.0;
        game.insert(player, Pose::at(f64::from(seat), 0.005, 0.0));
    });
    let mut lab = Lab::new(game, 15);
    let seats = [(); 2].map(|()| lab.join(link(150, 0.02)));
    lab.run_until_playing();
    let quarry = lab.seat(seats[1]).me();
    lab.seat(seats[1]).script(restless);
    lab.seat(seats[0]).script(move |frame| {
        let [from, to] =
            [frame.me().unwrap(), quarry].map(|it| frame.get::<Pose>(it).unwrap().position);
        let way = (to - from).as_vec3().normalize_or_zero() * 4.0;
        walking(way.x, way.z)
    });
    let (mut errors, mut last_wrong, mut last_corrected, mut wrong) =
        (Errors::default(), None, Tick(0), 0);
    lab.run_watching(20.0, |lab, who| {
        if who != Some(1) {
            errors.watch(lab, who, |lab, seat| lab.seat(seat).me());
        }
        let tick = lab.world().tick();
        if errors.metres.pop().is_some_and(|error| error > 0.05) {
            (last_wrong, wrong) = (last_wrong.or(Some(tick)), wrong + 1);
        }
        for event in lab.seat(0).take_events() {
            if matches!(event, ClientEvent::Reconciled(it) if it.own_distance > 0.0) {
                last_corrected = tick;
            }
        }
        // The correction may reach the client before the server has run the tick that was wrong.
        last_wrong.take_if(|&mut wrong| last_corrected + 12 >= wrong);
        assert!(
            last_wrong.is_none_or(|wrong| tick.since(wrong) < 30),
            "{last_wrong:?} went uncounted"
        );
    });
    let stats = lab.seat(0).client().stats();
    let by_cause: u64 = Cause::ALL.iter().map(|&cause| stats.corrections_from(cause)).sum();
    assert!(
        wrong > 20 && by_cause == stats.corrections && stats.corrected_distance > 1.0,
        "{wrong}: {stats:?}"
    );
}

#[test]
fn a_thrown_and_a_tethered_player_are_predicted_bit_for_bit() {
    let game = yard()
        .on_join(|game, player| {
            let sledge = Body::dynamic(Collider::Box(Vec3::splat(0.4))).mass(150.0);
            let sledge = game.spawn((sledge, Pose::at(2.0, 0.4, 0.0), Tag::new("sledge")));
            let rope =
                Joint::fixed(player, Vec3::Y, sledge, Vec3::ZERO).distance(Axis::limited(0.0, 3.0));
            game.insert(sledge, rope.colliding());
        })
        .predict(|game| {
            for player in
                game.query::<&Walker>().entities().into_iter().filter(|_| game.tick().0 % 200 == 0)
            {
                game.apply_impulse_later(player, vec3(600.0, 400.0, 0.0), DVec3::ZERO);
            }
        });
    let mut lab = Lab::new(game, 16);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.seat(seat).script(|frame| walking(0.0, restless(frame).walk.y - 3.0));
    compare_every_tick(&mut lab, seat, 10.0);
    let (me, sledge) = (lab.seat(seat).me(), lab.world().tagged("sledge")[0]);
    let [me, sledge] = [me, sledge].map(|it| position(lab.world(), it));
    assert!(me.x > 5.0 && me.z < -5.0 && (me + DVec3::Y).distance(sledge) < 3.05, "{me} {sledge}");
}
