//! Shared values and leaderboards, from a game's systems.

use crate::yard::*;
use tickwind::net::ServerEvent;
use tickwind::prelude::*;
use tickwind::store::Kind;

#[derive(Component, Clone, Default)]
struct Counter(u64);

#[derive(Component, Clone)]
struct Drawn(u64);

#[derive(Component, Clone)]
struct Lap(i64);

#[derive(Component, Clone, Debug, PartialEq)]
struct Board(Vec<(u64, String, i64)>);

#[test]
fn rooms_that_update_one_value_each_get_a_number_of_their_own_once_even_under_the_sync_test() {
    let game = void()
        .on_server(|game| {
            if (100..150).contains(&game.tick().0) {
                game.update_value("tickets", |counter: &mut Counter| {
                    counter.0 += 1;
                    Drawn(counter.0)
                });
            }
        })
        .on_order(|game, Drawn(number)| _ = game.spawn(Number(number)));
    let mut lab = Lab::new(game, 1);
    lab.server().last_tick().0.set_sync_test(true);
    lab.join_room("other", link(20, 0.0));
    lab.run(2.0);
    lab.set_store_down(true);
    lab.run(2.0);
    lab.set_store_down(false);
    lab.run(1.0);
    let numbers = |room| {
        lab.room(room)
            .unwrap()
            .simulation()
            .world()
            .query::<&Number>()
            .iter()
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    let mut drawn = ["main", "other"].map(numbers).concat();
    drawn.sort();
    assert_eq!(drawn, (1..=100).collect::<Vec<_>>());
}

#[test]
fn a_value_of_another_type_or_a_function_that_panics_is_reported_and_changes_nothing() {
    let game = void()
        .on_start(|game| {
            game.update_value("total", |counter: &mut Counter| counter.0 = 5);
            game.update_value("total", |stick: &mut Stick| stick.button = true);
            game.update_value::<Counter, _, ()>("total", |_| panic!("on purpose"));
            game.with_store(|store| {
                store.delete(Kind::Value.key("total"))?;
                store.delete(Kind::Value.key("k".repeat(300)))
            });
            game.read_value("total", |counter: Option<Counter>| Drawn(counter.unwrap().0));
        })
        .on_order(|game, Drawn(number)| _ = game.spawn(Number(number)));
    let mut lab = Lab::new(game, 1);
    lab.run(0.1);
    assert_eq!(lab.world().find(&Number(5)).len(), 1);
    let faults = lab.take_events();
    assert_eq!(faults.len(), 3);
    for (fault, cause) in faults.iter().zip(["not a \"Stick\"", "panicked", "at most 256 bytes"]) {
        assert!(matches!(fault, ServerEvent::Error(text) if text.contains(cause)), "{fault:?}");
    }
}

#[test]
fn a_board_keeps_each_players_best_lap_and_leaves_bots_out() {
    let game = void()
        .bots(0, |_, _| Stick::default())
        .on_join(|game, player| game.submit_score("laps", player, Scoring::Lowest, 99))
        .on_message(|game, player, Lap(time)| {
            game.submit_score("laps", player, Scoring::Lowest, time);
            game.read_leaders("laps", 9, |top| {
                Board(top.into_iter().map(|it| (it.place, it.name, it.points)).collect())
            });
        })
        .on_order(|game, board: Board| game.insert_resource(board));
    let mut lab = Lab::new(game, 1);
    (0..3).for_each(|_| _ = lab.join(link(20, 0.0)));
    lab.run_until_playing();
    lab.add_bots(1);
    for (seat, time) in [(2, 40), (0, 30), (1, 40), (0, 70)] {
        lab.seat(seat).frame(|frame| frame.send(Lap(time)));
        lab.run(0.3);
    }
    let name =
        |lab: &mut Lab, seat| format!("Player {}", lab.seat(seat).client().player().unwrap().0 + 1);
    let expected = [(1, 0, 30), (2, 2, 40), (2, 1, 40)]
        .map(|(place, seat, time)| (place, name(&mut lab, seat), time));
    assert_eq!(*lab.world().resource::<Board>().unwrap(), Board(expected.into()));
}
