//! A window on the physics catalogue: pause, step, drag a body, look inside, and scrub back.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the testbed times and draws the simulation, and is no part of it"
)]

mod figures;
mod grab;
mod overlays;
mod readout;
mod subject;
mod testbed;
mod timeline;

use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};
use std::process::ExitCode;
use subject::Scene;
use tickwind_physics::{Settings, catalogue};
use tickwind_window::WindowSettings;

/// Shows the scenes of Tickwind's catalogues of physics and of mechanics.
#[derive(Parser)]
struct Args {
    /// The scene to start with.
    #[arg(default_value = catalogue::SCENES[0].name, value_parser = scene_names())]
    scene: String,
    /// Threads that a step may use.
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// Waits at the first tick.
    #[arg(long)]
    paused: bool,
}

fn scene_names() -> PossibleValuesParser {
    Scene::all().map(|scene| PossibleValue::new(scene.name()).help(scene.about())).into()
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<(), Box<dyn std::error::Error>> {
    let mut settings = Settings::default();
    settings.threads = args.threads;
    settings.validate()?;
    let scene = Scene::named(&args.scene).ok_or("there is no such scene")?;
    let testbed = testbed::Testbed::new(scene, settings, !args.paused)?;
    Ok(tickwind_window::run(WindowSettings::new("Tickwind testbed"), testbed)?)
}
