//! A player who is disconnected is told why, and comes back unless the reason is final.

use crate::yard::*;
use std::time::Duration;
use tickwind::net::{ServerEvent, Status, reason};
use tickwind::prelude::*;

fn joins(lab: &mut Lab) -> usize {
    lab.take_events().iter().filter(|event| matches!(event, ServerEvent::Joined(..))).count()
}

#[test]
fn a_player_joins_again_after_an_outage_that_outlasts_the_seat_and_sees_only_the_new_world() {
    let mut lab = Lab::new(void(), 1);
    let seat = lab.join(link(100, 0.05));
    let marker = |x| (Pose::at(x, 0.0, 0.0), Look::new(0xff0000).shape(Collider::Sphere(1.0)));
    let old = lab.world().spawn(marker(1.0));
    lab.run_until_playing();
    lab.break_link(seat);
    lab.world().despawn(old);
    lab.run(300.0);
    let lost = "Disconnected: the connection to the server was lost. Trying again...";
    assert_eq!((lab.seat(seat).notice().as_deref(), lab.server().players()), (Some(lost), 0));

    lab.world().spawn(marker(2.0));
    lab.seat(seat).mend();
    lab.run(8.0);
    assert_eq!((lab.seat(seat).notice(), joins(&mut lab)), (None, 2));
    assert!(lab.seat(seat).take_events().contains(&ClientEvent::Rejoined));
    let drawn: Vec<_> = lab.seat(seat).picture().map(|(_, pose)| pose.position.x).collect();
    assert_eq!(drawn, [2.0]);
}

#[test]
fn a_seat_that_is_kept_for_longer_than_the_client_waits_is_resumed() {
    let game = void().server(|server| server.resume_timeout = Duration::from_secs(120));
    let mut lab = Lab::new(game, 2);
    let seat = lab.join(link(100, 0.0));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    lab.break_link(seat);
    lab.run(60.0);
    assert!(matches!(lab.seat(seat).client().status(), Status::Closed(_)));
    lab.seat(seat).mend();
    lab.run(4.0);
    assert_eq!((lab.seat(seat).notice(), lab.seat(seat).me(), joins(&mut lab)), (None, me, 1));
    assert!(lab.seat(seat).take_events().contains(&ClientEvent::Resumed));
}

#[test]
fn a_player_waits_for_a_seat_on_a_full_server_and_asks_ever_less_often() {
    let mut lab = Lab::new(void().server(|server| server.max_players = 1), 3);
    let [first, second] = [(); 2].map(|()| (lab.join(link(50, 0.0)), lab.run(1.0)).0);
    lab.run(60.0);
    assert_eq!(
        lab.seat(second).notice().unwrap(),
        "Cannot join: the server is full. Trying again..."
    );
    let refusals =
        lab.take_events().iter().filter(|it| matches!(it, ServerEvent::Refused(..))).count();
    assert!((8..=12).contains(&refusals), "{refusals}");

    let now = lab.now();
    lab.server().kick(PlayerId(0), now, "make way");
    lab.run(30.0);
    assert_eq!(lab.seat(second).notice(), None);
    assert_eq!(lab.seat(first).notice().unwrap(), "Disconnected: make way.");
    assert!(!lab.take_events().iter().any(|it| matches!(it, ServerEvent::Refused(..))));
}

#[test]
fn players_come_back_after_the_server_stops_and_after_idling() {
    let mut lab = Lab::new(void().server(|server| server.idle_timeout = Duration::from_secs(5)), 4);
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    let now = lab.now();
    lab.server().kick_all(now, reason::STOPPED);
    lab.run(0.5);
    let stopped = "Disconnected: the server has stopped. Trying again...";
    assert_eq!(lab.seat(seat).notice().unwrap(), stopped);
    lab.run(3.0);
    assert_eq!((lab.seat(seat).notice(), joins(&mut lab)), (None, 2));

    lab.seat(seat).set_frame_rate(0);
    lab.run(10.0);
    assert_eq!(lab.server().players(), 0);
    lab.seat(seat).set_frame_rate(60);
    lab.run(5.0);
    assert_eq!((lab.seat(seat).notice(), joins(&mut lab)), (None, 1));
}

#[test]
fn a_client_of_another_build_knows_that_and_does_not_ask_again() {
    let mut lab = Lab::new(void(), 5);
    let seat = lab.join_with(void().tick_rate(30), link(50, 0.0));
    lab.run(30.0);
    let Status::Closed(cause) = lab.seat(seat).client().status() else { panic!("it was let in") };
    assert!(reason::is_other_build(&cause), "{cause}");
    assert_eq!(lab.take_events().len(), 1);
}
