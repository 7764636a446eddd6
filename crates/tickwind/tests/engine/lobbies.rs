//! Finding each other and playing rounds, through the ready-made screens of the `sumo` example.

#[path = "../../examples/sumo.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod sumo;

use crate::yard::link;
use tickwind::lobbies::Stage;
use tickwind::prelude::*;

fn in_the_hall(names: &[&str]) -> Lab {
    let mut lab = Lab::new(sumo::game(), 1);
    for name in names {
        let seat = lab.visit(link(60, 0.02));
        lab.run(0.1);
        lab.seat(seat).fill("Name", name);
        lab.seat(seat).press("Play");
    }
    lab.run_until_playing();
    lab.run(0.1);
    lab
}

fn press(lab: &mut Lab, seats: &[usize], label: &str) {
    seats.iter().for_each(|&seat| lab.seat(seat).press(label));
    lab.run(1.5);
}

#[track_caller]
fn sees(lab: &mut Lab, seat: usize, text: &str) {
    let texts = lab.seat(seat).texts();
    assert!(texts.contains(&text), "{text:?} is not among {texts:?}");
}

fn code(lab: &mut Lab, seat: usize) -> String {
    lab.seat(seat).frame(|frame| frame.round().unwrap().code.clone())
}

fn stage(lab: &mut Lab, seat: usize) -> Stage {
    lab.seat(seat).frame(|frame| frame.round().unwrap().stage)
}

/// Has a seat roll off the ring, and waits for the results.
fn lose(lab: &mut Lab, seat: usize) {
    lab.seat(seat).script(|_| sumo::Controls { roll: Vec2::Y });
    lab.run(4.0);
    lab.seat(seat).script(|_| sumo::Controls::default());
}

#[test]
fn two_meet_by_a_code_play_twice_and_keep_their_winnings_through_a_restart() {
    let mut lab = in_the_hall(&["Ann", "Bo"]);
    press(&mut lab, &[0], "Private room");
    let code = code(&mut lab, 0);
    sees(&mut lab, 0, &code);
    sees(&mut lab, 0, "Waiting for 1 more to join.");
    lab.run(3.0);
    sees(&mut lab, 1, "No public room is open.");

    lab.seat(1).fill("Code", "BBBBBB");
    press(&mut lab, &[1], "Join");
    sees(&mut lab, 1, "There is no such room. It may have closed.");
    lab.seat(1).fill("Code", &code.to_lowercase());
    press(&mut lab, &[1], "Join");
    press(&mut lab, &[0], "Ready");
    lab.run(40.0);
    sees(&mut lab, 0, "is not ready");
    press(&mut lab, &[1], "Ready");
    sees(&mut lab, 0, "2");
    lab.run(2.0);
    lose(&mut lab, 1);
    ["Results", "Ann", "10"].iter().for_each(|text| sees(&mut lab, 1, text));

    press(&mut lab, &[0, 1], "Again");
    lab.run(2.0);
    assert_eq!(stage(&mut lab, 0), Stage::Playing);
    lose(&mut lab, 1);
    lab.restart();
    lab.run(5.0);
    ["Coins: 22", "Ann has won 2", "Quick play"].iter().for_each(|text| sees(&mut lab, 0, text));
    sees(&mut lab, 1, "Coins: 2");
}

#[test]
fn those_who_ask_for_quick_play_in_one_tick_fill_rooms_by_mode() {
    let mut lab = in_the_hall(&["A", "B", "C", "D", "E", "F"]);
    lab.seat(5).frame(|frame| frame.send(tickwind::lobbies::FindRoom::QuickPlay("Brawl".into())));
    press(&mut lab, &[0, 1, 2, 3, 4], "Quick play");
    let codes: Vec<_> = (0..6).map(|seat| code(&mut lab, seat)).collect();
    let mut sizes: Vec<_> =
        codes.iter().map(|own| codes.iter().filter(|it| *it == own).count()).collect();
    sizes.sort();
    assert_eq!(sizes, [1, 1, 2, 2, 2, 2]);
    sees(&mut lab, 5, "Brawl");
}

