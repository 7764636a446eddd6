//! The set that a client can predict exactly: its own entities, and all that they could soon touch.

use super::effort;
use super::search::{Chooser, Search, body_of, island_of};
use smallvec::SmallVec;
use tickwind_ecs::Entity;
use tickwind_math::portable;
use tickwind_physics::{BodyId, BodyKind, Filter};

/// A player's own things are assumed able to set off at this many m/s at any moment.
pub(super) const SUDDEN_SPEED: f32 = 8.0;
/// What any member that may move is assumed to reach beyond its speed, in metres.
pub(super) const MARGIN: f32 = 0.75;
/// A member stays until it is this many metres beyond reach, so that the set does not flicker.
pub(super) const HYSTERESIS: f32 = 2.0;

#[derive(Default)]
pub(super) struct Scratch {
    /// How many metres each island could be shoved, in order of its first body.
    shoves: Vec<(BodyId, f32)>,
    /// The members that were asleep, and safe from any shove, when their turn came.
    undisturbed: Vec<Entity>,
    /// The first bodies of the islands that other players steer, and that are on no course to touch.
    passed_over: Vec<BodyId>,
}

impl Scratch {
    pub fn has_passed_over(&self) -> bool {
        !self.passed_over.is_empty()
    }
}

impl Chooser<'_> {
    /// Leaves in `search` all that is within reach, in whole islands. `None` if that is over the budget
    /// or partly hidden.
    ///
    /// What another player steers cannot be foreseen, so it joins only when it is about to touch.
    pub fn choose_all_in_reach(&self, search: &mut Search) -> Option<()> {
        self.begin(search);
        search.reach.shoves.clear();
        search.reach.undisturbed.clear();
        search.reach.passed_over.clear();
        self.roots().try_for_each(|root| self.admit_island(root, true, search))?;
        let mut roots: SmallVec<[Entity; 8]> = self.roots().collect();
        roots.sort_unstable();
        for pinned in self.pinned().into_iter().filter(|&it| (self.visible)(it)) {
            self.admit_island(pinned, true, search)?;
        }

        let mut next = 0;
        while let Some(&member) = search.queue.get(next) {
            self.look_around(member, roots.binary_search(&member).is_ok(), search);
            for at in 0..search.near.len() {
                let (_, entity, is_on_course) = search.near[at];
                if !search.holds(entity) {
                    self.admit_island(entity, is_on_course, search)?;
                }
            }
            next += 1;
            if next == search.queue.len() {
                self.requeue_the_shoved(search);
            }
        }
        Some(())
    }

    /// Gives another turn to each sleeper that a later member has turned out to be able to shove.
    fn requeue_the_shoved(&self, search: &mut Search) {
        let Scratch { undisturbed, shoves, .. } = &mut search.reach;
        let is_shoved = |it: &mut Entity| self.shove_at(shoves, BodyId(it.index().into())).is_ok();
        search.queue.extend(undisturbed.extract_if(.., is_shoved));
    }

    fn first_of_island(&self, body: BodyId) -> BodyId {
        self.simulation.physics().island_bodies(body).next().unwrap_or(body)
    }

    /// Where the island of `body` is in `shoves`, or else where it belongs and its first body.
    fn shove_at(&self, shoves: &[(BodyId, f32)], body: BodyId) -> Result<usize, (usize, BodyId)> {
        let first = self.first_of_island(body);
        shoves.binary_search_by_key(&first, |shove| shove.0).map_err(|at| (at, first))
    }

    /// Adds `entity` with its island. What another player steers is added only if it `is_wanted`.
    pub(super) fn admit_island(
        &self,
        entity: Entity,
        is_wanted: bool,
        search: &mut Search,
    ) -> Option<()> {
        let id = BodyId(entity.index().into());
        let first = self.first_of_island(id);
        if !is_wanted && search.reach.passed_over.contains(&first) {
            return Some(());
        } else if self.is_too_many(search, self.simulation.physics().island_bodies(id).len()) {
            return None;
        }
        search.group.clear();
        search.group.extend(island_of(self.simulation, entity));
        let in_island = search.group.len();
        search.group.extend((in_island == 0).then_some(entity));
        let is_company = self.complete_group(search);
        if is_company && !is_wanted {
            search.reach.passed_over.push(first);
            return Some(());
        }
        let (start, brought) = (search.queue.len(), search.group.len() > in_island.max(1));
        self.admit_group(search, is_company).then_some(())?;
        // What it has brought along may be in other islands.
        for at in (start..search.queue.len()).filter(|_| brought) {
            let mate = island_of(self.simulation, search.queue[at]).find(|&it| !search.holds(it));
            mate.map_or(Some(()), |mate| self.admit_island(mate, true, search))?;
        }
        Some(())
    }

    /// Lists the newcomers whose bounding boxes `member` can reach, nearest first.
    ///
    /// What it strikes may go as far as it has left to go, and strike something else. So a push is
    /// foreseen along a row of sleeping crates, far faster than any of them moves.
    fn look_around(&self, member: Entity, is_steered: bool, search: &mut Search) {
        let Search { set, near, reach: Scratch { shoves, undisturbed, .. }, effort: spent, .. } =
            search;
        near.clear();
        let (world, physics) = (self.simulation.world(), self.simulation.physics());
        let Some(body) = body_of(self.simulation, member) else { return };
        let shove = self.shove_at(shoves, body.id()).map_or(0.0, |at| shoves[at].1);
        if body.kind() == BodyKind::Static {
            return;
        } else if body.is_asleep() && !is_steered && shove == 0.0 {
            return undisturbed.push(member);
        }
        let own = self.course_of(member, body);
        let walk =
            world.get::<tickwind_sim::Walker>(member).map_or(0.0, |walker| walker.walk.length());
        let travel =
            portable::max(portable::max(own.velocity.length(), walk) * self.horizon, shove);
        let sudden = if is_steered { SUDDEN_SPEED * self.horizon } else { 0.0 };
        let centre = (own.low + own.high) / 2.0;
        let reach =
            own.low.distance(own.high) as f32 / 2.0 + portable::max(travel, sudden) + MARGIN;

        let far = f64::from(reach + HYSTERESIS);
        let filter = Filter::default().without(BodyKind::Static).with_sensors();
        physics.bodies_in_box(centre - far, centre + far, &filter, |other| {
            *spent += 1;
            let Some(entity) = world.entity_at(other.id().0 as u32) else { return };
            // What the player can neither see nor touch, as in another zone, has no say in the set.
            if !(self.visible)(entity) && !body.collides_with(other) {
                return;
            }
            let course = self.course_of(entity, other);
            let left = travel - own.gap(&course, 0.0);
            if left > 0.0 && other.kind() == BodyKind::Dynamic && !other.is_character() {
                match self.shove_at(shoves, other.id()) {
                    Ok(at) => shoves[at].1 = portable::max(shoves[at].1, left),
                    Err((at, first)) => shoves.insert(at, (first, left)),
                }
            }
            if set.binary_search(&entity).is_err() {
                let distance = centre.distance(centre.clamp(course.low, course.high)) as f32;
                let stays = distance <= far as f32 && self.before.binary_search(&entity).is_ok();
                if distance <= reach || stays {
                    let is_on_course = self.is_on_course(&own, (entity, &course), self.horizon);
                    near.push((distance.to_bits(), entity, is_on_course));
                }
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
    use tickwind_sim::{Assets, Body, Collider, PlayerId, Rules, Simulation, Velocity};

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
            let (horizon, lag) = (0.3, 0.2);
            let chooser =
                Chooser { simulation, player, owned, horizon, lag, most: 9, visible, before: &[] };
            chooser.choose_all_in_reach(&mut search).unwrap();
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
