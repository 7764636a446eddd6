//! Pushing bodies.

use super::body_id;
use super::link::pull;
use crate::{Predicted, Remote};
use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::BodyKind;

/// Pushes a dynamic body on every tick, and so keeps it awake, until it is zero or removed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Force {
    /// Through the centre of mass, in N.
    pub linear: Vec3,
    /// About the world's axes, in N·m.
    pub torque: Vec3,
}

/// Something to do to a dynamic body, once the running system's changes have reached it.
#[derive(Clone, Copy)]
pub(crate) struct Push(Entity, Kind);

#[derive(Clone, Copy)]
enum Kind {
    Impulse(Vec3, DVec3),
    AngularImpulse(Vec3),
    Force(Vec3, DVec3),
    Torque(Vec3),
    Support(Vec3, Vec3),
    Drag { grip: Vec3, target: DVec3 },
    Wake,
}

impl Predicted {
    /// Strikes the body of `entity` at `point` with an impulse in N·s, if it is dynamic or a character.
    pub fn apply_impulse(&mut self, entity: Entity, impulse: Vec3, point: DVec3) {
        self.apply_impulse_later(entity, impulse, point);
        self.settle_bodies();
    }

    /// Twists the body of `entity` about the world's axes with an impulse in N·m·s, if it is dynamic.
    pub fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.apply_angular_impulse_later(entity, impulse);
        self.settle_bodies();
    }

    /// As [`apply_impulse`](Self::apply_impulse), when this system ends, so that it can be called
    /// inside a query.
    pub fn apply_impulse_later(&self, entity: Entity, impulse: Vec3, point: DVec3) {
        self.queue(entity, Kind::Impulse(impulse, point));
    }

    /// As [`apply_angular_impulse`](Self::apply_angular_impulse), when this system ends.
    pub fn apply_angular_impulse_later(&self, entity: Entity, impulse: Vec3) {
        self.queue(entity, Kind::AngularImpulse(impulse));
    }

    /// Pushes the body of `entity` at `point` with a force in N through the next step, if it is dynamic or a
    /// character.
    pub fn apply_force(&self, entity: Entity, force: Vec3, point: DVec3) {
        self.queue(entity, Kind::Force(force, point));
    }

    /// The same with a torque about the world's axes, in N·m.
    pub fn apply_torque(&self, entity: Entity, torque: Vec3) {
        self.queue(entity, Kind::Torque(torque));
    }

    /// A force through the centre of mass and a torque, under which the body may fall asleep, and which
    /// do not wake it. They are for what holds it up, such as springs or water.
    pub fn support(&self, entity: Entity, force: Vec3, torque: Vec3) {
        self.queue(entity, Kind::Support(force, torque));
    }

    /// Draws the point `grip` of a dynamic body, given in its own frame, towards `target`, as a hand or
    /// a mouse would. Call it in every tick of the drag.
    pub fn drag(&self, entity: Entity, grip: Vec3, target: DVec3) {
        self.queue(entity, Kind::Drag { grip, target });
    }

    /// Wakes the body of `entity` and its island, when this system ends.
    pub fn wake(&self, entity: Entity) {
        self.queue(entity, Kind::Wake);
    }

    /// The mass of the body of `entity` in kilograms, as of the end of the last system.
    pub fn mass(&self, entity: Entity) -> Option<f32> {
        Some(self.body(entity)?.mass())
    }

    fn queue(&self, entity: Entity, kind: Kind) {
        self.1.borrow_mut().push(Push(entity, kind));
    }

    pub(crate) fn apply_queued_pushes(&mut self) {
        let mut queued = self.1.take();
        queued.drain(..).for_each(|push| self.apply(push));
        self.1.replace(queued);
    }

    fn apply(&mut self, Push(entity, kind): Push) {
        let body = self.body(entity).filter(|_| self.simulates(entity));
        if body.is_none_or(|body| body.kind() != BodyKind::Dynamic) {
            return;
        }
        let (dt, id, physics) = (self.dt(), body_id(entity), &mut self.0.physics);
        let pushed = match kind {
            Kind::Impulse(impulse, point) => physics.apply_impulse(id, impulse, point),
            Kind::AngularImpulse(impulse) => physics.apply_angular_impulse(id, impulse),
            Kind::Force(force, point) => physics.apply_force(id, force, point),
            Kind::Torque(torque) => physics.apply_torque(id, torque),
            Kind::Support(force, torque) => physics.support(id, force, torque),
            Kind::Drag { grip, target } => physics.drag(id, grip, target, dt),
            Kind::Wake => physics.wake(id),
        };
        match pushed {
            Ok(()) => pull(&mut self.0.world, &mut self.0.physics, entity),
            Err(error) => self.fault(format!("entity {entity} cannot be pushed: {error}")),
        }
    }
}

/// Applies each [`Force`] component.
pub(super) fn apply_forces(game: &mut Predicted) {
    for (entity, force) in game.query::<(Entity, &Force)>().without::<Remote>().iter() {
        let centre = game.body(entity).map(|body| body.centre_of_mass()).unwrap_or_default();
        game.apply_force(entity, force.linear, centre);
        game.apply_torque(entity, force.torque);
    }
    game.apply_queued_pushes();
}
