//! Calls about one body. Each takes the world's number first and, but for `add`, the body's id.

use crate::characters::check_speed;
use crate::module::{Module, Table};
use crate::numbers::{Input, Output};
use crate::refusal::{Refusal, Result};
use crate::simulation::Simulation;
use std::rc::Rc;
use tickwind_physics::math::{Mat3, Vec3};
use tickwind_physics::{BodyDef, BodyId, BodyKind, Combine, Shape};

pub const KINDS: [BodyKind; 3] = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
const RULES: [Combine; 5] =
    [Combine::GeometricMean, Combine::Max, Combine::Average, Combine::Min, Combine::Multiply];

fn find<'a>(
    worlds: &'a mut Table<Simulation>,
    input: &mut Input,
) -> Result<(&'a mut Simulation, BodyId)> {
    Ok((worlds.find(input)?, input.body()))
}

pub fn add(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let simulation = module.worlds.find(input)?;
    let mut def = BodyDef::new(BodyKind::Dynamic, module.shapes.find(input)?.clone());
    read_options(&mut def, None, input)?;
    let id = simulation.world.add(def)?;
    simulation.touch(id);
    out.body(id);
    Ok(())
}

pub fn edit(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let shape = input.optional(|input| module.shapes.find(input).cloned()).transpose()?;
    let mut def = simulation.body(id)?.def();
    read_options(&mut def, shape, input)?;
    simulation.world.edit(id, |old| *old = def)?;
    simulation.touch(id);
    Ok(())
}

/// In the order of `BODY_OPTIONS` in the package's `body-options.ts`.
fn read_options(def: &mut BodyDef, shape: Option<Shape>, input: &mut Input) -> Result {
    input.update(&mut def.kind, |input| input.choice(&KINDS));
    def.pose = input.pose_or(def.pose);
    let moves = input.update(&mut def.velocity, Input::vector) && def.velocity != Vec3::ZERO;
    let turns = input.update(&mut def.angular_velocity, Input::vector)
        && def.angular_velocity != Vec3::ZERO;
    if def.kind == BodyKind::Static && (moves || turns) {
        return Err("a static body has no velocity; make it kinematic".into());
    }
    input.update(&mut def.friction, Input::float);
    input.update(&mut def.restitution, Input::float);
    input.update(&mut def.rolling_resistance, Input::float);
    input.update(&mut def.surface_velocity, Input::vector);
    input.update(&mut def.friction_rule, |input| input.choice(&RULES));
    input.update(&mut def.restitution_rule, |input| input.choice(&RULES));
    input.update(&mut def.one_way, Input::flag);
    input.update(&mut def.sensor, Input::flag);
    input.update(&mut def.layers, Input::bits);
    input.update(&mut def.mask, Input::bits);

    let dynamic_only = [
        ("linearDamping", input.update(&mut def.linear_damping, Input::float)),
        ("angularDamping", input.update(&mut def.angular_damping, Input::float)),
        ("gravityScale", input.update(&mut def.gravity_scale, Input::float)),
        ("lockTranslation", input.update(&mut def.lock_translation, Input::flags)),
        ("lockRotation", input.update(&mut def.lock_rotation, Input::flags)),
        ("ccd", input.update(&mut def.ccd, Input::flag)),
        ("canSleep", input.update(&mut def.can_sleep, Input::flag)),
        ("density, mass, centreOfMass or inertia", read_mass(def, shape, input)?),
    ];
    match dynamic_only.into_iter().find(|&(_, is_given)| is_given) {
        Some((name, _)) if def.kind != BodyKind::Dynamic => {
            Err(Refusal(format!("only a dynamic body takes {name}")))
        }
        _ => Ok(()),
    }
}

/// A new shape keeps a mass that was set, and spreads it afresh. Says whether any option was given.
fn read_mass(def: &mut BodyDef, shape: Option<Shape>, input: &mut Input) -> Result<bool> {
    let has_density = input.update(&mut def.density, Input::float);
    let mass = input.optional(Input::float);
    let (centre, inertia) = (input.optional(Input::vector), input.optional(Input::vector));
    if has_density && mass.is_some() {
        return Err("a body takes a density or a mass, but not both".into());
    }
    if has_density {
        def.mass = None;
    }
    if let Some(shape) = shape {
        let spread = Some(shape.mass_properties(1.0)).filter(|spread| spread.mass > 0.0);
        def.mass = def.mass.zip(spread).map(|(old, spread)| spread.with_mass(old.mass));
        def.shape = shape;
    }
    let is_overridden = mass.is_some() || centre.is_some() || inertia.is_some();
    if is_overridden {
        let mut all = def.mass.unwrap_or_else(|| def.shape.mass_properties(def.density));
        all = mass.map_or(all, |mass| all.with_mass(mass));
        all.centre = centre.unwrap_or(all.centre);
        all.inertia = inertia.map_or(all.inertia, Mat3::from_diagonal);
        def.mass = Some(all);
    }
    Ok(has_density || is_overridden)
}

