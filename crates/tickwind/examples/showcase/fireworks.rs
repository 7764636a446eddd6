//! The server fires rockets that trail ribbons and burst with a bang, over a smoking, humming
//! brazier. F4 shows the census of particles.

use std::f32::consts::TAU;
use tickwind::prelude::*;

#[derive(Component, Clone)]
struct Rocket;

pub fn game() -> Game {
    let (gold, clear) = (Color::hex(0xffb040), Color::TRANSPARENT);
    let stars =
        Emitter::new("burst").burst(3000).speed(5.0..7.0).life(0.8..1.6).drag(2.0).fall(2.0);
    let smoke =
        Emitter::new("brazier").stream(25.0, 0.0).speed(1.0..2.0).spread(0.3).life(2.0..3.0);
    Game::new("fireworks")
        .emitter(
            Emitter::new("rocket")
                .stream(60.0, 0.0)
                .ribbon()
                .life(0.5..0.5)
                .colors([gold, clear])
                .glow(),
        )
        .emitter(stars.sizes([0.12, 0.05]).streak(0.05).glow().light(150.0, 30.0).on_gpu())
        .emitter(smoke.windblown(1.0).sizes([0.4, 2.0]).colors([gold, Color::hex(0x707888), clear]))
        .sound(
            "burst",
            SoundClip::synth(0.8, |time| (TAU * 70.0 * time.sqrt()).sin() * (-6.0 * time).exp()),
        )
        .sound(
            Sound::new("brazier").volume(0.2),
            SoundClip::synth(1.0, |time| (TAU * 110.0 * time).sin()),
        )
        .on_start(|game| {
            let ground = Look::new(0x707880).shape(Collider::Box(vec3(40.0, 0.1, 40.0)));
            game.spawn((Pose::at(0.0, -0.1, 0.0), ground.finish(Finish::Tiles)));
            game.spawn((Pose::at(-5.0, 0.2, 0.0), Cue::new("brazier")));
        })
        .on_server(fire)
        .on_frame(|frame| {
            frame.view.camera = Camera::looking_at(dvec3(0.0, 3.0, 16.0), dvec3(0.0, 5.0, 0.0));
            frame.view.lighting = Lighting::flat(Color::hex(0x080c20));
            (frame.view.lighting.sun_strength, frame.view.lighting.ambient_strength) = (0.0, 0.05);
            frame.particles().blow(|at| Vec3::X * at.y as f32);
            let alive: usize = frame.particles().iter().map(|(_, swarm)| swarm.count()).sum();
            frame.publish("particles", alive);
        })
}

fn fire(game: &mut Authority) {
    let mut rng = game.world_rng("rockets");
    if game.tick().0 % 50 == 20 {
        let velocity =
            Velocity { linear: vec3(rng.range(-3.0..3.0), 12.0, 0.0), angular: Vec3::ZERO };
        let body = Body::dynamic(Collider::Sphere(0.1));
        game.spawn((Rocket, body, Pose::IDENTITY, velocity, Cue::new("rocket")));
    }
    for (rocket, pose, velocity) in
        game.query::<(Entity, &Pose, &Velocity)>().with::<Rocket>().iter()
    {
        if velocity.linear.y < 2.0 {
            let color = Color::hsv(rng.unit(), 0.7, 1.0);
            game.cue(To::All, Cue::new("burst").at(pose.position).tint(color));
            game.despawn(rocket);
        }
    }
}
