use crate::yard::*;
use std::time::Duration;
use tickwind::net::{ServerEvent, Status, sign_token};
use tickwind::prelude::*;

/// Every note from a player is sent back to all.
fn echo() -> Game {
    yard().on_message(|game, _, note: Note| game.send(To::All, note))
}

fn refusal(lab: &mut Lab, client: Game) -> String {
    let seat = lab.join_with(client, link(100, 0.2));
    lab.run(3.0);
    match lab.seat(seat).client().status() {
        Status::Closed(reason) => reason,
        status => format!("{status:?}"),
    }
}

#[test]
fn messages_arrive_once_each_in_order_both_ways() {
    let mut lab = Lab::new(echo(), 1);
    let seat = lab.join(
        link(150, 0.2)
            .with_jitter(Duration::from_millis(50))
            .with_duplication(0.2)
            .with_reordering(0.2),
    );
    lab.run_until_playing();
    for note in 0..300 {
        lab.seat(seat).frame(|frame| frame.send(Note(note)));
        lab.run(0.02);
    }
    lab.run(10.0);
    assert_eq!(notes(&mut lab, seat), (0..300).collect::<Vec<_>>());
}

#[test]
fn a_message_reaches_only_those_that_it_is_for() {
    let game = void().on_message(|game, _, Note(_)| {
        let [a, b, c] = [0, 1, 2].map(PlayerId);
        for (note, to) in
            (0..).zip([To::All, To::One(a), To::AllBut(a), To::Some(vec![b, a]), To::One(c)])
        {
            game.send(to, Note(note));
        }
    });
    let mut lab = Lab::new(game, 2);
    let seats = [(); 3].map(|()| (lab.join(link(50, 0.0)), lab.run(0.5)).0);
    lab.seat(0).frame(|frame| frame.send(Note(0)));
    lab.run(1.0);
    assert_eq!(
        seats.map(|seat| notes(&mut lab, seat)),
        [vec![0, 1, 3], vec![0, 2, 3], vec![0, 2, 4]]
    );
}

#[test]
fn a_player_who_drops_for_ten_seconds_returns_from_a_new_address_with_no_ghosts_and_no_repeats() {
    use ServerEvent::{Interrupted, Resumed};
    let unnoticed = drop_and_return(|lab, seat| lab.seat(seat).cut());
    assert_eq!(unnoticed, [Resumed(PlayerId(0))]);
    assert_eq!(drop_and_return(Lab::break_link), [Interrupted(PlayerId(0)), Resumed(PlayerId(0))]);
}

/// What the server has reported since both players joined.
fn drop_and_return(cut: fn(&mut Lab, usize)) -> Vec<ServerEvent> {
    let mut lab = Lab::new(echo(), 3);
    let [seat, other] = [(); 2].map(|()| (lab.join(link(100, 0.05)), lab.run_until_playing()).0);
    let doomed = lab.world().spawn((Pose::IDENTITY, Number(1)));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    lab.seat(seat).frame(|frame| frame.send(Note(1)));
    lab.run(0.09);
    cut(&mut lab, seat);
    lab.seat(seat).frame(|frame| frame.send(Note(2)));
    lab.world().despawn(doomed);
    lab.run(5.0);
    lab.world().spawn((Pose::at(1.0, 2.0, 3.0), Number(2)));
    lab.seat(other).frame(|frame| frame.send(Note(3)));
    lab.run(5.0);
    assert_eq!(lab.seat(seat).client().status(), Status::Interrupted);
    lab.seat(seat).mend();
    lab.run(4.0);

    assert_eq!(lab.seat(seat).client().status(), Status::Playing);
    assert_eq!(lab.seat(seat).me(), me);
    assert_client_has_the_servers::<Pose>(&mut lab, seat);
    assert_client_has_the_servers::<Number>(&mut lab, seat);
    let heard = notes(&mut lab, seat);
    assert!(heard == [1, 3, 2] || heard == [3, 1, 2], "{heard:?}");
    lab.take_events().split_off(2)
}

#[test]
fn a_lost_links_seat_is_kept_for_the_resume_timeout() {
    let game = void().server(|server| server.resume_timeout = Duration::from_secs(3));
    let mut lab = Lab::new(game, 4);
    let seat = lab.join(link(100, 0.0));
    lab.run_until_playing();
    lab.break_link(seat);
    let players = [2.9, 0.2].map(|seconds| (lab.run(seconds), lab.server().players()).1);
    assert_eq!(players, [1, 0]);
    let left = ServerEvent::Left(PlayerId(0), "the connection was lost".into());
    assert_eq!(lab.take_events().last(), Some(&left));
}

#[test]
fn a_client_that_loads_for_too_long_or_is_sent_too_much_is_told_so() {
    let hasty = void().server(|server| server.loading_timeout = Duration::from_millis(50));
    assert_eq!(refusal(&mut Lab::new(hasty, 1), void()), "loading took too long");
    let frugal = void().client(|client| client.max_download = 8);
    let reason = refusal(&mut Lab::new(void(), 1), frugal);
    assert_eq!(reason, "the server sent more than the limit of 8 bytes");
}

