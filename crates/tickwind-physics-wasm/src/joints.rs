//! Calls about one joint. Each takes the world's number first and, but for `add`, the joint's id.

use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use tickwind_physics::math::{Pose, Vec3};
use tickwind_physics::{Axis, Error, Frames, JointDef, JointRef, Motor, Spring, World};

/// In the order of `JOINT_TYPES` in the package's `joint-options.ts`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fixed,
    Ball,
    Socket,
    Hinge,
    Slider,
    Distance,
    Wheel,
}

const KINDS: [Kind; 7] =
    [Kind::Fixed, Kind::Ball, Kind::Socket, Kind::Hinge, Kind::Slider, Kind::Distance, Kind::Wheel];

fn find<'a>(world: &'a World, input: &mut Input) -> Result<JointRef<'a>> {
    let id = input.joint();
    Ok(world.joint(id).ok_or(Error::UnknownJoint(id))?)
}

/// In the order of `AXES` in the package's `joint-options.ts`.
fn axes(def: &mut JointDef) -> impl Iterator<Item = &mut Axis> {
    def.linear.iter_mut().chain(&mut def.angular).chain([&mut def.cone, &mut def.distance])
}

pub fn add(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let simulation = module.worlds.find(input)?;
    let (kind, a, b) = (input.choice(&KINDS), input.body(), input.body());
    let poses = [simulation.body(a)?.pose(), simulation.body(b)?.pose()];
    let anchors = poses.map(|pose| input.optional(Input::point).unwrap_or(pose.position));
    let (anchor, axis) = (anchors[1], input.optional(Input::vector).unwrap_or(Vec3::X));
    let up = input.optional(Input::vector).unwrap_or(Vec3::Y);
    let mut def = match kind {
        Kind::Fixed => JointDef::fixed(a, b, anchor),
        Kind::Ball => JointDef::ball(a, b, anchor),
        Kind::Socket => {
            JointDef::hinge(a, b, anchor, axis, Axis::FREE).with(|it| it.angular = [Axis::FREE; 3])
        }
        Kind::Hinge => JointDef::hinge(a, b, anchor, axis, Axis::FREE),
        Kind::Slider => JointDef::slider(a, b, anchor, axis, Axis::FREE),
        Kind::Distance => JointDef::distance(a, b, anchors, Axis::FREE),
        Kind::Wheel => JointDef::wheel(a, b, anchor, axis, up, Axis::FREE),
    };
    let local = input.optional(|input| [(); 2].map(|()| input.pose_or(Pose::IDENTITY)));
    def.frames = local.map_or(def.frames, Frames::Local);
    let was_given = read_changes(&mut def, input)?;

    // With nothing said about it, a distance joint is a rod and a wheel has no suspension.
    if kind == Kind::Distance && !was_given[7] {
        let [from, to] = local.map_or(anchors, |it| [0, 1].map(|i| (poses[i] * it[i]).position));
        let length = from.distance(to) as f32;
        def.distance = Axis::limited(length, length);
    }
    if kind == Kind::Wheel && !was_given[1] {
        def.linear[1] = Axis::LOCKED;
    }
    out.joint(simulation.world.add_joint(def)?);
    Ok(())
}

pub fn edit(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    let world = &mut module.worlds.find(input)?.world;
    let joint = find(world, input)?;
    let (id, mut def) = (joint.id(), joint.def().clone());
    read_changes(&mut def, input)?;
    Ok(world.edit_joint(id, |old| *old = def)?)
}

/// A limit, a spring or a motor may be left as it is, taken away or given. Says which axes changed.
fn read_changes(def: &mut JointDef, input: &mut Input) -> Result<Vec<bool>> {
    input.update(&mut def.collide, Input::flag);
    input.update(&mut def.break_force, Input::float);
    input.update(&mut def.break_torque, Input::float);
    let changes = axes(def).map(|axis| {
        let limits =
            input.update(&mut axis.limits, |it| it.optional(|it| [it.float(), it.float()]));
        let spring = input.update(&mut axis.spring, |it| it.optional(read_spring));
        let motor = input.update(&mut axis.motor, |it| it.optional(read_motor));
        let is_locked = axis.limits.is_some_and(|[low, high]| low == high);
        if is_locked && ((spring && axis.spring.is_some()) || (motor && axis.motor.is_some())) {
            return Err("a locked axis takes no spring or motor; give it wider limits".into());
        }
        Ok(limits || spring || motor)
    });
    changes.collect()
}

fn read_spring(input: &mut Input) -> Spring {
    Spring { target: input.float(), stiffness: input.float(), damping: input.float() }
}

fn read_motor(input: &mut Input) -> Motor {
    Motor { speed: input.float(), max_force: input.float() }
}

pub fn remove(module: &mut Module, input: &mut Input, _: &mut Output) -> Result {
    Ok(module.worlds.find(input)?.world.remove_joint(input.joint())?)
}

pub fn options(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let mut def = find(&module.worlds.find(input)?.world, input)?.def().clone();
    out.number(def.collide);
    out.floats([def.break_force, def.break_torque]);
    for axis in axes(&mut def) {
        out.optional(axis.limits, Output::floats);
        out.optional(axis.spring, |out, it| out.floats([it.target, it.stiffness, it.damping]));
        out.optional(axis.motor, |out, it| out.floats([it.speed, it.max_force]));
    }
    let (Frames::Local(frames) | Frames::World(frames)) = def.frames;
    frames.into_iter().for_each(|frame| out.pose(frame));
    Ok(())
}

pub fn reaction(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let joint = find(&module.worlds.find(input)?.world, input)?;
    out.vector(joint.force());
    out.vector(joint.torque());
    Ok(())
}
