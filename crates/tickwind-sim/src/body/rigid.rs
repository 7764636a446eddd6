//! What a rigid body is made of.

use super::Collider;
use tickwind_ecs::Component;
use tickwind_math::Vec3;
use tickwind_physics::{self as physics, BodyDef, Shape};
use tickwind_wire::Data;

/// What moves a [`Body`].
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// Nothing.
    Static,
    /// Its [`Velocity`](super::Velocity), whatever is in the way.
    Kinematic,
    /// Gravity and contacts.
    Dynamic,
}

/// How the friction or the restitution of two bodies becomes one. Where their rules differ, the later
/// in this list wins.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// √(a·b).
    GeometricMean,
    /// The greater.
    Max,
    /// (a + b) / 2.
    Average,
    /// The lesser.
    Min,
    /// a·b.
    Multiply,
}

impl From<Combine> for physics::Combine {
    fn from(rule: Combine) -> Self {
        match rule {
            Combine::GeometricMean => Self::GeometricMean,
            Combine::Max => Self::Max,
            Combine::Average => Self::Average,
            Combine::Min => Self::Min,
            Combine::Multiply => Self::Multiply,
        }
    }
}

/// Makes an entity solid. Its [`Pose`](tickwind_math::Pose) is its place in the world, even if it
/// has a parent. It is given a pose and a [`Velocity`](super::Velocity) if it has none.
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
    /// In kilograms, in place of what the density gives.
    pub mass: Option<f32>,
    /// In the body's own frame, in place of the middle of its shape. A low one keeps a car upright.
    pub centre_of_mass: Option<Vec3>,
    /// 0.6 unless set.
    pub friction: f32,
    /// The geometric mean unless set.
    pub friction_rule: Combine,
    /// How much of its speed a bounce keeps, from 0, the default, to 1.
    pub restitution: f32,
    /// The greater unless set.
    pub restitution_rule: Combine,
    /// What slows a round shape as it rolls, as a share of its load: about 0.002 for steel on steel and 0.2
    /// in sand. The greater of two bodies' counts. Unless set, a dynamic body has 0.02, as a
    /// tyre on a road does, and others none.
    pub rolling_resistance: Option<f32>,
    /// How fast its surface moves over it, as a conveyor belt's does, in m/s along its own axes.
    pub surface_velocity: Vec3,
    /// Whether it is solid only to what comes down on it from its own +Y, as a platform that is jumped
    /// through from below.
    pub one_way: bool,
    /// Whether its contacts are shown to [`Rules::on_contact`](crate::Rules::on_contact).
    pub custom_contacts: bool,
    /// The share of its speed and spin that it loses each second, roughly. 0 unless set.
    pub damping: f32,
    /// Takes the place of `damping` for its spin alone.
    pub angular_damping: Option<f32>,
    /// How strongly gravity pulls it. 1 unless set.
    pub gravity_scale: f32,
    /// Whether it is swept against moving bodies, as all are against static ones: for bullets.
    pub ccd: bool,
    /// Whether it only reports [`Touch`](super::Touch)es, and stops nothing.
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

/// A dynamic cube, one metre on a side.
impl Default for Body {
    fn default() -> Self {
        Self::dynamic(Collider::Box(Vec3::splat(0.5)))
    }
}

impl Body {
    /// A body that never moves.
    pub const fn fixed(collider: Collider) -> Self {
        Self { kind: BodyKind::Static, ..Self::dynamic(collider) }
    }

    /// A body that keeps whatever [`Velocity`](super::Velocity) it is given.
    pub const fn kinematic(collider: Collider) -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic(collider) }
    }

    /// A body that falls and is pushed.
    pub const fn dynamic(collider: Collider) -> Self {
        Self {
            kind: BodyKind::Dynamic,
            collider,
            density: 1000.0,
            mass: None,
            centre_of_mass: None,
            friction: 0.6,
            friction_rule: Combine::GeometricMean,
            restitution_rule: Combine::Max,
            angular_damping: None,
            restitution: 0.0,
            rolling_resistance: None,
            surface_velocity: Vec3::ZERO,
            one_way: false,
            custom_contacts: false,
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

    /// Sets the rolling resistance.
    #[must_use]
    pub const fn rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance: Some(rolling_resistance), ..self }
    }

    /// Makes it a conveyor belt, whose surface moves at `velocity` along the body's own axes.
    #[must_use]
    pub const fn belt(self, velocity: Vec3) -> Self {
        Self { surface_velocity: velocity, ..self }
    }

    /// Makes it solid only from above.
    #[must_use]
    pub const fn one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Has its contacts shown to [`Rules::on_contact`](crate::Rules::on_contact).
    #[must_use]
    pub const fn custom_contacts(self) -> Self {
        Self { custom_contacts: true, ..self }
    }

    /// Sets the damping.
    #[must_use]
    pub const fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// Sets the damping of its spin alone.
    #[must_use]
    pub const fn angular_damping(self, damping: f32) -> Self {
        Self { angular_damping: Some(damping), ..self }
    }

    /// Sets the mass.
    #[must_use]
    pub const fn mass(self, kilograms: f32) -> Self {
        Self { mass: Some(kilograms), ..self }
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
    pub(super) fn definition(&self, proxy: bool, shape: Shape) -> BodyDef {
        let kind = match self.kind {
            BodyKind::Static => physics::BodyKind::Static,
            BodyKind::Dynamic if !proxy => physics::BodyKind::Dynamic,
            _ => physics::BodyKind::Kinematic,
        };
        let mut definition = BodyDef::new(kind, shape);
        definition.density = self.density;
        definition.friction = self.friction;
        definition.restitution = self.restitution;
        (definition.friction_rule, definition.restitution_rule) =
            (self.friction_rule.into(), self.restitution_rule.into());
        let usual = if self.kind == BodyKind::Dynamic { 0.02 } else { 0.0 };
        definition.rolling_resistance = self.rolling_resistance.unwrap_or(usual);
        definition.surface_velocity = self.surface_velocity;
        (definition.one_way, definition.custom_contacts) = (self.one_way, self.custom_contacts);
        definition.linear_damping = self.damping;
        definition.angular_damping = self.angular_damping.unwrap_or(self.damping);
        if kind == physics::BodyKind::Dynamic
            && (self.mass.is_some() || self.centre_of_mass.is_some())
        {
            let natural = definition.shape.mass_properties(self.density);
            let mut mass = natural.with_mass(self.mass.unwrap_or(natural.mass));
            mass.centre = self.centre_of_mass.unwrap_or(mass.centre);
            definition.mass = Some(mass);
        }
        definition.gravity_scale = self.gravity_scale;
        (definition.ccd, definition.sensor, definition.can_sleep) =
            (self.ccd, self.sensor, self.can_sleep);
        (definition.layers, definition.mask) = (self.layers, self.mask);
        definition.lock_translation = self.lock_translation.into();
        definition.lock_rotation = self.lock_rotation.into();
        definition
    }
}
