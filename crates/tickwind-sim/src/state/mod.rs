//! State that a plugin keeps outside the ECS.

mod plain;

pub use plain::Plain;

use crate::{Observer, Predicted, Rules, Simulation};
use std::any::{Any, TypeId};
use std::cell::{Ref, RefCell, RefMut};
use tickwind_ecs::{Entity, Tick, World};
use tickwind_math::Digest;
use tickwind_wire::{Bytes, DecodeError, MigrationError};

/// Encodes a copy that was taken earlier. It may run on another thread.
pub type Encoder = Box<dyn FnOnce() -> Bytes + Send>;

/// State that does not fit in components, such as a fluid's grid. Each world has one of each kind
/// that was [added](Rules::add_state), and commits, rewinds, hashes, saves and predicts it along with
/// its entities. [`Plain`] implements this for any small value.
pub trait PluginState: Any + Send {
    /// What saves know it by.
    fn id(&self) -> &'static str;

    /// Closes `tick`. It must stay able to rewind to `oldest` and any tick since. After a jump in
    /// time the two are equal, and may be earlier than the last.
    fn commit(&mut self, tick: Tick, oldest: Tick);

    /// Undoes everything after the commit of `tick`.
    fn rewind_to(&mut self, tick: Tick);

    /// A hash of every bit. It is asked for in each tick, so it should cost only what has changed.
    fn hash(&mut self) -> u64;

    /// Takes a copy for a save. This runs on the tick's thread, and the encoder need not.
    fn save(&self) -> Encoder;

    /// Becomes what was saved, perhaps by an earlier build. A commit follows.
    fn load(&mut self, bytes: &[u8]) -> Result<(), MigrationError>;

    /// All that a client needs of it to predict these `entities`, which are in order. The client is
    /// sent it, and is corrected whenever its own differs, so leave out what it must not know.
    fn write_sync(&self, entities: &[Entity]) -> Bytes;

    /// Takes in what the server's [`write_sync`](Self::write_sync) gave.
    fn read_sync(&mut self, entities: &[Entity], bytes: &[u8]) -> Result<(), DecodeError>;
}

pub(crate) type NewState = fn() -> Box<dyn PluginState>;

/// One world's, in the order in which they were added.
pub(crate) struct States {
    all: Vec<RefCell<Box<dyn PluginState>>>,
    /// The type of each, which can be read while it is borrowed.
    types: Vec<TypeId>,
}

impl States {
    pub fn new(rules: &Rules) -> Self {
        let (types, all) = rules.states.iter().map(|(id, new)| (*id, RefCell::new(new()))).unzip();
        Self { all, types }
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Box<dyn PluginState>> {
        self.all.iter_mut().map(RefCell::get_mut)
    }

    /// Follows the commit of `world`.
    pub fn commit(&mut self, world: &World) {
        self.each().for_each(|state| state.commit(world.tick(), world.oldest_tick()));
    }

    pub fn rewind_to(&mut self, tick: Tick) {
        self.each().for_each(|state| state.rewind_to(tick));
    }

    pub fn hash(&mut self) -> u64 {
        let hashes =
            self.each().map(|it| Digest::new(it.hash()).bytes(it.id().as_bytes()).finish());
        hashes.fold(0, u64::wrapping_add)
    }

    pub fn save(&self) -> Vec<(String, Encoder)> {
        self.all
            .iter()
            .map(RefCell::borrow)
            .map(|state| (state.id().into(), state.save()))
            .collect()
    }

    pub fn with_id(&mut self, id: &str) -> Option<&mut Box<dyn PluginState>> {
        self.each().find(|state| state.id() == id)
    }

    #[track_caller]
    fn cell<S: PluginState>(&self) -> &RefCell<Box<dyn PluginState>> {
        let Some(at) = self.types.iter().position(|&id| id == TypeId::of::<S>()) else {
            panic!("`{}` has not been given to `add_state`", std::any::type_name::<S>())
        };
        &self.all[at]
    }
}

impl Observer {
    /// This world's `S`.
    ///
    /// # Panics
    /// If it was not [added](Rules::add_state), or is being written.
    #[track_caller]
    pub fn plugin_state<S: PluginState>(&self) -> Ref<'_, S> {
        Ref::map(self.states.cell::<S>().borrow(), |state| {
            (&**state as &dyn Any).downcast_ref().expect("it was found by its type")
        })
    }
}

impl Predicted {
    /// This world's `S`, to write. It can be held through a query.
    ///
    /// # Panics
    /// If it was not [added](Rules::add_state), or is still borrowed.
    #[track_caller]
    pub fn plugin_state_mut<S: PluginState>(&self) -> RefMut<'_, S> {
        RefMut::map(self.states.cell::<S>().borrow_mut(), |state| {
            (&mut **state as &mut dyn Any).downcast_mut().expect("it was found by its type")
        })
    }
}

impl Simulation {
    /// Whether any plugin keeps state outside the ECS.
    pub fn has_plugin_state(&self) -> bool {
        !self.game.states.all.is_empty()
    }

    /// Each plugin's [`write_sync`](PluginState::write_sync).
    pub fn write_state_syncs(&self, entities: &[Entity]) -> Vec<Bytes> {
        self.game.states.all.iter().map(|state| state.borrow().write_sync(entities)).collect()
    }

    /// Hands those to each plugin's [`read_sync`](PluginState::read_sync).
    pub fn read_state_syncs(
        &mut self,
        entities: &[Entity],
        syncs: &[Bytes],
    ) -> Result<(), DecodeError> {
        let mut pairs = self.game.predicted.0.states.each().zip(syncs);
        pairs.try_for_each(|(state, bytes)| state.read_sync(entities, bytes))
    }
}
