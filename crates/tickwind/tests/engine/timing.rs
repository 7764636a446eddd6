use crate::yard::*;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Simulation};
use tickwind::view::InputEvent;

#[test]
fn one_tick_taps_are_each_applied_once_on_their_own_tick() {
    for (rate, millis) in
        [15, 60, 128].into_iter().flat_map(|rate| [0, 1, 200].map(|millis| (rate, millis)))
    {
        let mut lab = Lab::new(void().tick_rate(rate), 1);
        for late in [0.0, 7.3] {
            lab.run(late);
            let (seat, tapped) = (lab.join(link(millis, 0.0)), Rc::new(RefCell::new(Vec::new())));
            let log = tapped.clone();
            lab.seat(seat).script(move |frame| {
                let button =
                    log.borrow().len() < 10 && (log.borrow().is_empty() || frame.tick().0 % 3 == 0);
                log.borrow_mut().extend(button.then_some(frame.tick()));
                Stick { button, ..Stick::default() }
            });
            let mut applied = Vec::new();
            lab.run_watching(5.0, |lab, who| {
                let world = lab.world();
                let pressed = world
                    .query::<(&Player, &Stick)>()
                    .iter()
                    .any(|(player, stick)| usize::from(player.id.0) == seat && stick.button);
                applied.extend((who.is_none() && pressed).then_some(world.tick()));
            });
            assert_eq!(
                (applied.len(), &applied),
                (10, &*tapped.borrow()),
                "at {rate} Hz and {millis} ms"
            );
        }
    }
}

#[test]
fn a_remote_player_at_constant_speed_is_drawn_at_constant_speed() {
    for seed in 0..3 {
        let mut lab = Lab::new(yard(), seed);
        let shaky = link(150, 0.05).with_jitter(Duration::from_millis(20));
        let [walker, watcher] = [(); 2].map(|()| lab.join(shaky));
        lab.seat(walker).script(|_| walking(0.0, 5.0));
        lab.seat(watcher).set_frame_rate(144);
        lab.run(4.0);
        let (other, mut drawn) = (lab.seat(walker).me(), Vec::new());
        lab.run_watching(60.0, |lab, who| {
            if who == Some(watcher) {
                drawn.push(lab.seat(watcher).frame(|frame| frame.pose(other).unwrap().position.z));
            }
        });
        let steps = drawn.windows(2).map(|pair| (pair[1] - pair[0]) * 144.0 / 5.0);
        assert_eq!(steps.filter(|step| !(0.9..=1.1).contains(step)).collect::<Vec<_>>(), [0.0; 0]);
    }
}

#[test]
fn slow_frames_cause_no_spiral_and_leave_no_lag_behind() {
    let mut lab = Lab::new(yard(), 2);
    let seat = lab.join(link(100, 0.0));
    lab.seat(seat).script(restless);
    lab.run(20.0);
    let normal = lab.seat(seat).client().stats().lag;
    lab.seat(seat).set_frame_rate(10);
    let (mut last, mut most) = (lab.seat(seat).client().simulation().unwrap().tick(), 0);
    lab.run_watching(30.0, |lab, _| {
        let tick = lab.seat(seat).client().simulation().unwrap().tick();
        most = most.max(tick.since(std::mem::replace(&mut last, tick)));
    });
    let slow = lab.seat(seat).client().stats();
    assert!(
        most <= 12 && slow.corrections <= 1 && slow.replayed_ticks < 100,
        "{most} ticks in a frame; {slow:?}"
    );
    lab.seat(seat).set_frame_rate(60);
    lab.run(2.0);
    let lag = lab.seat(seat).client().stats().lag;
    assert!((lag - normal).abs() <= 1.0, "{lag} ticks, from {normal}");
}

