//! What a body is ([`BodyDef`]), and how it is moving ([`Motion`]).

use crate::codec::{Reader, Sink};
use crate::error::{Result, check_pose, check_range, check_vector, invalid};
use crate::geometry::{Aabb, Frame};
use crate::narrow::CONTACT_MARGIN;
use crate::shape::PartId;
use crate::store::Slot;
use crate::{Combine, MassProperties, Material, Shape};
use std::sync::Arc;
use tickwind_math::glam::BVec3;
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Digest, Mat3, Pose, Quat, Vec3};

/// Names a body. The caller chooses it, and it is the only thing by which bodies are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u64);

impl std::fmt::Display for BodyId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyKind {
    /// Nothing does.
    Static,
    /// Its own velocities, which nothing in the world can change.
    Kinematic,
    /// Gravity, forces, contacts and joints.
    Dynamic,
}

/// Everything about a body that its owner chooses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyDef {
    /// What moves it.
    pub kind: BodyKind,
    /// A dynamic body's shape may hold no mesh.
    pub shape: Shape,
    /// Of the shape's origin.
    pub pose: Pose,
    /// Of the centre of mass, in m/s. Zero for a static body.
    pub velocity: Vec3,
    /// About the world's axes, in rad/s. Zero for a static body.
    pub angular_velocity: Vec3,
    /// In kg/m³. The default is 1000, that of water.
    pub density: f32,
    /// Replaces what the shape and the density would give.
    pub mass: Option<MassProperties>,
    /// The coefficient of friction. The default is 0.6.
    pub friction: f32,
    /// The default is the geometric mean.
    pub friction_rule: Combine,
    /// The share of an impact's speed that a bounce keeps, from 0 (the default) to 1.
    pub restitution: f32,
    /// The default is the greater.
    pub restitution_rule: Combine,
    /// What slows a round shape as it rolls, as a share of its load: about 0.002 for steel on steel,
    /// 0.02 for a tyre on a road and 0.2 in sand. The greater of two counts. The default is 0.
    pub rolling_resistance: f32,
    /// How fast its surface moves over it, as a conveyor belt's does, in m/s along its own axes.
    pub surface_velocity: Vec3,
    /// Whether it is solid only to what comes down on it from its own +Y, as a platform that is
    /// jumped through from below.
    pub one_way: bool,
    /// Whether its contacts are shown to [`World::step_editing`](crate::World::step_editing).
    pub custom_contacts: bool,
    /// The rate at which velocity decays, in 1/s. The default is 0.
    pub linear_damping: f32,
    /// The same for angular velocity.
    pub angular_damping: f32,
    /// Multiplies gravity. The default is 1.
    pub gravity_scale: f32,
    /// World axes along which a dynamic body cannot move.
    pub lock_translation: BVec3,
    /// World axes about which a dynamic body cannot turn.
    pub lock_rotation: BVec3,
    /// The layers that the body is on, one to a bit. The default is the first only.
    pub layers: u32,
    /// The layers that it collides with; both bodies must agree. The default is all.
    pub mask: u32,
    /// Whether it is swept against moving bodies too. Against static ones every body is.
    pub ccd: bool,
    /// A sensor reports what overlaps it, and collides with nothing.
    pub sensor: bool,
    /// If false, the body keeps its whole island awake. The default is true.
    pub can_sleep: bool,
    /// Whether it was made by [`Character::body`](crate::Character::body).
    pub(crate) is_character: bool,
}

impl BodyDef {
    /// At rest at the origin, with the defaults.
    pub fn new(kind: BodyKind, shape: Shape) -> Self {
        Self {
            kind,
            shape,
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            density: 1000.0,
            mass: None,
            friction: 0.6,
            friction_rule: Combine::GeometricMean,
            restitution: 0.0,
            restitution_rule: Combine::Max,
            rolling_resistance: 0.0,
            surface_velocity: Vec3::ZERO,
            one_way: false,
            custom_contacts: false,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            lock_translation: BVec3::FALSE,
            lock_rotation: BVec3::FALSE,
            layers: 1,
            mask: u32::MAX,
            ccd: false,
            sensor: false,
            can_sleep: true,
            is_character: false,
        }
    }

