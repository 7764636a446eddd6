//! The set for a client that follows [cues](super::cues): all that is astir around its player, other players
//! included, and all that lies near that. It is generous, since a touch from outside would cost its whole state.

use super::effort;
use super::reach::{HYSTERESIS, MARGIN, SUDDEN_SPEED};
use super::search::{Chooser, Search, body_of};
use tickwind_math::DVec3;
use tickwind_physics::{BodyKind, Filter};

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
        let (mut low, mut high, mut next) = (DVec3::MAX, DVec3::MIN, 0);
        while next < search.queue.len() {
            let before = (low, high);
            for (at, &member) in search.queue.iter().enumerate().skip(next) {
                let body = body_of(self.simulation, member).filter(|body| {
                    let is_astir = at < steered || body.is_character() || !body.is_asleep();
                    is_astir && body.kind() != BodyKind::Static
                });
                if let Some((from, to)) = body.map(|body| body.bounds()) {
                    (low, high) = (low.min(from - reach), high.max(to + reach));
                }
            }
            next = search.queue.len();
            if (low, high) != before {
                self.list_within(low, high, search);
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

    /// Lists the newcomers in a box, and the former members that are not far outside it.
    fn list_within(&self, low: DVec3, high: DVec3, search: &mut Search) {
        let (world, slack) = (self.simulation.world(), f64::from(HYSTERESIS));
        let filter = Filter::default().without(BodyKind::Static).with_sensors();
        let own = || self.roots().filter_map(|root| body_of(self.simulation, root));
        search.near.clear();
        search.effort += effort::SEARCH;
        self.simulation.physics().bodies_in_box(low - slack, high + slack, &filter, |body| {
            search.effort += 1;
            let Some(entity) = world.entity_at(body.id().0 as u32) else { return };
            let (from, to) = body.bounds();
            let is_near = (from.cmple(high) & to.cmpge(low)).all()
                || self.before.binary_search(&entity).is_ok();
            // What the player can neither see nor touch, as in another zone, has no say in the set.
            let matters = || (self.visible)(entity) || own().any(|it| it.collides_with(body));
            if is_near && !search.holds(entity) && matters() {
                search.near.push((0, entity, true));
            }
        });
    }
}
