//! A client's bodies that cannot be made until their shapes arrive.

use super::ModelId;
use crate::{Body, Collider, Observer};
use std::collections::BTreeMap;
use tickwind_ecs::{Entity, Tick};

/// It is not rewound, since what has arrived is not.
#[derive(Default)]
pub(crate) struct Awaited {
    /// By index, with the tick in which the body was at last made, which a rewind can undo.
    bodies: BTreeMap<u32, Option<Tick>>,
    /// How many packs had arrived when they were last tried, unless the world has since been rewound.
    tried_at: Option<u64>,
}

impl Awaited {
    pub fn note(&mut self, index: u32, is_awaited: bool, tick: Tick) {
        if is_awaited {
            self.bodies.insert(index, None);
        } else if let Some(made) = self.bodies.get_mut(&index) {
            made.get_or_insert(tick);
        }
    }

    pub fn rewound(&mut self) {
        self.tried_at = None;
    }
}

impl Observer {
    /// The indices whose bodies are to be tried again.
    pub(crate) fn take_awaited(&mut self, indices: &mut Vec<u32>) {
        let Self { awaited, assets, world, .. } = self;
        let arrivals = (!awaited.bodies.is_empty()).then(|| assets.arrivals());
        if std::mem::replace(&mut awaited.tried_at, arrivals) != arrivals {
            awaited.bodies.retain(|&index, made| {
                let made = made.or(world.entity_at(index).is_none().then_some(Tick(0)));
                made.is_none_or(|tick| tick >= world.oldest_tick())
            });
            indices.extend(awaited.bodies.keys());
        }
    }

    /// On a client, each entity that has no body for want of a prefab's collider, and that prefab.
    pub fn awaited_bodies(&self) -> impl Iterator<Item = (Entity, ModelId)> {
        let waiting = self.awaited.bodies.iter().filter(|(_, made)| made.is_none());
        waiting.filter_map(|(&index, _)| {
            let entity = self.world.entity_at(index)?;
            let Collider::Model(id) = self.get::<Body>(entity)?.collider else { return None };
            (!self.assets.want_collider(id, f32::INFINITY)).then_some((entity, id))
        })
    }
}
