//! What a client and a server say to each other. Snapshots and syncs have modules of their own.

use crate::connection::FIRST_FOREIGN_TAG;
use crate::prediction::Place;
use crate::{GuestKey, plain_text};
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::{Message, PackId, Packed, PlayerId, Rules};
use tickwind_wire::{
    BitReader, BitWriter, Bytes, Data, DecodeError, Sink, Source, decode, digest, encode,
};

/// Changes whenever a packet's layout does, or the engine would simulate to other bits.
pub(crate) const VERSION: u32 = 10;
/// Ticks are whole in an `f64` below this, and a packet that names a later one is refused.
pub(crate) const MAX_TICK: Tick = Tick(1 << 52);
/// A player's lag is sent in this many parts to the tick.
pub(crate) const LAG_STEPS: f32 = 32.0;
/// How far ahead of the server an input or a message may be.
pub(crate) const MAX_LEAD: Duration = Duration::from_secs(2);
/// How long a player's last input holds when no more come. After that it is the default.
pub(crate) const INPUT_HOLD: Duration = Duration::from_millis(250);
/// The most inputs in one packet.
pub(crate) const MAX_INPUTS: usize = 128;

const HELLO: u8 = FIRST_FOREIGN_TAG;
const CLOSE: u8 = FIRST_FOREIGN_TAG + 1;
const TRAVEL: u8 = FIRST_FOREIGN_TAG + 2;
pub(crate) const HELLO_PART: u8 = FIRST_FOREIGN_TAG + 3;
const MAX_REASON_CHARS: usize = 200;

/// Lets a session be taken up again from another address.
pub(crate) type Secret = [u64; 2];

/// A client's first datagram on a link, repeated until it is answered. After its tag comes the
/// version, which every version can read.
#[derive(Data, Clone, Debug)]
pub(crate) struct Hello {
    pub game: String,
    pub build: Build,
    pub credentials: Credentials,
    /// `None` asks for any free seat.
    pub room: Option<String>,
}

/// Who a client says that it is.
#[derive(Data, Clone, Debug)]
pub(crate) enum Credentials {
    /// The name asked for, any token, and any key that makes a guest the same as last time.
    Newcomer { name: String, token: Option<String>, guest_key: Option<GuestKey>, has_left: bool },
    /// A signed [`Ticket`](crate::token::Ticket).
    Traveller(Bytes),
    /// The key to a session that it already has.
    Resuming(Secret),
}

/// [`Rules::fingerprints`], in few enough bytes for a hello.
#[derive(Data, Clone, Debug)]
pub(crate) struct Build {
    /// Of them all, which decides whether two builds agree.
    pub hash: u64,
    /// Fourteen bits of each, which serve only to name one that differs.
    pub parts: Vec<u16>,
}

impl Build {
    pub fn of(rules: &Rules) -> Self {
        let all = rules.fingerprints();
        Self {
            hash: digest(&all),
            parts: all.iter().map(|part| (digest(part) >> 50) as u16).collect(),
        }
    }
}

/// Where a player is to go next.
#[derive(Data, Clone, Debug)]
pub(crate) struct Onward {
    pub room: String,
    /// The address of the server that has it, unless that is the one which says so.
    pub server: Option<String>,
    /// A signed [`Ticket`](crate::token::Ticket) for that room.
    pub ticket: Bytes,
}

pub(crate) enum Datagram<'a> {
    /// Or the version that the client speaks instead.
    Hello(Result<Hello, u32>),
    /// The end of the session, and why.
    Close(String),
    /// The end of the session, and where the next is to be.
    Travel(Onward),
    /// A piece of a long hello, for a [`HelloParts`](crate::HelloParts).
    HelloPart,
    /// For the [`Connection`](crate::Connection).
    Session(&'a [u8]),
}

impl<'a> Datagram<'a> {
    pub fn read(datagram: &'a [u8]) -> Result<Self, DecodeError> {
        match datagram.split_first().ok_or(DecodeError::Truncated)? {
            (&HELLO, rest) => {
                let mut input = BitReader::new(rest);
                let version = u32::read(&mut input)?;
                Ok(Self::Hello(if version == VERSION {
                    Ok(decode(input.rest())?)
                } else {
                    Err(version)
                }))
            }
            (&CLOSE, rest) => {
                Ok(Self::Close(plain_text(&decode::<String>(rest)?, MAX_REASON_CHARS)))
            }
            (&TRAVEL, rest) => Ok(Self::Travel(decode(rest)?)),
            (&HELLO_PART, _) => Ok(Self::HelloPart),
            _ => Ok(Self::Session(datagram)),
        }
    }

    pub fn hello(hello: &Hello) -> Vec<u8> {
        [vec![HELLO], encode(&VERSION), encode(hello)].concat()
    }

    pub fn travel(onward: &Onward) -> Vec<u8> {
        [vec![TRAVEL], encode(onward)].concat()
    }

