use crate::{Frozen, Health, Speed};
use tickwind_ecs::wire::{decode, encode};
use tickwind_ecs::*;
use tickwind_math::Rng;

/// Every kind of edit, chosen from the tick number and the world alone.
fn churn(world: &mut World) {
    let mut rng = Rng::new(world.tick().0);
    let all = world.query::<Entity>().entities();
    for _ in 0..12 {
        let entity = all
            .get(rng.below(all.len() as u32) as usize)
            .copied()
            .unwrap_or(Entity::from_parts(0, 0));
        let value = rng.below(5);
        match rng.below(13) {
            0 | 1 => _ = world.spawn((Health(value), Tag::new(value.to_string()))),
            2 => _ = world.later().spawn((Speed { metres: 1.0 }, Parent(entity))),
            3 => _ = world.spawn_in_range(value, Health(value)),
            4 => world.later().despawn(entity),
            5 => _ = world.insert(entity, (Frozen, Tag::new("0"))),
            6 => _ = world.remove::<Health>(entity),
            7 => _ = world.get_mut::<Health>(entity).map(|mut health| health.0 += 1),
            8 => world
                .query::<&mut Speed>()
                .for_each_slice(|run| run.iter_mut().for_each(|s| s.metres += 0.1)),
            9 => world.insert_resource(Health(value)),
            10 => _ = world.remove_resource::<Health>(),
            11 => world.send(Health(value)),
            _ => _ = world.remove::<Tag>(entity),
        }
    }
}

/// Makes state out of all that a system can see of the previous tick.
fn recall(world: &mut World) {
    let changed =
        world.query::<Entity>().changed::<Health>().count() + world.changes::<Tag>().count();
    let seen = changed + world.despawned().count() + world.events::<Health>().count();
    world.insert_resource(Speed { metres: seen as f32 });
}

fn schedule() -> Schedule {
    Schedule::new().then(recall).then(churn)
}

fn unbroken_hashes(ticks: usize) -> Vec<u64> {
    let (mut world, schedule) = (World::new(), schedule());
    let tick = |_| (world.hash(), schedule.tick(&mut world)).0;
    (0..=ticks).map(tick).collect()
}

fn registered() -> World {
    let mut world = World::new();
    world.register::<Health>();
    world.register::<Speed>();
    world.register::<Frozen>();
    world.register::<Tag>();
    world.register::<Parent>();
    world
}

fn assert_tags_match_a_scan(world: &World) {
    let mut query = world.query::<(Entity, &Tag)>();
    let scanned: Vec<_> = query.iter().filter(|row| row.1.0 == "0").map(|row| row.0).collect();
    assert_eq!(world.tagged("0"), scanned);
}

#[test]
fn random_rewinds_match_an_unbroken_run() {
    let (hashes, schedule) = (unbroken_hashes(300), schedule());
    let (mut world, mut rng) = (World::new(), Rng::new(7));
    world.set_history(10);
    while world.tick() < Tick(300) {
        schedule.tick(&mut world);
        if rng.chance(0.15) {
            if rng.chance(0.5) {
                churn(&mut world);
            }
            let back = (world.tick() - rng.below(8).into()).max(world.oldest_tick());
            world.rewind_to(back).unwrap();
        }
        assert_eq!(world.hash(), hashes[world.tick().0 as usize], "at tick {}", world.tick());
        assert_tags_match_a_scan(&world);
    }
    assert!(world.query::<Entity>().count() > 300);
}

#[test]
fn a_loaded_image_continues_bit_for_bit_whether_or_not_its_types_were_met() {
    let (hashes, schedule) = (unbroken_hashes(100), schedule());
    let mut world = World::new();
    while world.tick() < Tick(100) {
        schedule.tick(&mut world);
        let image = decode(&encode(&world.image())).unwrap();
        world = if world.tick().0.is_multiple_of(2) { registered() } else { World::new() };
        world.load(&image).unwrap();
        assert_eq!(world.hash(), hashes[world.tick().0 as usize]);
        assert_tags_match_a_scan(&world);
    }
}

#[test]
fn a_type_that_is_met_late_has_its_history() {
    let (mut from, mut to) = (World::new(), World::new());
    let [doomed, kept] = [1, 2].map(|health| from.spawn(Health(health)));
    let start = from.commit();
    to.set_history(4);
    to.load(&from.image()).unwrap();
    to.despawn(doomed);
    to.commit();
    let (heir, hash) = (to.spawn(()), to.hash());
    assert_eq!(heir.index(), doomed.index());
    assert_eq!((to.has::<Health>(heir), to.get::<Health>(kept).unwrap().0), (false, 2));
    assert_eq!(to.hash(), hash);
    to.rewind_to(start).unwrap();
    assert_eq!((to.get::<Health>(doomed).unwrap().0, to.hash()), (1, from.hash()));
}

#[test]
fn a_copy_in_slices_equals_an_image_taken_at_its_end() {
    let (mut world, schedule, mut rng) = (World::new(), schedule(), Rng::new(3));
    world.set_history(10);
    for _ in 0..8 {
        (0..3000).for_each(|health| _ = world.spawn(Health(health)));
        world.commit();
        let (mut copy, mut slices) = (world.begin_copy(), 0);
        loop {
            schedule.tick(&mut world);
            if rng.chance(0.2) {
                world.rewind_to((world.tick() - 3).max(world.oldest_tick())).unwrap();
            }
            slices += 1;
            if copy.advance(&world) {
                break;
            }
        }
        assert!(slices > 10, "{slices} slices");
        assert!(encode(&copy.finish(&world).into_image()) == encode(&world.image()));
    }
}

#[test]
fn a_rewind_outside_the_history_is_an_error() {
    let (mut world, schedule) = (World::new(), schedule());
    assert_eq!(world.rewind_to(Tick(0)), Err(RewindError::HistoryOff));
    world.spawn(Frozen);
    world.set_history(4);
    assert!(world.rewind_to(Tick(0)).is_err(), "the spawn came before the history");
    (0..9).for_each(|_| schedule.tick(&mut world));
    let message = world.rewind_to(Tick(4)).unwrap_err().to_string();
    assert_eq!(message, "cannot rewind to tick 4: the history holds ticks 5 to 9");
    assert!(world.rewind_to(Tick(10)).is_err());
    assert_eq!(world.rewind_to(Tick(5)), Ok(()));
}

#[test]
fn the_journal_holds_only_what_changed() {
    let held = |idle: usize| {
        let mut world = World::new();
        world.set_history(4);
        let mover = world.spawn(Health(0));
        (0..idle).for_each(|_| _ = world.spawn(Health(0)));
        for _ in 0..6 {
            world.get_mut::<Health>(mover).unwrap().0 += 1;
            world.commit();
        }
        world.history_bytes()
    };
    assert_eq!(held(10_000), held(0));
}

#[test]
fn the_hash_sees_which_entity_holds_what() {
    let hash = |values: [u32; 2]| {
        let mut world = World::new();
        _ = values.map(|value| world.spawn(Health(value)));
        world.hash()
    };
    assert_ne!(hash([1, 2]), hash([2, 1]));
    assert_eq!(registered().hash(), World::new().hash());
}
