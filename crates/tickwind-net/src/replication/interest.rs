//! Who may see what.

use super::points::Ball;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{DVec3, Pose};
use tickwind_sim::{Body, BodyKind, Character, Observer, Owner, PlayerId};

/// Hides an entity from every player whose own entity is not in the same zone.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zone(pub u32);

/// Puts a player, or any entity, on a team. It hides nothing without [`TeamOnly`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Team(pub u32);

/// Hides an entity from every player who is not on its [`Team`].
#[derive(Component, Clone, Copy, Debug)]
pub struct TeamOnly;

/// Keeps an entity in view at any distance, as static bodies and things with no pose always are.
#[derive(Component, Clone, Copy, Debug)]
pub struct AlwaysVisible;

type Rule = dyn Fn(&Observer, Entity, Entity) -> bool + Send + Sync;

/// What a player is told of, beyond what [`Zone`] and [`TeamOnly`] decide. Players always see what
/// they own. By default they see everything.
#[derive(Clone, Default)]
pub struct Interest {
    pub(super) radius: Option<f64>,
    pub(super) rule: Option<Arc<Rule>>,
}

impl Interest {
    /// The hysteresis: nothing is in view that is this many radii away.
    pub const OUTER: f64 = 1.2;
    /// How far a player moves, in radii, before what stands still is looked at again. Distances are
    /// measured from where that last happened, so it is taken off both ends of the hysteresis.
    const SLACK: f64 = 0.05;
    /// The share of that after which it is done ahead of need, while the next tick is simulated.
    const EARLY: f64 = 0.8;

    /// What is within `radius` metres of the player's entity is in view. It stays so until it is
    /// further off, but never beyond [`OUTER`](Self::OUTER) times that.
    ///
    /// # Panics
    /// If `radius` is not a positive number.
    pub fn within(radius: f64) -> Self {
        assert!(
            radius > 0.0 && radius.is_finite(),
            "an interest radius must be positive, not {radius}"
        );
        Self { radius: Some(radius), rule: None }
    }

    /// Also asks `rule`, with the world, a player's entity and another entity, whether the one may
    /// see the other. It is asked in every snapshot for everything otherwise in view.
    #[must_use]
    pub fn only_if(
        self,
        rule: impl Fn(&Observer, Entity, Entity) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { rule: Some(Arc::new(rule)), ..self }
    }

    /// Whether the distance and the labels allow `viewer` to see `place`.
    #[inline]
    pub(super) fn admits(&self, viewer: &Place, place: &Place, already_seen: bool) -> bool {
        self.spot_of(place).is_none_or(|spot| self.reaches(viewer, spot, already_seen))
            && !place.shut
            && place.zone.is_none_or(|_| place.zone == viewer.zone)
            && place.only_team.is_none_or(|_| place.only_team == viewer.team)
    }

    /// The position of `place`, if distance can hide it.
    #[inline]
    pub(super) fn spot_of(&self, place: &Place) -> Option<DVec3> {
        place.position.filter(|_| self.radius.is_some() && !place.always)
    }

    /// Where distance lets `viewer` go on seeing what it has `already_seen`, or begin to see the rest.
    #[inline]
    pub(super) fn sight(&self, viewer: &Place, already_seen: bool) -> Option<Ball> {
        let radii = if already_seen { Self::OUTER - Self::SLACK } else { 1.0 + Self::SLACK };
        Some(Ball { centre: viewer.position?, radius: self.radius? * radii })
    }

    #[inline]
    fn reaches(&self, viewer: &Place, spot: DVec3, already_seen: bool) -> bool {
        let holds = |ball: Ball| ball.centre.distance_squared(spot) <= ball.radius * ball.radius;
        self.sight(viewer, already_seen).is_some_and(holds)
    }

    /// Whether something that has only moved, to `position`, may have come into view or left it.
    #[inline]
    pub(super) fn may_flip(&self, viewer: &Place, position: DVec3, seen: bool) -> bool {
        self.rule.is_some() || self.radius.is_some() && self.reaches(viewer, position, seen) != seen
    }

    /// Whether labels alone decide who sees what, so that no move can.
    pub(super) fn goes_by_labels(&self) -> bool {
        self.radius.is_none() && self.rule.is_none()
    }

