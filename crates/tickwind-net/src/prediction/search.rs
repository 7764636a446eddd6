//! What both ways of choosing a predicted set are built from: [all within reach](super::reach), and
//! [only what is nearest](super::nearby).

use super::sync::lineage;
use tickwind_ecs::{Component, Entity, Parent};
use tickwind_math::{DVec3, Vec3, portable};
use tickwind_physics::{BodyId, BodyKind, BodyRef};
use tickwind_sim::{Joint, Owner, PlayerId, Simulation, Walker};

/// Has every client that can see an entity predict it, near or far, as suits the ball of a match.
#[derive(Component, Clone, Copy, Debug)]
pub struct AlwaysPredicted;

/// What an awake dynamic body counts for against a set's budget. All else counts for 1.
const AWAKE_COST: usize = 4;
/// What another player steers joins a set when it is on course to come this many metres from a member,
/// and stays until it is on course to keep this far away.
const COMPANY_MARGINS: [f32; 2] = [0.25, 0.6];

pub(super) fn body_of(simulation: &Simulation, entity: Entity) -> Option<BodyRef<'_>> {
    simulation.physics().body(BodyId(entity.index().into()))
}

/// The entities in the island of `entity`, in order; none if it is in none.
pub(super) fn island_of(
    simulation: &Simulation,
    entity: Entity,
) -> impl Iterator<Item = Entity> + Clone {
    let bodies = simulation.physics().island_bodies(BodyId(entity.index().into()));
    bodies.filter_map(|id| simulation.world().entity_at(id.0 as u32))
}

/// Whose set is to be chosen, and within what limits.
pub(super) struct Chooser<'a> {
    pub simulation: &'a Simulation,
    pub player: PlayerId,
    /// In order.
    pub owned: &'a [Entity],
    /// How many seconds ahead a touch must be foreseen to be predicted exactly.
    pub horizon: f32,
    /// How many seconds the client runs ahead of its latest sync.
    pub lag: f32,
    /// The budget besides the player's own entities, in awake bodies.
    pub most: usize,
    pub visible: &'a dyn Fn(Entity) -> bool,
    /// The last answer, in order.
    pub before: &'a [Entity],
}

/// The working memory of a search, and its answer.
#[derive(Default)]
pub(crate) struct Search {
    /// In order.
    pub(super) set: Vec<Entity>,
    /// Whether another player steers any member.
    pub(super) has_company: bool,
    /// What the search cost, as [`effort`](super::effort) counts.
    pub(super) effort: usize,
    /// The set, in the order in which they joined.
    pub(super) queue: Vec<Entity>,
    /// What is to join together or not at all.
    pub(super) group: Vec<Entity>,
    /// Candidates: the bits of each one's distance, and whether it is on course to touch a member.
    pub(super) near: Vec<(u32, Entity, bool)>,
    pub(super) reach: super::reach::Scratch,
    /// What is left of the budget.
    room: usize,
    companions: Vec<Entity>,
}

impl Search {
    pub(super) fn holds(&self, entity: Entity) -> bool {
        self.set.binary_search(&entity).is_ok()
    }
}

/// Where a body is, and where it is going.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub low: DVec3,
    pub high: DVec3,
    pub velocity: Vec3,
}

impl Course {
    /// The metres between their boxes after `seconds`.
    pub fn gap(&self, other: &Self, seconds: f32) -> f32 {
        let shift = ((other.velocity - self.velocity) * seconds).as_dvec3();
        (other.low + shift - self.high).max(self.low - other.high - shift).max(DVec3::ZERO).length()
            as f32
    }

    /// The least gap within `seconds`, to within a quarter of the way that they cover.
    pub fn least_gap(&self, other: &Self, seconds: f32) -> f32 {
        (0..=4)
            .map(|step| self.gap(other, seconds * step as f32 / 4.0))
            .fold(f32::MAX, portable::min)
    }
}

