//! Named scenes, each written once for the tests, the benchmarks and the testbed.
//!
//! ```
//! use tickwind_physics::{Settings, catalogue};
//!
//! let scene = catalogue::find("tower").unwrap();
//! assert_eq!(scene.run(Settings::default())?, scene.hash);
//! # Ok::<(), tickwind_physics::Error>(())
//! ```

mod benchmarks;
mod bodies;
mod games;
mod hashes;
pub mod machines;

pub use benchmarks::Lcg;

use crate::{BodyDef, BodyId, BodyKind, Character, CharacterState, Result, Settings, Shape, World};
use tickwind_math::{Pose, Vec2, vec3};

/// The length of a step in every scene, in seconds.
pub const DT: f32 = 1.0 / 60.0;

/// One scene.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// In lower case, with no spaces.
    pub name: &'static str,
    /// What it shows, in a line.
    pub about: &'static str,
    /// How many steps [`run`](Self::run) takes.
    pub ticks: u32,
    /// What `run` returns on every platform, with default settings.
    pub hash: u64,
    /// Whether it is sized for timing, with up to 50,000 bodies.
    pub is_benchmark: bool,
    sleeps: bool,
    fill: fn(&mut World) -> Result,
    walks: fn(u32) -> Vec<(BodyId, Vec2)>,
}

/// Every scene, the small ones first.
pub const SCENES: &[Scene] = &[
    small("tower", "A ball topples a tower of crates", 240, bodies::tower),
    small("shapes", "Every kind of shape falls into a bin", 120, bodies::shapes),
    small("hills", "Shapes roll over a heightfield, 10,000 km out", 120, bodies::hills),
    small("bullets", "Fast bodies meet thin walls and each other", 60, bodies::bullets),
    small("heavy", "Heavy things rest on light ones", 90, bodies::heavy),
    small("yard", "Platforms, bounces, locks, layers and a sensor", 180, bodies::yard),
    Scene {
        walks: |_| bodies::WALKERS.into(),
        ..small(
            "walkers",
            "Characters on stairs, a slope, a lift and among crates",
            180,
            bodies::walkers,
        )
    },
    small("ragdolls", "Ragdolls tumble down steps", 180, machines::ragdolls),
    small("bridge", "A rope bridge takes a load, and breaks", 180, machines::loaded_bridge),
    small("car", "A car drives over bumps", 180, machines::driving_car),
    small("linkages", "Motors, springs, sliders and ropes", 180, machines::linkages),
    small(
        "wrecker",
        "Four tonnes on a light chain strike a row of balls",
        120,
        machines::wrecking_ball,
    ),
    benchmark("pyramid", "5,050 cubes in one pyramid", 6, benchmarks::pyramid),
    benchmark("pyramids", "100 pyramids of 55 cubes", 6, benchmarks::pyramids),
    benchmark("pile", "5,200 mixed shapes in a bin", 24, benchmarks::pile),
    benchmark("joints", "A net of 4,096 spheres and ball joints", 6, benchmarks::joints),
    benchmark("terrain", "2,048 mixed shapes on a mesh", 36, benchmarks::terrain),
    benchmark("rays", "10,000 mixed shapes to cast rays at", 10, benchmarks::rays),
    Scene {
        sleeps: true,
        ..benchmark("sleepy", "200 restless bodies and 50,000 sleepers", 2, benchmarks::sleepy)
    },
    Scene { sleeps: true, ..benchmark("small", "The same 200 alone", 60, benchmarks::small) },
    benchmark("busy", "1,000 mixed shapes in a bin", 30, benchmarks::busy),
    game("ragdolls150", "150 ragdolls fall into a bin", 30, games::ragdolls),
    game("cars", "200 loaded cars drive over hills", 30, games::cars),
    game("debris", "1,500 rocks, barrels and tables on a fine mesh", 24, games::debris),
    Scene {
        walks: games::crowd_walks,
        ..game("crowd", "300 characters walk among 600 crates", 20, games::crowd)
    },
];

/// The scene with this name.
pub fn find(name: &str) -> Option<&'static Scene> {
    SCENES.iter().find(|scene| scene.name == name)
}

impl Scene {
    /// The scene at its start. Most benchmarks turn sleep off.
    pub fn build(&self, mut settings: Settings) -> Result<World> {
        settings.sleep &= self.sleeps;
        let mut world = World::new(settings);
        (self.fill)(&mut world).map(|()| world)
    }

    /// Its characters, which are of the default build, and how each walks before the step `tick`.
    pub fn walks(&self, tick: u32) -> Vec<(BodyId, Vec2)> {
        (self.walks)(tick)
    }

    /// Builds the scene, runs it for its `ticks`, and returns the world's hash.
    pub fn run(&self, settings: Settings) -> Result<u64> {
        let mut world = self.build(settings)?;
        let mut states = vec![CharacterState::default(); self.walks(0).len()];
        for tick in 0..self.ticks {
            for ((id, walk), state) in self.walks(tick).into_iter().zip(&mut states) {
                world.move_character(id, &Character::default(), state, walk, DT)?;
            }
            world.step(DT)?;
        }
        Ok(world.hash())
    }
}

const fn small(
    name: &'static str,
    about: &'static str,
    ticks: u32,
    fill: fn(&mut World) -> Result,
) -> Scene {
    let hash = hashes::pinned(name);
    Scene {
        name,
        about,
        ticks,
        hash,
        is_benchmark: false,
        sleeps: true,
        fill,
        walks: |_| Vec::new(),
    }
}

const fn benchmark(
    name: &'static str,
    about: &'static str,
    ticks: u32,
    fill: fn(&mut World) -> Result,
) -> Scene {
    Scene { is_benchmark: true, sleeps: false, ..small(name, about, ticks, fill) }
}

const fn game(
    name: &'static str,
    about: &'static str,
    ticks: u32,
    fill: fn(&mut World) -> Result,
) -> Scene {
    Scene { sleeps: true, ..benchmark(name, about, ticks, fill) }
}

fn dynamic(shape: &Shape, x: f64, y: f64, z: f64) -> BodyDef {
    BodyDef::new(BodyKind::Dynamic, shape.clone()).at(Pose::at(x, y, z))
}

/// A static box from its half extents and its centre.
fn block(half: [f32; 3], [x, y, z]: [f64; 3]) -> Result<BodyDef> {
    Ok(BodyDef::new(BodyKind::Static, Shape::cuboid(half.into())?).at(Pose::at(x, y, z)))
}

fn add_ground(world: &mut World) -> Result<BodyId> {
    world.add(block([400.0, 1.0, 400.0], [0.0, -1.0, 0.0])?)
}

fn cube(half: f32) -> Result<Shape> {
    Shape::cuboid(vec3(half, half, half))
}

/// Four walls, 1 m thick, whose inner faces are `half` from the Y axis.
fn add_bin(world: &mut World, half: f32, height: f32) -> Result {
    let (out, y) = (f64::from(half) + 0.5, f64::from(height) / 2.0);
    for side in [-out, out] {
        world.add(block([0.5, height / 2.0, half + 1.0], [side, y, 0.0])?)?;
        world.add(block([half + 1.0, height / 2.0, 0.5], [0.0, y, side])?)?;
    }
    Ok(())
}
