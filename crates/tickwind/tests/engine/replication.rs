use crate::yard::*;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use tickwind::prelude::*;

fn received(lab: &mut Lab, seat: usize) -> &tickwind::ecs::World {
    lab.seat(seat).client().received().unwrap()
}

#[test]
fn after_random_churn_on_a_terrible_link_each_client_holds_exactly_its_visible_set() {
    const RADIUS: f64 = 20.0;
    let mut lab = Lab::new(void().interest(Interest::within(RADIUS)), 1);
    let bad =
        link(120, 0.2).with_jitter(std::time::Duration::from_millis(30)).with_duplication(0.05);
    let seats = [(); 3].map(|()| lab.join(bad));
    lab.run_until_playing();
    let (players, mut rng) = (seats.map(|seat| lab.seat(seat).me()), Rng::new(1));
    for step in 0..1000 {
        let things = lab.world().query::<Entity>().without::<Player>().entities();
        let thing =
            things.get(rng.below(things.len() as u32) as usize).copied().unwrap_or(players[0]);
        let place =
            Pose::from(vec3(rng.range(-40.0..40.0), 0.0, rng.range(-40.0..40.0)).as_dvec3());
        let world = lab.world();
        match rng.below(12) {
            0..3 => _ = world.spawn((place, Number(step))),
            3..6 => _ = world.insert(thing, place),
            6 => _ = world.insert(thing, Number(step)),
            7 => _ = world.remove::<Number>(thing),
            8 if thing != players[0] => _ = world.despawn(thing),
            9 => _ = world.insert(thing, Zone(rng.below(2))),
            10 => _ = world.insert(players[rng.below(3) as usize], Zone(rng.below(2))),
            _ => _ = world.insert(players[rng.below(3) as usize], place),
        }
        lab.run(rng.range(0.0..0.04).into());
    }
    lab.run(6.0);

    for (seat, me) in seats.into_iter().zip(players) {
        let (world, zone) = (lab.world(), |world: &tickwind::ecs::World, entity| {
            world.get::<Zone>(entity).map(|zone| zone.0)
        });
        let within = |reach: f64| -> BTreeSet<Entity> {
            let all = world.query::<&Pose>().entities().into_iter();
            let admitted = all
                .filter(|&entity| zone(world, entity).is_none_or(|it| zone(world, me) == Some(it)));
            admitted
                .filter(|&entity| position(world, entity).distance(position(world, me)) <= reach)
                .collect()
        };
        let (must, may) = (within(RADIUS), within(RADIUS * Interest::OUTER));
        let (poses, numbers) = (bits_of::<Pose>(world), bits_of::<Number>(world));
        let client = lab.seat(seat).client();
        for copy in [client.received().unwrap(), client.simulation().unwrap().world()] {
            let held: BTreeSet<_> = copy.query::<Entity>().iter().collect();
            assert!(
                must.len() > 3 && must.is_subset(&held) && held.is_subset(&may),
                "{must:?} {held:?} {may:?}"
            );
            let of_held = |all: &[(Entity, u64)]| {
                all.iter().copied().filter(|row| held.contains(&row.0)).collect::<Vec<_>>()
            };
            assert_eq!(
                (bits_of::<Pose>(copy), bits_of::<Number>(copy)),
                (of_held(&poses), of_held(&numbers))
            );
        }
    }
}

