//! The ground that the game is played on, and the places on it where things start.

mod course;
mod stadium;
mod survey;

use tickwind::prelude::*;

/// Where things start. It stays on the server.
#[derive(Component, Clone, Default)]
pub struct Layout {
    /// Where players appear, and the yaw that they face.
    pub spawns: Vec<(DVec3, f32)>,
    /// The foot of each tower, and how many crates it has across and up.
    pub towers: Vec<(DVec3, u8, u8)>,
    pub ball: DVec3,
    /// What falls below this height is lost, and is put back.
    pub abyss: f64,
}

pub fn plugin(game: Game) -> Game {
    game.model_option("level", "Play on this level, a glTF or B3D file")
        .on_start(build)
        .on_frame(light)
}

fn build(game: &mut Authority) {
    let layout = match game.assets().find("level") {
        Some(level) => {
            let textured = game.assets().model(level).is_some_and(|model| !model.images.is_empty());
            let look = if textured {
                Look::new(0xffffff)
            } else {
                Look::new(0xe8d8c0).finish(Finish::Tiles)
            };
            game.spawn((Body::fixed(Collider::Model(level)), look));
            game.settle_bodies();
            survey::layout(game, level)
        }
        None => stadium::build(game),
    };
    game.insert_resource(layout);
}

/// A loaded level may be mostly indoors, where the sun does not reach.
fn light(frame: &mut Frame) {
    if frame.assets().find("level").is_some() {
        frame.view.lighting.ambient_strength = 1.0;
    }
}
