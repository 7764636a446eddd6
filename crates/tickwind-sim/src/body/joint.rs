//! Joints between bodies.

use super::body_id;
use crate::Observer;
use smallvec::SmallVec;
use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{Pose, Quat, Vec3};
use tickwind_physics::{self as physics, BodyKind, Frames, JointDef, JointId};
use tickwind_wire::Data;

/// What one of a [`Joint`]'s axes allows: in metres and newtons, or radians and newton-metres.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub struct Axis {
    limits: Option<[f32; 2]>,
    spring: Option<[f32; 3]>,
    motor: Option<[f32; 2]>,
}

impl Axis {
    /// Anything.
    pub const FREE: Self = Self { limits: None, spring: None, motor: None };
    /// Nothing.
    pub const LOCKED: Self = Self::limited(0.0, 0.0);

    /// Anything from `low` to `high`. Equal limits lock it there, which is how a wheel is steered.
    pub const fn limited(low: f32, high: f32) -> Self {
        Self { limits: Some([low, high]), ..Self::FREE }
    }

    /// Adds a damped spring towards `target`.
    #[must_use]
    pub const fn sprung(self, target: f32, stiffness: f32, damping: f32) -> Self {
        Self { spring: Some([target, stiffness, damping]), ..self }
    }

    /// Adds a motor that aims for `speed` with at most `max_force`.
    #[must_use]
    pub const fn driven(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some([speed, max_force]), ..self }
    }

    fn definition(self) -> physics::Axis {
        let axis = physics::Axis { limits: self.limits, ..physics::Axis::FREE };
        let axis = self
            .spring
            .map_or(axis, |[target, stiffness, damping]| axis.sprung(target, stiffness, damping));
        self.motor.map_or(axis, |[speed, max_force]| axis.driven(speed, max_force))
    }
}

/// Joins two bodies. Put it on any entity, such as one of the two.
/// It acts while both have a body, and either is dynamic or a [`Character`](crate::Character).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Whose bodies it joins.
    pub entities: [Entity; 2],
    /// Where it is in each body's own frame. The axes are those of the first.
    pub frames: [Pose; 2],
    /// Sliding along X, Y and Z.
    pub linear: [Axis; 3],
    /// Turning about X, Y and Z.
    pub angular: [Axis; 3],
    /// The angle between the two frames' X axes. Free unless set.
    pub cone: Axis,
    /// The distance between the two frames' origins. Free unless set.
    pub distance: Axis,
    /// Whether the two bodies still collide with each other. False unless set.
    pub collide: bool,
    /// The force in N, and the torque in N·m, beyond which it breaks. It never does unless set.
    pub strength: Option<[f32; 2]>,
}

/// Replaces the targets of the angular springs of the entity's [`Joint`], in radians about X, Y and Z.
/// Only those who predict it are sent this, so it suits targets that change on every tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct JointTargets(pub Vec3);

/// An event: a [`Joint`] bore more than its strength, and has been taken from its entity.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Broke {
    /// The entity that had it.
    pub entity: Entity,
    /// What it was.
    pub joint: Joint,
}

impl Joint {
    /// Holds a point of `a` to a point of `b`, with their axes in line.
    pub fn fixed(a: Entity, on_a: Vec3, b: Entity, on_b: Vec3) -> Self {
        let frames = [on_a, on_b].map(|point| Pose::from(point.as_dvec3()));
        let [linear, angular] = [[Axis::LOCKED; 3]; 2];
        let (cone, distance) = (Axis::FREE, Axis::FREE);
        Self {
            entities: [a, b],
            frames,
            linear,
            angular,
            cone,
            distance,
            collide: false,
            strength: None,
        }
    }

    /// Lets it turn every way.
    #[must_use]
    pub fn ball(self) -> Self {
        Self { angular: [Axis::FREE; 3], ..self }
    }

    /// Lets it swing up to `cone` radians from X, and twist about X as `twist` allows, like a shoulder.
    #[must_use]
    pub fn socket(self, cone: f32, twist: Axis) -> Self {
        Self { angular: [twist, Axis::FREE, Axis::FREE], cone: Axis::limited(-cone, cone), ..self }
    }

    /// Frees all but the distance between its two points, which is as `length` allows: equal limits
    /// for a rod, a range for a rope, or a spring. With [`Axis::FREE`] it only keeps the two from colliding.
    #[must_use]
    pub fn distance(self, length: Axis) -> Self {
        Self { linear: [Axis::FREE; 3], distance: length, ..self.ball() }
    }

    /// Lets the two bodies collide with each other.
    #[must_use]
    pub fn colliding(self) -> Self {
        Self { collide: true, ..self }
    }