    pub fn close(reason: &str) -> Vec<u8> {
        [vec![CLOSE], encode(&plain_text(reason, MAX_REASON_CHARS))].concat()
    }
}

/// A reliable message from the server.
#[derive(Data, Clone, Debug)]
pub(crate) enum ToClient {
    Welcome {
        player: PlayerId,
        seed: u64,
        secret: Secret,
        snapshot_interval: u16,
        room: String,
        /// The [digest](tickwind_sim::Assets::digest) of the match's files.
        files: u64,
        /// With its length, if the server's packs can be fetched over HTTP.
        catalog: Option<(PackId, u64)>,
    },
    /// The next message is no `ToClient`, but the bundle of all the packs, of this length.
    BundleFollows(u64),
    /// All that was in view on joining has arrived.
    Ready,
    Players(u16),
    Message(Message),
    /// Raised by an entity in code that only the server runs.
    Effect(Entity, Message),
    /// From whoever runs the server.
    Notice(String),
    /// Whether the server's time stands still.
    Paused(bool),
}

/// A reliable message from a client.
#[derive(Data, Clone, Debug)]
pub(crate) enum ToServer {
    /// The client knows what prefabs there are, and the player can join.
    Loaded,
    /// It has no other way to the server's packs.
    NeedsBundle,
    /// For the game, with the tick that it is meant for and the player's lag behind that.
    Message(Tick, u16, Message),
}

/// The first byte of a payload from the server.
pub(crate) const SNAPSHOT: u8 = 0;
pub(crate) const SYNC: u8 = 1;
pub(crate) const RELAY: u8 = 2;

/// When one of a client's packets reached the server, by both their clocks.
#[derive(Data, Clone, Copy, Debug)]
pub(crate) struct Echo {
    /// The packet's [`Inputs::sent_ms`].
    pub sent_ms: u64,
    /// The first tick for which it was in time, as ticks before the snapshot's.
    pub ticks_ago: u16,
}

/// How far `drawn` is behind `tick`, in [`LAG_STEPS`].
pub(crate) fn lag_between(tick: Tick, drawn: f64) -> u16 {
    ((tick.0 as f64 - drawn) * f64::from(LAG_STEPS)).round() as u16
}

/// One tick's input, and how far in the past the player was seeing remote things.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TickInput {
    /// `None` for the default.
    pub input: Option<Packed>,
    pub lag: u16,
}

/// What a client holds to be the state of its predicted set.
#[derive(Data, Clone, Copy, Debug)]
pub(crate) struct Claim {
    /// The tick of the last sync that it took in, which names the set.
    pub based_on: Tick,
    /// Of the set, at the newest tick of the inputs.
    pub hash: u32,
    /// At that tick.
    pub place: Place,
    /// Whether its set has parted from the server's since that sync, though it had every write.
    pub is_astray: bool,
    /// Whether its frames are too long already to replay a large set in.
    pub is_slow: bool,
}

/// A client's only payload: the inputs that the server is not known to have.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub sent_ms: u64,
    /// `None` while the client has no state to predict from.
    pub claim: Option<Claim>,
    pub newest: Tick,
    /// Newest first.
    pub ticks: Vec<TickInput>,
}

impl Inputs {
    pub fn write(&self, out: &mut BitWriter) {
        (self.sent_ms, self.claim, self.newest, self.ticks.len()).write(out);
        let blank = TickInput::default();
        let mut later = &blank;
        for tick in &self.ticks {
            write_if_changed(&tick.input, &later.input, out);
            write_if_changed(&tick.lag, &later.lag, out);
            later = tick;
        }
    }

    /// Reads over `self`, to reuse its memory.
    pub fn read(&mut self, payload: &[u8]) -> Result<(), DecodeError> {
        let input = &mut BitReader::new(payload);
        let count: usize;
        (self.sent_ms, self.claim, self.newest, count) = Data::read(input)?;
        if count > MAX_INPUTS || count as u64 > self.newest.0 {
            return Err(DecodeError::Invalid("too many inputs"));
        }
        self.ticks.clear();
        let mut tick = TickInput::default();
        for _ in 0..count {
            if input.flag()? {
                tick.input = Data::read(input)?;
            }
            if input.flag()? {
                tick.lag = Data::read(input)?;
            }
            self.ticks.push(tick.clone());
        }
        Ok(())
    }
}

fn write_if_changed<T: Data + PartialEq>(value: &T, previous: &T, out: &mut BitWriter) {
    out.flag(value != previous);
    if value != previous {
        value.write(out);
    }
}

pub(crate) fn read_tick(input: &mut impl Source) -> Result<Tick, DecodeError> {
    Some(Tick::read(input)?)
        .filter(|&tick| tick < MAX_TICK)
        .ok_or(DecodeError::Invalid("an impossible tick"))
}
