//! Physics as components.
//!
//! The ECS is where a game reads and writes bodies. After each system, what it changed is pushed
//! into the physics world; after each physics step, what moved is pulled back.

mod character;
mod forces;
mod joint;
mod link;
mod queries;

pub(crate) use character::move_characters;
pub use character::{Character, Walker};
pub use forces::Force;
pub(crate) use forces::apply_forces;
pub(crate) use joint::joints_at;
pub use joint::{Axis, Broke, Joint};
pub(crate) use link::{Solid, pull, push_changes, rebuild, refit_models, step};
pub use queries::Filter;

use crate::{Assets, Audience, ModelId, Rules, Share};
use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_physics::{self as physics, BodyDef, BodyId, Shape};
use tickwind_wire::Data;

pub(crate) fn declare(rules: &mut Rules) {
    rules.share::<Body>(Share::default());
    rules.share::<Character>(Share::default());
    rules.share::<Velocity>(Share::to(Audience::Predictors));
    rules.share::<Walker>(Share::to(Audience::Predictors));
    rules.share::<Joint>(Share::default());
    rules.register_component::<Solid>();
    rules.register_component::<joint::Holder>();
    rules.register_component::<joint::Held>();
    rules.share::<Force>(Share::to(Audience::Predictors));
    rules.register::<Broke>();
    rules.register::<Touch>();
    rules.register::<Impact>();
}

/// A shape, about its entity's origin. Lengths are in metres.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Collider {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with these half extents.
    Box(Vec3),
    /// Along Y: the radius, and half the height without the caps.
    Capsule(f32, f32),
    /// Along Y: the radius, and half the height.
    Cylinder(f32, f32),
    /// Pointing up Y: the radius of the base, and half the height.
    Cone(f32, f32),
    /// The hitbox of a [prefab](crate::Observer::prefab), which may be a hull, a compound or a
    /// heightfield. If it has none, its triangles, for bodies that are not dynamic.
    Model(ModelId),
}

impl Collider {
    fn shape(self, assets: &Assets) -> Result<Shape, String> {
        let shape = match self {
            Self::Sphere(radius) => Shape::sphere(radius),
            Self::Box(half) => Shape::cuboid(half),
            Self::Capsule(radius, half_height) => Shape::capsule(radius, half_height),
            Self::Cylinder(radius, half_height) => Shape::cylinder(radius, half_height),
            Self::Cone(radius, half_height) => Shape::cone(radius, half_height),
            Self::Model(id) => return assets.collider(id).map_err(|error| error.to_string()),
        };
        shape.map_err(|error| error.to_string())
    }
}

/// What moves a [`Body`].
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// Nothing.
    Static,
    /// Its [`Velocity`], whatever is in the way.
    Kinematic,
    /// Gravity and contacts.
    Dynamic,
}

/// Makes an entity solid. Its [`Pose`] is its place in the world, even if it
/// has a parent. It is given a pose and a [`Velocity`] if it has none.
///
/// Any field can be changed while the game runs. The body keeps its joints and forces, and goes on
/// touching what it still reaches.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// Its shape.
    pub collider: Collider,
    /// In kg/m³. 1,000 unless set, like water; a hollow crate is about 50.
    pub density: f32,
    /// 0.6 unless set.
    pub friction: f32,
    /// How much of its speed a bounce keeps, from 0, the default, to 1.
    pub restitution: f32,
    /// The share of its speed and spin that it loses each second, roughly. 0 unless set.
    pub damping: f32,
    /// How strongly gravity pulls it. 1 unless set.
    pub gravity_scale: f32,
    /// Whether it is swept against moving bodies, as all are against static ones: for bullets.
    pub ccd: bool,
    /// Whether it only reports [`Touch`]es, and stops nothing.
    pub sensor: bool,
    /// Whether it may fall asleep when it comes to rest. True unless set.
    pub can_sleep: bool,
    /// The layers that it is on, one bit each. The first unless set.
    pub layers: u32,
    /// The layers that it collides with. All unless set.
    pub mask: u32,
    /// Whether it cannot move along each of the world's axes.
    pub lock_translation: [bool; 3],
    /// Whether it cannot turn about each of them.
    pub lock_rotation: [bool; 3],
}

impl Body {
    /// A body that never moves.
    pub const fn fixed(collider: Collider) -> Self {
        Self { kind: BodyKind::Static, ..Self::dynamic(collider) }
    }

