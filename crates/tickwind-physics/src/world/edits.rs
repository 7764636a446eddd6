//! Adding, removing, moving and pushing bodies. Each call checks everything before it changes
//! anything.

use crate::body::{Body, Motion};
use crate::contact::Contact;
use crate::error::{Error, Result, check_point, check_pose, check_time_step, check_vector};
use crate::joint::JointState;
use crate::sort::CompactSort;
use crate::step::are_near;
use crate::store::Slot;
use crate::{BodyDef, BodyId, BodyKind, BodyRef, Event, World};
use tickwind_math::portable::min;
use tickwind_math::{DVec3, Pose, Vec3};

impl World {
    /// Adds a body under an id of the caller's choosing.
    pub fn insert(&mut self, id: BodyId, def: BodyDef) -> Result {
        if self.store.slot(id).is_ok() {
            return Err(Error::DuplicateBody(id));
        }
        let slot = self.store.insert(Body::new(id, def)?);
        self.arrive(slot);
        Ok(())
    }

    /// Adds a body under an id above all that have been used.
    pub fn add(&mut self, def: BodyDef) -> Result<BodyId> {
        let id = BodyId(self.store.next_id());
        self.insert(id, def).map(|()| id)
    }

    /// Removes a body and its joints, and wakes what rested on it.
    pub fn remove(&mut self, id: BodyId) -> Result {
        self.remove_all(&[id])
    }

    /// As [`remove`](Self::remove) for each, with one pass over the awake contacts for them all.
    pub fn remove_all(&mut self, ids: &[BodyId]) -> Result {
        if ids.is_empty() {
            return Ok(());
        }
        let mut slots = ids.iter().map(|&id| self.store.slot(id)).collect::<Result<Vec<_>>>()?;
        slots.compact_sort();
        slots.dedup();
        self.drop_contacts(&slots);
        // Events must come in an order that is the same in every world, which that of slots is not.
        slots.compact_sort_by_key(|&slot| self.store.bodies[slot].id);
        for slot in slots {
            self.update_overlaps(slot, false);
            let joints: Vec<Slot> = self.store.joints.of_body(slot).map(|(_, it)| it).collect();
            joints.into_iter().for_each(|joint| self.unjoin(joint));
            self.store.set_body(slot, None);
        }
        match ids {
            [id] => _ = self.moved.binary_search(id).map(|index| self.moved.remove(index)),
            _ => self.moved.retain(|&id| self.store.slot(id).is_ok()),
        }
        Ok(())
    }

    /// Changes anything about a body: its shape, kind, mass, material or layers. `change` is given
    /// the body as it is now.
    ///
    /// It keeps its joints and the forces applied for the next step, and goes on touching whatever
    /// it still reaches. Only a change of kind, or moving a static body, ends its contacts. A body
    /// that becomes static loses its velocities.
    pub fn edit(&mut self, id: BodyId, change: impl FnOnce(&mut BodyDef)) -> Result {
        let slot = self.store.slot(id)?;
        let old = self.store.bodies[slot].clone();
        let mut def = BodyRef(&old).def().with(change);
        let (kind, was) = (def.kind, old.def().kind);
        if kind == BodyKind::Static && was != BodyKind::Static {
            (def.velocity, def.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        let mut body = Body::new(id, def)?;
        let mass_changed = body.traits.mass != old.traits.mass;
        if kind != was || (kind == BodyKind::Static && body.motion.pose != old.motion.pose) {
            self.drop_contacts(&[slot]);
        } else if kind == BodyKind::Dynamic {
            self.store.wake(slot);
            (body.motion.force, body.motion.torque) = (old.motion.force, old.motion.torque);
            (body.motion.disturbed, body.motion.cold) = (true, old.motion.cold || mass_changed);
        } else {
            let velocities = |it: &Body| (it.motion.velocity, it.motion.angular_velocity);
            body.motion.stops = old.motion.stops && velocities(&body) == velocities(&old);
            self.store.remeasure_contacts_with(slot);
        }
        if mass_changed {
            let joints: Vec<Slot> = self.store.joints.of_body(slot).map(|(_, it)| it).collect();
            joints
                .into_iter()
                .for_each(|it| self.store.set_joint_state(it, &JointState::default()));
        }
        self.store.set_body(slot, Some(body));
        self.arrive(slot);
        Ok(())
    }

    /// Teleports a body, and wakes what it rested with and what it lands on. Setting the pose that
    /// it already has does nothing.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result {
        check_pose(&pose)?;
        let slot = self.store.slot(id)?;
        let bits = |pose: &Pose| {
            (pose.position.to_array().map(f64::to_bits), pose.rotation.to_array().map(f32::to_bits))
        };
        if bits(&self.store.bodies[slot].motion.pose) != bits(&pose) {
            self.teleport(slot, pose);
        }
        Ok(())
    }

    /// Sets the velocity of the centre of mass, in m/s, and the angular velocity, in rad/s.
    pub fn set_velocity(&mut self, id: BodyId, linear: Vec3, angular: Vec3) -> Result {
        check_vector("velocity", linear)?;
        check_vector("angular velocity", angular)?;
        let slot = self.store.slot(id)?;
        let Motion { velocity, angular_velocity, .. } = self.store.bodies[slot].motion;
        if (velocity, angular_velocity) == (linear, angular) {
            return Ok(());
        }
        if self.store.bodies[slot].def().kind == BodyKind::Static {
            return Err(Error::WrongKind { body: id, need: "dynamic or kinematic" });
        }
        self.disturb(slot, |motion| {
            (motion.velocity, motion.angular_velocity, motion.stops) = (linear, angular, false);
        });
        Ok(())
    }

    /// Has a kinematic body reach `target` in the next step, of `dt` seconds, and stop there.
    /// Unlike a teleport, this carries and pushes what it touches.
    pub fn drive_to(&mut self, id: BodyId, target: Pose, dt: f32) -> Result {
        check_pose(&target)?;
        check_time_step(dt)?;
        let slot = self.slot_of_kind(id, BodyKind::Kinematic, "kinematic")?;
        let pose = self.store.bodies[slot].motion.pose;
        let velocity = (target.position - pose.position).as_vec3() / dt;
        check_vector("the velocity that reaches the target", velocity)?;
        let turn = target.rotation * pose.rotation.conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let spin = if target.rotation == pose.rotation { Vec3::ZERO } else { turn / dt };
        self.store.edit_motion(slot, |motion| {
            (motion.velocity, motion.angular_velocity) = (velocity, spin);
            motion.stops |= target != pose;
        });
        Ok(())
    }

    /// Gives a dynamic body a blow, in N·s, at a point in the world.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: Vec3, point: DVec3) -> Result {
        let (slot, moment) = self.moment_of(id, "impulse", impulse, point)?;
        self.kick(slot, impulse, moment)
    }