#[test]
fn a_roaming_player_holds_what_is_near_and_nothing_far_at_every_stop() {
    const RADIUS: f64 = 10.0;
    for centre in [DVec3::ZERO, dvec3(-3e6, 5e5, 1e7)] {
        let mut lab = Lab::new(void().interest(Interest::within(RADIUS)), 1);
        let (seat, mut rng) = (lab.join(link(0, 0.0)), Rng::new(2));
        let mut offset =
            |size: f32| Vec3::from([(); 3].map(|()| rng.range(-size..size))).as_dvec3();
        let mut things: Vec<_> =
            (0..1500).map(|_| lab.world().spawn(Pose::from(centre + offset(25.0)))).collect();
        lab.run_until_playing();
        let me = lab.seat(seat).me();
        lab.world().insert(me, Pose::from(centre));
        things.insert(0, me);
        for size in [0.1, 0.4, 1.0, 15.0].repeat(8) {
            for _ in 0..5 {
                for &thing in &things[..300] {
                    let to = position(lab.world(), thing) + offset(size) - centre;
                    let to = centre + to.clamp_length_max(20.0);
                    lab.world().insert(thing, Pose::from(to));
                }
                lab.run(1.0 / 60.0);
            }
            lab.run(0.2);
            let eye = position(lab.world(), me);
            for &thing in &things {
                let radii = position(lab.world(), thing).distance(eye) / RADIUS;
                let is_held = received(&mut lab, seat).contains(thing);
                assert!(if is_held { radii <= Interest::OUTER } else { radii > 1.0 }, "{radii}");
            }
        }
    }
}

#[test]
fn a_herd_that_moves_together_arrives_right_while_its_members_stop_change_hide_and_die() {
    // A pose tells whose it is and at which tick, so a record in the wrong place cannot pass.
    let pose_of = |entity: Entity, tick: f64| {
        let own = f64::from(entity.index() % 4096);
        Pose::at(own, tick, (own * tick) % 7.0)
    };
    let game = void().server(|server| server.bytes_per_second = 2_000_000).on_server(move |game| {
        let tick = game.tick().0;
        for (entity, number, mut pose) in game.query::<(Entity, &Number, &mut Pose)>().iter() {
            if number.0 <= tick && tick < 240 {
                *pose = pose_of(entity, tick as f64);
            }
        }
    });
    let (mut lab, mut rng) = (Lab::new(game, 1), Rng::new(3));
    let mut herd: Vec<_> =
        (0..1300).map(|_| lab.world().spawn((Pose::IDENTITY, Number(0)))).collect();
    let seats = [link(40, 0.0), link(100, 0.1), link(100, 0.1)].map(|it| lab.join(it));
    lab.run_until_playing();
    let mut fresh = 0;
    while lab.world().tick() < Tick(240) {
        let (world, member) = (lab.world(), &mut herd[rng.below(1300) as usize]);
        let now = world.tick().0;
        match rng.below(4) {
            0 => _ = world.insert(*member, Number(now + u64::from(rng.below(20)))),
            1 => _ = world.insert(*member, Zone(1)),
            2 => _ = world.despawn(*member),
            _ => *member = world.spawn((Pose::IDENTITY, Number(0))),
        }
        lab.run(1.0 / 60.0);
        for seat in seats {
            for (entity, pose) in received(&mut lab, seat).query::<(Entity, &Pose)>().iter() {
                let tick = pose.position.y;
                assert!(
                    *pose == Pose::IDENTITY || *pose == pose_of(entity, tick),
                    "{entity}: {pose:?}"
                );
                fresh += usize::from(tick + 10.0 > now as f64);
            }
        }
    }
    assert!(fresh > 3 * 1200 * 150, "{fresh}");

    lab.run(2.0);
    let world = lab.world();
    let mut expected = [bits_of::<Pose>(world), bits_of::<Number>(world)];
    expected.iter_mut().for_each(|all| all.retain(|row| !world.has::<Zone>(row.0)));
    for seat in seats {
        let held = received(&mut lab, seat);
        assert!([bits_of::<Pose>(held), bits_of::<Number>(held)] == expected);
    }
}

