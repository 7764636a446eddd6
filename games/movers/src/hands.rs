//! Picking things up, putting them down and throwing them.

use crate::cargo::{self, Cargo, Heft};
use crate::crew::{Mover, Wishes};
use tickwind::mechanics::{Carrier, Carry, Holding};
use tickwind::prelude::*;
use tickwind::sim::BodyKind;

/// The height from which a mover reaches, and how far from a point just before them, in metres.
const SHOULDER: f32 = 1.2;
const REACH: f32 = 1.1;
/// How far a load is lifted, which clears a stair and the van's ramp.
const LIFT: f32 = 0.55;
/// How far a mover stands from the end of a heavy thing.
const ARM: f32 = 0.55;
/// A hand uses no more newtons than this for each kilogram, so that it never slams a vase into a wall.
const CARE: f32 = 22.0;
const LOWERING_TICKS: u8 = 22;

/// What a mover would pick up, and by which point.
pub(crate) fn within_reach(world: &Observer, player: Entity) -> Option<(Entity, DVec3)> {
    let pose = *world.get::<Pose>(player)?;
    let is_whole = |thing| world.get::<Cargo>(thing).is_some_and(|cargo| !cargo.is_broken);
    let is_free =
        |thing| cargo::heft(world, thing) != Heft::One || cargo::holders(world, thing).is_empty();
    let is_offered = |thing| is_whole(thing) && is_free(thing);
    let hit = world.closest_point(
        pose.to_world(vec3(0.0, 0.6, -0.35)),
        REACH,
        &Filter::default().such_that(&is_offered),
    )?;

    let is_wall = |it| world.get::<Body>(it).is_some_and(|body| body.kind == BodyKind::Static);
    let (waist, walls) = (pose.to_world(Vec3::Y * 0.7), Filter::default().such_that(&is_wall));
    let way = (hit.point - waist).as_vec3().with_y(0.0);
    if world
        .cast(Collider::Sphere(0.01), waist.into(), way.normalize_or(Vec3::X), way.length(), &walls)
        .is_some()
    {
        return None;
    }
    let body = world.body(hit.entity)?;
    let grip = match cargo::heft(world, hit.entity) {
        Heft::One => body.centre_of_mass(),
        Heft::Two => free_end(world, hit.entity, pose.position)?,
        Heft::Hoist => hit.point,
    };
    Some((hit.entity, grip)).filter(|_| grip.distance(waist) < 1.8)
}

/// Of a long thing, the end that is nearest to a point and that nobody has, or else the nearest.
pub(crate) fn free_end(world: &Observer, thing: Entity, from: DVec3) -> Option<DVec3> {
    let (pose, half) = (world.body(thing)?.pose(), cargo::half_size(world, thing));
    let is_taken = |side: f32| {
        let mut grips = world.query::<&Holding>();
        grips.iter().any(|held| held.thing == thing && held.grip.x * side > 0.0)
    };
    let near = if pose.to_local(from).x < 0.0 { -1.0 } else { 1.0 };
    let side = if is_taken(near) && !is_taken(-near) { -near } else { near };
    Some(pose.to_world(vec3(side * half.x, half.y * 1.2, 0.0)))
}

/// How far before a mover their grip on a thing is.
pub(crate) fn arm(world: &Observer, thing: Entity) -> f32 {
    let half = cargo::half_size(world, thing);
    let overhang = world.get::<Cargo>(thing).map_or(0.0, |cargo| cargo.overhang);
    if cargo::heft(world, thing) == Heft::One {
        0.45 + overhang + 0.4 * (half.x + half.z)
    } else {
        ARM
    }
}

pub(crate) fn work(
    game: &mut Predicted,
    player: Entity,
    wishes: Wishes,
    mover: &mut Mover,
) -> Option<()> {
    let pose = *game.get::<Pose>(player)?;
    let is_holding = game.has::<Holding>(player);
    mover.lowering *= u8::from(is_holding);
    match (is_holding, wishes.grab) {
        (false, true) => {
            within_reach(game, player).into_iter().for_each(|it| pick_up(game, player, it, pose))
        }
        (false, false) => _ = game.remove::<Ik>(player),
        (true, true) if mover.lowering == 0 => mover.lowering = LOWERING_TICKS,
        (true, _) if mover.lowering == 1 => game.let_go(player),
        (true, _) => mover.lowering = mover.lowering.saturating_sub(1),
    }

    let mut carrier = *game.get::<Carrier>(player)?;
    let held = game.get::<Holding>(player).map(|held| *held);
    (carrier.grabs, carrier.throws) = (held.is_some(), false);
    if let Some(Holding { thing, grip, .. }) = held {
        let (heft, ahead) = (cargo::heft(game, thing), pose.rotation * Vec3::NEG_Z);
        let raised = match mover.lowering {
            _ if heft == Heft::Hoist => 0.0,
            0 => 1.0,
            left => f32::from(left) / f32::from(LOWERING_TICKS),
        };
        let hand = ahead * arm(game, thing) + Vec3::Y * (grip.y + LIFT * raised - SHOULDER);
        (carrier.look, carrier.arm) = (hand, hand.length());
        carrier.strength = portable::min(mover.strength, CARE * game.body(thing)?.mass());
        if wishes.act && heft == Heft::One {
            carrier.strength = mover.strength;
            (carrier.look, carrier.throws, carrier.throw_speed) =
                (ahead + Vec3::Y * 0.7, true, 6.5);
            game.effect(player, Cue::new("throw").at(pose.position));
        }
    }
    game.set(player, carrier);
    Some(())
}

fn pick_up(game: &mut Predicted, player: Entity, (thing, grip): (Entity, DVec3), pose: Pose) {
    game.grab(player, thing, grip);
    let held = game.body(thing).map_or(pose, |body| body.pose());
    let beside =
        |side: f32| (thing, held.to_local(grip + (pose.rotation * Vec3::X * side).as_dvec3()));
    game.insert(player, Ik::default().reach("hand.L", beside(-0.3)).reach("hand.R", beside(0.3)));
    game.effect(player, Cue::new("grab").at(grip));
}
