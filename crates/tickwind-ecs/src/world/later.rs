//! Changes asked for while the world is borrowed, as it is inside a query.

use crate::{Bundle, Component, Entity, World};
use std::any::{Any, TypeId};
use std::collections::VecDeque;

enum Command {
    Despawn(Entity),
    /// Runs the next edit in the queue with this number.
    Edit(usize, fn(&mut World, usize)),
}

/// Each type of edit waits in a queue of its own, so that none needs a box.
#[derive(Default)]
pub(super) struct Commands {
    order: VecDeque<Command>,
    queues: Vec<(TypeId, Box<dyn Any + Send>)>,
}

impl Commands {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    fn push<F: FnOnce(&mut World) + Send + 'static>(&mut self, edit: F) {
        let known = self.queues.iter().position(|queue| queue.0 == TypeId::of::<F>());
        let number = known.unwrap_or_else(|| {
            self.queues.push((TypeId::of::<F>(), Box::new(VecDeque::<F>::new())));
            self.queues.len() - 1
        });
        self.queue(number).push_back(edit);
        self.order.push_back(Command::Edit(number, |world, number| {
            let edit = world.deferred.get_mut().queue::<F>(number).pop_front();
            edit.expect("each edit is queued once and run once")(world);
        }));
    }

    fn queue<F: 'static>(&mut self, number: usize) -> &mut VecDeque<F> {
        self.queues[number].1.downcast_mut().expect("the type ids are equal")
    }
}

/// Queues changes, which are made in order when the running system ends. Made by [`World::later`].
#[derive(Clone, Copy)]
pub struct Later<'w>(&'w World);

impl Later<'_> {
    /// Queues [`World::spawn`]. The handle is good at once for other queued changes.
    pub fn spawn(self, bundle: impl Bundle) -> Entity {
        let entity = self.0.ids.borrow_mut().take_shared(self.0.now.tick);
        self.run(move |world| world.spawn_as(entity, bundle));
        entity
    }

    /// Queues [`World::spawn_in_range`].
    pub fn spawn_in_range(self, id_range: u32, bundle: impl Bundle) -> Option<Entity> {
        let entity = self.0.ids.borrow_mut().take_in_range(id_range, self.0.now.tick)?;
        self.run(move |world| world.spawn_as(entity, bundle));
        Some(entity)
    }

    /// Queues [`World::despawn`].
    pub fn despawn(self, entity: Entity) {
        self.0.deferred.borrow_mut().order.push_back(Command::Despawn(entity));
    }

    /// Queues [`World::insert`].
    pub fn insert(self, entity: Entity, bundle: impl Bundle) {
        self.run(move |world| bundle.insert_into(world, entity));
    }

    /// Queues [`World::remove`].
    pub fn remove<T: Component>(self, entity: Entity) {
        self.run(move |world| drop(world.remove::<T>(entity)));
    }

    /// Queues any change.
    pub fn run(self, edit: impl FnOnce(&mut World) + Send + 'static) {
        self.0.deferred.borrow_mut().push(edit);
    }
}

impl World {
    /// A way to spawn, despawn, insert and remove from inside a query.
    pub fn later(&self) -> Later<'_> {
        Later(self)
    }

    /// Makes the queued changes now, rather than when the running system ends.
    pub fn flush(&mut self) {
        while let Some(command) = self.deferred.get_mut().order.pop_front() {
            match command {
                Command::Despawn(entity) => _ = self.despawn(entity),
                Command::Edit(number, run) => run(self, number),
            }
        }
    }
}