#[test]
fn a_crowd_is_sent_the_same_bytes_by_any_number_of_threads() {
    let bytes_by_seat = |threads| {
        let game = yard()
            .interest(Interest::within(15.0))
            .server(move |server| (server.threads, server.prediction_effort) = (threads, 100_000))
            .on_start(|game| (0..20).for_each(|i| spawn_stack(game, f64::from(i) * 3.0, 2.0, 2)))
            .on_join(|game, player| {
                let seat = game.get::<Player>(player).unwrap().id.0;
                game.insert(player, Pose::at(f64::from(seat) * 1.5, 0.02, 0.0));
            });
        let mut lab = Lab::new(game, 1);
        let logs = [(); 48].map(|()| {
            let (seat, log) = (lab.join(link(60, 0.05)), Rc::new(RefCell::new(Vec::new())));
            let tap = log.clone();
            lab.seat(seat).script(restless);
            lab.seat(seat).tamper(move |datagram| tap.borrow_mut().extend_from_slice(datagram));
            log
        });
        lab.run(2.0);
        logs.map(|log| log.take())
    };
    let alone = bytes_by_seat(1);
    assert!(alone.iter().all(|bytes| bytes.len() > 10_000));
    assert!(alone == bytes_by_seat(3));
}

#[test]
fn late_joiners_are_streamed_a_large_changing_world_nearest_first_within_budget() {
    const BUDGET: u64 = 100_000;
    let game = void()
        .server(|server| server.bytes_per_second = BUDGET)
        .on_start(|game| {
            (0..20_000).for_each(|i| {
                _ = game.spawn((
                    Pose::at(f64::from(i % 200) - 99.5, 0.0, f64::from(i / 200) - 49.5),
                    Number(tickwind::ecs::wire::digest(&i) / 2),
                ))
            })
        })
        .on_server(|game| {
            let mut rng = game.world_rng("stir");
            for _ in (0..20).filter(|_| game.tick() < Tick(900)).collect::<Vec<_>>() {
                let entity = Entity::from_parts((1 << 18) + rng.below(20_000), 1);
                game.get_mut::<Number>(entity).unwrap().0 += 1;
                game.get_mut::<Pose>(entity).unwrap().position.y += 0.1;
            }
        });
    let mut lab = Lab::new(game, 2);
    lab.run(1.0);
    let seats = [(); 2].map(|()| lab.join(link(150, 0.05)));
    lab.run(1.0);
    for seat in seats {
        assert!(lab.server().stats(PlayerId(seat as u16)).unwrap().bytes_sent < BUDGET);
        let furthest = received(&mut lab, seat)
            .query::<&Pose>()
            .iter()
            .map(|pose| pose.position.length())
            .fold(0.0, portable::max);
        assert!((10.0..50.0).contains(&furthest), "{furthest}");
    }
    let mut ready_with = [None; 2];
    for _ in 0..15 {
        let before =
            seats.map(|seat| lab.server().stats(PlayerId(seat as u16)).unwrap().bytes_sent);
        lab.run_watching(1.0, |lab, who| {
            if let Some(seat) =
                who.filter(|&seat| lab.seat(seat).take_events().contains(&ClientEvent::Ready))
            {
                ready_with[seat] = Some(received(lab, seat).query::<&Number>().count());
            }
        });
        for seat in seats {
            let sent = lab.server().stats(PlayerId(seat as u16)).unwrap().bytes_sent - before[seat];
            assert!(sent <= BUDGET * 102 / 100, "{sent} bytes in a second");
        }
    }
    assert!(
        ready_with.iter().all(|held| (1024..20_000).contains(&held.unwrap())),
        "{ready_with:?}"
    );
    for seat in seats {
        assert_client_has_the_servers::<Pose>(&mut lab, seat);
        assert_client_has_the_servers::<Number>(&mut lab, seat);
    }
}

#[test]
fn a_newcomer_plays_among_the_nearest_before_the_rest_has_come() {
    let [playing, whole] = crate::traffic::join(10_000);
    assert!(playing < 1.5 && whole > playing + 0.3, "{playing} s, and {whole} s");
}

#[test]
fn ten_bodies_spawned_a_tick_are_all_seen_within_a_hundred_kilobytes_a_second() {
    let rate = crate::traffic::churn(3.0);
    assert!(rate < 100.0, "{rate} kB/s");
}

