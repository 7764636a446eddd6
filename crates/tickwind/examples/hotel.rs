//! A light game for trying out hosting. Each room has a ball, and a glowing door that leads to
//! another room. Bots wander through it now and then. Every room but `vault` can also be asked for
//! by name.
//!
//! Two guests show what a fault does: `Gremlin` makes a room panic, and `Sloth` stalls one.

use std::time::Duration;
use tickwind::net::ServerEvent;
use tickwind::prelude::*;

/// Doors lead to `room-1` and so on, which are also the rooms of `bots --rooms`.
const ROOMS: u32 = 20;
const DOOR: DVec3 = dvec3(0.0, 0.0, -6.0);

#[derive(Component, Clone, Default)]
struct Controls {
    #[data(range = -1.0..=1.0, precision = 0.01)]
    walk: Vec2,
}

fn main() -> ExitCode {
    Game::new("hotel")
        .tick_rate(20)
        .open_rooms(|name| name != "vault")
        .bind("walk", Binding::WASD)
        .orbit_camera(10.0)
        .on_start(furnish)
        .on_join(|game, guest| game.insert(guest, (Character::default(), Look::new(0x3c8cf0))))
        .input(|frame| Controls { walk: frame.on_ground(frame.action("walk").direction) })
        .bots(0, wander)
        .predict(|game| {
            for (controls, mut walker) in game.query::<(&Controls, &mut Walker)>().iter() {
                walker.walk = controls.walk.clamp_length_max(1.0) * 4.0;
            }
        })
        .on_server(open_the_door)
        .on_frame(|frame| frame.view.hud.add(Text::new(frame.world().room())))
        .on_server_event(|_, event| {
            if matches!(event, ServerEvent::Joined(_, name) if name == "Sloth") {
                std::thread::sleep(Duration::from_secs(9));
            }
        })
        .run()
}

fn furnish(game: &mut Authority) {
    let floor = Body::fixed(Collider::Box(vec3(500.0, 0.5, 500.0)));
    let look = Look::new(0x808080 | game.world_rng("paint").below(1 << 24)).finish(Finish::Tiles);
    game.spawn((floor, Pose::at(0.0, -0.5, 0.0), look));
    let ball = Body::dynamic(Collider::Sphere(0.5)).density(10.0).damping(1.0);
    game.spawn((ball, Pose::at(2.0, 2.0, 0.0), Look::new(0xf0403c).finish(Finish::Ball)));
    let glow = Look::new(0x35e0ff).finish(Finish::Glow).shape(Collider::Cylinder(1.0, 0.05));
    game.spawn((Pose::from(DOOR), glow));
}

fn open_the_door(game: &mut Authority) {
    for guest in game.query::<&Player>().entities() {
        let place = game.get::<Pose>(guest).map_or(DVec3::ZERO, |pose| pose.position);
        let is_gremlin = game.get::<Player>(guest).is_some_and(|guest| guest.name == "Gremlin");
        assert!(!is_gremlin || place.length() < 1.0, "a gremlin is loose");
        if place.distance(DOOR) < 1.0 {
            let room = format!("room-{}", 1 + game.rng(guest, "door").below(ROOMS));
            game.insert(guest, Travel::to(&room));
        }
    }
}

/// Heads for the ball. In a numbered room it heads for the door for two seconds in every eight.
fn wander(world: &Observer, bot: Entity) -> Controls {
    let here = world.get::<Pose>(bot).map_or(DVec3::ZERO, |pose| pose.position);
    let is_restless = world.room().starts_with("room-") && world.tick().0 % 160 >= 120;
    let goal = if is_restless { DOOR } else { dvec3(2.0, 0.0, 0.0) };
    let way = (goal - here).as_vec3();
    Controls { walk: vec2(way.x, way.z).normalize_or_zero() }
}
