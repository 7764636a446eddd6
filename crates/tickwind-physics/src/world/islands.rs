//! Taking an island's state out of one world and laying it over the same bodies in another.

use crate::body::Motion;
use crate::codec::{Reader, Sink};
use crate::contact::Contact;
use crate::joint::JointState;
use crate::sort::CompactSort;
use crate::store::{AwakeIsland, SleepingIsland, Slot};
use crate::{BodyId, BodyKind, JointId, Result, World};
use tickwind_math::{Digest, Pose};

/// The first byte of an encoded island.
const FORMAT: u8 = 1;

/// Everything about an island that a step changes: its bodies' motion, and its contacts and
/// joints with their impulses. Shapes, materials and joint definitions are not in it.
///
/// Equal states have equal bytes, whatever worlds they came from.
#[derive(Clone, Debug, PartialEq)]
pub struct IslandState {
    /// In id order, and not empty. All sleep or none does.
    bodies: Vec<(BodyId, Motion)>,
    /// Sorted, with no slots.
    contacts: Vec<Contact>,
    /// In id order.
    joints: Vec<(JointId, JointState)>,
}

impl IslandState {
    /// One body that sleeps by itself, with no contacts. It finds those again when it wakes.
    pub fn at_rest(id: BodyId, pose: Pose) -> Self {
        let motion = Motion { pose, island: Some(Slot(0)), ..Motion::default() };
        Self { bodies: vec![(id, motion)], contacts: Vec::new(), joints: Vec::new() }
    }

    /// The island's dynamic bodies, in id order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.bodies.iter().map(|(id, _)| *id)
    }

    /// The static and kinematic bodies that it has contacts with, some perhaps more than once.
    pub fn supports(&self) -> impl Iterator<Item = BodyId> {
        self.contacts.iter().map(|contact| contact.pair.ids.1).filter(|&id| !self.contains(id))
    }

    /// The joints on its bodies, in id order.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointId> {
        self.joints.iter().map(|(id, _)| *id)
    }

    /// Whether this is one of its dynamic bodies.
    pub fn contains(&self, id: BodyId) -> bool {
        self.pose(id).is_some()
    }

    /// The pose of one of its dynamic bodies.
    pub fn pose(&self, id: BodyId) -> Option<Pose> {
        let index = self.bodies.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(self.bodies[index].1.pose)
    }

    /// Whether it sleeps.
    pub fn is_asleep(&self) -> bool {
        self.bodies[0].1.island.is_some()
    }

    /// A hash of all that [`to_bytes`](Self::to_bytes) would write.
    pub fn hash(&self) -> u64 {
        let mut digest = Digest::default();
        self.encode(&mut digest);
        digest.finish()
    }

    /// About 80 bytes for each body and 100 to 160 for each contact.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(16 + 96 * self.bodies.len() + 160 * self.contacts.len());
        bytes.push(FORMAT);
        self.encode(&mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The bytes need not be trusted.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader::new(bytes);
        let format = input.u8()?;
        input.require(format == FORMAT, "an island of another format")?;
        let island = Self::decode(&mut input)?;
        input.finish().map(|()| island)
    }

    pub(super) fn encode(&self, out: &mut impl Sink) {
        out.u32(self.bodies.len() as u32);
        for (id, motion) in &self.bodies {
            out.u64(id.0);
            motion.encode(out);
        }
        out.u32(self.contacts.len() as u32);
        self.contacts.iter().for_each(|contact| contact.encode(out));
        out.list(self.joints.iter(), |out, (id, state)| {
            out.u64(id.0);
            state.encode(out);
        });
    }

    pub(super) fn decode(input: &mut Reader) -> Result<Self> {
        let bodies = input.list(|input| Ok((BodyId(input.u64()?), Motion::decode(input)?)))?;
        input.require(!bodies.is_empty(), "an island has no bodies")?;
        input.require(bodies.is_sorted_by(|a, b| a.0 < b.0), "bodies are out of order")?;
        let alike =
            bodies.iter().all(|(_, motion)| motion.island == bodies[0].1.island && !motion.stops);
        input.require(alike, "an island's bodies are in different states")?;
        let contacts = input.list(Contact::decode)?;
        let joints = input.list(|input| Ok((JointId(input.u64()?), JointState::decode(input)?)))?;
        input.require(joints.is_sorted_by(|a, b| a.0 < b.0), "joints are out of order")?;
        let island = Self { bodies, contacts, joints };
        let owned = island.contacts.iter().all(|contact| {
            let (owner, other) = contact.pair.ids;
            island.contains(owner) && (owner < other || !island.contains(other))
        });
        input.require(owned, "a contact does not belong to the island")?;
        input.require(
            island.contacts.is_sorted_by_key(|c| c.pair.ids),
            "contacts are out of order",
        )?;
        Ok(island)
    }
}

impl World {
    /// The state of the island that holds a dynamic body.
    ///
    /// The first question about awake islands after a step looks through all awake contacts. Later
    /// ones cost only the island.
    pub fn island(&self, id: BodyId) -> Option<IslandState> {
        let slot = self.slot_of_kind(id, BodyKind::Dynamic, "dynamic").ok()?;
        match self.store.sleeping_island(slot) {
            Some(island) => Some(self.capture_sleeping(island)),
            None => self.store.awake_island(slot).map(|island| self.capture_awake(island)),
        }
    }