#[test]
fn movers_cost_the_same_bytes_however_their_ids_are_scattered_among_those_that_have_stopped() {
    let bytes = |stride: u64| {
        let game = void().server(|it| it.bytes_per_second = 2_000_000).on_server(move |game| {
            let tick = game.tick().0;
            for (number, mut pose) in game.query::<(&Number, &mut Pose)>().iter() {
                if tick < 10 || number.0 % stride == 0 && number.0 / stride < 200 {
                    pose.position.x = tick as f64 / 10.0;
                }
            }
        });
        let mut lab = Lab::new(game, 1);
        (0..4000).for_each(|number| _ = lab.world().spawn((Number(number), Pose::IDENTITY)));
        let seat = lab.join(link(100, 0.02));
        let [before, after] = [3.0, 1.0].map(|seconds| {
            lab.run(seconds);
            lab.seat(seat).client().stats().bytes_received
        });
        (after - before) as f64
    };
    let (together, scattered) = (bytes(1), bytes(20));
    assert!(scattered < together * 1.15, "{scattered} against {together}");
}

#[test]
fn a_tight_budget_favours_the_near_and_starves_nothing() {
    let game = void()
        .server(|server| server.bytes_per_second = 8_000)
        .on_start(|game| {
            (0..200).for_each(|i| _ = game.spawn((Pose::at(f64::from(i), 0.0, 0.0), Number(0))))
        })
        .on_server(|game| game.query::<&mut Number>().iter().for_each(|mut number| number.0 += 1));
    let mut lab = Lab::new(game, 3);
    let seat = lab.join(link(100, 0.05));
    lab.run_until_playing();
    let (mut updates, mut last) = ([0; 200], Vec::new());
    lab.run_watching(10.0, |lab, _| {
        let now = bits_of::<Number>(received(lab, seat));
        now.iter()
            .zip(&last)
            .zip(&mut updates)
            .for_each(|((now, last), count)| *count += u32::from(now != last));
        last = now;
    });
    assert!(
        updates.iter().all(|&count| count >= 10) && updates[0] > 4 * updates[199],
        "{updates:?}"
    );
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Secret(u64);

#[test]
fn what_is_for_everyone_arrives_alone_from_beyond_sight() {
    #[derive(Component, Clone)]
    struct Friend(Entity);

    let game = void()
        .interest(Interest::within(10.0))
        .replicate_as::<Number>(Share::to(Audience::Everyone))
        .replicate::<Friend>();
    let mut lab = Lab::new(game, 5);
    let far = lab.world().spawn((Pose::at(500.0, 0.0, 0.0), Number(1)));
    let hidden = lab.world().spawn(Pose::at(500.0, 0.0, 0.0));
    let near = lab.world().spawn((Pose::IDENTITY, Friend(hidden)));
    let seat = lab.join(link(50, 0.0));
    let look = |lab: &mut Lab| {
        lab.run(1.0);
        lab.seat(seat).frame(|frame| {
            let friend = frame.get::<Friend>(near).unwrap().0;
            (
                frame.get::<Number>(far).map(|number| number.0),
                frame.has::<Pose>(far),
                frame.has::<Pose>(friend),
            )
        })
    };
    assert_eq!(look(&mut lab), (Some(1), false, false));
    [far, hidden].into_iter().for_each(|entity| _ = lab.world().insert(entity, Pose::IDENTITY));
    assert_eq!(look(&mut lab), (Some(1), true, true));
    lab.world().insert(far, (Pose::at(500.0, 0.0, 0.0), Number(2)));
    lab.world().despawn(hidden);
    assert_eq!(look(&mut lab), (Some(2), false, false));
}

#[test]
fn what_a_static_body_carries_is_in_view_as_that_is() {
    let mut lab = Lab::new(void().interest(Interest::within(10.0)), 1);
    let level = lab.world().spawn((Pose::at(200.0, 0.0, 0.0), Body::fixed(Collider::Sphere(1.0))));
    let lamp = lab.world().spawn((Parent(level), Pose::at(-200.0, 0.0, 0.0)));
    let ball = lab.world().spawn((
        Parent(level),
        Pose::at(90.0, 0.0, 0.0),
        Body::kinematic(Collider::Sphere(1.0)),
    ));
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    assert_eq!(
        [level, lamp, ball].map(|it| received(&mut lab, seat).contains(it)),
        [true, true, false]
    );
}

#[test]
fn what_is_predicted_and_then_hidden_in_a_still_world_goes() {
    let mut lab = Lab::new(void(), 1);
    let thing = lab.world().spawn((Number(1), tickwind::net::AlwaysPredicted));
    let seat = lab.join(link(50, 0.0));
    lab.run(3.0);
    let is_predicted = |lab: &mut Lab| {
        let world = lab.seat(seat).client().simulation().unwrap().world();
        world.contains(thing).then(|| !world.has::<tickwind::sim::Remote>(thing))
    };
    assert_eq!(is_predicted(&mut lab), Some(true));
    lab.world().insert(thing, TeamOnly);
    lab.run(0.5);
    assert_eq!(is_predicted(&mut lab), None);
}

#[test]
fn a_stream_of_nearer_newcomers_does_not_keep_a_far_one_waiting_for_ever() {
    let game = void().server(|server| server.bytes_per_second = 8_000).on_server(|game| {
        let mut rng = game.world_rng("bulk");
        (0..30).for_each(|_| _ = game.spawn((Pose::IDENTITY, Number(rng.bits()))));
    });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(50, 0.0));
    lab.run(0.6);
    let far = lab.world().spawn(Pose::at(10.0, 0.0, 0.0));
    lab.run(8.0);
    let held = received(&mut lab, seat).query::<&Pose>().count();
    let all = lab.world().query::<&Pose>().count();
    assert!(held < all / 2 && received(&mut lab, seat).contains(far), "{held} of {all}");
}

