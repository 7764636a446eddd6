//! Freeing some of a fragment's pieces, and giving each part that holds together a body.

use super::pattern::Pattern;
use super::{Breakable, Fragment, Shattered, Spare, spares_of};
use std::collections::BTreeSet;
use tickwind_ecs::{Entity, Parent};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_physics::{self as physics, Shape};
use tickwind_plugins::Figure;
use tickwind_sim::{Body, BodyKind, Collider, Geometry, Predicted, Surfaces, Velocity};

/// The share of its speed that a thing which breaks through has to pass on. The rest went into breaking.
pub(super) const CARRIED_ON: f32 = 0.8;
/// A piece collides as this much smaller, so that one which is freed is not wedged among the others.
const SHRINK: f32 = 0.02;
/// A piece rests on fixed ground that is within this many metres.
const TOUCHING: f32 = 0.03;

/// A piece that might be freed.
pub(super) struct Candidate {
    pub centre: DVec3,
    pub mass: f32,
    pub volume: f32,
}

/// Offers `free` each piece, nearest to `point` first. It gives the velocity to add to one that comes off.
pub(super) fn fracture(
    game: &mut Predicted,
    entity: Entity,
    point: DVec3,
    mut free: impl FnMut(&Candidate) -> Option<Vec3>,
) -> Option<()> {
    let whole = Whole::of(game, entity)?;
    let (pattern, local) = (&whole.pattern, whole.pose.to_local(point));
    let mut pieces: Vec<_> = pattern.each(whole.fragment.pieces).collect();
    pieces.sort_by(|a, b| {
        a.1.centre.distance_squared(local).total_cmp(&b.1.centre.distance_squared(local))
    });
    let freed = pieces.into_iter().filter_map(|(at, piece)| {
        let candidate = Candidate {
            centre: whole.pose.to_world(piece.centre),
            mass: piece.volume * whole.density,
            volume: piece.volume,
        };
        Some((1_u64 << at, free(&candidate)?))
    });
    let freed: Vec<_> = freed.collect();
    let is_last_piece =
        whole.fragment.pieces.count_ones() == 1 && whole.body.kind == BodyKind::Dynamic;
    if freed.is_empty() || is_last_piece {
        return None;
    }
    whole.come_apart(game, entity, freed);
    Some(())
}

struct Whole {
    fragment: Fragment,
    breakable: Breakable,
    pattern: std::sync::Arc<Pattern>,
    body: Body,
    pose: Pose,
    velocity: Velocity,
    centre: DVec3,
    density: f32,
}

impl Whole {
    fn of(game: &Predicted, entity: Entity) -> Option<Self> {
        let fragment = game.get::<Fragment>(entity).filter(|_| game.simulates(entity))?.clone();
        let (pattern, body, solid) =
            (fragment.pattern(game)?, *game.get::<Body>(entity)?, game.body(entity)?);
        let velocity = Velocity { linear: solid.velocity(), angular: solid.angular_velocity() };
        let density = body.mass.map_or(body.density, |mass| mass / pattern.volume(fragment.pieces));
        let (breakable, pose, centre) =
            (*game.get::<Breakable>(entity)?, solid.pose(), solid.centre_of_mass());
        Some(Self { fragment, breakable, pattern, body, pose, velocity, centre, density })
    }

    /// Frees these pieces and all that they held up, in this and in the fixed things that lean on it.
    fn come_apart(&self, game: &mut Predicted, entity: Entity, freed: Vec<(u64, Vec3)>) {
        let pattern = &self.pattern;
        let mut rest =
            pattern.clusters(freed.iter().fold(self.fragment.pieces, |rest, it| rest & !it.0));
        let is_anchored = |set: &mut u64| {
            self.body.kind != BodyKind::Dynamic && self.is_supported(game, entity, *set)
        };
        let anchored = rest.extract_if(.., is_anchored).fold(0, |all, it| all | it);
        if anchored == self.fragment.pieces {
            return;
        }
        let mut loose: Vec<_> =
            rest.into_iter().map(|set| (set, Vec3::ZERO)).chain(freed).collect();
        let debris = loose
            .extract_if(.., |it| pattern.volume(it.0) < self.breakable.debris)
            .fold(0, |all, it| all | it.0);
        loose.sort_by(|a, b| pattern.volume(b.0).total_cmp(&pattern.volume(a.0)));
        let parts = (anchored != 0)
            .then_some((anchored, None))
            .into_iter()
            .chain(loose.into_iter().map(|it| (it.0, Some(it.1))));
        let leaning = self.fixed_neighbours(game, entity);
        self.share_out(game, entity, parts, debris);
        for other in leaning {
            Self::of(game, other)
                .filter(|it| it.body.kind == BodyKind::Static)
                .inspect(|it| it.come_apart(game, other, Vec::new()));
        }
    }

