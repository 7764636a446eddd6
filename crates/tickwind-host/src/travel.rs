//! Sending players from one room to another.

use crate::Keeper;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_ecs::{Component, Entity};
use tickwind_net::{Journey, Server, ServerEvent, check_room_name};
use tickwind_sim::{Player, PlayerId};
use tickwind_store::Kind;

/// How long the store keeps what is carried: a lost link's wait and a ticket's life, with room to spare.
const LUGGAGE_LIFE: Duration = Duration::from_secs(300);

/// Sends the player whose entity it is put on to another room, which is opened if need be. The
/// player leaves this world and joins that one, with the same name, account and profile.
///
/// ```
/// # use {tickwind_ecs::{Component, Entity}, tickwind_host::Travel, tickwind_sim::Authority};
/// #[derive(Component, Clone)]
/// struct CameBy(String);
///
/// fn trapdoor(game: &mut Authority, player: Entity, friends: Vec<Entity>) {
///     game.insert(player, Travel::to("cellar").with(friends).carrying(CameBy("trapdoor".into())));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Travel {
    room: String,
    server: Option<String>,
    /// Each component's id and encoding.
    carried: Vec<(String, Bytes)>,
    companions: Vec<Entity>,
}

impl Travel {
    /// To the room with this name, of 1 to 32 letters, digits, `-` and `_`. With any other name
    /// the player stays, and the server logs it.
    pub fn to(room: &str) -> Self {
        Self { room: room.into(), server: None, carried: Vec::new(), companions: Vec::new() }
    }

    /// Has `value` be on each traveller's entity in the next room's `on_join`. It goes by way of the
    /// store, so no client sees it. It is lost if they never arrive, so keep what they own in the profile.
    #[must_use]
    pub fn carrying<T: Component>(mut self, value: T) -> Self {
        self.carried.push((T::ID.into(), Bytes::encoded(&value)));
        self
    }

    /// Takes these players along. The room seats them all, or has them all wait.
    #[must_use]
    pub fn with(mut self, players: impl IntoIterator<Item = Entity>) -> Self {
        self.companions.extend(players);
        self
    }

    /// To that room on the server with this address, as a listing gives it, which shares this one's store.
    #[must_use]
    pub fn on_server(self, address: &str) -> Self {
        Self { server: Some(address.into()), ..self }
    }
}

/// Those who are to be sent on, and have yet to be: they may have no link just now.
#[derive(Default)]
pub(crate) struct Travellers(Vec<Traveller>);

struct Traveller {
    entity: Entity,
    player: PlayerId,
    /// What its entity has, if that is why it goes. It stays if that changes.
    own: Option<Travel>,
    /// `None` if it cannot go.
    journey: Option<Journey>,
    /// The number of the write that stores its luggage, and answers what the game had asked by then.
    after_write: u64,
}

impl Travellers {
    /// Sends on all who can go, and gives the room that the last was sent to.
    pub fn send_on(
        &mut self,
        server: &mut Server,
        keeper: &mut Keeper,
        now: Duration,
        events: &mut Vec<ServerEvent>,
    ) -> Option<String> {
        let world = server.simulation().world();
        let is_current =
            |it: &Traveller| it.own.is_none() || world.get(it.entity).as_deref() == it.own.as_ref();
        self.0.retain(|it| world.contains(it.entity) && is_current(it));
        for (entity, _, travel) in world.query::<(Entity, &Player, &Travel)>().iter() {
            if self.0.iter().all(|it| it.entity != entity) {
                let checked = check_room_name(&travel.room);
                events.extend(
                    checked
                        .as_ref()
                        .err()
                        .map(|it| ServerEvent::Error(format!("cannot travel: {it}"))),
                );
                self.add_group(entity, travel, checked.is_ok(), server, keeper);
            }
        }
        let mut destination = None;
        for traveller in &mut self.0 {
            if traveller.journey.is_none() || !keeper.has_written(traveller.after_write) {
                continue;
            }
            server.account(traveller.player).inspect(|account| keeper.hand_on(account));
            let sent = traveller.journey.take_if(|it| server.send_on(traveller.player, now, it));
            destination = sent.map(|it| it.room).or(destination);
        }
        destination
    }

    fn add_group(
        &mut self,
        leader: Entity,
        travel: &Travel,
        can_go: bool,
        server: &Server,
        keeper: &mut Keeper,
    ) {
        let (world, store, first) =
            (server.simulation().world(), keeper.store().clone(), self.0.len());
        for &entity in [leader].iter().chain(travel.companions.iter().filter(|_| can_go)) {
            let Some(player) = world.get::<Player>(entity).map(|it| it.id) else { continue };
            if self.0.iter().all(|it| it.entity != entity) {
                let own = (entity == leader).then(|| travel.clone());
                let journey =
                    (can_go && server.account(player).is_some()).then(|| Journey::to(&travel.room));
                self.0.push(Traveller { entity, player, own, journey, after_write: 0 });
            }
        }
        let size = self.0[first..].iter().filter(|it| it.journey.is_some()).count() as u16;
        let party = (size > 1).then(|| (store.fresh_number() as u64, size));
        let elsewhere =
            travel.server.clone().filter(|it| !it.is_empty() && *it != store.settings().server());
        for Traveller { journey, after_write, .. } in &mut self.0[first..] {
            let Some(journey) = journey else { continue };
            (journey.server, journey.party) = (elsewhere.clone(), party);
            if !travel.carried.is_empty() {
                let (number, luggage) =
                    (store.fresh_number() as u64, Bytes::encoded(&travel.carried));
                journey.luggage = Some(number);
                keeper.add_errand(Arc::new(move |it| {
                    it.put(Kind::Luggage.key(number), luggage.clone(), Some(LUGGAGE_LIFE))
                        .map(|()| None)
                }));
            }
            *after_write = keeper.last_errands();
        }
    }
}
