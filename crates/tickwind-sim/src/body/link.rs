//! Keeps components and bodies equal.
//!
//! Change marks only say where to look. What is pushed is decided by comparing values, so pushing
//! twice does nothing, and writing an equal value wakes nothing.

use super::{
    Body, BodyKind, Broke, Character, Collider, Geometry, Impact, Joint, Touch, Velocity, Walker,
};
use super::{Surfaces, body_id, character, forces, joint, surface};
use crate::{Observer, Outgoing, Passable, Predicted, Remote};
use smallvec::SmallVec;
use std::cell::Cell;
use tickwind_ecs::{Component, Entity, Mut, World};
use tickwind_math::{Pose, Vec3};
use tickwind_physics::{self as physics, BodyId, Event};
use tickwind_wire::digest;

/// A hash of the definition that an entity's body was made from. It stays when the body is taken
/// away, so that losing it always means that the entity was despawned.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) struct Solid(u64);

thread_local! {
    /// An empty list of indices, kept for its memory.
    static SPARE: Cell<Vec<u32>> = Cell::default();
}

/// Pushes what the running system has changed since the last call.
pub(crate) fn push_changes(game: &mut Observer) {
    game.world.flush();
    remove_despawned(game);
    let mut indices = SPARE.take();
    game.take_awaited(&mut indices);
    let world = &mut game.world;
    indices.extend(world.take_own_changes::<Pose>());
    indices.extend(world.take_own_changes::<Velocity>().chain(world.take_own_changes::<Remote>()));
    indices.extend(world.take_own_changes::<Body>().chain(world.take_own_changes::<Character>()));
    indices
        .extend(world.take_own_changes::<Geometry>().chain(world.take_own_changes::<Surfaces>()));
    indices.extend(world.take_own_changes::<Passable>());
    indices.sort_unstable();
    indices.dedup();
    // What is left in the list are the bodies that were made or redefined.
    indices.retain(|&index| {
        let Some(entity) = game.world.entity_at(index) else { return false };
        let was_static = is_static(&game.physics, body_id(entity));
        let pushed = push(game, entity).unwrap_or_else(|cause| {
            game.fault(format!("entity {entity} has a bad body: {cause}"));
            pull(&mut game.world, &mut game.physics, entity);
            false
        });
        if was_static || is_static(&game.physics, body_id(entity)) {
            game.scenery.change(game.world.tick() + 1);
        }
        pushed
    });
    joint::push_changes(game, &indices);
    indices.clear();
    SPARE.set(indices);
}

/// Removes the bodies of despawned entities, and their events that have yet to be reported, since
/// by then another entity may have the index.
fn remove_despawned(game: &mut Observer) {
    let Observer { world, physics, scenery, .. } = game;
    let changed = world.take_own_changes::<Solid>();
    let is_gone = |&index: &u32| world.entity_at(index).is_none_or(|it| !world.has::<Solid>(it));
    let gone: SmallVec<[BodyId; 16]> =
        changed.filter(is_gone).map(|it| BodyId(it.into())).collect();
    if gone.is_empty() {
        return;
    }
    let bodies: SmallVec<[BodyId; 16]> =
        gone.iter().copied().filter(|&id| physics.body(id).is_some()).collect();
    if bodies.iter().any(|&id| is_static(physics, id)) {
        scenery.change(world.tick() + 1);
    }
    physics.remove_all(&bodies).expect("the bodies exist");
    physics
        .discard_pending_events(|it| it.bodies().iter().any(|id| gone.binary_search(id).is_ok()));
}

/// Makes every body afresh from its components, in an empty physics world.
pub(crate) fn rebuild(game: &mut Observer) {
    for entity in game.world.query::<&Solid>().entities() {
        // A body that cannot be made was reported when it was first written.
        _ = push(game, entity);
    }
    for entity in game.world.query::<&Joint>().entities() {
        joint::push(game, entity.index());
    }
}

