//! The project's own commands. Each sets up what it needs, so a fresh machine needs only Rust.

mod bench;
mod docs;
mod fuzz;
mod lint;
mod npm;
mod packages;
mod ports;
mod test;
mod web;

use anyhow::{Result, bail};
use std::{ffi::OsString, path::PathBuf, process::ExitCode};
use tickwind_build::{Profile, Project, command, dev, target, workspace};
use workspace::Workspace;

/// The package of the game that `play` and `test` run.
const ARENA: &str = "arena";

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  play [GAME] [ARGS...]   `tickwind dev` for a game in games/, or else the arena; ARGS go to its `serve`
  web [--package NAME]    build a game for the browser, into target/web/NAME
      [--example NAME]    or one of that package's examples
  test                    install what the tests need and run them, with only a few of those in browsers
  test e2e                run all of tests/e2e, with the rest
  machines                compare the bits on Arm, on an old x86-64 and in a release build as wasm
  soak [MINUTES]          have bots come and go in 20 rooms, and watch for errors and growing memory
  lint                    check formatting, clippy, rustdoc, ESLint, tsc and the dependency rules
  package [--quick]       write the npm packages as tarballs, into target/npm; quick ones are soon built, and slow
  package --node          build only what they need under Node, which is this system's addon
  package --types         write the engine's TypeScript types again, after a change to its components or functions
  docs                    write the docs as llms.txt, into target/docs
  ports                   check that everything compiles for Windows and macOS
  bench SUITE [ARGS...]   run a benchmark beside its peers, into target/bench/SUITE.json and .svg
  fuzz TARGET [ARGS...]   fuzz a parser for a minute; ARGS are folders of samples or libFuzzer's flags";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[OsString]) -> Result<()> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_str().unwrap_or_default()).collect();
    let workspace = Workspace::find()?;
    let show = |site: PathBuf| println!("{}", site.display());
    match words[..] {
        ["play", game, ..] if !game.starts_with('-') => {
            dev::run(&Project::find(&workspace, Some(game), None)?, &arguments[2..])
        }
        ["play", ..] => dev::run(&Project::find(&workspace, Some(ARENA), None)?, &arguments[1..]),
        ["web"] => web::build(&workspace, ARENA).map(show),
        ["web", "--package" | "-p", package] => web::build(&workspace, package).map(show),
        ["web", "--package" | "-p", package, "--example", name] => {
            web::build_example(&workspace, package, name).map(show)
        }
        ["test"] => test::everything(&workspace),
        ["test", "e2e"] => test::end_to_end(&workspace),
        ["machines"] => test::machines(&workspace),
        ["soak"] | ["soak", _] => test::soak(&workspace, &words[1..]),
        ["package"] => npm::package(&workspace, Profile::Release).map(show),
        ["package", "--quick"] => npm::package(&workspace, Profile::Quick).map(show),
        ["package", "--node"] => npm::build_for_node(&workspace, Profile::Release)
            .and_then(|()| npm::compile(&workspace)),
        ["package", "--types"] => npm::write_types(&workspace),
        ["docs"] => docs::build(&workspace).map(show),
        ["ports"] => ports::check(&workspace),
        ["lint"] => lint::everything(&workspace),
        ["bench", suite, ..] => bench::run(&workspace, suite, &arguments[2..]),
        ["fuzz", target, ..] => fuzz::run(&workspace, target, &arguments[2..]),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("cannot make sense of `{}`\n\n{USAGE}", words.join(" ")),
    }
}
