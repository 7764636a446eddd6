//! What the examples of mechanics share: a floor, a character for each player, a camera and controls.

use tickwind::prelude::*;

#[derive(Component, Clone, Copy, Default)]
pub struct Controls {
    /// Along the ground, as the camera sees it, and as the stick itself is held.
    pub walk: Vec2,
    pub stick: Vec2,
    pub look: Vec3,
    pub jump: bool,
    /// Whether E is down, and whether F has been pressed.
    pub hold: bool,
    pub act: bool,
}

pub fn playground(name: &str, hint: &'static str) -> Game {
    Game::new(name)
        .on_start(|game| {
            let floor = Body::fixed(Collider::Box(vec3(300.0, 0.5, 300.0)));
            game.spawn((
                floor,
                Pose::at(0.0, -0.5, 0.0),
                Look::new(0xa9b4bf).finish(Finish::Tiles),
            ));
        })
        .on_join(|game, player| game.insert(player, (Character::default(), Look::new(0xf04030))))
        .bind("walk", Binding::WASD)
        .bind("jump", Key::Space)
        .bind("hold", Key::E)
        .bind("act", Key::F)
        .orbit_camera(8.0)
        .input(|frame| Controls {
            walk: frame.on_ground(frame.action("walk").direction),
            stick: frame.action("walk").direction,
            look: frame.view.camera.pose.rotation * Vec3::NEG_Z,
            jump: frame.action("jump").down,
            hold: frame.action("hold").down,
            act: frame.action("act").pressed,
        })
        .predict(|game| {
            for (controls, mut walker) in game.query::<(&Controls, &mut Walker)>().iter() {
                walker.walk = controls.walk.clamp_length_max(1.0) * 4.0;
                if controls.jump {
                    walker.jump(5.0);
                }
            }
        })
        .on_frame(move |frame| frame.view.hud.add(Text::new(hint).at(Anchor::TopLeft, 16.0, 16.0)))
}

/// A wooden box.
pub fn wooden(half: f32, mass: f32) -> (Body, Look) {
    (
        Body::dynamic(Collider::Box(Vec3::splat(half))).mass(mass),
        Look::new(0xd9a05b).finish(Finish::Crate),
    )
}

/// Each player who is simulated here, and what they are doing.
pub fn players(game: &Predicted) -> Vec<(Entity, Controls)> {
    let mut all = game.query::<(Entity, &Controls)>();
    all.iter().filter(|it| game.simulates(it.0)).map(|(player, it)| (player, *it)).collect()
}
