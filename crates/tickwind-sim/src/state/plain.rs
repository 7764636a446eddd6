//! Any small value as a plugin's state.

use super::{Encoder, PluginState};
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_wire::{
    Bytes, DecodeError, LostFields, MigrationError, Reader, Schema, decode, digest, encode,
};

/// A `T` as a [`PluginState`]. It is copied whole in each tick that writes it, and sent whole to
/// every client, so it suits a value that is small and no secret. It is saved by its fields' names.
#[derive(Default)]
pub struct Plain<T> {
    value: T,
    is_written: bool,
    /// Each value that was committed and the tick from which it held, oldest first.
    history: VecDeque<(Tick, T)>,
}

impl<T> Deref for Plain<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Plain<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.is_written = true;
        &mut self.value
    }
}

impl<T: Component + Default> PluginState for Plain<T> {
    fn id(&self) -> &'static str {
        T::ID
    }

    fn commit(&mut self, tick: Tick, oldest: Tick) {
        if self.history.back().is_some_and(|last| last.0 >= tick) {
            self.history.clear();
        }
        if std::mem::take(&mut self.is_written) || self.history.is_empty() {
            self.history.push_back((tick, self.value.clone()));
        }
        while self.history.get(1).is_some_and(|next| next.0 <= oldest) {
            self.history.pop_front();
        }
    }

    fn rewind_to(&mut self, tick: Tick) {
        while self.history.pop_back_if(|last| last.0 > tick).is_some() {}
        self.value = self.history.back().map(|last| last.1.clone()).unwrap_or_default();
        self.is_written = false;
    }

    fn hash(&mut self) -> u64 {
        digest(&self.value)
    }

    fn save(&self) -> Encoder {
        let value = self.value.clone();
        Box::new(move || Bytes::encoded(&(T::schema(), Bytes::from(encode(&value)))))
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), MigrationError> {
        let (schema, value): (Schema, Bytes) = decode(bytes)?;
        **self = Reader::new(&schema, LostFields::Refuse).decode(&value)?;
        Ok(())
    }

    fn write_sync(&self, _: &[Entity]) -> Bytes {
        Bytes::encoded(&self.value)
    }

    fn read_sync(&mut self, _: &[Entity], bytes: &[u8]) -> Result<(), DecodeError> {
        decode(bytes).map(|value| **self = value)
    }
}
