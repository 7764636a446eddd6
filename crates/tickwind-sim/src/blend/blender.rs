//! The one place where drawn values come from.

use super::fade::Fade;
use super::{Blend, BlendRule, Log, Span};
use crate::{Filter, Hit, Observer, Remote, Rules};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, Parent, Tick, World};
use tickwind_math::{DVec3, Pose, Ray, Vec3, portable};

/// How many clocks there are: the local one, the remote one, and two for a game's own use.
pub const CLOCKS: usize = 4;
/// The fastest thing, in m/s, that is eased from one timeline to the other. A longer way between
/// the two is a jump, and is shown as one.
const FASTEST_EASED: f32 = 30.0;
/// How many generations of parents a pose is composed through. It also ends a cycle.
pub(crate) const MAX_DEPTH: usize = 32;

/// Where blended values came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeline {
    /// This machine's simulation. Read at clock 0, between the last two ticks.
    Local,
    /// The server's snapshots. Read at clock 1, a play-out delay in the past.
    Remote,
}

/// Draws an entity from the server's snapshots at this clock: 1, or one that the game has added.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct OnClock(pub u8);

/// A blended component, for code that does not know its type.
pub(crate) trait BlendedType: Send + Sync {
    fn id(&self) -> &'static str;
    fn new_log(&self) -> Box<dyn AnyLog>;
}

impl<T: Component> BlendedType for BlendRule<T> {
    fn id(&self) -> &'static str {
        T::ID
    }
    fn new_log(&self) -> Box<dyn AnyLog> {
        Box::new(Log::new(*self))
    }
}

pub(crate) trait AnyLog: Any + Send {
    fn record(&mut self, timeline: Timeline, world: &World, tick: Tick, start: Tick);
    fn adopt(&mut self, world: &World, entity: Entity, tick: Tick);
    fn rewind(&mut self, tick: Tick);
    fn forget(&mut self, tick: Tick);
}

impl<T: Component> AnyLog for Log<T> {
    fn record(&mut self, timeline: Timeline, world: &World, tick: Tick, start: Tick) {
        let remote = world.view::<Remote>();
        self.record_changes(world, tick, start, |entity| {
            timeline == Timeline::Remote || remote.get(entity).is_none()
        });
    }
    fn adopt(&mut self, world: &World, entity: Entity, tick: Tick) {
        self.record_still(world, entity, tick);
    }
    fn rewind(&mut self, tick: Tick) {
        self.rewind_to(tick);
    }
    fn forget(&mut self, tick: Tick) {
        self.forget_before(tick, |_| {});
    }
}

/// The logs of one timeline.
struct Logs {
    poses: Log<Pose>,
    others: Vec<Box<dyn AnyLog>>,
    /// Whether any moving entity may have entered another span since they were last listed.
    stale: bool,
}

impl Logs {
    fn all(&mut self) -> impl Iterator<Item = &mut dyn AnyLog> {
        self.stale = true;
        self.others.iter_mut().map(|log| &mut **log).chain([&mut self.poses as &mut dyn AnyLog])
    }
}

/// Where an entity was drawn before its simulation was corrected. See [`Blender::fade_from`].
pub struct Drawn {
    entity: Entity,
    pose: Pose,
    teleports: Option<u8>,
    timeline: Timeline,
}

/// Blends every registered component, for physics and the network alike.
pub struct Blender {
    rules: Arc<Rules>,
    timelines: [Logs; 2],
    clocks: [f64; CLOCKS],
    fades: BTreeMap<u32, Fade>,
    /// Indices whose picture has changed for a reason other than being on the move.
    touched: Vec<u32>,
}

impl Blender {
    /// Empty logs for the components that `rules` blend.
    pub fn new(rules: Arc<Rules>) -> Self {
        let timelines = [(); 2].map(|()| Logs {
            poses: Log::new(rules.pose_blend),
            others: rules.blended.iter().map(|blended| blended.new_log()).collect(),
            stale: false,
        });
        let (fades, touched) = Default::default();
        Self { rules, timelines, clocks: [0.0; CLOCKS], fades, touched }
    }

    /// Records what changed in the last commit of `world` as the values at `tick`, none of which
    /// began to change before `start`. The local timeline leaves out [`Remote`] entities.
    pub fn record(&mut self, timeline: Timeline, world: &World, tick: Tick, start: Tick) {
        // Its earlier poses were in another frame.
        for index in world.changes_since::<Parent>(world.tick() - 1) {
            if world.entity_at(index).is_some() {
                self.timelines[timeline as usize].poses.forget_index(index);
            }
        }
        self.timelines[timeline as usize]
            .all()
            .for_each(|log| log.record(timeline, world, tick, start));
    }

    /// Starts a timeline of `entity` afresh from its values in `world`, as of `tick`.
    pub fn adopt(&mut self, timeline: Timeline, world: &World, entity: Entity, tick: Tick) {
        self.timelines[timeline as usize].all().for_each(|log| log.adopt(world, entity, tick));
    }

