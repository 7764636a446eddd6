//! Vehicles on cast wheels, and the seats of anything that is ridden.

mod drivetrain;
mod seats;
mod wheels;

pub(crate) use seats::plugin as seats;
pub use seats::{Helm, Ride, Seated, Seats};

use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Vec3, vec3};
use tickwind_sim::{Audience, Body, Collider, Observer, Phase, Rules, Share};
use tickwind_wire::Data;

/// Adds [`Vehicle`] and [`Seats`].
pub fn vehicles(rules: &mut Rules) {
    if !crate::is_added::<Vehicle>(rules) {
        seats(rules);
        rules.share::<Vehicle>(Share::default());
        rules.share::<Dashboard>(Share::default());
        rules.share::<drivetrain::Drivetrain>(Share::to(Audience::Predictors));
        rules.predict(Phase::BeforeBodies, wheels::drive);
    }
}

/// Puts a dynamic body on wheels, each of which is a ray. It faces along its −Z, and is steered by its [`Helm`].
///
/// Springs and brakes are given for each kilogram, so the defaults suit a body of any mass.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// Each two in a row share an axle.
    pub wheels: Vec<Wheel>,
    /// Its engine and gears.
    pub engine: Engine,
    /// How often it bounces on its springs, in Hz. 1.7 unless set; a racing car has 3.
    pub frequency: f32,
    /// The share of critical damping that those have. 0.5 unless set.
    pub damping: f32,
    /// The stiffness of each axle's anti-roll bar, over that of a spring. 0.7 unless set.
    pub anti_roll: f32,
    /// The tyres' friction. The grip is its geometric mean with the ground's. 2.4 unless set, which gives 1.2 on
    /// the usual ground.
    pub friction: f32,
    /// The slip angle at which a tyre grips its hardest, in radians. 0.1 unless set.
    pub slip_angle: f32,
    /// The most that the brakes slow it by, in m/s², if the tyres can. 15 unless set.
    pub brakes: f32,
    /// How far the wheels turn at a crawl, in radians. At speed they turn only as far as they can grip. 0.6 unless set.
    pub steering: f32,
    /// Where tyres push, from 0 at the ground to 1 level with the centre of mass, where they can never tip it over.
    /// 0.7 unless set.
    pub stability: f32,
    /// Its area times its drag coefficient, in m². 1.2 unless set.
    pub drag: f32,
}

/// One wheel of a [`Vehicle`].
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// Where its hub is when the spring is shortest, in the body's frame.
    pub mount: Vec3,
    /// In metres.
    pub radius: f32,
    /// How far it can drop from there, in metres. 0.3 unless set.
    pub travel: f32,
    /// Its share of the steering: 1 at the front, and −1 to steer against that.
    pub steers: f32,
    /// Whether the engine turns it.
    pub is_driven: bool,
    /// Whether the handbrake locks it.
    pub has_handbrake: bool,
}

/// An engine with an automatic gearbox.
#[derive(Data, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Engine {
    /// At its best, in N·m. 300 unless set.
    pub torque: f32,
    /// Revolutions a minute, beyond which it gives none. 6,500 unless set.
    pub max_rpm: f32,
    /// Turns of the engine for each of a wheel, from first gear up. Reverse is as first.
    pub gears: Vec<f32>,
}

impl Default for Engine {
    fn default() -> Self {
        Self { torque: 300.0, max_rpm: 6500.0, gears: vec![13.0, 9.0, 6.8, 5.4] }
    }
}

/// What a [`Vehicle`] is doing, for its picture and its sound. Every client that sees it has this.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dashboard {
    /// From 1 up, or −1 for reverse.
    pub gear: i8,
    /// Hundreds of revolutions a minute.
    pub revs: u8,
    /// How far the wheels are turned to the left, in hundredths of a radian.
    pub steer: i8,
    /// A bit for each of the first 16 wheels that slides or spins.
    pub skids: u16,
}

impl Wheel {
    /// One that is driven, and does not steer.
    pub const fn new(mount: Vec3, radius: f32) -> Self {
        Self { mount, radius, travel: 0.3, steers: 0.0, is_driven: true, has_handbrake: false }
    }
}

/// A car, for [`Vehicle::car_body`].
impl Default for Vehicle {
    fn default() -> Self {
        Self::on_four_wheels(vec3(0.9, -0.1, 1.3), 0.38)
    }
}

impl Vehicle {
    /// A box of 1,200 kg that suits the default.
    pub fn car_body() -> Body {
        let body = Body::dynamic(Collider::Box(vec3(0.85, 0.3, 2.0))).mass(1200.0);
        body.with(|body| body.centre_of_mass = Some(vec3(0.0, -0.15, 0.0)))
    }

    /// With a wheel mounted at each of ±`corner.x` and ±`corner.z`. All are driven, and the front two steer.
    pub fn on_four_wheels(corner: Vec3, radius: f32) -> Self {
        let wheel = |(x, z): (f32, f32)| {
            let wheel = Wheel::new(corner * vec3(x, 1.0, z), radius);
            Wheel { steers: f32::from(z < 0.0), has_handbrake: z > 0.0, ..wheel }
        };
        Self {
            wheels: [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(wheel).into(),
            engine: Engine::default(),
            frequency: 1.7,
            damping: 0.5,
            anti_roll: 0.7,
            friction: 2.4,
            slip_angle: 0.1,
            brakes: 15.0,
            steering: 0.6,
            stability: 0.7,
            drag: 1.2,
        }
    }

    /// Changes any other field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Where each hub is when the body of `entity` is at `pose`, steered and not rolled. Its axle is along X.
    /// A client finds that by its own rays, so wheels cost no bandwidth.
    pub fn hubs<'a>(
        &'a self,
        world: &'a Observer,
        entity: Entity,
        pose: Pose,
    ) -> impl Iterator<Item = Pose> + 'a {
        let steer = world.get::<Dashboard>(entity).map_or(0.0, |it| f32::from(it.steer) / 100.0);
        self.wheels.iter().map(move |wheel| {
            let drop = wheels::cast(world, entity, pose, wheel)
                .map_or(wheel.travel, |hit| hit.distance - wheel.radius);
            let turn = tickwind_math::Quat::from_rotation_y(steer * wheel.steers);
            pose * Pose::new((wheel.mount - Vec3::Y * drop).as_dvec3(), turn)
        })
    }
}
