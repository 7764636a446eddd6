use crate::past::Past;
use crate::player::Sight;
use crate::{Filter, Hit, HostRequest, Message, Outgoing, PlayerId, Predicted, Role, To};
use std::cell::Ref;
use std::ops::{Deref, DerefMut};
use tickwind_ecs::{Bundle, Component, Entity, Mut, World};
use tickwind_math::{DVec3, Pose, Ray, Vec3, portable};

/// A tick as only the server runs it.
pub struct Authority {
    pub(crate) predicted: Predicted,
    pub(crate) past: Past,
    /// The lag of the message being handled, which takes the place of its sender's [`Sight::lag`].
    pub(crate) message_lag: Option<f32>,
}

impl Deref for Authority {
    type Target = Predicted;

    fn deref(&self) -> &Predicted {
        &self.predicted
    }
}

impl DerefMut for Authority {
    fn deref_mut(&mut self) -> &mut Predicted {
        &mut self.predicted
    }
}

impl Authority {
    /// Makes an entity.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle)
    }

    /// Makes an entity when this system ends, so that it can be called inside a query.
    pub fn spawn_later(&self, bundle: impl Bundle) -> Entity {
        self.world.later().spawn(bundle)
    }

    /// Sets the world's one `T`. Resources stay on the server.
    pub fn insert_resource<T: Component>(&mut self, value: T) {
        self.world_mut().insert_resource(value);
    }

    /// The world's one `T`.
    pub fn resource<T: Component>(&self) -> Option<Ref<'_, T>> {
        self.world.resource()
    }

    /// The world's one `T`, to write.
    pub fn resource_mut<T: Component>(&mut self) -> Option<Mut<'_, T>> {
        self.world_mut().resource_mut()
    }

    /// Sends a message, which each of those players' frames gets once, in order.
    pub fn send<T: Component>(&self, to: To, message: T) {
        self.emit(Outgoing::Send(to, Message::new(&message)));
    }

    /// As [`send`](Self::send), for what is worthless late, such as the flash of a shot. It passes
    /// over a player who is silent, as a hidden tab is, or behind on messages, so it never piles up.
    pub fn send_fleeting<T: Component>(&self, to: To, message: T) {
        self.emit(Outgoing::Fleeting(to, Message::new(&message)));
    }

    /// Ends a player's session, and tells the player why.
    pub fn kick(&self, player: PlayerId, reason: &str) {
        self.emit(Outgoing::Kick(player, reason.into()));
    }

    /// Hands a request to the host, which acts on it after the tick, once. Any answer must come back
    /// as an [order](crate::Rules::on_order). In a replay nothing is done.
    pub fn ask_host(&self, request: impl std::any::Any + Send + Sync) {
        self.emit(Outgoing::Host(HostRequest(std::sync::Arc::new(request))));
    }

    /// Where `entity` was drawn on the screen of `player`, between ticks included, when that
    /// player made the input or message being handled. It looks back no further than
    /// [`Rules::max_lag_compensation`](crate::Rules::max_lag_compensation).
    pub fn pose_as_seen_by(&self, player: Entity, entity: Entity) -> Option<Pose> {
        let live = *self.get::<Pose>(entity)?;
        let seen = self.time_as_seen_by(player, entity);
        Some(seen.and_then(|time| self.past.poses.sample(entity, time)).unwrap_or(live))
    }

    /// The time at which that was, in ticks, unless the player drew `entity` in the present.
    pub(crate) fn time_as_seen_by(&self, player: Entity, entity: Entity) -> Option<f64> {
        let sight = self.get::<Sight>(player)?;
        let most = self.rules.ticks_in(self.rules.max_lag_compensation) as f32;
        let lag = portable::min(self.message_lag.unwrap_or(sight.lag), most);
        let is_past = entity != player && sight.predicted.binary_search(&entity).is_err();
        is_past.then(|| self.tick().0 as f64 - f64::from(lag))
    }

    /// The indices that have lately moved and that `player` may have seen on a ray, in order.
    pub(crate) fn moved_near(&self, player: Entity, ray: Ray, reach: f32) -> Vec<u32> {
        let Some(sight) = self.get::<Sight>(player) else {
            return self.past.poses.moving().collect();
        };
        let present = sight.predicted.iter().chain([&player]).map(|entity| entity.index());
        self.past.moved_near(self, (ray, reach), present)
    }

    /// The nearest body along a ray, other than that of `player`, with every body where
    /// [`pose_as_seen_by`](Self::pose_as_seen_by) puts it. The live world is not touched.
    pub fn raycast_as_seen_by(
        &self,
        player: Entity,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
    ) -> Option<Hit> {
        let (ray, others) = (Ray { origin, direction }, Filter::ignoring(player));
        self.viewpoint_of(player).raycast(ray, reach, &others)
    }

    pub(crate) fn role(&self) -> Role {
        self.role
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn world_mut(&mut self) -> &mut World {
        &mut self.predicted.0.world
    }
}
