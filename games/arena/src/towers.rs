//! The crates and the ball.

use crate::level::Layout;
use tickwind::prelude::*;

const CRATE_HALF: f32 = 0.5;
const BALL_RADIUS: f32 = 1.4;
/// How long a tower lies before it is built again.
const REBUILD_SECONDS: f32 = 45.0;
const CRATE_COLORS: [u32; 5] = [0xdba463, 0xe0b070, 0xcf9555, 0xe6bd80, 0xd49c5a];

/// One crate of a tower.
#[derive(Component, Clone, Copy, Debug)]
pub struct Crate {
    /// Which tower it belongs to.
    pub tower: u8,
    /// Where it stands while that is whole.
    pub home: DVec3,
}

impl Crate {
    /// Whether it has been knocked well out of its place.
    pub fn has_fallen(&self, pose: &Pose) -> bool {
        pose.position.distance(self.home) > 0.75
    }
}

/// On a fallen tower's first crate: when it was first seen to have fallen.
#[derive(Component, Clone, Copy)]
struct FellAt(Tick);

pub fn plugin(game: Game) -> Game {
    game.replicate::<Crate>().on_start(build).on_server(rebuild).on_server(fetch_ball)
}

fn build(game: &mut Authority) {
    let layout = game.resource::<Layout>().as_deref().cloned().unwrap_or_default();
    for (tower, &(foot, across, up)) in (0..).zip(&layout.towers) {
        for row in 0..up {
            // One that is wide enough is a pyramid.
            let width = if across >= up { across - row } else { across };
            for column in 0..width {
                let offset = vec3(
                    (f32::from(column) - f32::from(width - 1) / 2.0) * 1.08,
                    f32::from(row) + 0.5,
                    0.0,
                );
                let home = foot + (offset * 2.0 * CRATE_HALF).as_dvec3();
                let look = Look::new(CRATE_COLORS[usize::from(row + 2 * column + tower) % 5])
                    .finish(Finish::Crate);
                let body = Body::dynamic(Collider::Box(Vec3::splat(CRATE_HALF))).density(14.0);
                game.spawn((Crate { tower, home }, Pose::from(home), body, look));
            }
        }
    }
    let ball =
        Body::dynamic(Collider::Sphere(BALL_RADIUS)).density(3.0).restitution(0.6).damping(0.15);
    game.spawn((
        Tag::new("ball"),
        ball_start(&layout),
        ball,
        Look::new(0xf0403c).finish(Finish::Ball),
    ));
}

fn ball_start(layout: &Layout) -> Pose {
    Pose::new(layout.ball + DVec3::Y * f64::from(BALL_RADIUS), Quat::from_rotation_z(0.6))
}

/// Once a second, puts back each tower that has lain long enough, unless someone is in its place.
fn rebuild(game: &mut Authority) {
    let now = game.tick();
    if !now.0.is_multiple_of(game.dt().recip().round() as u64) {
        return;
    }
    let crates: Vec<_> = game
        .query::<(Entity, &Crate, &Pose)>()
        .iter()
        .map(|(entity, piece, pose)| (entity, *piece, *pose))
        .collect();
    let people: Vec<_> =
        game.query::<&Pose>().with::<Character>().iter().map(|pose| pose.position).collect();
    for tower in crates.chunk_by(|a, b| a.1.tower == b.1.tower) {
        if !tower.iter().any(|(_, piece, pose)| piece.has_fallen(pose)) {
            continue;
        }
        let first = tower[0].0;
        let Some(FellAt(fell)) = game.get::<FellAt>(first).map(|it| *it) else {
            game.insert(first, FellAt(now));
            continue;
        };
        let in_the_way = tower
            .iter()
            .any(|(_, piece, _)| people.iter().any(|person| person.distance(piece.home) < 2.0));
        if !in_the_way && now.since(fell) as f32 * game.dt() >= REBUILD_SECONDS {
            game.remove::<FellAt>(first);
            tower.iter().for_each(|&(entity, piece, _)| put_back(game, entity, piece.home.into()));
        }
    }
}

fn fetch_ball(game: &mut Authority) {
    let Some((abyss, start)) =
        game.resource::<Layout>().map(|layout| (layout.abyss, ball_start(&layout)))
    else {
        return;
    };
    for ball in game.tagged("ball") {
        if game.get::<Pose>(ball).is_some_and(|pose| pose.position.y < abyss) {
            put_back(game, ball, start);
        }
    }
}

fn put_back(game: &mut Authority, entity: Entity, pose: Pose) {
    game.teleport(entity, pose);
    game.insert(entity, Velocity::default());
}
