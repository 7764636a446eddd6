//! Lobbies, a profile and a leaderboard. Shove the other balls off the ring: each round pays a coin, and ten more
//! to the last one on it. They are still there when the server has restarted.

use tickwind::lobbies::{Participation, Round};
use tickwind::prelude::*;

const PRIZE: u32 = 10;
/// In m/s².
const PUSH: f32 = 12.0;

/// What a player does in one tick.
#[derive(Component, Clone, Default)]
pub struct Controls {
    /// The way to roll, on the ground.
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub roll: Vec2,
}

#[derive(Component, Clone, Default)]
struct Purse {
    coins: u32,
}

/// Each one's name and wins.
#[derive(Component, Clone)]
struct Champions(Vec<(String, i64)>);

fn main() -> ExitCode {
    game().run()
}

/// The whole game.
pub fn game() -> Game {
    let lobbies = Lobbies::new("Duel", 2..=2)
        .mode("Brawl", 2..=6)
        .details(|world| {
            vec![("Rounds".into(), world.round().map_or(0, |it| it.number).to_string())]
        })
        .on_open(build_ring)
        .on_round_start(line_up)
        .on_round_end(|game, players| players.iter().for_each(|&it| take_ball(game, it)));
    Game::new("sumo")
        .title_screen("Sumo")
        .lobbies(lobbies)
        .profile::<Purse>()
        .replicate_as::<Purse>(Share::to(Audience::Owner))
        .replicate_as::<Champions>(Share::to(Audience::Everyone))
        .bind("roll", Binding::WASD)
        .input(|frame| Controls { roll: frame.on_ground(frame.action("roll").direction) })
        .bots(1, charge)
        .predict(roll)
        .on_server(judge)
        .on_join(|game, _| {
            game.read_leaders("wins", 3, |top| {
                Champions(top.into_iter().map(|it| (it.name, it.points)).collect())
            })
        })
        .on_order(|game, champions: Champions| {
            game.query::<&Champions>().entities().into_iter().for_each(|old| game.despawn(old));
            game.spawn(champions);
        })
        .on_frame(show)
}

fn build_ring(game: &mut Authority, round: &Round) {
    let ring = Body::fixed(Collider::Cylinder(3.0 + f32::from(round.seats), 0.5));
    game.spawn((ring, Pose::at(0.0, -0.5, 0.0), Look::new(0xd8c8a0).finish(Finish::Tiles)));
}

fn line_up(game: &mut Authority, players: &[Entity]) {
    for (number, &player) in players.iter().enumerate() {
        let turn =
            Quat::from_rotation_y(std::f32::consts::TAU * number as f32 / players.len() as f32);
        let look = Look::new([0x3c8cf0, 0xf0403c, 0x50c878][number % 3]).finish(Finish::Ball);
        game.insert(player, (Body::dynamic(Collider::Sphere(0.7)), Velocity::default(), look));
        game.edit_later(player, |purse: &mut Purse| purse.coins += 1);
        game.teleport(player, Pose::from((turn * vec3(3.0, 0.7, 0.0)).as_dvec3()));
    }
}

/// A bot rolls at the first other ball. It gives up its seat when a person comes.
fn charge(world: &Observer, bot: Entity) -> Controls {
    let place = |ball| Some(world.get::<Pose>(ball)?.position.as_vec3());
    let other = world.find(&Participation::Playing).into_iter().find(|&it| it != bot);
    let way = other.and_then(place).zip(place(bot)).map_or(Vec3::ZERO, |(to, from)| to - from);
    Controls { roll: vec2(way.x, way.z).normalize_or_zero() * 0.4 }
}

fn roll(game: &mut Predicted) {
    for (controls, mut velocity) in game.query::<(&Controls, &mut Velocity)>().iter() {
        if controls.roll != Vec2::ZERO {
            let push = controls.roll.clamp_length_max(1.0) * PUSH * game.dt();
            velocity.linear += vec3(push.x, 0.0, push.y);
        }
    }
}

fn judge(game: &mut Authority) {
    let mut standing = game.find(&Participation::Playing);
    standing.retain(|&player| game.get::<Pose>(player).is_some_and(|pose| pose.position.y > -3.0));
    if !game.is_in_round() || standing.len() > 1 {
        return;
    }
    for &winner in &standing {
        game.edit_later(winner, |purse: &mut Purse| purse.coins += PRIZE);
        game.submit_score("wins", winner, Scoring::Total, 1);
    }
    game.end_round(standing.into_iter().map(|winner| (winner, PRIZE.into())));
}

fn take_ball(game: &mut Authority, player: Entity) {
    game.remove::<Body>(player);
    game.remove::<Look>(player);
    game.remove::<Pose>(player);
}

fn show(frame: &mut Frame) {
    frame.view.camera = Camera::looking_at(dvec3(0.0, 11.0, 12.0), DVec3::ZERO);
    let Some(coins) = frame.me().and_then(|me| Some(frame.get::<Purse>(me)?.coins)) else { return };
    frame.publish("coins", coins);
    let corner = frame.ui().panel(Anchor::TopLeft).row().wrap();
    corner.text(format!("Coins: {coins}")).bold();
    for Champions(leaders) in frame.query::<&Champions>().iter() {
        leaders
            .iter()
            .for_each(|(name, wins)| _ = corner.text(format!("{name} has won {wins}")).faint());
    }
}