#[test]
fn a_held_key_moves_the_player_however_long_frames_take() {
    use tickwind::net::{Client, ClientSettings, Server, ServerSettings, Transmit};
    use tickwind::sim::Packed;
    // A frame's length in ticks, and for how many ticks it is first 1.
    for (frame, quick_until) in [60, 90, 120, 240].into_iter().flat_map(|it| [(it, 0), (it, 240)]) {
        let rules = yard().into_rules();
        let simulation = Simulation::start(rules.clone(), Assets::default(), 1);
        let mut server =
            Server::new(simulation, ServerSettings::default(), [0; 32], Duration::ZERO);
        let mut client = Client::new(rules, ClientSettings::default(), Duration::ZERO);
        let (peer, mut post, mut places) = (server.connect(Duration::ZERO), Vec::new(), Vec::new());
        for tick in 1..=20 * frame {
            let now = Duration::from_secs(tick) / 60;
            server.tick(now).unwrap();
            server.transmit(|_, transmit| {
                if let Transmit::Datagram(datagram) = transmit {
                    post.push((now, datagram.to_vec()));
                }
            });
            if tick < quick_until || tick % frame == 0 {
                post.drain(..).for_each(|(arrived, datagram)| client.receive(arrived, &datagram));
                let held = Packed::of(&walking(0.0, 4.0));
                client.update(
                    now,
                    |_, _, _| Some(held.clone()),
                    |it| server.receive(peer, now, it),
                );
            }
            if tick >= 8 * frame && tick % frame == 0 {
                let me = client.me().expect("it has joined");
                places.push(position(server.simulation().world(), me).z);
            }
        }
        assert!(places.is_sorted_by(|a, b| a + 0.9 < *b), "{frame} ticks a frame: {places:?}");
    }
}

#[test]
fn counts_pass_their_32_bit_limits_and_a_long_idle_entity_still_arrives() {
    let game = void().on_start(|game| _ = game.spawn((Pose::IDENTITY, Tag::new("sleeper"))));
    let start = Tick(u64::from(u32::MAX) - 500);
    let mut lab =
        Lab::with(game, |rules| Simulation::start_after(start, rules, Assets::default(), 3));
    let seat = lab.join(link(100, 0.02));
    lab.run(70_000.0 / 60.0 + 5.0);
    let sleeper = lab.world().tagged("sleeper")[0];
    lab.world().insert(sleeper, Pose::at(1.0, 2.0, 3.0));
    let newborn = lab.world().spawn(Number(1));
    lab.run(1.0);
    assert_eq!(lab.seat(seat).frame(|frame| frame.pose(sleeper)), Some(Pose::at(1.0, 2.0, 3.0)));
    assert!(lab.seat(seat).frame(|frame| frame.has::<Number>(newborn)));
    assert_eq!(lab.seat(seat).client().stats().corrections, 0);
}

#[test]
fn a_hidden_tab_goes_neutral_costs_little_and_comes_back_as_the_same_player() {
    // More fleeting notes than a queue could hold, and more lasting ones than a second can carry.
    let talk = |game: &mut Authority| {
        (0..5).for_each(|_| game.send_fleeting(To::All, Note(0)));
        if game.tick().0.is_multiple_of(10) {
            game.send(To::All, Note(game.tick().0 as u32 / 10));
        }
    };
    let game = yard()
        .server(|server| server.bytes_per_second = 16_000)
        .on_server(talk)
        .on_server(|game| game.query::<&mut Number>().iter().for_each(|mut number| number.0 += 1));
    let mut lab = Lab::new(game, 4);
    let clock = lab.world().spawn(Number(0));
    let seat = lab.join(link(100, 0.0));
    lab.seat(seat).input(InputEvent::Pressed(Key::D.into()));
    lab.run(3.0);
    let me = lab.seat(seat).me();
    lab.seat(seat).set_frame_rate(0);
    lab.run(2.0);
    let (stood_at, sent) =
        (position(lab.world(), me), lab.server().stats(PlayerId(0)).unwrap().bytes_sent);
    let held = crate::allocation::bytes_held();
    lab.run(298.0);
    let grown = crate::allocation::bytes_held() - held;
    assert!(grown < 200_000, "{grown} bytes for 1,800 notes");
    assert_eq!(position(lab.world(), me), stood_at);
    assert!(
        lab.server().stats(PlayerId(0)).unwrap().bytes_sent - sent < 10_000,
        "only heartbeats wait for it"
    );

    lab.seat(seat).set_frame_rate(60);
    lab.run(1.0);
    let (server, count) = (lab.world().tick(), lab.world().get::<Number>(clock).unwrap().0);
    let client = lab.seat(seat).client();
    assert_eq!(client.me(), Some(me));
    assert!((1..30).contains(&client.simulation().unwrap().tick().since(server)));
    assert!(count - client.simulation().unwrap().world().get::<Number>(clock).unwrap().0 < 10);
    assert!(position(lab.world(), me).x > stood_at.x, "the key counts again");
    lab.run(5.0);
    let lasting: Vec<_> = notes(&mut lab, seat).into_iter().filter(|&note| note > 0).collect();
    assert!(lasting.len() > 1830 && lasting.windows(2).all(|pair| pair[0] + 1 == pair[1]));
}

