//! A host's settings, which are also flags of the command line.

use super::log::Format;
use clap::{ArgGroup, Args, value_parser};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use tickwind_store::Location;

/// Where a game's store is.
#[derive(Args, Clone, Default)]
#[non_exhaustive]
pub struct StoreOptions {
    /// An SQLite file or a postgres:// URL, for profiles and all else that is kept [default: store/GAME.sqlite, or
    /// alone a file of the user's]
    #[arg(long, value_name = "FILE|URL", env = "TICKWIND_STORE", hide_env_values = true)]
    pub store: Option<String>,
}

impl StoreOptions {
    /// Whether the flag was given.
    pub fn is_given(&self) -> bool {
        self.store.is_some()
    }

    /// The one that was given, or else a server's default.
    pub fn location(&self, game: &str) -> Result<Location, String> {
        self.store
            .as_deref()
            .map_or_else(|| Ok(Location::in_folder(Path::new("store"), game)), str::parse)
    }
}

/// How worlds are made, on a server or alone.
#[derive(Args, Clone)]
#[non_exhaustive]
pub struct WorldOptions {
    /// The files that were given to the game's own flags.
    #[arg(skip)]
    pub models: Vec<(&'static str, PathBuf)>,
    /// Where what lasts is kept
    #[command(flatten)]
    pub store: StoreOptions,
    /// How many bots to seat
    #[arg(long, value_name = "N")]
    pub bots: Option<usize>,
    /// What random numbers follow from [default: random]
    #[arg(long)]
    pub seed: Option<u64>,
    /// Record the first room to this file; a recording that is there is kept under a number
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Stop a recording at this size
    #[arg(long, value_name = "MB", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    pub record_limit: u32,
    /// Threads for physics
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// Run every tick twice, and stop at the first difference
    #[arg(long)]
    pub sync_test: bool,
}

/// How a server of many rooms runs.
#[derive(Args)]
#[command(group = ArgGroup::new("keys").multiple(true))]
#[non_exhaustive]
pub struct ServeOptions {
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    pub host: IpAddr,
    /// The port for both the page and the game; 0 takes any free one
    #[arg(long, default_value_t = 4000)]
    pub port: u16,
    /// The folder of the web client [default: `web`, beside this program]
    #[arg(long, value_name = "DIR")]
    pub web: Option<PathBuf>,
    /// How its worlds are made
    #[command(flatten)]
    pub world: WorldOptions,
    /// The most rooms to have open
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..=4096))]
    pub rooms: u16,
    /// Seats in each room, with those of its bots [default: the game's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub seats: Option<u16>,
    /// The most connections, over all rooms
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u16).range(1..))]
    pub sockets: u16,
    /// The most connections from one address, other than loopback
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..))]
    pub sockets_per_address: u16,
    /// Believe the X-Forwarded-For header from this address or range, such as 10.0.0.0/8
    #[arg(long, value_name = "IP[/BITS]", value_delimiter = ',')]
    pub trusted_proxy: Vec<String>,
    /// Close any room but `main` once it has been empty for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub close_after: u32,
    /// Where the replay of a room that panics is kept
    #[arg(long, value_name = "DIR", default_value = "replays")]
    pub replays: PathBuf,
    /// Record every room, into that folder
    #[arg(long)]
    pub record_all: bool,
    /// When told to stop, give the players this long to finish
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    pub drain: u32,
    /// Where /metrics is served: a port on loopback, 0 for any free one, or an address
    #[arg(long, value_name = "[IP:]PORT", default_value = "0", value_parser = private_address)]
    pub metrics: SocketAddr,
    /// The form of the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log: Format,
    /// Report to the Agones sidecar, at the port in AGONES_SDK_HTTP_PORT
    #[arg(long)]
    pub agones: bool,
    /// Have `main` carry on from this file if it exists, and save to it as it runs and on stopping
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// The time between saves
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "save", value_parser = value_parser!(u16).range(1..=600))]
    pub save_every: u16,
    /// Pass the rooms and their players to the next server through this folder, as `tickwind dev` does
    #[arg(long, value_name = "DIR")]
    pub handover: Option<PathBuf>,
    /// Let the inspector and `tickwind mcp` in, on loopback, and write their address and secret to this file
    #[arg(long, value_name = "FILE")]
    pub inspect: Option<PathBuf>,
    /// Run as under `tickwind dev`: the game's own page on loopback reaches those with no secret
    #[arg(long, requires = "inspect", requires = "handover")]
    pub dev: bool,
    /// Have those look at this replay
    #[arg(long, value_name = "FILE", requires = "inspect")]
    pub inspect_replay: Option<PathBuf>,
    /// Stop after this long
    #[arg(long)]
    pub seconds: Option<u32>,
    /// Stop when standard input closes, so as not to outlive the program that started it
    #[arg(long)]
    pub stop_with_stdin: bool,
    /// How long a room may be out of touch with the store before another can take its players
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u16).range(1..=600))]
    pub lease: u16,
    /// The address at which players reach this server, for those that share its store [default: where it listens]
    #[arg(long, value_name = "URL")]
    pub public_url: Option<String>,
    /// Admit only players with a JWT signed with the key in this file, by HS256
    #[arg(long, value_name = "FILE", group = "keys")]
    pub token_key: Option<PathBuf>,
    /// Admit only players with a JWT signed with a key of this JWKS, by RS256 or ES256
    #[arg(long, value_name = "FILE|URL", group = "keys")]
    pub jwks: Option<String>,
    /// What a token's `aud` must name [default: the game's name]
    #[arg(long, value_name = "TEXT", requires = "keys")]
    pub token_audience: Option<String>,
    /// What a token's `iss` must be
    #[arg(long, value_name = "TEXT", requires = "keys")]
    pub token_issuer: Option<String>,
    /// Also admit players with no token
    #[arg(long)]
    pub guests: bool,
    /// Serve HTTPS with this PEM certificate chain; SIGHUP reads it again
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM private key of that certificate
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Serve HTTPS with a certificate made on the spot, for development
    #[arg(long, conflicts_with = "tls_cert")]
    pub self_signed: bool,
    /// Also admit pages from this origin, such as `https://example.com`
    #[arg(long, value_delimiter = ',')]
    pub origin: Vec<String>,
}

fn private_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse::<u16>().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|_| text.parse())
        .or(Err("expected a port, or an address like 0.0.0.0:9100"))
}
