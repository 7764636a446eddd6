//! A winch, and a trolley on a beam, which take a piano from an upper floor to the van.

use crate::cargo::{self, Heft};
use crate::crew::Controls;
use crate::{flat, only, place, van};
use tickwind::mechanics::Carry;
use tickwind::prelude::*;

/// The seconds of winding at which the load is up, is over the van, and is down.
const STAGES: [f32; 3] = [1.8, 5.8, 10.0];
/// How far the load is lifted, and the rope's length before that, in metres.
const LIFT: f32 = 1.2;
const ROPE: f32 = 2.7;
/// The load is hooked within this many metres of the mark.
const HOOKING: f32 = 0.7;

/// On the winch. The level sets all but the last two fields.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(crate) struct Hoist {
    pub trolley: Option<Entity>,
    pub hook: Option<Entity>,
    pub mark: Option<Entity>,
    /// From the mark to the van, along +Z.
    travel: f32,
    pub load: Option<Entity>,
    /// For how many seconds it has been wound.
    pub wound: f32,
}

pub(crate) fn plugin(game: Game) -> Game {
    game.replicate::<Hoist>().on_server(|game| _ = work(game))
}

pub(crate) fn winch_beside(world: &Observer, player: Entity) -> Option<Entity> {
    let (winch, _) = only::<Hoist>(world)?;
    (place(world, winch)?.distance(place(world, player)?) < 1.6).then_some(winch)
}

/// The thing that has yet to be brought to the mark.
pub(crate) fn awaited(world: &Observer) -> Option<Entity> {
    let (_, hoist) = only::<Hoist>(world).filter(|it| it.1.load.is_none())?;
    let floor = place(world, hoist.mark?)?.y;
    let is_up = |thing| {
        place(world, thing).is_some_and(|at| at.y > floor - 0.5) && !van::holds(world, thing)
    };
    cargo::whole(world)
        .into_iter()
        .find(|&thing| cargo::heft(world, thing) == Heft::Hoist && is_up(thing))
}

fn work(game: &mut Authority) -> Option<()> {
    let (winch, mut hoist) = only::<Hoist>(game)?;
    let (mark, dt) = (place(game, hoist.mark?)?, game.dt());
    let is_on_mark =
        |thing: &Entity| place(game, *thing).is_some_and(|at| flat(at - mark).length() < HOOKING);
    if let Some(load) = awaited(game).filter(is_on_mark).filter(|_| hoist.wound == 0.0) {
        cargo::holders(game, load).into_iter().for_each(|holder| game.let_go(holder));
        let top = Vec3::Y * 2.0 * cargo::half_size(game, load).y;
        game.insert(
            load,
            Joint::fixed(hoist.hook?, Vec3::ZERO, load, top).distance(Axis::limited(0.0, 0.6)),
        );
        game.edit_later(load, |body: &mut Body| (body.damping, body.friction) = (1.0, 0.9));
        game.effect(winch, Cue::new("loaded"));
        hoist.load = Some(load);
    }

    let mut players = game.query::<(Entity, &Controls)>();
    let is_wound =
        players.iter().any(|(player, it)| it.winds && winch_beside(game, player).is_some());
    drop(players);
    match hoist.load {
        Some(load) if hoist.wound >= STAGES[2] || !cargo::whole(game).contains(&load) => {
            game.remove::<Joint>(load);
            game.edit_later(load, |body: &mut Body| body.damping = 0.0);
            hoist.load = None;
        }
        Some(_) if is_wound => hoist.wound += dt,
        Some(_) => {}
        None => hoist.wound = portable::max(hoist.wound - 2.0 * dt, 0.0),
    }
    game.set(winch, hoist);
    follow(game, &hoist, mark)
}

/// Has the trolley and the rope be as far along as the winch is.
fn follow(game: &mut Authority, hoist: &Hoist, mark: Vec3) -> Option<()> {
    let eased = |from: f32, to: f32| {
        let share = ((hoist.wound - from) / (to - from)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    let [up, across, down] =
        [eased(0.0, STAGES[0]), eased(STAGES[0], STAGES[1]), eased(STAGES[1], STAGES[2])];
    let (trolley, hook) = (hoist.trolley?, hoist.hook?);
    let gap = mark.z + hoist.travel * across - place(game, trolley)?.z;
    let speed = if gap.abs() < 1e-3 { 0.0 } else { gap / game.dt() };
    game.set(trolley, Velocity { linear: Vec3::Z * speed, angular: Vec3::ZERO });
    let rope = *game.get::<Joint>(hook)?;
    game.set(
        hook,
        rope.distance(Axis::limited(0.0, ROPE - LIFT * up + (LIFT + mark.y - van::LOW.y) * down)),
    );
    Some(())
}
