//! What the last save holds, for a game that is given as bare rules.

use clap::Parser;
use std::path::Path;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_host::{HostedGame, Outcome, ServeOptions, serve};
use tickwind_net::ServerSettings;
use tickwind_sim::files::Replay;
use tickwind_sim::{Assets, Authority, Packed, Player, Rules, Simulation};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: ServeOptions,
}

#[derive(Component, Clone)]
struct Locker(String);

#[derive(Component, Clone, Default)]
struct Idle;

/// Serves two bots for two seconds. Gives the outcome, the saved world and the recording.
fn serve_briefly(
    name: &str,
    on_leave: fn(&mut Authority, Entity),
) -> (Outcome, Simulation, Replay) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    let [save, replay] = ["world.save", "match.replay"].map(|file| folder.join(file));

    let mut rules = Rules::new(name);
    rules.register::<Locker>();
    rules.input::<Idle>();
    rules.on_leave(on_leave);
    let mut game = HostedGame::new(Arc::new(rules), ServerSettings::default());
    game.bots = 2;
    game.bot_input = Some(Arc::new(|_, _| Packed::of(&Idle)));
    let files = ["--save", save.to_str().unwrap(), "--record", replay.to_str().unwrap()];
    let flags = Flags::parse_from(["serve", "--port", "0", "--seconds", "2"].iter().chain(&files));
    let outcome = serve(game.clone(), Assets::default(), flags.options, None, ());
    let world = Simulation::load(game.rules, &std::fs::read(save).unwrap()).unwrap();
    (outcome, world, Replay::open(std::fs::read(replay).unwrap()).unwrap())
}

#[test]
fn on_leave_runs_before_the_last_save_and_in_the_recording() {
    let (outcome, mut saved, replay) = serve_briefly("lockers", |game, player| {
        let name = game.get::<Player>(player).unwrap().name.clone();
        game.spawn(Locker(name));
    });
    assert_eq!(outcome, Ok(()));
    let lockers: Vec<_> = saved.world().query::<&Locker>().iter().map(|it| it.0.clone()).collect();
    assert_eq!(lockers, ["Bot 1", "Bot 2"]);
    assert_eq!(saved.world().query::<&Player>().count(), 0);
    assert_eq!(replay.verify(saved.rules()).unwrap(), saved.hash());
}

#[test]
fn a_panic_in_on_leave_fails_the_stop_and_the_world_before_it_is_saved() {
    let (outcome, saved, replay) = serve_briefly("jammed", |_, _| panic!("the door is jammed"));
    assert!(outcome.unwrap_err().contains("panicked as it closed"));
    assert_eq!(saved.tick(), *replay.ticks().end());
    assert_eq!(saved.world().query::<&Player>().count(), 2);
}