    /// Lets it turn about X, as `turn` allows.
    #[must_use]
    pub fn hinge(mut self, turn: Axis) -> Self {
        self.angular[0] = turn;
        self
    }

    /// Lets it slide along Y, as `slide` allows. With a hinge, that makes a wheel.
    #[must_use]
    pub fn slider(mut self, slide: Axis) -> Self {
        self.linear[1] = slide;
        self
    }

    /// Turns its axes within each of the two bodies.
    #[must_use]
    pub fn turned(self, in_a: Quat, in_b: Quat) -> Self {
        Self { frames: [self.frames[0].turned(in_a), self.frames[1].turned(in_b)], ..self }
    }

    /// Has it break beyond this force in N, or this torque in N·m.
    #[must_use]
    pub fn breakable(self, force: f32, torque: f32) -> Self {
        Self { strength: Some([force, torque]), ..self }
    }

    fn aimed_at(mut self, targets: Option<Vec3>) -> Self {
        for (axis, target) in self.angular.iter_mut().zip(targets.iter().flat_map(Vec3::to_array)) {
            axis.spring.iter_mut().for_each(|spring| spring[0] = target);
        }
        self
    }

    fn write_to(&self, definition: &mut JointDef) {
        [definition.break_force, definition.break_torque] =
            self.strength.unwrap_or([f32::INFINITY; 2]);
        (definition.cone, definition.distance) =
            (self.cone.definition(), self.distance.definition());
        definition.collide = self.collide;
        definition.frames = Frames::Local(self.frames);
        (definition.linear, definition.angular) =
            (self.linear.map(Axis::definition), self.angular.map(Axis::definition));
    }
}

/// The indices of a joint's two entities, kept beside it so that a body's joints can be looked up.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Holder(u32);

#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Held(u32);

pub(crate) fn joints_at(world: &World, index: u32) -> impl Iterator<Item = Entity> + use<> {
    let joints = world.each_with(Holder(index)).chain(world.each_with(Held(index)));
    joints.collect::<SmallVec<[Entity; 8]>>().into_iter()
}

/// Pushes the joints that the running system has changed, and those of the `bodies` that it has
/// made or redefined, since a joint acts only between bodies of which one is dynamic.
pub(super) fn push_changes(game: &mut Observer, bodies: &[u32]) {
    let mut indices: SmallVec<[u32; 64]> = game.world.take_own_changes::<Joint>().collect();
    indices.extend(game.world.take_own_changes::<JointTargets>());
    indices.extend(bodies.iter().flat_map(|&body| joints_at(&game.world, body)).map(Entity::index));
    indices.into_iter().for_each(|index| push(game, index));
}

pub(super) fn push(game: &mut Observer, index: u32) {
    let Observer { world, physics, .. } = game;
    let (id, entity) = (JointId(index.into()), world.entity_at(index));
    let joint = entity.and_then(|entity| {
        Some(world.get::<Joint>(entity)?.aimed_at(world.get::<JointTargets>(entity).map(|it| it.0)))
    });
    match (entity, joint) {
        (Some(entity), Some(joint)) => {
            _ = world.insert(
                entity,
                (Holder(joint.entities[0].index()), Held(joint.entities[1].index())),
            )
        }
        (Some(entity), None) => _ = (world.remove::<Holder>(entity), world.remove::<Held>(entity)),
        (None, _) => {}
    }
    let kinds = joint.map(|joint| {
        joint.entities.map(|end| {
            physics.body(body_id(end)).filter(|_| world.contains(end)).map(|body| body.kind())
        })
    });
    let joint = joint.filter(|_| {
        kinds
            .is_some_and(|kinds| !kinds.contains(&None) && kinds.contains(&Some(BodyKind::Dynamic)))
    });

    let held = physics.joint(id).map(|held| held.def().clone());
    let wanted = joint.map(|joint| {
        let [a, b] = joint.entities.map(body_id);
        JointDef::fixed(a, b, Pose::IDENTITY).with(|definition| joint.write_to(definition))
    });
    let result = match (held, wanted) {
        (held, wanted) if held == wanted => Ok(()),
        (Some(held), Some(wanted)) if held.bodies == wanted.bodies => {
            physics.edit_joint(id, |definition| *definition = wanted)
        }
        (held, wanted) => {
            let removed = held.map_or(Ok(()), |_| physics.remove_joint(id));
            removed.and_then(|()| wanted.map_or(Ok(()), |wanted| physics.insert_joint(id, wanted)))
        }
    };
    if let (Err(error), Some(entity)) = (result, entity) {
        game.fault(format!("entity {entity} has a bad joint: {error}"));
    }
}
