//! A level from Blender. The walls, the door, the lamp, the start and the loot are all in `assets/room.glb`,
//! which `room.py` makes.

use tickwind::prelude::*;

/// A designer gives this to an object as the custom property `Loot.worth`.
#[derive(Component, Clone, Default)]
pub struct Loot {
    /// In coins.
    pub worth: u32,
}

#[derive(Component, Clone, Default)]
struct Controls {
    #[data(range = -1.0..=1.0, precision = 0.01)]
    walk: Vec2,
}

/// The whole game.
pub fn game() -> Game {
    Game::new("room")
        .starts_in("room.glb")
        .replicate::<Loot>()
        .on_join(|game, player| game.insert(player, (Character::default(), Look::new(0x3c8cf0))))
        .bind("walk", Binding::WASD)
        .orbit_camera(5.0)
        .input(|frame| Controls { walk: frame.on_ground(frame.action("walk").direction) })
        .predict(|game| {
            for (controls, mut walker) in game.query::<(&Controls, &mut Walker)>().iter() {
                walker.walk = controls.walk.clamp_length_max(1.0) * 4.0;
            }
        })
        .on_frame(|frame| {
            let mut all = frame.query::<(Entity, &Loot)>();
            let best = all.iter().max_by_key(|(_, loot)| loot.worth).map(|(entity, _)| entity);
            drop(all);
            best.into_iter().for_each(|best| frame.highlight(best, Color::hex(0xffd040)));
        })
}

fn main() -> ExitCode {
    game().run()
}
