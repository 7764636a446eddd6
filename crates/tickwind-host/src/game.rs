//! What a host needs to know of a game, and what a game can ask of its host.

use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_net::{Server, ServerEvent, ServerSettings};
use tickwind_sim::{Observer, Packed, Rules};

/// Makes a bot's input, from the world and the bot's entity.
pub type BotInput = Arc<dyn Fn(&Observer, Entity) -> Packed + Send + Sync>;

/// Is told of each event of a room's server, between ticks.
pub type ServerHook = Arc<dyn Fn(&mut Server, &ServerEvent) + Send + Sync>;

/// The server's side of a game. Cheap to clone.
#[derive(Clone)]
#[non_exhaustive]
pub struct HostedGame {
    /// What each room simulates.
    pub rules: Arc<Rules>,
    /// How each room treats its clients.
    pub settings: ServerSettings,
    /// `None` if the game has no bots.
    pub bot_input: Option<BotInput>,
    /// How many bots each room seats, unless told otherwise.
    pub bots: usize,
    /// Each is told of every event, in this order.
    pub hooks: Vec<ServerHook>,
}

impl HostedGame {
    /// A game with no bots and no hooks.
    pub fn new(rules: Arc<Rules>, settings: ServerSettings) -> Self {
        Self { rules, settings, bot_input: None, bots: 0, hooks: Vec::new() }
    }
}

/// Sends the player whose entity it is put on to another room, which is opened if need be. The
/// player leaves this world and joins that one, under the same name.
///
/// ```
/// # use {tickwind_ecs::Entity, tickwind_host::Travel, tickwind_sim::Authority};
/// fn trapdoor(game: &mut Authority, player: Entity) {
///     game.insert(player, Travel::to("cellar"));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Travel {
    pub(crate) room: String,
}

impl Travel {
    /// To the room with this name, of 1 to 32 letters, digits, `-` and `_`. With any other name
    /// the player stays, and the server logs it.
    pub fn to(room: &str) -> Self {
        Self { room: room.into() }
    }
}
