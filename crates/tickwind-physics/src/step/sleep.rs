//! Puts to sleep each island whose every body has been slow for long enough.

use super::advance::SLEEP_DELAY;
use crate::World;
use crate::contact::Contact;
use crate::sort::CompactSort;
use crate::store::{Groups, SleepingIsland, Slot};
use tickwind_math::Vec3;

#[derive(Default)]
pub(super) struct Scratch {
    groups: Groups,
    /// For each row, whether the body must stay awake; then, for each group, whether any must.
    restless: Vec<bool>,
}

impl World {
    #[inline(never)]
    pub(super) fn sleep(&mut self) {
        if self.settings.sleep && self.find_restless_islands() {
            self.retire_islands();
        }
    }

    /// Returns whether any island can sleep.
    fn find_restless_islands(&mut self) -> bool {
        let (store, Scratch { groups, restless }) = (&self.store, &mut self.scratch.sleep);
        restless.clear();
        restless.extend(
            store.broad.active.iter().map(|&slot| store.bodies[slot].motion.rest < SLEEP_DELAY),
        );
        // The solver's islands are these, but for any whose joint has just broken, and both halves of that are roused.
        let islands = self.scratch.solver.islands();
        (0..restless.len()).for_each(|row| restless[islands[row] as usize] |= restless[row]);
        if (0..restless.len()).all(|row| restless[islands[row] as usize]) {
            return false;
        }
        groups.reset(restless.len());
        for contact in store.contacts() {
            let slots = contact.pair.slots;
            let [a, b] = slots.map(|slot| &store.broad[slot]);
            restless[a.row as usize] |= contact.touching && contact.belt != Vec3::ZERO;
            if b.dynamic {
                groups.join(a.row, b.row);
            } else if b.active || !store.can_rest_on(&a.bounds, slots[1]) {
                restless[a.row as usize] = true;
            }
        }
        for &joint in &store.joints.awake {
            let [a, b] = store.joints[joint].slots.map(|slot| &store.broad[slot]);
            restless[if a.dynamic { a.row } else { b.row } as usize] |=
                store.joints[joint].is_driven();
            if a.dynamic && b.dynamic {
                groups.join(a.row, b.row);
            } else if a.active && b.active {
                (restless[a.row as usize], restless[b.row as usize]) = (true, true);
            }
        }
        for row in 0..restless.len() {
            restless[groups.find(row as u32) as usize] |= restless[row];
        }
        for row in 0..restless.len() {
            restless[row] = restless[groups.find(row as u32) as usize];
        }
        restless.contains(&false)
    }

    fn retire_islands(&mut self) {
        let Scratch { groups, restless } = &mut self.scratch.sleep;
        let (contacts, broad) = self.store.contacts_mut();
        let mut bodies: Vec<(u32, Slot)> = (0..)
            .zip(&broad.active)
            .filter(|(row, _)| !restless[*row as usize])
            .map(|(row, &slot)| (groups.find(row), slot))
            .collect();
        let owner = |contact: &Contact| broad[contact.pair.slots[0]].row;
        let mut retired: Vec<(u32, Contact)> = contacts
            .extract_if(.., |contact| !restless[owner(contact) as usize])
            .map(|contact| (groups.find(owner(&contact)), contact))
            .collect();
        bodies.compact_sort_by_key(|(group, _)| *group);
        retired.compact_sort_by_key(|(group, _)| *group);

        let mut retired = &retired[..];
        for members in bodies.chunk_by(|a, b| a.0 == b.0) {
            let own;
            (own, retired) =
                retired.split_at(retired.partition_point(|(group, _)| *group == members[0].0));
            for &(_, slot) in members {
                self.moved.push(self.store.bodies[slot].id);
                self.store.edit_motion(slot, |motion| {
                    (motion.velocity, motion.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
                });
            }
            self.store.put_to_sleep(SleepingIsland {
                bodies: members.iter().map(|(_, slot)| *slot).collect(),
                contacts: own.iter().map(|(_, contact)| *contact).collect(),
            });
        }
        self.moved.sort();
        self.moved.dedup();
    }
}
