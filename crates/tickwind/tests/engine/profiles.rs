//! Profiles and kept rooms: that nothing in them is lost or doubled.

use crate::yard::*;
use tickwind::net::{ServerEvent, reason};
use tickwind::prelude::*;
use tickwind::sim::files::Replay;
use tickwind::store::Kind;

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Bag {
    gems: u32,
    /// Counts the ticks played.
    age: u32,
}

/// A gem on the floor.
#[derive(Component, Clone)]
struct Gem;

#[derive(Component, Clone, Debug, PartialEq)]
struct CameBy(String);

#[derive(Component, Clone)]
enum Deed {
    Go(String),
    Lead(String),
    Earn,
    /// Gives a gem away and is despawned, in one tick.
    Perish,
    Drop,
    Bank,
}

#[derive(Component, Clone)]
struct Banked(u32);

fn act(game: &mut Authority, player: Entity, deed: Deed) {
    let players = game.query::<&Player>().entities();
    let others = players.into_iter().filter(move |&it| it != player);
    let mut bag = game.get::<Bag>(player).unwrap().clone();
    match deed {
        Deed::Go(room) => game.insert(
            player,
            Travel::to(&room).carrying(CameBy("stairs".into())).carrying(bag.clone()),
        ),
        Deed::Lead(room) => game.insert(player, Travel::to(&room).with(others)),
        Deed::Earn => bag.gems += 1,
        Deed::Perish => {
            bag.gems -= 1;
            others.take(1).for_each(|heir| game.get_mut::<Bag>(heir).unwrap().gems += 1);
            game.despawn(player);
        }
        Deed::Drop => {
            bag.gems -= 1;
            game.spawn(Gem);
        }
        Deed::Bank => game.keep_now(Banked(bag.age)),
    }
    game.set(player, bag);
}

fn game() -> Game {
    void()
        .on_join(|game, player| {
            let gems = game.get::<Bag>(player).unwrap().gems;
            game.insert(player, Number(gems.into()));
        })
        .profile::<Bag>()
        .on_message(act)
        .on_server(|game| game.query::<&mut Bag>().iter().for_each(|mut bag| bag.age += 1))
        .on_order(|game, Banked(age)| game.send(To::All, Note(age)))
}

fn playing(game: Game, seats: usize) -> Lab {
    let mut lab = Lab::new(game, 1);
    (0..seats).for_each(|_| _ = lab.join(link(40, 0.0)));
    lab.run_until_playing();
    lab
}

fn does(lab: &mut Lab, seat: usize, deed: Deed) {
    lab.seat(seat).frame(|frame| frame.send(deed));
    lab.run(0.6);
}

fn component<T: Component>(lab: &mut Lab, seat: usize) -> Option<T> {
    let (room, me) = (lab.seat(seat).client().room().unwrap().to_owned(), lab.seat(seat).me());
    lab.room(&room).unwrap().simulation().world().get::<T>(me).map(|it| it.clone())
}

fn bag(lab: &mut Lab, seat: usize) -> Bag {
    component(lab, seat).unwrap()
}

fn come_back(lab: &mut Lab, seats: usize) {
    (0..seats).for_each(|seat| lab.reload(seat));
    lab.run_until_playing();
}

fn errors(lab: &mut Lab) -> Vec<String> {
    let error = |event| if let ServerEvent::Error(text) = event { Some(text) } else { None };
    lab.take_events().into_iter().filter_map(error).collect()
}

#[test]
fn a_profile_is_there_in_on_join_after_a_journey_and_after_a_restart() {
    let mut lab = playing(game(), 1);
    does(&mut lab, 0, Deed::Earn);
    does(&mut lab, 0, Deed::Go("attic".into()));
    assert_eq!(lab.seat(0).client().room(), Some("attic"));
    assert_eq!(
        (component(&mut lab, 0), component(&mut lab, 0)),
        (Some(Number(1)), Some(CameBy("stairs".into())))
    );
    does(&mut lab, 0, Deed::Earn);
    let before = bag(&mut lab, 0);
    lab.restart();
    lab.run(3.0);
    assert_eq!((component(&mut lab, 0), component::<CameBy>(&mut lab, 0)), (Some(Number(2)), None));
    assert!(bag(&mut lab, 0).age > before.age);
    assert_eq!(errors(&mut lab), [""; 0]);
}