    /// The same body with another pose.
    #[must_use]
    pub fn at(self, pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), ..self }
    }

    /// The same body after `change`, for setting fields within an expression.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    #[inline]
    fn material(&self) -> Material {
        let Self { friction, restitution, rolling_resistance, surface_velocity, .. } = *self;
        Material { friction, restitution, rolling_resistance, surface_velocity }
    }

    fn validate(&self) -> Result {
        check_pose(&self.pose)?;
        check_vector("velocity", self.velocity)?;
        check_vector("angular_velocity", self.angular_velocity)?;
        check_range("density", self.density, 1e-6..=1e9)?;
        self.material().validate()?;
        check_range("linear_damping", self.linear_damping, 0.0..=1e6)?;
        check_range("angular_damping", self.angular_damping, 0.0..=1e6)?;
        check_range("gravity_scale", self.gravity_scale, -1e3..=1e3)?;
        let moves = self.velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO;
        if self.kind == BodyKind::Static && moves {
            return Err(invalid("a static body's velocity", "not zero", "zero; make it kinematic"));
        }
        if self.shape.has_mesh() && (self.kind == BodyKind::Dynamic || self.sensor) {
            let need = "solid; `Shape::decompose` makes a solid from a mesh";
            return Err(invalid("the shape of a dynamic body or sensor", "a mesh", need));
        }
        Ok(())
    }

    /// All but the shape, the pose and the velocities.
    pub(crate) fn encode(&self, out: &mut impl Sink) {
        let ([tx, ty, tz], [rx, ry, rz]) =
            (self.lock_translation.into(), self.lock_rotation.into());
        out.u8(self.kind as u8);
        out.u8(self.friction_rule as u8);
        out.u8(self.restitution_rule as u8);
        out.flags([tx, ty, tz, rx, ry, rz]);
        let has_surface = self.rolling_resistance != 0.0 || self.surface_velocity != Vec3::ZERO;
        out.flags([
            self.ccd,
            self.sensor,
            self.can_sleep,
            self.mass.is_some(),
            has_surface,
            self.one_way,
            self.custom_contacts,
            self.is_character,
        ]);
        out.u32(self.layers);
        out.u32(self.mask);
        out.floats([self.density, self.friction, self.restitution]);
        out.floats([self.linear_damping, self.angular_damping, self.gravity_scale]);
        if let Some(mass) = &self.mass {
            out.floats([mass.mass]);
            out.vec3(mass.centre);
            out.floats(mass.inertia.to_cols_array());
        }
        if has_surface {
            out.floats([self.rolling_resistance]);
            out.vec3(self.surface_velocity);
        }
    }

    pub(crate) fn decode(input: &mut Reader, shape: Shape) -> Result<Self> {
        use Combine::{Average, GeometricMean, Max, Min, Multiply};
        let kind = input.choice([BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic])?;
        let (mut def, rules) =
            (Self::new(kind, shape), [GeometricMean, Max, Average, Min, Multiply]);
        (def.friction_rule, def.restitution_rule) = (input.choice(rules)?, input.choice(rules)?);
        let [tx, ty, tz, rx, ry, rz] = input.flags()?;
        (def.lock_translation, def.lock_rotation) = ([tx, ty, tz].into(), [rx, ry, rz].into());
        let (has_mass, has_surface);
        [
            def.ccd,
            def.sensor,
            def.can_sleep,
            has_mass,
            has_surface,
            def.one_way,
            def.custom_contacts,
            def.is_character,
        ] = input.flags()?;
        (def.layers, def.mask) = (input.u32()?, input.u32()?);
        [def.density, def.friction, def.restitution] = input.floats()?;
        [def.linear_damping, def.angular_damping, def.gravity_scale] = input.floats()?;
        if has_mass {
            let ([mass], centre) = (input.floats()?, input.vec3()?);
            let inertia = Mat3::from_cols_array(&input.floats_within(f32::MAX)?);
            def.mass = Some(MassProperties { mass, centre, inertia });
        }
        if has_surface {
            ([def.rolling_resistance], def.surface_velocity) = (input.floats()?, input.vec3()?);
        }
        Ok(def)
    }
}

