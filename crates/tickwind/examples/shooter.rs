//! A top-down shooter. Slimes find their way round the walls to the nearest player, and each
//! player is told only of what is near.
//!
//! WASD moves, and the mouse aims and fires. On a touch screen or a gamepad, two sticks do.
//! `tickwind dev -p tickwind --example shooter`

use tickwind::prelude::*;

/// From the middle of the field to its edge, in metres.
const EDGE: f32 = 40.0;
/// How far a player is told of things, in metres: just beyond the corners of the screen.
pub(crate) const SIGHT: f64 = 22.0;
const SLIMES: u32 = 30;
/// In metres a second.
const PLAYER_SPEED: f32 = 6.0;
const SLIME_SPEED: f32 = 2.5;
const SHOT_SPEED: f32 = 24.0;
/// In ticks.
const RELOAD: u64 = 12;
const SHOT_LIFE: u64 = 40;
const RETHINK: u64 = 20;

/// What a player does in one tick. Both directions are along the world's X and Z.
#[derive(Component, Clone, Default)]
pub(crate) struct Controls {
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub walk: Vec2,
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub aim: Vec2,
    pub fire: bool,
}

#[derive(Component, Clone)]
struct Gun {
    ready: Tick,
}

#[derive(Component, Clone)]
struct Shot {
    spent: Tick,
}

#[derive(Component, Clone)]
pub(crate) struct Score(pub u32);

#[derive(Component, Clone)]
pub(crate) struct Slime {
    /// A point a little way along its path.
    goal: Vec2,
}

fn main() -> ExitCode {
    game().run()
}

pub(crate) fn game() -> Game {
    Game::new("shooter")
        .with(art)
        .interest(Interest::within(SIGHT))
        .replicate::<Gun>()
        .replicate::<Shot>()
        .replicate::<Score>()
        .bind("walk", Binding::WASD)
        .bind("fire", MouseButton::Left)
        .touch_stick("walk", PadStick::Left)
        .touch_stick("aim", PadStick::Right)
        .on_start(build_field)
        .on_join(|game, player| {
            let gun = Gun { ready: game.tick() };
            game.insert(player, (Character::default(), flat("hero", 2), gun, Score(0)));
        })
        .input(read_controls)
        .predict(walk_and_fire)
        .predict(fly)
        .on_server(chase)
        .on_server(settle_hits)
        .on_frame(look_down)
}

fn art(game: Game) -> Game {
    let palette = [
        ('#', 0xe8edf2),
        ('b', 0x3c8cf0),
        ('g', 0x50c878),
        ('y', 0xffd23f),
        ('w', 0x6b7688),
        ('d', 0x465062),
    ];
    let palette = palette.map(|(letter, rgb)| (letter, Color::hex(rgb)));
    let sheet = |frames: &[&str]| Sheet::pixel_art(frames, &palette).pixels_per_metre(5.0);
    let slime = [".ggg.\ng#g#g\nggggg\nggggg\ng.g.g", ".....\n.ggg.\ng#g#g\nggggg\nggggg"];
    game.sprite_sheet("hero", sheet(&["..#..\n.b#b.\nbbbbb\nbbbbb\n.b.b."]))
        .sprite_sheet("slime", sheet(&slime).clip("crawl", [0, 1]))
        .sprite_sheet("shot", sheet(&["y\ny"]))
        .sprite_sheet("wall", sheet(&["wwwwd\nddddd\nwdwww\nddddd\nwwwdw"]))
}

fn flat(sheet: &str, layer: i16) -> Sprite {
    Sprite::new(sheet).facing(Facing::Up).layer(layer)
}

fn on_field(point: Vec2) -> Pose {
    Pose::at(point.x.into(), 0.0, point.y.into())
}

fn point_of(pose: &Pose) -> Vec2 {
    vec2(pose.position.x as f32, pose.position.z as f32)
}

/// Somewhere on the edge of the field.
fn lair(mut rng: Rng) -> Vec2 {
    let (along, side) = (rng.range(-EDGE..EDGE), if rng.chance(0.5) { EDGE } else { -EDGE });
    0.97 * if rng.chance(0.5) { vec2(along, side) } else { vec2(side, along) }
}

fn build_field(game: &mut Authority) {
    let slab = |half: Vec3| Body::fixed(Collider::Box(half));
    game.spawn((slab(vec3(EDGE + 5.0, 0.5, EDGE + 5.0)), Pose::at(0.0, -0.5, 0.0)));
    let mut rng = game.world_rng("walls");
    for (column, row) in (-5..=5).flat_map(|column| (-5..=5).map(move |row| (column, row))) {
        if (column, row) != (0, 0) && rng.chance(0.6) {
            let place = on_field(vec2(column as f32, row as f32) * 6.0);
            let obstacle = Obstacle::Rectangle(Vec2::splat(1.5));
            game.spawn((place, slab(Vec3::splat(1.5)), obstacle, flat("wall", 0).scale(3.0)));
        }
    }
    for _ in 0..SLIMES {
        let goal = lair(Rng::new(rng.bits()));
        game.spawn((on_field(goal), Slime { goal }, flat("slime", 1).looping("crawl")));
    }
}

