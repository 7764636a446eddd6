//! The set for a client that cannot be exact: what it rides and drives, and what is nearest to that.
//!
//! It is kept small, since it is corrected all the time. Whatever is left out is drawn from snapshots,
//! which shows what others are doing better than a guess would.

use super::effort;
use super::search::{Chooser, Course, Search, body_of};
use tickwind_ecs::Entity;
use tickwind_math::portable;
use tickwind_physics::{BodyKind, Filter};

/// A character is assumed able to turn at any moment, and to walk at this many m/s at least.
const WALKING_SPEED: f32 = 4.0;
/// What is within this many metres of being touched is in the set, and stays for this many more.
const MARGIN: f32 = 0.75;
const HYSTERESIS: f32 = 0.5;
/// How many metres beyond the set other players are looked for, who may be about to push it.
const COMPANY_RING: f32 = 2.0;

impl Chooser<'_> {
    /// Leaves the set in `search`. Islands are cut where the reach or the budget ends.
    pub fn choose_nearby(&self, search: &mut Search) {
        self.begin(search);
        for entity in self.roots().chain(self.pinned()) {
            _ = self.admit_alone(entity, true, search);
        }
        let (cores, mut company) = (search.queue.len(), Vec::new());
        search.near.clear();
        (0..cores).for_each(|at| self.list_neighbours(search.queue[at], search, &mut company));
        search.near.sort_unstable();
        for at in 0..search.near.len() {
            let (_, entity, is_on_course) = search.near[at];
            if !search.holds(entity) && self.admit_alone(entity, is_on_course, search).is_err() {
                break;
            }
        }
        for (entity, course) in company {
            search.effort += search.queue.len() - cores;
            let mut loose = search.queue[cores..].iter().filter_map(|&member| {
                let body =
                    body_of(self.simulation, member).filter(|it| it.kind() == BodyKind::Dynamic)?;
                Some(self.course_of(member, body))
            });
            if !search.holds(entity)
                && loose.any(|it| self.is_on_course(&it, (entity, &course), self.lag))
            {
                _ = self.admit_alone(entity, true, search);
            }
        }
    }

    /// Adds `entity` without its island. What another player steers is added only if it `is_wanted`.
    /// It is an error if there is no room.
    fn admit_alone(&self, entity: Entity, is_wanted: bool, search: &mut Search) -> Result<(), ()> {
        if !(self.visible)(entity) {
            return Ok(());
        }
        search.group.clear();
        search.group.push(entity);
        let is_company = self.complete_group(search);
        ((is_company && !is_wanted) || self.admit_group(search, is_company)).then_some(()).ok_or(())
    }

    /// Lists what `member` may touch before the next sync, and the `characters` that are a little farther.
    fn list_neighbours(
        &self,
        member: Entity,
        search: &mut Search,
        characters: &mut Vec<(Entity, Course)>,
    ) {
        let body = body_of(self.simulation, member).filter(|body| body.kind() != BodyKind::Static);
        let Some(body) = body else { return };
        let own = self.course_of(member, body);
        let swerve = if body.is_character() {
            portable::max(own.velocity.length(), WALKING_SPEED)
        } else {
            0.0
        };
        let reach = swerve * self.lag + MARGIN;
        let (ahead, far) =
            ((own.velocity * self.lag).as_dvec3(), f64::from(reach + HYSTERESIS + COMPANY_RING));
        let (low, high) =
            (own.low.min(own.low + ahead) - far, own.high.max(own.high + ahead) + far);
        let filter = Filter::default().without(BodyKind::Static).with_sensors();
        search.effort += effort::SEARCH;
        self.simulation.physics().bodies_in_box(low, high, &filter, |other| {
            search.effort += 1;
            let entity = self.simulation.world().entity_at(other.id().0 as u32);
            let Some(entity) = entity.filter(|&it| !search.holds(it) && (self.visible)(it)) else {
                return;
            };
            let course = self.course_of(entity, other);
            let stays = if self.before.binary_search(&entity).is_ok() { HYSTERESIS } else { 0.0 };
            let gap = own.gap(&course, 0.0);
            if gap < reach + stays || own.least_gap(&course, self.lag) < MARGIN + stays {
                // Among things that lie within its box, as cargo does, the nearest to its middle come first.
                let apart = (own.low + own.high).distance(course.low + course.high) as f32;
                let is_on_course = self.is_on_course(&own, (entity, &course), self.horizon);
                search.near.push(((gap + 0.01 * apart).to_bits(), entity, is_on_course));
            }
            characters.extend(other.is_character().then_some((entity, course)));
        });
    }
}
