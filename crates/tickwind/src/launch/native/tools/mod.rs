//! The calls of a server's tools that need the game's screens or its plugins.

mod booth;
mod levels;
mod picture;
mod player;
mod scenario;
mod script;

use crate::game::Definition;
use booth::Booth;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_ecs::Tag;
use tickwind_host::Outcome;
use tickwind_host::tools::{Arguments, Desk, Face, Namer, Tools};
use tickwind_plugins::{Figure, level_nodes};
use tickwind_sim::Observer;

pub(super) struct GameFace {
    game: Definition,
    booth: Booth,
}

impl GameFace {
    pub fn new(game: Definition) -> Self {
        let mut booth = Booth::default();
        booth.runner = game.shell.runner.clone();
        Self { game, booth }
    }
}

impl Face for GameFace {
    /// Its node's name if it is of a level, and otherwise its prefab's unless it has a tag.
    fn name(&self, world: &Observer) -> Namer {
        let nodes = level_nodes(world);
        let prefabs: BTreeMap<_, _> =
            world.assets().ids().map(|(name, id)| (id, name.to_owned())).collect();
        Box::new(move |world, entity| {
            let figure = || world.get::<Figure>(entity).filter(|_| !world.has::<Tag>(entity));
            let of_node = nodes.get(&entity).map(|node| &node.name);
            of_node.or_else(|| prefabs.get(&figure()?.prefab)).cloned()
        })
    }

    fn call(&self, tools: &Tools, desk: &Arc<Desk>, name: &str, given: Arguments) -> Outcome<Json> {
        match name {
            "picture" => picture::picture(self, tools, desk, given),
            "play" => player::play(self, tools, given),
            "performance" => {
                let mut report = desk.call(name, given)?;
                report["your_player"] = player::link_report(&self.booth)?;
                Ok(report)
            }
            "save_level" => levels::save(desk, given),
            "scenario" => scenario::run(self, tools, desk, given),
            _ => desk.call(name, given),
        }
    }

    fn room(&self) -> Option<String> {
        self.booth.room()
    }
}