#[test]
fn a_flood_of_messages_keeps_to_the_budget_and_neither_it_nor_the_world_starves() {
    for (snapshot_rate, movers) in [(60, 1), (60, 400), (10, 400)] {
        let game = void()
            .server(move |it| {
                (it.bytes_per_second, it.snapshot_rate) = (20_000, Some(snapshot_rate))
            })
            .on_server(|game| {
                game.query::<&mut Number>().iter().for_each(|mut it| it.0 = game.tick().0);
                (0..30).for_each(|_| game.send(To::All, Note(0)));
            });
        let mut lab = Lab::new(game, 1);
        (0..movers).for_each(|_| _ = lab.world().spawn(Number(0)));
        let seat = lab.join(link(50, 0.0));
        let [before, after] = [2.0, 5.0].map(|seconds| {
            lab.seat(seat).take_events();
            lab.run(seconds);
            lab.server().stats(PlayerId(0)).unwrap().bytes_sent
        });
        assert!((95_000..103_000).contains(&(after - before)), "{}", after - before);
        assert!(notes(&mut lab, seat).len() > 1000);
        let now = lab.world().tick().0;
        let world = lab.seat(seat).client().received().unwrap();
        assert_eq!(world.query::<&Number>().iter().filter(|it| now - it.0 < 30).count(), movers);
    }
}

#[test]
fn a_flood_of_fleeting_messages_neither_ends_a_session_nor_holds_up_the_lasting_ones() {
    let game = void()
        .server(|it| (it.bytes_per_second, it.max_queued_bytes) = (10_000, 50_000))
        .on_server(|game| {
            game.query::<&mut Number>().iter().for_each(|mut it| it.0 = game.tick().0);
            (0..30).for_each(|_| game.send_fleeting(To::All, Note(0)));
            if game.tick() == Tick(1200) {
                game.send(To::All, Note(1));
            }
        });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(50, 0.0));
    lab.run(15.0);
    (0..400).for_each(|_| _ = lab.world().spawn(Number(0)));
    lab.run(7.0);
    assert!(notes(&mut lab, seat).contains(&1));
    assert_eq!(lab.seat(seat).client().status(), Status::Playing);
}

#[test]
fn a_seat_is_given_up_when_its_player_stays_away() {
    let game = void()
        .server(|server| server.idle_timeout = Duration::from_secs(5))
        .on_leave(|game, _| _ = game.spawn(Tag::new("grave")));
    let mut lab = Lab::new(game, 4);
    let seat = lab.join(link(100, 0.0));
    lab.run(1.0);
    lab.world().spawn(Owner(PlayerId(0)));
    lab.seat(seat).cut();
    lab.run(6.0);
    let world = lab.world();
    assert_eq!((world.query::<&Owner>().count(), world.tagged("grave").len()), (0, 1));
    lab.seat(seat).mend();
    lab.run(3.0);
    let ended = ClientEvent::Closed("the session has ended; join again".into());
    assert!(lab.seat(seat).take_events().contains(&ended));
}

#[test]
fn a_player_who_is_kicked_while_their_link_is_down_is_told_why_and_stays_out() {
    let mut lab = Lab::new(void(), 4);
    let seat = lab.join(link(100, 0.0));
    lab.run(1.0);
    lab.seat(seat).cut();
    let now = lab.now();
    lab.server().kick(PlayerId(0), now, "cheating");
    lab.run(4.0);
    lab.seat(seat).mend();
    lab.run(12.0);
    assert_eq!(lab.seat(seat).client().status(), Status::Closed("cheating".into()));
    assert_eq!(lab.server().players(), 0);
}

#[test]
fn a_kicked_player_is_told_why_in_plain_text() {
    let game = void().on_join(|game, player| {
        game.kick(game.get::<Player>(player).unwrap().id, "not\x1b[2J today\n")
    });
    let mut lab = Lab::new(game, 5);
    assert_eq!(refusal(&mut lab, void()), "not[2J today");
    assert_eq!(lab.server().players(), 0);
}

