//! All that reaches a simulation from outside.

use crate::arrival::Arrival;
use crate::player::{Sight, entity_of};
use crate::{Authority, Message, Owner, Packed, PlayerId, Rules, Seed};
use tickwind_ecs::Entity;
use tickwind_wire::Data;

/// Something that a player, a plugin or the host did, carried out at the start of a tick.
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
    /// Hands a value from outside the tick to its [handler](Rules::on_order).
    Custom(Message),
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
            Self::Custom(ref order) => {
                match order.open::<Arrival>() {
                    Some(arrival) => arrival.carry_out(rules, game),
                    None => rules.on_order.iter().for_each(|handle| handle(game, order)),
                }
                return game.settle_bodies();
            }
        };
        let Some(player) = entity_of(game.world(), id) else {
            match self {
                Self::Join(_, name) => Arrival::empty_handed(id, name).carry_out(rules, game),
                Self::Leave(_) => despawn_belongings(game, id),
                _ => {}
            }
            return game.settle_bodies();
        };
        match self {
            Self::Join(..) | Self::Custom(_) | Self::Reseed(_) => {}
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

fn despawn_belongings(game: &mut Authority, player: PlayerId) {
    for owned in game.world().find(&Owner(player)) {
        crate::player::despawn_sparing_riders(game.world_mut(), owned);
    }
}

fn edit_sight(game: &mut Authority, player: Entity, edit: impl FnOnce(&mut Sight)) {
    if let Some(mut sight) = game.world_mut().get_mut::<Sight>(player) {
        edit(&mut sight);
    }
}