#[test]
fn a_ticket_brings_what_is_carried_only_once() {
    let mut lab = playing(game(), 1);
    lab.seat(0).frame(|frame| frame.send(Deed::Go("attic".into())));
    let mut ticket = None;
    lab.run_watching(1.0, |lab, _| ticket = ticket.take().or(lab.seat(0).client().journey()));
    let again = lab.join_with(game().client(|client| client.journey = ticket), link(40, 0.0));
    lab.run(1.0);
    assert_eq!(lab.seat(0).connection().final_reason(), Some(reason::TAKEN_OVER));
    assert_eq!(lab.seat(again).client().room(), Some("attic"));
    assert_eq!(component::<CameBy>(&mut lab, again), None);
}

#[test]
fn a_group_is_seated_all_or_none() {
    let mut lab = Lab::new(game().open_rooms(|_| true).server(|it| it.max_players = 3), 1);
    let resident = lab.join_room("attic", link(40, 0.0));
    let group = [10, 80, 300].map(|lag| lab.join(link(lag, 0.0)));
    lab.run_until_playing();
    does(&mut lab, group[0], Deed::Lead("attic".into()));
    lab.run(5.0);
    assert_eq!(lab.room("attic").unwrap().players(), 1);
    lab.seat(resident).frame(|frame| frame.leave());
    lab.run(15.0);
    assert_eq!(
        group.map(|seat| lab.seat(seat).connection()),
        [(); 3].map(|()| ConnectionState::Playing)
    );
    assert_eq!(lab.room("attic").unwrap().players(), 3);
}

#[test]
fn what_a_despawned_player_gave_away_in_that_tick_is_not_doubled() {
    let mut lab = playing(game(), 2);
    does(&mut lab, 0, Deed::Earn);
    lab.run(3.0);
    does(&mut lab, 0, Deed::Perish);
    lab.crash();
    come_back(&mut lab, 2);
    assert_eq!([0, 1].map(|seat| bag(&mut lab, seat).gems), [0, 1]);
}

/// Each tick, the one gem goes from a bag to the floor, or from the floor to either bag. Leavers drop it.
fn juggling() -> Game {
    let drop_gems = |game: &mut Authority, player| {
        let gems = std::mem::take(&mut game.get_mut::<Bag>(player).unwrap().gems);
        (0..gems).for_each(|_| _ = game.spawn(Gem));
    };
    game().keep_rooms(|_| true).on_start(|game| _ = game.spawn(Gem)).on_leave(drop_gems).on_server(
        move |game| {
            for player in game.query::<&Player>().entities() {
                if game.rng(player, "turn").chance(0.3) {
                    let on_floor = game.query::<&Gem>().entities().pop();
                    drop_gems(game, player);
                    on_floor.inspect(|&gem| game.despawn(gem));
                    game.get_mut::<Bag>(player).unwrap().gems += u32::from(on_floor.is_some());
                    return;
                }
            }
        },
    )
}

#[test]
fn a_kept_room_and_its_players_agree_on_one_gem_through_crashes_and_outages_and_lose_under_5_s() {
    // So many that a save is copied over several ticks.
    let clutter = |game: &mut Authority| (0..20_000).for_each(|it| _ = game.spawn(Number(it)));
    let (mut lab, mut rng) = (playing(juggling().on_start(clutter), 2), Rng::new(5));
    for round in 0..24 {
        lab.run(rng.range(0.0..7.0).into());
        let before = bag(&mut lab, 0).age;
        match round % 4 {
            0 => lab.restart(),
            1 => {
                lab.set_store_down(true);
                lab.run(1.0);
                lab.set_store_down(false);
                lab.run(0.1);
                lab.crash();
            }
            _ => lab.crash(),
        }
        come_back(&mut lab, 2);
        let on_floor = lab.world().query::<&Gem>().count() as u32;
        assert_eq!(on_floor + bag(&mut lab, 0).gems + bag(&mut lab, 1).gems, 1, "in round {round}");
        assert!(bag(&mut lab, 0).age + 5 * 60 > before, "in round {round}");
    }
}