#[test]
fn precision_holds_for_every_audience_while_a_value_changes_and_it_ends_exact() {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    struct Heat(#[data(precision = 0.5)] f64);

    let audiences = [Audience::Interested, Audience::Everyone, Audience::Owner];
    for share in audiences.map(Share::to).into_iter().flat_map(|it| [it, it.at(Rate::EveryNth(7))])
    {
        let game = void()
            .replicate_as::<Heat>(share)
            .on_join(|game, player| game.insert(player, Heat(0.1)))
            .on_server(|game| {
                let mut all = game.query::<&mut Heat>();
                all.iter()
                    .filter(|_| (60..180).contains(&game.tick().0))
                    .for_each(|mut it| it.0 += 0.37);
            });
        let mut lab = Lab::new(game, 1);
        let seat = lab.join(link(50, 0.1));
        let [changing, resting] = [2.0, 2.0].map(|seconds| {
            lab.run(seconds);
            let me = lab.seat(seat).me();
            let told = received(&mut lab, seat).get::<Heat>(me).unwrap().0;
            (told, lab.world().get::<Heat>(me).unwrap().0)
        });
        assert!(
            changing.0 % 0.5 == 0.0 && (changing.1 - changing.0).abs() < 8.0,
            "{share:?}: {changing:?}"
        );
        assert_eq!(resting.0, resting.1, "{share:?}");
    }
}

#[test]
#[should_panic(expected = "`Number` cannot have a rate")]
fn a_rate_for_predictors_is_refused() {
    void().replicate_as::<Number>(Share::to(Audience::Predictors).at(Rate::EveryTick)).into_rules();
}

#[test]
fn something_pacing_at_the_edge_of_sight_does_not_flicker() {
    let game = void().interest(Interest::within(10.0)).on_server(|game| {
        let x = if game.tick().0 / 10 % 2 == 0 { 9.9 } else { 11.0 };
        game.query::<&mut Pose>().with::<Number>().iter().for_each(|mut pose| pose.position.x = x);
    });
    let mut lab = Lab::new(game, 6);
    let pacer = lab.world().spawn((Pose::IDENTITY, Number(0)));
    let seat = lab.join(link(50, 0.0));
    lab.run(5.0);
    let mut events = lab.seat(seat).take_events();
    events.retain(|event| {
        [ClientEvent::Spawned(pacer), ClientEvent::Despawned(pacer)].contains(event)
    });
    assert_eq!(events, [ClientEvent::Spawned(pacer)]);
}

/// How many different values of a component that changes in every tick arrive in two seconds.
fn values_seen<T: Component>(game: Game, value: fn(u64) -> T) -> usize {
    let mut lab = Lab::new(game, 7);
    let (seat, thing) = (lab.join(link(50, 0.0)), lab.world().spawn(value(0)));
    lab.seat(seat).set_frame_rate(240);
    lab.run(1.0);
    let mut seen = BTreeSet::new();
    lab.run_watching(2.0, |lab, _| {
        let tick = lab.world().tick().0;
        lab.world().insert(thing, value(tick));
        seen.extend(bits_of::<T>(received(lab, seat)).into_iter().filter(|row| row.0 == thing));
    });
    lab.run(1.0);
    assert_client_has_the_servers::<T>(&mut lab, seat);
    seen.len()
}

#[test]
fn rates_are_honoured_and_the_last_value_always_arrives() {
    let (tenth, pose) =
        (Share::default().at(Rate::EveryNth(10)), |tick| Pose::at(tick as f64 / 3.0, 0.0, 0.0));
    assert!((115..=121).contains(&values_seen(void(), Number)));
    assert!((12..=14).contains(&values_seen(void().replicate_as::<Number>(tenth), Number)));
    assert!((12..=14).contains(&values_seen(void().replicate_as::<Pose>(tenth), pose)));
    assert!(
        (38..=41)
            .contains(&values_seen(void().server(|server| server.snapshot_rate = Some(20)), pose))
    );
}

#[test]
fn only_what_is_sent_every_tick_costs_bytes_at_rest() {
    let bytes_at_rest = |rate| {
        let game = void()
            .replicate_as::<Number>(Share::default().at(rate))
            .on_start(|game| (0..50).for_each(|i| _ = game.spawn(Number(i))));
        let mut lab = Lab::new(game, 8);
        let seat = lab.join(link(50, 0.0));
        lab.run(1.0);
        let bytes = |lab: &mut Lab| {
            lab.seat(seat)
                .client()
                .stats()
                .bytes_by_part
                .iter()
                .find(|part| part.0 == "Number")
                .unwrap()
                .1
        };
        let before = bytes(&mut lab);
        lab.run(1.0);
        bytes(&mut lab) - before
    };
    assert_eq!(bytes_at_rest(Rate::OnChange), 0);
    assert!(bytes_at_rest(Rate::EveryTick) > 50 * 59);
}

#[test]
fn a_component_larger_than_a_datagram_arrives_and_a_nan_is_held_back() {
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Samples(Vec<f32>);

    let mut lab = Lab::new(void().replicate::<Samples>(), 9);
    let (seat, long) = (lab.join(link(100, 0.1)), Samples((0..3000).map(|i| i as f32).collect()));
    let thing = lab.world().spawn((long.clone(), Number(0)));
    lab.run(8.0);
    lab.world().insert(thing, (Samples(vec![f32::NAN]), Number(1)));
    lab.run(2.0);
    assert_eq!(*received(&mut lab, seat).get::<Samples>(thing).unwrap(), long);
    assert_client_has_the_servers::<Number>(&mut lab, seat);
    let warning = format!("`Samples` of entity {thing} holds a NaN and was not sent");
    assert!(lab.take_events().contains(&tickwind::net::ServerEvent::Error(warning)));
}