    fn fixed_neighbours(&self, game: &Predicted, entity: Entity) -> Vec<Entity> {
        let (fixed, mut hits) =
            (physics::Filter::default().without(physics::BodyKind::Dynamic), Vec::new());
        if let Some(own) = game.body(entity).filter(|_| self.body.kind == BodyKind::Static) {
            game.physics()
                .near(own.shape(), self.pose, TOUCHING)
                .filter(&fixed.excluding(own.id()))
                .all(&mut hits);
        }
        let near: BTreeSet<_> = hits.iter().filter_map(|hit| game.entity_of(hit.body)).collect();
        near.into_iter().collect()
    }

    /// A kinematic body is held up by whatever moves it.
    fn is_supported(&self, game: &Predicted, entity: Entity, set: u64) -> bool {
        let fixed = physics::Filter::default().without(physics::BodyKind::Dynamic);
        let others = game.body(entity).map_or(fixed, |own| fixed.excluding(own.id()));
        let rests =
            |shape: Shape| game.physics().near(&shape, self.pose, TOUCHING).filter(&others).any();
        self.body.kind == BodyKind::Kinematic
            || self.pattern.each(set).any(|it| Shape::hull(&it.1.corners(0.0)).is_ok_and(rests))
    }

    /// The first part keeps the entity. Each has a spare for all its pieces but one. A part with no velocity stays fixed.
    fn share_out(
        &self,
        game: &mut Predicted,
        entity: Entity,
        parts: impl Iterator<Item = (u64, Option<Vec3>)>,
        debris: u64,
    ) {
        let (mut spares, mut made) =
            (spares_of(game, entity).collect::<Vec<_>>().into_iter(), Vec::new());
        game.remove::<Body>(entity);
        game.remove::<Figure>(entity);
        game.remove::<Surfaces>(entity);
        game.insert(
            entity,
            Fragment { pieces: 0, debris: self.fragment.debris | debris, ..self.fragment.clone() },
        );
        for (number, (pieces, kick)) in parts.enumerate() {
            let Some(part) = (if number == 0 { Some(entity) } else { spares.next() }) else {
                break;
            };
            let debris = if number == 0 { self.fragment.debris | debris } else { 0 };
            if number > 0 {
                game.remove::<Spare>(part);
                game.remove::<Parent>(part);
                game.teleport(part, self.pose);
                made.push(part);
            }
            game.insert(
                part,
                (
                    Fragment { pieces, debris, is_broken: true, ..self.fragment.clone() },
                    self.breakable,
                    self.solid_of(pieces, kick),
                ),
            );
            spares
                .by_ref()
                .take(pieces.count_ones() as usize - 1)
                .for_each(|spare| game.insert(spare, Parent(part)));
        }
        spares.for_each(|spare| game.despawn(spare));
        game.send_event(Shattered { entity, parts: made });
        game.settle_bodies();
    }

    fn solid_of(&self, pieces: u64, kick: Option<Vec3>) -> (Body, Geometry, Velocity) {
        let body = self.body.with(|body| {
            (body.collider, body.centre_of_mass) = (Collider::Custom, None);
            body.mass = Some(self.density * self.pattern.volume(pieces));
            body.kind = kick.map_or(body.kind, |_| BodyKind::Dynamic);
        });
        let arm = (self.pose.to_world(self.pattern.centre(pieces)) - self.centre).as_vec3();
        let linear =
            self.velocity.linear + self.velocity.angular.cross(arm) + kick.unwrap_or_default();
        let hulls = self.pattern.each(pieces).map(|it| it.1.corners(SHRINK)).collect();
        (body, Geometry::hulls(hulls), Velocity { linear, ..self.velocity })
    }
}
