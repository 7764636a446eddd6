//! The methods of what systems are given.

use crate::table::functions;
use tickwind::lobbies::Round;
use tickwind::prelude::*;

#[derive(Data, Clone)]
pub(super) struct Hit {
    entity: Entity,
    point: DVec3,
    normal: Vec3,
    distance: f32,
}

impl From<tickwind_sim::Hit> for Hit {
    fn from(hit: tickwind_sim::Hit) -> Self {
        Self { entity: hit.entity, point: hit.point, normal: hit.normal, distance: hit.distance }
    }
}

#[derive(Data, Clone)]
struct Filter {
    ignore: Option<Entity>,
    #[data(default = u32::MAX)]
    layers: u32,
    sensors: bool,
}

fn filter_of(given: Option<Filter>) -> tickwind_sim::Filter<'static> {
    let Some(Filter { ignore, layers, sensors }) = given else { return Default::default() };
    let filter = tickwind_sim::Filter::ignoring(ignore).layers(layers);
    if sensors { filter.with_sensors() } else { filter }
}

#[derive(Data, Clone)]
struct Picked {
    entity: Entity,
    part: Option<String>,
    point: DVec3,
    distance: f32,
}

impl From<tickwind::sim::Picked> for Picked {
    fn from(it: tickwind::sim::Picked) -> Self {
        Self { entity: it.entity, part: it.part, point: it.point, distance: it.distance }
    }
}

#[derive(Data, Clone)]
struct Playback {
    once: bool,
    restart: bool,
    #[data(default = 1.0)]
    speed: f32,
    fade: Option<f32>,
}

/// Random numbers that last until the function which asked for them returns.
#[derive(Data, Clone)]
struct Rng {
    handle: u32,
}

/// It holds the game's resources, as components.
#[derive(Data, Clone)]
struct ScriptResources(Entity);

internal_components!(ScriptResources);

functions! {
    OBSERVER: "Observer", game = observer;

    /// The length of a tick, in seconds.
    fn dt() -> f32 { game.dt() }
    /// The name of the room that the match is played in.
    fn room() -> String { game.room().into() }
    /// Whether an entity is alive and known to this machine.
    fn contains(entity: Entity) -> bool { game.contains(entity) }
    /// The live entity that has this index.
    fn entity_at(index: u32) -> Option<Entity> { game.entity_at(index) }
    /// The entities that have this `Tag`, in order.
    fn tagged(tag: String) -> Vec<Entity> { game.tagged(&tag) }
    /// The entities whose `Parent` this is, in order.
    fn children(parent: Entity) -> Vec<Entity> { game.children(parent) }
    /// The entities whose `Joint` holds this body.
    fn joints_of(entity: Entity) -> Vec<Entity> { game.joints_of(entity).collect() }
    /// The force and the torque that a joint bore in the last step.
    fn joint_load(joint: Entity) -> Option<(Vec3, Vec3)> { game.joint_load(joint) }
    /// The entity of the player in this seat.
    fn player(id: PlayerId) -> Option<Entity> { game.player(id) }
    /// The prefab of that name, for a `Figure` or a collider.
    fn prefab(name: String) -> tickwind_sim::ModelId { game.assets().id(&name).map_err(|cause| cause.to_string())? }
    /// The nearest body within `reach` metres along a ray.
    fn raycast(origin: DVec3, direction: Vec3, reach: f32, filter: Option<Filter>) -> Option<Hit> {
        game.viewpoint().raycast(Ray { origin, direction }, reach, &filter_of(filter)).map(Hit::from)
    }
    /// The first body that a shape meets as it moves.
    fn cast(shape: Collider, from: Pose, direction: Vec3, reach: f32, filter: Option<Filter>) -> Option<Hit> {
        game.cast(shape, from, direction, reach, &filter_of(filter)).map(Hit::from)
    }
    /// The bodies that a shape overlaps.
    fn overlaps(shape: Collider, pose: Pose, filter: Option<Filter>) -> Vec<Hit> {
        game.overlaps(shape, pose, &filter_of(filter)).into_iter().map(Hit::from).collect()
    }
    /// The nearest point of any body within `reach` metres.
    fn closest_point(point: DVec3, reach: f32, filter: Option<Filter>) -> Option<Hit> {
        game.closest_point(point, reach, &filter_of(filter)).map(Hit::from)
    }
    /// As `raycast`, and also against the named parts of models.
    fn pick_part(origin: DVec3, direction: Vec3, reach: f32, filter: Option<Filter>) -> Option<Picked> {
        game.scene().pick(Ray { origin, direction }, reach, &filter_of(filter)).map(Picked::from)
    }
    /// The corners of the shortest walk among the static bodies, for a character of this build, if there is one.
    fn find_path(from: Vec3, to: Vec3, character: Option<Character>) -> Option<Vec<Vec3>> {
        let mesh = game.nav_mesh(&NavAgent::default().agent(&character.unwrap_or_default()));
        mesh.map_err(|cause| cause.to_string())?.path(from, to).ok().map(|path| path.points)
    }
    /// The round, in a match of the game's lobbies.
    fn round() -> Option<Round> { game.round().map(|round| round.clone()) }
    /// Whether a round is being played.
    fn is_in_round() -> bool { game.is_in_round() }
}

functions! {
    STREAMS: "Observer", context = anything;

    /// Random numbers for this tick, entity and purpose. In what only the server runs, no player can work them out.
    fn rng(entity: Entity, purpose: String) -> Rng {
        Rng { handle: context.streams.add(context.observer()?.rng(entity, &purpose)) }
    }
}

