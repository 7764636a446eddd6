//! What a client reports.

use crate::{Cause, Correction};
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_sim::{Message, PlayerId};

/// Where a client stands with its server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No answer yet.
    Connecting,
    /// The first view of the world, or the shapes of what is around the player, are on their way.
    Loading,
    /// In the game.
    Playing,
    /// The server has gone quiet. A new link, given to [`Client::relink`](crate::Client::relink),
    /// may bring it back.
    Interrupted,
    /// Over, for this reason. [`Client::recovery`](crate::Client::recovery) says whether for good.
    Closed(String),
}

/// Something that happened to a client.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The server has given it this seat.
    Connected(PlayerId),
    /// This is the player's own entity.
    Assigned(Entity),
    /// What was in view on joining has arrived: all of it, or in a large view the nearest thousand
    /// entities, with the rest to follow.
    Ready,
    /// The server has shown it an entity, new or newly in view.
    Spawned(Entity),
    /// An entity has died or gone out of view.
    Despawned(Entity),
    /// A prediction was wrong, and has been replayed.
    Reconciled(Correction),
    /// The round trip, once a second.
    Ping(Duration),
    /// The server's systems sent this.
    Message(Message),
    /// A predicted system raised this for an entity.
    Effect(Entity, Message),
    /// That effect turns out never to have happened.
    EffectCancelled(Entity, Message),
    /// Whoever runs the server says this, such as that it is about to stop.
    Notice(String),
    /// The player has been sent to this room. Nothing of the last one's world is left.
    Travelled(String),
    /// After its session closed, the player is joining afresh. Nothing of the last world is left.
    Rejoined,
    /// The server has gone quiet.
    Interrupted,
    /// It is back.
    Resumed,
    /// The session is over: refused, kicked or timed out, for this reason.
    Closed(String),
    /// Something was wrong and was passed over.
    Error(String),
}

/// What a client has counted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClientStats {
    /// How many players are in the game, in view or not.
    pub players: usize,
    /// Smoothed.
    pub round_trip: Duration,
    /// The share of recent packets from the server that were lost.
    pub loss: f32,
    /// How many ticks the predicted present is ahead of remote things.
    pub lag: f64,
    /// Bytes of datagrams to the server.
    pub bytes_sent: u64,
    /// Bytes of datagrams from the server.
    pub bytes_received: u64,
    /// Bytes of the match's models that have arrived, by any route.
    pub file_bytes_received: u64,
    /// Those, and the bytes that are known to be needed before the player can play.
    pub file_bytes: u64,
    /// How many of the bytes received were each component's, were `motion`, and were `prediction`.
    pub bytes_by_part: Vec<(&'static str, u64)>,
    /// Datagrams that were malformed.
    pub refused_packets: u64,
    /// How often, since it was ready, any bit of the predicted state differed from the server's.
    pub corrections: u64,
    /// How many of those were in the player's own entities.
    pub own_corrections: u64,
    corrections_by_cause: [u64; Cause::ALL.len()],
    /// The sum of their [distances](Correction::distance), in metres.
    pub corrected_distance: f64,
    /// The greatest of those.
    pub largest_correction: f32,
    /// The latest of them.
    pub last_correction: Option<Correction>,
    /// Ticks that were run again, after a correction or a change of the predicted set.
    pub replayed_ticks: u64,
}

impl ClientStats {
    /// How many corrections had this cause.
    pub fn corrections_from(&self, cause: Cause) -> u64 {
        self.corrections_by_cause[cause as usize]
    }

    pub(super) fn count(&mut self, correction: &Correction) {
        self.corrections += 1;
        self.own_corrections += u64::from(correction.owned);
        self.corrections_by_cause[correction.cause as usize] += 1;
        self.corrected_distance += f64::from(correction.distance);
        self.largest_correction =
            tickwind_math::portable::max(self.largest_correction, correction.distance);
        self.last_correction = Some(correction.clone());
    }
}
