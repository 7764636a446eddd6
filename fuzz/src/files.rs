//! Saves and replays. Their chunks get good checksums after the damage, as a forger's would.

use crate::damage::damage;
use crate::game::{Note, RULES, RUNNING};
use std::sync::LazyLock;
use tickwind_math::Digest;
use tickwind_sim::files::{Playback, Recorder, Replay};
use tickwind_sim::{Assets, Message, Order, Packed, PlayerId, Simulation};

/// The signature and the version; and equally a chunk's length and its two checks.
const HEADER: usize = 12;

/// Each is a chunk of the replay, after its header, a mark and a slice.
const TICKS: usize = 10;

/// A save and a replay of the same short match.
static HONEST: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let mut simulation = Simulation::start(RULES.clone(), Assets::default(), 0);
    let (mut recorder, player) = (Recorder::new(&mut simulation, None), PlayerId(0));
    let orders = [
        Order::Join(player, "one".into()),
        Order::Input(player, Some(Packed::of(&RUNNING))),
        Order::Message(player, Message::new(&Note("hello".into())), 1.0),
    ];
    for tick in 0..TICKS {
        let orders = orders.get(tick..=tick).unwrap_or_default();
        simulation.step(orders).unwrap();
        recorder.record(&mut simulation, orders);
    }
    [simulation.save().unwrap(), recorder.take()]
});

fn forge(honest: &[u8], chunks: usize, script: &[u8]) -> Vec<u8> {
    let check = |bytes: &[u8]| (Digest::default().bytes(bytes).finish() as u32).to_le_bytes();
    let (mut file, mut rest, mut number) = (honest[..HEADER].to_vec(), &honest[HEADER..], 0);
    while let Some(length) = rest.first_chunk() {
        let (contents, later) = rest[HEADER..].split_at(u32::from_le_bytes(*length) as usize);
        let mut contents = contents.to_vec();
        damage(script, number, chunks, &mut contents);
        let length = (contents.len() as u32).to_le_bytes();
        file.extend([length, check(&length), check(&contents)].as_flattened());
        file.extend(contents);
        (rest, number) = (later, number + 1);
    }
    assert!(!script.is_empty() || file == honest, "the layout of chunks has changed");
    file
}

pub fn save(script: &[u8]) {
    let _ = Simulation::load(RULES.clone(), script);
    if let Ok(mut simulation) = Simulation::load(RULES.clone(), &forge(&HONEST[0], 1, script)) {
        for orders in
            [&[][..], &[Order::Join(PlayerId(1), "two".into())], &[Order::Leave(PlayerId(0))]]
        {
            simulation.step(orders).unwrap();
        }
        simulation.hash();
    }
}

pub fn replay(script: &[u8]) {
    let _ = Replay::open(script.to_vec());
    let Ok(replay) = Replay::open(forge(&HONEST[1], TICKS + 3, script)) else { return };
    let verified = replay.verify(&RULES);
    assert!(!script.is_empty() || verified.is_ok());
    if let Ok(mut playback) = Playback::new(replay, RULES.clone()) {
        for time in [2.5, f64::INFINITY, 1.0] {
            let _ = playback.seek(time);
        }
    }
}
