//! A character: an upright capsule that collides and slides, and has mass.
//!
//! A move is a function of the body's pose, the [`CharacterState`] and the geometry nearby, so a
//! client that is given those two repeats it exactly. The [`mover`] finds its path, and the next
//! step lets dynamic bodies and joints have their say in it ([`stride`]).

mod balance;
mod mover;
mod reaction;
mod sieve;
mod stride;
mod surroundings;

pub use balance::Balance;
pub(crate) use stride::{MAX_WALLS, Stride};

use crate::error::{Error, Result, check_range, check_size, check_time_step, check_within};
use crate::store::Slot;
use crate::{BodyDef, BodyId, BodyKind, Combine, Shape, World};
use mover::{Mover, Outcome, along_all, along_ground, level};
use reaction::Footing;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use surroundings::Surroundings;
use tickwind_math::glam::BVec3;
use tickwind_math::portable::min;
use tickwind_math::{DVec3, Pose, Vec2, Vec3, vec3};

/// What a character's feet resist a push with when it is not pushing back, and what it presses on
/// with in the air, as shares of its weight on Earth.
const FOOT_GRIP: f32 = 1.0;
const AIR_GRIP: f32 = 0.25;
const EARTH_GRAVITY: f32 = 9.81;
/// One that slides faster than this many m/s has lost its footing, and cannot push.
const STAGGER: f32 = 1.0;
/// No character walks or falls faster than this, in m/s.
const MAX_SPEED: f32 = 1000.0;

/// A character's build and abilities. +Y is its up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// In metres. The default is 0.3.
    pub radius: f32,
    /// From feet to crown, at least twice the radius. The default is 1.8 m.
    pub height: f32,
    /// The highest ledge that it walks up, and the deepest that it keeps its footing down. The
    /// default is 0.35 m.
    pub step_height: f32,
    /// The steepest slope that it can stand on and walk up, in radians. The default is 45°.
    pub max_climb: f32,
    /// It slides down slopes steeper than this, in radians. The default is 45°.
    pub min_slide: f32,
    /// What it weighs, and what a blow or a joint has to move. The default is 80 kg.
    pub mass: f32,
    /// The most that it pushes or pulls with. The default, 4000 N, moves about 650 kg.
    pub strength: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            step_height: 0.35,
            max_climb: FRAC_PI_4,
            min_slide: FRAC_PI_4,
            mass: 80.0,
            strength: 4000.0,
        }
    }
}

impl Character {
    /// The body to insert for this character. Its origin is at its feet.
    pub fn body(&self, feet: DVec3) -> Result<BodyDef> {
        self.validate()?;
        let capsule = Shape::capsule(self.radius, self.height / 2.0 - self.radius)?;
        let shape = Shape::compound([(capsule, Pose::at(0.0, f64::from(self.height) / 2.0, 0.0))])?;
        Ok(BodyDef::new(BodyKind::Dynamic, shape).at(feet).with(|def| self.fit(def)))
    }

    /// Gravity and friction are left to the mover and the legs.
    fn fit(&self, def: &mut BodyDef) {
        (def.kind, def.is_character) = (BodyKind::Dynamic, true);
        def.mass = Some(def.shape.mass_properties(1.0).with_mass(self.mass));
        (def.lock_rotation, def.gravity_scale) = (BVec3::TRUE, 0.0);
        (def.friction, def.friction_rule) = (0.0, Combine::Multiply);
    }

    fn validate(&self) -> Result {
        check_size("radius", self.radius)?;
        check_range("height", self.height, 2.0 * self.radius..=1e6)?;
        check_range("step_height", self.step_height, 0.0..=self.height)?;
        check_range("max_climb", self.max_climb, 0.0..=FRAC_PI_2)?;
        check_range("min_slide", self.min_slide, 0.0..=FRAC_PI_2)?;
        check_range("mass", self.mass, 1e-3..=1e9)?;
        check_range("strength", self.strength, 0.0..=1e12)
    }
}