#[test]
fn a_late_joiner_finds_the_room_in_the_list_watches_and_plays_the_next_round() {
    let mut lab = in_the_hall(&["Ann", "Bo", "Cy"]);
    press(&mut lab, &[0, 1], "Quick play");
    press(&mut lab, &[0, 1], "Ready");
    lab.run(6.0);
    ["Duel, 2 of 2", "Rounds: 1"].iter().for_each(|text| sees(&mut lab, 2, text));
    let watch = format!("Watch {}", code(&mut lab, 0));
    press(&mut lab, &[2], &watch);
    assert!(lab.seat(2).texts().iter().any(|it| ["Watching Ann", "Watching Bo"].contains(it)));
    assert_eq!(lab.seat(2).picture().count(), 3);

    lose(&mut lab, 1);
    press(&mut lab, &[1], "Leave the room");
    sees(&mut lab, 1, "Quick play");
    press(&mut lab, &[0, 2], "Again");
    lab.run(3.0);
    assert!(lab.seat(2).frame(|frame| frame.has::<Body>(frame.me().unwrap())));
}

#[test]
fn an_invitation_leads_to_the_room_and_a_reload_keeps_a_player_in_the_round() {
    let mut lab = in_the_hall(&["Ann", "Bo"]);
    press(&mut lab, &[0], "Private room");
    let (code, invitation) = (code(&mut lab, 0), lab.seat(0).frame(|frame| frame.invitation()));
    assert_eq!(invitation, Some(format!("http://lab.test/?code={code}")));
    lab.seat(1).frame(|frame| frame.join(Destination::online().code(&code)));
    lab.run(2.0);
    press(&mut lab, &[0, 1], "Ready");
    lab.run(3.0);
    lab.reload(1);
    lab.run(2.0);
    assert_eq!(stage(&mut lab, 1), Stage::Playing);
    assert!(lab.seat(1).frame(|frame| frame.has::<Body>(frame.me().unwrap())));
}

#[test]
fn an_invitation_in_a_second_tab_leads_away_from_the_first_ones_room() {
    let mut lab = in_the_hall(&["Ann", "Bo"]);
    press(&mut lab, &[0, 1], "Private room");
    let wanted = code(&mut lab, 0);
    let tab = lab.open_tab(1, Destination::online().code(&wanted));
    lab.run(4.0);
    assert_eq!(code(&mut lab, tab), wanted);
}

#[test]
fn a_public_room_starts_without_one_who_never_gets_ready() {
    let mut lab = in_the_hall(&["Ann", "Bo", "Cy"]);
    (0..3).for_each(|seat| {
        lab.seat(seat)
            .frame(|frame| frame.send(tickwind::lobbies::FindRoom::QuickPlay("Brawl".into())))
    });
    lab.run(1.5);
    press(&mut lab, &[0, 1], "Ready");
    sees(&mut lab, 2, "Starting in 29 s with those who are ready.");
    lab.run(33.0);
    sees(&mut lab, 2, "Next");
}

#[test]
fn bots_start_no_round_while_the_only_person_is_not_ready() {
    let mut lab = Lab::new(sumo::game(), 1);
    let seat = lab.join(link(60, 0.0));
    lab.run_until_playing();
    lab.seat(seat).frame(|frame| frame.send(tickwind::lobbies::FindRoom::Public("Brawl".into())));
    lab.run(2.0);
    let room = lab.seat(seat).frame(|frame| frame.room().to_owned());
    for name in ["One", "Two"] {
        let think = |_: &Observer, _| tickwind::sim::Packed::of(&sumo::Controls::default());
        lab.room(&room).unwrap().add_bot(name, think);
    }
    lab.run(40.0);
    assert_eq!(stage(&mut lab, seat), Stage::Gathering);
    press(&mut lab, &[seat], "Ready");
    assert_eq!(stage(&mut lab, seat), Stage::Countdown);
}
