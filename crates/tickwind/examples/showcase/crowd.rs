//! A field of bobbing balls. So many of one mesh are a crowd, which the GPU culls and sorts by itself.

use tickwind::prelude::*;

pub fn game() -> Game {
    Game::new("crowd")
        .on_start(|game| {
            let floor = Look::new(0xa9b4bf).shape(Collider::Box(vec3(60.0, 0.5, 60.0)));
            game.spawn((floor, Pose::at(0.0, -0.5, 0.0)));
            for at in 0..144 {
                let [x, z] = [at % 12, at / 12].map(|step| 3.0 * (f64::from(step) - 5.5));
                let ball = Look::new(0xf0403c).shape(Collider::Sphere(1.0));
                game.spawn((ball, Pose::at(x, 1.5, z), Bobs(at as f32)));
            }
        })
        .on_server(|game| {
            for (mut phase, mut pose) in game.query::<(&mut Bobs, &mut Pose)>().iter() {
                phase.0 += 0.05;
                pose.position.y = f64::from(1.5 + 0.5 * portable::sin(phase.0));
            }
        })
        .on_frame(|frame| {
            frame.view.camera = Camera::looking_at(dvec3(0.0, 14.0, 24.0), dvec3(0.0, 0.0, 4.0));
            frame.publish("balls", frame.world().query::<&Bobs>().count());
        })
}

#[derive(Component, Clone)]
struct Bobs(f32);
