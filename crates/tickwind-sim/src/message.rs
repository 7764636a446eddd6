//! Typed values that travel as bytes.

use crate::PlayerId;
use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_math::Digest;
use tickwind_wire::{Bytes, Data, DecodeError, Schema, Sink, Source, unpack};

/// A value in its packed form. A short one takes no memory from the heap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packed(Bytes);

impl From<&[u8]> for Packed {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl Packed {
    /// Packs `value`.
    pub fn of(value: &impl Data) -> Self {
        Self(Bytes::packed(value))
    }
}

impl Deref for Packed {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Data for Packed {
    fn blank() -> Self {
        Self::default()
    }
    fn write(&self, out: &mut impl Sink) {
        self.0.write(out);
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Bytes::read(input).map(Self)
    }
    fn schema() -> Schema {
        Schema::Bytes
    }
}

/// A packed value that knows its type.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
pub struct Message {
    kind: u32,
    value: Packed,
}

impl Message {
    /// Packs `value`.
    pub fn new<T: Component>(value: &T) -> Self {
        Self { kind: kind_of::<T>(), value: Packed::of(value) }
    }

    /// The value, if it is a `T`.
    pub fn open<T: Component>(&self) -> Option<T> {
        (self.kind == kind_of::<T>()).then(|| unpack(&self.value).ok())?
    }
}

/// 28 bits of the id's hash, which fit a varint of four bytes.
fn kind_of<T: Component>() -> u32 {
    (Digest::default().bytes(T::ID.as_bytes()).finish() >> 36) as u32
}

/// Who is to get a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum To {
    /// Every player.
    All,
    /// One player.
    One(PlayerId),
    /// Every player but one.
    AllBut(PlayerId),
    /// These players.
    Some(Vec<PlayerId>),
}

impl To {
    /// Whether `player` is among them.
    pub fn includes(&self, player: PlayerId) -> bool {
        match self {
            Self::All => true,
            Self::One(one) => *one == player,
            Self::AllBut(one) => *one != player,
            Self::Some(some) => some.contains(&player),
        }
    }
}

/// Something for whoever runs the server to do, outside the tick. Only that knows its type.
#[derive(Clone, Debug)]
pub struct HostRequest(pub Arc<dyn Any + Send + Sync>);

impl PartialEq for HostRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for HostRequest {}

/// What a tick has to tell the world outside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outgoing {
    /// From [`Predicted::effect`](crate::Predicted::effect).
    Effect(Entity, Message),
    /// The same from code that only the server runs, so that no client has raised it.
    ServerEffect(Entity, Message),
    /// From [`Authority::send`](crate::Authority::send).
    Send(To, Message),
    /// From [`Authority::send_fleeting`](crate::Authority::send_fleeting).
    Fleeting(To, Message),
    /// From [`Authority::kick`](crate::Authority::kick), with the reason.
    Kick(PlayerId, String),
    /// From [`Authority::ask_host`](crate::Authority::ask_host).
    Host(HostRequest),
    /// The game's code asked for something impossible, which was not done.
    Fault(String),
}
