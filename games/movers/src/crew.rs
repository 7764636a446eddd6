//! The players: their controls, walking, and being knocked down.

use crate::cargo::{self, Cargo, Heft};
use crate::shop::{Upgrade, Upgrades};
use crate::van::Van;
use crate::{flat, hands, hoist, place};
use tickwind::mechanics::{Carrier, Helm, Holding, Ragdoll, Ride, Seated, Stance, Swimmer};
use tickwind::prelude::*;

const COLORS: [u32; 4] = [0xffb347, 0x62c8ff, 0xff8fc0, 0xa6e86a];
/// In m/s: with free hands, with a load, and with one that is too heavy for one.
const SPEEDS: [f32; 3] = [4.6, 3.4, 2.6];
/// In rad/s, with free hands and with a load. Any faster, and a vase would break on a wall in passing.
const TURNING: [f32; 2] = [14.0, 4.5];
/// A thing of this many kilograms, at this many m/s, knocks a mover down for this many ticks.
const KNOCKOUT: (f32, f32, u16) = (40.0, 2.2, 150);
/// How near one must be to the van to get in, in metres.
pub(crate) const BOARDING: f32 = 1.2;

/// What a player does in one tick.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Controls {
    /// Along the world's X and Z.
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub walk: Vec2,
    /// The same stick as it is held, for driving.
    #[data(range = -1.0..=1.0, precision = 0.01)]
    pub stick: Vec2,
    /// Picks a thing up, or puts it down.
    pub grab: Press,
    /// Throws what is held, or gets in or out of the van.
    pub act: Press,
    /// Whether that button is still down, which turns a winch.
    pub winds: bool,
}

/// On each player who is at work.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Mover {
    /// The ticks until they get up.
    pub dazed: u16,
    /// The ticks until they let go of what they are putting down.
    pub(crate) lowering: u8,
    /// Scales their speed.
    pace: f32,
    /// In newtons.
    pub(crate) strength: f32,
    has_hard_hat: bool,
    /// The presses that they last acted on.
    seen: [Press; 2],
}

/// The presses that are new in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Wishes {
    pub grab: bool,
    pub act: bool,
}

pub(crate) fn plugin(game: Game) -> Game {
    game.prefab("mover", Prefab::model("mover.glb"))
        .replicate::<Mover>()
        .bind("walk", Binding::WASD)
        .bind("walk", Binding::ARROWS)
        .bind("grab", Key::Space)
        .bind("act", Key::E)
        .touch_stick("walk", PadStick::Left)
        .touch_button("grab", PadButton::South, "Grab")
        .touch_button("act", PadButton::West, "Act")
        .input(|frame| Controls {
            walk: frame.on_ground(frame.action("walk").direction),
            stick: frame.action("walk").direction,
            grab: frame.press("grab"),
            act: frame.press("act"),
            winds: frame.action("act").down,
        })
        .predict(obey)
        .predict_in(Phase::Late, knock_down)
}

/// Puts a player to work, as the crew's `number`th.
pub(crate) fn hire(game: &mut Authority, player: Entity, number: usize) {
    let owned = game.get::<Upgrades>(player).map(|it| it.clone()).unwrap_or_default();
    let pace = if owned.has(Upgrade::Trainers) { 1.15 } else { 1.0 };
    let strength = if owned.has(Upgrade::Belt) { 850.0 } else { 600.0 };
    let character = Character::new(0.35, 1.6).with(|it| it.layers = cargo::CREW);
    let mut swimmer = Swimmer::default();
    swimmer.rise = 1.0;
    let mover =
        Mover { pace, strength, has_hard_hat: owned.has(Upgrade::HardHat), ..Mover::default() };
    let looks = (Figure::new(game.prefab("mover")), Look::new(COLORS[number % COLORS.len()]));
    game.insert(player, (mover, character, Carrier::default(), swimmer, Ragdoll::default(), looks));
    game.respawn(player);
    let hats = [(Upgrade::TopHat, "Top hat"), (Upgrade::HardHat, "Hard hat")];
    if let Some((_, hat)) = hats.into_iter().find(|hat| owned.has(hat.0)) {
        let hat = game.spawn_part("kit", hat, Pose::IDENTITY);
        game.attach(hat, player, "head");
    }
}

/// Takes away all that [`hire`] gave.
pub(crate) fn dismiss(game: &mut Authority, player: Entity) {
    game.get_out(player);
    game.children(player).into_iter().for_each(|hat| game.despawn(hat));
    game.remove::<Mover>(player);
    game.remove::<Character>(player);
    game.remove::<Figure>(player);
    game.remove::<Look>(player);
    game.remove::<Pose>(player);
}

