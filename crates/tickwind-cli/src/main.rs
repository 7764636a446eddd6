//! The `tickwind` command. Each subcommand has a module of its own.

mod game;
mod inspect;
mod mcp;
mod new;
mod sim;
#[cfg(feature = "view")]
mod view;

use clap::Parser;
use std::process::ExitCode;

/// Tools for the Tickwind engine.
#[derive(Parser)]
#[command(name = "tickwind", version)]
enum Command {
    /// Makes a small multiplayer game, in a new folder.
    New(new::Args),
    /// Serves a game, and builds and reloads it whenever it changes.
    Dev(game::Dev),
    /// Builds a game into a folder to deploy: a server and its web client.
    Build(game::Build),
    /// Offers the running game to an AI assistant, as a Model Context Protocol server on standard input and output.
    Mcp(mcp::Args),
    /// Lists what is in a model, sprite sheet or picture.
    Inspect(inspect::Args),
    /// Runs a physics scene, and prints the named bodies as JSON.
    Sim(sim::Args),
    /// Shows a model, sprite sheet or picture, in a window or as a PNG file.
    #[cfg(feature = "view")]
    View(view::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::New(args) => new::run(&args),
        Command::Dev(args) => game::dev(&args),
        Command::Build(args) => game::build(&args),
        Command::Mcp(args) => mcp::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Sim(args) => sim::run(&args),
        #[cfg(feature = "view")]
        Command::View(args) => view::run(&args),
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A reader such as `head` that has seen enough is not a failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let io = error.downcast_ref::<std::io::Error>();
    io.is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe)
}
