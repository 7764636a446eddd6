//! The codec by itself.

use crate::damage::damage;
use tickwind_math::{Pose, Quat, Vec3};
use tickwind_wire::{Bytes, Data, LostFields, Reader, Schema, decode, encode, pack, unpack};

#[derive(Data, Clone)]
struct Sample {
    name: String,
    #[data(range = -1.5..=1.5, precision = 0.001)]
    pitch: f32,
    #[data(range = 1..=9)]
    weapon: u8,
    pose: Option<Pose>,
    steps: Vec<Step>,
    pair: [(i64, bool); 2],
}

#[derive(Data, Clone)]
enum Step {
    Rest,
    Turn(Quat),
    Move { by: Vec3, note: Bytes },
}

pub fn decode_all(data: &[u8]) {
    if let Ok(sample) = decode::<Sample>(data) {
        let bytes = encode(&sample);
        assert_eq!(decode::<Sample>(&bytes).map(|again| encode(&again)), Ok(bytes));
    }
    if let Ok(sample) = unpack::<Sample>(data) {
        assert!(unpack::<Sample>(&pack(&sample)).is_ok());
    }

    // What a file of another build holds: a schema that is nearly ours, and a value in it.
    let steps = vec![
        Step::Rest,
        Step::Turn(Quat::IDENTITY),
        Step::Move { by: Vec3::X, note: vec![1].into() },
    ];
    let sample = Sample { name: "a".into(), pose: Some(Pose::IDENTITY), steps, ..Sample::blank() };
    let (mut stored, mut value) = (encode(&Sample::schema()), encode(&sample));
    damage(data, 0, 2, &mut stored);
    damage(data, 1, 2, &mut value);
    for schema in [data, &stored].into_iter().flat_map(decode::<Schema>) {
        schema.fingerprint();
        let _ = schema.fields(&value);
        let _ = Reader::<Sample>::new(&schema, LostFields::Skip).decode(&value);
    }
}
