//! Nine scenes, and rays, beside the peers.
//!
//! A ratio is Tickwind's time, or error, over the best peer's on that scene.

use crate::engines::{self, Engine, Tickwind};
use crate::quality::*;
use anyhow::{Context, Result, ensure};
use harness::{Figures, clock, keep_worst, over_best_peer};
use tickwind_physics::catalogue::{self, Lcg};
use tickwind_physics::math::portable::{max, pow};
use tickwind_physics::math::{Pose, Vec3, vec3};
use tickwind_physics::{Lanes, Settings, World};

/// Engines take turns this often, since a machine's speed drifts.
const STEPS_PER_TURN: u32 = 10;
const RAYS: usize = 100_000;
const THREADS: usize = if cfg!(feature = "parallel") { 2 } else { 1 };

/// Smaller errors than this many millimetres count as equal.
const LEAST_ERROR: f64 = 1.0;

type Quality = fn(&World, &[Pose]) -> f64;

/// The last [`GAME_SCENES`] are like a game's.
const SCENES: [(&str, u32, Quality); 9] = [
    ("pyramid", 200, top_sinks),
    ("pyramids", 120, top_sinks),
    ("pile", 240, spheres_overlap),
    ("joints", 200, joints_gape),
    ("terrain", 240, deepest_in_ground),
    ("ragdolls150", 240, joints_gape),
    ("cars", 240, joints_gape),
    ("debris", 240, deepest_overlap),
    ("crowd", 240, deepest_foot),
];
const GAME_SCENES: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// Only these scenes, which leaves out their means.
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(SCENES.iter().map(|it| it.0).chain(["rays"])))]
    only: Vec<String>,
}

pub fn run(args: &Args) -> Result<Figures> {
    let wanted = |name: &str| args.only.is_empty() || args.only.iter().any(|only| only == name);
    let (mut figures, mut ratios) = (Figures::new(), Vec::new());
    println!("scene       threads  engine       mean ms    p99 ms  worst ms  error mm");
    for (name, steps, quality) in SCENES.into_iter().filter(|(name, ..)| wanted(name)) {
        let [ratio, narrow, quality] = time_scene(name, steps, quality, &mut figures)?;
        figures.insert(format!("physics.{name}_{THREADS}.ratio"), ratio);
        keep_worst(&mut figures, "physics.worst_ratio", ratio);
        keep_worst(&mut figures, "physics.worst_quality_ratio", quality);
        ratios.push([ratio, narrow]);
    }
    let mut mean = |name: &str, ratios: &[[f64; 2]], which: usize| {
        let product: f64 = ratios.iter().map(|ratios| ratios[which]).product();
        figures.insert(
            format!("physics.{name}"),
            pow(product as f32, 1.0 / ratios.len() as f32).into(),
        );
    };
    if args.only.is_empty() && THREADS == 1 {
        let (plain, games) = ratios.split_at(SCENES.len() - GAME_SCENES);
        mean("mean_ratio_1", plain, 0);
        mean("game_mean_ratio", games, 0);
        mean("four_lane_ratio", &ratios, 1);
    } else if args.only.is_empty() {
        mean("mean_ratio_2", &ratios, 0);
    }
    if THREADS == 1 && wanted("rays") {
        time_rays(&mut figures)?;
    }
    Ok(figures)
}

/// Returns the ratios of time, of time on four lanes (on one thread), and of error.
fn time_scene(name: &str, steps: u32, quality: Quality, figures: &mut Figures) -> Result<[f64; 3]> {
    let scene = catalogue::find(name).context("no such scene")?;
    let mut engines = engines::all(scene, THREADS)?;
    let compared = engines.len();
    if THREADS == 1 {
        engines.push(Box::new(Tickwind::new(scene, 1, Lanes::Four)?));
    }
    let mut times = vec![Vec::new(); engines.len()];
    for first in (0..steps).step_by(STEPS_PER_TURN as usize) {
        for (engine, times) in engines.iter_mut().zip(&mut times) {
            let turn = first..first + STEPS_PER_TURN;
            times.extend(turn.map(|tick| engine.walk(&scene.walks(tick)) + engine.step()));
        }
    }
    let (start, mut means, mut errors) =
        (scene.build(Settings::default())?, Vec::new(), Vec::new());
    for (engine, times) in engines.iter().zip(&mut times) {
        let (poses, engine, steps) = (engine.poses(), engine.name(), times.len());
        ensure!(poses.iter().all(Pose::is_finite), "{engine} blew up in {name}");
        times.sort_by(f64::total_cmp);
        let (mean, error) =
            (times.iter().sum::<f64>() / steps as f64, quality(&start, &poses) * 1e3);
        let (p99, worst) = (times[(steps * 99).div_ceil(100) - 1], times[steps - 1]);
        println!(
            "{name:<12}{THREADS:>7}  {engine:<10}{mean:>10.2}{p99:>10.2}{worst:>10.2}{error:>10.1}"
        );
        for (figure, value) in [("ms", mean), ("p99", p99), ("worst", worst), ("error_mm", error)] {
            figures.insert(format!("physics.{name}_{THREADS}.{engine}_{figure}"), value);
        }
        means.push(mean);
        errors.push(max(error, LEAST_ERROR));
    }
    let ratio = over_best_peer(&means[..compared]);
    Ok([ratio, ratio * means[means.len() - 1] / means[0], over_best_peer(&errors[..compared])])
}

fn time_rays(figures: &mut Figures) -> Result<()> {
    let mut engines = engines::all(catalogue::find("rays").context("no such scene")?, 1)?;
    engines.iter_mut().for_each(|engine| (0..10).for_each(|_| _ = engine.step()));
    let mut random = Lcg(7);
    let rays = (0..RAYS).map(|_| {
        let [a, b, c, d, e, f] = [(); 6].map(|()| random.unit());
        let origin = vec3(200.0 * a - 100.0, 1.5 + 3.0 * b, 200.0 * c - 100.0);
        (origin, vec3(2.0 * d - 1.0, -0.2 * e, 2.0 * f - 1.0).normalize())
    });
    let rays: Vec<(Vec3, Vec3)> = rays.collect();
    let (mut times, mut hits) = (vec![0.0; engines.len()], vec![0; engines.len()]);
    let count = |engine: &dyn Engine, rays: &[(Vec3, Vec3)]| {
        rays.iter().filter_map(|&(from, to)| std::hint::black_box(engine.raycast(from, to))).count()
    };
    for turn in rays.chunks(RAYS / 10) {
        for (index, engine) in engines.iter().enumerate() {
            times[index] += clock::time(1, || hits[index] += count(&**engine, turn));
        }
    }
    for (index, engine) in engines.iter().map(|engine| engine.name()).enumerate() {
        println!(
            "rays            1  {engine:<9}{:>10.2} in all, {} hits",
            times[index], hits[index]
        );
        ensure!(hits[index].abs_diff(hits[0]) < RAYS / 500, "{engine} disagrees about the rays");
        figures.insert(format!("physics.rays.{engine}_ms"), times[index]);
    }
    figures.insert("physics.ray_ratio".into(), over_best_peer(&times));
    Ok(())
}
