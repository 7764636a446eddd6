//! Many worlds on one server, and players who travel between them.

use crate::yard::{Stick, link, yard};
use std::time::Duration;
use tickwind::net::{ServerEvent, Status, sign_token};
use tickwind::prelude::*;

const KEY: &[u8] = b"the key of this hotel";

#[derive(Component, Clone)]
struct GoTo(String);

fn hotel() -> Game {
    yard().on_message(|game, player, GoTo(room)| game.insert(player, Travel::to(&room)))
}

fn send_to(lab: &mut Lab, seat: usize, room: &str) {
    lab.seat(seat).frame(|frame| frame.send(GoTo(room.into())));
    lab.run(3.0);
}

fn players(lab: &mut Lab, room: &str) -> usize {
    lab.room(room).map_or(0, |server| server.players())
}

#[test]
fn a_traveller_keeps_its_name_over_a_bad_link_and_sees_only_the_new_room() {
    let mut lab = Lab::new(hotel().open_rooms(|name| name == "cellar"), 1);
    let ann = lab.join_with(hotel().client(|client| client.name = "Ann".into()), link(150, 0.1));
    for room in ["main", "main", "cellar"] {
        lab.join_room(room, link(20, 0.0));
    }
    lab.run_until_playing();
    lab.run(1.0);
    assert_eq!((players(&mut lab, "main"), lab.seat(ann).picture().count()), (3, 3));

    send_to(&mut lab, ann, "cellar");
    assert_eq!([players(&mut lab, "main"), players(&mut lab, "cellar")], [2, 2]);
    let seat = lab.seat(ann);
    assert_eq!((seat.client().status(), seat.client().room()), (Status::Playing, Some("cellar")));
    let events = seat.take_events();
    assert!(events.contains(&ClientEvent::Travelled("cellar".into())));
    assert!(!events.iter().any(|event| matches!(event, ClientEvent::Closed(_))));
    let me = seat.me();
    assert_eq!(seat.frame(|frame| frame.get::<Player>(me).unwrap().name.clone()), "Ann");
    assert_eq!(seat.picture().count(), 2, "something of the old room is still drawn");
}

#[test]
fn a_lost_link_is_resumed_in_the_room_that_was_travelled_to() {
    let mut lab = Lab::new(hotel(), 2);
    let seat = lab.join(link(50, 0.0));
    lab.seat(seat).script(|_| Stick::default());
    lab.run_until_playing();
    send_to(&mut lab, seat, "attic");
    let me = lab.seat(seat).me();
    lab.seat(seat).cut();
    lab.seat(seat).mend();
    lab.run(6.0);
    assert_eq!((lab.seat(seat).client().status(), lab.seat(seat).me()), (Status::Playing, me));
    assert_eq!([players(&mut lab, "main"), players(&mut lab, "attic")], [0, 1]);
}

#[test]
fn a_player_whose_link_is_lost_just_as_it_is_sent_on_still_arrives() {
    let mut lab = Lab::new(hotel(), 5);
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    lab.seat(seat).cut();
    lab.world().insert(me, Travel::to("attic"));
    lab.run(1.0);
    assert_eq!(players(&mut lab, "main"), 0);
    lab.seat(seat).mend();
    lab.run(6.0);
    assert_eq!(
        (lab.seat(seat).client().status(), players(&mut lab, "attic")),
        (Status::Playing, 1)
    );
}

#[test]
fn a_token_for_one_room_opens_no_other_unless_the_game_sends_the_player_there() {
    let mut lab = Lab::new(hotel().server(|server| server.token_key = Some(KEY.into())), 3);
    let token = sign_token(KEY, "yard", "Bo", Some("lobby"), Duration::from_secs(60));
    let [guest, intruder] = ["lobby", "vault"].map(|room| {
        let game = hotel().client(|client| {
            (client.token, client.room) = (Some(token.clone()), Some(room.into()));
        });
        lab.join_with(game, link(20, 0.0))
    });
    lab.run(2.0);
    let refusal = Status::Closed("the connect token is for another room".into());
    assert_eq!(lab.seat(intruder).client().status(), refusal);
    send_to(&mut lab, guest, "vault");
    assert_eq!([players(&mut lab, "lobby"), players(&mut lab, "vault")], [0, 1]);
}

#[test]
fn a_journey_to_what_cannot_be_a_room_is_logged_and_not_made() {
    for name in ["", "../up", "a b", "é", &"x".repeat(33)] {
        let mut lab = Lab::new(hotel(), 4);
        let seat = lab.join(link(0, 0.0));
        lab.run_until_playing();
        send_to(&mut lab, seat, name);
        assert_eq!(lab.seat(seat).client().room(), Some("main"));
        let logged = |event: &ServerEvent| matches!(event, ServerEvent::Error(text) if text.contains("room name"));
        assert!(lab.take_events().iter().any(logged), "{name}");
    }
}

#[test]
fn asking_for_a_room_by_name_passes_no_gate_and_still_gathers_a_party() {
    let mut lab = Lab::new(hotel(), 6);
    let early = lab.join_room("vault", link(20, 0.0));
    let member = lab.join(link(20, 0.0));
    lab.run_until_playing();
    send_to(&mut lab, member, "vault");
    let late = lab.join_room("vault", link(20, 0.0));
    lab.run_until_playing();
    let mut room = |seat| lab.seat(seat).frame(|frame| frame.world().room().to_owned());
    assert_eq!([early, member, late].map(&mut room), ["main.vault", "vault", "main.vault"]);
    assert_eq!([players(&mut lab, "vault"), players(&mut lab, "main.vault")], [1, 2]);

    send_to(&mut lab, member, "main.vault");
    assert_eq!(players(&mut lab, "main.vault"), 3);
}

#[test]
fn a_name_that_the_game_has_changed_goes_along() {
    const TITLE: &str = "Ann, first of her name and keeper of the keys";
    for key in [None, Some(KEY.to_vec())] {
        let mut lab = Lab::new(hotel().server(|server| server.token_key = key), 7);
        let token = sign_token(KEY, "yard", "Ann", None, Duration::from_secs(60));
        let ann = lab.join_with(hotel().client(|client| client.token = Some(token)), link(20, 0.0));
        lab.run_until_playing();
        let me = lab.seat(ann).me();
        lab.world().get_mut::<Player>(me).unwrap().name = TITLE.into();
        for room in ["attic", "cellar"] {
            send_to(&mut lab, ann, room);
            let me = lab.seat(ann).me();
            assert_eq!(lab.seat(ann).frame(|it| it.get::<Player>(me).unwrap().name.clone()), TITLE);
        }
    }
}
