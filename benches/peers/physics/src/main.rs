//! The `physics`, `rewind` and `features` suites, in parts. `cargo xtask bench` builds and runs each.

mod blend;
mod engines;
mod features;
mod growth;
mod heap;
mod profile;
mod quality;
mod rewind;
mod scenes;
mod wasm;

use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;

#[derive(Parser)]
struct Args {
    /// Where to write the figures.
    out: PathBuf,
    #[command(subcommand)]
    part: Part,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Stepping and ray casts: on one thread, or on two if built with `parallel`.
    Scenes(scenes::Args),
    /// Stepping under Node, given the module that the package `pile` builds.
    Wasm { module: PathBuf },
    /// Time and memory in larger and larger worlds.
    Growth,
    /// Rolling a physics world back and replaying it.
    Rewind,
    /// Vehicles, ragdolls and soft bodies, beside Jolt's.
    Features,
    /// Blending between ticks.
    Blend,
    /// Tickwind's time in each phase of a step.
    Profile(profile::Args),
}

fn main() -> Result<()> {
    harness::hand_in(&match Args::parse().part {
        Part::Scenes(args) => scenes::run(&args),
        Part::Wasm { module } => wasm::run(&module),
        Part::Growth => growth::run(),
        Part::Rewind => rewind::run(),
        Part::Features => features::run(),
        Part::Blend => blend::run(),
        Part::Profile(args) => profile::run(&args),
    }?)
}