functions! {
    RNG: "Rng", context = anything;

    /// From 0 up to 1.
    fn unit(this: Rng) -> f32 { context.streams.get(this.handle)?.unit() }
    /// From `low` up to `high`.
    fn range(this: Rng, low: f32, high: f32) -> f32 { context.streams.get(this.handle)?.range(low..high) }
    /// A whole number from 0 up to `count`.
    fn below(this: Rng, count: u32) -> u32 { context.streams.get(this.handle)?.below(count) }
    /// True with this probability.
    fn chance(this: Rng, probability: f32) -> bool { context.streams.get(this.handle)?.chance(probability) }
}

functions! {
    PREDICTED: "Predicted", game = predicted;

    /// Whether an entity is alive and simulated here, so that it can be written.
    fn simulates(entity: Entity) -> bool { game.simulates(entity) }
    /// Removes an entity and its descendants when this system ends.
    fn despawn(entity: Entity) { game.despawn(entity) }
    /// The entities despawned since this system last ran.
    fn despawned() -> Vec<Entity> { game.despawned().collect() }
    /// Puts an entity somewhere without passing through the places between.
    fn teleport(entity: Entity, pose: Pose) { game.teleport(entity, pose) }
    /// Makes this system's changes to bodies so far visible to its own rays.
    fn settle_bodies() { game.settle_bodies() }
    /// A body's mass, in kilograms.
    fn mass(entity: Entity) -> Option<f32> { game.mass(entity) }
    /// Strikes a body, in N·s, at a point of the world.
    fn apply_impulse(entity: Entity, impulse: Vec3, point: DVec3) { game.apply_impulse(entity, impulse, point) }
    /// Spins a body, in N·m·s.
    fn apply_angular_impulse(entity: Entity, impulse: Vec3) { game.apply_angular_impulse(entity, impulse) }
    /// Pushes a body for this tick, in newtons, at a point of the world.
    fn apply_force(entity: Entity, force: Vec3, point: DVec3) { game.apply_force(entity, force, point) }
    /// Twists a body for this tick, in N·m.
    fn apply_torque(entity: Entity, torque: Vec3) { game.apply_torque(entity, torque) }
    /// Wakes a sleeping body.
    fn wake(entity: Entity) { game.wake(entity) }
    /// Has a figure play a clip. Asking for the one that is playing changes nothing.
    fn play(entity: Entity, clip: String, how: Option<Playback>) {
        let mut animation = Animation::new(&clip);
        if let Some(Playback { once, restart, speed, fade }) = how {
            animation = if once { animation.once() } else { animation }.speed(speed);
            animation = if restart { animation.restart() } else { animation };
            animation = fade.map_or(animation, |seconds| animation.fade(seconds));
        }
        game.play(entity, animation)
    }
    /// Has a figure play a mix of clips, each of which is whole at its own `value`.
    fn play_blend(entity: Entity, stops: Vec<(f32, String)>, value: f32) {
        let stops: Vec<_> = stops.iter().map(|(at, clip)| (*at, clip.as_str())).collect();
        game.play(entity, Animation::blend(&stops, value))
    }
    /// Sets the weight of a morph target, or with none leaves it to the clips.
    fn morph(entity: Entity, target: String, weight: Option<f32>) { game.morph(entity, &target, weight) }
    /// Has a thing follow a bone of a figure.
    fn attach(thing: Entity, holder: Entity, bone: String) { game.attach(thing, holder, &bone) }
}

functions! {
    AUTHORITY: "Authority", game = authority;

    /// Ends a player's session, and tells them why.
    fn kick(player: PlayerId, reason: String) { game.kick(player, &reason) }
    /// Where an entity was drawn on a player's screen when they made the input or message being handled.
    fn pose_as_seen_by(player: Entity, entity: Entity) -> Option<Pose> { game.pose_as_seen_by(player, entity) }
    /// The nearest body along a ray, other than the player's, with each where that player saw it.
    fn raycast_as_seen_by(player: Entity, origin: DVec3, direction: Vec3, reach: f32) -> Option<Hit> {
        game.raycast_as_seen_by(player, origin, direction, reach).map(Hit::from)
    }
    /// The same against the named parts of models.
    fn pick_part_as_seen_by(player: Entity, origin: DVec3, direction: Vec3, reach: f32) -> Option<Picked> {
        let others = tickwind_sim::Filter::ignoring(player);
        game.scene_as_seen_by(player).pick(Ray { origin, direction }, reach, &others).map(Picked::from)
    }
    /// Has players show an emitter and play a sound, of the cue's name: all of them, or those within some metres of it.
    fn cue(cue: Cue, within: Option<f32>) { game.cue(within.map_or(To::All.into(), Reach::Near), cue) }
    /// Spawns a level's nodes, under the entity that it gives.
    fn spawn_level(level: String, pose: Option<Pose>) -> Entity { game.spawn_level_at(&level, pose.unwrap_or_default()) }
    /// Spawns one node of a level, with its descendants.
    fn spawn_part(level: String, node: String, pose: Pose) -> Entity { game.spawn_part(&level, &node, pose) }
    /// The entity of a node, in what either of those gave.
    fn level_node(spawned: Entity, node: String) -> Option<Entity> { game.level_node(spawned, &node) }
    /// Puts a player on a `SpawnPoint`. False if there is none.
    fn respawn(player: Entity) -> bool { game.respawn(player) }
    /// Ends the round, with each player's points.
    fn end_round(results: Vec<(Entity, i64)>) { game.end_round(results) }
    /// The entity that holds the game's resources. It stays on the server.
    fn resources() -> Entity {
        let held = game.resource::<ScriptResources>().map(|it| it.0).filter(|&it| game.contains(it));
        held.unwrap_or_else(|| {
            let entity = game.spawn(());
            game.insert_resource(ScriptResources(entity));
            entity
        })
    }
}
