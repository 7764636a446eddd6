//! What a client may not know is in no byte that it is sent.

use crate::yard::{Number, link, yard};
use std::cell::RefCell;
use std::rc::Rc;
use tickwind::ecs::wire::digest;
use tickwind::prelude::*;
use tickwind::sim::Remote;

/// Numbered values for a game to hide. One of them may be altered.
#[derive(Clone, Copy)]
struct Marks(Option<u64>);

impl Marks {
    fn of(self, number: u64) -> u64 {
        digest(&(number, self.0 == Some(number))) | 1 << 63
    }
}

#[derive(Component, Clone, Default)]
struct Secret(u64);

/// All the bytes that a player has been sent.
type Heard = Rc<RefCell<Vec<u8>>>;

fn eavesdrop(lab: &mut Lab) -> (usize, Heard) {
    let (seat, heard) = (lab.join(link(50, 0.0)), Heard::default());
    let tap = heard.clone();
    lab.seat(seat).tamper(move |datagram| tap.borrow_mut().extend_from_slice(datagram));
    (seat, heard)
}

/// For each eavesdropper in `play`, which of `count` marks it is told anything of, however that is
/// coded: those that cannot be altered without altering its bytes.
fn told<const N: usize>(count: u64, play: impl Fn(Marks) -> [Heard; N]) -> [Vec<u64>; N] {
    let usual = play(Marks(None));
    let altered: Vec<_> = (0..count).map(|number| play(Marks(Some(number)))).collect();
    std::array::from_fn(|at| {
        (0..count).filter(|&it| altered[it as usize][at] != usual[at]).collect()
    })
}

#[test]
fn no_byte_tells_a_client_of_what_it_may_not_see() {
    assert_eq!(told(9, hide_in_every_way), [vec![0, 2], vec![1, 2, 6, 8]]);
}

fn hide_in_every_way(marks: Marks) -> [Heard; 2] {
    let hidden_by_rule =
        |world: &Observer, _, entity| world.get::<Tag>(entity).is_none_or(|tag| tag.0 != "cloaked");
    let game = yard()
        .replicate_as::<Secret>(Share::to(Audience::Owner))
        .interest(Interest::within(30.0).only_if(hidden_by_rule))
        .on_join(move |game, player| {
            let seat = game.get::<Player>(player).unwrap().id.0;
            game.insert(
                player,
                (
                    Pose::at(f64::from(seat), 0.02, 0.0),
                    Secret(marks.of(u64::from(seat))),
                    (Team(seat.into()), Zone(1)),
                ),
            );
        })
        .on_start(move |game| {
            let near = |x| (Pose::at(x, 0.5, 2.0), Body::dynamic(Collider::Sphere(0.5)));
            game.spawn((near(-2.0), Number(marks.of(2))));
            game.spawn((Pose::at(0.0, 0.0, 50.0), Number(marks.of(3))));
            let in_a_zone = game.spawn((near(0.0), Zone(7), Number(marks.of(4))));
            game.spawn((Parent(in_a_zone), Number(marks.of(5))));
            game.spawn((Parent(in_a_zone), Zone(1), Number(marks.of(5))));
            let teams = game.spawn((near(2.0), Team(1), TeamOnly, Number(marks.of(6))));
            game.spawn((Parent(teams), Team(0), Number(marks.of(8))));
            game.spawn((Parent(teams), Team(0), TeamOnly, Number(marks.of(5))));
            let cloaked = game.spawn((near(4.0), Tag::new("cloaked"), Number(marks.of(7))));
            game.spawn((Parent(cloaked), Number(marks.of(5))));
        });
    let mut lab = Lab::new(game, 4);
    let heard = [(); 2].map(|()| (eavesdrop(&mut lab).1, lab.run(1.5)).0);
    assert_eq!(
        lab.seat(0).client().received().unwrap().query::<Entity>().count(),
        4,
        "the floor, two players and one ball"
    );
    heard
}