/// Gives each body that is made of a model the shape which that model now has.
pub(crate) fn refit_models(game: &mut Observer) {
    game.scenery.change(game.world.tick() + 1);
    for (entity, body) in game.world.query::<(Entity, &Body)>().without::<Character>().iter() {
        let (id, Collider::Model(model)) = (body_id(entity), body.collider) else { continue };
        let Some(old) = game.physics.body(id).map(|body| body.shape().digest()) else { continue };
        let shape = game.assets.collider(model).map_err(|error| error.to_string());
        let refit = shape.and_then(|shape| covered(&game.world, entity, shape)).and_then(|new| {
            let edit =
                (new.digest() != old).then(|| game.physics.edit(id, |held| held.shape = new));
            edit.transpose().map_err(|error| error.to_string())
        });
        if let Err(cause) = refit {
            let fault = format!("entity {entity} keeps the shape that it was saved with: {cause}");
            game.outbox.get_mut().push(Outgoing::Fault(fault));
        }
    }
}

/// `shape`, with the entity's [`Surfaces`] if it has any.
fn covered(world: &World, entity: Entity, shape: physics::Shape) -> Result<physics::Shape, String> {
    world.get::<Surfaces>(entity).map(|surfaces| surfaces.cover(&shape)).unwrap_or(Ok(shape))
}

fn is_static(physics: &physics::World, id: BodyId) -> bool {
    physics.body(id).is_some_and(|body| body.kind() == physics::BodyKind::Static)
}

fn remove_body(physics: &mut physics::World, id: BodyId) {
    if physics.body(id).is_some() {
        physics.remove(id).expect("the body exists");
    }
}

/// Says whether the body was made or redefined, and not merely moved.
fn push(game: &mut Observer, entity: Entity) -> Result<bool, String> {
    if game.has::<Character>(entity) && game.has::<Body>(entity) {
        let mend = "remove one; a character has its own size, mass and layers";
        game.fault_once(format!(
            "a `Body` does nothing on an entity that has a `Character`: {mend}"
        ));
    }
    if game.rules.on_contact.is_empty()
        && game.get::<Body>(entity).is_some_and(|it| it.custom_contacts)
    {
        game.fault_once("a body has `custom_contacts`, but the game has no `on_contact`".into());
    }
    let Observer { world, physics, assets, awaited, .. } = game;
    let (id, proxy) = (body_id(entity), world.has::<Remote>(entity));
    let character = world.get::<Character>(entity).map(|character| *character);
    let body = world.get::<Body>(entity).map(|body| *body).filter(|_| character.is_none());
    if body.is_none() && character.is_none() {
        remove_body(physics, id);
        return Ok(false);
    }

    let moves = body.is_some_and(|body| body.kind != BodyKind::Static) && !proxy;
    let pose = get_or_add::<Pose>(world, entity);
    let velocity = if moves { get_or_add(world, entity) } else { Velocity::default() };
    if character.is_some() && !proxy {
        get_or_add::<Walker>(world, entity);
    }

    let is_custom = body.is_some_and(|body| body.collider == Collider::Custom);
    let geometry = is_custom.then(|| world.get::<Geometry>(entity).as_deref().cloned()).flatten();
    let is_passable = proxy && world.has::<Passable>(entity);
    let made_of = (
        geometry.as_ref().map(Geometry::digest),
        world.get::<Surfaces>(entity).map(|it| digest(&*it)),
    );
    let solid = Solid(digest(&(body, character, [proxy, is_passable], made_of)));
    let current =
        physics.body(id).filter(|_| world.get::<Solid>(entity).is_some_and(|held| *held == solid));
    if let Some(current) = current {
        let held = Velocity { linear: current.velocity(), angular: current.angular_velocity() };
        if digest(&current.pose()) != digest(&pose) {
            physics.set_pose(id, pose).map_err(|error| error.to_string())?;
        }
        if moves && digest(&held) != digest(&velocity) {
            physics
                .set_velocity(id, velocity.linear, velocity.angular)
                .map_err(|error| error.to_string())?;
        }
        return Ok(false);
    }

    // Whoever fetches for a client knows how far off a remote body is, and asks for it by that.
    let distance = if proxy && !is_custom { f32::INFINITY } else { 0.0 };
    let is_awaited = body.is_some_and(|it| !it.collider.want(geometry.as_ref(), assets, distance));
    awaited.note(entity.index(), is_awaited, world.tick() + 1);
    if is_awaited {
        remove_body(physics, id);
        return Ok(false);
    }
    let definition = match (character, body) {
        (_, Some(body)) => {
            let shape = geometry.map_or_else(|| body.collider.shape(assets), |it| it.shape(assets));
            shape.and_then(|shape| Ok(body.definition(proxy, covered(world, entity, shape)?)))
        }
        (character, None) => character.unwrap_or_default().definition(proxy),
    };
    let placed = definition.and_then(|mut definition| {
        definition.pose = pose;
        definition.mask &= if is_passable { 0 } else { u32::MAX };
        (definition.velocity, definition.angular_velocity) = (velocity.linear, velocity.angular);
        let placed = match physics.body(id) {
            Some(_) => physics.edit(id, |held| *held = definition),
            None => physics.insert(id, definition),
        };
        placed.map_err(|error| error.to_string())
    });
    placed.inspect_err(|_| remove_body(physics, id))?;
    world.insert(entity, solid);
    Ok(true)
}