    /// A body that keeps whatever [`Velocity`] it is given.
    pub const fn kinematic(collider: Collider) -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic(collider) }
    }

    /// A body that falls and is pushed.
    pub const fn dynamic(collider: Collider) -> Self {
        Self {
            kind: BodyKind::Dynamic,
            collider,
            density: 1000.0,
            friction: 0.6,
            restitution: 0.0,
            damping: 0.0,
            gravity_scale: 1.0,
            ccd: false,
            sensor: false,
            can_sleep: true,
            layers: 1,
            mask: u32::MAX,
            lock_translation: [false; 3],
            lock_rotation: [false; 3],
        }
    }

    /// Sets the density.
    #[must_use]
    pub const fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets the friction.
    #[must_use]
    pub const fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the restitution.
    #[must_use]
    pub const fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets the damping.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Makes it a sensor.
    #[must_use]
    pub const fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Sets the layers that it is on, and those that it collides with. Both bodies must agree.
    #[must_use]
    pub const fn layers(self, layers: u32, mask: u32) -> Self {
        Self { layers, mask, ..self }
    }

    /// Keeps it in its XY plane, turning only about Z, for a 2D game.
    #[must_use]
    pub const fn flat(self) -> Self {
        let lock_rotation = [true, true, self.lock_rotation[2]];
        Self { lock_translation: [false, false, true], lock_rotation, ..self }
    }

    /// Keeps it from turning.
    #[must_use]
    pub const fn upright(self) -> Self {
        Self { lock_rotation: [true; 3], ..self }
    }

    /// Changes any other field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// A `proxy` stands in for a body that another machine simulates.
    fn definition(&self, proxy: bool, assets: &Assets) -> Result<BodyDef, String> {
        let kind = match self.kind {
            BodyKind::Static => physics::BodyKind::Static,
            BodyKind::Dynamic if !proxy => physics::BodyKind::Dynamic,
            _ => physics::BodyKind::Kinematic,
        };
        let mut definition = BodyDef::new(kind, self.collider.shape(assets)?);
        definition.density = self.density;
        definition.friction = self.friction;
        definition.restitution = self.restitution;
        (definition.linear_damping, definition.angular_damping) = (self.damping, self.damping);
        definition.gravity_scale = self.gravity_scale;
        (definition.ccd, definition.sensor, definition.can_sleep) =
            (self.ccd, self.sensor, self.can_sleep);
        (definition.layers, definition.mask) = (self.layers, self.mask);
        definition.lock_translation = self.lock_translation.into();
        definition.lock_rotation = self.lock_rotation.into();
        Ok(definition)
    }
}

/// How fast a [`Body`] moves, along the world's axes. Write it to throw the body.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Of the centre of mass, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}

impl Velocity {
    /// Moving without turning.
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    /// What takes a body whose centre of mass is at its origin from one pose to another in `seconds`.
    pub fn between(from: Pose, to: Pose, seconds: f32) -> Self {
        let turn = to.rotation * from.rotation.conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let angular = if to.rotation == from.rotation { Vec3::ZERO } else { turn / seconds };
        Self { linear: (to.position - from.position).as_vec3() / seconds, angular }
    }
}

/// How often [`Predicted::teleport`](crate::Predicted::teleport) has moved an entity. Nothing is
/// blended across a change in it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Teleports(pub u8);

/// An event: two bodies began or ceased to touch. Systems in [`Phase::Late`](crate::Phase::Late)
/// see it in the same tick. An entity that was despawned ends its touches without one.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Whose bodies they are. A sensor comes first.
    pub entities: [Entity; 2],
    /// Whether the touch began, rather than ended.
    pub began: bool,
    /// How hard a solid touch began, in N·s. [`Impact`] tells of later hits too.
    pub impulse: f32,
}

/// An event: one body hit another at over 0.2 m/s, whether or not they already touched elsewhere.
/// Systems in [`Phase::Late`](crate::Phase::Late) see it in the same tick. Of a pair's hits in one
/// tick, only the fastest is told.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Whose bodies they are. The first is dynamic.
    pub entities: [Entity; 2],
    /// On the first body's surface. For an edge or a face, its middle.
    pub point: DVec3,
    /// Towards the first body.
    pub normal: Vec3,
    /// How fast the surfaces were closing there, along the normal, in m/s.
    pub speed: f32,
    /// How hard the hit was, along the normal, in N·s.
    pub impulse: f32,
}

/// A game may have an `Impact` of its own.
impl Component for Impact {
    const NAME: &'static str = "tickwind::Impact";
}

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose body it is.
    pub entity: Entity,
    /// The point on its surface.
    pub point: DVec3,
    /// The surface's outward direction there.
    pub normal: Vec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
}

impl Hit {
    pub(crate) fn of(hit: &physics::Hit, world: &World) -> Option<Self> {
        let entity = world.entity_at(hit.body.0 as u32)?;
        Some(Self { entity, point: hit.point, normal: hit.normal, distance: hit.distance })
    }
}

/// A body is known to physics by its entity's index, which also orders its contacts.
pub(crate) fn body_id(entity: Entity) -> BodyId {
    BodyId(entity.index().into())
}
