//! The set for a client that is relayed [writes](super::writes): all that is astir around its player, other players
//! included, and all that lies near that. It is generous, since a touch from outside would cost its whole state.

use super::effort;
use super::reach::{HYSTERESIS, MARGIN, SUDDEN_SPEED};
use super::search::{Chooser, Search, body_of};
use tickwind_math::DVec3;
use tickwind_physics::{BodyKind, BodyRef, Filter};

#[derive(Clone, Copy, PartialEq)]
struct Area {
    /// All that is in this may be disturbed: by a member that is astir, or by a shove down a row of sleepers.
    inner: Bounds,
    /// What is astir in this may disturb a member.
    outer: Bounds,
}

#[derive(Clone, Copy, PartialEq)]
struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { low: DVec3::MAX, high: DVec3::MIN };

    fn take_in(&mut self, body: BodyRef<'_>, margin: f64) {
        let (low, high) = body.bounds();
        (self.low, self.high) = (self.low.min(low - margin), self.high.max(high + margin));
    }

    fn meets(&self, body: BodyRef<'_>) -> bool {
        let (low, high) = body.bounds();
        (low.cmple(self.high) & high.cmpge(self.low)).all()
    }
}

/// A character may set off at any moment.
fn is_astir(body: BodyRef<'_>) -> bool {
    body.is_character() || !body.is_asleep()
}

impl Chooser<'_> {
    /// Leaves the set in `search`, in whole islands. `None` if it is over the budget or partly hidden.
    pub fn choose_area(&self, search: &mut Search) -> Option<()> {
        self.begin(search);
        self.roots().try_for_each(|root| self.admit_island(root, true, search))?;
        let steered = search.queue.len();
        for pinned in self.pinned().into_iter().filter(|&it| (self.visible)(it)) {
            self.admit_island(pinned, true, search)?;
        }
        let reach = f64::from(SUDDEN_SPEED * self.horizon + MARGIN);
        let (mut area, mut next) = (Area { inner: Bounds::EMPTY, outer: Bounds::EMPTY }, 0);
        while next < search.queue.len() {
            let before = area;
            for (at, &member) in search.queue.iter().enumerate().skip(next) {
                let body =
                    body_of(self.simulation, member).filter(|it| it.kind() != BodyKind::Static);
                let Some(body) = body else { continue };
                let margin = if at < steered || is_astir(body) { reach } else { f64::from(MARGIN) };
                area.inner.take_in(body, margin);
                area.outer.take_in(body, reach);
            }
            next = search.queue.len();
            if area != before {
                self.list_within(area, search);
                for at in 0..search.near.len() {
                    let entity = search.near[at].1;
                    if !search.holds(entity) {
                        self.admit_island(entity, true, search)?;
                    }
                }
            }
        }
        Some(())
    }

    /// Lists the newcomers in an area, and the former members that are not far outside it.
    fn list_within(&self, area: Area, search: &mut Search) {
        let (world, slack) = (self.simulation.world(), f64::from(HYSTERESIS));
        let filter = Filter::default().without(BodyKind::Static).with_sensors();
        let own = || self.roots().filter_map(|root| body_of(self.simulation, root));
        let Bounds { low, high } = area.outer;
        search.near.clear();
        search.effort += effort::SEARCH;
        self.simulation.physics().bodies_in_box(low - slack, high + slack, &filter, |body| {
            search.effort += 1;
            let Some(entity) = world.entity_at(body.id().0 as u32) else { return };
            let bounds = if is_astir(body) { area.outer } else { area.inner };
            let is_near = bounds.meets(body) || self.before.binary_search(&entity).is_ok();
            // What the player can neither see nor touch, as in another zone, has no say in the set.
            let matters = || (self.visible)(entity) || own().any(|it| it.collides_with(body));
            if is_near && !search.holds(entity) && matters() {
                search.near.push((0, entity, true));
            }
        });
    }
}
