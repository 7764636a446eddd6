//! Water, and what floats, swims and sails in it.

mod buoyancy;
mod hull;
mod swimming;

pub use swimming::Swimmer;

use crate::Helm;
use std::f64::consts::TAU;
use tickwind_ecs::{Component, Entity};
use tickwind_math::portable::{self, sin_cos};
use tickwind_math::{DVec3, Pose, Quat, Vec2, Vec3, vec2};
use tickwind_sim::{Audience, Authority, Observer, Phase, Predicted, Remote, Rules, Share};
use tickwind_wire::Data;

/// Of each of the three sines that make waves: its share of the height, its wavenumber and its frequency over the
/// first's, and its angle to that. The frequencies are as on deep water, and all repeat within two turns of the first.
/// `waves.wgsl` has the same.
const HARMONICS: [[f32; 4]; 3] =
    [[0.62, 1.0, 1.0, 0.0], [0.26, 2.25, 1.5, 0.7], [0.12, 4.0, 2.0, -0.9]];
/// The gravity that sets the speed of waves, in m/s².
const WAVE_GRAVITY: f32 = 9.81;

/// Adds [`Water`], [`Swimmer`], [`Propeller`] and [`Seats`](crate::Seats).
pub fn water(rules: &mut Rules) {
    if !crate::is_added::<Water>(rules) {
        crate::vehicles::seats(rules);
        crate::support::plugin(rules);
        rules.share::<Water>(Share::to(Audience::Everyone));
        rules.share::<Swimmer>(Share::to(Audience::Predictors));
        rules.share::<Propeller>(Share::to(Audience::Predictors));
        rules.on_server(Phase::BeforeCharacters, follow_poses);
        rules.predict(Phase::BeforeCharacters, swimming::swim);
        rules.predict(Phase::BeforeCharacters, propel);
        rules.predict(Phase::BeforeBodies, buoyancy::float);
        rules.predict(Phase::BeforeCharacters, buoyancy::wake_on_change);
    }
}

/// A box of water, along the world's axes. It needs no other component. Where two overlap, the first counts.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The middle of its surface, when that is still. If its entity has a [`Pose`], this follows that.
    pub surface: DVec3,
    /// Half its size along X and Z, in metres.
    pub half_size: Vec2,
    /// In metres.
    pub depth: f32,
    /// In kg/m³. 1,000 unless set.
    pub density: f32,
    /// How fast it flows, in m/s.
    pub current: Vec3,
    /// None unless set.
    pub waves: Waves,
    /// How thick it is. 1 unless set; mud has 10.
    pub drag: f32,
}

/// The waves of a [`Water`].
#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub struct Waves {
    /// From the lowest trough to the highest crest, in metres.
    pub height: f32,
    /// From one of the main crests to the next, in the way that they travel, along X and Z.
    pub length: Vec2,
}

impl Waves {
    /// Half their height, and the main sine's wavenumber along X and Z and its phase at the water's middle.
    pub fn at(&self, seconds: f64) -> [f32; 4] {
        let length = self.length.length();
        if self.height == 0.0 || length == 0.0 {
            return [0.0; 4];
        }
        let number = self.length * (TAU as f32 / (length * length));
        let phase =
            (seconds * f64::from((WAVE_GRAVITY * number.length()).sqrt())).rem_euclid(2.0 * TAU);
        [self.height / 2.0, number.x, number.y, phase as f32]
    }
}

/// A [`Water`]'s surface at one moment.
pub(crate) struct Surface {
    /// Of each sine: its amplitude, its wavenumber and its phase.
    sines: Option<[(f32, Vec2, f32); 3]>,
}

impl Surface {
    /// How far above the still level it is, at an offset from the middle.
    fn rise(&self, offset: Vec2) -> f32 {
        self.sines.map_or(0.0, |sines| {
            sines
                .iter()
                .map(|&(size, number, phase)| size * portable::sin(number.dot(offset) - phase))
                .sum()
        })
    }
}

