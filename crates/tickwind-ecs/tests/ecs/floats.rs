use crate::Frozen;
use tickwind_ecs::wire::{Bytes, Data};
use tickwind_ecs::*;
use tickwind_math::Rng;

#[derive(Data, Clone)]
struct Spot(f32, f32, f32);

/// A world with whole words, holes and empty stretches, and as a plain list those of its entities
/// that have a spot and are not frozen.
fn scattered() -> (World, Descriptor, Selected, Vec<(Entity, [f32; 3])>) {
    let spot = Descriptor::new("Spot", "Spot", &[], Spot::layout()).in_floats();
    let frozen = Descriptor::new(Frozen::NAME, Frozen::ID, &[], Frozen::layout());
    let (mut world, mut rng, mut model) = (World::new(), Rng::new(1), Vec::new());
    world.set_history(2);
    for i in 0..9000 {
        let (entity, at) = (world.spawn(()), i as f32);
        let share = [1.0, 0.5, 0.0, 0.02, 0.98][i / 700 % 5];
        if rng.chance(share) {
            world.set_encoded(entity, &spot, Some(&Bytes::encoded(&Spot(at, -at, 0.0)))).unwrap();
            if rng.chance(share) {
                model.push((entity, [at, -at, 0.0]));
            } else {
                world.insert(entity, Frozen);
            }
        }
    }
    let selected = world.select([(Term::With, &spot), (Term::Without, &frozen)]);
    (world, spot, selected, model)
}

#[test]
fn a_selection_agrees_with_a_plain_list() {
    let (world, spot, selected, model) = scattered();
    let indices = || model.iter().map(|row| row.0.index());
    assert_eq!(selected.count(), model.len());
    assert!(selected.iter().eq(indices()));
    assert!((0..).map_while(|place| selected.get(place)).eq(indices()));

    let mut floats = vec![0.0; 3 * model.len()];
    world.read_floats(&spot, &selected, &mut floats);
    assert!(floats.into_iter().eq(model.iter().flat_map(|row| row.1)));
}

#[test]
fn writing_marks_the_rows_whose_bits_differ_and_passes_over_nan() {
    let (mut world, spot, selected, mut model) = scattered();
    let (start, mut rng) = (world.commit(), Rng::new(2));
    let (mut new, mut changed) = (Vec::new(), Vec::new());
    for (entity, held) in &mut model {
        let mut row = *held;
        match rng.below(100) {
            0 => row = [1.0, f32::NAN, 1.0],
            1..10 => row[2] = -0.0,
            10..50 => row[rng.below(3) as usize] += 1.0,
            _ => {}
        }
        if !row[1].is_nan() && row.map(f32::to_bits) != held.map(f32::to_bits) {
            changed.push(entity.index());
            *held = row;
        }
        new.extend(row);
    }
    assert!(!world.write_floats(&spot, &selected, &new));
    assert!(world.changes_of(&spot, start).eq(changed));
    for (entity, [x, y, z]) in model {
        assert_eq!(world.encoded(entity, &spot), Some(Bytes::encoded(&Spot(x, y, z))));
    }

    world.read_floats(&spot, &selected, &mut new);
    assert!(world.write_floats(&spot, &selected, &new));
}
