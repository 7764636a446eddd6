//! Calls that make shapes. Each answers with the new shape's number.

use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use tickwind_physics::math::Pose;
use tickwind_physics::{Material, Shape};

fn keep(module: &mut Module, out: &mut Output, shape: Shape) -> Result {
    out.number(module.shapes.insert(shape));
    Ok(())
}

pub fn sphere(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::sphere(input.float())?)
}

pub fn cuboid(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::cuboid(input.vector() / 2.0)?)
}

pub fn capsule(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::capsule(input.float(), input.float() / 2.0)?)
}

pub fn cylinder(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::cylinder(input.float(), input.float() / 2.0)?)
}

pub fn cone(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::cone(input.float(), input.float() / 2.0)?)
}

pub fn hull(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::hull(&input.list(Input::vector))?)
}

pub fn mesh(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let vertices = input.list(Input::vector);
    let triangles = input.list(|input| [input.bits(), input.bits(), input.bits()]);
    keep(module, out, Shape::mesh(&vertices, &triangles)?)
}

pub fn heightfield(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    keep(module, out, Shape::heightfield(&input.list(Input::float), input.index(), input.float())?)
}

pub fn compound(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let parts =
        input.list(|input| Ok((module.shapes.find(input)?.clone(), input.pose_or(Pose::IDENTITY))));
    keep(module, out, Shape::compound(parts.into_iter().collect::<Result<Vec<_>>>()?)?)
}

pub fn scaled(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let shape = module.shapes.find(input)?.scaled(input.vector())?;
    keep(module, out, shape)
}

pub fn decompose(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let shape = module.shapes.find(input)?.decompose(input.float(), input.index())?;
    keep(module, out, shape)
}

pub fn with_materials(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let bare = module.shapes.find(input)?;
    let palette = input.list(|input| {
        Material::default().with(|material| {
            input.update(&mut material.friction, Input::float);
            input.update(&mut material.restitution, Input::float);
            input.update(&mut material.rolling_resistance, Input::float);
            input.update(&mut material.surface_velocity, Input::vector);
        })
    });
    let shape = bare.with_materials(&palette, &input.list(|input| input.number() as u8))?;
    keep(module, out, shape)
}

pub fn triangles(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    module.shapes.find(input)?.triangles().into_iter().flatten().for_each(|at| out.vector(at));
    Ok(())
}

pub fn free(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    module.shapes.free(input);
    Ok(())
}