/// All that a character remembers from one move to the next, besides its pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CharacterState {
    /// Its momentum, in m/s: falling, sliding, being thrown, and what it kept from a platform. Walking is added
    /// to this on each move and is not stored. Set `y` to jump.
    pub velocity: Vec3,
    /// Whether it stands on something that it can walk on.
    pub grounded: bool,
    /// The normal of that ground, or zero.
    pub ground_normal: Vec3,
    /// What it remembers of being pushed.
    pub balance: Balance,
}

/// What happened in one move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterMove {
    /// How fast it really moved, in m/s.
    pub velocity: Vec3,
    /// What it ended up standing on.
    pub ground: Option<BodyId>,
    /// The first wall or ceiling that it ran into, and the normal there.
    pub hit: Option<(BodyId, Vec3)>,
}

impl World {
    /// Moves a character through the `dt` seconds that the next [`step`](Self::step) will cover.
    /// `walk` is the wanted speed along X and Z, in m/s. Gravity is applied here.
    ///
    /// The body's pose changes at once, and the next step lists it among the [`moved`](Self::moved).
    /// That step also lets dynamic bodies and joints act on it, so call it before the next commit or
    /// save. A character that stands still changes nothing.
    pub fn move_character(
        &mut self,
        id: BodyId,
        character: &Character,
        state: &mut CharacterState,
        walk: Vec2,
        dt: f32,
    ) -> Result<CharacterMove> {
        let walk = vec3(walk.x, 0.0, walk.y);
        character.validate()?;
        check_time_step(dt)?;
        check_within("walk", walk, MAX_SPEED)?;
        check_within("the character's velocity", state.velocity, MAX_SPEED)?;
        check_within("ground_normal", state.ground_normal, 1.001)?;
        let Balance { pressing, held_back, aboard, .. } = state.balance;
        let mut remembered = [pressing, held_back].into_iter().chain(aboard.into_iter().flatten());
        remembered.try_for_each(|velocity| check_within("balance", velocity, 1e6))?;
        self.settings.validate()?;
        let slot = self.slot_of_character(id, character)?;
        self.feel(slot, state);

        let (gravity, before) = (self.settings.gravity, walk + state.velocity);
        let speed = walk.length() + state.velocity.length() + gravity.length() * dt;
        let is_joined = self.store.joints.of_body(slot).next().is_some();
        let attempt = |is_frugal: bool| {
            let around = Surroundings::gather(self, slot, character, speed * dt, dt, is_frugal);
            let is_in_way = |touch: surroundings::Touch| {
                around.is_dynamic(touch.slot)
                    && touch.normal.dot(walk) < 0.0
                    && !around.is_walkable(touch.normal)
            };
            let mut state = *state;
            let is_held = state.balance.held_back != Vec3::ZERO
                && (is_joined || around.touches(Vec3::ZERO).any(is_in_way));
            let held_back = if is_held {
                balance::part_against(state.balance.held_back, walk)
            } else {
                Vec3::ZERO
            };
            let outcome =
                Mover::new(&around, character, dt).run(&mut state, walk + held_back, gravity);
            let is_loaded = is_joined || state.balance.is_thrown || around.has_dynamic();
            let walls = if is_loaded {
                mover::walls_at(&around, character, &outcome)
            } else {
                Default::default()
            };
            (!around.is_overstepped()).then_some((state, outcome, walls, is_held, held_back))
        };
        let (after, outcome, walls, is_held, held_back) =
            attempt(true).or_else(|| attempt(false)).expect("only a frugal move oversteps");
        *state = after;

        let is_pressing = is_joined || is_held || outcome.velocity != outcome.travel;
        state.balance.pressing = if is_pressing { walk } else { Vec3::ZERO };
        state.balance.held_back = held_back;
        let (wanted, grip) = effort(character, state, &outcome, &walls);
        state.velocity = state.velocity.clamp_length_max(0.999 * MAX_SPEED);

        let Outcome { offset, travel, velocity, ground, below, hit } = outcome;
        let pose = self.store.bodies[slot].motion.pose;
        let end = pose.position + offset.as_dvec3();
        let is_busy =
            ground.is_none() || state.balance.is_thrown || state.balance.pressing != Vec3::ZERO;
        if is_busy {
            self.rouse(slot);
        }
        if offset != Vec3::ZERO {
            // Being carried by what is coming to rest must not keep that awake.
            let rest = self.store.bodies[slot].motion.rest;
            self.teleport(slot, Pose { position: end, ..pose });
            if rest != 0.0 && walk == Vec3::ZERO {
                self.store.edit_motion(slot, |motion| motion.rest = rest);
            }
        }
        match ground.or(below).filter(|on| self.store.broad[on.slot].dynamic) {
            Some(on) if ground.is_some() || state.balance.aboard.is_some() => {
                let point = pose.position + on.point.as_dvec3();
                let footing = Footing { slot: on.slot, point, stays: ground.is_some() };
                self.bear(footing, character, state, [before, velocity], dt);
            }
            _ => state.balance.aboard = None,
        }

        let name = |slot| self.store.bodies[slot].id;
        let (ground, hit) =
            (ground.map(|it| (name(it.slot), it.normal)), hit.map(|it| (name(it.0), it.1)));
        let (character, has_moved) = (*character, offset != Vec3::ZERO);
        self.store.strides.push(Stride {
            id,
            slot,
            character,
            end,
            has_moved,
            travel,
            velocity,
            wanted,
            grip,
            ground,
            walls,
        });
        let velocity = offset / dt + (velocity - travel);
        Ok(CharacterMove { velocity, ground: ground.map(|ground| ground.0), hit })
    }

