//! Things that walk.

use super::body_id;
use crate::{Observer, Outgoing, Remote};
use std::f32::consts::FRAC_PI_4;
use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{DVec3, Vec2, Vec3, vec3};
use tickwind_physics as physics;
use tickwind_wire::Data;

/// An upright capsule that walks, climbs steps, and pushes and is pushed by things, in place of a
/// [`Body`](crate::Body). Its pose is at its feet. It is given a [`Walker`], by which it is steered.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// In metres. 0.3 unless set.
    pub radius: f32,
    /// From feet to crown, in metres. 1.8 unless set.
    pub height: f32,
    /// The highest step that it walks up, in metres. 0.35 unless set.
    pub step_height: f32,
    /// The steepest slope that it walks up, in radians. 45° unless set.
    pub max_climb: f32,
    /// The slope beyond which it slides, in radians. 45° unless set.
    pub min_slide: f32,
    /// What it weighs, and what a blow or a joint has to move, in kilograms. 80 unless set.
    pub mass: f32,
    /// The most that it pushes or pulls with, in newtons. 4,000 unless set.
    pub strength: f32,
    /// The layers that it is on, one bit each. The first unless set.
    pub layers: u32,
    /// The layers that it collides with. All unless set.
    pub mask: u32,
}

impl Default for Character {
    fn default() -> Self {
        Self::new(0.3, 1.8)
    }
}

impl Character {
    /// A character of this size.
    pub const fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            step_height: 0.35,
            max_climb: FRAC_PI_4,
            min_slide: FRAC_PI_4,
            mass: 80.0,
            strength: 4000.0,
            layers: 1,
            mask: u32::MAX,
        }
    }

    /// Changes any other field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// A `proxy` stands in for a character that another machine simulates.
    pub(super) fn definition(&self, proxy: bool) -> Result<physics::BodyDef, String> {
        let body = self.settings().body(DVec3::ZERO).map_err(|error| error.to_string())?;
        let kind = if proxy { physics::BodyKind::Kinematic } else { body.kind };
        Ok(body.with(|body| (body.kind, body.layers, body.mask) = (kind, self.layers, self.mask)))
    }

    fn settings(&self) -> physics::Character {
        let mut settings = physics::Character::default();
        (settings.radius, settings.height, settings.mass) = (self.radius, self.height, self.mass);
        (settings.step_height, settings.strength) = (self.step_height, self.strength);
        (settings.max_climb, settings.min_slide) = (self.max_climb, self.min_slide);
        settings
    }
}

/// What a [`Character`] wants to do, and what it remembers.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Walker {
    /// The wanted speed over the ground along X and Z, in m/s. It holds until changed.
    pub walk: Vec2,
    /// Its speed apart from walking, in m/s: falling, sliding, being thrown.
    pub velocity: Vec3,
    grounded: bool,
    ground_normal: Vec3,
    ground: Option<Entity>,
    hit: Option<(Entity, Vec3)>,
    moved: Vec3,
    /// Few characters are being pushed at any time, and the rest save its bytes.
    balance: Option<Balance>,
}

/// A [`physics::Balance`], as data.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
struct Balance {
    is_thrown: bool,
    pressing: Vec3,
    held_back: Vec3,
    aboard: Option<[Vec3; 2]>,
}

impl Walker {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    /// The upward direction of what it stands on.
    pub fn ground_normal(&self) -> Option<Vec3> {
        self.grounded.then_some(self.ground_normal)
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Entity> {
        self.ground
    }

    /// The first wall or ceiling that its last move ran into, and the outward direction there.
    pub fn hit(&self) -> Option<(Entity, Vec3)> {
        self.hit
    }

    /// How fast it really went in its last move, rides included, in m/s.
    pub fn actual_velocity(&self) -> Vec3 {
        self.moved
    }

    /// `walk`, in three dimensions.
    pub fn walking(&self) -> Vec3 {
        vec3(self.walk.x, 0.0, self.walk.y)
    }

    /// Leaves the ground at `speed` m/s, if it is on it.
    pub fn jump(&mut self, speed: f32) {
        if self.grounded {
            self.velocity.y = speed;
        }
    }

    fn state(&self) -> physics::CharacterState {
        let Self { velocity, grounded, ground_normal, .. } = *self;
        let Balance { is_thrown, pressing, held_back, aboard } = self.balance.unwrap_or_default();
        let balance = physics::Balance { is_thrown, pressing, held_back, aboard };
        physics::CharacterState { velocity, grounded, ground_normal, balance }
    }

    fn with_state(self, state: &physics::CharacterState) -> Self {
        let physics::CharacterState { velocity, grounded, ground_normal, balance } = *state;
        let physics::Balance { is_thrown, pressing, held_back, aboard } = balance;
        let balance = Some(Balance { is_thrown, pressing, held_back, aboard });
        let balance = balance.filter(|balance| *balance != Balance::default());
        Self { velocity, grounded, ground_normal, balance, ..self }
    }
}

/// Moves what a step or an impulse has done to a character's body into its [`Walker`], so that the
/// components say all that it is.
pub(super) fn feel(world: &mut World, physics: &mut physics::World, entity: Entity) {
    let Some(mut walker) = world.get_mut::<Walker>(entity) else { return };
    let mut state = walker.state();
    if physics.update_character(body_id(entity), &mut state).is_ok() {
        walker.set(walker.with_state(&state));
    }
}

pub(crate) fn move_characters(game: &mut Observer) {
    let dt = game.dt();
    game.moved = true;
    let mut query = game.world.query::<(Entity, &Character, &mut Walker)>().without::<Remote>();
    for (entity, character, mut walker) in query.iter() {
        let (id, mut state) = (body_id(entity), walker.state());
        match game.physics.move_character(id, &character.settings(), &mut state, walker.walk, dt) {
            Ok(done) => {
                let named = |id: physics::BodyId| game.world.entity_at(id.0 as u32);
                let hit = done.hit.and_then(|(id, normal)| Some((named(id)?, normal)));
                let (ground, moved) = (done.ground.and_then(named), done.velocity);
                walker.set(Walker { ground, hit, moved, ..walker.with_state(&state) });
            }
            Err(error) => {
                walker.set(Walker::default());
                game.outbox
                    .get_mut()
                    .push(Outgoing::Fault(format!("entity {entity} cannot walk: {error}")));
            }
        }
    }
}