#[test]
fn a_profile_that_changes_only_once_is_written_with_the_next_write_of_any_kind() {
    let quiet = || void().profile::<Bag>().on_message(act);
    let mut lab = playing(quiet(), 2);
    for (round, (deed, wait)) in (1..).zip([(None, 2.1), (Some(Deed::Bank), 0.0)]) {
        lab.run(3.3);
        does(&mut lab, 0, Deed::Earn);
        deed.into_iter().for_each(|deed| does(&mut lab, 1, deed));
        lab.run(wait);
        lab.crash();
        come_back(&mut lab, 2);
        assert_eq!(bag(&mut lab, 0).gems, round);
    }
}

#[test]
fn a_profile_is_let_go_with_a_traveller_and_a_moment_after_one_who_only_leaves() {
    for (travels, most_ticks) in [(true, 0), (false, 4)] {
        let mut lab = playing(game(), 2);
        let account = lab.server().account(PlayerId(0)).unwrap().clone();
        let lease = |lab: &Lab| {
            lab.store().run(|it| it.get(&Kind::Profile.key(&account))).unwrap().unwrap().lease
        };
        lab.run(2.5);
        let (held_by, now) = (lease(&lab), lab.now());
        match travels {
            true => lab.seat(0).frame(|frame| frame.send(Deed::Go("attic".into()))),
            false => lab.server().kick(PlayerId(0), now, "left"),
        }
        let mut ticks_held = std::collections::BTreeSet::new();
        lab.run_watching(0.5, |lab, _| {
            if lab.server().players() == 1 && lease(lab) == held_by {
                ticks_held.insert(lab.server().simulation().tick());
            }
        });
        assert!(lab.server().players() == 1 && lease(&lab) != held_by);
        assert!(ticks_held.len() <= most_ticks, "{ticks_held:?}");
    }
}

#[test]
fn a_body_that_is_left_behind_gives_up_its_profile() {
    let mut lab = playing(game().on_leave(|game, player| _ = game.remove::<Owner>(player)), 1);
    does(&mut lab, 0, Deed::Earn);
    lab.seat(0).frame(|frame| frame.join(Destination::online().room("other")));
    lab.run(2.0);
    assert_eq!(bag(&mut lab, 0).gems, 1);
    let world = lab.world();
    assert_eq!((world.query::<&Player>().count(), world.query::<&Bag>().count()), (1, 0));
}

#[test]
fn a_traveller_gets_the_answer_to_what_was_asked_as_they_set_off() {
    let game = game().on_message(|game, player, Note(_)| {
        game.keep_now(CameBy(String::new()));
        game.insert(player, Travel::to("attic"));
    });
    let mut lab = playing(
        game.on_order(|game, CameBy(_)| {
            game.query::<&mut Bag>().iter().for_each(|mut it| it.gems += 1)
        }),
        1,
    );
    lab.seat(0).frame(|frame| frame.send(Note(0)));
    lab.run(1.0);
    assert_eq!(lab.seat(0).client().room(), Some("attic"));
    assert_eq!(bag(&mut lab, 0).gems, 1);
}

#[test]
fn a_house_carries_on_when_its_owner_returns() {
    let mut lab =
        playing(game().keep_rooms(|name| name == "house").on_start(|game| _ = game.spawn(Gem)), 1);
    for deed in [Deed::Earn, Deed::Go("house".into()), Deed::Drop, Deed::Go("main".into())] {
        does(&mut lab, 0, deed);
    }
    lab.crash();
    come_back(&mut lab, 1);
    does(&mut lab, 0, Deed::Go("house".into()));
    let house = lab.room("house").unwrap().simulation();
    assert_eq!((house.observer().room(), house.world().query::<&Gem>().count()), ("house", 2));
    assert_eq!((bag(&mut lab, 0).gems, lab.world().query::<&Gem>().count()), (0, 1));
}

