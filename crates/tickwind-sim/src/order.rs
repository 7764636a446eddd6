//! All that reaches a simulation from outside.

use crate::player::{Sight, entity_of};
use crate::{Authority, Message, Owner, Packed, Player, PlayerId, Rules, Sail, Seed};
use tickwind_ecs::Entity;
use tickwind_math::Vec3;
use tickwind_wire::Data;

/// Something that a player, the wind or the host did, carried out at the start of a tick.
#[derive(Data, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Takes a free seat, under a name.
    Join(PlayerId, String),
    /// Gives up the seat, and with it everything owned.
    Leave(PlayerId),
    /// Sets the input, which holds until the next. `None` is the input's default.
    Input(PlayerId, Option<Packed>),
    /// Says how many ticks in the past the player is drawing remote things.
    Lag(PlayerId, f32),
    /// Says which entities the player is drawing in the present, in order.
    Predicts(PlayerId, Vec<Entity>),
    /// Hands a message to its handler. Its sender was drawing this many ticks in the past.
    Message(PlayerId, Message, f32),
    /// Says what the server's wind is at each of these [`Sail`]s.
    Gusts(Vec<(Entity, Vec3)>),
    /// Changes the secret that the server's random numbers follow from.
    Reseed(Seed),
}

impl Order {
    pub(crate) fn carry_out(&self, rules: &Rules, game: &mut Authority) {
        let id = match *self {
            Self::Join(id, _)
            | Self::Leave(id)
            | Self::Input(id, _)
            | Self::Lag(id, _)
            | Self::Predicts(id, _)
            | Self::Message(id, ..) => id,
            Self::Reseed(seed) => return game.insert_resource(seed),
            Self::Gusts(ref gusts) => {
                for &(entity, gust) in gusts {
                    game.get_mut::<Sail>(entity).into_iter().for_each(|mut sail| sail.gust = gust);
                }
                return;
            }
        };
        let Some(player) = entity_of(game.world(), id) else {
            match self {
                Self::Join(_, name) => join(rules, game, Player { id, name: name.clone() }),
                Self::Leave(_) => despawn_belongings(game, id),
                _ => {}
            }
            return game.settle_bodies();
        };
        match self {
            Self::Join(..) | Self::Gusts(_) | Self::Reseed(_) => {}
            Self::Leave(_) => {
                rules.on_leave.iter().for_each(|handler| handler(game, player));
                despawn_belongings(game, id);
            }
            Self::Input(_, input) => {
                (rules.input.apply)(game.world_mut(), player, input.as_deref())
            }
            Self::Lag(_, lag) => edit_sight(game, player, |sight| sight.lag = *lag),
            Self::Predicts(_, set) => {
                edit_sight(game, player, |sight| sight.predicted.clone_from(set))
            }
            Self::Message(_, message, lag) => {
                game.message_lag = Some(*lag);
                rules.handlers.iter().for_each(|handler| (handler.run)(game, player, message));
                game.message_lag = None;
            }
        }
        game.settle_bodies();
    }
}

fn join(rules: &Rules, game: &mut Authority, seat: Player) {
    let id = seat.id;
    let Some(player) = game.spawn_for(id, (seat, Sight::default())) else {
        return game.kick(id, "there is no room for this player's entities");
    };
    (rules.input.apply)(game.world_mut(), player, None);
    rules.on_join.iter().for_each(|handler| handler(game, player));
}

fn despawn_belongings(game: &mut Authority, player: PlayerId) {
    for owned in game.world().find(&Owner(player)) {
        game.world_mut().despawn(owned);
    }
}

fn edit_sight(game: &mut Authority, player: Entity, edit: impl FnOnce(&mut Sight)) {
    if let Some(mut sight) = game.world_mut().get_mut::<Sight>(player) {
        edit(&mut sight);
    }
}
