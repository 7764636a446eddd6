//! A player who is known again: after a reload, in a second tab, and when banned.

use crate::yard::*;
use std::time::Duration;
use tickwind::net::{ServerEvent, reason, sign_token};
use tickwind::prelude::*;

#[derive(Component, Clone)]
struct Go(String);

#[derive(Component, Clone)]
struct Punish(String, Option<u64>);

fn game() -> Game {
    yard().on_message(|game, player, Go(room)| game.insert(player, Travel::to(&room))).on_message(
        |game, _, Punish(id, seconds)| {
            game.ban(&Account(id), "no shoving", seconds.map(Duration::from_secs))
        },
    )
}

fn playing(game: Game, seats: usize) -> Lab {
    let mut lab = Lab::new(game, 1);
    (0..seats).for_each(|_| _ = lab.join(link(40, 0.0)));
    lab.run_until_playing();
    lab
}

fn accounts(lab: &mut Lab, room: &str) -> Vec<Account> {
    lab.room(room).unwrap().simulation().world().query::<&Account>().iter().cloned().collect()
}

#[test]
fn a_guest_has_one_id_at_every_visit_and_under_any_name() {
    let mut lab = playing(game(), 2);
    let before = accounts(&mut lab, "main");
    assert!(before[0] != before[1] && before.iter().all(Account::is_guest));
    lab.seat(0).frame(|frame| frame.set_name("Someone else"));
    lab.run(0.1);
    lab.reload(0);
    lab.run_until_playing();
    let (me, world) = (lab.seat(0).me(), lab.world());
    assert_eq!(world.get::<Player>(me).unwrap().name, "Someone else");
    assert_eq!(*world.get::<Account>(me).unwrap(), before[0]);
    assert_eq!(lab.server().players(), 2);
}

#[test]
fn a_reload_takes_up_the_same_entity_in_the_room_that_it_had_travelled_to() {
    let mut lab = playing(game(), 1);
    lab.seat(0).frame(|frame| frame.send(Go("attic".into())));
    lab.run(1.0);
    lab.seat(0).script(|_| walking(3.0, 0.0));
    lab.run(1.0);
    let me = lab.seat(0).me();
    lab.reload(0);
    let mut most = 0;
    lab.run_watching(30.0, |lab, _| {
        most = most.max(lab.server().players() + lab.room("attic").unwrap().players())
    });
    let client = lab.seat(0).client();
    assert_eq!((most, client.room(), client.me()), (1, Some("attic"), Some(me)));
    assert!(lab.seat(0).frame(|frame| frame.pose(me).unwrap().position.x) > 2.0);
}

#[test]
fn one_who_leaves_on_purpose_is_not_put_back_though_the_goodbye_is_lost() {
    let mut lab = playing(game(), 1);
    lab.seat(0).frame(|frame| frame.send(Go("attic".into())));
    lab.run(1.0);
    lab.seat(0).cut();
    lab.seat(0).mend();
    lab.seat(0).frame(|frame| frame.join(Destination::online()));
    lab.run(1.0);
    assert_eq!(lab.seat(0).client().room(), Some("main"));
    assert_eq!(lab.room("attic").unwrap().players(), 0);
}

#[test]
fn one_whom_on_join_has_told_something_joins_afresh_and_is_told_again() {
    let greet = |game: &mut Authority, player| {
        game.send(To::One(game.get::<Player>(player).unwrap().id), Note(7))
    };
    let mut lab = playing(game().on_join(greet), 1);
    lab.seat(0).take_events();
    lab.reload(0);
    lab.run(2.0);
    let is_note = |event: &ClientEvent| matches!(event, ClientEvent::Message(it) if it.open() == Some(Note(7)));
    assert!(lab.seat(0).take_events().iter().any(is_note));
    assert_eq!(lab.server().players(), 1);
}

#[test]
fn a_second_tab_takes_over_and_the_first_is_told_and_stays_out() {
    let mut lab = playing(game(), 1);
    let (me, tab) = (lab.seat(0).me(), lab.open_tab(0, Destination::online()));
    lab.run(30.0);
    assert_eq!(lab.seat(0).connection().final_reason(), Some(reason::TAKEN_OVER));
    assert!(
        lab.seat(0).texts().iter().any(|text| text.contains("joined again from somewhere else"))
    );
    assert_eq!((lab.seat(tab).me(), lab.server().players()), (me, 1));
    assert!(!lab.take_events().iter().any(|it| matches!(it, ServerEvent::Left(..))));
}

#[test]
fn a_ban_reaches_another_room_outlasts_a_restart_and_runs_out() {
    let mut lab = playing(game(), 2);
    lab.seat(1).frame(|frame| frame.send(Go("attic".into())));
    lab.run(1.0);
    let Account(id) = accounts(&mut lab, "attic").remove(0);
    lab.seat(0).frame(|frame| frame.send(Punish(id, Some(20))));
    lab.run(3.0);
    assert_eq!(lab.seat(1).connection().final_reason(), Some("no shoving"));
    lab.restart();
    for (wait, refusal) in [(5.0, Some("no shoving")), (15.0, None)] {
        lab.run(wait);
        lab.reload(1);
        lab.run(1.0);
        assert_eq!(lab.seat(1).connection().final_reason(), refusal);
    }
    assert_eq!(lab.server().players(), 2);
}

#[test]
fn a_token_that_fills_several_datagrams_is_taken_over_a_lossy_link() {
    let long = "g".repeat(3000);
    let audience = long.clone();
    let server = game().server(|it| {
        (it.token_key, it.token_audience, it.admits_guests) =
            (Some(b"key".into()), Some(audience), true)
    });
    let mut lab = playing(server, 1);
    let token = sign_token(b"key", &long, "Ann", None, Duration::from_secs(99));
    lab.join_with(game().client(|it| it.token = Some(token)), link(40, 0.3));
    lab.run_until_playing();
    assert!(accounts(&mut lab, "main").contains(&Account("Ann".into())));
}
