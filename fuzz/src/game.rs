//! A small game with a floor, crates, a joint, characters, an input and a message.

use std::sync::{Arc, LazyLock};
use tickwind_ecs::Component;
use tickwind_math::{Pose, Vec2, Vec3, vec3};
use tickwind_sim::{
    Audience, Body, Character, Collider, Joint, Phase, Player, Rules, Share, Walker,
};

#[derive(Component, Clone, Copy, Default)]
pub struct Stick {
    pub walk: Vec2,
    pub jump: bool,
}

#[derive(Component, Clone)]
pub struct Note(pub String);

/// It travels rounded, and apart from the lanes.
#[derive(Component, Clone, Copy)]
struct Heat(#[data(precision = 0.5)] f32);

pub const RUNNING: Stick = Stick { walk: Vec2::new(4.0, 0.0), jump: false };

pub static RULES: LazyLock<Arc<Rules>> = LazyLock::new(|| {
    let mut rules = Rules::new("fuzz");
    tickwind_net::register(&mut rules);
    rules.physics_threads = 1;
    rules.input::<Stick>();
    rules.share::<Note>(Share::default());
    rules.share::<Heat>(Share::to(Audience::Everyone));
    rules.on_server(Phase::Update, |game| {
        game.query::<&mut Heat>().iter().for_each(|mut heat| heat.0 += 0.3);
    });
    rules.on_message(|game, player, note: Note| _ = game.insert(player, note));
    rules.on_start(|game| {
        game.spawn((Pose::at(0.0, -1.0, 0.0), Body::fixed(Collider::Box(vec3(50.0, 1.0, 50.0)))));
        game.spawn(Heat(0.0));
        let [low, high] = [0.4, 1.2].map(|height| {
            game.spawn((Pose::at(1.0, height, 0.0), Body::dynamic(Collider::Box(Vec3::splat(0.4)))))
        });
        game.spawn(Joint::fixed(low, Vec3::Y * 0.4, high, Vec3::Y * -0.4).ball());
    });
    rules.on_join(|game, player| {
        let seat = game.get::<Player>(player).map_or(0, |player| player.id.0);
        game.insert(
            player,
            (Character::default(), Pose::at(0.0, 0.02, 20.0 - 20.0 * f64::from(seat))),
        );
    });
    rules.predict(Phase::Update, |game| {
        for (stick, mut walker) in game.query::<(&Stick, &mut Walker)>().iter() {
            walker.walk = stick.walk.clamp_length_max(8.0);
            if stick.jump {
                walker.jump(4.0);
            }
        }
    });
    Arc::new(rules)
});