fn obey(game: &mut Predicted) {
    for player in game.query::<(&Controls, &Mover)>().entities() {
        let Some((controls, mut mover)) =
            game.get::<Controls>(player).zip(game.get::<Mover>(player)).map(|it| (*it.0, *it.1))
        else {
            continue;
        };
        if !game.simulates(player) {
            continue;
        }
        let controls = if game.is_in_round() { controls } else { Controls::default() };
        let [grab, act] = &mut mover.seen;
        let wishes = Wishes { grab: controls.grab.take(grab), act: controls.act.take(act) };
        recover(game, player, &mut mover);
        if game.has::<Seated>(player) {
            ride(game, player, controls, wishes);
        } else if game.has::<Character>(player) {
            let is_free =
                !game.has::<Holding>(player) && hoist::winch_beside(game, player).is_none();
            hands::work(game, player, wishes, &mut mover);
            walk(game, player, controls, mover);
            if wishes.act && is_free {
                game.get_in_nearest(player, BOARDING);
            }
        }
        game.set(player, mover);
    }
}

fn recover(game: &mut Predicted, player: Entity, mover: &mut Mover) {
    mover.dazed = mover.dazed.saturating_sub(if mover.has_hard_hat { 2 } else { 1 });
    let mut ragdoll = Ragdoll::default();
    ragdoll.stance =
        if mover.dazed > 0 && game.is_in_round() { Stance::Limp } else { Stance::Standing };
    game.set(player, ragdoll);
}

fn ride(game: &mut Predicted, player: Entity, controls: Controls, wishes: Wishes) {
    let (steer, throttle) = controls.stick.into();
    let brake = if game.is_in_round() { 0.0 } else { 1.0 };
    game.drive(player, Helm { throttle, steer, brake, handbrake: false });
    game.play(player, "sit");
    if wishes.act {
        game.get_out(player);
    }
}

/// How fast a mover can go, with what they hold.
pub(crate) fn top_speed(world: &Observer, player: Entity) -> f32 {
    let speed = match world.get::<Holding>(player).map(|held| cargo::heft(world, held.thing)) {
        None => SPEEDS[0],
        Some(Heft::One) => SPEEDS[1],
        Some(_) => SPEEDS[2],
    };
    speed * world.get::<Mover>(player).map_or(1.0, |mover| mover.pace)
}

fn walk(game: &mut Predicted, player: Entity, controls: Controls, mover: Mover) -> Option<()> {
    let (mut walker, pose) = (*game.get::<Walker>(player)?, *game.get::<Pose>(player)?);
    let held = game.get::<Holding>(player).map(|held| held.thing);
    let effort = if mover.lowering > 0 { Vec2::ZERO } else { controls.walk.clamp_length_max(1.0) };
    walker.walk = effort * top_speed(game, player);
    game.set(player, walker);
    game.play(
        player,
        Animation::new(if effort.length() > 0.1 { "walk" } else { "idle" }).fade(0.12),
    );

    // One who holds an end of something faces it, whichever way they go.
    let wanted = match held.filter(|&thing| cargo::heft(game, thing) != Heft::One) {
        Some(thing) => flat(place(game, thing)? - pose.position.as_vec3()),
        None => effort,
    };
    if wanted.length() > 0.1 {
        let goal = Quat::from_rotation_y(portable::atan2(-wanted.x, -wanted.y));
        let most = TURNING[usize::from(held.is_some())] * game.dt();
        game.set(player, pose.turned(pose.rotation.rotate_towards(goal, most).normalize()));
    }
    Some(())
}

fn knock_down(game: &mut Predicted) {
    let (mass, speed, ticks) = KNOCKOUT;
    for impact in game.events::<Impact>() {
        let [first, second] = impact.entities;
        for (victim, thing, towards) in
            [(first, second, impact.normal), (second, first, -impact.normal)]
        {
            let Some(walker) = game.get::<Walker>(victim) else { continue };
            // Walking into a thing does no harm, and nor does a friend who is carrying it.
            let is_fast = impact.speed + portable::min(walker.walking().dot(towards), 0.0) > speed;
            let is_loose = game.has::<Van>(thing)
                || (game.has::<Cargo>(thing) && cargo::holders(game, thing).is_empty());
            let is_heavy = game.body(thing).is_some_and(|body| body.mass() >= mass);
            if is_fast && is_loose && is_heavy && towards.y < 0.7 && game.simulates(victim) {
                game.edit_later(victim, move |mover: &mut Mover| mover.dazed = ticks);
                game.effect(victim, Cue::new("ouch").at(impact.point));
            }
        }
    }
}
