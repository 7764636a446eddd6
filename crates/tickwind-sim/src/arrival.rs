//! A player's joining: who they are, and the components that they bring.

use crate::player::{Sight, entity_of};
use crate::{Authority, Message, Order, Player, PlayerId, Rules};
use std::fmt;
use tickwind_ecs::{Component, Descriptor, Entity};
use tickwind_wire::Bytes;

/// A player's lasting id, apart from their seat and their name. Each player's entity has one, but for
/// the server's bots. It stays on the server unless the game replicates it.
#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Account(pub String);

impl Account {
    /// Begins the id of each player who has no token.
    pub const GUEST_PREFIX: &str = "guest:";

    /// Whether the player is known only by a secret that their browser or machine keeps.
    pub fn is_guest(&self) -> bool {
        self.0.starts_with(Self::GUEST_PREFIX)
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A component that is part of each player's profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfilePart {
    /// Which.
    pub component: Descriptor,
    /// The encoding of what a new player has.
    pub initial: Bytes,
}

/// A join that brings components. It is recorded whole, so a replay needs no store.
#[derive(Component, Clone, Debug)]
pub(crate) struct Arrival {
    player: PlayerId,
    name: String,
    /// Each one's id and exact encoding.
    components: Vec<(String, Bytes)>,
}

impl Order {
    /// As [`Join`](Self::Join), with components that are there in `on_join`: each one's id and exact
    /// encoding. Parts of the [profile](Rules::profile) that it leaves out take their initial values.
    /// If the seat has its entity already, that is given the same, and `on_join` does not run.
    pub fn arrival(player: PlayerId, name: &str, components: Vec<(String, Bytes)>) -> Self {
        Self::Custom(Message::new(&Arrival { player, name: name.into(), components }))
    }
}

impl Arrival {
    pub fn empty_handed(player: PlayerId, name: &str) -> Self {
        Self { player, name: name.into(), components: Vec::new() }
    }

    pub fn carry_out(&self, rules: &Rules, game: &mut Authority) {
        if let Some(player) = entity_of(game.world(), self.player) {
            return self.equip(rules, game, player);
        }
        let seat = Player { id: self.player, name: self.name.clone() };
        let Some(player) = game.spawn_for(self.player, (seat, Sight::default())) else {
            return game.kick(self.player, "there is no room for this player's entities");
        };
        (rules.input.apply)(game.world_mut(), player, None);
        self.equip(rules, game, player);
        rules.on_join.iter().for_each(|handler| handler(game, player));
    }

    fn equip(&self, rules: &Rules, game: &mut Authority, player: Entity) {
        let is_lacking =
            |it: &&ProfilePart| self.components.iter().all(|(id, _)| id != it.component.id());
        let initial = rules
            .profile_parts()
            .iter()
            .filter(is_lacking)
            .map(|it| (Some(&it.component), &it.initial));
        let brought =
            self.components.iter().map(|(id, bytes)| (rules.component_with_id(id), bytes));
        for (component, bytes) in initial.chain(brought) {
            let put = component.map(|it| game.world_mut().restore_encoded(player, it, bytes));
            if put != Some(Ok(())) {
                let name = component.map_or("a component", Descriptor::name);
                game.fault(format!("{name} cannot be given to player {}", self.player));
            }
        }
    }
}