#[test]
fn a_client_of_another_build_is_refused_with_the_reason() {
    #[derive(Component, Clone)]
    struct Number(f32);

    let mut lab = Lab::new(void().server(|server| server.max_players = 1), 6);
    let disagree = |part| {
        format!("this client and the server disagree on {part}; use the same build for both")
    };
    assert_eq!(refusal(&mut lab, Game::new("chess")), r#"the server runs "yard", not "chess""#);
    let mut bare = Lab::new(Game::new("yard").replicate::<self::Number>(), 6);
    let other = Game::new("yard").replicate::<Number>();
    assert_eq!(refusal(&mut bare, other), disagree("the component `Number`"));
    assert_eq!(refusal(&mut lab, void().tick_rate(30)), disagree("the tick rate or gravity"));
    assert_eq!(refusal(&mut lab, void().message::<Note>()), disagree("the messages"));
    assert_eq!(refusal(&mut lab, void()), "Playing");
    assert_eq!(refusal(&mut lab, void()), "the server is full");
}

#[test]
fn a_token_admits_its_bearer_under_its_own_name_until_it_expires() {
    let mut lab = Lab::new(void().server(|server| server.token_key = Some(b"key".into())), 7);
    let bearing = |key: &[u8], seconds| {
        let token = sign_token(key, "yard", "Blue\u{202e}\n", None, Duration::from_secs(seconds));
        void().client(|client| (client.token, client.name) = (Some(token), "Admin".into()))
    };
    assert_eq!(refusal(&mut lab, void()), "this server needs a connect token");
    assert_eq!(
        refusal(&mut lab, bearing(b"guess", 99)),
        "the connect token is not valid for this server"
    );
    assert_eq!(refusal(&mut lab, bearing(b"key", 5)), "the connect token has expired");
    assert_eq!(refusal(&mut lab, bearing(b"key", 99)), "Playing");
    assert!(lab.take_events().contains(&ServerEvent::Joined(PlayerId(0), "Blue".into())));
}

#[test]
fn a_reader_that_takes_nothing_is_dropped_before_its_queue_grows() {
    let game = void()
        .server(|server| server.max_queued_bytes = 20_000)
        .on_server(|game| game.send(To::All, Note(0)));
    let mut lab = Lab::new(game, 8);
    let [slow, sound] = [(); 2].map(|()| (lab.join(link(50, 0.0)), lab.run(1.0)).0);
    lab.seat(slow).set_frame_rate(0);
    lab.run(30.0);
    assert!(
        lab.take_events()
            .contains(&ServerEvent::Left(PlayerId(0), "too far behind on messages".into()))
    );
    assert_eq!(lab.seat(sound).client().status(), Status::Playing);
}

#[test]
fn a_client_reports_its_life_in_order_and_a_hook_hears_of_the_servers() {
    let game = void().on_server_event(|server, event| {
        if let ServerEvent::Joined(player, _) = event {
            server.last_tick().0.world_mut().spawn(Number(u64::from(player.0) + 7));
        }
    });
    let mut lab = Lab::new(game, 9);
    let seat = lab.join(link(80, 0.0));
    lab.run(1.5);
    let (me, events) = (lab.seat(seat).me(), lab.seat(seat).take_events());
    let number = lab.world().find(&Number(7))[0];
    let [connected, spawned, by_hook, assigned, ready, ClientEvent::Ping(ping)] = &events[..]
    else {
        panic!("{events:?}")
    };
    let expected = [
        ClientEvent::Connected(PlayerId(0)),
        ClientEvent::Spawned(me),
        ClientEvent::Spawned(number),
        ClientEvent::Assigned(me),
        ClientEvent::Ready,
    ];
    assert_eq!([connected, spawned, by_hook, assigned, ready], expected.each_ref());
    assert!((78..=83).contains(&ping.as_millis()), "{ping:?}");
}

#[test]
fn despawning_a_players_entity_ends_the_session_and_all_that_it_owned() {
    let mut lab = Lab::new(void(), 10);
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    lab.world().spawn(Owner(PlayerId(0)));
    lab.world().despawn(me);
    lab.run(1.0);
    assert_eq!(
        lab.seat(seat).client().status(),
        Status::Closed("the game has removed this player".into())
    );
    assert_eq!(lab.world().query::<Entity>().count(), 0);
}

#[test]
fn a_players_entity_that_loses_its_owner_ends_that_session_alone() {
    let mut lab = Lab::new(void(), 11);
    let [seat, other] = [(); 2].map(|()| lab.join(link(50, 0.0)));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    lab.world().remove::<Owner>(me);
    lab.run(1.0);
    let [status, others] = [seat, other].map(|seat| lab.seat(seat).client().status());
    assert_eq!(status, Status::Closed("the game has removed this player".into()));
    assert_eq!(others, Status::Playing);
}

#[test]
fn a_room_seats_a_thousand_and_each_can_own_things() {
    let game = void().server(|server| server.max_players = 1001).on_join(|game, player| {
        let id = game.get::<Player>(player).unwrap().id;
        game.spawn_for(id, Tag("hat".into())).unwrap();
    });
    let mut lab = Lab::new(game, 1);
    for number in 0..1000 {
        lab.server().add_bot(&format!("Bot {number}"), |_, _| [].as_slice().into()).unwrap();
    }
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    assert_eq!((lab.server().players(), lab.world().tagged("hat").len()), (1001, 1001));
    let me = lab.seat(seat).me();
    assert_eq!(lab.world().get::<Player>(me).unwrap().id, PlayerId(1000));
}
