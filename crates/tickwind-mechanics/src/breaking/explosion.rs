//! A blast, which reaches what it can see.

use super::{Breakable, fracture};
use tickwind_ecs::Entity;
use tickwind_math::portable::{cbrt, max};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::BodyRef;
use tickwind_sim::{Collider, Filter, Hit, Predicted};

/// How far towards a body's bounds the rays that look for it are aimed, from its middle.
const SPREAD: f64 = 0.7;

/// For [`explode`](super::Break::explode). Put its centre a little way out from any surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explosion {
    /// Where it is.
    pub centre: DVec3,
    /// The distance in metres at which it has faded to nothing.
    pub radius: f32,
    /// Its impulse at the centre, in N·s for each m² that faces it. 3,000 unless set.
    pub strength: f32,
    /// The most speed that it gives anything, in m/s. 18 unless set.
    pub max_speed: f32,
}

impl Explosion {
    /// One of the usual strength.
    pub const fn new(centre: DVec3, radius: f32) -> Self {
        Self { centre, radius, strength: 3000.0, max_speed: 18.0 }
    }

    /// Sets the strength.
    #[must_use]
    pub const fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// All that it reaches is found first, so that a wall which it breaks still shields.
    pub(super) fn set_off(&self, game: &mut Predicted) -> Vec<(Entity, f32)> {
        game.settle_bodies();
        let near =
            game.overlaps(Collider::Sphere(self.radius), self.centre.into(), &Filter::default());
        let reached = near.iter().filter_map(|hit| {
            Some((hit.entity, self.exposure(game, hit.entity, game.body(hit.entity)?)?))
        });
        let mut reached: Vec<_> = reached.collect();
        reached.sort_by_key(|it| it.0);
        for &(entity, (share, point)) in &reached {
            let toughness = game.get::<Breakable>(entity).map(|it| it.toughness);
            let broke = toughness.and_then(|toughness| {
                let seen = share / max(self.falloff(point), 1e-6);
                // A blast presses on the side that faces it, and so sends pieces more through than apart.
                let through = (point - self.centre).as_vec3().normalize_or_zero() * 3.0;
                fracture::fracture(game, entity, self.centre, |piece| {
                    let share = seen * self.falloff(piece.centre);
                    let kick = self.kick(piece.centre, share, piece.volume, piece.mass);
                    let (away, speed) = kick.normalize_and_length();
                    (speed >= toughness).then(|| (away + through).normalize_or(away) * speed)
                })
            });
            if let Some(body) = game.body(entity).filter(|it| it.mass() > 0.0 && broke.is_none()) {
                let (middle, volume) = (
                    body.bounds().0.midpoint(body.bounds().1),
                    body.shape().mass_properties(1.0).mass,
                );
                // Part of the way to the side that faces it, so that things tumble.
                let at = body.centre_of_mass().lerp(point, 0.2);
                game.apply_impulse_later(
                    entity,
                    self.kick(middle, share, volume, body.mass()) * body.mass(),
                    at,
                );
            }
        }
        game.settle_bodies();
        reached.into_iter().map(|(entity, (share, _))| (entity, share)).collect()
    }

    fn falloff(&self, point: DVec3) -> f32 {
        let left = max(1.0 - point.distance(self.centre) as f32 / self.radius, 0.0);
        left * left
    }

    fn kick(&self, centre: DVec3, share: f32, volume: f32, mass: f32) -> Vec3 {
        let (side, away) = (cbrt(volume), (centre - self.centre).as_vec3().normalize_or(Vec3::Y));
        (away * (self.strength * share * side * side / mass)).clamp_length_max(self.max_speed)
    }

    /// Its share of the full strength, and its nearest point, unless it is wholly hidden.
    fn exposure(
        &self,
        game: &Predicted,
        entity: Entity,
        body: BodyRef<'_>,
    ) -> Option<(f32, DVec3)> {
        let is_own = |other| other == entity;
        let nearest =
            game.closest_point(self.centre, self.radius, &Filter::default().such_that(&is_own))?;
        if nearest.distance <= 0.0 {
            return Some((1.0, nearest.point));
        }
        let (low, high) = body.bounds();
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0 * SPREAD);
        let sides =
            DVec3::AXES.into_iter().flat_map(|axis| [middle + axis * half, middle - axis * half]);
        let targets = sides
            .chain([middle, nearest.point])
            .filter(|it| it.distance(self.centre) as f32 <= self.radius);
        let first_on = |target: DVec3| {
            let way = (target - self.centre).as_vec3();
            game.raycast(self.centre, way.try_normalize()?, way.length() + 0.01, None)
        };
        let hits: Vec<Hit> = targets.filter_map(first_on).collect();
        let seen = hits.iter().filter(|hit| hit.entity == entity).count() as f32;
        (seen > 0.0)
            .then(|| (seen / hits.len() as f32 * self.falloff(nearest.point), nearest.point))
    }
}
