//! Things that follow a curve.

use tickwind_assets::Repeat;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Pose, Quat, Spline, Vec3, portable};
use tickwind_sim::{Audience, Body, BodyKind, Phase, Predicted, Remote, Rules, Share, Velocity};

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Route>(Share::to(Audience::Predictors));
    rules.predict(Phase::BeforeCharacters, follow_routes);
}

/// Moves its entity along a curve at a steady speed. Where it is follows from the tick, so it is
/// predicted exactly. A kinematic [`Body`] is driven there, and carries what stands on it.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// What the knots are measured from.
    pub origin: DVec3,
    /// The position and tangent of each knot of a [`Spline`].
    pub knots: Vec<(Vec3, Vec3)>,
    /// In m/s.
    pub speed: f32,
    /// What it does at the end. Unless set, it goes round a closed curve, and back along an open one.
    pub repeat: Repeat,
    /// The match's time, in seconds, at which it sets off. 0 unless set.
    pub start: f64,
    /// Whether it turns about Y to face along the curve. False unless set.
    pub steers: bool,
}

impl Route {
    /// A smooth curve through `points`. If the last is the first, it is closed.
    pub fn through(points: &[DVec3], speed: f32) -> Self {
        let origin = points.first().copied().unwrap_or_default();
        let offsets: Vec<_> = points.iter().map(|&point| (point - origin).as_vec3()).collect();
        let knots = Spline::through(&offsets).map(|it| it.knots().to_vec()).unwrap_or_default();
        let repeat = if points.last() == Some(&origin) { Repeat::Loop } else { Repeat::PingPong };
        Self { origin, knots, speed, repeat, start: 0.0, steers: false }
    }

    /// Has it face along the curve.
    #[must_use]
    pub fn steering(self) -> Self {
        Self { steers: true, ..self }
    }

    /// Where it is after `seconds` of the match, as for a camera. It is turned only if it steers.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        let Some(spline) = Spline::new(self.knots.iter().copied()) else {
            return self.origin.into();
        };
        let length = f64::from(spline.length());
        let gone = portable::max(seconds - self.start, 0.0) * f64::from(self.speed);
        let along = match self.repeat {
            Repeat::Once => gone,
            Repeat::Loop => gone.rem_euclid(length),
            Repeat::PingPong => length - (gone.rem_euclid(2.0 * length) - length).abs(),
        };
        let parameter = spline.parameter_at(along as f32);
        let ahead = spline.tangent(parameter);
        let yaw = if self.steers { portable::atan2(-ahead.x, -ahead.z) } else { 0.0 };
        Pose::new(self.origin + spline.point(parameter).as_dvec3(), Quat::from_rotation_y(yaw))
    }
}

fn follow_routes(game: &mut Predicted) {
    let (dt, seconds) = (game.dt(), game.tick().0 as f64 / f64::from(game.rules().tick_rate));
    for entity in game.query::<&Route>().without::<Remote>().entities() {
        let from = game.get::<Pose>(entity).map(|pose| *pose).unwrap_or_default();
        let Some(route) = game.get::<Route>(entity) else { continue };
        let to = route.pose_at(seconds);
        let to = if route.steers { to } else { to.turned(from.rotation) };
        // One that is not on its route, or whose open route starts again, jumps there.
        let jumps =
            from.position.distance(to.position) as f32 > 2.0 * route.speed.abs() * dt + 0.01;
        drop(route);
        lead(game, entity, [from, to], jumps);
    }
}

/// Moves an entity in this tick. A kinematic body is driven there, unless it `jumps`.
pub(crate) fn lead(game: &mut Predicted, entity: Entity, [from, to]: [Pose; 2], jumps: bool) {
    let driven = game.get::<Body>(entity).is_some_and(|body| body.kind == BodyKind::Kinematic);
    if driven {
        let velocity = (!jumps).then(|| Velocity::between(from, to, game.dt()));
        game.insert(entity, velocity.unwrap_or_default());
    }
    match (jumps, driven) {
        (true, _) => game.teleport(entity, to),
        (false, false) if from != to => game.insert(entity, to),
        _ => {}
    }
}
