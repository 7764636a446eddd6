//! A scene for each plugin, which plays itself. The testbed shows them, and every platform must agree on their hashes.

mod mannequin;
mod scenes;

pub use mannequin::mannequin;

use std::sync::Arc;
use tickwind_math::{Pose, vec3};
use tickwind_sim::{Assets, Body, Collider, Rules, Simulation};

/// How long each is run for its hash.
pub const TICKS: u32 = 360;

/// One scene.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scene {
    /// One word.
    pub name: &'static str,
    /// What to look for.
    pub about: &'static str,
    /// What [`run`](Self::run) gives.
    pub hash: u64,
    add: fn(&mut Rules),
}

/// All of them.
pub static SCENES: [Scene; 6] = [
    Scene {
        name: "carrying",
        about: "One lifts a crate, one drags a chest, and two lift its like",
        hash: 0x5fca_cc06_0324_881b,
        add: scenes::carrying,
    },
    Scene {
        name: "vehicles",
        about: "Cars at full lock, one of them with cargo",
        hash: 0x69ed_e3e2_1f47_88ce,
        add: scenes::vehicles,
    },
    Scene {
        name: "limbs",
        about: "Walkers who wobble, reel or go limp, and get up",
        hash: 0x6983_1b8a_4e60_41a7,
        add: scenes::ragdolls,
    },
    Scene {
        name: "water",
        about: "Shapes of several densities, and a boat, on waves",
        hash: 0x9ea9_767c_5476_1fb3,
        add: scenes::water,
    },
    Scene {
        name: "breaking",
        about: "A ball through a wall, and a blast under a glued arch",
        hash: 0x41c4_7835_f76c_3e2c,
        add: scenes::breaking,
    },
    Scene {
        name: "soft",
        about: "A weight on a rope, a cloth over a ball, and a crate on jelly",
        hash: 0xc28d_0588_bad4_dd1f,
        add: scenes::soft,
    },
];

impl Scene {
    /// Its rules, with a floor at y = 0.
    pub fn rules(&self) -> Rules {
        let mut rules = Rules::new(self.name);
        tickwind_plugins::defaults(&mut rules);
        rules.on_start(|game| {
            _ = game.spawn((
                Body::fixed(Collider::Box(vec3(200.0, 1.0, 200.0))),
                Pose::at(0.0, -1.0, 0.0),
            ))
        });
        (self.add)(&mut rules);
        rules
    }

    /// At its first tick.
    pub fn start(&self) -> Simulation {
        Simulation::start(Arc::new(self.rules()), Assets::default(), 1)
    }

    /// The hash of its state after [`TICKS`].
    pub fn run(&self) -> u64 {
        let mut simulation = self.start();
        (0..TICKS).for_each(|_| simulation.step(&[]).expect("no sync test is on"));
        simulation.hash()
    }
}
