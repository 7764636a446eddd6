//! Feeling for walls, ledges and headroom.

use tickwind_ecs::Entity;
use tickwind_math::{DVec3, Pose, Ray, Vec3, portable};
use tickwind_sim::{Body, BodyKind, Character, Collider, Filter, Hit, Observer};

/// A probe is this many metres thinner than the character, so that it does not find what the
/// character only rests against.
const SLIM: f32 = 0.02;
/// A wall is within reach if it is at most this many metres from the capsule.
const WALL_REACH: f32 = 0.15;
/// A wall leans by at most the angle that has this sine.
const MAX_LEAN: f32 = 0.35;
/// How far in from its face a ledge is felt for, in metres.
const GRIP: f32 = 0.1;

/// What a character can feel from where it stands. Abilities of a game's own can use it too.
#[derive(Clone, Copy)]
pub struct Probes<'a> {
    pub(super) game: &'a Observer,
    pub(super) entity: Entity,
    pub(super) character: Character,
    pub(super) feet: DVec3,
}

/// Gives every context [`probes`](Self::probes).
pub trait Probe {
    /// The probes of `entity`, if it is a [`Character`].
    fn probes(&self, entity: Entity) -> Option<Probes<'_>>;
}

impl Probe for Observer {
    fn probes(&self, entity: Entity) -> Option<Probes<'_>> {
        let (character, feet) = (*self.get(entity)?, self.get::<Pose>(entity)?.position);
        Some(Probes { game: self, entity, character, feet })
    }
}

impl Probes<'_> {
    /// Whether there is room for it to be this tall.
    pub fn has_headroom(&self, height: f32) -> bool {
        self.is_clear(self.feet, Vec3::Y * (height - self.character.height + SLIM))
    }

    /// A steep, fixed or kinematic surface at its chest in this level direction. The hit's normal
    /// is made level.
    pub fn wall(&self, direction: Vec3) -> Option<Hit> {
        self.wall_at(self.character.height / 2.0, direction)
    }

    /// The wall in this level direction, if it has a top no more than `reach` metres above the feet
    /// that the character could climb onto. The hit's point is on the top.
    pub fn ledge(&self, direction: Vec3, reach: f32) -> Option<Hit> {
        let Character { radius, height, step_height, max_climb, .. } = self.character;
        let heights = [radius, height / 2.0, height - radius, reach - radius];
        let mut wall = heights.into_iter().find_map(|up| self.wall_at(up, direction))?;
        let above =
            (wall.point - (wall.normal * GRIP).as_dvec3()).with_y(self.feet.y + f64::from(reach));
        let top = self.feel(true, |filter| {
            self.game.viewpoint().raycast(Ray::new(above, Vec3::NEG_Y), reach - step_height, filter)
        })?;
        let (rise, inwards) =
            (Vec3::Y * (reach - top.distance + GRIP), -wall.normal * (radius + WALL_REACH));
        let level = top.distance > 0.0 && top.normal.y >= portable::cos(max_climb);
        let open = level
            && self.is_clear(self.feet, rise)
            && self.is_clear(self.feet + rise.as_dvec3(), inwards);
        wall.point = top.point;
        open.then_some(wall)
    }

    fn wall_at(&self, height: f32, direction: Vec3) -> Option<Hit> {
        let (ball, at) =
            (Collider::Sphere(self.radius()), self.feet + DVec3::Y * f64::from(height));
        let mut hit = self.feel(true, |filter| {
            self.game.cast(ball, at.into(), direction, WALL_REACH + SLIM, filter)
        })?;
        let lean = hit.normal.y.abs();
        hit.normal = hit.normal.with_y(0.0).try_normalize()?;
        (lean <= MAX_LEAN).then_some(hit)
    }

    fn is_clear(&self, feet: DVec3, path: Vec3) -> bool {
        let half = self.character.height / 2.0;
        let capsule = Collider::Capsule(self.radius(), half - self.character.radius);
        let from = Pose::from(feet + DVec3::Y * f64::from(half));
        self.feel(false, |filter| self.game.cast(capsule, from, path, path.length(), filter))
            .is_none()
    }

    fn radius(&self) -> f32 {
        portable::max(self.character.radius - SLIM, self.character.radius / 2.0)
    }

    /// Asks among what the character collides with; if `firm`, only what cannot be pushed.
    fn feel<T>(&self, firm: bool, ask: impl FnOnce(&Filter<'_>) -> T) -> T {
        let counts = |entity| match self.game.get::<Body>(entity) {
            Some(body) => {
                body.mask & self.character.layers != 0 && !(firm && body.kind == BodyKind::Dynamic)
            }
            None => {
                !firm
                    && self
                        .game
                        .get::<Character>(entity)
                        .is_some_and(|it| it.mask & self.character.layers != 0)
            }
        };
        ask(&Filter::ignoring(self.entity).layers(self.character.mask).such_that(&counts))
    }
}
