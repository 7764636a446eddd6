//! Characters, and the calls about them. Each call takes the world's number first and, but for
//! `add`, the character's id.

use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::{Refusal, Result};
use std::rc::Rc;
use tickwind_physics::math::{DVec3, Vec2, Vec3, vec2, vec3};
use tickwind_physics::{BodyDef, BodyId, Character, CharacterMove, CharacterState, Error, World};

/// The library's limit, in m/s. It is checked when a speed is set, so that a step cannot fail on it.
const MAX_SPEED: f32 = 1000.0;

/// All that is known of a character besides its body.
#[derive(Clone, Default)]
pub struct Walker {
    build: Character,
    pub state: CharacterState,
    /// The wanted speed along X and Z, in m/s.
    walk: Vec2,
    last_move: CharacterMove,
}

impl Walker {
    pub fn advance(&mut self, world: &mut World, id: BodyId, dt: f32) -> Result {
        self.last_move = world.move_character(id, &self.build, &mut self.state, self.walk, dt)?;
        Ok(())
    }

    /// For saves and hashes. `status` answers with it too, so what the package reads comes first.
    pub fn write(&self, out: &mut Output) {
        let Self { build, state, walk, last_move } = self;
        out.floats([build.radius, build.height, build.step_height, build.max_climb]);
        out.floats([build.min_slide, build.mass, build.strength, walk.x, walk.y]);
        out.number(state.grounded);
        out.vector(state.ground_normal);
        out.vector(last_move.velocity);
        out.optional(last_move.ground, Output::body);
        out.optional(last_move.hit, |out, (body, normal)| {
            out.body(body);
            out.vector(normal);
        });
        out.vector(state.velocity);
        out.number(state.balance.is_thrown);
        out.vector(state.balance.pressing);
        out.vector(state.balance.held_back);
        out.optional(state.balance.aboard, |out, both| both.iter().for_each(|&it| out.vector(it)));
    }

    pub fn read(input: &mut Input) -> Self {
        let mut walker = Self::default();
        let Self { build, state, walk, last_move } = &mut walker;
        [build.radius, build.height, build.step_height, build.max_climb] =
            [(); 4].map(|()| input.float());
        [build.min_slide, build.mass, build.strength, walk.x, walk.y] =
            [(); 5].map(|()| input.float());
        (state.grounded, state.ground_normal) = (input.flag(), input.vector());
        (last_move.velocity, last_move.ground) = (input.vector(), input.optional(Input::body));
        last_move.hit = input.optional(|input| (input.body(), input.vector()));
        (state.velocity, state.balance.is_thrown) = (input.vector(), input.flag());
        (state.balance.pressing, state.balance.held_back) = (input.vector(), input.vector());
        state.balance.aboard = input.optional(|input| [input.vector(), input.vector()]);
        walker
    }
}

pub fn check_speed(what: &str, velocity: Vec3) -> Result<Vec3> {
    if velocity.abs().cmple(Vec3::splat(MAX_SPEED)).all() {
        return Ok(velocity);
    }
    Err(Refusal(format!("{what} is {velocity}, but must be within ±{MAX_SPEED} m/s")))
}

/// Changes `build`, and gives the body that it then has. The order is that of `CHARACTER_OPTIONS`
/// in the package's `character.ts`.
fn read_options(build: &mut Character, old: Option<BodyDef>, input: &mut Input) -> Result<BodyDef> {
    let Character { radius, height, step_height, max_climb, min_slide, mass, strength, .. } = build;
    for field in [radius, height, step_height, max_climb, min_slide, mass, strength] {
        input.update(field, Input::float);
    }
    let mut def = build.body(DVec3::ZERO)?;
    if let Some(old) = old {
        (def.pose, def.velocity) = (old.pose, old.velocity);
        (def.layers, def.mask) = (old.layers, old.mask);
    }
    input.update(&mut def.pose.position, Input::point);
    input.update(&mut def.layers, Input::bits);
    input.update(&mut def.mask, Input::bits);
    Ok(def)
}

pub fn add(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, mut walker) = (module.worlds.find(input)?, Walker::default());
    let id = simulation.world.add(read_options(&mut walker.build, None, input)?)?;
    Rc::make_mut(&mut simulation.walkers).insert(id, walker);
    simulation.touch(id);
    out.body(id);
    Ok(())
}

pub fn edit(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = (module.worlds.find(input)?, input.body());
    let mut walker = simulation.walkers.get(&id).ok_or(Error::UnknownBody(id))?.clone();
    let def = read_options(&mut walker.build, Some(simulation.body(id)?.def()), input)?;
    simulation.world.edit(id, |old| *old = def)?;
    Rc::make_mut(&mut simulation.walkers).insert(id, walker);
    simulation.touch(id);
    Ok(())
}

pub fn walk(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = (module.worlds.find(input)?, input.body());
    let walk = check_speed("the walk", vec3(input.float(), 0.0, input.float()))?;
    simulation.walker_mut(id).ok_or(Error::UnknownBody(id))?.walk = vec2(walk.x, walk.z);
    Ok(())
}

pub fn status(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = (module.worlds.find(input)?, input.body());
    simulation.walkers.get(&id).ok_or(Error::UnknownBody(id))?.write(out);
    Ok(())
}