    /// Moves into `state` whatever has changed a character's velocity since its last move: contacts,
    /// joints and forces in the step, and impulses. Its next move does so in any case.
    pub fn update_character(&mut self, id: BodyId, state: &mut CharacterState) -> Result {
        let slot = self.store.slot(id)?;
        if !self.store.broad[slot].character {
            return Err(Error::WrongKind { body: id, need: "a character" });
        }
        self.feel(slot, state);
        Ok(())
    }

    fn feel(&mut self, slot: Slot, state: &mut CharacterState) {
        let change = self.store.bodies[slot].motion.velocity;
        if change != Vec3::ZERO {
            self.store.set_active_velocity(slot, Vec3::ZERO);
            state.absorb(change.clamp_length_max(MAX_SPEED));
            state.velocity = state.velocity.clamp_length_max(0.999 * MAX_SPEED);
        }
    }

    /// Gives the body the character's mass, if that has changed or it was saved as a kinematic capsule.
    fn slot_of_character(&mut self, id: BodyId, character: &Character) -> Result<Slot> {
        let slot = self.store.slot(id)?;
        let body = &self.store.bodies[slot];
        if !body.is_character() && body.def().kind != BodyKind::Kinematic {
            return Err(Error::WrongKind { body: id, need: "a character" });
        }
        if body.traits.mass.mass != character.mass {
            self.edit(id, |def| character.fit(def))?;
        }
        Ok(slot)
    }
}

/// The velocity that a character's legs work towards after a move, and the most that they exert.
/// A slide that has come to nothing, or to a wall, is ended.
fn effort(
    character: &Character,
    state: &mut CharacterState,
    outcome: &Outcome,
    walls: &[Vec3],
) -> (Vec3, f32) {
    let weight = character.mass * EARTH_GRAVITY;
    let Balance { is_thrown, pressing, held_back, .. } = &mut state.balance;
    if *is_thrown {
        state.velocity = along_all(state.velocity, walls);
    }
    let Some(ground) = outcome.ground else {
        let grip = if *held_back == Vec3::ZERO { 0.0 } else { AIR_GRIP * weight };
        return (outcome.velocity - *held_back, min(grip, character.strength));
    };
    state.velocity.y = 0.0;
    *is_thrown &= state.velocity.length() > balance::NEGLIGIBLE_SPEED
        && !mover::slides_on(character, &ground);
    let sliding = if *is_thrown { level(state.velocity) } else { Vec3::ZERO };
    let pushes = *pressing != Vec3::ZERO && sliding.length() < STAGGER;
    let grip = if pushes { character.strength } else { FOOT_GRIP * weight };
    (outcome.velocity - along_ground(*held_back + sliding, ground.normal), grip)
}
