//! The command line of every game.

use crate::launch::link_conditions::LinkConditions;
use clap::builder::BoolishValueParser;
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;
use tickwind_host::{ServeOptions, StoreOptions, WorldOptions};
use tickwind_transport::Transport;

/// Play alone, serve, join or watch. With no command, shows the title screen if there is one, or else plays alone.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub solo: Solo,
}

impl Arguments {
    /// Each flag of `serve` can also be given in the environment: `--token-key` as
    /// `TICKWIND_TOKEN_KEY`.
    pub fn read(
        words: Vec<OsString>,
        model_options: &[(&'static str, &'static str)],
    ) -> Result<Self, clap::Error> {
        let from_environment = |flag: Arg| {
            let variable = format!("TICKWIND_{}", flag.get_id().as_str().to_uppercase());
            let is_switch = !flag.get_action().takes_values();
            let flag = flag.env(variable);
            if is_switch { flag.value_parser(BoolishValueParser::new()) } else { flag }
        };
        let flags = || {
            let file = |name| {
                Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf))
            };
            model_options.iter().map(move |&(name, help)| file(name).help(help))
        };
        let matches = Self::command()
            .args(flags())
            .mut_subcommand("solo", |solo| solo.args(flags()))
            .mut_subcommand("serve", |serve| serve.args(flags()).mut_args(from_environment))
            .mut_subcommand("store", |store| store.mut_arg("store", |flag| flag.global(true)))
            .try_get_matches_from(words)?;
        let mut arguments = Self::from_arg_matches(&matches)?;
        let world = match &mut arguments.command {
            None => &mut arguments.solo.world,
            Some(Command::Solo(solo)) => &mut solo.world,
            Some(Command::Serve(serve)) => &mut serve.options.world,
            Some(_) => return Ok(arguments),
        };
        let own = matches.subcommand().map_or(&matches, |(_, own)| own);
        let given =
            |&(name, _): &(&'static str, _)| Some((name, own.get_one::<PathBuf>(name)?.clone()));
        world.models = model_options.iter().filter_map(given).collect();
        Ok(arguments)
    }
}

fn room_name(text: &str) -> Result<String, String> {
    tickwind_net::check_room_name(text).map(|()| text.into())
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Play alone in a window
    Solo(Solo),
    /// Run a server, for browsers and windows to join
    Serve(Box<Serve>),
    /// Join a server in a window
    Connect {
        #[command(flatten)]
        remote: Remote,
        #[command(flatten)]
        player: Player,
    },
    /// Load a server with clients that play by themselves, and print percentiles
    Bots(Bots),
    /// Watch a recorded match, or check it
    Replay {
        /// A file made with --record
        file: PathBuf,
        /// Run the match again with no window, and check every tick
        #[arg(long)]
        verify: bool,
        /// Threads for physics
        #[arg(long, value_name = "N", requires = "verify", value_parser = value_parser!(u16).range(1..=256))]
        threads: Option<u16>,
        /// Print what the game publishes
        #[arg(long, conflicts_with = "verify")]
        publish: bool,
    },
    /// Export, erase or ban a player, or back the store up
    Store {
        #[command(flatten)]
        options: StoreOptions,
        #[command(subcommand)]
        command: StoreCommand,
    },
    /// Print a connect token, for a server that runs with --token-key
    Token {
        /// The player's id and name
        name: String,
        /// The file that holds the key
        #[arg(long, value_name = "FILE")]
        token_key: PathBuf,
        /// Lead to this room, and open no other
        #[arg(long, value_name = "NAME", value_parser = room_name)]
        room: Option<String>,
        /// How long the token is good for
        #[arg(long, default_value_t = 300)]
        seconds: u32,
    },
}

#[derive(Subcommand)]
pub(super) enum StoreCommand {
    /// Print all that is kept of a player, as JSON
    Export {
        /// Their id, as the log gives it
        id: String,
    },
    /// Delete a player's profile and scores; one who is playing is sent out first
    Erase {
        /// Their id
        id: String,
    },
    /// Keep a player out
    Ban {
        /// Their id
        id: String,
        /// What they are told
        #[arg(long, default_value = "you have been banned")]
        reason: String,
        /// For how long [default: for good]
        #[arg(long, value_parser = value_parser!(u32).range(1..))]
        hours: Option<u32>,
    },
    /// Let a player in again
    Unban {
        /// Their id
        id: String,
    },
    /// Copy an SQLite store as of one moment, while servers use it
    Backup {
        /// The new file
        file: PathBuf,
    },
    /// Make a file from --save a kept room
    Import {
        /// That file
        save: PathBuf,
    },
}

#[derive(Args)]
pub(super) struct Solo {
    #[command(flatten)]
    pub world: WorldOptions,
    #[command(flatten)]
    pub player: Player,
    #[command(flatten)]
    pub conditions: LinkConditions,
}

#[derive(Args)]
pub(super) struct Player {
    /// What to be called
    #[arg(long)]
    pub name: Option<String>,
    /// Play as another of this machine's guests, with their own id
    #[arg(long, value_name = "LABEL")]
    pub guest: Option<String>,
    /// Print what the game publishes
    #[arg(long)]
    pub publish: bool,
}

#[derive(Args)]
pub(super) struct Serve {
    #[command(flatten)]
    pub options: ServeOptions,
    #[command(flatten)]
    pub conditions: LinkConditions,
}

#[derive(Args, Clone)]
pub(super) struct Remote {
    /// The address that the server printed
    pub url: String,
    /// The room to join [default: any with a free seat]
    #[arg(long, value_name = "NAME", value_parser = room_name)]
    pub room: Option<String>,
    /// A connect token, if the server needs one
    #[arg(long)]
    pub token: Option<String>,
    /// auto, websocket or webtransport
    #[arg(long, default_value = "auto")]
    pub transport: Transport,
    /// Also trust this PEM certificate
    #[arg(long, value_name = "FILE")]
    pub trust: Option<PathBuf>,
    #[command(flatten)]
    pub conditions: LinkConditions,
}

impl Remote {
    /// With no address, and the defaults of all else.
    pub fn with(conditions: LinkConditions) -> Self {
        let (url, room, token, transport, trust) = Default::default();
        Self { url, room, token, transport, trust, conditions }
    }
}

#[derive(Args)]
pub(super) struct Bots {
    #[command(flatten)]
    pub remote: Remote,
    /// How many
    #[arg(short, long = "number", default_value_t = 8, value_parser = value_parser!(u16).range(1..=4096))]
    pub n: u16,
    /// Spread them over this many rooms, called room-1 and so on
    #[arg(long, value_name = "N", conflicts_with = "room", value_parser = value_parser!(u16).range(1..))]
    pub rooms: Option<u16>,
    /// Sign a token for each with the key in this file, since one token seats only one
    #[arg(long, value_name = "FILE", conflicts_with = "token")]
    pub token_key: Option<PathBuf>,
    /// Have each leave or lose its link after about this long, and another take its place
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    pub churn: Option<u32>,
    /// Threads to run them on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub threads: u16,
    /// Frames a second for each, which sends a packet a frame [default: the tick rate]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000))]
    pub frame_rate: Option<u16>,
    /// Leave after this long
    #[arg(long)]
    pub seconds: Option<u32>,
}
