//! A glTF file as entities.
//!
//! As the file loads it is [divided](divide) into meshes and shapes, which clients fetch, and a [plan](plan::Plan)
//! of entities, which stays on the server. Spawning the level gives each entity its [settings](settings). The
//! [copy](copies) remembers what those were, so that a later export changes only what the designer has changed.

mod bodies;
mod copies;
mod divide;
mod edits;
mod gltf_joints;
mod gltf_physics;
mod joints;
mod keyframes;
mod plan;
mod settings;
mod shapes;
mod tree;

pub use copies::{LevelNode, level_nodes};

use copies::{LevelCopy, LevelMember, LevelsSeen};
use std::sync::atomic::{AtomicBool, Ordering};
use tickwind_assets::Prefab;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Quat, Vec3, portable};
use tickwind_sim::{Audience, Authority, Phase, Player, Rules, Share};

/// Declares the level `name`, which is read from the glTF file at `path`.
///
/// # Panics
/// If a prefab or another level has that name.
pub fn level(rules: &mut Rules, name: &str, path: &str) {
    #[derive(Default)]
    struct IsAdded(AtomicBool);

    rules.divided_prefab(name, Prefab::model(path), divide::divide);
    if !rules.cache::<IsAdded>().0.swap(true, Ordering::Relaxed) {
        rules.register::<LevelCopy>();
        rules.register::<LevelMember>();
        rules.register::<LevelsSeen>();
        rules.register::<Arriving>();
        rules.share::<keyframes::Keyframes>(Share::to(Audience::Predictors));
        rules.predict(Phase::BeforeCharacters, keyframes::follow);
        rules.on_join(|game, player| game.insert(player, Arriving));
        rules.on_server(Phase::Early, copies::follow_exports);
        rules.on_server(Phase::Early, place_arrivals);
        rules.on_server(Phase::Late, copies::despawn_orphans);
    }
}

/// Marks where players start. One who joins and is left at the origin is put on one, as by [`Levels::respawn`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct SpawnPoint;

/// On a player from joining until the first systems have run.
#[derive(Component, Clone, Copy)]
struct Arriving;

fn place_arrivals(game: &mut Authority) {
    for player in game.query::<&Arriving>().entities() {
        game.remove::<Arriving>(player);
        if game.get::<Pose>(player).is_some_and(|pose| *pose == Pose::IDENTITY) {
            game.respawn(player);
        }
    }
}

/// Gives the server's systems the levels that the game has declared. A mistake in one is reported with its
/// node, and the rest is made without it.
pub trait Levels {
    /// Makes an entity of each of the level's nodes, but for those that are marked `Prefab`. Despawning
    /// the entity that this gives unloads them all.
    fn spawn_level(&mut self, level: &str) -> Entity {
        self.spawn_level_at(level, Pose::IDENTITY)
    }

    /// The same, with the level's origin at `pose`.
    fn spawn_level_at(&mut self, level: &str, pose: Pose) -> Entity;

    /// Makes a copy of one node and of all below it, with that node at `pose`, and gives that node's entity.
    fn spawn_part(&mut self, level: &str, node: &str, pose: Pose) -> Entity;

    /// The entity of the node with this name, in a level or a part that was spawned, unless it has been despawned.
    fn level_node(&self, spawned: Entity, node: &str) -> Option<Entity>;

    /// Puts a player on a [`SpawnPoint`], upright. Each seat has its own while there are enough. False if there is none.
    fn respawn(&mut self, player: Entity) -> bool;
}

impl Levels for Authority {
    fn spawn_level_at(&mut self, level: &str, pose: Pose) -> Entity {
        copies::spawn(self, level, None, pose)
    }

    fn spawn_part(&mut self, level: &str, node: &str, pose: Pose) -> Entity {
        copies::spawn(self, level, Some(node), pose)
    }

    fn level_node(&self, spawned: Entity, node: &str) -> Option<Entity> {
        self.get::<LevelCopy>(spawned)?.entity_of(node).filter(|&entity| self.contains(entity))
    }

    fn respawn(&mut self, player: Entity) -> bool {
        use crate::PresentScene;
        let points = self.query::<(&SpawnPoint, &Pose)>().entities();
        let seat = self.get::<Player>(player).map_or(0, |player| usize::from(player.id.0));
        let point = seat.checked_rem(points.len()).and_then(|at| self.scene().pose(points[at]));
        let Some(Pose { position, rotation }) = point else { return false };
        let behind = rotation * Vec3::Z;
        self.teleport(
            player,
            Pose::new(position, Quat::from_rotation_y(portable::atan2(behind.x, behind.z))),
        );
        true
    }
}