/// A pond 10 m wide and 2 m deep.
impl Default for Water {
    fn default() -> Self {
        Self::new(DVec3::ZERO, Vec2::splat(5.0), 2.0)
    }
}

/// So that a level can place one.
fn follow_poses(game: &mut Authority) {
    for (pose, mut water) in game.query::<(&Pose, &mut Water)>().iter() {
        if water.surface != pose.position {
            water.surface = pose.position;
        }
    }
}

impl Water {
    /// Still, fresh water.
    pub fn new(surface: DVec3, half_size: Vec2, depth: f32) -> Self {
        Self {
            surface,
            half_size,
            depth,
            density: 1000.0,
            current: Vec3::ZERO,
            waves: Waves::default(),
            drag: 1.0,
        }
    }

    /// Sets the waves.
    #[must_use]
    pub fn waves(self, height: f32, length: Vec2) -> Self {
        Self { waves: Waves { height, length }, ..self }
    }

    /// Sets the current.
    #[must_use]
    pub fn current(self, current: Vec3) -> Self {
        Self { current, ..self }
    }

    /// How far below the surface a point is, after `seconds` of the match. It is negative above the water, and
    /// `None` beside it or under it.
    pub fn depth_at(&self, point: DVec3, seconds: f64) -> Option<f32> {
        let offset = (point - self.surface).as_vec3();
        self.is_around(point)
            .then(|| self.surface_at(seconds).rise(vec2(offset.x, offset.z)) - offset.y)
    }

    fn is_around(&self, point: DVec3) -> bool {
        let offset = (point - self.surface).as_vec3();
        vec2(offset.x, offset.z).abs().cmple(self.half_size).all() && offset.y >= -self.depth
    }

    fn surface_at(&self, seconds: f64) -> Surface {
        let [size, x, z, phase] = self.waves.at(seconds);
        let sine = |[share, number, rate, angle]: [f32; 4]| {
            let (sin, cos) = sin_cos(angle);
            (size * share, vec2(cos, sin).rotate(vec2(x, z)) * number, phase * rate)
        };
        Surface { sines: (size != 0.0).then(|| HARMONICS.map(sine)) }
    }
}

/// The first water that a point is in, and how deep.
fn water_at(game: &Observer, point: DVec3) -> Option<(Water, f32)> {
    let mut waters = game.query::<&Water>();
    waters
        .iter()
        .find_map(|it| Some((*it, it.depth_at(point, seconds(game)).filter(|&depth| depth > 0.0)?)))
}

fn seconds(game: &Observer) -> f64 {
    (game.tick().0 - 1) as f64 / f64::from(game.rules().tick_rate)
}

/// Drives a floating body along its −Z while it is under water, as its [`Helm`] says. It steers by swivelling.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Propeller {
    /// Where it is, in the body's frame.
    pub at: Vec3,
    /// At full throttle, in newtons. Astern it gives half.
    pub thrust: f32,
    /// How far it swivels, in radians. 0.4 unless set.
    pub swivel: f32,
}

impl Propeller {
    /// One at this place, of this strength.
    pub const fn new(at: Vec3, thrust: f32) -> Self {
        Self { at, thrust, swivel: 0.4 }
    }
}

fn propel(game: &mut Predicted) {
    for (entity, propeller, helm) in
        game.query::<(Entity, &Propeller, &Helm)>().without::<Remote>().iter()
    {
        let helm = helm.within_bounds();
        let Some(body) = game.body(entity).filter(|_| helm.throttle != 0.0) else { continue };
        if water_at(game, body.pose().to_world(propeller.at)).is_some() {
            let swivel = Quat::from_rotation_y(helm.steer * propeller.swivel);
            let push = body.pose().rotation
                * swivel
                * Vec3::NEG_Z
                * propeller.thrust
                * helm.throttle.clamp(-0.5, 1.0);
            // Level with the centre of mass, so that it does not roll the boat over in a turn.
            let level = propeller.at.with_y(body.mass_properties().centre.y);
            game.apply_force(entity, push, body.pose().to_world(level));
        }
    }
}
