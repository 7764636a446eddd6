//! The entities of a level or of a part, and keeping them as the file says.

use super::keyframes::Keyframes;
use super::plan::WORLD;
use super::settings::{Level, Setting, report};
use crate::{Animate, Animation};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, Parent};
use tickwind_math::Pose;
use tickwind_sim::{Authority, ModelId, Observer, Velocity};
use tickwind_wire::{Data, Value, digest};

/// What was spawned of a level, and what its file then said.
#[derive(Component, Clone)]
pub(super) struct LevelCopy {
    level: ModelId,
    /// The node that it is a copy of, unless it is of the whole level.
    part: Option<String>,
    /// Where that node, or the level's origin, was put.
    pose: Pose,
    digest: u64,
    /// By key. One that the game has despawned stays here, so that it does not come back.
    nodes: Vec<(String, Spawned)>,
}

#[derive(Data, Clone)]
struct Spawned {
    entity: Entity,
    /// Digests of where it was put, and of what it was told to play.
    place: u64,
    clip: u64,
    /// Each setting's component, and digests of its path and of the whole setting.
    settings: Vec<(String, u64, u64)>,
}

/// On each entity of a [`LevelCopy`] but the one that has that.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct LevelMember(Entity);

/// A resource: the digest of the files that the world's copies were last checked against.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct LevelsSeen(u64);

impl LevelCopy {
    pub fn entity_of(&self, key: &str) -> Option<Entity> {
        let at = self.nodes.binary_search_by(|node| node.0.as_str().cmp(key)).ok()?;
        Some(self.nodes[at].1.entity)
    }
}

/// Where in a level's file an entity has come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelNode {
    /// The level's prefab.
    pub level: ModelId,
    /// The node's name, made unique, or the level's for the entity that stands for all of it.
    pub name: String,
    /// Where the level's origin is in the world. `None` for that entity, and in a part that the game has spawned.
    pub origin: Option<Pose>,
}

/// Each entity that has come from a level, even if it has since been despawned.
pub fn level_nodes(game: &Observer) -> Arc<BTreeMap<Entity, LevelNode>> {
    #[derive(Default)]
    struct Known(Vec<(Entity, u64)>, Arc<BTreeMap<Entity, LevelNode>>);

    let (mut known, mut copies) = (game.cache::<Known>(), game.query::<(Entity, &LevelCopy)>());
    let versions: Vec<_> = copies.iter().map(|(root, copy)| (root, copy.digest)).collect();
    if known.0 != versions {
        let nodes = copies.iter().flat_map(|(root, copy)| {
            let (level, origin) = (copy.level, copy.part.is_none().then_some(copy.pose));
            let node = move |(name, it): &(String, Spawned)| {
                (it.entity, LevelNode { level, name: name.clone(), origin })
            };
            let whole = game.assets().ids().find(|it| it.1 == level && origin.is_some());
            let whole =
                whole.map(|(name, _)| (root, LevelNode { level, name: name.into(), origin: None }));
            copy.nodes.iter().map(node).chain(whole)
        });
        *known = Known(versions, Arc::new(nodes.collect()));
    }
    known.1.clone()
}

pub(super) fn spawn(game: &mut Authority, level: &str, part: Option<&str>, pose: Pose) -> Entity {
    let (id, root) = (game.prefab(level), game.spawn(()));
    if game.assets().find(level).is_some()
        && !game.assets().has_failed(id)
        && Level::of(game, id).is_none()
    {
        game.fault_once(format!(
            "{level:?} is a prefab; declare it with `Game::level` to spawn it as a level"
        ));
    }
    update(
        game,
        root,
        LevelCopy { level: id, part: part.map(String::from), pose, digest: 0, nodes: Vec::new() },
    );
    root
}

/// A world that was saved with other files follows the present ones. Every level's mistakes are reported at
/// this point, and not only when it comes to be played.
pub(super) fn follow_exports(game: &mut Authority) {
    let seen = LevelsSeen(game.assets().digest());
    if game.resource::<LevelsSeen>().is_some_and(|held| *held == seen) {
        return;
    }
    game.insert_resource(seen);
    game.assets().ids().for_each(|(_, id)| _ = Level::of(game, id));
    let copies: Vec<_> =
        game.query::<(Entity, &LevelCopy)>().iter().map(|(root, it)| (root, it.clone())).collect();
    copies.into_iter().for_each(|(root, copy)| update(game, root, copy));
}

