//! Raises the step's events: contacts, then sensors, then broken joints, each in id order.

use super::patches::overlaps;
use crate::contact::Contact;
use crate::sort::CompactSort;
use crate::store::{Slot, Store};
use crate::{BodyId, BodyKind, Event, Impact, World};

#[derive(Default)]
pub(crate) struct Scratch {
    /// The awake pairs that were touching when the step began.
    touching: Vec<(BodyId, BodyId)>,
    before: Vec<[BodyId; 2]>,
    after: Vec<[BodyId; 2]>,
}

impl World {
    pub(super) fn note_touching(&mut self) {
        let touching = &mut self.scratch.report.touching;
        touching.clear();
        touching.extend(self.store.contacts().iter().filter(|c| c.touching).map(|c| c.pair.ids));
        touching.dedup();
    }

    #[inline(never)]
    pub(super) fn report(&mut self) {
        self.events.clear();
        self.store.take_pending_events(&mut self.events);
        self.find_impacts();
        self.report_contacts();
        self.find_knock_on_impacts();
        self.report_sensors();
        self.break_joints();
    }

    fn report_sensors(&mut self) {
        if !self.store.has_sensors() {
            return;
        }
        for index in 0..self.moved.len() {
            let slot = self.store.slot(self.moved[index]).expect("a moved body exists");
            self.update_overlaps(slot, true);
        }
        self.store.take_pending_events(&mut self.events);
    }

    fn report_contacts(&mut self) {
        let mut before = self.scratch.report.touching.iter().peekable();
        let ended = |&(a, b): &(BodyId, BodyId)| Event::ContactEnded { bodies: [a, b] };
        for contacts in self.store.contacts().chunk_by(|a, b| a.pair.ids == b.pair.ids) {
            if !contacts.iter().any(|contact| contact.touching) {
                continue;
            }
            let ids = contacts[0].pair.ids;
            while let Some(parted) = before.next_if(|&&old| old < ids) {
                self.events.push(ended(parted));
            }
            if before.next_if(|&&old| old == ids).is_none() {
                self.events.push(began(&self.store, contacts, &self.impacts));
            }
        }
        self.events.extend(before.map(ended));
    }

    /// Brings one body's overlaps with sensors up to date; if it is not `present`, ends them all.
    pub(crate) fn update_overlaps(&mut self, slot: Slot, present: bool) {
        let (store, Scratch { before, after, .. }) = (&mut self.store, &mut self.scratch.report);
        let body = &store.bodies[slot];
        before.clear();
        before.extend(store.overlaps_of(body.id));
        after.clear();
        if present && store.has_sensors() {
            store.broad.overlapping(&store.broad[slot].bounds, |other| {
                let other = &store.bodies[other];
                let [sensor, visitor] =
                    if body.def().sensor { [body, other] } else { [other, body] };
                let (a, b) = (sensor.def(), visitor.def());
                let can_meet = a.kind != BodyKind::Static || b.kind != BodyKind::Static;
                let agree = a.layers & b.mask != 0 && b.layers & a.mask != 0;
                if a.sensor && !b.sensor && can_meet && agree && overlaps(sensor, visitor) {
                    after.push([sensor.id, visitor.id]);
                }
            });
        }
        before.compact_sort();
        after.compact_sort();
        for &[sensor, body] in before.iter().filter(|pair| after.binary_search(pair).is_err()) {
            store.toggle_overlap([sensor, body]);
            store.raise(Event::SensorLeft { sensor, body });
        }
        for &[sensor, body] in after.iter().filter(|pair| before.binary_search(pair).is_err()) {
            store.toggle_overlap([sensor, body]);
            store.raise(Event::SensorEntered { sensor, body });
        }
    }

    fn break_joints(&mut self) {
        let mut awake = std::mem::take(&mut self.store.joints.awake);
        awake.retain(|&slot| {
            let joint = &self.store.joints[slot];
            let (def, state) = (&joint.def, &joint.state);
            let holds = !joint.can_break
                || (state.force.length() <= def.break_force
                    && state.torque.length() <= def.break_torque);
            if !holds {
                self.events.push(Event::JointBroke { joint: joint.id, bodies: def.bodies });
                self.unjoin(slot);
            }
            holds
        });
        self.store.joints.awake = awake;
    }
}

fn began(store: &Store, contacts: &[Contact], impacts: &[Impact]) -> Event {
    let bodies = contacts[0].pair.ids.into();
    if let Ok(at) = impacts.binary_search_by_key(&bodies, |impact| impact.bodies) {
        let Impact { point, normal, impulse, .. } = impacts[at];
        return Event::ContactBegan { bodies, point, normal, impulse };
    }
    let by_impulse = |a: &&Contact, b: &&Contact| a.total_impulse.total_cmp(&b.total_impulse);
    let hardest = contacts.iter().filter(|c| c.touching).max_by(by_impulse).unwrap_or(&contacts[0]);
    let deepest = hardest.points().iter().min_by(|a, b| a.separation.total_cmp(&b.separation));
    let arm = deepest.unwrap_or(&hardest.points[0]).arm;
    Event::ContactBegan {
        bodies,
        point: store.bodies[hardest.pair.slots[0]].centre() + arm.as_dvec3(),
        normal: hardest.normal,
        impulse: contacts.iter().map(|contact| contact.total_impulse).sum(),
    }
}