#[test]
fn an_input_reaches_those_who_predict_its_player_only_if_the_game_shares_it() {
    let play = |share: fn(Game) -> Game, marks: Marks| {
        let game = Game::new("poker")
            .with(share)
            .input(move |_| Secret(marks.of(0)))
            .on_join(|game, player| game.insert(player, (Pose::IDENTITY, AlwaysPredicted)));
        let mut lab = Lab::new(game, 1);
        let neighbour = lab.join(link(50, 0.0));
        lab.run_until_playing();
        lab.seat(neighbour).script(move |_| Secret(marks.of(1)));
        let (seat, heard) = eavesdrop(&mut lab);
        lab.run(3.0);
        let neighbour = lab.seat(neighbour).me();
        let is_predicted = |it: &mut Frame| it.contains(neighbour) && !it.has::<Remote>(neighbour);
        assert!(lab.seat(seat).frame(is_predicted));
        [heard]
    };
    let overheard = |share| told(2, |marks| play(share, marks))[0].contains(&1);
    assert!(!overheard(|game| game));
    assert!(overheard(|game| game.replicate_as::<Secret>(Share::to(Audience::Predictors))));
}

/// Bodies crowd round a player, are joined, owned, pinned and replaced, and change zone as the player
/// does. After each change a body bears a mark if the player may not see it.
#[test]
fn a_predicted_set_never_reaches_into_another_zone() {
    let play = |seed: u64, marks: Marks| {
        let game =
            yard().replicate_as::<Secret>(Share::to(Audience::Predictors)).server(|server| {
                server.snapshot_rate = Some([60, 20, 6][seed as usize % 3]);
                server.interest = if seed.is_multiple_of(2) {
                    Interest::within(30.0)
                } else {
                    Interest::default()
                };
            });
        let (mut lab, mut rng) = (Lab::new(game, seed), Rng::new(seed));
        let (seat, heard) = eavesdrop(&mut lab);
        lab.run_until_playing();
        let (me, mut things) = (lab.seat(seat).me(), Vec::new());
        lab.world().insert(me, Zone(0));
        for _ in 0..150 {
            let world = lab.world();
            let any =
                |rng: &mut Rng| things.get(rng.below(things.len() as u32 + 1) as usize).copied();
            match (rng.below(8), any(&mut rng), any(&mut rng)) {
                (0, ..) => _ = world.insert(me, Zone(rng.below(2))),
                (1, Some(it), _) => _ = world.insert(it, Zone(rng.below(2))),
                (2, Some(it), _) => _ = world.insert(it, AlwaysPredicted),
                (3, Some(it), _) => _ = world.despawn(it),
                (4, Some(a), Some(b)) if a != b => {
                    things.push(world.spawn((
                        Joint::fixed(a, Vec3::ZERO, b, Vec3::Y).ball(),
                        Zone(rng.below(2)),
                    )));
                }
                _ => {
                    let pose =
                        Pose::at(rng.range(-1.5..1.5).into(), 0.3, rng.range(-1.5..1.5).into());
                    let body = Body::dynamic(Collider::Box(Vec3::splat(0.3)));
                    things.push(world.spawn((pose, body, Zone(rng.below(2)))));
                }
            }
            things.retain(|&it| world.contains(it));
            let mine = *world.get::<Zone>(me).unwrap();
            for &thing in &things {
                let is_hidden = *world.get::<Zone>(thing).unwrap() != mine;
                world.insert(thing, Secret(marks.of(u64::from(is_hidden))));
            }
            lab.run(f64::from(1 + rng.below(4)) / 60.0);
        }
        [heard]
    };
    for seed in 0..12 {
        assert_eq!(told(2, |marks| play(seed, marks)), [[0]], "seed {seed}");
    }
}

#[test]
fn what_passes_through_a_player_in_another_zone_changes_no_byte_of_its_prediction() {
    let sync_bytes = |is_haunted: bool| {
        let mut lab = Lab::new(yard(), 1);
        let seat = lab.join(link(50, 0.0));
        lab.run_until_playing();
        let floating = |x, z| {
            let body = Body::dynamic(Collider::Sphere(0.3)).with(|it| it.gravity_scale = 0.0);
            (Pose::at(x, 1.0, z), body)
        };
        let me = lab.seat(seat).me();
        lab.world().insert(me, Zone(0));
        lab.world().spawn(floating(1.0, 0.0));
        let (place, ghost) = floating(0.0, if is_haunted { 1.0 } else { 500.0 });
        lab.world().spawn((place, ghost.layers(2, 2), Zone(1)));
        lab.run(1.0);
        // Out by less than would be let pass among bodies that cannot be predicted.
        lab.world().get_mut::<Pose>(me).unwrap().position.x += 0.01;
        lab.run(0.4);
        let corrections = lab.seat(seat).client().stats().corrections;
        (lab.server().stats(PlayerId(0)).unwrap().sync_bytes, corrections)
    };
    assert_eq!(sync_bytes(true), sync_bytes(false));
}