pub(super) fn despawn_orphans(game: &mut Authority) {
    for root in game.despawned() {
        game.find(&LevelMember(root)).into_iter().for_each(|member| game.despawn(member));
    }
}

/// Makes the changes that the file has had since `copy` was made. A file that cannot be read changes nothing.
fn update(game: &mut Authority, root: Entity, mut copy: LevelCopy) {
    let level = Level::of(game, copy.level).filter(|level| level.digest != copy.digest);
    let top = level
        .as_ref()
        .zip(copy.part.as_deref())
        .map(|(level, key)| level.plan.find(key))
        .transpose();
    let (Some(level), Ok(top)) = (level, top.inspect_err(|cause| report(game, copy.level, cause)))
    else {
        return game.insert(root, copy);
    };
    let (nodes, mut old) =
        (members(&level, top), BTreeMap::from_iter(std::mem::take(&mut copy.nodes)));
    let mut new = BTreeMap::new();
    for &index in &nodes {
        let key = &level.plan.nodes[index].key;
        let spawned = old.remove(key).unwrap_or_else(|| {
            let entity = if Some(index) == top { root } else { game.spawn(LevelMember(root)) };
            Spawned { entity, place: 0, clip: digest(&None::<String>), settings: Vec::new() }
        });
        new.insert(key.clone(), spawned);
    }
    let entities = new.iter().map(|(key, spawned)| (key.clone(), spawned.entity)).collect();
    let origin = top.map_or(copy.pose, |top| copy.pose * level.plan.nodes[top].pose.inverse());
    let writer = Writer { level: &level, id: copy.level, top, origin, entities };
    for index in nodes {
        let spawned =
            new.get_mut(&level.plan.nodes[index].key).filter(|it| game.contains(it.entity));
        spawned.into_iter().for_each(|spawned| writer.write(game, index, spawned));
    }
    // Last, so that what has been given another parent does not go with its old one.
    old.into_values().for_each(|gone| game.despawn(gone.entity));
    game.insert(root, LevelCopy { digest: level.digest, nodes: new.into_iter().collect(), ..copy });
}

/// The nodes at and below `top`, or else all, less the prefabs below that.
fn members(level: &Level, top: Option<usize>) -> Vec<usize> {
    let mut is_in = Vec::<bool>::new();
    for (index, node) in level.plan.nodes.iter().enumerate() {
        let is_below = node.parent.map_or(top.is_none(), |parent| is_in[parent]) && !node.is_prefab;
        let holds_joint = |(at, is_in): (usize, &bool)| {
            *is_in && level.settings[at].iter().any(|it| it.value == WORLD.into())
        };
        is_in.push(
            Some(index) == top
                || if node.key == WORLD {
                    is_in.iter().enumerate().any(holds_joint)
                } else {
                    is_below
                },
        );
    }
    (0..is_in.len()).filter(|&index| is_in[index] && level.plan.nodes[index].is_spawned).collect()
}

struct Writer<'a> {
    level: &'a Level,
    id: ModelId,
    top: Option<usize>,
    /// Where the level's origin is in the world.
    origin: Pose,
    entities: BTreeMap<String, Entity>,
}

