//! Where things are from one point of view: now, as drawn, or as a player saw them.

use crate::blend::{Blender, Span};
use crate::body::body_id;
use crate::{Authority, Filter, Hit, Observer};
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Ray};
use tickwind_physics::BodyRef;

/// The world at one moment, in which each entity may be shown at a time of its own.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    game: &'a Observer,
    when: When<'a>,
}

#[derive(Clone, Copy)]
enum When<'a> {
    Now,
    SeenBy(&'a Authority, Entity),
    Drawn(&'a Blender),
}

impl Observer {
    /// The world as it is.
    pub fn viewpoint(&self) -> Viewpoint<'_> {
        Viewpoint { game: self, when: When::Now }
    }
}

impl Authority {
    /// The world as it was drawn on the screen of `player`. See
    /// [`pose_as_seen_by`](Self::pose_as_seen_by).
    pub fn viewpoint_of(&self, player: Entity) -> Viewpoint<'_> {
        Viewpoint { game: self, when: When::SeenBy(self, player) }
    }
}

impl Blender {
    /// The world of `game` as it is drawn.
    pub fn viewpoint<'a>(&'a self, game: &'a Observer) -> Viewpoint<'a> {
        Viewpoint { game, when: When::Drawn(self) }
    }
}

impl<'a> Viewpoint<'a> {
    /// The world as it is.
    pub fn world(&self) -> &'a Observer {
        self.game
    }

    /// The time at which `entity` is shown, in ticks.
    pub fn time(&self, entity: Entity) -> f64 {
        let now = self.game.now().0 as f64;
        match self.when {
            When::Now => now,
            When::SeenBy(game, player) => game.time_as_seen_by(player, entity).unwrap_or(now),
            When::Drawn(blender) => blender.clocks()[blender.clock_of(&self.game.world, entity)],
        }
    }

    /// Whether this is the server, looking back to `time`. The kernel keeps only past poses, so a
    /// plugin answers for its other components itself.
    pub fn is_looking_back(&self, time: f64) -> bool {
        matches!(self.when, When::SeenBy(..)) && time < self.game.now().0 as f64
    }

    /// The `T` of `entity`: blended to `time` if this is a picture, and otherwise as it is.
    pub fn get_at<T: Component>(&self, entity: Entity, time: f64) -> Option<T> {
        match self.when {
            When::Drawn(blender) => blender.get_at(&self.game.world, entity, time),
            _ => self.game.get::<T>(entity).as_deref().cloned(),
        }
    }

    /// The pose of `entity`, in the frame of its first [carrier](Observer::carriers) if it has one.
    pub fn own_pose(&self, entity: Entity) -> Option<Pose> {
        match self.when {
            When::Now => self.game.get::<Pose>(entity).map(|pose| *pose),
            When::SeenBy(game, player) => game.pose_as_seen_by(player, entity),
            When::Drawn(blender) => blender.own_pose(&self.game.world, entity),
        }
    }

    /// [`Blender::motion`], if this is a picture and nothing carries `entity`.
    pub fn motion(&self, entity: Entity) -> Option<(Span<Pose>, usize)> {
        let When::Drawn(blender) = self.when else { return None };
        let is_free = self.game.carriers(entity).next().is_none();
        is_free.then(|| blender.motion(&self.game.world, entity))?
    }

    /// The nearest body within `reach` metres along a ray.
    pub fn raycast(&self, ray: Ray, reach: f32, filter: &Filter<'_>) -> Option<Hit> {
        let hits = self.along(ray, reach).bodies(filter, &|_| true, false).into_iter();
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity)))
    }

    /// Starts a search for what lies within `reach` metres along a ray.
    pub fn along(self, ray: Ray, reach: f32) -> RaySearch<'a> {
        let near = match self.when {
            When::Now => Vec::new(),
            When::SeenBy(game, player) => game.moved_near(player, ray, reach),
            When::Drawn(blender) => blender.displaced().into_iter().collect(),
        };
        RaySearch { viewpoint: self, ray, reach, near }
    }
}

/// One ray, from a [`Viewpoint`].
pub struct RaySearch<'a> {
    viewpoint: Viewpoint<'a>,
    ray: Ray,
    reach: f32,
    /// The indices that are shown elsewhere than their bodies are and that the ray may meet, in order.
    near: Vec<u32>,
}

impl RaySearch<'_> {
    /// Whether the ray is known to miss `entity`, by its body and its
    /// [hit radius](crate::Rules::hit_radius), so that its past pose need not be looked up.
    pub fn rules_out(&self, entity: Entity) -> bool {
        self.is_far(entity.index())
    }

    fn is_near(&self, index: u32) -> bool {
        self.near.binary_search(&index).is_ok()
    }

    fn is_far(&self, index: u32) -> bool {
        matches!(self.viewpoint.when, When::SeenBy(game, _) if game.past.has_trail(index))
            && !self.is_near(index)
    }

    /// Hits on the bodies that are `wanted`, each standing where the viewpoint has it, in no order.
    /// Without `all`, some that are not the nearest are left out.
    pub fn bodies(
        &self,
        filter: &Filter<'_>,
        wanted: &dyn Fn(Entity) -> bool,
        all: bool,
    ) -> Vec<Hit> {
        let (Ray { origin, direction }, reach) = (self.ray, self.reach);
        let (world, physics) = (&self.viewpoint.game.world, &self.viewpoint.game.physics);
        let admit = |body: BodyRef<'_>| {
            world
                .entity_at(body.id().0 as u32)
                .filter(|&it| wanted(it) && filter.allows(it, Some(body)))
        };
        let stands = |body: BodyRef<'_>| {
            let index = body.id().0 as u32;
            !self.is_near(index) && !self.is_far(index) && admit(body).is_some()
        };
        let query = physics.ray(origin, direction, reach).filter(&Filter::only(&stands));
        let mut in_place = Vec::new();
        if all {
            query.all(&mut in_place)
        } else {
            in_place.extend(query.nearest())
        }
        let elsewhere = self.near.iter().filter_map(|&index| {
            let body = physics.body(body_id(world.entity_at(index)?))?;
            let entity = admit(body)?;
            let hit =
                body.shape().raycast(self.viewpoint.own_pose(entity)?, origin, direction, reach)?;
            Some(Hit { entity, point: hit.point, normal: hit.normal, distance: hit.distance })
        });
        in_place.iter().filter_map(|hit| Hit::of(hit, world)).chain(elsewhere).collect()
    }
}
