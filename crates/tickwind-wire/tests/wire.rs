//! The codec, through its public API.

use tickwind_math::{DVec3, Pose, Quat, Rng, Vec3, Vec4};
use tickwind_wire::*;

#[derive(Data, Clone, Debug, PartialEq)]
enum Order {
    Wait,
    Go(Vec3),
    Say { text: String, to: Option<u16> },
}

#[derive(Data, Clone, Debug, PartialEq)]
struct Plan<T> {
    orders: Vec<Order>,
    extra: T,
}

fn plan() -> Plan<(i64, [u64; 2], Bytes)> {
    let say = Order::Say { text: "héllo".into(), to: Some(300) };
    Plan {
        orders: vec![Order::Wait, Order::Go(Vec3::new(1.5, -0.0, 3.0)), say],
        extra: (i64::MIN, [u64::MAX, 128], vec![7; 19].into()),
    }
}

#[test]
fn bits_are_packed_as_a_list_of_bools_would_be() {
    let mut rng = Rng::new(1);
    let values: Vec<_> = (0..500)
        .map(|_| rng.below(65))
        .map(|count| (Rng::new(count.into()).bits().unbounded_shr(64 - count), count))
        .collect();
    let (mut whole, mut tail, mut bools) = (BitWriter::new(), BitWriter::new(), Vec::new());
    for (i, &(value, count)) in values.iter().enumerate() {
        if i < 201 { &mut whole } else { &mut tail }.bits(value, count);
        bools.extend((0..count).map(|bit| (value >> bit & 1) as u8));
    }
    whole.append(&tail);
    let bytes: Vec<_> =
        bools.chunks(8).map(|b| b.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect();
    assert_eq!(whole.as_bytes(), bytes);
    let mut input = BitReader::new(&bytes);
    for (value, count) in values {
        assert_eq!(input.bits(count), Ok(value));
    }
}

#[test]
fn any_part_of_a_run_is_appended_bit_for_bit_and_read_back_from_any_length() {
    let mut rng = Rng::new(2);
    let bools = [(); 320].map(|()| rng.chance(0.5));
    let run_of = |bools: &[bool]| {
        let mut run = BitWriter::new();
        bools.iter().for_each(|&bit| run.flag(bit));
        run
    };
    for _ in 0..2000 {
        let [before, start, end] = [(); 3].map(|()| rng.below(321) as usize);
        let (mut out, part) = (run_of(&bools[..before % 70]), start.min(end)..end);
        out.append_part(&run_of(&bools), part.clone());
        let expected = [&bools[..before % 70], &bools[part]].concat();
        assert_eq!(out, run_of(&expected));

        let mut input = BitReader::new(out.as_bytes());
        for piece in expected.chunks(1 + before % 64) {
            let value = piece.iter().rfold(0, |value, &bit| value << 1 | u64::from(bit));
            assert_eq!(input.bits(piece.len() as u32), Ok(value));
        }
    }
}

#[test]
fn derived_types_come_back_whole() {
    assert_eq!(decode(&encode(&plan())), Ok(plan()));
}

#[test]
fn every_cut_is_an_error_and_no_flipped_bit_panics() {
    type Sample = Plan<(i64, [u64; 2], Bytes)>;
    let bytes = encode(&plan());
    for len in 0..bytes.len() {
        assert_eq!(decode::<Sample>(&bytes[..len]), Err(DecodeError::Truncated));
    }
    for bit in 0..(bytes.len() - 1) * 8 {
        let mut bytes = bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert_ne!(decode::<Sample>(&bytes).map(|plan| digest(&plan)), Ok(digest(&plan())));
    }
}

#[test]
fn a_length_that_lies_allocates_nothing() {
    assert_eq!(decode::<String>(&encode(&u64::MAX)), Err(DecodeError::Truncated));
}

#[test]
fn nan_is_refused_and_infinity_on_request() {
    assert_eq!(decode::<f32>(&encode(&f32::NAN)), Err(DecodeError::Invalid("NaN")));
    let bytes = encode(&f64::INFINITY);
    assert_eq!(decode(&bytes), Ok(f64::INFINITY));
    assert!(f64::read(&mut BitReader::new(&bytes).finite_only()).is_err());
}

#[test]
fn digests_tell_zeros_apart_but_not_nans() {
    assert_ne!(digest(&0.0f32), digest(&-0.0f32));
    assert_eq!(digest(&f32::NAN), digest(&-f32::NAN));
}

#[test]
fn a_schema_names_each_field_without_the_type() {
    let value = Plan { orders: vec![Order::Go(Vec3::X)], extra: -3i8 };
    let fields = Plan::<i8>::schema().fields(&encode(&value)).unwrap();
    let lines: Vec<_> = fields.iter().map(|f| format!("{} {}", f.path, f.value)).collect();
    let go = "orders[0].Go.0";
    let (x, y, z) = (format!("{go}.x 1.0"), format!("{go}.y 0.0"), format!("{go}.z 0.0"));
    assert_eq!(lines, ["orders[0] Go", &x, &y, &z, "orders.len 1", "extra -3"]);
    assert_ne!(Plan::<i8>::schema().fingerprint(), Plan::<u8>::schema().fingerprint());
}

#[test]
fn a_packed_pose_is_within_a_millimetre_and_a_third_of_a_degree() {
    let mut rng = Rng::new(2);
    for _ in 0..2000 {
        let parts = Vec4::from_array([(); 4].map(|()| rng.range(-1.0..1.0)));
        let pose = Pose::new(parts.truncate().as_dvec3() * 1e7, Quat::from_vec4(parts.normalize()));
        let mut out = BitWriter::new();
        pose.write_packed(&mut out);
        let coarse = Pose::read_packed(&mut BitReader::new(out.as_bytes())).unwrap();
        assert!((coarse.position - pose.position).abs().cmplt(DVec3::splat(0.001)).all());
        assert!(
            (coarse.rotation * pose.rotation.inverse()).xyz().length() * 2.0 < 0.33f32.to_radians()
        );
    }
}

#[test]
fn a_bottomless_schema_is_refused() {
    assert_eq!(
        decode::<Schema>(&[0x77; 100_000]),
        Err(DecodeError::Invalid("a type nested too deeply"))
    );
}

#[derive(Data, Clone, Debug, PartialEq)]
struct Stick {
    #[data(range = -1.0..=1.0, precision = 0.125)]
    tilt: tickwind_math::Vec2,
    #[data(range = 10..=12)]
    gear: u8,
    #[data(precision = 0.5)]
    odometer: f64,
}

#[test]
fn packing_rounds_and_clamps_while_the_exact_form_keeps_every_bit() {
    let sticks = vec![Some(Stick { tilt: [0.3, f32::INFINITY].into(), gear: 200, odometer: -7.3 })];
    let rounded = vec![Some(Stick { tilt: [0.25, 1.0].into(), gear: 12, odometer: -7.5 })];
    assert_eq!(unpack(&pack(&sticks)), Ok(rounded));
    assert_eq!(pack(&sticks).len(), (2 + 5 + 5 + 2 + 8 + 1usize).div_ceil(8));
    assert_eq!(decode(&encode(&sticks)), Ok(sticks));
    assert!(unpack::<Stick>(&[0xff, 0x03, 0]).is_err(), "a tilt beyond its range");
}

#[test]
fn golomb_codes_cover_every_width() {
    let cases = || {
        (0..=32).flat_map(|order| (0..=64).map(move |width| (u64::MAX.unbounded_shr(width), order)))
    };
    let mut out = BitWriter::new();
    cases().for_each(|(value, order)| delta::write_golomb(value, order, &mut out));
    let mut input = BitReader::new(out.as_bytes());
    cases().for_each(|(value, order)| assert_eq!(delta::read_golomb(order, &mut input), Ok(value)));
}

#[test]
fn steady_motion_costs_a_fraction_of_its_packed_form_all_the_way_round() {
    (0..700).for_each(|start| assert_steady_motion_is_cheap(start as f32));
}

fn assert_steady_motion_is_cheap(start: f32) {
    let pose = |tick: f32| {
        Pose::at(900.0 + f64::from(tick) * 0.1, 2.0, -40.0)
            .turned(Quat::from_rotation_y((start + tick) * 0.02))
    };
    let [older, newer, row] = [0.0, 1.0, 5.0].map(|tick| {
        let mut row = Vec::new();
        pose(tick).write_packed(&mut delta::RowWriter(&mut row));
        row
    });
    let (baseline, mut out) =
        (delta::Baseline { older: &older, newer: &newer, apart: 1, age: 4 }, BitWriter::new());
    baseline.write(&row, &mut out);
    assert!(out.bit_len() <= 30, "{} bits at {start}", out.bit_len());
    assert!(start > 0.0 || out.bit_len() <= 20);
    let mut read = Vec::new();
    baseline.read(&mut BitReader::new(out.as_bytes()), &mut read).unwrap();
    assert_eq!(Pose::read_packed(&mut delta::RowReader(&read)), unpack(&pack(&pose(5.0))));
}

#[test]
fn bytes_of_every_length_around_the_inline_limit_read_back() {
    for len in 0..100 {
        let plain: Vec<u8> = (1..=len).collect();
        let bytes = tickwind_wire::Bytes::from(plain.clone());
        let encoded = tickwind_wire::Bytes::encoded(&bytes);
        assert_eq!(*tickwind_wire::decode::<tickwind_wire::Bytes>(&encoded).unwrap(), plain);
    }
}

#[test]
fn a_patch_turns_either_side_into_the_other_and_is_short_for_a_repeat() {
    use tickwind_wire::patch;
    let mut rng = tickwind_math::Rng::new(1);
    for spread in [2, 3, 256].repeat(100) {
        let [a, b]: [Vec<u8>; 2] =
            [(); 2].map(|()| (0..rng.below(40)).map(|_| rng.below(spread) as u8).collect());
        let mut out = BitWriter::new();
        patch::write(&a, &b, &mut out);
        for (mut bytes, other) in [(a.clone(), &b), (b.clone(), &a)] {
            patch::apply(&mut BitReader::new(out.as_bytes()), &mut bytes).unwrap();
            let (read, padding) = bytes.split_at(other.len());
            assert!(read == other && padding.iter().all(|&byte| byte == 0));
        }
        out.clear();
        patch::write(&a, &a, &mut out);
        assert!(out.bit_len() <= 5 + a.len().div_ceil(8));
    }
}