    /// Gives a dynamic body a twist, in N·m·s, about the world's axes.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: Vec3) -> Result {
        check_vector("angular impulse", impulse)?;
        self.kick(self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")?, Vec3::ZERO, impulse)
    }

    /// Pushes a dynamic body throughout the next step, in N, at a point in the world.
    pub fn apply_force(&mut self, id: BodyId, force: Vec3, point: DVec3) -> Result {
        let (slot, torque) = self.moment_of(id, "force", force, point)?;
        self.exert(slot, force, torque)
    }

    /// Turns a dynamic body throughout the next step, in N·m, about the world's axes.
    pub fn apply_torque(&mut self, id: BodyId, torque: Vec3) -> Result {
        check_vector("torque", torque)?;
        self.exert(self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")?, Vec3::ZERO, torque)
    }

    /// Pushes a dynamic body through its centre of mass and turns it, throughout the next step, as its
    /// ground would: it can fall asleep under that, and if it is asleep nothing happens.
    pub fn support(&mut self, id: BodyId, force: Vec3, torque: Vec3) -> Result {
        let slot = self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")?;
        let body = &self.store.bodies[slot];
        let (force, torque) = (body.motion.force + force, body.motion.torque + torque);
        check_vector("the total force", force)?;
        check_vector("the total torque", torque)?;
        if body.is_active() {
            self.store.edit_motion(slot, |motion| (motion.force, motion.torque) = (force, torque));
        }
        Ok(())
    }

    /// Draws the point `grip` of a dynamic body, given in its own frame, towards `target`, as a
    /// hand or a mouse would. Call it before each step of `dt` seconds.
    pub fn drag(&mut self, id: BodyId, grip: Vec3, target: DVec3, dt: f32) -> Result {
        /// The speed wanted for each metre from the target, in 1/s.
        const EAGERNESS: f32 = 10.0;
        /// In m/s²: enough to lift a few other bodies, but not to crush them.
        const MAX_ACCELERATION: f32 = 200.0;
        check_vector("grip", grip)?;
        check_point("target", target)?;
        check_time_step(dt)?;
        let body = &self.store.bodies[self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")?];
        let point = body.motion.pose.to_world(grip);
        let change = (target - point).as_vec3() * EAGERNESS - body.velocity_at(point);
        let (arm, along) = ((point - body.centre()).as_vec3(), change.normalize_or_zero());
        // Bounding the response over all directions keeps an off-centre grip from oscillating.
        let inertia = body.inverse_inertia();
        let turning: f32 =
            Vec3::AXES.map(|axis| arm.cross(axis)).iter().map(|&t| t.dot(inertia * t)).sum();
        let mass = body.traits.mass.mass;
        let impulse = min(change.length() / (1.0 / mass + turning), MAX_ACCELERATION * mass * dt);
        self.apply_impulse(id, along * impulse, point)
    }

    /// Wakes a body's island, and restarts its wait for sleep.
    pub fn wake(&mut self, id: BodyId) -> Result {
        let slot = self.store.slot(id)?;
        self.rouse(slot);
        Ok(())
    }

    pub(crate) fn slot_of_kind(
        &self,
        id: BodyId,
        kind: BodyKind,
        need: &'static str,
    ) -> Result<Slot> {
        let slot = self.store.slot(id)?;
        let fits = self.store.bodies[slot].def().kind == kind;
        if fits { Ok(slot) } else { Err(Error::WrongKind { body: id, need }) }
    }

    pub(crate) fn teleport(&mut self, slot: Slot, pose: Pose) {
        match self.store.bodies[slot].def().kind {
            BodyKind::Static => self.drop_contacts(&[slot]),
            BodyKind::Kinematic => self.store.wake_resting_on(slot),
            BodyKind::Dynamic => {}
        }
        self.disturb(slot, |motion| motion.pose = pose);
        self.arrive(slot);
    }

    pub(crate) fn rouse(&mut self, slot: Slot) {
        self.store.wake(slot);
        if self.store.bodies[slot].motion.rest != 0.0 {
            self.store.edit_motion(slot, |motion| motion.rest = 0.0);
        }
    }

    fn moment_of(
        &self,
        id: BodyId,
        what: &'static str,
        push: Vec3,
        point: DVec3,
    ) -> Result<(Slot, Vec3)> {
        check_vector(what, push)?;
        check_point("the point", point)?;
        let slot = self.slot_of_kind(id, BodyKind::Dynamic, "dynamic")?;
        Ok((slot, (point - self.store.bodies[slot].centre()).as_vec3().cross(push)))
    }

    fn kick(&mut self, slot: Slot, impulse: Vec3, moment: Vec3) -> Result {
        let body = &self.store.bodies[slot];
        let linear = body.motion.velocity + impulse * body.traits.inverse_mass;
        self.set_velocity(
            body.id,
            linear,
            body.motion.angular_velocity + body.inverse_inertia() * moment,
        )
    }

    fn exert(&mut self, slot: Slot, force: Vec3, torque: Vec3) -> Result {
        if force == Vec3::ZERO && torque == Vec3::ZERO {
            return Ok(());
        }
        let motion = &self.store.bodies[slot].motion;
        let (force, torque) = (motion.force + force, motion.torque + torque);
        check_vector("the total force", force)?;
        check_vector("the total torque", torque)?;
        self.disturb(slot, |motion| (motion.force, motion.torque) = (force, torque));
        Ok(())
    }

    /// Changes a body's motion in a way that its sleep and its contacts did not foresee.
    pub(crate) fn disturb(&mut self, slot: Slot, change: impl FnOnce(&mut Motion)) {
        self.store.wake(slot);
        let dynamic = self.store.bodies[slot].is_dynamic();
        self.store.edit_motion(slot, |motion| {
            (motion.disturbed, motion.rest) = (dynamic, 0.0);
            change(motion);
        });
    }

    /// Forgets all contacts of the bodies in the sorted `slots`, and wakes those on their other sides.
    fn drop_contacts(&mut self, slots: &[Slot]) {
        for &slot in slots {
            if self.store.bodies[slot].is_dynamic() {
                self.store.wake(slot);
            } else {
                self.store.wake_resting_on(slot);
            }
        }
        let is_dropped =
            |contact: &Contact| contact.pair.slots.iter().any(|it| slots.binary_search(it).is_ok());
        if self.store.contacts().iter().any(is_dropped) {
            let contacts = self.store.contacts_mut().0;
            let dropped: Vec<_> = contacts.extract_if(.., |it| is_dropped(it)).collect();
            dropped.iter().flat_map(|contact| contact.pair.slots).for_each(|slot| self.rouse(slot));
            let mut ended: Vec<_> =
                dropped.iter().filter(|c| c.touching).map(|c| c.pair.ids).collect();
            ended.compact_sort();
            ended.dedup();
            ended
                .into_iter()
                .for_each(|ids| self.store.raise(Event::ContactEnded { bodies: ids.into() }));
        }
    }

    /// Lets the world notice a body that has been put somewhere.
    fn arrive(&mut self, slot: Slot) {
        self.rouse_joined(slot);
        self.wake_touched_by(slot);
        self.update_overlaps(slot, true);
    }

    /// An active body finds sleepers in the next step. One that has just been put somewhere and
    /// will not move has to look now.
    fn wake_touched_by(&mut self, slot: Slot) {
        let (store, mut touched) = (&self.store, Vec::new());
        if store.broad[slot].active {
            return;
        }
        store.broad.still_overlapping(&store.broad[slot].bounds, |other| {
            let asleep = store.bodies[other].motion.island.is_some();
            if asleep && self.rules().allow_contact([other, slot]) && are_near(store, other, slot) {
                touched.push(other);
            }
        });
        touched.into_iter().for_each(|sleeper| self.store.wake(sleeper));
    }
}
