//! What is on the bench: a scene of bare bodies, or a whole simulation with a plugin in it.

use crate::grab::Grab;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::catalogue::DT;
use tickwind_physics::{Character, CharacterState, Phase, Result, Settings, World};
use tickwind_sim::{Assets, Authority, Message, Order, Simulation};

#[derive(Clone, Copy)]
pub enum Scene {
    Bodies(&'static tickwind_physics::catalogue::Scene),
    Mechanics(&'static tickwind_mechanics::catalogue::Scene),
}

impl Scene {
    pub fn all() -> impl Iterator<Item = Self> {
        let mechanics = tickwind_mechanics::catalogue::SCENES.iter().map(Self::Mechanics);
        tickwind_physics::catalogue::SCENES.iter().map(Self::Bodies).chain(mechanics)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|scene| scene.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bodies(scene) => scene.name,
            Self::Mechanics(scene) => scene.name,
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Bodies(scene) => scene.about,
            Self::Mechanics(scene) => scene.about,
        }
    }
}

pub enum Subject {
    Bodies(&'static tickwind_physics::catalogue::Scene, Box<World>),
    Mechanics(Box<Simulation>),
}

/// A [`Grab`], as an order.
#[derive(Component, Clone)]
struct Drag(Entity, Vec3, DVec3);

impl Subject {
    pub fn new(scene: Scene, settings: Settings) -> Result<Self> {
        Ok(match scene {
            Scene::Bodies(scene) => Self::Bodies(scene, scene.build(settings)?.into()),
            Scene::Mechanics(scene) => {
                let mut rules = scene.rules();
                rules.physics_threads = settings.threads;
                rules.on_order(|game: &mut Authority, Drag(body, grip, target)| {
                    game.drag(body, grip, target)
                });
                Self::Mechanics(Simulation::start(Arc::new(rules), Assets::default(), 1).into())
            }
        })
    }

    pub fn world(&self) -> &World {
        match self {
            Self::Bodies(_, world) => world,
            Self::Mechanics(simulation) => simulation.physics(),
        }
    }

    pub fn hash(&mut self) -> u64 {
        match self {
            Self::Bodies(_, world) => world.hash(),
            Self::Mechanics(simulation) => simulation.hash(),
        }
    }

    pub fn set_history(&mut self, ticks: usize) {
        match self {
            Self::Bodies(_, world) => world.set_history(ticks),
            Self::Mechanics(simulation) => simulation.set_history(ticks),
        }
    }

    pub fn rewind(&mut self, ticks: u32) -> Result {
        match self {
            Self::Bodies(_, world) => world.rewind(ticks as usize),
            Self::Mechanics(simulation) => {
                let tick = simulation.tick() - u64::from(ticks);
                simulation.rewind_to(tick).expect("the timeline stays within the history");
                Ok(())
            }
        }
    }

    /// Runs the tick after `now`. Only bare bodies have `walkers`, and tell `observe` of each phase's end, and of
    /// the first one's start as `None`.
    pub fn step(
        &mut self,
        now: u32,
        walkers: &mut Vec<CharacterState>,
        grab: Option<Grab>,
        mut observe: impl FnMut(Option<Phase>),
    ) -> Result {
        match self {
            Self::Bodies(scene, world) => {
                let walks = scene.walks(now);
                walkers.resize(walks.len(), CharacterState::default());
                for ((id, walk), state) in walks.into_iter().zip(walkers) {
                    world.move_character(id, &Character::default(), state, walk, DT)?;
                }
                grab.map_or(Ok(()), |grab| grab.pull(world))?;
                observe(None);
                world.step_observed(DT, |phase| observe(Some(phase)))?;
                world.commit();
            }
            Self::Mechanics(simulation) => {
                let drag = grab.and_then(|it| {
                    Some(Drag(simulation.observer().entity_of(it.body)?, it.point, it.target))
                });
                let order = drag.map(|drag| Order::Custom(Message::new(&drag)));
                simulation.step(order.as_slice()).expect("no sync test is on");
                simulation.drain_outgoing().for_each(drop);
            }
        }
        Ok(())
    }
}