    /// Notes the entities whose appearance `world` has changed after `tick`.
    pub fn touch_changes(&mut self, world: &World, tick: Tick) {
        let shown = self
            .rules
            .shared()
            .iter()
            .filter(|shared| !shared.share().audience.is_for_prediction());
        for shared in shown.filter(|shared| shared.id() != Pose::ID) {
            shared.changes_since(world, tick, &mut self.touched);
        }
        self.touched.extend(world.changes_since::<Remote>(tick));
    }

    /// Notes that whatever is at these indices is to be drawn afresh.
    pub fn touch(&mut self, indices: impl IntoIterator<Item = u32>) {
        self.touched.extend(indices);
    }

    /// Drops repeats from `touched`, which bounds it for a client that never draws.
    fn tidy_touched(&mut self) {
        self.touched.sort_unstable();
        self.touched.dedup();
    }

    /// Forgets what a timeline holds after `tick`.
    pub fn rewind_to(&mut self, timeline: Timeline, tick: Tick) {
        let logs = &mut self.timelines[timeline as usize];
        self.touched.extend(logs.poses.moving());
        logs.all().for_each(|log| log.rewind(tick));
    }

    /// Forgets what no clock at or after `tick` can see on a timeline.
    pub fn forget_before(&mut self, timeline: Timeline, tick: Tick) {
        let logs = &mut self.timelines[timeline as usize];
        logs.poses.forget_before(tick, |index| self.touched.push(index));
        logs.others.iter_mut().for_each(|log| log.forget(tick));
        if self.touched.len() > self.touched.capacity() / 2 {
            self.tidy_touched();
            self.touched.reserve(3 * self.touched.len());
        }
    }

    /// The time on each clock, in ticks.
    pub fn clocks(&self) -> [f64; CLOCKS] {
        self.clocks
    }

    /// Sets the time on one clock, in ticks.
    pub fn set_clock(&mut self, clock: usize, time: f64) {
        let passed_a_tick =
            std::mem::replace(&mut self.clocks[clock], time).floor() != time.floor();
        self.timelines[clock.min(1)].stale |= passed_a_tick;
    }

    /// Lets the fades run for a frame of this many seconds.
    pub fn advance_fades(&mut self, seconds: f32) {
        self.touched.extend(self.fades.keys());
        self.fades.retain(|_, fade| fade.advance(seconds));
    }

    /// The pose log of a timeline.
    pub fn poses(&self, timeline: Timeline) -> &Log<Pose> {
        &self.timelines[timeline as usize].poses
    }

    /// Which log an entity is drawn from, and at which clock.
    fn source(&self, world: &World, entity: Entity) -> (Timeline, usize) {
        match world.get::<OnClock>(entity) {
            Some(clock) => (Timeline::Remote, usize::from(clock.0).clamp(1, CLOCKS - 1)),
            None if world.has::<Remote>(entity) => (Timeline::Remote, 1),
            None => (Timeline::Local, 0),
        }
    }

    /// The `T` of `entity` as it is drawn now. One that has no blend rule is as `world` has it.
    pub fn get<T: Component>(&self, world: &World, entity: Entity) -> Option<T> {
        self.get_at(world, entity, self.clocks[self.clock_of(world, entity)])
    }

    /// Which of the [`clocks`](Self::clocks) `entity` is drawn at.
    pub fn clock_of(&self, world: &World, entity: Entity) -> usize {
        self.source(world, entity).1
    }

    /// As [`get`](Self::get), at another time on the entity's timeline.
    pub(crate) fn get_at<T: Component>(
        &self,
        world: &World,
        entity: Entity,
        time: f64,
    ) -> Option<T> {
        let logs = &self.timelines[self.source(world, entity).0 as usize];
        let mut all =
            logs.others.iter().map(|log| &**log as &dyn Any).chain([&logs.poses as &dyn Any]);
        let held = world.get::<T>(entity)?;
        let blended = all
            .find_map(<dyn Any>::downcast_ref::<Log<T>>)
            .and_then(|log| log.sample(entity, time));
        Some(blended.unwrap_or_else(|| held.clone()))
    }