/// The part of a body that only an edit changes, and what follows from it.
#[derive(Debug)]
pub(crate) struct Traits {
    /// Its pose and velocities are stale; the [`Motion`] has the true ones.
    pub def: BodyDef,
    pub mass: MassProperties,
    /// Along each world axis. Zero where locked, and unless dynamic.
    pub inverse_mass: Vec3,
    /// In the body's frame. Zero unless dynamic.
    pub inverse_inertia: Mat3,
    /// 1 on each world axis that it can turn about, else 0.
    pub turns: Vec3,
    /// Whether its inertia differs with the axis, unlike a ball's or a cube's.
    pub is_uneven: bool,
    /// From the centre of mass to the farthest point.
    pub reach: f32,
    /// The most that the surface advances in any direction, per radian turned. Zero for a ball.
    pub lever: f32,
    pub digest: u64,
}

impl Traits {
    fn new(def: BodyDef) -> Result<Self> {
        def.validate()?;
        let dynamic = def.kind == BodyKind::Dynamic;
        let mass = def.mass.unwrap_or_else(|| def.shape.mass_properties(def.density));
        if dynamic || def.mass.is_some() {
            mass.validate()?;
        }
        // A kinematic body turns about its origin, which is what a door or a platform wants.
        let mass = if dynamic { mass } else { MassProperties::ZERO };
        let free =
            |locks| if dynamic { Vec3::select(locks, Vec3::ZERO, Vec3::ONE) } else { Vec3::ZERO };
        let (reach, even) = (def.shape.reach(mass.centre), mass.inertia.x_axis.x);
        let inner = def.shape.convex().map_or(0.0, |convex| {
            let (centre, radius) = convex.inner_ball();
            max(radius - centre.distance(mass.centre), 0.0)
        });
        let mut digest = Digest::new(def.shape.digest());
        def.encode(&mut digest);
        Ok(Self {
            inverse_mass: free(def.lock_translation) / max(mass.mass, f32::MIN_POSITIVE),
            inverse_inertia: if dynamic {
                mass.inertia.as_dmat3().inverse().as_mat3()
            } else {
                Mat3::ZERO
            },
            turns: free(def.lock_rotation),
            is_uneven: !mass.inertia.abs_diff_eq(Mat3::IDENTITY * even, even * 1e-4),
            lever: max(reach * reach - inner * inner, 0.0).sqrt(),
            digest: digest.finish(),
            def,
            mass,
            reach,
        })
    }
}

/// The part of a body that a step changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// Applied throughout the next step, then cleared.
    pub force: Vec3,
    pub torque: Vec3,
    /// Seconds for which it has been slow enough to sleep.
    pub rest: f32,
    /// Meanwhile, how fast its farthest point changed its velocity in the last step, or zero.
    pub acceleration: f32,
    /// Where its island is stored, while it sleeps.
    pub island: Option<Slot>,
    /// It was moved behind the solver's back, so its contacts must be measured afresh.
    pub disturbed: bool,
    /// A kinematic body that takes part in the next step and then stands still.
    pub stops: bool,
    /// Its mass has changed, so the forces in its contacts are no use for warm starting.
    pub cold: bool,
}

impl Motion {
    /// Whether it sleeps is encoded, but not where.
    pub fn encode(&self, out: &mut impl Sink) {
        let loaded = self.force != Vec3::ZERO || self.torque != Vec3::ZERO;
        let accelerates = self.acceleration != 0.0;
        out.flags([
            self.island.is_some(),
            self.disturbed,
            self.stops,
            loaded,
            self.cold,
            accelerates,
        ]);
        out.pose(&self.pose);
        let ([vx, vy, vz], [wx, wy, wz]) = (self.velocity.into(), self.angular_velocity.into());
        out.floats([vx, vy, vz, wx, wy, wz, self.rest]);
        if loaded {
            out.vec3(self.force);
            out.vec3(self.torque);
        }
        if accelerates {
            out.floats([self.acceleration]);
        }
    }

