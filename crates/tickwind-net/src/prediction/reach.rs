//! Which entities a client should predict: its own, and all that they could soon touch.

use super::effort;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, portable};
use tickwind_physics::{BodyId, BodyKind, Filter};
use tickwind_sim::{Owner, PlayerId, Simulation, Walker};

/// Has every client that can see an entity predict it, near or far, as suits the ball of a match.
#[derive(Component, Clone, Copy, Debug)]
pub struct AlwaysPredicted;

/// A player's own things are assumed able to set off at this many m/s at any moment.
const SUDDEN_SPEED: f32 = 8.0;
/// What any member that may move is assumed to reach beyond its speed, in metres.
const MARGIN: f32 = 0.75;
/// A member stays until it is this many metres beyond reach, so that the set does not flicker.
const HYSTERESIS: f32 = 2.0;

/// The entities in the island of `entity`, in order; none if it is in none, and `None` if there
/// are more than `most`.
pub(super) fn island_of(
    simulation: &Simulation,
    entity: Entity,
    most: usize,
) -> Option<impl Iterator<Item = Entity> + Clone> {
    let bodies = simulation.physics().island_bodies(BodyId(entity.index().into()));
    (bodies.len() <= most)
        .then(|| bodies.filter_map(|id| simulation.world().entity_at(id.0 as u32)))
}

pub(super) struct Reach<'a> {
    pub simulation: &'a Simulation,
    pub player: PlayerId,
    /// In order.
    pub owned: &'a [Entity],
    /// How many seconds ahead a touch must be foreseen.
    pub horizon: f32,
    /// The most entities besides the player's own.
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
    /// The set, in the order of their turns to look around.
    queue: Vec<Entity>,
    group: Vec<Entity>,
    /// What plugins say belongs with one member.
    companions: Vec<Entity>,
    /// What one member can reach, with the bits of each one's distance.
    near: Vec<(u32, Entity)>,
    /// How many metres each island could be shoved, in order of its first body.
    shoves: Vec<(BodyId, f32)>,
    /// The members that were asleep, and safe from any shove, when their turn came.
    undisturbed: Vec<Entity>,
    /// The most entities that the set may hold.
    limit: usize,
    refused_any: bool,
    /// What the search cost, as [`effort`] counts.
    pub(super) effort: usize,
}