fn get_or_add<T: Component + Copy + Default>(world: &mut World, entity: Entity) -> T {
    let held = world.get::<T>(entity).map(|held| *held);
    held.unwrap_or_else(|| {
        world.insert(entity, T::default());
        T::default()
    })
}

/// Copies a body's pose and velocity to its entity.
pub(super) fn pull(world: &mut World, physics: &mut physics::World, entity: Entity) {
    let Some(body) = physics.body(body_id(entity)) else { return };
    if let Some(mut pose) = world.get_mut::<Pose>(entity) {
        update(&mut pose, body.pose());
    }
    if body.is_character() {
        if body.velocity() != Vec3::ZERO {
            character::feel(world, physics, entity);
        }
    } else if let Some(mut velocity) = world.get_mut::<Velocity>(entity) {
        update(
            &mut velocity,
            Velocity { linear: body.velocity(), angular: body.angular_velocity() },
        );
    }
}

/// As [`Mut::set`], which compares digests, but quicker for a value that has nearly always changed.
#[inline]
fn update<T: Component + PartialEq>(place: &mut Mut<T>, value: T) {
    if **place == value { place.set(value) } else { **place = value }
}

/// Steps the physics world, and pulls what moved.
pub(crate) fn step(game: &mut Predicted) {
    forces::apply_forces(game);
    let game = &mut game.0;
    let (dt, hooks) = (game.dt(), &game.rules.on_contact);
    if hooks.is_empty() {
        game.physics.step(dt).expect("the tick rate is positive");
    } else if let Err(error) =
        game.physics.step_editing(dt, |it| surface::edit(&game.world, hooks, it))
    {
        game.fault_once(format!("`on_contact` has made an impossible contact: {error}"));
    }
    let mut moved = SPARE.take();
    moved.extend(game.physics.moved().map(|id| id.0 as u32));
    for index in moved.drain(..) {
        if let Some(entity) = game.world.entity_at(index) {
            pull(&mut game.world, &mut game.physics, entity);
        }
    }
    SPARE.set(moved);
    let entity = |id: BodyId| game.world.entity_at(id.0 as u32);
    let mut broken = Vec::new();
    for event in game.physics.events() {
        let (bodies, began, impulse) = match *event {
            Event::ContactBegan { bodies, impulse, .. } => (bodies, true, impulse),
            Event::ContactEnded { bodies, .. } => (bodies, false, 0.0),
            Event::SensorEntered { sensor, body, .. } => ([sensor, body], true, 0.0),
            Event::SensorLeft { sensor, body, .. } => ([sensor, body], false, 0.0),
            Event::JointBroke { joint, .. } => {
                broken.extend(game.world.entity_at(joint.0 as u32));
                continue;
            }
            _ => continue,
        };
        if let Some(entities) = entity(bodies[0]).zip(entity(bodies[1])) {
            game.world.send(Touch { entities: entities.into(), began, impulse });
        }
    }
    for &physics::Impact { bodies, point, normal, speed, impulse, .. } in game.physics.impacts() {
        if let Some(entities) = entity(bodies[0]).zip(entity(bodies[1])) {
            game.world.send(Impact { entities: entities.into(), point, normal, speed, impulse });
        }
    }
    for entity in broken {
        let Some(joint) = game.world.remove::<Joint>(entity) else { continue };
        game.world.send(Broke { entity, joint });
        joint::push(game, entity.index());
    }
}