impl Chooser<'_> {
    /// Starts a set with what the player owns, and gives their number.
    pub fn begin(&self, search: &mut Search) -> usize {
        search.set.clear();
        search.set.extend(self.owned);
        search.queue.clone_from(&search.set);
        (search.room, search.has_company) = (self.most.saturating_mul(AWAKE_COST), false);
        search.set.len()
    }

    /// What the player owns or rides in.
    pub fn roots(&self) -> impl Iterator<Item = Entity> {
        self.owned.iter().flat_map(|&owned| lineage(self.simulation.world(), owned))
    }

    pub fn pinned(&self) -> Vec<Entity> {
        self.simulation.world().query::<Entity>().with::<AlwaysPredicted>().entities()
    }

    pub fn course_of(&self, entity: Entity, body: BodyRef<'_>) -> Course {
        let walker = body.is_character().then(|| self.simulation.world().get::<Walker>(entity));
        let ((low, high), walker) = (body.bounds(), walker.flatten());
        Course { low, high, velocity: walker.map_or(body.velocity(), |it| it.actual_velocity()) }
    }

    /// Whether `other` is on course to touch a member within `seconds`.
    pub fn is_on_course(&self, member: &Course, other: (Entity, &Course), seconds: f32) -> bool {
        let margin = COMPANY_MARGINS[usize::from(self.before.binary_search(&other.0).is_ok())];
        member.least_gap(other.1, seconds) < margin
    }

    /// Adds to the search's group all that its entities cannot be predicted without: the bodies and
    /// joints that they are joined to, the players who own them or ride in them, and their
    /// [companions](tickwind_sim::Rules::predict_together). Members and what is hidden are left out.
    ///
    /// Says whether another player steers any of it.
    pub fn complete_group(&self, search: &mut Search) -> bool {
        let (world, game) = (self.simulation.world(), self.simulation.observer());
        let Search { set, group, companions: found, room, effort, .. } = search;
        let has_joints = self.simulation.physics().joints().len() > 0;
        let (given, mut next, mut is_company) = (group.len(), 0, false);
        while let Some(&entity) = group.get(next).filter(|_| next <= given.saturating_add(*room)) {
            if let Some(owner) = world.get::<Owner>(entity).filter(|owner| owner.0 != self.player) {
                is_company = true;
                found.extend(game.player(owner.0));
            }
            // Much may hang from one static body, and none of it feels the rest.
            if body_of(self.simulation, entity).is_none_or(|it| it.kind() != BodyKind::Static) {
                for joint in has_joints.then(|| game.joints_of(entity)).into_iter().flatten() {
                    let ends = world.get::<Joint>(joint).map(|it| it.entities);
                    let moves = |end: &Entity| {
                        body_of(self.simulation, *end)
                            .is_some_and(|it| it.kind() != BodyKind::Static)
                    };
                    found.extend(ends.into_iter().flatten().filter(moves).chain([joint]));
                }
                found.extend(world.each_with(Parent(entity)).filter(|&it| world.has::<Owner>(it)));
            }
            game.rules().list_companions(game, entity, found);
            for other in found.drain(..) {
                let is_new = set.binary_search(&other).is_err() && !group.contains(&other);
                group.extend(
                    (is_new && world.contains(other) && (self.visible)(other)).then_some(other),
                );
            }
            (next, *effort) = (next + 1, *effort + 2);
        }
        is_company
    }

    /// Adds the search's group to its set, unless it is over the budget or partly hidden.
    pub fn admit_group(&self, search: &mut Search, is_company: bool) -> bool {
        let Search { set, queue, group, room, .. } = search;
        group.retain(|member| set.binary_search(member).is_err());
        let cost_of = |&entity: &Entity| match body_of(self.simulation, entity) {
            Some(body) if body.kind() == BodyKind::Dynamic && !body.is_asleep() => AWAKE_COST,
            _ => 1,
        };
        let left = room.checked_sub(group.iter().map(cost_of).sum());
        let Some(left) = left.filter(|_| group.iter().all(|&it| (self.visible)(it))) else {
            return false;
        };
        queue.extend_from_slice(group);
        group.iter().for_each(|&it| set.insert(set.partition_point(|&held| held < it), it));
        (search.room, search.has_company) = (left, search.has_company || is_company);
        true
    }

    /// Whether so many entities could not fit, however cheap they were.
    pub fn is_too_many(&self, search: &Search, count: usize) -> bool {
        count > search.room + search.set.len()
    }
}
