use crate::{ConnectionLimits, Interest, KeySet};
use std::sync::Arc;
use std::time::Duration;

/// Says whether a player may enter the room with this name just by asking for it.
pub type RoomRule = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// How a [`Server`](crate::Server) treats its clients. The limits lie well above honest use.
#[derive(Clone)]
#[non_exhaustive]
pub struct ServerSettings {
    /// Seats, bots' included; at most 1,024. 256 unless set.
    pub max_players: usize,
    /// The name of the room that this server is, which a host of many sets. `main` unless set.
    pub room: String,
    /// Snapshots a second, rounded so that they are a whole number of ticks apart. One a tick
    /// unless set.
    pub snapshot_rate: Option<u32>,
    /// What each client is sent, in bytes a second, once it has the match's files. 256 kB unless set.
    pub bytes_per_second: u64,
    /// Who sees what.
    pub interest: Interest,
    /// The most that a client predicts besides its own entities, in awake bodies. A sleeper, or an entity
    /// with no dynamic body, counts as a quarter. 256 unless set.
    pub max_predicted: usize,
    /// A bound on the work of choosing and sending all predicted sets, in bodies looked at a second.
    /// Beyond it players take turns, and are corrected later. A million, about a tenth of a core,
    /// unless set.
    pub prediction_effort: usize,
    /// The most threads that make snapshots, the caller's included, which changes no byte. Each takes
    /// 16 clients to be worth waking, and none is used with [`Interest::only_if`]. 2 unless set.
    pub threads: usize,
    /// If set, a client needs a token: a JWT signed with this key by HS256, as from
    /// [`sign_token`](crate::sign_token).
    pub token_key: Option<Vec<u8>>,
    /// If set, a JWT that is signed with one of these, by RS256 or ES256, serves too.
    pub token_keys: Option<Arc<KeySet>>,
    /// What a token's `aud` must name. The game's name unless set.
    pub token_audience: Option<String>,
    /// If set, what a token's `iss` must be.
    pub token_issuer: Option<String>,
    /// Whether a server that has keys also admits those with no token. False unless set.
    pub admits_guests: bool,
    /// The secret with which a host's rooms sign and check travellers' tickets. The host sets it.
    pub travel_key: Option<[u8; 32]>,
    /// Which rooms a player may enter by name. None unless set; see [`room_for`](Self::room_for).
    pub open_rooms: RoomRule,
    /// The most links that have yet to introduce themselves. 256 unless set.
    pub max_handshakes: usize,
    /// How long a link has to introduce itself. 10 s unless set.
    pub handshake_timeout: Duration,
    /// How long a client has to load the match's files. 2 minutes unless set.
    pub loading_timeout: Duration,
    /// How long a seat is kept for a player whose link was lost. 20 s unless set.
    pub resume_timeout: Duration,
    /// The same for one whose link was closed with no goodbye, as by reloading a page. 5 s unless set.
    pub reload_timeout: Duration,
    /// How long a player may be silent on an open link, as a hidden tab is. 10 minutes unless set.
    pub idle_timeout: Duration,
    /// The sizes of what a client may send.
    pub sizes: ConnectionLimits,
    /// Datagrams a second from one link, and at once; the rest are dropped. 600 unless set.
    pub max_packet_rate: u32,
    /// Messages a second from one player, and at once; the rest wait. 60 unless set.
    pub max_message_rate: u32,
    /// Bytes of messages waiting for one client, beyond which it is dropped. 1 MiB unless set.
    pub max_queued_bytes: usize,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            max_players: 256,
            room: crate::MAIN_ROOM.into(),
            snapshot_rate: None,
            bytes_per_second: 256_000,
            interest: Interest::default(),
            max_predicted: 256,
            prediction_effort: 1_000_000,
            threads: 2,
            token_key: None,
            token_keys: None,
            token_audience: None,
            token_issuer: None,
            admits_guests: false,
            travel_key: None,
            open_rooms: Arc::new(|_| false),
            max_handshakes: 256,
            handshake_timeout: Duration::from_secs(10),
            loading_timeout: Duration::from_secs(120),
            resume_timeout: Duration::from_secs(20),
            reload_timeout: Duration::from_secs(5),
            idle_timeout: Duration::from_secs(600),
            sizes: ConnectionLimits::default(),
            max_packet_rate: 600,
            max_message_rate: 60,
            max_queued_bytes: 1 << 20,
        }
    }
}

impl ServerSettings {
    /// Where a player goes who asks for a room with no token or ticket that names it: to that room
    /// if it is [open](Self::open_rooms), and otherwise to `main.NAME`, a party's own copy of `main`.
    pub fn room_for(&self, asked: &str) -> String {
        if (self.open_rooms)(asked) { asked.into() } else { crate::names::entrance(asked) }
    }
}
