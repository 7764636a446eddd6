//! Who can know which random numbers.

use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::files::Replay;
use tickwind::sim::{Assets, Simulation};

/// What was drawn for a player, in each kind of place.
#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Draws {
    secret: Vec<u64>,
    public: u64,
}

/// Takes any context, as a game's own helper would.
fn loot(game: &Observer, player: Entity) -> u64 {
    game.rng(player, "loot").bits()
}

fn lottery() -> Game {
    void()
        .replicate::<Draws>()
        .on_start(|game| game.insert_resource(Number(game.world_rng("deck").bits())))
        .on_join(|game, player| {
            let secret = vec![loot(game, player), game.world_rng("deck").bits()];
            let public = game.public_rng(player, "loot").bits();
            game.insert(player, Draws { secret, public });
        })
        .on_server(|game| {
            for (player, mut draws) in game.query::<(Entity, &mut Draws)>().iter() {
                let is_new = draws.secret.len() < 3;
                draws.secret.extend(is_new.then(|| loot(game, player)));
            }
        })
}

fn joined(seed: u64) -> Lab {
    let mut lab = Lab::new(lottery(), seed);
    lab.record();
    lab.join(link(0, 0.0));
    lab.run(1.0);
    lab
}

fn draws(lab: &mut Lab) -> (Entity, Draws) {
    let mut players = lab.world().query::<(Entity, &Draws)>();
    players.iter().map(|(player, draws)| (player, draws.clone())).next().unwrap()
}

#[test]
fn a_client_cannot_work_out_what_the_server_draws() {
    let mut lab = joined(5);
    let (player, drawn) = draws(&mut lab);
    let told = lab.seat(0).client().simulation().unwrap().seed();

    // The client asks for the same numbers at the same tick, as itself and then as a server.
    let before_joining = Tick(u64::from(player.generation()) - 1);
    let role = tickwind::sim::Role::Client(PlayerId(0));
    let mut client = Simulation::empty(lottery().into_rules(), Assets::default(), told, role);
    client.jump_to(before_joining);
    assert_eq!(loot(client.observer(), player), drawn.public);
    assert!(drawn.secret.len() == 3 && !drawn.secret.contains(&drawn.public), "{drawn:?}");
    let mut posing = Lab::new(lottery(), told);
    assert_ne!(*posing.world().resource::<Number>().unwrap(), *lab.world().resource().unwrap());
}

#[test]
fn secret_numbers_repeat_for_a_seed_and_in_a_replay() {
    let mut lab = joined(5);
    assert_eq!(draws(&mut lab), draws(&mut joined(5)));
    assert_ne!(draws(&mut lab).1.secret, draws(&mut joined(6)).1.secret);
    Replay::open(lab.take_recording()).unwrap().verify(&lottery().into_rules()).unwrap();
}

#[test]
fn a_server_that_carries_on_from_a_save_draws_what_the_save_cannot_tell() {
    let game =
        || void().on_server(|game| game.insert_resource(Number(game.world_rng("dice").bits())));
    let file = Simulation::start(game().into_rules(), Assets::default(), 1).save().unwrap();
    let mut lab = Lab::with(game(), |rules| Simulation::load(rules, &file).unwrap());
    lab.run(0.1);
    let mut reader = Simulation::load(game().into_rules(), &file).unwrap();
    while reader.tick() < lab.world().tick() {
        reader.step(&[]).unwrap();
    }
    assert_ne!(*reader.world().resource::<Number>().unwrap(), *lab.world().resource().unwrap());
}
