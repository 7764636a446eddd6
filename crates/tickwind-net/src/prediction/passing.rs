//! Which remote bodies a client's predicted ones pass through.
//!
//! A remote body stands where the last snapshot had it, some ticks in the past. If it is moving, to
//! collide with it there would be a worse guess than to ignore it.

use tickwind_ecs::{Entity, World};
use tickwind_sim::blend::{Blend, Blender, Timeline};
use tickwind_sim::{Body, BodyKind, Character, Passable};

/// The speed from which a remote body is passed through, in m/s, beside an exact set and a rough one.
/// The second is cut out of a heap, and would be squeezed by whatever crept into it.
const SPEEDS: [f32; 2] = [1.0, 0.05];

/// Whether a remote entity is a dynamic body or a character, and was last seen moving.
pub(super) fn is_moving(
    world: &World,
    blender: &Blender,
    entity: Entity,
    is_rough: bool,
    dt: f32,
) -> bool {
    let is_fast = blender.poses(Timeline::Remote).last_move(entity).is_some_and(|span| {
        let seconds = dt * span.end.since(span.start) as f32;
        span.from.distance_to(span.to) > SPEEDS[usize::from(is_rough)] * seconds
    });
    is_fast
        && (world.has::<Character>(entity)
            || world.get::<Body>(entity).is_some_and(|body| body.kind == BodyKind::Dynamic))
}

/// The [`Passable`] entities that have since stopped.
pub(super) fn stopped(world: &World, blender: &Blender, is_rough: bool, dt: f32) -> Vec<Entity> {
    let mut passable = world.query::<Entity>().with::<Passable>();
    passable.iter().filter(|&entity| !is_moving(world, blender, entity, is_rough, dt)).collect()
}
