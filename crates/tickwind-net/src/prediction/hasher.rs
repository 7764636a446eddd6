//! The hash by which a client and the server compare a predicted set.
//!
//! It is a sum with a term for each component of each member, so a term is worked out again only
//! when its component has changed, and then serves every set that has that member.

use super::sync::state_syncs;
use crate::replication::Kinds;
use crate::row_table::RowTable;
use smallvec::SmallVec;
use tickwind_ecs::Entity;
use tickwind_math::Digest;
use tickwind_sim::Simulation;
use tickwind_wire::digest;

#[derive(Default)]
pub(super) struct SetHasher {
    /// The components that only an owner is told of.
    private: Option<Kinds>,
    /// By index, one more than the place in `members`, or 0.
    places: RowTable<u32>,
    members: Vec<Member>,
    changed: Vec<u32>,
}

#[derive(Default)]
struct Member {
    /// Whose terms these are. `None` once it has been despawned or forgotten.
    entity: Option<Entity>,
    /// The kinds whose terms are out of date.
    stale: Kinds,
    /// The sum of the terms that others are told of, and of the private ones.
    sums: [u64; 2],
    /// The kinds that it has, and a term for each, in order.
    present: Kinds,
    terms: SmallVec<[u64; 4]>,
}

impl SetHasher {
    /// Forgets what it holds of these entities.
    pub fn forget<'a>(&mut self, entities: impl Iterator<Item = &'a Entity>) {
        entities.for_each(|entity| self.member(entity.index()).entity = None);
    }

    /// Forgets what the last tick has changed, which is enough if it follows every tick. Says
    /// whether anything may have.
    pub fn follow(&mut self, simulation: &Simulation) -> bool {
        let (world, before) = (simulation.world(), simulation.tick() - 1);
        self.changed.extend(world.spawns_and_despawns_since(before));
        let mut any = self.drain_changed(|member| member.entity = None);
        for (kind, shared) in simulation.rules().shared().iter().enumerate() {
            shared.changes_since(world, before, &mut self.changed);
            any |= self.drain_changed(|member| member.stale |= Kinds::one(kind));
        }
        any || simulation.has_plugin_state()
    }

    fn drain_changed(&mut self, mark: impl Fn(&mut Member)) -> bool {
        let any = !self.changed.is_empty();
        let places = self.changed.drain(..).filter_map(|it| self.places.get(it)?.checked_sub(1));
        places.for_each(|place| mark(&mut self.members[place as usize]));
        any
    }

    /// A hash of all that a player has `owned` and of the other `members`, both in order. What is
    /// owned needs no listing, so a predicted spawn joins the set on both sides by itself.
    pub fn hash(&mut self, simulation: &Simulation, owned: &[Entity], members: &[Entity]) -> u32 {
        let others = members.iter().filter(|member| owned.binary_search(member).is_err());
        let all = owned.iter().map(|&it| (it, 2)).chain(others.map(|&it| (it, 1)));
        let of_plugins = if simulation.has_plugin_state() {
            digest(&state_syncs(simulation, owned, members))
        } else {
            0
        };
        all.fold(of_plugins, |hash, (entity, sums)| {
            let member = self.refreshed(simulation, entity);
            member.iter().flat_map(|it| &it.sums[..sums]).copied().fold(hash, u64::wrapping_add)
        }) as u32
    }

    /// The replicated components that `entity` has.
    pub fn kinds_on(&mut self, simulation: &Simulation, entity: Entity) -> Kinds {
        self.refreshed(simulation, entity).map_or(Kinds::NONE, |member| member.present)
    }

    fn member(&mut self, index: u32) -> &mut Member {
        let place = self.places.slot(index);
        if *place == 0 {
            self.members.push(Member::default());
            *place = self.members.len() as u32;
        }
        &mut self.members[*place as usize - 1]
    }

    /// `None` if the entity is gone.
    fn refreshed(&mut self, simulation: &Simulation, entity: Entity) -> Option<&Member> {
        let (world, rules) = (simulation.world(), simulation.rules());
        let private = *self.private.get_or_insert_with(|| {
            Kinds::matching(rules, |shared| shared.share().audience.is_private())
        });
        let member = self.member(entity.index());
        if member.entity != Some(entity) {
            if !world.contains(entity) {
                return None;
            }
            member.terms.clear();
            (member.entity, member.stale) = (Some(entity), Kinds::ALL);
            (member.present, member.sums) = (Kinds::NONE, [digest(&entity), 0]);
        }
        for kind in std::mem::take(&mut member.stale).iter() {
            let Some(shared) = rules.shared().get(kind) else { break };
            let term = shared.digest(world, entity).map(|value| {
                Digest::new(entity.index().into()).word(kind as u64).word(value).finish()
            });
            let change = term.unwrap_or(0).wrapping_sub(member.replace(kind, term));
            let sum = &mut member.sums[usize::from(private.has(kind))];
            *sum = sum.wrapping_add(change);
        }
        Some(member)
    }
}

impl Member {
    /// Sets or removes the term of `kind`, and returns what it was, or 0.
    fn replace(&mut self, kind: usize, term: Option<u64>) -> u64 {
        let (at, had) = (self.present.rank(kind), self.present.has(kind));
        self.present.set(kind, term.is_some());
        match (had, term) {
            (true, Some(term)) => return std::mem::replace(&mut self.terms[at], term),
            (true, None) => return self.terms.remove(at),
            (false, Some(term)) => self.terms.insert(at, term),
            (false, None) => {}
        }
        0
    }
}
