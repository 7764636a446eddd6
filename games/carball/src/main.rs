//! Two teams of cars and one ball. Every car is five bodies and four joints, and each client
//! predicts its own exactly, with the ball and whatever else it could hit.

mod car;
mod pitch;

use tickwind::prelude::*;

fn main() -> ExitCode {
    game().run()
}

fn game() -> Game {
    Game::new("carball")
        .replicate::<car::Wheel>()
        .replicate::<pitch::Goals>()
        .on_start(pitch::build)
        .on_join(car::build)
        .input(|frame| {
            let keys = frame.devices();
            car::Pedals {
                throttle: keys.axis(Key::S, Key::W) as i8,
                steer: keys.axis(Key::D, Key::A) as i8,
            }
        })
        .bots(1, chase_the_ball)
        .predict(car::drive)
        .predict(car::set_upright)
        .on_server_in(Phase::Late, pitch::count_goals)
        .on_frame(follow)
        .on_frame(pitch::show_score)
}

fn chase_the_ball(world: &Observer, car: Entity) -> car::Pedals {
    let ball =
        world.tagged("ball").first().and_then(|&ball| Some(world.get::<Pose>(ball)?.position));
    let ahead =
        world.get::<Pose>(car).zip(ball).map_or(Vec3::ZERO, |(car, ball)| car.to_local(ball));
    let steer = if ahead.x.abs() > 0.5 || ahead.z > 0.0 { -ahead.x.signum() as i8 } else { 0 };
    // Backing up now and then gets it off a wall.
    let backs_up = world.tick().0 % 420 > 360;
    if backs_up {
        car::Pedals { throttle: -1, steer: -steer }
    } else {
        car::Pedals { throttle: 1, steer }
    }
}

fn follow(frame: &mut Frame) {
    let Some(car) = frame.me().and_then(|me| frame.pose(me)) else { return };
    let back = (car.rotation * Vec3::Z).with_y(0.0).normalize_or(Vec3::Z);
    let eye = car.position + (back * 7.0 + Vec3::Y * 3.5).as_dvec3();
    frame.view.camera = Camera::looking_at(eye, car.position + DVec3::Y * 1.5);
    frame.publish(
        "position",
        format!("{:.2},{:.2},{:.2}", car.position.x, car.position.y, car.position.z),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    fn alone_on_a_bad_link() -> Lab {
        let mut lab = Lab::new(game(), 1);
        lab.join(Conditions::new(Duration::from_millis(150), 0.02));
        lab.run_until_playing();
        lab
    }

    #[test]
    fn a_driver_who_swerves_into_the_ball_and_the_walls_is_never_corrected() {
        let mut lab = alone_on_a_bad_link();
        let ball = lab.world().tagged("ball")[0];
        lab.world().insert(ball, Pose::at(6.0, 1.5, 0.0));
        lab.world()
            .query::<Entity>()
            .with::<pitch::Goal>()
            .entities()
            .into_iter()
            .for_each(|goal| _ = lab.world().despawn(goal));
        lab.run(2.0);
        let before = lab.seat(0).client().stats().corrections;
        lab.seat(0).script(|frame| chase_the_ball(frame, frame.me().unwrap()));
        lab.run(30.0);
        let stats = lab.seat(0).client().stats();
        assert_eq!(stats.corrections, before, "{:?}", stats.last_correction);
        assert!(
            lab.world().get::<Pose>(ball).unwrap().position.distance(dvec3(6.0, 1.5, 0.0)) > 5.0
        );
    }

    #[test]
    fn driving_the_ball_into_a_goal_scores() {
        let mut lab = alone_on_a_bad_link();
        lab.seat(0).script(|_| car::Pedals { throttle: 1, steer: 0 });
        lab.run(9.0);
        assert_eq!(
            lab.seat(0).frame(|frame| frame.query::<&pitch::Goals>().iter().next().unwrap().0),
            [1, 0]
        );
    }
}