#[derive(Component, Clone)]
struct Shoot(DVec3);

/// A shot is straight down through a point, and a hit is answered with a note.
fn range() -> Game {
    void()
        .on_start(|game| {
            _ = game.spawn((
                Tag::new("target"),
                Pose::at(0.0, 0.0, 50.0),
                Body::kinematic(Collider::Sphere(0.05)),
            ))
        })
        .on_message(|game, player, Shoot(point)| {
            let hit = game.raycast_as_seen_by(player, point + DVec3::Y * 5.0, Vec3::NEG_Y, 10.0);
            game.send(To::All, Note(hit.is_some().into()));
        })
}

fn hits(lab: &mut Lab, seat: usize, points: &[DVec3]) -> Vec<u32> {
    lab.seat(seat).frame(|frame| points.iter().for_each(|&point| frame.send(Shoot(point))));
    lab.run(1.5);
    notes(lab, seat)
}

#[test]
fn a_shot_hits_a_fast_target_where_it_was_drawn_between_ticks() {
    let mut lab = Lab::new(range(), 5);
    let (seat, target) = (lab.join(link(150, 0.0)), lab.world().tagged("target")[0]);
    lab.seat(seat).set_frame_rate(144);
    lab.world().insert(target, Velocity::linear(Vec3::X * 20.0));
    lab.run(3.0);
    for _ in 0..10 {
        lab.run(0.013);
        let drawn = lab.seat(seat).frame(|frame| frame.pose(target).unwrap().position);
        let live = position(lab.world(), target);
        assert_eq!(hits(&mut lab, seat, &[drawn, drawn + DVec3::X * 0.1, live]), [1, 0, 0]);
    }
}

#[test]
fn a_teleport_leaves_no_smear_to_hit() {
    let game = range().on_message(|game, _, Note(_)| {
        let target = game.tagged("target")[0];
        let x = game.get::<Pose>(target).unwrap().position.x;
        game.teleport(target, Pose::at(100.0 - x, 0.0, 50.0));
    });
    let mut lab = Lab::new(game, 6);
    let (seat, target) = (lab.join(link(150, 0.0)), lab.world().tagged("target")[0]);
    lab.seat(seat).set_frame_rate(144);
    lab.run(3.0);
    let mut seen_behind = 0;
    for delay in 0..60 {
        lab.seat(seat).frame(|frame| frame.send(Note(0)));
        lab.run(0.1 + f64::from(delay) * 0.005);
        let drawn = lab.seat(seat).frame(|frame| frame.pose(target).unwrap().position);
        seen_behind += u32::from(drawn != position(lab.world(), target));
        let on_the_way = (1..20).map(|step| dvec3(f64::from(step) * 5.0, 0.0, 50.0));
        let result =
            hits(&mut lab, seat, &[drawn].into_iter().chain(on_the_way).collect::<Vec<_>>());
        assert_eq!((result[0], result.iter().sum::<u32>()), (1, 1), "{delay}");
    }
    assert!(seen_behind > 10);
}

