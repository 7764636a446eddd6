//! A plugin with state of its own: a gravity well that swings about and draws things after it.
//! It is rewound, saved, replayed and predicted, and the plugin has no code for any of that.

use tickwind::prelude::*;

/// In m/s² at the well, and the metres over which that falls to a half.
const PULL: (f32, f32) = (9.0, 4.0);

/// The plugin's state. It is on no entity.
#[derive(Component, Clone, Default)]
pub struct Well {
    /// In the world, in metres.
    pub place: Vec3,
    velocity: Vec3,
}

/// Makes a body feel the well.
#[derive(Component, Clone)]
pub struct Attracted;

/// The plugin.
pub fn gravity_well(game: Game) -> Game {
    game.add_state::<Plain<Well>>()
        .replicate::<Attracted>()
        .on_start(|game| {
            let (place, velocity) = (vec3(5.0, 1.0, 0.0), vec3(0.0, 0.0, 2.0));
            **game.plugin_state_mut::<Plain<Well>>() = Well { place, velocity };
        })
        .predict_in(Phase::BeforeBodies, swing)
        .predict_in(Phase::BeforeBodies, attract)
        .on_frame(|frame| {
            let place = frame.world().plugin_state::<Plain<Well>>().place.as_dvec3();
            frame.view.lines.sphere(place.into(), 0.5, Color::hex(0xb070e0));
        })
}

/// The well hangs on a spring from the middle of the floor.
fn swing(game: &mut Predicted) {
    let Well { place, velocity } = &mut **game.plugin_state_mut::<Plain<Well>>();
    *velocity -= place.with_y(0.0) * 0.3 * game.dt();
    *place += *velocity * game.dt();
}

fn attract(game: &mut Predicted) {
    let well = game.plugin_state::<Plain<Well>>().place.as_dvec3();
    for (entity, pose) in game.query::<(Entity, &Pose)>().with::<Attracted>().iter() {
        let (way, mass) = ((well - pose.position).as_vec3(), game.mass(entity).unwrap_or(0.0));
        let strength = PULL.0 / (1.0 + way.length() / PULL.1);
        game.apply_force(entity, way.normalize_or_zero() * strength * mass, pose.position);
    }
}

/// What a player does in one tick.
#[derive(Component, Clone, Default)]
pub struct Controls {
    /// Along X and Z.
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub walk: Vec2,
}

/// A game to try it in.
pub fn game() -> Game {
    Game::new("gravity well")
        .with(gravity_well)
        .bind("walk", Binding::WASD)
        .orbit_camera(14.0)
        .on_start(|game| {
            let floor = Body::fixed(Collider::Box(vec3(50.0, 0.5, 50.0)));
            game.spawn((
                floor,
                Pose::at(0.0, -0.5, 0.0),
                Look::new(0xa9b4bf).finish(Finish::Tiles),
            ));
            let ball = Body::dynamic(Collider::Sphere(0.4)).density(20.0).damping(0.3);
            for x in [-3.0, -1.5, 1.5, 3.0] {
                let look = Look::new(0xf0403c).finish(Finish::Ball);
                game.spawn((ball, Pose::at(x, 0.4, -3.0), look, Attracted, AlwaysPredicted));
            }
        })
        .on_join(|game, player| game.insert(player, (Character::default(), Look::new(0x3c8cf0))))
        .input(|frame| Controls { walk: frame.on_ground(frame.action("walk").direction) })
        .predict(|game| {
            for (controls, mut walker) in game.query::<(&Controls, &mut Walker)>().iter() {
                walker.walk = controls.walk.clamp_length_max(1.0) * 5.0;
            }
        })
}

fn main() -> ExitCode {
    game().run()
}
