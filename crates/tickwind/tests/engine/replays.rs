use crate::rewind::churning;
use crate::yard::*;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tickwind::ecs::World;
use tickwind::prelude::*;
use tickwind::sim::files::{FileError, Playback, Replay, VerifyError};

type Poses = Vec<(Entity, Pose)>;

fn poses_of(world: &World) -> Poses {
    world.query::<(Entity, &Pose)>().iter().map(|(entity, pose)| (entity, *pose)).collect()
}

/// What has not just moved is exact, and the rest is within its rounding.
fn assert_shows(playback: &Playback, poses: &[Poses], tick: usize) {
    let shown = poses_of(playback.simulation().world());
    assert!(shown.iter().map(|it| it.0).eq(poses[tick].iter().map(|it| it.0)), "at {tick}");
    for (shown, real) in shown.iter().zip(&poses[tick]) {
        let (off, turned) =
            (shown.1.position - real.1.position, shown.1.rotation - real.1.rotation);
        assert!(off.abs().max_element() <= 1.0 / 1024.0 && turned.length() < 2e-3, "at {tick}");
        assert!(shown == real || !poses[tick - 1].contains(real), "{shown:?} at {tick}");
    }
}

/// A match with players who come and go, and the poses after each of its ticks.
fn recorded(seconds: f64) -> (Vec<u8>, Vec<Poses>) {
    let mut lab = Lab::new(churning(), 2);
    lab.record();
    let mut poses = vec![Vec::new(), poses_of(lab.world())];
    for _ in 0..2 {
        let seat = lab.join(link(100, 0.05));
        lab.seat(seat).script(restless);
        lab.run_watching(seconds / 2.0, |lab, who| {
            poses.extend(who.is_none().then(|| poses_of(lab.world())))
        });
        let now = lab.now();
        lab.server().kick(PlayerId(0), now, "enough");
    }
    (lab.take_recording(), poses)
}

#[test]
fn a_recording_verifies_and_can_be_sought_to_any_tick() {
    let (file, poses) = recorded(70.0);
    assert!(file.len() > 1 << 19, "it has several keyframes");
    let (replay, rules) = (Replay::open(file).unwrap(), churning().into_rules());
    assert_eq!(replay.ticks(), Tick(1)..=Tick(poses.len() as u64 - 1));
    replay.verify(&rules).unwrap();
    let (mut playback, mut rng) = (Playback::new(replay, rules).unwrap(), Rng::new(3));
    for _ in 0..25 {
        let tick = 1 + rng.below(poses.len() as u32 - 1) as usize;
        playback.seek(tick as f64).unwrap();
        assert_shows(&playback, &poses, tick);
        let (simulation, blender) = playback.scene();
        for (entity, pose) in
            simulation.world().query::<(Entity, &Pose)>().without::<Parent>().iter()
        {
            assert_eq!(blender.pose(simulation.world(), entity), Some(*pose));
        }
    }
    for tick in (1..poses.len()).rev() {
        playback.seek(tick as f64).unwrap();
        assert_shows(&playback, &poses, tick);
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
        assert_shows(&playback, &poses, last.0 as usize);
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
    assert_shows(&playback, &poses, 100);
}

/// A file that counts the bytes which are read from it.
struct Counted(Cursor<Vec<u8>>, Arc<AtomicUsize>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count, Relaxed))
    }
}

impl Seek for Counted {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_long_recording_is_small_and_is_read_only_where_it_is_watched() {
    let mut file = crate::traffic::bouncing(180.0);
    let (size, read) = (file.len(), Arc::new(AtomicUsize::new(0)));
    assert!(size < 3 * 2_000_000, "{size} bytes in three minutes");
    file[size / 2] ^= 1;
    let replay = Replay::read_from(Counted(Cursor::new(file), read.clone())).unwrap();
    let last = replay.ticks().end().0 as f64;
    let mut playback = Playback::new(replay, void().into_rules()).unwrap();
    playback.seek(last).unwrap();
    assert!(read.load(Relaxed) < size / 2, "{read:?} of {size}");

    let mut time = last;
    let damage = std::iter::repeat_with(|| {
        time -= 100.0;
        playback.seek(time).err()
    });
    assert!(matches!(damage.take(200).flatten().next(), Some(FileError::Damaged(_))));
    playback.seek(10.0).unwrap();
    assert_eq!(playback.simulation().world().query::<&Look>().count(), 100);
}