#[test]
fn a_shot_meets_just_what_its_shooter_saw_among_things_that_fly_jump_and_change_size() {
    use tickwind::sim::{Order, Outgoing};
    let slab = |rng: &mut Rng| Body::kinematic(Collider::Box(vec3(rng.range(0.2..6.0), 0.5, 0.2)));
    let spot = |rng: &mut Rng| vec3(rng.range(-30.0..30.0), 0.0, rng.range(-30.0..30.0));
    let stir = move |game: &mut Authority| {
        let mut rng = game.world_rng("stir");
        for thing in game.query::<&Body>().entities() {
            match rng.below(100) {
                0 => game.teleport(thing, spot(&mut rng).as_dvec3().into()),
                1 => game.insert(thing, slab(&mut rng)),
                2..5 => game.insert(thing, Velocity { linear: spot(&mut rng), angular: Vec3::Y }),
                5..10 => game.insert(thing, Velocity::default()),
                _ => {}
            }
        }
    };
    let shoot = move |game: &mut Authority| {
        let (me, mut rng) = (game.player(PlayerId(0)).unwrap(), game.world_rng("shoot"));
        for _ in 0..20 {
            let ray = Ray::new(spot(&mut rng).as_dvec3(), spot(&mut rng));
            let picks = game.scene_as_seen_by(me).pick_all(ray, 30.0, &Filter::default());
            for (thing, body) in game.query::<(Entity, &Body)>().iter() {
                let Collider::Box(half) = body.collider else { unreachable!() };
                let seen = ray.seen_from(game.pose_as_seen_by(me, thing).unwrap());
                let meets = |give: f32| seen.cuboid(half + give).is_some_and(|at| at < 30.0 + give);
                let picked = picks.iter().any(|pick| pick.entity == thing);
                let is_outside = seen.cuboid(half + 0.01) != Some(0.0);
                assert!(if picked { meets(0.01) } else { !meets(-0.01) || !is_outside }, "{thing}");
            }
            picks.iter().for_each(|_| game.send(To::All, Note(0)));
        }
    };
    let game = void().on_server(stir).on_server(shoot).on_start(move |game| {
        let mut rng = game.world_rng("start");
        (0..60)
            .for_each(|_| _ = game.spawn((Pose::from(spot(&mut rng).as_dvec3()), slab(&mut rng))));
    });
    let (mut simulation, me) =
        (Simulation::start(game.into_rules(), Assets::default(), 0), PlayerId(0));
    let predicted = simulation.world().query::<&Body>().entities()[..10].to_vec();
    simulation.step(&[Order::Join(me, String::new()), Order::Predicts(me, predicted)]).unwrap();
    simulation.set_history(2);
    for tick in 0..200_u8 {
        simulation.step(&[Order::Lag(me, f32::from(tick % 47) * 0.7)]).unwrap();
        if tick % 50 == 49 {
            simulation.rewind_to(simulation.tick() - 2).unwrap();
        }
    }
    assert!(
        simulation.drain_outgoing().filter(|it| matches!(it, Outgoing::Send(..))).count() > 2000
    );
}

#[test]
fn a_claimed_rewind_of_five_seconds_is_clamped() {
    use tickwind::sim::{Message, Order, Outgoing};
    let mut simulation = Simulation::start(range().into_rules(), Assets::default(), 0);
    let (me, target) = (PlayerId(0), simulation.world().tagged("target")[0]);
    simulation.world_mut().insert(target, Velocity::linear(Vec3::X));
    simulation.step(&[Order::Join(me, String::new())]).unwrap();
    (0..600).for_each(|_| simulation.step(&[]).unwrap());
    let now = position(simulation.world(), target);
    let shots =
        [5.0, 0.5].map(|ago| Order::Message(me, Message::new(&Shoot(now - DVec3::X * ago)), 300.0));
    simulation.step(&shots).unwrap();
    let answers = [0, 1].map(|hit| Outgoing::Send(To::All, Message::new(&Note(hit))));
    assert_eq!(simulation.drain_outgoing().collect::<Vec<_>>(), answers);
}

#[test]
fn each_press_is_taken_once_however_late_its_input_comes() {
    #[derive(Component, Clone, Copy, Default)]
    struct Switch(Press);
    #[derive(Component, Clone, Copy, Default)]
    struct Flips(u32, Press);

    let game = Game::new("switch")
        .replicate::<Flips>()
        .on_join(|game, player| game.insert(player, Flips::default()))
        .bind("flip", Key::F)
        .input(|frame| Switch(frame.press("flip")))
        .predict(|game| {
            for (switch, mut flips) in game.query::<(&Switch, &mut Flips)>().iter() {
                flips.0 += u32::from(switch.0.take(&mut flips.1));
            }
        });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(150, 0.1));
    lab.run_until_playing();
    for count in 0..20 {
        if count % 2 == 0 {
            lab.seat(seat).tamper(Vec::clear);
        }
        lab.seat(seat).input(tickwind::view::InputEvent::Pressed(Key::F.into()));
        lab.run(0.05);
        lab.seat(seat).input(tickwind::view::InputEvent::Released(Key::F.into()));
        lab.run(0.7);
        lab.seat(seat).tamper(|_| {});
        lab.run(1.0);
    }
    let me = lab.seat(seat).me();
    assert_eq!(lab.world().get::<Flips>(me).unwrap().0, 20);
    assert!(lab.server().stats(PlayerId(0)).unwrap().refused_packets > 100);
}