fn read_controls(frame: &mut Frame) -> Controls {
    let (camera, stick) = (frame.view.camera, frame.action("aim").direction);
    let cursor = frame.devices().cursor();
    let target = cursor.and_then(|at| camera.screen_to_plane(at, frame.view.viewport, Vec3::Y));
    let mouse = target.map_or(Vec2::ZERO, |at| point_of(&at.into()) - point_of(&camera.pose));
    // Up the screen is along -Z.
    let [walk, stick] = [frame.action("walk").direction, stick].map(|way| way * vec2(1.0, -1.0));
    let aim = stick.normalize_or(mouse.normalize_or_zero());
    Controls { walk, aim, fire: stick != Vec2::ZERO || frame.action("fire").down }
}

fn walk_and_fire(game: &mut Predicted) {
    let mut players = game.query::<(&Player, &Controls, &mut Walker, &mut Pose, &mut Gun)>();
    for (player, controls, mut walker, mut pose, mut gun) in players.iter() {
        let ahead = point_of(&pose) + controls.walk.clamp_length_max(1.0);
        walker.walk =
            (ahead.clamp(Vec2::splat(-EDGE), Vec2::splat(EDGE)) - point_of(&pose)) * PLAYER_SPEED;
        if controls.aim != Vec2::ZERO {
            pose.rotation =
                Quat::from_rotation_y(portable::atan2(-controls.aim.x, -controls.aim.y));
        }
        if controls.fire && game.tick() >= gun.ready {
            gun.ready = game.tick() + RELOAD;
            let shot = Shot { spent: game.tick() + SHOT_LIFE };
            game.spawn_later_for(player.id, (*pose, shot, flat("shot", 1)));
        }
    }
}

fn fly(game: &mut Predicted) {
    let stride = SHOT_SPEED * game.dt();
    for (entity, shot, mut pose) in game.query::<(Entity, &Shot, &mut Pose)>().iter() {
        let way = pose.rotation * Vec3::NEG_Z;
        let hit = game.raycast(pose.position + DVec3::Y, way, stride, None);
        if game.tick() >= shot.spent || hit.is_some_and(|hit| !game.has::<Player>(hit.entity)) {
            game.despawn(entity);
        }
        pose.position += (way * stride).as_dvec3();
    }
}

fn chase(game: &mut Authority) {
    let area = Area::new(Vec2::splat(-EDGE), Vec2::splat(EDGE)).agent_radius(0.3);
    let map = game.map(area, Plane::Xz).expect("the field is of a sensible size");
    let players: Vec<_> =
        game.query::<(&Player, &Pose)>().iter().map(|(_, at)| point_of(at)).collect();
    for (entity, mut slime, mut pose) in game.query::<(Entity, &mut Slime, &mut Pose)>().iter() {
        let here = point_of(&pose);
        let nearest = players.iter().min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
        // They take turns to think, so that no one tick pays for all the paths.
        if (game.tick().0 + u64::from(entity.index())).is_multiple_of(RETHINK) {
            let path = nearest.and_then(|&player| map.path(here, player).ok());
            let reach = SLIME_SPEED * game.dt() * RETHINK as f32;
            slime.goal = path.map_or(here, |path| path.point_at(reach));
        }
        if here != slime.goal {
            *pose = on_field(here.move_towards(slime.goal, SLIME_SPEED * game.dt()));
        }
    }
}

/// A slime that is shot, where its shooter saw it, is a point. One that reaches a player costs all.
fn settle_hits(game: &mut Authority) {
    let mut touches = Vec::new();
    for slime in game.query::<&Slime>().entities() {
        let mut owned = game.query::<(Entity, &Owner, &Pose)>();
        touches.extend(owned.iter().find_map(|(thing, owner, at)| {
            let player = game.player(owner.0)?;
            let seen = game.pose_as_seen_by(player, slime)?;
            (point_of(&seen).distance(point_of(at)) < 0.7).then_some((slime, thing, player))
        }));
    }
    for (slime, thing, player) in touches {
        let score = game.get::<Score>(player).map_or(0, |score| score.0);
        game.insert(player, Score(if thing == player { 0 } else { score + 1 }));
        if thing != player {
            game.despawn(thing);
        }
        let goal = lair(game.rng(slime, "lair"));
        game.insert(slime, Slime { goal });
        game.teleport(slime, on_field(goal));
    }
}

fn look_down(frame: &mut Frame) {
    let Some((me, pose)) = frame.me().and_then(|me| Some((me, frame.pose(me)?))) else { return };
    frame.view.camera = Camera::top_down(pose.position, 20.0);
    frame.view.lighting = Lighting::flat(Color::hex(0x1b2230));
    let score = frame.get::<Score>(me).map_or(0, |score| score.0);
    frame.view.hud.add(Text::new(format!("{score} slimes")).at(Anchor::TopLeft, 16.0, 16.0));
}
