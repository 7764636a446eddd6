//! On a desktop or a server: does what the command line says.

mod arguments;
mod bots;
mod hosting;
mod joining;
mod packs;
mod playing;
mod preferences;
mod store;
mod tools;

use crate::{Game, Screen};
use arguments::{Arguments, Command, Solo};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use tickwind_host::{Outcome, log, read_token_key, since_1970};
use tickwind_sim::files::{FileError, Replay};

pub(crate) fn run(mut game: Game) -> ExitCode {
    let words = game.shell.command_line.take().unwrap_or_else(|| std::env::args_os().collect());
    let arguments = match Arguments::read(words, &game.shell.model_options) {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let _log = log::start(match &arguments.command {
        Some(Command::Serve(serve)) => serve.options.log,
        _ => log::Format::Text,
    });
    let Arguments { command, solo: mut defaults } = arguments;
    let outcome = match command {
        None => play_solo(game, defaults, true),
        Some(Command::Solo(solo)) => play_solo(game, solo, false),
        Some(Command::Serve(serve)) => hosting::serve(game, *serve),
        Some(Command::Connect { remote, player }) => {
            let publish = player.publish;
            defaults.player = player;
            playing::connect(game, &remote, defaults).and_then(|screen| show(screen, publish))
        }
        Some(Command::Bots(bots)) => bots::run(game, &bots),
        Some(Command::Replay { file, verify: true, threads, .. }) => verify(game, &file, threads),
        Some(Command::Replay { file, publish, .. }) => {
            watch(game, defaults, &file).and_then(|screen| show(screen, publish))
        }
        Some(Command::Store { options, command }) => {
            store::run(game.into_rules(), &options, command)
        }
        Some(Command::Token { name, token_key, room, seconds }) => {
            read_token_key(&token_key).map(|key| {
                say(&tickwind_net::sign_token(
                    &key,
                    &game.rules.name,
                    &name,
                    room.as_deref(),
                    since_1970() + Duration::from_secs(seconds.into()),
                ));
            })
        }
    };
    outcome.map_or_else(
        |error| {
            tracing::error!(event = "failed", "{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn play_solo(game: Game, solo: Solo, shows_title: bool) -> Outcome {
    let publish = solo.player.publish;
    playing::solo(game, solo, shows_title).and_then(|screen| show(screen, publish))
}

fn open_replay(file: &Path) -> Outcome<Replay> {
    (std::fs::File::open(file).map_err(FileError::from).and_then(Replay::read_from))
        .map_err(|error| format!("cannot open the replay {}: {error}", file.display()))
}

fn watch(game: Game, defaults: Solo, file: &Path) -> Outcome<Screen> {
    playing::replay(game, defaults, open_replay(file)?)
        .map_err(|error| format!("cannot show the replay {}: {error}", file.display()))
}

fn verify(mut game: Game, file: &Path, threads: Option<u16>) -> Outcome {
    game.rules.physics_threads = threads.map_or(game.rules.physics_threads, usize::from);
    let replay = open_replay(file)?;
    let hash = replay
        .verify(&game.into_rules())
        .map_err(|error| format!("the replay {} fails: {error}", file.display()))?;
    say(&format!(
        "{} ticks match, ending at hash {hash:016x}",
        replay.ticks().end().since(*replay.ticks().start())
    ));
    Ok(())
}

/// Prints a result. A closed pipe is no reason to stop a game.
fn say(line: &str) {
    _ = writeln!(std::io::stdout(), "{line}");
}

#[cfg(not(feature = "window"))]
fn show(_: Screen, _: bool) -> Outcome {
    Err("this build has no window; use `serve`, or build with the `window` feature".into())
}

#[cfg(feature = "window")]
fn show(screen: Screen, publish: bool) -> Outcome {
    use std::{cell::RefCell, rc::Rc};

    struct Terminal {
        publish: bool,
        outcome: Rc<RefCell<Outcome>>,
    }

    impl super::player::Outlet for Terminal {
        fn fact(&mut self, key: &str, value: &str) {
            if self.publish {
                say(&format!("{key}={}", tickwind_net::plain_text(value, 2000)));
            }
        }

        fn warn(&mut self, text: &str) {
            log::fault(text);
        }

        fn tell_page(&mut self, name: &str, json: &str) {
            self.fact(name, json);
        }

        fn end(&mut self, result: Outcome) {
            *self.outcome.borrow_mut() = result;
        }
    }

    if screen.game.shell.runner.is_for_scripts() {
        return Err("a game in TypeScript opens no window; use `serve`, and a browser".into());
    }
    let outcome = Rc::new(RefCell::new(Ok(())));
    super::window::show(screen, Terminal { publish, outcome: outcome.clone() })?;
    outcome.replace(Ok(()))
}
