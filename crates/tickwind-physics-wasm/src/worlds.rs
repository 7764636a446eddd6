//! Calls about a whole world. All but `create` take the world's number first.

use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use crate::simulation::{Simulation, read_settings};
use tickwind_physics::{Event, World};

pub fn create(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (settings, time_step) = read_settings(input)?;
    out.number(module.worlds.insert(Simulation::new(World::new(settings), time_step)));
    Ok(())
}

pub fn free(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    module.worlds.free(input);
    Ok(())
}

/// Answers with the joints that broke.
pub fn step(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let simulation = module.worlds.find(input)?;
    simulation.step()?;
    let broken = simulation.world.events().iter().filter_map(|event| match event {
        Event::JointBroke { joint, .. } => Some(*joint),
        _ => None,
    });
    out.list(broken, Output::joint);
    Ok(())
}

pub fn moved(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    module.worlds.find(input)?.write_moved(out);
    Ok(())
}

/// Each is its kind, its two bodies and whatever else that kind has.
pub fn events(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let events = module.worlds.find(input)?.world.events().iter().filter_map(|event| {
        let kind = match event {
            Event::ContactBegan { .. } => 0,
            Event::ContactEnded { .. } => 1,
            Event::SensorEntered { .. } => 2,
            Event::SensorLeft { .. } => 3,
            Event::JointBroke { .. } => 4,
            _ => return None,
        };
        Some((kind, event))
    });
    out.list(events, |out, (kind, event)| {
        out.count(kind);
        event.bodies().into_iter().for_each(|id| out.body(id));
        match *event {
            Event::ContactBegan { point, normal, impulse, .. } => {
                out.point(point);
                out.vector(normal);
                out.number(impulse);
            }
            Event::JointBroke { joint, .. } => out.joint(joint),
            _ => {}
        }
    });
    Ok(())
}

pub fn impacts(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    out.list(module.worlds.find(input)?.world.impacts(), |out, impact| {
        impact.bodies.into_iter().for_each(|id| out.body(id));
        out.point(impact.point);
        out.vector(impact.normal);
        out.floats([impact.speed, impact.impulse]);
    });
    Ok(())
}

pub fn keep_history(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    module.worlds.find(input)?.keep_history(input.index());
    Ok(())
}

pub fn rewind(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    module.worlds.find(input)?.rewind(input.index())
}

/// Answers with the high half and then the low.
pub fn hash(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let hash = module.worlds.find(input)?.hash();
    out.number((hash >> 32) as u32);
    out.number(hash as u32);
    Ok(())
}

/// Answers with the bodies and then the joints.
pub fn ids(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let world = &module.worlds.find(input)?.world;
    out.list(world.bodies().map(|body| body.id()), Output::body);
    out.list(world.joints().map(|joint| joint.id()), Output::joint);
    Ok(())
}

/// Whether an id is that of a body or a joint, which never share one.
pub fn has(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (world, id) = (&module.worlds.find(input)?.world, input.body());
    out.number(world.body(id).is_some() || world.joint(tickwind_physics::JointId(id.0)).is_some());
    Ok(())
}