#[test]
fn in_an_outage_play_goes_on_nothing_is_promised_and_nobody_is_let_in_empty() {
    let mut lab = playing(game(), 2);
    does(&mut lab, 1, Deed::Earn);
    lab.seat(1).frame(|frame| frame.leave());
    lab.run(1.0);
    lab.set_store_down(true);
    lab.reload(1);
    let start = bag(&mut lab, 0).age;
    does(&mut lab, 0, Deed::Bank);
    lab.run(5.0);
    assert!(lab.seat(0).texts().contains(&"Progress cannot be saved just now."));
    lab.run(11.0);
    assert!(lab.seat(1).notice().unwrap().contains(reason::PROFILE_UNAVAILABLE));
    let promise = |lab: &mut Lab| {
        lab.seat(0)
            .take_events()
            .iter()
            .find_map(|it| if let ClientEvent::Message(it) = it { it.open::<Note>() } else { None })
    };
    assert_eq!((promise(&mut lab), lab.server().players()), (None, 1));
    assert!(bag(&mut lab, 0).age > start + 16 * 60);

    lab.set_store_down(false);
    lab.run(0.3);
    let Note(promised) = promise(&mut lab).unwrap();
    lab.crash();
    come_back(&mut lab, 2);
    assert!(bag(&mut lab, 0).age >= promised);
    assert_eq!(bag(&mut lab, 1).gems, 1);
}

#[test]
fn a_replay_of_a_match_with_profiles_verifies_with_no_store() {
    let mut lab = Lab::new(game(), 1);
    lab.record();
    lab.join(link(40, 0.0));
    lab.run_until_playing();
    [Deed::Earn, Deed::Bank, Deed::Go("attic".into()), Deed::Earn, Deed::Go("main".into())]
        .into_iter()
        .for_each(|it| does(&mut lab, 0, it));
    assert_eq!(component(&mut lab, 0), Some(Number(2)));
    let hash = Replay::open(lab.take_recording()).unwrap().verify(&game().into_rules()).unwrap();
    assert_eq!(hash, lab.server().last_tick().0.hash());
}

mod later {
    use super::*;

    #[derive(Component, Clone, Debug, Default, PartialEq)]
    #[data(was = "Bag", dropped = "age")]
    pub struct Rucksack {
        #[data(was = "gems")]
        pub jewels: u64,
        #[data(default = 8)]
        pub pockets: u8,
    }

    #[derive(Component, Clone, Default)]
    #[data(was = "Bag")]
    pub struct Pouch {
        pub gems: u32,
    }
}

#[test]
fn a_later_build_migrates_a_profile_or_refuses_its_player_and_leaves_it_whole() {
    let mut lab = playing(game(), 1);
    does(&mut lab, 0, Deed::Earn);
    let key = Kind::Profile.key(component::<Account>(&mut lab, 0).unwrap());
    let stored = |lab: &Lab| lab.store().run(|it| it.get(&key)).unwrap().unwrap().data;
    for (build, cause) in [
        (void(), "Game::drop_saved(\"Bag\")"),
        (void().profile::<later::Pouch>(), "dropped = \"age\""),
    ] {
        lab.upgrade(build);
        let before = stored(&lab);
        lab.reload(0);
        lab.run(5.0);
        assert!(lab.seat(0).connection().final_reason().unwrap().contains("cannot be read"));
        assert!(errors(&mut lab)[0].contains(cause));
        assert_eq!((lab.server().players(), stored(&lab)), (0, before));
    }
    lab.upgrade(void().profile::<later::Rucksack>());
    come_back(&mut lab, 1);
    assert_eq!(component(&mut lab, 0), Some(later::Rucksack { jewels: 1, pockets: 8 }));
}

#[test]
fn a_profile_that_holds_a_nan_still_opens_and_one_played_alone_is_kept_apart() {
    #[derive(Component, Clone, Default)]
    struct Luck(f32);

    let mut lab = playing(game().profile::<Luck>(), 1);
    let me = lab.seat(0).me();
    lab.world().insert(me, Luck(f32::NAN));
    for expected in [0, 1] {
        lab.seat(0).frame(|frame| frame.join(Destination::solo()));
        lab.run(1.0);
        assert_eq!(
            lab.seat(0).frame(|frame| frame.get::<Number>(frame.me().unwrap()).unwrap().0),
            expected
        );
        does(&mut lab, 0, Deed::Earn);
    }
    lab.seat(0).frame(|frame| frame.join(Destination::online()));
    lab.run(1.0);
    assert!(component::<Luck>(&mut lab, 0).unwrap().0.is_nan());
    assert_eq!(bag(&mut lab, 0).gems, 0);
}