    /// Every awake island, in the order of their lowest ids.
    pub fn awake_islands(&self) -> Vec<IslandState> {
        let mut islands: Vec<_> =
            self.store.awake_islands().map(|island| self.capture_awake(island)).collect();
        islands.compact_sort_by_key(|island| island.bodies[0].0);
        islands
    }

    /// Lays an island's state over dynamic bodies that exist under the same ids, replacing their
    /// contacts. Whatever else was touching them wakes.
    ///
    /// Contacts with supports that this world lacks, or has as dynamic bodies, are left out, and so
    /// are joints that it lacks.
    pub fn restore_island(&mut self, island: &IslandState) -> Result {
        let slots = self.slots_of(island)?;
        slots.iter().for_each(|&slot| self.store.wake(slot));
        let replaced = |c: &Contact| island.contains(c.pair.ids.0) || island.contains(c.pair.ids.1);
        if self.store.contacts().iter().any(replaced) {
            self.store.contacts_mut().0.retain(|contact| !replaced(contact));
        }
        self.lay_island(island)?;
        slots.into_iter().for_each(|slot| self.update_overlaps(slot, true));
        Ok(())
    }

    /// The dynamic bodies of a body's island, in id order; none unless it is dynamic itself. It is
    /// cheaper than [`island`](Self::island).
    #[inline]
    pub fn island_bodies(&self, id: BodyId) -> impl ExactSizeIterator<Item = BodyId> + Clone {
        let slot = self.store.slot(id).ok().filter(|&slot| self.store.broad[slot].dynamic);
        let slots = slot.and_then(|slot| {
            let asleep = self.store.sleeping_island(slot).map(|island| &island.bodies[..]);
            asleep.or_else(|| Some(self.store.awake_island(slot)?.bodies))
        });
        slots.unwrap_or_default().iter().map(|&slot| self.store.bodies[slot].id)
    }

    /// The island's bodies must be awake, and have no contacts.
    pub(super) fn lay_island(&mut self, island: &IslandState) -> Result {
        let slots = self.slots_of(island)?;
        let contacts: Vec<Contact> =
            island.contacts.iter().filter_map(|c| self.adopt(island, c)).collect();
        for (&slot, (_, state)) in slots.iter().zip(&island.bodies) {
            self.store.edit_motion(slot, |motion| *motion = Motion { island: None, ..*state });
        }
        for (id, state) in &island.joints {
            if let Ok(slot) = self.store.joints.slot(*id) {
                self.store.set_joint_state(slot, state);
            }
        }
        if island.is_asleep() {
            self.store
                .put_to_sleep(SleepingIsland { bodies: slots.into(), contacts: contacts.into() });
        } else {
            self.store.add_contacts(&contacts);
        }
        Ok(())
    }

    fn slots_of(&self, island: &IslandState) -> Result<Vec<Slot>> {
        island.bodies().map(|id| self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")).collect()
    }

    /// The contact with this world's slots, if it can stand here.
    fn adopt(&self, island: &IslandState, contact: &Contact) -> Option<Contact> {
        let (owner, other) = contact.pair.ids;
        let mut contact = *contact;
        contact.pair.slots = [self.store.slot(owner).ok()?, self.store.slot(other).ok()?];
        let [a, b] = contact.pair.slots.map(|slot| &self.store.bodies[slot]);
        if island.contains(other) {
            return Some(contact);
        }
        // A sleeper's contact is found through its support's bounds when that support goes away.
        let findable = || {
            let bounds = island.pose(owner).map(|pose| a.bounds_at(&pose));
            bounds.is_some_and(|bounds| self.store.can_rest_on(&bounds, contact.pair.slots[1]))
        };
        (!b.is_dynamic() && (!island.is_asleep() || findable())).then_some(contact)
    }

    fn capture_awake(&self, island: AwakeIsland) -> IslandState {
        self.capture(island.bodies, self.store.contacts_of(island))
    }

    pub(super) fn capture_sleeping(&self, island: &SleepingIsland) -> IslandState {
        self.capture(&island.bodies, island.contacts.iter())
    }

    fn capture<'a>(
        &self,
        slots: &[Slot],
        contacts: impl Iterator<Item = &'a Contact>,
    ) -> IslandState {
        let bodies = slots.iter().map(|&slot| &self.store.bodies[slot]).map(|body| {
            (body.id, Motion { island: body.motion.island.map(|_| Slot(0)), ..body.motion })
        });
        let joints = slots.iter().flat_map(|&slot| self.store.joints.of_body(slot));
        let joints =
            joints.map(|(_, slot)| (self.store.joints[slot].id, self.store.joints[slot].state));
        let mut island = IslandState {
            bodies: bodies.collect(),
            contacts: contacts.copied().collect(),
            joints: joints.collect(),
        };
        island.joints.compact_sort_by_key(|(id, _)| *id);
        island.joints.dedup_by_key(|(id, _)| *id);
        island.contacts.iter_mut().for_each(|contact| contact.pair.slots = [Slot(0); 2]);
        island.bodies.compact_sort_by_key(|(id, _)| *id);
        island.contacts.compact_sort_by_key(|contact| contact.pair.ids);
        island
    }
}