/// In the order of `readSettings` in the package's `body-options.ts`.
pub fn options(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let def = simulation.body(id)?.def();
    out.floats([def.friction, def.restitution, def.rolling_resistance]);
    out.vector(def.surface_velocity);
    out.choice(&RULES, &def.friction_rule);
    out.choice(&RULES, &def.restitution_rule);
    out.number(def.one_way);
    out.number(def.sensor);
    out.number(def.layers);
    out.number(def.mask);
    out.floats([def.linear_damping, def.angular_damping, def.gravity_scale]);
    out.flags(def.lock_translation);
    out.flags(def.lock_rotation);
    out.number(def.ccd);
    out.number(def.can_sleep);
    Ok(())
}

/// Takes a list of bodies.
pub fn remove(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, ids) = (module.worlds.find(input)?, input.list(Input::body));
    simulation.world.remove_all(&ids)?;
    for id in ids {
        simulation.touch(id);
        if simulation.walkers.contains_key(&id) {
            Rc::make_mut(&mut simulation.walkers).remove(&id);
        }
    }
    Ok(())
}

/// The pose and the two velocities. A character's velocity is its momentum.
pub fn motion(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let body = simulation.body(id)?;
    out.pose(body.pose());
    out.vector(simulation.walkers.get(&id).map_or(body.velocity(), |it| it.state.velocity));
    out.vector(body.angular_velocity());
    Ok(())
}

pub fn status(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let body = simulation.body(id)?;
    out.choice(&KINDS, &body.kind());
    out.number(body.is_asleep());
    out.number(body.mass());
    out.point(body.centre_of_mass());
    <[_; 2]>::from(body.bounds()).into_iter().for_each(|corner| out.point(corner));
    Ok(())
}

pub fn set_pose(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let old = simulation.body(id)?.pose();
    let pose = input.pose_or(old);
    if pose.rotation != old.rotation && simulation.walkers.contains_key(&id) {
        return Err("a character cannot be turned; turn what is drawn for it".into());
    }
    simulation.world.set_pose(id, pose)?;
    simulation.touch(id);
    Ok(())
}

/// Each of the two is optional.
pub fn set_velocity(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let (linear, angular) = (input.optional(Input::vector), input.optional(Input::vector));
    if let Some(walker) = simulation.walker_mut(id) {
        let linear = linear.ok_or("a character cannot be turned; turn what is drawn for it")?;
        walker.state.velocity = check_speed("a character's velocity", linear)?;
        return Ok(());
    }
    let body = simulation.body(id)?;
    let (linear, angular) =
        (linear.unwrap_or(body.velocity()), angular.unwrap_or(body.angular_velocity()));
    Ok(simulation.world.set_velocity(id, linear, angular)?)
}

pub fn move_to(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let target = input.pose_or(simulation.body(id)?.pose());
    Ok(simulation.world.drive_to(id, target, simulation.time_step)?)
}

/// Takes which of the four pushes it is, its vector, and an optional point.
pub fn push(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    let (which, push) = (input.index(), input.vector());
    let point = input.optional(Input::point).unwrap_or(simulation.body(id)?.centre_of_mass());
    let world = &mut simulation.world;
    Ok(match which {
        0 => world.apply_impulse(id, push, point),
        1 => world.apply_angular_impulse(id, push),
        2 => world.apply_force(id, push, point),
        _ => world.apply_torque(id, push),
    }?)
}

pub fn drag(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    Ok(simulation.world.drag(id, input.vector(), input.point(), simulation.time_step)?)
}

pub fn wake(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    Ok(simulation.world.wake(id)?)
}

pub fn velocity_at(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    out.vector(simulation.body(id)?.velocity_at(input.point()));
    Ok(())
}

pub fn inside(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (simulation, id) = find(&mut module.worlds, input)?;
    if !simulation.body(id)?.is_sensor() {
        return Err(Refusal(format!("body {id} must be a sensor for this")));
    }
    out.list(simulation.world.inside(id), Output::body);
    Ok(())
}
