//! Who gets a seat, and under what name.

use crate::yard::{link, void};
use std::collections::BTreeSet;
use std::time::Duration;
use tickwind::net::{Status, sign_token};
use tickwind::prelude::*;

fn guarded(seats: usize) -> Lab {
    let game = void().server(|it| (it.token_key, it.max_players) = (Some(b"key".into()), seats));
    Lab::new(game, 1)
}

fn join_as(lab: &mut Lab, name: &str) -> usize {
    let token = sign_token(b"key", "yard", name, None, Duration::from_secs(99));
    let seat = lab.join_with(void().client(|client| client.token = Some(token)), link(20, 0.0));
    lab.run(1.0);
    seat
}

fn names(lab: &mut Lab) -> BTreeSet<String> {
    lab.world().query::<&Player>().iter().map(|player| player.name.clone()).collect()
}

#[test]
fn one_token_holds_one_seat_and_its_latest_bearer_has_it() {
    let mut lab = guarded(2);
    let first = join_as(&mut lab, "Ann");
    let others = ["Ann", "Bo", "Ann"].map(|name| join_as(&mut lab, name));
    lab.run(10.0);
    let ousted = Status::Closed("this player has joined again from somewhere else".into());
    assert_eq!(lab.seat(first).client().status(), ousted);
    let statuses = others.map(|seat| lab.seat(seat).client().status());
    assert_eq!(statuses, [ousted, Status::Playing, Status::Playing]);
    assert_eq!(names(&mut lab), ["Ann".into(), "Bo".into()].into());
}

#[test]
fn a_tokens_name_is_kept_whole_or_refused() {
    let mut lab = guarded(4);
    let long = ["a", "b"].map(|end| format!("someone.with.a.long.address@example.{end}"));
    long.iter().for_each(|name| _ = join_as(&mut lab, name));
    assert_eq!(names(&mut lab), long.into());
    let seat = join_as(&mut lab, &"x".repeat(129));
    let refusal = Status::Closed("the connect token's name is over 128 bytes".into());
    assert_eq!(lab.seat(seat).client().status(), refusal);
}

#[test]
fn guests_whose_names_differ_only_past_the_limit_stay_apart() {
    let mut lab = Lab::new(void(), 1);
    for end in ["a", "b"] {
        let name = "é".repeat(50) + end;
        lab.join_with(void().client(|client| client.name = name), link(20, 0.0));
    }
    lab.run_until_playing();
    let names = names(&mut lab);
    assert_eq!(names.len(), 2);
    assert!(names.iter().all(|it| it.chars().count() == 24 && it.starts_with("éééé")), "{names:?}");
}

#[test]
fn a_client_from_other_source_is_refused_unless_both_give_one_version() {
    /// Stands for the same type in a crate in which some constant has been changed.
    #[derive(Data, Clone)]
    struct Speed<const SOURCE: u64>(f32);

    impl<const SOURCE: u64> Component for Speed<SOURCE> {
        const NAME: &str = "Speed";
        const SOURCE_HASH: u64 = SOURCE;
    }

    let status = |server: Game, client: Game| {
        let mut lab = Lab::new(server.replicate::<Speed<1>>(), 1);
        let seat = lab.join_with(client.replicate::<Speed<2>>(), link(20, 0.0));
        lab.run(1.0);
        lab.seat(seat).client().status()
    };
    let refusal = |part| {
        let cause = format!("this client and the server disagree on {part}");
        Status::Closed(cause + "; use the same build for both")
    };
    assert_eq!(status(void(), void()), refusal("the game's code"));
    assert_eq!(status(void().version("1"), void().version("2")), refusal("the game's version"));
    assert_eq!(status(void().version("1"), void().version("1")), Status::Playing);
}