    /// Where `entity` is drawn now, in the world: blended, faded, and carried by its parents.
    pub fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        let mut pose = self.own_pose(world, entity)?;
        let parents = std::iter::successors(carrier(world, entity), |&child| carrier(world, child));
        for parent in parents.take(MAX_DEPTH) {
            pose = self.own_pose(world, parent).map_or(pose, |parent| parent * pose);
        }
        Some(pose)
    }

    /// The nearest body along a ray, other than that of `ignore`, with each where it is drawn.
    pub fn pick(
        &self,
        game: &Observer,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
        ignore: Option<Entity>,
    ) -> Option<Hit> {
        self.viewpoint(game).raycast(Ray { origin, direction }, reach, &Filter::ignoring(ignore))
    }

    /// The indices that may be drawn elsewhere than their bodies are.
    pub(crate) fn displaced(&self) -> BTreeSet<u32> {
        let moving = self.timelines.iter().flat_map(|logs| logs.poses.moving());
        moving.chain(self.fades.keys().copied()).collect()
    }

    pub(crate) fn own_pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        let pose = self.get::<Pose>(world, entity)?;
        Some(self.fade_of(entity).map_or(pose, |fade| fade.apply(pose)))
    }

    fn fade_of(&self, entity: Entity) -> Option<&Fade> {
        self.fades.get(&entity.index()).filter(|fade| fade.entity == entity)
    }

    /// The move that gives [`pose`](Self::pose) until a clock passes a tick, and that clock: what a
    /// renderer needs to blend by itself. A fading or carried entity has only its present pose.
    pub fn motion(&self, world: &World, entity: Entity) -> Option<(Span<Pose>, usize)> {
        let (timeline, clock) = self.source(world, entity);
        let plain = self.rules.pose_blend.is_smooth
            && self.fade_of(entity).is_none()
            && carrier(world, entity).is_none();
        match self.poses(timeline).span(entity, self.clocks[clock]).filter(|_| plain) {
            Some(Span { from, to, start, end }) => {
                Some((Span { from: *from, to: *to, start, end }, clock))
            }
            None => self
                .pose(world, entity)
                .map(|pose| (Span { from: pose, to: pose, start: Tick(0), end: Tick(0) }, 0)),
        }
    }

    /// Names each index whose [`motion`](Self::motion) or appearance may differ from the last
    /// call's, and says whether its appearance may. Between ticks that is only what fades or is
    /// carried by something that moves.
    pub fn drain_changed(&mut self, world: &World, mut each: impl FnMut(&Self, u32, bool)) {
        self.tidy_touched();
        let mut touched = std::mem::take(&mut self.touched);
        touched.iter().for_each(|&index| each(self, index, true));
        for timeline in [Timeline::Local, Timeline::Remote] {
            if std::mem::take(&mut self.timelines[timeline as usize].stale)
                || !self.rules.pose_blend.is_smooth
            {
                self.poses(timeline).moving().for_each(|index| each(self, index, false));
            }
        }
        if world.query::<&Parent>().count() > 0 {
            let moving = self.timelines.iter().flat_map(|logs| logs.poses.moving());
            for entity in
                moving.chain(touched.iter().copied()).filter_map(|index| world.entity_at(index))
            {
                if carrier(world, entity).is_some() {
                    each(self, entity.index(), false);
                }
                self.each_descendant(world, entity, MAX_DEPTH, &mut each);
            }
        }
        touched.clear();
        self.touched = touched;
    }

    fn each_descendant(
        &self,
        world: &World,
        parent: Entity,
        depth: usize,
        each: &mut impl FnMut(&Self, u32, bool),
    ) {
        for child in world.each_with(Parent(parent)).filter(|_| depth > 0) {
            each(self, child.index(), false);
            self.each_descendant(world, child, depth - 1, each);
        }
    }

    /// Notes where `entity` is drawn, ahead of a change to its past or its timeline.
    pub fn drawn(&self, world: &World, entity: Entity) -> Option<Drawn> {
        let (timeline, clock) = self.source(world, entity);
        let teleports = self.poses(timeline).teleports(entity, self.clocks[clock]);
        Some(Drawn { entity, pose: self.own_pose(world, entity)?, teleports, timeline })
    }

    /// Keeps an entity where it was `drawn` and eases it to where it now is, over at least
    /// `seconds`. It jumps instead if it was teleported, or was wrong by over `snap` metres.
    pub fn fade_from(&mut self, world: &World, drawn: &Drawn, mut seconds: f32, mut snap: f32) {
        let earlier = self.fades.remove(&drawn.entity.index());
        let Some(actual) = self.drawn(world, drawn.entity) else { return };
        if actual.timeline != drawn.timeline {
            // Twice the time between the clocks, so that nothing is seen to move backwards.
            let apart = (self.clocks[0] - self.clocks[1]).abs() as f32 * self.rules.dt();
            (seconds, snap) = (portable::max(seconds, 2.0 * apart), snap + apart * FASTEST_EASED);
        }
        seconds = portable::max(seconds, earlier.map_or(0.0, |fade| fade.seconds_left()));
        self.touched.push(drawn.entity.index());
        if actual.teleports == drawn.teleports
            && actual.pose != drawn.pose
            && actual.pose.distance_to(&drawn.pose) <= snap
        {
            self.fades.insert(
                drawn.entity.index(),
                Fade::between(drawn.entity, drawn.pose, actual.pose, seconds),
            );
        }
    }
}

/// The parent whose frame the pose of `child` is given in. A body's pose is in the world's.
pub(crate) fn carrier(world: &World, child: Entity) -> Option<Entity> {
    world
        .parent(child)
        .filter(|_| !world.has::<crate::Body>(child) && !world.has::<crate::Character>(child))
}
