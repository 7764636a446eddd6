//! The engines, behind one trait. Each copies its scene from a Tickwind world.

mod box3d;
mod jolt;
mod jolt_features;
mod jolt_shapes;
mod rapier;

pub use jolt::{Jolt, Saved, Snapshot};
pub use rapier::Rapier;

use anyhow::{Result, bail};
use harness::clock;
use tickwind_physics::catalogue::{DT, Scene};
use tickwind_physics::math::{Pose, Vec2, Vec3};
use tickwind_physics::{
    Axis, BodyId, Character, CharacterState, Filter, Frames, JointDef, Lanes, Motor, Settings,
    World,
};

/// How far a ray goes, in metres.
pub const RAY_LENGTH: f32 = 100.0;

pub trait Engine {
    fn name(&self) -> &'static str;
    /// Returns the milliseconds that the step took.
    fn step(&mut self) -> f64;
    /// The same for moving the characters before it, at these speeds, in the order of their ids.
    fn walk(&mut self, _walks: &[(BodyId, Vec2)]) -> f64 {
        0.0
    }
    /// In the order of the original world's ids.
    fn poses(&self) -> Vec<Pose>;
    /// The distance and the normal of the nearest hit.
    fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)>;
}

/// The kinds of joint that the scenes have. Each turns about its frames' X axes.
pub enum Joint {
    Ball,
    Socket { cone: f32, twist: [f32; 2] },
    Hinge { limits: Option<[f32; 2]>, motor: Option<Motor> },
}

impl Joint {
    /// The kind, and its frame in each body.
    pub fn of(def: &JointDef) -> Result<(Self, [Pose; 2])> {
        let Frames::Local(frames) = def.frames else { bail!("joints are read back as local") };
        let [turn, swings @ ..] = def.angular;
        let kind = match (def.cone.limits, turn.limits) {
            _ if def.linear != [Axis::LOCKED; 3] => bail!("no benchmark has a joint that slides"),
            _ if swings == [Axis::LOCKED; 2] => {
                Self::Hinge { limits: turn.limits, motor: turn.motor }
            }
            (Some([_, cone]), Some(twist)) => Self::Socket { cone, twist },
            _ => Self::Ball,
        };
        Ok((kind, frames))
    }
}

/// Tickwind, then its peers. Box3D has no controller for characters, and sits out their scenes.
pub fn all(scene: &Scene, threads: usize) -> Result<Vec<Box<dyn Engine>>> {
    let own = Tickwind::new(scene, threads, Lanes::Sixteen)?;
    let mut all: Vec<Box<dyn Engine>> = vec![Box::new(Rapier::copy_of(&own.world)?)];
    if scene.walks(0).is_empty() {
        all.push(Box::new(box3d::Box3d::copy_of(&own.world)?));
    }
    all.push(Box::new(Jolt::copy_of(&own.world)?));
    all.insert(0, Box::new(own));
    Ok(all)
}

/// A world, and what its characters remember.
pub struct Tickwind {
    world: World,
    states: Vec<CharacterState>,
}

impl Tickwind {
    pub fn new(scene: &Scene, threads: usize, lanes: Lanes) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.threads, settings.lanes) = (threads, lanes);
        let states = vec![CharacterState::default(); scene.walks(0).len()];
        Ok(Self { world: scene.build(settings)?, states })
    }
}

impl Engine for Tickwind {
    fn name(&self) -> &'static str {
        if self.world.settings().lanes == Lanes::Four { "four_lanes" } else { "tickwind" }
    }

    fn step(&mut self) -> f64 {
        Engine::step(&mut self.world)
    }

    fn walk(&mut self, walks: &[(BodyId, Vec2)]) -> f64 {
        clock::time(self.world.settings().threads, || {
            for (&(id, walk), state) in walks.iter().zip(&mut self.states) {
                self.world
                    .move_character(id, &Character::default(), state, walk, DT)
                    .expect("it is one");
            }
        })
    }

    fn poses(&self) -> Vec<Pose> {
        self.world.poses()
    }

    fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        Engine::raycast(&self.world, origin, direction)
    }
}

impl Engine for World {
    fn name(&self) -> &'static str {
        "tickwind"
    }

    fn step(&mut self) -> f64 {
        clock::time(self.settings().threads, || World::step(self, DT).expect("DT is valid"))
    }

    fn poses(&self) -> Vec<Pose> {
        self.bodies().map(|body| body.pose()).collect()
    }

    fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let hit =
            World::raycast(self, origin.as_dvec3(), direction, RAY_LENGTH, &Filter::default())?;
        Some((hit.distance, hit.normal))
    }
}
