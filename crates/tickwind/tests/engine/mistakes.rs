//! Calls that could have no effect where they are made: each works, or says so once, with the mend.

use crate::yard::*;
use std::sync::{Arc, Mutex};
use tickwind::prelude::*;

fn played(game: Game) -> Lab {
    let mut lab = Lab::new(game, 1);
    lab.join(link(50, 0.0));
    lab.run(2.0);
    lab
}

#[test]
fn dt_adds_up_to_the_time_that_has_passed_in_frames_and_in_input() {
    let totals = Arc::new(Mutex::new([0.0; 2]));
    let (in_frames, in_input) = (totals.clone(), totals.clone());
    let game = Game::new("clocks")
        .on_frame(move |frame| in_frames.lock().unwrap()[0] += frame.dt())
        .input(move |frame| {
            in_input.lock().unwrap()[1] += frame.dt();
            Stick::default()
        });
    let mut lab = played(game);
    lab.seat(0).set_frame_rate(144);
    lab.run(2.0);
    *totals.lock().unwrap() = [0.0; 2];
    lab.run(3.0);
    let totals = *totals.lock().unwrap();
    assert!(totals.iter().all(|total| (total - 3.0).abs() < 0.1), "{totals:?}");
}

#[test]
fn an_effect_from_the_server_reaches_once_each_player_who_sees_its_source() {
    let game = yard().interest(Interest::within(20.0)).on_message(|game, player, Note(case)| {
        let source = match case {
            0 => player,
            1 => game.spawn((Pose::IDENTITY, Tag::new("spark"))),
            2 => game.tagged("spark").into_iter().inspect(|&it| game.despawn(it)).last().unwrap(),
            _ => game.spawn(()),
        };
        game.effect(source, Note(case));
    });
    let mut lab = played(game);
    lab.join(link(50, 0.0));
    lab.run_until_playing();
    for case in [0, 1, 2, 3, 3] {
        lab.seat(0).frame(|frame| frame.send(Note(case)));
        lab.run(1.0);
    }
    let heard = [0, 1].map(|seat| {
        let open =
            |event| if let ClientEvent::Effect(_, it) = event { it.open::<Note>() } else { None };
        lab.seat(seat).take_events().into_iter().filter_map(open).map(|it| it.0).collect::<Vec<_>>()
    });
    assert_eq!(heard, [vec![0, 1, 2], vec![]]);
    assert!(matches!(&faults(&mut lab)[..], [only] if only.contains("an effect reaches nobody")));
}

#[test]
fn a_predicted_system_that_uses_what_is_not_replicated_is_told_once() {
    fn count(game: &mut Predicted) {
        assert!(game.query::<(&Note, &Number)>().count() < 2);
    }
    let game = || {
        let read_on_the_server = |game: &mut Authority| assert!(game.query::<&Note>().count() < 2);
        void().on_join(|game, it| game.insert(it, Note(0))).on_server(read_on_the_server)
    };
    let said = faults(&mut played(game().predict(count)));
    assert!(
        matches!(&said[..], [only] if only.contains("::count` uses `Note`") && only.contains(".replicate::<Note>()")),
        "{said:?}"
    );
    assert_eq!(faults(&mut played(game().predict(count).replicate::<Note>())), [""; 0]);
    assert_eq!(faults(&mut played(game().predict(|_| {}))), [""; 0]);
}

#[test]
#[should_panic = "the input is `Stick`, but the bots give `Guess`"]
fn bots_of_another_type_than_the_input_are_refused() {
    #[derive(Component, Clone, Default)]
    struct Guess;

    Lab::new(void().bots(1, |_, _| Guess), 1);
}

#[test]
fn a_body_on_a_character_is_reported_once() {
    let game = yard().on_join(|game, it| game.insert(it, Body::dynamic(Collider::Sphere(1.0))));
    let mut lab = played(game);
    lab.seat(0).script(restless);
    lab.run(1.0);
    assert!(matches!(&faults(&mut lab)[..], [only] if only.contains("a `Body` does nothing")));
}

#[test]
fn the_first_tick_sees_what_start_up_changed_and_sent() {
    let game = void()
        .on_start(|game| {
            game.spawn(Number(0));
            game.send_event(Note(5));
        })
        .on_server_in(Phase::Late, |game| {
            let sent: u32 = game.events::<Note>().map(|note| note.0).sum();
            let changed = game.query::<Entity>().changed::<Number>().entities();
            changed.into_iter().for_each(|it| game.insert(it, Note(sent)));
        });
    let mut simulation = simulation_of(game);
    (0..3).for_each(|_| simulation.step(&[]).unwrap());
    assert_eq!(simulation.world().query::<&Note>().iter().next(), Some(&Note(5)));
}
