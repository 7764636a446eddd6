use crate::{Frozen, Health, Speed};
use tickwind_ecs::*;
use tickwind_math::Rng;

/// An entity, its health, and whether it has a speed and is frozen.
type Row = (Entity, Option<u32>, bool, bool);

/// A world with holes, runs and empty pages, and the same as a plain list.
fn scattered() -> (World, Vec<Row>) {
    let (mut world, mut rng, mut model) = (World::new(), Rng::new(1), Vec::new());
    for i in 0..9000 {
        let entity = world.spawn(());
        let share = [1.0, 0.5, 0.0, 0.02, 0.98][i as usize / 700 % 5];
        let (health, speed, frozen) = (rng.chance(share), rng.chance(0.9), rng.chance(0.1));
        _ = health && world.insert(entity, Health(i));
        _ = speed && world.insert(entity, Speed { metres: 1.0 });
        _ = frozen && world.insert(entity, Frozen);
        model.push((entity, health.then_some(i), speed, frozen));
    }
    model.retain(|row| !(rng.chance(0.01) && world.despawn(row.0)));
    world.commit();
    (world, model)
}

#[test]
fn filters_agree_with_a_plain_list() {
    let (world, model) = scattered();
    let mut query =
        world.query::<(Entity, Option<&mut Health>)>().with::<Speed>().without::<Frozen>();
    let found: Vec<_> =
        query.iter().map(|(entity, health)| (entity, health.map(|h| h.0))).collect();
    let wanted: Vec<_> = model.iter().filter(|r| r.2 && !r.3).map(|r| (r.0, r.1)).collect();
    assert_eq!(found, wanted);
    assert_eq!(query.count(), wanted.len());
    assert_eq!(world.query::<Entity>().count(), model.len());
}

#[test]
fn slices_cover_what_the_walk_does_and_mark_it_changed() {
    let (world, model) = scattered();
    let (mut seen, mut longest) = (Vec::new(), 0);
    world.query::<&mut Health>().for_each_slice(|healths| {
        longest = longest.max(healths.len());
        seen.extend(healths.iter().map(|health| health.0));
    });
    assert_eq!(seen, model.iter().filter_map(|row| row.1).collect::<Vec<_>>());
    assert!(longest > 128, "runs reach across words");
    let changed = world.query::<Entity>().changed::<Health>().entities();
    assert_eq!(changed, world.query::<&Health>().entities());
}

#[test]
fn only_a_write_marks_a_change() {
    let (world, model) = scattered();
    for mut health in world.query::<&mut Health>().iter() {
        let value = Health(health.0 + u32::from(health.0 % 7 == 0));
        health.set(value);
    }
    let wanted: Vec<_> =
        model.iter().filter(|r| r.1.is_some_and(|h| h % 7 == 0)).map(|r| r.0).collect();
    assert_eq!(world.query::<Entity>().changed::<Health>().entities(), wanted);
    assert_eq!(world.query::<Entity>().changed::<Health>().changed::<Speed>().count(), 0);
}

#[test]
fn a_stale_handle_never_finds_the_next_holder_of_its_index() {
    let mut world = World::new();
    let old = world.spawn(Health(1));
    world.despawn(old);
    assert_ne!(world.spawn(()).index(), old.index(), "not reused within a tick");
    world.commit();
    let new = world.spawn(Health(2));
    assert_eq!(new.index(), old.index());
    assert!(world.get::<Health>(old).is_none() && world.view::<Health>().get(old).is_none());
    assert!(
        !world.insert(old, Health(3))
            && !world.despawn(old)
            && world.remove::<Health>(old).is_none()
    );
    assert_eq!(world.view::<Health>().get(new), Some(&Health(2)));
}

#[test]
fn a_query_can_spawn_and_despawn() {
    let mut world = World::new();
    let [dead, alive] = [0, 5].map(|health| world.spawn(Health(health)));
    let mut ghost = None;
    for (entity, _) in world.query::<(Entity, &mut Health)>().iter().filter(|row| row.1.0 == 0) {
        world.later().despawn(entity);
        ghost = Some(world.later().spawn(Health(9)));
        world.later().insert(ghost.unwrap(), Frozen);
    }
    world.flush();
    assert_eq!(world.query::<&Health>().entities(), [alive, ghost.unwrap()]);
    assert!(world.has::<Frozen>(ghost.unwrap()));
    assert_eq!(world.despawned().collect::<Vec<_>>(), [dead]);
}

#[test]
fn an_id_range_gives_the_same_handles_whatever_else_the_world_holds() {
    let (mut server, mut client) = (scattered().0, World::starting_after(Tick(1)));
    client.spawn_in_range(3, ()).expect("a spawn that the server refuses");
    server.spawn_in_range(4, ());
    assert_eq!(server.commit(), client.commit());
    assert_eq!(server.spawn_in_range(3, ()), client.spawn_in_range(3, ()));
    let room = std::iter::from_fn(|| server.spawn_in_range(3, ())).count();
    assert_eq!(room as u32, World::ID_RANGE_SIZE - 1);
}

#[test]
fn children_go_with_their_parent_even_in_a_cycle() {
    let mut world = World::new();
    let [root, other] = [(); 2].map(|()| world.spawn(()));
    let [child, adopted] = [(); 2].map(|()| world.spawn(Parent(root)));
    let grandchild = world.spawn(Parent(child));
    assert_eq!(world.children(root), [child, adopted]);
    world.get_mut::<Parent>(adopted).unwrap().0 = other;
    world.insert(root, Parent(grandchild));
    world.despawn(root);
    assert_eq!(world.query::<Entity>().entities(), [other, adopted]);
    assert_eq!(world.parent(adopted), Some(other));
}

#[test]
#[should_panic = "`Health` cannot be read while a query that writes it is open"]
fn an_aliasing_query_names_the_component() {
    let (world, _) = scattered();
    world.query::<(&mut Health, &Health)>().iter().count();
}

#[test]
fn a_write_is_marked_even_if_changes_were_read_while_its_query_was_open() {
    let (mut world, model) = scattered();
    world.commit();
    for mut health in world.query::<&mut Health>().iter() {
        world.changes::<Health>().next();
        health.0 += 1;
    }
    let wanted = model.iter().filter(|row| row.1.is_some()).map(|row| row.0.index());
    assert!(world.changes::<Health>().eq(wanted));
}

#[test]
fn a_walk_a_callback_and_slices_visit_the_same_entities_under_every_filter_and_in_id_ranges() {
    let (mut world, mut rng) = (scattered().0, Rng::new(2));
    for k in 0..2000 {
        world.spawn_in_range([0, 1, 9, 511][k % 4], (Health(k as u32), Speed { metres: 1.0 }));
    }
    world.commit();
    world.commit();
    world
        .query::<&mut Speed>()
        .for_each(|mut speed| _ = rng.chance(0.7).then(|| speed.metres = 2.0));
    for filter in 0..3 {
        let query = || match world.query::<&mut Health>() {
            all if filter == 0 => all,
            all if filter == 1 => all.with::<Speed>().without::<Frozen>(),
            all => all.changed::<Speed>(),
        };
        let (walked, mut called, mut sliced): (Vec<_>, Vec<_>, Vec<_>) =
            (query().iter().map(|health| *health).collect(), vec![], vec![]);
        query().for_each(|health| called.push(*health));
        query().for_each_slice(|healths| sliced.extend_from_slice(healths));
        assert!(walked.len() > 3000 && called == walked && sliced == walked);
    }
}
