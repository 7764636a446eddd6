//! One run of a scene, in which time can go either way.
//!
//! Going back undoes ticks through the world's journal. Going forward again replays what the mouse
//! did, and checks that each tick has the hash that it had before.

use crate::grab::Grab;
use crate::subject::{Scene, Subject};
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Instant;
use tickwind_physics::{CharacterState, Phase, Result, Settings, World};

/// The journal keeps a minute, or as many ticks as fit in this many bytes.
const HISTORY_TICKS: usize = 3600;
const HISTORY_BYTES: usize = 512 << 20;
/// The newest step's share in the times that are shown.
const SMOOTHING: f32 = 0.1;

/// What the world's own journal does not hold about a tick.
struct Moment {
    /// What the mouse did during the step that led here.
    grab: Option<Grab>,
    walkers: Vec<CharacterState>,
    hash: u64,
}

pub struct Timeline {
    pub scene: Scene,
    pub subject: Subject,
    /// Milliseconds, smoothed.
    pub phase_times: BTreeMap<Phase, f32>,
    /// The first tick that came out differently when it was replayed: a bug in the engine.
    pub divergence: Option<u32>,
    now: u32,
    /// The tick of `moments[0]`, and the earliest that the journal reaches.
    oldest: u32,
    moments: VecDeque<Moment>,
}

impl Timeline {
    pub fn new(scene: Scene, settings: Settings) -> Result<Self> {
        let mut subject = Subject::new(scene, settings)?;
        subject.set_history(HISTORY_TICKS);
        let moments = [Moment { grab: None, walkers: Vec::new(), hash: subject.hash() }].into();
        let phase_times = BTreeMap::new();
        Ok(Self { scene, subject, phase_times, divergence: None, now: 0, oldest: 0, moments })
    }

    pub fn world(&self) -> &World {
        self.subject.world()
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    /// The ticks that can be gone back or forward to.
    pub fn span(&self) -> RangeInclusive<u32> {
        self.oldest..=self.oldest + self.moments.len() as u32 - 1
    }

    pub fn hash(&self) -> u64 {
        self.moments[self.index()].hash
    }

    /// Goes one tick on. With no `grab` it replays what was recorded there, if anything was; with
    /// one it starts a new future.
    pub fn step(&mut self, grab: Option<Grab>) -> Result {
        let next = self.index() + 1;
        if grab.is_some() {
            self.moments.truncate(next);
        }
        let grab = self.moments.get(next).map_or(grab, |recorded| recorded.grab);
        let moment = self.simulate(grab)?;
        self.now += 1;
        match self.moments.get(next) {
            Some(recorded) if recorded.hash == moment.hash => {}
            Some(_) => {
                self.divergence.get_or_insert(self.now);
                self.moments.truncate(next);
                self.moments.push_back(moment);
            }
            None => self.moments.push_back(moment),
        }
        self.forget_the_oldest();
        Ok(())
    }

    /// Goes back to `tick`, or as near to it as the journal reaches.
    pub fn rewind_to(&mut self, tick: u32) -> Result {
        let tick = tick.clamp(self.oldest, self.now);
        self.subject.rewind(self.now - tick)?;
        self.now = tick;
        Ok(())
    }

    fn index(&self) -> usize {
        (self.now - self.oldest) as usize
    }

    fn simulate(&mut self, grab: Option<Grab>) -> Result<Moment> {
        let mut walkers = self.moments[self.index()].walkers.clone();
        let mut started = Instant::now();
        self.subject.step(self.now, &mut walkers, grab, |phase| {
            let took =
                std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f32() * 1e3;
            let Some(phase) = phase else { return };
            let shown = self.phase_times.entry(phase).or_insert(took);
            *shown += (took - *shown) * SMOOTHING;
        })?;
        Ok(Moment { grab, walkers, hash: self.subject.hash() })
    }

    fn forget_the_oldest(&mut self) {
        while self.world().history_bytes() > HISTORY_BYTES && self.world().history_len() > 1 {
            self.subject.set_history(self.world().history_len() - 1);
            self.subject.set_history(HISTORY_TICKS);
        }
        let oldest = self.now - self.world().history_len() as u32;
        self.moments.drain(..(oldest - self.oldest) as usize);
        self.oldest = oldest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::DVec3;
    use tickwind_physics::{BodyKind, catalogue};

    fn start(name: &str) -> Timeline {
        Timeline::new(Scene::named(name).unwrap(), Settings::default()).unwrap()
    }

    fn run(timeline: &mut Timeline, ticks: u32, grab: Option<Grab>) {
        (0..ticks).for_each(|_| timeline.step(grab).unwrap());
    }

    #[test]
    fn every_small_scene_reaches_its_pinned_hash_after_scrubbing() {
        for scene in catalogue::SCENES.iter().filter(|scene| !scene.is_benchmark) {
            let timeline = &mut start(scene.name);
            run(timeline, 40, None);
            timeline.rewind_to(15).unwrap();
            run(timeline, scene.ticks - 15, None);
            assert_eq!(
                (timeline.hash(), timeline.divergence),
                (scene.hash, None),
                "{}",
                scene.name
            );
        }
    }

    #[test]
    fn every_scene_of_mechanics_reaches_its_pinned_hash_after_scrubbing() {
        use tickwind_mechanics::catalogue::{SCENES, TICKS};
        for scene in &SCENES {
            let timeline = &mut start(scene.name);
            run(timeline, 250, None);
            timeline.rewind_to(15).unwrap();
            run(timeline, TICKS - 15, None);
            assert_eq!(
                (timeline.hash(), timeline.divergence),
                (scene.hash, None),
                "{}",
                scene.name
            );
        }
    }

    #[test]
    fn a_drag_is_replayed_until_another_replaces_it() {
        let timeline = &mut start("tower");
        let body = timeline.world().bodies().find(|body| body.kind() == BodyKind::Dynamic).unwrap();
        let target = body.pose().position + DVec3::X;
        let grab = Some(Grab { target, ..Grab::new(body, body.pose().position) });
        run(timeline, 20, grab);
        let dragged = timeline.hash();
        timeline.rewind_to(0).unwrap();
        run(timeline, 20, None);
        assert_eq!((timeline.hash(), timeline.divergence), (dragged, None));

        timeline.rewind_to(5).unwrap();
        run(timeline, 1, grab);
        assert_eq!(timeline.span(), 0..=6);
    }

    #[test]
    fn a_replay_that_differs_is_caught_at_its_first_tick() {
        let timeline = &mut start("tower");
        run(timeline, 10, None);
        timeline.rewind_to(4).unwrap();
        let last = timeline.world().bodies().last().unwrap().id();
        let Subject::Bodies(_, world) = &mut timeline.subject else { unreachable!() };
        world.remove(last).unwrap();
        run(timeline, 5, None);
        assert_eq!(timeline.divergence, Some(5));
    }

    #[test]
    fn the_span_follows_what_the_journal_has_kept() {
        let timeline = &mut start("heavy");
        run(timeline, HISTORY_TICKS as u32 + 10, None);
        timeline.rewind_to(0).unwrap();
        assert_eq!((timeline.now(), timeline.span()), (10, 10..=HISTORY_TICKS as u32 + 10));
        assert_eq!(timeline.subject.hash(), timeline.hash());
    }
}