    /// A sleeper comes back with a placeholder for its island.
    pub fn decode(input: &mut Reader) -> Result<Self> {
        let [asleep, disturbed, stops, loaded, cold, accelerates] = input.flags()?;
        let (pose, velocity, angular_velocity) = (input.pose()?, input.vec3()?, input.vec3()?);
        let [rest] = input.floats()?;
        let [force, torque] = if loaded { [input.vec3()?, input.vec3()?] } else { [Vec3::ZERO; 2] };
        input.require(loaded == ([force, torque] != [Vec3::ZERO; 2]), "a force is zero")?;
        let [acceleration] = if accelerates { input.floats()? } else { [0.0] };
        input.require(accelerates == (acceleration != 0.0), "an acceleration is zero")?;
        let island = asleep.then_some(Slot(0));
        Ok(Self {
            pose,
            velocity,
            angular_velocity,
            force,
            torque,
            rest,
            acceleration,
            island,
            disturbed,
            stops,
            cold,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub id: BodyId,
    pub traits: Arc<Traits>,
    pub motion: Motion,
}

impl Body {
    pub fn new(id: BodyId, def: BodyDef) -> Result<Self> {
        let (pose, velocity, angular_velocity) = (def.pose, def.velocity, def.angular_velocity);
        let motion = Motion { pose, velocity, angular_velocity, ..Motion::default() };
        Ok(Self { id, traits: Arc::new(Traits::new(def)?), motion })
    }

    #[inline]
    pub fn def(&self) -> &BodyDef {
        &self.traits.def
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.traits.def.shape
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.def().kind == BodyKind::Dynamic
    }

    /// A character that has been made kinematic is only a capsule.
    #[inline]
    pub fn is_character(&self) -> bool {
        self.def().is_character && self.is_dynamic()
    }

    #[inline]
    pub fn material_of(&self, part: PartId) -> Material {
        let own = self.shape().has_materials().then(|| self.shape().material_of(part));
        own.flatten().copied().unwrap_or_else(|| self.def().material())
    }

    /// Whether a step has anything to do for it.
    pub fn is_active(&self) -> bool {
        let Motion { velocity, angular_velocity, island, stops, .. } = self.motion;
        match self.def().kind {
            BodyKind::Static => false,
            BodyKind::Kinematic => {
                stops || velocity != Vec3::ZERO || angular_velocity != Vec3::ZERO
            }
            BodyKind::Dynamic => island.is_none(),
        }
    }

    /// From the origin to the centre of mass, along the world's axes.
    #[inline]
    pub fn centre_offset(&self) -> Vec3 {
        let centre = self.traits.mass.centre;
        if centre == Vec3::ZERO { centre } else { self.motion.pose.rotation * centre }
    }

    #[inline]
    pub fn centre(&self) -> DVec3 {
        self.motion.pose.position + self.centre_offset().as_dvec3()
    }

    /// A bound on the speed of any of its points.
    pub fn top_speed(&self) -> f32 {
        self.motion.velocity.length() + self.motion.angular_velocity.length() * self.traits.reach
    }

    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.motion.velocity + self.motion.angular_velocity.cross((point - self.centre()).as_vec3())
    }

    /// About the world's axes, and zero about those that are locked.
    #[inline]
    pub fn inverse_inertia(&self) -> Mat3 {
        let Traits { inverse_inertia, turns, is_uneven, .. } = &*self.traits;
        if !is_uneven {
            return Mat3::from_diagonal(turns * inverse_inertia.x_axis.x);
        }
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(self.motion.pose.rotation);
        let free = Mat3::from_cols(x_axis * turns, y_axis * turns, z_axis * turns);
        free * inverse_inertia * free.transpose()
    }

    /// The most that `dt` seconds of turning can advance its surface, in metres. Spin about an axis
    /// of symmetry advances nothing, which spares a fast wheel a wide search.
    #[inline]
    pub fn swing(&self, dt: f32) -> f32 {
        let (spin, centre) = (self.motion.angular_velocity, self.traits.mass.centre);
        let is_lathed = self.shape().convex().is_some_and(|convex| convex.is_curved());
        let tumble = match is_lathed && centre.x == 0.0 && centre.z == 0.0 {
            true => spin.cross(self.motion.pose.rotation * Vec3::Y),
            false => spin,
        };
        min(tumble.length() * dt, 1.0) * self.traits.lever
    }

    /// The most that its surface advances if it turns about its origin until it has this `rotation`.
    #[inline]
    pub fn swing_to(&self, rotation: Quat) -> f32 {
        // The quaternions are 2 sin(θ/4) apart, so up to half a turn this is no less than θ.
        let angle = 2.25 * (rotation - self.motion.pose.rotation).length();
        angle * (self.traits.lever + self.traits.mass.centre.length())
    }

    /// Two bodies at rest can have a contact only where these boxes overlap.
    #[inline]
    pub fn bounds_at(&self, pose: &Pose) -> Aabb {
        let turned = self.shape().bounds(&Frame::new(Vec3::ZERO, pose.rotation));
        turned.grown(CONTACT_MARGIN / 2.0).placed(pose.position)
    }
}

/// A view of one body in a world.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a>(pub(crate) &'a Body);

impl<'a> BodyRef<'a> {
    /// The id that it was inserted under.
    pub fn id(&self) -> BodyId {
        self.0.id
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.0.def().kind
    }

    /// Whether it only reports what overlaps it.
    pub fn is_sensor(&self) -> bool {
        self.0.def().sensor
    }

    /// Whether it is a [`Character`](crate::Character)'s capsule. Between steps, the velocity of one is
    /// only the change that its next move has yet to take in.
    pub fn is_character(&self) -> bool {
        self.0.is_character()
    }

    /// Its geometry.
    pub fn shape(&self) -> &'a Shape {
        self.0.shape()
    }

    /// The inverse of its inertia, about its centre of mass and along the world's axes.
    pub fn inverse_inertia(&self) -> Mat3 {
        self.0.inverse_inertia()
    }

    /// What it is made of at the [`part`](crate::Hit::part) that a query has found.
    pub fn material_of(&self, part: u32) -> Material {
        let is_compound = matches!(self.shape().geometry(), crate::shape::Geometry::Compound(..));
        let (child, triangle) = if is_compound { (part, 0) } else { (0, part) };
        self.0.material_of(PartId { child, triangle })
    }

    /// Of the shape's origin.
    pub fn pose(&self) -> Pose {
        self.0.motion.pose
    }

    /// Of the centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.0.motion.velocity
    }