    /// Whether a move from `before` to `place` matters only within [`outer_sight`](Self::outer_sight).
    pub(super) fn is_local(&self, before: Option<DVec3>, place: &Place) -> bool {
        self.spot_of(place).is_some() && self.is_within_slack(before, place.position)
    }

    /// All that `viewer` sees by distance is within this, even after a [local](Self::is_local) move.
    pub(super) fn outer_sight(&self, viewer: &Place) -> Option<Ball> {
        Some(Ball { centre: viewer.position?, radius: self.radius? * Self::OUTER })
    }

    fn is_within_slack(&self, from: Option<DVec3>, to: Option<DVec3>) -> bool {
        self.radius.is_none_or(|radius| match (from, to) {
            (Some(from), Some(to)) => from.distance(to) <= radius * Self::SLACK,
            (from, to) => from == to,
        })
    }

    /// Whether a viewer will soon [have left](Self::has_left) `anchor`.
    pub(super) fn is_leaving(&self, anchor: &Place, viewer: &Place) -> bool {
        let way = anchor.position.zip(viewer.position).map(|(from, to)| from.distance(to));
        way.zip(self.radius).is_some_and(|(way, radius)| way > radius * Self::SLACK * Self::EARLY)
    }

    /// Whether only distances can have changed between two places of one viewer.
    pub(super) fn only_moved(&self, anchor: &Place, viewer: &Place) -> bool {
        (anchor.zone, anchor.team) == (viewer.zone, viewer.team) && self.rule.is_none()
    }

    /// Whether a viewer has changed enough since it was `anchor` for the anchor to be moved.
    pub(super) fn has_left(&self, anchor: &Place, viewer: &Place) -> bool {
        !self.is_within_slack(anchor.position, viewer.position) || !self.only_moved(anchor, viewer)
    }
}

/// All that decides who sees an entity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub position: Option<DVec3>,
    pub owner: Option<PlayerId>,
    zone: Option<u32>,
    team: Option<u32>,
    /// The team that alone may see it.
    only_team: Option<u32>,
    /// Whether its labels and its ancestors' leave nobody who may.
    shut: bool,
    always: bool,
}

impl Place {
    pub fn of(world: &World, entity: Entity) -> Self {
        let is_fixed = |it| world.get::<Body>(it).is_some_and(|body| body.kind == BodyKind::Static);
        // A child is hidden wherever an ancestor is, so it must pass the labels of them all.
        let line = || ancestry(world, entity);
        let team_of = |it| ancestry(world, it).find_map(|it| Some(world.get::<Team>(it)?.0));
        let mut zones = line().filter_map(|it| Some(world.get::<Zone>(it)?.0));
        let mut teams = line().filter(|&it| world.has::<TeamOnly>(it)).map(team_of);
        let (zone, only_team) = (zones.next(), teams.next());
        Self {
            position: position_of(world, entity),
            owner: world.get::<Owner>(entity).map(|owner| owner.0),
            zone,
            team: team_of(entity),
            only_team: only_team.flatten(),
            shut: only_team == Some(None)
                || zones.any(|other| Some(other) != zone)
                || teams.any(|other| Some(other) != only_team),
            always: carriers(world, entity).any(is_fixed)
                || line().any(|it| world.has::<AlwaysVisible>(it)),
        }
    }
}

/// How many generations of parents are followed. It also ends a cycle.
const MAX_DEPTH: usize = 32;

/// An entity and its ancestors, as far as a cycle allows.
pub(super) fn ancestry(world: &World, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
    std::iter::successors(Some(entity), |&child| world.parent(child)).take(MAX_DEPTH)
}

/// An entity and the ancestors that it moves with. A body has a place of its own.
fn carriers(world: &World, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
    let is_carried = |&child: &Entity| !world.has::<Body>(child) && !world.has::<Character>(child);
    let carrier = move |child: &Entity| world.parent(*child).filter(|_| is_carried(child));
    std::iter::successors(Some(entity), carrier).take(MAX_DEPTH)
}

/// A child is seen from wherever the last of its [`carriers`] is.
pub(super) fn position_of(world: &World, entity: Entity) -> Option<DVec3> {
    carriers(world, entity).filter_map(|it| Some(world.get::<Pose>(it)?.position)).last()
}
