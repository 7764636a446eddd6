//! bevy_replicon, with quantised poses in one component, no loss, and no packet headers counted.

use crate::crowd::{Crowd, Moment};
use crate::delay::Delay;
use crate::{CLIENTS, Engine};
use anyhow::{Result, ensure};
use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::bytes::Bytes;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::{
    client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
};
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use harness::clock;
use serde::{Deserialize, Serialize};
use std::f32::consts::SQRT_2;
use tickwind_math::Pose;

/// A position in steps of 1/512 m, and a rotation's three smallest parts in 9 bits each.
#[derive(Component, Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Quantised([i32; 3], [u8; 4]);

impl Quantised {
    fn of(pose: &Pose) -> Self {
        let (parts, largest) = (
            pose.rotation.to_array(),
            tickwind_math::Vec4::from(pose.rotation).abs().max_position(),
        );
        let rotation = (0..4).filter(|&at| at != largest).fold(largest as u32, |bits, at| {
            let part = parts[at] * parts[largest].signum() * SQRT_2;
            bits << 9 | ((part + 1.0) * 255.5).round() as u32
        });
        Self((pose.position * 512.0).round().as_ivec3().to_array(), rotation.to_le_bytes())
    }
}

#[derive(Component, Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Health(u8);

#[derive(Component)]
struct Bystander;

/// A message, with the client's number and the channel.
type Packet = (usize, usize, Bytes);

pub struct Replicon {
    server: App,
    /// Each with its entity on the server. They are in order.
    clients: Vec<(Entity, App)>,
    entities: Vec<Entity>,
    interest: Option<Interest>,
    downward: Delay<Packet>,
    upward: Vec<Packet>,
}

/// Replicon leaves distance to the game. This tells it only of what has come into view or left.
struct Interest {
    radius: f32,
    bit: FilterBit,
    places: Vec<[f32; 3]>,
    /// For each client, for each entity.
    shown: Vec<Vec<bool>>,
}

impl Interest {
    fn place(&mut self, poses: &[Pose]) {
        self.places = poses.iter().map(|pose| pose.position.as_vec3().to_array()).collect();
    }

    fn update(&mut self, client: usize, entities: &[Entity], visibility: &mut ClientVisibility) {
        let eye = Vec3::from(self.places[client]);
        for ((&place, shown), &entity) in
            self.places.iter().zip(&mut self.shown[client]).zip(entities)
        {
            let near = eye.distance_squared(place.into()) <= self.radius * self.radius;
            if std::mem::replace(shown, near) != near {
                visibility.set(entity, self.bit, near);
            }
        }
    }
}

fn app() -> App {
    let shared = RepliconSharedPlugin { auth_method: AuthMethod::None };
    let plugins = RepliconPlugins.set(ServerPlugin::new(PostUpdate)).set(shared);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, plugins))
        .replicate::<Quantised>()
        .replicate::<Health>()
        .finish();
    app
}

impl Replicon {
    pub fn new(Moment { poses, health }: &Moment, radius: Option<f64>) -> Self {
        let mut server = app();
        let world = server.world_mut();
        world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let interest = radius.map(|radius| {
            let bit = world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
                world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                    filters.register_scope::<Entity>(
                        world,
                        &mut registry,
                        ScopeLifetime::WhileVisible,
                    )
                })
            });
            let shown = vec![vec![true; poses.len()]; CLIENTS];
            let mut interest = Interest { radius: radius as f32, bit, places: Vec::new(), shown };
            interest.place(poses);
            interest
        });
        server.update();
        let world = server.world_mut();
        let mut entities = vec![Entity::PLACEHOLDER; poses.len()];
        for member in Crowd::spawning_order(poses.len()) {
            let Some(at) = member else {
                world.spawn(Bystander);
                continue;
            };
            entities[at] =
                world.spawn((Replicated, Quantised::of(&poses[at]), Health(health[at]))).id();
        }
        let clients = (0..CLIENTS).map(|_| {
            let mut client = app();
            client.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
            client.update();
            (world.spawn(ConnectedClient { max_size: 1200 }).id(), client)
        });
        let clients = clients.collect();
        Self {
            server,
            clients,
            entities,
            interest,
            downward: Delay::to_clients(),
            upward: Vec::new(),
        }
    }
}

impl Engine for Replicon {
    fn tick(&mut self, next: Option<&Moment>) -> (f64, usize) {
        let Self { server, clients, entities, interest, downward, upward } = self;
        if let Some(Moment { poses, health }) = next {
            for (at, &entity) in entities.iter().enumerate() {
                let mut member = server.world_mut().entity_mut(entity);
                member
                    .get_mut::<Quantised>()
                    .expect("it has one")
                    .set_if_neq(Quantised::of(&poses[at]));
                member.get_mut::<Health>().expect("it has one").set_if_neq(Health(health[at]));
            }
            interest.iter_mut().for_each(|interest| interest.place(poses));
        }
        let ms = clock::time(1, || {
            let mut messages = server.world_mut().resource_mut::<ServerMessages>();
            for (client, channel, bytes) in upward.drain(..) {
                messages.insert_received(clients[client].0, channel, bytes);
            }
            if let Some(interest) = interest {
                for (number, client) in clients.iter().enumerate() {
                    let visibility = server.world_mut().get_mut::<ClientVisibility>(client.0);
                    interest.update(number, entities, &mut visibility.expect("it is authorised"));
                }
            }
            server.update();
        });

        let number_of = |entity| clients.iter().position(|client| client.0 == entity);
        let mut messages = server.world_mut().resource_mut::<ServerMessages>();
        let sent =
            messages.drain_sent().filter_map(|(to, on, bytes)| Some((number_of(to)?, on, bytes)));
        let sent: Vec<Packet> = sent.collect();
        let bytes = sent.iter().map(|packet| packet.2.len()).sum();
        for (client, channel, bytes) in downward.pass(sent) {
            let mut messages = clients[client].1.world_mut().resource_mut::<ClientMessages>();
            messages.insert_received(channel, bytes);
        }
        for (number, (_, client)) in clients.iter_mut().enumerate() {
            client.update();
            let mut messages = client.world_mut().resource_mut::<ClientMessages>();
            upward.extend(messages.drain_sent().map(|(channel, bytes)| (number, channel, bytes)));
        }
        (ms, bytes)
    }

    fn check(&mut self, Moment { poses, health }: &Moment) -> Result<f64> {
        let mut seen = 0;
        for (number, (_, client)) in self.clients.iter_mut().enumerate() {
            let shown = |at: &usize| self.interest.as_ref().is_none_or(|it| it.shown[number][*at]);
            let mut expected: Vec<_> = (0..poses.len())
                .filter(shown)
                .map(|at| (Quantised::of(&poses[at]), Health(health[at])))
                .collect();
            let mut query = client.world_mut().query::<(&Quantised, &Health)>();
            let mut held: Vec<_> =
                query.iter(client.world()).map(|(pose, health)| (*pose, *health)).collect();
            expected.sort();
            held.sort();
            ensure!(held == expected, "a replicon client is wrong");
            seen += held.len();
        }
        Ok(seen as f64 / CLIENTS as f64)
    }
}
