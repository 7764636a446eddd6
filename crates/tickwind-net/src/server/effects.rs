//! Effects that the server's own systems raise, for the players who can see their source.

use super::Server;
use crate::protocol::ToClient;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_sim::{Message, PlayerId};
use tickwind_wire::Bytes;

/// An effect that waits for the next snapshot, which settles who sees a new or changed source.
pub(super) struct PendingEffect {
    source: Entity,
    message: Bytes,
    /// Who saw the source in the last snapshot. They are told if it has gone by the next.
    witnesses: Vec<PlayerId>,
}

impl Server {
    pub(super) fn queue_effect(&mut self, source: Entity, effect: Message) {
        let witnesses = self.sessions.values().filter(|it| it.sees(&self.replicated, source));
        let witnesses = witnesses.map(|session| session.player).collect();
        let message = Bytes::encoded(&ToClient::Effect(source, effect));
        self.effects.push(PendingEffect { source, message, witnesses });
    }

    /// Call it after a snapshot. An effect is worthless late, so it passes over a client that is behind.
    pub(super) fn send_effects(&mut self, now: Duration) {
        for PendingEffect { source, message, witnesses } in self.effects.drain(..) {
            let is_alive = self.simulation.world().contains(source);
            if is_alive && !self.replicated.holds(source) {
                let mend = "give it a `Pose` or any other replicated component";
                let fault = format!(
                    "an effect reaches nobody, since no client knows of its source: {mend}"
                );
                self.simulation.observer().fault_once(fault);
            }
            for session in self.sessions.values_mut().filter(|it| it.keeps_up(now, &self.settings))
            {
                let is_told = if is_alive {
                    session.sees(&self.replicated, source)
                } else {
                    witnesses.contains(&session.player)
                };
                if is_told {
                    session.connection.send_message(message.clone());
                }
            }
        }
    }
}
