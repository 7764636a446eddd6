//! What livens the stadium up: a fountain, a fan, bunting, birds, and the course's signs.

mod birds;

use std::f32::consts::FRAC_PI_2;
use tickwind::fluid::Settings;
use tickwind::prelude::*;
use tickwind::view::{Material, Outline};

/// The middle of the pool's water, and how many metres it is from there to a side.
const POOL: DVec3 = dvec3(-15.0, 0.26, -3.0);
const POOL_HALF: f32 = 4.0;
/// The hub of the fan, which blows along +X.
const FAN: DVec3 = dvec3(-24.0, 4.0, 6.0);
const BREEZE: Vec3 = vec3(1.2, 0.0, 0.4);
/// Where the obstacle course starts and ends, and how near to the end is near enough, in metres.
const START: DVec3 = dvec3(15.5, 0.02, 21.0);
const FINISH: DVec3 = dvec3(12.0, 4.5, -21.5);
const FINISH_RADIUS: f64 = 3.0;
const WHITE: u32 = 0xe8ecf2;

const ARROW: [&str; 2] =
    ["...#...\n..###..\n.##.##.\n##...##\n.......", ".......\n...#...\n..###..\n.##.##.\n##...##"];

/// Marks a player who stands at the finish, and has been cheered for it.
#[derive(Component, Clone)]
struct Cheered;

pub fn plugin(game: Game) -> Game {
    let (spray, petal) = (Color::hex(0xe8f8ff), Color::hex(0xffa8d0));
    let jet =
        Emitter::new("fountain").stream(420.0, 0.0).speed(5.0..6.5).spread(0.2).life(1.2..1.5);
    let petals =
        Emitter::new("fan").stream(22.0, 0.0).radius(2.0).life(7.0..10.0).windblown(2.5).fall(0.7);
    let confetti =
        Emitter::new("fanfare").burst(120).speed(5.0..13.0).spread(0.7).life(2.5..4.0).spin(6.0);
    let confetti =
        confetti.windblown(2.0).fall(4.0).texture(ParticleTexture::Square).sizes([0.14, 0.14, 0.0]);
    let arrow = Sheet::pixel_art(&ARROW, &[('#', Color::hex(0xffd040))]).pixels_per_metre(4.0);
    let (blades, bunting) = (
        Material::new("blades.wgsl", include_str!("blades.wgsl")),
        Material::new("bunting.wgsl", include_str!("bunting.wgsl")),
    );
    let game = game
        .wind(Settings::new([20, 6, 20], 3.0).breeze(BREEZE))
        .emitter(
            jet.fall(9.8)
                .windblown(0.15)
                .streak(0.04)
                .sizes([0.14, 0.1])
                .colors([spray, spray.with_alpha(0.5)])
                .on_gpu(),
        )
        .emitter(
            petals
                .texture(ParticleTexture::Disc)
                .sizes([0.0, 0.09, 0.09, 0.09, 0.09, 0.0])
                .colors([petal]),
        )
        .sprite_sheet("arrow", arrow.clip("beckon", [1, 1, 1, 0, 0, 0]))
        .on_start(build)
        .on_server(cheer)
        .on_frame(move |frame| draw(frame, &blades, &bunting))
        .with(birds::plugin);
    [0xff5a5f, 0x3ddc84, 0x2f9bff, 0xffd040]
        .into_iter()
        .fold(game, |game, rgb| game.emitter(confetti.clone().colors([Color::hex(rgb)])))
}

/// Whether a point is in the pool, or just over it.
pub fn is_wet(world: &Observer, point: DVec3) -> bool {
    let offset = (point - POOL).as_vec3().abs();
    is_stadium(world) && offset.cmplt(vec3(POOL_HALF, 0.4, POOL_HALF)).all()
}

fn is_stadium(world: &Observer) -> bool {
    world.assets().find("level").is_none()
}

fn build(game: &mut Authority) {
    if !is_stadium(game) {
        return;
    }
    let (stone, foot) = (Look::new(WHITE).finish(Finish::Glossy), POOL.with_y(0.0));
    for side in 0..4_u8 {
        let turned = Pose::new(foot, Quat::from_rotation_y(f32::from(side) * FRAC_PI_2));
        let rim = Body::fixed(Collider::Box(vec3(POOL_HALF + 0.3, 0.15, 0.3)));
        game.spawn((turned * Pose::at(0.3, 0.15, f64::from(POOL_HALF) + 0.3), rim, stone));
    }
    let bed = Look::new(0x58c8e8)
        .finish(Finish::Tiles)
        .shape(Collider::Box(vec3(POOL_HALF, 0.01, POOL_HALF)));
    game.spawn((Pose::from(foot), bed, AlwaysVisible));
    game.spawn((Pose::from(foot + DVec3::Y * 0.6), Body::fixed(Collider::Cone(0.7, 0.6)), stone));
    game.spawn((Pose::from(foot + DVec3::Y * 1.2), Cue::new("fountain"), AlwaysVisible));

    let mast = Body::fixed(Collider::Cylinder(0.22, FAN.y as f32 / 2.0));
    game.spawn((Pose::from(FAN.with_y(FAN.y / 2.0) - DVec3::X * 0.5), mast, stone));
    let (hub, fan) = (stone.shape(Collider::Sphere(0.6)), Fan::new(4.5, vec3(12.0, 1.0, 0.0)));
    game.spawn((Pose::from(FAN - DVec3::X * 0.3), hub, fan, Cue::new("fan"), AlwaysVisible));

    for step in [0.0, 2.0] {
        let arrow = Sprite::new("arrow").looping("beckon").facing(Facing::Up);
        game.spawn((Pose::from(START - DVec3::Z * step), arrow, AlwaysVisible));
    }
}

fn cheer(game: &mut Authority) {
    for player in game.query::<Entity>().with::<Player>().entities() {
        let offset = game.get::<Pose>(player).map_or(DVec3::MAX, |pose| pose.position - FINISH);
        let arrived = offset.length() < FINISH_RADIUS && offset.y.abs() < 0.2;
        if arrived && is_stadium(game) && !game.has::<Cheered>(player) {
            game.insert(player, Cheered);
            game.cue(Reach::Near(70.0), Cue::new("fanfare").at(FINISH));
        } else if offset.y < -3.0 && game.has::<Cheered>(player) {
            game.remove::<Cheered>(player);
        }
    }
}

fn draw(frame: &mut Frame, blades: &Material, bunting: &Material) {
    if !is_stadium(frame) {
        return;
    }
    let water = Drawing::water(POOL, Vec2::splat(POOL_HALF));
    frame.view.drawings.extend([water, Drawing::new(blades, Outline::Cube, FAN).count(5)]);
    for side in 0..4_u8 {
        let turned = Pose::IDENTITY.turned(Quat::from_rotation_y(f32::from(side) * FRAC_PI_2));
        frame.view.drawings.push(
            Drawing::new(bunting, Outline::Square, turned * Pose::at(0.0, 10.0, -25.0)).count(44),
        );
    }
    let gold = Color::hex(0xffd040);
    let signs = [("COURSE", START + dvec3(0.0, 3.4, -4.0)), ("FINISH", FINISH + DVec3::Y * 3.0)];
    frame.view.labels.extend(signs.map(|(text, at)| Label::new(text, at).size(0.9).color(gold)));
}
