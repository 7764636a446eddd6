use movers::cargo::Cargo;
use movers::crew::Mover;
use movers::job::{Job, LEVELS};
use std::collections::BTreeMap;
use tickwind::net::ServerEvent;
use tickwind::prelude::*;
use tickwind::sim::BodyKind;
use tickwind::sim::files::Replay;

/// The middle of each whole thing, and of each mover who is on their feet.
fn middles(world: &Observer) -> BTreeMap<Entity, DVec3> {
    let mut all = world.query::<(Entity, &Body, Option<&Cargo>)>();
    let things = all.iter().filter(|it| it.2.is_some_and(|cargo| !cargo.is_broken)).map(|it| it.0);
    let movers = world.query::<(&Mover, &Character)>().entities();
    let middle = |it| world.body(it).map(|body| (it, body.bounds().0.midpoint(body.bounds().1)));
    things.chain(movers).filter_map(middle).collect()
}

/// Between two ticks no middle crosses a wall, comes to lie in one, or leaves the world.
fn assert_nothing_is_lost(
    world: &Observer,
    before: &BTreeMap<Entity, DVec3>,
    now: &BTreeMap<Entity, DVec3>,
) {
    let is_wall = |it| world.get::<Body>(it).is_some_and(|body| body.kind == BodyKind::Static);
    let walls = Filter::default().such_that(&is_wall);
    for (entity, &to) in now.iter().filter(|it| before.get(it.0) != Some(it.1)) {
        let from = *before.get(entity).unwrap_or(&to);
        let way = (to - from).as_vec3();
        let hit = world.cast(
            Collider::Sphere(0.05),
            from.into(),
            way.normalize_or(Vec3::Y),
            way.length(),
            &walls,
        );
        assert!(
            hit.is_none() && to.y > -2.0,
            "{entity} at {to}, in tick {}: {hit:?}",
            world.tick()
        );
    }
}

/// Gives how many things came whole, and how many there were.
fn play_every_job(seed: u64) -> (usize, usize) {
    let mut lab = Lab::in_match(movers::game(), movers::MODE, seed);
    lab.record();
    lab.add_bots(2 + seed as usize % 3);
    let (mut before, mut done) = (BTreeMap::new(), BTreeMap::new());
    while done.len() < LEVELS.len() {
        lab.run_watching(1.0, |lab, _| {
            let world = lab.server().simulation().observer();
            let now = if world.is_in_round() { middles(world) } else { BTreeMap::new() };
            assert_nothing_is_lost(world, &before, &now);
            before = now;
            let job = Job::of(world).unwrap();
            done.extend(
                job.receipt.clone().map(|receipt| (job.number, (receipt, job.seconds_left(world)))),
            );
        });
    }
    let faults: Vec<_> =
        lab.take_events().into_iter().filter(|it| matches!(it, ServerEvent::Error(_))).collect();
    assert!(faults.is_empty(), "{faults:?}");
    let (mut whole, mut all) = (0, 0);
    for (level, (receipt, seconds)) in LEVELS.iter().zip(done.values()) {
        println!("seed {seed}, {level}: {seconds:.0} s left, {receipt:?}");
        assert!(
            receipt.has_arrived && receipt.left_behind.is_empty(),
            "seed {seed}, {level}: {receipt:?}"
        );
        whole += receipt.delivered as usize;
        all += receipt.delivered as usize + receipt.broken.len();
    }
    Replay::open(lab.take_recording()).unwrap().verify(&movers::game().into_rules()).unwrap();
    (whole, all)
}

/// `SEEDS=0..100` plays more.
#[test]
fn bots_finish_every_job_with_nothing_left_behind_or_lost_in_a_wall_and_the_replays_verify() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let counts = (first.parse().unwrap()..end.parse().unwrap()).map(play_every_job);
    let (whole, all) = counts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    println!("{whole} of {all} things came whole");
    assert!(whole * 10 >= all * 9, "only {whole} of {all} things came whole");
}