impl Reach<'_> {
    /// Leaves the set in `search`, and says whether it holds all that is within reach. Islands join
    /// whole, nearest first, while they fit and are wholly in view.
    pub fn closure(&self, search: &mut Search) -> bool {
        let world = self.simulation.world();
        search.set.clear();
        search.shoves.clear();
        search.undisturbed.clear();
        search.set.extend(self.owned);
        search.queue.clone_from(&search.set);
        let owned = search.set.len();
        (search.limit, search.refused_any, search.effort) = (self.most + owned, false, 0);
        (0..owned).for_each(|at| self.admit(search.queue[at], search));
        let mut pinned = world.query::<Entity>().with::<AlwaysPredicted>();
        pinned.iter().for_each(|entity| self.admit(entity, search));

        let mut next = 0;
        while next < search.queue.len() && search.set.len() < search.limit {
            self.admit_companions(search.queue[next], search);
            self.look_around(search.queue[next], next < owned, search);
            for at in 0..search.near.len() {
                if search.set.len() == search.limit {
                    search.refused_any = true;
                    break;
                } else if search.set.binary_search(&search.near[at].1).is_err() {
                    self.admit(search.near[at].1, search);
                }
            }
            next += 1;
            if next == search.queue.len() {
                self.requeue_the_shoved(search);
            }
        }
        let joined =
            if self.simulation.physics().joints().len() > 0 { &search.queue[..] } else { &[] };
        let joints = joined.iter().flat_map(|&it| self.simulation.observer().joints_of(it));
        search.set.extend(joints.filter(|&joint| (self.visible)(joint)));
        search.set.sort_unstable();
        search.set.dedup();
        !search.refused_any && next == search.queue.len()
    }

    fn admit_companions(&self, member: Entity, search: &mut Search) {
        let world = self.simulation.observer();
        world.rules().list_companions(world, member, &mut search.companions);
        while let Some(companion) = search.companions.pop() {
            if world.contains(companion) && search.set.binary_search(&companion).is_err() {
                self.admit(companion, search);
            }
        }
    }

    /// Gives another turn to each sleeper that a later member has turned out to be able to shove.
    fn requeue_the_shoved(&self, search: &mut Search) {
        let Search { queue, undisturbed, shoves, .. } = search;
        let is_shoved = |it: &mut Entity| self.shove_at(shoves, BodyId(it.index().into())).is_ok();
        queue.extend(undisturbed.extract_if(.., is_shoved));
    }

    /// Where the island of `body` is in `shoves`, or else where it belongs and its first body.
    fn shove_at(&self, shoves: &[(BodyId, f32)], body: BodyId) -> Result<usize, (usize, BodyId)> {
        let first = self.simulation.physics().island_bodies(body).next().unwrap_or(body);
        shoves.binary_search_by_key(&first, |shove| shove.0).map_err(|at| (at, first))
    }

    /// Adds `entity` with its island, or else nothing.
    fn admit(&self, entity: Entity, search: &mut Search) {
        let Search { set, queue, group, limit, refused_any, .. } = search;
        let Some(island) = island_of(self.simulation, entity, *limit) else {
            return *refused_any = true;
        };
        let members = island.chain([entity]);
        // Another player's input steers what that player owns, so it is needed to predict it.
        let drivers = members.clone().filter_map(|member| {
            let owner = self.simulation.world().get::<Owner>(member)?.0;
            (owner != self.player).then(|| self.simulation.observer().player(owner))?
        });
        group.clear();
        group.extend(members.chain(drivers.filter(|&driver| (self.visible)(driver))));
        group.retain(|member| set.binary_search(member).is_err());
        group.sort_unstable();
        group.dedup();
        if set.len() + group.len() > *limit || !group.iter().all(|&it| (self.visible)(it)) {
            return *refused_any = true;
        }
        queue.extend_from_slice(group);
        group.iter().for_each(|&it| set.insert(set.partition_point(|&held| held < it), it));
    }

    /// Lists the newcomers whose bounding boxes `member` can reach, nearest first.
    ///
    /// What it strikes may go as far as it has left to go, and strike something else. So a push is
    /// foreseen along a row of sleeping crates, far faster than any of them moves.
    fn look_around(&self, member: Entity, owned: bool, search: &mut Search) {
        let Search { set, near, shoves, undisturbed, effort: spent, .. } = search;
        near.clear();
        let (world, physics) = (self.simulation.world(), self.simulation.physics());
        let Some(body) = physics.body(BodyId(member.index().into())) else { return };
        let shove = self.shove_at(shoves, body.id()).map_or(0.0, |at| shoves[at].1);
        if body.kind() == BodyKind::Static {
            return;
        } else if body.is_asleep() && !owned && shove == 0.0 {
            return undisturbed.push(member);
        }
        let speed = world.get::<Walker>(member).map_or(body.velocity().length(), |walker| {
            walker.walk.length() + walker.velocity.length()
        });
        let travel = portable::max(speed * self.horizon, shove);
        let sudden = if owned { SUDDEN_SPEED * self.horizon } else { 0.0 };
        let (from, to) = body.bounds();
        let centre = (from + to) / 2.0;
        let reach = from.distance(to) as f32 / 2.0 + portable::max(travel, sudden) + MARGIN;

        let far = f64::from(reach + HYSTERESIS);
        let filter = Filter::default().without(BodyKind::Static).with_sensors();
        physics.bodies_in_box(centre - far, centre + far, &filter, |other| {
            let (index, (low, high)) = (other.id().0 as u32, other.bounds());
            *spent += 1;
            // What the player can neither see nor touch, as in another zone, has no say in the set.
            if world.entity_at(index).is_some_and(|it| !(self.visible)(it))
                && !body.collides_with(other)
            {
                return;
            }
            let left = travel - (low - to).max(from - high).max(DVec3::ZERO).length() as f32;
            if left > 0.0 && other.kind() == BodyKind::Dynamic {
                match self.shove_at(shoves, other.id()) {
                    Ok(at) => shoves[at].1 = portable::max(shoves[at].1, left),
                    Err((at, first)) => shoves.insert(at, (first, left)),
                }
            }
            if set.binary_search_by_key(&index, |held| held.index()).is_err()
                && let Some(entity) = world.entity_at(index)
            {
                let distance = centre.distance(centre.clamp(low, high)) as f32;
                let stays = distance <= far as f32 && self.before.binary_search(&entity).is_ok();
                near.extend((distance <= reach || stays).then_some((distance.to_bits(), entity)));
            }
        });
        near.sort_unstable();
        *spent += effort::SEARCH + 2 * near.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::{Pose, Vec3, vec3};
    use tickwind_sim::{Assets, Body, Collider, Rules, Velocity};

    #[test]
    fn a_shove_is_foreseen_through_a_sleeper_whose_turn_came_before_the_shovers() {
        let mut rules = Rules::new("plank");
        rules.gravity = Vec3::ZERO;
        let mut simulation = Simulation::start(rules.into(), Assets::default(), 1);
        let mut spawn = |x, z, half| {
            simulation.world_mut().spawn((Pose::at(x, 0.0, z), Body::dynamic(Collider::Box(half))))
        };
        let small = Vec3::splat(0.2);
        let (own, plank) = (spawn(0.0, 1.0, small), spawn(10.0, 0.0, vec3(10.0, 0.2, 0.2)));
        let (shover, beyond) = (spawn(-1.5, 0.0, small), spawn(20.5, 0.0, small));
        (0..120).for_each(|_| simulation.step(&[]).unwrap());

        let set_of = |simulation: &Simulation| {
            let (player, owned, mut search) = (PlayerId(0), &[own], Search::default());
            let visible = &|_| true;
            let reach =
                Reach { simulation, player, owned, horizon: 0.3, most: 9, visible, before: &[] };
            assert!(reach.closure(&mut search));
            search.set
        };
        assert_eq!(set_of(&simulation), [own, plank, shover]);
        simulation
            .world_mut()
            .insert(shover, Velocity { linear: Vec3::X * 8.0, angular: Vec3::ZERO });
        simulation.step(&[]).unwrap();
        assert_eq!(set_of(&simulation), [own, plank, shover, beyond]);
    }
}
