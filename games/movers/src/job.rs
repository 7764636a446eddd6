//! One job after another: the level, the clock and the pay.

use crate::cargo::{self, Cargo};
use crate::crew::{self, Mover};
use crate::shop::{Purse, Upgrade, Upgrades};
use crate::{bots, flat, only, place, van};
use tickwind::lobbies::{Participation, Stage};
use tickwind::mechanics::Breakable;
use tickwind::prelude::*;

/// In the order in which they are played.
pub const LEVELS: [&str; 3] = ["bungalow.glb", "cottage.glb", "loft.glb"];
/// The van has arrived within this many metres of the bay's middle, at less than this many m/s.
pub(crate) const ARRIVAL: (f32, f32) = (6.0, 1.5);
/// How much harder a knock a thing can take in bubble wrap.
const WRAPPED: f32 = 1.4;

/// What a level says of its job.
#[derive(Component, Clone, Default)]
pub(crate) struct Brief {
    pub title: String,
    seconds: u32,
}

/// On each marker along the road.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Waypoint {
    pub order: u32,
}

/// On a bump in the road.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Hump;

/// Where the van is to stop.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Bay;

/// The job that is about to be done, is being done, or has just been.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Job {
    /// How many came before it.
    pub number: u32,
    /// Once it is over.
    pub receipt: Option<Receipt>,
    deadline: Option<Tick>,
    level: Entity,
    van: Option<Entity>,
}

/// How a job went. Each of the crew gets the whole pay.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Receipt {
    /// Whether the van got there in time. If not, nothing is paid.
    pub has_arrived: bool,
    /// How many things came whole.
    pub delivered: u32,
    /// What those are worth.
    pub pay: u32,
    /// A dollar for each two seconds that were left, times the share of the house that came.
    pub bonus: u32,
    /// By name.
    pub broken: Vec<String>,
    /// By name.
    pub left_behind: Vec<String>,
}

impl Brief {
    pub fn of(world: &Observer) -> Option<Self> {
        only(world).map(|it| it.1)
    }
}

impl Job {
    /// The room's.
    pub fn of(world: &Observer) -> Option<Self> {
        only(world).map(|it| it.1)
    }

    /// Until the deadline.
    pub fn seconds_left(&self, world: &Observer) -> f32 {
        self.deadline.map_or(0.0, |deadline| deadline.since(world.tick()) as f32 * world.dt())
    }
}

pub(crate) fn plugin(game: Game) -> Game {
    let game = LEVELS.into_iter().fold(game, |game, file| game.level(file, file));
    game.replicate_as::<Job>(Share::to(Audience::Everyone))
        .replicate::<Brief>()
        .replicate::<Waypoint>()
        .replicate::<Bay>()
        .on_server(prepare)
        .on_server_in(Phase::Late, |game| _ = judge(game))
}

/// Sets the next job up while the crew gathers, so that they see it. A hall has the first as its backdrop.
fn prepare(game: &mut Authority) {
    let (number, stage) =
        game.round().map_or((0, Stage::Gathering), |round| (round.number, round.stage));
    let old = only::<Job>(game);
    if stage != Stage::Gathering || old.as_ref().is_some_and(|it| it.1.number == number) {
        return;
    }
    game.query::<&Mover>().entities().into_iter().for_each(|player| crew::dismiss(game, player));
    if let Some((entity, Job { level, van, .. })) = old {
        let shards = game.query::<&Breakable>().entities();
        [entity, level].into_iter().chain(van).chain(shards).for_each(|it| game.despawn(it));
    }
    let level = game.spawn_level(LEVELS[number as usize % LEVELS.len()]);
    let parking = game.level_node(level, "Van").and_then(|marker| game.scene().pose(marker));
    let van = parking.map(|pose| van::spawn(game, pose));
    game.spawn(Job { number, receipt: None, deadline: None, level, van });
    // No two houses are left quite alike.
    for thing in cargo::whole(game) {
        let (mut dice, Some(pose)) = (game.rng(thing, "nudge"), game.scene().pose(thing)) else {
            continue;
        };
        let shift = vec3(dice.range(-0.15..0.15), 0.0, dice.range(-0.15..0.15));
        game.teleport(
            thing,
            pose * Pose::new(shift.as_dvec3(), Quat::from_rotation_y(dice.range(-0.15..0.15))),
        );
    }
}

pub(crate) fn start(game: &mut Authority, players: &[Entity]) {
    players.iter().enumerate().for_each(|(number, &player)| crew::hire(game, player, number));
    if players
        .iter()
        .any(|&player| game.get::<Upgrades>(player).is_some_and(|it| it.has(Upgrade::BubbleWrap)))
    {
        game.query::<&mut Cargo>().iter().for_each(|mut it| it.toughness *= WRAPPED);
    }
    let Some(((entity, job), brief)) = only::<Job>(game).zip(Brief::of(game)) else { return };
    let deadline = Some(game.tick() + u64::from(brief.seconds * game.rules().tick_rate));
    game.set(entity, Job { deadline, ..job });
    // Now, so that the bots do not hold up a tick of play to bake it.
    _ = game.nav_mesh(&bots::agent());
}

/// How far the van is from the bay, in metres.
pub(crate) fn distance_left(world: &Observer) -> Option<f32> {
    Some(flat(place(world, only::<Bay>(world)?.0)? - van::pose(world)?.position.as_vec3()).length())
}

/// The point of the road that is this many markers on from the van.
pub(crate) fn road_ahead(world: &Observer, markers: u32) -> Option<Vec3> {
    let van = van::pose(world)?.position;
    let road: Vec<_> =
        world.query::<(&Waypoint, &Pose)>().iter().map(|it| (it.0.order, it.1.position)).collect();
    let nearest = road.iter().min_by(|a, b| a.1.distance(van).total_cmp(&b.1.distance(van)))?.0;
    let ahead = road.iter().find(|it| it.0 == nearest + markers).map(|it| it.1.as_vec3());
    ahead.or_else(|| place(world, only::<Bay>(world)?.0))
}

fn judge(game: &mut Authority) -> Option<()> {
    let (entity, job) =
        only::<Job>(game).filter(|it| game.is_in_round() && it.1.receipt.is_none())?;
    let has_arrived = distance_left(game)? < ARRIVAL.0 && van::speed(game).abs() < ARRIVAL.1;
    if !has_arrived && job.seconds_left(game) > 0.0 {
        return None;
    }
    let (mut receipt, mut all) = (Receipt { has_arrived, ..Receipt::default() }, 0);
    for (thing, cargo) in game.query::<(Entity, &Cargo)>().iter() {
        all += cargo.worth;
        match (cargo.is_broken, van::holds(game, thing)) {
            (true, _) => receipt.broken.push(cargo.name.clone()),
            (_, false) => receipt.left_behind.push(cargo.name.clone()),
            _ if has_arrived => {
                (receipt.delivered, receipt.pay) =
                    (receipt.delivered + 1, receipt.pay + cargo.worth)
            }
            _ => {}
        }
    }
    receipt.bonus = job.seconds_left(game) as u32 * receipt.pay / (2 * all.max(1));
    let (crew, earned) = (game.find(&Participation::Playing), receipt.pay + receipt.bonus);
    for &player in &crew {
        game.edit_later(player, move |purse: &mut Purse| purse.earn(earned));
    }
    game.cue(To::All, Cue::new(if earned > 0 { "paid" } else { "failed" }));
    game.set(entity, Job { receipt: Some(receipt), ..job });
    game.end_round(crew.into_iter().map(|player| (player, earned.into())));
    Some(())
}
