//! A saved world: a header of numbers, and then what [`World::save`] wrote.
//!
//! The header holds the caller's own numbers, which begin with the settings, and the characters.

use crate::characters::Walker;
use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use crate::simulation::{Simulation, read_settings};
use std::rc::Rc;
use tickwind_physics::World;
use tickwind_physics::math::Digest;

/// Its last byte is the version of the header.
const MAGIC: [u8; 8] = *b"TWPHYJS1";
const DAMAGED: &str = "the saved world is damaged or cut short";

fn checksum(bytes: &[u8]) -> [u8; 8] {
    Digest::default().bytes(bytes).finish().to_le_bytes()
}

/// Leaves the save in the byte buffer.
pub fn save(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let (simulation, mut header) = (module.worlds.find(input)?, Output::default());
    header.list(input.list(Input::number), Output::number);
    simulation.write_walkers(&mut header);
    let header = header.to_bytes();
    let (length, sum) = ((header.len() as u32).to_le_bytes(), checksum(&header));
    module.bytes = [&MAGIC[..], &length, &sum, &header, &simulation.world.save()].concat();
    Ok(())
}

/// Takes the save from the byte buffer. Answers with the new world's number, its characters, its
/// joints with their bodies, and the numbers that `save` was given.
pub fn load(module: &mut Module, _: &mut Input, out: &mut Output) -> Result {
    let bytes = std::mem::take(&mut module.bytes);
    let (header, world) = split(&bytes)?;
    let mut header = Input::new(&header);
    let own = header.list(Input::number);
    let (settings, time_step) = read_settings(&mut Input::new(&own))?;
    let mut simulation = Simulation::new(World::load(world, settings)?, time_step);
    let walkers = header.list(|input| (input.body(), Walker::read(input)));
    simulation.walkers = Rc::new(walkers.into_iter().collect());
    let characters = simulation.world.bodies().filter(|body| body.is_character());
    if !characters.map(|body| body.id()).eq(simulation.walkers.keys().copied()) {
        return Err(DAMAGED.into());
    }

    out.list(simulation.walkers.keys().copied(), Output::body);
    out.list(simulation.world.joints(), |out, joint| {
        out.joint(joint.id());
        joint.def().bodies.into_iter().for_each(|id| out.body(id));
    });
    out.0.extend(own);
    out.0.insert(0, module.worlds.insert(simulation));
    Ok(())
}

fn split(bytes: &[u8]) -> Result<(Vec<f64>, &[u8])> {
    let rest = bytes.strip_prefix(&MAGIC).ok_or("these bytes are not a saved world")?;
    let (length, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let (sum, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let (header, world) =
        rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(DAMAGED)?;
    if checksum(header) != *sum {
        return Err(DAMAGED.into());
    }
    Ok((header.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(), world))
}
