use crate::rewind::churning;
use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::files::{FileError, Playback, Replay, VerifyError};

/// A match with players who come and go, and the poses after each of its ticks.
fn recorded(seconds: f64) -> (Vec<u8>, Vec<Vec<(Entity, u64)>>) {
    let mut lab = Lab::new(churning(), 2);
    lab.record();
    let mut poses = vec![Vec::new(), bits_of::<Pose>(lab.world())];
    for _ in 0..2 {
        let seat = lab.join(link(100, 0.05));
        lab.seat(seat).script(restless);
        lab.run_watching(seconds / 2.0, |lab, who| {
            poses.extend(who.is_none().then(|| bits_of::<Pose>(lab.world())))
        });
        let now = lab.now();
        lab.server().kick(PlayerId(0), now, "enough");
    }
    (lab.take_recording(), poses)
}

#[test]
fn a_recording_verifies_and_can_be_sought_to_any_tick() {
    let (file, poses) = recorded(70.0);
    assert!(file.len() > 1 << 20, "it has several keyframes");
    let (replay, rules) = (Replay::open(file).unwrap(), churning().into_rules());
    assert_eq!(replay.ticks(), Tick(1)..=Tick(poses.len() as u64 - 1));
    replay.verify(&rules).unwrap();
    let (mut playback, mut rng) = (Playback::new(replay, rules).unwrap(), Rng::new(3));
    for _ in 0..25 {
        let tick = 1 + rng.below(poses.len() as u32 - 1) as usize;
        playback.seek(tick as f64).unwrap();
        assert_eq!(bits_of::<Pose>(playback.simulation().world()), poses[tick]);
        let (simulation, blender) = playback.scene();
        for (entity, pose) in
            simulation.world().query::<(Entity, &Pose)>().without::<Parent>().iter()
        {
            assert_eq!(blender.pose(simulation.world(), entity), Some(*pose));
        }
    }
}

#[test]
fn a_recording_that_is_cut_off_plays_to_its_last_whole_tick_and_a_damaged_one_is_refused() {
    let (mut file, poses) = recorded(2.0);
    let mut last = Tick(0);
    for len in (file.len() / 2..file.len()).step_by(2003) {
        let replay = Replay::open(file[..len].into()).unwrap();
        assert!(*replay.ticks().end() > std::mem::replace(&mut last, *replay.ticks().end()));
        let mut playback = Playback::new(replay, churning().into_rules()).unwrap();
        playback.seek(f64::INFINITY).unwrap();
        assert_eq!(bits_of::<Pose>(playback.simulation().world()), poses[last.0 as usize]);
    }
    let middle = file.len() / 2;
    file[middle] ^= 1;
    assert!(
        matches!(Replay::open(file), Err(FileError::Damaged(at)) if at <= middle && middle - at < 3000)
    );
}

#[test]
fn a_later_build_shows_a_recording_and_says_where_it_no_longer_verifies() {
    let (file, poses) = recorded(2.0);
    let changed = churning().replicate::<Note>().on_server_in(Phase::Late, |game| {
        let top = game.tagged("crate").last().copied().filter(|_| game.tick() == Tick(5));
        top.and_then(|top| game.get_mut::<Tag>(top))
            .into_iter()
            .for_each(|mut tag| tag.0 = "barrel".into());
    });
    let (replay, rules) = (Replay::open(file).unwrap(), changed.into_rules());
    let Err(VerifyError::Desync(desync)) = replay.verify(&rules) else { panic!("it verified") };
    assert!(
        desync.tick == Tick(5)
            && desync.to_string().ends_with(r#"Tag.0: "crate" against "barrel""#),
        "{desync}"
    );
    let mut playback = Playback::new(replay, rules).unwrap();
    playback.seek(100.0).unwrap();
    assert_eq!(bits_of::<Pose>(playback.simulation().world()), poses[100]);
}
