//! Where Tickwind's time goes in one scene.

use anyhow::{Context, Result};
use harness::Figures;
use harness::clock::ThreadTime;
use tickwind_physics::{Character, CharacterState, Lanes, Settings, catalogue};

#[derive(clap::Args)]
pub struct Args {
    /// A scene from the catalogue.
    scene: String,
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// The most SIMD lanes to use.
    #[arg(long, default_value = "16", value_parser = ["4", "8", "16"])]
    lanes: String,
}

/// The CPU milliseconds of each phase, in an average step on one thread.
pub fn run(args: &Args) -> Result<Figures> {
    let scene = catalogue::find(&args.scene)
        .with_context(|| format!("no scene is named {:?}", args.scene))?;
    let mut settings = Settings::default();
    settings.lanes = match args.lanes.as_str() {
        "4" => Lanes::Four,
        "8" => Lanes::Eight,
        _ => Lanes::Sixteen,
    };
    let (mut world, mut figures) = (scene.build(settings)?, Figures::new());
    let mut states = vec![CharacterState::default(); scene.walks(0).len()];
    for tick in 0..args.steps {
        let (walks, start) = (scene.walks(tick), ThreadTime::now());
        for (&(id, walk), state) in walks.iter().zip(&mut states) {
            world.move_character(id, &Character::default(), state, walk, catalogue::DT)?;
        }
        let walking = start.elapsed().as_secs_f64() * 1e3 / f64::from(args.steps);
        *figures.entry("profile.characters_ms".into()).or_default() += walking;
        let mut start = ThreadTime::now();
        world.step_observed(catalogue::DT, |phase| {
            let share = start.elapsed().as_secs_f64() * 1e3 / f64::from(args.steps);
            *figures.entry(format!("profile.{phase:?}_ms").to_lowercase()).or_default() += share;
            start = ThreadTime::now();
        })?;
    }
    figures.insert("profile.total_ms".into(), figures.values().sum());
    println!("{} on {} lanes", scene.name, world.lanes());
    figures.iter().for_each(|(name, ms)| println!("{name:<24}{ms:>8.2}"));
    Ok(figures)
}
