//! A match that goes on under the next build of its game.

use crate::yard::*;
use std::time::Duration;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Simulation};

mod before {
    use super::*;

    #[derive(Component, Clone)]
    pub struct Satchel {
        pub coins: u32,
        pub lint: u32,
    }
}

mod after {
    use super::*;

    #[derive(Component, Clone)]
    pub struct Satchel {
        pub coins: u32,
    }
}

#[test]
fn players_and_bots_carry_on_as_who_they_were_and_one_who_stays_away_leaves() {
    let game = || {
        yard()
            .bots(0, |_, _| Stick::default())
            .server(|it| it.loading_timeout = Duration::from_secs(9))
    };
    let first = game().on_join(|game, it| game.insert(it, before::Satchel { coins: 7, lint: 1 }));
    let mut old = Lab::new(first, 1);
    old.add_bots(2);
    let [stays, _goes] = [(); 2].map(|()| old.join(link(50, 0.0)));
    old.run_until_playing();
    old.seat(stays).script(|_| walking(3.0, 0.0));
    old.run(1.0);
    let (me, now) = (old.seat(stays).me(), old.now());
    let (place, save) = (position(old.world(), me), old.server().simulation().save().unwrap());
    let seats = old.server().hand_over(now);
    let mut journey = None;
    old.run_watching(1.0, |lab, _| journey = journey.take().or(lab.seat(stays).client().journey()));

    let second = || game().register::<after::Satchel>();
    let mut new =
        Lab::with(second(), |rules| Simulation::reload(rules, &save, Assets::default()).unwrap());
    new.server().take_over(seats, Duration::ZERO);
    new.add_bots(1);
    new.run(3.0);
    assert_eq!(new.server().players(), 3);
    let seat = new.join_with(second().client(|client| client.journey = journey), link(50, 0.0));
    new.run_until_playing();
    assert_eq!(
        (new.seat(seat).me(), new.world().get::<after::Satchel>(me).unwrap().coins),
        (me, 7)
    );
    assert!(position(new.world(), me).distance(place) < 0.01);
    new.run(9.0);
    assert_eq!((new.server().players(), new.seat(seat).me()), (2, me));
}