impl Writer<'_> {
    fn write(&self, game: &mut Authority, index: usize, spawned: &mut Spawned) {
        let (node, entity) = (&self.level.plan.nodes[index], spawned.entity);
        let carrier = self.carrier(index);
        let parent =
            carrier.and_then(|node| self.entities.get(&self.level.plan.nodes[node].key).copied());
        let edited = |pose: Pose| {
            Pose::new(
                node.placed.0.unwrap_or(pose.position),
                node.placed.1.unwrap_or(pose.rotation),
            )
        };
        let pose = match carrier.filter(|_| !node.has_body) {
            Some(carrier) => edited(self.level.plan.nodes[carrier].pose.inverse() * node.pose),
            None => self.origin * edited(node.pose),
        };
        let place = digest(&((node.pose, node.placed), parent, node.velocity)) | 1;
        match std::mem::replace(&mut spawned.place, place) {
            before if before == place => {}
            before => {
                if before == 0 {
                    game.insert(entity, pose)
                } else {
                    game.teleport(entity, pose)
                }
                match parent {
                    Some(parent) => game.insert(entity, Parent(parent)),
                    None => _ = game.remove::<Parent>(entity),
                }
                if node.moves && node.has_body {
                    let Velocity { linear, angular } = node.velocity.unwrap_or_default();
                    let turn = self.origin.rotation;
                    game.insert(
                        entity,
                        Velocity { linear: turn * linear, angular: turn * angular },
                    );
                }
            }
        }
        // Scenery is in view at any distance, as a static body is.
        let is_scenery = node.is_seen
            && !node.has_body
            && parent.is_none()
            && self.top.is_none()
            && !self.level.has_components[index];
        let always =
            game.rules().registry().find("tickwind::AlwaysVisible").ok().filter(|_| is_scenery);
        let always = always.map(|it| Setting::new(it.descriptor.id(), "", Value::record([])));
        self.write_settings(
            game,
            &node.key,
            self.level.settings[index].iter().chain(&always).collect(),
            spawned,
        );
        if game.get::<Keyframes>(entity).is_some_and(|keys| keys.base != pose) {
            game.get_mut::<Keyframes>(entity).into_iter().for_each(|mut keys| keys.base = pose);
        }
        if std::mem::replace(&mut spawned.clip, digest(&node.clip)) != spawned.clip {
            game.play(entity, node.clip.as_deref().map_or(Animation::none(), Animation::new));
        }
    }

    /// A node is its parent's child in the game only if that may move or go. Otherwise it stands alone, so that
    /// nothing depends on the empties by which a designer groups things.
    fn carrier(&self, index: usize) -> Option<usize> {
        let plan = &self.level.plan;
        let may_move = |node: usize| plan.nodes[node].moves || self.level.has_components[node];
        let parent = plan.nodes[index].parent.filter(|_| Some(index) != self.top)?;
        let is_carried = self.top.is_some() || plan.ancestry(parent).any(may_move);
        plan.ancestry(parent).find(|&node| plan.nodes[node].is_spawned).filter(|_| is_carried)
    }

    /// Writes only what has changed, so that what the game has since done to other fields lasts.
    fn write_settings(
        &self,
        game: &mut Authority,
        key: &str,
        settings: Vec<&Setting>,
        spawned: &mut Spawned,
    ) {
        let record = |it: &&Setting| (it.component.to_owned(), digest(&it.path), it.digest);
        let (new, entity) = (settings.iter().map(record).collect::<Vec<_>>(), spawned.entity);
        let old = std::mem::replace(&mut spawned.settings, new.clone());
        // A field can be taken back only by making its component afresh.
        let lost =
            old.iter().filter(|old| !new.iter().any(|new| (&new.0, new.1) == (&old.0, old.1)));
        let mut afresh: BTreeSet<&str> = lost.map(|old| &*old.0).collect();
        afresh.retain(|id| game.rules().registry().find(id).is_ok());
        afresh.iter().for_each(|id| game.remove_named(entity, id));
        // The paths that have been written, each of which undoes any later setting at or below it.
        let mut written = Vec::<(&str, &str)>::new();
        for (setting, record) in settings.into_iter().zip(&new) {
            let is_undone = written
                .iter()
                .any(|it| it.0 == setting.component && setting.path.starts_with(it.1));
            if !old.contains(record) || is_undone || afresh.contains(setting.component) {
                written.push((setting.component, &setting.path));
                if let Err(cause) = self.write_one(game, entity, setting) {
                    report(game, self.id, &format!("node {key:?}: {cause}"));
                }
            }
        }
    }

    fn write_one(
        &self,
        game: &mut Authority,
        entity: Entity,
        setting: &Setting,
    ) -> Result<(), String> {
        let component =
            game.rules().registry().find(setting.component).map_err(|cause| cause.to_string())?;
        let entity_of = |key: &str| {
            self.entities
                .get(key)
                .copied()
                .ok_or_else(|| format!("it refers to {key:?}, which is not spawned with it"))
        };
        let value = setting.meaning(game, &component.descriptor, entity_of)?;
        game.set_named(
            entity,
            format!("{}.{}", setting.component, setting.path).trim_end_matches('.'),
            value,
        );
        Ok(())
    }
}