    /// About the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.0.motion.angular_velocity
    }

    /// The velocity of the point of the body that is now at `point`.
    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.0.velocity_at(point)
    }

    /// Whether the layers and masks of the two let them collide.
    pub fn collides_with(&self, other: BodyRef<'_>) -> bool {
        let (a, b) = (self.0.def(), other.0.def());
        a.layers & b.mask != 0 && b.layers & a.mask != 0
    }

    /// Only dynamic bodies sleep.
    pub fn is_asleep(&self) -> bool {
        self.0.motion.island.is_some()
    }

    /// In kg. Zero unless dynamic.
    pub fn mass(&self) -> f32 {
        self.0.traits.mass.mass
    }

    /// In the body's own frame. Zero unless dynamic.
    pub fn mass_properties(&self) -> MassProperties {
        self.0.traits.mass
    }

    /// In the world. For a body that is not dynamic, its origin.
    pub fn centre_of_mass(&self) -> DVec3 {
        self.0.centre()
    }

    /// The least and the greatest corner of a box around it, in the world.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        let pose = self.pose();
        let turned = self.shape().bounds(&Frame::new(Vec3::ZERO, pose.rotation));
        (pose.position + turned.min.as_dvec3(), pose.position + turned.max.as_dvec3())
    }

    /// A definition that would make the body as it is now.
    pub fn def(&self) -> BodyDef {
        let Motion { pose, velocity, angular_velocity, .. } = self.0.motion;
        BodyDef { pose, velocity, angular_velocity, ..self.0.def().clone() }
    }
}
